package borrow

import (
	"math/rand/v2"
	"slices"
	"testing"
)

func TestLentSlicesDoNotOverlap(t *testing.T) {
	var arena Arena
	random := rand.New(rand.NewPCG(1, 2))
	for range 4 {
		arena.Reset()
		var lent [][][3]byte
		for i := range byte(100) {
			s := Zeros[[3]byte](&arena, random.IntN(1<<random.IntN(18)))
			if slices.ContainsFunc(s, func(element [3]byte) bool { return element != [3]byte{} }) {
				t.Fatal("Zeros returned stale memory")
			}
			for j := range s {
				s[j] = [3]byte{i, i, i}
			}
			longer := Extend(&arena, s, 1)
			longer[len(s)] = [3]byte{i, i, i}
			lent = append(lent, s, longer)
		}
		for i, s := range lent {
			mark := byte(i / 2)
			if slices.ContainsFunc(s, func(element [3]byte) bool { return element != [3]byte{mark, mark, mark} }) {
				t.Fatalf("slice %d has been overwritten", i)
			}
		}
	}
}

func TestWarmArenaAllocatesNothing(t *testing.T) {
	var arena Arena
	pass := func() {
		arena.Reset()
		for size := 1; size < 1<<20; size *= 3 {
			Room[int32](&arena, size)
		}
	}
	if allocations := testing.AllocsPerRun(3, pass); allocations != 0 {
		t.Errorf("a pass makes %v allocations", allocations)
	}
}
