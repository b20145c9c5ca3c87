package expand

import (
	"github.com/gcn-isel/gcn-isel/internal/machine"
	"github.com/gcn-isel/gcn-isel/target/gcn/internal/isa"
	"github.com/gcn-isel/gcn-isel/target/gcn/internal/isa/op"
)

// index expands a read or a write of a tuple's word at a place that is known only at run time.
// With a uniform index the pseudo-instruction stays, with no offset, and becomes a relative move.
func (p *Pass) index(in *machine.Instr, info *isa.Info) {
	u := p.u
	const indexAt, offsetAt, valueAt = 2, 3, 4
	operands := u.OperandsOf(in)
	result, tuple, index, offset := operands[0], operands[1], operands[indexAt], operands[offsetAt]
	words, isWrite := u.WordsOf(tuple), info.Stored > valueAt

	if u.IsVector(index) {
		isAt := func(word int) machine.Operand {
			place := p.w.InVGPR(machine.Imm(int32(word) - offset.Value))
			return p.w.Value(op.V_CMP_EQ_U32_e64, place, index)
		}
		if isWrite {
			p.insertBySelects(result, tuple, operands[valueAt], isAt)
		} else {
			p.extractBySelects(result, tuple, isAt)
		}
		return
	}

	if offset.Value != 0 {
		index = p.w.Value(op.S_ADD_I32, index, offset)
	}
	if isWrite {
		// The result of a write out of range is undefined, but it must not reach other registers.
		index = p.w.Value(op.S_MIN_U32, index, machine.Imm(int32(words-1)))
	}
	operands = u.OperandsOf(in)
	operands[indexAt], operands[offsetAt] = index, machine.Imm(0)
	p.w.Keep(*in)
}

func (p *Pass) extractBySelects(result, tuple machine.Operand, isAt func(word int) machine.Operand) {
	found := tuple.Word(0)
	for word := 1; word < p.u.WordsOf(tuple); word++ {
		found = p.w.Value(op.V_CNDMASK_B32_e64, found, tuple.Word(word), isAt(word))
	}
	p.w.Copy(result, found)
}

func (p *Pass) insertBySelects(result, tuple, value machine.Operand, isAt func(word int) machine.Operand) {
	words := make([]machine.Operand, p.u.WordsOf(tuple))
	for word := range words {
		words[word] = p.w.Value(op.V_CNDMASK_B32_e64, tuple.Word(word), value, isAt(word))
	}
	p.w.Tuple(result, words...)
}
