package hazards

import (
	"math/bits"

	"github.com/gcn-isel/gcn-isel/internal/machine"
	"github.com/gcn-isel/gcn-isel/internal/reuse"
	"github.com/gcn-isel/gcn-isel/target/gcn/internal/backend/timing"
	"github.com/gcn-isel/gcn-isel/target/gcn/internal/backend/unit"
	"github.com/gcn-isel/gcn-isel/target/gcn/internal/isa"
	"github.com/gcn-isel/gcn-isel/target/gcn/internal/isa/op"
)

// hazardSet has a bit for each row of the table.
type hazardSet = uint64

// window applies the table. It keeps the instructions that are recent enough to start a hazard. At
// a join those are the recent ones of every path, each at its least distance.
type window struct {
	f     *machine.Function
	model *timing.Model
	edits *timing.Edits
	on    processors
	// ticks has the classes that count towards a distance.
	ticks timing.Class
	// possible has the hazards for which the function has every party.
	possible hazardSet

	now    int32
	recent []recent

	entries     []machine.Span[recent]
	kept        []recent // of all entries, with times that count from the block's start
	left, right []timing.Registers
	meeting     meeting
}

type recent struct {
	instruction
	time    int32     // when the next instruction could issue
	until   int32     // when the last of its hazards is over
	starts  hazardSet // those that nothing has cured since
	crossed hazardSet // those whose middle instruction has come
}

// The hazards of the table that have a middle instruction, and those that end when the vector unit is idle.
var needsCrossing, endsWhenIdle = func() (crossing, idle hazardSet) {
	for i := range table {
		crossing |= timing.When(table[i].across.class != 0, hazardSet(1)<<i)
		idle |= timing.When(table[i].cure == drainVALU, hazardSet(1)<<i)
	}
	return crossing, idle
}()

func (w *window) run(u *unit.Unit, on processors, sweep *timing.Sweep) {
	w.f, w.model, w.on = u.Function, u.Timing(), on
	w.ticks = ^timing.Meta
	if on&(gfx11|gfx12) != 0 {
		w.ticks = timing.VALU
	}
	if !w.survey(u) {
		return
	}
	w.entries, w.kept = reuse.Cleared(w.entries, len(u.Blocks)), w.kept[:0]
	w.edits = u.Edit()
	sweep.Start(&u.Flow)
	for b, ok := sweep.Next(); ok; b, ok = sweep.Next() {
		w.visit(b)
		for _, next := range u.Flow.Successors(b) {
			if w.passOn(next) {
				sweep.Revisit(next)
			}
		}
	}
	w.edits.Apply()
}

// survey finds the hazards for which the function has every party, and reports whether there are any.
// Most are ruled out here, which spares the walk from remembering their first instructions.
func (w *window) survey(u *unit.Unit) bool {
	var starts, crosses, ends hazardSet
	for b := range u.NumBlocks() {
		body := u.Body(b)
		for i := range body {
			o := w.model.Of(&body[i])
			if !o.Hazards.Known {
				o.Hazards = w.rolesOf(o)
			}
			starts, crosses, ends = starts|o.Hazards.Starts, crosses|o.Hazards.Crosses, ends|o.Hazards.Ends
		}
	}
	w.possible = starts & ends & (crosses | ^needsCrossing)
	return w.possible != 0
}

func (w *window) rolesOf(o *timing.Op) timing.HazardRoles {
	roles := timing.HazardRoles{Known: true}
	for i := range table {
		h, bit := &table[i], hazardSet(1)<<i
		if h.on&w.on == 0 || !o.In(h.first.class|h.across.class|h.second.class) {
			continue
		}
		roles.Starts |= timing.When(h.first.admits(o), bit)
		roles.Crosses |= timing.When(h.across.admits(o), bit)
		roles.Ends |= timing.When(h.second.admits(o), bit)
	}
	return roles
}

func (p party) admits(o *timing.Op) bool {
	hasNoResult := o.Results == 0 && o.Writes&^isa.UsesSCC == 0
	return o.In(p.class) && (p.operands&(results|sources) != results || !hasNoResult)
}

// reach returns the longest distance of some hazards.
func reach(set hazardSet) (longest int32) {
	for ; set != 0; set &= set - 1 {
		longest = max(longest, table[bits.TrailingZeros64(set)].distance)
	}
	return longest
}

func (w *window) visit(b machine.BlockID) {
	entry := w.entries[b]
	w.now, w.recent = 0, append(w.recent[:0], w.kept[entry.Start:entry.End]...)
	w.edits.Begin(b)
	body := w.f.Body(b)
	for i := 0; i < len(body); i++ {
		in := instruction{&body[i], w.model.Of(&body[i])}
		if !timing.IsPaired(in.Instr) {
			if len(w.recent) == 0 && in.op.Hazards.Starts&w.possible == 0 { // then not even its time matters
				continue
			}
			w.check(i, in)
			w.issue(in)
			continue
		}
		partner := instruction{&body[i+1], w.model.Of(&body[i+1])}
		w.check(i, in)
		w.check(i, partner)
		w.issue(in)
		w.now--
		w.issue(partner)
		i++
	}
}

// check cures the hazards that end in an instruction.
func (w *window) check(at int, in instruction) {
	if ends := in.op.Hazards.Ends & w.possible; ends != 0 && len(w.recent) > 0 {
		w.checkRecent(at, in, ends)
	}
}

