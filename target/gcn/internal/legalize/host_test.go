package legalize_test

import (
	"encoding/binary"
	"fmt"
	"math"
	"math/bits"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/x448/float16"

	"github.com/gcn-isel/gcn-isel/internal/intbits"
	"github.com/gcn-isel/gcn-isel/target/gcn"
	"github.com/gcn-isel/gcn-isel/target/gcn/verify"
)

const (
	groups    = 16
	groupSize = 256
	items     = groups * groupSize
)

// launch runs a kernel in which t10 and t11 are each item's own a and b, as values of the type
// from. What the lines leave in t100, of the type to, replaces a. t1 points to shared.
func launch(t *testing.T, s *gcn.Selector, mode, from, to, lines string, a, b []uint64, shared []byte) []uint64 {
	t.Helper()
	body := strings.NewReplacer("FROM", from, "TO", to, "IN", fmt.Sprint(width(from)), "OUT", fmt.Sprint(width(to)),
		"LINES", lines).Replace(`
param %0 ptr addrspace(1) shared
param %1 ptr addrspace(1) items
t1: i64,ch = CopyFromReg t0, Register:i64 %0
t2: i64,ch = CopyFromReg t0, Register:i64 %1
t3: i32 = llvm.amdgcn.workitem.id.x
t4: i32 = llvm.amdgcn.workgroup.id.x
t5: i32 = shl t4, Constant:i32<8>
t6: i32 = add t3, t5
t7: i64 = zero_extend t6
t20: i64 = shl t7, Constant:i32<4>
t8: i64 = add t2, t20
t9: i64 = add t8, Constant:i64<8>
t10: FROM,ch = load<(load (sIN), addrspace 1)> t0, t8
t11: FROM,ch = load<(load (sIN), addrspace 1)> t10:1, t9
LINES
t101: ch = store<(store (sOUT), addrspace 1)> t11:1, t100, t8
t102: ch = AMDGPUISD::ENDPGM t101`)
	code := mustSelect(t, s, parseAs(t, s, "function @f amdgpu_kernel\n"+mode+body))
	var memory []byte
	for i := range a {
		memory = binary.LittleEndian.AppendUint64(binary.LittleEndian.AppendUint64(memory, a[i]), b[i])
	}
	grid := verify.Grid{Groups: [3]uint32{uint32(len(a) / groupSize)}, GroupSize: [3]uint32{groupSize}}
	if err := verify.Launch(s, code, grid, verify.Buffer(shared), verify.Buffer(memory)); err != nil {
		t.Fatal(err)
	}
	results := make([]uint64, len(a))
	for i := range results {
		results[i] = binary.LittleEndian.Uint64(memory[16*i:]) & intbits.Low(width(to))
	}
	return results
}

// hardValues returns bit patterns with long runs of zeros and ones, which lie at the edges of
// ranges and near rounding boundaries, mixed with random ones.
func hardValues(x string, seed uint64) []uint64 {
	random, n := rand.New(rand.NewPCG(seed, 1)), width(x)
	values := make([]uint64, items)
	for i := range values {
		v := random.Uint64()
		switch random.IntN(4) {
		case 0:
			v = v & intbits.Low(n) >> random.IntN(n)
		case 1:
			v = v&^intbits.Low(random.IntN(n)) + random.Uint64N(3) - 1
		case 2:
			v = 0
			for range 3 {
				v ^= intbits.Low(random.IntN(n + 1))
			}
		}
		values[i] = v & intbits.Low(n)
	}
	return values
}

func f16(x uint64) float64 { return float64(float16.Frombits(uint16(x)).Float32()) }
func f32(x uint64) float64 { return float64(math.Float32frombits(uint32(x))) }

var f64 = math.Float64frombits

func bits32(x float64) uint64 { return uint64(math.Float32bits(float32(x))) }

// nearestHalf finds the nearest f16 by search, so that it rounds once.
func nearestHalf(x float64) uint64 {
	near, sign := uint64(float16.Fromfloat32(float32(math.Abs(x))).Bits()), math.Float64bits(x)>>63<<15
	distance := func(h uint64) float64 { return math.Abs(min(f16(h), 65536) - math.Abs(x)) }
	for _, other := range []uint64{max(near, 1) - 1, near + 1} {
		if distance(other) < distance(near) {
			near = other
		}
	}
	return sign | near
}

func flushed(x float64) float64 {
	if math.Abs(x) < 0x1p-126 {
		return math.Copysign(0, x)
	}
	return x
}

