// Package waits inserts the instructions that wait for memory accesses.
//
// The hardware does not stall an instruction whose register a load has yet to write. It only counts
// a wave's unfinished accesses, and the program must wait until a count is low enough. Accesses of
// one kind finish in order, so the wait for a register allows as many accesses as were issued after
// its load on any path. Scalar loads finish in any order, and must all be waited for.
//
// A function that is called waits on entry for all but stores, and does so again before it returns.
package waits

import (
	"github.com/gcn-isel/gcn-isel/internal/machine"
	"github.com/gcn-isel/gcn-isel/internal/reuse"
	"github.com/gcn-isel/gcn-isel/target/gcn/internal/backend/timing"
	"github.com/gcn-isel/gcn-isel/target/gcn/internal/backend/unit"
	"github.com/gcn-isel/gcn-isel/target/gcn/internal/chip"
	"github.com/gcn-isel/gcn-isel/target/gcn/internal/isa"
	"github.com/gcn-isel/gcn-isel/target/gcn/internal/isa/op"
)

// Accesses is a set of kinds of access. It is the operand of WAIT_IF_PENDING, which this pass turns
// into a wait for those that may be unfinished there.
type Accesses int32

// The kinds of access.
const (
	Loads Accesses = 1 << iota // from vector memory, and atomics that return a value
	Stores
	LDS
	ScalarLoads
	LoadsIntoLDS
)

// Pass inserts the waits of allocated code. The zero Pass is ready for use.
type Pass struct {
	u     *unit.Unit
	model *timing.Model
	chip  *chip.Chip
	hardware

	board   board
	demand  demand // what the next instruction must wait for
	entries []entry
	guards  []guard // of all entries
	leaving []guard
	edits   *timing.Edits
	sweep   timing.Sweep

	loops         loopSurvey
	scalarSources pointerSet
}

// entry is what may be unfinished when a block starts.
type entry struct {
	pending events
	guards  machine.Span[guard]
}

// Run inserts the waits, and merges those that the program has into them.
func (p *Pass) Run(u *unit.Unit) {
	p.u, p.model = u, u.Timing()
	if p.chip != u.ISA.Chip {
		p.chip, p.hardware = u.ISA.Chip, hardwareOf(u.ISA.Chip)
	}
	p.entries, p.guards = reuse.Cleared(p.entries, len(u.Blocks)), p.guards[:0]
	p.scalarSources.reset()
	p.loops.reset(u)
	p.edits = u.Edit()
	p.sweep.Start(&u.Flow)
	for b, ok := p.sweep.Next(); ok; b, ok = p.sweep.Next() {
		p.visit(b)
		p.passOn(b)
	}
	p.edits.Apply()
}

func (p *Pass) enter(b machine.BlockID) {
	e := p.entries[b]
	p.board.start()
	p.board.add(e.pending, p.guards[e.guards.Start:e.guards.End])
}

// passOn joins what a block leaves unfinished into the entries of its successors.
func (p *Pass) passOn(b machine.BlockID) {
	pending := p.board.pending
	if pending == 0 {
		return
	}
	p.leaving = p.board.appendGuards(p.leaving[:0])
	for _, next := range p.u.Flow.Successors(b) {
		if p.enter(next); p.board.add(pending, p.leaving) {
			start := uint32(len(p.guards))
			p.guards = p.board.appendGuards(p.guards)
			p.entries[next] = entry{p.board.pending, machine.Span[guard]{Start: start, End: uint32(len(p.guards))}}
			p.sweep.Revisit(next)
		}
	}
}

func (p *Pass) visit(b machine.BlockID) {
	p.enter(b)
	p.edits.Begin(b)
	if b == 0 && !p.u.IsKernel() {
		p.demandOnEntry()
	}
	body := p.u.Body(b)
	end := p.firstTerminator(body)
	p.walk(body, 0, end)
	if p.board.guardsAny() {
		p.drainBeforeLoop(b)
	}
	if end < len(body) && body[end].Op == op.S_ENDPGM {
		p.freeVGPRs(end)
	}
	p.walk(body, end, len(body))
	p.wait(len(body))
}

// freeVGPRs lets another wave start while this one, at its end, waits for its stores. That pays only
// where VGPRs limit the waves, and is safe only if no store to scratch memory is among them.
func (p *Pass) freeVGPRs(at int) {
	const deallocate = 3
	isLimited := p.u.Usage.Calls || p.u.Usage.VGPRs > p.plentifulVGPRs
	if p.generation >= chip.GFX11 && isLimited && p.board.pending&(vectorLoad|vectorStore|scratchStore) == vectorStore {
		p.wait(at)
		p.edits.Insert(at, op.S_NOP, machine.Imm(0)) // the hardware needs one before this message
		p.edits.Insert(at, op.S_SENDMSG, machine.Imm(deallocate))
	}
}

func (p *Pass) firstTerminator(body []machine.Instr) int {
	end := len(body)
	for end > 0 && p.model.Of(&body[end-1]).Is(isa.Terminator) {
		end--
	}
	return end
}

func (p *Pass) walk(body []machine.Instr, from, to int) {
	const special = timing.Memory | timing.Meta | timing.Wait | timing.Message | timing.Barrier | timing.Jump
	for i := from; i < to; i++ {
		in := &body[i]
		o := p.model.Of(in)
		if o.In(special) {
			p.stepSpecial(i, in, o)
			continue
		}
		if p.board.guardsAny() {
			p.demandRegisters(in, o)
			if timing.IsPaired(in) {
				p.demandRegisters(&body[i+1], p.model.Of(&body[i+1]))
			}
		}
		p.wait(i)
	}
}

