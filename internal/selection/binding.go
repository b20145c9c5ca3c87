package selection

import (
	"math"
	"math/bits"

	"github.com/gcn-isel/gcn-isel/dag"
	"github.com/gcn-isel/gcn-isel/internal/backstage"
	"github.com/gcn-isel/gcn-isel/isel"
)

// The kinds of binding.
const (
	valueBinding    = backstage.ValueBinding
	immBinding      = backstage.ImmBinding
	registerBinding = backstage.RegisterBinding
	encodedBinding  = backstage.EncodedBinding
	restBinding     = backstage.RestBinding
)

// bindings has a place for every slot of a rule. Since a table.Slot cannot be out of its range, the
// compiler checks no index into it.
type bindings [math.MaxUint8 + 1]isel.Binding

func kindOf(b isel.Binding) backstage.BindingKind { return backstage.KindOf(b) }
func payloadOf(b isel.Binding) int64              { return backstage.PayloadOf(b) }

// valueOf returns the value of a binding that is known to have one.
func valueOf(b isel.Binding) dag.Value { return dag.Value(payloadOf(b)) }

// bindRest binds a node's value operands from the given one on.
func bindRest(id dag.NodeID, first uint8) isel.Binding {
	return backstage.Bind[isel.Binding](restBinding, int64(id)<<8|int64(first))
}

// rest returns the operands that a restBinding stands for.
func (w *Worker) rest(b isel.Binding) []dag.Value {
	id, first := dag.NodeID(payloadOf(b)>>8), uint8(payloadOf(b))
	return w.withoutGlue(w.valueOperands(w.f.Node(id)))[first:]
}

// firstResultIn returns the id of the node whose first result b binds, or else a number that is far too large
// for one. So in the emitter's inner loop, one test of an index tests the kind and the result too.
func firstResultIn(b isel.Binding) uint64 {
	const resultBits = 2
	return bits.RotateLeft64(uint64(b), -(backstage.KindBits + resultBits))
}
