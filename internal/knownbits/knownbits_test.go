package knownbits

import (
	"math/big"
	"math/bits"
	"testing"

	"pgregory.net/rapid"

	"github.com/gcn-isel/gcn-isel/dag"
	"github.com/gcn-isel/gcn-isel/internal/intbits"
)

// rootOf reads some nodes after t1 and t2 of i32 and t3 of i64, and returns the last one's value.
func rootOf(t *testing.T, lines string) (*dag.Function, dag.Value) {
	t.Helper()
	const prelude = `t0: ch,glue = EntryToken
t1: i32,ch = CopyFromReg t0, Register:i32 %1
t2: i32,ch = CopyFromReg t0, Register:i32 %2
t3: i64 = build_pair t1, t2
`
	functions, err := dag.Parse("in.dag", []byte(prelude+lines), dag.NewOpSet())
	if err != nil {
		t.Fatal(err)
	}
	return functions[0], dag.NodeID(functions[0].Len() - 1).Value(0)
}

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
	aligned := func(*dag.Function, dag.Value, int) Bits { return Bits{Zero: 3} }
	for _, test := range tests {
		f, v := rootOf(t, test.lines)
		target := aligned
		if f.Def(v).Op == dag.Load {
			target = nil
		}
		if got, want := Of(f, v, 0, target), (Bits{test.zero, test.one}); got != want {
			t.Errorf("%s: got %x, want %x", test.lines, got, want)
		}
		if allocations := testing.AllocsPerRun(1, func() { Of(f, v, 0, target) }); allocations > 0 {
			t.Errorf("%s: got %v allocations", test.lines, allocations)
		}
	}
}

// sample is a value of a random graph, with its bits in one run.
type sample struct {
	dag.Value
	bits uint64
}

// sampler builds random expressions and evaluates them as it goes.
type sampler struct {
	*rapid.T
	f *dag.Function
}

func (s sampler) node(op dag.Op, flags dag.Flags, t dag.Type, result uint64, operands ...dag.Value) sample {
	v := s.f.AddNode(dag.Node{Op: op, Flags: flags, Types: [dag.MaxResults]dag.Type{t}}, 0, operands...).Value(0)
	result &= intbits.Low(t.Bits())
	if known := Of(s.f, v, 0, nil); known.Zero&result != 0 || known.One&^result != 0 {
		s.Fatalf("%s is %#x, against the known bits %x", s.f.NodeString(v.Node()), result, known)
	}
	return sample{v, result}
}

func (s sampler) constant(t dag.Type, value uint64) sample {
	return sample{s.f.AddLeaf(dag.Constant, t, intbits.SignExtend(value, t.Bits())), value & intbits.Low(t.Bits())}
}

func (s sampler) word() uint64 {
	word := rapid.Uint64().Draw(s.T, "word")
	if rapid.Bool().Draw(s.T, "invert") {
		return ^word
	}
	return word
}

// partlyKnown returns a value of which a random set of bits is known.
func (s sampler) partlyKnown(t dag.Type) sample {
	free, mask, ones := s.word(), s.constant(t, s.word()), s.constant(t, s.word())
	masked := s.node(dag.And, 0, t, free&mask.bits, s.f.AddLeaf(dag.Undef, t, 0), mask.Value)
	return s.node(dag.Or, 0, t, masked.bits|ones.bits, masked.Value, ones.Value)
}

func (s sampler) draw(t dag.Type, depth int) sample {
	if depth == 0 {
		return s.partlyKnown(t)
	}
	width := t.Bits()
	op := rapid.SampledFrom([]dag.Op{
		dag.And, dag.Or, dag.Xor, dag.Add, dag.Sub, dag.Mul, dag.MulHU, dag.UDiv, dag.URem,
		dag.UMin, dag.UMax, dag.SMin, dag.SMax, dag.Shl, dag.Srl, dag.Sra, dag.Select,
		dag.CtPop, dag.CtLZ, dag.CtTZ, dag.SignExtendInReg, dag.ZeroExtend, dag.SignExtend, dag.AnyExtend,
		dag.Truncate, dag.BuildPair, dag.Bitcast, dag.ExtractElement,
	}).Draw(s.T, "op")
	narrow, wide := dag.Int(width/2), dag.Int(width*2)
	switch {
	case narrow != dag.NoType && (op == dag.ZeroExtend || op == dag.SignExtend || op == dag.AnyExtend):
		a := s.draw(narrow, depth-1)
		high := map[dag.Op]uint64{
			dag.SignExtend: uint64(intbits.SignExtend(a.bits, width/2)), dag.AnyExtend: s.word() << uint(width/2),
		}[op]
		return s.node(op, 0, t, a.bits|high, a.Value)
	case narrow != dag.NoType && (op == dag.BuildPair || op == dag.Bitcast):
		low, high := s.draw(narrow, depth-1), s.draw(narrow, depth-1)
		whole := low.bits | high.bits<<uint(width/2)
		if op == dag.Bitcast {
			pair := s.node(dag.BuildVector, 0, dag.Vector(narrow, 2), whole, low.Value, high.Value)
			return s.node(op, 0, t, whole, pair.Value)
		}
		return s.node(op, 0, t, whole, low.Value, high.Value)
	case width < 64 && op == dag.Truncate:
		a := s.draw(wide, depth-1)
		return s.node(op, 0, t, a.bits, a.Value)
	case width < 64 && op == dag.ExtractElement:
		a, lane := s.draw(wide, depth-1), s.constant(dag.I32, s.word()&1)
		pair := s.node(dag.Bitcast, 0, dag.Vector(t, 2), a.bits, a.Value)
		return s.node(op, 0, t, a.bits>>(lane.bits*uint64(width)), pair.Value, lane.Value)
	}
	return s.arithmetic(op, t, s.draw(t, depth-1), s.draw(t, depth-1))
}

