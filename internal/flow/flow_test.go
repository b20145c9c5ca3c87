package flow

import (
	"math/rand/v2"
	"slices"
	"testing"
)

// reaches reports whether a path of at least one edge leads from one block to another through allowed blocks.
func reaches(g *Graph[int32], from, to int32, allowed func(int32) bool) bool {
	seen := make([]bool, g.Len())
	for pending := []int32{from}; len(pending) > 0; pending = pending[1:] {
		for _, next := range g.Successors(pending[0]) {
			if !seen[next] && allowed(next) {
				seen[next], pending = true, append(pending, next)
			}
		}
	}
	return seen[to]
}

func TestAgainstDefinitions(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	var g Graph[int32]
	for range 3000 {
		n := 1 + random.Int32N(10)
		g.Reset(int(n))
		for range random.Int32N(3 * n) {
			g.AddEdge(random.Int32N(n), random.Int32N(n))
		}
		g.Analyze()
		irreducible := false
		for a := range n {
			if want := a == 0 || reaches(&g, 0, a, func(int32) bool { return true }); g.Reachable(a) != want {
				t.Fatalf("%v: Reachable(%d) is not %v", g.edges, a, want)
			}
			for _, b := range g.Successors(a) {
				backward := g.Reachable(a) && g.Position(b) <= g.Position(a)
				if !slices.Contains(g.Predecessors(b), a) || g.IsBackEdge(a, b) != backward {
					t.Fatalf("%v: the edge from %d to %d is misplaced", g.edges, a, b)
				}
				irreducible = irreducible || backward && !g.Dominates(b, a)
			}
			for _, b := range g.Order() {
				checkPair(t, &g, a, b)
			}
		}
		if g.Irreducible() != irreducible {
			t.Fatalf("%v: Irreducible is not %v", g.edges, irreducible)
		}
	}
}

func checkPair(t *testing.T, g *Graph[int32], a, b int32) {
	avoids := a != 0 && a != b && (b == 0 || reaches(g, 0, b, func(c int32) bool { return c != a }))
	if g.Dominates(a, b) == avoids {
		t.Fatalf("%v: Dominates(%d, %d) is %v", g.edges, a, b, avoids)
	}
	below := func(c int32) bool { return g.Reachable(c) && g.blocks[a].searched.contains(g.blocks[c].searched) }
	inLoop := reaches(g, a, b, below) && reaches(g, b, a, below)
	if (g.Loop(a) == a && g.InLoop(b, a)) != inLoop {
		t.Fatalf("%v: InLoop(%d, %d) is not %v", g.edges, b, a, inLoop)
	}
	left := int32(None)
	for loop := g.Loop(b); loop != None && !g.InLoop(a, loop); loop = g.OuterLoop(loop) {
		left = loop
	}
	if got := g.OutermostLeft(b, a); got != left {
		t.Fatalf("%v: OutermostLeft(%d, %d) is %d, want %d", g.edges, b, a, got, left)
	}
}

func TestDeepNest(t *testing.T) {
	const depth = 100_000
	var g Graph[int32]
	g.Reset(2 * depth)
	for b := range int32(2*depth - 1) {
		g.AddEdge(b, b+1)
	}
	for b := range int32(depth) {
		g.AddEdge(2*depth-1-b, b)
	}
	g.Analyze()
	if g.Loop(depth) != depth-1 || g.OuterLoop(depth-1) != depth-2 ||
		!g.InLoop(depth, 0) || g.Dominator(depth) != depth-1 {
		t.Error("the innermost loop is misplaced")
	}
}
