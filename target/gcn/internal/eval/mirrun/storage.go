package mirrun

import (
	"sync"

	"github.com/gcn-isel/gcn-isel/internal/machine"
	"github.com/gcn-isel/gcn-isel/internal/reuse"
	"github.com/gcn-isel/gcn-isel/internal/table"
	"github.com/gcn-isel/gcn-isel/target/gcn/internal/eval/ops"
	"github.com/gcn-isel/gcn-isel/target/gcn/internal/eval/wave"
)

// storage is what a [Machine] keeps from one program to the next.
type storage struct {
	instructions wave.Slab[instruction]
	vectors      wave.Slab[vectorOperation]
	operands     wave.Slab[Operand]
	steps        wave.Slab[step]
	rawOperands  wave.Slab[machine.Operand]
	operandLists wave.Slab[*Operand]
	rowLists     wave.Slab[*wave.Row]

	// operations holds those that have been looked up, by name. They are bound to the machine's Env.
	operations map[string]*ops.Op
	table      *table.Table
	forms      []*form // of the table's opcodes that have been met
}

var spareMachines = sync.Pool{New: func() any {
	return &Machine{kept: &storage{operations: map[string]*ops.Op{}}}
}}

// newMachine returns an empty machine that lasts until the arena is released.
func newMachine(arena *wave.Arena) *Machine {
	m := spareMachines.Get().(*Machine)
	m.arena, m.virtuals = arena, arena.Part()
	arena.OnRelease(m.release)
	return m
}

func (m *Machine) release() {
	s := m.kept
	s.instructions.Reset()
	s.vectors.Reset()
	s.operands.Reset()
	s.steps.Reset()
	s.rawOperands.Reset()
	s.operandLists.Reset()
	s.rowLists.Reset()
	*m = Machine{kept: s}
	spareMachines.Put(m)
}

func (s *storage) formIn(r *routine, op machine.Opcode) *form {
	if t := r.Set.Table; s.table != t {
		s.table, s.forms = t, reuse.Cleared(s.forms, len(t.Instructions))
	}
	if int(op) >= len(s.forms) { // it is foreign
		return formOf(r.NameOf(op))
	}
	if s.forms[op] == nil {
		s.forms[op] = formOf(r.NameOf(op))
	}
	return s.forms[op]
}

func (m *Machine) newOperand(o Operand) *Operand {
	stored := m.kept.operands.New()
	*stored = o
	return stored
}

func (m *Machine) newConstant(value uint64) *Operand { return m.newOperand(*constant(value)) }
