package hooks

import (
	"cmp"

	"github.com/gcn-isel/gcn-isel/dag"
	"github.com/gcn-isel/gcn-isel/isel"
	"github.com/gcn-isel/gcn-isel/target/gcn/internal/irmodule"
)

func (h *hooks) addMatrix() {
	flagAs := func(bit modifiers) isel.ComplexPattern {
		return func(m *isel.Match, v dag.Value, out []isel.Binding) bool {
			flag, ok := m.Func().Constant(v)
			out[0] = isel.Imm(int64(selHigh | when(flag != 0, bit)))
			return ok || m.Reject("a flag operand is not a constant")
		}
	}
	h.ComplexPatterns["SignednessMods"] = flagAs(neg)
	h.ComplexPatterns["HalfSelectMods"] = flagAs(selLow)
	h.ComplexPatterns["WMMAModsNeg"] = func(m *isel.Match, v dag.Value, out []isel.Binding) bool {
		v, isNegated := without(m, v, dag.FNeg)
		return bindModified(out, v, when(isNegated, neg|negHigh)|selHigh)
	}
	// On an accumulator, neg_lo negates every element and neg_hi takes its absolute value.
	h.ComplexPatterns["WMMAModsNegAbs"] = func(m *isel.Match, v dag.Value, out []isel.Binding) bool {
		var mods modifiers
		if inner, ok := without(m, v, dag.FNeg); ok {
			v, mods = inner, neg
		}
		if inner, ok := without(m, v, dag.FAbs); ok {
			v, mods = inner, mods|negHigh
		}
		return bindModified(out, v, mods|selHigh)
	}
	h.ComplexPatterns["WMMAVISrc"] = h.inlineAccumulator
	h.ComplexPatterns["SWMMACIndex8"] = sparseIndex(8)
	h.ComplexPatterns["SWMMACIndex16"] = sparseIndex(16)

	var modules irmodule.Cache
	hasChoice := h.Has("gfx90a-insts")
	h.Predicates["besideAGPRs"] = func(m *isel.Match, _ dag.Value) bool {
		return !hasChoice || hasAGPRs(&modules, m.Func()) || m.Reject("the function is not known to have AGPRs")
	}
}

// hasAGPRs reports whether a function's IR leaves it AGPRs, which it does unless an attribute limits them.
// A function with no IR keeps to ordinary vector registers.
func hasAGPRs(modules *irmodule.Cache, f *dag.Function) bool {
	module, err := modules.Parse(f.Module)
	if f.Module == "" || err != nil {
		return false
	}
	own := module.Function(cmp.Or(irmodule.PlainName(f.Name), "f"))
	return own == nil || !own.Attributes.Has("amdgpu-agpr-alloc")
}

// everyPart reports whether accept holds for each value that v is put together from.
func everyPart(f *dag.Function, v dag.Value, depth int, accept func(dag.Value) bool) bool {
	n := f.Def(v)
	if n.Op != dag.Bitcast && n.Op != dag.BuildVector || depth == 0 {
		return accept(v)
	}
	for _, part := range f.Operands(n) {
		if !everyPart(f, part, depth-1, accept) {
			return false
		}
	}
	return true
}

// without returns a matrix without op, if op is applied to every one of its elements, and else as it is.
func without(m *isel.Match, v dag.Value, op dag.Op) (dag.Value, bool) {
	f := m.Func()
	element := f.Type(v).Elem()
	hasOp := func(part dag.Value) bool { return f.Def(part).Op == op && f.Type(part).Elem() == element }
	if !everyPart(f, v, maxLookThrough, hasOp) {
		return v, false
	}
	return rebuildWithout(m, v, op), true
}

func rebuildWithout(m *isel.Match, v dag.Value, op dag.Op) dag.Value {
	f := m.Func()
	n := f.Def(v)
	if n.Op == op {
		return f.Operand(n, 0)
	}
	var room [64]dag.Value
	parts := room[:0]
	for _, part := range f.Operands(n) {
		parts = append(parts, rebuildWithout(m, part, op))
	}
	return m.NewNode(n.Op, n.Types[0], parts...)
}

// inlineAccumulator binds the inline constant that every element of a matrix is.
func (h *hooks) inlineAccumulator(m *isel.Match, v dag.Value, out []isel.Binding) bool {
	f := m.Func()
	element := f.Type(v).Elem()
	var value int64
	seen := false
	isSame := func(part dag.Value) bool {
		bits, ok := f.Constant(part)
		if !seen {
			value, seen = bits, true
		}
		// A part of another width than an element says the same only if it is zero.
		return ok && bits == value && (bits == 0 || f.Type(part).Bits() == element.Bits())
	}
	ok := everyPart(f, v, maxLookThrough, isSame)
	if ok && value != 0 {
		// An i16 matrix holds bf16 values, which have inline encodings of their own.
		ok = element == dag.F32 || element == dag.I32 || element == dag.F16
	}
	if ok {
		out[0], ok = h.inlineElement(value, min(element.Bits(), 32), element.IsFloat())
	}
	return ok || m.Reject("the accumulator is not one inline constant")
}

// sparseIndex binds (register, key), where key says which of the register's indices is meant.
func sparseIndex(width int64) isel.ComplexPattern {
	return func(m *isel.Match, v dag.Value, out []isel.Binding) bool {
		f := m.Func()
		out[0], out[1] = isel.Val(v), isel.Imm(0)
		wide, _ := operand(f, v, dag.Truncate)
		word, shift, ok := withConstant(f, wide, dag.Srl)
		if ok && f.Type(word) == dag.I32 && shift%width == 0 && shift > 0 && shift < 32 {
			out[0], out[1] = isel.Val(word), isel.Imm(shift/width)
		}
		return true
	}
}
