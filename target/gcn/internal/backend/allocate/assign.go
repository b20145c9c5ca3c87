package allocate

import (
	"math/bits"

	"github.com/gcn-isel/gcn-isel/internal/machine"
	"github.com/gcn-isel/gcn-isel/target/gcn/internal/backend/unit"
	"github.com/gcn-isel/gcn-isel/target/gcn/internal/isa"
	"github.com/gcn-isel/gcn-isel/target/gcn/internal/occupancy"
)

// assigner gives rows to bundles.
type assigner struct {
	points point
	queues [isa.NumFiles][numRanks][]machine.Reg
	failed []machine.Reg
	// goesByStart ranks all bundles alike. It packs spilled code tighter, but may leave a temporary
	// without a register, so it is only the first try after each spill.
	goesByStart bool

	calls     rows // one row, with the points at which calls are made
	hasCalls  bool
	preserved isa.RegisterSet // by every call
	// calleeSaved are the registers that cost a save and a restore.
	calleeSaved isa.RegisterSet
}

// rank is a bundle's turn. Within a rank bundles go in the order in which they start, which for
// those of one cell and one segment takes the fewest rows that there can be.
type rank int

const (
	wholeWaveRank rank = iota
	temporaryRank
	// From here wide bundles go before narrow ones, and of one width those with gaps go first.
	widestRank
	widthClasses      = 7
	numRanks     rank = widestRank + 2*widthClasses
)

// assignAll gives rows to every bundle, or returns the first file in which some did not fit.
func (p *Pass) assignAll() (full isa.File, ok bool) {
	u := p.u
	p.fillQueues()
	p.calleeSaved = u.CalleeSaved()
	u.Frame.WholeWave = isa.RegisterSet{}
	if !p.assignFile(isa.Scalars, min(u.Limits.SGPRs, isa.MaxSGPRs)) {
		return isa.Scalars, false
	}
	p.reserveLanes(u.Frame.SpilledLanes + p.countSavedScalars())

	vectors := u.Limits.VGPRs
	accumulators := vectors
	if u.SharesVectorFile {
		accumulators /= 2
	}
	if !p.assignFile(isa.Accumulators, min(accumulators, isa.MaxVGPRs)) {
		return isa.Accumulators, false
	}
	if used := int(p.files[isa.Accumulators].used); used > 0 && u.SharesVectorFile {
		vectors = occupancy.VGPRsBeside(used, vectors)
	} else if used > 0 && u.Frame.SpareVGPR == unit.None {
		u.Frame.SpareVGPR = p.reserveVGPR(false)
	}
	for _, r := range u.Frame.Lanes {
		u.Frame.WholeWave.Add(r)
	}
	return isa.Vectors, p.assignFile(isa.Vectors, min(vectors, isa.MaxVGPRs))
}

func (p *Pass) countSavedScalars() (n int) {
	for r := range p.written.All() {
		if isa.IsScalar(r) && p.calleeSaved.Has(r) {
			n++
		}
	}
	if p.u.Frame.Base == unit.FramePointer {
		n++
	}
	return n
}

// reserveLanes sets aside enough VGPRs to hold a number of SGPRs.
func (p *Pass) reserveLanes(n int) {
	for frame := &p.u.Frame; len(frame.Lanes)*p.u.Wave.Lanes < n && !p.u.Failed(); {
		frame.Lanes = append(frame.Lanes, p.reserveVGPR(p.hasCalls))
	}
}

// reserveVGPR sets aside a VGPR for the whole function.
func (p *Pass) reserveVGPR(mustSurviveCalls bool) machine.PhysReg {
	vectors := &p.files[isa.Vectors]
	for n := range min(p.u.Limits.VGPRs, isa.MaxVGPRs) {
		r := isa.VGPR0 + machine.PhysReg(n)
		isUnused := !p.reserved.Has(r) && vectors.isNeverTaken(vectors.rowOf(n))
		if isUnused && (!mustSurviveCalls || p.preserved.Has(r)) {
			p.reserved.Add(r)
			p.written.Add(r)
			return r
		}
	}
	p.failFor(isa.Vectors)
	return isa.VGPR0
}

func (p *Pass) failFor(kind isa.File) {
	limit, name := p.u.Limits.VGPRs, "VGPRs"
	if kind == isa.Scalars {
		limit, name = p.u.Limits.SGPRs, "SGPRs"
	}
	p.u.Fail(nil, "it needs more than the %d %s that its attributes allow, even with spills", limit, name)
}

func (p *Pass) fillQueues() {
	for kind := range p.queues {
		for turn := range p.queues[kind] {
			p.queues[kind][turn] = p.queues[kind][turn][:0]
		}
	}
	for _, r := range p.order {
		root, _ := p.find(r)
		if bundle := &p.regs[root]; !bundle.isQueued && p.isEverLive(bundle) {
			bundle.isQueued = true
			queue := &p.queues[bundle.file][p.rankOf(root)]
			*queue = append(*queue, root)
		}
	}
}

func (p *Pass) isEverLive(bundle *register) bool {
	_, of := p.firstSegment(bundle)
	return of != noRow
}

