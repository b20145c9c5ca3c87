package legalize

import (
	"slices"

	"github.com/gcn-isel/gcn-isel/dag"
)

// split does a vector operation in the largest pieces that the rules have: words for one that
// only moves bits, pairs where there is a packed instruction, and else elements.
func (p *splitter) split(op dag.Op, t dag.Type, args []*value) *value {
	if op == dag.And || op == dag.Or || op == dag.Xor || op == dag.Select || op == dag.Freeze {
		if t.Elem() != dag.I1 {
			return p.wordByWord(op, t, args)
		}
	}
	if op == dag.VSelect {
		conditions := p.resize(dag.Truncate, dag.Vector(dag.I1, t.Lanes()), args[0])
		op, args = dag.Select, []*value{conditions, args[1], args[2]}
	}
	var elems []*value
	var words []dag.Value // while every piece has been whole words
	for lane := 0; lane < t.Lanes(); {
		count := 1
		hasPair := lane+2 <= t.Lanes() && t.Lanes() > 2 && t.Elem().Bits() <= wordBits
		if hasPair && p.hasRule(op, sized(t, 2), p.lanesOf(args, lane, 2)) {
			count = 2
		}
		piece := p.compute(op, sized(t, count), p.lanesOf(args, lane, count)...)
		if count == 2 {
			words = append(words, p.words(piece)...)
		}
		elems, lane = append(elems, p.elems(piece)...), lane+count
	}
	if len(words)*wordBits == t.Bits() {
		return fromWords(t, words)
	}
	return fromElems(t, elems)
}

// sized returns the type of count elements of t.
func sized(t dag.Type, count int) dag.Type {
	if count == 1 {
		return t.Elem()
	}
	return dag.Vector(t.Elem(), count)
}

// lanesOf returns some lanes of each vector among args, and the others as they are.
func (p *splitter) lanesOf(args []*value, first, count int) []*value {
	parts := slices.Clone(args)
	for i, arg := range args {
		switch t := sized(arg.t, count); {
		case arg.t.IsVector() && arg.elems == nil && t.Bits() >= wordBits:
			parts[i] = p.field(arg, t, first*arg.t.Elem().Bits())
		case arg.t.IsVector():
			parts[i] = fromElems(t, p.elems(arg)[first:first+count])
		case arg.t == dag.Chain && p.Def(arg.whole).Op == dag.ValueType:
			if named := dag.Type(p.Def(arg.whole).Bits()); named.IsVector() && count == 1 {
				parts[i] = p.valueType(named.Elem())
			}
		}
	}
	return parts
}

func (p *splitter) valueType(t dag.Type) *value {
	return p.wrap(p.Leaf(dag.ValueType, dag.Chain, dag.ValueTypeBits(t, t.Bits())))
}

func (p *splitter) wordByWord(op dag.Op, t dag.Type, args []*value) *value {
	words := make([]dag.Value, wordCount(t))
	for i := range words {
		var operands []dag.Value
		for _, arg := range args {
			if arg.t == t {
				operands = append(operands, p.words(arg)[i])
			} else {
				operands = append(operands, p.whole(arg))
			}
		}
		words[i] = p.Op(op, dag.I32, operands...)
	}
	return fromWords(t, words)
}

// rearrange returns the result of a node that builds a value or takes one apart.
func (p *splitter) rearrange(n *dag.Node, args []*value) *value {
	t := n.Types[0]
	elem := func(v *value) *value { return p.resize(dag.AnyExtend, t.Elem(), v) }
	var elems []*value
	switch n.Op {
	case dag.Bitcast:
		return fromWords(t, p.words(args[0]))
	case dag.BuildPair:
		half := dag.Int(args[0].t.Bits())
		if half == dag.NoType || t.IsVector() {
			p.Refuse("a pair must be two scalars")
			return p.undefined(t)
		}
		elems = []*value{p.reinterpret(half, args[0]), p.reinterpret(half, args[1])}
		return p.reinterpret(t, fromElems(dag.Vector(half, 2), elems))
	case dag.ExtractElement:
		return elem(p.extract(args[0], args[1]))
	case dag.InsertElement:
		elems = slices.Clone(p.elems(args[0]))
		inserted := elem(args[1])
		index, isConstant := p.index(args[2])
		for i := range elems {
			if !isConstant {
				elems[i] = p.compute(dag.Select, t.Elem(), p.isIndex(args[2], i), inserted, elems[i])
			} else if index == uint64(i) {
				elems[i] = inserted
			}
		}
	case dag.BuildVector, dag.ScalarToVector:
		for _, arg := range args {
			elems = append(elems, elem(arg))
		}
		for len(elems) < t.Lanes() {
			elems = append(elems, p.undefined(t.Elem()))
		}
	case dag.VectorShuffle:
		from := slices.Concat([]*value{p.undefined(t.Elem())}, p.elems(args[0]), p.elems(args[1]))
		for _, lane := range p.In.Masks[n.Detail():][:t.Lanes()] {
			elems = append(elems, from[int(lane)+1])
		}
	case dag.ConcatVectors:
		for _, arg := range args {
			elems = append(elems, p.elems(arg)...)
		}
	case dag.ExtractSubvector:
		elems = p.subvector(p.elems(args[0]), t, args[1])
	case dag.InsertSubvector:
		elems = slices.Clone(p.elems(args[0]))
		copy(p.subvector(elems, args[1].t, args[2]), p.elems(args[1]))
	}
	if len(elems) != t.Lanes() || slices.ContainsFunc(elems, func(v *value) bool { return v.t != t.Elem() }) {
		p.Refuse("its operands do not make up a %s", t)
		return p.undefined(t)
	}
	return fromElems(t, elems)
}

func (p *splitter) index(v *value) (index uint64, isConstant bool) {
	if v.whole == dag.NoValue {
		return 0, false
	}
	bits, isConstant := p.Constant(v.whole)
	return uint64(bits), isConstant
}

func (p *splitter) isIndex(index *value, i int) *value {
	return p.compare(p.resize(dag.ZeroExtend, dag.I32, index), dag.SetEQ, p.constant(dag.I32, int64(i)))
}

func (p *splitter) extract(vector, index *value) *value {
	elems := p.elems(vector)
	if i, isConstant := p.index(index); isConstant {
		return elems[min(i, uint64(len(elems)-1))] // any value will do past the end
	}
	chosen := elems[0]
	for i := 1; i < len(elems); i++ {
		chosen = p.compute(dag.Select, chosen.t, p.isIndex(index, i), elems[i], chosen)
	}
	return chosen
}

// subvector returns the part of elems that a t at the index covers.
func (p *splitter) subvector(elems []*value, t dag.Type, index *value) []*value {
	first, isConstant := p.index(index)
	isInside := first <= uint64(len(elems)) && int(first)+t.Lanes() <= len(elems)
	if !isConstant || !isInside || elems[0].t != t.Elem() {
		p.Refuse("a subvector needs a constant index, and must lie within a vector of its own elements")
		return nil
	}
	return elems[first:][:t.Lanes()]
}
