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
	compare := func(o *Op, a, b, _ uint64) uint64 {
		switch t := o.In[0]; {
		case t.IsFloat():
			return Bit(condition&outcome(o.read(a), o.read(b)) != 0)
		case t.Class == Signed:
			return Bit(condition&outcome(t.Int(a), t.Int(b)) != 0)
		}
		return Bit(condition&outcome(a, b) != 0)
	}
	return def("U1 S S", compare).batched(compareAll(condition)).inRows(compareRows(condition)), condition >= 0
}

// outcome has no branch, as seeded operands would defeat its prediction.
func outcome[T int64 | uint64 | float64](a, b T) int {
	return int(Bit(a == b)*equal | Bit(a > b)*greater | Bit(a < b)*less | (Bit(a != a)|Bit(b != b))*unordered)
}
