package allocate

import (
	"slices"

	"github.com/gcn-isel/gcn-isel/internal/machine"
	"github.com/gcn-isel/gcn-isel/internal/round"
	"github.com/gcn-isel/gcn-isel/target/gcn/internal/isa"
)

// strategy is what the rounds so far have learnt. It is zero in the first, which is the only one for most functions.
type strategy struct {
	hasSpilled bool
	// goesByStart ranks all bundles alike. It packs spilled code tighter, but may leave a temporary
	// without a register, so it is only the first try after each spill.
	goesByStart bool
	// keepsWidths stops a VGPR that is live across blocks from joining a wider one.
	keepsWidths bool
	// listsFailures goes on past the first bundle that does not fit. While far too many are live,
	// that would take quadratic time.
	listsFailures bool
	// lentToAGPRs is how much of the VGPRs' half of a shared file the AGPRs may have.
	lentToAGPRs int
	// reliefs counts the margins that have been tried.
	reliefs [isa.NumFiles]int
}

// margins are the words that relieving leaves free, for the spilled values' own registers and for the gaps
// between tuples. Too wide a one spills much that would fit, and too narrow a one costs rounds.
var margins = [...]int{1, 3}

// targetOf returns the most rows of a file that the next relief leaves live. A large file gets wider margins.
func (p *Pass) targetOf(kind isa.File) int {
	const wordsPerMargin = 32
	usable, word := p.usableRows(kind), int(p.files[kind].rowOf(1))
	return usable - margins[p.reliefs[kind]]*max(word, usable/wordsPerMargin)
}

// changeStrategy prepares the next round, now that a file was too small.
//
// The bundles that failed are only the last to have come, so the first spills instead bring the number
// of live cells down wherever it is too high, each time a little further.
func (p *Pass) changeStrategy(full isa.File) {
	var victims []machine.Reg
	switch {
	case p.goesByStart:
		p.goesByStart = false
		return
	case p.listsFailures:
		victims = slices.DeleteFunc(p.failed, func(root machine.Reg) bool { return !p.maySpill(root) })
		if len(victims) == 0 {
			if full == isa.Scalars || !p.raiseVGPRLimit() {
				p.failFor(full)
			}
			return
		}
	case full == isa.Accumulators && p.lendVGPRs():
		return
	case p.isOnlyFragmented(full):
		p.keepsWidths = true
		return
	case p.reliefs[full] < len(margins):
		victims = p.relieve(full, p.targetOf(full))
		p.reliefs[full]++
	}
	if p.listsFailures = len(victims) == 0; !p.listsFailures {
		p.spill(full, victims)
		p.hasSpilled, p.goesByStart = true, true
	}
}

// raiseVGPRLimit gives up some of the waves that the function wishes for, and reports whether it could.
func (p *Pass) raiseVGPRLimit() bool {
	const step = 8
	limits := &p.u.Limits
	if limits.VGPRs >= limits.MostVGPRs {
		return false
	}
	limits.VGPRs = min(limits.VGPRs+step, limits.MostVGPRs)
	return true
}

// lendVGPRs gives the AGPRs what the VGPRs leave of their half of a shared file, and reports whether that is any.
// A function that calls or is called keeps to the halves, since a kernel needs the most of each that any callee does.
func (p *Pass) lendVGPRs() bool {
	const forSpills, granule = 4, 8
	u, half := p.u, p.u.Limits.VGPRs/2
	if !u.SharesVectorFile || !u.IsKernel() || p.hasCalls || p.hasSpilled || p.lentToAGPRs > 0 {
		return false
	}
	if vectors := &p.files[isa.Vectors]; p.assignFile(isa.Vectors, min(half, isa.MaxVGPRs)) {
		p.lentToAGPRs = max(half-round.Up(int(vectors.wordOf(vectors.used))+forSpills, granule), 0)
	}
	return p.lentToAGPRs > 0
}

// isOnlyFragmented reports whether the VGPRs would fit but for the alignment of the tuples that single
// words have joined. A copy is cheaper than a spill, so those had better stay apart.
func (p *Pass) isOnlyFragmented(kind isa.File) bool {
	mayBe := kind == isa.Vectors && p.u.SharesVectorFile && !p.keepsWidths
	return mayBe && len(p.relieve(kind, p.usableRows(kind))) == 0
}
