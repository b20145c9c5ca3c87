package synth

import (
	"slices"

	"github.com/gcn-isel/gcn-isel/dag"
	"github.com/gcn-isel/gcn-isel/target/gcn/internal/chip"
	"github.com/gcn-isel/gcn-isel/target/gcn/rules"
)

// program makes a function whose control flow has the form that LLVM's structurizer gives.
type program struct {
	*writer
	types         []dag.Type
	block, blocks int // labels: the open block's, and the highest so far
	// places has each label's place in the layout.
	places     map[int]dag.BlockID
	globalBase register
}

// Program makes a well-typed function, of types that are legal on the processor, with branches and
// loops nested up to the given depth. Its loops end after a few turns.
func Program(c *chip.Chip, seed uint64, depth int) string {
	// A branch names a block by its place, before that is known. So the first of two passes, which make
	// the same choices, only finds the places.
	places := map[int]dag.BlockID{}
	makeProgram(c, seed, depth, places)
	return makeProgram(c, seed, depth, places).text()
}

func makeProgram(c *chip.Chip, seed uint64, depth int, places map[int]dag.BlockID) *program {
	p := &program{writer: newWriter(c, rules.Builtin().Ops(), seed), places: places}
	p.types = []dag.Type{dag.I1, dag.I32, dag.I32, dag.I32, dag.I64, dag.F32, dag.F32, dag.F64, v2i32}
	if c.Generation >= chip.GFX8 {
		p.types = append(p.types, dag.I16, dag.F16)
	}
	if c.Generation >= chip.GFX9 {
		p.types = append(p.types, v2i16, dag.Vector(dag.F16, 2))
	}
	p.lowered, p.reuse, p.divergence = true, 100, pick(p.writer, 20, 50, 80)
	p.chooseMode(0, 0)
	for _, t := range p.types {
		p.live = append(p.live, p.newRegister(t, p.chance(p.divergence)))
	}
	p.live = append(p.live, p.newRegister(dag.I32, false), p.newRegister(dag.I32, true))
	p.globalBase = p.newRegister(dag.I64, false)
	p.start(0)
	p.region(depth)
	return p
}

func (p *program) newBlock() int { p.blocks++; return p.blocks }

func (p *program) start(block int) {
	p.places[block] = p.b.OpenBlock(dag.Block{Number: uint32(block)})
	p.block, p.chain, p.known = block, entry, nil
	for i := range p.live {
		p.live[i].writtenBy = value{}
	}
}

// label returns a branch's target, and makes that a successor of the open block.
func (p *program) label(block int) value {
	open := p.b.Block()
	open.Successors = append(open.Successors, edgeTo(p.places[block]))
	return leaf(dag.BasicBlock, dag.Chain, int64(p.places[block]))
}

func (p *program) jump(block int) { p.effect(spec{op: dag.Br}, p.label(block)) }

// incoming is what one edge gives to each of a block's phis.
type incoming struct {
	block     int
	registers []register
}

// give keeps a value of each type for the phis of a later block.
func (p *program) give(types []dag.Type) incoming {
	in := incoming{block: p.block}
	for _, t := range types {
		in.registers = append(in.registers, p.keep(p.simple(t)))
	}
	return in
}

// phi defines result from the given register of each edge.
func (p *program) phi(result register, index int, edges ...incoming) {
	phi := dag.Phi{Result: result.id}
	for _, in := range edges {
		phi.Inputs = append(phi.Inputs, dag.PhiInput{Reg: in.registers[index].id, From: p.places[in.block]})
	}
	open := p.b.Block()
	open.Phis = append(open.Phis, phi)
}

// join writes the phis of a block. After a divergent branch all of them are divergent.
func (p *program) join(divergent bool, edges ...incoming) incoming {
	joined := incoming{block: p.block}
	for i, first := range edges[0].registers {
		givesDivergent := func(in incoming) bool { return in.registers[i].divergent }
		result := p.newRegister(first.t, divergent || slices.ContainsFunc(edges, givesDivergent))
		if result.divergent { // LLVM gives the class, and nothing else says so if only phis read it
			p.setClass(result, p.vectorClass(result.t))
		}
		p.phi(result, i, edges...)
		joined.registers = append(joined.registers, result)
	}
	return joined
}

func (p *program) vectorClass(t dag.Type) string {
	switch {
	case t == dag.I1:
		return "vreg_1"
	case t.Bits() == 16 && p.chip.Has("real-true16"):
		return "vgpr_16"
	case t.Bits() <= 32:
		return "vgpr_32"
	case p.chip.Has("vgpr-align2"):
		return "vreg_64_align2"
	}
	return "vreg_64"
}

func (p *program) someTypes() []dag.Type {
	types := make([]dag.Type, 1+p.IntN(3))
	for i := range types {
		types[i] = pick(p.writer, p.types...)
	}
	return types
}

func (p *program) region(depth int) {
	p.straight()
	for range min(depth, 1) * p.IntN(3) {
		pick(p.writer, p.uniformIf, p.divergentIf, p.uniformLoop, p.divergentLoop)(depth - 1)
		p.straight()
	}
}

func (p *program) straight() {
	for range 1 + p.IntN(8) {
		if p.chance(15) {
			p.accessMemory()
			continue
		}
		v := p.compute(pick(p.writer, p.types...))
		if p.known = append(p.known, v); p.chance(25) {
			r := p.keep(v)
			r.writtenBy = p.chain
			p.live = append(p.live, r)
		}
	}
}

