package hooks

import (
	"github.com/gcn-isel/gcn-isel/dag"
	"github.com/gcn-isel/gcn-isel/isel"
)

func (h *hooks) addWords() {
	wordAt := func(index int64) isel.Transform {
		return func(m *isel.Match, in []isel.Binding) isel.Binding {
			if n, ok := m.Int(in[0]); ok {
				return isel.Imm(int64(int32(n >> (32 * index))))
			}
			return isel.Val(h.word(m, in[0].Value(), index, maxSplitDepth))
		}
	}
	h.Transforms["Lo32"] = wordAt(0)
	h.Transforms["Hi32"] = wordAt(1)
	for lane, name := range [...]string{"ShuffledWord0", "ShuffledWord1"} {
		h.Transforms[name] = func(m *isel.Match, in []isel.Binding) isel.Binding {
			f := m.Func()
			shuffle := f.Def(in[0].Value())
			from := f.Masks[int(shuffle.Detail())+lane]
			if from < 0 {
				return isel.Val(m.NewLeaf(dag.Undef, dag.I32, 0))
			}
			return isel.Val(h.word(m, f.Operand(shuffle, int(from/2)), int64(from%2), 0))
		}
	}
	h.Transforms["AsWord"] = func(m *isel.Match, in []isel.Binding) isel.Binding {
		return isel.Val(asWord(m, in[0].Value()))
	}
	h.Transforms["AnyExtend"] = func(m *isel.Match, in []isel.Binding) isel.Binding {
		if n, ok := m.Int(in[0]); ok {
			return isel.Imm(int64(int32(n)))
		}
		return isel.Val(m.NewNode(dag.AnyExtend, dag.I64, in[0].Value()))
	}
	signAt := func(bit int) isel.Transform {
		return func(m *isel.Match, in []isel.Binding) isel.Binding { return isel.Val(h.signAt(m, in[0].Value(), bit)) }
	}
	h.Transforms["SignAt31"], h.Transforms["SignAt15"] = signAt(31), signAt(15)
}

// maxSplitDepth is how far the split of a 64-bit operation goes on into its operands.
const maxSplitDepth = 3

// word returns one word of v as an i32.
func (h *hooks) word(m *isel.Match, v dag.Value, index int64, depth int) dag.Value {
	return cast(m, h.anyWord(m, v, index, depth), dag.I32)
}

// anyWord returns one word of v, with whichever 32-bit type it has. It uses the word itself where
// v was made from words, so that rules can see what computes it.
func (h *hooks) anyWord(m *isel.Match, v dag.Value, index int64, depth int) dag.Value {
	f := m.Func()
	whole := uncast(f, v)
	n := f.Def(whole)
	inWords := !n.Op.IsLeaf() && whole.Result() == 0 && n.NumOperands() > 0 && f.Type(f.Operand(n, 0)).Bits() == 32
	extendsOtherwise := n.Op == dag.SignExtend || n.Op == dag.AnyExtend
	switch {
	case n.Op.IsUndef() || index < 0 || index >= int64(f.Type(v).Bits()/32):
		return m.NewLeaf(dag.Undef, dag.I32, 0)
	case n.Op.IsConstant():
		return m.NewConstant(dag.I32, n.Bits()>>(32*index))
	case inWords && (n.Op == dag.BuildPair || n.Op == dag.BuildVector && n.Types[0].Elem().Bits() == 32):
		return f.Operand(n, int(index))
	case inWords && n.Types[0] == dag.I64 && (n.Op == dag.ZeroExtend || index == 0 && extendsOtherwise):
		if index == 0 {
			return f.Operand(n, 0)
		}
		return m.NewConstant(dag.I32, 0)
	case depth > 0 && isBitwise(n.Op) && n.Divergent() && n.Uses(0) == 1 && f.Def(v).Uses(0) == 1:
		// This would be split anyway; splitting it here lets the 32-bit fusions see both levels.
		a := h.word(m, f.Operand(n, 0), index, depth-1)
		return m.NewNode(n.Op, dag.I32, a, h.word(m, f.Operand(n, 1), index, depth-1))
	}
	return m.NewNode(h.ops.word, dag.I32, whole, m.NewConstant(dag.I32, index))
}

// asWord returns a value of 16 or 32 bits as an i32.
func asWord(m *isel.Match, v dag.Value) dag.Value {
	if bits, ok := m.Func().Constant(v); ok {
		return m.NewConstant(dag.I32, bits)
	}
	if m.Func().Type(v).Bits() == 16 {
		return m.NewNode(dag.AnyExtend, dag.I32, cast(m, v, dag.I16))
	}
	return cast(m, v, dag.I32)
}

// signAt returns a word that has the sign of a float at the given bit, 15 or 31.
func (h *hooks) signAt(m *isel.Match, v dag.Value, bit int) dag.Value {
	width := m.Func().Type(v).Bits()
	if bits, ok := m.Func().Constant(v); ok {
		return m.NewConstant(dag.I32, -(bits >> (width - 1) & 1))
	}
	at := min(width, 32) - 1
	switch {
	case width == 64:
		v = h.word(m, v, 1, 0)
	case at == bit && width == 16:
		return v
	default:
		v = asWord(m, v)
	}
	switch {
	case at < bit:
		return m.NewNode(dag.Shl, dag.I32, v, m.NewConstant(dag.I32, 16))
	case at > bit:
		return m.NewNode(dag.Srl, dag.I32, v, m.NewConstant(dag.I32, 16))
	}
	return v
}
