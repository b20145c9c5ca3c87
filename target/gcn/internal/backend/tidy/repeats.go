package tidy

import (
	"slices"

	"github.com/gcn-isel/gcn-isel/internal/machine"
)

// A DAG has no two equal nodes, but structurizing repeats phis, and selecting and expanding repeat
// tuples, copies and operations on masks. Only those kinds are looked up, in a small table that forgets.

const repeatSlots = 256

// seen is an instruction that a later one may repeat while the same lanes are active.
type seen struct {
	at    uint32 // in Function.Instrs
	epoch epoch
}

// noteRepeat makes the result of an instruction stand for that of an equal one just before it.
func (p *Pass) noteRepeat(at uint32) {
	u := p.u
	in := &u.Instrs[at]
	operands := u.OperandsOf(in)
	result, inputs := operands[0], operands[1:]
	hash := uint32(in.Op)
	for _, o := range inputs {
		if o.Kind == machine.Physical && o != u.Wave.Exec {
			return
		}
		hash = hash*31 + uint32(o.Value) + uint32(o.Offset)
	}
	slot := &p.repeats[hash%repeatSlots]
	if slot.epoch == p.epoch {
		earlier := &u.Instrs[slot.at]
		first := u.OperandsOf(earlier)[0].As(machine.Input)
		isSame := earlier.Op == in.Op && u.FileOf(first) == u.FileOf(result) && u.UnitsOf(first) == u.UnitsOf(result)
		if isSame && slices.Equal(u.OperandsOf(earlier)[1:], inputs) {
			v := &p.values[result.Reg()]
			v.kind, v.source = alias, first
			return
		}
	}
	*slot = seen{at, p.epoch}
}
