package dag

import "math/bits"

// KnownBits says which bits of a scalar of up to 64 bits are zero, and which one, in every run
// where the value is not poison. Bits above the scalar's width are in neither set.
type KnownBits struct{ Zero, One uint64 }

// TargetKnownBits is asked about what only a target knows: its own operations, frame indices,
// globals and loads. It may call [Function.KnownBits] for operands, with depth plus one.
type TargetKnownBits func(f *Function, v Value, depth int) KnownBits

// maxKnownBitsDepth is how many levels of operands [Function.KnownBits] looks through.
const maxKnownBitsDepth = 6

// knownConstant returns the full knowledge of a value of the given width.
func knownConstant(value uint64, width int) KnownBits {
	return KnownBits{^value, value}.truncate(width)
}

// KnownAtMost returns what is known of a value of the given width that does not exceed limit.
func KnownAtMost(limit uint64, width int) KnownBits {
	return KnownBits{Zero: ^lowBits(bits.Len64(limit))}.truncate(width)
}

// Max returns the greatest unsigned value that is possible. The least is One.
func (k KnownBits) Max(width int) uint64 { return ^k.Zero & lowBits(width) }

// NonNegative reports whether the sign bit is known to be zero.
func (k KnownBits) NonNegative(width int) bool { return k.Zero>>uint(width-1)&1 != 0 }

func (k KnownBits) negative(width int) bool { return k.One>>uint(width-1)&1 != 0 }

// TrailingZeros returns how many of the lowest bits are known to be zero.
func (k KnownBits) TrailingZeros() int { return bits.TrailingZeros64(^k.Zero) }

func (k KnownBits) truncate(width int) KnownBits {
	return KnownBits{k.Zero & lowBits(width), k.One & lowBits(width)}
}

func (k KnownBits) zeroExtend(from int) KnownBits {
	return KnownBits{k.Zero | ^lowBits(from), k.One & lowBits(from)}
}

func (k KnownBits) signExtend(from int) KnownBits {
	return KnownBits{uint64(signExtend(k.Zero, from)), uint64(signExtend(k.One, from))}
}

func (k KnownBits) not() KnownBits { return KnownBits{k.One, k.Zero} }

// either returns what is known of a value that is one of two.
func (k KnownBits) either(o KnownBits) KnownBits { return KnownBits{k.Zero & o.Zero, k.One & o.One} }

// also joins two facts about one value.
func (k KnownBits) also(o KnownBits) KnownBits { return KnownBits{k.Zero | o.Zero, k.One | o.One} }

// KnownBits returns what is known of the bits of v, which is nothing for a vector or a wider scalar.
// Callers pass a depth of 0. target may be nil.
func (f *Function) KnownBits(v Value, depth int, target TargetKnownBits) KnownBits {
	n, t := f.Def(v), f.Type(v)
	width := t.Bits()
	switch {
	case t.IsVector() || width == 0 || width > 64:
		return KnownBits{}
	case n.Op.IsConstant():
		return knownConstant(uint64(n.Bits()), width)
	case depth >= maxKnownBitsDepth:
		return KnownBits{}
	}
	q := bitsQuery{f, target, n, depth + 1, width}
	var known KnownBits
	if v.Result() == 0 && n.Op > EntryToken && n.Op < FirstTargetOp {
		known = q.generic()
	}
	isAddress := n.Op >= FrameIndex && n.Op <= TargetGlobalAddress
	if target != nil && (n.Op >= FirstTargetOp || n.Flags&HasMemory != 0 || isAddress) {
		known = known.also(target(f, v, depth))
	}
	// Facts conflict only about poison, of which anything may be said.
	known.One &^= known.Zero
	return known.truncate(width)
}

// bitsQuery is the question of the known bits of one node's first result.
// Its methods may leave anything in the bits above the width.
type bitsQuery struct {
	f      *Function
	target TargetKnownBits
	n      *Node
	depth  int // of the node's operands
	width  int
}

func (q *bitsQuery) value(i int) Value       { return q.f.Operand(q.n, q.f.firstValue(q.n)+i) }
func (q *bitsQuery) operand(i int) KnownBits { return q.f.KnownBits(q.value(i), q.depth, q.target) }
func (q *bitsQuery) operandWidth(i int) int  { return q.f.Type(q.value(i)).Bits() }

