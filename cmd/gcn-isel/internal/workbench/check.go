package workbench

import (
	"cmp"
	"fmt"
	"maps"
	"math/big"
	"slices"
	"strings"

	"github.com/gcn-isel/gcn-isel/cmd/gcn-isel/internal/driver"
	"github.com/gcn-isel/gcn-isel/dag"
	"github.com/gcn-isel/gcn-isel/internal/table"
	"github.com/gcn-isel/gcn-isel/internal/tablegen"
	"github.com/gcn-isel/gcn-isel/isel"
	"github.com/gcn-isel/gcn-isel/patterns"
	"github.com/gcn-isel/gcn-isel/target/gcn/rules"
	"github.com/gcn-isel/gcn-isel/target/gcn/survey"
)

// Check reports the faults of the built-in rules together with those of the files.
func Check(options driver.Options, files []string) error {
	set, err := compile(options, files...)
	if err != nil {
		return err
	}
	c := &checker{set: set, variants: variantsOf(set), seen: map[findingKey]*finding{}}
	c.sets = c.variants.resolve(set.Compiled.Table)
	all := analyze(set, c.sets)
	c.groups = byRoot(all)
	c.checkHooks()
	c.checkAmbiguity(c.checkReach(all))

	slices.SortStableFunc(c.findings, func(a, b *finding) int {
		return cmp.Or(cmp.Compare(a.def.Pos().File, b.def.Pos().File), cmp.Compare(a.def.Pos().Line, b.def.Pos().Line))
	})
	var report strings.Builder
	faults := 0
	for _, f := range c.findings {
		if f.write(&report); f.kind != overridden {
			faults++
		}
	}
	if _, err := fmt.Fprint(options.Stderr, report.String()); err != nil {
		return err
	}
	_, err = fmt.Fprintf(options.Stdout, "%s checked: %s\n", count(len(all), "rule"), count(faults, "error"))
	if faults > 0 {
		return driver.ErrReported
	}
	return err
}

type findingKind uint8

const (
	unbound findingKind = iota
	impossible
	duplicate
	shadowed
	ambiguous
	overridden // not a fault: replacing a built-in rule is what added rules are for
)

type finding struct {
	kind    findingKind
	def     *tablegen.Record
	message string
	others  []*rule
	alike   map[*tablegen.Record]bool // the further records of the same line with the same fault
}

// findingKey makes one finding of all that a line of a multiclass or a loop gives.
type findingKey struct {
	kind      findingKind
	at, other tablegen.Pos
}

type checker struct {
	set      *rules.Set
	variants variants
	sets     conditionSets
	groups   map[dag.Op][]*rule
	findings []*finding
	seen     map[findingKey]*finding
}

func (c *checker) report(kind findingKind, def *tablegen.Record, others []*rule, format string, args ...any) {
	key := findingKey{kind: kind, at: def.Pos()}
	if len(others) > 0 {
		key.other = others[0].Def.Pos()
	}
	if f := c.seen[key]; f == nil {
		c.seen[key] = &finding{kind, def, fmt.Sprintf(format, args...), others, map[*tablegen.Record]bool{}}
		c.findings = append(c.findings, c.seen[key])
	} else if def != f.def {
		f.alike[def] = true
	}
}

func (f *finding) write(out *strings.Builder) {
	if len(f.alike) > 0 {
		f.message += fmt.Sprintf(" (and %s from this line)", count(len(f.alike), "more record"))
	}
	if f.kind == overridden {
		fmt.Fprintf(out, "%s: note: %s\n", f.def.Pos(), f.message)
		return
	}
	fmt.Fprintln(out, f.def.Errorf("%s", f.message))
	for _, other := range f.others {
		fmt.Fprintf(out, "%s: note: the other rule is %s\n", other.Def.Pos(), ruleText(other.Rule))
	}
}

// checkHooks looks at every record with code, whether or not a rule uses it.
func (c *checker) checkHooks() {
	isBound := survey.Hooks(c.set.Ops())
	for _, code := range c.set.Compiled.CodeRecords() {
		if !isBound(code.Kind, code.Def.Name()) {
			err := &isel.UnboundError{Name: code.Def.Name(), Kind: code.Kind.String()}
			c.report(unbound, code.Def, nil, "%s", strings.TrimPrefix(err.Error(), "error: "))
		}
	}
}

