package kernel_test

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/gcn-isel/gcn-isel/dag"
	"github.com/gcn-isel/gcn-isel/internal/llvmtest"
	"github.com/gcn-isel/gcn-isel/isel"
	"github.com/gcn-isel/gcn-isel/target/gcn"
	"github.com/gcn-isel/gcn-isel/target/gcn/kernel"
	"github.com/gcn-isel/gcn-isel/target/gcn/kernel/internal/kerneltest"
	"github.com/gcn-isel/gcn-isel/target/gcn/verify"
)

const wave = 64 // work-items, which are one wave or two

// perItem is a kernel in which each of wave work-items gives one word.
type perItem struct {
	*kernel.Builder
	out, item kernel.Value
}

func newPerItem(s *gcn.Selector) perItem {
	b := kernel.New(s, "k", kernel.Options{GroupSize: [3]uint32{wave}})
	return perItem{b, b.Pointer("out", kernel.Global), b.ItemID(kernel.X)}
}

func (b perItem) give(v kernel.Value) { b.Store(b.Index(b.out, dag.I32, b.item), v) }

func (b perItem) has(bits int64) kernel.Value {
	return b.Compare(dag.SetNE, b.And(b.item, b.I32(bits)), b.I32(0))
}

func wantEach(t *testing.T, got []uint32, want func(item uint32) uint32) {
	t.Helper()
	for item := range uint32(len(got)) {
		if got[item] != want(item) {
			t.Fatalf("work-item %d has %#x, want %#x", item, got[item], want(item))
		}
	}
}

func (b perItem) check(t *testing.T, s *gcn.Selector, want func(item uint32) uint32, args ...verify.Arg) {
	t.Helper()
	f := kerneltest.Finish(t, b.Builder)
	wantEach(t, kerneltest.Run[uint32](t, s, f, kerneltest.Items(wave), wave, args...), want)
}

// checkCompiled is check for a kernel that needs other functions. llc must take them too.
func (b perItem) checkCompiled(t *testing.T, s *gcn.Selector, want func(item uint32) uint32, others ...*dag.Function) {
	t.Helper()
	all, out := append(others, kerneltest.Finish(t, b.Builder)), make([]byte, 4*wave)
	var selected []*isel.Function
	for _, f := range all {
		selected = append(selected, kerneltest.Select(t, s, f, nil))
	}
	t.Run("llc", func(t *testing.T) { kerneltest.Assembly(t, s, selected...) })
	if !kerneltest.CanCompile(s) {
		return
	}
	if err := kerneltest.Compile(t, s, all...).Launch("k", kerneltest.Items(wave), verify.Buffer(out)); err != nil {
		t.Fatal(err)
	}
	wantEach(t, kerneltest.Values[uint32](out), want)
}

var oneWord = []dag.Type{dag.I32}

func TestRecursionAndFunctionPointers(t *testing.T) {
	kerneltest.OnEveryTarget(t, func(t *testing.T, s *gcn.Selector) {
		f := kernel.NewFunction(s, "fib", 0)
		n := f.Param("n", dag.I32)
		f.If(f.Compare(dag.SetULT, n, f.I32(2)), func() { f.Return(n) })
		before := func(by int64) kernel.Value { return f.Call("fib", oneWord, f.Sub(n, f.I32(by)))[0] }
		fib := kerneltest.Finish(t, f, f.Add(before(1), before(2)))

		f = kernel.NewFunction(s, "triple", 0)
		triple := kerneltest.Finish(t, f, f.Mul(f.Param("n", dag.I32), f.I32(3)))

		f = kernel.NewFunction(s, "mixed", 0)
		narrow, flag, long := f.Param("", dag.I8), f.Param("", dag.I1), f.Param("", dag.F64)
		mixed := kerneltest.Finish(t, f, f.Select(flag, long, f.Convert(dag.SIntToFP, dag.F64, narrow)), f.Not(flag))

		b := newPerItem(s)
		callee := b.Select(b.has(8), b.FunctionPointer("triple"), b.FunctionPointer("fib"))
		first := b.CallPointer(callee, oneWord, b.And(b.item, b.I32(7)))[0]
		second := b.Call("mixed", []dag.Type{dag.F64, dag.I1}, b.Int(dag.I8, -100), b.has(16), b.Float(dag.F64, 1000))
		b.give(b.Add(b.Add(first, b.Convert(dag.FPToSInt, dag.I32, second[0])),
			b.Convert(dag.ZeroExtend, dag.I32, second[1])))
		b.checkCompiled(t, s, func(item uint32) uint32 {
			first := [...]uint32{[]uint32{0, 1, 1, 2, 3, 5, 8, 13}[item%8], item % 8 * 3}[item/8%2]
			return first + uint32([...]int32{-99, 1000}[item/16%2])
		}, fib, triple, mixed)
	})
}

