package flow

import (
	"cmp"
	"math"
	"math/bits"
	"slices"
	"sort"

	"github.com/gcn-isel/gcn-isel/internal/reuse"
)

// Reaching says, for one variable at a time, where the value comes from that it has in a block: from a
// block that sets it, or from a merge, where SSA form needs a phi. The merges are the iterated dominance
// frontier of the sets. Time depends on the sets and the merges, and not on the blocks between them.
//
// Frontiers are not listed, as together they can be quadratic. The edges lie in the order of their
// sources' ranks, so those from the blocks that one dominates are a run. Each edge has a bar: the rank
// of the previous source of an edge to its target, or for the first that of the target's dominator. A
// block's frontier is the targets of the edges in its run whose bars are below its own rank.
type Reaching[B ~int32] struct {
	graph *Graph[B]

	edges     []barredEdge[B]
	firstEdge []int32 // by rank of the source
	// leastBars is a binary tree over the edges that are in play. Its root is at 1, and its second half is the leaves.
	leastBars []int32
	// An edge comes into play once the scope is its target's dominator, or ranks before that.
	byScope   lists[int32]
	lastScope int

	marks     []mark // by block
	marked    []B    // the sets and the merges
	stretches []stretch[B]

	// Working memory.
	byRank  []B
	bars    []int32
	scoped  []edge[int32]
	taken   []int32 // the edges that are out of play for this variable
	pending []B
}

type barredEdge[B ~int32] struct {
	to  B
	bar int32
}

type mark uint8

const (
	isSet mark = 1 << iota
	isMerge
)

// stretch says which marked block is the nearest dominator of the blocks from one rank on.
type stretch[B ~int32] struct {
	rank    int32
	nearest B
}

const outOfPlay = math.MaxInt32

// Reset starts on an analyzed graph.
func (r *Reaching[B]) Reset(g *Graph[B]) {
	r.graph, r.lastScope = g, len(g.Order())
	r.marks, r.marked = reuse.Cleared(r.marks, g.Len()), r.marked[:0]
	r.byRank, r.bars = reuse.Resized(r.byRank, len(g.Order())), reuse.Resized(r.bars, g.Len())
	for _, b := range g.Order() {
		if r.byRank[g.Rank(b)] = b; b != 0 {
			r.bars[b] = int32(g.Rank(g.Dominator(b)))
		}
	}
	r.listEdges()
	r.byScope.group(len(r.byRank), r.scoped, false)
	r.leastBars = reuse.Filled(r.leastBars, 2<<bits.Len(uint(len(r.edges))), outOfPlay)
}

func (r *Reaching[B]) listEdges() {
	g := r.graph
	r.edges, r.scoped = reuse.WithRoom(r.edges[:0], len(g.edges)), reuse.WithRoom(r.scoped[:0], len(g.edges))
	r.firstEdge = reuse.Resized(r.firstEdge, len(r.byRank)+1)
	r.firstEdge[0] = 0
	for rank, from := range r.byRank {
		for _, to := range g.Successors(from) {
			if dominator := g.Dominator(to); dominator != from && dominator != None {
				r.scoped = append(r.scoped, edge[int32]{int32(g.Rank(dominator)), int32(len(r.edges))})
				r.edges, r.bars[to] = append(r.edges, barredEdge[B]{to, r.bars[to]}), int32(rank)
			}
		}
		r.firstEdge[rank+1] = int32(len(r.edges))
	}
}

// Place moves on to a variable that some blocks set. The answers then hold for the blocks that scope
// dominates, if scope is the entry or one of the sets. Each scope must rank no higher than the one before.
func (r *Reaching[B]) Place(scope B, sets []B) {
	g := r.graph
	for r.lastScope > g.Rank(scope) {
		r.lastScope--
		r.bringIntoPlay(r.byScope.of(int32(r.lastScope)))
	}
	for _, b := range r.marked {
		r.marks[b] = 0
	}
	r.marked, r.taken = r.marked[:0], r.taken[:0]
	for _, b := range sets {
		if g.Reachable(b) && g.Dominates(scope, b) {
			r.mark(b, isSet)
		}
	}
	for next := 0; next < len(r.marked); next++ {
		r.markFrontier(g.blocks[r.marked[next]].dominated)
	}
	r.bringIntoPlay(r.taken)
	r.findStretches()
}

