package allocate

import (
	"github.com/gcn-isel/gcn-isel/target/gcn/internal/backend/unit"
	"github.com/gcn-isel/gcn-isel/target/gcn/internal/isa"
)

// fitter tries one bundle in one place after another.
type fitter struct {
	// patches are the bits that the bundle would take from row 0 on.
	patches []patch
	// barred has the registers that a cell may not have, by the bars that hold for it.
	barred [numBars]isa.RegisterSet
	// No bar holds for the rows from plainStart up to plainEnd, in which most bundles lie.
	plainStart, plainEnd row
}

// patch is the bits that a bundle needs of one word of one row.
type patch struct {
	mask uint64
	word int32 // in rows.bits
	cell int16 // of the bundle, and so its distance from the first row
	bars bars
}

// bars says which registers are out of the question, beside the reserved ones.
type bars uint8

const (
	maySave      bars = 0
	savesNothing bars = 1 // the callee-saved ones that the function has not written yet
	crossesCall  bars = 2 // those that some call overwrites
	numBars           = 4
)

func (p *Pass) findBarred(kind isa.File) {
	for i, reserved := range &p.reserved {
		unsaved := p.calleeSaved[i] &^ p.written[i]
		p.barred[maySave][i] = reserved
		p.barred[savesNothing][i] = reserved | unsaved
		p.barred[crossesCall][i] = reserved | ^p.preserved[i]
		p.barred[crossesCall|savesNothing][i] = reserved | unsaved | ^p.preserved[i]
	}
	p.plainStart, p.plainEnd = 0, 0
	if f, first := &p.files[kind], unit.FirstOf[kind]; !p.hasCalls {
		start := p.reserved.NextAbsent(first)
		end := min(p.reserved.Next(start), p.calleeSaved.Next(start))
		p.plainStart, p.plainEnd = f.rowOf(int(start-first)), f.rowOf(int(end-first))
	}
}

// trace makes the patches those of a bundle.
func (p *Pass) trace(bundle *register) {
	patches, stride := p.patches[:0], p.calls.stride
	cells := p.allCells(bundle)
	for i := range cells {
		segments := p.segmentsOf(&cells[i])
		for j := range segments {
			at, last, mask, lastMask := segments[j].words()
			for ; at < last; at, mask = at+1, allPoints {
				patches = append(patches, patch{mask: mask, word: int32(i*stride + at), cell: int16(i)})
			}
			patches = append(patches, patch{mask: mask & lastMask, word: int32(i*stride + at), cell: int16(i)})
		}
	}
	p.patches = patches
	for i := 0; p.hasCalls && i < len(patches); i++ {
		if next := &patches[i]; p.calls.bits[int(next.word)-int(next.cell)*stride]&next.mask != 0 {
			next.bars = crossesCall
		}
	}
}

// tryLowest gives the traced bundle the lowest place that it fits.
func (p *Pass) tryLowest(bundle *register, bars bars) bool {
	f, step := &p.files[bundle.file], row(bundle.align)
	for at := row(0); ; at += step {
		// The first patch rules out nearly all the places that are not free.
		bits, mask, word := f.bits, p.patches[0].mask, uint(int(at)*f.stride+int(p.patches[0].word))
		for wordStep := uint(int(step) * f.stride); word < uint(len(bits)) && bits[word]&mask != 0; word += wordStep {
			at += step
		}
		if at+row(bundle.cells) > f.limit {
			return false
		}
		if p.try(bundle, at, bars) {
			return true
		}
		if at >= p.plainEnd {
			at = max(at, p.lastBarred(bundle, at, bars))
		}
	}
}

// lastBarred passes the run of registers, from a place on, that the first patch may not have. Those that
// hold spilled SGPRs make a long one.
func (p *Pass) lastBarred(bundle *register, at row, bars bars) row {
	f, first, patch := &p.files[bundle.file], unit.FirstOf[bundle.file], &p.patches[0]
	allowed := p.barred[patch.bars|bars].NextAbsent(first + f.wordOf(at+row(patch.cell)))
	return (f.rowOf(int(allowed-first)) - row(patch.cell) - 1) &^ row(bundle.align-1)
}

// try gives the traced bundle the rows from at on, if they are free whenever it is live.
func (p *Pass) try(bundle *register, at row, bars bars) bool {
	f, end := &p.files[bundle.file], at+row(bundle.cells)
	if end > f.limit && !p.isVCC(bundle, at) {
		return false
	}
	isPlain := at >= p.plainStart && end <= p.plainEnd
	if first := &p.patches[0]; !isPlain && p.isBarred(bundle.file, at, first, bars) {
		return false
	}
	f.reach(end)
	bits, patches := f.bits[int(at)*f.stride:], p.patches
	for i := range patches {
		if bits[patches[i].word]&patches[i].mask != 0 {
			patches[0], patches[i] = patches[i], patches[0] // it is likely to rule out the next place too
			return false
		}
	}
	if !isPlain && !p.claim(bundle.file, at, bars) {
		return false
	}
	for i := range patches {
		bits[patches[i].word] |= patches[i].mask
	}
	if bundle.row = at; end <= f.limit {
		f.used = max(f.used, end)
	}
	return true
}

func (p *Pass) isBarred(kind isa.File, at row, patch *patch, bars bars) bool {
	return p.barred[patch.bars|bars].Has(unit.FirstOf[kind] + p.files[kind].wordOf(at+row(patch.cell)))
}

// claim reports whether the traced bundle may have the registers from a row on, and notes those to be saved.
func (p *Pass) claim(kind isa.File, at row, bars bars) bool {
	f, first := &p.files[kind], unit.FirstOf[kind]
	for i := range p.patches {
		if p.isBarred(kind, at, &p.patches[i], bars) {
			p.patches[0], p.patches[i] = p.patches[i], p.patches[0]
			return false
		}
	}
	for i := range p.patches {
		if r := first + f.wordOf(at+row(p.patches[i].cell)); p.calleeSaved.Has(r) && !p.written.Has(r) {
			p.written.Add(r)
			p.findBarred(kind)
		}
	}
	return true
}

// isVCC reports whether a place is VCC, which lies beyond the limit, and the bundle can be there.
func (p *Pass) isVCC(bundle *register, at row) bool {
	isMask := bundle.file == isa.Scalars && int(bundle.cells) == p.u.Wave.VCC.NumWords()
	return isMask && at == row(isa.VCC) && !bundle.shunsVCC
}
