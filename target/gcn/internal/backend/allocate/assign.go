package allocate

import (
	"math/bits"

	"github.com/gcn-isel/gcn-isel/internal/machine"
	"github.com/gcn-isel/gcn-isel/internal/reuse"
	"github.com/gcn-isel/gcn-isel/target/gcn/internal/backend/borrow"
	"github.com/gcn-isel/gcn-isel/target/gcn/internal/backend/unit"
	"github.com/gcn-isel/gcn-isel/target/gcn/internal/isa"
	"github.com/gcn-isel/gcn-isel/target/gcn/internal/occupancy"
)

// assigner gives rows to bundles.
type assigner struct {
	points point
	// queue has the bundles by file, and within a file by rank. Those of each start at queueStart.
	queue      []machine.Reg
	queueStart [int(isa.NumFiles)*int(numRanks) + 1]int32
	failed     []machine.Reg

	calls     rows // one row, with the points at which calls are made
	hasCalls  bool
	preserved isa.RegisterSet // by every call
	// calleeSaved are the registers that cost a save and a restore.
	calleeSaved isa.RegisterSet

	fitter
}

// rank is a bundle's turn. Within a rank bundles go in the order in which they start, which for
// those of one cell and one segment takes the fewest rows that there can be.
type rank uint8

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
	p.fillQueue()
	p.patches = reuse.Resized(p.patches, 2*p.calls.stride) // for a pair that is live throughout
	p.calleeSaved = u.CalleeSaved()
	u.Frame.WholeWave = isa.RegisterSet{}
	if !p.assignFile(isa.Scalars, min(u.Limits.SGPRs, isa.MaxSGPRs)) {
		return isa.Scalars, false
	}
	p.reserveLanes(u.Frame.SpilledLanes + p.countSavedScalars())

	vectors := u.Limits.VGPRs
	accumulators := vectors
	if u.SharesVectorFile {
		accumulators = accumulators/2 + p.lentToAGPRs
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
	if most := min(max(p.u.Limits.VGPRs, p.u.Limits.MostVGPRs), isa.MaxVGPRs) * p.u.Wave.Lanes; n > most {
		p.u.Fail(nil, "its spilled SGPRs pass the limit of %d, one for each lane of each VGPR; "+
			"every divergent branch or loop that is still open holds some", most)
	}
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
	if p.raiseVGPRLimit() {
		return p.reserveVGPR(mustSurviveCalls)
	}
	p.failFor(isa.Vectors)
	return isa.VGPR0
}

func (p *Pass) failFor(kind isa.File) {
	limit, name := p.u.Limits.VGPRs, "VGPRs"
	if kind == isa.Scalars {
		limit, name = p.u.Limits.SGPRs, "SGPRs"
	}
	p.u.Fail(nil, "it needs more than the %d %s that it may have, even with spills", limit, name)
}

func queueIndex(kind isa.File, turn rank) uint8 { return uint8(kind)*uint8(numRanks) + uint8(turn) }

// fillQueue sorts the bundles by counting, which keeps those of one rank in the order in which they start.
func (p *Pass) fillQueue() {
	roots, indices := borrow.Room[machine.Reg](p.arena, len(p.order)), borrow.Room[uint8](p.arena, len(p.order))
	var next [len(p.queueStart)]int32
	for _, r := range p.order {
		root, _ := p.find(r)
		if bundle := &p.regs[root]; bundle.isLive && !bundle.isQueued {
			index := queueIndex(bundle.file, p.rankOf(bundle))
			bundle.isQueued, roots, indices = true, append(roots, root), append(indices, index)
			next[index+1]++
		}
	}
	for i := 1; i < len(next); i++ {
		next[i] += next[i-1]
	}
	p.queue, p.queueStart = borrow.Zeros[machine.Reg](p.arena, len(roots)), next
	for i, index := range indices {
		p.queue[next[index]] = roots[i]
		next[index]++
	}
}

// queued returns a file's bundles from one rank up to another.
func (p *Pass) queued(kind isa.File, first, end rank) []machine.Reg {
	return p.queue[p.queueStart[queueIndex(kind, first)]:p.queueStart[queueIndex(kind, end)]]
}

func (p *Pass) rankOf(bundle *register) rank {
	switch {
	case bundle.traits&isWholeWave != 0:
		return wholeWaveRank
	case p.goesByStart:
		return widestRank
	case bundle.traits&isTemporary != 0:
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
	p.assignWholeWave(kind, p.queued(kind, wholeWaveRank, temporaryRank))
	p.findBarred(kind)
	queue := p.queued(kind, temporaryRank, numRanks)
	for _, root := range queue {
		if bundle := &p.regs[root]; bundle.likesFixed {
			p.trace(bundle)
			p.tryAffinities(bundle, true)
		}
	}
	for _, root := range queue {
		if bundle := &p.regs[root]; bundle.row == noRow && !p.assign(bundle) {
			if p.failed = append(p.failed, root); !p.listsFailures {
				return false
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
	p.findBarred(kind)
	for _, root := range queue {
		if !p.assign(&p.regs[root]) {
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

func (p *Pass) assign(bundle *register) bool {
	p.trace(bundle)
	return bundle.affinities != 0 && p.tryAffinities(bundle, false) ||
		bundle.likesVCC && !bundle.crosses && p.try(bundle, row(isa.VCC), maySave) ||
		p.tryLowest(bundle, savesNothing) ||
		p.tryLowest(bundle, maySave)
}

// tryAffinities takes a place that saves a copy, but none above the rows that are in use already.
func (p *Pass) tryAffinities(bundle *register, fixed bool) bool {
	const maxTries = 16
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
		if tries++; place >= 0 && place&row(bundle.align-1) == 0 && p.try(bundle, place, savesNothing) {
			return true
		}
	}
	return false
}