func (r *Reaching[B]) mark(b B, as mark) {
	if r.marks[b] == 0 {
		r.marked = append(r.marked, b)
	}
	r.marks[b] |= as
}

func (r *Reaching[B]) bringIntoPlay(edges []int32) {
	for _, e := range edges {
		bar := r.edges[e].bar
		for at := len(r.leastBars)/2 + int(e); at > 0 && r.leastBars[at] > bar; at /= 2 {
			r.leastBars[at] = bar
		}
	}
}

// markFrontier marks the frontier of the block that dominates a run of ranks.
func (r *Reaching[B]) markFrontier(dominated interval) {
	leaves := int32(len(r.leastBars) / 2)
	low, high := leaves+r.firstEdge[dominated.first], leaves+r.firstEdge[dominated.first+dominated.size]
	for ; low < high; low, high = (low+1)/2, high/2 {
		if low%2 == 1 {
			r.takeEdges(low, dominated.first)
		}
		if high%2 == 1 {
			r.takeEdges(high-1, dominated.first)
		}
	}
}

// takeEdges marks the targets of the edges under a vertex of the tree whose bars are below a rank.
// Those edges have no more to tell, and go out of play.
func (r *Reaching[B]) takeEdges(top, rank int32) {
	tree, leaves := r.leastBars, int32(len(r.leastBars)/2)
	for tree[top] < rank {
		at := top
		for at < leaves {
			if at *= 2; tree[at] >= rank {
				at++
			}
		}
		r.mark(r.edges[at-leaves].to, isMerge)
		r.taken, tree[at] = append(r.taken, at-leaves), outOfPlay
		for ; at > 1 && tree[at/2] < min(tree[at], tree[at^1]); at /= 2 {
			tree[at/2] = min(tree[at], tree[at^1])
		}
	}
}

func (r *Reaching[B]) findStretches() {
	g := r.graph
	slices.SortFunc(r.marked, func(a, b B) int { return cmp.Compare(g.Rank(a), g.Rank(b)) })
	r.stretches, r.pending = append(r.stretches[:0], stretch[B]{0, None}), append(r.pending[:0], None)
	for _, b := range r.marked {
		rank := g.blocks[b].dominated.first
		r.endStretches(rank)
		r.stretches, r.pending = append(r.stretches, stretch[B]{rank, b}), append(r.pending, b)
	}
	r.endStretches(math.MaxInt32)
}

// endStretches lets the pending blocks whose runs end by some rank give way to those around them.
func (r *Reaching[B]) endStretches(rank int32) {
	for last := len(r.pending) - 1; last > 0; last-- {
		dominated := r.graph.blocks[r.pending[last]].dominated
		end := dominated.first + dominated.size
		if end > rank {
			return
		}
		r.stretches, r.pending = append(r.stretches, stretch[B]{end, r.pending[last-1]}), r.pending[:last]
	}
}

// IsMerge reports whether different values of the variable may meet at the start of a block.
func (r *Reaching[B]) IsMerge(b B) bool { return r.marks[b]&isMerge != 0 }

// Nearest returns the nearest dominator of a reachable block, itself included, that sets the variable
// or is a merge. It returns None if there is none.
func (r *Reaching[B]) Nearest(b B) B {
	if r.marks[b] != 0 {
		return b
	}
	rank := r.graph.blocks[b].dominated.first
	after := sort.Search(len(r.stretches), func(i int) bool { return r.stretches[i].rank > rank })
	return r.stretches[after-1].nearest
}
