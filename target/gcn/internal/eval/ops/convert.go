package ops

import (
	"math"
	"math/bits"
	"sync"

	"github.com/gcn-isel/gcn-isel/internal/intbits"
)

// conversions holds the families whose operands and results may be of any class.
var conversions = sync.OnceValue(func() map[string]definition {
	return map[string]definition{
		"CVT":        def(unary, convert).batched(convertAll),
		"CVT_FLR":    def(unary, roundedToInt(math.Floor)),
		"CVT_RPI":    def(unary, roundedToInt(func(v float64) float64 { return math.Floor(v + 0.5) })),
		"CVT_NORM":   def(unary, func(o *Op, a, _, _ uint64) uint64 { return normalized(o.Out, o.read(a)) }),
		"CVT_OFF":    ofReal(func(v float64) float64 { return v / 16 }),
		"CVT_HI":     def("R U32", func(o *Op, a, _, _ uint64) uint64 { return o.write(o.Env.Read(F16, a>>16)) }),
		"CVT_PKRTZ":  def("U32 S S", pair(towardZeroF16)),
		"CVT_PK_RTZ": def("U32 S S", pair(towardZeroF16)),
	}
})

func convert(o *Op, a, _, _ uint64) uint64 {
	from, to := o.In[0], o.Out
	switch {
	case from == F64 && to == F32:
		return o.narrow(o.Env.rounding(from), a)
	case from.IsFloat() && to.IsFloat():
		return o.write(o.read(a))
	case from.IsFloat():
		return to.truncate(o.read(a))
	case to.IsFloat():
		return o.write(intToFloat(from, to, a))
	}
	return extend(o, a, 0, 0)
}

// intToFloat returns a in a form that rounds to the type to as a itself would.
func intToFloat(from, to Type, a uint64) float64 {
	sign := 1.0
	if from.Class == Signed && from.Int(a) < 0 {
		sign, a = -1, uint64(-from.Int(a))
	}
	if excess := bits.Len64(a) - 53; excess > 0 && to != F64 {
		a = a&^intbits.Low(excess) | Bit(a&intbits.Low(excess) != 0)<<excess
	}
	return sign * float64(a)
}

// Holds reports whether v, without its fraction, is a value of the integer type t.
func (t Type) Holds(v float64) bool {
	if v = math.Trunc(v); t.Class == Signed {
		return v >= -powerOfTwo(t.Bits-1) && v < powerOfTwo(t.Bits-1)
	}
	return v >= 0 && v < powerOfTwo(t.Bits)
}

// truncate converts to an integer as the hardware does: it saturates, and a NaN gives 0.
func (t Type) truncate(v float64) uint64 {
	switch {
	case math.IsNaN(v):
		return 0
	case !t.Holds(v):
		least, greatest := t.limits()
		return choose(v < 0, least, greatest)
	case v < 0:
		return uint64(int64(v))
	}
	return uint64(v)
}

func roundedToInt(round func(float64) float64) Func {
	return func(o *Op, a, _, _ uint64) uint64 { return o.Out.truncate(round(o.read(a))) }
}

func normalized(t Type, v float64) uint64 {
	_, greatest := t.limits()
	return t.truncate(math.RoundToEven(max(v, -1) * float64(greatest)))
}

func towardZeroF16(o *Op, a uint64) uint64 { return F16.roundTowardZero(o.read(a)) }

// pair converts two operands into the halves of a word.
func pair(half func(o *Op, a uint64) uint64) Func {
	return func(o *Op, a, b, _ uint64) uint64 { return half(o, a)&0xffff | half(o, b)<<16 }
}
