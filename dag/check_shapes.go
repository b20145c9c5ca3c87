package dag

import "github.com/gcn-isel/gcn-isel/internal/intbits"

// The checker remembers the shapes of the nodes that have passed, and most nodes then cost one look-up.
// That is a tenth of what checkInner costs, and is what the packing of a shape into two words buys.

// shape is all that checkInner looks at in most nodes.
type shape struct {
	operation uint64 // the number of operands, the Op and the result types
	operands  uint64 // for each, its Op if it is a leaf, and its type
}

const (
	shapeOperands = 4 // as many as fit
	shapeSlotBits = 10
)

type passedShape struct {
	shape
	access uint64 // 0 for a node with no memory operand
	part   flowPart
}

// flowPart says which checks of control flow concern a node.
type flowPart uint8

const (
	endsBlock flowPart = 1 << iota
	takesMask
)

func (n *Node) operationOfShape() uint64 {
	types := uint32(n.Types[0]) | uint32(n.Types[1])<<8 | uint32(n.Types[2])<<16 | uint32(n.Types[3])<<24
	return uint64(types)<<32 | uint64(n.numOperands)<<16 | uint64(n.Op)
}

func operandsOfShape(nodes []Node, operands []Value) (shapes uint64) {
	for _, v := range operands {
		def := &nodes[uint32(v)/MaxResults]
		op := uint64(def.Op)
		ifLeaf := (op - uint64(EntryToken)) >> 56 // a mask, as a branch here could not be predicted
		shapes = shapes<<16 | op&ifLeaf<<8 | uint64(def.Types[v&3])
	}
	return shapes
}

// accessShape is all that checkMemory looks at, and is not 0.
func (m *MemOperand) accessShape() uint64 {
	kind := uint64(m.Flags&(Reads|Writes))<<1 | 1 | uint64(m.Extension&7)<<3
	return uint64(m.Bits)<<32 | uint64(m.Space)<<24 | uint64(m.Type)<<16 | uint64(m.Ordering)<<8 | kind
}

func (key shape) slot(access uint64) uint64 {
	return (key.operation*intbits.Golden + key.operands + access) * intbits.Golden >> (64 - shapeSlotBits)
}

// skipPlain returns the first node from id on that needs more than a look at its shape, or end.
func (c *checker) skipPlain(id, end NodeID) NodeID {
	own := &c.f.own
	nodes := own.nodes[:end]
	for at := uint(id); at < uint(len(nodes)); at++ {
		switch n := &nodes[at]; {
		case !n.Op.IsLeaf():
			key := shape{n.operationOfShape(), operandsOfShape(nodes, own.operands[n.first:][:n.numOperands])}
			passed := &c.passed[key.slot(0)]
			if passed.shape != key || passed.access != 0 || passed.part != 0 || n.Flags&HasMemory != 0 {
				return NodeID(at)
			}
		case n.Op == Register: // it is mostly virtual, and has the very type of its first use
			if r := n.Bits(); !inRange(r, c.f.Regs) || c.f.Regs[r].Type != n.Types[0] || !n.Types[0].IsValue() {
				return NodeID(at)
			}
		case n.Op == BasicBlock || !n.hasLeafType():
			return NodeID(at)
		}
	}
	return end
}

// checkShape checks an inner node, unless one of its shape has passed.
func (c *checker) checkShape(id NodeID, n *Node) (part flowPart, err *Error) {
	f := c.f
	key := shape{n.operationOfShape(), operandsOfShape(f.own.nodes, f.Operands(n))}
	var access uint64
	if m := f.MemOperand(n); m != nil {
		access = m.accessShape()
	}
	passed := &c.passed[key.slot(access)]
	if passed.shape == key && passed.access == access {
		return passed.part, nil
	}
	if err := c.checkInner(id, n); err != nil {
		return 0, err
	}
	if f.isTerminator(n) {
		part |= endsBlock
	}
	if f.Ops.Role(n.Op)&TakesMask != 0 {
		part |= takesMask
	}
	isKnown := f.info(n.Op) != nil // the number of an unknown operation means another in the next function
	if isKnown && n.numOperands <= shapeOperands && !looksAtDetails(n.Op) {
		*passed = passedShape{key, access, part}
	}
	return part, nil
}
