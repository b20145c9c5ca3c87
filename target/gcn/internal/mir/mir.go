// Package mir reads LLVM's machine IR text, as llc and gcn-isel write it, into machine functions.
//
// It keeps what running the code needs: blocks, instructions, register classes, live-ins, stack objects
// and the ABI's registers. The IR module, memory operands and instruction flags are skipped. An
// instruction that the set lacks, or declares with other operands, becomes a foreign one.
package mir

import (
	"fmt"

	"github.com/gcn-isel/gcn-isel/dag"
	"github.com/gcn-isel/gcn-isel/internal/machine"
)

// The limits on what [Parse] accepts.
const (
	MaxFileSize = 1 << 28 // bytes
	MaxOperands = 1 << 12 // of one instruction
)

// Function is a machine function with what MIR says beside its code. A bare body has no name.
type Function struct {
	machine.Function
	Info

	File string
	// Lines and Comments go by the index of an instruction. They are empty for code that was never text.
	Lines    []int32
	Comments []string
	// Results holds what comments such as "; result t5:0 of bb.0 is %7" say: the number of the register
	// that has each value which leaves the DAG with no node to take it.
	Results map[Result]uint32
}

// Info is the fields of frameInfo and machineFunctionInfo that say how a function starts.
type Info struct {
	IsEntry bool // the hardware starts it
	Mode    dag.Mode
	// The sizes are in bytes. KernargBytes leaves out the hidden arguments.
	KernargBytes, LDSBytes, FrameBytes uint32
	// The names of the stack's registers have no $, and are empty if none is given.
	Resource, StackPointer string
	// Arguments says where the ABI puts each value, by names such as "workItemIDX".
	Arguments map[string]Argument
}

// Argument is a register, or some of its bits, that the ABI fills.
type Argument struct {
	Register string `yaml:"reg"` // without the $
	Mask     uint32 // 0 for the whole register
}

// Result names a value of the DAG that a function was selected from.
type Result struct {
	Block uint32
	Value string // "t5:0"
}

// Locate says where the instruction with an index is, for a message.
func (f *Function) Locate(index uint32) string {
	in := &f.Instrs[index]
	if len(f.Lines) > 0 {
		return fmt.Sprintf("%s:%d: %s", f.File, f.Lines[index], f.NameOf(in.Op))
	}
	for _, block := range f.Blocks {
		if block.Head.Start <= index && index < block.Body.End {
			return fmt.Sprintf("bb.%d: %s", block.Number, f.AppendInstr(nil, in))
		}
	}
	return string(f.AppendInstr(nil, in))
}
