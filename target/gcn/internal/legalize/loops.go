package legalize

import (
	"slices"

	"github.com/gcn-isel/gcn-isel/dag"
)

// looper cuts blocks where a node needs a loop. The values that cross a cut go through registers.
// Chains need not, since blocks run in order.
type looper struct {
	*rewriter
	loops map[dag.NodeID]loop // by first node
	// heldBack has the callseq_start of each call that is in a loop, which must move in with it.
	heldBack map[dag.NodeID]bool

	hasPrivateAtomic bool

	firstPart, lastPart []dag.BlockID // by block of in
	lastUser            []dag.NodeID  // by value of in
	copies              []copied      // by value of in
	pending             []dag.Value   // the values of in that the open block defines

	entry, chain        dag.Value // of the open block
	nextReg, nextNumber uint32
}

// loop is a run of nodes, joined by glue, of which one needs the loop.
type loop struct{ first, node, last, callStart dag.NodeID }

// copied is where a value of the source is to be had.
type copied struct {
	value dag.Value
	block int // one more than the index of the block that has value
	reg   dag.Reg
}

const noNode dag.NodeID = -1

// addLoops reports whether the function needs any.
func addLoops(r *rewriter) bool {
	p := &looper{rewriter: r, loops: map[dag.NodeID]loop{}, heldBack: map[dag.NodeID]bool{}}
	if p.plan(); len(p.loops) == 0 && !p.hasPrivateAtomic {
		return false
	}
	p.start()
	p.lastUser, p.copies = make([]dag.NodeID, p.in.Len()*dag.MaxResults), make([]copied, p.in.Len()*dag.MaxResults)
	for id := range dag.NodeID(p.in.Len()) {
		if n := p.in.Node(id); !n.Op.IsLeaf() {
			for _, v := range p.in.Operands(n) {
				p.lastUser[v] = id
			}
		}
	}
	for _, reg := range p.in.Regs {
		p.nextReg = max(p.nextReg, reg.Number+1)
	}
	for i := range p.in.Blocks {
		p.copyBlock(&p.in.Blocks[i])
	}
	return true
}

// plan finds the loops, and so the place of each block in the result.
func (p *looper) plan() {
	next := dag.BlockID(0)
	for _, b := range p.in.Blocks {
		p.firstPart, p.nextNumber = append(p.firstPart, next), max(p.nextNumber, b.Number+1)
		callStart, branched := noNode, false
		for id := b.First; id < b.End && !branched; id++ {
			n := p.in.Node(id)
			if n.Op.IsLeaf() {
				continue
			}
			branched = slices.ContainsFunc(p.in.Operands(n), func(v dag.Value) bool { return p.in.Def(v).Op == dag.BasicBlock })
			p.hasPrivateAtomic = p.hasPrivateAtomic || p.isPrivateAtomic(n)
			if n.Op == dag.CallSeqStart {
				callStart = id
			}
			if len(p.mustBeUniform(n)) > 0 || p.needsCompareSwap(n) {
				l := p.gluedRun(id, b.End)
				if p.in.OpName(n.Op) == callName && callStart != noNode && callStart < l.first {
					l.callStart, p.heldBack[callStart] = callStart, true
				}
				p.loops[l.first], next, id = l, next+2, l.last
			}
		}
		p.lastPart = append(p.lastPart, next)
		next++
	}
}

// gluedTo returns the node whose glue a node takes, or noNode.
func (p *looper) gluedTo(id dag.NodeID) dag.NodeID {
	if n := p.in.Node(id); n.NumOperands() > 0 {
		if v := p.in.Operand(n, n.NumOperands()-1); p.in.Type(v) == dag.Glue && p.in.Def(v).Op != dag.EntryToken {
			return v.Node()
		}
	}
	return noNode
}

func (p *looper) gluedRun(id, end dag.NodeID) loop {
	l := loop{id, id, id, noNode}
	for p.gluedTo(l.first) != noNode {
		l.first = p.gluedTo(l.first)
	}
	for next := id + 1; next < end && (p.in.Node(next).Op.IsLeaf() || p.gluedTo(next) == l.last); next++ {
		if !p.in.Node(next).Op.IsLeaf() {
			l.last = next
		}
	}
	return l
}

func (p *looper) copyBlock(b *dag.Block) {
	phis := slices.Clone(b.Phis)
	for i := range phis {
		phis[i].Inputs = slices.Clone(phis[i].Inputs)
		for j, in := range phis[i].Inputs {
			phis[i].Inputs[j].From = p.lastPart[in.From]
		}
	}
	p.at = min(b.First, dag.NodeID(p.in.Len()-1))
	p.open(dag.Block{Number: b.Number, Line: b.Line, Phis: phis})
	for id := b.First; id < b.End; id++ {
		l, startsLoop := p.loops[id]
		switch {
		case p.isPrivateAtomic(p.in.Node(id)):
			p.privateAtomic(id)
		case !startsLoop && !p.heldBack[id]:
			p.copyNode(id, nil)
		case !startsLoop:
		case p.in.Node(l.node).Op < dag.FirstTargetOp:
			p.compareSwapLoop(l)
		default:
			p.waterfall(l)
			id = l.last
		}
	}
	successors := slices.Clone(b.Successors)
	for i, edge := range successors {
		successors[i].To = p.firstPart[edge.To]
	}
	p.close(successors...)
}

