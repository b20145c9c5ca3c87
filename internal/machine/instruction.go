package machine

import (
	"github.com/gcn-isel/gcn-isel/dag"
	"github.com/gcn-isel/gcn-isel/internal/table"
)

// Opcode is an index into the target's instructions.
type Opcode = table.InstructionID

// Instr is one instruction.
type Instr struct {
	Op    Opcode
	Flags Flags
	Count uint16 // of its operands
	Rule  RuleRef
	// First is the index of its first operand. The results come first, then the inputs in the order
	// that the opcode declares, less those in Modifiers, then any implicit operands that the opcode
	// does not always have.
	First     uint32
	Modifiers Modifiers
	Memory    MemoryRef
	Node      dag.NodeID // what it was selected for, or NoNode
}

// NoNode is the Node of an instruction that no node asked for.
const NoNode dag.NodeID = -1

// RuleRef is one more than the index of the rule that made an instruction, or 0 if none did.
type RuleRef uint16

// MemoryRef is one more than an index into Function.Memory, or 0 for no memory operand.
type MemoryRef int32

// Modifiers holds an instruction's small immediate operands. The target gives each a place by its
// name, so that it is the same in every opcode, and a word of zeros means that none is set. Most
// vector instructions have more of these than of registers, so packing them halves what selection
// writes.
type Modifiers uint32

// trueIsMinusOne says that the one-bit fields were given as booleans, which MIR writes as -1 for
// true. It changes only how they are written.
const trueIsMinusOne Modifiers = 1 << table.ModifierBits

// Get returns the value of one field, as MIR writes it.
func (m Modifiers) Get(field table.BitField) int32 {
	n := int32(uint32(m) & field.Mask() >> field.Shift)
	if field.Width == 1 && m&trueIsMinusOne != 0 {
		return -n
	}
	return n
}

// With returns the modifiers with a field, which was zero, set to a number that it holds.
func (m Modifiers) With(field table.BitField, n int64) Modifiers {
	if n < 0 {
		return m | 1<<field.Shift | trueIsMinusOne
	}
	return m | Modifiers(n)<<field.Shift
}

// Flags are the facts about one instruction that its opcode and operands do not show.
type Flags uint16

// The arithmetic flags have the bits that package dag gives them.
const (
	WrapFlags  = Flags(dag.NoUnsignedWrap | dag.NoSignedWrap | dag.Exact | dag.Disjoint)
	FloatFlags = Flags(dag.NoNaNs | dag.NoInfs | dag.NoSignedZeros | dag.AllowReciprocal | dag.AllowContract |
		dag.ApproxFunc | dag.AllowReassoc)
	NoFPExcept = Flags(dag.NoFPExcept)

	ArithmeticFlags = WrapFlags | FloatFlags | NoFPExcept
)

// The other flags take the bits of those that only nodes have.
const (
	// FlagIsRead says that something reads what the instruction leaves in the flag register.
	FlagIsRead = Flags(dag.Unpredictable)
	// OpensBlock marks an instruction that gives its block the active lanes. No vector
	// instruction may come before it.
	OpensBlock = Flags(dag.NonNeg)
	// ClosesBlock marks an instruction that chooses the lanes for the block's successors. No
	// vector instruction may come after it.
	ClosesBlock = Flags(dag.SameSign)
	// Spill marks an access that saves or restores a register, and that the source did not ask for.
	Spill = Flags(dag.InBounds)
)

// OperandsOf returns an instruction's operands. They may be changed in place, and stay valid until
// an operand is added to the function.
func (f *Function) OperandsOf(in *Instr) []Operand {
	return f.Operands[in.First : uint(in.First)+uint(in.Count)]
}

// MemoryOf returns an instruction's memory operand, or nil if it has none.
func (f *Function) MemoryOf(in *Instr) *dag.MemOperand {
	if in.Memory == 0 {
		return nil
	}
	return &f.Memory[in.Memory-1]
}

// AddMemory adds a memory operand for instructions to refer to.
func (f *Function) AddMemory(m dag.MemOperand) MemoryRef {
	f.Memory = append(f.Memory, m)
	return MemoryRef(len(f.Memory))
}
