// Package timing says how instructions behave in time: which unit runs each, and how long its
// result takes. It also has the two tools that the passes after allocation share: [Edits], which
// inserts instructions, and [Sweep], which visits blocks until nothing changes.
package timing

import (
	"github.com/gcn-isel/gcn-isel/internal/machine"
	"github.com/gcn-isel/gcn-isel/internal/reuse"
	"github.com/gcn-isel/gcn-isel/target/gcn/internal/isa"
)

// Model describes the opcodes of one processor. It serves one goroutine.
type Model struct {
	set    *isa.Set
	speeds *speeds
	// A program uses few of the opcodes, so each is described when it is first asked for.
	ops []*Op
}

// Op describes an opcode.
type Op struct {
	isa.Info
	Class Class
	// Latency is how many issue slots pass before an instruction that reads the result can start,
	// with the wait states that most readers need.
	Latency int32
	// Passes is how often an MFMA goes through the matrix unit.
	Passes int32
	// Hazards is package hazards' own note of the rules that concern the opcode.
	Hazards HazardRoles
}

// HazardRoles has a bit for each hazard in which an opcode can take a part.
type HazardRoles struct {
	Starts, Crosses, Ends uint64
	Known                 bool
}

// In reports whether the opcode is in any of the classes.
func (o *Op) In(classes Class) bool { return o.Class&classes != 0 }

// Use makes m describe the opcodes of a set.
func (m *Model) Use(set *isa.Set) {
	m.set, m.speeds = set, speedsOf(set.Chip)
	m.ops = reuse.Cleared(m.ops, set.Len())
}

// Of describes an instruction's opcode.
func (m *Model) Of(in *machine.Instr) *Op {
	if o := m.ops[in.Op]; o != nil {
		return o
	}
	return m.describe(in.Op)
}

// Info is the part of [Model.Of] that says nothing of time. It repeats that so as to be inlined.
func (m *Model) Info(in *machine.Instr) *isa.Info {
	if o := m.ops[in.Op]; o != nil {
		return &o.Info
	}
	return m.learn(in)
}

//go:noinline
func (m *Model) learn(in *machine.Instr) *isa.Info { return m.InfoOf(in.Op) }

// InfoOf is [Model.Info] for an opcode.
func (m *Model) InfoOf(opcode machine.Opcode) *isa.Info {
	o := m.ops[opcode]
	if o == nil {
		o = m.describe(opcode)
	}
	return &o.Info
}

func (m *Model) describe(opcode machine.Opcode) *Op {
	o := &Op{Info: m.set.Describe(opcode)}
	if o.Class = classify(&o.Info, m.set.Chip); o.In(MFMA) {
		o.Passes = matrixPasses(o, m.set.Chip)
	}
	o.Latency = m.speeds.latency(o)
	m.ops[opcode] = o
	return o
}

// MoveLatency is the latency of a move into a register.
func (m *Model) MoveLatency(isVector bool) int32 {
	if isVector {
		return m.speeds.vector
	}
	return m.speeds.scalar
}

// IsPaired reports whether an instruction is issued together with the next, so that nothing may
// come between them.
func IsPaired(in *machine.Instr) bool { return in.Modifiers&isa.Paired.Mask() != 0 }
