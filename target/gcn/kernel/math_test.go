package kernel_test

import (
	"math"
	"math/big"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/x448/float16"

	"github.com/gcn-isel/gcn-isel/dag"
	"github.com/gcn-isel/gcn-isel/target/gcn"
	"github.com/gcn-isel/gcn-isel/target/gcn/kernel"
	"github.com/gcn-isel/gcn-isel/target/gcn/kernel/internal/kerneltest"
	"github.com/gcn-isel/gcn-isel/target/gcn/verify"
)

const mapGroup = 64

// mapPairs returns what build makes of each pair of values, whose count is a multiple of mapGroup.
func mapPairs[T any](
	t *testing.T, s *gcn.Selector, typ dag.Type, xs, ys []T,
	build func(b *kernel.Builder, x, y kernel.Value) kernel.Value,
) []T {
	t.Helper()
	b := kernel.New(s, "k", kernel.Options{GroupSize: [3]uint32{mapGroup}})
	at := func(name string) kernel.Value {
		return b.Index(b.Pointer(name, kernel.Global), typ, b.GlobalID(kernel.X))
	}
	out, x, y := at("out"), at("x"), at("y")
	b.Store(out, build(b, b.Load(typ, x), b.Load(typ, y)))
	grid := verify.Grid{Groups: [3]uint32{uint32(len(xs) / mapGroup)}, GroupSize: [3]uint32{mapGroup}}
	return kerneltest.Run[T](t, s, kerneltest.Finish(t, b), grid, len(xs),
		verify.Buffer(kerneltest.Bytes(xs)), verify.Buffer(kerneltest.Bytes(ys)))
}

// function is a mathematical function, with the bounds that docs/go-api.md states.
type function struct {
	op   dag.Op
	host func(x, y float64) float64
	ulps float64 // in f32
	// fast is the error with dag.ApproxFunc for operands from 1/16 to 8, relative to the result or to 1,
	// whichever is larger.
	fast float64
}

func unary(f func(float64) float64) func(x, _ float64) float64 {
	return func(x, _ float64) float64 { return f(x) }
}

var functions = []function{
	{dag.FExp, unary(math.Exp), 2, 0x1p-20},
	{dag.FExp2, unary(math.Exp2), 1, 0x1p-22},
	{dag.FLog, unary(math.Log), 3, 0x1p-21},
	{dag.FLog2, unary(math.Log2), 2, 0x1p-22},
	{dag.FPow, math.Pow, 8, 0x1p-18},
	{dag.FSin, unary(math.Sin), 3, 0x1p-19},
	{dag.FCos, unary(math.Cos), 3, 0x1p-19},
	{dag.FTanh, unary(math.Tanh), 4, 0x1p-21},
	{dag.FRsqrt, unary(func(x float64) float64 { return 1 / math.Sqrt(x) }), 1, 0x1p-22},
	{dag.FRem, math.Mod, 0, 0},
}

func (f function) build(b *kernel.Builder, x, y kernel.Value) kernel.Value {
	if f.op == dag.FPow || f.op == dag.FRem {
		return b.Op(f.op, x, y)
	}
	return b.Op(f.op, x)
}

// format describes a type of float.
type format struct{ digits, leastExponent, greatestExponent int }

var single, half = format{24, -125, 128}, format{11, -13, 16}

// ulpsOff returns how far a result is from the exact one. A zero, an infinity or a NaN must be just right.
func (f format) ulpsOff(got, want float64) float64 {
	limit := math.Ldexp(1, f.greatestExponent)
	switch {
	case math.IsNaN(want) && math.IsNaN(got):
		return 0
	case math.IsNaN(want) || math.IsNaN(got) || math.Signbit(got) != math.Signbit(want):
		return math.Inf(1)
	}
	got, want = min(math.Abs(got), limit), min(math.Abs(want), limit)
	_, exponent := math.Frexp(want)
	if want == 0 {
		exponent = -1000
	} else {
		exponent = min(max(exponent, f.leastExponent), f.greatestExponent)
	}
	return math.Ldexp(math.Abs(got-want), f.digits-exponent)
}

