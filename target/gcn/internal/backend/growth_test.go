package backend_test

import (
	"fmt"
	"testing"

	"github.com/gcn-isel/gcn-isel/dag"
	"github.com/gcn-isel/gcn-isel/target/gcn"
	"github.com/gcn-isel/gcn-isel/target/gcn/kernel"
)

// shape builds a kernel that is large in one way, from an array and a value that differs between lanes.
type shape func(b *kernel.Builder, data, x kernel.Value, size int) kernel.Value

func mix(b *kernel.Builder, x kernel.Value, n int) kernel.Value {
	return b.Op(dag.Xor, b.Mul(x, x), b.I32(int64(n)))
}

func longBlock(b *kernel.Builder, data, x kernel.Value, size int) kernel.Value {
	for i := range size {
		x = b.Add(mix(b, x, i), b.Load(dag.I32, b.Index(data, dag.I32, x)))
	}
	return x
}

func manyBlocks(b *kernel.Builder, data, x kernel.Value, size int) kernel.Value {
	for i := range size {
		arm := func(n int) func() []kernel.Value {
			return func() []kernel.Value {
				b.Store(b.Index(data, dag.I32, x), x)
				return []kernel.Value{mix(b, x, n)}
			}
		}
		x = b.IfElse(b.Compare(dag.SetULT, x, b.I32(int64(i+1))), arm(i), arm(-i))[0]
	}
	return x
}

func deepLoops(b *kernel.Builder, data, x kernel.Value, size int) kernel.Value {
	if size == 0 {
		return mix(b, x, 1)
	}
	return b.While([]kernel.Value{x},
		func(carried []kernel.Value) kernel.Value { return b.Compare(dag.SetNE, carried[0], b.I32(int64(size))) },
		func(carried []kernel.Value) []kernel.Value {
			return []kernel.Value{b.Add(carried[0], deepLoops(b, data, carried[0], size-1))}
		})[0]
}

func manyLiveValues(b *kernel.Builder, data, x kernel.Value, size int) kernel.Value {
	values := make([]kernel.Value, size)
	for i := range values {
		x = mix(b, x, i)
		values[i] = x
	}
	for _, value := range values {
		x = b.Op(dag.Xor, b.Mul(x, x), value)
	}
	return x
}

// BenchmarkGrowth compiles kernels of two sizes. The time for each part should not grow with the size.
func BenchmarkGrowth(b *testing.B) {
	selector, err := gcn.NewSelector(gcn.Config{CPU: "gfx1100"})
	if err != nil {
		b.Fatal(err)
	}
	for _, test := range []struct {
		name  string
		build shape
		small int
	}{
		{"nodes", longBlock, 2000},
		{"blocks", manyBlocks, 500},
		{"depth", deepLoops, 50},
		{"live", manyLiveValues, 1000},
	} {
		for _, size := range []int{test.small, 10 * test.small} {
			b.Run(fmt.Sprintf("%s/%d", test.name, size), func(b *testing.B) {
				builder := kernel.New(selector, "large", kernel.Options{})
				data := builder.Pointer("data", kernel.Global)
				builder.Store(data, test.build(builder, data, builder.GlobalID(kernel.X), size))
				f, err := builder.Finish()
				for err == nil && b.Loop() {
					_, err = selector.Compile(f)
				}
				if err != nil {
					b.Fatal(err)
				}
				b.ReportMetric(float64(b.Elapsed().Nanoseconds())/float64(b.N*size), "ns/part")
			})
		}
	}
}
