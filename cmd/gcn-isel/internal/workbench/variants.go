package workbench

import (
	"fmt"
	"maps"
	"math/big"
	"slices"
	"strings"

	"github.com/gcn-isel/gcn-isel/internal/patterns/llvmtree"
	"github.com/gcn-isel/gcn-isel/internal/table"
	"github.com/gcn-isel/gcn-isel/internal/tablegen"
	"github.com/gcn-isel/gcn-isel/target/gcn/survey"
)

// variants lists the processors, each with every choice of the options that rules ask about.
type variants []survey.Variant

// surveySets gives sets of one kind the same list of variants, and places their rules on it.
func surveySets(sets ...*ruleSet) {
	var conditions []table.Condition
	var trees []*llvmtree.Tree
	for _, set := range sets {
		conditions, trees = append(conditions, set.Conditions...), append(trees, set.tree)
	}
	var lists [][]survey.Variant
	if trees[0] != nil {
		lists = survey.TreeVariants(trees...)
	} else {
		lists = slices.Repeat([][]survey.Variant{survey.Variants(conditions)}, len(sets))
	}
	for i, set := range sets {
		set.addVariants(lists[i])
	}
}

func (s *ruleSet) addVariants(more variants) {
	for len(s.sets) < len(s.Conditions) {
		s.sets = append(s.sets, new(big.Int))
	}
	for _, v := range more {
		for id, holds := range s.Resolve(v.Answer) {
			if holds {
				s.sets[id].SetBit(s.sets[id], len(s.variants), 1)
			}
		}
		s.variants = append(s.variants, v)
	}
	for _, r := range s.rules {
		r.where = s.sets.all(r.conditions)
	}
}

// conditionSets holds, for each condition of a table, the variants on which it holds.
type conditionSets []*big.Int

func (sets conditionSets) all(conditions []table.ConditionID) *big.Int {
	where := new(big.Int).Set(sets[table.Always])
	for _, id := range conditions {
		where.And(where, sets[id])
	}
	return where
}

// first names one of the variants in a set.
func (vs variants) first(where *big.Int) string { return vs[where.TrailingZeroBits()].String() }

// names lists the processors that have a variant in a set. A run of them is written by its ends, and
// generic targets go without saying.
func (vs variants) names(where *big.Int) string {
	var processors []string
	in := map[string]bool{}
	for i, v := range vs {
		if _, seen := in[v.Processor]; !seen && v.Processor != survey.Unknown && !isGeneric(v.Processor) {
			processors = append(processors, v.Processor)
		}
		in[v.Processor] = in[v.Processor] || where.Bit(i) != 0
	}
	var runs []string
	for start := 0; start < len(processors); start++ {
		end := start
		for end < len(processors) && in[processors[end]] {
			end++
		}
		if run := processors[start:end]; len(run) > 2 {
			runs = append(runs, run[0]+" to "+run[len(run)-1])
		} else {
			runs = append(runs, run...)
		}
		start = max(start, end-1)
	}
	switch {
	case len(runs) == 0:
		return vs.first(where)
	case !slices.ContainsFunc(processors, func(name string) bool { return !in[name] }):
		return "every processor"
	}
	return strings.Join(runs, ", ")
}

func isGeneric(processor string) bool { return strings.HasSuffix(processor, "-generic") }

// shareProcessor reports whether two rules apply on some variant together.
func shareProcessor(a, b *rule) bool {
	x, y := a.where.Bits(), b.where.Bits()
	for i := range min(len(x), len(y)) {
		if x[i]&y[i] != 0 {
			return true
		}
	}
	return false
}

// guards are the conditions of some rules of one set. They hold where all of one rule's do.
type guards struct {
	set   *ruleSet
	rules []*rule
}

func (g guards) holdOn(v survey.Variant) bool {
	holds := g.set.Resolve(v.Answer)
	return slices.ContainsFunc(g.rules, func(r *rule) bool {
		return !slices.ContainsFunc(r.conditions, func(id table.ConditionID) bool { return !holds[id] })
	})
}

func (g guards) where() *big.Int {
	where := new(big.Int)
	for _, r := range g.rules {
		where.Or(where, r.where)
	}
	return where
}

// formula spells the guards out in the questions that they ask, and adds those to a set.
func (g guards) formula(questions map[string]bool) string {
	var text strings.Builder
	var write func(ids []table.ConditionID)
	write = func(ids []table.ConditionID) {
		for _, id := range ids {
			c := &g.set.Conditions[id]
			if question := survey.Question(c); question != "" {
				questions[question] = true
			}
			fmt.Fprint(&text, c.Kind, survey.Question(c), "(")
			if text.Len() < maxFormulaBytes {
				write(g.set.ConditionLists.At(c.Terms))
			}
			text.WriteByte(')')
		}
	}
	for _, r := range g.rules {
		write(r.conditions)
		text.WriteByte('|')
	}
	return text.String()
}

// These bound the search for a processor on which guards differ. Real ones are far below them.
const (
	maxQuestions    = 16
	maxFormulaBytes = 1 << 20
)

// imagineProcessors adds to two sets a variant for each way in which they differ, or have a rule, only on
// processors that are not known.
func imagineProcessors(before, after *ruleSet) error {
	old, now := byMeaning(before.rules), byMeaning(after.rules)
	var imagined variants
	searched := map[[2]string]bool{}
	for _, r := range slices.Concat(before.rules, after.rules) {
		a, b := guards{before, old[r.key()]}, guards{after, now[r.key()]}
		if len(a.rules) > 0 && r != a.rules[0] || a.where().Cmp(b.where()) != 0 {
			continue
		}
		questions := map[string]bool{}
		formulas, appliesNowhere := [2]string{a.formula(questions), b.formula(questions)}, a.where().Sign() == 0
		tooLong := max(len(formulas[0]), len(formulas[1])) >= maxFormulaBytes
		if searched[formulas] || formulas[0] == formulas[1] && !appliesNowhere && !tooLong {
			continue
		}
		if searched[formulas] = true; len(questions) > maxQuestions || tooLong {
			return &tablegen.Error{Pos: r.pos, Msg: fmt.Sprintf(
				"the predicates of %s are too large to compare (limit: %d features)", r.name, maxQuestions)}
		}
		imagined = append(imagined, witnesses(a, b, slices.Sorted(maps.Keys(questions)), appliesNowhere)...)
	}
	before.addVariants(imagined)
	after.addVariants(imagined)
	return nil
}

// witnesses returns a variant on which two guards differ, or else one on which both hold if that is wanted.
func witnesses(a, b guards, questions []string, orHolding bool) (found variants) {
	for v := range survey.Imagined(questions) {
		switch holds := a.holdOn(v); {
		case holds != b.holdOn(v):
			return variants{v}
		case holds && orHolding && found == nil:
			found = variants{v}
		}
	}
	return found
}

func byMeaning(rules []*rule) map[string][]*rule {
	groups := map[string][]*rule{}
	for _, r := range rules {
		groups[r.key()] = append(groups[r.key()], r)
	}
	return groups
}
