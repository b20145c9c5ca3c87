package allocate

import (
	"slices"

	"github.com/gcn-isel/gcn-isel/internal/machine"
	"github.com/gcn-isel/gcn-isel/target/gcn/internal/backend/borrow"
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
	arena  *borrow.Arena
}

func (t *rows) reset(points point, arena *borrow.Arena) {
	*t = rows{stride: int(points)/64 + 1, arena: arena}
}

// allPoints is a word of a row that is taken throughout.
const allPoints = ^uint64(0)

// words returns the first and the last word of a row that have bits for a segment. The masks have the bits
// of the first from the segment's start on, and those of the last up to its end.
func (s *segment) words() (first, last int, firstMask, lastMask uint64) {
	from, to := uint(s.start), uint(s.end-1)
	return int(from / 64), int(to / 64), allPoints << (from % 64), allPoints >> (63 - to%64)
}

// wordsOf returns a row's bits, or nil if it has not been touched.
func (t *rows) wordsOf(r row) []uint64 {
	if base := int(r) * t.stride; base < len(t.bits) {
		return t.bits[base : base+t.stride]
	}
	return nil
}

func (t *rows) isNeverTaken(r row) bool {
	return !slices.ContainsFunc(t.wordsOf(r), func(word uint64) bool { return word != 0 })
}

// reach gives memory to the rows before end.
func (t *rows) reach(end row) {
	if old, size := len(t.bits), int(end)*t.stride; size > old {
		t.bits = borrow.Extend(t.arena, t.bits, size-old)
		clear(t.bits[old:])
	}
}

func (t *rows) take(r row, s segment) {
	t.reach(r + 1)
	words := t.wordsOf(r)
	at, last, mask, lastMask := s.words()
	for ; at < last; at, mask = at+1, allPoints {
		words[at] |= mask
	}
	if at == last {
		words[at] |= mask & lastMask
	}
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
	return machine.PhysReg(uint(r) << f.cellShift / machine.UnitsPerWord)
}

func (p *Pass) resetFiles(points point) {
	for i := range p.files {
		p.files[i].reset(points, p.arena)
		p.files[i].used = 0
	}
	p.calls.reset(points, p.arena)
	p.points, p.hasCalls, p.written = points, false, isa.RegisterSet{}
	// These would be refused anyway, but are the first that every scalar tries.
	for r := isa.SGPR0; p.reserved.Has(r); r++ {
		p.files[isa.Scalars].take(row(r), segment{end: points})
	}
}

// takeFixed marks a physical register as taken for a time, if bundles could have it.
func (p *Pass) takeFixed(r machine.PhysReg, start, end point) {
	if r >= isa.TTMP0 && r < isa.VGPR0 || p.reserved.Has(r) {
		return
	}
	kind := p.u.FileOf(r.Words(1))
	f, n := &p.files[kind], int(r-unit.FirstOf[kind])
	for at := f.rowOf(n); at < f.rowOf(n+1); at++ {
		f.take(at, segment{start: start, end: end})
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
	p.calls.take(0, segment{start: reading + 1, end: reading + 2})
	// A callee of another convention may overwrite what this function must preserve.
	for i, word := range u.CalleeSaved() {
		p.written[i] |= word &^ preserved[i]
	}
}
