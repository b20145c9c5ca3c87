package abi

import (
	"cmp"
	"fmt"

	"github.com/gcn-isel/gcn-isel/dag"
)

// MaxGroupSize is the most work-items that a work-group has on any processor.
const MaxGroupSize = 1024

// GroupLimit returns the most work-items that a work-group has.
func GroupLimit(k dag.Kernel) uint32 {
	return cmp.Or(k.GroupSize[0]*k.GroupSize[1]*k.GroupSize[2], k.MaxGroupSize, MaxGroupSize)
}

// MaxItemID returns the greatest work-item id along an axis.
func MaxItemID(k dag.Kernel, axis int) uint32 { return cmp.Or(k.GroupSize[axis], GroupLimit(k)) - 1 }

// CheckGroupSize reports a work-group that no processor could launch.
func CheckGroupSize(k dag.Kernel) error {
	x, y, z := k.GroupSize[0], k.GroupSize[1], k.GroupSize[2]
	switch {
	case max(x, y, z, k.MaxGroupSize, x*y*z) > MaxGroupSize:
		return fmt.Errorf("a work-group has at most %d work-items", MaxGroupSize)
	case min(x, y, z) == 0 && max(x, y, z) > 0:
		return fmt.Errorf("the work-group size %v has an axis of 0; an unused axis is 1", k.GroupSize)
	case k.MaxGroupSize != 0 && x*y*z > k.MaxGroupSize:
		return fmt.Errorf("the work-group size %v exceeds the maximum, %d", k.GroupSize, k.MaxGroupSize)
	}
	return nil
}

func (a *Lowering) checkLDS(bytes int) error {
	if most := a.chip.LDSBytes; bytes > most {
		return fmt.Errorf("a work-group has at most %d bytes of LDS, not %d", most, bytes)
	}
	return nil
}
