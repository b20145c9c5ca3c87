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

// bindingSteps has a bit for each kind of step that only binds something, and cannot fail.
const bindingSteps = 1<<table.LoadOperands | 1<<table.LoadInt | 1<<table.LoadResult | 1<<table.MakeLeaf |
	1<<table.MakeNode | 1<<table.CallTransform

// foresee returns what a shape says of a rule's steps, and those from the first that must still be run.
func (s *Selector) foresee(rule *table.Rule, seen shape) (worst outcome, left []table.Step) {
	steps, answered := s.table.StepsToRun(rule), 0
	worst = passes
	for i, step := range steps {
		switch {
		case isForeseeable(step):
			if worst = min(worst, s.foreseeStep(step, seen)); worst == fails {
				return fails, nil
			}
			if step.Kind != table.CallComplex && answered == i {
				answered++
			}
		case uint32(bindingSteps)>>step.Kind&1 != 0 || step.Kind == table.LoadRest && step.N == 0:
			worst = min(worst, passesOnceRun)
		default:
			worst = unknown
		}
	}
	return worst, steps[answered:]
}

func (s *Selector) foreseeStep(step table.Step, seen shape) outcome {
	switch step.Kind {
	case table.CheckMode:
		return outcomeOf(seen.outline.mode()&dag.Mode(step.N) == dag.Mode(step.Arg))
	case table.CheckType:
		return outcomeOf(s.table.TypeSets[step.Arg].Has(seen.outline.typeAt(step.Slot)))
	}
	hook := &s.table.Hooks[step.Arg]
	if hook.LooksAt == nil || slices.Contains(hook.LooksAt, seen.features.Operand(int(step.Slot)-1)) {
		return unknown
	}
	return outcomeOf(hook.PassesOthers)
}

// isForeseeable reports whether a step asks only what the shape of a node may answer.
func isForeseeable(step table.Step) bool {
	isOperandType := step.Kind == table.CheckType && step.Slot <= table.FilteredOperands
	return step.Kind == table.CheckMode || isOperandType || step.IsOperandHook()
}
