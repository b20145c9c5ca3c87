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
	for left := w.coverDecided(items); left > 0; left = w.coverDecided(items[:left-1]) {
		w.coverItem(&items[left-1])
	}
}

// coverDecided covers items from the last one back, and returns how many are left when it meets one that
// is needed and whose shape does not decide its rule. It calls nothing, which keeps its loop tight.
func (w *Worker) coverDecided(items []item) (left int) {
	states, memos := w.states, w.memos
	for left = len(items); left > 0; left-- {
		it := &items[left-1]
		m, state := &memos[it.memo], &states[it.id]
		marks := state.marks | m.marks
		if m.isDecided && marks&settled == 0 {
			state.rule, state.marks = m.plain, marks
			giveMarks(states, it, marks, &m.gives)
		} else if marks&(needed|settled) == needed {
			state.marks |= needed
			break
		}
	}
	return left
}

// giveMarks passes on some of a plain node's marks to each operand. One that is not needed has none to give.
func giveMarks(states []nodeState, it *item, marks nodeMarks, gives *[table.FilteredOperands]nodeMarks) {
	states[it.operands[0].Node()].marks |= marks & gives[0]
	states[it.operands[1].Node()].marks |= marks & gives[1]
	states[it.operands[2].Node()].marks |= marks & gives[2]
}

// coverItem covers a needed node whose shape does not decide its rule.
func (w *Worker) coverItem(it *item) {
	n := &w.nodes[it.id]
	if it.memo == rootMemo {
		if n.Op == dag.CopyToReg {
			w.coverWrite(w.registerIn(it), it.operands[1])
		}
		return
	}
	if w.states[it.id].rule == noProgram && !w.search(it, n) {
		w.matchOtherwise(it, n)
	}
	state := &w.states[it.id]
	p := &w.programs[state.rule]
	switch {
	case state.marks&inFull != 0 || !p.hasOnlyInputs:
		w.coverMatched(it.id, n)
	case state.marks&plain != 0:
		giveMarks(w.states, it, state.marks, &p.gives)
	default:
		states, marks := w.states, needed|state.marks&p.inherited
		for _, b := range w.captures[state.captures:][:p.captures.Len()] {
			if kindOf(b) == valueBinding {
				states[valueOf(b).Node()].marks |= marks
			}
		}
	}
	if p.opensBlock() {
		w.openers = append(w.openers, it.id)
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