func (p *Pass) rankOf(root machine.Reg) rank {
	bundle := &p.regs[root]
	switch {
	case p.traits[root]&isWholeWave != 0:
		return wholeWaveRank
	case p.goesByStart:
		return widestRank
	case p.traits[root]&isTemporary != 0:
		return temporaryRank
	}
	turn := widestRank + 2*rank(widthClasses-1-bits.Len16(uint16(bundle.cells-1)))
	if !bundle.crosses {
		turn++
	}
	return turn
}

func (p *Pass) assignFile(kind isa.File, words int) bool {
	f := &p.files[kind]
	f.limit, p.failed = f.rowOf(words), p.failed[:0]
	queues := &p.queues[kind]
	p.assignWholeWave(kind, queues[wholeWaveRank])
	for _, queue := range queues[temporaryRank:] {
		for _, root := range queue {
			if p.regs[root].likesFixed {
				p.tryAffinities(root, true)
			}
		}
	}
	for _, queue := range queues[temporaryRank:] {
		for _, root := range queue {
			if p.regs[root].row == noRow && !p.assign(root) {
				p.failed = append(p.failed, root)
			}
		}
	}
	return len(p.failed) == 0
}

// assignWholeWave gives these bundles registers that no other has at any time, since liveness says
// nothing of the lanes that are not active.
func (p *Pass) assignWholeWave(kind isa.File, queue []machine.Reg) {
	if len(queue) == 0 {
		return
	}
	f := &p.files[kind]
	usual := p.reserved
	for at := range f.limit {
		if !f.isNeverTaken(at) {
			p.reserved.Add(unit.FirstOf[kind] + f.wordOf(at))
		}
	}
	for _, root := range queue {
		if !p.assign(root) {
			p.failed = append(p.failed, root)
		}
	}
	p.reserved = usual
	for _, root := range queue {
		bundle := &p.regs[root]
		for at := bundle.row; at != noRow && at < bundle.row+row(bundle.cells); at++ {
			r := unit.FirstOf[kind] + f.wordOf(at)
			p.takeFixed(r, 0, p.points)
			p.u.Frame.WholeWave.Add(r)
		}
	}
}

func (p *Pass) assign(root machine.Reg) bool {
	bundle := &p.regs[root]
	if bundle.affinities != 0 && p.tryAffinities(root, false) {
		return true
	}
	if bundle.likesVCC && !bundle.crosses && p.try(root, row(isa.VCC), true) {
		return true
	}
	f, step := &p.files[bundle.file], row(bundle.align)
	probe, probeRow := p.firstSegment(bundle)
	for _, maySave := range [...]bool{false, true} {
		for at := row(0); ; at += step {
			if at = f.nextFree(at+probeRow, step, probe) - probeRow; at+row(bundle.cells) > f.limit {
				break
			}
			if p.try(root, at, maySave) {
				return true
			}
		}
	}
	return false
}

func (p *Pass) firstSegment(bundle *register) (first segment, of row) {
	for i := range cellID(bundle.cells) {
		if c := &p.cells[bundle.firstCell+i]; c.count > 0 {
			return p.segments[c.first], row(i)
		}
	}
	return first, noRow
}

// tryAffinities takes a place that saves a copy, but none above the rows that are in use already.
func (p *Pass) tryAffinities(root machine.Reg, fixed bool) bool {
	const maxTries = 16
	bundle := &p.regs[root]
	for at, tries := bundle.affinities, 0; at != 0 && tries < maxTries; at = p.affinities[at-1].previous {
		liked := &p.affinities[at-1]
		if (liked.other == machine.NoReg) != fixed {
			continue
		}
		place := liked.offset
		if !fixed {
			other := p.regs[liked.other].row
			if place += other; other == noRow || place+row(bundle.cells) > p.files[bundle.file].used {
				continue
			}
		}
		if tries++; place >= 0 && place%row(bundle.align) == 0 && p.try(root, place, false) {
			return true
		}
	}
	return false
}

// try gives a bundle the rows from at on, if they are free whenever it is live. Without maySave it
// takes no callee-saved register that the function has not written yet.
func (p *Pass) try(root machine.Reg, at row, maySave bool) bool {
	bundle := &p.regs[root]
	f, first := &p.files[bundle.file], unit.FirstOf[bundle.file]
	end := at + row(bundle.cells)
	isVCC := bundle.file == isa.Scalars && at == row(isa.VCC) && int(bundle.cells) == p.u.Wave.VCC.NumWords()
	if end > f.limit && (!isVCC || bundle.shunsVCC) {
		return false
	}
	cells := p.cells[bundle.firstCell:][:bundle.cells]
	for i := range cells {
		segments := p.segmentsOf(&cells[i])
		if !f.areFree(at+row(i), segments) {
			return false
		}
		r := first + f.wordOf(at+row(i))
		isBarred := p.reserved.Has(r) || !maySave && p.calleeSaved.Has(r) && !p.written.Has(r)
		if isBarred && len(segments) > 0 || p.hasCalls && !p.preserved.Has(r) && !p.calls.areFree(0, segments) {
			return false
		}
	}
	for i := range cells {
		if cells[i].count > 0 {
			f.take(at+row(i), p.segmentsOf(&cells[i])...)
			p.written.Add(first + f.wordOf(at+row(i)))
		}
	}
	if bundle.row = at; !isVCC {
		f.used = max(f.used, end)
	}
	return true
}
