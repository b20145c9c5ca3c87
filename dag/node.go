package dag

import "math"

// NodeID is a node's index in its [Graph].
type NodeID int32

// NoNode stands for the absence of a node.
const NoNode NodeID = -1

// Value is one result of a node.
type Value int32

// MaxResults is the most results that a node has, counting its chain and glue.
const MaxResults = 4

// NoValue stands for the absence of a value.
const NoValue Value = -1

// Value returns the node's result with the given index.
func (id NodeID) Value(result int) Value { return Value(id)<<2 | Value(result) }

// Node returns the node that gives v.
func (v Value) Node() NodeID { return NodeID(v >> 2) }

// Result returns which of its node's results v is.
func (v Value) Result() int { return int(v & 3) }

// Flags are a node's arithmetic guarantees and its divergence.
type Flags uint32

// The flags, named as in LLVM's dumps.
const (
	NoUnsignedWrap  Flags = 1 << iota // nuw
	NoSignedWrap                      // nsw
	Exact                             // exact
	Disjoint                          // disjoint
	NonNeg                            // nneg
	SameSign                          // samesign
	InBounds                          // inbounds
	NoNaNs                            // nnan
	NoInfs                            // ninf
	NoSignedZeros                     // nsz
	AllowReciprocal                   // arcp
	AllowContract                     // contract
	ApproxFunc                        // afn
	AllowReassoc                      // reassoc
	NoFPExcept                        // nofpexcept
	Unpredictable                     // unpredictable
	PointerAdd                        // an Add that is written ptradd
	HasMemory                         // the node has a memory operand
	Divergent                         // the node's results may differ between lanes: # D:1
	Escapes                           // no node takes its values, yet they count as used, like a root's
)

// Node is one operation of a graph. Its operands and details are reached through the [Graph].
type Node struct {
	Op          Op
	numOperands uint16
	Flags       Flags
	Types       [MaxResults]Type // NoType past the last result
	uses        [MaxResults]uint8

	// An inner node has the index of its first operand here, and a 32-bit detail. A leaf has no
	// operands, so its detail takes both words.
	first, detail uint32
}

// MaxOperands is the most operands that a node has.
const MaxOperands = 1<<16 - 1

// NumOperands returns the number of operands, counting chains and glue.
func (n *Node) NumOperands() int { return int(n.numOperands) }

// Uses returns how many operands refer to a result. The count stops at 255.
func (n *Node) Uses(result int) int { return int(n.uses[result&3]) }

func (n *Node) use(result int) {
	if uses := &n.uses[result&3]; *uses < math.MaxUint8 {
		*uses++
	}
}

func (n *Node) hasResult(result uint8) bool { return result < MaxResults && n.Types[result] != NoType }

// HasChain reports whether the node gives a chain, and so has a place among the side effects.
func (n *Node) HasChain() bool {
	return n.Types[0] == Chain || n.Types[1] == Chain || n.Types[2] == Chain || n.Types[3] == Chain
}

// Divergent reports whether the node's results may differ between lanes.
func (n *Node) Divergent() bool { return n.Flags&Divergent != 0 }

// Bits returns a leaf's detail:
//
//	Constant, TargetConstant         the value, sign-extended from its type
//	ConstantFP, TargetConstantFP     the raw bits, zero-extended
//	Register                         a [Reg]
//	FrameIndex, TargetFrameIndex     the frame index
//	BasicBlock                       an index into Function.Blocks
//	ValueType                        see [ValueTypeBits]
//	any other leaf with a name       an index into Function.Symbols
func (n *Node) Bits() int64 { return int64(n.first)<<32 | int64(n.detail) }

// Detail returns an inner node's detail:
//
//	a node with the HasMemory flag   an index into Function.Memory
//	VectorShuffle                    the index of its mask's first lane in Function.Masks
//	AssertAlign                      the alignment
//	addrspacecast                    the source address space times 256, plus the destination
func (n *Node) Detail() uint32 { return n.detail }

// ValueTypeBits returns the detail of a ValueType leaf. An integer width with no [Type] of its
// own, such as i10, has NoType for t.
func ValueTypeBits(t Type, width int) int64 { return int64(width)<<8 | int64(t) }

// Width returns the width in bits of the type that a ValueType leaf names.
func (n *Node) Width() int { return int(n.Bits() >> 8) }
