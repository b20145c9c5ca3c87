package legalize

import "github.com/gcn-isel/gcn-isel/dag"

// value is a value of any type, in up to four forms. Each is made from another when first asked for.
type value struct {
	t dag.Type
	// whole is the value in one register, with the type that carrier gives.
	whole dag.Value
	elems []*value // of a vector
	// words has the bits as memory would, in i32s. Those past the type's width are undefined.
	words []dag.Value
	// own is whole as a t, for a node that is copied as it was written.
	own    dag.Value
	hasOwn bool
	// openProduct is set for an i128 product whose only user may make it again, with one more addend.
	openProduct *product
}

const (
	wordBits     = 32
	registerBits = 1024
)

// carrier returns the type in which registers hold a t: t itself if the rules know it, or else
// enough words. It returns NoType if no register is wide enough.
func carrier(t dag.Type) dag.Type {
	bits := t.Bits()
	switch {
	case !t.IsVector() && t != dag.I8 && t != dag.I128:
		return t
	case bits > registerBits:
		return dag.NoType
	}
	words, elemBits := wordsType(wordCount(t)), t.Elem().Bits()
	if elemBits >= 16 && elemBits <= 64 && t.Lanes() > 1 && t.Lanes() < 64 && words.Bits() == bits {
		return t
	}
	return words
}

// isCarrier says, by type, whether it is its own carrier.
var isCarrier = func() (is [dag.NumTypes]bool) {
	for t := range is {
		is[t] = dag.Type(t).Elem() < dag.I1 || dag.Type(t).Bits() > 0 && carrier(dag.Type(t)) == dag.Type(t)
	}
	return is
}()

// isCastable reports whether a bitcast goes between a type and its carrier.
func isCastable(t dag.Type) bool { return isCarrier[t] || carrier(t).Bits() == t.Bits() }

func wordCount(t dag.Type) int { return (t.Bits() + wordBits - 1) / wordBits }

// wordsType returns the narrowest type of at least count words.
func wordsType(count int) dag.Type {
	if count == 1 {
		return dag.I32
	}
	for ; dag.Vector(dag.I32, count) == dag.NoType; count++ {
	}
	return dag.Vector(dag.I32, count)
}

func (p *splitter) wrap(v dag.Value) *value { return &value{t: p.Type(v), whole: v} }

func fromWords(t dag.Type, words []dag.Value) *value {
	return &value{t: t, whole: dag.NoValue, words: words}
}

// fromElems returns a vector, or for a scalar type its one element.
func fromElems(t dag.Type, elems []*value) *value {
	if !t.IsVector() {
		return elems[0]
	}
	return &value{t: t, whole: dag.NoValue, elems: elems}
}

func (p *splitter) constant(t dag.Type, n int64) *value {
	if t == dag.I128 {
		return p.joined(p.constant(dag.I64, n), p.constant(dag.I64, n>>63))
	}
	return &value{t: t, whole: p.Int(carrier(t), n)}
}

func (p *splitter) undefined(t dag.Type) *value {
	if !t.IsVector() {
		return &value{t: t, whole: p.Leaf(dag.Undef, carrier(t), 0)}
	}
	elems := make([]*value, t.Lanes())
	for i := range elems {
		elems[i] = p.undefined(t.Elem())
	}
	return fromElems(t, elems)
}

// onWord applies an operation to a word and a constant.
func (p *splitter) onWord(op dag.Op, word dag.Value, n int) dag.Value {
	if n == 0 {
		return word
	}
	return p.Op(op, dag.I32, word, p.Int(dag.I32, int64(n)))
}

