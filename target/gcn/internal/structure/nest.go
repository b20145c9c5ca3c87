package structure

import (
	"slices"

	"github.com/gcn-isel/gcn-isel/dag"
	"github.com/gcn-isel/gcn-isel/internal/flow"
	"github.com/gcn-isel/gcn-isel/internal/reuse"
	"github.com/gcn-isel/gcn-isel/target/gcn/internal/rewrite"
)

// This file lays out the new flow graph, in one walk over the places.
//
// An edge of the new graph has the set of places that its lanes may be bound for, and leads to the
// first of them. Where every edge to a place has just that one, the wave simply goes there. Otherwise
// the place gets a guard, which turns off the lanes that are bound elsewhere until the region ends.
// All edges out of the region meet there in a join, from which one edge goes on with all their places.
// A latch is guarded likewise: the lanes that are bound elsewhere leave the loop.

// maxNesting limits the regions and loops that lie within each other.
const maxNesting = 1 << 17

// partID is a block of the result.
type partID = dag.BlockID

const none = flow.None

// part is a block of the result: a start, then the nodes of a source block if it has one, then an end.
type part struct {
	source   dag.BlockID
	incoming reuse.List // of edges
	rejoins  partID     // the guard or the latch whose lanes are turned on again here
	latch    partID     // of the innermost divergent loop around it

	kind       partKind
	successors [2]partID
	// tested is the place for which a guard or a latch keeps lanes on.
	tested place
	// flips is, for a guard that takes just the lanes that another left waiting, that other.
	flips partID

	partValues
}

type partKind uint8

const (
	leaves   partKind = iota // the function
	jumps                    // to its first successor
	branches                 // as its source does
	guards                   // its first successor, and skips to its second
	repeats                  // from its first successor, and leaves the loop for its second
)

type edgeID int32

type edge struct {
	from    partID
	slot    uint8 // among its successors
	isOpen  bool  // its end is not yet known
	pending pending
	sibling edgeID // the one before it among those that were made for the same place
}

// scope is a guarded region or a loop that is being laid out.
type scope struct {
	head      partID // the guard, or the loop's header
	end       place  // of a guarded region; none for a loop
	firstOpen int    // in nester.open
}

// nester is the state of [Pass.Nest].
type nester struct {
	*Pass
	regions   []region // by block of the source
	stops     []stop   // by place
	exitPlace place

	parts    []part
	partOf   []partID // by block of the source
	edges    []edge
	incoming reuse.Lists[edgeID]
	boundTo  []edgeID // by place: the latest edge that was made for it
	open     []edgeID // in the order of their making; some are no longer open
	scopes   []scope
	sets     pendingSets
	list     []edgeID // the latest result of arrivals or departures

	values
}

// Nest makes out from f, whose loops have one entry each and which has at most one exit.
func (p *Pass) Nest(f, out *dag.Function) *rewrite.Refusal {
	n := &p.nester
	p.Begin(f, out)
	if !p.isAnalyzed {
		p.readEndings(f)
	}
	if changed := n.bypassEmptyBlocks(); changed || !p.isAnalyzed {
		p.analyze()
	}
	p.isAnalyzed = false
	n.order()
	if n.layOut(); !p.Refused() {
		n.planValues()
	}
	if !p.Refused() {
		n.write()
	}
	return p.Done()
}

func (n *nester) layOut() {
	const usualParts, usualEdges = 2, 3 // for each place
	places := len(n.stops)
	n.parts, n.edges = reuse.WithRoom(n.parts[:0], usualParts*places), reuse.WithRoom(n.edges[:0], usualEdges*places)
	n.open, n.scopes = reuse.WithRoom(n.open[:0], usualEdges*places), n.scopes[:0]
	n.partOf, n.boundTo = reuse.Resized(n.partOf, len(n.ends)), reuse.Filled(n.boundTo, places, none)
	n.incoming.Reset()
	n.sets.reset(places)
	for at := place(0); int(at) < len(n.stops) && !n.Refused(); at++ {
		n.closeRegions(at)
		if n.stops[at].isLatch {
			n.closeLoop(at)
		} else {
			n.visit(at)
		}
	}
}

func (n *nester) last() partID { return partID(len(n.parts) - 1) }

// connect ends edges at a part.
func (n *nester) connect(to partID, edges ...edgeID) {
	for _, id := range edges {
		e := &n.edges[id]
		e.isOpen, n.parts[e.from].successors[e.slot] = false, to
	}
	n.incoming.Append(&n.parts[to].incoming, edges...)
}

func (n *nester) edgesTo(id partID) []edgeID { return n.incoming.Of(n.parts[id].incoming) }

// newPart adds a part at which some edges end.
func (n *nester) newPart(edges ...edgeID) partID {
	n.parts = append(n.parts, part{
		source: none, rejoins: none, latch: none, flips: none, partValues: partValues{condition: dag.NoReg},
	})
	n.connect(n.last(), edges...)
	return n.last()
}

func (n *nester) newEdge(from partID, slot uint8, places pending) edgeID {
	id := edgeID(len(n.edges))
	n.edges = append(n.edges, edge{from, slot, true, places, n.boundTo[places.first]})
	n.boundTo[places.first], n.open = id, append(n.open, id)
	return id
}

// pendingOn returns all the places of some edges, which must not be open for much longer.
func (n *nester) pendingOn(edges []edgeID) pending {
	all := n.edges[edges[0]].pending
	for _, id := range edges[1:] {
		all = n.sets.union(all, n.edges[id].pending)
	}
	return all
}