var awkward = []float64{
	0, math.Copysign(0, -1), 1, -1, 2, -2, 3, -3, 0.5, -0.5, math.Inf(1), math.Inf(-1), math.NaN(),
	math.MaxFloat32, -math.MaxFloat32, 0x1p-149, 0x1p-126, 88.7, -103.9, 0.625, 0x1p24,
	math.Pi, math.Pi / 2, 16367173 * 0x1p72, // the f32 that is nearest to a multiple of π/2
}

// operands returns pairs of special values, of any bits, of moderate sizes, and near 1 with large powers.
func operands(count int) (xs, ys []float32) {
	g := rand.New(rand.NewPCG(1, 3))
	for _, x := range awkward {
		for _, y := range awkward {
			xs, ys = append(xs, float32(x)), append(ys, float32(y))
		}
	}
	for len(xs) < count {
		x, y := math.Float32frombits(g.Uint32()), math.Float32frombits(g.Uint32())
		switch len(xs) % 4 {
		case 1:
			x, y = float32(g.NormFloat64()*40), float32(math.Round(g.NormFloat64()*8))
		case 2:
			x, y = float32(g.NormFloat64()), float32(g.NormFloat64()*4)
		case 3:
			x = float32(0.6 + g.Float64())
			y = float32((g.Float64()*270 - 145) / math.Log2(float64(x)))
		}
		if x == x && y == y { // a signalling NaN would change on its way to the host's f64
			xs, ys = append(xs, x), append(ys, y)
		}
	}
	return xs, ys
}

func TestFunctionsKeepTheirBoundsInF32(t *testing.T) {
	xs, ys := operands(kerneltest.Count(1<<10, 1<<13))
	kerneltest.OnEveryTarget(t, func(t *testing.T, s *gcn.Selector) {
		for _, f := range functions {
			name, worst := s.Ops().Info(f.op).Name, 0.0
			for i, got := range mapPairs(t, s, dag.F32, xs, ys, f.build) {
				want := f.host(float64(xs[i]), float64(ys[i]))
				if worst = max(worst, single.ulpsOff(float64(got), want)); worst > f.ulps {
					t.Errorf("%s(%g, %g) = %g, want %g: %.2f ulps", name, xs[i], ys[i], got, want, worst)
					break
				}
			}
			t.Logf("%s: %.2f ulps", name, worst)
		}
	})
}

// A long run has every f16 on one processor.
func TestFunctionsKeepTheirBoundsInF16(t *testing.T) {
	xs, ys := make([]float16.Float16, 1<<16), make([]float16.Float16, 1<<16)
	for i := range xs {
		xs[i], ys[i] = float16.Frombits(uint16(i*40503)), float16.Fromfloat32(float32(i%97-48)/8)
	}
	kerneltest.OnEveryTarget(t, func(t *testing.T, s *gcn.Selector) {
		count := kerneltest.Count(1<<8, 1<<11)
		if s.Target().CPU == "gfx942" {
			count = kerneltest.Count(count, len(xs))
		}
		for _, f := range functions {
			for i, got := range mapPairs(t, s, dag.F16, xs[:count], ys[:count], f.build) {
				want := f.host(float64(xs[i].Float32()), float64(ys[i].Float32()))
				if off := half.ulpsOff(float64(got.Float32()), want); off > min(f.ulps, 1) {
					t.Errorf("%s(%v, %v) = %v, want %g", s.Ops().Info(f.op).Name, xs[i], ys[i], got, want)
					break
				}
			}
		}
	})
}

