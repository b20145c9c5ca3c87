package eval

import (
	"cmp"
	"math/bits"
	"strconv"
	"strings"

	"github.com/gcn-isel/gcn-isel/dag"
	"github.com/gcn-isel/gcn-isel/target/gcn/internal/eval/wave"
	"github.com/gcn-isel/gcn-isel/target/gcn/internal/mir"
)

// frameOf completes a frame with the registers that the machine function names.
func frameOf(m *mir.Function, frame dag.Frame) dag.Frame {
	frame.Resource = cmp.Or(frame.Resource, strings.TrimPrefix(m.Info["scratchRSrcReg"], "$"), "sgpr0_sgpr1_sgpr2_sgpr3")
	frame.StackPointer = cmp.Or(frame.StackPointer, strings.TrimPrefix(m.Info["stackPtrOffsetReg"], "$"))
	return frame
}

// implicitArgsAddress returns where the hidden arguments follow the explicit ones.
func implicitArgsAddress(m *mir.Function) uint64 {
	size, _ := strconv.ParseUint(m.Info["explicitKernArgSize"], 10, 32)
	return wave.KernargAddress + (size+7)&^7
}

// presetABI fills the registers that the function's argumentInfo names.
func presetABI(presets wave.Presets, m *mir.Function, cpu *wave.Processor, d *wave.Dispatch) {
	filled := wave.Presets{}
	isKernel := m.Info["isEntryFunction"] == "true"
	for _, value := range wave.ABIValues {
		argument, ok := m.Arguments[value.Argument]
		if axis, isItem := strings.CutPrefix(value.Argument, "workItemID"); isItem && isKernel && cpu.PackedIDs {
			// The hardware packs the ids whatever the function believes.
			argument = mir.Argument{Register: "vgpr0", Mask: 1023 << (10 * (axis[0] - 'X'))}
		}
		if !ok {
			continue
		}
		shift := bits.TrailingZeros32(argument.Mask) % 32
		for word, unit := range wave.Units(argument.Register) {
			if filled[unit] == nil {
				filled[unit] = new(wave.Row)
			}
			for lane := range cpu.Lanes {
				filled[unit][lane] |= uint32(value.Value(d, lane) << shift >> (32 * word))
			}
			presets[unit] = filled[unit]
		}
	}
	if cpu.Generation >= 12 {
		presets.Set("ttmp9", d.Group[0])
		presets.Set("ttmp7", d.Group[1]&0xffff|d.Group[2]<<16)
	}
}

// groupSize returns a work-group size with which a kernel may be launched.
func groupSize(k dag.Kernel) [3]uint32 {
	const x, y, z = 8, 4, 8
	switch {
	case k.GroupSize[0] != 0:
		return k.GroupSize
	case k.MaxGroupSize != 0 && k.MaxGroupSize < x*y*z:
		return [3]uint32{k.MaxGroupSize, 1, 1}
	}
	return [3]uint32{x, y, z}
}
