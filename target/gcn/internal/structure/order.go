package structure

import (
	"github.com/gcn-isel/gcn-isel/dag"
	"github.com/gcn-isel/gcn-isel/internal/reuse"
)

// place is a position in the order in which a wave visits the source's blocks. Each loop has one
// more after its blocks, its latch, which stands for going round again. So every edge leads forward.
//
// A block is followed by those that it dominates, except that a loop's exits come after its latch.
// That run of places is the block's region. No edge enters a region but at its start.
type place int32

// stop is what is at a place.
type stop struct {
	block   dag.BlockID // for a latch, the loop's header
	isLatch bool
}

// region holds the places of one block of the source.
type region struct {
	start, latch, end place
	// The places that its children take: those before any latch, and those after. While the children
	// are being placed, they are the next free ones.
	inner, outer place
}

// bypassEmptyBlocks leads an edge past a block that only jumps, which would else get a guard of its own.
// It reports whether there was any.
func (n *nester) bypassEmptyBlocks() (changed bool) {
	for i := len(n.ends) - 1; i >= 0; i-- {
		end := &n.ends[i]
		for j, edge := range end.successors() {
			via := &n.ends[edge.To]
			if via.count == 1 && len(n.In.Blocks[via.edges[0].To].Phis) == 0 && n.isEmpty(&n.In.Blocks[edge.To]) {
				end.edges[j].To, changed = via.edges[0].To, true
			}
		}
		if end.count == 2 && end.edges[0].To == end.edges[1].To {
			end.count = 1
		}
	}
	return changed
}

func (n *nester) isEmpty(b *dag.Block) bool {
	for id := b.First; id < b.End; id++ {
		if op := n.In.Node(id).Op; op > dag.TokenFactor && op != dag.Br {
			return false
		}
	}
	return len(b.Phis) == 0
}

func (n *nester) isHeader(b dag.BlockID) bool { return n.graph.Loop(b) == b }

// parent returns the count of places, in the region around b's, to which b's belong.
func (n *nester) parent(b dag.BlockID) *place {
	if n.ends[b].count == 0 { // lanes leave the function together, after all else
		return &n.exitPlace
	}
	dominator := n.graph.Dominator(b)
	if left := n.graph.OutermostLeft(dominator, b); left != none {
		return &n.regions[left].outer
	}
	return &n.regions[dominator].inner
}

// order gives each reachable block its region.
func (n *nester) order() {
	blocks := n.graph.Order()
	n.regions, n.exitPlace = reuse.Cleared(n.regions, len(n.ends)), 0
	for i := len(blocks) - 1; i >= 0; i-- { // for now, each region starts at 0
		r := &n.regions[blocks[i]]
		r.latch = 1 + r.inner
		r.end = r.latch + r.outer
		if n.isHeader(blocks[i]) {
			r.end++
		}
		if i > 0 {
			*n.parent(blocks[i]) += r.end
		}
	}
	n.stops = reuse.Resized(n.stops, int(n.regions[0].end+n.exitPlace))
	n.exitPlace = n.regions[0].end
	for i, b := range blocks {
		r := &n.regions[b]
		if i > 0 {
			next := n.parent(b)
			r.start = *next
			*next += r.end
		}
		r.latch += r.start
		r.end += r.start
		r.inner, r.outer = r.start+1, r.latch+1
		n.stops[r.start] = stop{block: b}
		if n.isHeader(b) {
			n.stops[r.latch] = stop{block: b, isLatch: true}
		}
	}
}

// placeOf returns where an edge of the source leads.
func (n *nester) placeOf(from, to dag.BlockID) place {
	if n.graph.IsBackEdge(from, to) {
		return n.regions[to].latch
	}
	return n.regions[to].start
}