var narrowVectors = []dag.Type{
	dag.Vector(dag.I8, 2), dag.Vector(dag.I8, 4), dag.Vector(dag.I8, 5), dag.Vector(dag.I16, 3), dag.Vector(dag.I1, 3),
}

func TestNarrowVectorsGoThroughCallsAndBetweenLanes(t *testing.T) {
	kerneltest.OnEveryTarget(t, func(t *testing.T, s *gcn.Selector) {
		f, b := kernel.NewFunction(s, "same", 0), newPerItem(s)
		var params, args values
		for _, typ := range narrowVectors {
			last, item := b.I32(int64(typ.Lanes()-1)), b.Convert(dag.Truncate, typ.Elem(), b.item)
			params, args = append(params, f.Param("", typ)), append(args, b.Insert(b.Int(typ, 0), last, item))
		}
		sum := b.I32(0)
		for _, v := range b.Call("same", narrowVectors, args...) {
			if v.Type().Elem() != dag.I1 {
				v = b.Shuffle(v, b.Op(dag.Xor, b.item, b.I32(1)))
			}
			sum = b.Add(sum, b.Convert(dag.ZeroExtend, dag.I32, b.Extract(v, b.I32(int64(v.Type().Lanes()-1)))))
		}
		b.give(sum)
		want := func(item uint32) uint32 { return 4*(item^1) + item%2 }
		b.checkCompiled(t, s, want, kerneltest.Finish(t, f, params...))
	})
}

func TestParametersTakeAsManyRegistersAsLLVMs(t *testing.T) {
	s, types := kerneltest.Selector(t, "gfx900"), append(slices.Clone(narrowVectors), dag.I128, dag.I1)
	module := fmt.Sprintf("target triple = %q\n", llvmtest.Triple)
	for _, typ := range types {
		spelled := typ.String()
		if typ.IsVector() {
			spelled = fmt.Sprintf("<%d x %s>", typ.Lanes(), typ.Elem())
		}
		module += fmt.Sprintf("define i32 @%s(%s %%x, i32 %%next) { ret i32 %%next }\n", typ, spelled)
	}
	theirs, err := llvmtest.Require(t).CompileIR(t.Context(), module, llvmtest.Target{CPU: "gfx900"})
	if err != nil {
		t.Fatal(err)
	}
	moves := regexp.MustCompile(`v_mov_b32_e32 v0, v(\d+)`).FindAllStringSubmatch(theirs, -1)
	for i, typ := range types {
		b, move := kernel.NewFunction(s, "f", 0), moves[i]
		b.Param("x", typ)
		f := kerneltest.Finish(t, b, b.Param("next", dag.I32))
		if got := f.PhysicalName(f.LiveIns[len(f.LiveIns)-1].Physical); got != "vgpr"+move[1] {
			t.Errorf("the parameter after a %s is in %s, and for LLVM in v%s", typ, got, move[1])
		}
	}
}

func TestFarOffsetsReachTheirElements(t *testing.T) {
	const words, far = 1 << 13, 1<<12 + 3
	data := make([]uint32, words)
	for i := range data {
		data[i] = uint32(i)
	}
	kerneltest.OnEveryTarget(t, func(t *testing.T, s *gcn.Selector) {
		b := newPerItem(s)
		table := b.Pointer("table", kernel.Global)
		at := func(p kernel.Value, i int64) kernel.Value { return b.Load(dag.I32, b.Offset(p, b.I32(4*i))) }
		mine := b.Index(table, dag.I32, b.item)
		beyond := b.Index(table, dag.I32, at(mine, far))
		b.give(b.Add(b.Add(at(mine, far+1), at(beyond, 2048)), b.Mul(at(beyond, -far), b.I32(1000))))
		want := func(item uint32) uint32 { return item + far + 1 + item + far + 2048 + 1000*item }
		b.check(t, s, want, verify.Buffer(kerneltest.Bytes(data)))
	})
}

