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

// stepKinds is a set of kinds of step.
type stepKinds uint32

// bindingSteps are the kinds that only bind something, and cannot fail.
const bindingSteps stepKinds = 1<<table.LoadOperands | 1<<table.LoadInt | 1<<table.LoadResult | 1<<table.MakeLeaf |
	1<<table.MakeNode | 1<<table.CallTransform

func (k stepKinds) has(kind table.StepKind) bool { return k&(1<<(kind%32)) != 0 }

// prepareSteps works out what can be said of a rule's steps whatever the shape, and returns the kinds
// of those that no shape answers.
func (s *Selector) prepareSteps(p *program) (kinds stepKinds) {
	p.otherSteps = passes
	for i, step := range s.table.Steps.At(p.steps) {
		if isForeseeable(step) && i < math.MaxUint8 {
			p.foreseeable = uint8(i + 1)
			continue
		}
		kinds |= 1 << (step.Kind % 32)
		if bindingSteps.has(step.Kind) || step.Kind == table.LoadRest && step.N == 0 {
			p.otherSteps = min(p.otherSteps, passesOnceRun)
		} else {
			p.otherSteps = unknown
		}
	}
	return kinds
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
