package kernel

import (
	"math"
	"math/bits"

	"github.com/gcn-isel/gcn-isel/dag"
	"github.com/gcn-isel/gcn-isel/internal/intbits"
	"github.com/gcn-isel/gcn-isel/target/gcn/internal/rewrite"
)

// This file makes nodes from operands that have been checked, in the simplest form that has the
// same value. The forms are those that the selector's rules expect: constants on the right, shifts
// for powers of two, and nuw wherever it can be proved.

// arithmetic makes an integer operation on two values.
func (b *Builder) arithmetic(op dag.Op, flags dag.Flags, x, y dag.Value) dag.Value {
	t := b.g.Type(x)
	if t.IsVector() || t == dag.I128 {
		return b.pure(op, t, flags, x, y)
	}
	m, leftIsConstant := b.intOf(x)
	n, rightIsConstant := b.intOf(y)
	if leftIsConstant && rightIsConstant {
		if result, ok := foldInt(op, t.Bits(), m, n); ok {
			return b.constant(t, result)
		}
	} else if b.g.Ops.Info(op).Properties&dag.Commutative != 0 && (leftIsConstant || !rightIsConstant && x > y) {
		x, y, n, rightIsConstant = y, x, m, leftIsConstant
	}
	if v := b.fused(op, x, y); v != dag.NoValue {
		return v
	}
	if rightIsConstant {
		if v := b.withConstant(op, flags, x, n); v != dag.NoValue {
			return v
		}
	}
	switch {
	case x == y && (op == dag.Sub || op == dag.Xor):
		return b.constant(t, 0)
	case x == y && (op == dag.And || op == dag.Or):
		return x
	case op == dag.Add && flags&dag.NoUnsignedWrap == 0:
		if room := intbits.Low(t.Bits()) - b.greatest(y); room > 0 && b.greatest(x) <= room {
			flags |= dag.NoUnsignedWrap
		}
	}
	return b.pure(op, t, flags, x, y)
}

// fused returns one operation that does the work of an add or a subtract and of its operand, or NoValue.
func (b *Builder) fused(op dag.Op, x, y dag.Value) dag.Value {
	if op != dag.Add && op != dag.Sub || b.g.Type(x) != dag.I32 {
		return dag.NoValue
	}
	left, right := b.g.Def(x), b.g.Def(y)
	switch {
	case op == dag.Sub && left.Op == dag.UMax && b.g.Operand(left, 1) == y && b.has("int-clamp-insts"):
		return b.pure(dag.USubSat, dag.I32, 0, b.g.Operand(left, 0), y)
	case right.Op == dag.ZeroExtend && b.g.Type(b.g.Operand(right, 0)) == dag.I1:
		withCarry := dag.UAddOCarry
		if op == dag.Sub {
			withCarry = dag.USubOCarry
		}
		n := dag.Node{Op: withCarry, Types: dag.Types{dag.I32, dag.I1}}
		return b.share(n, 0, 0, x, b.constant(dag.I32, 0), b.g.Operand(right, 0))
	case op == dag.Add:
		return b.fuseDot(x, y)
	}
	return dag.NoValue
}

// foldInt computes an operation on sign-extended constants, unless its result is undefined.
func foldInt(op dag.Op, width int, m, n int64) (result int64, ok bool) {
	um, un := uint64(m)&intbits.Low(width), uint64(n)&intbits.Low(width)
	switch op {
	case dag.Add:
		return m + n, true
	case dag.Sub:
		return m - n, true
	case dag.Mul:
		return m * n, true
	case dag.And:
		return m & n, true
	case dag.Or:
		return m | n, true
	case dag.Xor:
		return m ^ n, true
	case dag.SMin:
		return min(m, n), true
	case dag.SMax:
		return max(m, n), true
	case dag.UMin:
		return int64(min(um, un)), true
	case dag.UMax:
		return int64(max(um, un)), true
	case dag.Shl:
		return m << un, un < uint64(width)
	case dag.Srl:
		return int64(um >> un), un < uint64(width)
	case dag.Sra:
		return m >> un, un < uint64(width)
	}
	switch {
	case n == 0:
	case op == dag.UDiv:
		return int64(um / un), true
	case op == dag.URem:
		return int64(um % un), true
	case op == dag.SDiv:
		return m / n, true
	case op == dag.SRem:
		return m % n, true
	}
	return 0, false
}

