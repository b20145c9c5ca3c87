// Package moves turns the pseudo-instructions that needed physical registers into real ones: copies,
// addresses relative to the program counter, and moves with a register's number in M0.
package moves

import (
	"github.com/gcn-isel/gcn-isel/internal/machine"
	"github.com/gcn-isel/gcn-isel/target/gcn/internal/backend/unit"
	"github.com/gcn-isel/gcn-isel/target/gcn/internal/chip"
	"github.com/gcn-isel/gcn-isel/target/gcn/internal/isa"
	"github.com/gcn-isel/gcn-isel/target/gcn/internal/isa/op"
)

type pass struct {
	u *unit.Unit
	w unit.Writer
}

// Run lowers the pseudo-instructions.
func Run(u *unit.Unit) {
	p := pass{u: u, w: u.Write()}
	for b := range u.NumBlocks() {
		_, body := p.w.Begin(b)
		for body = p.w.KeepUntil(isa.Unencoded, body); len(body) > 0; body = p.w.KeepUntil(isa.Unencoded, body[1:]) {
			p.lower(&body[0])
		}
		p.w.End()
	}
	p.w.Finish()
}

func (p *pass) lower(in *machine.Instr) {
	operands, info := p.u.OperandsOf(in), p.u.Info(in)
	p.w.Node = in.Node
	switch {
	case in.Op == op.COPY || in.Op == op.S_MOV_B64_IMM_PSEUDO || in.Op == op.V_MOV_B64_PSEUDO:
		p.copy(in, operands[0].As(machine.Input), operands[1].As(machine.Input))
	case in.Op == op.IMPLICIT_DEF || in.Op == op.KILL:
	case in.Op == op.S_GETPC_B64_pseudo:
		p.readPC(operands[0])
	case in.Op == op.SI_PC_ADD_REL_OFFSET:
		low, high := operands[0].Word(0), operands[0].Word(1)
		p.readPC(operands[0])
		p.w.Emit(op.S_ADD_U32, low, low, operands[1]).Flags = machine.FlagIsRead
		p.w.Emit(op.S_ADDC_U32, high, high, operands[2])
	case info.Has(isa.Index):
		p.moveIndexed(operands)
	default:
		p.w.Keep(*in)
	}
}

func (p *pass) readPC(result machine.Operand) {
	p.w.Emit(op.S_GETPC_B64, result)
	if p.u.Generation >= chip.GFX12 { // it gives 48 bits, and no longer extends their sign
		p.w.Emit(op.S_SEXT_I32_I16, result.Word(1), result.Word(1))
	}
}

// moveIndexed lowers SI_INDIRECT_SRC or SI_INDIRECT_DST.
func (p *pass) moveIndexed(operands []machine.Operand) {
	const valueAt, indexesSource, indexesResult = 4, 1, 8
	result, tuple, index := operands[0], operands[1], operands[2]
	read, write, mode := op.V_MOVRELS_B32_e32, op.V_MOVRELD_B32_e32, int32(indexesSource)
	hasMode := !p.u.InfoOf(read).Available
	isWrite := len(operands) > valueAt
	if isWrite {
		mode = indexesResult
	}
	if hasMode {
		read, write = op.V_MOV_B32_indirect_read, op.V_MOV_B32_indirect_write
		p.w.Emit(op.S_SET_GPR_IDX_ON, index, machine.Imm(mode))
	} else {
		p.w.Emit(op.S_MOV_B32, isa.M0.Words(1), index)
	}
	whole := tuple.As(machine.Implicit)
	if isWrite {
		p.w.Emit(write, tuple.Word(0), operands[valueAt], tuple.As(machine.Implicit|machine.Result), whole)
	} else {
		p.w.Emit(read, result, tuple.Word(0), whole)
	}
	if hasMode {
		p.w.Emit(op.S_SET_GPR_IDX_OFF)
	}
}
