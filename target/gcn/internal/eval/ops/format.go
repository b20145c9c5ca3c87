package ops

import (
	"math"

	"github.com/gcn-isel/gcn-isel/dag"
	"github.com/gcn-isel/gcn-isel/internal/intbits"
)

// fractionBits returns the number of stored significand bits of a floating-point type.
func (t Type) fractionBits() int {
	switch {
	case t.Bits == 32:
		return 23
	case t.Bits == 64:
		return 52
	case t.Class == BFloat:
		return 7
	case t.Class == FP8:
		return 3
	case t.Class == BF8:
		return 2
	}
	return 10
}

func (t Type) bias() int        { return 1<<(t.Bits-t.fractionBits()-2) - 1 }
func (t Type) infinity() uint64 { return t.SignBit() - 1<<t.fractionBits() }

// QuietNaN returns the NaN that every operation gives. Its set bits are those that make a value a
// quiet NaN whatever the others are.
func (t Type) QuietNaN() uint64 { return t.infinity() | 1<<(t.fractionBits()-1) }

// FloatClass is a set of kinds of value, with the bits of V_CMP_CLASS and llvm.is.fpclass.
type FloatClass uint16

// The kinds of floating-point value.
const (
	SignalingNaN FloatClass = 1 << iota
	QuietNaN
	negativeInfinity
	negativeNormal
	negativeDenormal
	negativeZero
	positiveZero
	positiveDenormal
	positiveNormal
	positiveInfinity

	NaN      = SignalingNaN | QuietNaN
	Infinity = negativeInfinity | positiveInfinity
	Zero     = negativeZero | positiveZero
	Denormal = negativeDenormal | positiveDenormal
)

// Is reports whether the value with the bits x is of one of the given kinds.
func (t Type) Is(x uint64, kinds FloatClass) bool {
	return kinds&classOf(x, t.SignBit(), 1<<t.fractionBits()) != 0
}

// classOf returns the kind of a value, given two bits of its format. It has no branch, as seeded values
// would defeat its prediction.
func classOf(x, sign, smallestNormal uint64) FloatClass {
	magnitude, infinity := x&(sign-1), sign-smallestNormal
	rank := Bit(magnitude > 0) + Bit(magnitude >= smallestNormal) + Bit(magnitude >= infinity) +
		Bit(magnitude > infinity) + Bit(magnitude >= infinity|smallestNormal>>1)
	return classesByRank[Bit(x&sign != 0)][rank]
}

var classesByRank = [2][6]FloatClass{
	{positiveZero, positiveDenormal, positiveNormal, positiveInfinity, SignalingNaN, QuietNaN},
	{negativeZero, negativeDenormal, negativeNormal, negativeInfinity, SignalingNaN, QuietNaN},
}

// isNaN is Is for a NaN of either kind.
func (t Type) isNaN(x uint64) bool { return x&(t.SignBit()-1) > t.infinity() }

func (t Type) isSignaling(x uint64) bool { return t.isNaN(x) && x>>(t.fractionBits()-1)&1 == 0 }

// Value returns the number that the bits x stand for.
func (t Type) Value(x uint64) float64 {
	switch t {
	case F64:
		return math.Float64frombits(x)
	case F32:
		return float64(math.Float32frombits(uint32(x)))
	case F16:
		return halfValue(x)
	}
	if !t.IsFloat() {
		return float64(t.Int(x))
	}
	fraction := t.fractionBits()
	significand, exponent := x&intbits.Low(fraction), int(x&t.infinity()>>fraction)
	var v float64
	switch magnitude := x & (t.SignBit() - 1); {
	case t.Class == FP8 && magnitude == 127, t.Class != FP8 && magnitude > t.infinity():
		v = math.NaN()
	case t.Class != FP8 && magnitude == t.infinity():
		v = math.Inf(1)
	case exponent == 0:
		v = float64(significand) * powerOfTwo(1-t.bias()-fraction)
	default:
		v = float64(significand|1<<fraction) * powerOfTwo(exponent-t.bias()-fraction)
	}
	if x&t.SignBit() != 0 {
		return -v
	}
	return v
}

func powerOfTwo(n int) float64 { return math.Float64frombits(uint64(n+1023) << 52) }