func (s sampler) arithmetic(op dag.Op, t dag.Type, a, b sample) sample {
	width := t.Bits()
	x, y, signedX, signedY := a.bits, b.bits, intbits.SignExtend(a.bits, width), intbits.SignExtend(b.bits, width)
	switch op {
	case dag.CtPop, dag.CtLZ, dag.CtTZ:
		count := map[dag.Op]int{
			dag.CtPop: bits.OnesCount64(x), dag.CtLZ: width - bits.Len64(x),
			dag.CtTZ: min(width, bits.TrailingZeros64(x)),
		}[op]
		return s.node(op, 0, t, uint64(count), a.Value)
	case dag.SignExtendInReg:
		from := s.f.AddLeaf(dag.ValueType, dag.Chain, dag.ValueTypeBits(dag.NoType, 5))
		return s.node(op, 0, t, uint64(intbits.SignExtend(x, 5)), a.Value, from)
	case dag.Select:
		arm := rapid.SampledFrom([]uint64{x, y}).Draw(s.T, "arm")
		return s.node(op, 0, t, arm, s.f.AddLeaf(dag.Undef, dag.I1, 0), a.Value, b.Value)
	case dag.Add, dag.Sub:
		apply := map[dag.Op]func(z, x, y *big.Int) *big.Int{dag.Add: (*big.Int).Add, dag.Sub: (*big.Int).Sub}[op]
		result := map[dag.Op]uint64{dag.Add: x + y, dag.Sub: x - y}[op] & intbits.Low(width)
		unsigned := func(v uint64) *big.Int { return new(big.Int).SetUint64(v) }
		var flags dag.Flags
		if apply(new(big.Int), unsigned(x), unsigned(y)).Cmp(unsigned(result)) == 0 {
			flags |= dag.NoUnsignedWrap
		}
		exact := apply(new(big.Int), big.NewInt(signedX), big.NewInt(signedY))
		if exact.Cmp(big.NewInt(intbits.SignExtend(result, width))) == 0 {
			flags |= dag.NoSignedWrap
		}
		return s.node(op, flags&dag.Flags(s.word()), t, result, a.Value, b.Value)
	}
	amount := y % uint64(width)
	high, low := bits.Mul64(x, y)
	results := map[dag.Op]uint64{
		dag.And: x & y, dag.Or: x | y, dag.Xor: x ^ y, dag.Mul: low, dag.MulHU: high<<uint(64-width) | low>>uint(width),
		dag.UMin: min(x, y), dag.UMax: max(x, y),
		dag.SMin: uint64(min(signedX, signedY)), dag.SMax: uint64(max(signedX, signedY)),
		dag.Shl: x << amount, dag.Srl: x >> amount, dag.Sra: uint64(signedX >> amount),
	}
	if y != 0 {
		results[dag.UDiv], results[dag.URem] = x/y, x%y
	}
	if result, defined := results[op]; defined {
		return s.node(op, 0, t, result, a.Value, b.Value)
	}
	return a
}

func TestKnownBitsAgreeWithEvaluation(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		s := sampler{t, &dag.Function{Ops: dag.NewOpSet()}}
		for range 20 {
			typ := rapid.SampledFrom([]dag.Type{dag.I8, dag.I16, dag.I32, dag.I64}).Draw(t, "type")
			s.draw(typ, rapid.IntRange(1, 3).Draw(t, "depth"))
		}
	})
}

// Whatever the reader accepts can be asked about.
func FuzzOf(f *testing.F) {
	f.Add("t1: v2i16 = BUILD_VECTOR undef:i16, Constant:i16<1>\nt2: i32 = bitcast t1\n" +
		"t3: i32 = srl t2, Constant:i32<3>")
	f.Add("t1: i32,ch = load<(load (s8)), zext from i8> t0, undef:i64\nt2: i32 = AssertSext t1, ValueType:ch:i4")
	ops := dag.NewOpSet()
	f.Fuzz(func(t *testing.T, text string) {
		functions, _ := dag.Parse("in.dag", []byte(text), ops) // there are none after an error
		for _, function := range functions {
			for id := range dag.NodeID(function.Len()) {
				if known := Of(function, id.Value(0), 0, nil); known.Zero&known.One != 0 {
					t.Fatalf("%s has conflicting known bits", function.NodeString(id))
				}
			}
		}
	})
}
