package dag

import (
	"math/big"
	"math/bits"
	"testing"

	"pgregory.net/rapid"
)

func TestKnownBits(t *testing.T) {
	tests := []struct {
		lines     string
		zero, one uint64
	}{
		{"t9: i32 = srl t1, Constant:i32<24>", 0xffffff00, 0},
		{"t8: i32 = shl t1, Constant:i32<4>\nt9: i32 = add t8, Constant:i32<5>", 0xa, 0x5},
		{"t8: i32 = AssertZext t1, ValueType:ch:i10\nt9: i32 = mul t8, Constant:i32<12>", 0xffffc003, 0},
		{"t8: i32 = srl t1, Constant:i32<1>\nt9: i32 = add nsw t8, t8", 0x80000000, 0},
		{"t9: i64 = AssertAlign<16> t3", 0xf, 0},
		{"t9: i32 = ctpop t1", 0xffffffc0, 0},
		{"t9: i32,ch = load<(load (s8)), zext from i8> t0, t3", 0xffffff00, 0},
		{"t8: v2i32 = BUILD_VECTOR t1, Constant:i32<1>\nt9: i64 = bitcast t8", 0xfffffffe << 32, 1 << 32},
		{"t7: i64 = zero_extend t1\nt8: v2i32 = bitcast t7\nt9: i32 = extract_vector_elt t8, Constant:i32<1>",
			0xffffffff, 0},
		{"t9: i32 = or FrameIndex:i32<0>, Constant:i32<1>", 0x2, 0x1},
		{"t9: i32 = MUL_U24 t1, t2", 0x3, 0},
		{"t8: i32 = and t1, Constant:i32<1>\nt9: i32 = freeze t8", 0, 0},
	}
	aligned := func(*Function, Value, int) KnownBits { return KnownBits{Zero: 3} }
	for _, test := range tests {
		f := parseOne(t, prelude+test.lines)
		target, v := aligned, nodeNamed(t, f, "t9").Value(0)
		if f.Def(v).Op == Load {
			target = nil
		}
		if got, want := f.KnownBits(v, 0, target), (KnownBits{test.zero, test.one}); got != want {
			t.Errorf("%s: got %x, want %x", test.lines, got, want)
		}
		if allocations := testing.AllocsPerRun(1, func() { f.KnownBits(v, 0, target) }); allocations > 0 {
			t.Errorf("%s: got %v allocations", test.lines, allocations)
		}
	}
}

// sample is a value of a random graph, with its bits in one run.
type sample struct {
	Value
	bits uint64
}

// sampler builds random expressions and evaluates them as it goes.
type sampler struct {
	*rapid.T
	f *Function
}

func (s sampler) node(op Op, flags Flags, t Type, result uint64, operands ...Value) sample {
	v := s.f.AddNode(Node{Op: op, Flags: flags, Types: [MaxResults]Type{t}}, 0, operands...).Value(0)
	result &= lowBits(t.Bits())
	if known := s.f.KnownBits(v, 0, nil); known.Zero&result != 0 || known.One&^result != 0 {
		s.Fatalf("%s is %#x, against the known bits %x", expression(s.f, v.Node()), result, known)
	}
	return sample{v, result}
}

func (s sampler) constant(t Type, value uint64) sample {
	return sample{s.f.AddLeaf(Constant, t, signExtend(value, t.Bits())), value & lowBits(t.Bits())}
}

func (s sampler) word() uint64 {
	word := rapid.Uint64().Draw(s.T, "word")
	if rapid.Bool().Draw(s.T, "invert") {
		return ^word
	}
	return word
}

// partlyKnown returns a value of which a random set of bits is known.
func (s sampler) partlyKnown(t Type) sample {
	free, mask, ones := s.word(), s.constant(t, s.word()), s.constant(t, s.word())
	masked := s.node(And, 0, t, free&mask.bits, s.f.AddLeaf(Undef, t, 0), mask.Value)
	return s.node(Or, 0, t, masked.bits|ones.bits, masked.Value, ones.Value)
}

