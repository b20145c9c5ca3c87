package schedule

import (
	"cmp"
	"slices"

	"github.com/gcn-isel/gcn-isel/internal/flow"
	"github.com/gcn-isel/gcn-isel/internal/machine"
	"github.com/gcn-isel/gcn-isel/internal/reuse"
	"github.com/gcn-isel/gcn-isel/target/gcn/internal/backend/timing"
	"github.com/gcn-isel/gcn-isel/target/gcn/internal/isa"
	"github.com/gcn-isel/gcn-isel/target/gcn/internal/isa/op"
)

// hoister takes out of innermost loops what is the same on every trip. Selection works block by block, so
// it leaves a loop to load its own constants, and a builder's user may leave more.
type hoister struct {
	loops     []loop // by header
	isHoisted []bool // by position
	hoisted   []hoistedInstr
}

type hoistedInstr struct {
	machine.Instr
	to machine.BlockID
}

// loop is what may be taken out of one.
type loop struct {
	// isClosed says that nothing may: the loop has another in it, a call, or its own choice of lanes.
	isClosed    bool
	changesMode bool
	// entry is the one block that leads into it, and entryEnd the position before which that gets instructions.
	entry    machine.BlockID
	entryEnd int32
	pressure pressure // the most, with what has been hoisted
}

const (
	// hoistExtra is how many VGPRs more than the function needs may hold what is hoisted, if they cost no wave.
	hoistExtra = 4
	// mostHoistedWords leaves out the accumulators that are cleared on each trip, which would only be copied.
	mostHoistedWords = 4
)

// hoistInvariants reports whether it has moved any instruction.
func (p *Pass) hoistInvariants() bool {
	u := p.u
	if u.TurnsAllLanesOn || u.Flow.Irreducible() {
		return false
	}
	p.surveyLoops()
	p.isHoisted, p.hoisted = reuse.Cleared(p.isHoisted, len(p.live)), p.hoisted[:0]
	budget := p.ceiling.withVectors(min(p.ceiling.vectors(), p.peak.vectors()+hoistExtra))
	for b := range u.NumBlocks() {
		if header := u.Flow.Loop(b); header != flow.None && !p.loops[header].isClosed {
			p.hoistFrom(b, &p.loops[header], budget)
		}
	}
	if len(p.hoisted) > 0 {
		p.moveHoisted()
	}
	return len(p.hoisted) > 0
}

func (p *Pass) surveyLoops() {
	u := p.u
	p.loops = reuse.Cleared(p.loops, len(u.Blocks))
	for b := range u.NumBlocks() {
		header := u.Flow.Loop(b)
		if header == flow.None {
			continue
		}
		if header == b {
			p.findEntry(header)
		}
		l, body := &p.loops[header], u.Body(b)
		for i := 0; i < len(body) && !l.isClosed; i++ {
			in, o := &body[i], p.model.Of(&body[i])
			isBranchOfLanes := in.Flags&(machine.OpensBlock|machine.ClosesBlock) != 0
			l.isClosed = o.Is(isa.Call) || u.WritesExec(in, &o.Info) && !isBranchOfLanes
			l.changesMode = l.changesMode || mayChangeMode(o)
			l.pressure = l.pressure.atLeast(p.live[p.blockStart[b]+int32(i)])
		}
	}
}

func mayChangeMode(o *timing.Op) bool {
	return o.Writes&isa.UsesMode != 0 || o.Is(isa.SideEffects) && !o.In(timing.Memory|timing.Barrier)
}

// findEntry finds the block that leads into a loop, and closes the loop around it.
func (p *Pass) findEntry(header machine.BlockID) {
	graph, l := &p.u.Flow, &p.loops[header]
	outer := graph.OuterLoop(header)
	if outer != flow.None {
		p.loops[outer].isClosed = true
	}
	l.entry = graph.Dominator(header)
	isOtherEntry := func(from machine.BlockID) bool { return from != l.entry && !graph.InLoop(from, header) }
	hasOneEntry := l.entry != flow.None && !slices.ContainsFunc(graph.Predecessors(header), isOtherEntry)
	if !hasOneEntry || graph.Loop(l.entry) != outer {
		l.isClosed = true
		return
	}
	// There the lanes that will enter the loop are all active.
	_, closed := p.u.OwnLanes(p.u.Body(l.entry))
	l.entryEnd = p.blockStart[l.entry] + int32(closed)
}