func TestFunctionsShareGlobals(t *testing.T) {
	kerneltest.OnEveryTarget(t, func(t *testing.T, s *gcn.Selector) {
		counts := func(b *kernel.Builder) kernel.Value {
			return b.GlobalArray("counts", dag.I32, wave, []byte{9, 0, 0, 0, 5})
		}
		f := kernel.NewFunction(s, "count", 0)
		i := f.Param("i", dag.I32)
		square := f.Load(dag.I8, f.Index(f.ConstantArray("squares", []byte{0, 1, 4, 9}), dag.I8, f.And(i, f.I32(3))))
		f.Atomic(dag.AtomicAdd, f.Index(counts(f), dag.I32, i), f.Convert(dag.ZeroExtend, dag.I32, square),
			dag.Monotonic, kernel.Agent)

		b := newPerItem(s)
		b.Call("count", nil, b.item)
		b.give(b.Load(dag.I32, b.Index(counts(b.Builder), dag.I32, b.item)))
		b.checkCompiled(t, s, func(item uint32) uint32 {
			return item%4*(item%4) + map[uint32]uint32{0: 9, 1: 5}[item]
		}, kerneltest.Finish(t, f))
	})
}

// The callee has a flat pointer to global memory, LDS or its caller's stack, by the work-item.
func TestFlatPointersReachEveryMemory(t *testing.T) {
	kerneltest.OnEveryTarget(t, func(t *testing.T, s *gcn.Selector) {
		f := kernel.NewFunction(s, "bump", 0)
		p := f.Pointer("p", kernel.Flat)
		f.Atomic(dag.AtomicAdd, p, f.Int(dag.I64, 100), dag.Monotonic, kernel.Agent)
		kind := f.Select(f.PointsTo(kernel.Global, p), f.I32(1),
			f.Select(f.PointsTo(kernel.Local, p), f.I32(2), f.I32(3)))

		b := newPerItem(s)
		mine := func(array kernel.Value) kernel.Value { return b.Cast(kernel.Flat, b.Index(array, dag.I64, b.item)) }
		private := b.PrivateArray(dag.I64, 1)
		flat := b.Select(b.has(1), mine(b.GlobalArray("g", dag.I64, wave, nil)),
			b.Select(b.has(2), mine(b.LocalArray(dag.I64, wave)), b.Cast(kernel.Flat, private)))
		b.Store(flat, b.Convert(dag.ZeroExtend, dag.I64, b.item))
		found := b.Mul(b.Call("bump", oneWord, flat)[0], b.I32(1000))
		b.If(b.PointsTo(kernel.Private, flat), func() {
			b.give(b.Add(found, b.Load(dag.I32, b.Cast(kernel.Private, flat))))
			b.Return()
		})
		b.give(b.Add(found, b.Load(dag.I32, flat)))
		b.checkCompiled(t, s, func(item uint32) uint32 {
			return [...]uint32{3000, 1000, 2000, 1000}[item%4] + 100 + item
		}, kerneltest.Finish(t, f, kind))
	})
}

func TestNullStaysNull(t *testing.T) {
	kerneltest.OnEveryTarget(t, func(t *testing.T, s *gcn.Selector) {
		b := newPerItem(s)
		flat := b.Cast(kernel.Flat, b.PointerTo(kernel.Local, b.Sub(b.item, b.I32(1))))
		isNull := b.Compare(dag.SetEQ, b.Address(flat), b.Int(dag.I64, 0))
		b.give(b.Add(b.Address(b.Cast(kernel.Local, flat)), b.Select(isNull, b.I32(1000), b.I32(0))))
		b.check(t, s, func(item uint32) uint32 { return item - 1 + 1000*bit(item == 0) })
	})
}

