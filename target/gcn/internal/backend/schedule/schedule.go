// Package schedule orders the instructions of each block, on SSA form, so that a wave waits as
// little as it can without needing more registers than its occupancy allows.
//
// A block is cut into regions at the instructions that nothing may cross. Each region is
// list-scheduled from the top, longest path first. The order that the region came in is the
// fallback: an instruction goes ahead of its turn only if the instructions that it passes then
// still fit the register budget, so the first one left can always go next. Only so many
// instructions are looked at, which makes the pass linear. Before that, a region whose pressure
// costs a wave is given a fallback order that needs fewer registers. After it, a function whose
// loads were short of registers is tried with more, and even with one wave fewer.
//
// Loops get two things more. What is the same on every trip goes before an innermost loop, as far as
// registers allow, and a variable's next value is computed after the last read of its present one.
package schedule

import (
	"slices"

	"github.com/gcn-isel/gcn-isel/internal/flow"
	"github.com/gcn-isel/gcn-isel/internal/machine"
	"github.com/gcn-isel/gcn-isel/target/gcn/internal/backend/borrow"
	"github.com/gcn-isel/gcn-isel/target/gcn/internal/backend/timing"
	"github.com/gcn-isel/gcn-isel/target/gcn/internal/backend/unit"
	"github.com/gcn-isel/gcn-isel/target/gcn/internal/chip"
	"github.com/gcn-isel/gcn-isel/target/gcn/internal/isa"
	"github.com/gcn-isel/gcn-isel/target/gcn/internal/occupancy"
)

// Pass schedules SSA code. The zero Pass is ready for use.
type Pass struct {
	u         *unit.Unit
	model     *timing.Model
	chip      *chip.Chip
	occupancy occupancy.Model

	liveness
	budgets [numTiers]pressure
	waves   int             // that the budgets are for
	ceiling pressure        // the most that costs none of those
	saved   []machine.Instr // the best order so far, while another is tried

	body     []machine.Instr // of the block, in its old order
	start    int32           // the position of its first instruction
	isInLoop bool
	bundles  []bundle
	hoister
	updates
	graph
	thrift
	list
}

// tier names a budget of registers.
type tier uint8

const (
	thrifty  tier = iota // about what the function needs anyway
	generous             // for a load, or to avoid a stall
	numTiers
)

const (
	// Each budget has so many VGPRs more than the function needs, if they cost no wave. A caller's
	// occupancy may still pay for them.
	thriftyExtra, generousExtra = 1, 16
	// clausePatience is how long an access of vector memory waits for others to form a clause with.
	clausePatience int32 = 8
	// barrierPatience is how long a split barrier waits for arithmetic to go first.
	barrierPatience = 32
)

// Run reorders the body of each block.
func (p *Pass) Run(u *unit.Unit) {
	p.u, p.model = u, u.Timing()
	if c := u.ISA.Chip; p.chip != c {
		p.chip, p.occupancy = c, occupancy.For(c)
	}
	p.takeMemory()
	p.measure()
	p.lowerPeak()
	p.setBudgets()
	if slices.Max(p.loopEnd) > 0 {
		p.improveLoops()
	}
	p.patience = timing.When(u.Generation >= chip.GFX11, clausePatience)
	p.tryBudgets()
}

func (p *Pass) improveLoops() {
	if p.hoistInvariants() {
		p.takeMemory()
		p.measure()
		p.setBudgets()
	}
	p.findUpdates()
}