func TestAgainstGo(t *testing.T) {
	const flush = "mode fp32-input-denormals=false fp32-output-denormals=false"
	for _, test := range []struct {
		mode, from, to, node string
		want                 func(a, b uint64) uint64
	}{
		{"", "i32", "i32", "udiv t10, t11", func(a, b uint64) uint64 { return a / b }},
		{"", "i32", "i32", "srem t10, t11", func(a, b uint64) uint64 { return uint64(int32(a) % int32(b)) }},
		{"", "i64", "i64", "udiv t10, t11", func(a, b uint64) uint64 { return a / b }},
		{"", "i64", "i64", "urem t10, t11", func(a, b uint64) uint64 { return a % b }},
		{"", "i64", "i64", "sdiv t10, t11", func(a, b uint64) uint64 { return uint64(int64(a) / int64(b)) }},
		{"", "i64", "i64", "mulhu t10, t11", func(a, b uint64) uint64 { high, _ := bits.Mul64(a, b); return high }},
		{"", "f16", "f16", "fdiv t10, t11", func(a, b uint64) uint64 { return nearestHalf(f16(a) / f16(b)) }},
		{"", "f32", "f32", "fdiv t10, t11", func(a, b uint64) uint64 { return bits32(f32(a) / f32(b)) }},
		{flush, "f32", "f32", "fdiv t10, t11", func(a, b uint64) uint64 {
			return bits32(flushed(f32(bits32(flushed(f32(a)) / flushed(f32(b))))))
		}},
		{"", "f64", "f64", "fdiv t10, t11", func(a, b uint64) uint64 { return math.Float64bits(f64(a) / f64(b)) }},
		{"", "f32", "f32", "fsqrt t10", func(a, _ uint64) uint64 { return bits32(math.Sqrt(f32(a))) }},
		{flush, "f32", "f32", "fsqrt t10", func(a, _ uint64) uint64 { return bits32(math.Sqrt(flushed(f32(a)))) }},
		{"", "f64", "f64", "fsqrt t10", func(a, _ uint64) uint64 { return math.Float64bits(math.Sqrt(f64(a))) }},
		{"", "f32", "f32", "fround t10", func(a, _ uint64) uint64 { return bits32(math.Round(f32(a))) }},
		{"", "f64", "f16", "fp_round t10, TargetConstant:i32<0>", func(a, _ uint64) uint64 {
			return nearestHalf(f64(a))
		}},
		{"", "i64", "f32", "sint_to_fp t10", func(a, _ uint64) uint64 {
			return uint64(math.Float32bits(float32(int64(a))))
		}},
		{"", "i64", "f64", "uint_to_fp t10", func(a, _ uint64) uint64 { return math.Float64bits(float64(a)) }},
	} {
		value := map[string]func(uint64) float64{"f16": f16, "f32": f32, "f64": f64}[test.to]
		for seed, cpu := range []string{"gfx700", "gfx942", "gfx1200"} {
			a, b := hardValues(test.from, uint64(seed)), hardValues(test.from, uint64(seed)+10)
			for i := range b {
				if value == nil && b[i] == 0 {
					b[i] = 1
				}
			}
			for i, got := range launch(t, newSelector(t, cpu, ""), test.mode, test.from, test.to,
				"t100: "+test.to+" = "+test.node, a, b, make([]byte, 4)) {
				want := test.want(a[i], b[i]) & intbits.Low(width(test.to))
				if got != want && (value == nil || !math.IsNaN(value(got)) || !math.IsNaN(value(want))) {
					t.Errorf("%s %s %s on %s of %#x, %#x: got %#x, want %#x", test.to, test.node, test.mode, cpu, a[i],
						b[i], got, want)
					break
				}
			}
		}
	}
}

func TestExpAndLog(t *testing.T) {
	for op, exact := range map[string]func(float64) float64{"fexp2": math.Exp2, "flog2": math.Log2} {
		a := hardValues("f32", 1)
		for i := range 300 {
			a[i] = bits32(-120 - float64(i)/9.5) // powers that are denormal
		}
		for i, got := range launch(t, newSelector(t, "gfx1100", ""), "", "f32", "f32", "t100: f32 = "+op+" t10", a, a,
			make([]byte, 4)) {
			want := bits32(exact(f32(a[i])))
			if max(got, want)-min(got, want) > 1 && (!math.IsNaN(f32(got)) || !math.IsNaN(f32(want))) {
				t.Fatalf("%s of %#x: got %#x, want %#x or a neighbour", op, a[i], got, want)
			}
		}
	}
}

