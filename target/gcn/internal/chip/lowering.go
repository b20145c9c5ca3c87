package chip

import (
	"errors"
	"fmt"
	"strings"
)

const (
	// conventions are the features that decide where a function finds its inputs, and what its nodes mean.
	conventions = `architected-flat-scratch architected-sgprs packed-tid user-sgpr-init16-bug gfx90a-insts
		gfx10-3-insts unpacked-d16-vmem ldsbankcount16`
	// liberties are those with which LLVM leaves out a slower form that is right without them.
	liberties = `unaligned-access-mode unaligned-scratch-access trap-handler kernarg-preload
		agent-scope-fine-grained-remote-memory-atomics memory-atomic-fadd-f32-denormal-support
		addressablelocalmemorysize163840`
	// faults are those that LLVM works round as it lowers.
	faults = `lds-misaligned-bug priv-enabled-trap2-nop-bug image-gather4-d16-bug image-store-d16-bug
		cvt-fp8-vop1-bug`
)

// CheckLoweringHoldsOn reports why a function that LLVM lowered for c could be wrong on another chip.
// An instruction that the other lacks is no such reason, since selection finds that by itself.
func (c *Chip) CheckLoweringHoldsOn(other *Chip) error {
	switch {
	case c.Generation != other.Generation:
		return errors.New("the generations differ")
	case c.WaveSize != other.WaveSize:
		return errors.New("the wave sizes differ")
	case c.IsHSA() != other.IsHSA() || c.isPAL() != other.isPAL() || c.isMesa() != other.isMesa():
		return errors.New("the operating systems differ")
	case c.FlatScratch() != other.FlatScratch():
		return errors.New("they reach the stack in different ways")
	}
	for feature := range strings.FieldsSeq(conventions + " " + liberties + " " + faults) {
		lost, gained := c.Has(feature) && !other.Has(feature), !c.Has(feature) && other.Has(feature)
		if lost && !hasWord(faults, feature) || gained && !hasWord(liberties, feature) {
			return fmt.Errorf("they differ in %s", feature)
		}
	}
	return nil
}
