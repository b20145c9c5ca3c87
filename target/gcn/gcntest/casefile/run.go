package casefile

import (
	"cmp"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/rogpeppe/go-internal/diff"

	"github.com/gcn-isel/gcn-isel/dag"
	"github.com/gcn-isel/gcn-isel/isel"
	"github.com/gcn-isel/gcn-isel/target/gcn"
	"github.com/gcn-isel/gcn-isel/target/gcn/rules"
	"github.com/gcn-isel/gcn-isel/target/gcn/verify"
)

// Options say how to run cases.
type Options struct {
	// Rules names the rule files that come before a test file's own, and says where to find all.
	Rules rules.Source
	Hooks isel.Hooks
	// Builtin, if set, stands in for the built-in rules in the cases that add none.
	Builtin *rules.Set
	// Update takes what the cases give as their expectations; see [File.Updated].
	Update bool
	// Verify also runs each DAG and its code, and fails the case if they differ.
	Verify bool
}

// Runner runs the cases of one file. It compiles rules again only when they change.
type Runner struct {
	Options
	file *File

	loaded    bool
	inline    *section // of the rules that are loaded
	rules     *rules.Set
	rulesErr  error
	selectors map[dag.Target]*gcn.Selector
}

// NewRunner returns a runner for the cases of f.
func NewRunner(f *File, options Options) *Runner { return &Runner{Options: options, file: f} }

// Selection is the code that a case gave on one target.
type Selection struct {
	Target   Target
	Selector *gcn.Selector
	Code     *isel.Function
	Verdict  verify.Report // if Options.Verify is set

	source *dag.Function // as it was written, before any lowering
}

// Result is what came of a case.
type Result struct {
	Selections []Selection
	Updated    bool
	// Err lists what is wrong with the case, each with its place.
	Err error
}

// ErrRules is the error of a case whose rules did not load, if an earlier case has given the cause.
var ErrRules = errors.New("the rules of this case did not load")

// outcome is what some targets of a case gave, and what they were expected to give.
type outcome struct {
	got      expectation
	expected *expectation
	message  string // the whole message, if got.isError
}

// Run runs a case on each of its targets.
func (r *Runner) Run(c *Case) (result Result) {
	if result.Err = r.loadRules(c); result.Err != nil {
		return result
	}
	var outcomes []outcome
	var faults []error
	for _, target := range c.targets {
		o := outcome{got: expectation{targets: []Target{target}}, expected: c.expectationFor(target)}
		selections, err := r.selectFor(c, target)
		if _, isUnbound := errors.AsType[*isel.UnboundError](err); isUnbound {
			r.rulesErr = err
			return Result{Err: err}
		} else if err != nil {
			o.got.isError, o.got.text, o.message = true, causeOf(err), err.Error()
		}
		for _, s := range selections {
			o.got.text += listing(s.Code)
			if r.Verify {
				s.Verdict = verify.Function(s.Selector, s.source, s.Code, verify.Options{})
			}
			if s.Verdict.Status == verify.Mismatch && len(faults) == 0 {
				cause := "the code does not do what the DAG means: " + s.Verdict.String()
				faults = append(faults, r.fault(c, c.Line, o.got.targets, cause))
			}
			result.Selections = append(result.Selections, s)
		}
		outcomes = append(outcomes, o)
	}
	for _, o := range merge(outcomes, func(a, b outcome) bool { return a.expected == b.expected }) {
		// An update never turns code into an error: that would hide a regression.
		switch isExpected := o.expected != nil && o.expected.isError; {
		case o.passes():
		case r.Update && (!o.got.isError || isExpected):
			result.Updated = true
		default:
			faults = append(faults, r.difference(c, o))
		}
	}
	if result.Err = errors.Join(faults...); result.Err != nil {
		result.Updated = false
	} else if result.Updated {
		c.update(outcomes)
	}
	return result
}

func (o outcome) passes() bool {
	if o.expected == nil || o.expected.isError != o.got.isError {
		return false
	}
	if o.got.isError {
		return o.expected.text != "" && strings.Contains(tidy(o.message), strings.TrimSpace(o.expected.text))
	}
	return o.expected.text == o.got.text
}

// merge joins the outcomes that gave the same and are alike.
func merge(outcomes []outcome, alike func(a, b outcome) bool) (merged []outcome) {
	for _, o := range outcomes {
		same := func(m outcome) bool {
			return m.got.isError == o.got.isError && m.got.text == o.got.text && alike(m, o)
		}
		if i := slices.IndexFunc(merged, same); i >= 0 {
			merged[i].got.targets = append(slices.Clip(merged[i].got.targets), o.got.targets...)
		} else {
			merged = append(merged, o)
		}
	}
	return merged
}

