// Package knownbits finds the bits of a DAG's values that are the same in every run.
package knownbits

import (
	"math/bits"

	"github.com/gcn-isel/gcn-isel/dag"
	"github.com/gcn-isel/gcn-isel/internal/intbits"
)

// Bits says which bits of a scalar of up to 64 bits are zero, and which one, in every run
// where the value is not poison. Bits above the scalar's width are in neither set.
type Bits struct{ Zero, One uint64 }

// Target is asked about what only a target knows: its own operations, frame indices,
// globals and loads. It may call [Of] for operands, with depth plus one.
type Target func(f *dag.Function, v dag.Value, depth int) Bits

// maxDepth is how many levels of operands [Of] looks through.
const maxDepth = 6

// constant returns the full knowledge of a value of the given width.
func constant(value uint64, width int) Bits {
	return Bits{^value, value}.truncate(width)
}

// AtMost returns what is known of a value of the given width that does not exceed limit.
func AtMost(limit uint64, width int) Bits {
	return Bits{Zero: ^intbits.Low(bits.Len64(limit))}.truncate(width)
}

// Max returns the greatest unsigned value that is possible. The least is One.
func (k Bits) Max(width int) uint64 { return ^k.Zero & intbits.Low(width) }

// NonNegative reports whether the sign bit is known to be zero.
func (k Bits) NonNegative(width int) bool { return k.Zero>>uint(width-1)&1 != 0 }

func (k Bits) negative(width int) bool { return k.One>>uint(width-1)&1 != 0 }

// TrailingZeros returns how many of the lowest bits are known to be zero.
func (k Bits) TrailingZeros() int { return bits.TrailingZeros64(^k.Zero) }

func (k Bits) truncate(width int) Bits {
	return Bits{k.Zero & intbits.Low(width), k.One & intbits.Low(width)}
}

func (k Bits) zeroExtend(from int) Bits {
	return Bits{k.Zero | ^intbits.Low(from), k.One & intbits.Low(from)}
}

func (k Bits) signExtend(from int) Bits {
	return Bits{uint64(intbits.SignExtend(k.Zero, from)), uint64(intbits.SignExtend(k.One, from))}
}

func (k Bits) not() Bits { return Bits{k.One, k.Zero} }

// either returns what is known of a value that is one of two.
func (k Bits) either(o Bits) Bits { return Bits{k.Zero & o.Zero, k.One & o.One} }

// also joins two facts about one value.
func (k Bits) also(o Bits) Bits { return Bits{k.Zero | o.Zero, k.One | o.One} }

// Of returns what is known of the bits of v, which is nothing for a vector or a wider scalar.
// Callers pass a depth of 0. target may be nil.
func Of(f *dag.Function, v dag.Value, depth int, target Target) Bits {
	n, t := f.Def(v), f.Type(v)
	width := t.Bits()
	switch {
	case t.IsVector() || width == 0 || width > 64:
		return Bits{}
	case n.Op.IsConstant():
		return constant(uint64(n.Bits()), width)
	case depth >= maxDepth:
		return Bits{}
	}
	q := query{f, target, n, depth + 1, width}
	var known Bits
	if v.Result() == 0 && n.Op > dag.EntryToken && n.Op < dag.FirstTargetOp {
		known = q.generic()
	}
	isAddress := n.Op >= dag.FrameIndex && n.Op <= dag.TargetGlobalAddress
	if target != nil && (n.Op >= dag.FirstTargetOp || n.Flags&dag.HasMemory != 0 || isAddress) {
		known = known.also(target(f, v, depth))
	}
	// Facts conflict only about poison, of which anything may be said.
	known.One &^= known.Zero
	return known.truncate(width)
}

// query is the question of the known bits of one node's first result.
// Its methods may leave anything in the bits above the width.
type query struct {
	f      *dag.Function
	target Target
	n      *dag.Node
	depth  int // of the node's operands
	width  int
}

func (q *query) value(i int) dag.Value  { return valueOperand(q.f, q.n, i) }
func (q *query) operand(i int) Bits     { return Of(q.f, q.value(i), q.depth, q.target) }
func (q *query) operandWidth(i int) int { return q.f.Type(q.value(i)).Bits() }

// valueOperand counts a node's operands from the first that is not its chain.
func valueOperand(f *dag.Function, n *dag.Node, i int) dag.Value {
	if f.Type(f.Operand(n, 0)) == dag.Chain {
		i++
	}
	return f.Operand(n, i)
}

