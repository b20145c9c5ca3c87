// Package frame lays out a function's stack frame, and writes its prologue and epilogues, in LLVM's
// calling convention.
//
// The stack grows up. From a callable function's incoming stack pointer come its stack arguments,
// its objects, the spilled registers, and last the registers that it saves for its caller. A kernel's
// frame is at address 0.
package frame

import (
	"slices"

	"github.com/gcn-isel/gcn-isel/dag"
	"github.com/gcn-isel/gcn-isel/internal/machine"
	"github.com/gcn-isel/gcn-isel/internal/round"
	"github.com/gcn-isel/gcn-isel/target/gcn/internal/backend/unit"
	"github.com/gcn-isel/gcn-isel/target/gcn/internal/isa"
	"github.com/gcn-isel/gcn-isel/target/gcn/internal/isa/op"
	"github.com/gcn-isel/gcn-isel/target/gcn/internal/occupancy"
)

const (
	stackAlign = 16 // of the stack pointer at a call
	wordBytes  = machine.WordBytes
)

// LayOut gives the stack objects their offsets, and chooses the register that they are counted from.
func LayOut(u *unit.Unit) {
	usage := &u.Usage
	for i := range u.Instrs {
		if in := &u.Instrs[i]; in.Op == op.SI_CALL_ISEL {
			usage.Calls = true
		} else if in.Op == op.COPY && u.Operands[in.First] == unit.StackPointer.Words(1).As(machine.Result) {
			usage.DynamicStack = true
		}
	}
	if slices.ContainsFunc(u.LiveIns, func(in machine.LiveIn) bool { return in.Physical.Overlaps(isa.VCC.Words(2)) }) {
		u.Fail(nil, "no calling convention passes a value in VCC, which the prologue may overwrite")
	}
	placeObjects(u)
	switch {
	case u.IsKernel():
		u.Frame.Base = unit.None
	case usage.Calls || usage.DynamicStack:
		u.Frame.Base = unit.FramePointer
	default:
		u.Frame.Base = unit.StackPointer
	}
}

func placeObjects(u *unit.Unit) {
	u.Stack = slices.Clone(u.Stack) // it was the DAG's
	u.Frame.ObjectAt = u.Frame.ObjectAt[:0]
	var end int64
	for i, object := range u.Stack {
		if object.Index < 0 {
			end = max(end, object.Offset+object.Size)
		}
		u.Frame.ObjectAt = append(u.Frame.ObjectAt, int32(i))
	}
	slices.SortFunc(u.Frame.ObjectAt, func(x, y int32) int { return int(u.Stack[x].Index) - int(u.Stack[y].Index) })
	for i := range u.Stack {
		switch object := &u.Stack[i]; {
		case object.Index < 0:
		case object.Size == dag.VariableSize:
			u.Usage.DynamicStack = true
		case IsRealigned(u, object):
			object.Offset = round.Up(end, stackAlign)
			end = object.Offset + object.Align - stackAlign + object.Size
		default:
			object.Offset = round.Up(end, object.Align)
			end = object.Offset + object.Size
		}
		if !fits(u, end) {
			return
		}
	}
	u.Usage.FrameBytes = uint32(round.Up(end, wordBytes))
}

// fits refuses a frame that is larger than a wave can be given.
func fits(u *unit.Unit, bytes int64) bool {
	if limit := occupancy.MaxScratchBytes(u.Generation, u.Wave.Lanes); bytes < 0 || bytes > limit {
		u.Fail(nil, "its stack frame is larger than the %d bytes that a lane can have on %s", limit, u.ISA.Chip.CPU)
		return false
	}
	return true
}

// Object returns the stack object with a frame index.
func Object(u *unit.Unit, index int32) *dag.StackObject {
	at, _ := slices.BinarySearchFunc(u.Frame.ObjectAt, index, func(at, index int32) int {
		return int(u.Stack[at].Index) - int(index)
	})
	return &u.Stack[u.Frame.ObjectAt[at]]
}

// IsRealigned reports whether an object is more aligned than its frame. It then starts at the first
// multiple of its alignment from its offset on.
func IsRealigned(u *unit.Unit, object *dag.StackObject) bool {
	return object.Align > stackAlign && object.Index >= 0 && !u.IsKernel()
}

// Grow adds words to the frame, and returns the offset of the first.
func Grow(u *unit.Unit, words int) (offset int32) {
	offset = int32(u.Usage.FrameBytes)
	u.Usage.FrameBytes += uint32(words) * wordBytes
	fits(u, int64(u.Usage.FrameBytes))
	return offset
}

// pointerStep returns what the stack pointer moves by for a number of bytes in each lane.
func pointerStep(u *unit.Unit, bytes int64) machine.Operand {
	if !u.ScratchInstructions {
		bytes *= int64(u.Wave.Lanes)
	}
	return machine.Imm(int32(bytes))
}
