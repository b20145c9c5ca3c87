package kernel

import (
	"math"
	"math/bits"
	"slices"

	"github.com/gcn-isel/gcn-isel/dag"
	"github.com/gcn-isel/gcn-isel/internal/flow"
	"github.com/gcn-isel/gcn-isel/internal/reuse"
)

// This file adds nodes to the builder's graph, and shares the equal ones.

// The operations that only the builder's graph has.
const (
	opParam    dag.Op = math.MaxUint16 - iota // of a block
	opVariable                                // what a variable holds at the start of the node's block
	opRegister                                // its detail is a dag.Reg that is set on entry
	opIndex                                   // of a pointer and an index; its detail is the stride
	opCall                                    // of a target and words; its detail counts the words of the result
	opResult                                  // of a call; its detail says which word
)

type nodeInfo struct {
	block    blockID
	next     dag.NodeID // in its block
	control  controlID  // in which it was made
	epoch    int32
	position int32 // of a parameter, among those of its block
	marks    nodeMarks
	space    Space // of a parameter that the user declared
	// bound is the greatest value of a node that known bits cannot look into, plus one; 0 if unknown.
	bound uint32

	// The rest is for Finish.
	replacement dag.Value
	uses        int32
	// reg carries it to other blocks, and outerReg to those outside its loop.
	reg, outerReg dag.Reg
	emitted       dag.Value // its value in the result, if emittedIn is the block being written
	emittedIn     blockID
	plannedIn     blockID // the latest block that has been found to read it
}

type nodeMarks uint8

const (
	effect   nodeMarks = 1 << iota // it stays even if unused, and is ordered against all accesses
	clobbers                       // after it, global memory may have changed
	anchored                       // it must not run where it would not have
	fleeting                       // it depends on memory or on the active lanes, so only its epoch shares it
	floating                       // each block that uses it computes it afresh
	// perLane says that it comes from a value of each lane's own. That only steers choices between
	// equal forms: dag's analysis decides what diverges.
	perLane
)

func (b *Builder) info(v dag.Value) *nodeInfo { return &b.nodes[v.Node()] }

func (b *Builder) isMarked(v dag.Value, marks nodeMarks) bool { return b.info(v).marks&marks != 0 }

func (b *Builder) newInfo(marks nodeMarks) {
	if len(b.nodes) == cap(b.nodes) {
		const fewest = 256
		b.nodes = reuse.WithRoom(b.nodes, fewest)
		b.g.Grow(cap(b.nodes) - len(b.nodes))
	}
	b.nodes = append(b.nodes, nodeInfo{
		marks: marks, replacement: dag.NoValue, reg: dag.NoReg, outerReg: dag.NoReg,
		emittedIn: flow.None, plannedIn: flow.None,
	})
}

// typed returns a node with one result. One with no value has the type Chain.
func typed(op dag.Op, t dag.Type, flags dag.Flags) dag.Node {
	return dag.Node{Op: op, Flags: flags, Types: dag.Types{t}}
}

// add adds a node that is never shared.
func (b *Builder) add(n dag.Node, detail uint32, marks nodeMarks, operands ...dag.Value) dag.Value {
	b.newInfo(marks)
	v := b.g.AddNode(n, detail, operands...).Value(0)
	b.place(v, operands)
	return v
}

// place puts a node at the end of the current block, or of an earlier one that serves as well.
func (b *Builder) place(v dag.Value, operands []dag.Value) {
	info, at := b.info(v), b.blocks[b.current].home
	for _, operand := range operands {
		info.marks |= b.info(operand).marks & perLane
	}
	if op := b.g.Def(v).Op; op >= dag.FirstTargetOp && op < opResult {
		if properties := b.g.Ops.Info(op).Properties; properties&dag.AlwaysUniform != 0 {
			info.marks &^= perLane
		} else if properties&dag.AlwaysDivergent != 0 {
			info.marks |= perLane
		}
	}
	switch {
	case info.marks&floating != 0:
		info.block, info.control = entry, 0
		return
	case info.marks&effect != 0:
		b.epoch++
	case b.isFinishing && info.marks&anchored == 0:
		at = b.outsideLoops(at, operands)
	}
	info.block, info.control, info.epoch = at, b.control, b.epoch
	b.appendNode(at, v.Node())
}

func (b *Builder) appendNode(at blockID, id dag.NodeID) {
	bl := &b.blocks[at]
	if bl.first == dag.NoNode {
		bl.first = id
	} else {
		b.nodes[bl.last].next = id
	}
	bl.last, b.nodes[id].next = id, dag.NoNode
}

// pure returns a node with no side effect: an equal one that is available, or else a new one.
func (b *Builder) pure(op dag.Op, t dag.Type, flags dag.Flags, operands ...dag.Value) dag.Value {
	return b.share(typed(op, t, flags), 0, 0, operands...)
}

func (b *Builder) share(n dag.Node, detail uint32, marks nodeMarks, operands ...dag.Value) dag.Value {
	slot := b.findEqual(&n, int64(detail), operands)
	if *slot == dag.NoValue || !b.isAvailable(*slot) {
		*slot = b.add(n, detail, marks, operands...)
	}
	return *slot
}

// isAvailable reports whether the current block is known to have a node's value.
func (b *Builder) isAvailable(v dag.Value) bool {
	switch info := b.info(v); {
	case info.marks&fleeting != 0:
		return info.epoch == b.epoch && info.block == b.blocks[b.current].home
	case b.isFinishing:
		return b.graph.Dominates(info.block, b.current)
	case b.isFree:
		return info.block == entry || info.block == b.current
	}
	return b.inScope(v)
}

