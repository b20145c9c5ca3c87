package dag

// Function is a graph cut into blocks, with the facts that LLVM keeps beside the DAG.
type Function struct {
	Graph
	Ops *OpSet

	Name        string // without the @
	CallingConv string // "amdgpu_kernel", "amdgpu_ps", "fastcc"; empty for the C convention
	Target      Target
	Mode        Mode
	Frame       Frame
	Kernel      Kernel
	// Portable says that LLVM has not lowered the function, so that a target must itself make its
	// atomics and generic pointers right on any memory.
	Portable bool
	// Assumptions are what a portable function was built to rely on. A processor that differs refuses it.
	Assumptions []Assumption

	Globals []Global
	Stack   []StackObject
	Params  []Param
	Regs    []VirtualReg
	LiveIns []LiveIn
	Blocks  []Block // in layout order; the first is the entry

	Memory  []MemOperand
	Masks   []int8 // the lanes of every shuffle, end to end; -1 is undefined
	Symbols []Symbol

	// UnknownOps names the operations that Ops lacks; the first has the Op Ops.Len().
	UnknownOps []string
	// Module is the LLVM IR that the function came with, and Carried its MIR YAML fields.
	// This package passes both on unread, and either may be empty.
	Module, Carried string

	File    string   // where the function was read from
	Line    int      // the line on which it starts
	Origins []Origin // by NodeID; empty for a function that was not read from text

	// Warnings are the places where the reader had to guess. See [Function.CheckExact].
	Warnings []*Error

	checked bool
	// In a rewrite, the blocks' slices lie in these.
	edges     []Edge
	phis      []Phi
	phiInputs []PhiInput

	sources []NodeID // by NodeID, what [Function.Source] returns; empty unless the function is a rewrite
}

// Target names the processor that a function is for.
type Target struct {
	Triple   string
	CPU      string
	Features string // "+a,-b"
}

// Assumption says that a processor has a feature, or lacks it.
type Assumption struct {
	Feature string
	Holds   bool
}

// String returns "+feature" or "-feature".
func (a Assumption) String() string {
	if a.Holds {
		return "+" + a.Feature
	}
	return "-" + a.Feature
}

// Mode is the floating-point mode. The zero Mode is LLVM's default for compute functions.
type Mode uint8

// The departures from the default mode.
const (
	NoIEEE Mode = 1 << iota
	NoDX10Clamp
	FlushF32Inputs
	FlushF32Outputs
	FlushF64F16Inputs
	FlushF64F16Outputs
)

// Frame names, without the $, the registers through which the stack is reached.
// An empty name stands for the target's default.
type Frame struct {
	Resource, StackPointer, FramePointer string
}

// StackObject is a slot of the stack frame.
type StackObject struct {
	Index     int32 // its frame index: negative for a fixed object
	Size      int64 // VariableSize if not known until run time
	Align     int64
	Offset    int64 // of a fixed object
	Immutable bool
	Name      string
}

// VariableSize is the Size of a stack object that is allocated at run time.
const VariableSize = -1

// Param is a declared parameter of a kernel, whose value arrives in a virtual register.
type Param struct {
	Reg     Reg
	Type    Type
	Pointer bool
	Space   AddrSpace // of a pointer
	Name    string
	// Size and Align are those of a structure passed by value, in bytes, and are otherwise 0.
	// The register holds its address, as an i64.
	Size, Align uint32
}

// Reg is a register. A virtual one is an index into Function.Regs; a physical one is the
// complement of an index into Function.Symbols.
type Reg int32

// IsVirtual reports whether r is a virtual register.
func (r Reg) IsVirtual() bool { return r >= 0 }

// VirtualReg is a register that carries a value between blocks, or into the function.
// It is written at most once: by a CopyToReg, a phi, a live-in or a parameter. One that is never
// written holds a value from the caller.
type VirtualReg struct {
	Number    uint32 // as written after the %
	Type      Type   // of the nodes that read or write it, or else of what phis join it to
	Divergent bool   // lanes may hold different values in it
	Mask      bool   // it holds a set of lanes, from an operation with the role GivesMask, and so is not divergent
	Class     string // LLVM's choice of register class, as a hint; may be empty
}

