package workbench

import (
	"cmp"
	"fmt"
	"maps"
	"math/big"
	"slices"
	"strings"

	"github.com/gcn-isel/gcn-isel/cmd/gcn-isel/internal/driver"
	"github.com/gcn-isel/gcn-isel/internal/table"
	"github.com/gcn-isel/gcn-isel/internal/tablegen"
	"github.com/gcn-isel/gcn-isel/isel"
	"github.com/gcn-isel/gcn-isel/target/gcn/survey"
)

// Check reports the faults of the built-in rules together with those of the files.
func Check(options driver.Options, files []string) error {
	set, err := load(options, files...)
	if err != nil {
		return err
	}
	surveySets(set)
	c := &checker{ruleSet: set, groups: byRoot(set.rules), seen: map[findingKey]*finding{}}
	if set.tree != nil {
		c.checkTree()
	} else {
		c.checkHooks()
		live := c.checkReach()
		c.checkAmbiguity(live)
		c.noteLosses(live)
	}
	slices.SortStableFunc(c.findings, func(a, b *finding) int {
		return cmp.Or(cmp.Compare(a.kind, b.kind), comparePlaces(a.pos, b.pos))
	})
	var report strings.Builder
	faults := 0
	for _, f := range c.findings {
		if f.write(&report); !f.isNote() {
			faults++
		}
	}
	if _, err := fmt.Fprint(options.Stderr, report.String()); err != nil {
		return err
	}
	_, err = fmt.Fprintf(options.Stdout, "%s checked: %s\n", count(len(set.rules), "rule"), count(faults, "error"))
	if faults > 0 {
		return driver.ErrReported
	}
	return err
}

// findingKind orders the report, with the likeliest bugs first.
type findingKind uint8

const (
	shadowed  findingKind = iota
	outranked             // shadowed by a pattern of LLVM's that covers more or costs less
	unreadable
	unbound
	impossible
	ambiguous
	duplicate
	redundant  // a more general rule gives the same
	overridden // not a fault: replacing a built-in rule is what added rules are for
	partlyLost // not a fault: an added rule wins only on some of its processors
)

type finding struct {
	kind findingKind
	origin
	message string
	subject *rule // nil if it is about no rule
	others  []*rule
	alike   map[recordID]bool // the further records of the same line with the same fault
}

// findingKey makes one finding of all that a line of a multiclass or a loop gives.
type findingKey struct {
	kind     findingKind
	at       tablegen.Pos
	replaced tablegen.Pos // the built-in rule, for a note that there is one
}

type checker struct {
	*ruleSet
	groups   map[string][]*rule
	findings []*finding
	seen     map[findingKey]*finding
}

func (c *checker) report(kind findingKind, r *rule, others []*rule, format string, args ...any) {
	c.add(&finding{kind: kind, origin: r.origin, message: fmt.Sprintf(format, args...), subject: r, others: others})
}

func (c *checker) add(f *finding) {
	key := findingKey{kind: f.kind, at: f.pos}
	if f.kind == overridden {
		key.replaced = f.others[0].pos
	}
	if first := c.seen[key]; first == nil {
		f.alike, c.seen[key], c.findings = map[recordID]bool{}, f, append(c.findings, f)
	} else if f.id() != first.id() {
		first.alike[f.id()] = true
	}
}

func (f *finding) isNote() bool { return f.kind >= overridden }

func (f *finding) write(out *strings.Builder) {
	if len(f.alike) > 0 {
		f.message += fmt.Sprintf(" (and %s from this line)", count(len(f.alike), "more record"))
	}
	if f.isNote() {
		fmt.Fprintf(out, "%s: note: %s\n", f.pos, f.message)
		return
	}
	fmt.Fprintf(out, "%s: error: %s\n", f.pos, f.message)
	if f.subject == nil || f.kind == duplicate || f.kind == redundant {
		return
	}
	fmt.Fprintf(out, "%s: note: this rule is %s\n", f.subject.outermost(), f.subject.guardedText())
	const mostShown = 3
	for _, other := range f.others[:min(len(f.others), mostShown)] {
		fmt.Fprintf(out, "%s: note: the other rule is %s\n", other.outermost(), other.guardedText())
	}
}

// checkHooks looks at every record with code, whether or not a rule uses it.
func (c *checker) checkHooks() {
	isBound := survey.Hooks(c.compiled.Ops())
	for _, code := range c.compiled.Compiled.CodeRecords() {
		if !isBound(code.Kind, code.Def.Name()) {
			err := &isel.UnboundError{Name: code.Def.Name(), Kind: code.Kind.String()}
			c.add(&finding{kind: unbound, origin: originOf(code.Def),
				message: strings.TrimPrefix(err.Error(), "error: ")})
		}
	}
}

// checkReach reports the records of which no rule can ever win, and returns the rules that can.
// One dead alternative of a PatFrags, or one dead commuted form, is no fault.
func (c *checker) checkReach() (live []*rule) {
	live, dead := c.reach()
	// A loop over forms and operations makes some members that no processor has. That is a fault
	// only if its line gives no other.
	statement := func(r *rule) string { return fmt.Sprint(r.pos, r.trail) }
	serves := map[string]bool{}
	for _, r := range c.rules {
		serves[statement(r)] = serves[statement(r)] || r.where.Sign() != 0
	}
	for _, d := range dead {
		if d.where.Sign() != 0 || !serves[statement(d.rule)] {
			c.reportDead(d.rule, d.blockers)
		}
	}
	return live
}

