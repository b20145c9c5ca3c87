package kernel

import (
	"math"
	"math/bits"

	"github.com/gcn-isel/gcn-isel/dag"
	"github.com/gcn-isel/gcn-isel/internal/flow"
	"github.com/gcn-isel/gcn-isel/internal/knownbits"
	"github.com/gcn-isel/gcn-isel/internal/reuse"
)

// This file adds nodes to the builder's graph.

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
	madeIn   blockID    // its block before Finish moved it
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
	perWave // it is uniform, whatever its operands
)

func (b *Builder) info(v dag.Value) *nodeInfo { return &b.nodes[v.Node()] }

func (b *Builder) isMarked(v dag.Value, marks nodeMarks) bool { return b.info(v).marks&marks != 0 }

func (b *Builder) newInfo(marks nodeMarks) {
	if len(b.nodes) == cap(b.nodes) {
		const fewest = 256
		b.nodes = reuse.WithRoom(b.nodes, fewest)
		b.g.Grow(cap(b.nodes) - len(b.nodes))
	}
	b.nodes = b.nodes[:len(b.nodes)+1]
	b.nodes[len(b.nodes)-1] = nodeInfo{
		marks: marks, replacement: dag.NoValue, reg: dag.NoReg, outerReg: dag.NoReg,
		emittedIn: flow.None, plannedIn: flow.None,
	}
}

// typed returns a node with one result. One with no value has the type Chain.
func typed(op dag.Op, t dag.Type, flags dag.Flags) dag.Node {
	return dag.Node{Op: op, Flags: flags, Types: dag.Types{t}}
}

// add adds a node that is never shared.
func (b *Builder) add(n dag.Node, detail uint32, marks nodeMarks, operands ...dag.Value) dag.Value {
	b.newInfo(marks)
	v := b.g.AddNode(n, detail, operands...).Value(0)
	if n.Op >= dag.FirstTargetOp && n.Op < opResult {
		b.noteLanesOf(v, n.Op)
	}
	b.place(v, operands)
	return v
}

// noteLanesOf marks a node whose operation decides whether lanes can have different results.
func (b *Builder) noteLanesOf(v dag.Value, op dag.Op) {
	switch info, properties := b.info(v), b.g.Ops.Info(op).Properties; {
	case properties&dag.AlwaysUniform != 0:
		info.marks = info.marks&^perLane | perWave
	case properties&dag.AlwaysDivergent != 0:
		info.marks |= perLane
	}
}

// place puts a node at the end of the current block, or of an earlier one that serves as well.
func (b *Builder) place(v dag.Value, operands []dag.Value) {
	info, at := b.info(v), b.blocks[b.current].home
	if !b.isFinishing && info.marks&floating == 0 {
		info.madeIn = at
	}
	if info.marks&perWave == 0 {
		for _, operand := range operands {
			info.marks |= b.info(operand).marks & perLane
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
	slot := b.shared.find(&b.g, &n, int64(detail), operands)
	if slot.isEmpty() || !b.isAvailable(slot.value()) {
		slot.set(b.add(n, detail, marks, operands...))
	}
	return slot.value()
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
	slot := b.leaves.find(&b.g, &n, bits, nil)
	if slot.isEmpty() {
		b.newInfo(floating)
		slot.set(b.g.AddLeaf(op, t, bits))
	}
	return slot.value()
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

func (b *Builder) known(v dag.Value) knownbits.Bits {
	return knownbits.Of(&b.g, v, 0, b.knownOfSource)
}

func (w *workspace) knownFromBound(f *dag.Function, v dag.Value, _ int) knownbits.Bits {
	if bound := w.nodes[v.Node()].bound; bound != 0 {
		return knownbits.AtMost(uint64(bound-1), f.Type(v).Bits())
	}
	return knownbits.Bits{}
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

func log2(n uint64) (shift int64, isPower bool) {
	return int64(bits.TrailingZeros64(n)), bits.OnesCount64(n) == 1
}
