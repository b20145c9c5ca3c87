// Package tidy makes instructions read their values from where they first are: it looks through
// copies and tuples, puts constants and scalars into the operands that take them, and removes what
// is then left unused.
package tidy

import (
	"github.com/gcn-isel/gcn-isel/internal/flow"
	"github.com/gcn-isel/gcn-isel/internal/machine"
	"github.com/gcn-isel/gcn-isel/target/gcn/internal/backend/borrow"
	"github.com/gcn-isel/gcn-isel/target/gcn/internal/backend/unit"
	"github.com/gcn-isel/gcn-isel/target/gcn/internal/isa"
	"github.com/gcn-isel/gcn-isel/target/gcn/internal/isa/op"
)

// Pass keeps the pass's memory between functions.
type Pass struct {
	u      *unit.Unit
	values []value // by register
	// isRead says, by register, that an instruction which the search for dead code has kept reads it.
	isRead []bool
	// replacesExec says, by block, that it does not matter which lanes are active on the way in.
	replacesExec []bool
	block        machine.BlockID
	// epoch changes whenever the active lanes may.
	epoch   epoch
	repeats [repeatSlots]seen

	hasTiedMatrices bool
}

type epoch int32

// value is what is known of a register.
type value struct {
	source machine.Operand
	kind   kind
	// isDisplaced says that it is a word of the sum of a pair and a constant.
	isDisplaced bool
	block       machine.BlockID
	// within is the epoch during which this mask has no bit set for an inactive lane.
	within epoch
}

type kind uint8

const (
	opaque    kind = iota
	undefined      // any value will do
	constant       // source is the number
	alias          // source is a register of the same file
	moved          // source is a register of another file
	tuple          // source.Value is the index of the instruction that builds it
)

// Run tidies the function.
func (p *Pass) Run(u *unit.Unit) {
	p.u, p.epoch, p.repeats, p.hasTiedMatrices = u, 0, [repeatSlots]seen{}, false
	arena := u.Arena()
	p.values, p.isRead = borrow.Zeros[value](arena, len(u.Regs)), borrow.Zeros[bool](arena, len(u.Regs))
	p.replacesExec = borrow.Zeros[bool](arena, len(u.Blocks))
	for b := range u.NumBlocks() {
		p.block = b
		p.epoch++
		block := &u.Blocks[b]
		for _, span := range [...]machine.Span[machine.Instr]{block.Head, block.Body} {
			for at := span.Start; at < span.End; at++ {
				p.visit(at)
			}
		}
	}
	// Only now is it known what comes round the loops.
	for b := machine.BlockID(1); b < u.NumBlocks(); b++ {
		head := u.Head(b)
		for i := range head {
			p.improvePhi(&head[i])
			p.markCarried(&head[i], b)
		}
	}
	p.removeDeadCode()
}

func (p *Pass) visit(at uint32) {
	u := p.u
	in := &u.Instrs[at]
	if in.Op == op.PHI {
		p.visitPhi(at)
		return
	}
	info := u.Info(in)
	if info.ThreeAddress != 0 && p.untie(in, info) {
		info = u.Info(in)
	}
	operands, values, mayFold := u.OperandsOf(in), p.values, false
	for i := range operands {
		o := &operands[i]
		if o.Kind != machine.Virtual || values[o.Reg()].kind == opaque || o.IsResult() {
			continue
		}
		if kind := values[o.Reg()].kind; kind == alias || kind == tuple {
			*o = p.origin(*o)
		}
		mayFold = mayFold || p.kindOf(*o) != opaque
	}
	if mayFold && !unit.IsGeneric(in.Op) {
		p.foldOperands(in, info)
		info = u.Info(in)
	}
	if info.Writes&isa.UsesSCC != 0 {
		p.simplifyMask(at)
	}
	if len(operands) > 0 && operands[0].IsResult() {
		p.noteResult(at, in, info, &operands[0])
	}
	if info.Writes&isa.UsesExec != 0 || info.Is(isa.Call) {
		p.epoch++
	}
}

func (p *Pass) kindOf(o machine.Operand) kind {
	if o.Kind != machine.Virtual {
		return opaque
	}
	return p.values[o.Reg()].kind
}

// noteResult records what an instruction's result is.
func (p *Pass) noteResult(at uint32, in *machine.Instr, info *isa.Info, result *machine.Operand) {
	changesLanes := unit.IsExec(*result)
	switch in.Op {
	case op.COPY:
		if p.noteCopy(*result, &p.u.OperandsOf(in)[1]); p.kindOf(*result) == moved {
			p.noteRepeat(at, 1)
			p.buildInPlace(in)
		}
	case op.S_MOV_B32, op.S_MOV_B64, op.S_MOV_B64_IMM_PSEUDO, op.V_MOV_B32_e32, op.V_MOV_B64_PSEUDO,
		op.V_MOV_B16_t16_e64:
		// A move between vector registers is there to be done, in the lanes that are active at the time.
		source := &p.u.OperandsOf(in)[1]
		isPlain := in.Modifiers == 0 && result.Kind == machine.Virtual && !p.u.IsVector(*source)
		if isPlain && source.Kind <= machine.Physical {
			in.Op = op.COPY
			p.noteCopy(*result, source)
		}
	case op.IMPLICIT_DEF:
		if result.Kind == machine.Virtual {
			p.values[result.Reg()].kind = undefined
		}
	case op.V_ADD_CO_U32_e64, op.V_ADDC_U32_e64, op.V_LSHL_ADD_U64_e64:
		p.noteDisplacement(at, info)
	case op.REG_SEQUENCE, op.INSERT_SUBREG:
		p.noteTuple(at)
	default:
		if info.Is(isa.Compare) && result.Kind == machine.Virtual {
			p.values[result.Reg()].within = p.epoch
		}
	}
	if changesLanes {
		p.epoch++
	}
}

