package hooks

import (
	"math/bits"

	"github.com/gcn-isel/gcn-isel/dag"
	"github.com/gcn-isel/gcn-isel/isel"
)

func (h *hooks) addDivision() {
	h.Predicates["nonZero"] = onConstant(func(n int64) bool { return n != 0 })
	h.Predicates["powerOfTwo"] = func(m *isel.Match, v dag.Value) bool {
		n, ok := m.Func().Constant(v)
		return ok && bits.OnesCount64(uint64(n)<<(64-m.Func().Type(v).Bits())) == 1
	}
	h.Predicates["fmad_of_any_size"] = func(m *isel.Match, v dag.Value) bool {
		_, isResidual := h.halfResidual(m.Func(), v, 1)
		_, isQuotient := h.halfQuotient(m.Func(), v, 1)
		return !isResidual && !isQuotient || m.Reject("it is a step of an f16 division, which meets no denormal")
	}
	h.Transforms["OneLess"] = func(m *isel.Match, in []isel.Binding) isel.Binding {
		return isel.Val(m.NewConstant(m.Root().Types[0], m.MustInt(in[0])-1))
	}
	h.Transforms["UnsignedQuotient"] = func(m *isel.Match, in []isel.Binding) isel.Binding {
		return isel.Val(divider{m, m.Root().Types[0]}.unsigned(in[0].Value(), uint64(m.MustInt(in[1]))))
	}
	h.Transforms["SignedQuotient"] = func(m *isel.Match, in []isel.Binding) isel.Binding {
		return isel.Val(divider{m, m.Root().Types[0]}.signed(in[0].Value(), m.MustInt(in[1])))
	}
}

// halfDivision is n / d, of two f16 values that have been extended to f32. LLVM refines the quotient once, with
// multiply-adds that flush. Unless it is zero, a quotient is above 2^-42, a residual is a multiple of 2^-48, and
// their products are larger than 2^-66, so none of them is a denormal.
type halfDivision struct{ n, d dag.Value }

// halfQuotient recognizes n * rcp(d) or, with refinements left, residual * rcp(d) + quotient.
func (h *hooks) halfQuotient(f *dag.Function, v dag.Value, refinements int) (x halfDivision, ok bool) {
	node := f.Def(v)
	if node.Op != dag.FMul && (node.Op != dag.FMAD || refinements == 0) {
		return x, false
	}
	d, isReciprocal := operand(f, f.Operand(node, 1), h.ops.rcp)
	if node.Op == dag.FMul {
		x = halfDivision{f.Operand(node, 0), d}
		return x, isReciprocal && isExtendedHalf(f, x.n) && isExtendedHalf(f, d)
	}
	residual := f.Operand(node, 0)
	x, ok = h.halfResidual(f, residual, refinements-1)
	return x, ok && isReciprocal && x.d == d && f.Operand(f.Def(residual), 1) == f.Operand(node, 2)
}

// halfResidual recognizes -d * quotient + n.
func (h *hooks) halfResidual(f *dag.Function, v dag.Value, refinements int) (x halfDivision, ok bool) {
	node := f.Def(v)
	if node.Op != dag.FMAD {
		return x, false
	}
	d, isNegated := operand(f, f.Operand(node, 0), dag.FNeg)
	x, ok = h.halfQuotient(f, f.Operand(node, 1), refinements)
	return x, ok && isNegated && x == halfDivision{f.Operand(node, 2), d}
}

func isExtendedHalf(f *dag.Function, v dag.Value) bool {
	half, ok := operand(f, v, dag.FPExtend)
	return ok && f.Type(half) == dag.F16
}

// divider divides by constants, by the method of Granlund and Montgomery.
type divider struct {
	*isel.Match
	t dag.Type
}

func (d divider) op(op dag.Op, a, b dag.Value) dag.Value { return d.NewNode(op, d.t, a, b) }

func (d divider) constant(n uint64) dag.Value { return d.NewConstant(d.t, int64(n)) }

func (d divider) shift(op dag.Op, a dag.Value, amount int) dag.Value {
	if amount == 0 {
		return a
	}
	return d.op(op, a, d.NewConstant(dag.I32, int64(amount)))
}

// scaled divides n * 2^width by a divisor that is larger than n.
func (d divider) scaled(n, divisor uint64) (quotient, remainder uint64) {
	return bits.Div64(n>>(64-d.t.Bits()), n<<d.t.Bits(), divisor)
}

func (d divider) unsigned(a dag.Value, divisor uint64) dag.Value {
	divisor &= 1<<d.t.Bits() - 1
	log := bits.Len64(divisor) - 1
	if divisor == 1<<log {
		return d.shift(dag.Srl, a, log)
	}
	if factor, remainder := d.scaled(1<<log, divisor); divisor-remainder <= 1<<log {
		return d.shift(dag.Srl, d.op(dag.MulHU, a, d.constant(factor+1)), log)
	}
	// The factor needs one more bit than the type has, which adds a to the product.
	factor, _ := d.scaled(2<<log-divisor, divisor)
	product := d.op(dag.MulHU, a, d.constant(factor+1))
	return d.shift(dag.Srl, d.op(dag.Add, d.shift(dag.Srl, d.op(dag.Sub, a, product), 1), product), log)
}

func (d divider) signed(a dag.Value, divisor int64) dag.Value {
	magnitude := uint64(divisor)
	if divisor < 0 {
		magnitude = -magnitude
	}
	log, width, quotient := bits.Len64(magnitude)-1, d.t.Bits(), a
	switch sign := d.shift(dag.Sra, a, width-1); magnitude {
	case 1:
	case 1 << log:
		quotient = d.shift(dag.Sra, d.op(dag.Add, a, d.shift(dag.Srl, sign, width-log)), log)
	default:
		factor, _ := d.scaled(1<<log, magnitude) // its top bit is set, so mulhs takes it as negative
		high := d.op(dag.Add, d.op(dag.MulHS, a, d.constant(factor+1)), a)
		quotient = d.op(dag.Sub, d.shift(dag.Sra, high, log), sign)
	}
	if divisor < 0 {
		return d.op(dag.Sub, d.constant(0), quotient)
	}
	return quotient
}