func TestFastFunctionsAreShortAndClose(t *testing.T) {
	s, g := kerneltest.Selector(t, "gfx900"), rand.New(rand.NewPCG(1, 4))
	xs, ys := make([]float32, 4*mapGroup), make([]float32, 4*mapGroup)
	for i := range xs {
		xs[i], ys[i] = float32(math.Exp2(g.Float64()*7-4)), float32(math.Exp2(g.Float64()*7-4))
	}
	for _, f := range functions[:len(functions)-1] {
		name := s.Ops().Info(f.op).Name
		fast := func(b *kernel.Builder, x, y kernel.Value) kernel.Value {
			b.SetFastMath(dag.ApproxFunc)
			return f.build(b, x, y)
		}
		for i, got := range mapPairs(t, s, dag.F32, xs, ys, fast) {
			if want := f.host(float64(xs[i]), float64(ys[i])); math.Abs(float64(got)-want) > f.fast*max(math.Abs(want),
				1) {
				t.Fatalf("%s(%g, %g) = %g, want %g", name, xs[i], ys[i], got, want)
			}
		}
		b, count := kernel.NewFunction(s, "f", 0), 0
		x := b.Param("x", dag.F32)
		for range kerneltest.Select(t, s, kerneltest.Finish(t, b, fast(b, x, x)), nil).Instructions() {
			count++
		}
		if count > 9 { // with the copies in and out, and the return
			t.Errorf("the fast %s has %d instructions", name, count)
		}
	}
}

// A function of constants is worked out by the builder. It must give the bits that the processor would.
func TestFoldedFloatsAreThoseOfTheProcessor(t *testing.T) {
	s, g := kerneltest.Selector(t, "gfx1100"), generator{rand.New(rand.NewPCG(1, 8))}
	numbers := []float64{0, 1, -3, 0.1, 1e-40, -1e-20, 3e38, 65519, 1 << 31, math.Inf(1), math.Copysign(0, -1)}
	type function = func(b *kernel.Builder, x, y kernel.Value) kernel.Value
	through := func(to dag.Op, t dag.Type, back dag.Op) function {
		return func(b *kernel.Builder, x, _ kernel.Value) kernel.Value {
			return b.Convert(back, dag.F32, b.Convert(to, t, x))
		}
	}
	functions := []function{
		through(dag.FPExtend, dag.F64, dag.FPRound), through(dag.FPRound, dag.F16, dag.FPExtend),
		through(dag.FPRound, dag.BF16, dag.FPExtend),
		through(dag.Bitcast, dag.I32, dag.SIntToFP), through(dag.Bitcast, dag.I32, dag.UIntToFP),
		func(b *kernel.Builder, x, _ kernel.Value) kernel.Value { return b.Op(dag.FNeg, b.Op(dag.FAbs, x)) },
	}
	for _, op := range []dag.Op{dag.FAdd, dag.FSub, dag.FMul, dag.FDiv} {
		functions = append(functions, func(b *kernel.Builder, x, y kernel.Value) kernel.Value { return b.Op(op, x, y) })
	}
	xs, ys := make([]float32, mapGroup), make([]float32, mapGroup)
	for i := range xs {
		xs[i], ys[i] = float32(pick(g, numbers)), float32(pick(g, numbers))
	}
	for which, f := range functions {
		b := newPerItem(s)
		for i := range xs {
			folded := f(b.Builder, b.Float(dag.F32, float64(xs[i])), b.Float(dag.F32, float64(ys[i])))
			b.Store(b.Index(b.out, dag.F32, b.I32(int64(i))), folded)
		}
		got := kerneltest.Run[float32](t, s, kerneltest.Finish(t, b.Builder), kerneltest.Items(wave), len(xs))
		for i, want := range mapPairs(t, s, dag.F32, xs, ys, f) {
			if math.Float32bits(got[i]) != math.Float32bits(want) && want == want {
				t.Errorf("function %d of %g and %g is folded to %g, want %g", which, xs[i], ys[i], got[i], want)
			}
		}
	}
}

