// Package suite holds the generated checks of the built-in rules, so that the mutation tester
// measures the very ones that go test runs.
package suite

import (
	"errors"
	"fmt"
	"regexp"
	"strings"

	"github.com/gcn-isel/gcn-isel/dag"
	"github.com/gcn-isel/gcn-isel/internal/backstage"
	"github.com/gcn-isel/gcn-isel/isel"
	"github.com/gcn-isel/gcn-isel/target/gcn"
	"github.com/gcn-isel/gcn-isel/target/gcn/internal/chip"
	"github.com/gcn-isel/gcn-isel/target/gcn/internal/synth"
	"github.com/gcn-isel/gcn-isel/target/gcn/rules"
	"github.com/gcn-isel/gcn-isel/target/gcn/verify"
)

// How much an Effort of 1 does.
const (
	casesPerRule      = 2 // on each target
	runsPerCase       = 18
	programsPerTarget = 150
	runsPerProgram    = 9
)

// Suite is the checks on one set of rules.
type Suite struct {
	Set    *rules.Set // from rules.Compile
	Effort int        // multiplies the number of functions
	Seed   uint64
}

// troublesLLC finds what no compiler makes, and llc crashes or hangs on: one of a pair of nodes
// without the other, EXEC from what is not an argument, an atomic load of a constant, and a whole-wave
// value of 16 bits, whose half register it cannot save.
var troublesLLC = regexp.MustCompile(
	`AMDGPUISD::ELSE|callseq_|WHOLE_WAVE_|WholeWave|init\.exec\.from\.input|monotonic.*addrspace [46]|` +
		`16 = llvm\.amdgcn\.(strict|wwm)`)

// Passed holds, by target, the text of the functions that agreed with their code and suit llc.
type Passed map[dag.Target][]string

// Rules tests the rules that only accepts, or all if it is nil. The error has an entry for each
// that is wrong, never fires, or cannot be run and is not marked so.
func (s Suite) Rules(only func(isel.Rule) bool) (Passed, []verify.RuleReport, error) {
	return s.rules(only, casesPerRule)
}

func (s Suite) rules(only func(isel.Rule) bool, cases int) (passed Passed, reports []verify.RuleReport, err error) {
	reports, err = verify.Rules(s.Set, verify.RuleOptions{
		Only: only, Cases: cases * s.Effort, Options: verify.Options{Runs: runsPerCase, Seed: s.Seed},
	})
	passed, failures := Passed{}, []error{err}
	for _, r := range reports {
		if r.Status != verify.OK && !r.Marked {
			cases := strings.Join(r.Cases, "")
			failures = append(failures, fmt.Errorf("%v: %v\n%s\n%s", r.Rule, r.Report, r.Source, cases))
			continue
		}
		for _, text := range r.Cases {
			if target := TargetOf(text); !troublesLLC.MatchString(text) {
				passed[target] = append(passed[target], text)
			}
		}
	}
	return passed, reports, errors.Join(failures...)
}

// TargetOf returns the target of a generated function.
func TargetOf(text string) dag.Target {
	line, _, _ := strings.Cut(text, "\n") // target TRIPLE CPU FEATURE...
	fields := strings.Fields(line)
	return dag.Target{CPU: fields[2], Features: strings.Join(fields[3:], ",")}
}

// Selector returns a selector of the suite's rules.
func (s Suite) Selector(target dag.Target) (*gcn.Selector, error) {
	return gcn.NewSelector(gcn.Config{CPU: target.CPU, Features: target.Features, Rules: s.Set})
}

// Select selects the one function of a text, and checks the invariants of its code.
func Select(selector *gcn.Selector, text string) (f *dag.Function, code *isel.Function, err error) {
	functions, err := dag.Parse("generated.dag", []byte(text), selector.Ops())
	if err == nil {
		f = functions[0]
		code, err = selector.Select(f)
	}
	if err == nil {
		err = backstage.MachineOf(code).Check()
	}
	if err != nil {
		err = fmt.Errorf("%w\n%s", err, text)
	}
	return f, code, err
}

// Programs checks that random functions of legal types are selected, and agree with their code.
func (s Suite) Programs(selector *gcn.Selector) (agreed []string, err error) {
	const depths = 3
	c, err := chip.New(selector.Target())
	if err != nil {
		return nil, err
	}
	count := programsPerTarget * s.Effort
	for n := range count {
		text := synth.Program(c, s.Seed<<32+uint64(n), n%depths)
		f, code, err := Select(selector, text)
		if err != nil {
			return nil, err
		}
		switch report := verify.Function(selector, f, code, verify.Options{Runs: runsPerProgram}); report.Status {
		case verify.Mismatch:
			return nil, fmt.Errorf("%v\n%s\n%s", report, text, code)
		case verify.OK:
			agreed = append(agreed, text)
		case verify.Unchecked: // it branches on an undefined value
		}
	}
	if len(agreed) < count*9/10 {
		return nil, fmt.Errorf("only %d of %d programs could be checked", len(agreed), count)
	}
	return agreed, nil
}
