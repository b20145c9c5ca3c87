package ops

import (
	"math"
	"sync"
)

var (
	u4, i4   = Type{Unsigned, 4}, Type{Signed, 4}
	u8, i8   = Type{Unsigned, 8}, Type{Signed, 8}
	u16, i16 = Type{Unsigned, 16}, Type{Signed, 16}
	fp8, bf8 = Type{FP8, 8}, Type{BF8, 8}
)

const words = "U32 U32 U32 U32"

// special holds, by their whole names, the operations whose names do not give their types. Most
// treat a word as several small values.
var special = sync.OnceValue(func() map[string]definition {
	return map[string]definition{
		"LDEXP_F16":    def("F16 F16 I16", scaleByPowerOfTwo),
		"PACK_B32_F16": def("U32 F16 F16", pair(flushedHalf)),

		"CVT_F32_UBYTE0":     def("F32 U8", byteToFloat),
		"CVT_F32_UBYTE1":     def("F32 U16", byteToFloat),
		"CVT_F32_UBYTE2":     def("F32 U24", byteToFloat),
		"CVT_F32_UBYTE3":     def("F32 U32", byteToFloat),
		"CVT_PKNORM_I16_F32": def("U32 F32 F32", normalizedPair(i16)),
		"CVT_PKNORM_U16_F32": def("U32 F32 F32", normalizedPair(u16)),
		"CVT_PKNORM_I16_F16": def("U32 F16 F16", normalizedPair(i16)),
		"CVT_PKNORM_U16_F16": def("U32 F16 F16", normalizedPair(u16)),
		"CVT_PK_F16_F32":     def("U32 F32 F32", roundedPair(F16)),
		"CVT_PK_BF16_F32":    def("U32 F32 F32", roundedPair(BF16)),
		"CVT_PK_I16_I32":     def("U32 I32 I32", saturatedPair(i16)),
		"CVT_PK_U16_U32":     def("U32 U32 U32", saturatedPair(u16)),
		"CVT_PK_I16_F32":     def("U32 F32 F32", saturatedPair(i16)),
		"CVT_PK_U16_F32":     def("U32 F32 F32", saturatedPair(u16)),
		"CVT_PK_U8_F32":      def("U32 F32 U2 U32", convertIntoByte),
		"ASHR_PK_I8_I32":     def("U16 I32 I32 U5", shiftedBytes(i8)),
		"ASHR_PK_U8_I32":     def("U16 I32 I32 U5", shiftedBytes(u8)),
		"SAT_PK_U8_I16":      def("U16 U32", saturateHalvesToBytes),

		// The 8-bit float formats differ between processors, so their conversions are uninterpreted.
		// Each side picks the source's byte or half, and merges the result into the old word, itself.
		"CVT_F32_FP8":    def("F32 U8", opaqueAs("from fp8")),
		"CVT_F32_BF8":    def("F32 U8", opaqueAs("from bf8")),
		"CVT_PK_F32_FP8": def("U64 U16", opaqueAs("from fp8")),
		"CVT_PK_F32_BF8": def("U64 U16", opaqueAs("from bf8")),
		"CVT_PK_FP8_F32": def("U16 F32 F32", opaqueAs("to fp8")),
		"CVT_PK_BF8_F32": def("U16 F32 F32", opaqueAs("to bf8")),
		"CVT_SR_FP8_F32": def("U8 F32 U32", opaqueAs("to fp8")),
		"CVT_SR_BF8_F32": def("U8 F32 U32", opaqueAs("to bf8")),

		"SAD_U8":          def(words, sumOfDistances(u8, 0)),
		"SAD_HI_U8":       def(words, sumOfDistances(u8, 16)),
		"SAD_U16":         def(words, sumOfDistances(u16, 0)),
		"SAD_U32":         def(words, sumOfDistances(U32, 0)),
		"MSAD_U8":         def(words, maskedSumOfDistances),
		"QSAD_PK_U16_U8":  def("U64 U64 U32 U64", slidingSums(sumOfDistances(u8, 0))),
		"MQSAD_PK_U16_U8": def("U64 U64 U32 U64", slidingSums(maskedSumOfDistances)),
		"URECIP_U32":      def("U32 U32", integerReciprocal),
		"LERP_U8":         def(words, averageBytes),

		"DOT2_I32_I16":     def("I32 U32 U32 I32", integerDot(i16, i16)),
		"DOT2_U32_U16":     def(words, integerDot(u16, u16)),
		"DOT4_I32_I8":      def("I32 U32 U32 I32", integerDot(i8, i8)),
		"DOT4_I32_I8_U8":   def("I32 U32 U32 I32", integerDot(i8, u8)),
		"DOT4_I32_U8_I8":   def("I32 U32 U32 I32", integerDot(u8, i8)),
		"DOT4_I32_I8_I8":   def("I32 U32 U32 I32", integerDot(i8, i8)),
		"DOT4_I32_U8_U8":   def("I32 U32 U32 I32", integerDot(u8, u8)),
		"DOT4_U32_U8":      def(words, integerDot(u8, u8)),
		"DOT8_I32_I4":      def("I32 U32 U32 I32", integerDot(i4, i4)),
		"DOT8_I32_I4_U4":   def("I32 U32 U32 I32", integerDot(i4, u4)),
		"DOT8_I32_U4_I4":   def("I32 U32 U32 I32", integerDot(u4, i4)),
		"DOT8_I32_I4_I4":   def("I32 U32 U32 I32", integerDot(i4, i4)),
		"DOT8_I32_U4_U4":   def("I32 U32 U32 I32", integerDot(u4, u4)),
		"DOT8_U32_U4":      def(words, integerDot(u4, u4)),
		"DOT2_F32_F16":     def("F32 U32 U32 F32", floatDot(F16, F16)),
		"DOT2_F32_BF16":    def("F32 U32 U32 F32", floatDot(BF16, BF16)),
		"DOT2_F16_F16":     def("F16 U32 U32 F16", floatDot(F16, F16)),
		"DOT2_BF16_BF16":   def("BF16 U32 U32 BF16", floatDot(BF16, BF16)),
		"DOT4_F32_FP8_FP8": def("F32 U32 U32 F32", floatDot(fp8, fp8)),
		"DOT4_F32_FP8_BF8": def("F32 U32 U32 F32", floatDot(fp8, bf8)),
		"DOT4_F32_BF8_FP8": def("F32 U32 U32 F32", floatDot(bf8, fp8)),
		"DOT4_F32_BF8_BF8": def("F32 U32 U32 F32", floatDot(bf8, bf8)),

		"PK_ADD_F16":  def("U32 U32 U32", addHalves(F16)), // the atomics
		"PK_ADD_BF16": def("U32 U32 U32", addHalves(BF16)),
	}
})

