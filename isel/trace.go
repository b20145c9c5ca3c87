package isel

import (
	"cmp"
	"slices"

	"github.com/gcn-isel/gcn-isel/dag"
	"github.com/gcn-isel/gcn-isel/internal/table"
)

// Trace records which rule was chosen for each node of a function, and why.
type Trace struct {
	// Nodes is indexed by the source's dag.NodeID.
	Nodes []NodeTrace
	// Code is what was selected. If selection failed it is incomplete, and only for reading.
	Code *Function
	// Stopped says that an error other than a missing rule ended the selection. There is then no
	// code, and the blocks that were not reached have no choices.
	Stopped bool
}

// NodeTrace says what became of one node of the source. A node may be both folded into some users
// and selected by itself for the others. Leaves, copies and dead nodes are neither.
type NodeTrace struct {
	// Choices has the node's own choice, then one for each node that rules added in its place.
	// It is empty if the node needed no rule.
	Choices []Choice
	// FoldedInto lists the nodes whose rules cover this one too.
	FoldedInto []dag.NodeID
}

// Choice is the outcome of matching one node.
type Choice struct {
	Node     string // its name; the nodes that rules add are n1, n2 and so on
	Text     string // the node with its operands
	Rule     Rule   // the winner, if Err is nil
	Bindings []Bound
	// Notes say why the winner's hooks folded less than they might have.
	Notes []string
	// Rivals are the other rules for the node's operation, in rule order, if they were asked for.
	Rivals []Rival
	Err    *Error // no rule matches
}

// Bound is what a name in a rule's source stood for.
type Bound struct {
	Name  string // without the $
	Text  string
	Value dag.Value // dag.NoValue unless it is a value of the source
}

// tracer is the state of a worker that makes a [Trace].
type tracer struct {
	withRivals func(dag.NodeID) bool
	nodes      []NodeTrace
	failures   map[dag.NodeID]*Error
	numbers    map[dag.NodeID]int // of the added nodes that the current source node needs
}

// Trace selects f and records how. It goes on past a node that no rule matches, so the trace is
// of use even where the error is not nil. The error is the one that [Selector.Select] gives.
// withRivals, which may be nil, chooses the source nodes on which every rule is tried.
func (s *Selector) Trace(f *dag.Function, withRivals func(dag.NodeID) bool) (*Trace, error) {
	t := &tracer{withRivals: withRivals, nodes: make([]NodeTrace, f.Len()), failures: map[dag.NodeID]*Error{}}
	w := s.newWorker()
	w.tracer = t
	trace := &Trace{Nodes: t.nodes, Code: new(Function)}
	if trace.Stopped = w.selectFunction(f, trace.Code) != nil; !trace.Stopped && len(t.failures) == 0 {
		return trace, nil
	}
	return trace, s.Select(f, new(Function))
}

// skipFailed stands registers in for the results of a node that no rule matches.
func (w *worker) skipFailed(id dag.NodeID, err *Error) {
	w.tracer.failures[id] = err
	n := *w.f.Node(id)
	for i, t := range n.Types[:2] {
		if t.IsValue() {
			w.states[id].places[i] = place(w.newReg(w.classOfType(w.bankOf(id.Value(i)), t), 0))
		}
	}
	w.states[id].marks |= emitted
	for _, v := range w.f.Operands(&n) {
		w.need(v.Node(), id, needed)
	}
}

// traceBlock sees a block after its rules are chosen and before they are emitted.
func (w *worker) traceBlock() {
	t := w.tracer
	for _, id := range slices.Backward(w.needed) {
		if op := w.f.Node(id).Op; op <= dag.CopyToReg || op == dag.InlineAsm {
			continue
		}
		group, inputs := w.group(id)
		withRivals := t.withRivals != nil && t.withRivals(id)
		for _, member := range group {
			t.nodes[id].Choices = append(t.nodes[id].Choices, w.choice(member, withRivals))
		}
		w.markFolded(id, id, inputs, 0)
	}
}

// group returns a source node and the added nodes that it needs, which it numbers, and the source
// nodes that their rules take as operands.
func (w *worker) group(root dag.NodeID) (group, inputs []dag.NodeID) {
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
func (w *worker) inputsOf(id dag.NodeID) (inputs []dag.Value) {
	if w.states[id].rule == 0 {
		return w.f.Operands(w.f.Node(id))
	}
	for _, b := range w.capturesOf(id) {
		switch b.kind() {
		case valueBinding:
			inputs = append(inputs, b.value())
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
func (w *worker) markFolded(root, user dag.NodeID, inputs []dag.NodeID, sharedDepth int) (reached bool) {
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
		if n.Op <= dag.CopyToReg || n.HasChain() && marks&settled == 0 {
			continue
		}
		standsAlone, depth := marks&settled == 0 && (marks&needed != 0 || isRoot(n)), sharedDepth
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

// choice runs a node's winning rule again, to learn what the matcher did not keep.
func (w *worker) choice(id dag.NodeID, withRivals bool) Choice {
	c, ref := Choice{Node: w.nodeName(id), Text: w.nodeText(id)}, w.states[id].rule
	if ref == 0 {
		c.Err = w.tracer.failures[id]
	} else {
		c.Rule = w.s.rule(table.RuleID(ref - 1))
		rule := &w.s.table.Rules[ref-1]
		w.replay(id, rule)
		c.Notes = slices.Compact(slices.Clone(w.reasons))
		for i, slot := range w.s.table.Slots.At(rule.Captures) {
			w.slots[slot] = w.capturesOf(id)[i] // the nodes that were selected, not their new twins
		}
		c.Bindings = w.namedBindings(w.s.table.About(c.Rule.Index).Bindings)
	}
	if withRivals {
		c.Rivals = slices.DeleteFunc(w.rivals(id), func(r Rival) bool { return r.Rule.Index == int(ref)-1 })
	}
	return c
}

func (w *worker) namedBindings(names []table.NamedSlot) (named []Bound) {
	slices.SortFunc(names, func(a, b table.NamedSlot) int {
		return cmp.Or(cmp.Compare(a.Slot, b.Slot), cmp.Compare(a.Name, b.Name))
	})
	for _, name := range names {
		b := w.slots[name.Slot]
		bound := Bound{name.Name, w.describe(b), b.Value()}
		if bound.Value.Node() >= w.firstNew {
			bound.Value = dag.NoValue
		}
		named = append(named, bound)
	}
	return named
}
