package waits

import (
	"github.com/gcn-isel/gcn-isel/internal/machine"
	"github.com/gcn-isel/gcn-isel/target/gcn/internal/backend/timing"
	"github.com/gcn-isel/gcn-isel/target/gcn/internal/chip"
	"github.com/gcn-isel/gcn-isel/target/gcn/internal/isa"
	"github.com/gcn-isel/gcn-isel/target/gcn/internal/isa/op"
	"github.com/gcn-isel/gcn-isel/target/gcn/internal/occupancy"
)

// counter names one of the counts of unfinished accesses that the hardware keeps for a wave.
type counter uint8

// These are gfx12's. Before it, shared also counts scalars (lgkmcnt), and on gfx9 loads also counts
// stores (vmcnt). Only the first three guard registers.
const (
	loads counter = iota
	shared
	scalars
	stores
	exports
	samples
	traversals
	numCounters

	numGuards = scalars + 1
)

// demand has, for each counter, one more than the count that must be reached, or 0 for none.
// The zero demand therefore asks for nothing.
type demand [8]uint8

// lower asks that at most count accesses of a counter be unfinished.
func (d *demand) lower(c counter, count uint8) {
	if d[c] == 0 || count < d[c] {
		d[c] = count + 1
	}
}

func (d *demand) has(c counter) bool { return d[c] != 0 }

// count returns what is asked of a counter, or else the largest number that a field of a width holds.
func (d *demand) count(c counter, width int) int32 { return int32(d[c]-1) & (1<<width - 1) }

// bitField is a place in the immediate of a wait.
type bitField struct {
	counter      counter
	shift, width int
}

// The layouts of the immediates that hold several counts. Before gfx11, vmcnt has two more bits at
// the top of s_waitcnt's.
var (
	gfx9Fields        = []bitField{{loads, 0, 4}, {exports, 4, 3}, {shared, 8, 4}}
	gfx10Fields       = []bitField{{loads, 0, 4}, {exports, 4, 3}, {shared, 8, 6}}
	gfx11Fields       = []bitField{{exports, 0, 3}, {shared, 4, 6}, {loads, 10, 6}}
	loadSharedFields  = []bitField{{shared, 0, 6}, {loads, 8, 6}}
	storeSharedFields = []bitField{{shared, 0, 6}, {stores, 8, 6}}
)

const (
	countBits      = 6
	lowLoadBits    = 4
	highLoadsShift = 14
)

// singleWaits has gfx12's instruction for each counter.
var singleWaits = [numCounters]machine.Opcode{
	loads: op.S_WAIT_LOADCNT, shared: op.S_WAIT_DSCNT, scalars: op.S_WAIT_KMCNT, stores: op.S_WAIT_STORECNT,
	exports: op.S_WAIT_EXPCNT, samples: op.S_WAIT_SAMPLECNT, traversals: op.S_WAIT_BVHCNT,
}

// hardware is what a processor's counters are like.
type hardware struct {
	generation chip.Generation
	fields     []bitField // of s_waitcnt
	// The counters that count stores and scalar loads.
	stores, scalars counter
	// longest is the highest count that can be asked of a guard. One more would mean no wait.
	longest [numGuards]uint8
	// events has what each counter counts.
	events [numCounters]events

	// plentifulVGPRs is the most VGPRs with which a SIMD holds all the waves that it can.
	plentifulVGPRs int

	loadsWriteInOrder bool
	// A barrier that cannot be left for a trap handler must not be entered with accesses that may fault.
	drainsAtBarrier bool
	isPrecise       bool // each access is to finish before the next instruction, for a debugger
	splitsGroups    bool // there is no LDS
}

