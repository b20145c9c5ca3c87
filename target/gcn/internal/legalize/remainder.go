package legalize

import (
	"math"

	"github.com/gcn-isel/gcn-isel/dag"
)

// remainderStep is how many bits of a quotient one round takes. Even the f64 reciprocal is good to
// only 23 bits, and the rounded quotient must leave a remainder below the divisor.
const remainderStep = 19

// remainder returns the result of an frem, which is exact and has the dividend's sign.
func (p *looper) remainder(n *dag.Node) dag.Value {
	t := n.Types[0]
	results := make([]dag.Reg, t.Lanes())
	for lane := range results {
		results[lane] = p.Save(p.remainderInLane(n, lane))
	}
	elems := make([]dag.Value, len(results))
	for lane, reg := range results {
		elems[lane] = p.Effect(dag.CopyFromReg, t.Elem(), p.Leaf(dag.Register, t.Elem(), int64(reg)))
		if !n.Divergent() {
			elems[lane] = p.masks.FirstLane(elems[lane])
		}
	}
	if t.IsVector() {
		return p.Op(dag.BuildVector, t, elems...)
	}
	return elems[0]
}

// floatOperand returns one element of an operand, in at least 32 bits.
func (p *looper) floatOperand(n *dag.Node, i, lane int) dag.Value {
	v, t := p.operand(n, i), n.Types[0]
	if t.IsVector() {
		v = p.Op(dag.ExtractElement, t.Elem(), v, p.Int(dag.I32, int64(lane)))
	}
	if isNarrow(t.Elem()) {
		v = p.Op(dag.FPExtend, dag.F32, v)
	}
	return v
}

// remainderInLane is long division of the mantissas. The partial remainder may be negative until the end.
func (p *looper) remainderInLane(n *dag.Node, lane int) dag.Value {
	dividend, divisor := p.floatOperand(n, 0, lane), p.floatOperand(n, 1, lane)
	t := p.Type(dividend)
	op := func(op dag.Op, operands ...dag.Value) dag.Value { return p.Op(op, t, operands...) }
	constant := func(x float64) dag.Value { return p.Leaf(dag.ConstantFP, t, floatBits(t, x)) }
	mantissa, exponent := p.ops.Lookup("llvm.amdgcn.frexp.mant"), p.ops.Lookup("llvm.amdgcn.frexp.exp")

	x, y := op(dag.FAbs, dividend), op(dag.FAbs, divisor)
	isFinite := p.Compare(x, dag.SetOLT, constant(math.Inf(1)))
	isDefined := p.Op(dag.And, dag.I1, isFinite, p.Compare(y, dag.SetOGT, constant(0)))
	divides := p.Op(dag.And, dag.I1, isDefined, p.Compare(x, dag.SetOGE, y))
	scale, unit := p.Op(exponent, dag.I32, y), op(mantissa, y)
	digits := p.Op(dag.Sub, dag.I32, p.Op(exponent, dag.I32, x), scale)
	digits = p.Op(dag.Select, dag.I32, divides, digits, p.Int(dag.I32, 0))
	inverse := op(p.ops.Lookup("AMDGPUISD::RCP"), unit)
	undivided := op(dag.Select, isDefined, op(dag.FCanonicalize, x), constant(math.NaN()))
	saved := struct{ unit, inverse, scale, divides, undivided dag.Reg }{
		p.Save(unit), p.Save(inverse), p.Save(scale), p.Save(divides), p.Save(undivided),
	}

	round := func(carried []dag.Value) dag.Value {
		step := p.With(dag.UMin, carried[1], remainderStep)
		shifted := op(dag.FLdexp, carried[0], step)
		quotient := op(dag.FRoundEven, op(dag.FMul, shifted, p.Read(saved.inverse)))
		carried[0] = op(dag.FMA, op(dag.FNeg, quotient), p.Read(saved.unit), shifted)
		carried[1] = p.Op(dag.Sub, dag.I32, carried[1], step)
		return p.Compare(carried[1], dag.SetEQ, p.Int(dag.I32, 0))
	}
	rest := p.repeat(round, op(mantissa, x), digits)[0]

	rest = op(dag.Select, p.Compare(rest, dag.SetOLT, constant(0)), op(dag.FAdd, rest, p.Read(saved.unit)), rest)
	rest = op(dag.Select, p.Read(saved.divides), op(dag.FLdexp, rest, p.Read(saved.scale)), p.Read(saved.undivided))
	rest = op(dag.FCopySign, rest, p.floatOperand(n, 0, lane))
	if elem := n.Types[0].Elem(); elem != t {
		return p.Op(dag.FPRound, elem, rest, p.Int(dag.I32, 0))
	}
	return rest
}

// floatBits returns the bits of an f32 or an f64.
func floatBits(t dag.Type, x float64) int64 {
	if t == dag.F32 {
		return int64(math.Float32bits(float32(x)))
	}
	return int64(math.Float64bits(x))
}