func (p *Pass) stepSpecial(at int, in *machine.Instr, o *timing.Op) {
	switch {
	case in.Op == op.WAIT_IF_PENDING:
		p.drain(Accesses(p.u.OperandsOf(in)[0].Value))
		p.edits.Remove(at)
	case o.In(timing.Meta):
	case o.In(timing.Wait) && p.read(in.Op, p.u.OperandsOf(in), &p.demand):
		p.edits.Remove(at)
	case o.Is(isa.Call):
		p.call(at, in, o)
	default:
		p.demandRegisters(in, o)
		p.demandOrder(in, o)
		p.wait(at)
		p.issue(in, o)
	}
}

// demandOnEntry waits for whatever the caller may have left, which includes exports and images.
func (p *Pass) demandOnEntry() {
	for _, c := range [...]counter{loads, shared, p.scalars, exports} {
		p.demand.lower(c, 0)
	}
	if p.generation >= chip.GFX12 {
		p.demand.lower(samples, 0)
		p.demand.lower(traversals, 0)
	}
	p.assumeStores()
}

// assumeStores notes the stores that another function may have left unfinished.
func (p *Pass) assumeStores() {
	if p.stores == stores {
		p.board.pending |= vectorStore | scratchStore
	}
}

// call waits only for the registers of the jump itself, since the callee waits for the rest.
func (p *Pass) call(at int, in *machine.Instr, o *timing.Op) {
	for _, operand := range p.u.OperandsOf(in)[:o.Stored] {
		if operand.Kind == machine.Physical {
			p.demandOf(timing.RegistersOf(operand), p.scalars)
		}
	}
	p.wait(at)
	p.board.start()
	p.assumeStores()
}

// drain demands the end of the accesses of some kinds, if any may be unfinished.
func (p *Pass) drain(kinds Accesses) {
	for i, c := range [...]counter{loads, p.stores, shared, p.scalars} {
		if kinds&(Loads<<i) != 0 && p.board.pending&p.events[c] != 0 {
			p.demand.lower(c, 0)
		}
	}
	if kinds&LoadsIntoLDS != 0 {
		p.demandOf(filledLDS, loads)
	}
}

// demandRegisters demands the end of the loads into every register that an instruction touches.
func (p *Pass) demandRegisters(in *machine.Instr, o *timing.Op) {
	for i, operand := range p.u.OperandsOf(in) {
		if operand.Kind != machine.Physical {
			continue
		}
		regs := timing.RegistersOf(operand)
		if isa.IsScalar(regs.First) {
			p.demandOf(regs, p.scalars)
			continue
		}
		p.demandOf(regs, shared)
		if p.board.guards(loads) && !p.overwritesInOrder(o, i) {
			p.demandOf(regs, loads)
		}
	}
	if p.board.guards(p.scalars) {
		p.demandImplicit(o.Reads | o.Writes)
	}
}

// overwritesInOrder reports whether a load only writes an operand, and does so after earlier loads.
// A load of 16 bits names its result as an input too, but keeps the other half without reading it.
func (p *Pass) overwritesInOrder(o *timing.Op, operand int) bool {
	if !o.In(timing.VMEM) || !p.loadsWriteInOrder || o.Format == isa.FLAT || operand >= int(o.Stored) {
		return false
	}
	return operand < int(o.Results) || o.Operands[operand].TiedTo != isa.Absent && !o.Is(isa.MayStore)
}

func (p *Pass) demandImplicit(used isa.ImplicitRegisters) {
	for i, regs := range [...]timing.Registers{timing.Exec, timing.VCC, timing.SCC, timing.M0} {
		if used&(isa.UsesExec<<i) != 0 {
			p.demandOf(regs, p.scalars)
		}
	}
}

// demandOf demands the end of the accesses of one counter that some registers wait for.
func (p *Pass) demandOf(regs timing.Registers, c counter) {
	if !p.board.guards(c) {
		return
	}
	if age, waits := p.board.age(regs, c); waits {
		if !p.isInOrder(c) {
			age = 0
		}
		p.demand.lower(c, uint8(min(age, uint32(p.longest[c]))))
	}
}

// isInOrder reports whether a count tells which of a counter's accesses have finished.
func (p *Pass) isInOrder(c counter) bool {
	return p.board.pending&(flatInMemory|flatInLDS|p.events[c]&scalarAccess) == 0
}

// wait meets the demand before the instruction with an index.
func (p *Pass) wait(at int) {
	if p.demand != (demand{}) {
		p.meetDemand(at)
	}
}

func (p *Pass) meetDemand(at int) {
	p.emit(p.edits, at, p.demand)
	b := &p.board
	var drained events
	for c := range stores + 1 {
		if !p.demand.has(c) {
			continue
		}
		count := uint32(p.demand.count(c, countBits))
		if count == 0 {
			drained |= p.events[c]
		}
		if c < numGuards && (count == 0 || p.isInOrder(c)) {
			b.finished[c] = max(b.finished[c], b.drawn[c]-count)
		}
	}
	b.pending &^= drained
	p.demand = demand{}
}