// LiveIn says that a physical register holds a value on entry.
type LiveIn struct {
	Physical Reg
	Virtual  Reg   // NoReg if the value is not copied to a virtual register
	Line     int32 // where it was written; 0 if it was not
}

// NoReg stands for the absence of a register.
const NoReg Reg = -1 << 31

// Symbol is the name that a leaf refers to: a physical register (without the $), a global
// (without the @, quoted if LLVM quotes it), a register mask or a metadata string.
type Symbol struct {
	Name        string
	Offset      int64     // from a global
	TargetFlags uint8     // of a global: [TF=n]
	Space       AddrSpace // of a global
}

// Block is a basic block: the nodes from First up to but excluding End. The last is the root.
type Block struct {
	Number     uint32 // as written after "bb."
	First, End NodeID
	Successors []Edge
	Phis       []Phi
	Line       int32 // where it was written; 0 if it was not
}

// BlockID is an index into Function.Blocks.
type BlockID int32

// Edge leads to a successor of a block.
type Edge struct {
	To          BlockID
	Probability uint32 // in units of 2^-31; UnknownProbability if not given
}

// UnknownProbability marks an edge whose probability was not given.
const UnknownProbability = 1<<32 - 1

// Phi chooses a register's value by the edge along which its block was entered.
type Phi struct {
	Result Reg
	Inputs []PhiInput
	Line   int32 // where it was written; 0 if it was not
}

// PhiInput is the register that a phi reads when control comes from a block.
type PhiInput struct {
	Reg  Reg
	From BlockID
}

// Origin says where in the text a node was written.
type Origin struct {
	ID     uint64 // the number in "t12" or "0x55e1c2a407e0"
	Line   int32
	Column int16
	Hex    bool
}

// OpName returns the name of an operation of the function.
func (f *Function) OpName(op Op) string {
	if unknown := int(op) - f.Ops.Len(); unknown >= 0 {
		return f.UnknownOps[unknown]
	}
	return f.Ops.Info(op).Name
}

// PhysicalName returns the name of a physical register, without the $.
func (f *Function) PhysicalName(r Reg) string { return f.Symbols[^r].Name }

// MemOperand returns the memory operand of a node, or nil if it has none.
func (f *Function) MemOperand(n *Node) *MemOperand {
	if n.Flags&HasMemory == 0 {
		return nil
	}
	return &f.Memory[n.detail]
}

// IsCaptured reports whether a tool took f from LLVM, with its module and its MIR fields. Such a
// function leaves nothing out, and its constants are exact.
func (f *Function) IsCaptured() bool { return f.Module != "" && f.Carried != "" }

// Kernel says how a kernel may be launched. The zero Kernel has no LDS and suits any work-group.
type Kernel struct {
	// LDSBytes is how much work-group memory the kernel uses, from address 0 up.
	LDSBytes uint32
	// GroupSize is the work-group size that every launch has, or all zero if that is not fixed.
	GroupSize [3]uint32
	// MaxGroupSize bounds the work-items of a group whose size is not fixed; 0 is the target's limit.
	MaxGroupSize uint32
	// Inputs is 0 until a target has replaced the parameters and ids with the registers and loads
	// that give them, and then is the target's record of those registers. It has no text form.
	Inputs uint32
}

// Global is a variable that a function declares for itself, with no module. GlobalAddress leaves
// refer to it by name, and functions that declare the same name share it.
type Global struct {
	Name        string // without the @, quoted if LLVM quotes it
	Space       AddrSpace
	Size, Align uint32 // in bytes
	Constant    bool
	Data        []byte // its first bytes; the rest are zero
	Line        int32  // where it was written; 0 if it was not
}

// Global returns the variable that the function declares with a name, or nil.
func (f *Function) Global(name string) *Global {
	for i := range f.Globals {
		if f.Globals[i].Name == name {
			return &f.Globals[i]
		}
	}
	return nil
}
