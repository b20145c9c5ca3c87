package patterns

import (
	"cmp"

	"github.com/gcn-isel/gcn-isel/internal/table"
)

// compareRank gives the order in which rules are tried, which is TableGen's: higher complexity
// first, then the cheaper result. Rules of one rank keep their source order.
func compareRank(a, b *table.Rule) int {
	return cmp.Or(cmp.Compare(b.Complexity, a.Complexity), cmp.Compare(a.Cost, b.Cost))
}

// TableGen's weights for the parts of a source.
const (
	NodeWeight     = 3
	ConstantWeight = 5
	TestWeight     = 1
)

// complexity weighs how much of a DAG a source covers.
func complexity(t *Tree) (weight int) {
	if t.Tests.any() {
		weight += TestWeight
	}
	switch t.Kind {
	case Int:
		weight += ConstantWeight
	case Complex:
		if stated := t.Def.Int("Complexity"); stated != -1 {
			return weight + int(stated)
		}
		weight += NodeWeight * int(t.Def.Int("NumOperands"))
	case Operation:
		if !t.Op.IsCondCode() {
			weight += NodeWeight
		}
		for _, child := range t.Children {
			weight += complexity(child)
		}
	}
	return weight
}

// cost counts the instructions in a result, and the nodes that it leaves to other rules.
func cost(result *Tree) (count int) {
	result.Walk(func(t *Tree) {
		if t.Kind == Instruction || t.Kind == Operation && !t.Op.IsLeaf() {
			count++
		}
	})
	return count
}
