package eval

import (
	"testing"

	"github.com/gcn-isel/gcn-isel/dag"
	"github.com/gcn-isel/gcn-isel/target/gcn/internal/eval/ops"
	"github.com/gcn-isel/gcn-isel/target/gcn/internal/eval/wave"
)

func TestRecalledInputsAreThoseOfTheSeed(t *testing.T) {
	var recall wave.Recall
	for i := range uint64(4000) {
		h := ops.Mix(i, 0)
		style := wave.Style(h >> 8 % uint64(wave.NumStyles))
		in := wave.Inputs{Seed: h & 1, Style: style, Constants: []uint32{uint32(i)}}
		key, lanes, divergent := h>>1&1, ^wave.Mask(h>>2&1), h>>3&1 == 0
		typ := [...]dag.Type{dag.I32, dag.F32}[h>>4&1]
		var got, want wave.Row
		recall.Fill(&in, wave.Bits{&got}, key, typ, divergent, lanes)
		if in.Fill(wave.Bits{&want}, key, typ, divergent, lanes); got != want {
			t.Fatalf("request %d gives %x, want %x", i, got, want)
		}
	}
}
