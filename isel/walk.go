package isel

import (
	"iter"

	"github.com/gcn-isel/gcn-isel/dag"
	"github.com/gcn-isel/gcn-isel/internal/table"
)

// Source returns the function that f was selected from.
func (f *Function) Source() *dag.Function { return f.source }

// String returns the function's MIR body.
func (f *Function) String() string { return string(f.AppendBody(nil, Style{WithIR: true})) }

// LiveIn is a physical register that holds a value on entry.
type LiveIn struct {
	Physical string // without the $
	Virtual  int    // the number of the register that it is copied to, or -1
}

// LiveIns yields the physical registers that the function reads on entry.
func (f *Function) LiveIns() iter.Seq[LiveIn] {
	return func(yield func(LiveIn) bool) {
		for _, in := range f.liveIns {
			live := LiveIn{f.physicalName(in.physical), -1}
			if in.virtual != 0 {
				live.Virtual = int(f.number(in.virtual))
			}
			if !yield(live) {
				return
			}
		}
	}
}

// Block is a basic block of a [Function]. Its number and successors are those of its source.
type Block struct {
	f  *Function
	id dag.BlockID
}

// Blocks yields the function's blocks in layout order.
func (f *Function) Blocks() iter.Seq[Block] {
	return func(yield func(Block) bool) {
		for id := range f.blocks {
			if !yield(Block{f, dag.BlockID(id)}) {
				return
			}
		}
	}
}

// Source returns the block that b was selected from.
func (b Block) Source() *dag.Block { return &b.f.source.Blocks[b.id] }

// Instructions yields the block's instructions in order.
func (b Block) Instructions() iter.Seq[Instruction] {
	return func(yield func(Instruction) bool) {
		for _, run := range b.f.blocks[b.id].runs() {
			for at := run.Start; at < run.End; at++ {
				if !yield(Instruction{b.f, &b.f.instrs[at]}) {
					return
				}
			}
		}
	}
}

// Instructions yields the instructions of every block, in layout order.
func (f *Function) Instructions() iter.Seq[Instruction] {
	return func(yield func(Instruction) bool) {
		for b := range f.Blocks() {
			for in := range b.Instructions() {
				if !yield(in) {
					return
				}
			}
		}
	}
}

// Instruction is a machine instruction. It is valid until its [Function] is selected into again.
type Instruction struct {
	f  *Function
	in *instr
}

// String returns the instruction as a line of MIR.
func (i Instruction) String() string {
	return string(i.f.appendInstr(nil, i.in, i.f.s.opcodeTexts(), &Style{WithIR: true}))
}

// Opcode returns the instruction's opcode.
func (i Instruction) Opcode() Opcode { return Opcode{i.f.s, i.in.opcode} }

// Flags returns the arithmetic guarantees that the instruction keeps from its node.
func (i Instruction) Flags() dag.Flags { return dag.Flags(i.in.flags &^ flagIsRead) }

// Memory returns the instruction's memory operand, or nil.
func (i Instruction) Memory() *dag.MemOperand {
	if i.in.memoryNode == noNode {
		return nil
	}
	return i.f.source.MemOperand(i.f.source.Node(i.in.memoryNode))
}

// Node returns the node that the instruction was emitted for. A phi or a live-in's copy has none.
func (i Instruction) Node() (id dag.NodeID, ok bool) { return i.in.node, i.in.node != noNode }

// Rule returns the rule that was being emitted. A copy between blocks has none.
func (i Instruction) Rule() (rule Rule, ok bool) {
	if i.in.rule == 0 {
		return rule, false
	}
	return i.f.s.rule(table.RuleID(i.in.rule - 1)), true
}

