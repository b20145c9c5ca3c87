package reuse

import (
	"math/rand/v2"
	"slices"
	"testing"
)

func TestListsKeepTheirItems(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	var all Lists[int]
	for range 3 {
		all.Reset()
		var lists [20]List
		var want [len(lists)][]int
		for range 500 {
			which, items := random.IntN(len(lists)), random.Perm(random.IntN(4))
			all.Append(&lists[which], items...)
			want[which] = append(want[which], items...)
		}
		for i, list := range lists {
			if got := all.Of(list); !slices.Equal(got, want[i]) {
				t.Fatalf("list %d is %v, want %v", i, got, want[i])
			}
		}
	}
}

func TestAppendMovesASliceAFewTimes(t *testing.T) {
	const length, mostMoves = 100_000, 10
	var numbers []int
	moves := 0
	for n := range length {
		if len(numbers) == cap(numbers) {
			moves++
		}
		numbers = Append(numbers, n)
	}
	if moves > mostMoves || cap(numbers) > 2*length || len(numbers) != length || !slices.IsSorted(numbers) {
		t.Errorf("%d moves left %d numbers in room for %d", moves, len(numbers), cap(numbers))
	}
}
