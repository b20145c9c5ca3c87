package mirrun

import (
	"slices"

	"github.com/gcn-isel/gcn-isel/internal/machine"
	"github.com/gcn-isel/gcn-isel/target/gcn/internal/eval/ops"
	"github.com/gcn-isel/gcn-isel/target/gcn/internal/image"
)

var graphicsOpcodes = map[string]decoder{
	"EXP": (*instruction).export, "EXP_DONE": (*instruction).export,
	"EXP_ROW": (*instruction).export, "EXP_ROW_DONE": (*instruction).export,

	"V_INTERP_MOV_F32": interpolation("V_INTERP_MOV_F32", 3), "V_INTERP_P2_F32": interpolation("V_INTERP_P2_F32", 4),
	"V_INTERP_P1_F32":        interpolation("V_INTERP_P1_F32", 3),
	"V_INTERP_P1_F32_16bank": interpolation("V_INTERP_P1_F32", 3),
	"LDS_PARAM_LOAD":         interpolation("PARAM_LOAD", 2), "DS_PARAM_LOAD": interpolation("PARAM_LOAD", 2),
	"V_INTERP_P10_F32_inreg": inRegisters("V_INTERP_P10"), "V_INTERP_P2_F32_inreg": inRegisters("V_INTERP_P2"),
}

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

// inRegisters decodes an interpolation of three sources, each after its modifiers.
func inRegisters(kind string) decoder {
	return func(in *instruction) func() {
		probes := make([]probe, 3)
		for i := range probes {
			signs, source := modifiers(in.imm(2*i)), in.use(2*i+1)
			probes[i] = func(lane int) uint64 { return signs.apply(source.read(lane, 32), 1<<31) }
		}
		if isClamped := in.imm(6) != 0; isClamped {
			return in.unknown()
		}
		return in.opaque(kind, probes, inOrder)
	}
}

func inOrder(word int) int { return word }

// opaque gives each word of the result a seeded function of what the instruction reads, and of which
// part of the answer that word holds.
func (in *instruction) opaque(kind string, probes []probe, part func(word int) int) func() {
	result := in.def(0)
	return func() {
		for lane := range in.Exec.Lanes() {
			key := in.Setting(kind)
			for _, p := range probes {
				key = ops.Mix(key, p(lane)&ops.Ones(32))
			}
			for at := 0; at < result.bits; at += 32 {
				result.setField(lane, at, 32, ops.Mix(key, uint64(part(at/32))))
			}
		}
	}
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
