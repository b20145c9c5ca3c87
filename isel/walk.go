package isel

import (
	"iter"

	"github.com/gcn-isel/gcn-isel/dag"
	"github.com/gcn-isel/gcn-isel/internal/backstage"
	"github.com/gcn-isel/gcn-isel/internal/machine"
)

// Source returns the function that f was selected from.
func (f *Function) Source() *dag.Function { return f.selected().Source }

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
		for _, in := range f.code().LiveIns {
			live := LiveIn{string(f.code().Set.Names.AppendRegister(nil, in.Physical)), -1}
			if in.Virtual != machine.NoReg {
				live.Virtual = int(f.code().Number(in.Virtual))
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
		for id := range f.code().Blocks {
			if !yield(Block{f, dag.BlockID(id)}) {
				return
			}
		}
	}
}

// Source returns the block that b was selected from.
func (b Block) Source() *dag.Block { return &b.f.Source().Blocks[b.id] }

// Instructions yields the block's instructions in order.
func (b Block) Instructions() iter.Seq[Instruction] {
	return func(yield func(Instruction) bool) {
		id := machine.BlockID(b.id)
		for _, run := range [...][]machine.Instr{b.f.code().Head(id), b.f.code().Body(id)} {
			for i := range run {
				if !yield(Instruction{b.f, &run[i]}) {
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
	in *machine.Instr
}

// String returns the instruction as a line of MIR.
func (i Instruction) String() string {
	return string(i.f.code().AppendInstr(nil, i.in))
}

// Opcode returns the instruction's opcode.
func (i Instruction) Opcode() (o Opcode) {
	set, op := i.f.code().Set, backstage.Behind(&o.opcodeDoor)
	if int(i.in.Op) < len(set.Table.Instructions) {
		*op = backstage.Opcode{Set: set, ID: i.in.Op}
	} else {
		*op = backstage.Opcode{Set: set, Foreign: i.f.code().NameOf(i.in.Op)}
	}
	return o
}

// Flags returns the arithmetic guarantees that the instruction keeps from its node.
func (i Instruction) Flags() dag.Flags { return dag.Flags(i.in.Flags & machine.ArithmeticFlags) }

// Memory returns the instruction's memory operand, or nil.
func (i Instruction) Memory() *dag.MemOperand {
	return i.f.code().MemoryOf(i.in)
}

// Node returns the node that the instruction was emitted for. A phi or a live-in's copy has none.
func (i Instruction) Node() (id dag.NodeID, ok bool) { return i.in.Node, i.in.Node != dag.NoNode }

// Rule returns the rule that was being emitted. A copy between blocks has none.
func (i Instruction) Rule() (rule Rule, ok bool) {
	if i.in.Rule == 0 {
		return rule, false
	}
	return i.f.rule(i.in.Rule), true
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
	machine.Immediate: Immediate, machine.WideImmediate: Immediate,
	machine.Virtual: VirtualRegister, machine.Physical: PhysicalRegister, machine.SubRegIndex: SubRegisterIndex,
	machine.BlockRef: BlockLabel, machine.FrameIndex: StackObject,
	machine.Global: Symbol, machine.External: Symbol, machine.RegisterMask: RegisterMask,
}

// Operands returns the instruction's results, its inputs, and then its implicit operands.
func (i Instruction) Operands() (operands []Operand) {
	for _, o := range i.f.code().Unpack(nil, i.in) {
		operands = append(operands, i.f.describe(o))
	}
	return operands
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

func (f *Function) describe(o machine.Unpacked) Operand {
	described := Operand{
		Kind:         operandKinds[o.Kind],
		Text:         string(f.code().AppendOperand(nil, o.Operand)),
		Class:        f.className(o.Operand),
		SubRegister:  f.subRegisterName(o.Operand),
		IsResult:     o.IsResult(),
		Implicit:     o.Role&machine.Implicit != 0,
		EarlyClobber: o.Role&machine.EarlyClobber != 0,
		Dead:         o.Dead,
		TiedTo:       -1,
	}
	described.Value, _ = f.valueOf(o.Operand)
	if o.Declared != nil {
		described.Name, described.TiedTo = o.Declared.Name, int(o.Declared.TiedTo)-1
	}
	return described
}

// className returns [Operand.Class].
func (f *Function) className(o machine.Operand) string {
	if o.Kind != machine.Virtual {
		return ""
	}
	return f.code().Set.ClassName(f.code().Regs[o.Reg()].Class)
}

// subRegisterName returns [Operand.SubRegister].
func (f *Function) subRegisterName(o machine.Operand) string {
	if o.Size == 0 || o.Kind == machine.Physical {
		return ""
	}
	return f.code().Set.Names.SubRegister(o.Part)
}

// valueOf returns [Operand.Value], and whether the operand's kind has one.
func (f *Function) valueOf(o machine.Operand) (value int64, ok bool) {
	switch o.Kind {
	case machine.Immediate, machine.WideImmediate:
		return f.code().Int(o)
	case machine.FrameIndex:
		return int64(o.Value), true
	case machine.BlockRef:
		return int64(f.code().Blocks[o.Block()].Number), true
	case machine.Virtual:
		return int64(f.code().Number(o.Reg())), true
	}
	return 0, false
}
