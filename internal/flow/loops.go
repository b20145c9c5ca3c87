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

// Irreducible reports whether some loop can be entered at a block other than its header.
func (g *Graph[B]) Irreducible() bool { return g.irreducible }

// sideEntry is a link in a header's list of the blocks that enter its loop elsewhere.
type sideEntry[B ~int32] struct {
	from B
	next int32
}

// findLoops is Havlak's algorithm: it collapses loops into their headers, the innermost first. A block's
// link is a header that it has been collapsed into, and a header's next starts its list of side entries.
func (g *Graph[B]) findLoops() {
	g.sideEntries = g.sideEntries[:0]
	for _, b := range g.preorder {
		g.blocks[b].link, g.blocks[b].next = None, None
	}
	for i := len(g.preorder) - 1; i >= 0; i-- {
		header := g.preorder[i]
		g.body = g.body[:0]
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
		g.sideEntries = append(g.sideEntries, sideEntry[B]{b, head.next})
		head.next, g.irreducible = int32(len(g.sideEntries)-1), true
		return
	case member.loop == b:
		member.outerLoop = header
	default:
		member.loop = header
	}
	member.link, g.body = header, append(g.body, b)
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