func TestStructParameterAndDynamicLDS(t *testing.T) {
	kerneltest.OnEveryTarget(t, func(t *testing.T, s *gcn.Selector) {
		b := newPerItem(s)
		first, table, last := b.Param("first", dag.I8), b.Struct("table", 12, 4), b.Param("last", dag.I32)
		dynamic, fixed := b.DynamicLocal(), b.LocalArray(dag.I8, 3)
		b.Store(fixed, first)
		entry := b.Load(dag.I32, b.Index(table, dag.I32, b.Op(dag.URem, b.item, b.I32(3))))
		b.Store(b.Index(dynamic, dag.I32, b.item), b.Add(entry, last))
		b.Barrier()
		other := b.Load(dag.I32, b.Index(dynamic, dag.I32, b.Sub(b.I32(wave-1), b.item)))
		b.give(b.Add(other, b.Convert(dag.ZeroExtend, dag.I32, b.Load(dag.I8, fixed))))
		grid := verify.Grid{GroupSize: [3]uint32{wave}, LDSBytes: 4 * wave}
		got := kerneltest.Run[uint32](t, s, kerneltest.Finish(t, b.Builder), grid, wave,
			verify.Scalar[uint8](7), verify.Bytes(kerneltest.Bytes([]uint32{10, 20, 30})), verify.Scalar[uint32](500))
		wantEach(t, got, func(item uint32) uint32 { return 507 + 10*(1+(wave-1-item)%3) })
	})
}

func TestBuffersCheckTheirBounds(t *testing.T) {
	const inside = 40
	kerneltest.OnEveryTarget(t, func(t *testing.T, s *gcn.Selector) {
		b := newPerItem(s)
		buffer, offset := b.Buffer(b.out, b.I32(4*inside)), b.Mul(b.item, b.I32(4))
		b.BufferStore(buffer, offset, b.Convert(dag.UIntToFP, dag.F32, b.item))
		b.BufferAtomic(dag.AtomicFAdd, buffer, offset, b.Float(dag.F32, 2))
		b.BufferStore(buffer, offset, b.Convert(dag.FPToUInt, dag.I32, b.BufferLoad(dag.F32, buffer, offset)))
		b.BufferStore(buffer, b.Add(offset, b.I32(1)), b.Int(dag.I8, 1))
		b.BufferAtomic(dag.AtomicOr, buffer, offset, b.I32(0x1000))
		old := b.BufferAtomic(dag.AtomicAdd, buffer, offset, b.I32(0x20000))
		b.BufferCompareSwap(buffer, offset, b.Add(old, b.I32(0x20000)), b.Add(old, b.I32(0x30000)))
		high := b.Convert(dag.ZeroExtend, dag.I32, b.BufferLoad(dag.I16, buffer, b.Add(offset, b.I32(2))))
		b.give(b.Add(b.BufferLoad(dag.I32, buffer, offset), high))
		b.check(t, s, func(item uint32) uint32 { return (0x31100 + item + 2 + 3) * bit(item < inside) })
	})
}

func TestTrapStopsTheLaunch(t *testing.T) {
	kerneltest.OnEveryTarget(t, func(t *testing.T, s *gcn.Selector) {
		b := newPerItem(s)
		b.If(b.Compare(dag.SetEQ, b.item, b.Param("bad", dag.I32)), func() {
			b.Trap()
			b.Unreachable()
		})
		b.give(b.item)
		f := kerneltest.Finish(t, b.Builder)
		got := kerneltest.Run[uint32](t, s, f, kerneltest.Items(wave), wave, verify.Scalar[uint32](wave))
		wantEach(t, got, func(item uint32) uint32 { return item })
		if !kerneltest.CanCompile(s) {
			return
		}
		err := kerneltest.Compile(t, s, f).Launch("k", kerneltest.Items(wave),
			verify.Buffer(make([]byte, 4*wave)), verify.Scalar[uint32](40))
		if err == nil || !strings.Contains(err.Error(), "trap") {
			t.Errorf("got %v, want a trap", err)
		}
	})
}

