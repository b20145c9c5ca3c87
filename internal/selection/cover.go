package selection

import (
	"github.com/gcn-isel/gcn-isel/dag"
	"github.com/gcn-isel/gcn-isel/internal/table"
)

// cover marks the nodes of a block that must be emitted: those with a side effect or a result that
// leaves the graph, and those that their rules take as operands. It matches a divergent node only
// here, so one that is folded into its users is never matched.
func (w *Worker) cover(items []item) {
	w.openers = w.openers[:0]
	for i := len(items) - 1; i >= 0; i-- {
		it, states := &items[i], w.states
		m, state := &w.memos[it.memo], &states[it.id]
		marks := state.marks | m.marks
		if m.isDecided && marks&settled == 0 {
			// A node that is not needed has no mark to give, and an operand that is missing gets none.
			state.rule, state.marks = m.plain, marks
			states[it.operands[0].Node()].marks |= marks & m.gives[0]
			states[it.operands[1].Node()].marks |= marks & m.gives[1]
			states[it.operands[2].Node()].marks |= marks & m.gives[2]
		} else if marks&(needed|settled) == needed {
			state.marks |= needed
			w.coverItem(it)
		}
	}
}

// coverItem covers a needed node whose shape does not decide its rule.
func (w *Worker) coverItem(it *item) {
	n := &w.nodes[it.id]
	if it.memo != rootMemo {
		if w.states[it.id].rule == noProgram {
			w.match(it, n)
		}
		w.coverMatched(it.id, n)
	} else if n.Op == dag.CopyToReg {
		w.coverWrite(w.registerIn(it), it.operands[1])
	}
}

// coverMatched marks the nodes that a node's rule needs.
func (w *Worker) coverMatched(id dag.NodeID, n *dag.Node) {
	state := &w.states[id]
	if state.rule == noProgram {
		w.cannotSelect(id)
		return
	}
	p := &w.programs[state.rule]
	if p.properties&(table.Prologue|table.Terminator) == table.Prologue && id < w.firstNew {
		w.openers = append(w.openers, id)
	}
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
		w.states[payloadOf(captures[0])].marks |= settled
	}
	for _, b := range captures {
		if kindOf(b) == valueBinding {
			w.need(valueOf(b).Node(), id, marks)
		} else if kindOf(b) == restBinding {
			for _, v := range w.rest(b) {
				w.need(v.Node(), id, marks)
			}
		}
	}
}

// need gives marks to a node whose value the rule of another takes.
func (w *Worker) need(id, user dag.NodeID, marks nodeMarks) {
	if id >= w.firstNew {
		w.needNew(id, user, marks)
		return
	}
	w.states[id].marks |= marks
}

// needNew covers a node that a rule added. It has no place in the block's order, so it is
// covered, and later emitted, when its user is.
func (w *Worker) needNew(id, user dag.NodeID, marks nodeMarks) {
	state, n := &w.states[id], w.f.Node(id)
	if state.marks&marks == marks || n.Op.IsLeaf() {
		return
	}
	if user < w.firstNew {
		w.origin = user
	}
	state.marks |= marks
	w.coverMatched(id, n)
}

// coverWrite marks the value that a CopyToReg writes as needed, and offers it the register as its home.
func (w *Worker) coverWrite(r dag.Reg, v dag.Value) {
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
