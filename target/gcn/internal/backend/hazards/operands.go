package hazards

import (
	"github.com/gcn-isel/gcn-isel/internal/machine"
	"github.com/gcn-isel/gcn-isel/target/gcn/internal/backend/timing"
	"github.com/gcn-isel/gcn-isel/target/gcn/internal/isa"
)

// instruction is an instruction with the description of its opcode.
type instruction struct {
	*machine.Instr
	op *timing.Op
}

// operands picks some of the registers that an instruction names or implies. The low bits pick
// them by their part, and the bits from limitShift on may keep only those of one kind.
type operands uint16

const (
	results operands = 1 << iota
	src0
	src1
	src2
	index
	data
	otherSources

	sources = src0 | src1 | src2 | index | data | otherSources
)

const limitShift = 8

const (
	scalarsOnly operands = (iota + 1) << limitShift
	vectorsOnly
	vgprsOnly
	execOnly
	vccOnly
	m0Only
	notExec // the scalar registers below M0
)

var limits = [...]timing.Registers{
	{First: 0, End: isa.NumRegisters},
	scalarsOnly >> limitShift: {First: 0, End: isa.VGPR0},
	vectorsOnly >> limitShift: {First: isa.VGPR0, End: isa.NumRegisters},
	vgprsOnly >> limitShift:   {First: isa.VGPR0, End: isa.AGPR0},
	execOnly >> limitShift:    timing.Exec,
	vccOnly >> limitShift:     timing.VCC,
	m0Only >> limitShift:      timing.M0,
	notExec >> limitShift:     {First: 0, End: isa.M0},
}

// partOf returns the bit that picks a stored operand.
func partOf(o *timing.Op, operand machine.Operand, at int) operands {
	if operand.IsResult() {
		return results
	}
	switch int8(at) {
	case o.Slot[isa.Src0]:
		return src0
	case o.Slot[isa.Src1]:
		return src1
	case o.Slot[isa.Src2]:
		return src2
	case o.Slot[isa.Index]:
		return index
	case o.Slot[isa.Data]:
		return data
	}
	return otherSources
}

// appendRegisters appends the registers of an instruction that a choice picks.
func appendRegisters(list []timing.Registers, f *machine.Function, in instruction, pick operands) []timing.Registers {
	limit := limits[pick>>limitShift]
	add := func(regs timing.Registers) {
		if regs.Overlaps(limit) {
			list = append(list, regs)
		}
	}
	for at, operand := range f.OperandsOf(in.Instr) {
		if operand.Kind == machine.Physical && pick&partOf(in.op, operand, at) != 0 {
			add(timing.RegistersOf(operand))
		}
	}
	implied := timing.When(pick&results != 0, in.op.Writes) | timing.When(pick&otherSources != 0, in.op.Reads)
	if implied&isa.UsesExec != 0 {
		add(timing.Exec)
	}
	if implied&isa.UsesVCC != 0 {
		add(timing.VCC)
	}
	if implied&isa.UsesM0 != 0 {
		add(timing.M0)
	}
	return list
}

// overlap reports whether the chosen registers of two instructions overlap. If one choice is
// empty, it reports whether the other picks any.
func (w *window) overlap(a instruction, ofA operands, b instruction, ofB operands) bool {
	if ofA == 0 {
		return true
	}
	w.left = appendRegisters(w.left[:0], w.f, a, ofA)
	if len(w.left) == 0 || ofB == 0 {
		return len(w.left) > 0
	}
	w.right = appendRegisters(w.right[:0], w.f, b, ofB)
	for _, left := range w.left {
		for _, right := range w.right {
			if left.Overlaps(right) {
				return true
			}
		}
	}
	return false
}
