package tidy

import (
	"slices"

	"github.com/gcn-isel/gcn-isel/internal/machine"
	"github.com/gcn-isel/gcn-isel/target/gcn/internal/isa"
)

// A DAG has no two equal nodes, but structurizing repeats phis, and selecting and expanding repeat
// tuples, copies, operations on masks, and the sums of an address and an offset that no field holds.
// Only those kinds are looked up, in a small table that forgets.

const repeatSlots = 256

// seen is an instruction that a later one may repeat while the same lanes are active.
type seen struct {
	at    uint32 // in Function.Instrs
	epoch epoch
}

// noteRepeat makes the results of an instruction stand for those of an equal one just before it.
func (p *Pass) noteRepeat(at uint32, results int) {
	u := p.u
	in := &u.Instrs[at]
	operands := u.OperandsOf(in)
	hash := uint32(in.Op)
	for _, o := range operands[results:] {
		if o.Kind == machine.Physical && o != u.Wave.Exec {
			return
		}
		o = p.meaningOf(o)
		hash = hash*31 + uint32(o.Value) + uint32(o.Offset)
	}
	slot := &p.repeats[hash%repeatSlots]
	earlier := &u.Instrs[slot.at]
	if slot.epoch != p.epoch || !p.isRepeat(in, earlier, results) {
		*slot = seen{at, p.epoch}
		return
	}
	for i, first := range u.OperandsOf(earlier)[:results] {
		v := &p.values[operands[i].Reg()]
		v.kind, v.source = alias, first.As(machine.Input)
	}
}

func (p *Pass) isRepeat(in, earlier *machine.Instr, results int) bool {
	u := p.u
	if earlier.Op != in.Op || earlier.Modifiers != in.Modifiers {
		return false
	}
	now, before := u.OperandsOf(in), u.OperandsOf(earlier)
	isSame := func(x, y machine.Operand) bool { return p.meaningOf(x) == p.meaningOf(y) }
	return u.FileOf(before[0]) == u.FileOf(now[0]) && u.UnitsOf(before[0]) == u.UnitsOf(now[0]) &&
		slices.EqualFunc(before[results:], now[results:], isSame)
}

// meaningOf returns the number that a register is known to hold, if a word holds it too, or else the operand itself.
func (p *Pass) meaningOf(o machine.Operand) machine.Operand {
	if n, ok := p.constantOf(o); ok && n == int64(int32(n)) && p.u.UnitsOf(o) >= machine.UnitsPerWord {
		return machine.Imm(int32(n))
	}
	return o
}

// noteDisplacement looks for a repeat of an addition that may be that of a constant to an address.
func (p *Pass) noteDisplacement(at uint32, info *isa.Info) {
	operands := p.u.OperandsOf(&p.u.Instrs[at])
	results, inputs := operands[:info.Results], operands[info.Results:]
	isFixed := func(o machine.Operand) bool { return o.Kind != machine.Virtual }
	isNumber := func(o machine.Operand) bool { return p.meaningOf(o).IsImmediate() }
	if !slices.ContainsFunc(results, isFixed) && slices.ContainsFunc(inputs, isNumber) {
		p.values[results[0].Reg()].isDisplaced = true
		p.noteRepeat(at, len(results))
	}
}
