package hooks

import (
	"github.com/gcn-isel/gcn-isel/dag"
	"github.com/gcn-isel/gcn-isel/isel"
)

func (h *hooks) addPacked() {
	h.ComplexPatterns["VOP3PMods"] = h.packedSource(true)
	// From gfx11 a dot product ignores op_sel, and on gfx942 one that uses it is a hazard.
	h.ComplexPatterns["VOP3PModsDOT"] = h.packedSource(!h.Has("gfx940-insts") && !h.Has("gfx11-insts"))
	h.ComplexPatterns["HalfOf"] = func(m *isel.Match, v dag.Value, out []isel.Binding) bool {
		word, isHigh := halfOf(m.Func(), v)
		if out[0], out[1] = isel.Val(word), isel.Imm(0); isHigh {
			out[1] = isel.Imm(1)
		}
		return true
	}
	h.ComplexPatterns["LowHalfOf"] = func(m *isel.Match, v dag.Value, out []isel.Binding) bool {
		if word, isHigh := halfOf(m.Func(), v); !isHigh {
			v = word
		}
		out[0] = isel.Val(v)
		return true
	}
	h.ComplexPatterns["HighHalfOf"] = highHalfOf
	h.Predicates["constantOrUndef"] = func(m *isel.Match, v dag.Value) bool {
		op := m.Func().Def(v).Op
		return op.IsConstant() || op.IsUndef() || m.Reject("an element is not a constant")
	}
	h.Transforms["PackConstants"] = func(m *isel.Match, in []isel.Binding) isel.Binding {
		width := m.Root().Types[0].Elem().Bits()
		low, high := uint64(m.MustInt(in[0])), uint64(m.MustInt(in[1]))
		return isel.Val(m.NewConstant(dag.Int(2*width), int64(low&(1<<width-1)|high<<width)))
	}
	// Bytes 0 to 3 are the second source, which gives the low half, and 4 to 7 the first.
	h.Transforms["SelectHalves"] = arithmetic(func(lowIsHigh, highIsHigh int64) int64 {
		return 0x05040100 + lowIsHigh*0x0202 + highIsHigh*0x02020000
	})
}

// halfOf returns the word of which a 16-bit value is a half. Any other value is its own low half.
func halfOf(f *dag.Function, v dag.Value) (word dag.Value, isHigh bool) {
	v = uncast(f, v)
	if pair, isSecond, ok := elementOfPair(f, v, 32); ok {
		return pair, isSecond
	}
	word, ok := operand(f, v, dag.Truncate)
	if !ok || f.Type(word) != dag.I32 {
		return v, false
	}
	if shifted, amount, ok := withConstant(f, word, dag.Srl); ok && amount == 16 {
		return uncast(f, shifted), true
	}
	return uncast(f, word), false
}

// elementOfPair returns the vector of two elements, and of a size in bits, from which v is extracted.
func elementOfPair(f *dag.Function, v dag.Value, bits int) (pair dag.Value, isSecond, ok bool) {
	vector, index, ok := withConstant(f, v, dag.ExtractElement)
	if !ok || f.Type(vector).Bits() != bits || f.Type(vector).Lanes() != 2 {
		return v, false, false
	}
	return uncast(f, vector), index == 1, true
}

func highHalfOf(m *isel.Match, v dag.Value, out []isel.Binding) bool {
	word, isHigh := halfOf(m.Func(), v)
	switch n := m.Func().Def(word); {
	case isHigh || n.Op.IsUndef():
		out[0] = isel.Val(word)
	case n.Op.IsConstant():
		out[0] = isel.Imm(n.Bits() & 0xffff << 16)
	default:
		return m.Reject("the other element is not already in the high half of a register")
	}
	return true
}

// element is one half of a packed operand, traced to where it comes from.
type element struct {
	from    dag.Value
	isHigh  bool
	negated bool
}

// traceElement follows one element of a vector of type packed. An integer operation has no
// negation to fold into, so signs stay where they are.
func traceElement(f *dag.Function, v dag.Value, packed dag.Type) (e element) {
	e.from = uncast(f, v)
	if inner, ok := operand(f, e.from, dag.FNeg); ok && packed.IsFloat() && f.Type(inner) == packed.Elem() {
		e.from, e.negated = uncast(f, inner), true
	}
	if packed.Elem().Bits() == 16 {
		e.from, e.isHigh = halfOf(f, e.from)
	} else if pair, isSecond, ok := elementOfPair(f, e.from, 64); ok {
		e.from, e.isHigh = pair, isSecond
	}
	return e
}

// traceElements returns the halves of a packed value that was put together from parts.
func traceElements(f *dag.Function, v dag.Value, packed dag.Type) (halves [2]element, ok bool) {
	n := f.Def(v)
	if n.Types[0].Lanes() != 2 || n.Op != dag.BuildVector && n.Op != dag.VectorShuffle {
		return halves, false
	}
	for i := range halves {
		if n.Op == dag.VectorShuffle {
			lane := max(f.Masks[int(n.Detail())+i], 0)
			halves[i] = element{from: uncast(f, f.Operand(n, int(lane/2))), isHigh: lane%2 == 1}
		} else if part := f.Operand(n, i); f.Type(part).Bits() == packed.Elem().Bits() {
			halves[i] = traceElement(f, part, packed)
		} else {
			return halves, false
		}
	}
	for i := range halves {
		if f.Def(halves[i].from).Op.IsUndef() {
			halves[i] = halves[1-i]
		}
	}
	return halves, true
}

// packedSource folds into a packed operand the negation of either half and, if selects is set,
// where in one register each half comes from.
func (h *hooks) packedSource(selects bool) isel.ComplexPattern {
	return func(m *isel.Match, v dag.Value, out []isel.Binding) bool {
		f, packed := m.Func(), m.Func().Type(v)
		var mods modifiers
		if inner, ok := operand(f, v, dag.FNeg); ok {
			v, mods = inner, neg|negHigh
		}
		halves, ok := traceElements(f, uncast(f, v), packed)
		low, high := halves[0], halves[1]
		if !ok || !selects {
			return bindModified(out, v, mods|selHigh)
		}
		bits, isConstant := f.Constant(low.from)
		if other, ok := f.Constant(high.from); low.from != high.from && (!isConstant || !ok || bits != other) {
			return bindModified(out, v, mods|selHigh)
		}
		signs := mods ^ when(low.negated, neg) ^ when(high.negated, negHigh)
		bindModified(out, low.from, signs|when(low.isHigh, selLow)|when(high.isHigh, selHigh))
		if isConstant && !low.isHigh && !high.isHigh {
			hasInlineFloats := packed.IsFloat() && packed.Elem() != dag.BF16
			if inline, ok := h.inlineElement(bits, packed.Elem().Bits(), hasInlineFloats); ok {
				out[0] = inline
			}
		}
		return true
	}
}

func when(condition bool, mods modifiers) modifiers {
	if condition {
		return mods
	}
	return 0
}
