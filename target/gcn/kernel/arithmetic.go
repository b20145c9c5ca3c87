package kernel

import (
	"math"
	"slices"

	"github.com/x448/float16"

	"github.com/gcn-isel/gcn-isel/dag"
	"github.com/gcn-isel/gcn-isel/internal/machine"
)

// Int returns an integer constant, or a vector with it in every lane. n must fit the type as a
// signed or as an unsigned number.
func (b *Builder) Int(t dag.Type, n int64) Value {
	switch width := t.Elem().Bits(); {
	case !b.usable():
		return Value{}
	case !t.IsInt():
		return b.fail(nil, "%s is not an integer type", t)
	case width < 64 && (n >= 1<<width || n < -1<<(width-1)):
		return b.fail(nil, "%d does not fit in %s", n, t.Elem())
	}
	return b.splat(t, b.constant(t.Elem(), n))
}

// I32 is short for Int(dag.I32, n).
func (b *Builder) I32(n int64) Value { return b.Int(dag.I32, n) }

// Float returns the constant of type t that is nearest to x, or a vector with it in every lane.
// For exact bits, such as a NaN's, convert an [Builder.Int] with dag.Bitcast.
func (b *Builder) Float(t dag.Type, x float64) Value {
	if !b.usable() || !t.IsFloat() {
		return b.fail(nil, "%s is not a float type", t)
	}
	return b.splat(t, b.floatConstant(t.Elem(), x))
}

func (b *Builder) floatConstant(t dag.Type, x float64) dag.Value {
	// Rounding to odd keeps a second rounding, to a narrower type, from going wrong.
	single := float32(x)
	odd := math.Float32bits(single)
	if float64(single) != x && odd&1 == 0 && !math.IsNaN(x) {
		if odd++; math.Abs(float64(single)) > math.Abs(x) {
			odd -= 2
		}
	}
	raw := math.Float64bits(x)
	switch t {
	case dag.F32:
		raw = uint64(math.Float32bits(single))
	case dag.F16:
		raw = uint64(float16.Fromfloat32(math.Float32frombits(odd)).Bits())
	case dag.BF16:
		if raw = uint64(odd >> 16); !math.IsNaN(x) {
			raw = uint64((odd + 0x7fff + odd>>16&1) >> 16)
		}
	}
	return b.leaf(dag.ConstantFP, t, int64(raw))
}

func (b *Builder) splat(t dag.Type, element dag.Value) Value {
	if !t.IsVector() {
		return b.value(element)
	}
	return b.value(b.buildVector(t, slices.Repeat([]dag.Value{element}, t.Lanes())))
}

// Undef returns a value of which nothing is promised.
func (b *Builder) Undef(t dag.Type) Value {
	if !b.usable() || !isData(t) {
		return b.fail(nil, "no value has the type %s", t)
	}
	return b.value(b.leaf(dag.Undef, t, 0))
}

// SetFastMath gives later float operations the flags, such as dag.NoNaNs. Under dag.AllowContract
// the sum of a product becomes an FMA. With none, the default, each operation rounds as IEEE 754 says.
func (b *Builder) SetFastMath(flags dag.Flags) {
	if b.usable() && b.require(flags&^dag.Flags(machine.FloatFlags) == 0, "only floating-point flags can be set") {
		b.floatFlags = flags
	}
}

func byKind(x Value, integer, float dag.Op) dag.Op {
	if x.Type().IsFloat() {
		return float
	}
	return integer
}

// Add returns x + y, for integers or floats. Integers wrap.
func (b *Builder) Add(x, y Value) Value { return b.Op(byKind(x, dag.Add, dag.FAdd), x, y) }

// Sub returns x - y, for integers or floats.
func (b *Builder) Sub(x, y Value) Value { return b.Op(byKind(x, dag.Sub, dag.FSub), x, y) }

// Mul returns x × y, for integers or floats.
func (b *Builder) Mul(x, y Value) Value { return b.Op(byKind(x, dag.Mul, dag.FMul), x, y) }

// And returns the bits that both have. Of two i1 it is the logical and.
func (b *Builder) And(x, y Value) Value { return b.Op(dag.And, x, y) }

// Or returns the bits that either has.
func (b *Builder) Or(x, y Value) Value { return b.Op(dag.Or, x, y) }

// Not returns an integer with every bit flipped.
func (b *Builder) Not(x Value) Value {
	if !b.numbers(x) || !b.require(x.Type().IsInt(), "the value must be an integer", x) {
		return Value{}
	}
	return b.Op(dag.Xor, x, b.Int(x.Type(), -1))
}

// isIntegerOp reports whether op is integer arithmetic with one result.
func isIntegerOp(op dag.Op) bool {
	hasGlue := op == dag.AddC || op == dag.AddE || op == dag.SubC || op == dag.SubE
	return op >= dag.Add && op <= dag.CtTZZeroUndef && !hasGlue
}

func isFloatOp(op dag.Op) bool { return op >= dag.FAdd && op <= dag.FLdexp }