func TestRemainderOfF64IsExact(t *testing.T) {
	g := rand.New(rand.NewPCG(1, 5))
	xs, ys := make([]float64, 2*mapGroup), make([]float64, 2*mapGroup)
	for i := range xs {
		xs[i], ys[i] = math.Float64frombits(g.Uint64()), math.Float64frombits(g.Uint64()>>(i%3*6))
	}
	copy(xs, awkward)
	kerneltest.OnEveryTarget(t, func(t *testing.T, s *gcn.Selector) {
		for i, got := range mapPairs(t, s, dag.F64, xs, ys, functions[len(functions)-1].build) {
			want := math.Mod(xs[i], ys[i])
			if math.Float64bits(got) != math.Float64bits(want) && (got == got || want == want) {
				t.Fatalf("frem(%g, %g) = %g, want %g", xs[i], ys[i], got, want)
			}
		}
	})
}

// wide is an i128, low half first.
type wide [2]uint64

var wideRange = new(big.Int).Lsh(big.NewInt(1), 128)

func (w wide) big(isSigned bool) *big.Int {
	n := new(big.Int).SetUint64(w[1])
	if n.Lsh(n, 64).Or(n, new(big.Int).SetUint64(w[0])); isSigned && int64(w[1]) < 0 {
		n.Sub(n, wideRange)
	}
	return n
}

type wideCase struct {
	name     string
	isSigned bool
	build    func(b *kernel.Builder, x, y kernel.Value) kernel.Value
	host     func(z, x, y *big.Int) *big.Int
}

