package gcn

import (
	"cmp"

	"github.com/gcn-isel/gcn-isel/dag"
	"github.com/gcn-isel/gcn-isel/isel"
)

// Trace selects a function and records the rule that won at each node. If a node cannot be
// selected it returns the error of [Selector.Select], and a trace of the other nodes with it.
func (s *Selector) Trace(f *dag.Function) (*isel.Trace, error) { return s.Explain(f, nil) }

// Explain is [Selector.Trace], and also says why each other rule lost at the nodes that wanted accepts.
func (s *Selector) Explain(f *dag.Function, wanted func(dag.NodeID) bool) (*isel.Trace, error) {
	f, refusal := s.lower(f)
	if refusal != nil && !isAtNode(refusal) {
		return nil, refusal
	}
	trace, err := s.engine.Trace(f, wanted)
	return trace, cmp.Or(refusal, err)
}

// HasRule reports whether the processor meets the conditions of the rule with the given [isel.Rule.Index].
func (s *Selector) HasRule(index int) bool { return s.engine.HasRule(index) }
