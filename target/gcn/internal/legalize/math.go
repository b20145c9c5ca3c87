package legalize

import (
	"math"
	"slices"

	"github.com/gcn-isel/gcn-isel/dag"
)

// This file expands the f32 functions that are too long for a rule in math.td. None has a branch.

func (p *splitter) float(t dag.Type, x float64) *value {
	return p.wrap(p.Leaf(dag.ConstantFP, t, floatBits(t, x)))
}

func (p *splitter) single(x float64) *value { return p.float(dag.F32, x) }

// splitSingle returns a constant as the sum of two f32s.
func (p *splitter) splitSingle(x float64) (high, low *value) {
	return p.single(x), p.single(x - float64(float32(x)))
}

func (p *splitter) reinterpret(t dag.Type, v *value) *value { return fromWords(t, p.words(v)) }

func (p *splitter) hardware(name string, t dag.Type, v *value) *value {
	return p.emit(p.ops.Lookup(name), t, v)
}

func (p *splitter) add(a, b *value) *value    { return p.apply(dag.FAdd, a, b) }
func (p *splitter) sub(a, b *value) *value    { return p.apply(dag.FSub, a, b) }
func (p *splitter) mul(a, b *value) *value    { return p.apply(dag.FMul, a, b) }
func (p *splitter) fma(a, b, c *value) *value { return p.apply(dag.FMA, a, b, c) }

// exactProduct returns a × b as the sum of two floats.
func (p *splitter) exactProduct(a, b *value) (high, low *value) {
	high = p.mul(a, b)
	return high, p.fma(a, b, p.apply(dag.FNeg, high))
}

// polynomial evaluates one whose constant term comes first.
func (p *splitter) polynomial(x *value, coefficients ...float64) *value {
	last := len(coefficients) - 1
	sum := p.single(coefficients[last])
	for _, c := range slices.Backward(coefficients[:last]) {
		sum = p.fma(sum, x, p.single(c))
	}
	return sum
}

func (p *splitter) isBelow(v *value, limit float64) *value {
	return p.compare(v, dag.SetOLT, p.single(limit))
}

func (p *splitter) equals(v *value, x float64) *value { return p.compare(v, dag.SetOEQ, p.single(x)) }

// expandFunction returns the result of fsin, fcos, ftanh or fpow on f32.
func (p *splitter) expandFunction(op dag.Op, args []*value) *value {
	defer func(flags dag.Flags) { p.flags = flags }(p.flags)
	p.flags = 0
	switch op {
	case dag.FTanh:
		return p.tanh(args[0])
	case dag.FPow:
		return p.power(args[0], args[1])
	}
	return p.sineOrCosine(op, args[0])
}

// inverseTurn is 2^-24 / 2π as a binary fraction.
var inverseTurn = [7]uint32{0x00000028, 0xbe60db93, 0x91054a7f, 0x09d5f47d, 0x4d377036, 0xd8a5664f, 0x10e4107f}

// turns returns the fraction of a full turn that an angle of at least 1 has, in units of 2^-64. Only
// 96 bits of 1/2π matter: those above them add whole turns, and those below too little.
func (p *splitter) turns(angle *value) *value {
	const mantissaBits, exponentOfOne = 23, 127
	bits := p.reinterpret(dag.I32, angle)
	exponent := p.with(dag.Sub, p.with(dag.Srl, bits, mantissaBits), exponentOfOne)
	mantissa := p.with(dag.Or, p.with(dag.And, bits, 1<<mantissaBits-1), 1<<mantissaBits)

	var window []*value
	for _, word := range inverseTurn {
		window = append(window, p.constant(dag.I32, int64(word)))
	}
	for _, words := range [...]int{2, 1} {
		skips := p.compare(p.with(dag.And, exponent, words*wordBits), dag.SetNE, p.constant(dag.I32, 0))
		for i := range len(window) - words {
			window[i] = p.choose(skips, window[i+words], window[i])
		}
		window = window[:len(window)-words]
	}
	shift := p.with(dag.Xor, exponent, -1) // which is taken modulo 32
	word := func(i int) *value { return p.apply(dag.FShr, window[i], window[i+1], shift) }

	long := func(v *value) *value { return p.resize(dag.ZeroExtend, dag.I64, v) }
	middle := word(1)
	product := p.pair(p.apply(dag.Mul, mantissa, middle), p.apply(dag.MulHU, mantissa, middle))
	sum := p.apply(dag.Add, product, long(p.apply(dag.MulHU, mantissa, word(2))))
	high := p.apply(dag.Add, p.field(sum, dag.I32, wordBits), p.apply(dag.Mul, mantissa, word(0)))
	return p.pair(p.field(sum, dag.I32, 0), high)
}

func (p *splitter) pair(low, high *value) *value {
	return fromWords(dag.I64, []dag.Value{p.whole(low), p.whole(high)})
}

