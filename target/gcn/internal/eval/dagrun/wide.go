package dagrun

import (
	"math/big"
	"math/bits"
	"sync"

	"github.com/gcn-isel/gcn-isel/dag"
	"github.com/gcn-isel/gcn-isel/target/gcn/internal/eval/ops"
)

// Integers of 128 bits are rare, so they are computed plainly, as big numbers. Any undefined bit of an
// operand leaves all of the result undefined.

const wideBits = 128

// wideOp gives a result that is then cut to its type, or nil for poison.
type wideOp struct {
	signed bool // how it reads its operands
	apply  func(a, b, c *big.Int) *big.Int
}

func wideBinary(signed bool, f func(z, a, b *big.Int) *big.Int) wideOp {
	return wideOp{signed, func(a, b, _ *big.Int) *big.Int { return f(new(big.Int), a, b) }}
}

func wideDivision(signed bool, f func(z, a, b *big.Int) *big.Int) wideOp {
	return wideBinary(signed, func(z, a, b *big.Int) *big.Int {
		overflows := b.Cmp(big.NewInt(-1)) == 0 && a.Sign() < 0 && a.TrailingZeroBits() == wideBits-1
		if b.Sign() == 0 || overflows {
			return nil
		}
		return f(z, a, b)
	})
}

func wideShift(signed bool, f func(z, a *big.Int, n uint) *big.Int) wideOp {
	return wideBinary(signed, func(z, a, n *big.Int) *big.Int {
		if !n.IsUint64() || n.Uint64() >= wideBits {
			return nil
		}
		return f(z, a, uint(n.Uint64()))
	})
}

// wideChoice takes the first operand if it compares with the second as order says.
func wideChoice(signed bool, order int) wideOp {
	return wideBinary(signed, func(_, a, b *big.Int) *big.Int {
		if a.Cmp(b) == order {
			return a
		}
		return b
	})
}

func wideHighProduct(z, a, b *big.Int) *big.Int { return z.Rsh(z.Mul(a, b), wideBits) }

// wideCount counts bits of the operand's two halves.
func wideCount(zeroIsPoison bool, count func(high, low uint64) int) wideOp {
	return wideOp{apply: func(a, _, _ *big.Int) *big.Int {
		if zeroIsPoison && a.Sign() == 0 {
			return nil
		}
		return big.NewInt(int64(count(halves(a))))
	}}
}

func leadingZeros(high, low uint64) int {
	return bits.LeadingZeros64(high) + bits.LeadingZeros64(low)*int(ops.Bit(high == 0))
}

func trailingZeros(high, low uint64) int {
	return bits.TrailingZeros64(low) + bits.TrailingZeros64(high)*int(ops.Bit(low == 0))
}

// wideReversal swaps the halves of the operand, and reverses each.
func wideReversal(reverse func(uint64) uint64) wideOp {
	return wideOp{apply: func(a, _, _ *big.Int) *big.Int {
		high, low := halves(a)
		return joined(reverse(low), reverse(high))
	}}
}

// funnel shifts two values side by side, and gives the high half after a left shift and else the low one.
func funnel(high, low, amount *big.Int, left bool) *big.Int {
	_, n := halves(amount)
	if n %= wideBits; left {
		n = wideBits - n
	}
	z := new(big.Int).Lsh(high, wideBits)
	return z.Rsh(z.Or(z, low), uint(n))
}

