package flow

import (
	"math/rand/v2"
	"slices"
	"testing"
)

func graphOf(successors [][]int32) *Graph[int32] {
	g := new(Graph[int32])
	g.Reset(len(successors))
	for from, list := range successors {
		for _, to := range list {
			g.AddEdge(int32(from), to)
		}
	}
	g.Analyze()
	return g
}

// By Menger's theorem, two disjoint paths lead to a block unless one block or edge lies on all.
func isJoin(g *Graph[int32], branch, b int32) bool {
	others := slices.DeleteFunc(slices.Clone(g.Successors(branch)), func(to int32) bool { return to == b })
	if isDirect := len(others) < len(g.Successors(branch)); isDirect {
		anyBlock := func(int32) bool { return true }
		return slices.ContainsFunc(others, func(to int32) bool { return reaches(g, to, b, anyBlock) })
	}
	for avoided := range int32(g.Len()) {
		if avoided != b && !reaches(g, branch, b, func(c int32) bool { return c != avoided }) {
			return false
		}
	}
	return true
}

func TestJoinsAreExactWithoutLoops(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 4))
	var joins Joins[int32]
	for range 2000 {
		n := 2 + random.Int32N(10)
		successors := make([][]int32, n)
		for from := range n - 1 {
			for range random.IntN(4) {
				if to := from + 1 + random.Int32N(n-from-1); !slices.Contains(successors[from], to) {
					successors[from] = append(successors[from], to)
				}
			}
		}
		g := graphOf(successors)
		for _, branch := range g.Order() {
			joins.Reset(g)
			joins.Split(branch)
			for b := range n {
				if want := isJoin(g, branch, b); slices.Contains(joins.Blocks, b) != want {
					t.Fatalf("%v: a split at %d gives the joins %v", successors, branch, joins.Blocks)
				}
			}
		}
	}
}

func TestJoinsAndLoops(t *testing.T) {
	tests := []struct {
		name         string
		successors   [][]int32
		split        int32
		joins, loops []int32
	}{
		{"if in a loop", [][]int32{{1}, {2, 3}, {3}, {1, 4}, {}}, 1, []int32{3}, nil},
		{"loop in an if", [][]int32{{1, 2}, {1, 2}, {}}, 0, []int32{2}, nil},
		{"exit", [][]int32{{1}, {1, 2}, {}}, 1, nil, []int32{1}},
		{"continue", [][]int32{{1}, {2, 5}, {3, 4}, {1}, {1}, {}}, 2, []int32{1}, nil},
		{"uniform break in one arm", [][]int32{{1}, {2, 3}, {4, 3}, {1, 4}, {}}, 1, []int32{3, 4}, []int32{1}},
		{"inner exit", [][]int32{{1}, {2}, {2, 3}, {1, 4}, {}}, 2, nil, []int32{2}},
		{"exit from both", [][]int32{{1}, {2}, {3, 5}, {2, 4}, {1}, {}}, 2, nil, []int32{1, 2}},
		{"two entries", [][]int32{{1, 2}, {2}, {1, 3}, {}}, 0, []int32{1, 2}, []int32{2}},
		{"two entries, after a join", [][]int32{{1, 2}, {2}, {3, 4}, {4}, {3, 5}, {}}, 0, []int32{2}, nil},
	}
	for _, test := range tests {
		var joins Joins[int32]
		joins.Reset(graphOf(test.successors))
		joins.Split(test.split)
		slices.Sort(joins.Blocks)
		slices.Sort(joins.Loops)
		if !slices.Equal(joins.Blocks, test.joins) || !slices.Equal(joins.Loops, test.loops) {
			t.Errorf("%s: got the joins %v and the loops %v", test.name, joins.Blocks, joins.Loops)
		}
	}
}

// Followed block by block, each of these early returns would be a walk to the end of the function.
func TestManyEarlyReturnsStayExact(t *testing.T) {
	const branches = 100_000
	successors := make([][]int32, branches+2)
	for b := range int32(branches) {
		successors[b] = []int32{b + 1, branches + 1}
	}
	successors[branches] = []int32{branches + 1}
	var joins Joins[int32]
	joins.Reset(graphOf(successors))
	for b := range int32(branches) {
		joins.Split(b)
	}
	if !slices.Equal(joins.Blocks, []int32{branches + 1}) {
		t.Errorf("got %d joins, want only the last block", len(joins.Blocks))
	}
}

func TestTangledGraphErrsTowardJoins(t *testing.T) {
	const depth = 20_000
	successors := make([][]int32, 2*depth+2)
	successors[0] = []int32{1}
	for b := int32(1); b <= depth; b++ { // each loop is left from the innermost
		successors[b] = []int32{b + 1}
		successors[depth+b] = []int32{b, depth + b + 1}
	}
	var joins Joins[int32]
	joins.Reset(graphOf(successors))
	for b := range int32(depth) {
		joins.Split(depth + 1 + b)
	}
	if len(joins.Loops) != depth {
		t.Errorf("lanes leave %d loops apart, want all %d", len(joins.Loops), depth)
	}
}
