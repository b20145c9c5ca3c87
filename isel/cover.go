package isel

import (
	"github.com/gcn-isel/gcn-isel/dag"
	"github.com/gcn-isel/gcn-isel/internal/table"
)

// label finds the bank of each uniform value of a block, operands first.
func (w *worker) label(b *dag.Block) {
	for id := b.First; id < b.End; id++ {
		switch n := w.f.Node(id); {
		case n.Op == dag.CopyFromReg:
			w.labelRegister(id, n)
		case n.Op > dag.CopyToReg && !n.Divergent() && n.Types[0].IsValue():
			w.match(id, n)
		}
	}
}

// bankOf returns where v lives. It guides the choice of rules; the emitter goes by where the
// value really is.
func (w *worker) bankOf(v dag.Value) Bank {
	switch n := w.f.Def(v); {
	case n.Op.IsLeaf():
		return Scalar
	case !n.Divergent():
		return max(Bank(w.states[v.Node()].banks>>(4*v.Result())&15), Scalar)
	case n.Types[v.Result()] <= dag.I1:
		return Scalar
	}
	return Vector
}

func hasChain(n *dag.Node) bool {
	return n.Types[0] == dag.Chain || n.Types[1] == dag.Chain || n.Types[2] == dag.Chain
}

// cover lists in w.needed, last first, the nodes of a block that must be emitted: those with a
// side effect or a result that leaves the graph, and those that their rules take as operands.
func (w *worker) cover(b *dag.Block) {
	w.needed = cleared(w.needed, 0, int(b.End-b.First))
	w.hasPrologue = false
	for id := b.End - 1; id >= b.First; id-- {
		n, state := w.f.Node(id), &w.states[id]
		switch {
		case n.Op < dag.CopyFromReg, state.marks&folded != 0:
			continue
		case n.Op == dag.CopyFromReg:
			if state.marks&emitted != 0 {
				continue // it reads a virtual register, which takes no instruction
			}
		case n.Op == dag.CopyToReg:
			w.coverCopy(n)
		case state.marks&needed != 0 || hasChain(n) || n.Flags&dag.Escapes != 0 || !n.Types[0].IsValue():
			w.coverNode(id, n)
		default:
			continue
		}
		w.needed = append(w.needed, id)
	}
}

func (w *worker) coverNode(id dag.NodeID, n *dag.Node) {
	if w.states[id].marks&matched == 0 {
		w.match(id, n)
	}
	state := w.states[id]
	if state.rule == 0 {
		w.cannotSelect(id)
		return
	}
	rule := &w.s.table.Rules[state.rule-1]
	w.hasPrologue = w.hasPrologue || rule.Properties&table.Prologue != 0
	captures := w.captures[state.captures:][:rule.Captures.Len()]
	if rule.Folds {
		w.states[captures[0].payload()].marks |= folded
	}
	for _, b := range captures {
		switch b.kind() {
		case valueBinding:
			if operand := b.value().Node(); operand < w.firstNew {
				w.states[operand].marks |= needed
			} else {
				w.needNew(operand, id)
			}
		case restBinding:
			for _, v := range w.rest(b) {
				if v.Node() < w.firstNew {
					w.states[v.Node()].marks |= needed
				} else {
					w.needNew(v.Node(), id)
				}
			}
		}
	}
}

// needNew covers a node that a rule added. It has no place in the block's order, so it is
// covered, and later emitted, when its user is.
func (w *worker) needNew(id, user dag.NodeID) {
	if n := w.f.Node(id); !n.Op.IsLeaf() && w.states[id].marks&needed == 0 {
		if user < w.firstNew {
			w.origin = user
		}
		w.states[id].marks |= needed
		w.coverNode(id, n)
	}
}
