package waits

import (
	"github.com/gcn-isel/gcn-isel/internal/machine"
	"github.com/gcn-isel/gcn-isel/target/gcn/internal/backend/timing"
	"github.com/gcn-isel/gcn-isel/target/gcn/internal/isa"
)

// events is a set of the kinds of access that may be unfinished.
type events uint8

const (
	vectorLoad events = 1 << iota
	vectorStore
	scratchStore
	invalidation
	ldsAccess
	scalarAccess // these finish in any order
	// On gfx9 a flat access may leave either of its counters before the accesses ahead of it.
	flatInMemory
	flatInLDS
)

// Two kinds of memory are guarded as if they were registers.
var (
	// filledLDS is what loads into LDS write.
	filledLDS = timing.Registers{First: isa.NumRegisters, End: isa.NumRegisters + 1}
	// scalarSource is the writable memory that scalar loads read, which a vector store could overtake.
	scalarSource = timing.Registers{First: filledLDS.End, End: filledLDS.End + 1}
)

const numPlaces = isa.NumRegisters + 2

// board follows the unfinished accesses through a block. Each access draws the next ticket of its
// counter. Tickets only grow, so nothing is cleared between blocks.
type board struct {
	pending  events
	drawn    [numGuards]uint32 // the last ticket
	finished [numGuards]uint32 // the last that is known to have finished
	guarding [numGuards]uint32 // the last that a register waits for
	tickets  [numPlaces][numGuards + 1]uint32
	// marked lists the registers that have been given a ticket in this block.
	marked []machine.PhysReg
	visit  uint32
}

// visitColumn of a register's tickets has the visit in which it was last listed.
const visitColumn = numGuards

// oldest is the age from which all ages are alike: no counter can tell them apart.
const oldest = 64

// guard says that a register waits for an access, after which at least age others were counted.
type guard struct {
	reg     uint16
	counter counter
	age     uint8
}

// start forgets everything.
func (b *board) start() {
	const wrapSoon = 1 << 31
	if max(b.visit, b.drawn[loads], b.drawn[shared], b.drawn[scalars]) >= wrapSoon {
		*b = board{marked: b.marked}
	}
	b.pending, b.marked = 0, b.marked[:0]
	b.visit++
	for c := range b.drawn {
		b.finished[c] = b.drawn[c]
		b.drawn[c] += oldest + 1
	}
}

// add joins in what another path leaves unfinished, and reports whether that is news.
func (b *board) add(pending events, guards []guard) (grew bool) {
	grew = pending&^b.pending != 0
	b.pending |= pending
	for _, g := range guards {
		if ticket := b.drawn[g.counter] - uint32(g.age); ticket > b.tickets[g.reg][g.counter] {
			b.give(machine.PhysReg(g.reg), g.counter, ticket)
			grew = true
		}
	}
	return grew
}

// appendGuards appends what the registers still wait for.
func (b *board) appendGuards(guards []guard) []guard {
	if !b.guardsAny() {
		return guards
	}
	for _, reg := range b.marked {
		for c := range numGuards {
			if ticket := b.tickets[reg][c]; ticket > b.finished[c] {
				guards = append(guards, guard{uint16(reg), c, uint8(min(b.drawn[c]-ticket, oldest))})
			}
		}
	}
	return guards
}

func (b *board) give(reg machine.PhysReg, c counter, ticket uint32) {
	row := &b.tickets[reg]
	if row[visitColumn] != b.visit {
		row[visitColumn] = b.visit
		b.marked = append(b.marked, reg)
	}
	row[c] = ticket
	b.guarding[c] = max(b.guarding[c], ticket)
}

// count notes an access on a counter.
func (b *board) count(c counter, kinds events) {
	b.pending |= kinds
	if c < numGuards {
		b.drawn[c]++
	}
}

// guard makes registers wait for the last access of a counter.
func (b *board) guard(regs timing.Registers, c counter) {
	for reg := regs.First; reg < regs.End; reg++ {
		b.give(reg, c, b.drawn[c])
	}
}

func (b *board) guards(c counter) bool { return b.guarding[c] > b.finished[c] }

func (b *board) guardsAny() bool { return b.guards(loads) || b.guards(shared) || b.guards(scalars) }

// age returns how many accesses were counted after the last that any of the registers waits for.
func (b *board) age(regs timing.Registers, c counter) (age uint32, waits bool) {
	var last uint32
	for reg := regs.First; reg < regs.End; reg++ {
		last = max(last, b.tickets[reg][c])
	}
	return b.drawn[c] - last, last > b.finished[c]
}
