package selection

import (
	"slices"

	"github.com/gcn-isel/gcn-isel/dag"
	"github.com/gcn-isel/gcn-isel/internal/backstage"
	"github.com/gcn-isel/gcn-isel/internal/table"
	"github.com/gcn-isel/gcn-isel/isel"
)

// matcher is the state of the match in progress.
type matcher struct {
	slots  bindings
	inputs []isel.Binding // of a transform
	values []dag.Value    // the operands of a node being made
	root   dag.NodeID
	access dag.NodeID // the memory access that the rule covers
	vector bool       // whether the root counts as a vector node

	depth       int        // of rewrites within rewrites
	firstOfNest dag.NodeID // the first node that the outermost of those added

	view    isel.Match       // what hooks are given
	asked   *backstage.Match // what lies behind it
	reasons []string         // why hooks refused, or folded less than they might have
}

// These limits stop rules that rewrite a node into itself, or into ever more nodes.
const (
	maxRewriteDepth = 32
	maxRewriteNodes = 10_000
)

// valueOperands returns a node's operands without its chain. A glue, if any, is still there.
func (w *Worker) valueOperands(n *dag.Node) []dag.Value {
	operands := w.f.Operands(n)
	if hasChain(n) && len(operands) > 0 {
		return operands[1:]
	}
	return operands
}

func (w *Worker) withoutGlue(operands []dag.Value) []dag.Value {
	if last := len(operands) - 1; last >= 0 && w.f.Type(operands[last]) == dag.Glue {
		return operands[:last]
	}
	return operands
}

// match finds the first rule that matches a node, and records it in the node's state.
func (w *Worker) match(id dag.NodeID, n *dag.Node) {
	if w.states[id].rule == noProgram && !w.search(id, n) {
		w.matchOtherwise(id, n)
	} else if !n.Divergent() && n.Types[0].IsValue() {
		w.settleBanks(id)
	}
}

// matchOtherwise matches a node for which its shape has no rule.
func (w *Worker) matchOtherwise(id dag.NodeID, n *dag.Node) {
	if state := &w.states[id]; state.marks&inVector != 0 && w.isUniform(n) {
		// Nothing computes this uniform node in the vector unit: read its operands back instead.
		w.changeUnit(state)
		w.match(id, n)
	} else {
		w.matchAsMember(id, n)
	}
}

// begin fills the first slots of a root.
func (w *Worker) begin(id dag.NodeID, state *nodeState, vector bool) {
	w.root, w.access, w.vector = id, id, vector
	w.slots[0] = isel.Val(id.Value(0))
	operands := &state.operands
	w.slots[1], w.slots[2], w.slots[3] = isel.Val(operands[0]), isel.Val(operands[1]), isel.Val(operands[2])
}

// bindOperands puts all that a rule can name of a root's value operands in their slots.
func (w *Worker) bindOperands(n *dag.Node) {
	operands := w.valueOperands(n)
	for i, v := range operands[:min(len(operands), table.RootSlots)] {
		w.slots[1+i] = isel.Val(v)
	}
}

// search tries the rules that a node's memo leaves open, and reports whether one matches.
func (w *Worker) search(id dag.NodeID, n *dag.Node) bool {
	state := &w.states[id]
	m := &w.memos[state.memo]
	attempts, otherwise := w.shortlists.At(m.shortlist), m.plain
	if w.begin(id, state, state.marks&inVector != 0); m.outline.count() > len(state.operands) {
		w.bindOperands(n)
	}
	for i := range attempts {
		firstAdded, attempt := dag.NodeID(len(w.states)), &attempts[i]
		if len(attempt.steps) > 0 && w.run(attempt.steps) < len(attempt.steps) {
			continue
		}
		w.accept(&w.states[id], attempt)
		if end := dag.NodeID(len(w.states)); end > firstAdded {
			w.matchAdded(id, firstAdded, end)
		}
		return true
	}
	state = &w.states[id]
	state.rule = otherwise
	state.marks |= keepIf(otherwise != noProgram, plain)
	return otherwise != noProgram
}

// isUniform reports whether a node and all its operands are the same in every lane.
func (w *Worker) isUniform(n *dag.Node) bool {
	isDivergent := func(v dag.Value) bool { return w.f.Def(v).Divergent() }
	return !n.Divergent() && !slices.ContainsFunc(w.valueOperands(n), isDivergent)
}

// accept records a match.
func (w *Worker) accept(state *nodeState, match *attempt) {
	if match.program == noProgram {
		match.program = w.generalProgram(match.rule)
	}
	start := len(w.captures)
	state.rule, state.captures = match.program, int32(start)
	if cap(w.captures)-start < len(bindings{}) {
		w.captures = slices.Grow(w.captures, len(bindings{}))
	}
	w.captures = w.captures[:start+len(match.captures)]
	captures := w.capturesFrom(int32(start))
	for i, slot := range match.captures {
		captures[uint8(i)] = w.slots[slot]
	}
}

// capturesFrom returns the captures of a match, and whatever follows them.
func (w *Worker) capturesFrom(start int32) *bindings {
	return (*bindings)(w.captures[start : int(start)+len(bindings{})])
}

// capturesOf returns what the rule of a node that is not plain captured.
func (w *Worker) capturesOf(id dag.NodeID) []isel.Binding {
	state := &w.states[id]
	return w.capturesFrom(state.captures)[:w.programs[state.rule].numCaptures]
}

func (w *Worker) matchAdded(user, first, end dag.NodeID) {
	w.states[user].marks |= inFull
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
			w.matchUnsurveyed(id, n)
		}
	}
	w.depth--
}

func (w *Worker) newNode(op dag.Op, types [2]dag.Type, operands []dag.Value) dag.Value {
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

// matchUnsurveyed matches a node that the survey has not seen.
func (w *Worker) matchUnsurveyed(id dag.NodeID, n *dag.Node) {
	if w.lookUp(&w.states[id], &w.f, id, n); !n.Divergent() {
		w.chooseUnit(&w.states[id], n)
	}
	w.match(id, n)
	if id >= w.firstNew {
		w.states[id].marks &^= needed // it is no root, whatever its shape
	}
}
