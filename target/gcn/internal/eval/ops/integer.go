package ops

import (
	"math/bits"
	"sync"

	"github.com/gcn-isel/gcn-isel/internal/intbits"
)

// The shapes that most operations have.
const (
	unary    = "R S"
	binary   = "R S S"
	ternary  = "R S S R"
	shift    = "R R U8"
	shiftRev = "R U8 R"
)

var integerOps = sync.OnceValue(func() map[string]definition {
	return map[string]definition{
		"MOV":     def(unary, first).moving(1).inWords(moveWords),
		"CNDMASK": def(binary+"+", swapped(firstIfCarry)).batched(selectAll).inWords(selectWords),
		"CSELECT": def(binary+"+", firstIfCarry),

		"ADD":     def(binary, add).flowing(Upward).inWords(addWords),
		"SUB":     def(binary, sub).flowing(Upward).inWords(subtractWords),
		"SUBREV":  def(binary, swapped(sub)),
		"ADDC":    def(binary+"+", add),
		"SUBB":    def(binary+"+", sub),
		"SUBBREV": def(binary+"+", swapped(sub)),
		"ADD3":    def(ternary, then(add, add)),
		"MUL":     def(binary, mad).flowing(Upward),
		"MUL_LO":  def(binary, mad),
		"MAD":     def(ternary, mad),
		"MUL_HI":  def(binary, mulHigh),
		"DIV":     def(binary, func(o *Op, a, b, _ uint64) uint64 { q, _ := divide(o.Out, a, b); return q }),
		"REM":     def(binary, func(o *Op, a, b, _ uint64) uint64 { _, r := divide(o.Out, a, b); return r }),
		"ABS":     def(unary, func(o *Op, a, _, _ uint64) uint64 { return distance(o, a, 0, 0) }),
		"ABD":     def(binary, distance),
		"ABSDIFF": def(binary, func(o *Op, a, b, _ uint64) uint64 { return distance(o, a-b, 0, 0) }),

		"MIN":    def(binary, minInt),
		"MAX":    def(binary, maxInt),
		"MIN3":   def(ternary, then(minInt, minInt)),
		"MAX3":   def(ternary, then(maxInt, maxInt)),
		"MINMAX": def(ternary, then(minInt, maxInt)),
		"MAXMIN": def(ternary, then(maxInt, minInt)),
		"MED3":   def(ternary, median(minInt, maxInt)),

		"AND":    def(binary, and).moving(2).batched(andAll).inWords(andWords),
		"OR":     def(binary, or).moving(2).batched(orAll).inWords(orWords),
		"XOR":    def(binary, xor).flowing(InPlace).inWords(xorWords),
		"NOT":    def(unary, inverted(first)),
		"NAND":   def(binary, inverted(and)),
		"ANDN1":  def(binary, func(_ *Op, a, b, _ uint64) uint64 { return b &^ a }),
		"ORN1":   def(binary, func(_ *Op, a, b, _ uint64) uint64 { return b | ^a }),
		"NOR":    def(binary, inverted(or)),
		"XNOR":   def(binary, inverted(xor)),
		"ANDN2":  def(binary, func(_ *Op, a, b, _ uint64) uint64 { return a &^ b }),
		"ORN2":   def(binary, func(_ *Op, a, b, _ uint64) uint64 { return a | ^b }),
		"OR3":    def(ternary, then(or, or)),
		"XOR3":   def(ternary, then(xor, xor)),
		"AND_OR": def(ternary, then(and, or)),
		"XAD":    def(ternary, then(xor, add)),
		"BFI":    def(ternary, insertBits).flowing(InPlace).inWords(insertWords),

		"LSHL":      def(shift, shiftLeft).moving(1).inWords(shiftLeftWords),
		"LSHR":      def(shift, shiftRight).moving(1).inWords(shiftRightWords),
		"ASHR":      def(shift, shiftRight).moving(1),
		"LSHLREV":   def(shiftRev, swapped(shiftLeft)).inWords(shiftLeftRevWords),
		"LSHRREV":   def(shiftRev, swapped(shiftRight)).inWords(shiftRightRevWords),
		"ASHRREV":   def(shiftRev, swapped(shiftRight)),
		"LSHL_ADD":  def(shift+" R", shiftAdd),
		"LSHL_OR":   def(shift+" R", then(shiftLeft, or)),
		"ADD_LSHL":  def(ternary, then(add, shiftLeft)),
		"LSHL1_ADD": def(binary, scaledAdd(1)),
		"LSHL2_ADD": def(binary, scaledAdd(2)),
		"LSHL3_ADD": def(binary, scaledAdd(3)),
		"LSHL4_ADD": def(binary, scaledAdd(4)),
		"ALIGNBIT":  def("R R R U8", funnelRight).moving(2).inWords(funnelRightWords),
		"ALIGNBYTE": def("R R R U2", func(o *Op, a, b, n uint64) uint64 { return funnelRight(o, a, b, n*8) }).moving(2),
		"FSHL":      def("R R R U8", funnelLeft).moving(2),
		"ROTR":      def(shift, func(o *Op, a, n, _ uint64) uint64 { return funnelRight(o, a, a, n) }).moving(1),
		"ROTL":      def(shift, func(o *Op, a, n, _ uint64) uint64 { return funnelLeft(o, a, a, n) }).moving(1),

		"BFE":     def("R R U5 U5", extractField).moving(1),
		"SBFE":    def("R R U32", scalarExtractField), // S_BFE, whose offset and width share an operand
		"BFM":     def("R U8 U8", maskField),
		"PRNG":    def(unary, nextRandom),
		"BFREV":   def(unary, reverse).moving(1),
		"BREV":    def(unary, reverse),
		"BSWAP":   def(unary, swapBytes).moving(1),
		"PERM":    def(ternary, permuteBytes).moving(2),
		"SEXT":    def(unary, extend).moving(1),
		"EXT":     def(unary, extend).moving(1), // to any width, as the source's class says
		"BITSET0": def("R U8 R", func(o *Op, n, a, _ uint64) uint64 { return a &^ shiftLeft(o, 1, n, 0) }),
		"BITSET1": def("R U8 R", func(o *Op, n, a, _ uint64) uint64 { return a | shiftLeft(o, 1, n, 0) }),
		"BITCMP0": def("U1 R U8", inverted(shiftRight)),
		"BITCMP1": def("U1 R U8", shiftRight),

		"BCNT":  def(binary, countOnes),
		"BCNT1": def(unary, countOnes),
		"BCNT0": def(unary, func(o *Op, a, _, _ uint64) uint64 { return countOnes(o, a^o.In[0].Mask(), 0, 0) }),
		"CTLZ":  def(unary, leadingZeros),
		"CTTZ":  def(unary, trailingZeros),
		"FFBH":  def(unary, findHighBit),
		"FLBIT": def(unary, findHighBit),
		"FFBL":  def(unary, findLowBit),
		"FF1":   def(unary, findLowBit),
		"FF0":   def(unary, func(o *Op, a, _, _ uint64) uint64 { return findLowBit(o, a^o.In[0].Mask(), 0, 0) }),

		"PACK_LL": def("R R R", packHalves(0, 0)),
		"PACK_LH": def("R R R", packHalves(0, 16)),
		"PACK_HL": def("R R R", packHalves(16, 0)),
		"PACK_HH": def("R R R", packHalves(16, 16)),

		"WQM":          def(unary, perGroup(4, 4)),
		"QUADMASK":     def(unary, perGroup(4, 1)),
		"BITREPLICATE": def(unary, perGroup(1, 2)),

		// Atomics take the value in memory, the data, and the value to compare with.
		"SWAP":      def(binary, swapped(first)),
		"CMPSWAP":   def(ternary, compareSwap),
		"INC":       def(binary, increment),
		"DEC":       def(binary, decrement),
		"RSUB":      def(binary, swapped(sub)),
		"COND_SUB":  def(binary, func(_ *Op, old, data, _ uint64) uint64 { return choose(old >= data, old-data, old) }),
		"SUB_CLAMP": def(binary, func(_ *Op, old, data, _ uint64) uint64 { return old - min(old, data) }),
		"MSKOR":     def(ternary, func(_ *Op, old, mask, data uint64) uint64 { return old&^mask | data }),
	}
})