func TestOperationsAcrossLanes(t *testing.T) {
	kerneltest.OnEveryTarget(t, func(t *testing.T, s *gcn.Selector) {
		lanes := uint32(s.WaveSize())
		sum := func(item, step uint32) (sum uint32) {
			for other := item/lanes*lanes + step - 1; other < item/lanes*lanes+lanes; other += step {
				sum += other * other
			}
			return sum
		}
		square := func(b perItem) kernel.Value { return b.Mul(b.item, b.item) }
		for name, c := range map[string]struct {
			build func(b perItem)
			want  func(item uint32) uint32
		}{
			"shuffle": {func(b perItem) {
				long := b.Op(dag.Shl, b.Convert(dag.ZeroExtend, dag.I64, b.item), b.I32(30))
				got := b.Shuffle(long, b.Mul(b.LaneID(), b.I32(37)))
				b.give(b.Convert(dag.Truncate, dag.I32, b.Op(dag.Srl, got, b.I32(30))))
			}, func(item uint32) uint32 { return item/lanes*lanes + item*37%lanes }},
			"ballot": {func(b perItem) {
				b.If(b.has(1), func() { b.give(b.Convert(dag.Truncate, dag.I32, b.Ballot(b.has(2)))) })
			}, func(item uint32) uint32 { return item % 2 * 0x88888888 }},
			"first lane": {func(b perItem) {
				b.If(b.has(4), func() { b.give(b.FirstLane(b.item)) })
			}, func(item uint32) uint32 { return item / 4 % 2 * (item/lanes*lanes + 4) }},
			"full wave": {func(b perItem) {
				b.give(b.Convert(dag.FPToUInt, dag.I32,
					b.Reduce(dag.FAdd, b.Convert(dag.UIntToFP, dag.F32, square(b)))))
			}, func(item uint32) uint32 { return sum(item, 1) }},
			"odd lanes": {func(b perItem) {
				b.If(b.has(1), func() { b.give(b.Reduce(dag.Add, square(b))) })
			}, func(item uint32) uint32 { return item % 2 * sum(item, 2) }},
			"full by chance": {func(b perItem) {
				b.If(b.Compare(dag.SetNE, b.Load(dag.I32, b.Index(b.out, dag.I32, b.item)), b.I32(1)), func() {
					b.give(b.Reduce(dag.Add, square(b)))
				})
			}, func(item uint32) uint32 { return sum(item, 1) }},
		} {
			t.Run(name, func(t *testing.T) {
				b := newPerItem(s)
				c.build(b)
				b.check(t, s, c.want)
			})
		}
	})
}

// Each way to write the dot product of 16 bytes must take four instructions where the chip has one.
func TestDotProductsOfBytes(t *testing.T) {
	const length = 16
	type side func(i int64) kernel.Value
	bytes := dag.Vector(dag.I8, length)
	ways := map[string]func(b perItem, extension dag.Op, p kernel.Value) side{
		"elements": func(b perItem, extension dag.Op, p kernel.Value) side {
			widened := b.Convert(extension, dag.Vector(dag.I32, length), b.Load(bytes, p))
			return func(i int64) kernel.Value { return b.Extract(widened, b.I32(i)) }
		},
		"loads": func(b perItem, extension dag.Op, p kernel.Value) side {
			return func(i int64) kernel.Value {
				return b.Convert(extension, dag.I32, b.Load(dag.I8, b.Offset(p, b.I32(i))))
			}
		},
		"shifts": func(b perItem, extension dag.Op, p kernel.Value) side {
			down := map[dag.Op]dag.Op{dag.SignExtend: dag.Sra, dag.ZeroExtend: dag.Srl}[extension]
			return func(i int64) kernel.Value {
				word := b.Load(dag.I32, b.Offset(p, b.I32(i/4*4)))
				return b.Op(down, b.Op(dag.Shl, word, b.I32(24-i%4*8)), b.I32(24))
			}
		},
		"Dot": nil,
	}
	data := make([]byte, length*(wave+1))
	for i := range data {
		data[i] = byte(i * i * 7 / 3)
	}
	kerneltest.OnEveryTarget(t, func(t *testing.T, s *gcn.Selector) {
		for name, way := range ways {
			for _, extension := range []dag.Op{dag.SignExtend, dag.ZeroExtend} {
				b := newPerItem(s)
				x := b.Index(b.Pointer("data", kernel.Global), bytes, b.item)
				y, sum := b.Offset(x, b.I32(length)), b.item
				if way == nil {
					sum = b.Dot(extension, b.Load(bytes, x), b.Load(bytes, y), sum)
				}
				for i := int64(0); i < length && way != nil; i++ {
					sum = b.Add(sum, b.Mul(way(b, extension, x)(i), way(b, extension, y)(i)))
				}
				b.give(sum)
				f := kerneltest.Finish(t, b.Builder)
				code := kerneltest.Select(t, s, f, nil).String()
				if s.HasFeature("dot7-insts") &&
					(strings.Count(code, "V_DOT4") != 4 || strings.Contains(code, "V_MUL")) {
					t.Errorf("%s: want four dot products in\n%s", name, code)
				}
				got := kerneltest.Run[uint32](t, s, f, kerneltest.Items(wave), wave, verify.Buffer(data))
				wantEach(t, got, func(item uint32) uint32 {
					sum := item
					for i := item * length; i < (item+1)*length; i++ {
						if extension == dag.SignExtend {
							sum += uint32(int8(data[i])) * uint32(int8(data[i+length]))
						} else {
							sum += uint32(data[i]) * uint32(data[i+length])
						}
					}
					return sum
				})
			}
		}
	})
}

