package dag

import "testing"

func TestLeafTableKeepsOneBlocksLeavesAsItShrinksAndGrows(t *testing.T) {
	var table leafTable
	for _, leaves := range []int64{5000, 3, 5000, 10, 700, 1, 20000} {
		table.reset()
		for bits := range leaves {
			v := table.find(leafKey{bits, Constant, I32})
			if *v != NoValue {
				t.Fatalf("a block of %d leaves starts with the leaf %d", leaves, bits)
			}
			*v = Value(bits)
		}
		for bits := range leaves {
			if v := *table.find(leafKey{bits, Constant, I32}); v != Value(bits) {
				t.Fatalf("the leaf %d of %d has the value %d", bits, leaves, v)
			}
		}
	}
}
