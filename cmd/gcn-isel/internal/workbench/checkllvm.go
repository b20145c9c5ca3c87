package workbench

import (
	"fmt"
	"slices"
	"strings"

	"github.com/gcn-isel/gcn-isel/internal/patterns/llvmtree"
	"github.com/gcn-isel/gcn-isel/internal/tablegen"
)

// checkTree reports the faults of one of LLVM's trees. Such a tree lets source order decide between many
// patterns, and its multiclasses make members that no processor has, so neither is reported.
func (c *checker) checkTree() {
	for _, fault := range c.tree.Faults {
		c.add(&finding{kind: unreadable, origin: originInTree(fault.Origin), message: fault.Cause})
	}
	_, dead := c.reach()
	for _, d := range dead {
		if len(d.blockers) > 0 && !slices.ContainsFunc(d.blockers, d.yieldsOnPurpose) {
			c.add(d.finding())
		}
	}
}

// yieldsOnPurpose reports whether the description plainly means another rule to win.
func (r *rule) yieldsOnPurpose(winner *rule) bool {
	switch p, w := r.pattern, winner.pattern; {
	case w.Added > p.Added:
		return true
	case r.result == winner.result && (p.NamesPointerType || w.NamesPointerType):
		return true // LLVM's other selector tells them apart
	}
	// A multiclass makes a family, of which some members are spare on some processors.
	oneDefm := len(r.trail) > 0 && r.outermost() == winner.outermost()
	if isVariantName(r.name, winner.name) {
		return oneDefm || r.pos == winner.pos
	}
	return oneDefm && r.result == winner.result && !r.covers(&winner.meaning)
}

// isVariantName reports whether a name is another with more words: BUFFER_LOAD_VBUFFER_OFFEN, of BUFFER_LOAD_OFFEN.
func isVariantName(name, base string) bool {
	words := strings.Split(name, "_")
	isMissing := func(word string) bool { return !slices.Contains(words, word) }
	return name != base && !slices.ContainsFunc(strings.Split(base, "_"), isMissing)
}

func (d deadRule) finding() *finding {
	winner := d.mainBlocker()
	f := &finding{origin: d.origin, subject: d.rule, others: d.blockers}
	switch isSwapped := winner.commuted != d.commuted; {
	case winner.result != d.result && (isSwapped || winner.sourceText == d.sourceText) &&
		sameCode(winner.pattern.Result, d.pattern.Result, isSwapped):
		f.kind, f.message = redundant, fmt.Sprintf("%s adds nothing to %s, which gives the same instructions for "+
			"the same nodes", d.name, winner)
	case winner.result != d.result:
		if winner.rank != d.rank || winner.name == d.name {
			f.kind = outranked
		}
		f.message = fmt.Sprintf("%s is shadowed by %s, which gives other code for the same nodes and %s",
			d.name, winner, whyFirst(winner, d.rule))
	case d.covers(&winner.meaning):
		f.kind, f.message = duplicate, fmt.Sprintf("%s is a duplicate of %s", d.name, winner)
	default:
		f.kind, f.message = redundant, fmt.Sprintf("%s adds nothing to %s, which is more general", d.name, winner)
	}
	f.pos = d.partsFrom(winner.origin)
	return f
}

// sameCode reports whether two results differ only in their register classes, which LLVM settles later, or
// for sources with swapped operands in which value goes where.
func sameCode(a, b *llvmtree.Node, isSwapped bool) bool {
	switch {
	case a.Kind != b.Kind || a.Value != b.Value || len(a.Children) != len(b.Children):
		return false
	case a.Kind == llvmtree.Variable:
		return isSwapped || slices.Equal(a.Names, b.Names)
	}
	same := func(a, b *llvmtree.Node) bool { return sameCode(a, b, isSwapped) }
	class := 0
	if a.Record == "REG_SEQUENCE" {
		class = min(1, len(a.Children))
	}
	return a.Record == b.Record && slices.EqualFunc(a.Children[class:], b.Children[class:], same)
}

// mainBlocker returns a blocker that gives the same code, or else one that takes all the nodes by itself.
func (d deadRule) mainBlocker() *rule {
	at := slices.IndexFunc(d.blockers, func(b *rule) bool { return b.result == d.result })
	if at < 0 {
		at = slices.IndexFunc(d.blockers, func(b *rule) bool { return b.covers(&d.meaning) })
	}
	return d.blockers[max(at, 0)]
}

// partsFrom returns the outermost place that made a record and not another. That is the line to change.
func (o origin) partsFrom(other origin) tablegen.Pos {
	for _, pos := range slices.Backward(append([]tablegen.Pos{o.pos}, o.trail...)) {
		if pos != other.pos && !slices.Contains(other.trail, pos) {
			return pos
		}
	}
	return o.outermost()
}