// takeMemory makes room for the function's values and positions, and for the nodes of any of its regions.
func (p *Pass) takeMemory() {
	const usualInputs = 3
	u, arena := p.u, p.u.Arena()
	p.blockStart, p.loopEnd = borrow.Room[int32](arena, len(u.Blocks)+1), borrow.Zeros[int32](arena, len(u.Blocks))
	positions, longest := p.numberBlocks()
	p.values = borrow.Room[value](arena, len(u.Regs))
	p.live, p.namesPhysical = borrow.Room[pressure](arena, positions), borrow.Room[bool](arena, positions)
	p.bundles, p.after = borrow.Room[bundle](arena, longest), borrow.Room[pressure](arena, longest)
	p.nodes, p.order = borrow.Room[node](arena, longest), borrow.Room[nodeID](arena, longest)
	p.reads = borrow.Room[machine.Reg](arena, usualInputs*longest+roomForTuples)
	p.edges = borrow.Room[edge](arena, usualInputs*longest+roomForTuples)
}

// roomForTuples is for the inputs of a short block that builds long tuples.
const roomForTuples = 256

// lowerPeak reorders the regions whose pressure costs waves.
func (p *Pass) lowerPeak() {
	p.ceiling = p.ceilingFor(p.u.Limits.Waves)
	if p.peak.fits(p.ceiling) {
		return
	}
	p.isChanged = false
	p.forEachRegion((*Pass).saveRegisters)
	if p.isChanged {
		p.measure()
	}
}

// ceilingFor returns the most pressure with which so many waves fit.
func (p *Pass) ceilingFor(waves int) pressure {
	// The allocator needs some room to place tuples, and for the registers that it reserves.
	const spareVectors, spareScalars = 2, 12
	vectors := p.u.Limits.VGPRs
	if !p.hasAccumulators { // the rest of a shared file is out of reach
		vectors = min(vectors, isa.MaxVGPRs)
	}
	scalars := p.u.Limits.SGPRs
	if !p.u.IsKernel() {
		const neverSaved = 56 // each SGPR beyond these costs a lane of a VGPR, and that a place on the stack
		scalars = min(scalars, neverSaved)
	}
	vectors = min(vectors, p.occupancy.VGPRsForWaves(max(waves, 1))) - spareVectors
	scalars = min(scalars, p.occupancy.SGPRsForWaves(max(waves, 1))) - spareScalars
	return pressureOf(int32(vectors), int32(scalars))
}

// setBudgets allows the registers that cost no wave.
func (p *Pass) setBudgets() { p.setBudgetsFor(p.wavesThatFit()) }

func (p *Pass) wavesThatFit() int {
	m := &p.occupancy
	return min(p.u.Limits.Waves, m.WavesWithVGPRs(int(p.peak.vectors())), m.WavesWithSGPRs(int(p.peak.scalars())))
}

func (p *Pass) setBudgetsFor(waves int) {
	vectors := p.peak.vectors()
	p.waves, p.ceiling = waves, p.ceilingFor(waves)
	p.budgets[thrifty] = p.ceiling.withVectors(min(p.ceiling.vectors(), vectors+thriftyExtra))
	p.budgets[generous] = p.ceiling.withVectors(min(p.ceiling.vectors(), vectors+generousExtra))
}

// reordering writes a region's instructions to out, which has them in their old order.
type reordering func(p *Pass, region []bundle, out []machine.Instr)

// forEachRegion writes the function anew, and reorders each region that leaves a choice.
func (p *Pass) forEachRegion(reorder reordering) {
	w := p.u.Rewrite()
	for b := range p.u.NumBlocks() {
		head, body := w.Begin(b)
		w.Keep(head...)
		w.EndHead()
		w.Keep(body...)
		w.End()
		if len(body) > 1 {
			p.body, p.start, p.isInLoop = body, p.blockStart[b], p.u.Flow.Loop(b) != flow.None
			p.reorderBody(reorder, p.u.Body(b))
		}
	}
	w.Finish()
}

func (p *Pass) reorderBody(reorder reordering, out []machine.Instr) {
	p.bundle()
	for rest := p.bundles; len(rest) > 0; {
		n := 0
		for n < len(rest) && !rest[n].isFixed {
			n++
		}
		if n > 1 {
			reorder(p, rest[:n], out[rest[0].first:rest[n-1].end])
		}
		rest = rest[min(n+1, len(rest)):]
	}
}
