package structure

import (
	"github.com/gcn-isel/gcn-isel/dag"
	"github.com/gcn-isel/gcn-isel/internal/reuse"
	"github.com/gcn-isel/gcn-isel/target/gcn/internal/rewrite"
)

// write writes the parts as blocks.
func (n *nester) write() {
	const nodesPerPart, nodesPerWrite = 4, 3 // about how many a branch or a join takes, and a phi's input
	n.Grow(n.In.Len() + nodesPerPart*len(n.parts) + nodesPerWrite*(len(n.Regs)-len(n.In.Regs)))
	n.Blocks = reuse.WithRoom(n.Blocks, len(n.parts))
	for id := range partID(len(n.parts)) {
		p := &n.parts[id]
		n.openPart(id)
		n.At(dag.NoNode)
		if p.rejoins != none {
			n.masks.Rejoin(n.parts[p.rejoins].waiting)
		}
		if p.source != none {
			n.writeBody(id)
		}
		if p.condition != dag.NoReg {
			n.Chain = n.Write(n.LastEffect(), p.condition, n.condition(id, id, true))
		}
		for _, w := range n.writes.Of(p.writes) {
			n.Chain = n.Write(n.LastEffect(), w.reg, n.make(id, w.value, n.Regs[w.reg].Type))
		}
		n.writeEnd(id)
	}
}

func (n *nester) openPart(id partID) {
	if source := n.parts[id].source; source == none {
		n.NewBlock()
	} else {
		like := n.In.Blocks[source]
		like.Phis, like.Successors = nil, nil
		n.OpenBlock(like)
	}
	n.written = n.written[:0]
	for _, phi := range n.phis.Of(n.parts[id].phis) {
		n.written = append(n.written, dag.Phi{Result: phi.result, Inputs: n.inputsOf(id, phi)})
	}
	n.SetPhis(n.written...)
}

func (n *nester) writeBody(id partID) {
	source := n.parts[id].source
	b, condition := &n.In.Blocks[source], n.ends[source].condition
	for node := b.First; node < b.End; node++ {
		switch def := &n.In.Nodes()[node]; {
		case def.Op.IsLeaf():
		case isBranch(def):
			n.skip(node)
		case node.Value(0) == condition && n.isOwnCompare(condition):
		case def.Op == dag.CopyFromReg && !n.readsAsBefore(def, id):
			n.writeRead(node, id)
		case def.Op == n.masks.Ops.EndProgram && n.parts[id].kind != leaves:
			n.At(node)
			n.Refuse("it would end all the lanes of the wave; return instead")
			fallthrough
		default:
			n.Keep(node)
		}
	}
}

func (n *nester) readsAsBefore(read *dag.Node, id partID) bool {
	reg := rewrite.Register(n.In, read)
	return !reg.IsVirtual() || n.isInPlace(reg, id) && n.Regs[reg].Divergent == n.In.Regs[reg].Divergent
}

// writeRead replaces a CopyFromReg.
func (n *nester) writeRead(node dag.NodeID, id partID) {
	n.At(node)
	read := n.In.Node(node)
	v := n.make(id, n.reaching(rewrite.Register(n.In, read), id), read.Types[0])
	if n.Def(v).Divergent() && !read.Divergent() {
		v = n.masks.FirstLane(v)
	}
	n.Replace(node, v)
	n.Define(node.Value(1), n.Value(n.In.Operand(read, 0)))
	n.Define(node.Value(2), n.Entry().Node().Value(1))
}

// make returns an operand as a value of the open block.
func (n *nester) make(id partID, o operand, t dag.Type) dag.Value {
	switch o.kind {
	case inRegister:
		return n.Cast(n.Read(o.reg), t)
	case eitherRegister:
		return n.Op(dag.Select, t, n.condition(id, id, true), n.Cast(n.Read(o.reg), t), n.Cast(n.Read(o.other), t))
	case constant:
		return n.Int(t, int64(o.places[0]))
	case choice:
		taken, other := n.Int(t, int64(o.places[0])), n.Int(t, int64(o.places[1]))
		return n.Op(dag.Select, t, n.condition(id, o.decider, true), taken, other)
	}
	return n.Leaf(dag.Undef, t, 0)
}

// isOwnCompare reports whether a branch's condition is a compare that nothing else uses. It is written
// only where it is needed, as it is or inverted.
func (n *nester) isOwnCompare(condition dag.Value) bool {
	def := n.In.Def(condition)
	return def.Op == dag.SetCC && def.Uses(0) == 1
}

// condition returns, in the open block, whether the condition of a part's source is as wanted.
func (n *nester) condition(id, decider partID, wanted bool) dag.Value {
	var v dag.Value
	switch source := n.ends[n.parts[decider].source].condition; {
	case id != decider:
		v = n.Read(n.parts[decider].condition)
	case !n.isOwnCompare(source):
		v = n.Value(source)
	default:
		operands := n.In.Operands(n.In.Def(source))
		code := n.In.Def(operands[2]).Op
		if !wanted {
			code = rewrite.Inverse(code, n.In.Type(operands[0]))
		}
		return n.Copy(source.Node(), n.Value(operands[0]), n.Value(operands[1]), n.Leaf(code, dag.Chain, 0)).Value(0)
	}
	if !wanted {
		return n.With(dag.Xor, v, -1)
	}
	return v
}

// test returns whether each lane's being bound for the place that a guard or a latch tests is as wanted.
func (n *nester) test(id partID, wanted bool) dag.Value {
	p := &n.parts[id]
	if p.bound.kind == choice {
		return n.condition(id, p.bound.decider, wanted == (p.bound.places[0] == p.tested))
	}
	code := dag.SetEQ
	if !wanted {
		code = dag.SetNE
	}
	return n.Compare(n.make(id, p.bound, dag.I32), code, n.Int(dag.I32, int64(p.tested)))
}

func (n *nester) writeEnd(id partID) {
	p := &n.parts[id]
	edges := evenEdges(p.successors[0], p.successors[1])
	switch p.kind {
	case jumps:
		n.jump(p.successors[0])
	case branches:
		for i, edge := range n.ends[p.source].edges {
			edges[i].Probability = edge.Probability
		}
		n.branch(n.condition(id, id, true), edges)
	case guards:
		if p.flips != none {
			n.masks.Else(n.parts[p.flips].waiting, p.waiting, p.successors[1])
		} else {
			n.masks.If(n.test(id, true), p.waiting, p.successors[1])
		}
		n.fork(edges, 0)
	case repeats:
		n.masks.Loop(n.test(id, false), p.waitedBefore, p.waiting, p.successors[0])
		edges[0].Probability, edges[1].Probability = rewrite.RoundAgain, rewrite.Always-rewrite.RoundAgain
		n.fork(edges, 1)
	}
}