func choose(condition bool, a, b uint64) uint64 {
	if condition {
		return a
	}
	return b
}

func first(_ *Op, a, _, _ uint64) uint64  { return a }
func and(_ *Op, a, b, _ uint64) uint64    { return a & b }
func or(_ *Op, a, b, _ uint64) uint64     { return a | b }
func xor(_ *Op, a, b, _ uint64) uint64    { return a ^ b }
func extend(o *Op, a, _, _ uint64) uint64 { return uint64(o.In[0].Int(a)) }

func insertBits(_ *Op, mask, a, b uint64) uint64 { return a&mask | b&^mask }

func firstIfCarry(o *Op, a, b, _ uint64) uint64 { return choose(o.Carry, a, b) }

func maskField(o *Op, width, at, _ uint64) uint64 {
	return shiftLeft(o, shiftLeft(o, 1, width, 0)-1, at, 0)
}

func swapBytes(o *Op, a, _, _ uint64) uint64 { return bits.ReverseBytes64(a) >> (64 - o.Out.Bits) }

func compareSwap(_ *Op, old, data, expected uint64) uint64 { return choose(old == expected, data, old) }
func increment(_ *Op, old, limit, _ uint64) uint64         { return choose(old >= limit, 0, old+1) }
func decrement(_ *Op, old, limit, _ uint64) uint64 {
	return choose(old == 0 || old > limit, limit, old-1)
}

