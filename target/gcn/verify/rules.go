package verify

import (
	"cmp"
	"errors"
	"runtime"
	"slices"

	"golang.org/x/sync/errgroup"

	"github.com/gcn-isel/gcn-isel/dag"
	"github.com/gcn-isel/gcn-isel/internal/patterns"
	"github.com/gcn-isel/gcn-isel/internal/table"
	"github.com/gcn-isel/gcn-isel/internal/tablegen"
	"github.com/gcn-isel/gcn-isel/isel"
	"github.com/gcn-isel/gcn-isel/target/gcn/internal/chip"
	"github.com/gcn-isel/gcn-isel/target/gcn/rules"
)

// DefaultCases is how many functions [Rules] runs for a rule on a target unless told.
const DefaultCases = 16

// RuleOptions steer [Rules].
type RuleOptions struct {
	Options
	Hooks isel.Hooks // as in gcn.Config
	// Targets is nil for all of [Targets].
	Targets []dag.Target
	// Only chooses the rules to test; nil chooses all.
	Only func(isel.Rule) bool
	// Cases is how many functions to run for a rule on each target; 0 for DefaultCases.
	Cases int
	// Quick is for thousands of rules. It runs half as many functions as Cases says on all targets together,
	// and soon gives up on a rule that does not fire.
	Quick bool
	Jobs  int // 0 for the number of cores
}

// RuleReport is the verdict on a rule and its commuted forms.
//
// It is [OK] if the rule fired and agreed with the DAG on some target and disagreed on none, and
// [Unchecked] if it never fired, could not be run, or is marked Untestable.
type RuleReport struct {
	Report
	Rule   isel.Rule
	Source string // the rule's source pattern, with its fragments expanded
	// Marked says that the rule's record is marked Untestable. Reason is the mark's text.
	Marked bool
	// Elsewhere says that none of the targets meets the rule's conditions.
	Elsewhere bool
	// Cases holds, as .dag text, the function that shows a mismatch, or else those that agreed.
	Cases []string
}

// Targets returns a processor of each family in each wave size, and with each feature that brings rules
// of its own.
func Targets() (targets []dag.Target) {
	for _, cpu := range append(chip.Samples(), "gfx600", "gfx950", "gfx1010", "gfx1150") {
		targets = append(targets, dag.Target{CPU: cpu})
		if c, err := chip.New(dag.Target{CPU: cpu}); err == nil && c.WaveSize == 32 {
			targets = append(targets, dag.Target{CPU: cpu, Features: "+wavefrontsize64"})
		}
	}
	return append(targets,
		dag.Target{CPU: "gfx700", Features: "-flat-for-global"},
		dag.Target{CPU: "gfx900", Features: "+enable-flat-scratch"},
		dag.Target{CPU: "gfx1030", Features: "+enable-flat-scratch"},
		dag.Target{CPU: "gfx1100", Features: "-real-true16"},
		dag.Target{CPU: "gfx810"},
		dag.Target{CPU: "gfx1200", Features: "+real-true16"})
}

// Rules tests each rule of a set that [rules.Compile] made. It builds functions from the rule's
// source pattern, confirms that the rule fires in them, and runs them as [Function] does.
// The reports are in the order of the rules' files and lines.
func Rules(set *rules.Set, options RuleOptions) ([]RuleReport, error) {
	if set.Compiled.Rules == nil {
		return nil, errors.New("the embedded table has no source patterns: test the rules that rules.Compile returns")
	}
	if options.Targets == nil {
		options.Targets = Targets()
	}
	tester := ruleTester{RuleOptions: options, set: set}
	tester.readers.New = func() any { return &reader{ops: set.Ops(), parser: dag.NewParser(set.Ops())} }
	tester.Cases = cmp.Or(options.Cases, DefaultCases)
	for _, target := range options.Targets {
		if err := tester.addTarget(target); err != nil {
			return nil, err
		}
	}
	groups := tester.groups()
	reports := make([]RuleReport, len(groups))
	var jobs errgroup.Group
	jobs.SetLimit(cmp.Or(options.Jobs, runtime.GOMAXPROCS(0)))
	for i, forms := range groups {
		jobs.Go(func() error { reports[i] = tester.test(forms); return nil })
	}
	err := jobs.Wait()
	slices.SortStableFunc(reports, func(a, b RuleReport) int {
		return cmp.Or(cmp.Compare(a.Rule.File, b.Rule.File), cmp.Compare(a.Rule.Line, b.Rule.Line),
			cmp.Compare(a.Rule.Name, b.Rule.Name))
	})
	return reports, err
}

func (t *ruleTester) rule(index int) isel.Rule {
	return isel.Rule(t.set.Compiled.Table.Identify(table.RuleID(index)))
}

// groups lists the chosen rules, each as the indices of its commuted forms. Those share a result.
func (t *ruleTester) groups() (groups [][]int) {
	groupOf := map[*patterns.Tree]int{}
	for index, rule := range t.set.Compiled.Rules {
		if t.Only != nil && !t.Only(t.rule(index)) {
			continue
		}
		at, seen := groupOf[rule.Result]
		if !seen {
			at, groupOf[rule.Result], groups = len(groups), len(groups), append(groups, nil)
		}
		groups[at] = append(groups[at], index)
	}
	return groups
}

// untestable returns the reason with which a rule's record is marked, or "".
func untestable(rule *patterns.Rule) string {
	reason, _ := rule.Def.Field("Untestable").(tablegen.String)
	return string(reason)
}
