// Package mir reads LLVM's machine IR text, as llc and gcn-isel write it.
//
// The reader knows MIR's syntax and no opcode. It keeps what running the code needs: blocks,
// instructions, register classes, live-ins, stack objects and the ABI's registers. The IR module,
// memory operands and instruction flags are skipped.
package mir

// The limits on what [Parse] accepts.
const (
	MaxFileSize = 1 << 28 // bytes
	MaxOperands = 1 << 12 // of one instruction
)

// Function is one machine function.
type Function struct {
	Name    string // empty for a bare body
	File    string
	Line    int
	Classes map[VirtualReg]string // the register class of each virtual register that has one
	LiveIns []LiveIn
	Stack   []StackObject
	Blocks  []Block // in layout order

	// Results holds what comments such as "; result t5:0 of bb.0 is %7" say: the register of each
	// value that leaves the DAG with no node to take it.
	Results map[Result]VirtualReg

	// Info holds the scalar fields of machineFunctionInfo and of its mode, unquoted.
	Info map[string]string
	// Arguments holds argumentInfo: where the ABI puts each value, by names such as "workItemIDX".
	Arguments map[string]Argument
}

// Result names a value of the DAG that a function was selected from.
type Result struct {
	Block int64
	Value string // "t5:0"
}

// VirtualReg is the number after a virtual register's %.
type VirtualReg int64

// NoVirtualReg stands for the absence of a virtual register.
const NoVirtualReg VirtualReg = -1

// LiveIn says that a physical register holds a value on entry.
type LiveIn struct {
	Physical string // without the $
	Virtual  VirtualReg
}

// Argument is a register, or some of its bits, that the ABI fills.
type Argument struct {
	Register string // without the $
	Mask     uint32 // 0 for the whole register
}

// StackObject is an entry of the stack or fixedStack list.
type StackObject struct {
	ID                  int64
	Fixed               bool
	Size, Align, Offset int64
}

// Block is a basic block. Control falls from its end into the next one.
type Block struct {
	Number int64
	Instrs []Instr
}

// Instr is one instruction.
type Instr struct {
	Opcode   string
	Defs     []Operand // those before the =
	Uses     []Operand // the explicit ones after the opcode
	Implicit []Operand
	Comment  string // what follows the ;
	Line     int
}

// OperandKind says what an [Operand] is.
type OperandKind uint8

// The kinds of operand, each with the fields that it uses.
const (
	Immediate   OperandKind = iota // Number
	Virtual                        // Number, and Sub if it names a part
	Physical                       // Name
	BlockRef                       // Number
	StackRef                       // Number
	FixedRef                       // Number
	Global                         // Name, TargetFlags, and Number as the offset
	SubRegIndex                    // Sub
	Other                          // Name: a register mask, metadata or the like
)

// Operand is one operand of an instruction.
type Operand struct {
	Kind        OperandKind
	IsDef       bool
	Number      int64
	Name        string // without the $, @ or &
	Sub         string // "sub0_sub1", "hi16"
	TargetFlags string // "amdgpu-rel32-lo"
}
