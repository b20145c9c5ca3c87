package allocate

import (
	"github.com/gcn-isel/gcn-isel/internal/machine"
	"github.com/gcn-isel/gcn-isel/target/gcn/internal/backend/borrow"
	"github.com/gcn-isel/gcn-isel/target/gcn/internal/backend/unit"
	"github.com/gcn-isel/gcn-isel/target/gcn/internal/isa"
)

// coalescer joins registers into bundles. A bundle is as wide as its widest member, which is its
// root, and the others lie within that at fixed offsets.
type coalescer struct {
	copies []copyOf
	// hints would save no instruction, so they are not worth a bundle.
	hints      []copyOf
	affinities []affinity
}

// copyOf is two operands that would best be the same register.
type copyOf struct {
	to, from machine.Operand
	depth    uint8
	isJoined bool
}

// affinity is a place that a bundle would like: offset cells from another's first row, or from
// row 0 if there is no other.
type affinity struct {
	other    machine.Reg
	offset   row
	previous int32
}

// noteCopy lists a copy within one file. It returns the first of the cells whose values it passes on, if it does.
func (p *Pass) noteCopy(to, from *machine.Operand) (source cellID) {
	u := p.u
	if to.Kind != machine.Virtual && from.Kind != machine.Virtual || u.FileOf(*to) != u.FileOf(*from) ||
		u.UnitsOf(*to) != u.UnitsOf(*from) {
		return noCell
	}
	p.copies = append(p.copies, copyOf{to: *to, from: *from, depth: p.blocks[p.block].depth})
	if from.Kind != machine.Virtual {
		return noCell
	}
	r := &p.regs[from.Reg()]
	if (to.Offset|from.Offset)&(1<<r.cellShift-1) != 0 { // their cells do not line up
		return noCell
	}
	source, _ = r.cellsOf(from.Part)
	return source
}

// noteHint asks for a result in an input's register. For the addend of a multiply-add, that has a
// shorter encoding.
func (p *Pass) noteHint(result, input *machine.Operand) {
	areVirtual := result.Kind == machine.Virtual && input.Kind == machine.Virtual
	if areVirtual && p.regs[result.Reg()].file == p.regs[input.Reg()].file {
		p.hints = append(p.hints, copyOf{to: *result, from: *input})
	}
}

// noteInPlace lets a tuple that is computed word by word from another take its place, where
// registers are short. Anywhere else it would need room beside the words that are still to be read.
func (p *Pass) noteInPlace(operands []machine.Operand) {
	for i := 1; i < len(operands); i++ {
		if o := &operands[i]; o.Size != 0 && !o.IsResult() && operands[0].IsResult() {
			p.noteHint(&operands[0], o)
		}
	}
}

// noteVCC sees whether a scalar operand would have a shorter encoding in VCC, or cannot be there.
func (p *Pass) noteVCC(r *register, info *isa.Info, operand int) {
	if operand >= len(info.Operands) {
		return
	}
	if declared := &info.Operands[operand]; !p.u.ISA.Class(declared.Scalar).MayBeVCC {
		r.shunsVCC = true
	} else if info.Short != 0 && declared.Takes == isa.TakesSGPR {
		r.likesVCC = true
	}
}

// find returns the root of a register's bundle, and the register's offset from it in cells.
func (p *Pass) find(r machine.Reg) (root machine.Reg, offset int) {
	for {
		at := &p.regs[r]
		if at.parent == machine.NoReg {
			return r, offset
		}
		if parent := &p.regs[at.parent]; parent.parent != machine.NoReg {
			at.parent, at.offset = parent.parent, at.offset+parent.offset
		}
		r, offset = at.parent, offset+int(at.offset)
	}
}

// place returns the bundle of a virtual operand, and the offset of its first cell there.
func (p *Pass) place(o *machine.Operand) (root machine.Reg, offset int) {
	root, offset = p.find(o.Reg())
	return root, offset + int(o.Offset>>p.regs[root].cellShift)
}

// coalesce takes the copies of the innermost loops first. What it cannot join is left as affinities.
func (p *Pass) coalesce() {
	var deepest uint8
	for i := range p.copies {
		deepest = max(deepest, p.copies[i].depth)
	}
	for depth := int(deepest); depth >= 0; depth-- {
		for i := range p.copies {
			c := &p.copies[i]
			if int(c.depth) == depth && c.to.Kind == machine.Virtual && c.from.Kind == machine.Virtual {
				c.isJoined = p.join(&c.to, &c.from)
			}
		}
	}
	for i := 0; p.hasRuns && i < len(p.cells); i++ {
		p.mergeRuns(&p.cells[i])
	}
	// The last affinity is tried first, so the mere hints go in before the copies.
	p.affinities = borrow.Room[affinity](p.arena, 2*(len(p.hints)+len(p.copies)))
	for _, wishes := range [...][]copyOf{p.hints, p.copies} {
		for i := range wishes {
			if c := &wishes[i]; !c.isJoined {
				p.attract(&c.to, &c.from)
			}
		}
	}
}

// join makes one bundle of those of two operands, with both in one place, and reports whether it could.
func (p *Pass) join(x, y *machine.Operand) bool {
	outerRoot, outerOffset := p.place(x)
	innerRoot, innerOffset := p.place(y)
	if p.regs[outerRoot].cells < p.regs[innerRoot].cells {
		outerRoot, outerOffset, innerRoot, innerOffset = innerRoot, innerOffset, outerRoot, outerOffset
	}
	outer, inner, offset := &p.regs[outerRoot], &p.regs[innerRoot], int16(outerOffset-innerOffset)
	const mustAgree = isWholeWave | isTemporary
	if outer == inner || (outer.traits^inner.traits)&mustAgree != 0 {
		return false
	}
	if p.keepsWidths && inner.crosses && inner.file == isa.Vectors && inner.cells < outer.cells {
		return false
	}
	if offset < 0 || offset+inner.cells > outer.cells || offset%inner.align != 0 {
		return false
	}
	outerFirst := outer.firstCell + cellID(offset)
	for i := range cellID(inner.cells) {
		if p.conflict(outerFirst+i, inner.firstCell+i) {
			return false
		}
	}
	for i := range cellID(inner.cells) {
		p.unite(outerFirst+i, inner.firstCell+i)
	}
	inner.parent, inner.offset = outerRoot, offset
	outer.align = max(outer.align, inner.align)
	outer.isLive = outer.isLive || inner.isLive
	outer.hasMembers = true
	outer.crosses = outer.crosses || inner.crosses
	outer.likesVCC = outer.likesVCC || inner.likesVCC
	outer.shunsVCC = outer.shunsVCC || inner.shunsVCC
	return true
}

// attract makes the bundles of two operands like the places that put both in one register.
func (p *Pass) attract(x, y *machine.Operand) {
	if x.Kind != machine.Virtual {
		x, y = y, x
	}
	root, offset := p.place(x)
	bundle := &p.regs[root]
	if y.Kind != machine.Virtual {
		units := int(y.PhysReg()-unit.FirstOf[bundle.file])*machine.UnitsPerWord + int(y.Offset)
		p.addAffinity(bundle, machine.NoReg, units>>bundle.cellShift-offset)
		bundle.likesFixed = true
	} else if other, otherOffset := p.place(y); other != root {
		p.addAffinity(bundle, other, otherOffset-offset)
		p.addAffinity(&p.regs[other], root, offset-otherOffset)
	}
}

func (p *Pass) addAffinity(bundle *register, other machine.Reg, offset int) {
	p.affinities = append(p.affinities, affinity{other, row(offset), bundle.affinities})
	bundle.affinities = int32(len(p.affinities))
}
