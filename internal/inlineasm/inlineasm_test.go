package inlineasm

import (
	"fmt"
	"testing"
)

func TestGroups(t *testing.T) {
	const glue = -1
	const output, tiedInput, clobber = 2 | 2<<3 | 7<<16, 1 | 2<<3 | 1<<31, 4 | 1<<3
	operands := []int64{0, 0, 0, 0, output, 10, 11, tiedInput, 12, 13, clobber, 14, glue}
	var got string
	for group, members := range Groups(operands, func(v int64) (int64, bool) { return v, v != glue }) {
		_, isTied := group.TiedTo()
		got += fmt.Sprintln(group.Kind(), group.IsOutput(), isTied, members)
	}
	if want := "2 true false [10 11]\n1 false true [12 13]\n4 false false [14]\n"; got != want {
		t.Errorf("got:\n%swant:\n%s", got, want)
	}
}
