package dag

import (
	"strconv"
	"testing"
)

func TestOpSetFindsNamesAsItGrows(t *testing.T) {
	const added = 5000
	original := NewOpSet()
	ops := original.Clone()
	for i := range added {
		ops.Define(OpInfo{Name: "op" + strconv.Itoa(i)})
	}
	for op := NoOp + 1; int(op) < int(FirstTargetOp)+added; op++ {
		if info := *ops.Info(op); ops.Lookup(info.Name) != op || ops.Define(info) != op {
			t.Fatalf("%s is not found as the operation %d", info.Name, op)
		}
	}
	if op := original.Lookup("op0"); op != NoOp {
		t.Errorf("the original has its clone's operation, as %d", op)
	}
}