// deadRule is a rule that never wins, with the earlier ones that take its nodes.
type deadRule struct {
	*rule
	blockers []*rule
}

// reach returns the rules that can win, and one rule for each record that has none such.
func (c *checker) reach() (live []*rule, dead []deadRule) {
	settled := map[recordID]bool{}
	for _, r := range c.rules {
		if blockers, isDead := blockersOf(r, r.where, c.groups[r.root]); isDead {
			dead = append(dead, deadRule{r, blockers})
		} else {
			live, settled[r.id()] = append(live, r), true
		}
	}
	return live, slices.DeleteFunc(dead, func(d deadRule) bool {
		known := settled[d.id()]
		settled[d.id()] = true
		return known
	})
}

// blockersOf reports whether a rule never wins anywhere among some variants, and which earlier rules of its
// group take its nodes.
func blockersOf(r *rule, where *big.Int, group []*rule) (blockers []*rule, isDead bool) {
	left, rest := new(big.Int), new(big.Int)
	for _, part := range r.cases() {
		left.Set(where)
		for _, earlier := range group {
			if earlier == r || left.Sign() == 0 {
				break
			}
			if !shareProcessor(earlier, r) || !earlier.covers(&part) ||
				rest.AndNot(left, earlier.where).Cmp(left) == 0 {
				continue
			}
			left.Set(rest)
			if !slices.ContainsFunc(blockers, func(known *rule) bool { return known.id() == earlier.id() }) {
				blockers = append(blockers, earlier)
			}
		}
		if left.Sign() != 0 {
			return nil, false
		}
	}
	return blockers, true
}

func (c *checker) reportDead(r *rule, blockers []*rule) {
	switch {
	case r.where.Sign() == 0:
		// FalsePredicate is how a multiclass leaves out a member on purpose.
		if !slices.Contains(r.conditions, table.Never) {
			c.report(impossible, r, nil, "%s applies on no processor: none has all of %s", r.name, r.guardText)
		}
		return
	case len(blockers) == 0:
		c.report(impossible, r, nil, "%s matches no node: its tests contradict each other", r.name)
		return
	}
	first := blockers[0]
	byUser := slices.IndexFunc(blockers, func(b *rule) bool { return !b.isBuiltin() })
	isCopy := len(blockers) == 1 && first.result == r.result && r.covers(&first.meaning)
	switch {
	case isCopy && r.isBuiltin() && byUser >= 0 && first.where.Cmp(r.where) == 0:
		c.report(duplicate, first, []*rule{r}, "%s is a duplicate of %s", first.name, r)
	case r.isBuiltin() && byUser >= 0:
		c.report(overridden, blockers[byUser], []*rule{r}, "%s replaces the built-in %s", blockers[byUser].name, r)
	case isCopy:
		c.report(duplicate, r, blockers, "%s is a duplicate of %s", r.name, first)
	case len(blockers) == 1:
		c.report(shadowed, r, blockers, "%s is shadowed by %s, which matches every node that it does and %s%s",
			r.name, first, whyFirst(first, r), adviceToWin(r, first))
	default:
		c.report(shadowed, r, blockers,
			"%s is shadowed by %s and %s, which between them match every node that it does%s",
			r.name, first, count(len(blockers)-1, "other rule"), adviceToWin(r, slices.MinFunc(blockers, compareIndex)))
	}
}

// noteLosses tells of the added rules that can win, but on some processors lose every node to a built-in one.
func (c *checker) noteLosses(live []*rule) {
	for _, r := range live {
		if r.isBuiltin() || r.commuted {
			continue
		}
		own := withPointerType(r.meaning, c.compiled.Ops(), c.Rules[r.index].Op)
		at := slices.IndexFunc(c.groups[r.root], func(earlier *rule) bool {
			return earlier == r || earlier.isBuiltin() && shareProcessor(earlier, r) && earlier.covers(&own)
		})
		if winner := c.groups[r.root][at]; winner.result != r.result {
			where := new(big.Int).And(r.where, winner.where)
			c.report(partlyLost, r, nil, "%s", loss{r, winner}.on(c.variants.names(where)))
		}
	}
}

func compareIndex(a, b *rule) int { return cmp.Compare(a.index, b.index) }

// checkAmbiguity reports each rule that only source order keeps behind another.
func (c *checker) checkAmbiguity(live []*rule) {
	groups := byRoot(live)
	for _, root := range slices.Sorted(maps.Keys(groups)) {
		group := groups[root]
		for i, r := range group {
			for j := i - 1; j >= 0 && group[j].rank == r.rank; j-- {
				first := group[j]
				if first.id() != r.id() && first.result != r.result && c.checkPair(first, r, group[:j]) {
					break
				}
			}
		}
	}
}

func (c *checker) checkPair(first, second *rule, earlier []*rule) (isAmbiguous bool) {
	if !mayCompete(first, second) || first.hooksMayExclude(&second.meaning) || second.hooksMayExclude(&first.meaning) {
		return false
	}
	where := contested(first, second, earlier)
	if where.Sign() != 0 {
		c.report(ambiguous, second, []*rule{first}, "%s is ambiguous with %s: on %s both can match one node, "+
			"with complexity %d and cost %d, so only source order decides; give one AddedComplexity or a predicate",
			second.name, first, c.variants.first(where), first.complexity, first.cost)
	}
	return where.Sign() != 0
}
