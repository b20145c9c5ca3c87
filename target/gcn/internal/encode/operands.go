package encode

import (
	"github.com/gcn-isel/gcn-isel/internal/machine"
	"github.com/gcn-isel/gcn-isel/target/gcn/internal/isa"
)

const (
	// vgprCode is the code of the first vector register in a source field.
	vgprCode     = 256
	registerMask = 0xff
)

// operand returns the operand in a slot that the instruction has.
func (c *cursor) operand(slot isa.Slot) *machine.Operand { return &c.operands[c.info.Slot[slot]] }

func (c *cursor) modifier(field isa.Field) uint32 { return field.Get(c.in.Modifiers) }

// isHigh reports whether a slot has the high half of a register.
func (c *cursor) isHigh(slot isa.Slot) bool {
	at := c.info.Slot[slot]
	return at >= 0 && at < int8(len(c.operands)) && c.operands[at].Offset != 0
}

// isTied reports whether a slot has an input that repeats a result.
func (c *cursor) isTied(slot isa.Slot) bool {
	return c.info.Has(slot) && c.info.Operands[c.info.Slot[slot]].TiedTo != isa.Absent
}

// isAccumulator reports whether a slot has an AGPR.
func (c *cursor) isAccumulator(slot isa.Slot) bool {
	return c.info.Has(slot) && c.operand(slot).Kind == machine.Physical && isa.IsAGPR(c.operand(slot).PhysReg())
}

// bit returns 1 for true.
func bit(set bool) uint32 {
	if set {
		return 1
	}
	return 0
}

// destination returns the slot of an instruction's destination. One that M0 moves is an input.
func (c *cursor) destination() int8 {
	if c.info.Results == 0 && c.info.Slot[isa.Src0] == 1 {
		return 0
	}
	return c.info.Slot[isa.Dst]
}

// vector returns the number of the VGPR or AGPR in a slot, or 0 if the instruction has no such slot.
func (e *Encoder) vector(slot isa.Slot) uint32 { return e.vectorAt(e.info.Slot[slot]) }

func (e *Encoder) vectorAt(at int8) uint32 {
	if at < 0 {
		return 0
	}
	o := e.operands[at]
	if o.Kind != machine.Physical || isa.IsScalar(o.PhysReg()) {
		e.misplaced(at, "a vector register")
	}
	return uint32(o.Value) & registerMask
}

// scalar returns the code of the scalar register in a slot, or absent if the instruction has no such slot.
func (e *Encoder) scalar(slot isa.Slot, absent uint32) uint32 {
	at := e.info.Slot[slot]
	if at < 0 {
		return absent
	}
	const firstConstant = 128 // the field has seven bits
	o := e.operands[at]
	if o.Kind != machine.Physical || !isa.IsScalar(o.PhysReg()) || e.scalars[o.Value] >= firstConstant {
		e.misplaced(at, "a scalar register")
		return 0
	}
	return uint32(e.scalars[o.Value])
}

// source returns the nine bits for the register or constant in a slot, or 0 if there is no such slot.
func (e *Encoder) source(slot isa.Slot) uint32 {
	at := e.info.Slot[slot]
	if at < 0 {
		return 0
	}
	o := &e.operands[at]
	switch {
	case o.Kind != machine.Physical:
		return e.constant(at)
	case !isa.IsScalar(o.PhysReg()):
		return vgprCode | uint32(o.Value)&registerMask
	case e.scalars[o.Value] == noCode || o.Offset != 0:
		e.misplaced(at, "a register that an operand can name")
	}
	return uint32(e.scalars[o.Value])
}

// scalarSource is source for a field of eight bits.
func (e *Encoder) scalarSource(slot isa.Slot) uint32 {
	code := e.source(slot)
	if code >= vgprCode {
		e.misplaced(e.info.Slot[slot], "a scalar register or a constant")
	}
	return code & registerMask
}

// constant returns the code of a source that is no register. A literal follows the instruction.
func (e *Encoder) constant(at int8) uint32 {
	o, declared := &e.operands[at], &e.info.Operands[at]
	n, isNumber := e.u.Int(*o)
	if !isNumber {
		if o.Kind != machine.Global && o.Kind != machine.External || declared.Takes&isa.TakesLiteral == 0 {
			e.misplaced(at, "a register or a number")
		}
		e.setLiteral(0, o)
		return isa.LiteralCode
	}
	code := isa.ConstantCode(declared.Imm, n)
	if code == isa.LiteralCode {
		literal, fits := isa.Literal(declared.Imm, n)
		if !fits || declared.Takes&isa.TakesLiteral == 0 {
			e.misplaced(at, "a register or an inline constant")
		}
		e.setLiteral(literal, nil)
	}
	if declared.Imm == isa.ImmI16 || declared.Imm == isa.ImmF16 {
		// LLVM reads an inline integer with its sign, and takes a literal's bits as they are.
		if o.Value = int32(int16(n)); !isa.IsInlineInt(int64(o.Value)) {
			o.Value = int32(uint16(n))
		}
		o.Kind = machine.Immediate
	}
	return code
}

// fixedLiteral makes the operand in a slot the literal, even if it has an inline encoding.
func (e *Encoder) fixedLiteral(slot isa.Slot) {
	o := e.operand(slot)
	n, isNumber := e.u.Int(*o)
	if !isNumber {
		e.misplaced(e.info.Slot[slot], "a number")
	}
	if e.info.Has(isa.Src1) && e.info.Operands[e.info.Slot[isa.Src0]].Imm == isa.ImmF16 {
		n = int64(uint16(n))
		*o = machine.Imm(int32(n))
	}
	e.setLiteral(uint32(n), nil)
}

// setLiteral gives the instruction its literal. Several operands may share one.
func (e *Encoder) setLiteral(literal uint32, symbol *machine.Operand) {
	if e.hasLiteral && (literal != e.literal || symbol != e.symbol) {
		e.fail("it has two literals")
	}
	e.literal, e.symbol, e.hasLiteral = literal, symbol, true
}

func (e *Encoder) emitLiteral() {
	if e.symbol != nil && !e.u.Failed() {
		e.relocate()
	}
	e.emit(e.literal)
	e.hasLiteral, e.symbol = false, nil
}

// unsigned returns the immediate in a slot, which must fit a width, or 0 if there is no such slot.
func (e *Encoder) unsigned(slot isa.Slot, width uint) uint32 { return e.ranged(slot, 0, 1<<width-1) }

// signed is unsigned for a field in two's complement.
func (e *Encoder) signed(slot isa.Slot, width uint) uint32 {
	return e.ranged(slot, -1<<(width-1), 1<<(width-1)-1) & (1<<width - 1)
}

// either is unsigned for a field whose bits may be written with a sign or without.
func (e *Encoder) either(slot isa.Slot, width uint) uint32 {
	return e.ranged(slot, -1<<(width-1), 1<<width-1) & (1<<width - 1)
}

func (e *Encoder) ranged(slot isa.Slot, least, most int32) uint32 {
	at := e.info.Slot[slot]
	if at < 0 {
		return 0
	}
	o := e.operands[at]
	if o.Kind != machine.Immediate || o.Value < least || o.Value > most {
		e.outOfRange(at, least, most)
	}
	return uint32(o.Value)
}

func (e *Encoder) outOfRange(at int8, least, most int32) {
	e.fail("operand %d is %s, and must be from %d to %d", at, e.u.AppendOperand(nil, e.operands[at]), least, most)
}

func (e *Encoder) misplaced(at int8, wanted string) {
	e.fail("operand %d is %s, and must be %s", at, e.u.AppendOperand(nil, e.operands[at]), wanted)
}
