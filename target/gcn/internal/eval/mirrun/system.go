package mirrun

import (
	"sync"

	"github.com/gcn-isel/gcn-isel/target/gcn/internal/eval/ops"
	"github.com/gcn-isel/gcn-isel/target/gcn/internal/eval/wave"
)

// systemOpcodes concern the wave's own settings, or are too rare for a family.
var systemOpcodes = sync.OnceValue(func() map[string]decoder {
	return map[string]decoder{
		"GET_GROUPSTATICSIZE": setting(wave.LDSSize), "SI_PS_LIVE": setting(wave.PixelLanes),

		"V_MQSAD_U32_U8":               (*instruction).wideMaskedSums,
		"FPTRUNC_ROUND_F16_F32_PSEUDO": narrowRounded(ops.F32, ops.F16),
		"FPTRUNC_ROUND_F32_F64_PSEUDO": narrowRounded(ops.F64, ops.F32),
	}
})

func setting(name string) decoder {
	return func(in *instruction) func() {
		result := in.def(0)
		return func() { in.setScalar(result, in.Setting(name)) }
	}
}

func (in *instruction) wideMaskedSums() func() {
	sum, result := in.operation("MSAD_U8"), in.def(0)
	bytes, reference, totals := in.source(0, ops.Type{Bits: 64}), in.use(1), in.use(2)
	return in.perLane(func(lane int) {
		for i := range 4 {
			window := bytes.read(lane, 64) >> (8 * i)
			result.setField(lane, 32*i, 32, sum.Apply(window, reference.read(lane, 32), totals.field(lane, 32*i, 32)))
		}
	})
}

// narrowRounded decodes a conversion whose last operand is a value of MODE's rounding field.
func narrowRounded(from, to ops.Type) decoder {
	return func(in *instruction) func() {
		op := ops.Narrow(from, to, ops.Rounding(in.imm(in.last())&3), &in.Env)
		sources := [3]input{{Operand: in.use(0), width: from.Bits}}
		if in.has("t16") {
			sources, _ = in.inputs(op)
		}
		return in.lanewise(op, sources, len(in.uses))
	}
}

// loadWithStatus decodes a buffer load whose last word is a status.
func (in *instruction) loadWithStatus() func() {
	result := in.def(0)
	status := in.perLane(func(lane int) {
		result.setField(lane, max(result.bits-32, 0), 32, in.Setting(wave.FetchStatus))
	})
	if load := in.buffer(); load != nil {
		return both(load, status)
	}
	return nil
}
