package selection

import (
	"cmp"
	"slices"

	"github.com/gcn-isel/gcn-isel/dag"
	"github.com/gcn-isel/gcn-isel/internal/table"
	"github.com/gcn-isel/gcn-isel/isel"
)

// tracer is the state of a worker that makes a [isel.Trace].
type tracer struct {
	withRivals func(dag.NodeID) bool
	nodes      []isel.NodeTrace
	failures   map[dag.NodeID]*isel.Error
	failed     []dag.NodeID       // those of the failures that are in the current block
	numbers    map[dag.NodeID]int // of the added nodes that the current source node needs
}

// Trace selects f and records how. It goes on past a node that no rule matches, so the trace is
// of use even where the error is not nil. The error is the one that [Worker.Select] gives.
// withRivals, which may be nil, chooses the source nodes on which every rule is tried.
func (s *Selector) Trace(f *dag.Function, withRivals func(dag.NodeID) bool) (*isel.Trace, error) {
	t := &tracer{withRivals: withRivals, nodes: make([]isel.NodeTrace, f.Len()), failures: map[dag.NodeID]*isel.Error{}}
	trace := &isel.Trace{Nodes: t.nodes, Code: new(isel.Function)}
	w := s.tracers.Get().(*Worker)
	w.tracer = t
	trace.Stopped = w.surveyAndSelect(f, trace.Code) != nil
	w.tracer = nil
	s.tracers.Put(w)
	if !trace.Stopped && len(t.failures) == 0 {
		return trace, nil
	}
	return trace, s.NewWorker(Watch{}).surveyAndSelect(f, new(isel.Function))
}

func (w *Worker) surveyAndSelect(f *dag.Function, into *isel.Function) error {
	w.Survey(f, &w.probe.survey)
	return w.Select(&w.probe.survey, into)
}

// skipFailed stands registers in for the results of a node that no rule matches.
func (w *Worker) skipFailed(id dag.NodeID, err *isel.Error) {
	w.tracer.failures[id] = err
	n := *w.f.Node(id)
	for i, t := range n.Types[:2] {
		if t.IsValue() {
			w.states[id].places[i] = place(w.newReg(w.classOfType(w.bankOf(id.Value(i)), t), 0))
		}
	}
	w.tracer.failed = append(w.tracer.failed, id)
	for _, v := range w.f.Operands(&n) {
		w.need(v.Node(), id, needed)
	}
}

// traceBlock sees a block after its rules are chosen and before they are emitted.
func (w *Worker) traceBlock(ids []dag.NodeID) {
	t := w.tracer
	for _, id := range ids {
		if hasNoRules(w.nodes[id].Op) || !w.states[id].isDue() {
			continue
		}
		group, inputs := w.group(id)
		withRivals := t.withRivals != nil && t.withRivals(id)
		for _, member := range group {
			t.nodes[id].Choices = append(t.nodes[id].Choices, w.traceChoice(member, withRivals))
		}
		w.markFolded(id, id, inputs, 0)
	}
	for _, id := range t.failed {
		w.states[id].setEmitted()
	}
	t.failed = t.failed[:0]
}

// group returns a source node and the added nodes that it needs, which it numbers, and the source
// nodes that their rules take as operands.
func (w *Worker) group(root dag.NodeID) (group, inputs []dag.NodeID) {
	group, w.tracer.numbers = []dag.NodeID{root}, map[dag.NodeID]int{}
	for i := 0; i < len(group); i++ {
		for _, v := range w.inputsOf(group[i]) {
			switch id := v.Node(); {
			case w.f.Node(id).Op.IsLeaf():
			case id < w.firstNew:
				inputs = append(inputs, id)
			case w.tracer.numbers[id] == 0:
				w.tracer.numbers[id], group = len(group), append(group, id)
			}
		}
	}
	slices.Sort(inputs)
	return group, inputs
}

// inputsOf returns the values that a node's rule needs, or its operands if it has no rule.
func (w *Worker) inputsOf(id dag.NodeID) (inputs []dag.Value) {
	if w.states[id].rule == noProgram {
		return w.f.Operands(w.f.Node(id))
	}
	for _, b := range w.capturesOf(id) {
		switch kindOf(b) {
		case valueBinding:
			inputs = append(inputs, valueOf(b))
		case restBinding:
			inputs = append(inputs, w.rest(b)...)
		}
	}
	return inputs
}

// maxSharedDepth bounds the search through nodes that several roots cover, which keeps tracing linear.
const maxSharedDepth = 6

// markFolded notes the nodes between user and the root's inputs as folded into the root, and
// reports whether it reached an input. Hooks do not say what they looked through, so it is found
// from what they bound.
func (w *Worker) markFolded(root, user dag.NodeID, inputs []dag.NodeID, sharedDepth int) (reached bool) {
	for _, v := range w.f.Operands(w.f.Node(user)) {
		id, n := v.Node(), w.f.Def(v)
		if !w.f.Type(v).IsValue() || n.Op.IsLeaf() {
			continue
		}
		into := &w.tracer.nodes[id].FoldedInto
		if _, isInput := slices.BinarySearch(inputs, id); isInput || len(*into) > 0 && (*into)[len(*into)-1] == root {
			reached = true
			continue
		}
		marks := w.states[id].marks
		isFolded := marks&(waiting|emitted) == 0
		if n.Op <= dag.CopyToReg || n.HasChain() && !isFolded {
			continue
		}
		standsAlone, depth := !isFolded && marks&needed != 0, sharedDepth
		if standsAlone || len(*into) > 0 {
			depth++
		}
		below := depth <= maxSharedDepth && w.markFolded(root, id, inputs, depth)
		if below || !standsAlone && sharedDepth == 0 {
			*into = append(*into, root)
		}
		reached = reached || below
	}
	return reached
}

// traceChoice runs a node's winning rule again, to learn what the matcher did not keep.
func (w *Worker) traceChoice(id dag.NodeID, withRivals bool) isel.Choice {
	c, ref := isel.Choice{Node: w.nodeName(id), Text: w.nodeText(id)}, w.programs[w.states[id].rule].rule
	if ref == 0 {
		c.Err = w.tracer.failures[id]
	} else {
		c.Rule = w.s.identify(table.RuleID(ref - 1))
		rule := &w.s.table.Rules[ref-1]
		w.replay(id, rule)
		c.Notes = slices.Compact(slices.Clone(w.reasons))
		for i, slot := range w.s.table.Slots.At(rule.Captures) {
			w.slots[slot] = w.capturesOf(id)[i] // the nodes that were selected, not their new twins
		}
		c.Bindings = w.namedBindings(w.s.table.About(c.Rule.Index).Bindings)
	}
	if withRivals {
		isWinner := func(r rival) bool { return r.Rule.Index == int(ref)-1 }
		c.Rivals = publicRivals(slices.DeleteFunc(w.rivals(id), isWinner))
	}
	return c
}

func (w *Worker) namedBindings(names []table.NamedSlot) (named []isel.Bound) {
	slices.SortFunc(names, func(a, b table.NamedSlot) int {
		return cmp.Or(cmp.Compare(a.Slot, b.Slot), cmp.Compare(a.Name, b.Name))
	})
	for _, name := range names {
		b := w.slots[name.Slot]
		bound := isel.Bound{Name: name.Name, Text: w.describe(b), Value: b.Value()}
		if bound.Value.Node() >= w.firstNew {
			bound.Value = dag.NoValue
		}
		named = append(named, bound)
	}
	return named
}
