package table

import "github.com/gcn-isel/gcn-isel/dag"

// Features packs into one word the facts that tell most rules for an operation apart: the
// node's bank, its memory operand, and the operations of its first operands.
type Features uint64

// Filter passes the features whose Mask bits equal Want.
type Filter struct{ Mask, Want Features }

// The one-bit features.
const (
	InVector   Features = 1 << iota // the node is divergent or reads a vector register
	ResultUsed                      // something uses its first result
)

// FilteredOperands is how many of a node's value operands have their operation in its features.
const FilteredOperands = 3

// The layout of the other features. The address space and the extension have one bit for each
// value, so that a filter can allow any set of them by requiring the rest to be zero.
const (
	numSpaces     = 11
	numExtensions = 5
	sizeWidth     = 2
	opWidth       = 12

	spaceShift     = 2
	extensionShift = spaceShift + numSpaces
	sizeShift      = extensionShift + numExtensions
	opShift        = sizeShift + sizeWidth
	typeShift      = opShift + FilteredOperands*opWidth
)

// MaxOps is the most operations that features can tell apart. One more stands for all unknown ones.
const MaxOps = 1<<opWidth - 1

// Canonical returns the operation that rules see for op. They tell constants apart only by
// type, and treat poison as undef.
func Canonical(op dag.Op) dag.Op {
	switch {
	case op > dag.Poison:
		return min(op, MaxOps)
	case op >= dag.Undef:
		return dag.Undef
	}
	return dag.Constant
}

// OperandFeatures returns the features of a node whose ith value operand has the canonical op.
func OperandFeatures(i int, op dag.Op) Features { return Features(op) << (opShift + uint(i)*opWidth) }

// Operand returns the canonical operation of the ith value operand.
func (f Features) Operand(i int) dag.Op { return dag.Op(f >> (opShift + uint(i)*opWidth) & MaxOps) }

// TypeFeatures returns the features of a node whose first value operand has type t.
func TypeFeatures(t dag.Type) Features { return Features(t) << typeShift }

// Type returns the type of the first value operand.
func (f Features) Type() dag.Type { return dag.Type(f >> typeShift) }

// Canonical returns the features with the operation of each operand made canonical.
func (f Features) Canonical() Features {
	for i := range FilteredOperands {
		if op := f.Operand(i); op != dag.NoOp {
			f = f&^OperandFeatures(i, MaxOps) | OperandFeatures(i, Canonical(op))
		}
	}
	return f
}

// MemoryFeatures returns the features of a node with the memory operand m.
func MemoryFeatures(m *dag.MemOperand) Features {
	return Features(SpaceBit(m.Space))<<spaceShift | 1<<(extensionShift+m.Extension&7) | sizeFeatures(AccessBits(m))
}

// AccessBits returns the size that rules see. A boolean takes a byte, but is not extended as one.
func AccessBits(m *dag.MemOperand) uint32 {
	if m.Type == dag.I1 && (m.Extension == dag.SignExtension || m.Extension == dag.Truncation) {
		return 1
	}
	return m.Bits
}

// sizeFeatures tells apart the sizes that loads extend from; the node's type settles the rest.
func sizeFeatures(bits uint32) Features {
	switch bits {
	case 8:
		return 1 << sizeShift
	case 16:
		return 2 << sizeShift
	case 32:
		return 3 << sizeShift
	}
	return 0
}

// Require narrows the filter to features whose mask bits equal want.
func (f *Filter) Require(mask, want Features) {
	f.Mask |= mask
	f.Want |= want
}

// RequireOperand narrows the filter to nodes whose ith value operand has the canonical op.
func (f *Filter) RequireOperand(i int, op dag.Op) {
	f.Require(OperandFeatures(i, MaxOps), OperandFeatures(i, op))
}

// RequireType narrows the filter to nodes whose first value operand has type t.
func (f *Filter) RequireType(t dag.Type) { f.Require(TypeFeatures(dag.NumTypes-1), TypeFeatures(t)) }

// RequireMemory narrows the filter by a memory test, and reports whether that implies the test.
func (f *Filter) RequireMemory(test MemoryTest) (implied bool) {
	f.Require(Features(AnyMemory.Spaces&^test.Spaces)<<spaceShift, 0)
	f.Require(Features(AnyMemory.Extensions&^test.Extensions)<<extensionShift, 0)
	size := sizeFeatures(uint32(test.Bits))
	if size != 0 {
		f.Require((1<<sizeWidth-1)<<sizeShift, size)
	}
	return test.MinAlign == 0 && (test.Bits == 0 || size != 0)
}

// KeyIsOperand reports whether rules for a node are indexed by the type of its first value operand,
// where the type of its first result would say little.
func KeyIsOperand(op dag.Op, result dag.Type) bool { return op == dag.SetCC || !result.IsValue() }