func opaqueAs(identity string) Func {
	salt := Hash(identity)
	return func(o *Op, a, b, c uint64) uint64 {
		h := Mix(salt, opaque(o, a, b, c))
		return choose(o.Out.IsFloat(), h&^(o.Out.SignBit()>>1), h) // a float result is finite
	}
}

func flushedHalf(o *Op, a uint64) uint64 {
	return choose(F16.Is(a, NaN), a, o.Env.Write(F16, o.read(a)))
}

// byteToFloat converts the top byte of its operand's type.
func byteToFloat(o *Op, a, _, _ uint64) uint64 { return o.write(float64(a >> (o.In[0].Bits - 8))) }

func normalizedPair(t Type) Func {
	return pair(func(o *Op, a uint64) uint64 { return normalized(t, o.read(a)) })
}

func roundedPair(t Type) Func {
	return pair(func(o *Op, a uint64) uint64 { return o.Env.Write(t, o.read(a)) })
}

func saturatedPair(t Type) Func {
	return pair(func(o *Op, a uint64) uint64 { return t.truncate(o.read(a)) })
}

func convertIntoByte(o *Op, a, index, old uint64) uint64 {
	return old&^(255<<(8*index)) | u8.truncate(math.RoundToEven(o.read(a)))<<(8*index)
}

