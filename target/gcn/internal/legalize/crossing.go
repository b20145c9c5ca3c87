package legalize

import (
	"github.com/gcn-isel/gcn-isel/dag"
	"github.com/gcn-isel/gcn-isel/target/gcn/internal/rewrite"
)

// This file sees to what cannot simply cross a cut in a virtual register: the lanes that a block brings
// back, physical registers and call sequences.

// openFirstPart copies what belongs at the start of a block that is cut, wherever it is written.
func (p *looper) openFirstPart(b *dag.Block) {
	for id := b.First; id < b.End; id++ {
		if waiting := p.rejoinedBy(id); waiting != dag.NoReg {
			p.At(id)
			p.masks.Rejoin(waiting)
		}
	}
	for id := b.First; id < b.End; id++ {
		if p.readsOnEntry(id) {
			p.copyNode(id, p.Value)
		}
	}
}

// readsOnEntry reports whether a node reads what a physical register holds at the start of its block.
func (p *looper) readsOnEntry(id dag.NodeID) bool {
	n := p.In.Node(id)
	return n.Op == dag.CopyFromReg && !p.readsFixed(n) && n.NumOperands() == 2 && n.Types[2] != dag.Glue &&
		p.In.Def(p.In.Operand(n, 0)).Op == dag.EntryToken
}

// rejoinedBy returns the register of the lanes that a node brings back at the start of its block, or NoReg.
func (p *looper) rejoinedBy(id dag.NodeID) dag.Reg {
	n := p.In.Node(id)
	if n.Op != p.masks.Ops.Rejoin && n.Op != p.masks.Ops.Else {
		return dag.NoReg
	}
	if read := p.In.Def(p.In.Operand(n, 1)); read.Op == dag.CopyFromReg && rewrite.Register(p.In, read).IsVirtual() {
		return rewrite.Register(p.In, read)
	}
	return dag.NoReg
}

// copyWithoutRejoin copies what a node does once its lanes are back. For an else, that is an if of those lanes.
func (p *looper) copyWithoutRejoin(id dag.NodeID) {
	n := p.In.Node(id)
	p.At(id)
	if n.Op == p.masks.Ops.Rejoin {
		p.Define(id.Value(0), p.LastEffect())
		return
	}
	hasWaited := p.Op(p.masks.Ops.IsInMask, dag.I1, p.Read(p.rejoinedBy(id)))
	branch := p.Add(dag.Node{Op: p.masks.Ops.If, Types: n.Types}, 0, p.operand(n, 0), hasWaited, p.operand(n, 2))
	p.Define(id.Value(0), branch.Value(0))
	p.Define(id.Value(1), branch.Value(1))
	p.Chain = branch.Value(1)
}

// crossings follows what prepares a call or a return, since no loop may part it from that.
type crossings struct {
	partStart dag.NodeID             // of In: where the latest loop of the block starts, or the block
	callStart dag.NodeID             // the callseq_start that is open, or NoNode
	writes    map[dag.Reg]dag.NodeID // the latest of each physical register
}

// follow notes a node that is about to be copied.
func (p *looper) follow(id dag.NodeID) {
	switch n := p.In.Node(id); {
	case n.Op == dag.CallSeqStart:
		p.callStart = id
	case n.Op == dag.CallSeqEnd:
		p.callStart = dag.NoNode
	case n.Op == dag.CopyToReg && !rewrite.Register(p.In, n).IsVirtual():
		p.writes[rewrite.Register(p.In, n)] = id
	case n.Op >= dag.FirstTargetOp:
		p.refuseEarlierWrites(id)
	}
}

// followLoop is follow for the nodes of a cut that adds blocks. A call's own sequence goes inside its loop.
func (p *looper) followLoop(c cut) {
	isInSequence := p.callStart != c.callStart
	p.partStart = c.first
	for id := c.first; id <= c.last; id++ {
		p.follow(id)
	}
	if p.partStart = c.last + 1; isInSequence || p.callStart != dag.NoNode {
		p.At(c.node)
		p.Refuse("it needs a loop, which would lie within a call sequence; put it before the callseq_start, or if it " +
			"is the call, glue the callseq_end to it")
	}
}

// refuseEarlierWrites refuses a node that takes a physical register from before its part of the block.
func (p *looper) refuseEarlierWrites(id dag.NodeID) {
	for _, v := range p.In.Operands(p.In.Node(id)) {
		leaf := p.In.Def(v)
		if leaf.Op != dag.Register {
			continue
		}
		if write, isWritten := p.writes[dag.Reg(leaf.Bits())]; isWritten && write < p.partStart {
			p.At(write)
			p.Refuse("a loop must come between it and %s, which takes its register; glue it to that", p.In.NodeName(id))
		}
	}
}
