// Package masks turns the booleans that cross blocks into plain lane masks.
//
// A VGPR keeps the value of a lane that is not active, but a mask is one scalar register, and is
// written whole. Where lanes bring a boolean to the same place at different times, the mask must
// therefore gather it: each time round, only the bits of the active lanes are replaced. That happens at
// a phi where a divergent branch joins, and for a value that is read after a divergent loop.
package masks

import (
	"slices"

	"github.com/gcn-isel/gcn-isel/internal/flow"
	"github.com/gcn-isel/gcn-isel/internal/machine"
	"github.com/gcn-isel/gcn-isel/target/gcn/internal/backend/borrow"
	"github.com/gcn-isel/gcn-isel/target/gcn/internal/backend/unit"
	"github.com/gcn-isel/gcn-isel/target/gcn/internal/isa"
	"github.com/gcn-isel/gcn-isel/target/gcn/internal/isa/op"
)

// Pass keeps the pass's memory between functions.
type Pass struct {
	u      *unit.Unit
	blocks []block
	values []value // by register, for those that the function came with

	merges []merge
	phis   []phi
	inputs []machine.Operand // of the new phis
	gatherer
}

type block struct {
	isJoin          bool  // lanes arrive here at different times
	isDivergentLoop bool  // it heads a loop that lanes leave at different times
	divergentLoops  int32 // of a header: how many of the loops that hold it are divergent
	// lastMerge and lastPhi start the lists of what to add to the block. Each is one more than an index.
	lastMerge, lastPhi int32

	visit   int32 // the gathering of which the next two speak
	atStart machine.Operand
	atEnd   machine.Operand
}

type value struct {
	isBoolean bool // its class asked for merging
	content   content
	block     machine.BlockID
	// escapes is one more than the header of the outermost divergent loop that it leaves.
	escapes  machine.BlockID
	gathered machine.Operand
}

// content is what is known of every bit of a mask.
type content uint8

const (
	unknown content = iota
	allFalse
	allTrue
	undefined
)

// Run merges the masks that need it, and gives all of them a plain class.
func (p *Pass) Run(u *unit.Unit) {
	if p.u = u; !p.findBooleans() {
		return
	}
	p.merges, p.phis, p.inputs, p.visit = p.merges[:0], p.phis[:0], p.inputs[:0], 0
	p.survey()
	p.gatherAfterLoops()
	for b := range u.NumBlocks() {
		if p.blocks[b].isJoin {
			p.gatherPhis(b)
		}
	}
	if len(p.merges) > 0 {
		p.rewrite()
	}
}

func (p *Pass) findBooleans() bool {
	u := p.u
	isBoolean := func(r machine.RegInfo) bool { return r.Class == u.Set.Merged }
	if !slices.ContainsFunc(u.Regs, isBoolean) {
		return false
	}
	arena := u.Arena()
	p.values, p.blocks = borrow.Zeros[value](arena, len(u.Regs)), borrow.Zeros[block](arena, len(u.Blocks))
	for r, info := range u.Regs {
		if isBoolean(info) {
			p.values[r].isBoolean = true
			u.Regs[r].Class = u.ISA.MaskClass
		}
	}
	return true
}

// survey finds the joins, the divergent loops, and where and as what each value is defined.
func (p *Pass) survey() {
	u := p.u
	p.forEachInstr(func(b machine.BlockID, in *machine.Instr) {
		switch in.Op {
		case op.SI_IF, op.SI_ELSE:
			p.blocks[u.BranchTarget(in).Block()].isJoin = true
		case op.SI_LOOP, op.SI_WATERFALL_LOOP:
			header := u.BranchTarget(in).Block()
			p.blocks[header].isDivergentLoop = true
			for _, exit := range u.Flow.Successors(b) {
				p.blocks[exit].isJoin = p.blocks[exit].isJoin || exit != header
			}
		}
		if operands := u.OperandsOf(in); len(operands) > 0 && operands[0].IsResult() {
			if defined := p.valueOf(operands[0]); defined != nil {
				defined.block, defined.content = b, p.contentMadeBy(in)
			}
		}
	})
}

func (p *Pass) forEachInstr(visit func(machine.BlockID, *machine.Instr)) {
	for b := range p.u.NumBlocks() {
		for _, instrs := range [...][]machine.Instr{p.u.Head(b), p.u.Body(b)} {
			for i := range instrs {
				visit(b, &instrs[i])
			}
		}
	}
}

// valueOf returns what is known of an operand, or nil if it is not a whole register that the function came with.
func (p *Pass) valueOf(o machine.Operand) *value {
	if o.Kind != machine.Virtual || o.Size != 0 || int(o.Value) >= len(p.values) {
		return nil
	}
	return &p.values[o.Value]
}

func (p *Pass) contentMadeBy(in *machine.Instr) content {
	switch in.Op {
	case op.IMPLICIT_DEF:
		return undefined
	case op.COPY, p.u.Wave.Move:
		return p.contentOf(p.u.OperandsOf(in)[1])
	}
	return unknown
}

