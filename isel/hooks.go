package isel

import (
	"fmt"

	"github.com/gcn-isel/gcn-isel/dag"
	"github.com/gcn-isel/gcn-isel/internal/table"
)

// Hooks are the Go functions that rules call, each under the name of its TableGen record.
// A hook must be pure: it may be called for a rule that then loses, and from several goroutines.
type Hooks struct {
	// Predicates answer a PatFrag, PatLeaf or ImmLeaf that has a code body.
	Predicates map[string]Predicate
	// ComplexPatterns answer a ComplexPattern.
	ComplexPatterns map[string]ComplexPattern
	// Transforms answer an SDNodeXForm.
	Transforms map[string]Transform
	// Conditions answer a subtarget Predicate that has a code body.
	Conditions map[string]bool
	// ImmediateChecks answer an ImmCheck.
	ImmediateChecks map[string]ImmediateCheck
}

// ImmediateCheck says why an instruction's field cannot hold n, or returns "" if it can.
type ImmediateCheck func(n int64) (reason string)

// Predicate reports whether v is acceptable.
type Predicate func(m *Match, v dag.Value) bool

// ComplexPattern takes v apart, and if that works sets every element of out.
type ComplexPattern func(m *Match, v dag.Value, out []Binding) bool

// Transform computes an operand of a rule's result from what the source bound.
type Transform func(m *Match, in []Binding) Binding

// Binding is what a name in a rule stands for: a value of the graph, an immediate or a physical
// register. A constant bound to a register operand is encoded inline or loaded, as that needs.
type Binding int64

type bindingKind int64

const (
	valueBinding bindingKind = iota
	immBinding
	registerBinding
	encodedBinding
	restBinding // a node's operands from some index on

	bindingShift = 3
)

func bind(kind bindingKind, payload int64) Binding {
	return Binding(payload<<bindingShift | int64(kind))
}
func (b Binding) kind() bindingKind { return bindingKind(b & (1<<bindingShift - 1)) }
func (b Binding) payload() int64    { return int64(b >> bindingShift) }
func (b Binding) value() dag.Value  { return dag.Value(b >> bindingShift) }

// firstResultOf returns the node whose first result b binds, if it binds such a value.
func (b Binding) firstResultOf() (id dag.NodeID, ok bool) {
	const kindAndResult = dag.MaxResults<<bindingShift - 1 // one test of both, for the emitter's inner loop
	return b.value().Node(), b&kindAndResult == 0
}

// Val binds a value of the graph.
func Val(v dag.Value) Binding { return bind(valueBinding, int64(v)) }

// Imm binds an immediate of up to 61 bits. For a wider one, bind a [Match.NewConstant].
func Imm(n int64) Binding { return bind(immBinding, n) }

// Encoded binds an immediate that is written as it is, even for a register operand. It is for a
// hook that has checked by itself that the operand has an inline encoding for it.
func Encoded(n int32) Binding { return bind(encodedBinding, int64(n)) }

// Value returns the value that b binds, or dag.NoValue if it binds something else.
func (b Binding) Value() dag.Value {
	if b.kind() != valueBinding {
		return dag.NoValue
	}
	return b.value()
}

// Match is a hook's view of the match in progress. It is valid only during the call.
type Match worker

// Func returns the function being selected, extended with the nodes that rules have added.
func (m *Match) Func() *dag.Function { return &m.f }

// Root returns the node that the rule is being tried on.
func (m *Match) Root() *dag.Node { return m.f.Node(m.root) }

// Memory returns the memory operand of the access that the rule covers, or nil if there is none.
func (m *Match) Memory() *dag.MemOperand { return m.f.MemOperand(m.f.Node(m.access)) }

// Bank returns where v lives. A constant counts as scalar.
func (m *Match) Bank(v dag.Value) Bank { return Bank((*worker)(m).bankOf(v)) }

// KnownBits returns the bits of v that are the same on every run.
func (m *Match) KnownBits(v dag.Value) dag.KnownBits {
	return m.f.KnownBits(v, 0, m.s.target.KnownBits)
}

// Int returns the number that b stands for, if it is an immediate or binds a constant.
func (m *Match) Int(b Binding) (n int64, ok bool) {
	if b.kind() == valueBinding {
		return m.f.Constant(b.value())
	}
	return b.payload(), b.kind() == immBinding
}

