package kernel

import (
	"slices"
	"strings"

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

// Intrinsic applies an operation that the selector's rules define, by its LLVM name: an intrinsic
// such as "llvm.amdgcn.readlane", or a pure target node such as "AMDGPUISD::RCP". result is its
// type, or dag.NoType if it has none. An operand that must be an immediate takes a constant.
func (b *Builder) Intrinsic(name string, result dag.Type, operands ...Value) Value {
	if !b.usable(operands...) {
		return Value{}
	}
	op, isIntrinsic := b.g.Ops.Lookup(name), strings.HasPrefix(name, "llvm.")
	properties := b.g.Ops.Info(op).Properties
	switch {
	case op < dag.FirstTargetOp:
		return b.fail(operands, "the selector's rules define no intrinsic %q", name)
	case properties&dag.Memory != 0 || properties&dag.Chained != 0 && !isIntrinsic:
		return b.fail(operands, "%s accesses memory or transfers control, which only the builder's own methods may do", name)
	case !b.fits(op, result, operands):
		return Value{}
	}
	in := unwrap(nil, operands)
	for i, v := range in {
		// Rules take a TargetConstant both as an immediate and as an ordinary value.
		if n, ok := b.intOf(v); ok && isIntrinsic {
			in[i] = b.leaf(dag.TargetConstant, b.g.Type(v), n)
		}
	}
	if properties&dag.Chained == 0 {
		return b.value(b.share(nodeKey{op: op, t: result, block: b.currentBlock() + 1}, 0, in...))
	}
	b.clobber()
	if v := b.addEffect(op, max(result, dag.Chain), nil, in...); result != dag.NoType {
		return b.value(v)
	}
	return Value{}
}

// WMMALanes returns how many elements of a 16 × 16 matrix each lane holds, for an input and for
// an f32 accumulator of [Builder.WMMA]. Both are 0 on a processor without WMMA.
func (b *Builder) WMMALanes() (input, accumulator int) {
	const side = 16
	if !b.usable() || !b.selector.HasFeature("gfx11-insts") {
		return 0, 0
	}
	accumulator = side * side / b.WaveSize()
	if b.selector.HasFeature("gfx12-insts") {
		return accumulator, accumulator
	}
	return side, accumulator // gfx11 repeats each input in every 16 lanes
}

// WMMA returns x × y + accumulator for 16 × 16 matrices that are spread over the lanes of a wave,
// all of which must be active. x and y are vectors of f16 or bf16, and the accumulator one of f32.
// docs/go-api.md gives the layout. [Builder.Intrinsic] reaches the other formats.
func (b *Builder) WMMA(x, y, accumulator Value) Value {
	inputLanes, resultLanes := b.WMMALanes()
	operands, result := []Value{x, y, accumulator}, dag.Vector(dag.F32, resultLanes)
	switch elem := x.Type().Elem(); {
	case !b.numbers(operands...):
		return Value{}
	case inputLanes == 0:
		return b.fail(operands, "%s has no WMMA; it needs gfx11 or gfx12", b.g.Target.CPU)
	case !x.hasTypeOf(y) || x.Type().Lanes() != inputLanes || elem != dag.F16 && elem != dag.BF16 || accumulator.Type() != result:
		return b.fail(operands, "in wave%d on %s it takes two %s or two %s, and a %s", b.WaveSize(), b.g.Target.CPU,
			dag.Vector(dag.F16, inputLanes), dag.Vector(dag.BF16, inputLanes), result)
	case elem == dag.F16:
		return b.Intrinsic("llvm.amdgcn.wmma.f32.16x16x16.f16", result, operands...)
	}
	raw := dag.Vector(dag.I16, inputLanes)
	return b.Intrinsic("llvm.amdgcn.wmma.f32.16x16x16.bf16", result, b.Convert(dag.Bitcast, raw, x), b.Convert(dag.Bitcast, raw, y), accumulator)
}
