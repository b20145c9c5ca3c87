package legalize

import (
	"slices"

	"github.com/gcn-isel/gcn-isel/dag"
	"github.com/gcn-isel/gcn-isel/internal/reuse"
	"github.com/gcn-isel/gcn-isel/target/gcn/internal/rewrite"
)

// looper cuts blocks where a node needs a loop. The values that cross a cut go through registers.
// Chains need not, since blocks run in order.
type looper struct {
	*Pass
	cuts                []cut         // in the order of their nodes
	firstPart, lastPart []dag.BlockID // by block of In
	lastUser            []dag.NodeID  // by value of In
	saved               []dag.Reg     // by value of In: the register that takes it to later parts
	pending             []dag.Value   // the values of In that the open block defines

	crossings
}

// cut is a node that becomes control flow, or at least several accesses.
type cut struct {
	kind cutKind
	// guarded says that the lanes whose flat pointer leads to the stack go their own way.
	guarded bool
	// The nodes from first to last are joined to node by glue, and go with it. So does callStart,
	// the callseq_start of a call, unless it is NoNode.
	first, node, last, callStart dag.NodeID
}

type cutKind uint8

const (
	noCut cutKind = iota
	privateAtomic
	nativeAtomic // the instruction itself, which is guarded
	negatedAtomic
	compareSwapLoop
	waterfallLoop
	remainderLoop
)

// cutFor says what a node of f needs.
func (p *Pass) cutFor(f *dag.Function, id dag.NodeID) cut {
	n := f.Node(id)
	switch class := p.classOf(f, n.Op); {
	case n.Op == dag.FRem && !p.selectsNode(f, n) && !p.isCovered(id):
		return cut{kind: remainderLoop}
	case class >= call && len(scalarOperands(f, n, class)) > 0:
		return cut{kind: waterfallLoop}
	case isUpdate(n.Op):
		return p.cutForAtomic(f, id)
	}
	return cut{}
}

// MayNeedLoops reports whether f has any node of the kinds that are cut. It is far quicker than a survey.
func (l *Legalizer) MayNeedLoops(f *dag.Function) bool {
	nodes := f.Nodes()
	for i := range nodes {
		if op := nodes[i].Op; op == dag.FRem || isUpdate(op) || op >= dag.FirstTargetOp && l.classOf(f, op) >= call {
			return true
		}
	}
	return false
}

// newBlocks returns how many blocks a cut adds.
func (p *looper) newBlocks(c cut) (count dag.BlockID) {
	const ofLoop, ofGuard = 2, 4
	switch c.kind {
	case compareSwapLoop, waterfallLoop:
		count = ofLoop
	case remainderLoop:
		count = ofLoop * dag.BlockID(p.In.Node(c.node).Types[0].Lanes())
	}
	if c.guarded {
		count += ofGuard
	}
	return count
}

// AddLoops makes out from f.
func (p *Pass) AddLoops(f, out *dag.Function) *rewrite.Refusal {
	p.Begin(f, out)
	p.looper.run()
	return p.Done()
}

func (p *looper) run() {
	p.plan()
	values := p.In.Len() * dag.MaxResults
	p.lastUser, p.saved = reuse.Cleared(p.lastUser, values), reuse.Resized(p.saved, values)
	for id := range dag.NodeID(p.In.Len()) {
		if n := p.In.Node(id); !n.Op.IsLeaf() {
			for _, v := range p.In.Operands(n) {
				p.lastUser[v] = id
			}
		}
	}
	cuts := p.cuts
	for i := range p.In.Blocks {
		cuts = p.copyBlock(&p.In.Blocks[i], cuts, p.firstPart[i] != p.lastPart[i])
	}
}

// plan finds the cuts, and so the place of each block in the result.
func (p *looper) plan() {
	p.cuts, p.firstPart, p.lastPart = p.cuts[:0], p.firstPart[:0], p.lastPart[:0]
	next := dag.BlockID(0)
	for _, b := range p.In.Blocks {
		p.firstPart = append(p.firstPart, next)
		callStart := dag.NoNode
		for id := b.First; id < b.End; id++ {
			n := p.In.Node(id)
			if n.Op == dag.CallSeqStart {
				callStart = id
			}
			c := p.cutFor(p.In, id)
			if c.kind == noCut {
				continue
			}
			c.node, c.callStart = id, dag.NoNode
			c.first, c.last = p.GluedRun(id)
			if p.classOf(p.In, n.Op) == call && callStart < c.first {
				c.callStart = callStart
			}
			p.cuts = append(p.cuts, c)
			next, id, callStart = next+p.newBlocks(c), c.last, dag.NoNode
		}
		p.lastPart = append(p.lastPart, next)
		next++
	}
}

// copyBlock copies a block, and returns the cuts of the later ones.
func (p *looper) copyBlock(b *dag.Block, cuts []cut, hasParts bool) []cut {
	like := *b
	like.Phis = slices.Clone(b.Phis)
	for i, phi := range like.Phis {
		like.Phis[i].Inputs = slices.Clone(phi.Inputs)
		for j, in := range phi.Inputs {
			like.Phis[i].Inputs[j].From = p.lastPart[in.From]
		}
	}
	p.OpenBlock(like)
	p.pending = p.pending[:0]
	p.partStart, p.callStart = b.First, dag.NoNode
	if clear(p.writes); hasParts {
		p.openFirstPart(b)
	}
	for id := b.First; id < b.End; id++ {
		if len(cuts) > 0 && cuts[0].first == id {
			p.expand(cuts[0])
			id, cuts = cuts[0].last, cuts[1:]
			continue
		}
		switch p.follow(id); {
		case len(cuts) > 0 && cuts[0].callStart == id:
			p.Define(id.Value(0), p.operand(p.In.Node(id), 0))
		case hasParts && p.rejoinedBy(id) != dag.NoReg:
			p.copyWithoutRejoin(id)
		case !hasParts || !p.readsOnEntry(id):
			p.copyNode(id, p.value)
		}
	}
	successors := slices.Clone(b.Successors)
	for i, edge := range successors {
		successors[i].To = p.firstPart[edge.To]
	}
	p.Block().Successors = successors
	return cuts
}

