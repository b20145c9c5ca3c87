package isel

import (
	"github.com/gcn-isel/gcn-isel/dag"
	"github.com/gcn-isel/gcn-isel/internal/backstage"
	"github.com/gcn-isel/gcn-isel/internal/knownbits"
)

// Bank is a kind of register.
type Bank uint8

// The banks in which a value can live.
const (
	Scalar Bank = iota + 1 // one value for the whole wave, or one bit for each lane
	Vector                 // one value for each lane
	Flag                   // the scalar condition code
)

// Match is a hook's view of the match in progress. It is valid only during the call.
type Match struct{ matchDoor }

type matchDoor = backstage.Door[backstage.Match]

func (m *Match) state() *backstage.Match { return backstage.Behind(&m.matchDoor) }

// Func returns the function being selected, extended with the nodes that rules have added.
func (m *Match) Func() *dag.Function { return m.state().Func }

// Root returns the node that the rule is being tried on.
func (m *Match) Root() *dag.Node { return m.Func().Node(m.state().Matcher.Root()) }

// Memory returns the memory operand of the access that the rule covers, or nil if there is none.
func (m *Match) Memory() *dag.MemOperand {
	return m.Func().MemOperand(m.Func().Node(m.state().Matcher.Access()))
}

// Bank returns where v lives. A constant counts as scalar.
func (m *Match) Bank(v dag.Value) Bank { return Bank(m.state().Matcher.BankOf(v)) }

// KnownBits returns the bits of v that are zero on every run, and those that are one. It knows nothing of a
// vector, or of more than 64 bits.
func (m *Match) KnownBits(v dag.Value) (zero, one uint64) {
	known := knownbits.Of(m.Func(), v, 0, m.state().KnownBits)
	return known.Zero, known.One
}

// Int returns the number that b stands for, if it is an immediate or binds a constant.
func (m *Match) Int(b Binding) (n int64, ok bool) {
	if backstage.KindOf(b) == backstage.ValueBinding {
		return m.Func().Constant(b.Value())
	}
	return backstage.PayloadOf(b), backstage.KindOf(b) == backstage.ImmBinding
}

// MustInt is [Match.Int] for a transform, which cannot refuse: unless b is a constant, the selection
// ends with an error at the root. An undefined value counts as zero.
func (m *Match) MustInt(b Binding) int64 {
	n, ok := m.Int(b)
	if !ok && (b.Value() == dag.NoValue || m.Func().Def(b.Value()).Op != dag.Undef) {
		m.state().Matcher.Fail("a rule gives a transform an operand that is not a constant; match it with imm")
	}
	return n
}

// Register binds a physical register that the rules define, by its MIR name without the $.
// It panics if they define none of that name.
func (m *Match) Register(name string) Binding {
	for id, r := range m.state().Registers {
		if r.Name == name {
			return backstage.Bind[Binding](backstage.RegisterBinding, int64(id))
		}
	}
	panic("isel: the rules define no register $" + name)
}

// NewConstant adds a constant to the graph. bits are cut to the width of t.
func (m *Match) NewConstant(t dag.Type, bits int64) dag.Value {
	spare := max(64-t.Bits(), 0)
	if t.IsFloat() {
		return m.NewLeaf(dag.ConstantFP, t, int64(uint64(bits<<spare)>>spare))
	}
	return m.NewLeaf(dag.Constant, t, bits<<spare>>spare)
}

// NewLeaf adds a leaf to the graph, with the detail that [dag.Node.Bits] describes.
func (m *Match) NewLeaf(op dag.Op, t dag.Type, bits int64) dag.Value {
	return m.state().Matcher.NewLeaf(op, t, bits)
}

// NewNode adds a node with no side effect to the graph. If the rule wins and uses it, the node
// is selected like any other.
func (m *Match) NewNode(op dag.Op, t dag.Type, operands ...dag.Value) dag.Value {
	state := m.state()
	state.Operands = append(state.Operands[:0], operands...) // or the caller's would escape to the heap
	return state.Matcher.NewNode(op, t, state.Operands)
}

// Reject returns false, and notes the reason for a [Trace] and for error messages. A hook that
// accepts a value but declines to fold part of it calls Reject too, and the reason becomes a note.
// Each %d in the reason takes one of the numbers, and a %s takes the processor's name.
// It costs nothing when no one asks.
func (m *Match) Reject(reason string, numbers ...int64) bool {
	if state := m.state(); state.Explaining {
		state.Matcher.Note(reason, append([]int64(nil), numbers...)) // a copy, or they would always escape
	}
	return false
}