// withConstant simplifies an operation whose right operand is n, or returns NoValue.
func (b *Builder) withConstant(op dag.Op, flags dag.Flags, x dag.Value, n int64) dag.Value {
	t := b.g.Type(x)
	unsigned := uint64(n) & intbits.Low(t.Bits())
	shift, isPower := log2(unsigned)
	switch {
	case n == 0 && (op == dag.Add || op == dag.Or || op == dag.Xor || op >= dag.Shl && op <= dag.RotR):
		return x
	case n == 0 && op == dag.Mul, n == -1 && op == dag.Or:
		return b.constant(t, n)
	case op == dag.Sub:
		return b.arithmetic(dag.Add, 0, x, b.constant(t, -n))
	case op == dag.Mul && isPower:
		return b.arithmetic(dag.Shl, flags, x, b.constant(amountType(t), shift))
	case op == dag.UDiv && isPower:
		return b.arithmetic(dag.Srl, 0, x, b.constant(amountType(t), shift))
	case op == dag.URem && isPower:
		return b.arithmetic(dag.And, 0, x, b.constant(t, int64(unsigned-1)))
	case op == dag.And:
		if possible := b.known(x).Max(t.Bits()); possible&unsigned == 0 {
			return b.constant(t, 0)
		} else if possible&^unsigned == 0 {
			return x
		}
	case op == dag.Xor && t == dag.I1 && b.g.Def(x).Op == dag.SetCC:
		in := b.g.Operands(b.g.Def(x))
		return b.compare(rewrite.Inverse(b.g.Def(in[2]).Op, b.g.Type(in[0])), in[0], in[1])
	}
	inner, m, ok := b.constantOperand(x, op)
	switch {
	case !ok:
	case op == dag.Add || op == dag.And || op == dag.Or || op == dag.Xor || op == dag.Mul:
		joined, _ := foldInt(op, t.Bits(), m, n)
		return b.arithmetic(op, flags&b.g.Def(x).Flags, inner, b.constant(t, joined))
	case (op == dag.Shl || op == dag.Srl) && m >= 0 && n >= 0 && m+n < int64(t.Bits()):
		return b.arithmetic(op, 0, inner, b.constant(amountType(t), m+n))
	}
	return dag.NoValue
}

// constantOperand takes v apart if it is the operation op on something and a constant.
func (b *Builder) constantOperand(v dag.Value, op dag.Op) (other dag.Value, n int64, ok bool) {
	if def := b.g.Def(v); def.Op == op && def.NumOperands() > 0 {
		n, ok = b.intOf(b.g.Operand(def, def.NumOperands()-1))
		return b.g.Operand(def, 0), n, ok
	}
	return v, 0, false
}

func (b *Builder) compare(condition dag.Op, x, y dag.Value) dag.Value {
	t, code := b.g.Type(x), condition-dag.SetFalse
	if b.g.Def(x).Op.IsConstant() && !b.g.Def(y).Op.IsConstant() {
		const greater, less = rewrite.IfGreater, rewrite.IfLess
		x, y, code = y, x, code&^(greater|less)|code&greater<<1|code&less>>1
	}
	if n, ok := b.intOf(y); ok {
		if possible := b.outcomes(x, n, condition >= dag.SetEQ); possible&code == 0 {
			return b.constant(dag.I1, 0)
		} else if possible&^code == 0 {
			return b.constant(dag.I1, 1)
		}
	}
	return b.pure(dag.SetCC, withElem(t, dag.I1), 0, x, y, b.leaf(dag.SetFalse+code, dag.Chain, 0))
}

