package flow

import (
	"math/rand/v2"
	"slices"
	"testing"
)

// randomGraph returns a graph in which nothing leads to the entry.
func randomGraph(random *rand.Rand) *Graph[int32] {
	n := 2 + random.Int32N(14)
	successors := make([][]int32, n)
	for from := range n {
		for range 1 + random.IntN(2) {
			to := min(from+1+random.Int32N(3), n-1)
			if random.IntN(3) == 0 {
				to = 1 + random.Int32N(n-1)
			}
			successors[from] = append(successors[from], to)
		}
	}
	return graphOf(successors)
}

// iteratedFrontier follows the definition.
func iteratedFrontier(g *Graph[int32], sets []int32) (merges []int32) {
	for pending := slices.Clone(sets); len(pending) > 0; pending = pending[1:] {
		for _, b := range g.Order() {
			isDominated := func(from int32) bool { return g.Reachable(from) && g.Dominates(pending[0], from) }
			isBeyond := b == pending[0] || !g.Dominates(pending[0], b)
			if isBeyond && slices.ContainsFunc(g.Predecessors(b), isDominated) && !slices.Contains(merges, b) {
				merges, pending = append(merges, b), append(pending, b)
			}
		}
	}
	return merges
}

func TestReachingAgainstDefinitions(t *testing.T) {
	random := rand.New(rand.NewPCG(5, 6))
	var r Reaching[int32]
	for range 1000 {
		g := randomGraph(random)
		r.Reset(g)
		scopes := slices.SortedFunc(slices.Values(g.Order()), func(a, b int32) int { return g.Rank(b) - g.Rank(a) })
		for _, scope := range scopes {
			sets := []int32{scope}
			for range random.IntN(4) {
				sets = append(sets, random.Int32N(int32(g.Len())))
			}
			r.Place(scope, sets)
			checkReaching(t, &r, scope, sets)
		}
	}
}

func checkReaching(t *testing.T, r *Reaching[int32], scope int32, sets []int32) {
	g := r.graph
	merges := iteratedFrontier(g, sets)
	for _, b := range g.Order() {
		if b == scope || !g.Dominates(scope, b) {
			continue
		}
		nearest := b
		for !slices.Contains(sets, nearest) && !slices.Contains(merges, nearest) {
			nearest = g.Dominator(nearest)
		}
		if r.IsMerge(b) != slices.Contains(merges, b) || r.Nearest(b) != nearest {
			t.Fatalf("%v, set in %v: %d has the value of %d, want %d; the merges are %v",
				g.edges, sets, b, r.Nearest(b), nearest, merges)
		}
	}
}

func TestUntangledGraphsAreReducible(t *testing.T) {
	random := rand.New(rand.NewPCG(7, 8))
	var tangles Tangles[int32]
	var untangled Graph[int32]
	for range 3000 {
		g := randomGraph(random)
		n, diverted := int32(g.Len()), false
		tangles.Find(g)
		untangled.Reset(2 * g.Len())
		for _, e := range g.edges {
			if tangle := tangles.Diverted(e.from, e.to); tangle != None {
				untangled.AddEdge(e.from, n+tangle)
				e.from, diverted = n+tangle, true
			}
			untangled.AddEdge(e.from, e.to)
		}
		if untangled.Analyze(); untangled.Irreducible() || diverted != g.Irreducible() {
			t.Fatalf("%v becomes %v", g.edges, untangled.edges)
		}
		for _, b := range g.Order()[1:] {
			if !untangled.Dominates(g.Dominator(b), b) {
				t.Fatalf("%v: %d loses its dominator", g.edges, b)
			}
		}
	}
}
