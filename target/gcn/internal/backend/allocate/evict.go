package allocate

import (
	"cmp"
	"container/heap"
	"slices"

	"github.com/gcn-isel/gcn-isel/internal/machine"
	"github.com/gcn-isel/gcn-isel/target/gcn/internal/isa"
)

// chooseVictims returns the bundles to spill, now that those in p.failed did not fit their file.
//
// The ones that failed are only the last to have come, so the first rounds instead bring the number
// of live cells down wherever it is too high, each time a little further.
func (p *Pass) chooseVictims(kind isa.File) []machine.Reg {
	margins := [...]int{3, 6, 12} // in words; the spilled values' own registers need some
	if round := p.rounds[kind]; round < len(margins) {
		p.rounds[kind]++
		if victims := p.relieve(kind, p.usableRows(kind)-int(p.files[kind].rowOf(margins[round]))); len(victims) > 0 {
			return victims
		}
	}
	return slices.DeleteFunc(p.failed, func(root machine.Reg) bool { return !p.maySpill(root) })
}

// isOnlyFragmented reports whether the VGPRs would fit but for the alignment of the tuples that single
// words have joined. If so they no longer do, since a copy is cheaper than a spill.
func (p *Pass) isOnlyFragmented(kind isa.File) bool {
	if kind != isa.Vectors || !p.u.SharesVectorFile || p.keepsWidths {
		return false
	}
	p.keepsWidths = len(p.relieve(kind, p.usableRows(kind))) == 0
	return p.keepsWidths
}

func (p *Pass) maySpill(root machine.Reg) bool { return p.traits[root]&(isWholeWave|isTemporary) == 0 }

func (p *Pass) usableRows(kind isa.File) int {
	f := &p.files[kind]
	usable := f.limit
	for r := range p.reserved.All() {
		if p.u.FileOf(r.Words(1)) == kind {
			usable -= f.rowOf(1)
		}
	}
	return int(usable)
}

// change is a cell of a candidate becoming live, or ceasing to be.
type change struct {
	at        point
	by        int32
	candidate *candidate
}

type candidate struct {
	root               machine.Reg
	gain               float32 // the room that spilling it makes, for each access that it costs
	live               int32   // cells
	isHeaped, isVictim bool
}

// relieve sweeps the function, and where more cells are live than target, evicts the live bundles
// that gain the most.
func (p *Pass) relieve(kind isa.File, target int) (victims []machine.Reg) {
	var live candidates
	pressure := 0
	for _, c := range p.changes(kind) {
		bundle := c.candidate
		if bundle.isVictim {
			continue
		}
		bundle.live += c.by
		pressure += int(c.by)
		if !bundle.isHeaped && bundle.gain > 0 {
			bundle.isHeaped = true
			heap.Push(&live, bundle)
		}
		for c.by > 0 && pressure > target && len(live) > 0 {
			best := heap.Pop(&live).(*candidate)
			if best.isHeaped = false; best.live > 0 {
				best.isVictim = true
				pressure -= int(best.live)
				victims = append(victims, best.root)
			}
		}
	}
	return victims
}

func (p *Pass) changes(kind isa.File) (changes []change) {
	weights := p.weigh()
	for _, queue := range p.queues[kind] {
		for _, root := range queue {
			bundle, c := &p.regs[root], &candidate{root: root}
			var length point
			for i := range cellID(bundle.cells) {
				for _, s := range p.segmentsOf(&p.cells[bundle.firstCell+i]) {
					changes = append(changes, change{s.start, 1, c}, change{s.end, -1, c})
					length += s.end - s.start
				}
			}
			if p.maySpill(root) {
				c.gain = float32(length) / weights[root]
			}
		}
	}
	slices.SortStableFunc(changes, func(x, y change) int { return cmp.Or(int(x.at-y.at), int(x.by-y.by)) })
	return changes
}

// weigh returns, by root, how often each bundle is read and written.
func (p *Pass) weigh() []float32 {
	const log2Trips = 3 // of a loop, at a guess
	u, weights := p.u, make([]float32, len(p.regs))
	for b := range u.NumBlocks() {
		frequency, body := float32(int(1)<<(log2Trips*p.blocks[b].depth)), u.Body(b)
		for i := range body {
			for _, o := range u.OperandsOf(&body[i]) {
				if o.Kind == machine.Virtual && o.Role&machine.Undefined == 0 {
					root, _ := p.find(o.Reg())
					weights[root] += frequency
				}
			}
		}
	}
	return weights
}

// candidates is a heap with the greatest gain on top.
type candidates []*candidate

func (h candidates) Len() int           { return len(h) }
func (h candidates) Less(i, j int) bool { return h[i].gain > h[j].gain }
func (h candidates) Swap(i, j int)      { h[i], h[j] = h[j], h[i] }
func (h *candidates) Push(c any)        { *h = append(*h, c.(*candidate)) }

func (h *candidates) Pop() any {
	last := (*h)[len(*h)-1]
	*h = (*h)[:len(*h)-1]
	return last
}