func inverted(f Func) Func { return func(o *Op, a, b, c uint64) uint64 { return ^f(o, a, b, c) } }

// limits returns the least and the greatest value of an integer type.
func (t Type) limits() (least, greatest uint64) {
	if t.Class == Signed {
		return -t.SignBit(), t.SignBit() - 1
	}
	return 0, t.Mask()
}

// saturate holds x to the range of t, which is narrower than 64 bits.
func (t Type) saturate(x int64) uint64 {
	least, greatest := t.limits()
	return uint64(min(max(x, int64(least)), int64(greatest))) & t.Mask()
}

// overflowed records in Carry whether a sum overflowed, and saturates it if the clamp is on.
func (o *Op) overflowed(result uint64, overflow, downward bool) uint64 {
	if o.Carry = overflow; !overflow || !o.Clamp {
		return result
	}
	least, greatest := o.Out.limits()
	return choose(downward, least, greatest)
}

func add(o *Op, a, b, _ uint64) uint64 {
	sum, sign := a+b+Bit(o.CarryIn && o.Carry), o.Out.SignBit()
	if o.Out.Class == Signed {
		return o.overflowed(sum, (a^sum)&(b^sum)&sign != 0, a&sign != 0)
	}
	return o.overflowed(sum, (a&b|(a|b)&^sum)&sign != 0, false)
}

func sub(o *Op, a, b, _ uint64) uint64 {
	difference, sign := a-b-Bit(o.CarryIn && o.Carry), o.Out.SignBit()
	if o.Out.Class == Signed {
		return o.overflowed(difference, (a^b)&(a^difference)&sign != 0, a&sign != 0)
	}
	return o.overflowed(difference, (^a&b|^(a^b)&difference)&sign != 0, true)
}

func mad(o *Op, a, b, c uint64) uint64 {
	product := o.In[0].Int(a) * o.In[1].Int(b)
	if o.Clamp && o.Out.Bits < 64 {
		return o.Out.saturate(product + o.Out.Int(c))
	}
	return add(o, uint64(product), c, 0)
}

func mulHigh(o *Op, a, b, _ uint64) uint64 {
	x, y := o.In[0].Int(a), o.In[1].Int(b)
	if o.Out.Bits < 64 {
		return uint64(x*y) >> o.Out.Bits
	}
	high, _ := bits.Mul64(a, b)
	if o.Out.Class == Signed {
		high -= choose(x < 0, b, 0) + choose(y < 0, a, 0)
	}
	return high
}

func divide(t Type, a, b uint64) (quotient, remainder uint64) {
	switch {
	case b == 0:
		return 0, 0
	case t.Class == Signed:
		return uint64(t.Int(a) / t.Int(b)), uint64(t.Int(a) % t.Int(b))
	}
	return a / b, a % b
}

// Less compares two integers of type t.
func (t Type) Less(a, b uint64) bool {
	if t.Class == Signed {
		return t.Int(a) < t.Int(b)
	}
	return a < b
}

func minInt(o *Op, a, b, _ uint64) uint64 { o.Carry = o.Out.Less(a, b); return choose(o.Carry, a, b) }
func maxInt(o *Op, a, b, _ uint64) uint64 { o.Carry = o.Out.Less(b, a); return choose(o.Carry, a, b) }

func distance(o *Op, a, b, _ uint64) uint64 { return choose(o.Out.Less(a, b), b-a, a-b) }