// noteCopy takes a copy's source from as far back as it can, and records what the result is.
func (p *Pass) noteCopy(result machine.Operand, source *machine.Operand) {
	u := p.u
	if n, ok := p.constantOf(*source); ok {
		*source = u.Immediate(n)
	} else if from, ok := p.movedFrom(*source); ok && u.IsVector(result) {
		*source = from
	}
	if result.Kind != machine.Virtual {
		return
	}
	v := &p.values[result.Reg()]
	v.source, v.block = *source, p.block
	switch {
	case source.IsImmediate():
		v.kind = constant
	case p.kindOf(*source) == undefined:
		v.kind = undefined
	case source.Kind == machine.Physical && !p.neverChanges(*source):
		if *source == u.Wave.Exec {
			v.within = p.epoch
		}
	case u.FileOf(result) != u.FileOf(*source):
		if u.UnitsOf(result) <= u.UnitsOf(*source) {
			v.kind = moved
		}
	case u.UnitsOf(result) == u.UnitsOf(*source):
		v.kind = alias
	case u.UnitsOf(result) < u.UnitsOf(*source):
		v.kind, v.source = alias, source.Sub(machine.Part{Size: uint8(u.UnitsOf(result))})
	}
}

// neverChanges reports whether a physical register holds one value from the prologue to the epilogue.
func (p *Pass) neverChanges(o machine.Operand) bool {
	u := p.u
	switch r := o.PhysReg(); r {
	case unit.StackPointer:
		return u.Usage.Calls && !u.Usage.DynamicStack || r == u.Frame.Base
	case u.ScratchResource:
		return !u.ScratchInstructions && o.NumWords() == 4
	default:
		return r == u.Frame.Base || r >= isa.TTMP0 && r < isa.M0
	}
}

// origin returns the earliest register of the same file that holds an operand's value, and can be named.
func (p *Pass) origin(o machine.Operand) machine.Operand {
	best := o
	for o.Kind == machine.Virtual {
		switch v := &p.values[o.Reg()]; v.kind {
		case alias:
			o = partOf(v.source, o.Part)
		case tuple:
			piece, ok := p.pieceOf(&p.u.Instrs[v.source.Value], o)
			if !ok {
				return best
			}
			o = piece
		default:
			return best
		}
		if p.isAligned(o) {
			best = o.As(best.Role)
		}
	}
	return best
}

func partOf(o machine.Operand, part machine.Part) machine.Operand {
	if part.Size == 0 {
		return o
	}
	return o.Sub(part)
}

// isAligned reports whether a part of a register starts where a register of its size must.
func (p *Pass) isAligned(o machine.Operand) bool {
	if o.Kind != machine.Virtual || o.Offset == 0 || o.Size <= machine.UnitsPerWord {
		return true
	}
	return int(o.Offset)%(p.u.AlignOf(o)*machine.UnitsPerWord) == 0
}

// constantOf returns the number that a register operand holds, with the sign of its width.
func (p *Pass) constantOf(o machine.Operand) (n int64, ok bool) {
	if p.kindOf(o) != constant {
		return 0, false
	}
	n, _ = p.u.Int(p.values[o.Reg()].source)
	spare := max(0, 64-p.u.UnitsOf(o)*machine.UnitBits)
	return n >> (int(o.Offset) * machine.UnitBits) << spare >> spare, true
}

// movedFrom returns the register of another file that an operand is a copy of. A scalar that was
// copied in a loop is not the same after it, since lanes leave with the copy of their own last trip.
func (p *Pass) movedFrom(o machine.Operand) (from machine.Operand, ok bool) {
	if p.kindOf(o) != moved {
		return from, false
	}
	v := &p.values[o.Reg()]
	if loop := p.u.Flow.Loop(v.block); loop != flow.None && !p.u.Flow.InLoop(p.block, loop) {
		return from, false
	}
	from = v.source
	if p.u.UnitsOf(o) >= machine.UnitsPerWord {
		from = p.origin(partOf(from, o.Part))
	} else if o.Offset != 0 || p.u.UnitsOf(from) > machine.UnitsPerWord {
		return from, false
	}
	return from, p.isAligned(from)
}

// visitPhi makes a phi whose inputs are all one register stand for that.
func (p *Pass) visitPhi(at uint32) {
	u := p.u
	phi := &u.Instrs[at]
	p.improvePhi(phi)
	operands := u.OperandsOf(phi)
	result, only := operands[0], operands[1]
	isTrivial := u.FileOf(only) == u.FileOf(result) && u.UnitsOf(only) == u.UnitsOf(result)
	for i := 3; i < len(operands); i += 2 {
		isTrivial = isTrivial && (operands[i] == only || operands[i] == result.As(machine.Input))
	}
	if !isTrivial {
		p.noteRepeat(at, 1)
		return
	}
	v := &p.values[result.Reg()]
	v.kind, v.source = alias, only
}

// improvePhi gives a phi its constants as numbers, which are then loaded on the way to it.
func (p *Pass) improvePhi(phi *machine.Instr) {
	operands := p.u.OperandsOf(phi)
	for i := 1; i < len(operands); i += 2 {
		operands[i] = p.origin(operands[i])
		if n, ok := p.constantOf(operands[i]); ok {
			operands[i] = p.u.Immediate(n)
		} else if p.kindOf(operands[i]) == undefined {
			operands[i] = machine.Imm(0).As(machine.Undefined)
		}
	}
}
