package synth

import (
	"fmt"
	"slices"

	"github.com/gcn-isel/gcn-isel/dag"
	"github.com/gcn-isel/gcn-isel/target/gcn/internal/chip"
)

// program writes a function whose control flow has the form that LLVM's structurizer gives.
type program struct {
	*writer
	types         []dag.Type
	block, blocks int
	globalBase    register
}

// Program makes a well-typed function, of types that are legal on the processor, with branches and
// loops nested up to the given depth. Its loops end after a few turns.
func Program(c *chip.Chip, seed uint64, depth int) string {
	p := &program{writer: newWriter(c, seed), types: []dag.Type{dag.I1, dag.I32, dag.I32, dag.I32, dag.I64, dag.F32, dag.F32, dag.F64, v2i32}}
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
	return p.text()
}

func (p *program) newBlock() int { p.blocks++; return p.blocks }

func (p *program) start(block int) {
	p.line("bb.%d:", block)
	p.block, p.chain, p.known = block, entry, nil
	for i := range p.live {
		p.live[i].writtenBy = value{}
	}
}

func label(block int) value { return leaf(dag.Chain, "BasicBlock:ch<%%bb.%d>", block) }

func (p *program) jump(block int) { p.effect("br", label(block)) }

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
	separator := "phi"
	p.body = fmt.Appendf(p.body, "  %%%d = ", result.number)
	for _, in := range edges {
		p.body, separator = fmt.Appendf(p.body, "%s %%%d, %%bb.%d", separator, in.registers[index].number, in.block), ","
	}
	p.line("")
}

// join writes the phis of a block. After a divergent branch all of them are divergent.
func (p *program) join(divergent bool, edges ...incoming) incoming {
	joined := incoming{block: p.block}
	for i, first := range edges[0].registers {
		result := p.newRegister(first.t, divergent || slices.ContainsFunc(edges, func(in incoming) bool { return in.registers[i].divergent }))
		if result.divergent { // LLVM gives the class, and nothing else says so if only phis read it
			p.declare("reg %%%d %s", result.number, p.vectorClass(result.t))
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
	return p.op("setcc", dag.I1, p.op("and", dag.I32, p.having(dag.I32, divergent), word(5)), word(0), leaf(dag.Chain, "seteq:ch"))
}

func (p *program) uniformIf(depth int) {
	then, otherwise, end, types := p.newBlock(), p.newBlock(), p.newBlock(), p.someTypes()
	p.effect("brcond", p.condition(false), label(otherwise))
	p.jump(then)
	first, second := p.arm(then, depth, types, end), p.arm(otherwise, depth, types, end)
	p.start(end)
	p.live = append(p.live, p.join(false, first, second).registers...)
}

// narrow writes a node that turns lanes off, and returns the register that holds those lanes.
func (p *program) narrow(op string, operand value, skip, next int) register {
	mask := p.keepMask(p.emit("AMDGPUISD::"+op, []dag.Type{p.maskType(), dag.Chain}, operand.divergent, p.chain, operand, label(skip))[0])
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
	p.effect("SI_END_CF", p.read(mask))
	p.live = append(p.live, joined.registers...)
}

// loop writes a loop up to its last branches, which end writes. A uniform counter is the first
// value that goes round.
func (p *program) loop(depth int, first []register, end func(turns value, phis, next []register, header, exit int)) incoming {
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
			p.declare("reg %%%d %s", phis[i].number, p.vectorClass(r.t))
		}
	}
	outer := len(p.live)
	p.live = append(append(p.live, phis[0]), phis[fixed:]...)
	p.region(depth)
	p.jump(latch)

	p.start(latch)
	p.straight()
	turns := p.op("add", dag.I32, p.read(phis[0]), word(1))
	p.effect("CopyToReg", back.registers[0].leaf(), turns)
	for _, r := range back.registers[fixed:] {
		p.effect("CopyToReg", r.leaf(), p.having(r.t, r.divergent && p.chance(80)))
	}
	leaving := p.give(p.someTypes())
	end(turns, phis[1:], back.registers[1:], header, exit)
	p.live = p.live[:outer]
	p.start(exit)
	return leaving
}

func (p *program) uniformLoop(depth int) {
	leaving := p.loop(depth, nil, func(turns value, _, _ []register, header, exit int) {
		p.effect("brcond", p.op("setcc", dag.I1, turns, word(int64(1+p.IntN(3))), leaf(dag.Chain, "setult:ch")), label(header))
		p.jump(exit)
	})
	p.live = append(p.live, p.join(false, leaving).registers...)
}

func (p *program) divergentLoop(depth int) {
	var done register
	leaving := p.loop(depth, []register{p.keepMask(number(p.maskType(), 0))}, func(turns value, phis, next []register, header, exit int) {
		limit := p.op("and", dag.I32, p.having(dag.I32, true), word(3))
		mask := p.op("SI_IF_BREAK", p.maskType(), p.op("setcc", dag.I1, turns, limit, leaf(dag.Chain, "setugt:ch")), p.read(phis[0]))
		done = next[0]
		p.declareMask(phis[0])
		p.declareMask(done)
		p.effect("CopyToReg", done.leaf(), mask)
		p.effect("AMDGPUISD::LOOP", mask, label(header))
		p.jump(exit)
	})
	p.live = append(p.live, p.join(true, leaving).registers...)
	p.effect("SI_END_CF", p.read(done))
}
