package examples_test

import (
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/x448/float16"

	"github.com/gcn-isel/gcn-isel/dag"
	"github.com/gcn-isel/gcn-isel/target/gcn"
	"github.com/gcn-isel/gcn-isel/target/gcn/kernel/examples"
	"github.com/gcn-isel/gcn-isel/target/gcn/kernel/internal/kerneltest"
	"github.com/gcn-isel/gcn-isel/target/gcn/verify"
)

type example struct {
	name  string
	build func(*gcn.Selector) (*dag.Function, error)
	// check launches the kernel, and compares its results with the host's.
	check func(t *testing.T, launch launcher, waveSize uint32)
}

type launcher func(groups, groupSize uint32, args ...verify.Arg)

func examplesFor(s *gcn.Selector) []example {
	all := []example{
		{"saxpy", examples.Saxpy, checkSaxpy}, {"reduce", examples.Reduce, checkReduce},
		{"histogram", examples.Histogram, checkHistogram}, {"sort", examples.Sort, checkSort},
	}
	if s.HasFeature("gfx11-insts") {
		all = append(all, example{"tile_product", examples.TileProduct, checkTileProduct})
	}
	return all
}

func TestKernelsGiveTheHostsValues(t *testing.T) {
	kerneltest.OnEveryTarget(t, func(t *testing.T, s *gcn.Selector) {
		for _, e := range examplesFor(s) {
			t.Run(e.name, func(t *testing.T) {
				f, err := e.build(s)
				code := kerneltest.Select(t, s, f, err)
				if report := verify.Function(s, f, code, verify.Options{Runs: 10}); report.Status != verify.OK {
					t.Errorf("verify: %v", report)
				}
				e.check(t, func(groups, groupSize uint32, args ...verify.Arg) {
					grid := verify.Grid{Groups: [3]uint32{groups}, GroupSize: [3]uint32{groupSize}}
					if err := verify.Launch(s, code, grid, args...); err != nil {
						t.Fatal(err)
					}
				}, uint32(s.WaveSize()))
			})
		}
	})
}

// smallIntegers returns numbers whose sums and products are exact in any order.
func smallIntegers[T int32 | float32](n int) []T {
	random, values := rand.New(rand.NewPCG(uint64(n), 1)), make([]T, n)
	for i := range values {
		values[i] = T(random.IntN(41) - 20)
	}
	return values
}

func expect[T any](t *testing.T, data []byte, want []T) {
	t.Helper()
	if diff := cmp.Diff(want, kerneltest.Values[T](data)); diff != "" {
		t.Errorf("(-host +kernel):\n%s", diff)
	}
}

func checkSaxpy(t *testing.T, launch launcher, _ uint32) {
	const n, a = 250, 2.5
	x, want := smallIntegers[float32](n), smallIntegers[float32](n+7)
	y := kerneltest.Bytes(want)
	for i := range n {
		want[i] += a * x[i]
	}
	launch(3, 100, verify.Scalar[int32](n), verify.Scalar[float32](a), verify.Buffer(kerneltest.Bytes(x)),
		verify.Buffer(y))
	expect(t, y, want)
}

func checkReduce(t *testing.T, launch launcher, _ uint32) {
	const groups, n = 3, 600
	in, want, out := smallIntegers[float32](groups*examples.GroupSize), make([]float32, groups), make([]byte, 4*groups)
	for i, x := range in[:n] {
		want[i/examples.GroupSize] += x
	}
	launch(groups, examples.GroupSize, verify.Buffer(kerneltest.Bytes(in)), verify.Buffer(out), verify.Scalar[int32](n))
	expect(t, out, want)
}

func checkHistogram(t *testing.T, launch launcher, _ uint32) {
	const n = 1300
	data, want := make([]byte, n+9), smallIntegers[int32](256)
	bins := kerneltest.Bytes(want)
	for i := range data {
		if data[i] = byte(i * i / 3); i < n {
			want[data[i]]++
		}
	}
	launch(2, examples.GroupSize, verify.Buffer(data), verify.Buffer(bins), verify.Scalar[int32](n))
	expect(t, bins, want)
}

func checkSort(t *testing.T, launch launcher, _ uint32) {
	const groups, size, n = 2, 40, 13
	want := smallIntegers[int32](groups * size * examples.RowLength)
	rows := kerneltest.Bytes(want)
	for row := range slices.Chunk(want, examples.RowLength) {
		slices.Sort(row[:n])
	}
	launch(groups, size, verify.Buffer(rows), verify.Scalar[int32](n))
	expect(t, rows, want)
}

func checkTileProduct(t *testing.T, launch launcher, waveSize uint32) {
	const side, k = examples.Tile, 48
	inputs, want, d := smallIntegers[float32](2*side*k), make([]float32, side*side), make([]byte, 4*side*side)
	var halves []uint16
	for _, x := range inputs {
		halves = append(halves, float16.Fromfloat32(x).Bits())
	}
	for i := range side * side * k {
		row, column, step := i/k/side, i/k%side, i%k
		want[row*side+column] += inputs[row*k+step] * inputs[(side+column)*k+step]
	}
	launch(1, waveSize, verify.Buffer(kerneltest.Bytes(halves[:side*k])),
		verify.Buffer(kerneltest.Bytes(halves[side*k:])), verify.Buffer(d), verify.Scalar[int32](k))
	expect(t, d, want)
}