func TestDotProductsOfPairs(t *testing.T) {
	kerneltest.OnEveryTarget(t, func(t *testing.T, s *gcn.Selector) {
		b := newPerItem(s)
		short := b.Convert(dag.Truncate, dag.I16, b.Sub(b.item, b.I32(9)))
		x := b.Vector(short, b.Int(dag.I16, -3), b.Int(dag.I16, 5))
		whole := b.Dot(dag.SignExtend, x, x, b.I32(1))
		b.SetFastMath(dag.AllowContract)
		halves := b.Convert(dag.SIntToFP, dag.Vector(dag.F16, 3), x)
		b.give(b.Add(whole, b.Convert(dag.FPToUInt, dag.I32, b.Dot(dag.FPExtend, halves, halves, b.Float(dag.F32, 1)))))
		b.check(t, s, func(item uint32) uint32 { return 2 * ((item-9)*(item-9) + 35) })
	})
}

// The layout is the guide's: a lane has row or column lane mod side, and the run of k that its part gives.
func TestMFMAMultipliesMatrices(t *testing.T) {
	x := func(row, k uint32) uint32 { return (row + 2*k) % 5 }
	y := func(k, column uint32) uint32 { return (3*column + k) % 7 }
	for cpu, inputs := range map[string][]dag.Type{
		"gfx908": {dag.F32, dag.Vector(dag.F16, 4), dag.Vector(dag.I8, 4)},
		"gfx942": {dag.F64, dag.Vector(dag.BF16, 4), dag.Vector(dag.I8, 8)},
	} {
		s := kerneltest.Selector(t, cpu)
		for _, input := range inputs {
			for _, side := range []uint32{16, 32} {
				if input == dag.F64 && side == 32 {
					continue
				}
				run, results := uint32(input.Lanes()), side*side/wave
				var operands []uint32
				var want []uint32
				for lane := range uint32(wave) {
					line, part := lane%side, lane/side
					for k := part * run; k < (part+1)*run; k++ {
						operands = append(operands, x(line, k), y(k, line))
					}
					for i := range results {
						row, sum := i/4*(4*wave/side)+4*part+i%4, uint32(0)
						if input == dag.F64 {
							row = 4*i + part
						}
						for k := range run * wave / side {
							sum += x(row, k) * y(k, line)
						}
						want = append(want, sum)
					}
				}
				got := kerneltest.Run[uint32](t, s, buildMFMA(t, s, input, int(results)), kerneltest.Items(wave),
					len(want),
					verify.Buffer(kerneltest.Bytes(operands)))
				if diff := cmp.Diff(want, got); diff != "" {
					t.Errorf("%s, %s, side %d (-want +got):\n%s", cpu, input, side, diff)
				}
			}
		}
	}
}

