package kernel_test

import (
	"fmt"
	"slices"
	"testing"

	"github.com/gcn-isel/gcn-isel/dag"
	"github.com/gcn-isel/gcn-isel/isel"
	"github.com/gcn-isel/gcn-isel/target/gcn"
	"github.com/gcn-isel/gcn-isel/target/gcn/kernel"
	"github.com/gcn-isel/gcn-isel/target/gcn/kernel/internal/kerneltest"
	"github.com/gcn-isel/gcn-isel/target/gcn/verify"
)

// Each type goes through a parameter, memory, an operation that needs expanding, and the phis of a
// divergent if inside a divergent loop.
func TestEveryTypeGoesEverywhere(t *testing.T) {
	types := []dag.Type{dag.I8, dag.I16, dag.I32, dag.I64, dag.F16, dag.BF16, dag.F32, dag.F64,
		dag.Vector(dag.I8, 3), dag.Vector(dag.I16, 2), dag.Vector(dag.I32, 5), dag.Vector(dag.F16, 3),
		dag.Vector(dag.F32, 3), dag.Vector(dag.F64, 2)}
	for _, target := range []string{"gfx700", "gfx90a", "gfx1100"} {
		s := kerneltest.Selector(t, target)
		var kernels []*isel.Function
		for _, typ := range types {
			t.Run(fmt.Sprint(target, "/", typ), func(t *testing.T) {
				b := newFixture(s, typ.String())
				// Lanes must not share an address, or the order of their atomics would decide the result.
				b.item = b.Add(b.item, b.Add(b.Mul(b.ItemID(kernel.Y), b.I32(1<<8)),
					b.Mul(b.ItemID(kernel.Z), b.I32(1<<16))))
				given, loaded := b.Param("given", typ), b.load(typ)
				divide := func(x kernel.Value) kernel.Value {
					if typ.IsFloat() {
						return b.Op(dag.FDiv, x, loaded)
					}
					return b.Op(dag.UDiv, x, b.Or(loaded, b.Int(typ, 1)))
				}
				last := b.Loop(values{given, b.item}, func(c values) (values, kernel.Value) {
					next := b.IfElse(b.below(c[1]), func() values { return values{divide(c[0])} }, func() values {
						return values{b.Add(c[0], loaded)}
					})
					return values{next[0], b.Op(dag.Srl, c[1], b.I32(2))}, b.Compare(dag.SetNE, c[1], b.I32(0))
				})
				b.keep(last[0])
				if typ == dag.I32 || typ == dag.F32 {
					b.Atomic(map[dag.Type]dag.Op{dag.I32: dag.AtomicNand, dag.F32: dag.AtomicFSub}[typ],
						b.Index(b.in, typ, b.item), given, dag.Monotonic, kernel.Agent)
					b.keep(b.CompareSwap(b.Index(b.in, dag.I32, b.item), b.n, b.item, dag.Monotonic, kernel.Agent))
				}
				f, err := b.Finish()
				code := kerneltest.Select(t, s, f, err)
				if report := verify.Function(s, f, code, verify.Options{Runs: 8}); report.Status != verify.OK {
					t.Error(report)
				}
				kernels = append(kernels, code)
			})
		}
		t.Run(target+"/llc", func(t *testing.T) { kerneltest.Assembly(t, s, kernels...) })
	}
}

// Registers have halves on gfx11, so there a pair of elements may lie across two words.
func TestEveryPairOfNarrowElements(t *testing.T) {
	const lanes = 6
	data := make([]uint16, 8*wave)
	for i := range data {
		data[i] = uint16(i*i + 7*i)
	}
	kerneltest.OnEveryTarget(t, func(t *testing.T, s *gcn.Selector) {
		b, vector := newPerItem(s), dag.Vector(dag.I16, 8)
		x, sum := b.Load(vector, b.Index(b.Pointer("in", kernel.Global), vector, b.item)), b.I32(0)
		for i := range int64(lanes * lanes) {
			pair := b.Vector(b.Extract(x, b.I32(i/lanes)), b.Extract(x, b.I32(i%lanes)))
			sum = b.Add(b.Mul(sum, b.I32(31)), b.Convert(dag.Bitcast, dag.I32, pair))
		}
		b.give(sum)
		b.check(t, s, func(item uint32) (sum uint32) {
			for i, own := 0, data[8*item:]; i < lanes*lanes; i++ {
				sum = 31*sum + uint32(own[i/lanes]) + uint32(own[i%lanes])<<16
			}
			return sum
		}, verify.Buffer(kerneltest.Bytes(data)))
	})
}

// No vector of i32 is as wide as these.
func TestVectorsOfFourteenWords(t *testing.T) {
	kerneltest.OnEveryTarget(t, func(t *testing.T, s *gcn.Selector) {
		vector := dag.Vector(dag.I64, 7)
		f := kernel.NewFunction(s, "twice", 0)
		x := f.Param("x", vector)
		twice := kerneltest.Finish(t, f, f.Add(x, x))

		b := newPerItem(s)
		elements := slices.Repeat(values{b.Convert(dag.ZeroExtend, dag.I64, b.item)}, vector.Lanes())
		elements[6] = b.Int(dag.I64, 5<<32)
		doubled := b.Call("twice", []dag.Type{vector}, b.Vector(elements...))[0]
		high := b.Op(dag.Srl, b.Extract(b.FirstLane(doubled), b.I32(6)), b.Int(dag.I64, 32))
		b.give(b.Convert(dag.Truncate, dag.I32, b.Add(high, b.Extract(doubled, b.I32(5)))))
		b.checkCompiled(t, s, func(item uint32) uint32 { return 10 + 2*item }, twice)
	})
}
