package allocate

import (
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/gcn-isel/gcn-isel/target/gcn/internal/backend/borrow"
)

// timeline is the plain form of a cell's segments: the value at each point, or 0.
type timeline [20000]valueID

func (line *timeline) admits(s segment) bool {
	return !slices.ContainsFunc(line[s.start:s.end], func(v valueID) bool { return v != 0 && v != s.value })
}

func (line *timeline) add(s segment) {
	for at := s.start; at < s.end; at++ {
		line[at] = s.value
	}
}

func TestUniteInAnyOrder(t *testing.T) {
	const lives, longest, bundle = 4000, 8, noCell + 1
	random := rand.New(rand.NewPCG(1, 2))
	l := liveness{arena: new(borrow.Arena), cells: make([]cell, lives)}
	var want, got timeline
	for id := bundle + 1; id < lives; id++ {
		start := point(random.IntN(len(want) - longest))
		s := segment{start: start, end: start + 1 + point(random.IntN(longest)), value: 1 + valueID(random.IntN(2))}
		l.add(&l.cells[id], s)
		if conflicts := l.conflict(bundle, id); conflicts == want.admits(s) {
			t.Fatalf("for %v, conflict is %t", s, conflicts)
		} else if !conflicts {
			l.unite(bundle, id)
			want.add(s)
		}
	}
	if !l.hasRuns {
		t.Fatal("the life never grew long enough to have runs")
	}
	l.mergeRuns(&l.cells[bundle])
	var end point
	for _, s := range l.segmentsOf(&l.cells[bundle]) {
		if s.start < end {
			t.Fatalf("%v starts before the one before it ends, at %d", s, end)
		}
		got.add(s)
		end = s.end
	}
	if got != want {
		t.Error("the segments are not those that were joined")
	}
}
