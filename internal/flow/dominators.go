package flow

// Dominator returns the nearest other block that lies on every path to b, or None for the entry
// and for an unreachable block.
func (g *Graph[B]) Dominator(b B) B { return g.blocks[b].dominator }

// Dominates reports whether a lies on every path from the entry to b. A block dominates itself,
// and every block dominates one that no path reaches.
func (g *Graph[B]) Dominates(a, b B) bool {
	return !g.Reachable(b) || g.blocks[a].dominated.contains(g.blocks[b].dominated)
}

// Rank returns the place of a reachable block in a preorder of the dominator tree: the blocks that it
// dominates follow it directly.
func (g *Graph[B]) Rank(b B) int { return int(g.blocks[b].dominated.first) }

// HighestDominator is [Ancestry.Highest] among the dominators of a block.
func (g *Graph[B]) HighestDominator(b B, holds func(B) bool) B {
	return g.climb(&g.dominatorTree, g.Dominator, b, holds)
}

// findDominators is Lengauer and Tarjan's algorithm. A block's semi is the preorder number of its
// semidominator, link and best are its place in the forest of finished blocks, and bucket starts the
// list, joined by inBucket, of the blocks whose semidominator it is.
func (g *Graph[B]) findDominators() {
	blocks := g.blocks
	for _, b := range g.preorder {
		w := &blocks[b]
		w.semi, w.link, w.best, w.bucket = w.searched.first, None, b, None
	}
	for i := len(g.preorder) - 1; i > 0; i-- {
		b := g.preorder[i]
		w := &blocks[b]
		for _, from := range g.Predecessors(b) {
			if !g.Reachable(from) {
				continue
			}
			if blocks[from].link != None {
				from = g.leastAbove(from)
			}
			w.semi = min(w.semi, blocks[from].semi)
		}
		if w.link = w.parent; w.semi == blocks[w.parent].searched.first {
			w.dominator = w.parent // as for most blocks, so it need not wait in a bucket
		} else {
			semidominator := &blocks[g.preorder[w.semi]]
			w.inBucket, semidominator.bucket = semidominator.bucket, b
		}
		parent := &blocks[w.parent]
		for v := parent.bucket; v != None; v = blocks[v].inBucket {
			blocks[v].dominator = w.parent
			if least := g.leastAbove(v); blocks[least].semi < blocks[v].semi {
				blocks[v].dominator = least
			}
		}
		parent.bucket = None
	}
	for _, b := range g.preorder[1:] {
		if w := &blocks[b]; w.dominator != g.preorder[w.semi] {
			w.dominator = blocks[w.dominator].dominator
		}
	}
	g.numberTree(func(w *block[B]) (B, *interval) { return w.dominator, &w.dominated })
}

// leastAbove returns the block with the least semidominator on the forest's path to b, and shortens that path.
func (g *Graph[B]) leastAbove(b B) B {
	blocks, path := g.blocks, g.stack[:0]
	for v := b; blocks[v].link != None && blocks[blocks[v].link].link != None; v = blocks[v].link {
		path = append(path, v)
	}
	for i := len(path) - 1; i >= 0; i-- {
		v := &blocks[path[i]]
		above := &blocks[v.link]
		if blocks[above.best].semi < blocks[v.best].semi {
			v.best = above.best
		}
		v.link = above.link
	}
	g.stack = path
	return blocks[b].best
}

// numberTree fills in the intervals of a forest whose parents come before their children in
// preorder. A block's next is the first number that its children have not taken.
func (g *Graph[B]) numberTree(vertex func(*block[B]) (parent B, place *interval)) {
	for i := len(g.preorder) - 1; i >= 0; i-- {
		parent, place := vertex(&g.blocks[g.preorder[i]])
		place.size++
		if parent != None {
			_, above := vertex(&g.blocks[parent])
			above.size += place.size
		}
	}
	var nextRoot int32
	for _, b := range g.preorder {
		parent, place := vertex(&g.blocks[b])
		next := &nextRoot
		if parent != None {
			next = &g.blocks[parent].next
		}
		place.first, g.blocks[b].next = *next, *next+1
		*next += place.size
	}
}
