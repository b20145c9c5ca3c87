package main

import (
	"context"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/gcn-isel/gcn-isel/dag"
	"github.com/gcn-isel/gcn-isel/internal/llvmtest"
	"github.com/gcn-isel/gcn-isel/target/gcn"
	"github.com/gcn-isel/gcn-isel/target/gcn/gcntest/casefile"
	"github.com/gcn-isel/gcn-isel/target/gcn/internal/suite"
	"github.com/gcn-isel/gcn-isel/target/gcn/rules"
)

// A mutation is judged on a sample of the rules that it affects, and on the random programs of
// one target.
const (
	mostRules     = 100
	firstRules    = 12 // most mutations fall to these, which saves trying the rest
	mostHookRules = 4
)

var programTarget = dag.Target{CPU: "gfx1100"}

// trial is a set of rules, or the hooks behind it, with one mutation.
type trial struct {
	root      string // of the module
	set       *rules.Set
	affected  []int // rule indices
	hookRules []int // as suite.HookRules gives them
	llvm      *llvmtest.Toolchain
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

// judge returns the verdict, and for a mutation that is caught what the test said.
func (t trial) judge(ctx context.Context) (verdict, error) {
	usual := suite.Suite{Set: t.set, Effort: 1}
	passed, err := usual.Listed(spread(t.affected, firstRules))
	if err == nil && len(t.affected) > firstRules {
		passed, err = usual.Listed(spread(t.affected, mostRules))
	}
	if err == nil {
		all := t.set.Compiled.Rules
		hookRules := slices.DeleteFunc(slices.Clone(t.hookRules), func(i int) bool {
			return !slices.ContainsFunc(t.affected, func(j int) bool { return all[i].Result == all[j].Result })
		})
		_, err = suite.Suite{Set: t.set, Effort: suite.HookEffort}.Listed(spread(hookRules, mostHookRules))
	}
	if err == nil {
		err = checkPrograms(usual)
	}
	result := unchanged
	for target, texts := range passed {
		if err != nil || !t.differs(target, texts) {
			continue
		}
		var selector *gcn.Selector
		if selector, err = usual.Selector(target); err == nil {
			result, err = changed, suite.Finish(ctx, t.llvm, selector, texts, map[string]bool{})
		}
	}
	if err != nil {
		return caught, err
	}
	if err := t.checkTables(); err != nil {
		return pinned, err
	}
	return result, nil
}

// checkTables runs the pattern tests of the built-in rules, which compare exact instructions.
func (t trial) checkTables() (err error) {
	defer catch(&err)
	paths, err := filepath.Glob(filepath.Join(t.root, "testdata", "tables", "*.txtar"))
	if err != nil {
		return err
	}
	for _, path := range paths {
		if strings.HasPrefix(filepath.Base(path), "dialect-") {
			continue // these bring their own rules
		}
		file, err := casefile.Read(path)
		if err != nil {
			return err
		}
		runner := casefile.NewRunner(file, casefile.Options{Builtin: t.set})
		for _, c := range file.Cases {
			if err := runner.Run(c).Err; err != nil {
				return err
			}
		}
	}
	return nil
}

// catch turns the panic of a broken hook into an error.
func catch(err *error) {
	if failure := recover(); failure != nil {
		*err = fmt.Errorf("panic: %v", failure)
	}
}

func checkPrograms(s suite.Suite) (err error) {
	defer catch(&err)
	selector, err := s.Selector(programTarget)
	if err == nil {
		_, err = s.Programs(selector)
	}
	return err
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
