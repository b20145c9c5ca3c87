package isel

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
	passes
	depends // on the shape
)

func outcomeOf(holds bool) outcome {
	if holds {
		return passes
	}
	return fails
}

// outcomeOfAll returns what any shape says of some steps.
func outcomeOfAll(steps []table.Step) outcome {
	switch {
	case len(steps) == 0:
		return passes
	case slices.ContainsFunc(steps, isForeseeable):
		return depends
	}
	return unknown
}

func (s *Selector) foresee(rule ruleRef, subject subject, features table.Features) outcome {
	worst := passes
	for _, step := range s.table.Steps.At(s.programs[rule].steps) {
		worst = min(worst, s.foreseeStep(step, subject, features))
	}
	return worst
}

func (s *Selector) foreseeStep(step table.Step, subject subject, features table.Features) outcome {
	switch {
	case !isForeseeable(step):
		return unknown
	case step.Kind == table.CheckMode:
		return outcomeOf(subject.mode()&dag.Mode(step.N) == dag.Mode(step.Arg))
	case step.Kind == table.CheckType:
		return outcomeOf(s.table.TypeSets[step.Arg].Has(features.Type()))
	}
	hook := &s.table.Hooks[step.Arg]
	if hook.LooksAt == nil || slices.Contains(hook.LooksAt, features.Operand(int(step.Slot)-1)) {
		return unknown
	}
	return outcomeOf(hook.PassesOthers)
}

// isForeseeable reports whether a step asks only what the shape of a node may answer.
func isForeseeable(step table.Step) bool {
	return step.Kind == table.CheckMode || step.Kind == table.CheckType && step.Slot == 1 || isOperandHook(step)
}

// isOperandHook reports whether a step calls a ComplexPattern on an operand whose operation is
// among the node's features.
func isOperandHook(step table.Step) bool {
	return step.Kind == table.CallComplex && step.Slot >= 1 && step.Slot <= table.FilteredOperands
}

// SurelySelects reports whether one instruction, or none, computes a pure node of f for certain,
// whatever computes its operands and whether or not it is divergent. It is much cheaper than
// [Selector.Try], which may still select a node for which it reports false.
// It is for a target's package, and is not part of the stable API.
func (s *Selector) SurelySelects(f *dag.Function, n *dag.Node) bool {
	operands := f.Operands(n)
	if len(operands) == 0 || len(operands) > table.FilteredOperands || n.Types[1] != dag.NoType || n.HasChain() {
		return false
	}
	types := [1 + table.FilteredOperands]dag.Type{n.Types[0]} // by slot
	features := table.ResultUsed | table.TypeFeatures(f.Type(operands[0]))
	for i, v := range operands {
		types[1+i] = f.Type(v)
		if op := f.Def(v).Op; op.IsCondCode() {
			features |= table.OperandFeatures(i, op)
		}
	}
	subject := subjectOf(n.Op, types[0], f.Mode)
	if table.KeyIsOperand(n.Op, types[0]) {
		subject = subjectOf(n.Op, types[1], f.Mode)
	}
	return s.hasSureRule(subject, features, types[:1+len(operands)]) &&
		s.hasSureRule(subject, features|table.InVector, types[:1+len(operands)])
}

// hasSureRule reports whether a shape with the given types in its first slots must match a rule
// that is at most one instruction.
func (s *Selector) hasSureRule(subject subject, features table.Features, types []dag.Type) bool {
	mayFail := func(step table.Step) bool {
		if step.Kind == table.CheckType && int(step.Slot) < len(types) {
			return !s.table.TypeSets[step.Arg].Has(types[step.Slot])
		}
		return s.foreseeStep(step, subject, features) != passes
	}
	candidates := s.candidatesFor(subject)
	for i := range candidates {
		if c := &candidates[i]; s.admits(c, subject, features) {
			p := &s.programs[refOf(c.rule)]
			if (p.single.layout != nil || p.alias != 0) && !slices.ContainsFunc(s.table.Steps.At(p.steps), mayFail) {
				return true
			}
		}
	}
	return false
}
