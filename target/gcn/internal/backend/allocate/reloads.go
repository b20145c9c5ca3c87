package allocate

import (
	"cmp"
	"slices"

	"github.com/gcn-isel/gcn-isel/internal/machine"
	"github.com/gcn-isel/gcn-isel/target/gcn/internal/backend/borrow"
	"github.com/gcn-isel/gcn-isel/target/gcn/internal/isa"
)

// advancer puts the VGPRs that are left over to use, once all bundles have their rows. A reload stands right
// before its reader, which then waits for memory. Where some row is free for longer, the reload's temporary
// moves there and is filled earlier: from a register that has the value, or else by the same load.
type advancer struct {
	// slots says, by offset in the frame, what is known of each word since the active lanes last changed.
	slots map[int32]slotWord
	// floor is the first instruction after that change.
	floor instrIndex
	// early are the instructions that go before others, in place of those that are dropped.
	early   []earlyInstr
	dropped []bool // by instrIndex
}

// instrIndex is an index into Function.Instrs.
type instrIndex int32

// slotWord is what is known of one word of a spill slot.
type slotWord struct {
	stored instrIndex      // the instruction after the last store to it
	holder machine.Operand // a register that has the word, if it is a Virtual one
	reader instrIndex      // the last instruction at which it is sure to have it
}

// earlyInstr is a load, or else a copy.
type earlyInstr struct {
	before   instrIndex
	load     machine.Instr
	to, from machine.Operand
}

// The most instructions over which a row is held for one reload: to save the load, and to start it early.
const (
	mostKept  = 256
	mostAhead = 64
)

func (p *Pass) advanceReloads() {
	u, vectors := p.u, &p.files[isa.Vectors]
	vectors.limit = vectors.used // more might cost a wave
	p.slots, p.early = map[int32]slotWord{}, p.early[:0]
	p.dropped = borrow.Zeros[bool](p.arena, len(u.Instrs))
	for b := range u.NumBlocks() {
		p.block = b
		p.planBlock(u.Blocks[b].Body)
	}
	p.writeAdvanced()
}

func (p *Pass) planBlock(body machine.Span[machine.Instr]) {
	p.forgetSlots(instrIndex(body.Start))
	for at := instrIndex(body.Start); at < instrIndex(body.End); at++ {
		in := &p.u.Instrs[at]
		info := p.u.Info(in)
		access, isPlain := p.accessOf(in)
		switch isStore := in.Flags&machine.Spill != 0 && info.Is(isa.MayStore); {
		case isPlain && isStore:
			p.noteStore(access, at)
		case isPlain:
			r := p.reloadAt(at, instrIndex(body.End))
			p.plan(r)
			at = r.end - 1
		case isStore || p.u.WritesExec(in, info) || info.Is(isa.Call):
			p.forgetSlots(at + 1)
		}
	}
}

func (p *Pass) forgetSlots(floor instrIndex) {
	if p.floor = floor; len(p.slots) > 0 {
		p.slots = map[int32]slotWord{} // to clear a map takes as long as it was ever large
	}
}

// slotAccess is a load or a store of whole words of a VGPR, at a constant place in the frame.
type slotAccess struct {
	data   machine.Operand
	offset int32
}

func (p *Pass) accessOf(in *machine.Instr) (access slotAccess, ok bool) {
	info := p.u.Info(in)
	if in.Flags&machine.Spill == 0 || !info.Has(isa.Offset) || info.Has(isa.VAddr) {
		return access, false
	}
	operands := p.u.OperandsOf(in)
	data := operands[0]
	if !data.IsResult() {
		data = operands[info.Slot[isa.Data]]
	}
	isWords := (int(data.Offset)|p.u.UnitsOf(data))%machine.UnitsPerWord == 0
	return slotAccess{data.As(machine.Input), operands[info.Slot[isa.Offset]].Value},
		isWords && p.u.FileOf(data) == isa.Vectors
}

// readingOf returns the point at which an instruction of the current block reads.
func (p *Pass) readingOf(at instrIndex) point { return 2 * (point(at) + point(p.block) + 1) }

func (p *Pass) noteStore(store slotAccess, at instrIndex) {
	for word := range p.u.WordsOf(store.data) {
		p.slots[store.offsetOf(word)] = slotWord{at + 1, store.data.Word(word), at}
	}
}

func (a slotAccess) offsetOf(word int) int32 { return a.offset + int32(word*machine.WordBytes) }

// reload is a run of loads that bring neighbouring words to one register.
type reload struct {
	slotAccess // of the first
	first, end instrIndex
	words      int
}

func (p *Pass) reloadAt(first, end instrIndex) reload {
	r := reload{first: first, end: first}
	r.slotAccess, _ = p.accessOf(&p.u.Instrs[first])
	for ; r.end < end && p.u.Info(&p.u.Instrs[r.end]).Is(isa.MayLoad); r.end++ {
		next, ok := p.accessOf(&p.u.Instrs[r.end])
		if !ok || next.data.Reg() != r.data.Reg() || next.offset != r.offsetOf(r.words) {
			break
		}
		r.words += p.u.WordsOf(next.data)
	}
	return r
}

