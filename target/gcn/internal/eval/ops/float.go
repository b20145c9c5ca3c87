package ops

import (
	"math"
	"math/big"
	"sync"

	"github.com/gcn-isel/gcn-isel/dag"
)

var fusing = def(ternary, fusedMulAdd).batched(fuseAll).inRows(fuseRows)

var floatOps = sync.OnceValue(func() map[string]definition {
	return map[string]definition{
		"ADD":        def(binary, addFloat).batched(addAll).inRows(addRows),
		"SUB":        def(binary, subFloat).batched(subtractAll).inRows(subtractRows),
		"SUBREV":     def(binary, swapped(subFloat)),
		"MUL":        def(binary, mulFloat).batched(multiplyAll).inRows(multiplyRows),
		"DIV":        def(binary, real2(func(a, b float64) float64 { return a / b })),
		"REM":        def(binary, real2(math.Mod)),
		"FMA":        fusing,
		"FMAC":       fusing,
		"FMAAK":      fusing,
		"FMAMK":      fusing,
		"MUL_ADD":    def(ternary, then(mulFloat, addFloat)), // rounded twice, in the current mode
		"MAD":        def(ternary, flushingMulAdd),
		"MAC":        def(ternary, flushingMulAdd),
		"MADAK":      def(ternary, flushingMulAdd),
		"MADMK":      def(ternary, flushingMulAdd),
		"MUL_LEGACY": def(binary, legacy(mulFloat)),
		"MAD_LEGACY": def(ternary, legacy(flushingMulAdd)),
		"MAC_LEGACY": def(ternary, legacy(flushingMulAdd)),
		"FMA_LEGACY": def(ternary, legacy(fusedMulAdd)),

		"FMAC_LEGACY": def(ternary, legacy(fusedMulAdd)),

		"NEG":          def(unary, func(o *Op, a, _, _ uint64) uint64 { return a ^ o.Out.SignBit() }).moving(1),
		"ABS":          def(unary, func(o *Op, a, _, _ uint64) uint64 { return a &^ o.Out.SignBit() }).moving(1),
		"COPYSIGN":     def("R R S", copySign).moving(2),
		"CANONICALIZE": ofReal(func(a float64) float64 { return a }),
		"CLAMP":        def(unary, func(o *Op, a, _, _ uint64) uint64 { return o.Env.ClampUnit(o.Out, a) }),
		"CMP_CLASS":    def("U1 S U10", isOfClass).inRows(classRows),

		"MIN":            def(binary, minFloat),
		"MAX":            def(binary, maxFloat),
		"MIN_NUM":        def(binary, ignoringNaN(minimum)),
		"MAX_NUM":        def(binary, ignoringNaN(maximum)),
		"MIN3":           def(ternary, then(minFloat, minFloat)),
		"MAX3":           def(ternary, then(maxFloat, maxFloat)),
		"MINMAX":         def(ternary, then(minFloat, maxFloat)),
		"MAXMIN":         def(ternary, then(maxFloat, minFloat)),
		"MED3":           def(ternary, medianFloat),
		"MINIMUM":        def(binary, minimum),
		"MAXIMUM":        def(binary, maximum),
		"MINIMUM3":       def(ternary, then(minimum, minimum)),
		"MAXIMUM3":       def(ternary, then(maximum, maximum)),
		"MINIMUMMAXIMUM": def(ternary, then(minimum, maximum)),
		"MAXIMUMMINIMUM": def(ternary, then(maximum, minimum)),
		"MIN_LEGACY": def(binary, func(o *Op, a, b, _ uint64) uint64 {
			return choose(o.read(a) < o.read(b), a, b)
		}),
		"MAX_LEGACY": def(binary, func(o *Op, a, b, _ uint64) uint64 {
			return choose(o.read(a) >= o.read(b), a, b)
		}),

		"CEIL":  ofReal(math.Ceil),
		"FLOOR": ofReal(math.Floor),
		"TRUNC": ofReal(math.Trunc),
		"RNDNE": ofReal(math.RoundToEven),
		"ROUND": ofReal(math.Round),
		"FRACT": def(unary, fractionalPart),

		"RCP":        ofReal(reciprocal),
		"RCP_IFLAG":  ofReal(reciprocal),
		"RSQ":        ofReal(func(a float64) float64 { return 1 / math.Sqrt(a) }),
		"SQRT":       ofReal(math.Sqrt),
		"EXP":        ofReal(math.Exp2),
		"LOG":        ofReal(math.Log2),
		"SIN":        ofReal(func(turns float64) float64 { return math.Sin(2 * math.Pi * math.Mod(turns, 1)) }),
		"COS":        ofReal(func(turns float64) float64 { return math.Cos(2 * math.Pi * math.Mod(turns, 1)) }),
		"RCP_LEGACY": def(unary, opaque),
		"RSQ_LEGACY": def(unary, opaque),
		"RSQ_CLAMP":  def(unary, opaque),
		"LOG_CLAMP":  def(unary, opaque),

		"POW":        def(binary, power),
		"LDEXP":      def("R R I32", scaleByPowerOfTwo).inRows(scaleRows),
		"FREXP_MANT": ofReal(func(a float64) float64 { m, _ := math.Frexp(a); return m }),
		"FREXP_EXP": def(unary, func(o *Op, a, _, _ uint64) uint64 {
			_, e := math.Frexp(o.read(a))
			return uint64(e)
		}),
		"TRIG_PREOP": def("R R U32", opaque),

		"DIV_SCALE": def(ternary, divScale),
		"DIV_FMAS":  def(ternary+"+", divFusedMulAdd),
		"DIV_FIXUP": def(ternary, divFixup),

		"CUBEID": def(ternary, opaque),
		"CUBEMA": def(ternary, opaque),
		"CUBESC": def(ternary, opaque),
		"CUBETC": def(ternary, opaque),
		"MULLIT": def(ternary, opaque),
	}
})

