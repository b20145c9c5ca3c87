package allocate

import (
	"container/heap"

	"github.com/gcn-isel/gcn-isel/internal/machine"
	"github.com/gcn-isel/gcn-isel/internal/reuse"
	"github.com/gcn-isel/gcn-isel/target/gcn/internal/backend/borrow"
	"github.com/gcn-isel/gcn-isel/target/gcn/internal/isa"
)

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

// evictor chooses the bundles to spill.
type evictor struct {
	weights      []float32 // by root: how often the bundle is read and written
	candidates   []candidate
	starts, ends changes
}

type candidate struct {
	root               machine.Reg
	gain               float32 // the room that spilling it makes, for each access that it costs
	live               int32   // cells
	isHeaped, isVictim bool
}

// changes lists, for each point, the cells whose segments start or end there.
type changes struct {
	first []int32 // by point: one more than the index of a change
	all   []change
}

type change struct{ candidate, next int32 }

func (c *changes) reset(points point) {
	c.first, c.all = reuse.Cleared(c.first, int(points)+1), c.all[:0]
}

func (c *changes) add(at point, candidate int) {
	c.all = append(c.all, change{int32(candidate), c.first[at]})
	c.first[at] = int32(len(c.all))
}

// relieve sweeps the function, and where more cells are live than target, evicts the live bundles
// that gain the most.
func (p *Pass) relieve(kind isa.File, target int) (victims []machine.Reg) {
	p.findCandidates(kind)
	all, starts, ends := p.candidates, &p.starts, &p.ends
	var live byGain
	pressure := 0
	for at := range p.points {
		for i := ends.first[at]; i != 0; i = ends.all[i-1].next {
			if bundle := &all[ends.all[i-1].candidate]; !bundle.isVictim {
				bundle.live--
				pressure--
			}
		}
		for i := starts.first[at]; i != 0; i = starts.all[i-1].next {
			bundle := &all[starts.all[i-1].candidate]
			if bundle.isVictim {
				continue
			}
			bundle.live++
			pressure++
			if !bundle.isHeaped && bundle.gain > 0 {
				bundle.isHeaped = true
				heap.Push(&live, bundle)
			}
		}
		for pressure > target && len(live) > 0 {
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

func (p *Pass) findCandidates(kind isa.File) {
	p.weigh()
	p.candidates = p.candidates[:0]
	p.starts.reset(p.points)
	p.ends.reset(p.points)
	for _, root := range p.queued(kind, wholeWaveRank, numRanks) {
		var length point
		cells := p.allCells(&p.regs[root])
		for i := range cells {
			for _, s := range p.segmentsOf(&cells[i]) {
				p.starts.add(s.start, len(p.candidates))
				p.ends.add(s.end, len(p.candidates))
				length += s.end - s.start
			}
		}
		c := candidate{root: root}
		if p.maySpill(root) {
			c.gain = float32(length) / p.weights[root]
		}
		p.candidates = append(p.candidates, c)
	}
}

func (p *Pass) weigh() {
	const log2Trips = 3 // of a loop, at a guess
	u := p.u
	p.weights = borrow.Zeros[float32](p.arena, len(p.regs))
	for b := range u.NumBlocks() {
		frequency, body := float32(int(1)<<(log2Trips*p.blocks[b].depth)), u.Body(b)
		for i := range body {
			for _, o := range u.OperandsOf(&body[i]) {
				if o.Kind == machine.Virtual && o.Role&machine.Undefined == 0 {
					root, _ := p.find(o.Reg())
					p.weights[root] += frequency
				}
			}
		}
	}
}

// byGain is a heap with the greatest gain on top.
type byGain []*candidate

func (h byGain) Len() int           { return len(h) }
func (h byGain) Less(i, j int) bool { return h[i].gain > h[j].gain }
func (h byGain) Swap(i, j int)      { h[i], h[j] = h[j], h[i] }
func (h *byGain) Push(c any)        { *h = append(*h, c.(*candidate)) }

func (h *byGain) Pop() any {
	last := (*h)[len(*h)-1]
	*h = (*h)[:len(*h)-1]
	return last
}