// MustInt is [Match.Int] for a transform, which cannot refuse: unless b is a constant, the selection
// ends with an error at the root. An undefined value counts as zero.
func (m *Match) MustInt(b Binding) int64 {
	n, ok := m.Int(b)
	if !ok && (b.kind() != valueBinding || m.f.Def(b.value()).Op != dag.Undef) {
		(*worker)(m).fail(m.root, "a rule gives a transform an operand that is not a constant; match it with imm")
	}
	return n
}

// Register binds a physical register that the rules define, by its MIR name without the $.
// It panics if they define none of that name.
func (m *Match) Register(name string) Binding {
	for id, r := range m.s.table.Registers {
		if r.Name == name {
			return bind(registerBinding, int64(id))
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
	m.states = append(m.states, nodeState{})
	return m.f.AddLeaf(op, t, bits)
}

// NewNode adds a node with no side effect to the graph. If the rule wins and uses it, the node
// is selected like any other.
func (m *Match) NewNode(op dag.Op, t dag.Type, operands ...dag.Value) dag.Value {
	return (*worker)(m).newNode(op, [2]dag.Type{t}, operands)
}

// Reject returns false, and notes the reason for a [Trace] and for error messages. A hook that
// accepts a value but declines to fold part of it calls Reject too, and the reason becomes a note.
// Each %d in the reason takes one of the numbers, and a %s takes the processor's name.
// It costs nothing when no one asks.
func (m *Match) Reject(reason string, numbers ...int64) bool {
	if m.explaining {
		m.reasons = append(m.reasons, formatReason(reason, m.s.target.Name, numbers))
	}
	return false
}

// boundHook is the function behind one entry of Table.Hooks.
type boundHook struct {
	predicate Predicate
	complex   ComplexPattern
	transform Transform

	// A ComplexPattern that passesOthers need not be called on a value whose operation it does not look at.
	looksAt      opFilter
	passesOthers bool
	otherOutputs Binding
}

// passThrough sets the outputs of a ComplexPattern for a value that it does not look at.
func (h *boundHook) passThrough(b Binding, out []Binding) {
	for i := range out {
		out[i] = b
		b = h.otherOutputs
	}
}

// UnboundError reports a record with a code body, for which no Go hook was registered.
type UnboundError struct {
	Name string
	Kind string // "predicate", "ComplexPattern", "transform" or "subtarget predicate"
	Pos  string // file:line:col of the record; may be empty
}

func (e *UnboundError) Error() string {
	place := e.Pos
	if place != "" {
		place += ": "
	}
	return fmt.Sprintf("%serror: the %s %s is not bound: C++ in a rule file is never run, "+
		"and no Go hook is registered under this record's name", place, e.Kind, e.Name)
}

func (s *Selector) bindHooks() (unbound []error) {
	s.hooks = make([]boundHook, len(s.table.Hooks))
	for i, hook := range s.table.Hooks {
		bound, found := &s.hooks[i], false
		for _, hooks := range s.target.Hooks {
			found = lookup(hooks.Predicates, hook, table.PredicateHook, &bound.predicate) ||
				lookup(hooks.ComplexPatterns, hook, table.ComplexHook, &bound.complex) ||
				lookup(hooks.Transforms, hook, table.TransformHook, &bound.transform) || found
		}
		if s.target.GuardHooks {
			*bound = bound.guarded(hook.Name)
		}
		bound.looksAt = filterOf(hook.LooksAt...)
		bound.passesOthers, bound.otherOutputs = hook.PassesOthers && hook.LooksAt != nil, Imm(int64(hook.OtherOutputs))
		if !found {
			unbound = append(unbound, &UnboundError{hook.Name, hook.Kind.String(), s.position(hook.Pos)})
		}
	}
	return unbound
}

func lookup[F any](functions map[string]F, hook table.Hook, kind table.HookKind, into *F) bool {
	f, ok := functions[hook.Name]
	if ok = ok && hook.Kind == kind; ok {
		*into = f
	}
	return ok
}

func (s *Selector) position(p table.Pos) string {
	return fmt.Sprintf("%s:%d:%d", s.table.Files[p.File], p.Line, p.Column)
}
