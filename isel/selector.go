package isel

import (
	"errors"
	"slices"
	"sync"

	"github.com/gcn-isel/gcn-isel/dag"
	"github.com/gcn-isel/gcn-isel/internal/machine"
	"github.com/gcn-isel/gcn-isel/internal/table"
)

// Selector selects instructions for one processor. It is safe for concurrent use, and gives the
// same result for the same function every time.
type Selector struct {
	table  *table.Table
	ops    *dag.OpSet
	target Target

	set    *machine.Set
	hooks  []boundHook
	fields []field // by FieldID
	dispatch
	registers
	prepared

	workers sync.Pool
}

// New resolves a table for one processor, and binds its hooks. ops must be the table's OpSet.
// It is for a target's package, and is not part of the stable API.
func New(t *table.Table, ops *dag.OpSet, target Target) (*Selector, error) {
	s := &Selector{table: t, ops: ops, target: target}
	if err := errors.Join(slices.Concat(s.bindHooks(), s.resolveConditions(), s.resolveFields())...); err != nil {
		return nil, err
	}
	enabled := s.enabledRules()
	s.buildDispatch(enabled)
	s.resolveRegisters()
	s.preparePrograms(enabled)
	s.workers.New = func() any { return s.newWorker() }
	return s, nil
}

// enabledRules returns the rules that the processor has, in order.
func (s *Selector) enabledRules() []table.RuleID {
	enabled := make([]table.RuleID, 0, len(s.table.Rules))
	for id := range s.table.Rules {
		if s.HasRule(id) {
			enabled = append(enabled, table.RuleID(id))
		}
	}
	return enabled
}

func (s *Selector) newWorker() *worker {
	w := &worker{s: s, set: s.set, programs: s.programs, byOp: s.byOp}
	w.growMemos()
	return w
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
		unbound = append(unbound, &UnboundError{c.Name, table.ConditionHook.String(), s.position(c.Pos)})
		return false
	})
	s.set = machine.NewSet(s.table, s.target.Processor, holds, s.target.Names)
	return unbound
}

// Set describes the processor's instructions and registers.
// It is for a target's package, and is not part of the stable API.
func (s *Selector) Set() *machine.Set { return s.set }

// Select replaces the contents of into with the machine code for f, and reuses into's memory.
// It does not change f, which must be well formed and must stay unchanged while into is in use.
// A node that cannot be selected gives an [*Error].
func (s *Selector) Select(f *dag.Function, into *Function) error {
	w := s.workers.Get().(*worker)
	defer s.workers.Put(w)
	return w.selectFunction(f, into)
}

// Try is [Selector.Select], but gives [ErrNoRule] instead of finding out why no rule matches a node,
// which costs as much as selecting thousands. It is for a target's package, and is not part of the
// stable API.
func (s *Selector) Try(f *dag.Function, into *Function) error {
	w := s.workers.Get().(*worker)
	w.quiet = true
	err := w.selectFunction(f, into)
	w.quiet = false
	s.workers.Put(w)
	return err
}

// HasRule reports whether the processor meets the conditions of the rule with the given [Rule.Index].
func (s *Selector) HasRule(index int) bool { return s.set.AllHold(s.table.Rules[index].Conditions) }
