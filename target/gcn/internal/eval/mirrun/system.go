package mirrun

import (
	"strings"

	"github.com/gcn-isel/gcn-isel/target/gcn/internal/eval/ops"
	"github.com/gcn-isel/gcn-isel/target/gcn/internal/eval/wave"
)

// systemOpcodes concern the wave's own settings, or are too rare for a family.
var systemOpcodes = map[string]decoder{
	"FAKE_USE": ignored,

	"SI_WHOLE_WAVE_FUNC_RETURN": afterSavedExec(wave.ReturnEvent), "SI_TCRETURN_GFX_WholeWave": afterSavedExec(wave.TailCallEvent),

	"GET_GROUPSTATICSIZE": setting(wave.LDSSize), "SI_PS_LIVE": setting(wave.PixelLanes),
	"DS_BPERMUTE_FI_B32": func(in *instruction) func() { return in.routed(1, 1, in.Gather(in.permuteAddress())) },

	"V_MQSAD_U32_U8":               (*instruction).wideMaskedSums,
	"FPTRUNC_ROUND_F16_F32_PSEUDO": narrowRounded(ops.F32, ops.F16),
	"FPTRUNC_ROUND_F32_F64_PSEUDO": narrowRounded(ops.F64, ops.F32),
}

func setting(name string) decoder {
	return func(in *instruction) func() {
		result := in.def(0)
		return func() { in.setScalar(result, in.Setting(name)) }
	}
}

// afterSavedExec decodes a way out of a whole-wave function, whose first operand llc fills in.
func afterSavedExec(kind string) decoder {
	return func(in *instruction) func() {
		rest := *in.Instr
		rest.Uses, in.Instr = rest.Uses[min(len(rest.Uses), 1):], &rest
		return transfer(kind)(in)
	}
}

func (in *instruction) wideMaskedSums() func() {
	sum, result, bytes, reference, totals := in.operation("MSAD_U8"), in.def(0), in.source(0, ops.Type{Bits: 64}), in.use(1), in.use(2)
	return in.perLane(func(lane int) {
		for i := range 4 {
			result.setField(lane, 32*i, 32, sum.Apply(bytes.read(lane, 64)>>(8*i), reference.read(lane, 32), totals.field(lane, 32*i, 32)))
		}
	})
}

// narrowRounded decodes a conversion whose last operand is a value of MODE's rounding field.
func narrowRounded(from, to ops.Type) decoder {
	directions := [...]ops.Rounding{ops.ToNearest, ops.Up, ops.Down, ops.TowardZero}
	return func(in *instruction) func() {
		op := ops.Narrow(from, to, directions[in.imm(len(in.Uses)-1)&3], &in.Env)
		sources := [3]input{{Operand: in.use(0), width: from.Bits}, {Operand: constant(0)}, {Operand: constant(0)}}
		if in.has("t16") {
			sources, _ = in.inputs(op)
		}
		return in.lanewise(op, sources, len(in.Uses))
	}
}

// loadWithStatus decodes a buffer load whose last word is a status.
func (in *instruction) loadWithStatus() func() {
	plain := *in.Instr
	plain.Opcode = strings.Replace(plain.Opcode, "_TFE", "", 1)
	in.Instr = &plain
	result := in.def(0)
	return both(in.buffer(), in.perLane(func(lane int) { result.setField(lane, max(result.bits-32, 0), 32, in.Setting(wave.FetchStatus)) }))
}
