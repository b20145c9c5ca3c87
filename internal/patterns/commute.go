package patterns

import (
	"slices"

	"github.com/gcn-isel/gcn-isel/dag"
)

// commuted returns the source itself, and then each distinct tree that swapping the operands of
// its commutative nodes gives.
func (c *compiler) commuted(source *Tree) []*Tree {
	repeats := map[string]int{}
	source.Walk(func(t *Tree) {
		for _, name := range t.Names {
			repeats[name]++
		}
	})
	return c.variants(source, repeats)
}

func (c *compiler) variants(t *Tree, repeats map[string]int) (variants []*Tree) {
	if t.Kind != Operation || len(t.Children) == 0 {
		return []*Tree{t}
	}
	alternatives := make([][]*Tree, len(t.Children))
	for i, child := range t.Children {
		alternatives[i] = c.variants(child, repeats)
	}
	c.product(alternatives, func(children []*Tree) { variants = append(variants, t.with(children)) })
	if c.ops.Info(t.Op).Properties&dag.Commutative == 0 || len(t.Children) < 2 || t.Tests.inOrder {
		return variants
	}
	// LLVM puts the constant operand of a commutative node last, but hand-written DAGs and
	// rewrites need not, so constants are swapped like anything else.
	for _, variant := range variants {
		children := slices.Clone(variant.Children)
		children[0], children[1] = children[1], children[0]
		swapped := variant.with(children)
		if !slices.ContainsFunc(variants, func(known *Tree) bool { return matchSame(known, swapped, repeats) }) {
			variants = append(variants, swapped)
		}
	}
	c.limit(len(variants), maxAlternatives, "commuted forms of one pattern")
	return variants
}

// matchSame reports whether two sources match the same DAGs. Names matter only where a repeated
// one demands that two operands be equal.
func matchSame(a, b *Tree, repeats map[string]int) bool {
	repeated := func(t *Tree) string {
		if i := slices.IndexFunc(t.Names, func(name string) bool { return repeats[name] > 1 }); i >= 0 {
			return t.Names[i]
		}
		return ""
	}
	return a.Kind == b.Kind && a.Op == b.Op && a.Value == b.Value && (a.Kind != Complex || a.Def == b.Def) &&
		a.Types == b.Types && a.Tests.equal(&b.Tests) && repeated(a) == repeated(b) &&
		slices.EqualFunc(a.Children, b.Children, func(a, b *Tree) bool { return matchSame(a, b, repeats) })
}