func (p *Pass) hoistFrom(b machine.BlockID, l *loop, budget pressure) {
	body := p.u.Body(b)
	_, closed := p.u.OwnLanes(body)
	for i := range body[:closed] {
		in, position := &body[i], p.blockStart[b]+int32(i)
		if p.namesPhysical[position] || !p.isInvariant(in, l) {
			continue
		}
		result := &p.values[p.u.Operands[in.First].Reg()]
		if p.repeatsHoisted(in, l) || l.takes(result.size, budget) {
			result.written, p.isHoisted[position] = l.entryEnd-1, true
			p.hoisted = append(p.hoisted, hoistedInstr{*in, l.entry})
		}
	}
}

// takes sets registers aside throughout the loop, if it has them. A bank that is over its budget anyway
// does not hold back the other.
func (l *loop) takes(s size, budget pressure) bool {
	raised := l.pressure + s.pressure()
	if s.words > mostHoistedWords || !raised.fits(budget.atLeast(l.pressure)) {
		return false
	}
	l.pressure = raised
	return true
}

// repeatsHoisted makes an instruction a copy of an equal one that has just left the loop. That takes
// no register, as the allocator joins the two.
func (p *Pass) repeatsHoisted(in *machine.Instr, l *loop) bool {
	const mostCompared = 16
	u, operands := p.u, p.u.OperandsOf(in)
	for _, earlier := range p.hoisted[max(len(p.hoisted)-mostCompared, 0):] {
		theirs := u.OperandsOf(&earlier.Instr)
		isAlike := earlier.to == l.entry && earlier.Op == in.Op && earlier.Modifiers == in.Modifiers
		if isAlike && u.Regs[theirs[0].Reg()] == u.Regs[operands[0].Reg()] && slices.Equal(theirs[1:], operands[1:]) {
			in.Op, in.Flags, in.Modifiers = op.COPY, 0, 0
			u.SetOperands(in, operands[0].As(machine.Result), theirs[0].As(machine.Input))
			return true
		}
	}
	return false
}

// isInvariant reports whether an instruction on virtual registers gives each lane one value, on every trip
// and before the loop too.
func (p *Pass) isInvariant(in *machine.Instr, l *loop) bool {
	o, operands := p.model.Of(in), p.u.OperandsOf(in)
	isMove := in.Op == op.COPY || in.Op == op.REG_SEQUENCE
	mayRaise := o.Reads&isa.UsesMode != 0 && in.Flags&machine.NoFPExcept == 0
	if !isMove && (!isLaneArithmetic(in, o) || mayRaise || l.changesMode) {
		return false
	}
	// A mask that the vector unit writes depends on the active lanes.
	if file := p.u.FileOf(operands[0]); file != isa.Vectors && (file != isa.Scalars || !isMove) {
		return false
	}
	return !slices.ContainsFunc(operands[1:], func(input machine.Operand) bool {
		return input.IsResult() || input.Kind == machine.Virtual && p.values[input.Reg()].written >= l.entryEnd
	})
}

// isLaneArithmetic reports whether each lane computes its own result. A user's instruction may not say.
func isLaneArithmetic(in *machine.Instr, o *timing.Op) bool {
	return in.Op < op.Count && isPlain(in, o) && o.Results == 1 && !o.Is(isa.Convergent|isa.Tied|isa.Unencoded)
}

func (p *Pass) moveHoisted() {
	slices.SortStableFunc(p.hoisted, func(a, b hoistedInstr) int { return cmp.Compare(a.to, b.to) })
	w, left := p.u.Rewrite(), p.hoisted
	for b := range p.u.NumBlocks() {
		head, body := w.Begin(b)
		w.Keep(head...)
		w.EndHead()
		_, closed := p.u.OwnLanes(body)
		for i, in := range body[:closed] {
			if !p.isHoisted[p.blockStart[b]+int32(i)] {
				w.Keep(in)
			}
		}
		for ; len(left) > 0 && left[0].to == b; left = left[1:] {
			w.Keep(left[0].Instr)
		}
		w.Keep(body[closed:]...)
		w.End()
	}
	w.Finish()
}