func (p *splitter) whole(v *value) dag.Value {
	if v.whole != dag.NoValue {
		return v.whole
	}
	t := carrier(v.t)
	switch {
	case t == dag.NoType:
		p.Refuse("no register holds a value of type %s", v.t)
		v.whole = p.Leaf(dag.Undef, v.t, 0)
	case t == v.t && v.elems != nil && (t.Elem().Bits() >= wordBits || t.Lanes() == 2):
		operands := make([]dag.Value, len(v.elems))
		for i, elem := range v.elems {
			operands[i] = p.whole(elem)
		}
		v.whole = p.Op(dag.BuildVector, t, operands...)
	case t.Bits() < wordBits:
		v.whole = p.Cast(p.Op(dag.Truncate, dag.Int(t.Bits()), p.words(v)[0]), t)
	case t.Bits() == wordBits:
		v.whole = p.Cast(p.words(v)[0], t)
	default:
		words := append([]dag.Value(nil), p.words(v)...)
		for len(words) < wordCount(t) {
			words = append(words, p.Leaf(dag.Undef, dag.I32, 0))
		}
		v.whole = p.Cast(p.Op(dag.BuildVector, wordsType(len(words)), words...), t)
	}
	return v.whole
}

func (p *splitter) words(v *value) []dag.Value {
	switch width := v.t.Elem().Bits(); {
	case v.words != nil:
	case v.whole != dag.NoValue:
		v.words = p.wordsOfWhole(v.whole)[:wordCount(v.t)]
	case width >= wordBits:
		for _, elem := range v.elems {
			v.words = append(v.words, p.words(elem)...)
		}
	default:
		for rest := v.elems; len(rest) > 0; {
			count := min(len(rest), wordBits/width)
			v.words, rest = append(v.words, p.pack(rest[:count])), rest[count:]
		}
	}
	return v.words
}

func (p *splitter) wordsOfWhole(whole dag.Value) (words []dag.Value) {
	t := p.Type(whole)
	bits, isConstant := p.Constant(whole)
	for i := range wordCount(t) {
		var word dag.Value
		switch {
		case isConstant && t != dag.I1:
			word = p.Int(dag.I32, bits>>min(i*wordBits, 63))
		case t.Bits() < wordBits:
			word = p.Op(dag.AnyExtend, dag.I32, p.Cast(whole, dag.Int(t.Bits())))
		case t.Bits() == wordBits:
			word = p.Cast(whole, dag.I32)
		default:
			word = p.Op(dag.ExtractElement, dag.I32, p.Cast(whole, wordsType(wordCount(t))), p.Int(dag.I32, int64(i)))
		}
		words = append(words, word)
	}
	return words
}

// pack puts narrow elements in one word.
func (p *splitter) pack(elems []*value) dag.Value {
	t := elems[0].t
	if t.Bits() == 16 && len(elems) == 2 {
		return p.Cast(p.whole(fromElems(dag.Vector(t, 2), elems)), dag.I32)
	}
	var word dag.Value
	for i, elem := range elems {
		part := p.words(elem)[0]
		if i < len(elems)-1 {
			part = p.whole(p.resize(dag.ZeroExtend, dag.I32, elem))
		}
		if i == 0 {
			word = part
		} else {
			word = p.Op(dag.Or, dag.I32, word, p.onWord(dag.Shl, part, i*t.Bits()))
		}
	}
	return word
}

// elems returns the elements of a vector, or a scalar alone.
func (p *splitter) elems(v *value) []*value {
	if !v.t.IsVector() {
		return []*value{v}
	}
	if v.elems == nil {
		for i := range v.t.Lanes() {
			v.elems = append(v.elems, p.field(v, v.t.Elem(), i*v.t.Elem().Bits()))
		}
	}
	return v.elems
}

// field returns the bits of v from an offset on as a t. Unless t is whole words, they lie in one.
func (p *splitter) field(v *value, t dag.Type, offset int) *value {
	words := p.words(v)[offset/wordBits:]
	if t.Bits() >= wordBits {
		return fromWords(t, words[:wordCount(t)])
	}
	return fromWords(t, []dag.Value{p.onWord(dag.Srl, words[0], offset%wordBits)})
}
