package suite

import (
	"slices"

	"github.com/gcn-isel/gcn-isel/internal/patterns"
	"github.com/gcn-isel/gcn-isel/internal/tablegen"
	"github.com/gcn-isel/gcn-isel/isel"
	"github.com/gcn-isel/gcn-isel/target/gcn/verify"
)

// HookEffort is the Effort for the rules of [Suite.HookRules]. The faults of a hook lie in rare
// operands, such as an offset just past a limit, which two functions for each rule would miss.
const HookEffort = 30

// HookRules returns, by index, a few rules that between them call every predicate and
// ComplexPattern on every target. It prefers simple rules, which fire most often.
func (s Suite) HookRules() (indices []int, err error) {
	for _, target := range verify.Targets() {
		selector, err := s.Selector(target)
		if err != nil {
			return nil, err
		}
		called := map[*tablegen.Record]bool{}
		for pass := range 2 { // first those that earlier targets chose
			for index, rule := range slices.Backward(s.Set.Compiled.Rules) {
				isCandidate := selector.HasRule(index) && slices.Contains(indices, index) == (pass == 0)
				if isCandidate && addsHook(called, rule) && pass == 1 {
					indices = append(indices, index)
				}
			}
		}
	}
	return indices, nil
}

func addsHook(called map[*tablegen.Record]bool, rule *patterns.Rule) bool {
	before := len(called)
	rule.Source.Walk(func(t *patterns.Tree) {
		for _, hook := range t.Tests.Hooks {
			called[hook] = true
		}
		if t.Kind == patterns.Complex {
			called[t.Def] = true
		}
	})
	return len(called) > before
}

// Listed tests the rules with the given indices, and their commuted forms, as [Suite.Rules] does.
func (s Suite) Listed(indices []int) (Passed, error) {
	all := s.Set.Compiled.Rules
	passed, _, err := s.Rules(func(r isel.Rule) bool {
		return slices.ContainsFunc(indices, func(i int) bool { return all[i].Result == all[r.Index].Result })
	})
	return passed, err
}
