package isel

import (
	"github.com/gcn-isel/gcn-isel/dag"
	"github.com/gcn-isel/gcn-isel/internal/backstage"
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

// Val binds a value of the graph.
func Val(v dag.Value) Binding { return backstage.Bind[Binding](backstage.ValueBinding, int64(v)) }

// Imm binds an immediate of up to 61 bits. For a wider one, bind a [Match.NewConstant].
func Imm(n int64) Binding { return backstage.Bind[Binding](backstage.ImmBinding, n) }

// Encoded binds an immediate that is written as it is, even for a register operand. It is for a
// hook that has checked by itself that the operand has an inline encoding for it.
func Encoded(n int32) Binding { return backstage.Bind[Binding](backstage.EncodedBinding, int64(n)) }

// Value returns the value that b binds, or dag.NoValue if it binds something else.
func (b Binding) Value() dag.Value {
	if backstage.KindOf(b) != backstage.ValueBinding {
		return dag.NoValue
	}
	return dag.Value(backstage.PayloadOf(b))
}