func hardwareOf(c *chip.Chip) hardware {
	h := hardware{
		generation: c.Generation, stores: stores, scalars: shared, longest: [numGuards]uint8{62, 62, 30},
		loadsWriteInOrder: c.Generation < chip.GFX12,
		drainsAtBarrier:   c.Generation == chip.GFX9 && !c.Has("gfx90a-insts"),
		isPrecise:         c.Has("precise-memory"),
		splitsGroups:      c.Has("tgsplit"),
	}
	switch c.Generation {
	case chip.GFX9:
		h.fields, h.stores, h.longest[shared] = gfx9Fields, loads, 14
	case chip.GFX10:
		h.fields = gfx10Fields
	case chip.GFX11:
		h.fields = gfx11Fields
	default:
		h.scalars = scalars
	}
	fit := occupancy.For(c)
	h.plentifulVGPRs = fit.VGPRsForWaves(fit.MaxWaves)
	h.events[loads] = vectorLoad | invalidation | flatInMemory
	h.events[shared] = ldsAccess | flatInLDS
	h.events[h.stores] |= vectorStore | scratchStore
	h.events[h.scalars] |= scalarAccess
	return h
}

// emit inserts the fewest instructions that meet a demand.
func (h *hardware) emit(edits *timing.Edits, at int, d demand) {
	if h.generation >= chip.GFX12 {
		emitSeparate(edits, at, d)
		return
	}
	if d.has(loads) || d.has(shared) || d.has(exports) {
		bits := pack(h.fields, &d)
		if h.generation < chip.GFX11 {
			bits |= d.count(loads, countBits) >> lowLoadBits << highLoadsShift
		}
		edits.Insert(at, op.S_WAITCNT, machine.Imm(bits))
	}
	if d.has(stores) {
		noRegister := isa.Null.Words(1).As(machine.Undefined)
		edits.Insert(at, op.S_WAITCNT_VSCNT, noRegister, machine.Imm(d.count(stores, countBits)))
	}
}

func emitSeparate(edits *timing.Edits, at int, d demand) {
	switch {
	case d.has(shared) && d.has(loads):
		edits.Insert(at, op.S_WAIT_LOADCNT_DSCNT, machine.Imm(pack(loadSharedFields, &d)))
		d[shared], d[loads] = 0, 0
	case d.has(shared) && d.has(stores):
		edits.Insert(at, op.S_WAIT_STORECNT_DSCNT, machine.Imm(pack(storeSharedFields, &d)))
		d[shared], d[stores] = 0, 0
	}
	for _, c := range [...]counter{loads, shared, exports, samples, traversals, scalars, stores} {
		if d.has(c) {
			edits.Insert(at, singleWaits[c], machine.Imm(d.count(c, countBits)))
		}
	}
}

func pack(fields []bitField, d *demand) (bits int32) {
	for _, field := range fields {
		bits |= d.count(field.counter, field.width) << field.shift
	}
	return bits
}

// read adds to d what a wait in the program asks for. It reports false for one that it cannot merge.
func (h *hardware) read(opcode machine.Opcode, operands []machine.Operand, d *demand) bool {
	bits := operands[len(operands)-1].Value
	switch opcode {
	case op.S_WAITCNT:
		if h.generation >= chip.GFX11 {
			unpack(h.fields, bits, d)
			return h.generation == chip.GFX11
		}
		unpack(h.fields[1:], bits, d)
		unpackOne(loads, bits&(1<<lowLoadBits-1)|bits>>highLoadsShift<<lowLoadBits, d)
	case op.S_WAITCNT_VSCNT:
		if operands[0].PhysReg() != isa.Null {
			return false
		}
		unpackOne(stores, bits, d)
	case op.S_WAIT_LOADCNT_DSCNT:
		unpack(loadSharedFields, bits, d)
	case op.S_WAIT_STORECNT_DSCNT:
		unpack(storeSharedFields, bits, d)
	default:
		for c, single := range singleWaits {
			if single == opcode {
				unpackOne(counter(c), bits, d)
				return true
			}
		}
		return false
	}
	return true
}

func unpack(fields []bitField, bits int32, d *demand) {
	for _, field := range fields {
		if most := int32(1)<<field.width - 1; bits>>field.shift&most != most {
			d.lower(field.counter, uint8(bits>>field.shift&most))
		}
	}
}

func unpackOne(c counter, bits int32, d *demand) { unpack([]bitField{{c, 0, countBits}}, bits, d) }
