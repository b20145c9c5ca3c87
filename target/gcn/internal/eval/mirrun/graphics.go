package mirrun

import (
	"slices"
	"sync"

	"github.com/gcn-isel/gcn-isel/internal/intbits"
	"github.com/gcn-isel/gcn-isel/internal/machine"
	"github.com/gcn-isel/gcn-isel/target/gcn/internal/eval/ops"
	"github.com/gcn-isel/gcn-isel/target/gcn/internal/image"
)

var graphicsOpcodes = sync.OnceValue(func() map[string]decoder {
	return map[string]decoder{
		"EXP": (*instruction).export, "EXP_DONE": (*instruction).export,
		"EXP_ROW": (*instruction).export, "EXP_ROW_DONE": (*instruction).export,

		"V_INTERP_MOV_F32":       interpolation("V_INTERP_MOV_F32", 3),
		"V_INTERP_P2_F32":        interpolation("V_INTERP_P2_F32", 4),
		"V_INTERP_P1_F32":        interpolation("V_INTERP_P1_F32", 3),
		"V_INTERP_P1_F32_16bank": interpolation("V_INTERP_P1_F32", 3),
		"LDS_PARAM_LOAD":         interpolation("PARAM_LOAD", 2), "DS_PARAM_LOAD": interpolation("PARAM_LOAD", 2),
		"LDS_DIRECT_LOAD": (*instruction).directLoad, "DS_DIRECT_LOAD": (*instruction).directLoad,

		"V_INTERP_P1LL_F16": (*instruction).halfInterpolation, "V_INTERP_P1LV_F16": (*instruction).halfInterpolation,
		"V_INTERP_P2_F16": (*instruction).halfInterpolation,

		"V_INTERP_P10_F32_inreg":         inRegisters("V_INTERP_P10", 32, 32, 32),
		"V_INTERP_P2_F32_inreg":          inRegisters("V_INTERP_P2", 32, 32, 32),
		"V_INTERP_P10_F16_F32_inreg":     inRegisters("V_INTERP_P10_F16", 16, 32, 16),
		"V_INTERP_P10_RTZ_F16_F32_inreg": inRegisters("V_INTERP_P10_RTZ_F16", 16, 32, 16),
		"V_INTERP_P2_F16_F32_inreg":      inRegisters("V_INTERP_P2_F16", 16, 32, 32),
		"V_INTERP_P2_RTZ_F16_F32_inreg":  inRegisters("V_INTERP_P2_RTZ_F16", 16, 32, 32),
	}
})

// export traces the fields, and then the registers that they say are read.
func (in *instruction) export() func() {
	const target, data, validMask, compressed, enabled = 0, 1, 5, 6, 7
	flag := func(i int) probe { return func(int) uint64 { return ops.Bit(in.imm(i) != 0) } }
	probes := slices.Concat(in.operands(target, data), []probe{flag(validMask), flag(compressed)},
		in.operands(enabled, enabled+1))
	if in.has("ROW") {
		probes = append(probes, wordsOf(in.m0, 32)...)
	}
	registers := 4 >> ops.Bit(in.imm(compressed) != 0)
	return in.trace(in.name, forWave, append(probes, in.operands(data, data+registers)...)...)
}

// interpolation decodes an instruction that depends on its first operands and on M0.
func interpolation(kind string, operands int) decoder {
	return func(in *instruction) func() {
		return in.opaque(kind, append(in.operands(0, operands), wordsOf(in.m0, 32)...), inOrder)
	}
}

// halfInterpolation decodes a step on a 16-bit attribute in LDS. Its operands are a coordinate, the attribute and
// its channel, an addend unless it is the first step that reads both of its parameters, and which half.
func (in *instruction) halfInterpolation() func() {
	const attribute, addend, parameterP0 = 2, 4, 2
	m0, next := wordsOf(in.m0, 32), addend
	kind, probes := "V_INTERP_P1_F16", append([]probe{in.modified(0, 32)}, in.operands(attribute, addend)...)
	if !in.has("P1LL") {
		next += 2
	}
	if in.has("P2") {
		kind, probes = in.name, append(probes, in.modified(addend, 32))
	}
	high := ops.Bit(in.imm(next) != 0)
	if in.has("P1LV") { // it equals P1LL if its addend is the parameter that it does not read
		given := in.modified(addend, 32)
		loaded := in.digest("V_INTERP_MOV_F32",
			slices.Concat([]probe{fixed(parameterP0)}, in.operands(attribute, addend), m0))
		probes = append(probes, func(lane int) uint64 { return high ^ given(lane) ^ ops.Mix(loaded(lane), 0) })
	} else {
		probes = append(probes, fixed(high))
	}
	if isClampedOrScaled := in.imm(next+1)|in.optional(next+2) != 0; isClampedOrScaled {
		return in.unknown()
	}
	return in.opaque(kind, append(probes, m0...), inOrder)
}

func fixed(x uint64) probe { return func(int) uint64 { return x } }

// modified probes a float of some width, which follows its modifiers.
func (in *instruction) modified(modifiersAt, width int) probe {
	m, source := modifiers(in.imm(modifiersAt)), in.use(modifiersAt+1)
	at := 16 * int(ops.Bit(width < source.bits && m.has(highHalf)))
	return func(lane int) uint64 { return m.apply(source.field(lane, at, width), 1<<(width-1)) }
}

// inRegisters decodes an interpolation of three sources, of the given widths.
func inRegisters(kind string, widths ...int) decoder {
	return func(in *instruction) func() {
		var probes []probe
		for i, width := range widths {
			probes = append(probes, in.modified(2*i, width))
		}
		if isClamped := in.imm(6) != 0; isClamped {
			return in.unknown()
		}
		return in.opaque(kind, probes, inOrder)
	}
}

// directLoad traces a load from LDS whose address and type are in M0.
func (in *instruction) directLoad() func() {
	return in.trace("DIRECT_LOAD", forLanes, wordsOf(in.m0, 32)...)
}

func inOrder(word int) int { return word }

// digest returns a seeded function of what the probes read in a lane.
func (in *instruction) digest(kind string, probes []probe) probe {
	return func(lane int) uint64 {
		key := in.Setting(kind)
		for _, p := range probes {
			key = ops.Mix(key, p(lane)&intbits.Low(32))
		}
		return key
	}
}

// opaque gives each word of the result a seeded function of what the instruction reads, and of which
// part of the answer that word holds.
func (in *instruction) opaque(kind string, probes []probe, part func(word int) int) func() {
	result, digest := in.def(0), in.digest(kind, probes)
	return in.perLane(func(lane int) {
		key := digest(lane)
		for at := 0; at < result.bits; at += 32 {
			result.setField(lane, at, min(result.bits, 32), ops.Mix(key, uint64(part(at/32))))
		}
	})
}

// image traces an instruction that writes an image. Any other is opaque, and may leave out channels.
func (in *instruction) image() func() {
	opcode, ok := image.Parse(in.opcode)
	firstField := slices.IndexFunc(in.uses, func(o machine.Operand) bool { return o.IsImmediate() })
	if !ok || firstField < 0 {
		return in.unknown()
	}
	probes := in.operands(0, len(in.uses))
	if opcode.Writes() {
		return in.trace(opcode.Operation, forLanes, probes...)
	}
	if !opcode.PicksChannels() {
		return in.opaque(opcode.Operation, probes, inOrder)
	}
	mask := uint64(in.imm(firstField))
	probes = append(in.operands(0, firstField), in.operands(firstField+1, len(in.uses))...)
	return in.opaque(opcode.Operation, probes, func(word int) int { return image.Channel(mask, word) })
}