func (q *bitsQuery) generic() KnownBits {
	switch q.n.Op {
	case And, Or, Xor, Add, AddC, UAddO, Sub, SubC, USubO,
		Mul, UMulLoHi, SMulLoHi, MulHU, UDiv, URem, UMin, UMax, SMin, SMax:
		return q.ofTwoOperands()
	case Shl, Srl, Sra:
		return q.shift(q.operand(0), q.operand(1))
	case Select:
		if known := q.operand(1); known != (KnownBits{}) {
			return known.either(q.operand(2))
		}
	case AnyExtend, Truncate, Bitcast:
		return q.slice(q.value(0), 0, min(q.width, q.operandWidth(0)), q.depth)
	case ZeroExtend:
		return q.operand(0).zeroExtend(q.operandWidth(0))
	case SignExtend:
		return q.operand(0).signExtend(q.operandWidth(0))
	case SignExtendInReg, AssertSext:
		return q.operand(0).signExtend(q.f.Def(q.value(1)).Width())
	case AssertZext:
		return q.operand(0).zeroExtend(q.f.Def(q.value(1)).Width())
	case AssertAlign:
		return q.operand(0).also(KnownBits{Zero: uint64(max(q.n.detail, 1) - 1)})
	case CtPop:
		return KnownAtMost(uint64(bits.OnesCount64(q.operand(0).Max(q.width))), q.width)
	case CtLZ, CtLZZeroUndef:
		return KnownAtMost(uint64(q.width-bits.Len64(q.operand(0).One)), q.width)
	case CtTZ, CtTZZeroUndef:
		return KnownAtMost(uint64(min(q.width, bits.TrailingZeros64(q.operand(0).One))), q.width)
	case BuildPair:
		half := q.width / 2
		low, high := q.slice(q.value(0), 0, half, q.depth), q.slice(q.value(1), 0, half, q.depth)
		return low.also(shiftUp(high, half))
	case ExtractElement:
		vector := q.f.Type(q.value(0))
		if lane, ok := q.f.Constant(q.value(1)); ok && lane >= 0 && lane < int64(vector.Lanes()) {
			return q.slice(q.value(0), int(lane)*vector.Elem().Bits(), vector.Elem().Bits(), q.depth)
		}
	case Load, AtomicLoad:
		if m := q.f.MemOperand(q.n); m != nil && m.Extension == ZeroExtension {
			return KnownBits{}.zeroExtend(m.Type.Bits())
		}
	}
	return KnownBits{}
}

// ofTwoOperands looks at the second operand only if that can add something, as a chain of nodes with two
// deep operands would otherwise double the work at each level.
func (q *bitsQuery) ofTwoOperands() KnownBits {
	first, op := q.operand(0), q.n.Op
	switch {
	case first == KnownBits{} && (op == Xor || op == Sub || op == Add && q.n.Flags&NoUnsignedWrap == 0):
		return KnownBits{}
	case q.value(0) == q.value(1):
		return q.binary(first, first)
	}
	return q.binary(first, q.operand(1))
}

// shiftUp moves knowledge to higher bits, and says nothing of those below.
func shiftUp(k KnownBits, by int) KnownBits { return KnownBits{k.Zero << uint(by), k.One << uint(by)} }

// slice returns what is known of width bits of v from offset on. Unlike KnownBits it sees into
// vectors, whose first element is lowest.
func (q *bitsQuery) slice(v Value, offset, width, depth int) (known KnownBits) {
	f := q.f
	n, t := f.Def(v), f.Type(v)
	switch {
	case !t.IsVector():
		whole := f.KnownBits(v, depth, q.target)
		return KnownBits{whole.Zero >> uint(offset), whole.One >> uint(offset)}.truncate(width)
	case depth >= maxKnownBitsDepth:
	case n.Op == Bitcast:
		return q.slice(f.Operand(n, f.firstValue(n)), offset, width, depth+1)
	case n.Op == BuildVector:
		elem := t.Elem().Bits()
		for done := 0; done < width; {
			lane, within := (offset+done)/elem, (offset+done)%elem
			part := min(elem-within, width-done)
			known = known.also(shiftUp(q.slice(f.Operand(n, f.firstValue(n)+lane), within, part, depth+1), done))
			done += part
		}
	}
	return known
}

