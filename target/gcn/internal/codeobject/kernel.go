package codeobject

import (
	"github.com/gcn-isel/gcn-isel/dag"
	"github.com/gcn-isel/gcn-isel/target/gcn/internal/abi"
	"github.com/gcn-isel/gcn-isel/target/gcn/internal/chip"
	"github.com/gcn-isel/gcn-isel/target/gcn/internal/descriptor"
	"github.com/gcn-isel/gcn-isel/target/gcn/internal/occupancy"
)

// Kernel is a kernel of a linked object.
type Kernel struct {
	*Function
	Resources
	// TotalSGPRs has the extra ones such as VCC, and TotalVGPRs the AGPRs where they share a file.
	TotalSGPRs, TotalVGPRs int
	// Waves is how many of its waves can share a SIMD.
	Waves      int
	Descriptor descriptor.Descriptor

	// The descriptor may claim more registers than are used, so that fewer waves fit.
	claimedSGPRs, claimedVGPRs int
	member                     memberID
	symbol                     symbolID // of the descriptor
}

func (o *Object) describeKernels() error {
	for i := range o.kernels {
		k := &o.kernels[i]
		k.Resources = o.members[k.member].total
		if most := occupancy.MaxScratchBytes(k.Target.generation, k.Target.WaveSize); k.StackBytes > uint64(most) {
			return k.errorf("it needs %d bytes of stack for each lane, past the limit of %d", k.StackBytes, most)
		}
		k.countRegisters()
		k.describeResources()
		k.describeInputs()
		k.describeModes()
		copy(o.sections[readOnlySection].bytes[o.symbols[k.symbol].value:], k.Descriptor[:])
	}
	return nil
}

func (k *Kernel) extraSGPRs() int { return k.Target.ExtraSGPRs(k.VCC, k.FlatScratch) }

func (k *Kernel) countRegisters() {
	t, info := k.Target, k.Kernel
	k.SGPRs = max(k.SGPRs, info.StartSGPRs)
	k.TotalSGPRs, k.TotalVGPRs = k.SGPRs+k.extraSGPRs(), t.TotalVGPRs(k.VGPRs, k.AGPRs)
	k.claimedSGPRs = max(k.TotalSGPRs, 1, t.SGPRsToCap(info.MaxWaves))
	k.claimedVGPRs = max(k.TotalVGPRs, 1, t.VGPRsToCap(info.MaxWaves))
	k.Waves = min(info.GroupWaves, t.WavesWithSGPRs(k.claimedSGPRs), t.WavesWithVGPRs(k.claimedVGPRs))
}

// blocks returns a count as the descriptor has it: in whole units, less one.
func blocks(count, unit int) uint32 { return uint32((max(count, 1) - 1) / unit) }

const (
	sgprBlock        = 8
	accumOffsetBlock = 4
)

func (k *Kernel) describeResources() {
	t, d := k.Target, &k.Descriptor
	d.Set(descriptor.LDSBytes, k.LDSBytes)
	d.Set(descriptor.ScratchBytes, uint32(k.StackBytes))
	d.SetFlag(descriptor.Scratch, k.StackBytes > 0 || k.DynamicStack)
	d.SetFlag(descriptor.DynamicStack, k.DynamicStack)
	d.Set(descriptor.VGPRBlocks, blocks(k.claimedVGPRs, t.VGPREncodingGranule))
	if t.generation < chip.GFX10 { // later waves always have all the SGPRs
		d.Set(descriptor.SGPRBlocks, blocks(k.claimedSGPRs, sgprBlock))
	}
	if t.sharesAGPRs {
		d.Set(descriptor.AccumOffset, blocks(k.VGPRs, accumOffsetBlock))
	}
	if field, ok := t.prefetchField(); ok {
		const lineBytes = 128
		d.Set(field, min(uint32((len(k.Code)+lineBytes-1)/lineBytes), field.Max()))
	}
}

func (t *Target) prefetchField() (field descriptor.Field, ok bool) {
	if t.generation == chip.GFX11 {
		return descriptor.PrefetchLines11, true
	}
	return descriptor.PrefetchLines12, t.generation > chip.GFX11
}

var inputFields = [...]struct {
	input abi.Input
	field descriptor.Field
}{
	{abi.PrivateSegment, descriptor.SegmentBuffer},
	{abi.DispatchPointer, descriptor.DispatchPointer},
	{abi.QueuePointer, descriptor.QueuePointer},
	{abi.KernargPointer, descriptor.KernargPointer},
	{abi.DispatchID, descriptor.DispatchID},
	{abi.FlatScratchInit, descriptor.FlatScratchInit},
	{abi.GroupX, descriptor.GroupX},
	{abi.GroupY, descriptor.GroupY},
	{abi.GroupZ, descriptor.GroupZ},
}

func (k *Kernel) describeInputs() {
	info, d := k.Kernel, &k.Descriptor
	d.Set(descriptor.KernargBytes, info.SegmentBytes)
	d.Set(descriptor.UserSGPRs, uint32(info.UserSGPRs))
	d.Set(descriptor.PreloadLength, uint32(info.PreloadedSGPRs))
	for _, row := range inputFields {
		d.SetFlag(row.field, info.Inputs.Has(row.input))
	}
	switch {
	case info.Inputs.Has(abi.ItemZ):
		d.Set(descriptor.LastItemAxis, 2)
	case info.Inputs.Has(abi.ItemY):
		d.Set(descriptor.LastItemAxis, 1)
	}
}

func (k *Kernel) describeModes() {
	t, d := k.Target, &k.Descriptor
	d.Set(descriptor.Denormals32, denormalMode(k.Mode, dag.FlushF32Inputs, dag.FlushF32Outputs))
	d.Set(descriptor.Denormals16And64, denormalMode(k.Mode, dag.FlushF64F16Inputs, dag.FlushF64F16Outputs))
	if t.generation < chip.GFX12 {
		d.SetFlag(descriptor.IEEE, k.Mode&dag.NoIEEE == 0)
		d.SetFlag(descriptor.DX10Clamp, k.Mode&dag.NoDX10Clamp == 0)
	}
	d.SetFlag(descriptor.Wave32, t.WaveSize == 32)
	d.SetFlag(descriptor.SplitGroups, t.splitsGroups)
	d.SetFlag(descriptor.PairedUnits, t.pairsUnits)
	d.SetFlag(descriptor.MemoryOrdered, t.generation >= chip.GFX10)
	d.SetFlag(descriptor.ForwardProgress, t.generation >= chip.GFX10)
}

// denormalMode returns the hardware's two bits, each of which keeps denormals.
func denormalMode(mode, flushInputs, flushOutputs dag.Mode) (bits uint32) {
	if mode&flushInputs == 0 {
		bits |= 1
	}
	if mode&flushOutputs == 0 {
		bits |= 2
	}
	return bits
}