func saturateHalvesToBytes(_ *Op, a, _, _ uint64) uint64 {
	return u8.saturate(i16.Int(a)) | u8.saturate(i16.Int(a>>16))<<8
}

// total finishes an integer accumulation.
func (o *Op) total(sum int64) uint64 {
	if o.Clamp && o.Out.Bits < 64 {
		return o.Out.saturate(sum)
	}
	return uint64(sum)
}

func sumOfDistances(t Type, scale uint) Func {
	return func(o *Op, a, b, c uint64) uint64 {
		sum := int64(c)
		for at := 0; at < 32; at += t.Bits {
			d := t.Int(a>>at) - t.Int(b>>at)
			sum += max(d, -d) << scale
		}
		return o.total(sum)
	}
}

// maskedSumOfDistances leaves out the bytes where the reference b is zero.
func maskedSumOfDistances(o *Op, a, b, c uint64) uint64 {
	return sumOfDistances(u8, 0)(o, a&perGroup(8, 8)(o, b, 0, 0), b, c)
}

func slidingSums(sum Func) Func {
	return func(o *Op, a, b, c uint64) (result uint64) {
		for i := range 4 {
			result |= sum(o, a>>(8*i)&U32.Mask(), b, c>>(16*i)&0xffff) & 0xffff << (16 * i)
		}
		return result
	}
}

func averageBytes(_ *Op, a, b, roundUp uint64) (result uint64) {
	for at := 0; at < 32; at += 8 {
		result |= (a>>at&255 + b>>at&255 + roundUp>>at&1) >> 1 << at
	}
	return result
}

func integerDot(left, right Type) Func {
	return func(o *Op, a, b, c uint64) uint64 {
		sum := o.Out.Int(c)
		for at := 0; at < 32; at += left.Bits {
			sum += left.Int(a>>at) * right.Int(b>>at)
		}
		return o.total(sum)
	}
}

func floatDot(left, right Type) Func {
	return func(o *Op, a, b, c uint64) uint64 {
		sum := o.Env.Read(o.Out, c)
		for at := 0; at < 32; at += left.Bits {
			sum += float64(left.Value(a>>at&left.Mask()) * right.Value(b>>at&right.Mask()))
		}
		if o.Clamp {
			return o.Env.ClampUnit(o.Out, o.write(sum))
		}
		return o.write(sum)
	}
}

func addHalves(t Type) Func {
	return func(_ *Op, a, b, _ uint64) uint64 {
		return t.Round(t.Value(a&0xffff)+t.Value(b&0xffff)) | t.Round(t.Value(a>>16)+t.Value(b>>16))<<16
	}
}

// TruthTable returns v_bitop3 of a width: each bit of the result is the one of the table that the
// operands' bits index, with the first operand's as the highest.
func TruthTable(width int, table uint8, env *Env) *Op {
	t := Type{Unsigned, width}
	lookUp := func(_ *Op, a, b, c uint64) (result uint64) {
		for row := range uint64(8) {
			matching := (a ^ (row>>2 - 1)) & (b ^ (row>>1&1 - 1)) & (c ^ (row&1 - 1))
			result |= matching * uint64(table>>row&1)
		}
		return result
	}
	o := &Op{Stem: "BITOP3", Out: t, In: [3]Type{t, t, t}, Arity: 3, Flow: InPlace, Env: env, fn: lookUp}
	o.findMasks()
	return o
}

// integerReciprocal estimates 2^32/a from below, as the first step of a division.
func integerReciprocal(_ *Op, a, _, _ uint64) uint64 {
	const belowTwoTo32 = 1<<32 - 512
	return U32.truncate(float64(float32(1/float32(a)) * belowTwoTo32))
}

// shiftedBytes shifts two words right by one amount, and saturates each to a byte of type t.
func shiftedBytes(t Type) Func {
	return func(_ *Op, a, b, amount uint64) uint64 {
		toByte := func(x uint64) uint64 { return t.truncate(float64(I32.Int(x)>>amount)) & t.Mask() }
		return toByte(a) | toByte(b)<<8
	}
}
