package kernel

import (
	"fmt"

	"github.com/gcn-isel/gcn-isel/dag"
)

// This file checks calls against the signatures in the selector's OpSet.

func (b *Builder) opName(op dag.Op) string {
	if op == dag.NoOp || int(op) >= b.g.Ops.Len() {
		return fmt.Sprint("the operation ", op)
	}
	return b.g.Ops.Info(op).Name
}

// fits reports whether an operation takes the operands and gives the result, which may be NoType.
func (b *Builder) fits(op dag.Op, result dag.Type, operands []Value) bool {
	switch s := &b.g.Ops.Info(op).Signature; {
	case len(operands) < int(s.Operands) || len(operands) > int(s.Operands) && !s.Variadic ||
		len(operands) >= dag.MaxOperands:
		b.fail(operands, "%s takes %d values, not %d", b.opName(op), s.Operands, len(operands))
	case s.Results > 1:
		b.fail(operands, "%s has %d results, and the builder makes only operations with one or none", b.opName(op),
			s.Results)
	case s.Results == 0 && result != dag.NoType:
		b.fail(operands, "%s has no result, so its type must be dag.NoType", b.opName(op))
	}
	return b.meets(op, result, operands)
}

// meets checks the constraints of an operation that concern its result and the given operands.
func (b *Builder) meets(op dag.Op, result dag.Type, operands []Value) bool {
	s := &b.g.Ops.Info(op).Signature
	if b.err != nil || s.Results > 0 && !isData(result) {
		b.fail(operands, "the result of %s cannot have the type %s", b.opName(op), result)
		return false
	}
	typeAt := func(position uint8) dag.Type {
		if position < s.Results {
			return result
		}
		return operands[position-s.Results].Type()
	}
	name := func(position uint8) string {
		if position < s.Results {
			return "the result"
		}
		return fmt.Sprint("value ", position-s.Results+1)
	}
	for _, c := range s.Constraints {
		if int(max(c.A, c.B)) >= int(s.Results)+len(operands) || c.Holds(typeAt(c.A), typeAt(c.B)) {
			continue
		}
		at, need := c.Requirement(func(other uint8) string {
			return fmt.Sprintf("%s, which is %s", name(other), typeAt(other))
		})
		b.fail(operands, "in %s, %s is %s, but must %s", b.opName(op), name(at), typeAt(at), need)
		return false
	}
	return true
}
