package kernel

import (
	"slices"

	"github.com/gcn-isel/gcn-isel/dag"
)

// Vector returns a vector of 2 to 12, 16, 32 or 64 scalars of one type.
func (b *Builder) Vector(elements ...Value) Value {
	if !b.numbers(elements...) || !b.require(len(elements) > 1, "a vector has at least two elements", elements...) {
		return Value{}
	}
	t := dag.Vector(elements[0].Type(), len(elements))
	if t == dag.NoType || slices.ContainsFunc(elements, func(v Value) bool { return !v.hasTypeOf(elements[0]) }) {
		return b.fail(elements, "a vector has 2 to 12, 16, 32 or 64 scalars of one type")
	}
	return b.value(b.pure(dag.BuildVector, t, 0, unwrap(nil, elements)...))
}

// lane checks an index into a vector, and returns it as an i32 and, if it is constant, as a number.
func (b *Builder) lane(vector, index Value, operands ...Value) (v dag.Value, constant int) {
	if !b.numbers(operands...) || !b.require(vector.Type().IsVector(), "value 1 must be a vector", operands...) ||
		!b.require(isScalarInt(index.Type()), "the index must be an integer", operands...) {
		return dag.NoValue, -1
	}
	n, isConstant := b.intOf(index.v)
	if !isConstant {
		n = -1
	} else if n < 0 || n >= int64(vector.Type().Lanes()) {
		b.fail(operands, "the vector has no lane %d", n)
	}
	return b.resize(dag.I32, index.v), int(n)
}

// Extract returns the element at an index, which need not be constant.
func (b *Builder) Extract(vector, index Value) Value {
	at, constant := b.lane(vector, index, vector, index)
	if b.err != nil {
		return Value{}
	}
	if def := b.g.Def(vector.v); def.Op == dag.BuildVector && constant >= 0 {
		return b.value(b.g.Operand(def, constant))
	}
	return b.value(b.pure(dag.ExtractElement, vector.Type().Elem(), 0, vector.v, at))
}

// Insert returns the vector with the element at an index replaced.
func (b *Builder) Insert(vector, index, element Value) Value {
	at, constant := b.lane(vector, index, vector, index, element)
	t := vector.Type()
	if !b.require(element.Type() == t.Elem(), "value 3 must have the type of the vector's elements", vector, index, element) {
		return Value{}
	}
	def := b.g.Def(vector.v)
	if constant < 0 || def.Op != dag.BuildVector && def.Op != dag.Undef {
		return b.value(b.pure(dag.InsertElement, t, 0, vector.v, element.v, at))
	}
	elements := slices.Repeat([]dag.Value{b.leaf(dag.Undef, t.Elem(), 0)}, t.Lanes())
	if def.Op == dag.BuildVector {
		copy(elements, b.g.Operands(def))
	}
	elements[constant] = element.v
	return b.value(b.pure(dag.BuildVector, t, 0, elements...))
}
