package ops

import "slices"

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
	FloatConditions = [...]string{
		"F", "EQ", "GT", "GE", "LT", "LE", "LG", "O", "U", "NLG", "NLE", "NLT", "NGE", "NGT", "NEQ", "TRU",
	}
	IntegerConditions = [...]string{"F", "EQ", "GT", "GE", "LT", "LE", "NE", "T"}
)

func comparison(name string, t Type) (definition, bool) {
	condition := slices.Index(FloatConditions[:], name)
	if alias := slices.Index(IntegerConditions[:], name); alias >= 0 && (condition < 0 || !t.IsFloat()) {
		condition = alias | unordered
	}
	truth := truthOf(condition)
	compare := func(o *Op, a, b, _ uint64) uint64 {
		switch t := o.In[0]; {
		case t.IsFloat():
			return holds(truth, o.read(a), o.read(b))
		case t.Class == Signed:
			return holds(truth, t.Int(a), t.Int(b))
		}
		return holds(truth, a, b)
	}
	return def("U1 S S", compare).batched(compareAll(truth)).inRows(compareRows(truth)), condition >= 0
}

// truthTable is a condition with a bit for each pair of answers to a >= b and a <= b.
type truthTable uint64

func truthOf(condition int) (truth truthTable) {
	for answers, outcome := range [...]int{unordered, greater, less, equal} {
		truth |= truthTable(Bit(condition&outcome != 0)) << answers
	}
	return truth
}

// holds returns 1 or 0. It has no branch, as seeded operands would defeat its prediction.
func holds[T int64 | uint32 | uint64 | float32 | float64](truth truthTable, a, b T) uint64 {
	return uint64(truth) >> (Bit(a >= b) + 2*Bit(a <= b)) & 1
}