var wideOps = sync.OnceValue(func() map[string]wideOp {
	return map[string]wideOp{
		"add": wideBinary(false, (*big.Int).Add), "sub": wideBinary(false, (*big.Int).Sub),
		"mul": wideBinary(false, (*big.Int).Mul), "and": wideBinary(false, (*big.Int).And),
		"or": wideBinary(false, (*big.Int).Or), "xor": wideBinary(false, (*big.Int).Xor),
		"mulhu": wideBinary(false, wideHighProduct), "mulhs": wideBinary(true, wideHighProduct),
		"udiv": wideDivision(false, (*big.Int).Quo), "sdiv": wideDivision(true, (*big.Int).Quo),
		"urem": wideDivision(false, (*big.Int).Rem), "srem": wideDivision(true, (*big.Int).Rem),
		"shl": wideShift(false, (*big.Int).Lsh), "srl": wideShift(false, (*big.Int).Rsh),
		"sra":  wideShift(true, (*big.Int).Rsh),
		"umin": wideChoice(false, -1), "smin": wideChoice(true, -1),
		"umax": wideChoice(false, 1), "smax": wideChoice(true, 1),
		"ctlz": wideCount(false, leadingZeros), "ctlz_zero_undef": wideCount(true, leadingZeros),
		"cttz": wideCount(false, trailingZeros), "cttz_zero_undef": wideCount(true, trailingZeros),
		"ctpop": wideCount(false, func(high, low uint64) int { return bits.OnesCount64(high) + bits.OnesCount64(low) }),
		"bswap": wideReversal(bits.ReverseBytes64), "bitreverse": wideReversal(bits.Reverse64),

		"abs":  {true, func(a, _, _ *big.Int) *big.Int { return new(big.Int).Abs(a) }},
		"fshl": {false, func(a, b, n *big.Int) *big.Int { return funnel(a, b, n, true) }},
		"fshr": {false, func(a, b, n *big.Int) *big.Int { return funnel(a, b, n, false) }},
		"rotl": {false, func(a, n, _ *big.Int) *big.Int { return funnel(a, a, n, true) }},
		"rotr": {false, func(a, n, _ *big.Int) *big.Int { return funnel(a, a, n, false) }},
	}
})

// halves returns the low 128 bits of a number, in two's complement.
func halves(x *big.Int) (high, low uint64) {
	word := new(big.Int).SetUint64(allBits)
	top := new(big.Int).Rsh(x, 64)
	return top.And(top, word).Uint64(), word.And(x, word).Uint64()
}

func joined(high, low uint64) *big.Int {
	x := new(big.Int).SetUint64(high)
	return x.Or(x.Lsh(x, 64), new(big.Int).SetUint64(low))
}

func (v *Value) big(lane int, signed bool) *big.Int {
	x := joined(v.Bits.Get(lane, 64, 64), v.Bits.Get(lane, 0, min(v.width(), 64)))
	if signed && x.Bit(wideBits-1) != 0 {
		x.Sub(x, new(big.Int).Lsh(big.NewInt(1), wideBits))
	}
	return x
}

// wideComparison returns the operation of a setcc. The low bits of a condition code's number say whether
// it holds for equal, for greater and for less.
func wideComparison(code dag.Op) wideOp {
	return wideBinary(code >= dag.SetFalse2, func(z, a, b *big.Int) *big.Int {
		return z.SetUint64(uint64(code-dag.SetFalse) >> [...]int{2, 0, 1}[a.Cmp(b)+1] & 1)
	})
}

// wideFamily compiles arithmetic on i128.
func (n *node) wideFamily() (compiler, bool) {
	if len(n.in) == 0 || n.in[0].Type != dag.I128 {
		return compiler{}, false
	}
	op, ok := wideOps()[n.name]
	operands := n.in[:min(len(n.in), 3)]
	if n.Op == dag.SetCC {
		op, ok, operands = wideComparison(n.operand(2).Op), true, n.in[:2]
	}
	return always(1, func(n *node) func() {
		return n.perLane(func(lane int) {
			n.out.fill(lane, 0, n.out.width(), poison)
			var in [3]*big.Int
			for i, v := range operands {
				if in[i] = v.big(lane, op.signed); !v.defined(lane) {
					return
				}
			}
			if x := op.apply(in[0], in[1], in[2]); x != nil {
				high, low := halves(x)
				n.out.set(lane, 0, min(n.out.width(), 64), field{bits: low})
				n.out.set(lane, 64, 64, field{bits: high})
			}
		})
	}), ok
}