// Every item updates one of four neighbouring cells with the same operand, so the values that the
// items of a cell get back are those of one sequence, in some order.
func TestAtomicLoops(t *testing.T) {
	const cells = 4
	for _, test := range []struct {
		op, x          string
		start, operand uint64
		next           func(old uint64) uint64
	}{
		{"LoadAdd", "i8", 250, 7, func(old uint64) uint64 { return old + 7 }},
		{"LoadSub", "i16", 9, 300, func(old uint64) uint64 { return old - 300 }},
		{"LoadMin", "i8", 5, 0xfe, func(uint64) uint64 { return 0xfe }},
		{"Swap", "i16", 5, 0xabcd, func(uint64) uint64 { return 0xabcd }},
		{"CmpSwap", "i8", 0x81, 0x81, func(uint64) uint64 { return 3 }},
		{"LoadNand", "i64", 0x123456789, 0xff00ff00ff, func(old uint64) uint64 { return ^(old & 0xff00ff00ff) }},
		{"LoadUIncWrap", "i8", 9, 4, func(old uint64) uint64 { return (min(old, 4) + 1) % 5 }},
		{"LoadUDecWrap", "i16", 9, 4, func(old uint64) uint64 { return min(old-1, 4) }},
		{"LoadUSubCond", "i64", 100, 7, func(old uint64) uint64 { return old - 7*min(old/7, 1) }},
		{"LoadUSubSat", "i16", 100, 7, func(old uint64) uint64 { return old - min(old, 7) }},
		{"LoadFAdd", "f16", 0x3c00, 0x3800, func(old uint64) uint64 { return nearestHalf(f16(old) + 0.5) }},
		{"LoadFAdd", "f32", 0, bits32(0.1), func(old uint64) uint64 { return bits32(f32(old) + f32(bits32(0.1))) }},
		{"LoadFSub", "f64", 0, math.Float64bits(0.1), func(old uint64) uint64 {
			return math.Float64bits(f64(old) - 0.1)
		}},
		{"LoadFMax", "f32", 0x7f800001, bits32(2), func(uint64) uint64 { return bits32(2) }},
	} {
		size := width(test.x) / 8
		lines := fmt.Sprintf("t30: i64 = and t7, Constant:i64<%d>\nt31: i64 = mul t30, Constant:i64<%d>\n"+
			"t32: i64 = add t1, t31\nt100: %s,ch = %s t11:1, t32, t10",
			cells-1, size, test.x, atomicNode(test.op, test.x, 1))
		if test.op == "CmpSwap" {
			lines += ", Constant:i8<3>"
		}
		var sequence []uint64
		last := test.start
		for range groupSize / cells {
			sequence, last = append(sequence, last), test.next(last)&intbits.Low(8*size)
		}
		slices.Sort(sequence)
		filled := func(v uint64) []byte { return slices.Repeat(binary.LittleEndian.AppendUint64(nil, v)[:size], cells) }
		for _, cpu := range []string{"gfx803", "gfx908"} {
			shared, operands := filled(test.start), slices.Repeat([]uint64{test.operand}, groupSize)
			var got [cells][]uint64
			for i, old := range launch(t, newSelector(t, cpu, ""), "", test.x, test.x, lines, operands, operands,
				shared) {
				got[i%cells] = append(got[i%cells], old)
			}
			for _, olds := range got {
				if slices.Sort(olds); !slices.Equal(olds, sequence) || !slices.Equal(shared, filled(last)) {
					t.Errorf("%s %s on %s: got %x and then %x, want %x and then %x", test.op, test.x, cpu, olds, shared,
						sequence, last)
					break
				}
			}
		}
	}
}

// The operands are a:b and b:a, and the carry in is a's lowest bit. One i64 sums up the results.
func TestWideCarries(t *testing.T) {
	a, b := hardValues("i64", 1), hardValues("i64", 2)
	for i := 0; i < len(a); i += 4 { // so that the carry in decides the carry out
		b[i], b[i+1] = a[i], ^a[i+1]
	}
	tests := map[string]func(x, y, carry uint64) (uint64, uint64){"uaddo_carry": bits.Add64, "usubo_carry": bits.Sub64}
	for _, cpu := range processors() {
		for op, exact := range tests {
			got := launch(t, newSelector(t, cpu, ""), "", "i64", "i64", `
t30: i128 = build_pair t10, t11
t31: i128 = build_pair t11, t10
t32: i1 = truncate t10
t33: i128,i1 = `+op+` t30, t31, t32
t34: i128 = srl t33, Constant:i32<64>
t35: i64 = truncate t33
t36: i64 = truncate t34
t37: i64 = zero_extend t33:1
t38: i64 = rotl t36, Constant:i32<8>
t39: i64 = xor t35, t38
t100: i64 = add t39, t37`, a, b, nil)
			for i := range got {
				low, carry := exact(a[i], b[i], a[i]&1)
				high, carry := exact(b[i], a[i], carry)
				if want := (low ^ bits.RotateLeft64(high, 8)) + carry; got[i] != want {
					t.Fatalf("%s of %#x and %#x on %s gives %#x, want %#x", op, a[i], b[i], cpu, got[i], want)
				}
			}
		}
	}
}
