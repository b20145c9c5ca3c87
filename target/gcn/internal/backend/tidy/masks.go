package tidy

import (
	"github.com/gcn-isel/gcn-isel/internal/machine"
	"github.com/gcn-isel/gcn-isel/target/gcn/internal/isa/op"
)

// simplifyMask turns an operation on lane masks into a copy if one of its inputs is its result.
func (p *Pass) simplifyMask(at uint32) {
	in, wave := &p.u.Instrs[at], p.u.Wave
	if in.Op != wave.And && in.Op != wave.AndNot && in.Op != wave.Or && in.Op != wave.OrNot && in.Op != wave.Xor {
		return
	}
	operands := p.u.OperandsOf(in)
	result, x, y := operands[0], operands[1], operands[2]
	if result.Kind != machine.Virtual {
		return
	}
	if same, ok := p.sameAs(in.Op, x, y); ok && in.Flags&machine.FlagIsRead == 0 {
		in.Op, in.Count, operands[1] = op.COPY, 2, same
		return
	}
	p.noteRepeat(at, 1)
	var isWithin bool
	switch in.Op {
	case wave.Or, wave.Xor:
		isWithin = p.isWithin(x) && p.isWithin(y)
	case wave.And:
		isWithin = p.isWithin(x) || p.isWithin(y)
	case wave.AndNot:
		isWithin = p.isWithin(x)
	}
	if isWithin {
		p.values[result.Reg()].within = p.epoch
	}
}

// sameAs returns the input that an operation gives back unchanged.
func (p *Pass) sameAs(operation machine.Opcode, x, y machine.Operand) (same machine.Operand, ok bool) {
	wave := p.u.Wave
	isNeutral := func(o, other machine.Operand) bool {
		if operation == wave.And {
			return o == machine.Imm(-1) || o == wave.Exec && p.isWithin(other)
		}
		return o == machine.Imm(0)
	}
	switch {
	case operation == wave.OrNot:
	case isNeutral(y, x):
		return x, x.Kind <= machine.Physical
	case isNeutral(x, y) && operation != wave.AndNot:
		return y, y.Kind <= machine.Physical
	}
	return same, false
}

// isWithin reports whether a mask has no bit set for a lane that is now inactive.
func (p *Pass) isWithin(mask machine.Operand) bool {
	if mask.Kind == machine.Virtual {
		return mask.Size == 0 && p.values[mask.Reg()].within == p.epoch
	}
	return mask == p.u.Wave.Exec || mask == machine.Imm(0)
}
