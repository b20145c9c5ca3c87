package isel

import (
	"math/bits"

	"github.com/gcn-isel/gcn-isel/dag"
	"github.com/gcn-isel/gcn-isel/internal/table"
)

// banks holds the banks of a node's two results, four bits each.
type banks uint8

const bothScalar = banks(Scalar) | banks(Scalar)<<4

// divergentBank is where a divergent value lives, by type: in vector registers, or if it is a
// boolean in a lane mask.
var divergentBank = func() (byType [1 << 8]banks) {
	for t := range byType {
		if byType[t] = banks(Vector); dag.Type(t) <= dag.I1 {
			byType[t] = banks(Scalar)
		}
	}
	return byType
}()

// presumedBanks returns where a node's results live, unless it is uniform and its rule says
// otherwise.
func presumedBanks(n *dag.Node) banks {
	if !n.Divergent() {
		return bothScalar
	}
	return divergentBank[n.Types[0]] | divergentBank[n.Types[1]]<<4
}

// bankOf returns where v lives. It guides the choice of rules; the emitter goes by where the
// value really is.
func (w *worker) bankOf(v dag.Value) Bank {
	return Bank(w.states[v.Node()].banks >> (4 * (v & 1)) & 15)
}

// label starts the state of each node of a block, and finds the bank of each uniform value,
// operands first.
func (w *worker) label(b *dag.Block) {
	nodes := w.nodes[b.First:b.End]
	clear(w.states[b.First:b.End])
	for i := range nodes {
		id, n := b.First+dag.NodeID(i), &nodes[i]
		state := &w.states[id]
		state.firstType = n.Types[0]
		if n.Op < dag.CopyFromReg {
			state.op, state.marks, state.banks = table.Canonical(n.Op), settled, bothScalar
			continue
		}
		state.op, state.banks = min(n.Op, table.MaxOps), presumedBanks(n)
		if n.Op == dag.CopyFromReg {
			w.labelRegister(id, n)
			continue
		}
		if n.HasChain() || n.Flags&dag.Escapes != 0 || !n.Types[0].IsValue() {
			state.marks = needed
		}
		if !n.Divergent() && n.Types[0].IsValue() {
			w.match(id, n)
		}
	}
}

// cover lists in w.needed, last first, the nodes of a block that must be emitted: those with a
// side effect or a result that leaves the graph, and those that their rules take as operands.
func (w *worker) cover(b *dag.Block) {
	list := cleared(w.needed, 0, int(b.End-b.First))
	w.properties = 0
	for id := b.End - 1; id >= b.First; id-- {
		state := &w.states[id]
		if state.marks&(needed|settled) != needed {
			continue
		}
		list = append(list, id)
		if n := &w.nodes[id]; n.Op > dag.CopyToReg {
			w.coverNode(id, n)
		} else if n.Op == dag.CopyToReg {
			w.coverCopy(n)
		}
	}
	w.needed = list
}

func (w *worker) coverNode(id dag.NodeID, n *dag.Node) {
	var operands []dag.Value
	if w.states[id].marks&matched == 0 {
		operands = w.match(id, n)
	} else {
		operands = w.valueOperands(n)
	}
	states := w.states
	state := &states[id]
	if state.rule == 0 {
		w.cannotSelect(id)
		return
	}
	p := &w.s.byRule[state.rule-1]
	w.properties |= p.properties
	if state.marks&plain != 0 && id < w.firstNew {
		for inputs := p.inputs; inputs != 0; inputs &= inputs - 1 {
			states[operands[bits.TrailingZeros8(inputs)].Node()].marks |= needed
		}
		return
	}
	captures := w.capturesOf(id)
	if p.folds {
		states[captures[0].payload()].marks |= settled
	}
	for _, b := range captures {
		if b.kind() == valueBinding {
			w.need(b.value().Node(), id)
		} else if b.kind() == restBinding {
			for _, v := range w.rest(b) {
				w.need(v.Node(), id)
			}
		}
	}
}

func (w *worker) need(id, user dag.NodeID) {
	if id >= w.firstNew {
		w.needNew(id, user)
	}
	w.states[id].marks |= needed
}

// needNew covers a node that a rule added. It has no place in the block's order, so it is
// covered, and later emitted, when its user is.
func (w *worker) needNew(id, user dag.NodeID) {
	if state := &w.states[id]; state.marks&(needed|settled) == 0 {
		if user < w.firstNew {
			w.origin = user
		}
		state.marks |= needed
		w.coverNode(id, w.f.Node(id))
	}
}
