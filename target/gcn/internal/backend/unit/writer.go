package unit

import (
	"cmp"

	"github.com/gcn-isel/gcn-isel/dag"
	"github.com/gcn-isel/gcn-isel/internal/machine"
	"github.com/gcn-isel/gcn-isel/target/gcn/internal/isa"
	"github.com/gcn-isel/gcn-isel/target/gcn/internal/isa/op"
)

// Writer is a [machine.Rewriter] that knows the instruction set.
type Writer struct {
	machine.Rewriter
	u *Unit
	// Node is what new instructions are put down to.
	Node dag.NodeID
}

// Write starts to write the function anew.
func (u *Unit) Write() Writer { return Writer{Rewriter: u.Rewrite(), u: u, Node: machine.NoNode} }

// Emit appends a new instruction, whose leading operands become its results as the opcode declares.
// The pointer is valid until the next instruction is appended.
func (w *Writer) Emit(opcode machine.Opcode, operands ...machine.Operand) *machine.Instr {
	in := w.Rewriter.Emit(opcode, operands...)
	in.Node = w.Node
	info, stored := w.u.Info(in), w.u.OperandsOf(in)
	for i := range stored {
		switch {
		case i == 0 && IsGeneric(opcode):
			stored[i].Role = machine.Result
		case i < int(info.Results) && info.Operands[i].EarlyClobber:
			stored[i].Role = machine.Result | machine.EarlyClobber
		case i < int(info.Results):
			stored[i].Role = machine.Result
		case stored[i].Role&machine.Implicit == 0:
			stored[i].Role &= machine.Undefined
		}
	}
	return in
}

// KeepUntil keeps the instructions before the first that has any of some traits, and returns the rest.
func (w *Writer) KeepUntil(traits isa.Traits, instrs []machine.Instr) (rest []machine.Instr) {
	u, n := w.u, 0
	for n < len(instrs) && !u.Info(&instrs[n]).Is(traits) {
		n++
	}
	if n == 0 {
		return instrs
	}
	w.Keep(instrs[:n]...)
	return instrs[n:]
}

// IsGeneric reports whether an opcode is one of those that every target has. They declare no
// operands, and have one result.
func IsGeneric(opcode machine.Opcode) bool { return opcode <= op.INSERT_SUBREG }

// Result returns an instruction's first result, if it has one.
func (u *Unit) Result(in *machine.Instr) (result machine.Operand, ok bool) {
	if in.Count == 0 {
		return result, false
	}
	result = u.Operands[in.First]
	return result, result.IsResult()
}

// EmitSlots appends an instruction with the operands that its slots ask for.
func (w *Writer) EmitSlots(opcode machine.Opcode, slots *[isa.NumSlots]machine.Operand) *machine.Instr {
	info := w.u.InfoOf(opcode)
	var operands [maxOperands]machine.Operand
	for slot, at := range info.Slot {
		if at != isa.Absent {
			operands[at] = slots[slot]
		}
	}
	return w.Emit(opcode, operands[:info.Stored]...)
}

// maxOperands is how many operands an instruction may have without an allocation.
const maxOperands = 12

// Last returns the instruction that was appended last.
func (w *Writer) Last() *machine.Instr { return &w.u.Instrs[len(w.u.Instrs)-1] }

// Value appends an instruction with one result, which it returns in a new virtual register.
func (w *Writer) Value(opcode machine.Opcode, inputs ...machine.Operand) machine.Operand {
	declared := &w.u.InfoOf(opcode).Operands[0]
	result := w.u.NewReg(cmp.Or(declared.Vector, declared.Scalar)).Operand()
	var operands [maxOperands]machine.Operand
	w.Emit(opcode, append(append(operands[:0], result), inputs...)...)
	return result
}

// Copy appends a copy of a register or of a constant.
func (w *Writer) Copy(to, from machine.Operand) {
	f := w.u.Function
	f.Instrs = append(f.Instrs, machine.Instr{Op: op.COPY, Count: 2, First: uint32(len(f.Operands)), Node: w.Node})
	f.Operands = append(f.Operands, to.As(machine.Result), from.As(from.Role&machine.Undefined))
}

// InVGPR returns a word as a VGPR, and copies it there if need be.
func (w *Writer) InVGPR(word machine.Operand) machine.Operand {
	if w.u.FileOf(word) == isa.Vectors {
		return word
	}
	copied := w.u.NewWords(isa.Vectors, 1)
	w.Copy(copied, word)
	return copied
}

// Tuple appends the instruction that makes a register of single words.
func (w *Writer) Tuple(result machine.Operand, words ...machine.Operand) {
	in := w.Emit(op.REG_SEQUENCE, result)
	for i, word := range words {
		index := machine.Operand{Kind: machine.SubRegIndex}.Word(i)
		w.u.Operands = append(w.u.Operands, word, index)
		in.Count += 2
	}
}

// KeepingSCC runs emit, which may overwrite SCC. If SCC is live, it is saved and restored around that.
func (w *Writer) KeepingSCC(isLive bool, emit func()) {
	if !isLive {
		emit()
		return
	}
	saved := w.Value(op.S_CSELECT_B32, machine.Imm(1), machine.Imm(0))
	emit()
	w.Emit(op.S_CMP_LG_U32, saved, machine.Imm(0)).Flags = machine.FlagIsRead
}

// FirstTerminator returns the index in a block's body at which its terminators start.
func (u *Unit) FirstTerminator(body []machine.Instr) int {
	at := len(body)
	for at > 0 && u.Info(&body[at-1]).Is(isa.Terminator) {
		at--
	}
	return at
}

// OwnLanes returns the part of a block's body in which the block's own lanes are active, less its terminators.
func (u *Unit) OwnLanes(body []machine.Instr) (opened, closed int) {
	closed = u.FirstTerminator(body)
	for i := range body[:closed] {
		if body[i].Flags&machine.OpensBlock != 0 {
			opened = i + 1
		} else if body[i].Flags&machine.ClosesBlock != 0 {
			closed = min(closed, i)
		}
	}
	return opened, closed
}

// BranchTarget returns the operand that names the block to which a terminator may go, or nil.
func (u *Unit) BranchTarget(in *machine.Instr) *machine.Operand {
	if operands := u.OperandsOf(in); len(operands) > 0 && operands[len(operands)-1].Kind == machine.BlockRef {
		return &operands[len(operands)-1]
	}
	return nil
}

// AppendBranch moves a block's body to the end of the instructions, and adds a branch there.
func (u *Unit) AppendBranch(b, to machine.BlockID) {
	branch := machine.Instr{Op: op.S_BRANCH, Node: machine.NoNode}
	u.SetOperands(&branch, to.Operand())
	start := uint32(len(u.Instrs))
	u.Instrs = append(append(u.Instrs, u.Body(b)...), branch)
	u.Blocks[b].Body = machine.Span[machine.Instr]{Start: start, End: uint32(len(u.Instrs))}
}

// Recast gives an instruction the opcode of a relative that has fewer operands, in the same slots.
func (u *Unit) Recast(in *machine.Instr, opcode machine.Opcode) {
	from, to := u.Info(in), u.InfoOf(opcode)
	old := u.OperandsOf(in)
	var room [maxOperands]machine.Operand
	operands := room[:to.Stored]
	operands[to.Stored-1] = old[from.Stored-1] // a tied input may have no slot
	for slot, at := range to.Slot {
		if at != isa.Absent {
			operands[at] = old[from.Slot[slot]]
		}
	}
	in.Op, in.Count = opcode, uint16(copy(old, append(operands, old[from.Stored:]...)))
}
