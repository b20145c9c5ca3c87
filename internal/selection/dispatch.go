package selection

import (
	"github.com/gcn-isel/gcn-isel/dag"
	"github.com/gcn-isel/gcn-isel/internal/table"
)

// dispatch finds the rules worth trying for an operation, in rule order.
type dispatch struct {
	asksAbout  [askedOps]opFilter // by operation: those of operands that make a difference to its rules
	byOp       []table.Span[candidate]
	candidates table.Pool[candidate]
}

// askedOps is a little more than a target has operations. Any beyond it share the entries of others.
const askedOps = 1 << 10

// candidate is what the matcher reads of a rule before it decides to try it.
type candidate struct {
	table.Filter
	rule  table.RuleID
	types uint16
}

// buildDispatch groups by operation the rules that the processor has.
func (s *Selector) buildDispatch() {
	rules := s.table.Rules
	enabled := make([]table.RuleID, 0, len(rules))
	s.byOp = make([]table.Span[candidate], s.ops.Len())
	for id := range rules {
		if s.set.AllHold(rules[id].Conditions) {
			enabled = append(enabled, table.RuleID(id))
			s.byOp[rules[id].Op].End++
		}
	}
	start := uint32(0)
	for op, counted := range s.byOp {
		s.byOp[op] = table.Span[candidate]{Start: start, End: start}
		start += counted.End
	}
	s.candidates = make([]candidate, len(enabled))
	for _, id := range enabled {
		rule := &rules[id]
		s.candidates[s.byOp[rule.Op].End] = candidate{rule.Filter, id, rule.Types}
		s.byOp[rule.Op].End++
		s.asksAbout[rule.Op%askedOps] |= s.askedAbout(rule)
	}
}

// askedAbout returns the operations of a root's first operands that a rule tells from others.
func (s *Selector) askedAbout(rule *table.Rule) (ops opFilter) {
	for i := range table.FilteredOperands {
		if rule.Filter.Mask.Operand(i) != 0 {
			ops |= filterOf(rule.Filter.Want.Operand(i))
		}
	}
	for _, step := range s.stepsOf(rule) {
		if isOperandHook(step) {
			ops |= s.hooks[step.Arg].looksAt
		}
	}
	return ops
}

// stepsOf returns the steps of a rule that a node's features leave to run.
func (s *Selector) stepsOf(rule *table.Rule) []table.Step {
	return s.table.Steps.At(rule.Steps)[rule.Filtered:]
}

func (d *dispatch) candidatesFor(op dag.Op) []candidate {
	if int(op) >= len(d.byOp) {
		return nil
	}
	return d.candidates.At(d.byOp[op])
}