func (p *Pass) contentOf(o machine.Operand) content {
	switch known := p.valueOf(o); {
	case known != nil:
		return known.content
	case o == nothing:
		return undefined
	case o == machine.Imm(0):
		return allFalse
	case o == machine.Imm(-1):
		return allTrue
	}
	return unknown
}

// forEachUse visits each read of a boolean, with the block in which it is read. A phi reads at the
// end of its predecessor.
func (p *Pass) forEachUse(visit func(use *machine.Operand, of *value, in machine.BlockID)) {
	p.forEachInstr(func(b machine.BlockID, in *machine.Instr) {
		operands := p.u.OperandsOf(in)
		for i := range operands {
			read := p.valueOf(operands[i])
			if read == nil || !read.isBoolean || read.content != unknown || operands[i].IsResult() {
				continue
			}
			if in.Op == op.PHI {
				visit(&operands[i], read, operands[i+1].Block())
			} else {
				visit(&operands[i], read, b)
			}
		}
	})
}

// loopLeft returns the outermost divergent loop that holds one block and not another, or flow.None.
func (p *Pass) loopLeft(from, to machine.BlockID) machine.BlockID {
	graph := &p.u.Flow
	left := graph.OutermostLeft(from, to)
	if left == flow.None || p.blocks[left].isDivergentLoop {
		return left
	}
	// Only a divergent loop within that one, and the loops within it in turn, have a higher count.
	return graph.OutermostLoop(from, func(header machine.BlockID) bool {
		return p.blocks[header].divergentLoops > p.blocks[left].divergentLoops
	})
}

// countDivergentLoops reports whether there are any.
func (p *Pass) countDivergentLoops() (exist bool) {
	graph := &p.u.Flow
	for b := range p.u.NumBlocks() {
		if graph.Loop(b) != b {
			continue
		}
		header := &p.blocks[b]
		if outer := graph.OuterLoop(b); outer != flow.None {
			header.divergentLoops = p.blocks[outer].divergentLoops
		}
		if header.isDivergentLoop {
			header.divergentLoops++
			exist = true
		}
	}
	return exist
}

// gatherAfterLoops gives each lane, after a divergent loop, the boolean of its own last trip.
func (p *Pass) gatherAfterLoops() {
	if !p.countDivergentLoops() {
		return
	}
	anyEscapes := false
	p.forEachUse(func(_ *machine.Operand, read *value, b machine.BlockID) {
		// An outer loop's header comes earlier.
		if loop := p.loopLeft(read.block, b); loop != flow.None && (read.escapes == 0 || loop < read.escapes) {
			read.escapes, anyEscapes = loop+1, true
		}
	})
	if !anyEscapes {
		return
	}
	for r := range p.values {
		if v := &p.values[r]; v.escapes != 0 {
			sources := [...]machine.Operand{machine.Reg(r).Operand(), v.block.Operand()}
			p.gather(p.u.Flow.Dominator(v.escapes-1), flow.None, sources[:])
			v.gathered = sources[0]
		}
	}
	p.forEachUse(func(use *machine.Operand, read *value, b machine.BlockID) {
		if read.escapes != 0 && p.loopLeft(read.block, b) != flow.None {
			*use = read.gathered
		}
	})
}

// gatherPhis makes each boolean phi of a join read a mask that holds what every predecessor gave.
func (p *Pass) gatherPhis(join machine.BlockID) {
	u := p.u
	top := u.Flow.Dominator(join)
	for loop := u.Flow.OutermostLeft(top, join); loop != flow.None; loop = u.Flow.OutermostLeft(top, join) {
		top = u.Flow.Dominator(loop)
	}
	head := u.Head(join)
	for i := range head {
		if operands := u.OperandsOf(&head[i]); p.values[operands[0].Reg()].isBoolean {
			p.gather(top, join, operands[1:])
		}
	}
}

func (p *Pass) rewrite() {
	u := p.u
	w := u.Write()
	for b := range u.NumBlocks() {
		head, body := w.Begin(b)
		w.Keep(head...)
		for at := p.blocks[b].lastPhi; at != 0; at = p.phis[at-1].previous {
			w.Emit(op.PHI, p.inputs[p.phis[at-1].first:][:1+2*len(u.Flow.Predecessors(b))]...)
		}
		w.EndHead()
		end := u.FirstTerminator(body)
		w.Keep(body[:end]...)
		if last := p.blocks[b].lastMerge; last != 0 {
			readsSCC := func(in machine.Instr) bool { return u.Info(&in).Reads&isa.UsesSCC != 0 }
			w.KeepingSCC(slices.ContainsFunc(body[end:], readsSCC), func() { p.emitMerges(&w, last) })
		}
		w.Keep(body[end:]...)
		w.End()
	}
	w.Finish()
}