func wideCases(s *gcn.Selector) []wideCase {
	type number = *big.Int
	type value = kernel.Value
	plain := func(op dag.Op, isSigned bool, host func(z, x, y number) number) wideCase {
		return wideCase{s.Ops().Info(op).Name, isSigned, func(b *kernel.Builder, x, y value) value {
			if op >= dag.Shl && op <= dag.RotR {
				y = b.And(y, b.Int(dag.I128, 127))
			}
			return b.Op(op, []value{x, y}[:s.Ops().Info(op).Signature.Operands]...)
		}, host}
	}
	amount := func(y number) uint { return uint(new(big.Int).And(y, big.NewInt(127)).Uint64()) }
	high := func(z, x, y number) number { return z.Rsh(z.Mul(x, y), 128) }
	right := func(z, x, y number) number { return z.Rsh(x, amount(y)) }
	lesser := func(_, x, y number) number { return []number{x, x, y}[x.Cmp(y)+1] }
	limit := new(big.Int).Rsh(wideRange, 1)
	saturate := func(z number) number {
		return lesser(nil, new(big.Int).Neg(lesser(nil, new(big.Int).Neg(z), limit)),
			new(big.Int).Sub(limit, big.NewInt(1)))
	}
	throughFloat := func(to, from dag.Op) func(b *kernel.Builder, x, _ value) value {
		return func(b *kernel.Builder, x, _ value) value {
			return b.Convert(from, dag.I128, b.Mul(b.Convert(to, dag.F64, x), b.Float(dag.F64, 0.25)))
		}
	}
	rounded := func(z, x, _ number) number {
		exact := new(big.Float).SetPrec(53).SetInt(x)
		z, _ = exact.SetMantExp(exact, -2).Int(z)
		return z
	}
	overflow := func(isSigned bool, op dag.Op, host func(z, x, y number) number) wideCase {
		return wideCase{"overflow of " + s.Ops().Info(op).Name, isSigned, func(b *kernel.Builder, x, y value) value {
			_, overflows := map[bool]func(dag.Op, value, value) (value, value){
				true: b.SignedOverflow, false: b.UnsignedOverflow,
			}[isSigned](op, x, y)
			return b.Convert(dag.ZeroExtend, dag.I128, overflows)
		}, func(z, x, y number) number {
			if host(z, x, y); isSigned {
				z.Add(z, limit)
			}
			return z.SetUint64(uint64(bit(z.Sign() < 0 || z.Cmp(wideRange) >= 0)))
		}}
	}
	return []wideCase{
		plain(dag.Add, false, number.Add), plain(dag.Sub, false, number.Sub), plain(dag.Mul, false, number.Mul),
		plain(dag.Xor, false, number.Xor), plain(dag.MulHU, false, high), plain(dag.MulHS, true, high),
		plain(dag.UDiv, false, number.Quo), plain(dag.URem, false, number.Rem),
		plain(dag.SDiv, true, number.Quo), plain(dag.SRem, true, number.Rem),
		plain(dag.Shl, false, func(z, x, y number) number { return z.Lsh(x, amount(y)) }),
		plain(dag.Srl, false, right), plain(dag.Sra, true, right),
		plain(dag.RotL, false, func(z, x, y number) number {
			return z.Or(z.Lsh(x, amount(y)), x.Rsh(x, 128-amount(y)))
		}),
		plain(dag.RotR, false, func(z, x, y number) number {
			return z.Or(z.Rsh(x, amount(y)), x.Lsh(x, 128-amount(y)))
		}),
		plain(dag.UAddSat, false, func(z, x, y number) number {
			return lesser(nil, z.Add(x, y), x.Sub(wideRange, big.NewInt(1)))
		}),
		plain(dag.USubSat, false, func(z, x, y number) number { return z.Sub(x, lesser(nil, x, y)) }),
		plain(dag.BSwap, false, func(z, x, _ number) number {
			bytes := x.FillBytes(make([]byte, 16))
			slices.Reverse(bytes)
			return z.SetBytes(bytes)
		}),
		plain(dag.CtPop, false, func(z, x, _ number) number {
			return z.SetInt64(int64(strings.Count(x.Text(2), "1")))
		}),
		plain(dag.UMin, false, lesser), plain(dag.SMin, true, lesser),
		plain(dag.AbdS, true, func(z, x, y number) number { return z.Abs(z.Sub(x, y)) }),
		plain(dag.SAddSat, true, func(z, x, y number) number { return saturate(z.Add(x, y)) }),
		plain(dag.SSubSat, true, func(z, x, y number) number { return saturate(z.Sub(x, y)) }),
		plain(dag.CtLZ, false, func(z, x, _ number) number { return z.SetInt64(int64(128 - x.BitLen())) }),
		plain(dag.CtTZ, false, func(z, x, _ number) number {
			return z.SetUint64(uint64(z.Or(x, wideRange).TrailingZeroBits()))
		}),
		{"through f64", false, throughFloat(dag.UIntToFP, dag.FPToUInt), rounded},
		{"signed through f64", true, throughFloat(dag.SIntToFP, dag.FPToSInt), rounded},
		overflow(false, dag.Add, number.Add), overflow(false, dag.Sub, number.Sub),
		overflow(false, dag.Mul, number.Mul),
		overflow(true, dag.Add, number.Add), overflow(true, dag.Sub, number.Sub), overflow(true, dag.Mul, number.Mul),
	}
}

func TestI128AgreesWithBigIntegers(t *testing.T) {
	g := rand.New(rand.NewPCG(1, 6))
	random := func() wide {
		w := wide{g.Uint64() >> g.IntN(64) << g.IntN(70), g.Uint64() >> g.IntN(100)}
		return [...]wide{w, w, {^w[0], ^w[1]}, {g.Uint64(), g.Uint64()}}[g.IntN(4)]
	}
	count := kerneltest.Count(mapGroup, 8*mapGroup)
	xs, ys := make([]wide, count), make([]wide, count)
	for i := range xs {
		if xs[i], ys[i] = random(), random(); ys[i] == (wide{}) {
			ys[i][0] = 1
		}
	}
	kerneltest.OnEveryTarget(t, func(t *testing.T, s *gcn.Selector) {
		for _, c := range wideCases(s) {
			for i, got := range mapPairs(t, s, dag.I128, xs, ys, c.build) {
				want := c.host(new(big.Int), xs[i].big(c.isSigned), ys[i].big(c.isSigned))
				if want.Mod(want, wideRange).Cmp(got.big(false)) != 0 {
					t.Errorf("%s of %x and %x is %x, want %x", c.name, xs[i], ys[i], got, want)
					break
				}
			}
		}
	})
}
