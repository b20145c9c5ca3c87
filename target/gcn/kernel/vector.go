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
	return b.value(b.buildVector(t, unwrap(nil, elements)))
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
	at, _ := b.lane(vector, index, vector, index)
	if b.err != nil {
		return Value{}
	}
	return b.value(b.extract(vector.v, at))
}

func (b *Builder) extract(vector, index dag.Value) dag.Value {
	n, t := b.g.Def(vector), b.g.Type(vector)
	isExtension := func(v dag.Value) bool { return b.g.Def(v).Op == dag.SignExtend || b.g.Def(v).Op == dag.ZeroExtend }
	switch lane, isConstant := b.intOf(index); {
	case !isConstant || lane < 0 || lane >= int64(t.Lanes()):
	case n.Op == dag.BuildVector:
		return b.g.Operand(n, int(lane))
	case isExtension(vector): // this and the next show the terms of a dot product
		return b.convert(n.Op, t.Elem(), b.extract(b.g.Operand(n, 0), index))
	case n.Op == dag.Mul && t.Elem() == dag.I32 && isExtension(b.g.Operand(n, 0)) && isExtension(b.g.Operand(n, 1)):
		return b.arithmetic(dag.Mul, 0, b.extract(b.g.Operand(n, 0), index), b.extract(b.g.Operand(n, 1), index))
	}
	return b.pure(dag.ExtractElement, t.Elem(), 0, vector, index)
}

// buildVector makes a vector. One of constants costs nothing to make again where it is used.
func (b *Builder) buildVector(t dag.Type, elements []dag.Value) dag.Value {
	marks := floating
	if slices.ContainsFunc(elements, func(v dag.Value) bool { return !b.g.Def(v).Op.IsLeaf() }) {
		marks = 0
	}
	return b.share(typed(dag.BuildVector, t, 0), 0, marks, elements...)
}

// Insert returns the vector with the element at an index replaced.
func (b *Builder) Insert(vector, index, element Value) Value {
	at, constant := b.lane(vector, index, vector, index, element)
	t := vector.Type()
	if !b.require(element.Type() == t.Elem(), "value 3 must have the type of the vector's elements", vector, index,
		element) {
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
	return b.value(b.buildVector(t, elements))
}
