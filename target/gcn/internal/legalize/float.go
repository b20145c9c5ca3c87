package legalize

import (
	"slices"

	"github.com/gcn-isel/gcn-isel/dag"
)

// convert changes a float's type.
func (p *splitter) convert(t dag.Type, v *value) *value {
	switch {
	case t == v.t:
		return v
	case t.Bits() > v.t.Bits():
		return p.compute(dag.FPExtend, t, v)
	}
	return p.compute(dag.FPRound, t, v, p.constant(dag.I32, 0))
}

// promoteFloat does an operation on 16-bit floats in f32. That has more than twice their digits,
// so a sum, product, quotient or root that is rounded twice is still correct.
func (p *splitter) promoteFloat(op dag.Op, t dag.Type, args []*value) *value {
	a := args[0]
	switch {
	case op >= dag.FExp2 && op <= dag.FPow && t == dag.F64:
		p.Refuse("no instruction computes it in f64, and it needs a library function")
		return p.undefined(t)
	case (op == dag.FSin || op == dag.FCos || op == dag.FTanh || op == dag.FPow) && t == dag.F32:
		return p.expandFunction(op, args)
	case op == dag.SIntToFP || op == dag.UIntToFP:
		return p.emit(op, t, p.widen(extensionFor(op), args)...)
	case (op == dag.FPToSInt || op == dag.FPToUInt) && isNarrow(t):
		return p.resize(dag.Truncate, t, p.compute(op, dag.I32, a))
	case op == dag.FP16ToFP:
		return p.convert(t, fromWords(dag.F16, p.words(a)[:1]))
	case op == dag.FPToFP16:
		return p.resize(dag.ZeroExtend, t, fromWords(dag.I16, p.words(p.convert(dag.F16, p.atLeastSingle(a)))))
	case op == dag.FPRound:
		return p.emit(op, t, a, p.constant(dag.I32, 0))
	case op == dag.FLdexp && args[1].t != dag.I32:
		exponent := args[1]
		if exponent.t.Bits() > wordBits {
			exponent = p.saturate(exponent, 16)
		}
		return p.compute(op, t, a, p.resize(dag.SignExtend, dag.I32, exponent))
	case !isNarrow(a.t) || op == dag.FPExtend || op == dag.FCopySign:
		return p.emit(op, t, args...)
	case op == dag.IsFPClass:
		return p.compute(op, t, p.sameClass(a), args[1])
	case op == dag.FMAD:
		return p.compute(dag.FAdd, t, p.compute(dag.FMul, t, a, args[1]), args[2])
	case op == dag.FMA:
		return p.narrowFMA(t, args)
	}
	wide := slices.Clone(args)
	for i, arg := range args {
		wide[i] = p.atLeastSingle(arg)
	}
	switch {
	case !t.IsFloat():
		return p.compute(op, t, wide...)
	case op == dag.FLdexp && t == dag.BF16: // f32 would round a denormal result first
		return p.convert(t, p.compute(op, dag.F64, p.convert(dag.F64, a), args[1]))
	}
	return p.convert(t, p.compute(op, dag.F32, wide...))
}

func (p *splitter) atLeastSingle(v *value) *value {
	if v.t.IsFloat() && isNarrow(v.t) {
		return p.convert(dag.F32, v)
	}
	return v
}

// sameClass returns an f32 of the same class as a 16-bit float. Converting an f16 would make a
// denormal normal and a NaN quiet, so its fields are moved instead.
func (p *splitter) sameClass(v *value) *value {
	bits := p.with(dag.Shl, p.wrap(p.words(v)[0]), 16)
	if v.t == dag.F16 {
		const sign, exponent, addedExponentBits = -1 << 31, 0x7c000000, 0x70000000
		special := p.compare(p.with(dag.And, bits, exponent), dag.SetEQ, p.constant(dag.I32, exponent))
		moved := p.with(dag.And, p.with(dag.Sra, bits, 3), ^addedExponentBits|sign)
		bits = p.compute(dag.Select, dag.I32, special, p.with(dag.Or, moved, addedExponentBits), moved)
	}
	return fromWords(dag.F32, p.words(bits))
}

// narrowFMA works in f64, where the product is exact. A sum that is not exact is given an odd last
// bit, so that rounding it again is correct.
func (p *splitter) narrowFMA(t dag.Type, args []*value) *value {
	defer func(flags dag.Flags) { p.flags = flags }(p.flags)
	p.flags = 0
	product := p.mul(p.convert(dag.F64, args[0]), p.convert(dag.F64, args[1]))
	addend := p.convert(dag.F64, args[2])
	sum := p.add(product, addend)
	part := p.sub(sum, product)
	lost := p.add(p.sub(product, p.sub(sum, part)), p.sub(addend, part))

	bits := p.reinterpret(dag.I64, sum)
	minusOneIfTooLarge := p.with(dag.Sra, p.apply(dag.Xor, bits, p.reinterpret(dag.I64, lost)), 63)
	odd := p.reinterpret(dag.F64, p.with(dag.Or, p.apply(dag.Add, bits, minusOneIfTooLarge), 1))
	inexact := p.compare(lost, dag.SetONE, p.float(dag.F64, 0))
	return p.convert(t, p.choose(inexact, odd, sum))
}
