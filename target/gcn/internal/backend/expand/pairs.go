package expand

import (
	"github.com/gcn-isel/gcn-isel/internal/machine"
	"github.com/gcn-isel/gcn-isel/target/gcn/internal/isa"
	"github.com/gcn-isel/gcn-isel/target/gcn/internal/isa/op"
)

// inSGPR returns a scalar word as a register, since an instruction has room for only one literal.
func (p *Pass) inSGPR(word machine.Operand) machine.Operand {
	if word.IsRegister() {
		return word
	}
	copied := p.u.NewWords(isa.Scalars, 1)
	p.w.Copy(copied, word)
	return copied
}

// scalarPair adds or subtracts 64 bits, with the carry in SCC.
func (p *Pass) scalarPair(low, high machine.Opcode, operands []machine.Operand) {
	result, x, y := operands[0], operands[1], operands[2]
	xLow, xHigh := p.inSGPR(p.u.WordOf(x, 0)), p.inSGPR(p.u.WordOf(x, 1))
	lowWord := p.w.Value(low, xLow, p.u.WordOf(y, 0))
	p.w.Last().Flags = machine.FlagIsRead
	p.w.Tuple(result, lowWord, p.w.Value(high, xHigh, p.u.WordOf(y, 1)))
}

// addPairs adds 64 bits in the vector unit, with one instruction if the processor has such.
func (p *Pass) addPairs(operands []machine.Operand) {
	if p.u.InfoOf(op.V_LSHL_ADD_U64_e64).Available {
		p.w.Emit(op.V_LSHL_ADD_U64_e64, operands[0], operands[1], machine.Imm(0), operands[2])
	} else {
		p.vectorPair(op.V_ADD_CO_U32_e64, op.V_ADDC_U32_e64, operands)
	}
}

// vectorPair adds or subtracts 64 bits, with the carry in a mask.
func (p *Pass) vectorPair(low, high machine.Opcode, operands []machine.Operand) {
	u := p.u
	result, x, y := operands[0], operands[1], operands[2]
	word := func(o machine.Operand, i int) machine.Operand { return p.w.InVGPR(u.WordOf(o, i)) }
	lowWord, highWord, carry := u.NewWords(isa.Vectors, 1), u.NewWords(isa.Vectors, 1), u.NewMask()
	xHigh, yHigh := word(x, 1), word(y, 1)
	p.w.Emit(low, lowWord, carry, word(x, 0), word(y, 0))
	p.w.Emit(high, highWord, u.NewMask(), xHigh, yHigh, carry)
	p.w.Tuple(result, lowWord, highWord)
}

// wordByWord does an operation on each word of its two sources. Its other operands serve both words.
func (p *Pass) wordByWord(opcode machine.Opcode, operands []machine.Operand) {
	var words [2]machine.Operand
	for i := range words {
		inputs := []machine.Operand{p.w.InVGPR(p.u.WordOf(operands[1], i)), p.w.InVGPR(p.u.WordOf(operands[2], i))}
		words[i] = p.w.Value(opcode, append(inputs, operands[3:]...)...)
	}
	p.w.Tuple(operands[0], words[:]...)
}
