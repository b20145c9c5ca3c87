package machine

import (
	"slices"

	"github.com/gcn-isel/gcn-isel/dag"
	"github.com/gcn-isel/gcn-isel/internal/table"
)

// Function is machine code, on virtual registers in SSA form or on physical ones.
// The zero Function is empty and ready for use.
type Function struct {
	Name  string // without the @
	Set   *Set   // describes its opcodes, classes and registers
	Stage Stage

	Blocks   []Block // in layout order; the first is the entry
	Instrs   []Instr // the runs that blocks refer to, in no particular order
	Operands []Operand
	Edges    []Edge
	Regs     []RegInfo // by Reg; the first is unused
	LiveIns  []LiveIn
	Wide     []int64 // the immediates that do not fit an operand

	// Numbers holds the number that MIR writes for each of the first registers, from Reg 1 on. The
	// others count on from NextNumber.
	Numbers    []uint32
	NextNumber uint32
	// Foreign names the opcodes that the Set lacks, which follow its own. Such an instruction stores
	// all its operands.
	Foreign []string

	// These may share memory with the DAG that the code was selected from. Their capacity is
	// clipped, so appending is safe, but an element must not be changed in place.
	Symbols []dag.Symbol
	Memory  []dag.MemOperand
	Stack   []dag.StackObject

	spare []Instr // the memory that the next Rewrite fills
}

// Stage says which invariants a function keeps.
type Stage uint8

// The stages, in the order in which a function goes through them.
const (
	// SSA code writes each virtual register once, and the write dominates every read.
	SSA Stage = iota
	// Sequential code has no phis or tuple instructions, and may write a virtual register, or a
	// part of one, many times. Tied operands name the same register.
	Sequential
	// Allocated code has only physical registers.
	Allocated
)

// BlockID is an index into Function.Blocks.
type BlockID int32

// Block is a basic block. Control falls from its end into the next block, if that is a successor.
type Block struct {
	Number uint32 // as written after "bb."
	// Head holds the phis or, in the entry block, the copies from the registers in which values
	// arrive. It is empty after the SSA stage.
	Head Span[Instr]
	Body Span[Instr] // terminators come last
	// Successors are the blocks to which the wave may go.
	Successors Span[Edge]
}

// Span locates a run of elements in one of a function's slices.
type Span[T any] = table.Span[T]

// Edge leads to a successor of a block.
type Edge struct {
	To          BlockID
	Probability uint32 // in units of 2^-31, or dag.UnknownProbability
}

// Reg is a virtual register: an index into Function.Regs.
type Reg int32

// NoReg stands for the absence of a virtual register.
const NoReg Reg = 0

// ClassID names a register class of the target. Zero is no class.
type ClassID = table.ClassID

// RegInfo describes a virtual register.
type RegInfo struct {
	Class ClassID
}

// LiveIn says that a physical register holds a value on entry.
type LiveIn struct {
	Physical Operand
	Virtual  Reg // NoReg if the value is not copied to a virtual register
}

// Head returns a block's phis, or the entry block's copies of its live-ins.
func (f *Function) Head(b BlockID) []Instr {
	span := f.Blocks[b].Head
	return f.Instrs[span.Start:span.End]
}

// Body returns a block's instructions after its head.
func (f *Function) Body(b BlockID) []Instr {
	span := f.Blocks[b].Body
	return f.Instrs[span.Start:span.End]
}

// Successors returns the edges that leave a block.
func (f *Function) Successors(b BlockID) []Edge {
	span := f.Blocks[b].Successors
	return f.Edges[span.Start:span.End]
}

// NewReg adds a virtual register.
func (f *Function) NewReg(class ClassID) Reg {
	f.Regs = append(f.Regs, RegInfo{Class: class})
	return Reg(len(f.Regs) - 1)
}

// Number returns the number that MIR writes for a virtual register.
func (f *Function) Number(r Reg) uint32 {
	at := int(r) - 1
	if uint(at) < uint(len(f.Numbers)) {
		return f.Numbers[at]
	}
	return uint32(at-len(f.Numbers)) + f.NextNumber
}

// ClassOf returns the class of a virtual register.
func (f *Function) ClassOf(r Reg) Class { return f.Set.Class(f.Regs[r].Class) }

// Describe returns the description of an opcode, which for a foreign one has only its name.
func (f *Function) Describe(op Opcode) *table.Instruction {
	own := f.Set.Table.Instructions
	if int(op) < len(own) {
		return &own[op]
	}
	return new(table.Instruction)
}

// NameOf returns the name of an opcode, which may be a foreign one.
func (f *Function) NameOf(op Opcode) string {
	if foreign := int(op) - len(f.Set.Table.Instructions); foreign >= 0 {
		return f.Foreign[foreign]
	}
	return f.Set.Table.NameOf(op)
}

// OpcodeNamed returns the opcode of a name, and makes it a foreign one if the set lacks it.
func (f *Function) OpcodeNamed(name string) Opcode {
	if op, ok := f.Set.Opcode(name); ok {
		return op
	}
	at := slices.Index(f.Foreign, name)
	if at < 0 {
		at = len(f.Foreign)
		f.Foreign = append(f.Foreign, name)
	}
	return Opcode(len(f.Set.Table.Instructions) + at)
}

// Reset makes f an empty function in SSA form for a set, and keeps its memory.
func (f *Function) Reset(set *Set) {
	*f = Function{
		Set:      set,
		Blocks:   f.Blocks[:0],
		Instrs:   f.Instrs[:0],
		Operands: f.Operands[:0],
		Edges:    f.Edges[:0],
		Regs:     append(f.Regs[:0], RegInfo{}),
		LiveIns:  f.LiveIns[:0],
		Wide:     f.Wide[:0],
		Numbers:  f.Numbers[:0],
		Foreign:  f.Foreign[:0],
		spare:    f.spare,
	}
}

// CopyFrom makes f a copy of from that can be edited without changing that, in f's own memory.
func (f *Function) CopyFrom(from *Function) {
	f.Reset(from.Set)
	f.Name, f.Stage, f.NextNumber = from.Name, from.Stage, from.NextNumber
	f.Blocks = append(f.Blocks, from.Blocks...)
	f.Instrs = append(f.Instrs, from.Instrs...)
	f.Operands = append(f.Operands, from.Operands...)
	f.Edges = append(f.Edges, from.Edges...)
	f.Regs = append(f.Regs[:0], from.Regs...)
	f.LiveIns = append(f.LiveIns, from.LiveIns...)
	f.Wide = append(f.Wide, from.Wide...)
	f.Numbers = append(f.Numbers, from.Numbers...)
	f.Foreign = append(f.Foreign, from.Foreign...)
	f.Symbols = slices.Clip(from.Symbols)
	f.Memory = slices.Clip(from.Memory)
	f.Stack = slices.Clip(from.Stack)
}