// Operand is an operand of an [Instruction].
type Operand struct {
	Name string // as the opcode declares it; empty for an implicit or extra operand
	Kind OperandKind
	Text string // as MIR writes it: "%5.sub0", "$exec", "24", "%stack.0"
	// Value is an immediate, or the number of a virtual register, a block or a stack object.
	Value int64
	Class string // of a virtual register
	// SubRegister names the part of a virtual register that is meant, or is a SubRegisterIndex.
	SubRegister string

	IsResult, Implicit, EarlyClobber, Dead bool
	TiedTo                                 int // the index of the result that must get the same register, or -1
}

// OperandKind says what an [Operand] is.
type OperandKind string

// The kinds of operand.
const (
	VirtualRegister  OperandKind = "virtual"
	PhysicalRegister OperandKind = "physical"
	Immediate        OperandKind = "immediate"
	SubRegisterIndex OperandKind = "subregister"
	BlockLabel       OperandKind = "block"
	StackObject      OperandKind = "stack"
	Symbol           OperandKind = "symbol"
	RegisterMask     OperandKind = "mask"
)

var operandKinds = [...]OperandKind{
	immOperand: Immediate, wideOperand: Immediate, virtualOperand: VirtualRegister, fixedOperand: PhysicalRegister,
	physicalOperand: PhysicalRegister, argumentOperand: PhysicalRegister, subRegOperand: SubRegisterIndex,
	blockOperand: BlockLabel, frameOperand: StackObject, globalOperand: Symbol, externalOperand: Symbol, maskOperand: RegisterMask,
}

// Operands returns the instruction's results, its inputs, and then its implicit operands.
func (i Instruction) Operands() []Operand {
	var operands []Operand
	for o, dead := range i.allOperands {
		described := i.f.describe(o)
		described.Dead = dead
		operands = append(operands, described)
	}
	position := 0
	for declared := range i.Opcode().explicitOperands() {
		operands[position].Name, operands[position].TiedTo = declared.Name, int(declared.TiedTo)-1
		position++
	}
	return operands
}

// allOperands yields the operands in the order of [Instruction.Operands], and whether each is dead.
func (i Instruction) allOperands(yield func(o operand, dead bool) bool) {
	t, rest, more := i.f.s.table, i.f.operandsOf(i.in), true
	for ; len(rest) > 0 && rest[0].role < implicitInput; rest = rest[1:] {
		more = more && yield(rest[0], false)
	}
	inst := &t.Instructions[i.in.opcode]
	for _, id := range t.RegisterLists.At(inst.Defs) {
		more = more && yield(operand{kind: fixedOperand, role: implicitResult, value: int32(id)}, i.f.isDead(i.in, id))
	}
	for _, id := range t.RegisterLists.At(inst.Uses) {
		more = more && yield(operand{kind: fixedOperand, role: implicitInput, value: int32(id)}, false)
	}
	for _, o := range rest {
		more = more && yield(o, false)
	}
}

// Operand returns the operand that the opcode declares with the given name, such as "offset".
func (i Instruction) Operand(name string) (Operand, bool) {
	for _, o := range i.Operands() {
		if o.Name == name && name != "" {
			return o, true
		}
	}
	return Operand{}, false
}

func (f *Function) describe(o operand) Operand {
	described := Operand{
		Kind: operandKinds[o.kind], Text: string(f.appendOperand(nil, o)), TiedTo: -1,
		IsResult: o.isResult() || o.role == implicitResult, Implicit: o.role >= implicitInput, EarlyClobber: o.role == clobberingResult,
	}
	described.Value, _ = f.valueOf(o)
	if o.kind == virtualOperand {
		described.Class = f.className(reg(o.value))
	}
	if o.size != 0 {
		described.SubRegister = f.subRegisterName(o)
	}
	return described
}

// valueOf returns [Operand.Value], and whether the operand's kind has one.
func (f *Function) valueOf(o operand) (value int64, ok bool) {
	switch o.kind {
	case immOperand, frameOperand:
		return int64(o.value), true
	case wideOperand:
		return f.wide[o.value], true
	case blockOperand:
		return int64(f.source.Blocks[o.value].Number), true
	case virtualOperand:
		return int64(f.number(reg(o.value))), true
	}
	return 0, false
}