func (q *query) generic() Bits {
	switch q.n.Op {
	case dag.And, dag.Or, dag.Xor, dag.Add, dag.AddC, dag.UAddO, dag.Sub, dag.SubC, dag.USubO,
		dag.Mul, dag.UMulLoHi, dag.SMulLoHi, dag.MulHU, dag.UDiv, dag.URem, dag.UMin, dag.UMax, dag.SMin, dag.SMax:
		return q.ofTwoOperands()
	case dag.Shl, dag.Srl, dag.Sra:
		return q.shift(q.operand(0), q.operand(1))
	case dag.Select:
		if known := q.operand(1); known != (Bits{}) {
			return known.either(q.operand(2))
		}
	case dag.AnyExtend, dag.Truncate, dag.Bitcast:
		return q.slice(q.value(0), 0, min(q.width, q.operandWidth(0)), q.depth)
	case dag.ZeroExtend:
		return q.operand(0).zeroExtend(q.operandWidth(0))
	case dag.SignExtend:
		return q.operand(0).signExtend(q.operandWidth(0))
	case dag.SignExtendInReg, dag.AssertSext:
		return q.operand(0).signExtend(q.f.Def(q.value(1)).Width())
	case dag.AssertZext:
		return q.operand(0).zeroExtend(q.f.Def(q.value(1)).Width())
	case dag.AssertAlign:
		return q.operand(0).also(Bits{Zero: uint64(max(q.n.Detail(), 1) - 1)})
	case dag.CtPop:
		return AtMost(uint64(bits.OnesCount64(q.operand(0).Max(q.width))), q.width)
	case dag.CtLZ, dag.CtLZZeroUndef:
		return AtMost(uint64(q.width-bits.Len64(q.operand(0).One)), q.width)
	case dag.CtTZ, dag.CtTZZeroUndef:
		return AtMost(uint64(min(q.width, bits.TrailingZeros64(q.operand(0).One))), q.width)
	case dag.BuildPair:
		half := q.width / 2
		low, high := q.slice(q.value(0), 0, half, q.depth), q.slice(q.value(1), 0, half, q.depth)
		return low.also(shiftUp(high, half))
	case dag.ExtractElement:
		vector := q.f.Type(q.value(0))
		if lane, ok := q.f.Constant(q.value(1)); ok && lane >= 0 && lane < int64(vector.Lanes()) {
			return q.slice(q.value(0), int(lane)*vector.Elem().Bits(), vector.Elem().Bits(), q.depth)
		}
	case dag.Load, dag.AtomicLoad:
		if m := q.f.MemOperand(q.n); m != nil && m.Extension == dag.ZeroExtension {
			return Bits{}.zeroExtend(m.Type.Bits())
		}
	}
	return Bits{}
}

// ofTwoOperands looks at the second operand only if that can add something, as a chain of nodes with two
// deep operands would otherwise double the work at each level.
func (q *query) ofTwoOperands() Bits {
	first, op := q.operand(0), q.n.Op
	switch {
	case first == Bits{} && (op == dag.Xor || op == dag.Sub || op == dag.Add && q.n.Flags&dag.NoUnsignedWrap == 0):
		return Bits{}
	case q.value(0) == q.value(1):
		return q.binary(first, first)
	}
	return q.binary(first, q.operand(1))
}

// shiftUp moves knowledge to higher bits, and says nothing of those below.
func shiftUp(k Bits, by int) Bits { return Bits{k.Zero << uint(by), k.One << uint(by)} }

// slice returns what is known of width bits of v from offset on. Unlike Of it sees into
// vectors, whose first element is lowest.
func (q *query) slice(v dag.Value, offset, width, depth int) (known Bits) {
	f := q.f
	n, t := f.Def(v), f.Type(v)
	switch {
	case !t.IsVector():
		whole := Of(f, v, depth, q.target)
		return Bits{whole.Zero >> uint(offset), whole.One >> uint(offset)}.truncate(width)
	case depth >= maxDepth:
	case n.Op == dag.Bitcast:
		return q.slice(valueOperand(f, n, 0), offset, width, depth+1)
	case n.Op == dag.BuildVector:
		elem := t.Elem().Bits()
		for done := 0; done < width; {
			lane, within := (offset+done)/elem, (offset+done)%elem
			part := min(elem-within, width-done)
			known = known.also(shiftUp(q.slice(valueOperand(f, n, lane), within, part, depth+1), done))
			done += part
		}
	}
	return known
}

