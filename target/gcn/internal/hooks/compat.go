package hooks

import (
	"math"
	"slices"

	"github.com/gcn-isel/gcn-isel/dag"
	"github.com/gcn-isel/gcn-isel/internal/selection"
	"github.com/gcn-isel/gcn-isel/internal/table"
	"github.com/gcn-isel/gcn-isel/isel"
	"github.com/gcn-isel/gcn-isel/target/gcn/internal/isa"
)

// addCompat adds the hooks of the compat*.td files, which only users' rules call.
func (h *hooks) addCompat() {
	h.ComplexPatterns["AnyValue"] = func(_ *isel.Match, v dag.Value, out []isel.Binding) bool {
		out[0] = isel.Val(v)
		return true
	}

	h.Predicates["SIMM16bit"] = onConstant(func(n int64) bool { return n >= math.MinInt16 && n <= math.MaxUint16 })
	h.Predicates["ShiftAmt32Imm"] = onConstant(func(n int64) bool { return n >= 0 && n < 32 })
	h.Predicates["i64imm_32bit"] = onConstant(func(n int64) bool { return n >= 0 && n <= math.MaxUint32 })
	h.Predicates["FP_ZERO"] = onFloat(floatBits{dag.F16: 0, dag.BF16: 0, dag.F32: 0, dag.F64: 0})
	h.Predicates["FP_HALF"] = onFloat(floatBits{
		dag.F16: 0x3800, dag.BF16: 0x3f00, dag.F32: 0x3f << 24, dag.F64: 0x3fe << 52,
	})
	h.Predicates["FP_ONE"] = onFloat(floatBits{
		dag.F16: 0x3c00, dag.BF16: 0x3f80, dag.F32: 0x7f << 23, dag.F64: 0x3ff << 52,
	})
	h.Predicates["immAllOnesV"], h.Predicates["immAllZerosV"] = filledWith(-1), filledWith(0)
	h.Predicates["inlineConstant"] = h.isInlineConstant
	keepsOtherHalf := h.Has("gfx9-insts") && !h.Has("sramecc")
	h.Predicates["keeps_other_half"] = func(m *isel.Match, _ dag.Value) bool {
		return keepsOtherHalf || m.Reject("no load on %s keeps the other half of a register")
	}

	for name, convert := range map[string]isel.Transform{
		"as_i1":  arithmetic(func(n, _ int64) int64 { return n & 1 }),
		"as_i8":  arithmetic(func(n, _ int64) int64 { return int64(uint8(n)) }),
		"as_i16": arithmetic(func(n, _ int64) int64 { return int64(int16(n)) }),
		"as_i32": arithmetic(func(n, _ int64) int64 { return int64(int32(n)) }),
		"as_i64": func(_ *isel.Match, in []isel.Binding) isel.Binding { return in[0] },
	} {
		h.Transforms[name+"imm"], h.Transforms[name+"timm"] = convert, convert
	}
	h.addLLVMCode()
}

// floatBits has the bits of one number in each format.
type floatBits map[dag.Type]uint64

// onFloat makes a predicate for one number, given its bits in each format. Zero may have either sign.
func onFloat(formats floatBits) isel.Predicate {
	return func(m *isel.Match, v dag.Value) bool {
		t := m.Func().Type(v)
		want, isFloat := formats[t]
		bits, ok := m.Func().Constant(v)
		return ok && isFloat && (uint64(bits) == want || want == 0 && uint64(bits) == 1<<(t.Bits()-1))
	}
}

// filledWith makes a predicate for a vector whose every bit is that of 0, or of -1.
func filledWith(fill int64) isel.Predicate {
	return func(m *isel.Match, v dag.Value) bool {
		f, parts := m.Func(), []dag.Value{uncast(m.Func(), v)}
		if n := f.Def(parts[0]); n.Op == dag.BuildVector {
			parts = f.Operands(n)
		}
		return f.Type(v).IsVector() && !slices.ContainsFunc(parts, func(part dag.Value) bool {
			bits, ok := f.Constant(part)
			return !ok || (bits^fill)<<max(64-f.Type(part).Bits(), 0) != 0
		})
	}
}

func (h *hooks) isInlineConstant(m *isel.Match, v dag.Value) bool {
	var kind table.ImmKind
	switch t := m.Func().Type(v); {
	case t == dag.F16:
		kind = isa.ImmF16
	case t.Bits() == 16:
		kind = isa.ImmI16
	case t.Bits() == 64:
		kind = isa.ImmB64
	default:
		kind = isa.ImmB32
	}
	bits, ok := m.Func().Constant(v)
	_, encoding := h.encode(kind, bits)
	return ok && encoding == selection.Inline
}