// choose makes a select.
func (b *Builder) choose(condition, x, y dag.Value) dag.Value {
	holds, isConstant := b.intOf(condition)
	ifTrue, xIsConstant := b.intOf(x)
	ifFalse, yIsConstant := b.intOf(y)
	switch t := b.g.Type(x); {
	case isConstant && holds == 0:
		return y
	case isConstant || x == y:
		return x
	case b.g.Type(condition).IsVector():
		return b.pure(dag.VSelect, t, 0, condition, x, y)
	case t == dag.I1 && yIsConstant && ifFalse == 0:
		return b.arithmetic(dag.And, 0, condition, x)
	case t == dag.I1 && xIsConstant && ifTrue != 0:
		return b.arithmetic(dag.Or, 0, condition, y)
	default:
		return b.pure(dag.Select, t, 0, condition, x, y)
	}
}

// outcomes returns which of less, equal and greater x may be, against the constant n.
func (b *Builder) outcomes(x dag.Value, n int64, signed bool) (possible dag.Op) {
	mask := intbits.Low(b.g.Type(x).Bits())
	least, greatest, against := uint64(0), b.greatest(x), uint64(n)&mask
	if m, ok := b.intOf(x); ok {
		least = uint64(m) & mask
	}
	if sign := mask>>1 + 1; signed { // flipping the sign bit makes the signed order the unsigned one
		if least, greatest, against = least^sign, greatest^sign, against^sign; least > greatest {
			least, greatest = 0, mask
		}
	}
	if least < against {
		possible |= rewrite.IfLess
	}
	if greatest > against {
		possible |= rewrite.IfGreater
	}
	if least <= against && against <= greatest {
		possible |= rewrite.IfEqual
	}
	return possible
}

// floatOf returns the value of an f32 or f64 constant, if arithmetic on it here is as on the chip.
func (b *Builder) floatOf(v dag.Value) (x float64, ok bool) {
	def := b.g.Def(v)
	if x = math.Float64frombits(uint64(def.Bits())); def.Types[0] == dag.F32 {
		x = float64(math.Float32frombits(uint32(def.Bits())))
	}
	return x, def.Op == dag.ConstantFP && def.Types[0] >= dag.F32 && b.g.Mode == 0 && !math.IsNaN(x)
}

func (b *Builder) floatArithmetic(op dag.Op, flags dag.Flags, in []dag.Value) dag.Value {
	t := b.g.Type(in[0])
	x, xKnown := b.floatOf(in[0])
	y, yKnown := b.floatOf(in[len(in)-1])
	if result := foldFloat(op, x, y); xKnown && yKnown && !math.IsNaN(result) {
		return b.floatConstant(t, result)
	}
	if len(in) == 2 && b.g.Ops.Info(op).Properties&dag.Commutative != 0 && b.g.Def(in[0]).Op.IsConstant() {
		in[0], in[1] = in[1], in[0]
	}
	if fraction, _ := math.Frexp(y); op == dag.FDiv && yKnown && math.Abs(fraction) == 0.5 && isModest(y) {
		return b.floatArithmetic(dag.FMul, flags, []dag.Value{in[0], b.floatConstant(t, 1/y)})
	}
	if op == dag.FAdd || op == dag.FSub {
		for side, product := range in {
			if def := b.g.Def(product); def.Op == dag.FMul && def.Flags&flags&dag.AllowContract != 0 {
				fused := [...]dag.Value{b.g.Operand(def, 0), b.g.Operand(def, 1), in[1-side]}
				if negated := &fused[2-2*side]; op == dag.FSub {
					*negated = b.pure(dag.FNeg, t, 0, *negated)
				}
				return b.pure(dag.FMA, t, def.Flags&flags, fused[:]...)
			}
		}
	}
	return b.pure(op, t, flags, in...)
}

// isModest reports whether a number and its reciprocal are both normal f32s.
func isModest(x float64) bool { return math.Abs(x) >= 0x1p-126 && math.Abs(x) <= 0x1p126 }

// foldFloat returns NaN for an operation that it does not fold. For these, an f64 result rounds to
// the right f32.
func foldFloat(op dag.Op, x, y float64) float64 {
	switch op {
	case dag.FAdd:
		return x + y
	case dag.FSub:
		return x - y
	case dag.FMul:
		return x * y
	case dag.FDiv:
		return x / y
	case dag.FNeg:
		return -x
	case dag.FAbs:
		return math.Abs(x)
	}
	return math.NaN()
}

