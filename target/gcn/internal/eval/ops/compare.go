package ops

import (
	"math"
	"slices"
)

// The outcomes of a comparison. A condition is the set of those for which it holds, so its number
// is its place in the lists below, and is also the low bits of a DAG condition code.
const (
	equal = 1 << iota
	greater
	less
	unordered
)

// The names of the conditions, by number.
var (
	FloatConditions   = [...]string{"F", "EQ", "GT", "GE", "LT", "LE", "LG", "O", "U", "NLG", "NLE", "NLT", "NGE", "NGT", "NEQ", "TRU"}
	IntegerConditions = [...]string{"F", "EQ", "GT", "GE", "LT", "LE", "NE", "T"}
)

func comparison(name string, t Type) (definition, bool) {
	condition := slices.Index(FloatConditions[:], name)
	if alias := slices.Index(IntegerConditions[:], name); alias >= 0 && (condition < 0 || !t.IsFloat()) {
		condition = alias | unordered
	}
	return def("U1 S S", func(o *Op, a, b, _ uint64) uint64 { return Bit(condition&outcome(o, a, b) != 0) }), condition >= 0
}

func outcome(o *Op, a, b uint64) int {
	t := o.In[0]
	isLess, isEqual := t.Less(a, b), a == b
	if t.IsFloat() {
		x, y := o.read(a), o.read(b)
		if math.IsNaN(x) || math.IsNaN(y) {
			return unordered
		}
		isLess, isEqual = x < y, x == y
	}
	switch {
	case isLess:
		return less
	case isEqual:
		return equal
	}
	return greater
}
