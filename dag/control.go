package dag

import (
	"sort"

	"github.com/gcn-isel/gcn-isel/internal/flow"
)

// A block ends in this order, and each part is optional: a conditional branch, the copy of that
// branch's result to a register, and a br. Or it ends in a return. Only leaves and token factors
// stand among these. With neither br nor return, control goes on to the next block if that is a successor.

const noBlock BlockID = flow.None

// Branch returns the conditional branch that ends a block of a checked function, or NoNode.
func (f *Function) Branch(b *Block) NodeID {
	if len(b.Successors) == 0 {
		return NoNode
	}
	for id := b.End - 1; id >= b.First; id-- {
		switch n := f.Node(id); {
		case n.Op.IsLeaf() || n.Op == Br || n.Op == TokenFactor || n.Op == CopyToReg:
		case f.branchTarget(n) != noBlock:
			return id
		default:
			return NoNode
		}
	}
	return NoNode
}

// DivergentBranch returns the first brcond whose condition may differ between lanes, or NoNode.
// A wave cannot take such a branch as it stands.
func (f *Function) DivergentBranch() NodeID {
	for i := range f.Blocks {
		if id := f.Branch(&f.Blocks[i]); id != NoNode && f.Node(id).Op == BrCond && f.Node(id).Divergent() {
			return id
		}
	}
	return NoNode
}

// branchTarget returns the block that an inner node may jump to, or noBlock.
func (f *Function) branchTarget(n *Node) BlockID {
	for i := n.NumOperands() - 1; i > 0; i-- {
		v := f.Operand(n, i)
		if def := f.Def(v); def.Op == BasicBlock {
			return BlockID(def.Bits())
		} else if f.Type(v) != Glue {
			break
		}
	}
	return noBlock
}

// isTerminator reports whether a node is a branch or a return.
func (f *Function) isTerminator(n *Node) bool {
	return n.Op == Br || n.Op == BrCond || n.Op >= FirstTargetOp && f.isTargetTerminator(n)
}

func (f *Function) isTargetTerminator(n *Node) bool {
	return n.HasChain() && (f.Ops.Role(n.Op)&Returns != 0 || f.branchTarget(n) != noBlock)
}

// returns reports whether a block ends in a return.
func (f *Function) returns(b *Block) bool {
	for id := b.End - 1; id >= b.First; id-- {
		if op := f.Node(id).Op; op != TokenFactor {
			return f.Ops.Role(op)&Returns != 0
		}
	}
	return false
}

func (f *Function) blockOf(id NodeID) BlockID {
	return BlockID(sort.Search(len(f.Blocks), func(i int) bool { return f.Blocks[i].End > id }))
}

// copiedRegister returns the register of a well-formed CopyFromReg or CopyToReg, and else NoReg.
func (f *Function) copiedRegister(n *Node) Reg {
	if n.Op != CopyFromReg && n.Op != CopyToReg {
		return NoReg
	}
	return Reg(f.Def(f.Operand(n, 1)).Bits())
}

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
}

// survey fills in the outline of a function whose nodes have the right operands.
func (o *outline) survey(f *Function) {
	o.f, o.reads, o.writes, o.inAssembly = f, o.reads[:0], o.writes[:0], o.inAssembly[:0]
	o.definitions = filled(o.definitions, len(f.Regs), registerDefinition{node: NoNode})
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
		o.define(b.Phis[i].Result, id, NoNode)
	}
	nodes := o.f.Nodes()[b.First:b.End]
	for i := range nodes {
		n := &nodes[i]
		switch place := (registerCopy{block: id, node: b.First + NodeID(i)}); n.Op {
		case CopyFromReg:
			if place.reg = o.f.copiedRegister(n); place.reg.IsVirtual() {
				o.reads = append(o.reads, place)
			}
		case CopyToReg:
			if place.reg = o.f.copiedRegister(n); place.reg.IsVirtual() {
				o.writes = append(o.writes, place)
				o.define(place.reg, id, place.node)
			}
		case InlineAsm:
			o.surveyAssembly(n, place)
		}
	}
}

func (o *outline) surveyAssembly(n *Node, place registerCopy) {
	for group := range o.f.AsmGroups(n) {
		for _, v := range group.Operands {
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
	if id := o.definitions[r].node; id != NoNode && o.f.Node(id).Op == CopyToReg {
		return o.f.Def(o.f.Operand(o.f.Node(id), 2))
	}
	return nil
}
