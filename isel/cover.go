package isel

import (
	"github.com/gcn-isel/gcn-isel/dag"
	"github.com/gcn-isel/gcn-isel/internal/reuse"
	"github.com/gcn-isel/gcn-isel/internal/table"
)

// cover lists in w.needed, last first, the nodes of a block that must be emitted: those with a
// side effect or a result that leaves the graph, and those that their rules take as operands.
// It matches a divergent node only here, so one that is folded into its users is never matched.
func (w *worker) cover(b *dag.Block) {
	list := reuse.ClearedWithRoom(w.needed, 0, int(b.End-b.First))
	w.properties = 0
	for id := b.End - 1; id >= b.First; id-- {
		n := &w.nodes[id]
		if n.Op < dag.CopyFromReg {
			continue
		}
		switch marks := w.states[id].marks; {
		case marks == needed && isPureAndDivergent(n):
			w.coverDivergent(id, n)
		case marks&settled != 0 || marks&needed == 0 && !isRoot(n):
			continue
		case n.Op > dag.CopyToReg && n.Op != dag.InlineAsm:
			w.coverNode(id, n)
		case n.Op == dag.CopyToReg:
			w.coverWrite(n)
		}
		list = append(list, id)
	}
	w.needed = list
}

// isPureAndDivergent reports whether a node only computes one value that differs between lanes.
func isPureAndDivergent(n *dag.Node) bool {
	return n.Flags&(dag.Divergent|dag.HasMemory) == dag.Divergent && n.Types[1] == dag.NoType && n.Types[0].IsValue()
}

// coverDivergent is coverNode for the nodes that make up most of a function.
func (w *worker) coverDivergent(id dag.NodeID, n *dag.Node) {
	operands := w.f.Operands(n)
	m := w.memoOf(n, operands, table.InVector)
	if !m.isEnough || len(operands) > len(m.gives) {
		w.search(id, operands, m)
		w.coverMatched(id, n)
		return
	}
	states := w.states
	states[id].rule, states[id].marks = m.plain, usualMarks
	for i, v := range operands {
		states[v.Node()].marks |= m.gives[i]
	}
}

// isRoot reports whether a node is needed even if no other needs it.
func isRoot(n *dag.Node) bool {
	return n.Flags&dag.Escapes != 0 || !n.Types[0].IsValue() || hasChain(n)
}

func (w *worker) coverNode(id dag.NodeID, n *dag.Node) {
	if w.states[id].rule == 0 {
		w.match(id, n)
	}
	w.coverMatched(id, n)
}

// coverMatched marks the nodes that a node's rule needs.
func (w *worker) coverMatched(id dag.NodeID, n *dag.Node) {
	state := &w.states[id]
	if state.rule == 0 {
		if w.matchAsMember(id, n); state.rule == 0 {
			w.cannotSelect(id)
			return
		}
	}
	p := &w.programs[state.rule]
	w.properties |= p.properties
	marks := needed | state.marks&p.inherited
	if state.marks&plain != 0 {
		operands := w.valueOperands(n)
		for _, i := range p.inputs[:p.numInputs] {
			w.need(operands[i].Node(), id, marks)
		}
		return
	}
	captures := w.capturesFrom(state.captures)[:p.captures.Len()]
	if p.folds {
		w.states[captures[0].payload()].marks |= settled
	}
	for _, b := range captures {
		if b.kind() == valueBinding {
			w.need(b.value().Node(), id, marks)
		} else if b.kind() == restBinding {
			for _, v := range w.rest(b) {
				w.need(v.Node(), id, marks)
			}
		}
	}
}

// need gives marks to a node whose value the rule of another takes.
func (w *worker) need(id, user dag.NodeID, marks nodeMarks) {
	if id >= w.firstNew {
		w.needNew(id, user, marks)
		return
	}
	w.states[id].marks |= marks
}

// needNew covers a node that a rule added. It has no place in the block's order, so it is
// covered, and later emitted, when its user is.
func (w *worker) needNew(id, user dag.NodeID, marks nodeMarks) {
	state, n := &w.states[id], w.f.Node(id)
	if state.marks&marks == marks || n.Op.IsLeaf() {
		return
	}
	if user < w.firstNew {
		w.origin = user
	}
	state.marks |= marks
	w.coverNode(id, n)
}

// coverWrite marks the operand of a CopyToReg as needed, and offers it the register as its home.
func (w *worker) coverWrite(n *dag.Node) {
	r, v := w.registerOf(n), w.f.Operand(n, 2)
	state := &w.states[v.Node()]
	state.marks |= needed
	if !r.IsVirtual() {
		return
	}
	if w.lanesMayLeave && w.f.Regs[r].Divergent {
		state.marks |= leavesLoop
	}
	if v.Result() == 0 && state.marks&emitted == 0 && !w.f.Def(v).Op.IsLeaf() {
		state.places[0] = place(regOf(r))
	}
}