func (q *bitsQuery) binary(a, b KnownBits) KnownBits {
	width := q.width
	maxA, maxB := a.Max(width), b.Max(width)
	switch q.n.Op {
	case And:
		return KnownBits{a.Zero | b.Zero, a.One & b.One}
	case Or:
		return KnownBits{a.Zero & b.Zero, a.One | b.One}
	case Xor:
		return KnownBits{a.Zero&b.Zero | a.One&b.One, a.Zero&b.One | a.One&b.Zero}
	case Add, AddC, UAddO:
		known := q.sum(a, b, 0)
		if q.n.Flags&NoUnsignedWrap != 0 && (a.negative(width) || b.negative(width)) {
			known.One |= 1 << uint(width-1)
		}
		return known
	case Sub, SubC, USubO:
		known := q.sum(a, b.not(), 1)
		if q.n.Flags&NoUnsignedWrap != 0 {
			known = known.also(KnownAtMost(maxA, width))
		}
		return known
	case Mul, UMulLoHi, SMulLoHi:
		// The low bits of a product depend only on the low bits of its factors.
		exact := min(bits.TrailingZeros64(^(a.Zero | a.One)), bits.TrailingZeros64(^(b.Zero | b.One)))
		known := knownConstant(a.One*b.One, exact)
		known.Zero |= lowBits(min(64, a.TrailingZeros()+b.TrailingZeros()))
		if high, low := bits.Mul64(maxA, maxB); high == 0 {
			known = known.also(KnownAtMost(low, width))
		}
		return known
	case MulHU:
		high, low := bits.Mul64(maxA, maxB)
		return KnownAtMost(high<<uint(64-width)|low>>uint(width), width)
	case UDiv:
		return KnownAtMost(maxA/max(b.One, 1), width)
	case URem:
		return KnownAtMost(min(maxA, maxB-1), width)
	case UMin:
		return a.either(b).also(KnownAtMost(min(maxA, maxB), width))
	case SMin:
		if a.NonNegative(width) && b.NonNegative(width) {
			return a.either(b).also(KnownAtMost(min(maxA, maxB), width))
		}
	case SMax:
		if a.NonNegative(width) || b.NonNegative(width) {
			return a.either(b).also(KnownAtMost(lowBits(width-1)&(maxA|maxB), width))
		}
	}
	return a.either(b)
}

// sum adds a, b and a carry. Where the least and the greatest sum carry alike into a bit, all do.
func (q *bitsQuery) sum(a, b KnownBits, carry uint64) KnownBits {
	least, greatest := a.One+b.One+carry, ^a.Zero+^b.Zero+carry
	carriesAgree := ^(least ^ a.One ^ b.One ^ greatest ^ a.Zero ^ b.Zero)
	settled := (a.Zero | a.One) & (b.Zero | b.One) & carriesAgree
	known := KnownBits{^least & settled, least & settled}
	if q.n.Flags&NoSignedWrap != 0 {
		sign := uint64(1) << uint(q.width-1)
		known = known.also(KnownBits{a.Zero & b.Zero & sign, a.One & b.One & sign})
	}
	return known
}

// shift keeps what holds for every amount that is possible. The hardware wraps an amount that is
// too large, so nothing is concluded from its being poison.
func (q *bitsQuery) shift(a, amount KnownBits) KnownBits {
	if a == (KnownBits{}) && (q.n.Op == Sra || amount.One == 0) {
		return KnownBits{}
	}
	amount = amount.zeroExtend(min(q.operandWidth(1), 64)).truncate(bits.Len(uint(q.width - 1)))
	known := KnownBits{^uint64(0), ^uint64(0)}
	for by := amount.One; by < uint64(q.width) && known.truncate(q.width) != (KnownBits{}); by++ {
		if by&amount.Zero != 0 || by&amount.One != amount.One {
			continue
		}
		switch q.n.Op {
		case Shl:
			known = known.either(KnownBits{a.Zero<<by | lowBits(int(by)), a.One << by})
		case Srl:
			known = known.either(KnownBits{a.Zero >> by, a.One >> by}.zeroExtend(q.width - int(by)))
		default:
			known = known.either(KnownBits{a.Zero >> by, a.One >> by}.signExtend(q.width - int(by)))
		}
	}
	return known
}

// lowBits returns a mask of n ones, for n from 0 to 64.
func lowBits(n int) uint64 { return 1<<uint(n) - 1 }

func signExtend(bits uint64, width int) int64 { return int64(bits<<uint(64-width)) >> uint(64-width) }
