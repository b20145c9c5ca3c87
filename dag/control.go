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
	return Reg(f.own.operandNode(n, 1).detail)
}