func (o *Op) read(x uint64) float64  { return o.Env.Read(o.In[0], x) }
func (o *Op) write(v float64) uint64 { return o.Env.Write(o.Out, v) }

// opaque is an uninterpreted function of the operation, its operands and its clamp.
func opaque(o *Op, a, b, c uint64) uint64 {
	operands := [...]uint64{a, b, c}
	h := Mix(Hash(o.Stem), uint64(o.In[0].Class)<<8|uint64(o.Out.Class)<<1|Bit(o.Clamp && !o.Out.IsFloat()))
	for i, t := range o.In[:o.Arity] {
		if t.IsFloat() {
			operands[i] = t.Round(o.Env.Read(t, operands[i])) // so that a NaN's payload does not count
		}
		h = Mix(h, operands[i])
	}
	if o.Out.IsFloat() {
		return o.write(o.Out.Value(h))
	}
	return h
}

// real1 and real2 compute in float64, which is wide enough that rounding again to a narrower type
// gives the correctly rounded sum, product, quotient or root.
func real1(f func(float64) float64) Func {
	return func(o *Op, a, _, _ uint64) uint64 { return o.write(f(o.read(a))) }
}

func real2(f func(a, b float64) float64) Func {
	return func(o *Op, a, b, _ uint64) uint64 { return o.write(f(o.read(a), o.read(b))) }
}

var (
	addFloat = real2(func(a, b float64) float64 { return a + b })
	subFloat = real2(func(a, b float64) float64 { return a - b })
	mulFloat = real2(func(a, b float64) float64 { return a * b })
	minimum  = real2(func(a, b float64) float64 { return min(a, b) })
	maximum  = real2(func(a, b float64) float64 { return max(a, b) })
	minFloat = signaling(ignoringNaN(minimum))
	maxFloat = signaling(ignoringNaN(maximum))
)

func isOfClass(o *Op, a, kinds, _ uint64) uint64 { return Bit(o.In[0].Is(a, FloatClass(kinds))) }

func reciprocal(a float64) float64 { return 1 / a }

func fusedMulAdd(o *Op, a, b, c uint64) uint64 {
	return o.write(fused(o.Out, o.read(a), o.read(b), o.read(c)))
}

// fused returns a*b+c in a form that rounds to t as the exact result would.
func fused(t Type, a, b, c float64) float64 {
	if t == F64 {
		return math.FMA(a, b, c)
	}
	return fusedForNarrow(a, b, c)
}

// fusedForNarrow is fused for a type in which the product is exact. Rounding the sum to odd keeps the
// second rounding from erring.
func fusedForNarrow(a, b, c float64) float64 {
	product := float64(a * b)
	sum := product + c
	part := sum - product
	lost := (product - (sum - part)) + (c - part)
	bits, isInexact := math.Float64bits(sum), Bit(math.Abs(lost) > 0)
	wasRoundedUp := (bits ^ math.Float64bits(lost)) >> 63 // in magnitude
	return math.Float64frombits(bits - wasRoundedUp&isInexact | isInexact)
}

// flushingMulAdd is V_MAD, which has no denormals in any mode.
func flushingMulAdd(o *Op, a, b, c uint64) uint64 {
	mode := o.Env.Mode
	o.Env.SetDenormals(0)
	result := addFloat(o, mulFloat(o, a, b, 0), c, 0)
	o.Env.Mode = mode
	return result
}

// legacy makes zero times anything +0.
func legacy(f Func) Func {
	return func(o *Op, a, b, c uint64) uint64 {
		if o.read(a) == 0 || o.read(b) == 0 {
			a, b = 0, 0
		}
		return f(o, a, b, c)
	}
}

func copySign(o *Op, magnitude, sign, _ uint64) uint64 {
	return magnitude&^o.Out.SignBit() | choose(sign&o.In[1].SignBit() != 0, o.Out.SignBit(), 0)
}