func (q *query) binary(a, b Bits) Bits {
	width := q.width
	maxA, maxB := a.Max(width), b.Max(width)
	switch q.n.Op {
	case dag.And:
		return Bits{a.Zero | b.Zero, a.One & b.One}
	case dag.Or:
		return Bits{a.Zero & b.Zero, a.One | b.One}
	case dag.Xor:
		return Bits{a.Zero&b.Zero | a.One&b.One, a.Zero&b.One | a.One&b.Zero}
	case dag.Add, dag.AddC, dag.UAddO:
		known := q.sum(a, b, 0)
		if q.n.Flags&dag.NoUnsignedWrap != 0 && (a.negative(width) || b.negative(width)) {
			known.One |= 1 << uint(width-1)
		}
		return known
	case dag.Sub, dag.SubC, dag.USubO:
		known := q.sum(a, b.not(), 1)
		if q.n.Flags&dag.NoUnsignedWrap != 0 {
			known = known.also(AtMost(maxA, width))
		}
		return known
	case dag.Mul, dag.UMulLoHi, dag.SMulLoHi:
		// The low bits of a product depend only on the low bits of its factors.
		exact := min(bits.TrailingZeros64(^(a.Zero | a.One)), bits.TrailingZeros64(^(b.Zero | b.One)))
		known := constant(a.One*b.One, exact)
		known.Zero |= intbits.Low(min(64, a.TrailingZeros()+b.TrailingZeros()))
		if high, low := bits.Mul64(maxA, maxB); high == 0 {
			known = known.also(AtMost(low, width))
		}
		return known
	case dag.MulHU:
		high, low := bits.Mul64(maxA, maxB)
		return AtMost(high<<uint(64-width)|low>>uint(width), width)
	case dag.UDiv:
		return AtMost(maxA/max(b.One, 1), width)
	case dag.URem:
		return AtMost(min(maxA, maxB-1), width)
	case dag.UMin:
		return a.either(b).also(AtMost(min(maxA, maxB), width))
	case dag.SMin:
		if a.NonNegative(width) && b.NonNegative(width) {
			return a.either(b).also(AtMost(min(maxA, maxB), width))
		}
	case dag.SMax:
		if a.NonNegative(width) || b.NonNegative(width) {
			return a.either(b).also(AtMost(intbits.Low(width-1)&(maxA|maxB), width))
		}
	}
	return a.either(b)
}

// sum adds a, b and a carry. Where the least and the greatest sum carry alike into a bit, all do.
func (q *query) sum(a, b Bits, carry uint64) Bits {
	least, greatest := a.One+b.One+carry, ^a.Zero+^b.Zero+carry
	carriesAgree := ^(least ^ a.One ^ b.One ^ greatest ^ a.Zero ^ b.Zero)
	settled := (a.Zero | a.One) & (b.Zero | b.One) & carriesAgree
	known := Bits{^least & settled, least & settled}
	if q.n.Flags&dag.NoSignedWrap != 0 {
		sign := uint64(1) << uint(q.width-1)
		known = known.also(Bits{a.Zero & b.Zero & sign, a.One & b.One & sign})
	}
	return known
}

// shift keeps what holds for every amount that is possible. The hardware wraps an amount that is
// too large, so nothing is concluded from its being poison.
func (q *query) shift(a, amount Bits) Bits {
	if a == (Bits{}) && (q.n.Op == dag.Sra || amount.One == 0) {
		return Bits{}
	}
	amount = amount.zeroExtend(min(q.operandWidth(1), 64)).truncate(bits.Len(uint(q.width - 1)))
	known := Bits{^uint64(0), ^uint64(0)}
	for by := amount.One; by < uint64(q.width) && known.truncate(q.width) != (Bits{}); by++ {
		if by&amount.Zero != 0 || by&amount.One != amount.One {
			continue
		}
		switch q.n.Op {
		case dag.Shl:
			known = known.either(Bits{a.Zero<<by | intbits.Low(int(by)), a.One << by})
		case dag.Srl:
			known = known.either(Bits{a.Zero >> by, a.One >> by}.zeroExtend(q.width - int(by)))
		default:
			known = known.either(Bits{a.Zero >> by, a.One >> by}.signExtend(q.width - int(by)))
		}
	}
	return known
}
