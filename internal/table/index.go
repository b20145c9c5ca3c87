package table

import "github.com/gcn-isel/gcn-isel/dag"

// Index groups the rules by the operation of their roots. It is made with the table, so that a
// selector reads only the rules of the operations that it meets.
type Index struct {
	ByOp       []Span[Candidate]
	Candidates Pool[Candidate]
	// AsksAbout has, at each operation's remainder by AskedOps, the operations of operands that make a
	// difference to its rules.
	AsksAbout []OpFilter
}

// AskedOps is a little more than a target has operations. Any beyond it share the entries of others.
const AskedOps = 1 << 10

// Candidate is what the matcher reads of a rule before it decides to try it.
type Candidate struct {
	Filter
	Conditions Span[ConditionID]
	Rule       RuleID
	Types      uint16
	_          [4]byte
}

// CandidatesFor returns the rules of an operation, in rule order.
func (x *Index) CandidatesFor(op dag.Op) []Candidate {
	if int(op) >= len(x.ByOp) {
		return nil
	}
	return x.Candidates.At(x.ByOp[op])
}

// IndexRules makes the table's Index anew.
func (t *Table) IndexRules() {
	byOp := make([][]Candidate, int(dag.FirstTargetOp)+len(t.Ops))
	t.Index = Index{AsksAbout: make([]OpFilter, AskedOps), Candidates: make([]Candidate, 0, len(t.Rules))}
	for id := range t.Rules {
		rule := &t.Rules[id]
		candidate := Candidate{Filter: rule.Filter, Conditions: rule.Conditions, Rule: RuleID(id), Types: rule.Types}
		byOp[rule.Op] = append(byOp[rule.Op], candidate)
		t.AsksAbout[rule.Op%AskedOps] |= t.askedAbout(rule)
	}
	for _, candidates := range byOp {
		start := uint32(len(t.Candidates))
		t.Candidates = append(t.Candidates, candidates...)
		t.ByOp = append(t.ByOp, Span[Candidate]{start, uint32(len(t.Candidates))})
	}
}

// askedAbout returns the operations of a root's first operands that a rule tells from others.
func (t *Table) askedAbout(rule *Rule) (ops OpFilter) {
	for i := range FilteredOperands {
		if rule.Filter.Mask.Operand(i) != 0 {
			ops |= FilterOf(rule.Filter.Want.Operand(i))
		}
	}
	for _, step := range t.StepsToRun(rule) {
		if step.IsOperandHook() {
			ops |= FilterOf(t.Hooks[step.Arg].LooksAt...)
		}
	}
	return ops
}

// StepsToRun returns the steps of a rule that a node's features leave to run.
func (t *Table) StepsToRun(rule *Rule) []Step { return t.Steps.At(rule.Steps)[rule.Filtered:] }

// IsOperandHook reports whether the step calls a ComplexPattern on an operand whose operation is
// among the node's features.
func (s Step) IsOperandHook() bool {
	return s.Kind == CallComplex && s.Slot >= 1 && s.Slot <= FilteredOperands
}

// OpFilter is a set of operations that may hold others too: it has one bit for every 64th.
type OpFilter uint64

// FilterOf returns a filter that has the operations which are the given ones to a rule.
func FilterOf(canonical ...dag.Op) (f OpFilter) {
	for _, op := range canonical {
		f |= 1 << (op % 64)
		for alike := op + 1; alike <= dag.Poison && Canonical(alike) == op; alike++ {
			f |= 1 << alike
		}
	}
	return f
}

// MayHave reports false only for an operation that is not in the set.
func (f OpFilter) MayHave(op dag.Op) bool { return f&(1<<(op%64)) != 0 }

// Mask returns all ones if the filter may have an operation, and else none.
func (f OpFilter) Mask(op dag.Op) Features { return -Features(f >> (op % 64) & 1) }
