package moves

import (
	"github.com/gcn-isel/gcn-isel/internal/machine"
	"github.com/gcn-isel/gcn-isel/target/gcn/internal/isa"
	"github.com/gcn-isel/gcn-isel/target/gcn/internal/isa/op"
)

func (p *pass) copy(in *machine.Instr, to, from machine.Operand) {
	u := p.u
	switch {
	case to == from:
		return
	case !u.IsVector(to) && (u.IsVector(from) || to.Offset != 0 || from.Offset != 0):
		u.Fail(in, "no instruction makes this copy to a scalar register")
		return
	case !u.IsVector(to):
		to = to.PhysReg().Words(to.NumWords())
	}
	if from.Kind == machine.Physical && !u.IsVector(from) && from.Offset == 0 {
		from = from.PhysReg().Words(max(from.NumWords(), 1))
	}
	step := uint8(machine.UnitsPerWord)
	if (to.Offset|to.Size|from.Offset)%machine.UnitsPerWord != 0 {
		step = 1
	}
	// Where the two overlap, each part must be read before it is overwritten.
	start := func(o machine.Operand) int32 { return o.Value*machine.UnitsPerWord + int32(o.Offset) }
	backward := from.Kind == machine.Physical && start(from) < start(to) && start(to) < start(from)+int32(from.Size)
	for done := uint8(0); done < to.Size; done += step {
		part := machine.Part{Offset: done, Size: step}
		if backward {
			part.Offset = to.Size - step - done
		}
		if step == 1 {
			p.copyHalf(to.Sub(part), p.partOf(from, part))
		} else {
			p.copyWord(to.Sub(part), p.partOf(from, part))
		}
	}
}

func (p *pass) partOf(o machine.Operand, part machine.Part) machine.Operand {
	n, isNumber := p.u.Int(o)
	switch n >>= int(part.Offset) * machine.UnitBits; {
	case !isNumber:
		return o.Sub(part)
	case part.Size == 1:
		return machine.Imm(int32(int16(n)))
	}
	return machine.Imm(int32(n))
}

func (p *pass) copyHalf(to, from machine.Operand) {
	const highHalf = 4 // the bit of a source's modifiers
	var modifiers machine.Modifiers
	if p.u.FileOf(from) == isa.Scalars {
		modifiers = isa.Src0Modifiers.Set(0, uint32(from.Offset)*highHalf)
		from = from.PhysReg().Words(1)
	}
	p.w.Emit(op.V_MOV_B16_t16_e64, to, from).Modifiers = modifiers
}

func (p *pass) copyWord(to, from machine.Operand) {
	u := p.u
	switch fromAGPR := u.FileOf(from) == isa.Accumulators; u.FileOf(to) {
	case isa.Scalars:
		p.moveWord(op.S_MOV_B32, to, from)
	case isa.Vectors:
		if fromAGPR {
			p.w.Emit(op.V_ACCVGPR_READ_B32_e64, to, from)
		} else {
			p.moveWord(op.V_MOV_B32_e32, to, from)
		}
	default:
		if fromAGPR && u.SharesVectorFile {
			p.w.Emit(op.V_ACCVGPR_MOV_B32, to, from)
			return
		}
		if fromAGPR {
			p.w.Emit(op.V_ACCVGPR_READ_B32_e64, u.Frame.SpareVGPR.Words(1), from)
			from = u.Frame.SpareVGPR.Words(1)
		}
		p.w.Emit(op.V_ACCVGPR_WRITE_B32_e64, to, from)
	}
}

// moveWord appends a move, or widens the one before it if the two fill an aligned pair.
func (p *pass) moveWord(move machine.Opcode, to, from machine.Operand) {
	if written := p.w.Written(); len(written) > 0 && to.PhysReg()%2 == 1 && to.PhysReg() != isa.Null {
		last := &written[len(written)-1]
		if operands := p.u.OperandsOf(last); last.Op == move && operands[0].Value == to.Value-1 {
			if pair, ok := p.pairOf(operands[1], from); ok && p.widen(last, pair) {
				return
			}
		}
	}
	p.w.Emit(move, to, from)
}

// pairOf returns two words as one 64-bit source.
func (p *pass) pairOf(low, high machine.Operand) (pair machine.Operand, ok bool) {
	if low.Kind == machine.Physical && high.Kind == machine.Physical {
		isPair := low.PhysReg()%2 == 0 && high.Value == low.Value+1 && low.PhysReg() != isa.M0
		return low.PhysReg().Words(2), isPair
	}
	if low.Kind != machine.Immediate || high.Kind != machine.Immediate {
		return pair, false
	}
	n := int64(high.Value)<<machine.WordBits | int64(uint32(low.Value))
	_, isLiteral := isa.Literal(isa.ImmB64, n)
	if !isLiteral && !isa.IsInline(isa.ImmB64, n) {
		return pair, false
	}
	return p.u.Immediate(n), true
}

func (p *pass) widen(move *machine.Instr, source machine.Operand) bool {
	u := p.u
	result := u.OperandsOf(move)[0].PhysReg().Words(2).As(machine.Result)
	switch {
	case move.Op == op.S_MOV_B32:
		move.Op = op.S_MOV_B64
		u.SetOperands(move, result, source)
	case u.InfoOf(op.V_MOV_B64_e32).Available:
		move.Op = op.V_MOV_B64_e32
		u.SetOperands(move, result, source)
	case u.InfoOf(op.V_PK_MOV_B32).Available && (source.IsRegister() || source == machine.Imm(0)):
		// The low word comes from the first source's low word, and the high from the second's high.
		const low, high = 8, 12
		move.Op = op.V_PK_MOV_B32
		move.Modifiers = isa.Src1Modifiers.Set(isa.Src0Modifiers.Set(0, low), high)
		u.SetOperands(move, result, source, source)
	default:
		return false
	}
	return true
}