func (s sampler) draw(t Type, depth int) sample {
	if depth == 0 {
		return s.partlyKnown(t)
	}
	width := t.Bits()
	op := rapid.SampledFrom([]Op{
		And, Or, Xor, Add, Sub, Mul, MulHU, UDiv, URem, UMin, UMax, SMin, SMax, Shl, Srl, Sra, Select,
		CtPop, CtLZ, CtTZ, SignExtendInReg, ZeroExtend, SignExtend, AnyExtend, Truncate, BuildPair, Bitcast,
		ExtractElement,
	}).Draw(s.T, "op")
	narrow, wide := Int(width/2), Int(width*2)
	switch {
	case narrow != NoType && (op == ZeroExtend || op == SignExtend || op == AnyExtend):
		a := s.draw(narrow, depth-1)
		high := map[Op]uint64{SignExtend: uint64(signExtend(a.bits, width/2)), AnyExtend: s.word() << uint(width/2)}[op]
		return s.node(op, 0, t, a.bits|high, a.Value)
	case narrow != NoType && (op == BuildPair || op == Bitcast):
		low, high := s.draw(narrow, depth-1), s.draw(narrow, depth-1)
		whole := low.bits | high.bits<<uint(width/2)
		if op == Bitcast {
			pair := s.node(BuildVector, 0, Vector(narrow, 2), whole, low.Value, high.Value)
			return s.node(op, 0, t, whole, pair.Value)
		}
		return s.node(op, 0, t, whole, low.Value, high.Value)
	case width < 64 && op == Truncate:
		a := s.draw(wide, depth-1)
		return s.node(op, 0, t, a.bits, a.Value)
	case width < 64 && op == ExtractElement:
		a, lane := s.draw(wide, depth-1), s.constant(I32, s.word()&1)
		pair := s.node(Bitcast, 0, Vector(t, 2), a.bits, a.Value)
		return s.node(op, 0, t, a.bits>>(lane.bits*uint64(width)), pair.Value, lane.Value)
	}
	return s.arithmetic(op, t, s.draw(t, depth-1), s.draw(t, depth-1))
}

func (s sampler) arithmetic(op Op, t Type, a, b sample) sample {
	width := t.Bits()
	x, y, signedX, signedY := a.bits, b.bits, signExtend(a.bits, width), signExtend(b.bits, width)
	switch op {
	case CtPop, CtLZ, CtTZ:
		count := map[Op]int{
			CtPop: bits.OnesCount64(x), CtLZ: width - bits.Len64(x), CtTZ: min(width, bits.TrailingZeros64(x)),
		}[op]
		return s.node(op, 0, t, uint64(count), a.Value)
	case SignExtendInReg:
		from := s.f.AddLeaf(ValueType, Chain, ValueTypeBits(NoType, 5))
		return s.node(op, 0, t, uint64(signExtend(x, 5)), a.Value, from)
	case Select:
		arm := rapid.SampledFrom([]uint64{x, y}).Draw(s.T, "arm")
		return s.node(op, 0, t, arm, s.f.AddLeaf(Undef, I1, 0), a.Value, b.Value)
	case Add, Sub:
		apply := map[Op]func(z, x, y *big.Int) *big.Int{Add: (*big.Int).Add, Sub: (*big.Int).Sub}[op]
		result := map[Op]uint64{Add: x + y, Sub: x - y}[op] & lowBits(width)
		unsigned := func(v uint64) *big.Int { return new(big.Int).SetUint64(v) }
		var flags Flags
		if apply(new(big.Int), unsigned(x), unsigned(y)).Cmp(unsigned(result)) == 0 {
			flags |= NoUnsignedWrap
		}
		exact := apply(new(big.Int), big.NewInt(signedX), big.NewInt(signedY))
		if exact.Cmp(big.NewInt(signExtend(result, width))) == 0 {
			flags |= NoSignedWrap
		}
		return s.node(op, flags&Flags(s.word()), t, result, a.Value, b.Value)
	}
	amount := y % uint64(width)
	high, low := bits.Mul64(x, y)
	results := map[Op]uint64{
		And: x & y, Or: x | y, Xor: x ^ y, Mul: low, MulHU: high<<uint(64-width) | low>>uint(width),
		UMin: min(x, y), UMax: max(x, y), SMin: uint64(min(signedX, signedY)), SMax: uint64(max(signedX, signedY)),
		Shl: x << amount, Srl: x >> amount, Sra: uint64(signedX >> amount),
	}
	if y != 0 {
		results[UDiv], results[URem] = x/y, x%y
	}
	if result, defined := results[op]; defined {
		return s.node(op, 0, t, result, a.Value, b.Value)
	}
	return a
}

func TestKnownBitsAgreeWithEvaluation(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		s := sampler{t, &Function{Ops: NewOpSet()}}
		for range 20 {
			s.draw(rapid.SampledFrom([]Type{I8, I16, I32, I64}).Draw(t, "type"), rapid.IntRange(1, 3).Draw(t, "depth"))
		}
	})
}
