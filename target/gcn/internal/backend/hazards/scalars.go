package hazards

import (
	"github.com/gcn-isel/gcn-isel/internal/machine"
	"github.com/gcn-isel/gcn-isel/internal/reuse"
	"github.com/gcn-isel/gcn-isel/target/gcn/internal/backend/timing"
	"github.com/gcn-isel/gcn-isel/target/gcn/internal/backend/unit"
	"github.com/gcn-isel/gcn-isel/target/gcn/internal/isa"
	"github.com/gcn-isel/gcn-isel/target/gcn/internal/isa/op"
)

// sgprs is a set of the scalar registers below M0, which include VCC.
type sgprs struct{ low, high uint64 }

var (
	vcc      = sgprs{high: 3 << (isa.VCC - 64)}
	allSGPRs = sgprs{^uint64(0), ^uint64(0)}
)

func (s sgprs) or(t sgprs) sgprs      { return sgprs{s.low | t.low, s.high | t.high} }
func (s sgprs) and(t sgprs) sgprs     { return sgprs{s.low & t.low, s.high & t.high} }
func (s sgprs) without(t sgprs) sgprs { return sgprs{s.low &^ t.low, s.high &^ t.high} }
func (s sgprs) any() bool             { return s.low|s.high != 0 }
func (s sgprs) meets(t sgprs) bool    { return s.and(t).any() }

// pairs returns the aligned pairs that have a register in the set.
func (s sgprs) pairs() sgprs {
	const even = 0x5555555555555555
	return sgprs{(s.low | s.low>>1) & even * 3, (s.high | s.high>>1) & even * 3}
}

func sgprsOf(o machine.Operand) sgprs {
	if o.Kind != machine.Physical || o.PhysReg() >= isa.M0 {
		return sgprs{}
	}
	ones, first := uint64(1)<<o.NumWords()-1, uint(o.Value)
	if first >= 64 {
		return sgprs{high: ones << (first - 64)}
	}
	return sgprs{ones << first, ones >> (64 - first)}
}

// scalarState is what may be so on some path.
type scalarState struct {
	// cached has the registers of which the vector unit may keep a copy.
	cached sgprs
	// These have the cached registers that each unit has written, and that have not been waited for.
	bySALU, byVALU sgprs
}

// scalarWalk follows the hazards that come from the vector unit's copies of scalar registers: a
// write of a register that it has read may not be seen by the next instruction to read it.
type scalarWalk struct {
	u     *unit.Unit
	model *timing.Model
	edits *timing.Edits
	scalarState
	entries []scalarState
}

// scalarRule inserts the waits of one block.
type scalarRule func(*scalarWalk, machine.BlockID)

func (s *scalarWalk) run(u *unit.Unit, sweep *timing.Sweep, visit scalarRule) {
	s.u, s.model, s.edits = u, u.Timing(), u.Edit()
	s.entries = reuse.Cleared(s.entries, len(u.Blocks))
	sweep.Start(&u.Flow)
	for b, ok := sweep.Next(); ok; b, ok = sweep.Next() {
		s.scalarState = s.entries[b]
		s.edits.Begin(b)
		visit(s, b)
		for _, next := range u.Flow.Successors(b) {
			old := s.entries[next]
			s.entries[next] = scalarState{old.cached.or(s.cached), old.bySALU.or(s.bySALU), old.byVALU.or(s.byVALU)}
			if s.entries[next] != old {
				sweep.Revisit(next)
			}
		}
	}
	s.edits.Apply()
}

// registers returns the scalar registers that an instruction reads and writes. Those that a call
// passes are the callee's to read.
func (s *scalarWalk) registers(in *machine.Instr, o *timing.Op) (read, written sgprs) {
	for _, operand := range s.u.OperandsOf(in)[:o.Stored] {
		switch {
		case operand.Kind != machine.Physical || operand.PhysReg() >= isa.M0:
		case operand.IsResult():
			written = written.or(sgprsOf(operand))
		case operand.PhysReg() >= isa.TTMP0: // LLVM takes each of these for s0, and we wait wherever it does
			read = read.or(sgprsOf(operand)).or(sgprs{low: 1})
		default:
			read = read.or(sgprsOf(operand))
		}
	}
	read = read.or(timing.When(o.Reads&isa.UsesVCC != 0, vcc))
	return read, written.or(timing.When(o.Writes&isa.UsesVCC != 0, vcc))
}

