package selection

import (
	"slices"

	"github.com/gcn-isel/gcn-isel/dag"
	"github.com/gcn-isel/gcn-isel/internal/table"
)

// outcome is what a shape alone says of a step, or of all of a rule's.
type outcome uint8

const (
	fails outcome = iota
	unknown
	passesOnceRun // but what it binds depends on more than the shape
	passes
)

func outcomeOf(holds bool) outcome {
	if holds {
		return passes
	}
	return fails
}

// foresee returns what a shape says of a rule's steps, and those from the first that must still be run.
func (s *Selector) foresee(steps table.Span[table.Step], seen shape) (worst outcome, left table.Span[table.Step]) {
	worst, left = passes, steps
	for i, step := range s.table.Steps.At(steps) {
		if worst = min(worst, s.foreseeStep(step, seen)); worst == fails {
			break
		}
		if worst == passes && step.Kind != table.CallComplex && left.Start == steps.Start+uint32(i) {
			left.Start++
		}
	}
	return worst, left
}

func (s *Selector) foreseeStep(step table.Step, seen shape) outcome {
	switch step.Kind {
	case table.CheckMode:
		return outcomeOf(seen.outline.mode()&dag.Mode(step.N) == dag.Mode(step.Arg))
	case table.CheckType:
		if isForeseeable(step) {
			return outcomeOf(s.table.TypeSets[step.Arg].Has(seen.outline.typeAt(step.Slot)))
		}
	case table.CallComplex:
		return foreseeHook(&s.table.Hooks[step.Arg], step, seen)
	case table.LoadOperands, table.LoadInt, table.LoadResult, table.MakeLeaf, table.MakeNode, table.CallTransform:
		return passesOnceRun
	case table.LoadRest:
		if step.N == 0 {
			return passesOnceRun
		}
	}
	return unknown
}

func foreseeHook(hook *table.Hook, step table.Step, seen shape) outcome {
	if !isOperandHook(step) || hook.LooksAt == nil ||
		slices.Contains(hook.LooksAt, seen.features.Operand(int(step.Slot)-1)) {
		return unknown
	}
	return outcomeOf(hook.PassesOthers)
}

// isForeseeable reports whether a step asks only what the shape of a node may answer.
func isForeseeable(step table.Step) bool {
	isOperandType := step.Kind == table.CheckType && step.Slot <= table.FilteredOperands
	return step.Kind == table.CheckMode || isOperandType || isOperandHook(step)
}

// isOperandHook reports whether a step calls a ComplexPattern on an operand whose operation is
// among the node's features.
func isOperandHook(step table.Step) bool {
	return step.Kind == table.CallComplex && step.Slot >= 1 && step.Slot <= table.FilteredOperands
}
