package unit

import (
	"github.com/gcn-isel/gcn-isel/internal/machine"
	"github.com/gcn-isel/gcn-isel/target/gcn/internal/isa"
	"github.com/gcn-isel/gcn-isel/target/gcn/internal/isa/op"
)

// literalForms returns the short forms of a multiply-add whose addend, or one of whose factors, is a literal.
func literalForms(opcode machine.Opcode) (addend, factor machine.Opcode) {
	switch opcode {
	case op.V_FMA_F32_e64:
		return op.V_FMAAK_F32, op.V_FMAMK_F32
	case op.V_MAD_F32_e64:
		return op.V_MADAK_F32, op.V_MADMK_F32
	}
	return 0, 0
}

// WithLiteral turns a multiply-add with no modifiers into the short form that has a literal in place
// of the operand at, if there is one for its other operands.
func (u *Unit) WithLiteral(in *machine.Instr, at int, literal machine.Operand) bool {
	addendForm, factorForm := literalForms(in.Op)
	if addendForm == 0 || !u.InfoOf(addendForm).Available {
		return false
	}
	const firstFactor, secondFactor, addend = 1, 2, 3
	operands := u.OperandsOf(in)
	isVGPR := func(o machine.Operand) bool { return u.FileOf(o) == isa.Vectors }
	isFree := func(o machine.Operand) bool {
		return isVGPR(o) || o.Kind == machine.Immediate && isa.IsInline(isa.ImmB32, int64(o.Value))
	}
	x, y := operands[firstFactor], operands[secondFactor]
	if at == firstFactor || at == addend && !isVGPR(y) {
		x, y = y, x
	}
	switch {
	case !isFree(x):
		return false
	case at == addend && isVGPR(y):
		in.Op, operands[firstFactor], operands[secondFactor], operands[addend] = addendForm, x, y, literal
	case at != addend && isVGPR(operands[addend]):
		in.Op, operands[firstFactor], operands[secondFactor] = factorForm, x, literal
	default:
		return false
	}
	return true
}
