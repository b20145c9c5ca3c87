package selection

import (
	"golang.org/x/exp/constraints"

	"github.com/gcn-isel/gcn-isel/dag"
	"github.com/gcn-isel/gcn-isel/internal/table"
)

// shape is what can be told of a node without running a rule's steps. It is two words, so that
// its memo is found with two comparisons.
type shape struct {
	features table.Features // less those that the outline has too
	outline  outline
}

// outline has, from the lowest bit: the types of a node's first result and first three value
// operands, the function's mode, the node's operation, its number of value operands, and its traits.
type outline uint64

const (
	typeBits   = 8
	modeShift  = (1 + table.FilteredOperands) * typeBits
	opShift    = modeShift + 8
	countShift = opShift + 16

	manyOperands = 15 // stands for that number or more
)

// The traits of a node.
const (
	isUsedTrait outline = 1 << (iota + countShift + 4) // something uses its first result
	escapesTrait
	hasChainTrait
)

// typeAt returns the type of the value in one of a rule's first slots.
func (o outline) typeAt(slot table.Slot) dag.Type { return dag.Type(o >> (slot * typeBits)) }

func (o outline) mode() dag.Mode { return dag.Mode(o >> modeShift) }
func (o outline) op() dag.Op     { return dag.Op(o >> opShift) }
func (o outline) count() int     { return int(o >> countShift & manyOperands) }

// key returns the type by which the node's rules are indexed.
func (o outline) key() dag.Type {
	if o.count() > 0 && table.KeyIsOperand(o.op(), o.typeAt(0)) {
		return o.typeAt(1)
	}
	return o.typeAt(0)
}

// isRoot reports whether the node is needed even if no other needs it.
func (o outline) isRoot() bool { return o&(escapesTrait|hasChainTrait) != 0 || !o.typeAt(0).IsValue() }

// keepIf returns x if the condition holds, and else 0. It takes no branch. What sort of node comes
// next is hard to predict, and a wrong guess costs the processor as much as a hundred instructions.
func keepIf[T constraints.Integer](condition bool, x T) T {
	var one T
	if condition {
		one = 1
	}
	return x & -one
}

func outlineOf(n *dag.Node, operands int) outline {
	return outline(n.Types[0]) | outline(n.Op)<<opShift | outline(operands)<<countShift
}

// isUsual reports whether a node is like most: from up to three operands it computes one value for
// other nodes, which differs between lanes.
func isUsual(n *dag.Node) bool {
	const kind = dag.Divergent | dag.HasMemory | dag.Escapes
	return n.Flags&kind == dag.Divergent && n.Types[1] == dag.NoType && n.Types[0].IsValue() && n.Uses(0) > 0 &&
		uint(n.NumOperands()-1) < table.FilteredOperands
}

// firstOf returns the first of a node's operands, of which it is given one to three.
func firstOf(operands []dag.Value) (a, b, c dag.Value) {
	return operands[0], operands[len(operands)>>1], operands[len(operands)-1]
}

// with returns the shape with that of one more operand, whose node is def.
func (s shape) with(i int, def *dag.Node, v dag.Value, asked table.OpFilter) shape {
	s.features |= table.OperandFeatures(i, def.Op) & asked.Mask(def.Op) // which keeps the shapes few
	s.outline |= outline(def.Types[v&3]) << ((1 + i) * typeBits)
	return s
}

// asRulesSee returns the features that the filters of rules test.
func (s shape) asRulesSee() table.Features {
	features := s.features.Canonical() | keepIf(s.outline&isUsedTrait != 0, table.ResultUsed)
	for i := s.outline.count(); i < table.FilteredOperands; i++ {
		features &^= table.OperandFeatures(i, table.MaxOps)
	}
	return features | table.TypeFeatures(s.outline.typeAt(1))
}

// opaque returns the shape with operands that are any values of their types, but for leaves such as
// condition codes, which say what the node does.
func (s shape) opaque() shape {
	for i := range table.FilteredOperands {
		if !s.features.Operand(i).IsLeaf() {
			s.features &^= table.OperandFeatures(i, table.MaxOps)
		}
	}
	return s
}

// hasChain is n.HasChain, with a short cut for the many nodes that have one result.
func hasChain(n *dag.Node) bool {
	return n.Types[0] == dag.Chain || n.Types[1] != dag.NoType && n.HasChain()
}