func (b *Builder) inScope(v dag.Value) bool { return b.controls[b.info(v).control].isOpen }

// leaf returns a leaf, which is available everywhere.
func (b *Builder) leaf(op dag.Op, t dag.Type, bits int64) dag.Value {
	n := typed(op, t, 0)
	slot := b.findEqual(&n, bits, nil)
	if *slot == dag.NoValue {
		b.newInfo(floating)
		*slot = b.g.AddLeaf(op, t, bits)
	}
	return *slot
}

// constant returns an integer constant, cut to the width of the scalar type t.
func (b *Builder) constant(t dag.Type, n int64) dag.Value {
	spare := max(64-t.Bits(), 0)
	return b.leaf(dag.Constant, t, n<<spare>>spare)
}

func (b *Builder) immediate(t dag.Type, n int64) dag.Value { return b.leaf(dag.TargetConstant, t, n) }

// intOf returns the value of an integer constant of up to 64 bits, sign-extended.
func (b *Builder) intOf(v dag.Value) (n int64, ok bool) {
	def := b.g.Def(v)
	return def.Bits(), def.Op == dag.Constant && def.Types[0] != dag.I128
}

// nodeTable is a hash table of nodes, with open addressing.
type nodeTable struct {
	slots []dag.Value
	used  int // at most
}

const fewestSlots = 128

func (t *nodeTable) reset() { t.resize(fewestSlots) }

func (t *nodeTable) resize(slots int) {
	t.slots, t.used = reuse.Resized(t.slots, slots), 0
	for i := range t.slots {
		t.slots[i] = dag.NoValue
	}
}

// contents returns what, with its operation, flags and type, makes up a node.
func (b *Builder) contents(n *dag.Node) (detail int64, operands []dag.Value) {
	if n.Op.IsLeaf() {
		return n.Bits(), nil
	}
	return int64(n.Detail()), b.g.Operands(n)
}

// findEqual returns the slot that holds an equal node, or else the empty one for such a node.
func (b *Builder) findEqual(n *dag.Node, detail int64, operands []dag.Value) *dag.Value {
	t := &b.shared
	if 2*t.used > len(t.slots) {
		b.growTable()
	}
	const golden = 0x9e3779b97f4a7c15
	hash := (uint64(n.Op)<<8 | uint64(n.Types[0])) * golden
	if n.Flags&dag.HasMemory == 0 {
		hash = (hash ^ uint64(detail)) * golden
	}
	for _, v := range operands {
		hash = (bits.RotateLeft64(hash, 29) ^ uint64(v)) * golden
	}
	for at := int(hash >> 32); ; at++ {
		slot := &t.slots[at&(len(t.slots)-1)]
		if *slot == dag.NoValue {
			t.used++
			return slot
		}
		if b.isEqual(b.g.Def(*slot), n, detail, operands) {
			return slot
		}
	}
}

func (b *Builder) isEqual(old, n *dag.Node, detail int64, operands []dag.Value) bool {
	if old.Op != n.Op || old.Types != n.Types || old.Flags != n.Flags {
		return false
	}
	oldDetail, oldOperands := b.contents(old)
	if !slices.Equal(oldOperands, operands) {
		return false
	}
	return oldDetail == detail || n.Flags&dag.HasMemory != 0 && b.g.Memory[oldDetail] == b.g.Memory[detail]
}

func (b *Builder) growTable() {
	b.refillTable(4*len(b.shared.slots), func(*dag.Node) bool { return true })
}

// refillTable gives the table a new size, and keeps the nodes that keep accepts.
func (b *Builder) refillTable(slots int, keep func(*dag.Node) bool) {
	kept := b.pending[:0]
	for _, v := range b.shared.slots {
		if v != dag.NoValue && keep(b.g.Def(v)) {
			kept = append(kept, v)
		}
	}
	b.shared.resize(slots)
	for _, v := range kept {
		detail, operands := b.contents(b.g.Def(v))
		*b.findEqual(b.g.Def(v), detail, operands) = v
	}
	b.pending = kept
}

func (b *Builder) known(v dag.Value) dag.KnownBits { return b.g.KnownBits(v, 0, b.knownOfSource) }

func (b *Builder) knownOfSource(_ *dag.Function, v dag.Value, _ int) dag.KnownBits {
	if bound := b.info(v).bound; bound != 0 {
		return dag.KnownAtMost(uint64(bound-1), b.g.Type(v).Bits())
	}
	return dag.KnownBits{}
}

// greatest returns a number that an unsigned integer does not exceed, or all ones for a vector.
func (b *Builder) greatest(v dag.Value) uint64 {
	t := b.g.Type(v)
	if t.IsVector() || t.Bits() > 64 {
		return math.MaxUint64
	}
	if bound := b.info(v).bound; bound != 0 {
		return uint64(bound - 1)
	}
	return b.known(v).Max(t.Bits())
}

// limit notes that a node with no operands to learn from never exceeds greatest.
func (b *Builder) limit(v dag.Value, greatest uint64) {
	if greatest < math.MaxUint32 && isScalarInt(b.g.Type(v)) {
		b.info(v).bound = uint32(greatest) + 1
	}
}

func ones(width int) uint64 { return math.MaxUint64 >> max(64-width, 0) }

func log2(n uint64) (shift int64, isPower bool) {
	return int64(bits.TrailingZeros64(n)), bits.OnesCount64(n) == 1
}
