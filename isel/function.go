package isel

import (
	"github.com/gcn-isel/gcn-isel/dag"
	"github.com/gcn-isel/gcn-isel/internal/table"
)

// Function is selected machine code, in SSA form with virtual registers. The zero Function is
// ready to be selected into.
//
// It is stored in flat slices; [Function.Blocks] walks it.
type Function struct {
	s      *Selector
	source *dag.Function

	blocks   []block // parallel to source.Blocks
	instrs   table.Pool[instr]
	operands []operand
	wide     []int64 // immediates that do not fit an operand
	// regs is indexed by reg. After the unused first come the source's virtual registers, in order.
	regs      []regInfo
	numberGap uint32 // what to add to a reg past those to get its number
	liveIns   []liveIn
	loose     []looseResult
	arguments []string // names of the physical registers given to values from outside
	rewrites  []*dag.Function
}

// Rewritten returns a function that lives as long as f, and is reused with it, for a pass that
// rewrites the source before selection. Each pass has a stage of its own, counted from 0.
// It is for a target's package, and is not part of the stable API.
func (f *Function) Rewritten(stage int) *dag.Function {
	for len(f.rewrites) <= stage {
		f.rewrites = append(f.rewrites, new(dag.Function))
	}
	return f.rewrites[stage]
}

// block holds runs of instructions. Phis and the copies that feed them are known only when all
// blocks have been emitted, so they are runs of their own.
type block struct {
	head, body, edge, terminators table.Span[instr]
}

func (b *block) runs() [4]table.Span[instr] {
	return [...]table.Span[instr]{b.head, b.body, b.edge, b.terminators}
}

type instr struct {
	opcode     table.InstructionID
	rule       ruleRef
	flags      instrFlags
	count      uint16 // of operands; the results come first
	first      uint32
	node       dag.NodeID // the source node being emitted, or noNode
	memoryNode dag.NodeID // the source node whose memory operand it has, or noNode
}

const noNode dag.NodeID = -1

// ruleRef is one more than a table.RuleID, or 0 for no rule.
type ruleRef uint16

// instrFlags are the low dag.Flags, and flagIsRead.
type instrFlags uint16

const (
	floatFlags = dag.NoNaNs | dag.NoInfs | dag.NoSignedZeros | dag.AllowReciprocal | dag.AllowContract | dag.ApproxFunc | dag.AllowReassoc
	wrapFlags  = dag.NoUnsignedWrap | dag.NoSignedWrap | dag.Exact | dag.Disjoint

	flagIsRead = instrFlags(dag.Unpredictable) // its definition of the flag register is not dead
)

// reg is a virtual register of a machine function; 0 is none.
type reg int32

type regInfo struct {
	copy  reg // the same value in another class; valid only in the block that made it
	class table.ClassID
	marks regMarks
}

type regMarks uint8

const (
	regWritten regMarks = 1 << iota
	regRead
	regUndefined // written with undef
)

type liveIn struct {
	physical operand
	virtual  reg
}

// operand has no more than four fields, which lets the compiler keep one in registers.
type operand struct {
	kind operandKind
	role operandRole
	subRegister
	value int32
}

// subRegister is a part of a register, in units. Its size is 0 for the whole.
type subRegister struct{ offset, size uint8 }

type operandKind uint8

const (
	immOperand      operandKind = iota
	wideOperand                 // an index into Function.wide
	virtualOperand              // a reg
	fixedOperand                // a table.RegisterID
	physicalOperand             // a dag.Reg
	argumentOperand             // an index into Function.arguments
	subRegOperand               // a sub-register index, as REG_SEQUENCE takes
	blockOperand
	frameOperand
	globalOperand // this and the rest: an index into the source's Symbols
	externalOperand
	maskOperand
)

// operandRole says how an operand is written, where its position does not.
type operandRole uint8

const (
	input operandRole = iota
	result
	clobberingResult // early-clobber
	implicitInput
	implicitResult
)

func virtual(r reg) operand { return operand{kind: virtualOperand, value: int32(r)} }

func (o operand) as(role operandRole) operand {
	o.role = role
	return o
}

func (o operand) part(offset, bits int) operand {
	o.offset, o.size = uint8(offset/unitBits), uint8(bits/unitBits)
	return o
}

func (f *Function) immediate(n int64) operand {
	if int64(int32(n)) == n {
		return operand{value: int32(n)}
	}
	f.wide = append(f.wide, n)
	return operand{kind: wideOperand, value: int32(len(f.wide) - 1)}
}

func regOf(r dag.Reg) reg { return reg(r) + 1 }

// number returns a register's number in MIR. The source's registers keep theirs.
func (f *Function) number(r reg) uint32 {
	if int(r) <= len(f.source.Regs) {
		return f.source.Regs[r-1].Number
	}
	return uint32(r) + f.numberGap
}

// reset empties f, and makes room for the code that source is likely to need.
func (f *Function) reset(s *Selector, source *dag.Function) {
	nodes := source.Len()
	f.s, f.source = s, source
	f.blocks = cleared(f.blocks, len(source.Blocks), 0)
	f.instrs = cleared(f.instrs, 0, 2*nodes)
	f.operands = cleared(f.operands, 0, 6*nodes)
	f.regs = cleared(f.regs, 1+len(source.Regs), 2*nodes)
	f.wide, f.liveIns, f.loose, f.arguments = f.wide[:0], f.liveIns[:0], f.loose[:0], f.arguments[:0]
	next := uint32(0)
	for i := range source.Regs {
		next = max(next, source.Regs[i].Number+1)
	}
	f.numberGap = next - uint32(len(f.regs))
}

// cleared returns length zeros with room for as many more, in s's memory if that is enough.
// Growing by append would copy, and fresh memory costs more than the selection that fills it.
func cleared[S ~[]T, T any](s S, length, room int) S {
	if cap(s) < length+room {
		// A small buffer that is being reused grows in long strides: each new page costs a fault
		// when it is first touched, and nothing until then.
		return make(S, length, max(length+room, 2*cap(s), min(32*cap(s), 1<<15)))
	}
	s = s[:length]
	clear(s)
	return s
}