// plan fills a temporary as early as it can, if the reload gives it all its words.
func (p *Pass) plan(r reload) {
	whole, bundle := r.data.Reg().Operand(), &p.regs[r.data.Reg()]
	isAlone := bundle.parent == machine.NoReg && !bundle.hasMembers
	if !isAlone || bundle.traits&(isTemporary|isWholeWave) != isTemporary || r.words != p.u.WordsOf(whole) {
		return
	}
	p.release(bundle)
	if p.copyInstead(r, bundle) || p.loadAhead(r, bundle) {
		for at := r.first; at < r.end; at++ {
			p.dropped[at] = true
		}
	} else {
		p.startAt(bundle, p.readingOf(r.first)+1)
		p.try(bundle, bundle.row, maySave)
	}
	if reader, ok := p.lastReader(bundle); ok {
		for word := range r.words {
			at := r.offsetOf(word)
			p.slots[at] = slotWord{p.slots[at].stored, whole.Word(word), reader}
		}
	}
}

// lastReader returns the last instruction to read a temporary, if all of it keeps its first value until then.
func (p *Pass) lastReader(bundle *register) (reader instrIndex, ok bool) {
	cells := p.allCells(bundle)
	end := p.segmentsOf(&cells[0])[0].end
	for i := range cells {
		if segments := p.segmentsOf(&cells[i]); len(segments) > 1 || segments[0].end != end {
			return 0, false
		}
	}
	reader = instrIndex((end - p.readingOf(0)) / 2)
	return reader, end == p.readingOf(reader)+1
}

// copyInstead fills a temporary from the registers that last had its words, if a row is free from then on.
func (p *Pass) copyInstead(r reload, bundle *register) bool {
	f, earliest := &p.files[isa.Vectors], r.first
	home, isInPlace := noRow, true
	for word := range r.words {
		known := p.slots[r.offsetOf(word)]
		if known.holder.Kind != machine.Virtual || r.first-known.reader > mostKept {
			return false
		}
		root, offset := p.place(&known.holder)
		start := p.regs[root].row + row(offset) - f.rowOf(word)
		isInPlace = isInPlace && known.reader < r.first && (word == 0 || start == home)
		home, earliest = start, min(earliest, known.reader)
	}
	// In the holders' own rows the copies come to nothing.
	p.startAt(bundle, p.readingOf(earliest)+1)
	if !isInPlace || home < 0 || home%row(bundle.align) != 0 || !p.try(bundle, home, savesNothing) {
		if p.startAt(bundle, p.readingOf(earliest)); !p.tryLowest(bundle, savesNothing) {
			return false
		}
	}
	for word := range r.words {
		known := p.slots[r.offsetOf(word)]
		to := r.data.Reg().Operand().Word(word)
		p.early = append(p.early, earlyInstr{before: min(known.reader, r.first), to: to, from: known.holder})
	}
	return true
}

// loadAhead starts a reload as early as a row is free.
func (p *Pass) loadAhead(r reload, bundle *register) bool {
	floor := p.floor
	for word := range r.words {
		floor = max(floor, p.slots[r.offsetOf(word)].stored)
	}
	for ahead := min(mostAhead, r.first-floor); ahead > 0; ahead = ahead * 2 / 3 {
		if p.startAt(bundle, p.readingOf(r.first-ahead)); !p.tryLowest(bundle, savesNothing) {
			continue
		}
		for _, load := range p.u.Instrs[r.first:r.end] {
			p.early = append(p.early, earlyInstr{before: r.first - ahead, load: load})
		}
		return true
	}
	return false
}

// release frees the rows of a bundle.
func (p *Pass) release(bundle *register) {
	p.trace(bundle)
	f := &p.files[bundle.file]
	for _, patch := range p.patches {
		f.bits[int(bundle.row)*f.stride+int(patch.word)] &^= patch.mask
	}
}

// startAt makes a temporary live from a point on, and traces it.
func (p *Pass) startAt(bundle *register, start point) {
	cells := p.allCells(bundle)
	for i := range cells {
		p.segmentsOf(&cells[i])[0].start = start
	}
	p.trace(bundle)
}

func (p *Pass) writeAdvanced() {
	u, early := p.u, p.early
	slices.SortStableFunc(early, func(x, y earlyInstr) int { return cmp.Compare(x.before, y.before) })
	p.w = u.Write()
	for b := range u.NumBlocks() {
		at := instrIndex(u.Blocks[b].Body.Start)
		_, body := p.w.Begin(b)
		for _, in := range body {
			for p.w.Node = in.Node; len(early) > 0 && early[0].before == at; early = early[1:] {
				if early[0].to.Kind == machine.Virtual {
					p.w.Copy(early[0].to, early[0].from)
				} else {
					p.w.Keep(early[0].load)
				}
			}
			if !p.dropped[at] {
				p.w.Keep(in)
			}
			at++
		}
		p.w.End()
	}
	p.w.Finish()
}