// resize makes an unsigned integer as wide as t.
func (b *Builder) resize(t dag.Type, v dag.Value) dag.Value {
	if t.Bits() < b.g.Type(v).Bits() {
		return b.convert(dag.Truncate, t, v)
	}
	return b.convert(dag.ZeroExtend, t, v)
}

func (b *Builder) convert(op dag.Op, t dag.Type, x dag.Value) dag.Value {
	def, from := b.g.Def(x), b.g.Type(x)
	if t == from {
		return x
	}
	if def.Op.IsConstant() && !t.IsVector() && max(t.Bits(), from.Bits()) <= 64 {
		if v := b.convertConstant(op, t, x); v != dag.NoValue {
			return v
		}
	}
	if op == dag.SignExtend && b.greatest(x) <= intbits.Low(from.Bits())>>1 {
		op = dag.ZeroExtend
	}
	switch extended := def.Op == dag.ZeroExtend || def.Op == dag.SignExtend; {
	case op == dag.FPRound: // the flag says that the value may change
		return b.pure(op, t, 0, x, b.leaf(dag.TargetConstant, dag.I32, 0))
	case op == def.Op && (extended || op == dag.Truncate || op == dag.Bitcast):
		return b.convert(op, t, b.g.Operand(def, 0))
	case op == dag.Truncate && extended && b.g.Type(b.g.Operand(def, 0)) == t:
		return b.g.Operand(def, 0)
	case op == dag.Truncate && t == dag.I32 && from == dag.I64 && b.isWidened(x, 0):
		return b.arithmetic(def.Op, 0, b.resize(t, b.g.Operand(def, 0)), b.resize(t, b.g.Operand(def, 1)))
	case op == dag.ZeroExtend && def.Op == dag.Truncate && b.g.Type(b.g.Operand(def, 0)) == t && t <= dag.I64:
		return b.arithmetic(dag.And, 0, b.g.Operand(def, 0), b.constant(t, int64(intbits.Low(from.Bits()))))
	}
	return b.pure(op, t, 0, x)
}

// isWidened reports whether an i64 is arithmetic on constants and extended i32s, whose low word needs no more.
func (b *Builder) isWidened(v dag.Value, depth int) bool {
	const deepest = 4
	n := b.g.Def(v)
	_, shift, isShift := b.constantOperand(v, dag.Shl)
	switch {
	case n.Op == dag.Constant:
		return depth > 0
	case n.Op == dag.ZeroExtend || n.Op == dag.SignExtend:
		return depth > 0 && b.g.Type(b.g.Operand(n, 0)) == dag.I32
	case depth == deepest:
	case n.Op == dag.Add || n.Op == dag.Sub || n.Op == dag.Mul || isShift && uint64(shift) < wordBits:
		return b.isWidened(b.g.Operand(n, 0), depth+1) && b.isWidened(b.g.Operand(n, 1), depth+1)
	}
	return false
}

func (b *Builder) convertConstant(op dag.Op, t dag.Type, x dag.Value) dag.Value {
	const exactBits = 53 // of an integer in an f64
	n := b.g.Def(x).Bits()
	unsigned := uint64(n) & intbits.Low(b.g.Type(x).Bits())
	float, isFloat := b.floatOf(x)
	switch {
	case op == dag.Bitcast && t.IsFloat():
		return b.leaf(dag.ConstantFP, t, int64(unsigned))
	case op == dag.Bitcast, op == dag.ZeroExtend:
		return b.constant(t, int64(unsigned))
	case op == dag.SignExtend, op == dag.Truncate:
		return b.constant(t, n)
	case op == dag.UIntToFP && bits.Len64(unsigned) <= exactBits:
		return b.floatConstant(t, float64(unsigned))
	case op == dag.SIntToFP && bits.Len64(uint64(max(n, ^n))) <= exactBits:
		return b.floatConstant(t, float64(n))
	case (op == dag.FPExtend || op == dag.FPRound) && isFloat:
		return b.floatConstant(t, float)
	}
	return dag.NoValue
}