func (p *looper) expand(c cut) {
	if p.At(c.node); p.newBlocks(c) > 0 {
		p.followLoop(c)
		p.saveLive(c.first)
	}
	switch c.kind {
	case waterfallLoop:
		p.waterfall(c)
		return
	case remainderLoop:
		p.Replace(c.node, p.remainder(p.In.Node(c.node)))
	default:
		p.Replace(c.node, p.atomic(c))
		p.Define(c.node.Value(1), p.LastEffect())
	}
	p.pending = append(p.pending, c.node.Value(0))
}

func (p *looper) current() dag.BlockID { return dag.BlockID(len(p.Blocks) - 1) }

// nextPart ends the open block, which falls through unless it goes to one of others, and opens a new one.
func (p *looper) nextPart(others ...dag.BlockID) {
	share := rewrite.Always / uint32(len(others)+1)
	successors := make([]dag.Edge, 0, len(others)+1)
	for _, to := range append(others, p.current()+1) {
		successors = append(successors, dag.Edge{To: to, Probability: share})
	}
	p.Block().Successors = successors
	p.NewBlock()
	p.pending = p.pending[:0]
}

// addPhi gives the open block a phi of two inputs.
func (p *looper) addPhi(result dag.Reg, a, b dag.PhiInput) {
	p.Block().Phis = append(p.Block().Phis, dag.Phi{Result: result, Inputs: []dag.PhiInput{a, b}})
}

// repeat runs body in each lane until it is done there, and returns the last values that it gave. The
// body stays in one block, and only values of In and of registers reach it.
func (p *looper) repeat(body func(carried []dag.Value) (done dag.Value), initial ...dag.Value) []dag.Value {
	firsts, nexts := make([]dag.Reg, len(initial)), make([]dag.Reg, len(initial))
	for i, v := range initial {
		firsts[i], nexts[i] = p.Save(v), p.NewReg(p.Type(v), true)
	}
	none, wereDone, areDone := p.masks.NewReg(), p.masks.NewReg(), p.masks.NewReg()
	p.Chain = p.Write(p.LastEffect(), none, p.Int(p.masks.Type, 0))

	before, loop := p.current(), p.current()+1
	p.nextPart()
	carry := func(result, first, next dag.Reg) {
		p.addPhi(result, dag.PhiInput{Reg: first, From: before}, dag.PhiInput{Reg: next, From: loop})
	}
	values := make([]dag.Value, len(initial))
	for i, next := range nexts {
		current := p.NewReg(p.Regs[next].Type, true)
		carry(current, firsts[i], next)
		values[i] = p.Read(current)
	}
	carry(wereDone, none, areDone)
	done := body(values)
	for i, next := range nexts {
		p.Chain = p.Write(p.LastEffect(), next, values[i])
	}
	p.masks.Loop(done, wereDone, areDone, loop)

	p.nextPart(loop)
	p.masks.Rejoin(areDone)
	for i, next := range nexts {
		values[i] = p.Read(next)
	}
	return values
}

// saveLive saves the values of the open block that the nodes from next on use.
func (p *looper) saveLive(next dag.NodeID) {
	for _, v := range p.pending {
		if p.lastUser[v] >= next {
			p.saved[v] = p.Save(p.Value(v))
		}
	}
	p.pending = p.pending[:0]
}

// value returns a value of In in the open block.
func (p *looper) value(v dag.Value) dag.Value {
	n := p.In.Def(v)
	switch {
	case n.Op == dag.BasicBlock:
		return p.Label(p.firstPart[n.Bits()])
	case n.Op.IsLeaf():
		return p.Value(v)
	case n.Op != dag.EntryToken && p.Defined(v).Node() >= p.Block().First:
		return p.Defined(v)
	case p.In.Type(v) == dag.Chain:
		return p.LastEffect()
	case p.In.Type(v) == dag.Glue:
		return p.Entry().Node().Value(1)
	case p.readsFixed(n):
		p.Define(v, p.Add(*n, 0, p.Entry(), p.Value(p.In.Operand(n, 1))).Value(0))
	default:
		p.Define(v, p.Read(p.saved[v]))
	}
	return p.Defined(v)
}

func (p *looper) operand(n *dag.Node, i int) dag.Value { return p.value(p.In.Operand(n, i)) }

// readsFixed reports whether a node reads a register that never changes, so that any block can.
func (p *looper) readsFixed(n *dag.Node) bool {
	if n.Op != dag.CopyFromReg {
		return false
	}
	reg := rewrite.Register(p.In, n)
	if reg.IsVirtual() {
		return true
	}
	name := p.In.PhysicalName(reg)
	return name == p.In.Frame.Resource || name == "private_rsrc_reg"
}

func (p *looper) copyNode(id dag.NodeID, value func(dag.Value) dag.Value) {
	n := p.In.Node(id)
	p.CopyNode(id, value)
	if rewrite.IsImplied(n) || p.readsFixed(n) {
		return
	}
	for result, t := range n.Types {
		if t.IsValue() {
			p.pending = append(p.pending, id.Value(result))
		}
	}
}
