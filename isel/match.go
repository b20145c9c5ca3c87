package isel

import (
	"math"
	"slices"

	"github.com/gcn-isel/gcn-isel/dag"
	"github.com/gcn-isel/gcn-isel/internal/table"
)

// bindings has a place for every slot of a rule. Since a table.Slot cannot be out of its range, the
// compiler checks no index into it.
type bindings [math.MaxUint8 + 1]Binding

// matcher is the state of the match in progress.
type matcher struct {
	slots  bindings
	inputs []Binding   // of a transform
	values []dag.Value // the operands of a node being made
	root   dag.NodeID
	access dag.NodeID // the memory access that the rule covers
	vector bool       // whether the root counts as a vector node

	depth       int        // of rewrites within rewrites
	firstOfNest dag.NodeID // the first node that the outermost of those added

	explaining bool
	reasons    []string // why hooks refused, or folded less than they might have
}

// These limits stop rules that rewrite a node into itself, or into ever more nodes.
const (
	maxRewriteDepth = 32
	maxRewriteNodes = 10_000
)

// hasChain is n.HasChain, with a short cut for the many nodes that have one result.
func hasChain(n *dag.Node) bool {
	return n.Types[0] == dag.Chain || n.Types[1] != dag.NoType && n.HasChain()
}

// valueOperands returns a node's operands without its chain. A glue, if any, is still there.
func (w *worker) valueOperands(n *dag.Node) []dag.Value {
	operands := w.f.Operands(n)
	if hasChain(n) && len(operands) > 0 {
		return operands[1:]
	}
	return operands
}

func (w *worker) withoutGlue(operands []dag.Value) []dag.Value {
	if last := len(operands) - 1; last >= 0 && w.f.Type(operands[last]) == dag.Glue {
		return operands[:last]
	}
	return operands
}

// bindRest binds a node's value operands from the given one on.
func bindRest(id dag.NodeID, first uint8) Binding {
	return bind(restBinding, int64(id)<<8|int64(first))
}

// rest returns the operands that a restBinding stands for.
func (w *worker) rest(b Binding) []dag.Value {
	id, first := dag.NodeID(b.payload()>>8), uint8(b.payload())
	return w.withoutGlue(w.valueOperands(w.f.Node(id)))[first:]
}

// match finds the first rule that matches a node, and records it in the node's state.
func (w *worker) match(id dag.NodeID, n *dag.Node) {
	operands, features := w.valueOperands(n), table.Features(0)
	if hasChain(n) {
		w.states[id].marks |= chained
	}
	if n.Divergent() || w.readsVector(operands) {
		features = table.InVector
	}
	if n.Flags&dag.HasMemory != 0 {
		features |= table.MemoryFeatures(w.f.MemOperand(n))
	}
	m := w.memoOf(n, operands, features)
	subject, features := m.subject, m.features
	found := w.search(id, operands, m)
	if !found && features&table.InVector != 0 && w.isUniform(n) {
		// Nothing computes this uniform node in the vector unit: read its operands back instead.
		found = w.search(id, operands, w.findMemo(subject, features&^table.InVector))
	}
	if found && !n.Divergent() && n.Types[0].IsValue() {
		w.settleBanks(id, operands)
	} else if !found {
		w.matchAsMember(id, n)
	}
}

// begin fills the root's slots.
func (w *worker) begin(id dag.NodeID, operands []dag.Value, vector bool) {
	w.root, w.access, w.vector = id, id, vector
	w.slots[0] = Val(id.Value(0))
	for i, v := range operands[:min(len(operands), table.RootSlots)] {
		w.slots[uint8(i+1)] = Val(v)
	}
}

// search tries the rules that a node's memo leaves open, and reports whether one matches.
func (w *worker) search(id dag.NodeID, operands []dag.Value, m *memo) bool {
	marks := nodeMarks(0)
	if m.features&table.InVector != 0 {
		marks = inVector
	}
	if m.shortlist.Len() > 0 {
		w.begin(id, operands, marks != 0)
		for _, rule := range w.shortlists.At(m.shortlist) {
			firstAdded, p := dag.NodeID(len(w.states)), &w.programs[rule]
			if steps := w.s.table.Steps.At(p.steps); len(steps) == 0 || w.run(steps) == len(steps) {
				w.accept(id, rule, marks, firstAdded)
				return true
			}
		}
	}
	if m.plain == 0 {
		return false
	}
	state := &w.states[id]
	state.rule = m.plain
	state.marks |= marks | plain
	return true
}

// isUniform reports whether a node and all its operands are the same in every lane.
func (w *worker) isUniform(n *dag.Node) bool {
	isDivergent := func(v dag.Value) bool { return w.f.Def(v).Divergent() }
	return !n.Divergent() && !slices.ContainsFunc(w.valueOperands(n), isDivergent)
}

// accept records a match. The rule added the nodes from firstAdded on.
func (w *worker) accept(id dag.NodeID, rule ruleRef, marks nodeMarks, firstAdded dag.NodeID) {
	slots, start := w.s.table.Slots.At(w.programs[rule].captures), len(w.captures)
	if cap(w.captures)-start < len(bindings{}) {
		w.captures = slices.Grow(w.captures, len(bindings{}))
	}
	w.captures = w.captures[:start+len(slots)]
	captures := w.capturesFrom(int32(start))
	for i, slot := range slots {
		captures[uint8(i)] = w.slots[slot]
	}
	state := &w.states[id]
	state.rule, state.captures = rule, int32(start)
	state.marks |= marks
	if end := dag.NodeID(len(w.states)); end > firstAdded {
		state.marks |= grew
		w.matchAdded(id, firstAdded, end)
	}
}

// capturesFrom returns the captures of a match, and whatever follows them.
func (w *worker) capturesFrom(start int32) *bindings {
	return (*bindings)(w.captures[start : int(start)+len(bindings{})])
}

// capturesOf returns what the rule of a node that is not plain captured.
func (w *worker) capturesOf(id dag.NodeID) []Binding {
	state := &w.states[id]
	return w.capturesFrom(state.captures)[:w.programs[state.rule].captures.Len()]
}

func (w *worker) matchAdded(user, first, end dag.NodeID) {
	if w.depth == 0 {
		w.firstOfNest = first
	}
	if user < w.firstNew {
		w.origin = user
	}
	if w.depth++; w.depth > maxRewriteDepth {
		w.fail(user, "rules keep rewriting it: the limit is %d rewrites within each other", maxRewriteDepth)
	}
	if end-w.firstOfNest > maxRewriteNodes {
		w.fail(w.origin, "rules keep rewriting it: the limit is %d new nodes in the place of one", maxRewriteNodes)
	}
	for id := first; id < end; id++ {
		if n := w.f.Node(id); !n.Op.IsLeaf() {
			w.match(id, n)
		}
	}
	w.depth--
}

func (w *worker) newNode(op dag.Op, types [2]dag.Type, operands []dag.Value) dag.Value {
	n := dag.Node{Op: op, Types: [dag.MaxResults]dag.Type{types[0], types[1]}}
	switch properties := w.s.ops.Info(op).Properties; {
	case properties&dag.AlwaysDivergent != 0:
		n.Flags = dag.Divergent
	case properties&dag.AlwaysUniform == 0:
		for _, v := range operands {
			n.Flags |= w.f.Def(v).Flags & dag.Divergent
		}
	}
	w.states = append(w.states, nodeState{})
	return w.f.AddNode(n, 0, operands...).Value(0)
}
