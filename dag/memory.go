package dag

// MemOperand describes the memory that a node reads or writes.
type MemOperand struct {
	Flags     MemFlags
	Space     AddrSpace
	Extension Extension
	// Type is the type in memory. It differs from the node's for an extending load or a
	// truncating store, and is NoType where only the size is known.
	Type              Type
	Ordering, Failure Ordering // Failure is for a compare-and-swap
	Bits              uint32   // the size of the access; 0 if unknown
	Align             uint32   // in bytes

	Scope    string // the synchronization scope; empty for the whole system
	Pointer  string // as LLVM writes it: "%ir.p + 8", "%stack.0"; may be empty
	Metadata string // as LLVM writes it: "!tbaa !5, !noalias !7"; may be empty

	// Second is the other access of a node that copies between address spaces, or nil.
	Second *MemOperand
}

// AddrSpace is an LLVM address space number.
type AddrSpace uint8

// MemFlags say how memory is accessed.
type MemFlags uint16

// The flags of a memory operand.
const (
	Reads MemFlags = 1 << iota
	Writes
	Volatile
	NonTemporal
	Dereferenceable
	Invariant
	// FirstTargetMemFlag and the bits above it are a target's, which [Conventions] names.
	FirstTargetMemFlag
)

// Extension is how a value's width in memory relates to its width in the node.
type Extension uint8

// The extensions of a load, and the truncation of a store.
const (
	NoExtension Extension = iota
	AnyExtension
	SignExtension
	ZeroExtension
	Truncation
)

// Ordering is an atomic ordering, with the number that LLVM gives it in a fence's operand.
type Ordering uint8

// The atomic orderings.
const (
	NotAtomic Ordering = 0
	Unordered Ordering = 1
	Monotonic Ordering = 2
	Acquire   Ordering = 4
	Release   Ordering = 5
	AcqRel    Ordering = 6
	SeqCst    Ordering = 7
)
