package tidy

import (
	"slices"

	"github.com/gcn-isel/gcn-isel/internal/machine"
	"github.com/gcn-isel/gcn-isel/target/gcn/internal/chip"
	"github.com/gcn-isel/gcn-isel/target/gcn/internal/isa"
)

// untie turns a multiply-add that accumulates in its result into one that does not, which never
// needs a copy and takes a constant addend. The shrink pass turns it back where it can.
func (p *Pass) untie(in *machine.Instr, info *isa.Info) bool {
	p.hasTiedMatrices = p.hasTiedMatrices || info.Is(isa.Matrix)
	// On gfx9 only the tied 16-bit form clears the high half.
	clearsHighHalf := p.u.Generation < chip.GFX10 && info.Operands[info.Slot[isa.Src0]].Imm == isa.ImmF16
	if info.Format != isa.VOP3 || clearsHighHalf {
		return false
	}
	in.Op = info.ThreeAddress
	return true
}

// foldOperands puts constants, and registers of other files, in the operands that take them.
func (p *Pass) foldOperands(in *machine.Instr, info *isa.Info) {
	operands := p.u.OperandsOf(in)[:info.Stored]
	hasLiteral := false
	for i := int(info.Results); i < len(operands); i++ {
		if info.Operands[i].TiedTo != isa.Absent {
			continue
		}
		switch p.kindOf(operands[i]) {
		case undefined:
			p.foldConstant(in, info, i, 0)
		case constant:
			if n, _ := p.constantOf(operands[i]); !p.foldConstant(in, info, i, n) {
				hasLiteral = true
			}
		case moved:
			p.foldMoved(in, info, i)
		}
	}
	if !hasLiteral || info.Format != isa.VOP3 || p.u.Generation >= chip.GFX10 {
		return
	}
	for i := int(info.Results); i < len(operands); i++ {
		if p.kindOf(operands[i]) == constant && p.shortenForLiteral(in, info, i) {
			return
		}
	}
}

// signModifiers are the bits of a source's modifiers that mean the same for a constant as for a register.
const signModifiers = 0b11

func (p *Pass) foldConstant(in *machine.Instr, info *isa.Info, at int, n int64) bool {
	declared := &info.Operands[at]
	if declared.Takes&isa.TakesInline == 0 || info.Is(isa.Matrix) {
		return false
	}
	if n != 0 && (info.Format == isa.VOP3P || info.Is(isa.VALU) && picksHalves(in)) {
		return false
	}
	n = isa.Narrow(declared.Imm, n)
	operands := p.u.OperandsOf(in)[:info.Stored]
	if isa.IsInline(declared.Imm, n) {
		operands[at] = p.u.Immediate(n)
		return true
	}
	if _, ok := isa.Literal(declared.Imm, n); !ok || declared.Takes&isa.TakesLiteral == 0 {
		return false
	}
	return p.replaceIfRoom(operands, info, at, p.u.Immediate(n))
}

func picksHalves(in *machine.Instr) bool {
	sources := isa.Src0Modifiers.Get(in.Modifiers) | isa.Src1Modifiers.Get(in.Modifiers) |
		isa.Src2Modifiers.Get(in.Modifiers)
	return sources&^signModifiers != 0 || isa.OpSel.Get(in.Modifiers) != 0
}

func (p *Pass) foldMoved(in *machine.Instr, info *isa.Info, at int) {
	operands := p.u.OperandsOf(in)[:info.Stored]
	from, ok := p.movedFrom(operands[at])
	if !ok || info.Operands[at].Takes&(isa.TakesSGPR<<p.u.FileOf(from)) == 0 {
		return
	}
	// An access has one bit to say that all its data is in AGPRs.
	hasOtherData := info.Format >= isa.DS && (info.Results > 0 || info.Has(isa.Data1))
	if !hasOtherData && (!info.Is(isa.Matrix) || p.u.IsVector(from)) {
		p.replaceIfRoom(operands, info, at, from)
	}
}

// replaceIfRoom replaces an operand, unless the instruction would then read too many scalars or literals.
func (p *Pass) replaceIfRoom(operands []machine.Operand, info *isa.Info, at int, with machine.Operand) bool {
	old := operands[at]
	operands[at] = with
	scalars, literals := p.countScalars(operands, info)
	if literals > 1 || info.BusLimit > 0 && scalars+literals > int(info.BusLimit) {
		operands[at] = old
		return false
	}
	return true
}

// countScalars returns how many different scalar registers and literals an instruction reads.
func (p *Pass) countScalars(operands []machine.Operand, info *isa.Info) (scalars, literals int) {
	if info.Reads&isa.UsesVCC != 0 {
		scalars++
	}
	if info.Reads&isa.UsesM0 != 0 {
		scalars++
	}
	var lastLiteral int64
	var lastKind isa.ImmKind
	for i := int(info.Results); i < len(operands); i++ {
		o, kind := operands[i], info.Operands[i].Imm
		n, isNumber := p.u.Int(o)
		switch {
		case o.IsRegister():
			if p.u.FileOf(o) == isa.Scalars && !slices.Contains(operands[info.Results:i], o) {
				scalars++
			}
		case kind == 0 || isNumber && isa.IsInline(kind, n):
		case !isNumber || n != lastLiteral || kind != lastKind:
			literals, lastLiteral, lastKind = literals+1, n, kind
		}
	}
	return scalars, literals
}

// shortenForLiteral gives an instruction its 32-bit encoding, since before gfx10 only that has room for a literal.
func (p *Pass) shortenForLiteral(in *machine.Instr, info *isa.Info, at int) bool {
	u := p.u
	operands := u.OperandsOf(in)
	n, _ := p.constantOf(operands[at])
	kind := info.Operands[at].Imm
	if _, ok := isa.Literal(kind, n); !ok || in.Modifiers != 0 || info.Operands[at].TiedTo != isa.Absent {
		return false
	}
	for i := int(info.Results); i < int(info.Stored); i++ {
		if i != at && u.FileOf(operands[i]) != isa.Vectors {
			return false
		}
	}
	literal := u.Immediate(isa.Narrow(kind, n))
	if u.WithLiteral(in, at, literal) {
		return true
	}
	if info.TwoAddress != 0 {
		info = u.InfoOf(info.TwoAddress)
	}
	first := int(info.Slot[isa.Src0])
	if at != first {
		if at != int(info.Slot[isa.Src1]) || info.Commuted == 0 {
			return false
		}
		info = u.InfoOf(info.Commuted)
	}
	if short := u.InfoOf(info.Short); info.Short == 0 || (short.Reads|short.Writes)&isa.UsesVCC != 0 {
		return false
	}
	operands[at] = operands[first]
	operands[first] = literal
	in.Op = info.Short
	return true
}
