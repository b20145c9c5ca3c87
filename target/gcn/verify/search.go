package verify

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"

	"github.com/gcn-isel/gcn-isel/dag"
	"github.com/gcn-isel/gcn-isel/isel"
	"github.com/gcn-isel/gcn-isel/target/gcn"
	"github.com/gcn-isel/gcn-isel/target/gcn/internal/chip"
	"github.com/gcn-isel/gcn-isel/target/gcn/internal/eval/ops"
	"github.com/gcn-isel/gcn-isel/target/gcn/internal/synth"
	"github.com/gcn-isel/gcn-isel/target/gcn/rules"
)

// How many functions are made in search of those in which a rule fires.
const (
	shortSearch = 12   // on each target, for each function that is wanted
	longSearch  = 6000 // on all targets together, if the short search finds none
	quickRounds = 48   // short searches for one function, on each target in turn
	// mostUnchecked ends the search for a rule that fires, but whose functions cannot be run.
	mostUnchecked = 100
)

type ruleTester struct {
	RuleOptions
	set     *rules.Set
	targets []target
	readers sync.Pool
}

// reader reads one function after another into the same memory.
type reader struct {
	ops    *dag.OpSet
	parser *dag.Parser
	chunk  dag.Chunk
	f      dag.Function
}

func (r *reader) read(text string) (*dag.Function, error) {
	if err := dag.NewScanner("<generated>", strings.NewReader(text), r.ops).Next(&r.chunk); err != nil {
		return nil, err
	}
	return &r.f, r.parser.Parse(&r.chunk, &r.f)
}

type target struct {
	*gcn.Selector
	chip *chip.Chip
}

func (t *ruleTester) addTarget(wanted dag.Target) error {
	selector, err := gcn.NewSelector(gcn.Config{
		CPU: wanted.CPU, Features: wanted.Features, Triple: wanted.Triple, Rules: t.set, Hooks: t.Hooks,
	})
	if err != nil {
		return err
	}
	c, err := chip.New(wanted)
	t.targets = append(t.targets, target{selector, c})
	return err
}

// search is the test of one rule.
type search struct {
	*ruleTester
	reader *reader
	forms  []int
	report RuleReport
	passed []trial // to fall back on with the next target, since a rare shape is slow to find again
	// obstacle says why the functions so far showed nothing; nearness is how far the best of them got.
	obstacle  string
	nearness  stage
	unchecked int
	// hasTwin says that, on the current target, a rule that makes just the same tests has won.
	hasTwin bool
}

// trial is a function to make.
type trial struct {
	form     int
	seed     uint64
	inModule bool // as a captured function is, which some hooks ask about
}

type stage uint8

const (
	started stage = iota
	built
	unmatched
	lost
	unselected
	fired
)

func (t *ruleTester) test(forms []int) RuleReport {
	rule := t.set.Compiled.Rules[forms[0]]
	s := search{ruleTester: t, forms: forms, obstacle: "no function could be built from its source"}
	s.reader = t.readers.Get().(*reader)
	defer t.readers.Put(s.reader)
	s.report = RuleReport{Rule: t.rule(forms[0]), Source: rule.Source.SourceText()}
	s.report.Reason = untestable(rule)
	if s.report.Marked = s.report.Reason != ""; s.report.Marked {
		return s.report
	}
	targets := slices.DeleteFunc(slices.Clone(t.targets), func(on target) bool { return !on.HasRule(forms[0]) })
	if s.report.Elsewhere = len(targets) == 0; s.report.Elsewhere {
		s.obstacle = "no processor that was tried has it"
	}
	if t.Quick {
		s.runQuickly(targets)
	} else {
		s.runThoroughly(targets)
	}
	if s.report.Status == Unchecked {
		s.report.Reason = s.obstacle
	}
	return s.report
}

func (s *search) runThoroughly(targets []target) {
	for _, inModule := range []bool{false, true} {
		if s.report.Status == Unchecked {
			for i, on := range targets {
				s.run(on, s.Cases, i, shortSearch*s.Cases, inModule)
			}
		}
	}
	for _, inModule := range []bool{false, true} {
		for i, on := range targets {
			if s.report.Status == Unchecked {
				s.run(on, s.Cases, len(targets)+i, longSearch/len(targets), inModule)
			}
		}
	}
}

// runQuickly starts each rule on a target of its own, so that the members of a family try them all.
func (s *search) runQuickly(targets []target) {
	first := int(ops.Hash(s.report.Rule.Name+s.report.Source) >> 40)
	for round := 0; len(targets) > 0 && round < quickRounds && 2*len(s.report.Cases) < s.Cases; round++ {
		s.run(targets[(first+round)%len(targets)], 1, round, shortSearch, round >= quickRounds/2)
	}
}

