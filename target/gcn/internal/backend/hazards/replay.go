package hazards

import (
	"github.com/gcn-isel/gcn-isel/internal/machine"
	"github.com/gcn-isel/gcn-isel/target/gcn/internal/backend/timing"
	"github.com/gcn-isel/gcn-isel/target/gcn/internal/backend/unit"
	"github.com/gcn-isel/gcn-isel/target/gcn/internal/isa"
	"github.com/gcn-isel/gcn-isel/target/gcn/internal/isa/op"
)

// clause is a run of scalar, or of vector, memory instructions.
type clause struct {
	unit          timing.Class // or 0 before the first
	read, written isa.RegisterSet
	loads         bool // it writes some register
	clobbers      bool // it writes one that it reads
}

// breakClauses ends each run of memory instructions before it stops being safe to repeat: with
// XNACK the hardware issues the whole run again after a page fault. It must therefore not overwrite
// its own inputs, nor store over what it has loaded.
func breakClauses(u *unit.Unit) {
	model, edits := u.Timing(), u.Edit()
	var c clause
	for b := range u.NumBlocks() { // a run goes on into the next block, unless a branch ends it
		edits.Begin(b)
		body := u.Body(b)
		for i := range body {
			o := model.Of(&body[i])
			unit := o.Class & (timing.SMEM | timing.VMEM)
			if unit == 0 {
				c.unit = timing.When(o.In(timing.Meta), c.unit)
				continue
			}
			operands := u.OperandsOf(&body[i])
			if unit == c.unit {
				if storesLate := c.loads && o.Is(isa.MayStore); !storesLate && c.add(operands) {
					continue
				}
				edits.Insert(i, op.S_NOP, machine.Imm(0))
			}
			c = clause{unit: unit}
			c.add(operands)
		}
	}
	edits.Apply()
}

// add adds an instruction's registers, and reports whether the clause can still be repeated.
func (c *clause) add(operands []machine.Operand) bool {
	for _, operand := range operands {
		if operand.Kind != machine.Physical {
			continue
		}
		own, other := &c.read, &c.written
		if operand.IsResult() {
			own, other, c.loads = other, own, true
		}
		own.AddWords(operand)
		c.clobbers = c.clobbers || other.HasAny(operand)
	}
	return !c.clobbers
}
