// Package unit holds one function on its way through the back end: its code, what the ABI and its
// attributes say about it, and what the passes have found that it uses.
package unit

import (
	"fmt"

	"github.com/gcn-isel/gcn-isel/dag"
	"github.com/gcn-isel/gcn-isel/internal/flow"
	"github.com/gcn-isel/gcn-isel/internal/machine"
	"github.com/gcn-isel/gcn-isel/target/gcn/internal/backend/borrow"
	"github.com/gcn-isel/gcn-isel/target/gcn/internal/backend/timing"
	"github.com/gcn-isel/gcn-isel/target/gcn/internal/isa"
)

// Unit is one function to compile. It is reused for the next; see [Unit.Reset].
type Unit struct {
	*machine.Function
	ISA          *isa.Set
	timing.Model // describes the opcodes
	Target
	Facts

	// Flow has the edges that the wave follows. A pass that changes them calls [Unit.AnalyzeFlow].
	Flow flow.Graph[machine.BlockID]
	// TurnsAllLanesOn says that the function has whole-wave code: from a move of -1 to EXEC, up to the next
	// move to EXEC in the order of the blocks.
	TurnsAllLanesOn bool
	Frame           Frame
	Chains          Chains

	Usage Usage

	arena     borrow.Arena
	edits     timing.Edits
	err       *Error
	preserved map[string]isa.RegisterSet // by the name of a call's mask
}

// None stands for the absence of a physical register.
const None machine.PhysReg = -1

// Facts is what the back end must be told about a function.
type Facts struct {
	Convention Convention
	Mode       dag.Mode
	Limits     Limits
	// Scopes names the synchronization scopes by the number that a fence has for each.
	Scopes []string
	// MaxGroupSize bounds the work-items of a group.
	MaxGroupSize uint32
	// LDSBytes is the size of the work-group memory that is not sized at launch.
	LDSBytes uint32
	// LDS has the address of each variable in work-group memory that the code may name.
	LDS map[string]uint32

	// ScratchResource is the first of the four SGPRs that instructions name as the scratch buffer's
	// descriptor. The rest are where a kernel receives these values, or None if it does not.
	ScratchResource                                     machine.PhysReg
	SegmentBuffer, FlatScratchInit, SegmentOffsetOfWave machine.PhysReg
}

// Convention says how a function is entered, and which registers it must preserve.
type Convention uint8

// The conventions.
const (
	Callable    Convention = iota // C, fastcc and coldcc
	GfxCallable                   // amdgpu_gfx
	Kernel
)

// Limits bounds the registers that a function may use.
type Limits struct {
	// SGPRs leaves out VCC and the other registers that the hardware places after the last one.
	// Where VGPRs and AGPRs share one file, VGPRs bounds the two together.
	SGPRs, VGPRs int
	// MostVGPRs is the most with which a work-group fits. A lower VGPRs is only a wish, which rises if it must.
	MostVGPRs int
	// Waves is how many waves can share a SIMD however few registers they use.
	Waves int
}

// Frame is what the passes settle about the stack frame, as they go.
type Frame struct {
	// Base is the register that holds the frame's address, or None in a kernel, whose frame is at 0.
	Base machine.PhysReg
	// ObjectAt has the indices of Function.Stack, in the order of their frame indices.
	ObjectAt []int32
	// Saved are the registers that the function writes, and must give back as it found them.
	// WholeWave are the vector registers that it writes in lanes that are not active.
	Saved, WholeWave isa.RegisterSet
	// Lanes are the VGPRs in which each lane holds an SGPR: first the spilled ones, then those in Saved.
	Lanes        []machine.PhysReg
	SpilledLanes int
	// SpareVGPR carries a copy between two AGPRs, on a processor that has no move for that.
	SpareVGPR machine.PhysReg
}

// Usage is what a compiled function needs of the hardware, without what its callees need.
type Usage struct {
	// Each is one more than the highest register of its kind that an instruction names.
	SGPRs, VGPRs, AGPRs int
	VCC, FlatScratch    bool

	FrameBytes   uint32 // for each lane
	DynamicStack bool   // it allocates on the stack at run time
	// Callees are the functions that it calls by name, as indices into Function.Symbols.
	Callees       []int32
	Calls         bool // it has a call that returns to it
	TailCalls     bool
	IndirectCalls bool

	SpilledSGPRs, SpilledVGPRs int
}

// Reset readies u for a function, which the passes then edit in place.
func (u *Unit) Reset(f *machine.Function, set *isa.Set, facts Facts) {
	if set != u.ISA {
		u.ISA, u.Target, u.preserved = set, targetOf(set.Chip), map[string]isa.RegisterSet{}
		u.Use(set)
	}
	u.Function, u.Facts = f, facts
	u.Frame = Frame{Base: None, SpareVGPR: None, ObjectAt: u.Frame.ObjectAt, Lanes: u.Frame.Lanes[:0]}
	u.TurnsAllLanesOn, u.Chains.turns = false, u.Chains.turns[:0]
	u.Usage, u.err = Usage{Callees: u.Usage.Callees[:0]}, nil
}

// IsKernel reports whether the hardware starts the function.
func (u *Unit) IsKernel() bool { return u.Convention == Kernel }

// Arena returns the memory for a pass's tables, and takes back what earlier callers had of it.
func (u *Unit) Arena() *borrow.Arena {
	u.arena.Reset()
	return &u.arena
}

// Edit starts an empty list of edits. It lies in the memory of [Unit.Arena].
func (u *Unit) Edit() *timing.Edits {
	u.edits.Reset(u.Function, u.Arena())
	return &u.edits
}

// Timing says how the instructions behave in time.
func (u *Unit) Timing() *timing.Model { return &u.Model }

// Error says why a function cannot be compiled.
type Error struct {
	Node    dag.NodeID // what the offending instruction was selected for, or machine.NoNode
	Message string
}

func (e *Error) Error() string { return e.Message }

// Fail refuses the function because of an instruction, which may be nil. The first cause is kept,
// and no further pass runs.
func (u *Unit) Fail(in *machine.Instr, format string, args ...any) {
	if u.err != nil {
		return
	}
	u.err = &Error{Node: machine.NoNode, Message: fmt.Sprintf(format, args...)}
	if in != nil {
		u.err.Node = in.Node
	}
}

// Failed reports whether the function has been refused.
func (u *Unit) Failed() bool { return u.err != nil }

// Err returns the [*Error] with which the function was refused, or nil.
func (u *Unit) Err() error {
	if u.err == nil {
		return nil
	}
	return u.err
}
