package flow

// A loop is known by its header: the first of its blocks that the depth-first search reaches.
// Two loops are disjoint, or one lies within the other.

// Loop returns the header of the innermost loop that holds b, or None. A header is in its own loop.
func (g *Graph[B]) Loop(b B) (header B) { return g.blocks[b].loop }

// OuterLoop returns the header of the loop that lies just around another, or None.
func (g *Graph[B]) OuterLoop(header B) B { return g.blocks[header].outerLoop }

// InLoop reports whether the loop with the given header holds b, at any depth.
func (g *Graph[B]) InLoop(b, header B) bool {
	inner := g.blocks[b].loop
	return inner != None && g.blocks[header].nested.contains(g.blocks[inner].nested)
}

// OutermostLoop returns the header of the outermost loop around a block for which a condition holds, or
// None. The condition must hold for all the loops between that one and the block.
func (g *Graph[B]) OutermostLoop(b B, holds func(header B) bool) (header B) {
	if header = g.Loop(b); header == None || !holds(header) {
		return None
	}
	return g.climb(&g.loopTree, g.OuterLoop, header, holds)
}

// OutermostLeft returns the header of the outermost loop that holds from and not to, or None.
func (g *Graph[B]) OutermostLeft(from, to B) (header B) {
	return g.OutermostLoop(from, func(header B) bool { return !g.InLoop(to, header) })
}

// Irreducible reports whether some loop can be entered at a block other than its header.
func (g *Graph[B]) Irreducible() bool { return g.irreducible }

// sideEntry is a link in a list of the blocks that enter loops elsewhere than at their headers.
type sideEntry[B ~int32] struct {
	from, header B
	next         int32
}

// findLoops is Havlak's algorithm: it collapses loops into their headers, the innermost first. A block's
// link is a header that it has been collapsed into, and a header's next starts its list of side entries.
//
// A side entry matters again only to the loops that can hold its source. As Ramalingam proposed, it
// waits for those in the list that semi starts, and is not passed up through every loop between.
func (g *Graph[B]) findLoops() {
	g.sideEntries = g.sideEntries[:0]
	for _, b := range g.preorder {
		g.blocks[b].link, g.blocks[b].next, g.blocks[b].semi = None, None, None
	}
	for i := len(g.preorder) - 1; i >= 0; i-- {
		header := g.preorder[i]
		g.body = g.body[:0]
		g.resumeSideEntries(header)
		for _, from := range g.Predecessors(header) {
			if g.IsBackEdge(from, header) {
				g.blocks[header].loop = header
				g.addToLoop(from, header)
			}
		}
		for next := 0; next < len(g.body); next++ {
			member := g.body[next]
			for _, from := range g.Predecessors(member) {
				g.addToLoop(from, header)
			}
			for entry := g.blocks[member].next; entry != None; entry = g.sideEntries[entry].next {
				g.addToLoop(g.sideEntries[entry].from, header)
			}
		}
	}
	g.numberTree(func(w *block[B]) (B, *interval) { return w.outerLoop, &w.nested })
}

// addToLoop deals with a block that leads into the loop being collapsed.
func (g *Graph[B]) addToLoop(b, header B) {
	if !g.Reachable(b) {
		return
	}
	b = g.collapsedInto(b)
	member, head := &g.blocks[b], &g.blocks[header]
	switch {
	case b == header:
		return
	case !head.searched.contains(member.searched):
		g.postponeSideEntry(b, header)
		return
	case member.loop == b:
		member.outerLoop = header
	default:
		member.loop = header
	}
	member.link, g.body = header, append(g.body, b)
}

// postponeSideEntry leaves an entry with the nearest block from which the search reached both its ends.
func (g *Graph[B]) postponeSideEntry(from, header B) {
	parent := func(b B) B { return g.blocks[b].parent }
	isApart := func(b B) bool { return !g.blocks[b].searched.contains(g.blocks[from].searched) }
	common := &g.blocks[parent(g.climb(&g.searchTree, parent, header, isApart))]
	g.sideEntries = append(g.sideEntries, sideEntry[B]{from, header, common.semi})
	common.semi, g.irreducible = int32(len(g.sideEntries)-1), true
}

// resumeSideEntries gives each entry that waits at a block to the outermost loop so far that it enters.
func (g *Graph[B]) resumeSideEntries(at B) {
	for next := g.blocks[at].semi; next != None; {
		entry := &g.sideEntries[next]
		entered := &g.blocks[g.collapsedInto(entry.header)]
		next, entry.next, entered.next = entry.next, entered.next, next
	}
}

// collapsedInto returns the header of the outermost loop found so far around b, or else b.
func (g *Graph[B]) collapsedInto(b B) B {
	root := b
	for g.blocks[root].link != None {
		root = g.blocks[root].link
	}
	for b != root {
		next := g.blocks[b].link
		g.blocks[b].link, b = root, next
	}
	return root
}
