// Package flow answers questions about a flow graph: the predecessors of its blocks, their reverse
// post-order, their dominators, their loops, where the values of a variable merge, and where lanes that
// part at a branch meet again.
//
// A graph is given as numbered blocks and edges, so the package serves any form of function.
// Block 0 is the entry. Nothing recurses, and time is close to linear in the number of edges.
package flow

import (
	"slices"

	"github.com/gcn-isel/gcn-isel/internal/reuse"
)

// None stands for the absence of a block.
const None = -1

// Graph is a flow graph whose blocks have ids of type B. Call Reset, then AddEdge for each edge, then
// Analyze. The zero Graph is ready for Reset, which reuses its memory.
type Graph[B ~int32] struct {
	edges                    []edge[B]
	successors, predecessors lists[B]
	blocks                   []block[B]
	preorder, order          []B
	stack, body              []B // working memory
	irreducible              bool
	sideEntries              []sideEntry[B]

	searchTree, dominatorTree, loopTree Ancestry[B] // empty until they are climbed
}

type edge[B ~int32] struct{ from, to B }

// interval places a vertex in a tree: it is numbered first, and its descendants follow it.
type interval struct{ first, size int32 }

func (outer interval) contains(inner interval) bool {
	return inner.first >= outer.first && inner.first < outer.first+outer.size
}

type block[B ~int32] struct {
	searched interval // in the tree of the depth-first search; empty if the block is unreachable
	parent   B        // in that tree
	position int32    // in reverse post-order

	dominator B
	dominated interval

	loop, outerLoop B        // outerLoop is for a header
	nested          interval // of a header, among the headers

	// Working memory, which each analysis explains.
	next             int32
	link             B
	semi             int32
	best             B
	bucket, inBucket B
}

// Reset makes g a graph with the given number of blocks and no edges.
func (g *Graph[B]) Reset(blocks int) {
	const usualEdges = 2 // for each block
	g.edges, g.blocks = reuse.WithRoom(g.edges[:0], usualEdges*blocks), reuse.Resized(g.blocks, blocks)
}

// AddEdge adds an edge. One that is added twice is listed twice.
func (g *Graph[B]) AddEdge(from, to B) { g.edges = append(g.edges, edge[B]{from, to}) }

// Analyze works out all that the other methods report.
func (g *Graph[B]) Analyze() {
	if hasCycle := g.AnalyzeDominators(); hasCycle {
		g.findLoops()
	}
}

// AnalyzeDominators is [Graph.Analyze] without the loops.
func (g *Graph[B]) AnalyzeDominators() (hasCycle bool) {
	hasCycle = g.Search()
	g.predecessors.group(len(g.blocks), g.edges, true)
	if len(g.blocks) > 0 {
		g.findDominators()
	}
	return hasCycle
}

// Search is the first part of [Graph.Analyze]. It is enough for Successors, Order, Position,
// Reachable and IsBackEdge.
func (g *Graph[B]) Search() (hasCycle bool) {
	for i := range g.blocks {
		g.blocks[i] = block[B]{parent: None, position: None, dominator: None, loop: None, outerLoop: None}
	}
	g.successors.group(len(g.blocks), g.edges, false)
	g.preorder, g.order = reuse.WithRoom(g.preorder[:0], len(g.blocks)), reuse.WithRoom(g.order[:0], len(g.blocks))
	g.irreducible = false
	g.searchTree.Reset(0)
	g.dominatorTree.Reset(0)
	g.loopTree.Reset(0)
	return len(g.blocks) > 0 && g.search()
}

// Len returns the number of blocks.
func (g *Graph[B]) Len() int { return len(g.blocks) }

// Successors returns the blocks that b leads to, in the order of their edges.
func (g *Graph[B]) Successors(b B) []B { return g.successors.of(b) }

// Predecessors returns the blocks that lead to b, reachable or not, in the order of their edges.
func (g *Graph[B]) Predecessors(b B) []B { return g.predecessors.of(b) }

// Order returns the reachable blocks in reverse post-order, in which only an edge that closes a
// cycle leads backward. Where there is a choice, a block's first successor comes first.
func (g *Graph[B]) Order() []B { return g.order }

// Position returns the index of b in [Graph.Order], or None if b is unreachable.
func (g *Graph[B]) Position(b B) int { return int(g.blocks[b].position) }

// Reachable reports whether a path leads from the entry to b.
func (g *Graph[B]) Reachable(b B) bool { return g.blocks[b].position != None }

// IsBackEdge reports whether the edge between two blocks leads to the header of a loop from within.
func (g *Graph[B]) IsBackEdge(from, to B) bool {
	return g.Reachable(from) && g.blocks[to].searched.contains(g.blocks[from].searched)
}

// search walks the graph depth first. A block's next counts the successors that it has tried.
func (g *Graph[B]) search() (hasCycle bool) {
	enter := func(b, parent B) {
		g.blocks[b].parent, g.blocks[b].searched = parent, interval{int32(len(g.preorder)), 1}
		g.preorder = append(g.preorder, b)
	}
	enter(0, None)
	for at := B(0); at != None; {
		current, successors := &g.blocks[at], g.Successors(at)
		if int(current.next) == len(successors) {
			current.searched.size = int32(len(g.preorder)) - current.searched.first
			current.position = 0 // which shows that it is finished
			g.order, at = append(g.order, at), current.parent
			continue
		}
		current.next++
		// The successor that finishes last comes first in the order.
		to := successors[len(successors)-int(current.next)]
		if g.blocks[to].searched.size == 0 {
			enter(to, at)
			at = to
		} else if g.blocks[to].position == None {
			hasCycle = true
		}
	}
	slices.Reverse(g.order)
	for position, b := range g.order {
		g.blocks[b].position = int32(position)
	}
	return hasCycle
}

// lists holds a list of blocks for each block, end to end.
type lists[B ~int32] struct {
	starts []int32
	items  []B
}

func (l *lists[B]) of(b B) []B { return l.items[l.starts[b]:l.starts[b+1]:l.starts[b+1]] }

// group lists the edges' targets by source, or if reversed their sources by target.
func (l *lists[B]) group(blocks int, edges []edge[B], reversed bool) {
	l.starts = reuse.Resized(l.starts, blocks+1)
	l.items = reuse.Resized(l.items, len(edges))
	clear(l.starts)
	oriented := func(e edge[B]) (key, item B) {
		if reversed {
			return e.to, e.from
		}
		return e.from, e.to
	}
	for _, e := range edges {
		key, _ := oriented(e)
		l.starts[key]++
	}
	for b := range blocks {
		l.starts[b+1] += l.starts[b]
	}
	for i := len(edges) - 1; i >= 0; i-- {
		key, item := oriented(edges[i])
		l.starts[key]--
		l.items[l.starts[key]] = item
	}
}
