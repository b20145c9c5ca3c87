package main

import (
	"context"
	"slices"
	"strings"

	"github.com/gcn-isel/gcn-isel/dag"
	"github.com/gcn-isel/gcn-isel/internal/llvmtest"
	"github.com/gcn-isel/gcn-isel/isel"
	"github.com/gcn-isel/gcn-isel/target/gcn/internal/suite"
	"github.com/gcn-isel/gcn-isel/target/gcn/rules"
)

// A mutation is judged on a sample of the rules that it affects, and on the random programs of a
// few targets.
const (
	mostRules   = 200
	firstRules  = 12 // most mutations fall to these, which saves trying the rest
	longerRules = 24
	longerRun   = 10
)

var programTargets = []dag.Target{{CPU: "gfx803"}, {CPU: "gfx1100"}}

// trial is a set of rules, or the hooks behind it, with one mutation.
type trial struct {
	set      *rules.Set
	affected []int // rule indices
	llvm     *llvmtest.Toolchain
	// differs reports whether a function that passed has other code without the mutation.
	differs func(target dag.Target, texts []string) bool
}

// spread returns at most n of the indices, evenly spaced.
func spread(indices []int, n int) (some []int) {
	for i := range min(n, len(indices)) {
		some = append(some, indices[i*len(indices)/min(n, len(indices))])
	}
	return some
}

func (t trial) judge(ctx context.Context) verdict {
	usual := suite.Suite{Set: t.set, Effort: 1}
	passed, ok := t.passes(usual, firstRules)
	if ok && len(t.affected) > firstRules {
		passed, ok = t.passes(usual, mostRules)
	}
	if !ok || !t.programsPass(usual) {
		return caught
	}
	result := unchanged
	for target, texts := range passed {
		if !t.differs(target, texts) {
			continue
		}
		selector, err := usual.Selector(target)
		if result = changed; err != nil || suite.Finish(ctx, t.llvm, selector, texts, map[string]bool{}) != nil {
			return caught
		}
	}
	if _, ok := t.passes(suite.Suite{Set: t.set, Effort: longerRun, Seed: 1}, longerRules); !ok {
		return missed
	}
	return result
}

func (t trial) passes(s suite.Suite, most int) (suite.Passed, bool) {
	// A rule's commuted forms are tested together, and share their result.
	all, sample := t.set.Compiled.Rules, spread(t.affected, most)
	passed, _, err := s.Rules(func(r isel.Rule) bool {
		return slices.ContainsFunc(sample, func(i int) bool { return all[i].Result == all[r.Index].Result })
	})
	return passed, err == nil
}

func (t trial) programsPass(s suite.Suite) (ok bool) {
	defer func() { ok = recover() == nil && ok }() // a broken hook may panic
	for _, target := range programTargets {
		selector, err := s.Selector(target)
		if err == nil {
			_, err = s.Programs(selector)
		}
		if err != nil {
			return false
		}
	}
	return true
}

// codeOf returns the code of some functions as text, with an error's message in place of any that fails.
func codeOf(set *rules.Set, target dag.Target, texts []string) string {
	selector, err := suite.Suite{Set: set}.Selector(target)
	if err != nil {
		return err.Error()
	}
	var all strings.Builder
	for _, text := range texts {
		if _, code, err := suite.Select(selector, text); err != nil {
			all.WriteString(err.Error())
		} else {
			all.WriteString(code.String())
		}
	}
	return all.String()
}