// Round returns the bits of the value of type t that is nearest to v, with ties to even.
func (t Type) Round(v float64) uint64 {
	switch {
	case t == F32:
		return choose(v != v, quietNaN32, uint64(math.Float32bits(float32(v))))
	case t == F64:
		return choose(v != v, quietNaN64, math.Float64bits(v))
	case t == F16:
		return roundToHalf(v)
	case math.IsNaN(v):
		return t.QuietNaN()
	}
	sign, fraction := choose(math.Signbit(v), t.SignBit(), 0), t.fractionBits()
	exponent := max(int(math.Float64bits(v)>>52&2047)-1023, 1-t.bias())
	if exponent > t.bias() {
		return sign | t.infinity()
	}
	// A significand that rounds up to the next power of two carries into the exponent.
	significand := uint64(math.RoundToEven(math.Abs(v) * powerOfTwo(fraction-exponent)))
	return sign | (uint64(exponent+t.bias()-1)<<fraction + significand)
}

// roundTowardZero is Round with the other rounding that conversions use.
func (t Type) roundTowardZero(v float64) uint64 {
	x := t.Round(v)
	return x - Bit(math.Abs(t.Value(x)) > math.Abs(v))
}

// flush replaces a denormal by zero if the mode has the given flag for t.
func (e *Env) flush(t Type, x uint64, forF32, forOthers dag.Mode) uint64 {
	if t != F32 && t != BF16 {
		forF32 = forOthers
	}
	if e.Mode&forF32 != 0 && t.IsFloat() && t.Is(x, Denormal) {
		return x & t.SignBit()
	}
	return x
}

// Read returns an operand's value in the current denormal mode.
func (e *Env) Read(t Type, x uint64) float64 {
	if e.Mode&(dag.FlushF32Inputs|dag.FlushF64F16Inputs) != 0 {
		x = e.flush(t, x, dag.FlushF32Inputs, dag.FlushF64F16Inputs)
	}
	return t.Value(x)
}

// Write rounds a result in the current denormal mode.
func (e *Env) Write(t Type, v float64) uint64 {
	if e.Rounding == 0 && e.Mode&(dag.FlushF32Outputs|dag.FlushF64F16Outputs) == 0 {
		return t.Round(v)
	}
	return e.flush(t, t.roundIn(e.rounding(t), v), dag.FlushF32Outputs, dag.FlushF64F16Outputs)
}

// SetDenormals sets the mode from the four denormal bits of the MODE register.
func (e *Env) SetDenormals(field uint64) {
	for i, flag := range denormalFlags {
		if e.Mode &^= flag; field>>i&1 == 0 {
			e.Mode |= flag
		}
	}
}

// Denormals returns the four denormal bits of the MODE register.
func (e *Env) Denormals() (field uint64) {
	for i, flag := range denormalFlags {
		field |= Bit(e.Mode&flag == 0) << i
	}
	return field
}

var denormalFlags = [...]dag.Mode{
	dag.FlushF32Inputs, dag.FlushF32Outputs, dag.FlushF64F16Inputs, dag.FlushF64F16Outputs,
}

// FloatMode returns the rounding and the denormal bits of the MODE register.
func (e *Env) FloatMode() uint64 { return e.Denormals()<<4 | uint64(e.Rounding) }

// SetFloatMode is the reverse of [Env.FloatMode].
func (e *Env) SetFloatMode(field uint64) {
	e.Rounding = uint8(field & 15)
	e.SetDenormals(field >> 4)
}

// ClampUnit holds a result to [0, 1].
func (e *Env) ClampUnit(t Type, x uint64) uint64 {
	v := e.Read(t, x)
	if math.IsNaN(v) && (e.Mode&dag.NoDX10Clamp == 0 || e.Generation >= 12) {
		return 0
	}
	return e.Write(t, min(max(v, 0), 1))
}

// Scale applies an output modifier. Before gfx12 the hardware ignores one in IEEE mode or with
// denormal results on.
func (e *Env) Scale(t Type, x uint64, omod int64) uint64 {
	flushes := e.flush(t, 1, dag.FlushF32Outputs, dag.FlushF64F16Outputs) == 0
	if e.Generation < 12 && (e.Mode&dag.NoIEEE == 0 || !flushes) {
		return x
	}
	x = t.Round(t.Value(x) * [...]float64{1, 2, 4, 0.5}[omod&3])
	return choose(t.Is(x, Zero|Denormal), 0, x)
}
