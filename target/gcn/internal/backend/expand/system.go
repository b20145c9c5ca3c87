package expand

import (
	"github.com/gcn-isel/gcn-isel/internal/machine"
	"github.com/gcn-isel/gcn-isel/target/gcn/internal/backend/unit"
	"github.com/gcn-isel/gcn-isel/target/gcn/internal/isa"
	"github.com/gcn-isel/gcn-isel/target/gcn/internal/isa/op"
)

var (
	roundingModes = unit.HardwareMode.LowBits(4) // two bits for f32, and two for f16 and f64
	cyclesLow     = unit.HardwareCyclesLow.LowBits(machine.WordBits)
	cyclesHigh    = unit.HardwareCyclesHigh.LowBits(machine.WordBits)
)

var roundedConversions = map[machine.Opcode]machine.Opcode{
	op.FPTRUNC_ROUND_F32_F64_PSEUDO:            op.V_CVT_F32_F64_e64,
	op.FPTRUNC_ROUND_F16_F32_PSEUDO:            op.V_CVT_F16_F32_e64,
	op.FPTRUNC_ROUND_F16_F32_PSEUDO_fake16_e32: op.V_CVT_F16_F32_fake16_e64,
	op.FPTRUNC_ROUND_F16_F32_PSEUDO_t16_e64:    op.V_CVT_F16_F32_t16_e64,
}

// convertRounded sets the rounding mode around a conversion.
func (p *Pass) convertRounded(convert machine.Opcode, in *machine.Instr) {
	operands := p.u.OperandsOf(in)
	mode := operands[2].Value
	saved := p.w.Value(op.S_GETREG_B32, roundingModes)
	p.w.Emit(op.S_SETREG_IMM32_B32, machine.Imm(mode<<2|mode), roundingModes)
	p.w.Emit(convert, operands[0], operands[1]).Modifiers = in.Modifiers
	p.w.Emit(op.S_SETREG_B32, saved, roundingModes)
}

// readCycles reads a counter whose halves cannot be read at once. If the high half changes
// meanwhile, the moment at which it did is a true reading.
func (p *Pass) readCycles(result machine.Operand) {
	before := p.w.Value(op.S_GETREG_B32, cyclesHigh)
	low := p.w.Value(op.S_GETREG_B32, cyclesLow)
	after := p.w.Value(op.S_GETREG_B32, cyclesHigh)
	p.w.Emit(op.S_CMP_EQ_U32, before, after).Flags = machine.FlagIsRead
	p.w.Tuple(result, p.w.Value(op.S_CSELECT_B32, low, machine.Imm(0)), after)
}

// trap ends the wave if any lane is active.
func (p *Pass) trap(kind machine.Opcode) {
	rest, stop := p.split(), p.u.NewBlock()
	p.w.Emit(op.S_CBRANCH_EXECZ, rest.Operand())
	p.goOn(stop, rest)
	if kind == op.SIMULATED_TRAP {
		p.abortQueue()
	} else {
		p.w.Emit(op.S_ENDPGM, machine.Imm(0))
	}
	p.w.End()
	p.begin(rest)
}

// abortQueue does a trap handler's work, on the processors where s_trap may be ignored.
func (p *Pass) abortQueue() {
	const (
		abortTrap    = 2
		getDoorbell  = 0x80
		doorbellBits = 0x3ff
		abortWave    = 0x400
		interrupt    = 1
		haltForGood  = 5
	)
	p.w.Emit(op.S_TRAP, machine.Imm(abortTrap))
	doorbell := p.w.Value(op.S_SENDMSG_RTN_B32, machine.Imm(getDoorbell))
	doorbell = p.w.Value(op.S_AND_B32, doorbell, machine.Imm(doorbellBits))
	p.w.Copy(isa.M0.Words(1), p.w.Value(op.S_OR_B32, doorbell, machine.Imm(abortWave)))
	p.w.Emit(op.S_SENDMSG, machine.Imm(interrupt))

	halt := p.u.NewBlock()
	p.goOn(halt, halt)
	p.w.Emit(op.S_SETHALT, machine.Imm(haltForGood))
	p.w.Emit(op.S_BRANCH, halt.Operand())
	p.u.SetSuccessors(halt, p.u.Successors(p.order[len(p.order)-2])...)
}
