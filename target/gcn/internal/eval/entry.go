package eval

import (
	"math/bits"
	"strings"

	"github.com/gcn-isel/gcn-isel/dag"
	"github.com/gcn-isel/gcn-isel/internal/machine"
	"github.com/gcn-isel/gcn-isel/internal/round"
	"github.com/gcn-isel/gcn-isel/target/gcn/internal/chip"
	"github.com/gcn-isel/gcn-isel/target/gcn/internal/descriptor"
	"github.com/gcn-isel/gcn-isel/target/gcn/internal/eval/wave"
	"github.com/gcn-isel/gcn-isel/target/gcn/internal/isa"
	"github.com/gcn-isel/gcn-isel/target/gcn/internal/mir"
)

// The names in argumentInfo of what a kernel sets up its stack from.
const (
	segmentBuffer   = "privateSegmentBuffer"
	flatScratchInit = "flatScratchInit"
	waveOffset      = "privateSegmentWaveByteOffset"
)

// slot is the register, or the bits of one, in which something arrives.
type slot struct {
	register machine.Operand
	shift    int
}

// entry says where a function is given what.
type entry struct {
	cpu                    *wave.Processor
	slots                  map[string]slot // by name in argumentInfo
	given                  []givenValue    // found from the slots when first needed
	resource, stackPointer machine.PhysReg
}

const itemIDBits = 10

// calledWith is the slots of a function that is called, and whose MIR does not list them.
var calledWith = map[string]slot{
	"dispatchPtr":    {register: (isa.SGPR0 + 4).Words(2)},
	"queuePtr":       {register: (isa.SGPR0 + 6).Words(2)},
	"implicitArgPtr": {register: (isa.SGPR0 + 8).Words(2)},
}

// newEntry goes by a function's argumentInfo.
func newEntry(cpu *wave.Processor, info *mir.Info) *entry {
	named := func(name string) machine.Operand {
		register, _ := cpu.Names.Register(name)
		return register
	}
	resource, stackPointer := info.StackRegisters()
	e := &entry{cpu: cpu, resource: named(resource).PhysReg(), stackPointer: named(stackPointer).PhysReg()}
	if len(info.Arguments) == 0 && !info.IsEntry {
		e.slots = calledWith
		return e
	}
	e.slots = map[string]slot{}
	for name, argument := range info.Arguments {
		s := slot{named(argument.Register), bits.TrailingZeros32(argument.Mask) % 32}
		if axis, isItem := strings.CutPrefix(name, "workItemID"); isItem && info.IsEntry && cpu.PackedIDs {
			s = itemSlot(cpu, strings.Index("XYZ", axis)) // the hardware packs them whatever the function believes
		}
		if s.register.IsRegister() && s.shift >= 0 {
			e.slots[name] = s
		}
	}
	return e
}

// isSlot reports whether a register holds something that the ABI gives.
func (e *entry) isSlot(register machine.Operand) bool {
	for name, s := range e.slots {
		if s.register == register && name != "firstKernArgPreloadReg" {
			return true
		}
	}
	return false
}

func itemSlot(cpu *wave.Processor, axis int) slot {
	if cpu.PackedIDs {
		return slot{isa.VGPR0.Words(1), itemIDBits * axis}
	}
	return slot{register: (isa.VGPR0 + machine.PhysReg(axis)).Words(1)}
}

// describedBy returns the entry that the hardware gives a kernel with a descriptor. The user registers come
// first, then the system ones.
func describedBy(cpu *wave.Processor, d *descriptor.Descriptor) *entry {
	e, next := &entry{cpu: cpu, slots: map[string]slot{}}, isa.SGPR0
	add := func(isGiven bool, name string, words int) {
		if isGiven {
			e.slots[name], next = slot{register: next.Words(words)}, next+machine.PhysReg(words)
		}
	}
	add(d.Has(descriptor.SegmentBuffer), segmentBuffer, 4)
	add(d.Has(descriptor.DispatchPointer), "dispatchPtr", 2)
	add(d.Has(descriptor.QueuePointer), "queuePtr", 2)
	add(d.Has(descriptor.KernargPointer), "kernargSegmentPtr", 2)
	add(d.Has(descriptor.DispatchID), "dispatchID", 2)
	add(d.Has(descriptor.FlatScratchInit), flatScratchInit, 2)
	next = isa.SGPR0 + machine.PhysReg(d.Get(descriptor.UserSGPRs))
	inSGPRs := cpu.Generation < 12
	add(inSGPRs && d.Has(descriptor.GroupX), "workGroupIDX", 1)
	add(inSGPRs && d.Has(descriptor.GroupY), "workGroupIDY", 1)
	add(inSGPRs && d.Has(descriptor.GroupZ), "workGroupIDZ", 1)
	add(!cpu.SetsUpScratch && d.Has(descriptor.Scratch), waveOffset, 1)
	for axis := range min(int(d.Get(descriptor.LastItemAxis))+1, 3) {
		e.slots["workItemID"+"XYZ"[axis:axis+1]] = itemSlot(cpu, axis)
	}
	return e
}

