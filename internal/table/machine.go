package table

// Bank is a kind of storage. Moving a value between banks takes an instruction.
type Bank uint8

// The banks.
const (
	NoBank Bank = iota
	Scalar      // one value for the whole wave
	Vector      // one value for each lane
	Flag        // the one-bit scalar condition code, which most scalar instructions overwrite
	NumBanks
)

// ClassID is an index into Table.Classes. Zero is no class.
type ClassID uint8

// MaxClasses bounds a ClassID.
const MaxClasses = 128

// Class is a register class.
type Class struct {
	Name string // as MIR writes it
	Bank Bank
	Bits uint16
	// Members has a bit for each kind of register in the class. Of two classes of one size, the
	// one whose members are a subset of the other's is its subclass.
	Members uint16
	// Default says when this is the class given to new values of its bank and size.
	Default ConditionID
	// The class stands for Then where If holds and for Else elsewhere. Either may be itself.
	If         ConditionID
	Then, Else ClassID
	Role       ClassRole
}

// ClassRole marks the classes that hold booleans.
type ClassRole uint8

// The roles of a class.
const (
	PlainClass  ClassRole = iota
	MaskClass             // holds one bit for each lane
	MergedClass           // a lane mask that crosses blocks and must be merged under the active lanes
)

// RegisterID is an index into Table.Registers. Zero is no register.
type RegisterID uint8

// Register is a physical register that rules or instructions name.
type Register struct {
	Name  string // as MIR writes it, without the $
	Class ClassID
}

// ImmKind says how an operand reads a constant. Its meaning is the target's; zero is not at all.
type ImmKind uint8

// OperandTypeID is an index into Table.OperandTypes.
type OperandTypeID uint8

// OperandType says what an operand accepts. With no class and no register it is an immediate.
type OperandType struct {
	Name           string
	Scalar, Vector ClassID
	Implicit       RegisterID // the value travels in this register and is not written as an operand
	Imm            ImmKind
	Literal        ConditionID // when a constant that has no inline encoding is allowed
	// AnyLane says that a scalar operand may be given a divergent value: a lane mask, or one that
	// the operation is defined to take from the first active lane.
	AnyLane bool
}

// IsRegister reports whether the operand can be a register.
func (t *OperandType) IsRegister() bool { return t.Scalar != 0 || t.Vector != 0 }

// Operand is one operand of an instruction.
type Operand struct {
	Name         string
	Type         OperandTypeID
	TiedTo       uint8 // one more than the index of the result that it is tied to; 0 if none
	EarlyClobber bool
	Field        FieldID  // the values that it can hold, if it is an immediate
	TargetTag    uint8    // only the target gives it a meaning
	Packed       BitField // its place among the instruction's modifiers, or zero if it is stored by itself
}

// MaxOperands is the most results and inputs that an instruction declares.
const MaxOperands = 16

// InstructionID is an index into Table.Instructions.
type InstructionID uint16

// Instruction describes an opcode.
type Instruction struct {
	Name            Text
	Results, Inputs Span[Operand]
	Defs, Uses      Span[RegisterID] // the physical registers that it always writes and reads
	Properties      Properties
	// Bus is the most scalar values and literals that the instruction can read, if that is less
	// than the processor's limit; 0 otherwise.
	Bus       uint8
	BusTaken  uint8 // by the inputs that are always scalar
	Available Span[ConditionID]
	Target    Text // its [TargetData]
}

// NameOf returns the name of an opcode.
func (t *Table) NameOf(id InstructionID) string { return t.StringOf(t.Instructions[id].Name) }

// TargetDataOf returns what an instruction's record tells its target.
func (t *Table) TargetDataOf(inst *Instruction) TargetData {
	return TargetData(t.StringOf(inst.Target))
}

// Properties are the facts about an instruction that selection needs.
type Properties uint16

// The properties of an instruction.
const (
	MayLoad Properties = 1 << iota
	MayStore
	SideEffects
	MayRaiseFPException
	Terminator
	Call
	Variadic   // extra operands are explicit, where otherwise they are implicit uses
	Prologue   // must precede the block's other instructions
	UsesBus    // reads its scalar operands over the constant bus
	ScalarUnit // runs once for the wave
	WritesFlag
)

// The instructions that the emitter itself makes come first in every table.
const (
	Copy InstructionID = iota
	Phi
	ImplicitDef
	RegSequence
	InsertSubreg
	InlineAsm
)

// Mapping relates two instructions, such as the two- and three-address forms of one operation.
type Mapping struct {
	Kind     string // the TableGen class of the record
	From, To InstructionID
}

// Conversion is how the emitter moves a value to where an operand needs it. Its rule has one
// capture, the value.
type Conversion struct {
	Kind  ConversionKind
	Class ClassID // of the result
	_     [6]byte
	Rule  Rule
}

// ConversionKind says what a [Conversion] starts from.
type ConversionKind uint8

// The kinds of conversion.
const (
	FromInline  ConversionKind = iota // a constant that the rule's operand accepts
	FromLiteral                       // any constant, or a frame index
	FromVector                        // a uniform value in a vector register
	FromFlag                          // the flag, to a lane mask
	FromMask                          // a uniform lane mask, to the flag
	NumConversionKinds
)
