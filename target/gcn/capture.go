package gcn

import (
	"fmt"

	"github.com/gcn-isel/gcn-isel/dag"
	"github.com/gcn-isel/gcn-isel/target/gcn/internal/chip"
)

// checkCapture refuses a function that LLVM lowered for another processor, if it could be wrong on
// this one.
func (s *Selector) checkCapture(f *dag.Function) error {
	if !f.IsCaptured() || f.Target.CPU == "" || f.Target == s.chip.Target {
		return nil
	}
	captured, err := chip.New(f.Target)
	if err == nil {
		err = captured.CheckLoweringHoldsOn(s.chip)
	}
	if err != nil {
		return &dag.Error{File: f.File, Line: f.Line, Msg: fmt.Sprintf(
			"LLVM lowered @%s for %s, and it cannot be selected for %s: %v; capture it again for that",
			plainName(f), describeTarget(f.Target), describeTarget(s.chip.Target), err)}
	}
	return nil
}

// checkAssumptions refuses a function that was built to rely on what this processor does otherwise.
func (s *Selector) checkAssumptions(f *dag.Function) error {
	for _, assumption := range f.Assumptions {
		if s.chip.Has(assumption.Feature) != assumption.Holds {
			return f.ErrorAt(0, "it was built to rely on %s, so it cannot be selected for %s; build it again for that",
				assumption, describeTarget(s.chip.Target))
		}
	}
	return nil
}
