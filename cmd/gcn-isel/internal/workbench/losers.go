package workbench

import (
	"fmt"
	"math/bits"
	"slices"
	"unique"

	"github.com/gcn-isel/gcn-isel/cmd/gcn-isel/internal/driver"
	"github.com/gcn-isel/gcn-isel/dag"
	"github.com/gcn-isel/gcn-isel/internal/patterns"
	"github.com/gcn-isel/gcn-isel/internal/table"
	"github.com/gcn-isel/gcn-isel/target/gcn"
)

// WarnOfLosers writes a warning for each added record that, on a selector's processor, loses all its nodes
// to built-in rules that give other code. It is a [driver.Options.Review].
func WarnOfLosers(s *driver.Session, selector *gcn.Selector) {
	c := contest{RuleSet: &s.Rules.Compiled, selector: selector, builtin: map[int]*meaning{}}
	var losses []loss
	mayWin := map[recordID]bool{}
	for _, index := range c.Added {
		if !selector.HasRule(index) {
			continue
		}
		added := ruleAt(c.Table, index)
		if winner := c.winnerOver(index); winner >= 0 {
			losses = append(losses, loss{added, ruleAt(c.Table, winner)})
		} else {
			mayWin[added.id()] = true
		}
	}
	warned := map[string]bool{}
	for _, l := range losses {
		if !mayWin[l.loser.id()] && !warned[l.loser.place()] {
			warned[l.loser.place()] = true
			fmt.Fprintf(s.Stderr, "%s: warning: %s\n", l.loser.outermost(), l.on(selector.Target().CPU))
		}
	}
}

// loss is an added rule, and a built-in one that comes first and takes every node that it does.
type loss struct{ loser, winner *rule }

func (l loss) on(processors string) string {
	return fmt.Sprintf("on %s, %s loses to the built-in %s, which matches every node that it does and %s%s",
		processors, l.loser.name, l.winner, whyFirst(l.winner, l.loser), adviceToWin(l.loser, l.winner))
}

// contest compares added rules with the built-in ones. It runs before every selection with --rules, so it
// works out the meaning of few.
type contest struct {
	*patterns.RuleSet
	selector *gcn.Selector
	builtin  map[int]*meaning
}

// winnerOver returns the first built-in rule that takes all of an added rule's nodes, or -1 if there is none
// or it gives the same code.
func (c *contest) winnerOver(index int) int {
	added := &c.Table.Rules[index]
	own := withPointerType(meaningOf(c.RuleSet, added), c.Ops, added.Op)
	for i := range c.Table.Rules[:index] {
		earlier := &c.Table.Rules[i]
		if earlier.Op != added.Op || !c.selector.HasRule(i) || !c.sharesType(earlier, added) {
			continue
		}
		if _, isAdded := slices.BinarySearch(c.Added, i); isAdded {
			continue
		}
		if c.builtin[i] == nil {
			c.builtin[i] = new(meaningOf(c.RuleSet, earlier))
		}
		switch {
		case !c.builtin[i].covers(&own):
		case c.builtin[i].result == own.result:
			return -1
		default:
			return i
		}
	}
	return -1
}

// withPointerType adds to a rule's tests the type that its address spaces imply. LLVM's patterns leave it
// unsaid, where the built-in rules state it.
func withPointerType(m meaning, ops *dag.OpSet, root dag.Op) meaning {
	place := m.tests[0].place
	at := slices.IndexFunc(m.tests, func(t test) bool { return t.kind == table.CheckMemory && t.place == place })
	if at < 0 || root >= dag.FirstTargetOp {
		return m
	}
	pointer := test{kind: table.CheckType, place: unique.Make(place.Value() + ".0"), want: nothing}
	if ops.Info(root).Signature.Results == 0 {
		pointer.place = unique.Make(place.Value() + ".1") // after the value that is stored
	}
	for space := range dag.AddrSpace(bits.Len(uint(table.AnyMemory.Spaces))) {
		if m.tests[at].memory.Spaces&table.SpaceBit(space) != 0 {
			pointer.types = pointer.types.Or(table.TypesOf(ops.Conventions.PointerType(space)))
		}
	}
	return meaning{tests: append(slices.Clip(m.tests), pointer), result: m.result}
}

func (c *contest) sharesType(a, b *table.Rule) bool {
	return c.Table.TypeSets[a.Types].And(c.Table.TypeSets[b.Types]).Len() > 0
}