func buildMFMA(t *testing.T, s *gcn.Selector, input dag.Type, results int) *dag.Function {
	b := newPerItem(s)
	in := b.Index(b.Pointer("in", kernel.ReadOnly), dag.Vector(dag.I32, 2*input.Lanes()), b.item)
	narrow, sum := dag.Truncate, b.Int(dag.Vector(dag.I32, results), 0)
	if input.IsFloat() {
		narrow, sum = dag.UIntToFP, b.Float(dag.Vector(max(input.Elem(), dag.F32), results), 0)
	}
	operand := func(first int) kernel.Value {
		var elements []kernel.Value
		for i := range input.Lanes() {
			word := b.Load(dag.I32, b.Index(in, dag.I32, b.I32(int64(first+2*i))))
			elements = append(elements, b.Convert(narrow, input.Elem(), word))
		}
		if len(elements) == 1 {
			return elements[0]
		}
		return b.Vector(elements...)
	}
	product := b.Convert(dag.FPToUInt, dag.Vector(dag.I32, results), b.MFMA(operand(0), operand(1), sum))
	b.Store(b.Index(b.out, product.Type(), b.item), product)
	return kerneltest.Finish(t, b.Builder)
}

// An atomic is a loop until the promises make its instruction right, just where it is one for LLVM.
func TestAtomicsAreRightOnAnyMemory(t *testing.T) {
	const fast = kernel.NoFineGrained | kernel.IgnoreDenormals
	for _, c := range []struct {
		cpu      string
		op       dag.Op
		t        dag.Type
		scope    kernel.Scope
		promises dag.MemFlags
		want     string
	}{
		{"gfx900", dag.AtomicOr, dag.I32, kernel.Agent, 0, "CMPSWAP"},
		{"gfx900", dag.AtomicOr, dag.I32, kernel.System, kernel.NoRemote, "OR"},
		{"gfx900", dag.AtomicSub, dag.I32, kernel.System, 0, "ADD"},
		{"gfx90a", dag.AtomicFAdd, dag.F32, kernel.Agent, kernel.NoFineGrained, "CMPSWAP"},
		{"gfx90a", dag.AtomicFAdd, dag.F32, kernel.Agent, fast, "ADD_F32"},
		{"gfx90a", dag.AtomicFAdd, dag.F64, kernel.System, kernel.NoRemote, "CMPSWAP_X2"},
		{"gfx942", dag.AtomicFAdd, dag.F32, kernel.Agent, 0, "ADD_F32"},
		{"gfx942", dag.AtomicUMax, dag.I32, kernel.System, 0, "CMPSWAP"},
		{"gfx1200", dag.AtomicFMax, dag.F32, kernel.System, kernel.NoRemote, "FMAX"},
	} {
		s := kerneltest.Selector(t, c.cpu)
		b := newFixture(s, "k")
		b.SetMemoryPromises(c.promises)
		b.Atomic(c.op, b.out, b.load(c.t), dag.Monotonic, c.scope)
		code := kerneltest.Select(t, s, kerneltest.Finish(t, b.Builder), nil).String()
		found := regexp.MustCompile(`GLOBAL_ATOMIC_(\w+?)(_SADDR)?(_RTN)? `).FindStringSubmatch(code)
		if !slices.Contains(found, c.want) {
			t.Errorf("%+v: got %v", c, found)
		}
	}
}

func TestConditionsThatTurnOutConstant(t *testing.T) {
	s := kerneltest.Selector(t, "gfx1100")
	b := newPerItem(s)
	// Only Finish learns that the variable is still zero.
	b.If(b.Compare(dag.SetEQ, b.Get(b.Var(dag.I32)), b.I32(0)), func() {
		b.If(b.has(1), func() { b.give(b.I32(7)) })
	})
	b.give(b.Mul(b.item, b.I32(3)))
	leave := func() values { b.Return(); return nil }
	b.give(b.IfElse(b.Int(dag.I1, 1), leave, func() values { return values{b.item} })[0])
	b.check(t, s, func(item uint32) uint32 { return 3 * item })
}

