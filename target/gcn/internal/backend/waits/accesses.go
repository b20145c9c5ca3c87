package waits

import (
	"slices"
	"strings"

	"github.com/gcn-isel/gcn-isel/dag"
	"github.com/gcn-isel/gcn-isel/internal/machine"
	"github.com/gcn-isel/gcn-isel/target/gcn/internal/backend/timing"
	"github.com/gcn-isel/gcn-isel/target/gcn/internal/chip"
	"github.com/gcn-isel/gcn-isel/target/gcn/internal/isa"
	"github.com/gcn-isel/gcn-isel/target/gcn/internal/isa/op"
)

const everything = Loads | Stores | LDS | ScalarLoads

// demandOrder demands the end of the accesses that an instruction must not overtake, although it
// shares no register with them.
func (p *Pass) demandOrder(in *machine.Instr, o *timing.Op) {
	switch {
	case o.In(timing.Jump) && o.Is(isa.Return):
		p.drain(LDS | ScalarLoads)
		if p.board.pending&p.events[loads]&^invalidation != 0 {
			p.drain(Loads)
		}
	case in.Op == op.S_BARRIER && p.drainsAtBarrier:
		p.drain(everything)
	case in.Op == op.BUFFER_WBINVL1 || in.Op == op.BUFFER_WBINVL1_VOL || in.Op == op.BUFFER_GL0_INV ||
		in.Op == op.BUFFER_GL1_INV:
		// A load that is under way could put a stale line back.
		p.drain(Loads)
	case o.In(timing.VMEM | timing.DS):
		p.demandMemory(in, o)
	}
}

func (p *Pass) demandMemory(in *machine.Instr, o *timing.Op) {
	if o.In(timing.DS) && o.Is(isa.MayLoad|isa.MayStore) || o.Format == isa.FLAT {
		p.demandOf(filledLDS, loads)
	}
	if !o.Is(isa.MayStore) || p.board.pending&p.events[p.scalars] == 0 {
		return
	}
	memory := p.u.MemoryOf(in)
	if o.In(timing.VMEM) && (memory == nil || memory.Space != chip.Private) {
		p.demandOf(scalarSource, p.scalars)
	}
	if memory != nil && p.scalarSources.has(memory) {
		p.drain(ScalarLoads)
	}
}

// issue counts an instruction's access, and guards its results.
func (p *Pass) issue(in *machine.Instr, o *timing.Op) {
	switch {
	case o.In(timing.SMEM | timing.Message):
		p.issueScalar(in, o)
	case o.In(timing.DS):
		p.count(in, o, shared, ldsAccess)
		if o.In(timing.AlwaysGDS) || isa.GDS.Get(in.Modifiers) != 0 {
			// GDS finishes out of order with LDS, and reads its registers and EXEC late.
			p.demand.lower(shared, 0)
			if p.generation < chip.GFX12 {
				p.demand.lower(exports, 0)
			}
		}
	case o.In(timing.CacheControl):
		p.issueCacheControl(in)
	case o.In(timing.VMEM):
		p.issueVector(in, o)
	}
	if p.isPrecise && o.Is(isa.MayLoad|isa.MayStore) {
		p.drain(everything)
	}
}

func (p *Pass) count(in *machine.Instr, o *timing.Op, c counter, kinds events) {
	p.board.count(c, kinds)
	for _, result := range p.u.OperandsOf(in)[:o.Results] {
		p.board.guard(timing.RegistersOf(result), c)
	}
}

func (p *Pass) issueScalar(in *machine.Instr, o *timing.Op) {
	p.count(in, o, p.scalars, scalarAccess)
	if o.Writes&isa.UsesSCC != 0 {
		p.board.guard(timing.SCC, p.scalars)
	}
	if memory := p.u.MemoryOf(in); memory != nil && memory.Flags&dag.Invariant == 0 {
		p.scalarSources.add(memory)
		if memory.Space != chip.Constant && memory.Space != chip.Constant32 {
			p.board.guard(scalarSource, p.scalars)
		}
	}
}

// issueCacheControl notes what a later wait must cover. It draws no ticket, since to count too few
// accesses only makes a wait stricter.
func (p *Pass) issueCacheControl(in *machine.Instr) {
	switch in.Op {
	case op.BUFFER_WBL2, op.GLOBAL_WB:
		p.board.pending |= vectorStore
	case op.GLOBAL_INV:
		p.board.pending |= invalidation
	}
}

func (p *Pass) issueVector(in *machine.Instr, o *timing.Op) {
	space := chip.Flat
	if memory := p.u.MemoryOf(in); memory != nil {
		space = memory.Space
	}
	switch {
	case o.In(timing.IntoLDS):
		p.board.count(loads, vectorLoad)
		p.board.guard(filledLDS, loads)
		if o.Format == isa.Global {
			// It draws no ticket of lgkmcnt, but a wait for all of LDS is harmless, and LLVM expects one.
			p.board.pending |= ldsAccess
		}
	case o.Results > 0 || !o.Is(isa.MayStore):
		p.count(in, o, loads, vectorLoad)
	case o.Format == isa.Scratch || space == chip.Private || space == chip.Flat && o.Format == isa.FLAT:
		p.board.count(p.stores, scratchStore)
	default:
		p.board.count(p.stores, vectorStore)
	}
	if o.Format == isa.FLAT && !p.splitsGroups && (space == chip.Flat || space == chip.Local) {
		p.count(in, o, shared, ldsAccess)
		if p.generation == chip.GFX9 {
			p.board.pending |= flatInMemory | flatInLDS
		}
	}
}

// pointerSet has the pointers through which scalar loads read writable memory. A store through one
// of them waits for the scalar counter wherever it is, as it does in LLVM's code.
type pointerSet struct {
	names  []string
	hasAll bool
}

func (s *pointerSet) reset() { s.names, s.hasAll = s.names[:0], false }

func (s *pointerSet) add(memory *dag.MemOperand) {
	const most = 32 // keeps the search short
	if !s.has(memory) {
		s.names = append(s.names, pointerName(memory))
		s.hasAll = len(s.names) > most
	}
}

func (s *pointerSet) has(memory *dag.MemOperand) bool {
	return s.hasAll || len(s.names) > 0 && slices.Contains(s.names, pointerName(memory))
}

// pointerName returns the value of the IR that an access is based on, or "" if there is none.
func pointerName(memory *dag.MemOperand) string {
	name, _, _ := strings.Cut(memory.Pointer, " ")
	if !strings.HasPrefix(name, "%ir.") && !strings.HasPrefix(name, "@") {
		return ""
	}
	return name
}
