package selection

import (
	"github.com/gcn-isel/gcn-isel/dag"
)

// cover marks the nodes of a block that must be emitted: those with a side effect or a result that
// leaves the graph, and those that their rules take as operands. It matches a divergent node only
// here, so one that is folded into its users is never matched.
func (w *Worker) cover(ids []dag.NodeID) {
	w.openers = w.openers[:0]
	for left := w.coverPlain(ids); left > 0; left = w.coverPlain(ids[:left-1]) {
		w.coverNode(ids[left-1])
	}
}

// coverPlain covers nodes from the last one back, and returns how many are left when it meets one that is needed
// and has more to do than to need its operands. It calls nothing, which keeps its loop tight.
func (w *Worker) coverPlain(ids []dag.NodeID) (left int) {
	states := w.states
	for left = len(ids); left > 0; left-- {
		if state := &states[uint32(ids[left-1])]; state.marks&(due|plain|leavesLoop) == due|plain {
			states[indexOf(state.operands[0])].marks |= needed
			states[indexOf(state.operands[1])].marks |= needed
			states[indexOf(state.operands[2])].marks |= needed
		} else if state.isDue() {
			break
		}
	}
	return left
}

// coverNode covers any needed node of the source.
func (w *Worker) coverNode(id dag.NodeID) {
	n, state := &w.nodes[id], &w.states[id]
	if state.memo == noMemo {
		if n.Op == dag.CopyToReg {
			w.coverWrite(w.registerIn(state), state.operands[1])
		}
		return
	}
	if state.rule == noProgram {
		if !w.search(id, n) {
			w.matchOtherwise(id, n)
		}
		state = &w.states[id]
	}
	p := &w.programs[state.rule]
	if p.opensBlock {
		w.openers = append(w.openers, id)
	}
	if state.marks&(inFull|plain) != 0 || !p.hasOnlyInputs {
		w.coverMatched(id)
		return
	}
	states, marks := w.states, needed|state.marks&p.inherited
	for _, b := range w.captures[state.captures:][:p.numCaptures] {
		if kindOf(b) == valueBinding {
			states[indexOf(valueOf(b))].marks |= marks
		}
	}
}

// coverMatched marks the nodes that a node's rule needs.
func (w *Worker) coverMatched(id dag.NodeID) {
	state := &w.states[id]
	if state.rule == noProgram {
		w.cannotSelect(id)
		return
	}
	p := &w.programs[state.rule]
	marks := needed | state.marks&p.inherited
	if state.marks&plain != 0 {
		for _, i := range p.inputs[:p.numInputs] {
			w.need(state.operands[i].Node(), id, marks)
		}
		return
	}
	captures := w.capturesFrom(state.captures)[:p.numCaptures]
	if p.folds {
		w.states[payloadOf(captures[0])].marks &^= waiting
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
	state := &w.states[id]
	if state.marks&marks == marks || state.memo == noMemo {
		return
	}
	if user < w.firstNew {
		w.origin = user
	}
	state.marks |= marks
	w.coverMatched(id)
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