// checkReach reports the records of which no rule can ever win, and returns the rules that can.
// One dead alternative of a PatFrags, or one dead commuted form, is no fault.
func (c *checker) checkReach(all []*rule) (live []*rule) {
	blockers, wins := map[*rule][]*rule{}, map[*tablegen.Record]bool{}
	for _, r := range all {
		if by, isDead := c.blockersOf(r); isDead {
			blockers[r] = by
		} else {
			live, wins[r.Def] = append(live, r), true
		}
	}
	// A loop over forms and operations makes some members that no processor has. That is a fault
	// only if its line gives no other.
	serves := map[string]bool{}
	for _, r := range all {
		if r.where.Sign() != 0 {
			serves[origin(r.Def)] = true
		}
	}
	for _, r := range all {
		if !wins[r.Def] && (r.where.Sign() != 0 || !serves[origin(r.Def)]) {
			wins[r.Def] = true // report a record once
			c.reportDead(r, blockers[r])
		}
	}
	return live
}

// origin is equal for the records that one line makes, through the same defms.
func origin(def *tablegen.Record) string { return fmt.Sprint(def.Pos(), def.Trail()) }

// blockersOf reports whether a rule never wins, and which earlier rules take its nodes.
func (c *checker) blockersOf(r *rule) (blockers []*rule, isDead bool) {
	left, rest := new(big.Int), new(big.Int)
	for _, part := range r.cases() {
		left.Set(r.where)
		for _, earlier := range c.groups[r.Source.Op] {
			if earlier == r || left.Sign() == 0 {
				break
			}
			if shareProcessor(earlier, r) && earlier.covers(&part) && rest.AndNot(left, earlier.where).Cmp(left) != 0 {
				if left.Set(rest); !slices.ContainsFunc(blockers, func(known *rule) bool { return known.Def == earlier.Def }) {
					blockers = append(blockers, earlier)
				}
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
		if !c.isSwitchedOff(r) {
			c.report(impossible, r.Def, nil, "%s applies on no processor: none has all of %s", r.name, guardText(c.set.Compiled.Table, r.Guard))
		}
		return
	case len(blockers) == 0:
		c.report(impossible, r.Def, nil, "%s matches no node: its tests contradict each other", r.name)
		return
	}
	first := blockers[0]
	byUser := slices.IndexFunc(blockers, func(b *rule) bool { return !isBuiltin(b.Def) })
	isCopy := len(blockers) == 1 && first.result == r.result && r.covers(&first.meaning)
	switch {
	case isCopy && isBuiltin(r.Def) && byUser >= 0:
		c.report(duplicate, first.Def, []*rule{r}, "%s is a duplicate of %s", first.name, r)
	case isCopy:
		c.report(duplicate, r.Def, blockers, "%s is a duplicate of %s", r.name, first)
	case isBuiltin(r.Def) && byUser >= 0:
		c.report(overridden, blockers[byUser].Def, []*rule{r}, "%s replaces the built-in %s", blockers[byUser].name, r)
	case len(blockers) == 1:
		c.report(shadowed, r.Def, blockers, "%s is shadowed by %s, which matches every node that it does and %s", r.name, first, whyFirst(first.Rule, r.Rule))
	default:
		c.report(shadowed, r.Def, blockers, "%s is shadowed by %s and %s, which between them match every node that it does",
			r.name, first, count(len(blockers)-1, "other rule"))
	}
}

// isSwitchedOff reports whether a rule has FalsePredicate itself, which is how a multiclass leaves
// out a member on purpose.
func (c *checker) isSwitchedOff(r *rule) bool { return slices.Contains(r.Conditions, table.Never) }

// checkAmbiguity reports each rule that only source order keeps behind another.
func (c *checker) checkAmbiguity(live []*rule) {
	groups := byRoot(live)
	for _, op := range slices.Sorted(maps.Keys(groups)) {
		group := groups[op]
		for i, r := range group {
			for j := i - 1; j >= 0 && group[j].Complexity == r.Complexity && group[j].Cost == r.Cost; j-- {
				if first := group[j]; first.Def != r.Def && first.result != r.result && c.checkPair(first, r, group[:j]) {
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
		c.report(ambiguous, second.Def, []*rule{first}, "%s is ambiguous with %s: on %s both can match one node, with complexity %d and cost %d, "+
			"so only source order decides; give one AddedComplexity or a predicate", second.name, first, c.variants.first(where), first.Complexity, first.Cost)
	}
	return where.Sign() != 0
}

// whyFirst says why one rule is tried before another.
func whyFirst(first, second *patterns.Rule) string {
	switch {
	case first.Complexity != second.Complexity:
		return fmt.Sprintf("has higher complexity (%d against %d)", first.Complexity, second.Complexity)
	case first.Cost != second.Cost:
		return fmt.Sprintf("has the same complexity and lower cost (%d against %d)", first.Cost, second.Cost)
	}
	return "has the same complexity and cost, and comes first in source order"
}
