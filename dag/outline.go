package dag

import (
	"github.com/gcn-isel/gcn-isel/internal/flow"
	"github.com/gcn-isel/gcn-isel/internal/inlineasm"
	"github.com/gcn-isel/gcn-isel/internal/reuse"
)

// outline is a function seen from above: its flow graph, and where its virtual registers are
// written and read. The checker and the divergence analysis share it.
type outline struct {
	f             *Function
	flow          flow.Graph[BlockID]
	reads, writes []registerCopy
	inAssembly    []registerCopy       // the inputs and outputs of inline assembly
	definitions   []registerDefinition // by Reg; the first, if there are several
}

// registerCopy is a node that reads or writes a virtual register.
type registerCopy struct {
	reg   Reg
	block BlockID
	node  NodeID
}

type registerDefinition struct {
	count int32
	block BlockID
	node  NodeID // NoNode for a phi, a parameter or a live-in, which come before the block's nodes
	phi   int32  // counted from 1 in the block; 0 for none
}

// survey fills in the outline of a function whose nodes have the right operands.
func (o *outline) survey(f *Function) {
	o.f, o.reads, o.writes, o.inAssembly = f, o.reads[:0], o.writes[:0], o.inAssembly[:0]
	o.definitions = reuse.Filled(o.definitions, len(f.Regs), registerDefinition{node: NoNode})
	for _, param := range f.Params {
		o.define(param.Reg, 0, NoNode)
	}
	for _, in := range f.LiveIns {
		if in.Virtual != NoReg {
			o.define(in.Virtual, 0, NoNode)
		}
	}
	o.flow.Reset(len(f.Blocks))
	for i := range f.Blocks {
		o.surveyBlock(BlockID(i))
	}
	o.flow.Analyze()
}

func (o *outline) surveyBlock(id BlockID) {
	b := &o.f.Blocks[id]
	for _, edge := range b.Successors {
		o.flow.AddEdge(id, edge.To)
	}
	for i := range b.Phis {
		if r := b.Phis[i].Result; !o.isDefined(r) {
			o.definitions[r].phi = int32(i + 1)
		}
		o.define(b.Phis[i].Result, id, NoNode)
	}
	nodes := o.f.own.nodes[:b.End]
	for at := nextCopy(nodes, b.First); at < b.End; at = nextCopy(nodes, at+1) {
		n, place := &nodes[at], registerCopy{block: id, node: at}
		if n.Op == InlineAsm {
			o.surveyAssembly(n, place)
			continue
		}
		switch place.reg = o.f.copiedRegister(n); {
		case !place.reg.IsVirtual():
		case n.Op == CopyFromReg:
			o.reads = append(o.reads, place)
		default:
			o.writes = append(o.writes, place)
			o.define(place.reg, id, at)
		}
	}
}

// nextCopy returns the first node from an id on that names registers, or the end of the nodes.
func nextCopy(nodes []Node, from NodeID) NodeID {
	for at := uint(from); at < uint(len(nodes)); at++ {
		if op := nodes[at].Op; op == CopyFromReg || op == CopyToReg || op == InlineAsm {
			return NodeID(at)
		}
	}
	return NodeID(len(nodes))
}

func (o *outline) surveyAssembly(n *Node, place registerCopy) {
	for group, members := range inlineasm.Groups(o.f.Operands(n), o.f.Constant) {
		for _, v := range members {
			leaf := o.f.Def(v)
			if place.reg = Reg(leaf.Bits()); leaf.Op != Register || !place.reg.IsVirtual() {
				continue
			}
			if o.inAssembly = append(o.inAssembly, place); group.IsOutput() {
				o.define(place.reg, place.block, place.node)
			}
		}
	}
}

func (o *outline) define(r Reg, block BlockID, node NodeID) {
	definition := &o.definitions[r]
	if definition.count++; definition.count == 1 {
		definition.block, definition.node = block, node
	}
}

func (o *outline) isDefined(r Reg) bool { return o.definitions[r].count > 0 }

// written returns the node whose value a CopyToReg gives a register, or nil.
func (o *outline) written(r Reg) *Node {
	if id := o.definitions[r].node; id != NoNode && o.f.own.nodes[id].Op == CopyToReg {
		return o.f.own.operandNode(&o.f.own.nodes[id], 2)
	}
	return nil
}

// copiedFrom returns the virtual register of which r is a plain copy, or else r.
func (o *outline) copiedFrom(r Reg) Reg {
	if n := o.written(r); n != nil && n.Op == CopyFromReg && o.f.copiedRegister(n).IsVirtual() {
		return o.f.copiedRegister(n)
	}
	return r
}

// phiOf returns the phi that defines a register, or nil.
func (o *outline) phiOf(r Reg) *Phi {
	if definition := o.definitions[r]; definition.phi > 0 {
		return &o.f.Blocks[definition.block].Phis[definition.phi-1]
	}
	return nil
}

// spreadTypes gives the registers that only phis name the types of those that they are joined to.
func (a *analysis) spreadTypes(f *Function) {
	joined, pending := &a.feeds, a.regs[:0]
	joined.reset(len(f.Regs))
	for i := range f.Blocks {
		for _, phi := range f.Blocks[i].Phis {
			for _, in := range phi.Inputs {
				for _, pair := range [...][2]Reg{{in.Reg, phi.Result}, {phi.Result, in.Reg}} {
					if from, to := pair[0], pair[1]; f.Regs[to].Type == NoType {
						joined.add(int32(from), int32(to))
						pending = append(pending, from)
					}
				}
			}
		}
	}
	for len(pending) > 0 {
		from := pop(&pending)
		if f.Regs[from].Type == NoType {
			continue
		}
		for to := range joined.from(int32(from)) {
			if f.Regs[to].Type == NoType {
				f.Regs[to].Type, pending = f.Regs[from].Type, append(pending, Reg(to))
			}
		}
		joined.heads[from] = noLink
	}
	a.regs = pending
}
