package callgraph

import (
	"slices"
	"testing"
)

func TestOrder(t *testing.T) {
	for _, test := range []struct {
		graph Graph
		want  []int
	}{
		{Graph{{1}, {2}, {}}, []int{0, 1, 2}},
		{Graph{{0, 1}, {}}, []int{0, 1}},
		{Graph{{1}, {2, 3}, {1}, {}}, []int{3, 1, 2, 0}},
		{Graph{{1}, {0, 2}, {3}, {2}, {0}}, []int{2, 3, 0, 1, 4}},
	} {
		if got := test.graph.Order(); !slices.Equal(got, test.want) {
			t.Errorf("the order of %v is %v, want %v", test.graph, got, test.want)
		}
	}
}
