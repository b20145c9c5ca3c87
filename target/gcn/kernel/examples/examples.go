// Package examples holds whole kernels that are made with package kernel, to read and to copy.
// testdata has each in OpenCL C, and the tests hold the two against each other.
package examples

import (
	"github.com/gcn-isel/gcn-isel/dag"
	"github.com/gcn-isel/gcn-isel/target/gcn"
	"github.com/gcn-isel/gcn-isel/target/gcn/kernel"
)

// Saxpy sets y[i] = a × x[i] + y[i] for i below n, with one work-item for each element.
func Saxpy(s *gcn.Selector) (*dag.Function, error) {
	b := kernel.New(s, "saxpy", kernel.Options{MaxGroupSize: 256})
	n, a := b.Param("n", dag.I32), b.Param("a", dag.F32)
	x, y := b.Pointer("x", kernel.ReadOnly), b.Pointer("y", kernel.Global)

	i := b.GlobalID(kernel.X)
	b.If(b.Compare(dag.SetULT, i, n), func() {
		xi, yi := b.Index(x, dag.F32, i), b.Index(y, dag.F32, i)
		b.Store(yi, b.Op(dag.FMA, a, b.Load(dag.F32, xi), b.Load(dag.F32, yi)))
	})
	return b.Finish()
}

// GroupSize is the work-group size of [Reduce] and [Histogram].
const GroupSize = 256

// Reduce adds up each work-group's part of the n floats of in, as a tree in LDS, and stores the
// sum at the group's index in out.
func Reduce(s *gcn.Selector) (*dag.Function, error) {
	b := kernel.New(s, "reduce", kernel.Options{GroupSize: [3]uint32{GroupSize}})
	in, out, n := b.Pointer("in", kernel.ReadOnly), b.Pointer("out", kernel.Global), b.Param("n", dag.I32)
	partial := b.LocalArray(dag.F32, GroupSize)

	item, i := b.ItemID(kernel.X), b.GlobalID(kernel.X)
	mine := b.Index(partial, dag.F32, item)
	b.Store(mine, b.IfElse(b.Compare(dag.SetULT, i, n),
		func() []kernel.Value { return []kernel.Value{b.Load(dag.F32, b.Index(in, dag.F32, i))} },
		func() []kernel.Value { return []kernel.Value{b.Float(dag.F32, 0)} })[0])
	for half := int64(GroupSize / 2); half > 0; half /= 2 { // a Go loop unrolls
		b.Barrier()
		b.If(b.Compare(dag.SetULT, item, b.I32(half)), func() {
			other := b.Load(dag.F32, b.Index(mine, dag.F32, b.I32(half)))
			b.Store(mine, b.Add(b.Load(dag.F32, mine), other))
		})
	}
	b.If(b.Compare(dag.SetEQ, item, b.I32(0)), func() {
		b.Store(b.Index(out, dag.F32, b.GroupID(kernel.X)), b.Load(dag.F32, partial))
	})
	return b.Finish()
}

// Histogram counts the n bytes of data into 256 bins of 32 bits. Each work-group counts in LDS,
// and then adds its counts to bins.
func Histogram(s *gcn.Selector) (*dag.Function, error) {
	b := kernel.New(s, "histogram", kernel.Options{GroupSize: [3]uint32{GroupSize}})
	data, bins, n := b.Pointer("data", kernel.ReadOnly), b.Pointer("bins", kernel.Global), b.Param("n", dag.I32)
	counts := b.LocalArray(dag.I32, GroupSize)

	item := b.ItemID(kernel.X)
	mine := b.Index(counts, dag.I32, item)
	b.Store(mine, b.I32(0))
	b.Barrier()
	b.For(b.GlobalID(kernel.X), n, b.Mul(b.GroupCount(kernel.X), b.GroupSize(kernel.X)), func(i kernel.Value) {
		bin := b.Convert(dag.ZeroExtend, dag.I32, b.Load(dag.I8, b.Index(data, dag.I8, i)))
		b.Atomic(dag.AtomicAdd, b.Index(counts, dag.I32, bin), b.I32(1), dag.Monotonic, kernel.WorkGroup)
	})
	b.Barrier()
	b.Atomic(dag.AtomicAdd, b.Index(bins, dag.I32, item), b.Load(dag.I32, mine), dag.Monotonic, kernel.Agent)
	return b.Finish()
}

// RowLength is the distance between the rows that [Sort] sorts.
const RowLength = 64