// awaitScalarWrites has gfx12's rule. Any read by the vector unit may cache a pair of registers for
// good. A write to such a pair must be waited for before it is read, except that the scalar unit
// waits for the vector unit by itself.
func (s *scalarWalk) awaitScalarWrites(b machine.BlockID) {
	if b == 0 && !s.u.IsKernel() {
		s.cached = allSGPRs
	}
	body := s.u.Body(b)
	for i := 0; i < len(body); i++ {
		in := &body[i]
		o := s.model.Of(in)
		if !o.In(timing.SALU | timing.VALU) {
			if o.In(timing.SMEM) || o.Format == isa.MUBUF || o.Format == isa.MTBUF { // these wait for all writes
				s.bySALU, s.byVALU = sgprs{}, sgprs{}
			}
			continue
		}
		at := i
		read, written := s.registers(in, o)
		if timing.IsPaired(in) {
			i++
			alsoRead, _ := s.registers(&body[i], s.model.Of(&body[i]))
			read = read.or(alsoRead)
		}
		if read.or(written).any() || o.In(timing.Jump) {
			s.stepScalarWrites(at, o, withWholeVCC(read), withWholeVCC(written))
		}
	}
}

func withWholeVCC(s sgprs) sgprs { return s.or(timing.When(s.meets(vcc), vcc)) }

func (s *scalarWalk) stepScalarWrites(at int, o *timing.Op, read, written sgprs) {
	stale := read.and(s.cached)
	switch {
	case o.In(timing.Jump): // the other side knows nothing of our writes
		stale = allSGPRs
	case o.In(timing.SALU):
		if stale.without(vcc).any() {
			s.byVALU = s.byVALU.and(vcc)
		}
		s.byVALU = s.byVALU.without(stale)
	default:
		s.cached = s.cached.or(read.pairs())
	}
	s.awaitWritesOf(at, stale)
	if o.Is(isa.Call) {
		s.cached = allSGPRs
	}
	written = written.and(s.cached)
	if written.meets(vcc) {
		s.bySALU, s.byVALU = s.bySALU.without(vcc), s.byVALU.without(vcc)
	}
	if o.In(timing.SALU) {
		s.bySALU = s.bySALU.or(written)
	} else {
		s.byVALU = s.byVALU.or(written)
	}
}

func (s *scalarWalk) awaitWritesOf(at int, regs sgprs) {
	var wait aluWait
	if s.bySALU.meets(regs) {
		wait, s.bySALU = scalarResults, sgprs{}
	}
	if s.byVALU.meets(regs.without(vcc)) {
		wait, s.byVALU = wait|vectorScalars, s.byVALU.and(vcc)
	}
	if s.byVALU.meets(regs.and(vcc)) {
		wait, s.byVALU = wait|vectorVCC, s.byVALU.without(vcc)
	}
	if wait != 0 {
		s.edits.Insert(at, op.S_WAITCNT_DEPCTR, wait.operand())
	}
}

// awaitMaskWrites has the rule of gfx11 for waves of 64. Only a read as a lane mask caches a
// register, and the first write after that must be waited for. One wait serves all the writes
// between two reads of scalar registers.
func (s *scalarWalk) awaitMaskWrites(b machine.BlockID) {
	var owed aluWait
	var owedAt int
	pay := func() {
		if owed != 0 {
			s.edits.Insert(owedAt, op.S_WAITCNT_DEPCTR, owed.operand())
			owed = 0
		}
	}
	body := s.u.Body(b)
	for i := range body {
		in := &body[i]
		o := s.model.Of(in)
		if o.In(timing.Meta) {
			continue
		}
		read, written := s.registers(in, o)
		if read.any() {
			pay()
		}
		if written.meets(s.cached) && o.In(timing.SALU|timing.VALU) {
			owed, owedAt = owed|counterOfWrite(o, written), i+1
		}
		s.cached = s.cached.without(written)
		if o.In(timing.ReadsMask) {
			s.cached = s.cached.or(s.maskOf(in, o))
		}
	}
	pay()
}

func counterOfWrite(o *timing.Op, written sgprs) aluWait {
	switch {
	case o.In(timing.SALU):
		return scalarResults
	case written.meets(vcc):
		return vectorVCC
	}
	return vectorScalars
}

func (s *scalarWalk) maskOf(in *machine.Instr, o *timing.Op) sgprs {
	if o.Reads&isa.UsesVCC != 0 || !o.Has(isa.Src2) {
		return vcc
	}
	return sgprsOf(s.u.OperandsOf(in)[o.Slot[isa.Src2]])
}
