// Package lower turns a checked function into one that the rules can select. It holds the list of
// the passes, which is the only place that knows their order.
//
// A pass runs only if the function has work for it, so a function that is legal already is read
// once and not copied.
package lower

import (
	"errors"
	"strings"
	"sync"

	"github.com/gcn-isel/gcn-isel/dag"
	"github.com/gcn-isel/gcn-isel/isel"
	"github.com/gcn-isel/gcn-isel/target/gcn/internal/abi"
	"github.com/gcn-isel/gcn-isel/target/gcn/internal/chip"
	"github.com/gcn-isel/gcn-isel/target/gcn/internal/legalize"
	"github.com/gcn-isel/gcn-isel/target/gcn/internal/rewrite"
	"github.com/gcn-isel/gcn-isel/target/gcn/internal/structure"
)

// pass makes one function from another.
type pass struct {
	name    string
	applies func(f *dag.Function) bool
	run     func(f, out *dag.Function) *rewrite.Refusal
}

func (w *worker) listPasses(flow *structure.Pass, runtime *abi.Runtime, kernels *abi.Kernels) []pass {
	ifDivergent := func(also func(*dag.Function) bool) func(*dag.Function) bool {
		return func(f *dag.Function) bool { return w.diverges && also(f) }
	}
	return []pass{
		{"plain-branches", ifDivergent(structure.HasMaskBranches), flow.Unmask},
		{"one-exit", ifDivergent(structure.HasSeveralExits), flow.JoinExits},
		{"one-entry", ifDivergent(flow.IsIrreducible), flow.Reduce},
		{"nest", func(*dag.Function) bool { return w.diverges }, flow.Nest},
		{"loops", func(f *dag.Function) bool { return w.needs(f).Loops }, w.legalize.AddLoops},
		{"runtime", runtime.Applies, runtime.Lower},
		{"kernel", kernels.Applies, kernels.Lower},
		{"types", w.lacksRules, w.legalize.LegalizeTypes},
	}
}

// Lowerer lowers functions for one selector. It is safe for concurrent use.
type Lowerer struct {
	engine  *isel.Selector
	workers sync.Pool
}

// New returns the Lowerer for an engine that selects for c. hasAddedRules says that it has more than
// the built-in rules.
func New(c *chip.Chip, engine *isel.Selector, ops *dag.OpSet, a *abi.Lowering, hasAddedRules bool) *Lowerer {
	l := &Lowerer{engine: engine}
	legalizer := legalize.New(c, engine, ops, hasAddedRules)
	l.workers.New = func() any {
		w := &worker{engine: engine, legalize: legalizer.NewPass()}
		w.passes = w.listPasses(structure.NewPass(ops, c.WaveSize), abi.NewRuntime(a), abi.NewKernels(a))
		return w
	}
	return l
}

// worker holds the passes' memory, and what is known of the function being lowered.
type worker struct {
	engine   *isel.Selector
	legalize *legalize.Pass
	passes   []pass

	code     *isel.Function
	diverges bool // the function has a plain branch on a divergent condition
	selected bool // code is the selection already
	surveyed *dag.Function
	survey   legalize.Needs
}

func (w *worker) needs(f *dag.Function) legalize.Needs {
	if w.surveyed != f {
		w.surveyed, w.survey = f, w.legalize.Survey(f)
	}
	return w.survey
}

// lacksRules reports whether f has a node that no rule covers. Text may have some that have a rule only
// as a part of a pattern, so there the matcher has the last word. If it covers them all, its code is
// the result.
func (w *worker) lacksRules(f *dag.Function) bool {
	if !w.needs(f).Types {
		return false
	}
	w.selected = !f.Portable && w.engine.Try(f, w.code) == nil
	return !w.selected
}

// Lower returns the function that the rules are matched against, which may be f itself and otherwise
// lives in code. With an error it returns the last function that it had, to which the error refers.
func (l *Lowerer) Lower(f *dag.Function, code *isel.Function) (*dag.Function, error) {
	lowered, _, err := l.lower(f, code)
	return lowered, err
}

// Select lowers f and selects it into code.
func (l *Lowerer) Select(f *dag.Function, code *isel.Function) error {
	lowered, selected, err := l.lower(f, code)
	if err != nil || selected {
		return err
	}
	if err = l.engine.Select(lowered, code); err == nil || lowered == f {
		return err
	}
	if refused, ok := errors.AsType[*isel.Error](err); ok && refused.Node >= 0 {
		place(refused, f, lowered)
	}
	return err
}

func (l *Lowerer) lower(f *dag.Function, code *isel.Function) (lowered *dag.Function, selected bool, err error) {
	diverges := f.DivergentBranch() != dag.NoNode
	// LLVM has legalized what it captured, so a survey would only add a sixteenth to the time.
	if f.IsCaptured() && len(f.Params) == 0 && !diverges && l.engine.Try(f, code) == nil {
		return f, true, nil
	}
	w := l.workers.Get().(*worker)
	defer l.workers.Put(w)
	w.code, w.surveyed, w.selected, w.diverges = code, nil, false, diverges
	lowered = f
	for stage, pass := range w.passes {
		if !pass.applies(lowered) {
			continue
		}
		out := code.Rewritten(stage)
		if refusal := pass.run(lowered, out); refusal != nil {
			return lowered, false, errorOf(refusal, f, lowered)
		}
		if observe != nil {
			observe(pass.name, out)
		}
		lowered = out
	}
	return lowered, w.selected, nil
}

// observe, which only tests set, is given the result of each pass that runs.
var observe func(pass string, result *dag.Function)

func errorOf(refusal *rewrite.Refusal, f, lowered *dag.Function) error {
	if refusal.Node == dag.NoNode {
		return f.ErrorAt(0, "%s", refusal.Cause)
	}
	err := &isel.Error{Node: refusal.Node, Cause: refusal.Cause}
	place(err, f, lowered)
	return err
}

// place makes an error at a node of lowered speak of the node of f that it stands for.
func place(err *isel.Error, f, lowered *dag.Function) {
	id := lowered.Source(err.Node)
	// If f is itself the result of a lowering, id is a node of an earlier function.
	if lowered == f || id == dag.NoNode || int(id) >= f.Len() || f.Source(id) != id {
		f, id = lowered, err.Node
	}
	err.Place = f.Errorf(id, "cannot select %s: %s", strings.TrimSpace(f.NodeString(id)), err.Cause)
}
