// Package shrink gives instructions their shortest encodings, once their registers are known.
package shrink

import (
	"slices"

	"github.com/gcn-isel/gcn-isel/internal/machine"
	"github.com/gcn-isel/gcn-isel/target/gcn/internal/backend/unit"
	"github.com/gcn-isel/gcn-isel/target/gcn/internal/isa"
	"github.com/gcn-isel/gcn-isel/target/gcn/internal/isa/op"
)

// Run shrinks what it can.
func Run(u *unit.Unit) {
	for b := range u.NumBlocks() {
		body := u.Body(b)
		for i := range body {
			switch in, info := &body[i], u.Info(&body[i]); {
			case info.Format == isa.VOP3 && in.Modifiers == 0 && in.Count == uint16(info.Stored):
				shrinkVector(u, in, info)
			case info.Is(isa.SALU):
				shrinkScalar(u, in)
			}
		}
	}
}

func shrinkVector(u *unit.Unit, in *machine.Instr, info *isa.Info) {
	operands := u.OperandsOf(in)
	if info.TwoAddress != 0 {
		if operands[0].As(machine.Input) != operands[info.Slot[isa.Src2]] {
			if at := slices.IndexFunc(operands, isLiteral); at >= 0 {
				u.WithLiteral(in, at, operands[at])
			}
			return
		}
		info = u.InfoOf(info.TwoAddress)
	}
	first, second := info.Slot[isa.Src0], info.Slot[isa.Src1]
	mustCommute := second != isa.Absent && u.FileOf(operands[second]) != isa.Vectors
	if mustCommute {
		if info.Commuted == 0 || u.FileOf(operands[first]) != isa.Vectors {
			return
		}
		info = u.InfoOf(info.Commuted)
	}
	if info.Short == 0 || !fitsShort(u, operands, info) {
		return
	}
	if mustCommute {
		operands[first], operands[second] = operands[second], operands[first]
	}
	// A mask that is now implicit was the last result, or the last input.
	short := u.InfoOf(info.Short)
	if short.Results < info.Results {
		copy(operands[short.Results:], operands[info.Results:])
	}
	in.Op, in.Count = info.Short, uint16(short.Stored)
}

func isLiteral(o machine.Operand) bool {
	return o.Kind == machine.Immediate && !isa.IsInline(isa.ImmB32, int64(o.Value))
}

// fitsShort reports whether the masks are in VCC, and the halves in registers that 32 bits can name.
func fitsShort(u *unit.Unit, operands []machine.Operand, info *isa.Info) bool {
	short := u.InfoOf(info.Short)
	isVCC := func(at int8) bool { return operands[at].As(machine.Input) == u.Wave.VCC }
	if short.Writes&isa.UsesVCC != 0 && !isVCC(int8(info.Results)-1) {
		return false
	}
	if short.Reads&isa.UsesVCC != 0 && !isVCC(info.Slot[isa.Src2]) {
		return false
	}
	isBeyondHalves := func(o machine.Operand) bool {
		return o.Kind == machine.Physical && o.PhysReg() >= isa.ShortHalvesLimit
	}
	return !short.Is(isa.Halves) || !slices.ContainsFunc(operands, isBeyondHalves)
}

// shrinkScalar moves a literal that has 16 bits into the instruction's own word.
func shrinkScalar(u *unit.Unit, in *machine.Instr) {
	isShort := func(o machine.Operand) bool { return isLiteral(o) && int32(int16(o.Value)) == o.Value }
	switch operands := u.OperandsOf(in); in.Op {
	case op.S_MOV_B32:
		if isShort(operands[1]) {
			in.Op = op.S_MOVK_I32
		}
	case op.S_ADD_I32, op.S_MUL_I32:
		if operands[0].As(machine.Input) != operands[1] || !isShort(operands[2]) {
			return
		}
		if in.Op == op.S_ADD_I32 {
			in.Op = op.S_ADDK_I32
		} else {
			in.Op = op.S_MULK_I32
		}
	}
}