func (w *window) checkRecent(at int, in instruction, ends hazardSet) {
	var missing [numCures]int32
	isMissing := false
	for i := range w.recent {
		first := &w.recent[i]
		for set := first.starts & ends & (first.crossed | ^needsCrossing); set != 0; set &= set - 1 {
			h := &table[bits.TrailingZeros64(set)]
			if lack := w.shortfall(h, first, in); lack > 0 {
				missing[h.cure], isMissing = max(missing[h.cure], lack), true
			}
		}
	}
	if isMissing {
		w.cure(at, in, &missing)
	}
}

// shortfall returns by how much two instructions are too close.
func (w *window) shortfall(h *hazard, first *recent, second instruction) int32 {
	between := w.now - first.time
	if between >= h.distance || first.isUnknown() {
		return h.distance - between
	}
	if !w.overlap(first.instruction, h.first.operands, second, h.second.operands) {
		return 0
	}
	if h.exact == nil {
		return h.distance - between
	}
	w.meeting = meeting{w, first, second}
	return h.exact(&w.meeting) - between
}

func (w *window) cure(at int, in instruction, missing *[numCures]int32) {
	const longestNop = 16
	for left := missing[scalarNops]; left > 0; left -= longestNop {
		w.edits.Insert(at, op.S_NOP, machine.Imm(min(left, longestNop)-1))
	}
	w.now += missing[scalarNops]
	if missing[drainVALU] > 0 {
		w.edits.Insert(at, op.S_WAITCNT_DEPCTR, vectorResults.operand())
		w.forget(endsWhenIdle)
	}
	switch {
	case missing[vectorMove] > 0:
		source := w.operand(in, isa.Src0) // whatever this must wait for has been waited for
		w.edits.Insert(at, op.V_MOV_B32_e32, source.As(machine.Result), source.As(machine.Undefined))
		w.now++
	case missing[vectorNop] > 0:
		w.edits.Insert(at, op.V_NOP_e32)
		w.now++
	}
}

func (w *window) forget(set hazardSet) {
	for i := range w.recent {
		w.recent[i].starts &^= set
	}
}

// issue lets an instruction's time pass, and remembers it if it can start a hazard.
func (w *window) issue(in instruction) {
	roles := &in.op.Hazards
	if in.op.In(w.ticks) && !in.op.In(timing.Meta) { // a wave barrier has another class too
		w.now++
	}
	if len(w.recent) > 0 {
		w.age(in)
	}
	if starts := roles.Starts & w.possible; starts != 0 {
		w.recent = append(w.recent, recent{instruction: in, time: w.now, until: w.now + reach(starts), starts: starts})
	}
}

// age notes what an instruction does to the recent ones, and drops those that can do no more harm.
func (w *window) age(in instruction) {
	switch {
	case in.Op == op.S_NOP && in.op.In(w.ticks):
		w.now += w.f.OperandsOf(in.Instr)[0].Value & 0xf
	case in.op.In(timing.VMEM | timing.DS): // these issue only when the vector unit has written its results
		w.forget(endsWhenIdle)
	}
	for set := in.op.Hazards.Crosses & w.possible; set != 0; set &= set - 1 {
		// A callee may write any register.
		if in.op.Is(isa.Call) || w.overlap(in, table[bits.TrailingZeros64(set)].across.operands, in, 0) {
			for i := range w.recent {
				w.recent[i].crossed |= set & -set
			}
		}
	}
	kept := 0
	for i := range w.recent {
		if r := &w.recent[i]; r.until > w.now && r.starts != 0 {
			if kept != i {
				w.recent[kept] = *r
			}
			kept++
		}
	}
	w.recent = w.recent[:kept]
}

// passOn joins the recent instructions into the entry of a successor, and reports whether that grew.
func (w *window) passOn(next machine.BlockID) (grew bool) {
	if len(w.recent) == 0 {
		return false
	}
	old := w.entries[next]
	start := len(w.kept)
	w.kept = append(w.kept, w.kept[old.Start:old.End]...)
	for _, r := range w.recent {
		r.time, r.until = r.time-w.now, r.until-w.now
		grew = w.join(start, r) || grew
	}
	if grew {
		w.entries[next] = machine.Span[recent]{Start: uint32(start), End: uint32(len(w.kept))}
	} else {
		w.kept = w.kept[:start]
	}
	return grew
}

// join adds an instruction to the entry that runs from start to the end of what is kept. So that an
// entry stays small however many paths meet, a long one becomes one unknown instruction.
func (w *window) join(start int, r recent) (grew bool) {
	const mostKnown = 64
	entry := w.kept[start:]
	for i := range entry {
		if old := &entry[i]; old.Instr == r.Instr || i == 0 && old.isUnknown() {
			joined := old.joinedWith(&r)
			grew, *old = joined != *old, joined
			return grew
		}
	}
	if len(entry) == mostKnown {
		r.instruction = instruction{op: &unknownOp}
		for i := range entry {
			r = r.joinedWith(&entry[i])
		}
		w.kept = w.kept[:start]
	}
	w.kept = append(w.kept, r)
	return true
}

var unknownOp timing.Op

// isUnknown reports whether r stands for many instructions, and so conflicts with every register.
func (r *recent) isUnknown() bool { return r.Instr == nil }

func (r *recent) joinedWith(s *recent) recent {
	return recent{r.instruction, max(r.time, s.time), max(r.until, s.until), r.starts | s.starts, r.crossed | s.crossed}
}
