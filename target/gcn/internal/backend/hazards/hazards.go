// Package hazards keeps apart the instructions whose dependences the hardware does not check.
//
// Most hazards are over once enough other instructions have issued. Those are the rows of one
// table: two classes of instruction, their operands, a distance and the processors. The others last
// until something is done about them, and are followed as sets of scalar registers.
package hazards

import (
	"github.com/gcn-isel/gcn-isel/internal/machine"
	"github.com/gcn-isel/gcn-isel/target/gcn/internal/backend/timing"
	"github.com/gcn-isel/gcn-isel/target/gcn/internal/backend/unit"
	"github.com/gcn-isel/gcn-isel/target/gcn/internal/chip"
)

// Pass inserts no-ops and waits for the ALUs into code that has its memory waits. The zero Pass is
// ready for use.
type Pass struct {
	chip *chip.Chip
	on   processors
	// replays says that a run of memory instructions may be issued again after a page fault.
	replays bool

	sweep   timing.Sweep
	window  window
	scalars scalarWalk
}

// Run cures every hazard of the function.
func (p *Pass) Run(u *unit.Unit) {
	if c := u.ISA.Chip; p.chip != c {
		p.chip, p.on, p.replays = c, processorsOf(c), c.Has("xnack")
	}
	switch {
	case p.on&gfx12 != 0:
		p.scalars.run(u, &p.sweep, (*scalarWalk).awaitScalarWrites)
	case p.on&gfx11Wave64 != 0:
		p.scalars.run(u, &p.sweep, (*scalarWalk).awaitMaskWrites)
	case p.replays:
		breakClauses(u)
	}
	p.window.run(u, p.on, &p.sweep)
}

// aluWait is a set of the counters of s_waitcnt_depctr (on gfx12, s_wait_alu), by their fields.
type aluWait uint16

const (
	scalarResults aluWait = 1         // sa_sdst
	vectorVCC     aluWait = 1 << 1    // va_vcc
	vectorScalars aluWait = 7 << 9    // va_sdst
	vectorResults aluWait = 0xf << 12 // va_vdst
	everyALUField aluWait = 0xff9f
)

// operand returns the immediate that waits until the counters are zero.
func (w aluWait) operand() machine.Operand { return machine.Imm(int32(everyALUField &^ w)) }
