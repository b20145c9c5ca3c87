package allocate

import (
	"github.com/gcn-isel/gcn-isel/internal/machine"
	"github.com/gcn-isel/gcn-isel/target/gcn/internal/backend/unit"
	"github.com/gcn-isel/gcn-isel/target/gcn/internal/isa"
)

// coalescer joins registers into bundles. A bundle is as wide as its widest member, which is its
// root, and the others lie within that at fixed offsets.
type coalescer struct {
	copies     []copyOf
	affinities []affinity
	// keepsWidths stops a VGPR that is live across blocks from joining a wider one.
	keepsWidths bool
}

// copyOf is two operands that would best be the same register.
type copyOf struct {
	to, from machine.Operand
	depth    uint8
	// isHint says that no instruction is saved, so that it is not worth a bundle.
	isHint bool
}

// affinity is a place that a bundle would like: offset cells from another's first row, or from
// row 0 if there is no other.
type affinity struct {
	other    machine.Reg
	offset   row
	previous int32
}

// noteCopy lists a copy within one file, and returns the cells whose values it passes on.
func (p *Pass) noteCopy(to, from machine.Operand) (sources []cell) {
	if p.u.FileOf(to) != p.u.FileOf(from) || to.Kind != machine.Virtual && from.Kind != machine.Virtual {
		return nil
	}
	if p.u.UnitsOf(to) != p.u.UnitsOf(from) {
		return nil
	}
	p.copies = append(p.copies, copyOf{to: to, from: from, depth: p.blocks[p.block].depth})
	if from.Kind != machine.Virtual {
		return nil
	}
	return p.cellsOf(from)
}

// noteAccumulation asks for a multiply-add's result in its addend's register, which has a shorter encoding.
func (p *Pass) noteAccumulation(result, addend machine.Operand) {
	if result.Kind == machine.Virtual && addend.Kind == machine.Virtual && p.u.FileOf(result) == p.u.FileOf(addend) {
		p.copies = append(p.copies, copyOf{to: result, from: addend, isHint: true})
	}
}

// noteVCC sees whether a scalar operand would have a shorter encoding in VCC, or cannot be there.
func (p *Pass) noteVCC(info *isa.Info, at int, o machine.Operand) {
	r := &p.regs[o.Reg()]
	if at >= int(info.Stored) {
		return
	}
	declared := &info.Operands[at]
	if !p.u.ISA.Class(declared.Scalar).MayBeVCC {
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
func (p *Pass) place(o machine.Operand) (root machine.Reg, offset int) {
	root, offset = p.find(o.Reg())
	return root, offset + int(o.Offset>>p.files[p.regs[root].file].cellShift)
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
			if int(c.depth) == depth && !c.isHint && c.to.Kind == machine.Virtual && c.from.Kind == machine.Virtual {
				p.join(c.to, c.from)
			}
		}
	}
	// The last affinity is tried first, so the mere hints go in before the copies.
	p.affinities = p.affinities[:0]
	for _, hints := range [...]bool{true, false} {
		for i := range p.copies {
			if c := &p.copies[i]; c.isHint == hints {
				p.addAffinity(c.to, c.from)
				p.addAffinity(c.from, c.to)
			}
		}
	}
}

func (p *Pass) join(x, y machine.Operand) {
	outerRoot, outerOffset := p.place(x)
	innerRoot, innerOffset := p.place(y)
	if p.regs[outerRoot].cells < p.regs[innerRoot].cells {
		outerRoot, outerOffset, innerRoot, innerOffset = innerRoot, innerOffset, outerRoot, outerOffset
	}
	outer, inner, offset := &p.regs[outerRoot], &p.regs[innerRoot], int16(outerOffset-innerOffset)
	const mustAgree = isWholeWave | isTemporary
	if outer == inner || (p.traits[outerRoot]^p.traits[innerRoot])&mustAgree != 0 {
		return
	}
	if p.keepsWidths && inner.crosses && inner.file == isa.Vectors && inner.cells < outer.cells {
		return
	}
	if offset < 0 || offset+inner.cells > outer.cells || offset%inner.align != 0 {
		return
	}
	outerCells, innerCells := p.cells[outer.firstCell+cellID(offset):], p.cells[inner.firstCell:][:inner.cells]
	for i := range innerCells {
		if conflict(p.segmentsOf(&outerCells[i]), p.segmentsOf(&innerCells[i])) {
			return
		}
	}
	for i := range innerCells {
		p.unite(&outerCells[i], &innerCells[i])
	}
	inner.parent, inner.offset = outerRoot, offset
	outer.align = max(outer.align, inner.align)
	outer.weight += inner.weight
	outer.hasMembers = true
	outer.crosses = outer.crosses || inner.crosses
	outer.likesVCC = outer.likesVCC || inner.likesVCC
	outer.shunsVCC = outer.shunsVCC || inner.shunsVCC
}

// addAffinity makes the bundle of one operand like the place that puts it where another is.
func (p *Pass) addAffinity(of, to machine.Operand) {
	if of.Kind != machine.Virtual {
		return
	}
	root, offset := p.place(of)
	bundle := &p.regs[root]
	liked := affinity{previous: bundle.affinities}
	if to.Kind == machine.Virtual {
		other, otherOffset := p.place(to)
		if other == root {
			return
		}
		liked.other, liked.offset = other, row(otherOffset-offset)
	} else {
		units := int(to.PhysReg()-unit.FirstOf[bundle.file])*machine.UnitsPerWord + int(to.Offset)
		liked.offset = row(units>>p.files[bundle.file].cellShift - offset)
		bundle.likesFixed = true
	}
	p.affinities = append(p.affinities, liked)
	bundle.affinities = int32(len(p.affinities))
}
