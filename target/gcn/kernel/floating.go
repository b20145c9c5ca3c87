package kernel

import (
	"github.com/gcn-isel/gcn-isel/dag"
	"github.com/gcn-isel/gcn-isel/target/gcn/internal/chip"
)

// This file picks the nodes that are of more use beside their users than in a register: the parts of an
// address that an instruction can take whole, and those that cost nothing.

// globalForms is what the processor's instructions for global memory can do with an address.
type globalForms struct {
	hasScalarBase bool
	reach         int64 // a power of two: the offset field takes what is less, and 0 if there is none
}

func (b *Builder) globalForms() globalForms {
	switch {
	case !b.has("flat-global-insts"):
		return globalForms{}
	case b.has("gfx12-insts"):
		return globalForms{true, 1 << 23}
	case b.has("gfx10-insts") && !b.has("gfx11-insts"):
		return globalForms{true, 1 << 11}
	}
	return globalForms{true, 1 << 12}
}

func (b *Builder) markFloating() {
	forms := b.globalForms()
	b.shared.reset(0) // from here on it has only floating nodes, which any place can use
	for at := range b.reached {
		for id := b.blocks[at].first; id != dag.NoNode; id = b.nodes[id].next {
			switch n, v := b.g.Node(id), id.Value(0); {
			case n.Op == dag.SetCC && !b.isMarked(v, perLane) && b.g.Type(b.g.Operand(n, 0)) == dag.I32:
				// A scalar compare is cheaper to repeat than its condition code is to keep.
				b.floatIfShallow(v)
			case n.Op == dag.Store || n.Op == dag.AtomicStore:
				b.shapeAddress(id, 1, forms)
			case n.Flags&dag.HasMemory != 0 && n.Op < dag.FirstTargetOp:
				b.shapeAddress(id, 0, forms)
			}
		}
	}
}

// floatIfShallow makes a node float, unless that would let a long chain be computed again at each use.
func (b *Builder) floatIfShallow(v dag.Value) {
	const deepest = 3
	if b.floatingDepth(v, deepest) < deepest {
		b.info(v).marks |= floating
	}
}

// floatingDepth returns how many levels of floating nodes lie below v, up to most.
func (b *Builder) floatingDepth(v dag.Value, most int) (depth int) {
	for _, operand := range b.g.Operands(b.g.Def(v)) {
		if b.isMarked(operand, floating) && b.g.Def(operand).NumOperands() > 0 && most > 0 {
			depth = max(depth, 1+b.floatingDepth(operand, most-1))
		}
	}
	return depth
}

// shapeAddress deals with the operand of an access that is its address.
func (b *Builder) shapeAddress(access dag.NodeID, operand int, forms globalForms) {
	address := b.g.Operand(b.g.Node(access), operand)
	base, offset, hasOffset := b.constantOperand(address, dag.Add)
	if !hasOffset {
		base = address
	}
	scalarBase, laneOffset := b.scalarBaseOf(base)
	if scalarBase != dag.NoValue && forms.hasScalarBase {
		b.floatIfShallow(laneOffset)
		b.floatIfShallow(base)
	}
	isGlobal := b.g.MemOperand(b.g.Node(access)).Space == chip.Global
	switch isFar := offset >= forms.reach || offset < -forms.reach; {
	case !hasOffset:
	case isFar && isGlobal && forms.reach > 0 && b.isMarked(base, perLane):
		address = b.withNearOffset(address, forms.reach)
		b.g.Operands(b.g.Node(access))[operand] = address
	default:
		b.floatIfShallow(address)
	}
}

// scalarBaseOf takes apart the sum of a uniform address and an i32 of each lane's own, or returns NoValue.
func (b *Builder) scalarBaseOf(address dag.Value) (base, offset dag.Value) {
	if sum := b.g.Def(address); sum.Op == dag.Add {
		for side, offset := range b.g.Operands(sum) {
			n, base := b.g.Def(offset), b.g.Operand(sum, 1-side)
			isLaneOffset := n.Op == dag.ZeroExtend && b.isMarked(offset, perLane) &&
				b.g.Type(b.g.Operand(n, 0)) == dag.I32
			if isLaneOffset && !b.isMarked(base, perLane) {
				return base, offset
			}
		}
	}
	return dag.NoValue, dag.NoValue
}

// withNearOffset returns an address whose constant part is below reach. The rest of that goes to its base,
// in the scalar unit if it can. Neighbouring accesses share that base, and so can be merged.
func (b *Builder) withNearOffset(address dag.Value, reach int64) dag.Value {
	base, offset, _ := b.constantOperand(address, dag.Add)
	flags := b.g.Def(address).Flags
	if offset < 0 {
		flags = 0
	}
	add := func(x, y dag.Value) dag.Value { return b.share(typed(dag.Add, dag.I64, flags), 0, floating, x, y) }
	far := b.constant(dag.I64, offset&-reach)
	if scalarBase, laneOffset := b.scalarBaseOf(base); scalarBase != dag.NoValue {
		flags &= b.g.Def(base).Flags
		base = add(add(scalarBase, far), laneOffset)
	} else {
		base = add(base, far)
	}
	if near := offset & (reach - 1); near != 0 {
		return add(base, b.constant(dag.I64, near))
	}
	return base
}