// arm writes a region whose values do not outlive it, apart from those that it gives to phis.
func (p *program) arm(block, depth int, types []dag.Type, next int) incoming {
	defer func(outer int) { p.live = p.live[:outer] }(len(p.live))
	p.start(block)
	p.region(depth)
	in := p.give(types)
	p.jump(next)
	return in
}

// having returns a value that is divergent, or one that is not.
func (p *program) having(t dag.Type, divergent bool) value {
	for range 8 {
		if v := p.input(t); v.divergent == divergent {
			return v
		}
	}
	return p.fresh(t, divergent)
}

func (p *program) condition(divergent bool) value {
	if v := p.input(dag.I1); v.divergent == divergent {
		return v
	}
	bits := p.op("and", dag.I32, p.having(dag.I32, divergent), word(5))
	return p.op("setcc", dag.I1, bits, word(0), p.conditionCode("seteq"))
}

func (p *program) uniformIf(depth int) {
	then, otherwise, end, types := p.newBlock(), p.newBlock(), p.newBlock(), p.someTypes()
	p.effect(p.named("brcond"), p.condition(false), p.label(otherwise))
	p.jump(then)
	first, second := p.arm(then, depth, types, end), p.arm(otherwise, depth, types, end)
	p.start(end)
	p.live = append(p.live, p.join(false, first, second).registers...)
}

// narrow writes a node that turns lanes off, and returns the register that holds those lanes.
func (p *program) narrow(op string, operand value, skip, next int) register {
	types := []dag.Type{p.maskType(), dag.Chain}
	mask := p.keepMask(p.emit("AMDGPUISD::"+op, types, operand.divergent, p.chain, operand, p.label(skip))[0])
	p.jump(next)
	return mask
}

func (p *program) divergentIf(depth int) {
	then, end, types := p.newBlock(), p.newBlock(), p.someTypes()
	skipped := p.give(types)
	mask := p.narrow("IF", p.condition(true), end, then)
	taken := p.arm(then, depth, types, end)
	p.start(end)
	joined := p.join(true, skipped, taken)
	if p.chance(50) {
		otherwise := p.newBlock()
		end = p.newBlock()
		mask = p.narrow("ELSE", p.read(mask), end, otherwise)
		taken = p.arm(otherwise, depth, types, end)
		p.start(end)
		joined = p.join(true, joined, taken)
	}
	p.effect(p.named("SI_END_CF"), p.read(mask))
	p.live = append(p.live, joined.registers...)
}

// latchEnd adds the last branches of a loop.
type latchEnd func(turns value, phis, next []register, header, exit int)

// loop writes a loop up to its last branches, which end writes. A uniform counter is the first
// value that goes round.
func (p *program) loop(depth int, first []register, end latchEnd) incoming {
	header, latch, exit := p.newBlock(), p.newBlock(), p.newBlock()
	entering := p.give(p.someTypes())
	fixed := 1 + len(first)
	entering.registers = slices.Concat([]register{p.keep(word(0))}, first, entering.registers)
	p.jump(header)

	p.start(header)
	var phis []register
	back := incoming{block: latch}
	for i, r := range entering.registers {
		phis = append(phis, p.newRegister(r.t, r.divergent || i >= fixed && p.chance(50)))
		back.registers = append(back.registers, p.newRegister(r.t, phis[i].divergent))
		if p.phi(phis[i], i, entering, back); phis[i].divergent {
			p.setClass(phis[i], p.vectorClass(r.t))
		}
	}
	outer := len(p.live)
	p.live = append(append(p.live, phis[0]), phis[fixed:]...)
	p.region(depth)
	p.jump(latch)

	p.start(latch)
	p.straight()
	turns := p.op("add", dag.I32, p.read(phis[0]), word(1))
	p.copyTo(back.registers[0].leaf(), turns)
	for _, r := range back.registers[fixed:] {
		p.copyTo(r.leaf(), p.having(r.t, r.divergent && p.chance(80)))
	}
	leaving := p.give(p.someTypes())
	end(turns, phis[1:], back.registers[1:], header, exit)
	p.live = p.live[:outer]
	p.start(exit)
	return leaving
}

func (p *program) uniformLoop(depth int) {
	leaving := p.loop(depth, nil, func(turns value, _, _ []register, header, exit int) {
		goesOn := p.op("setcc", dag.I1, turns, word(int64(1+p.IntN(3))), p.conditionCode("setult"))
		p.effect(p.named("brcond"), goesOn, p.label(header))
		p.jump(exit)
	})
	p.live = append(p.live, p.join(false, leaving).registers...)
}

func (p *program) divergentLoop(depth int) {
	var done register
	none := p.keepMask(number(p.maskType(), 0))
	leaving := p.loop(depth, []register{none}, func(turns value, phis, next []register, header, exit int) {
		limit := p.op("and", dag.I32, p.having(dag.I32, true), word(3))
		isDone := p.op("setcc", dag.I1, turns, limit, p.conditionCode("setugt"))
		mask := p.op("SI_IF_BREAK", p.maskType(), isDone, p.read(phis[0]))
		done = next[0]
		p.declareMask(phis[0])
		p.declareMask(done)
		p.copyTo(done.leaf(), mask)
		p.effect(p.named("AMDGPUISD::LOOP"), mask, p.label(header))
		p.jump(exit)
	})
	p.live = append(p.live, p.join(true, leaving).registers...)
	p.effect(p.named("SI_END_CF"), p.read(done))
}