func (p *looper) open(b dag.Block) {
	b.First = dag.NodeID(p.out.Len())
	p.out.Blocks, p.pending = append(p.out.Blocks, b), p.pending[:0]
	p.entry = p.add(dag.Node{Op: dag.EntryToken, Types: types{dag.Chain, dag.Glue}}, 0).Value(0)
	p.chain = p.entry
}

func (p *looper) close(successors ...dag.Edge) {
	b := &p.out.Blocks[len(p.out.Blocks)-1]
	b.End, b.Successors = dag.NodeID(p.out.Len()), successors
}

func (p *looper) current() dag.BlockID { return dag.BlockID(len(p.out.Blocks) - 1) }

// fallThrough ends the open block and opens a new one, which also follows itself if repeats.
func (p *looper) fallThrough(repeats bool, phis ...dag.Phi) {
	const always = 1 << 31
	if here := p.current(); repeats {
		p.close(dag.Edge{To: here, Probability: always / 2}, dag.Edge{To: here + 1, Probability: always / 2})
	} else {
		p.close(dag.Edge{To: here + 1, Probability: always})
	}
	p.open(dag.Block{Number: p.nextNumber, Phis: phis})
	p.nextNumber++
}

func (p *looper) newRegister(t dag.Type, divergent bool) dag.Reg {
	p.out.Regs = append(p.out.Regs, dag.VirtualReg{Number: p.nextReg, Type: t, Divergent: divergent})
	p.nextReg++
	return dag.Reg(len(p.out.Regs) - 1)
}

// save puts a value of the open block in a new register.
func (p *looper) save(v dag.Value) dag.Reg {
	reg := p.newRegister(p.out.Type(v), p.out.Def(v).Divergent())
	p.chain = p.writeRegister(p.chain, reg, v)
	return reg
}

func (p *looper) restore(reg dag.Reg) dag.Value { return p.readRegister(p.entry, reg) }

// saveLive saves the values of the open block that the nodes from next on use.
func (p *looper) saveLive(next dag.NodeID) {
	at := p.at
	for _, v := range p.pending {
		if p.at = v.Node(); p.lastUser[v] >= next {
			p.copies[v].reg = p.save(p.copies[v].value)
		}
	}
	p.at = at
}

// value returns a value of the source in the open block.
func (p *looper) value(v dag.Value) dag.Value {
	c, n := &p.copies[v], p.in.Def(v)
	switch {
	case c.block == len(p.out.Blocks):
		return c.value
	case n.Op == dag.BasicBlock:
		c.value = p.leaf(n.Op, n.Types[0], int64(p.firstPart[n.Bits()]))
	case n.Op.IsLeaf():
		c.value = p.leaf(n.Op, n.Types[0], n.Bits())
	case p.in.Type(v) == dag.Chain:
		return p.chain
	case p.in.Type(v) == dag.Glue:
		return p.entry.Node().Value(1)
	case p.readsFixed(n):
		c.value = p.add(*n, 0, p.entry, p.value(p.in.Operand(n, 1))).Value(0)
	default:
		c.value = p.restore(c.reg)
	}
	c.block = len(p.out.Blocks)
	return c.value
}

// readsFixed reports whether a node reads a register that never changes, so that any block can.
func (p *looper) readsFixed(n *dag.Node) bool {
	if n.Op != dag.CopyFromReg {
		return false
	}
	reg := registerOf(p.in, n)
	return reg.IsVirtual() || p.in.PhysicalName(reg) == p.in.Frame.Resource
}

func (p *looper) define(v, as dag.Value) {
	p.copies[v] = copied{value: as, block: len(p.out.Blocks)}
	if t := p.in.Type(v); t == dag.Chain {
		p.chain = as
	} else if t.IsValue() && !p.readsFixed(p.in.Def(v)) {
		p.pending = append(p.pending, v)
	}
}

// copyNode copies a node, with the operands at some positions replaced.
func (p *looper) copyNode(id dag.NodeID, replaced map[int]dag.Value) {
	n := p.in.Node(id)
	if n.Op.IsLeaf() || n.Op == dag.EntryToken {
		return
	}
	p.at = id
	operands := slices.Clone(p.in.Operands(n))
	for i, v := range operands {
		var isReplaced bool
		if operands[i], isReplaced = replaced[i]; !isReplaced {
			operands[i] = p.value(v)
		}
	}
	to := p.add(*n, n.Detail(), operands...)
	for i, t := range n.Types {
		if t != dag.NoType {
			p.define(id.Value(i), to.Value(i))
		}
	}
}

// effect appends a node of the target to the open block's chain, and returns its first result.
func (p *looper) effect(name string, result dag.Type, operands ...dag.Value) dag.Value {
	n, chain := dag.Node{Op: p.ops.Lookup(name), Types: types{dag.Chain}}, 0
	if result != dag.NoType {
		n.Types, chain = types{result, dag.Chain}, 1
	}
	id := p.add(n, 0, append([]dag.Value{p.chain}, operands...)...)
	p.chain = id.Value(chain)
	return id.Value(0)
}

func (p *looper) maskType() dag.Type { return dag.Int(p.chip.WaveSize) }

func (p *looper) equal(a, b dag.Value) dag.Value {
	return p.node(dag.SetCC, dag.I1, a, b, p.leaf(dag.SetEQ, dag.Chain, 0))
}