func (c *Case) update(outcomes []outcome) {
	for i, o := range outcomes {
		if o.passes() {
			outcomes[i].got.text = o.expected.text // the part of a message that the author chose
		}
	}
	c.updated = nil
	for _, o := range merge(outcomes, func(_, _ outcome) bool { return true }) {
		c.updated = append(c.updated, o.got)
	}
}

// causeOf returns an error's message without its place and its node.
func causeOf(err error) string {
	if failed, ok := errors.AsType[*isel.Error](err); ok {
		return tidy(failed.Cause)
	}
	if placed, ok := errors.AsType[*dag.Error](err); ok {
		return tidy(placed.Msg)
	}
	return tidy(err.Error())
}

func (r *Runner) difference(c *Case, o outcome) error {
	switch want := o.expected; {
	case o.got.isError && (want == nil || !want.isError):
		return r.fault(c, c.Line, o.got.targets, "it fails, and no error section expects that:\n"+o.message)
	case want == nil:
		return r.fault(c, c.Line, o.got.targets, "nothing is expected; an update would add:\n"+o.got.text)
	case !o.got.isError && want.isError:
		return r.fault(c, want.line, o.got.targets, "an error is expected, but it gives:\n"+o.got.text)
	case o.got.isError:
		cause := fmt.Sprintf("the error should contain %q, but is:\n%s", strings.TrimSpace(want.text), o.message)
		return r.fault(c, want.line, o.got.targets, cause)
	}
	_, changes, _ := strings.Cut(string(diff.Diff("want", []byte(o.expected.text), "got", []byte(o.got.text))), "\n")
	return r.fault(c, o.expected.line, o.got.targets, "the instructions differ:\n"+changes)
}

func (r *Runner) fault(c *Case, line int, targets []Target, text string) error {
	name := strings.TrimSuffix(c.Name+" on "+joinTargets(targets), " on ")
	indented := strings.ReplaceAll(strings.TrimSpace(text), "\n", "\n    ")
	return r.file.errorAt(line, fmt.Errorf("case %s: %s", name, indented))
}

func (r *Runner) loadRules(c *Case) error {
	if r.loaded && r.inline == c.rules {
		if r.rulesErr != nil {
			return ErrRules
		}
		return nil
	}
	r.loaded, r.inline, r.selectors = true, c.rules, map[dag.Target]*gcn.Selector{}
	source := r.Rules
	source.Files = slices.Clone(source.Files)
	for _, name := range r.file.ruleFiles {
		if !filepath.IsAbs(name) {
			name = filepath.Join(filepath.Dir(r.file.Path), name)
		}
		source.Files = append(source.Files, name)
	}
	if c.rules != nil {
		// Blank lines stand for what comes before the section, so that messages have the file's lines.
		source.Name, source.Text = r.file.Path, strings.Repeat("\n", c.rules.line)+string(c.rules.Data)
	}
	if len(source.Files) == 0 && c.rules == nil {
		r.rules, r.rulesErr = cmp.Or(r.Builtin, rules.Builtin()), nil
	} else {
		r.rules, r.rulesErr = source.Extend()
	}
	return r.rulesErr
}

// selectFor selects each function of a case. Errors have the lines of the test file.
func (r *Runner) selectFor(c *Case, target Target) (selections []Selection, err error) {
	defer func() {
		if placed, ok := errors.AsType[*dag.Error](err); ok {
			placed.Line += c.Line
		}
	}()
	functions, err := dag.Parse(r.file.Path, c.input.Data, r.rules.Ops())
	if err != nil {
		return nil, err
	}
	for _, f := range functions {
		f.Name = cmp.Or(f.Name, c.Name)
		if target != "" {
			f.Target.CPU, f.Target.Features = target.split()
		} else if f.Target.CPU == "" {
			const cause = "no processor: list some after the name of the case, or on a 'targets:' line"
			return nil, &dag.Error{File: r.file.Path, Msg: cause}
		}
		s := Selection{Target: target, Selector: r.selectors[f.Target], source: f}
		if s.Selector == nil {
			config := gcn.Config{
				CPU: f.Target.CPU, Features: f.Target.Features, Triple: f.Target.Triple, Rules: r.rules, Hooks: r.Hooks,
			}
			if s.Selector, err = gcn.NewSelector(config); err != nil {
				return nil, err
			}
			r.selectors[f.Target] = s.Selector
		}
		if s.Code, err = s.Selector.Select(f); err != nil {
			return nil, err
		}
		selections = append(selections, s)
	}
	return selections, nil
}