// sineOrCosine takes whole quarter turns off the angle, and sums Taylor's series for what is left.
func (p *splitter) sineOrCosine(op dag.Op, x *value) *value {
	const signBit, quarterShift = -1 << 31, wordBits - 2
	angle := p.apply(dag.FAbs, x)
	turns := p.turns(angle)
	quarters := p.with(dag.Srl, p.with(dag.Add, p.field(turns, dag.I32, wordBits), 1<<(quarterShift-1)), quarterShift)
	fraction := p.compute(dag.SIntToFP, dag.F32, p.with(dag.Shl, turns, 2))
	quarterHigh, quarterLow := p.splitSingle(math.Pi / 2 * 0x1p-64)
	rest := p.fma(fraction, quarterHigh, p.mul(fraction, quarterLow))

	isSmall := p.isBelow(angle, 1)
	rest, quarters = p.choose(isSmall, angle, rest), p.choose(isSmall, p.constant(dag.I32, 0), quarters)
	square := p.mul(rest, rest)
	sineTerms := p.polynomial(square, -1.0/6, 1.0/120, -1.0/5040, 1.0/362880, -1.0/39916800)
	sine := p.fma(p.mul(rest, square), sineTerms, rest)
	cosine := p.polynomial(square, 1, -1.0/2, 1.0/24, -1.0/720, 1.0/40320, -1.0/3628800)

	if op == dag.FCos {
		quarters = p.with(dag.Add, quarters, 1)
	}
	sign := p.with(dag.Shl, quarters, quarterShift)
	if op == dag.FSin {
		sign = p.apply(dag.Xor, sign, p.reinterpret(dag.I32, x))
	}
	result := p.reinterpret(dag.I32, p.choose(p.resize(dag.Truncate, dag.I1, quarters), cosine, sine))
	result = p.reinterpret(dag.F32, p.apply(dag.Xor, result, p.with(dag.And, sign, signBit)))
	return p.choose(p.isBelow(angle, math.Inf(1)), result, p.single(math.NaN()))
}

// tanh is 1 - 2 / (e^2x + 1). Below 5/8 that would cancel, so there it is the polynomial that meets
// tanh at five Chebyshev nodes.
func (p *splitter) tanh(x *value) *value {
	size := p.apply(dag.FAbs, x)
	square := p.mul(x, x)
	terms := p.polynomial(square, -0.333333289, 0.133327697, -0.0538509096, 0.020997179, -0.00609671417)
	near := p.fma(p.mul(size, square), terms, size)
	inverse := p.hardware("AMDGPUISD::RCP", dag.F32, p.add(p.apply(dag.FExp, p.add(size, size)), p.single(1)))
	far := p.fma(inverse, p.single(-2), p.single(1))
	return p.apply(dag.FCopySign, p.choose(p.isBelow(size, 0.625), near, far), x)
}

// preciseLog2 returns the logarithm of a positive, finite float as a sum, to about 29 bits. With m the
// mantissa nearest to 1, ln m = 2 (s + s³/3 + s⁵/5 + ...), where s = (m - 1) / (m + 1).
func (p *splitter) preciseLog2(x *value) (high, low *value) {
	m := p.hardware("llvm.amdgcn.frexp.mant", dag.F32, x)
	isLow := p.isBelow(m, math.Sqrt2/2)
	m = p.choose(isLow, p.add(m, m), m)
	exponent := p.hardware("llvm.amdgcn.frexp.exp", dag.I32, x)
	exponent = p.apply(dag.Sub, exponent, p.resize(dag.ZeroExtend, dag.I32, isLow))

	one := p.single(1)
	above, below := p.sub(m, one), p.add(m, one)
	belowLow := p.sub(m, p.sub(below, one))
	inverse := p.hardware("AMDGPUISD::RCP", dag.F32, below)
	s := p.mul(above, inverse)
	minusS := p.apply(dag.FNeg, s)
	sLow := p.mul(p.fma(minusS, belowLow, p.fma(minusS, below, above)), inverse)
	square := p.mul(s, s)
	terms := p.polynomial(square, 1.0/3, 1.0/5, 1.0/7, 1.0/9, 1.0/11)
	tail := p.fma(p.mul(s, square), terms, p.fma(sLow, square, sLow))

	factor, factorLow := p.splitSingle(2 / math.Ln2)
	fraction, fractionLow := p.exactProduct(s, factor)
	whole := p.compute(dag.SIntToFP, dag.F32, exponent)
	high = p.add(whole, fraction)
	low = p.add(p.add(p.sub(whole, high), fraction), p.fma(s, factorLow, fractionLow))
	return high, p.fma(tail, factor, low)
}

// power is 2^(y log2 |x|), with the signs and the special cases of C's pow.
func (p *splitter) power(x, y *value) *value {
	const overflows, underflows = 140, -165 // with room for the product's low part
	infinity, one := p.single(math.Inf(1)), p.single(1)
	size := p.apply(dag.FAbs, x)
	isZero, isInfinite := p.equals(size, 0), p.equals(size, math.Inf(1))
	log, logLow := p.preciseLog2(size)
	log = p.choose(isZero, p.single(math.Inf(-1)), p.choose(isInfinite, infinity, log))

	product, productLow := p.exactProduct(y, log)
	productLow = p.fma(y, logLow, productLow)
	whole := p.apply(dag.FRoundEven, p.add(product, productLow))
	result := p.hardware("AMDGPUISD::EXP", dag.F32, p.add(p.sub(product, whole), productLow))
	result = p.apply(dag.FLdexp, result, p.compute(dag.FPToSInt, dag.I32, whole))
	result = p.choose(p.compare(product, dag.SetOGT, p.single(overflows)), infinity, result)
	result = p.choose(p.isBelow(product, underflows), p.single(0), result)

	isWhole := func(v *value) *value { return p.compare(p.apply(dag.FTrunc, v), dag.SetOEQ, v) }
	and := func(a, b *value) *value { return p.apply(dag.And, a, b) }
	not := func(a *value) *value { return p.with(dag.Xor, a, -1) }
	isInteger := isWhole(y)
	result = p.choose(and(p.equals(size, 1), isInteger), one, result)
	isOdd := and(isInteger, not(isWhole(p.mul(y, p.single(0.5)))))
	result = p.choose(isOdd, p.apply(dag.FCopySign, result, x), result)
	isComplex := and(p.isBelow(x, 0), not(p.apply(dag.Or, isInteger, isInfinite)))
	result = p.choose(isComplex, p.single(math.NaN()), result)
	return p.choose(p.apply(dag.Or, p.equals(x, 1), p.equals(y, 0)), one, result)
}