// Sort gives each work-item a row of signed integers, and sorts its first n, at most RowLength, by
// insertion into a private array.
func Sort(s *gcn.Selector) (*dag.Function, error) {
	b := kernel.New(s, "sort", kernel.Options{MaxGroupSize: 256})
	rows, n := b.Pointer("rows", kernel.Global), b.Param("n", dag.I32)
	sorted := b.PrivateArray(dag.I32, RowLength)
	at := func(i kernel.Value) kernel.Value { return b.Index(sorted, dag.I32, i) }

	zero, one := b.I32(0), b.I32(1)
	row := b.Index(rows, dag.I32, b.Mul(b.GlobalID(kernel.X), b.I32(RowLength)))
	n = b.Op(dag.UMin, n, b.I32(RowLength))
	b.For(zero, n, one, func(i kernel.Value) {
		key := b.Load(dag.I32, b.Index(row, dag.I32, i))
		// Lanes find their places after different numbers of rounds.
		place := b.Loop([]kernel.Value{i}, func(carried []kernel.Value) ([]kernel.Value, kernel.Value) {
			j := carried[0]
			before := b.Load(dag.I32, at(b.Sub(b.Op(dag.UMax, j, one), one)))
			b.Store(at(j), before)
			moved := b.And(b.Compare(dag.SetNE, j, zero), b.Compare(dag.SetGT, before, key))
			return []kernel.Value{b.Sub(j, b.Convert(dag.ZeroExtend, dag.I32, moved))}, moved
		})
		b.Store(at(place[0]), key)
	})
	b.For(zero, n, one, func(i kernel.Value) {
		b.Store(b.Index(row, dag.I32, i), b.Load(dag.I32, at(i)))
	})
	return b.Finish()
}

// Tile is the side of the matrices that WMMA multiplies.
const Tile = 16

// TileProduct sets the row-major 16 × 16 floats of d to the product of a and b, in a launch of one
// wave. a has 16 rows and b has 16 columns, each of k halves in a row; k is a multiple of 16.
// It needs gfx11 or gfx12.
func TileProduct(s *gcn.Selector) (*dag.Function, error) {
	b := kernel.New(s, "tile_product", kernel.Options{GroupSize: [3]uint32{uint32(s.WaveSize())}})
	left, right := b.Pointer("a", kernel.ReadOnly), b.Pointer("b", kernel.ReadOnly)
	d, k := b.Pointer("d", kernel.Global), b.Param("k", dag.I32)

	inputs, results := b.WMMALanes()
	fragment := dag.Vector(dag.F16, inputs)
	lane := b.ItemID(kernel.X)
	line, part := b.Op(dag.URem, lane, b.I32(Tile)), b.Op(dag.UDiv, lane, b.I32(Tile))

	// On gfx11 a lane has a whole line of each input, and the parts of the wave take turns at the
	// rows of the result. On gfx12 each part has a run of every line, and a run of rows.
	start, firstRow, rowStep := b.Mul(line, k), part, s.WaveSize()/Tile
	if inputs < Tile {
		start = b.Add(start, b.Mul(part, b.I32(int64(inputs))))
		firstRow, rowStep = b.Mul(b.And(part, b.I32(1)), b.I32(Tile/2)), 1
		firstRow = b.Add(firstRow, b.Mul(b.Op(dag.Srl, part, b.I32(1)), b.I32(int64(results))))
	}
	left, right = b.Index(left, dag.F16, start), b.Index(right, dag.F16, start)

	sum := b.While([]kernel.Value{b.I32(0), b.Float(dag.Vector(dag.F32, results), 0)},
		func(carried []kernel.Value) kernel.Value { return b.Compare(dag.SetULT, carried[0], k) },
		func(carried []kernel.Value) []kernel.Value {
			i, sum := carried[0], carried[1]
			x, y := b.Load(fragment, b.Index(left, dag.F16, i)), b.Load(fragment, b.Index(right, dag.F16, i))
			return []kernel.Value{b.Add(i, b.I32(Tile)), b.WMMA(x, y, sum)}
		})[1]

	first := b.Index(d, dag.F32, b.Add(b.Mul(firstRow, b.I32(Tile)), line))
	for i := range results {
		b.Store(b.Index(first, dag.F32, b.I32(int64(i*rowStep*Tile))), b.Extract(sum, b.I32(int64(i))))
	}
	return b.Finish()
}
