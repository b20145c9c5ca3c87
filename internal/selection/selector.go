package selection

import (
	"errors"
	"slices"
	"sync"

	"github.com/gcn-isel/gcn-isel/dag"
	"github.com/gcn-isel/gcn-isel/internal/machine"
	"github.com/gcn-isel/gcn-isel/internal/table"
)

// Selector is a table resolved for one processor. It is safe for concurrent use, and each goroutine
// selects with a [Worker] of its own.
type Selector struct {
	table  *table.Table
	ops    *dag.OpSet
	target Target

	set    *machine.Set
	hooks  []boundHook
	fields []field // by FieldID
	registers

	tracers sync.Pool // of the workers that make traces, whose memos take no short cut
}

// New resolves a table for one processor, and binds its hooks. ops must be the table's OpSet.
func New(t *table.Table, ops *dag.OpSet, target Target) (*Selector, error) {
	s := &Selector{table: t, ops: ops, target: target}
	if err := errors.Join(slices.Concat(s.bindHooks(), s.resolveConditions(), s.resolveFields())...); err != nil {
		return nil, err
	}
	s.resolveRegisters()
	s.tracers.New = func() any { return s.NewWorker(Watch{}) }
	return s, nil
}

// resolveConditions answers the table's conditions, and describes the processor with them.
func (s *Selector) resolveConditions() (unbound []error) {
	holds := s.table.Resolve(func(c *table.Condition) bool {
		if c.Kind == table.HasFeature {
			return s.target.HasFeature(c.Feature)
		}
		for _, hooks := range slices.Backward(s.target.Hooks) {
			if answer, ok := hooks.Conditions[c.Name]; ok {
				return answer
			}
		}
		unbound = append(unbound, s.unbound(c.Name, table.ConditionHook.String(), c.Pos))
		return false
	})
	s.set = machine.NewSet(s.table, s.target.Processor, holds, s.target.Names)
	return unbound
}

// Set describes the processor's instructions and registers.
func (s *Selector) Set() *machine.Set { return s.set }

// HasRule reports whether the processor meets the conditions of the rule with the given [isel.Rule.Index].
func (s *Selector) HasRule(index int) bool { return s.set.AllHold(s.table.Rules[index].Conditions) }
