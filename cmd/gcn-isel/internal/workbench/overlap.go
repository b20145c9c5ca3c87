package workbench

import (
	"math/big"
	"slices"
	"strings"
	"unique"

	"github.com/gcn-isel/gcn-isel/dag"
	"github.com/gcn-isel/gcn-isel/internal/table"
)

// opposites holds the tests of which a value passes exactly one.
var opposites = [...][2]table.StepKind{{table.CheckScalar, table.CheckVector}, {table.CheckUsed, table.CheckUnused}}

// contradicts reports whether no value passes both tests.
func (t *test) contradicts(o *test) bool {
	if t.kind == table.CheckInt && o.kind == table.CheckOp {
		return !strings.HasSuffix(o.want.Value(), constant)
	}
	if t.kind == table.CheckOp && o.kind == table.CheckInt {
		return o.contradicts(t)
	}
	if t.kind != o.kind {
		return t.want == o.want && (slices.Contains(opposites[:], [2]table.StepKind{t.kind, o.kind}) ||
			slices.Contains(opposites[:], [2]table.StepKind{o.kind, t.kind}))
	}
	switch a, b := t.memory, o.memory; t.kind {
	case table.CheckOp, table.CheckCount, table.CheckBank, checkMemoryType:
		return t.want != o.want
	case table.CheckInt:
		return t.number != o.number && !mayBeSameConstant(min(t.number, o.number), max(t.number, o.number))
	case table.CheckType:
		return t.types.And(o.types) == table.TypeSet{}
	case table.CheckMode:
		return (t.bits^o.bits)&t.mask&o.mask != 0
	case table.CheckMemory:
		return a.Spaces&b.Spaces == 0 || a.Extensions&b.Extensions == 0 ||
			a.Bits != 0 && b.Bits != 0 && a.Bits != b.Bits
	}
	return false
}

// mayBeSameConstant reports whether two numbers are the signed and the unsigned spelling of one
// constant, such as -1 and 0xffffffff.
func mayBeSameConstant(x, y int64) bool {
	wraps := func(span int64) bool { return y-x == span && y >= span/2 }
	return x < 0 && y > 0 && slices.ContainsFunc([]int64{1 << 1, 1 << 8, 1 << 16, 1 << 32}, wraps)
}

// implies reports whether every graph that passes t passes o.
func (t *test) implies(o *test) bool {
	if t.kind == table.CheckScalar && o.kind == table.CheckUniform {
		operand, ok := strings.CutPrefix(o.place.Value(), t.place.Value()+".")
		return ok && !strings.Contains(operand, ".")
	}
	if t.kind != o.kind || t.place != o.place || t.want != o.want {
		return false
	}
	a, b := t.memory, o.memory
	return t.types.And(o.types) == t.types &&
		o.mask&^t.mask == 0 && t.bits&o.mask == o.bits &&
		a.Spaces&^b.Spaces == 0 && a.Extensions&^b.Extensions == 0 &&
		a.MinAlign >= b.MinAlign && (b.Bits == 0 || a.Bits == b.Bits)
}

func (m *meaning) implies(o *test) bool {
	for i := range m.tests {
		if m.tests[i].implies(o) {
			return true
		}
	}
	return false
}

// covers reports whether m is sure to match every node that o matches.
func (m *meaning) covers(o *meaning) bool {
	for i := len(m.tests) - 1; i >= 0; i-- { // the last tests are those that tell rules apart
		if !o.implies(&m.tests[i]) {
			return false
		}
	}
	return true
}

// mayOverlap reports whether some node may match both. It takes any two hooks to agree.
func (m *meaning) mayOverlap(o *meaning) bool {
	for i := len(m.tests) - 1; i >= 0; i-- {
		for j := len(o.tests) - 1; j >= 0; j-- {
			a, b := &m.tests[i], &o.tests[j]
			if a.place != b.place {
				continue
			}
			if a.contradicts(b) || a.kind == table.CheckMemory && b.kind == a.kind &&
				!sizeFits(a.memory, b.memory, m.typesAt(a.want).And(o.typesAt(a.want))) {
				return false
			}
		}
	}
	return true
}