// On gfx9 the second load may write the register of the first with no wait between.
func TestFlatAndGlobalLoadsMeet(t *testing.T) {
	s := kerneltest.Selector(t, "gfx90a")
	b := newPerItem(s)
	load := func(p kernel.Value) func() values {
		return func() values { return values{b.Load(dag.I32, b.Index(p, dag.I32, b.item))} }
	}
	flat, global := load(b.Pointer("flat", kernel.Flat)), load(b.Pointer("global", kernel.Global))
	b.give(b.Add(b.IfElse(b.has(1), flat, global)[0], b.IfElse(b.has(2), global, flat)[0]))
	all := func(n uint32) verify.Arg { return verify.Buffer(kerneltest.Bytes(slices.Repeat([]uint32{n}, wave))) }
	b.check(t, s, func(item uint32) uint32 { return []uint32{11, 2, 20, 11}[item%4] }, all(1), all(10))
}

func TestBuffersThatOverlap(t *testing.T) {
	s := kerneltest.Selector(t, "gfx900")
	b := kernel.New(s, "k", kernel.Options{})
	out, in := b.Pointer("out", kernel.Global), b.Pointer("in", kernel.Global)
	b.Store(out, b.I32(5))
	b.Store(in, b.Add(b.Load(dag.I32, b.Index(in, dag.I32, b.I32(1))), b.I32(1)))
	memory := make([]byte, 8)
	program := kerneltest.Compile(t, s, kerneltest.Finish(t, b))
	if err := program.Launch("k", verify.Grid{}, verify.Buffer(memory[4:]), verify.Buffer(memory)); err != nil {
		t.Fatal(err)
	}
	wantEach(t, kerneltest.Values[uint32](memory), func(i uint32) uint32 { return 6 - i })
}

func TestBuiltForAnotherProcessor(t *testing.T) {
	for name, test := range map[string]struct {
		build       func(b perItem)
		other, want string
	}{
		"plain":     {func(b perItem) { b.give(b.item) }, "gfx900", "<nil>"},
		"same wave": {func(b perItem) { b.give(b.Reduce(dag.Add, b.item)) }, "gfx1200", "<nil>"},
		"reduction": {func(b perItem) { b.give(b.Reduce(dag.Add, b.item)) }, "gfx1100-w64", "on +wavefrontsize32"},
		"buffer":    {func(b perItem) { b.Buffer(b.out, b.I32(4)) }, "gfx1030", "on +gfx11-insts"},
		"call":      {func(b perItem) { b.Call("f", nil) }, "gfx1030", "on +architected-flat-scratch"},
	} {
		b := newPerItem(kerneltest.Selector(t, "gfx1100"))
		test.build(b)
		f, other := kerneltest.Finish(t, b.Builder), kerneltest.Selector(t, test.other)
		read, err := dag.Parse("k.dag", []byte(kerneltest.Text(f)), other.Ops())
		if err != nil {
			t.Fatal(err)
		}
		for _, f := range append(read, f) {
			if _, err := other.Select(f); !strings.Contains(fmt.Sprint(err), test.want) {
				t.Errorf("%s: got %v, want %s", name, err, test.want)
			}
		}
	}
}

func TestFunctionsThatDisagreeOnAName(t *testing.T) {
	s := kerneltest.Selector(t, "gfx1100")
	f := kernel.NewFunction(s, "f", 0)
	f.Store(f.GlobalArray("g", dag.I32, 1, nil), f.I32(1))
	declares := kerneltest.Finish(t, f)
	for want, build := range map[string]func(b perItem){
		"it calls @g, which is a variable": func(b perItem) { b.Call("g", nil) },
		"declares @g with another size":    func(b perItem) { b.Store(b.GlobalArray("g", dag.I32, 2, nil), b.item) },
	} {
		b := newPerItem(s)
		build(b)
		if _, err := s.Compile(declares, kerneltest.Finish(t, b.Builder)); !strings.Contains(fmt.Sprint(err), want) {
			t.Errorf("got %v, want %s", err, want)
		}
	}
}