// modeOf returns the mode in which a descriptor starts a wave. gfx12 has no bits for some of it, which
// stay as they are in the given mode.
func modeOf(cpu *wave.Processor, d *descriptor.Descriptor, mode dag.Mode) dag.Mode {
	var state wave.State
	if state.Mode = mode; cpu.Generation < 12 {
		state.Mode = dag.NoIEEE * dag.Mode(1-d.Get(descriptor.IEEE))
		state.Mode |= dag.NoDX10Clamp * dag.Mode(1-d.Get(descriptor.DX10Clamp))
	}
	state.SetDenormals(uint64(d.Get(descriptor.Denormals32) | d.Get(descriptor.Denormals16And64)<<2))
	return state.Mode
}

func everyRegister(machine.PhysReg) bool { return true }

// preset fills the wanted registers as they are once a function's prologue has run.
func (e *entry) preset(p *wave.Presets, d *wave.Dispatch, stackTop uint64, isWanted func(machine.PhysReg) bool) {
	p.SetHardware(isWanted)
	e.presetArguments(p, d, isWanted)
	if !e.cpu.FlatScratch {
		p.Set(e.resource, wave.ScratchResource[:]...)
	}
	p.Set(wave.StackPointer, uint32(stackTop*e.cpu.StackScale()))
	p.Set(e.stackPointer, uint32(stackTop*e.cpu.StackScale()))
}

// The registers in which gfx12 has the work-group's ids.
const (
	groupX      = isa.TTMP0 + 9
	groupsYAndZ = isa.TTMP0 + 7
)

// givenValue is something that the ABI gives, with its place.
type givenValue struct {
	*wave.ABIValue
	slot slot
}

func (e *entry) givenValues() []givenValue {
	if e.given == nil {
		e.given = make([]givenValue, 0, len(wave.ABIValues))
		for i, value := range wave.ABIValues {
			if s, ok := e.slots[value.Argument]; ok {
				e.given = append(e.given, givenValue{&wave.ABIValues[i], s})
			}
		}
	}
	return e.given
}

func (e *entry) presetArguments(p *wave.Presets, d *wave.Dispatch, isWanted func(machine.PhysReg) bool) {
	for _, value := range e.givenValues() {
		s := value.slot
		if !isWanted(s.register.PhysReg()) && !isWanted(s.register.Word(s.register.NumWords()-1).PhysReg()) {
			continue
		}
		for word := range s.register.NumWords() {
			row := p.Edit(s.register.Word(word).PhysReg())
			if !value.PerLane {
				row.Fill(uint32(value.Value(d, 0) >> (32 * word)))
				continue
			}
			for lane := range e.cpu.Lanes {
				row[lane] |= uint32(value.Value(d, lane) << s.shift)
			}
		}
	}
	if e.cpu.Generation >= 12 {
		p.Set(groupX, d.Group[0])
		p.Set(groupsYAndZ, d.Group[1]&0xffff|d.Group[2]<<16)
	}
}

// presetScratch fills the registers from which a kernel's prologue works out where its stack is.
func (e *entry) presetScratch(p *wave.Presets) {
	if e.cpu.SetsUpScratch {
		p.SetPair(isa.FlatScratch, wave.FlatScratchBase)
	}
	if s, ok := e.slots[segmentBuffer]; ok {
		r := wave.ScratchResource
		p.Set(s.register.PhysReg(), r[:]...)
		p.SetPair(s.register.PhysReg(), (uint64(r[1])<<32|uint64(r[0]))-wave.WaveOffset)
	}
	if s, ok := e.slots[flatScratchInit]; ok {
		p.SetPair(s.register.PhysReg(), wave.FlatScratchBase-wave.WaveOffset)
	}
	if s, ok := e.slots[waveOffset]; ok {
		p.Set(s.register.PhysReg(), wave.WaveOffset)
	}
}

// implicitArgsAfter returns the address of the hidden arguments that follow so many bytes of explicit ones.
func implicitArgsAfter(bytes uint64) uint64 { return wave.KernargAddress + round.Up(bytes, 8) }

func isKernel(f *dag.Function) bool { return f.Ops.Conventions.IsKernel(f.CallingConv) }

func isLocal(g dag.Global) bool { return g.Space == chip.Local }
