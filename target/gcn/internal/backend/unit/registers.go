package unit

import (
	"github.com/gcn-isel/gcn-isel/internal/machine"
	"github.com/gcn-isel/gcn-isel/target/gcn/internal/isa"
)

// FirstOf has the first register of each file.
var FirstOf = [isa.NumFiles]machine.PhysReg{isa.SGPR0, isa.VGPR0, isa.AGPR0}

// Class describes the class of a virtual register.
func (u *Unit) Class(r machine.Reg) *isa.Class { return u.ISA.Class(u.Regs[r].Class) }

// FileOf returns the file of a register operand, and isa.NoFile for any other operand.
func (u *Unit) FileOf(o machine.Operand) isa.File {
	switch o.Kind {
	case machine.Virtual:
		return u.Class(o.Reg()).File
	case machine.Physical:
		return isa.File(o.PhysReg() / isa.VGPR0)
	}
	return isa.NoFile
}

// IsVector reports whether an operand is a VGPR or an AGPR.
func (u *Unit) IsVector(o machine.Operand) bool {
	file := u.FileOf(o)
	return file == isa.Vectors || file == isa.Accumulators
}

// UnitsOf returns the size of a register operand.
func (u *Unit) UnitsOf(o machine.Operand) int {
	if o.Size != 0 {
		return int(o.Size)
	}
	return int(u.Class(o.Reg()).Units)
}

// WordsOf returns how many words a register operand lies in.
func (u *Unit) WordsOf(o machine.Operand) int {
	return (u.UnitsOf(o) + machine.UnitsPerWord - 1) / machine.UnitsPerWord
}

// AlignOf returns the number of words at a multiple of which a register operand must start.
func (u *Unit) AlignOf(o machine.Operand) int {
	return int(u.ISA.Class(u.ISA.ClassFor(u.FileOf(o), u.UnitsOf(o))).Align)
}

// NewWords returns a new virtual register of a file.
func (u *Unit) NewWords(file isa.File, words int) machine.Operand {
	return u.NewReg(u.ISA.ClassFor(file, words*machine.UnitsPerWord)).Operand()
}

// NewMask returns a new virtual register for a lane mask.
func (u *Unit) NewMask() machine.Operand { return u.NewReg(u.ISA.MaskClass).Operand() }

// WordOf returns one word of a register or of a 64-bit constant.
func (u *Unit) WordOf(o machine.Operand, word int) machine.Operand {
	if n, ok := u.Int(o); ok {
		return machine.Imm(int32(n >> (word * machine.WordBits)))
	}
	return o.Word(word)
}

// IsExec reports whether an operand is EXEC or a half of it.
func IsExec(o machine.Operand) bool {
	return o.Kind == machine.Physical && (o.PhysReg() == isa.Exec || o.PhysReg() == isa.Exec+1)
}

// WritesExec reports whether an instruction changes which lanes are active.
func (u *Unit) WritesExec(in *machine.Instr, info *isa.Info) bool {
	if info.Writes&isa.UsesExec != 0 || in.Count == 0 {
		return info.Writes&isa.UsesExec != 0
	}
	first := &u.Operands[in.First]
	return first.Kind == machine.Physical && first.PhysReg()&^1 == isa.Exec && first.IsResult()
}

// NeedsLanes reports whether what an instruction does depends on which lanes are active.
func (u *Unit) NeedsLanes(in *machine.Instr, info *isa.Info) bool {
	if info.Reads&isa.UsesExec != 0 || info.Is(isa.Call|isa.Return) {
		return true
	}
	for _, o := range u.OperandsOf(in) {
		if o.IsResult() && u.IsVector(o) || !o.IsResult() && IsExec(o) {
			return true
		}
	}
	return false
}