// run looks on one target for as many functions as are wanted. Each round has seeds of its own.
func (s *search) run(on target, wanted, round, attempts int, inModule bool) {
	earlier, found := s.passed, 0
	// The source seeds the search, so that adding a rule changes no other rule's functions.
	seed := ops.Mix(ops.Mix(s.Seed, ops.Hash(s.report.Rule.Name+s.report.Source)), uint64(round))
	s.hasTwin = false
	for attempt := 0; attempt < attempts && found < wanted && !s.isOver() && !s.hasTwin; attempt++ {
		h := ops.Mix(seed, uint64(attempt))
		if next := (trial{s.forms[h%uint64(len(s.forms))], h, inModule}); s.try(on, next) {
			s.passed, found = append(s.passed, next), found+1
		}
	}
	for _, next := range earlier[:min(len(earlier), shortSearch)] {
		if found == 0 && !s.isOver() && s.try(on, next) {
			found++
		}
	}
}

func (s *search) isOver() bool {
	return s.report.Status == Mismatch || s.report.Status == Unchecked && s.unchecked >= mostUnchecked
}

func (s *search) note(reached stage, format string, args ...any) bool {
	if reached > s.nearness {
		s.nearness, s.obstacle = reached, fmt.Sprintf(format, args...)
	}
	return false
}

// try reports whether the rule fired in a function, and its code agreed with the DAG.
func (s *search) try(on target, t trial) bool {
	var made synth.Case
	defer func() { // a user's hook may not expect an operand that its rule accepts
		if failure := recover(); failure != nil {
			s.report.Report = Report{Status: Mismatch, Reason: fmt.Sprint("panic: ", failure)}
			s.report.Cases = []string{made.Text}
		}
	}()
	made, ok := synth.FromRule(s.set.Compiled.Rules[t.form], s.set.Ops(), on.chip, t.seed)
	if !ok {
		return false
	}
	if t.inModule {
		made.Text = strings.Replace(made.Text, "\nfunction ", "\nmodule\n| ; empty\nfunction ", 1)
	}
	f, err := s.reader.read(made.Text)
	if err != nil {
		return s.note(built, "the functions built from its source are not well formed: %s", cause(err))
	}
	trace, err := on.Trace(f)
	winner, matched := winnerAt(trace, made.Root, s.forms)
	switch {
	case !matched && err != nil:
		return s.note(unmatched, "it never fired; %s", cause(err))
	case !matched:
		return s.note(unmatched, "it never fired")
	case !slices.Contains(s.forms, winner.Index):
		a, b := &s.set.Compiled.Table.Rules[winner.Index], &s.set.Compiled.Table.Rules[t.form]
		s.hasTwin = len(s.forms) == 1 && a.Op == b.Op && a.Types == b.Types && a.Steps == b.Steps
		return s.note(lost, "it never fired; %s won", winner)
	case err != nil:
		return s.note(unselected, "it fired, but %s", cause(err))
	}
	report := Function(on.Selector, f, trace.Code, Options{Seed: t.seed, Runs: s.Runs})
	switch report.Status {
	case Unchecked:
		s.unchecked++
		return s.note(fired, "%s", report.Reason)
	case Mismatch:
		s.report.Cases = nil
		made.Text += fmt.Sprintf("; gcn-isel verify --seed %d shows the mismatch again\n", t.seed)
	}
	report.Runs += s.report.Runs
	s.report.Report, s.report.Cases = report, append(s.report.Cases, made.Text)
	return report.Status == OK
}

// cause returns the first line of an error, without its place in a function that no one has seen.
func cause(err error) string {
	message := err.Error()
	if placed, ok := errors.AsType[*dag.Error](err); ok {
		message = cmp.Or(placed.Msg, message)
	}
	message, _, _ = strings.Cut(message, "\n")
	return message
}

// winnerAt returns the rule that selected the node with the given name. Other blocks, and the nodes that
// lowering put in its place, may have that name too: one of the wanted rules counts first, and else the last.
func winnerAt(trace *isel.Trace, node string, wanted []int) (winner isel.Rule, matched bool) {
	if trace == nil {
		return winner, false
	}
	for _, n := range trace.Nodes {
		if len(n.Choices) == 0 || n.Choices[0].Node != node {
			continue
		}
		winner, matched = n.Choices[0].Rule, n.Choices[0].Err == nil
		if matched && slices.Contains(wanted, winner.Index) {
			break
		}
	}
	return winner, matched
}
