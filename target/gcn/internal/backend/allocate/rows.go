package allocate

import (
	"slices"

	"github.com/gcn-isel/gcn-isel/internal/machine"
	"github.com/gcn-isel/gcn-isel/target/gcn/internal/backend/unit"
	"github.com/gcn-isel/gcn-isel/target/gcn/internal/isa"
)

// row numbers the cells of a register file.
type row int32

const noRow row = -1

// rows has a bit for each row and point, which says that the row is taken then. Rows past the last
// that has been touched are free, and take no memory.
type rows struct {
	stride int // words in a row
	bits   []uint64
}

func (t *rows) reset(points point) { t.stride, t.bits = int(points)/64+1, t.bits[:0] }

// span returns the words that hold the bits from start to before end, with masks for the first and the last.
func span(start, end point) (first, last int, firstMask, lastMask uint64) {
	return int(start >> 6), int((end - 1) >> 6), ^uint64(0) << (start & 63), ^uint64(0) >> (63 - (end-1)&63)
}

func (t *rows) isFree(r row, start, end point) bool {
	base := int(r) * t.stride
	if base >= len(t.bits) {
		return true
	}
	first, last, firstMask, lastMask := span(start, end)
	words := t.bits[base+first : base+last+1]
	if len(words) == 1 {
		return words[0]&firstMask&lastMask == 0
	}
	if words[0]&firstMask|words[len(words)-1]&lastMask != 0 {
		return false
	}
	for _, word := range words[1 : len(words)-1] {
		if word != 0 {
			return false
		}
	}
	return true
}

func (t *rows) take(r row, start, end point) {
	base := int(r) * t.stride
	if old, size := len(t.bits), base+t.stride; size > old {
		t.bits = slices.Grow(t.bits, size-old)[:size]
		clear(t.bits[old:])
	}
	first, last, firstMask, lastMask := span(start, end)
	words := t.bits[base+first : base+last+1]
	if len(words) == 1 {
		words[0] |= firstMask & lastMask
		return
	}
	words[0] |= firstMask
	for i := 1; i < len(words)-1; i++ {
		words[i] = ^uint64(0)
	}
	words[len(words)-1] |= lastMask
}

// file is one file of physical registers.
type file struct {
	rows
	cellShift uint8 // a cell has 1<<cellShift units
	limit     row   // no bundle reaches this row
	used      row   // one more than the highest row that a bundle has
}

// rowOf returns the first row of the file's nth register.
func (f *file) rowOf(n int) row { return row(n * machine.UnitsPerWord >> f.cellShift) }

// wordOf returns the number within the file of the register that a row lies in.
func (f *file) wordOf(r row) machine.PhysReg {
	return machine.PhysReg(r << f.cellShift / machine.UnitsPerWord)
}

func (p *Pass) resetFiles(points point) {
	for i := range p.files {
		p.files[i].reset(points)
		p.files[i].used = 0
	}
	p.calls.reset(points)
	p.points, p.hasCalls, p.written = points, false, unit.RegisterSet{}
}

// takeFixed marks a physical register as taken for a time, if bundles could have it.
func (p *Pass) takeFixed(r machine.PhysReg, start, end point) {
	if r >= isa.TTMP0 && r < isa.VGPR0 || p.reserved.Has(r) {
		return
	}
	kind := p.u.FileOf(r.Words(1))
	f, n := &p.files[kind], int(r-unit.FirstOf[kind])
	for at := f.rowOf(n); at < f.rowOf(n+1); at++ {
		f.take(at, start, end)
	}
}

// readFixed keeps a physical register from its last write, or from the function's entry, until now.
func (p *Pass) readFixed(o machine.Operand, at point) {
	for r := o.PhysReg(); r < o.PhysReg()+machine.PhysReg(o.NumWords()); r++ {
		p.takeFixed(r, p.lastWrite[r], at+1)
		p.lastWrite[r] = at
	}
}

func (p *Pass) writeFixed(o machine.Operand, reading point) {
	for r := o.PhysReg(); r < o.PhysReg()+machine.PhysReg(o.NumWords()); r++ {
		p.takeFixed(r, reading+1, reading+2)
		p.lastWrite[r] = reading + 1
		p.written.Add(r)
	}
}

// noteCall marks the point at which a call overwrites the registers that its mask does not preserve.
func (p *Pass) noteCall(mask machine.Operand, reading point) {
	u := p.u
	preserved := u.Preserved(u.Symbols[mask.Value].Name)
	if !p.hasCalls {
		p.hasCalls, p.preserved = true, preserved
	}
	p.preserved.Intersect(&preserved)
	p.calls.take(0, reading+1, reading+2)
	// A callee of another convention may overwrite what this function must preserve.
	for i, word := range u.CalleeSaved() {
		p.written[i] |= word &^ preserved[i]
	}
}