func median(lesser, greater Func) Func {
	return func(o *Op, a, b, c uint64) uint64 {
		return greater(o, lesser(o, a, b, 0), lesser(o, greater(o, a, b, 0), c, 0), 0)
	}
}

// amount returns a shift count as the hardware reads it: modulo the width.
func (o *Op) amount(n uint64) uint64 { return n & uint64(o.width()-1) }

// width returns the width of the value that is shifted, which a bit test does not return.
func (o *Op) width() int {
	if o.Out.Bits == 1 {
		return o.In[0].Bits
	}
	return o.Out.Bits
}

func shiftLeft(o *Op, a, n, _ uint64) uint64 { return a << o.amount(n) }

func shiftRight(o *Op, a, n, _ uint64) uint64 {
	if o.Out.Class == Signed {
		return uint64(o.Out.Int(a) >> o.amount(n))
	}
	return a >> o.amount(n)
}

func shiftAdd(o *Op, a, n, b uint64) uint64 {
	// V_LSHL_ADD_U64 shifts by at most four.
	if o.Out.Bits == 64 && n&7 > 4 {
		n = 0
	} else if o.Out.Bits == 64 {
		n &= 7
	}
	return shiftLeft(o, a, n, 0) + b
}

func scaledAdd(n uint) Func {
	return func(o *Op, a, b, _ uint64) uint64 {
		sum := a<<n + b
		o.Carry = sum > o.Out.Mask()
		return sum
	}
}

func funnelRight(o *Op, high, low, n uint64) uint64 {
	n = o.amount(n)
	return low>>n | high<<(uint64(o.Out.Bits)-n)
}

func funnelLeft(o *Op, high, low, n uint64) uint64 {
	n = o.amount(n)
	return high<<n | low>>(uint64(o.Out.Bits)-n)
}

func extractField(o *Op, a, offset, width uint64) uint64 {
	if width == 0 {
		return 0
	}
	field := Type{o.Out.Class, min(int(width), o.Out.Bits)}
	return uint64(field.Int(shiftRight(o, a, offset, 0)))
}

func scalarExtractField(o *Op, a, field, _ uint64) uint64 {
	return extractField(o, a, field, field>>16&127)
}

func reverse(o *Op, a, _, _ uint64) uint64 { return bits.Reverse64(a) >> (64 - o.Out.Bits) }

func permuteBytes(_ *Op, high, low, selectors uint64) (result uint64) {
	source := high<<32 | low
	for at := 0; at < 32; at += 8 {
		var b uint64
		switch selector := selectors >> at & 255; {
		case selector < 8:
			b = source >> (8 * selector)
		case selector < 12:
			b = -(source >> (16*(selector-8) + 15) & 1)
		case selector > 12:
			b = 255
		}
		result |= b & 255 << at
	}
	return result
}

func countOnes(_ *Op, a, b, _ uint64) uint64 { return uint64(bits.OnesCount64(a)) + b }

func leadingZeros(o *Op, a, _, _ uint64) uint64 { return uint64(o.In[0].Bits - bits.Len64(a)) }

func trailingZeros(o *Op, a, _, _ uint64) uint64 {
	return uint64(min(bits.TrailingZeros64(a), o.In[0].Bits))
}

// findHighBit counts the leading zeros, or sign bits, and gives -1 if there is nothing else.
func findHighBit(o *Op, a, _, _ uint64) uint64 {
	if t := o.In[0]; t.Class == Signed && t.Int(a) < 0 {
		a ^= t.Mask()
	}
	return choose(a == 0, ^uint64(0), leadingZeros(o, a, 0, 0))
}

func findLowBit(o *Op, a, _, _ uint64) uint64 {
	return choose(a == 0, ^uint64(0), trailingZeros(o, a, 0, 0))
}

func packHalves(lowFrom, highFrom uint) Func {
	return func(_ *Op, a, b, _ uint64) uint64 { return a>>lowFrom&0xffff | b>>highFrom<<16 }
}

// perGroup sets a group of out bits for each group of in bits that is not zero.
func perGroup(in, out int) Func {
	return func(o *Op, a, _, _ uint64) (result uint64) {
		for i := range o.In[0].Bits / in {
			result |= choose(a>>(i*in)&intbits.Low(in) != 0, intbits.Low(out), 0) << (i * out)
		}
		return result
	}
}

// nextRandom takes one step of a linear-feedback shift register.
func nextRandom(_ *Op, a, _, _ uint64) uint64 {
	const taps = 197
	return a<<1 ^ a>>31*taps
}
