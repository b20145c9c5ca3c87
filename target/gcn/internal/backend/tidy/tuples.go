package tidy

import (
	"slices"

	"github.com/gcn-isel/gcn-isel/internal/machine"
	"github.com/gcn-isel/gcn-isel/target/gcn/internal/isa"
	"github.com/gcn-isel/gcn-isel/target/gcn/internal/isa/op"
)

func (p *Pass) noteTuple(at uint32) {
	in := &p.u.Instrs[at]
	operands := p.u.OperandsOf(in)
	built := &p.values[operands[0].Reg()]
	if whole, ok := p.reassembled(in); ok {
		built.kind, built.source = alias, whole
		return
	}
	built.kind, built.source = tuple, machine.Imm(int32(at))
	// A pair is cheap to build again, and would live longer. But accesses merge only if they share an address.
	isAddress := operands[1].Kind == machine.Virtual && p.values[operands[1].Reg()].isDisplaced
	if isAddress || p.u.WordsOf(operands[0]) > 2 {
		p.noteRepeat(at, 1)
	}
}

// reassembled returns the part of one register that a tuple puts together again as it was.
func (p *Pass) reassembled(build *machine.Instr) (whole machine.Operand, ok bool) {
	u := p.u
	operands := u.OperandsOf(build)
	whole, units := operands[1], 0
	if build.Op != op.REG_SEQUENCE || whole.Kind != machine.Virtual || u.FileOf(whole) != u.FileOf(operands[0]) {
		return whole, false
	}
	whole.Size = uint8(u.UnitsOf(operands[0]))
	for input := range slices.Chunk(operands[1:], 2) {
		if input[0] != whole.Sub(input[1].Part) {
			return whole, false
		}
		units += int(input[1].Size)
	}
	if whole.Offset == 0 && whole.Size == u.Class(whole.Reg()).Units {
		whole.Size = 0
	}
	return whole, units == u.UnitsOf(operands[0]) && !whole.Straddles()
}

// pieceOf returns the input of a tuple instruction that holds the whole of an operand.
func (p *Pass) pieceOf(build *machine.Instr, o machine.Operand) (piece machine.Operand, ok bool) {
	u := p.u
	start, end := int(o.Offset), int(o.Offset)+u.UnitsOf(o)
	inputs := u.OperandsOf(build)[1:]
	var rest []machine.Operand
	if build.Op == op.INSERT_SUBREG {
		rest, inputs = inputs[:1], inputs[1:]
	}
	for input := range slices.Chunk(inputs, 2) {
		piece, place := input[0], input[1].Part
		if end <= int(place.Offset) || start >= int(place.Offset+place.Size) {
			continue
		}
		inner := machine.Part{Offset: uint8(start) - place.Offset, Size: uint8(end - start)}
		holdsAll := start >= int(place.Offset) && end <= int(place.Offset+place.Size)
		if !holdsAll || u.FileOf(piece) != u.FileOf(o) || int(inner.Offset+inner.Size) > u.UnitsOf(piece) {
			return piece, false
		}
		if int(inner.Size) == u.UnitsOf(piece) {
			return piece, true
		}
		return piece.Sub(inner), true
	}
	if rest == nil || u.FileOf(rest[0]) != u.FileOf(o) {
		return piece, false
	}
	return partOf(rest[0], o.Part), true
}

// buildInPlace turns a copy of a scalar tuple to vector registers into copies of its pieces, so that
// the scalar one need not be built.
func (p *Pass) buildInPlace(copied *machine.Instr) {
	u := p.u
	result, source := u.OperandsOf(copied)[0], u.OperandsOf(copied)[1]
	if p.kindOf(source) != tuple || source.Size != 0 || u.FileOf(source) != isa.Scalars ||
		u.UnitsOf(source) != u.UnitsOf(result) {
		return
	}
	build := &u.Instrs[p.values[source.Reg()].source.Value]
	if build.Op != op.REG_SEQUENCE {
		return
	}
	copied.Op = op.REG_SEQUENCE
	u.SetOperands(copied, u.OperandsOf(build)...)
	operands := u.OperandsOf(copied)
	operands[0] = result
	for i := 1; i < len(operands); i += 2 {
		if n, ok := p.constantOf(operands[i]); ok {
			operands[i] = u.Immediate(n)
		}
	}
}
