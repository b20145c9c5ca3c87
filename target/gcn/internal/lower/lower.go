// Package lower turns a checked function into one that the rules can select. It holds the list of
// the passes, which is the only place that knows their order.
//
// A pass runs only if the function has work for it, which the table tells from the shapes of its
// nodes. Selection starts from that same survey, so a legal function is neither copied nor matched twice.
package lower

import (
	"errors"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/gcn-isel/gcn-isel/dag"
	"github.com/gcn-isel/gcn-isel/internal/backstage"
	"github.com/gcn-isel/gcn-isel/internal/selection"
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

func (w *worker) listPasses(c *chip.Chip, ops *dag.OpSet, a *abi.Lowering) []pass {
	allocas, flow := abi.NewAllocas(c), structure.NewPass(ops, c.WaveSize)
	runtime, kernels := abi.NewRuntime(a), abi.NewKernels(a)
	ifDivergent := func(also func(*dag.Function) bool) func(*dag.Function) bool {
		return func(f *dag.Function) bool { return w.diverges && also(f) }
	}
	needsLoops := func(f *dag.Function) bool {
		// The survey of a kernel that is still to be rewritten would serve nothing else.
		return (!kernels.Applies(f) || w.legalize.MayNeedLoops(f)) && w.needs(f).Loops
	}
	return []pass{
		{"allocas", allocas.Applies, allocas.Lower},
		{"plain-branches", ifDivergent(structure.HasMaskBranches), flow.Unmask},
		{"one-exit", ifDivergent(structure.HasSeveralExits), flow.JoinExits},
		{"one-entry", ifDivergent(flow.IsIrreducible), flow.Reduce},
		{"nest", func(*dag.Function) bool { return w.diverges }, flow.Nest},
		{"loops", needsLoops, w.legalize.AddLoops},
		{"runtime", runtime.Applies, runtime.Lower},
		{"kernel", kernels.Applies, kernels.Lower},
		{"types", w.lacksRules, w.legalize.LegalizeTypes},
	}
}

// Lowerer lowers functions for one selector. It is safe for concurrent use.
type Lowerer struct {
	// A worker's memos are worth keeping, and a pool loses it whenever the goroutine moves to another
	// thread, so one is kept apart.
	kept    atomic.Pointer[worker]
	workers sync.Pool
}

// largeFunction is a number of nodes whose memory a Lowerer does not keep.
const largeFunction = 1 << 16

func (l *Lowerer) borrow() *worker {
	if w := l.kept.Swap(nil); w != nil {
		return w
	}
	return l.workers.Get().(*worker)
}

// release takes back a worker that has been used for f.
func (l *Lowerer) release(w *worker, f *dag.Function) {
	w.surveyed, w.isLarge = nil, w.isLarge || f.Len() >= largeFunction
	if w.isLarge || !l.kept.CompareAndSwap(nil, w) {
		l.workers.Put(w)
	}
}

// New returns the Lowerer for an engine that selects for c. hasAddedRules says that it has more than
// the built-in rules.
func New(c *chip.Chip, engine *selection.Selector, ops *dag.OpSet, a *abi.Lowering, hasAddedRules bool) *Lowerer {
	l := new(Lowerer)
	legalizer := legalize.New(c, ops, hasAddedRules)
	l.workers.New = func() any {
		w := &worker{engine: engine.NewWorker(legalizer.Watch())}
		w.legalize = legalizer.NewPass(w.engine)
		w.passes = w.listPasses(c, ops, a)
		w.results = make([]*dag.Function, len(w.passes))
		return w
	}
	return l
}

// worker holds the passes' memory, and what is known of the function being lowered.
type worker struct {
	engine   *selection.Worker
	legalize *legalize.Pass
	passes   []pass
	results  []*dag.Function // by pass: the memory that it fills

	isLarge  bool // it has lowered a large function
	diverges bool // the function has a plain branch on a divergent condition
	surveyed *dag.Function
	survey   selection.Survey
	needed   legalize.Needs
}

// lookOver surveys f, unless that has been done.
func (w *worker) lookOver(f *dag.Function) {
	if w.surveyed != f {
		w.engine.Survey(f, &w.survey)
		w.surveyed, w.needed = f, w.legalize.Survey(f, w.survey.Doubtful)
	}
}

func (w *worker) needs(f *dag.Function) legalize.Needs {
	w.lookOver(f)
	return w.needed
}

// lacksRules reports whether f has a node that no rule covers. Text may have a node with no rule of its
// own that is a part of a larger pattern, so for such text the table is asked about the whole.
func (w *worker) lacksRules(f *dag.Function) bool {
	return w.needs(f).Types && (f.Portable || !w.engine.CanSelect(f))
}

// Lower returns the function that the rules are matched against, which may be f itself and otherwise
// lives in code. With an error it returns the last function that it had, to which the error refers.
func (l *Lowerer) Lower(f *dag.Function, code *isel.Function) (*dag.Function, error) {
	w := l.borrow()
	defer l.release(w, f)
	return w.lower(f, code)
}

// Select lowers f and selects it into code.
func (l *Lowerer) Select(f *dag.Function, code *isel.Function) error {
	w := l.borrow()
	defer l.release(w, f)
	lowered, err := w.lower(f, code)
	if err != nil {
		return err
	}
	w.lookOver(lowered)
	if err = w.engine.Select(&w.survey, code); err == nil || lowered == f {
		return err
	}
	if refused, ok := errors.AsType[*isel.Error](err); ok && refused.Node >= 0 {
		place(refused, f, lowered)
	}
	return err
}

// lower runs the passes that have work. The last one's result changes places with that of code, which
// may outlive w's next use.
func (w *worker) lower(f *dag.Function, code *isel.Function) (lowered *dag.Function, err error) {
	w.diverges, lowered = f.DivergentBranch() != dag.NoNode, f
	last := -1
	for i, pass := range w.passes {
		if !pass.applies(lowered) {
			continue
		}
		if w.results[i] == nil {
			w.results[i] = new(dag.Function)
		}
		if refusal := pass.run(lowered, w.results[i]); refusal != nil {
			err = errorOf(refusal, f, lowered)
			break
		}
		if observe != nil {
			observe(pass.name, w.results[i])
		}
		lowered, last = w.results[i], i
	}
	if last >= 0 {
		kept := &backstage.Open(code).Lowered
		*kept, w.results[last] = w.results[last], *kept
	}
	return lowered, err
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