func isConversion(op dag.Op) bool {
	switch op {
	case dag.ZeroExtend, dag.SignExtend, dag.Truncate, dag.FPExtend, dag.FPRound,
		dag.FPToSInt, dag.FPToUInt, dag.SIntToFP, dag.UIntToFP, dag.Bitcast:
		return true
	}
	return false
}

// Op applies an integer or floating-point operation of package dag, such as dag.UDiv, dag.Shl,
// dag.FMA or dag.FExp. The result has the type of the first operand. Vectors go lane by lane.
//
// As in LLVM, a shift by the width or more has no defined result, and division by zero is undefined.
func (b *Builder) Op(op dag.Op, operands ...Value) Value {
	if !b.numbers(operands...) {
		return Value{}
	}
	isInteger := isIntegerOp(op)
	if !isInteger && !isFloatOp(op) && op != dag.Freeze || len(operands) == 0 {
		return b.fail(operands, "%s is not arithmetic with one result and at least one operand", b.opName(op))
	}
	t := operands[0].Type()
	if !b.fits(op, t, operands) {
		return Value{}
	}
	var room [3]dag.Value
	in := unwrap(room[:0], operands)
	if last := len(in) - 1; op >= dag.Shl && op <= dag.FShr || op == dag.FLdexp || op == dag.FCopySign {
		hasLanes := operands[last].Type() == withElem(t, operands[last].Type().Elem())
		if !b.require(hasLanes, "the values must have as many lanes as each other", operands...) {
			return Value{}
		}
		if isInteger {
			in[last] = b.resize(amountType(t), in[last])
		}
	}
	switch {
	case isFloatOp(op):
		return b.value(b.floatArithmetic(op, b.floatFlags, in))
	case len(in) == 2:
		return b.value(b.arithmetic(op, 0, in[0], in[1]))
	}
	return b.value(b.pure(op, t, 0, in...))
}

// amountType returns the type in which the selector takes the amount of a shift.
func amountType(shifted dag.Type) dag.Type {
	if shifted == dag.I64 || shifted == dag.I128 {
		return dag.I32
	}
	return shifted
}

func unwrap(into []dag.Value, values []Value) []dag.Value {
	for _, v := range values {
		into = append(into, v.v)
	}
	return into
}

// Compare returns an i1, or a vector of them. Integers and pointers take dag.SetEQ, dag.SetNE, the
// signed dag.SetLT and its like, and the unsigned dag.SetULT and its like. Floats take the ordered
// dag.SetOLT and its like, which are false for a NaN, and the unordered dag.SetULT and its like.
func (b *Builder) Compare(condition dag.Op, x, y Value) Value {
	forFloats := condition >= dag.SetOEQ && condition <= dag.SetUNE
	forIntegers := condition >= dag.SetUGT && condition <= dag.SetULE ||
		condition >= dag.SetEQ && condition <= dag.SetNE
	switch {
	case !b.usable(x, y) || !b.require(x.hasTypeOf(y), "the values must have one type", x, y):
		return Value{}
	case x.Type().IsFloat() && !forFloats:
		return b.fail([]Value{x, y},
			"%s does not compare floats; use an ordered or an unordered condition, such as SetOLT",
			b.opName(condition))
	case x.Type().IsInt() && !forIntegers:
		return b.fail([]Value{x, y}, "%s does not compare integers", b.opName(condition))
	}
	return b.value(b.compare(condition, x.v, y.v))
}

// Select returns x where the condition holds, and y elsewhere. The condition is an i1, or for
// vectors may have one for each lane.
func (b *Builder) Select(condition, x, y Value) Value {
	isCondition := condition.Type() == dag.I1 || condition.Type() == withElem(x.Type(), dag.I1)
	if !b.usable(condition, x, y) ||
		!b.require(x.hasTypeOf(y), "the last two values must have one type", condition, x, y) ||
		!b.require(isCondition, "the condition must be an i1, or have one for each lane", condition, x, y) {
		return Value{}
	}
	return b.pointer(b.choose(condition.v, x.v, y.v), x.space)
}

// Convert returns x as type t, by dag.ZeroExtend, SignExtend, Truncate, FPExtend, FPRound,
// FPToSInt, FPToUInt, SIntToFP, UIntToFP or Bitcast. If x has that type it is returned as it is.
func (b *Builder) Convert(op dag.Op, t dag.Type, x Value) Value {
	switch {
	case !b.numbers(x):
		return Value{}
	case !isConversion(op):
		return b.fail([]Value{x}, "%s is not a conversion", b.opName(op))
	case t == x.Type():
		return x
	case op != dag.Bitcast && t.IsVector() != x.Type().IsVector():
		return b.fail([]Value{x}, "%s cannot give %s: only a bitcast goes between a scalar and a vector", b.opName(op),
			t)
	case !b.meets(op, t, []Value{x}):
		return Value{}
	}
	return b.value(b.convert(op, t, x.v))
}