func ignoringNaN(f Func) Func {
	return func(o *Op, a, b, _ uint64) uint64 {
		return f(o, choose(o.Out.isNaN(a), b, a), choose(o.Out.isNaN(b), a, b), 0)
	}
}

// signaling makes a signaling NaN the result, as IEEE mode does before gfx12.
func signaling(f Func) Func {
	return func(o *Op, a, b, _ uint64) uint64 {
		ieee := o.Env.Mode&dag.NoIEEE == 0 && o.Env.Generation < 12
		if ieee && (o.Out.isSignaling(a) || o.Out.isSignaling(b)) {
			return o.Out.QuietNaN()
		}
		return f(o, a, b, 0)
	}
}

func medianFloat(o *Op, a, b, c uint64) uint64 {
	if o.Out.isNaN(a) || o.Out.isNaN(b) || o.Out.isNaN(c) {
		return then(minFloat, minFloat)(o, a, b, c)
	}
	return median(minimum, maximum)(o, a, b, c)
}

func fractionalPart(o *Op, a, _, _ uint64) uint64 {
	v := o.read(a)
	belowOne := o.Out.Value(o.Out.Round(1) - 1)
	return o.write(min(v-math.Floor(v), belowOne))
}

func scaleByPowerOfTwo(o *Op, a, n, _ uint64) uint64 {
	return o.write(scaled(o.read(a), o.In[1].Int(n)))
}

// scaled is math.Ldexp. Where the power of two is itself a number, one multiplication rounds as that does.
func scaled(v float64, exponent int64) float64 {
	const most = 1022
	if exponent >= -most && exponent <= most {
		return v * powerOfTwo(int(exponent))
	}
	return math.Ldexp(v, int(max(min(exponent, math.MaxInt16), math.MinInt16)))
}

// divisionScale is the power of two by which the division helpers move values out of harm's way.
func (t Type) divisionScale() int {
	if t == F64 {
		return 128
	}
	return 64
}

func (t Type) exponent(x uint64) int { return int(x & t.infinity() >> t.fractionBits()) }

// divScale scales a, which is the numerator or the denominator, so that the division's steps meet
// no denormal. Carry tells DIV_FMAS to scale the quotient back.
func divScale(o *Op, a, denominator, numerator uint64) uint64 {
	t := o.Out
	v, d, n := o.read(a), o.read(denominator), o.read(numerator)
	up, down := v*powerOfTwo(t.divisionScale()), v*powerOfTwo(-t.divisionScale())
	gap := t.exponent(numerator) - t.exponent(denominator)
	smallest := t.Value(1 << t.fractionBits())
	tinyReciprocal, tinyQuotient := math.Abs(1/d) < smallest, math.Abs(n/d) < smallest
	o.Carry = false
	switch {
	case n == 0 || d == 0:
		return t.QuietNaN()
	case gap >= (t.bias()+1)*3/4:
		o.Carry = true
		return choose(v == d, o.write(up), o.write(v))
	case t.Is(denominator, Denormal):
		return o.write(up)
	case tinyReciprocal && tinyQuotient:
		o.Carry = true
		return choose(v == d, o.write(down), o.write(v))
	case tinyReciprocal:
		return o.write(down)
	case tinyQuotient:
		o.Carry = true
		return choose(v == n, o.write(up), o.write(v))
	case t.exponent(numerator) <= t.fractionBits()+1:
		return o.write(up)
	}
	return o.write(v)
}

func divFusedMulAdd(o *Op, a, b, c uint64) uint64 {
	t, scale := o.Out, 0
	if o.Carry {
		if scale = t.divisionScale(); t.exponent(c) <= t.bias() {
			scale = -scale
		}
	}
	sum := fused(t, t.Value(a), t.Value(b), t.Value(c))
	if t == F64 && scale < 0 && sum != 0 && !math.IsNaN(sum-sum) {
		// The hardware rounds once, also where scaling makes the result a denormal.
		const exactBits = 4300
		exact := new(big.Float).SetPrec(exactBits).Mul(big.NewFloat(t.Value(a)), big.NewFloat(t.Value(b)))
		result, _ := exact.SetMantExp(exact.Add(exact, big.NewFloat(t.Value(c))), scale).Float64()
		return o.write(result)
	}
	return o.write(sum * powerOfTwo(scale))
}

// divFixup gives the quotient its sign, and replaces it where an operand is special.
func divFixup(o *Op, quotient, denominator, numerator uint64) uint64 {
	t := o.Out
	exact := o.read(numerator) / o.read(denominator)
	if t.Is(t.Round(exact), NaN|Infinity|Zero) {
		return o.write(exact)
	}
	return o.write(math.Copysign(o.read(quotient), exact))
}

// power is exp2(b * log2(a)), which is how an approximate pow is defined on this hardware.
func power(o *Op, a, b, _ uint64) uint64 {
	exponent := legacy(mulFloat)(o, b, real1(math.Log2)(o, a, 0, 0), 0)
	return real1(math.Exp2)(o, exponent, 0, 0)
}
