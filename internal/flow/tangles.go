package flow

import "github.com/gcn-isel/gcn-isel/internal/reuse"

// Tangles finds the edges that keep a graph from being reducible.
//
// A tangle is a greatest set of blocks that have the same dominator and lead to each other without
// passing it. Every cycle with several entries passes through one. The graph becomes reducible, and each
// block keeps its dominators, if the edges that enter a tangle or lead back within it first go to one new block.
type Tangles[B ~int32] struct {
	graph   *Graph[B]
	first   []B // by block: the first of its tangle in the graph's order, or None
	pending []B
}

// Find finds the tangles of an analyzed graph. It is Kosaraju's algorithm, on the edges between siblings
// in the dominator tree.
func (t *Tangles[B]) Find(g *Graph[B]) {
	t.graph, t.first = g, reuse.Filled(t.first, g.Len(), None)
	for _, first := range g.Order() {
		if t.first[first] != None {
			continue
		}
		t.pending = append(t.pending[:0], first)
		for next := 0; next < len(t.pending); next++ {
			member := t.pending[next]
			for _, from := range g.Predecessors(member) {
				sibling := t.siblingOver(from, member)
				if sibling != None && t.first[sibling] == None && g.Position(sibling) > g.Position(first) {
					t.first[first], t.first[sibling], t.pending = first, first, append(t.pending, sibling)
				}
			}
		}
	}
}

// siblingOver returns the block that dominates the source of an edge and has the same dominator as its
// target, or None.
func (t *Tangles[B]) siblingOver(from, to B) B {
	g := t.graph
	common := g.Dominator(to)
	if common == None || from == common || !g.Reachable(from) {
		return None
	}
	return g.HighestDominator(from, func(b B) bool { return g.Rank(b) > g.Rank(common) })
}

// Diverted returns the first block of the tangle that an edge enters or leads back within, or else None.
// A loop that only its header enters keeps its edges.
func (t *Tangles[B]) Diverted(from, to B) B {
	g, tangle := t.graph, t.first[to]
	if tangle == None || g.Dominates(to, from) {
		return None
	}
	if sibling := t.siblingOver(from, to); sibling != None && t.first[sibling] == tangle && !g.IsBackEdge(from, to) {
		return None
	}
	return tangle
}
