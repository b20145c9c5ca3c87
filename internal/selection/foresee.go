package selection

import (
	"math"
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

// prepareForeseeing works out what can be said of a rule's steps whatever the shape.
func (s *Selector) prepareForeseeing(p *program) {
	p.otherSteps = passes
	for i, step := range s.table.Steps.At(p.steps) {
		if isForeseeable(step) && i < math.MaxUint8 {
			p.foreseeable = uint8(i + 1)
		} else if alwaysPasses(step) {
			p.otherSteps = min(p.otherSteps, passesOnceRun)
		} else {
			p.otherSteps = unknown
		}
	}
}

// alwaysPasses reports whether a step only binds something.
func alwaysPasses(step table.Step) bool {
	switch step.Kind {
	case table.LoadOperands, table.LoadInt, table.LoadResult, table.MakeLeaf, table.MakeNode, table.CallTransform:
		return true
	}
	return step.Kind == table.LoadRest && step.N == 0
}

// foresee returns what a shape says of a rule's steps, and those from the first that must still be run.
func (s *Selector) foresee(p *program, seen shape) (worst outcome, left []table.Step) {
	steps, answered := s.table.Steps.At(p.steps), 0
	worst = p.otherSteps
	for i, step := range steps[:p.foreseeable] {
		if !isForeseeable(step) {
			continue
		}
		if worst = min(worst, s.foreseeStep(step, seen)); worst == fails {
			break
		}
		if step.Kind != table.CallComplex && answered == i {
			answered++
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
	return step.Kind == table.CheckMode || isOperandType || isOperandHook(step)
}

// isOperandHook reports whether a step calls a ComplexPattern on an operand whose operation is
// among the node's features.
func isOperandHook(step table.Step) bool {
	return step.Kind == table.CallComplex && step.Slot >= 1 && step.Slot <= table.FilteredOperands
}