// arrivals returns the open edges to a place, and whether some lanes on them may be bound elsewhere.
func (n *nester) arrivals(at place) (edges []edgeID, isMixed bool) {
	n.list = n.list[:0]
	for id := n.boundTo[at]; id != none; id = n.edges[id].sibling {
		if e := &n.edges[id]; e.isOpen {
			n.list, isMixed = append(n.list, id), isMixed || !e.pending.isSingle()
		}
	}
	slices.Reverse(n.list)
	return n.list, isMixed
}

// departures returns the open edges that were made within a scope.
func (n *nester) departures(s scope) []edgeID {
	n.list = n.list[:0]
	for _, id := range n.open[s.firstOpen:] {
		if !n.edges[id].isOpen {
			continue
		}
		n.list = append(n.list, id)
		// A branch whose two edges go the same way leaves only the choice of places.
		if count := len(n.list); count > 1 && n.edges[n.list[count-2]].from == n.edges[id].from {
			first := &n.edges[n.list[count-2]]
			first.pending = n.pendingOn(n.list[count-2:])
			n.edges[id].isOpen, n.parts[first.from].kind, n.list = false, jumps, n.list[:count-1]
		}
	}
	n.open = n.open[:s.firstOpen]
	return n.list
}

// gather returns a part that all the edges reach, and that has no end yet. If they are just the jump
// that ends the last part, that part goes on.
func (n *nester) gather(edges []edgeID) partID {
	if len(edges) != 1 || n.edges[edges[0]].from != n.last() || n.parts[n.last()].kind != jumps {
		return n.newPart(edges...)
	}
	n.edges[edges[0]].isOpen = false
	return n.last()
}

func (n *nester) enter(head partID, end place) {
	if n.scopes = append(n.scopes, scope{head, end, len(n.open)}); len(n.scopes) > maxNesting {
		n.Refuse("its branches and loops nest deeper than the limit of %d", maxNesting)
	}
}

func (n *nester) leave() scope {
	s := n.scopes[len(n.scopes)-1]
	n.scopes = n.scopes[:len(n.scopes)-1]
	return s
}

// visit lays out the block at a place.
func (n *nester) visit(at place) {
	b := n.stops[at].block
	edges, isMixed := n.arrivals(at)
	var id partID
	switch {
	case isMixed:
		id = n.newPart(n.guard(at, edges))
	case n.isHeader(b) || len(edges) == 0 || n.parts[n.last()].source != none:
		id = n.newPart(edges...)
	default:
		id = n.gather(edges)
	}
	n.parts[id].source, n.partOf[b] = b, id
	if n.isHeader(b) {
		n.enter(id, none)
	}

	p, end := &n.parts[id], &n.ends[b]
	switch end.count {
	case 0:
		p.kind = leaves
	case 1:
		p.kind = jumps
		n.newEdge(id, 0, n.sets.of(n.placeOf(b, end.edges[0].To)))
	default:
		taken, other := n.placeOf(b, end.edges[0].To), n.placeOf(b, end.edges[1].To)
		if n.In.Def(end.condition).Divergent() {
			p.kind = jumps
			n.newEdge(id, 0, n.sets.of(min(taken, other), max(taken, other)))
			return
		}
		p.kind = branches
		n.newEdge(id, 0, n.sets.of(taken))
		n.newEdge(id, 1, n.sets.of(other))
	}
}

// guard starts the region of a place, and returns the edge into it.
func (n *nester) guard(at place, edges []edgeID) edgeID {
	places := n.pendingOn(edges)
	id := n.gather(edges)
	p := &n.parts[id]
	p.kind, p.tested = guards, at
	if p.source == none && n.onlyWaitersWant(p, at) {
		p.flips, p.rejoins = p.rejoins, none
	}
	n.enter(id, n.regions[n.stops[at].block].end)
	n.newEdge(id, 1, n.sets.rest(places))
	return n.newEdge(id, 0, n.sets.of(at))
}

// onlyWaitersWant reports whether p is a join at which the lanes that are bound for a place are
// those that its guard left waiting.
func (n *nester) onlyWaitersWant(p *part, at place) bool {
	if p.rejoins == none || n.parts[p.rejoins].kind != guards || n.parts[p.rejoins].flips != none {
		return false
	}
	incoming := n.incoming.Of(p.incoming)
	wants := func(id edgeID) bool { return n.edges[id].pending.first == at }
	return wants(incoming[0]) && n.edges[incoming[0]].pending.isSingle() && !slices.ContainsFunc(incoming[1:], wants)
}

// closeRegions adds the joins of the regions that end at a place. A join's first edge is its guard's.
func (n *nester) closeRegions(at place) {
	for len(n.scopes) > 0 && n.scopes[len(n.scopes)-1].end == at {
		s := n.leave()
		n.rejoin(s.head, n.departures(s)...)
	}
}

func (n *nester) rejoin(head partID, edges ...edgeID) {
	id := n.newPart(edges...)
	n.parts[id].rejoins, n.parts[id].kind = head, jumps
	n.newEdge(id, 0, n.pendingOn(edges))
}

// closeLoop leads the edges to a latch back to the header. If all lanes always go round together,
// the loop needs nothing more.
func (n *nester) closeLoop(at place) {
	s := n.leave()
	if edges, isMixed := n.arrivals(at); !isMixed {
		n.connect(s.head, edges...)
		return
	}
	edges := n.departures(s)
	places := n.pendingOn(edges)
	latch := n.gather(edges)
	n.parts[latch].kind, n.parts[latch].tested = repeats, at
	n.connect(s.head, n.newEdge(latch, 0, n.sets.of(at)))
	n.rejoin(latch, n.newEdge(latch, 1, n.sets.rest(places)))
	n.parts[s.head].latch = latch
}