// sizeFits reports whether a value of one of the types can pass both memory tests. An access
// that neither extends nor truncates has the size of its value.
func sizeFits(a, b table.MemoryTest, types table.TypeSet) bool {
	bits := int(max(a.Bits, b.Bits))
	if bits == 0 || a.Extensions&b.Extensions != 1<<dag.NoExtension {
		return true
	}
	for t := range types.All() {
		if t.Bits() <= bits {
			return true
		}
	}
	return false
}

func (m *meaning) typesAt(place unique.Handle[string]) table.TypeSet {
	types := table.AnyType
	for i := range m.tests {
		if t := &m.tests[i]; t.kind == table.CheckType && t.place == place {
			types = types.And(t.types)
		}
	}
	return types
}

// hooksMayExclude reports whether m calls a hook that o does not, on a part of the graph about
// which o demands something that m does not. Only the hook's Go code knows whether both can hold.
func (m *meaning) hooksMayExclude(o *meaning) bool {
	for i := range m.tests {
		hook := &m.tests[i]
		if !hook.isHook() || o.implies(hook) {
			continue
		}
		for j := range o.tests {
			other := &o.tests[j]
			looksAtShape := other.isHook() || other.kind == table.CheckOp || other.kind == table.CheckInt
			if looksAtShape && !m.implies(other) && (within(other, hook) || other.isHook() && within(hook, other)) {
				return true
			}
		}
	}
	return false
}

// within reports whether inner tests the value that outer does, or one that it is computed from.
func within(inner, outer *test) bool {
	return inner.place == outer.place || strings.HasPrefix(inner.place.Value(), outer.place.Value()+".")
}

// cases splits what m matches by the root's bank, by whether its result is used, and by its
// type. Several rules may cover one together, each in its own cases.
func (m *meaning) cases() []meaning {
	const mostTypes = 16
	root := m.tests[0].place
	choices := [][]test{}
	for _, pair := range opposites {
		choices = append(choices, []test{
			{kind: pair[0], place: root, want: nothing}, {kind: pair[1], place: root, want: nothing},
		})
	}
	i := slices.IndexFunc(m.tests, func(t test) bool { return t.kind == table.CheckType })
	if i >= 0 && m.tests[i].types.Len() <= mostTypes {
		var each []test
		for t := range m.tests[i].types.All() {
			only := m.tests[i]
			only.types = table.TypesOf(t)
			each = append(each, only)
		}
		choices = append(choices, each)
	}
	cases := []meaning{*m}
	for _, choice := range choices {
		var split []meaning
		for _, c := range cases {
			for _, t := range choice {
				if c.mayOverlap(&meaning{tests: []test{t}}) {
					split = append(split, meaning{tests: append(slices.Clip(c.tests), t)})
				}
			}
		}
		cases = split
	}
	return cases
}

// mayCompete reports whether two rules may match one node on one processor. It overlooks a
// commutative node of two constants, which whatever made the DAG would have folded: else every
// two rules for different constants would compete through their commuted forms.
func mayCompete(a, b *rule) bool {
	if !shareProcessor(a, b) || !a.mayOverlap(&b.meaning) {
		return false
	}
	if !a.isCommutative {
		return true
	}
	x, y := a.constantOperands(), b.constantOperands()
	return x[0] == x[1] || y[0] == y[1] || x == y
}

// constantOperands reports, of the root's first two operands, whether each must be a constant.
func (m *meaning) constantOperands() (isConstant [2]bool) {
	root := m.tests[0].place.Value()
	for _, t := range m.tests {
		for i, operand := range [...]string{".0", ".1"} {
			if t.kind == table.CheckInt || t.kind == table.CheckOp && t.want.Value() == constant {
				isConstant[i] = isConstant[i] || t.place.Value() == root+operand
			}
		}
	}
	return isConstant
}

// contested returns the variants on which the order of two competing rules may decide a node,
// because none of the earlier rules is sure to take it.
func contested(a, b *rule, earlier []*rule) *big.Int {
	where, both := new(big.Int).And(a.where, b.where), meaning{tests: slices.Concat(a.tests, b.tests)}
	for i := 0; i < len(earlier) && where.Sign() != 0; i++ {
		if earlier[i].covers(&both) {
			where.AndNot(where, earlier[i].where)
		}
	}
	return where
}
