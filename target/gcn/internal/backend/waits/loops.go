package waits

import (
	"github.com/gcn-isel/gcn-isel/internal/machine"
	"github.com/gcn-isel/gcn-isel/internal/reuse"
	"github.com/gcn-isel/gcn-isel/target/gcn/internal/backend/timing"
	"github.com/gcn-isel/gcn-isel/target/gcn/internal/backend/unit"
	"github.com/gcn-isel/gcn-isel/target/gcn/internal/chip"
	"github.com/gcn-isel/gcn-isel/target/gcn/internal/isa"
)

// loopSurvey finds out whether a loop is better entered with no load under way.
//
// A wait in a loop for a value that was loaded before it is needed on the first trip only, but on
// every later trip it waits for the loop's own accesses. If the loop has no need to wait for those,
// one wait before it is cheaper.
type loopSurvey struct {
	verdicts []verdict // by the block before the loop
	seenFrom []machine.BlockID
	stack    []machine.BlockID
	// steps is how many more instructions may be surveyed. A deep nest would have them all again for each loop.
	steps int

	// The rest is about the loop being surveyed.
	read, loaded      isa.RegisterSet
	readsOwn          bool          // it reads what it loads from vector memory
	readsEarlier      [scalars]bool // by counter
	hasLoad, hasStore bool
}

type verdict struct {
	isKnown bool
	drain   Accesses
}

func (s *loopSurvey) reset(u *unit.Unit) {
	const usualDepth = 16
	blocks := len(u.Blocks)
	s.steps = usualDepth * (len(u.Instrs) + blocks)
	s.verdicts, s.seenFrom = reuse.Cleared(s.verdicts, blocks), reuse.Cleared(s.seenFrom, blocks)
}

// drainBeforeLoop demands the end of the loads that are best waited for at the end of a block.
func (p *Pass) drainBeforeLoop(b machine.BlockID) {
	g := &p.u.Flow
	successors := g.Successors(b)
	if len(successors) != 1 || g.Loop(successors[0]) != successors[0] || g.InLoop(b, successors[0]) {
		return
	}
	v := &p.loops.verdicts[b]
	if !v.isKnown && p.loops.steps > 0 {
		p.surveyLoop(b, successors[0])
		*v = verdict{true, p.loopVerdict()}
	}
	p.drain(v.drain)
}

func (p *Pass) loopVerdict() (drain Accesses) {
	s := &p.loops
	sharesCounter := s.hasLoad && p.loadsWriteInOrder || s.hasStore && p.stores == loads
	if s.readsEarlier[loads] && !s.readsOwn && sharesCounter {
		drain |= Loads
	}
	if s.readsEarlier[shared] && p.generation >= chip.GFX12 {
		drain |= LDS
	}
	return drain
}

func (p *Pass) surveyLoop(before, header machine.BlockID) {
	s, g := &p.loops, &p.u.Flow
	*s = loopSurvey{verdicts: s.verdicts, seenFrom: s.seenFrom, steps: s.steps, stack: append(s.stack[:0], header)}
	mark := before + 1
	s.seenFrom[header] = mark
	for len(s.stack) > 0 && (!s.readsOwn || p.generation >= chip.GFX12 && p.board.guards(shared)) {
		b := s.stack[len(s.stack)-1]
		s.stack = s.stack[:len(s.stack)-1]
		body := p.u.Body(b)
		s.steps -= len(body) + 1
		for i := range body {
			p.surveyInstr(&body[i])
		}
		for _, next := range g.Successors(b) {
			if s.seenFrom[next] != mark && g.InLoop(next, header) {
				s.seenFrom[next] = mark
				s.stack = append(s.stack, next)
			}
		}
	}
}

func (p *Pass) surveyInstr(in *machine.Instr) {
	s, o := &p.loops, p.model.Of(in)
	operands := p.u.OperandsOf(in)
	for _, operand := range operands {
		if operand.Kind != machine.Physical || operand.IsResult() || isa.IsScalar(operand.PhysReg()) {
			continue
		}
		regs := timing.RegistersOf(operand)
		s.read.AddWords(operand)
		for c := range scalars {
			_, waits := p.board.age(regs, c)
			s.readsEarlier[c] = s.readsEarlier[c] || waits
		}
		s.readsOwn = s.readsOwn || s.loaded.HasAny(operand)
	}
	if !o.In(timing.VMEM) {
		return
	}
	s.hasLoad, s.hasStore = s.hasLoad || o.Is(isa.MayLoad), s.hasStore || o.Is(isa.MayStore)
	for _, result := range operands[:o.Results] {
		s.readsOwn = s.readsOwn || s.read.HasAny(result)
		s.loaded.AddWords(result)
	}
}
