package table

import "github.com/gcn-isel/gcn-isel/dag"

// RuleID is an index into Table.Rules.
type RuleID uint16

// Rule matches a tree of nodes and says what computes the root's results.
//
// Matching runs the rule's steps over numbered slots. Slot 0 holds the root, and the next
// RootSlots its first value operands. When all steps succeed, the slots in Captures are saved.
// Later the rule's emits turn those captures into instructions.
type Rule struct {
	Name       Text
	Pos        Pos
	Conditions Span[ConditionID]
	Op         dag.Op
	Complexity int16
	Cost       uint16

	// A node can match only if its key type is in Types and its features pass Filter. Together
	// those imply the first Filtered steps, which the matcher therefore skips.
	Types    uint16 // an index into Table.TypeSets
	Filter   Filter
	Steps    Span[Step]
	Filtered uint8

	Folds    bool // the first capture is the id of a chained node that the rule covers too
	_        [2]byte
	Captures Span[Slot]
	Emits    Span[Emit]
	Results  [2]Arg
	// Banks says where each result lives. NoBank means that it follows the captures.
	Banks      [2]Bank
	Properties Properties // of all its instructions together
}

// Slot numbers a place for a binding during a match.
type Slot uint8

// RootSlots is the most operands of a root that a rule can name one by one.
const RootSlots = 12

// Step is one check of a match, or one binding that it makes.
type Step struct {
	Kind StepKind
	Slot Slot // what it looks at
	To   Slot // where it puts what it finds
	N    uint8
	Arg  uint32
}

// StepKind says what a [Step] does.
type StepKind uint8

// The kinds of step. "The node" is the one that gives the value in Slot.
const (
	CheckOp       StepKind = iota // the value is the first result of a node whose canonical op is Arg
	CheckCount                    // the node has N value operands, counting a glue if Arg is 1
	CheckType                     // the value's type is in TypeSets[Arg]
	CheckInt                      // the node is the constant Ints[Arg]
	CheckSame                     // the value is the one in To
	CheckOneUse                   // nothing else uses the value
	CheckUnused                   // nothing uses the node's result N
	CheckUsed                     // something uses the node's result N
	CheckFlags                    // the node has all the flags in Arg
	CheckMode                     // the function's mode, masked with N, is Arg
	CheckMemory                   // the node's memory operand passes MemoryTests[Arg]
	CheckScalar                   // the node is uniform and its operands are in scalar registers
	CheckVector                   // the opposite of CheckScalar
	CheckBank                     // the value lives in the bank N
	CheckUniform                  // the binding is the same in every lane
	CheckBus                      // one instruction can read the N slots from Slots[Arg] with no copy
	CheckFoldable                 // the node's side effect can move to the root; To gets its id
	CallPredicate                 // Hooks[Arg] accepts the value
	CallComplex                   // Hooks[Arg] accepts the value and fills N slots from To
	LoadOperands                  // the node's first N value operands go in the slots from To
	LoadRest                      // To gets the node's value operands from the Nth on
	LoadInt                       // To gets the immediate Ints[Arg]
	LoadResult                    // To gets the node's result N
	MakeLeaf                      // To gets the binding as a value of type N: an immediate becomes a constant
	MakeNode                      // To gets the new node Builds[Arg]
	CallTransform                 // To gets what the hook of Builds[Arg] makes of its operands
)

// MemoryTest is a condition on a memory operand.
type MemoryTest struct {
	Spaces     uint16 // a bit for each allowed address space; see SpaceBit
	Extensions uint8  // a bit for each allowed dag.Extension
	MinAlign   uint8  // in bytes
	Bits       uint16 // the size in memory; 0 for any
}

// AnyMemory is the test that every memory operand passes.
var AnyMemory = MemoryTest{Spaces: 1<<numSpaces - 1, Extensions: 1<<numExtensions - 1}

// SpaceBit returns an address space's bit in MemoryTest.Spaces. The high spaces share one.
func SpaceBit(space dag.AddrSpace) uint16 { return 1 << min(space, numSpaces-1) }

// Build describes a node that a rule adds to the graph, or a call of a transform.
type Build struct {
	Op       dag.Op
	Hook     uint16
	Types    [2]dag.Type // of its results; a ValueType leaf has the type that it names second
	_        [2]byte
	Operands Span[Slot]
}

// Emit is one action of a rule's result. Later emits refer to its results by its position.
type Emit struct {
	Kind        EmitKind
	Type        dag.Type // of a Concat, Slice or Insert; NoType for the root's
	Unit        uint8    // the bits in one step of an index; 0 for the width of Type's element
	Class       ClassID  // of a Convert, or of a Concat that names one
	KeepsFlag   bool     // something reads the flag that the instruction sets
	_           byte
	Instruction InstructionID
	Args        Span[Arg]
}

// EmitKind says what an [Emit] does.
type EmitKind uint8

// The kinds of emit.
const (
	EmitInstruction EmitKind = iota // one Arg for each input, then any extra operands
	EmitConcat                      // joins equal parts, lowest first, in one register tuple
	EmitSlice                       // takes the part of Args[0] at the index Args[1]
	EmitInsert                      // puts Args[1] into Args[0] at the index Args[2]
	EmitConvert                     // moves Args[0] to Class
	EmitSetRegister                 // moves Args[1] to the physical register Args[0], and gives that
	EmitAsWritten                   // the root itself, whose operands are Args[0] and are laid out as Instruction's
)

// MaxEmits is the most emits in one rule.
const MaxEmits = 32

// Arg is an operand of an [Emit].
type Arg struct {
	Kind   ArgKind
	Result uint8 // of a TempArg
	_      [2]byte
	Value  int32
}

// ArgKind says what the Value of an [Arg] is.
type ArgKind uint8

// The kinds of argument.
const (
	NoArg       ArgKind = iota
	FieldArg            // the immediate itself, for an operand that is never a register
	IntArg              // an index into Table.Ints
	CaptureArg          // the position of a capture
	TempArg             // the position of an earlier emit
	RegisterArg         // a RegisterID
	UndefArg
	NumArgKinds
)

// Identity is how users are shown a rule.
type Identity struct {
	Index      int
	Name, File string
	Line       int
}

// Identify returns the identity of a rule.
func (t *Table) Identify(id RuleID) Identity {
	r := &t.Rules[id]
	return Identity{int(id), t.StringOf(r.Name), t.Files[r.Pos.File], int(r.Pos.Line)}
}
