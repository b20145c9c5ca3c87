package examples

import (
	"math"

	"github.com/gcn-isel/gcn-isel/dag"
	"github.com/gcn-isel/gcn-isel/target/gcn"
	"github.com/gcn-isel/gcn-isel/target/gcn/kernel"
)

// This file has kernels of machine learning, written with variables as one would in C.

var wholeGroups = kernel.Options{GroupSize: [3]uint32{GroupSize}}

// rowKernel is a kernel in which each work-group has one row of n floats.
type rowKernel struct {
	*kernel.Builder
	in, out, n, partial kernel.Value
}

func newRowKernel(s *gcn.Selector, name string) rowKernel {
	b := rowKernel{Builder: kernel.New(s, name, wholeGroups)}
	in, out := b.Pointer("in", kernel.ReadOnly), b.Pointer("out", kernel.Global)
	b.n, b.partial = b.Param("n", dag.I32), b.LocalArray(dag.F32, GroupSize)
	start := b.Mul(b.GroupID(kernel.X), b.n)
	b.in, b.out = b.Index(in, dag.F32, start), b.Index(out, dag.F32, start)
	return b
}

// each visits the work-item's share of the row.
func (b rowKernel) each(visit func(i, x kernel.Value)) {
	b.For(b.ItemID(kernel.X), b.n, b.I32(GroupSize), func(i kernel.Value) {
		visit(i, b.Load(dag.F32, b.Index(b.in, dag.F32, i)))
	})
}

// fold combines a term for each element of the row, and gives every work-item the result.
func (b rowKernel) fold(op dag.Op, start float64, term func(x kernel.Value) kernel.Value) kernel.Value {
	soFar, item := b.Var(dag.F32), b.ItemID(kernel.X)
	b.Set(soFar, b.Float(dag.F32, start))
	b.each(func(_, x kernel.Value) { b.Set(soFar, b.Op(op, b.Get(soFar), term(x))) })

	mine := b.Index(b.partial, dag.F32, item)
	b.Store(mine, b.Get(soFar))
	b.Barrier()
	b.Loop([]kernel.Value{b.I32(GroupSize / 2)}, func(half []kernel.Value) ([]kernel.Value, kernel.Value) {
		b.If(b.Compare(dag.SetULT, item, half[0]), func() {
			other := b.Load(dag.F32, b.Index(mine, dag.F32, half[0]))
			b.Store(mine, b.Op(op, b.Load(dag.F32, mine), other))
		})
		b.Barrier()
		next := b.Op(dag.Srl, half[0], b.I32(1))
		return []kernel.Value{next}, b.Compare(dag.SetNE, next, b.I32(0))
	})
	result := b.Load(dag.F32, b.partial)
	b.Barrier()
	return result
}

func itself(x kernel.Value) kernel.Value { return x }

// Softmax sets each row of n floats in out to the exponentials of that row of in, over their sum.
func Softmax(s *gcn.Selector) (*dag.Function, error) {
	b := newRowKernel(s, "softmax")
	greatest := b.fold(dag.FMaxNum, math.Inf(-1), itself)
	weight := func(x kernel.Value) kernel.Value { return b.Op(dag.FExp, b.Sub(x, greatest)) }
	sum := b.fold(dag.FAdd, 0, weight)
	b.each(func(i, x kernel.Value) { b.Store(b.Index(b.out, dag.F32, i), b.Op(dag.FDiv, weight(x), sum)) })
	return b.Finish()
}

// Epsilon is what [LayerNorm] adds to a variance.
const Epsilon = 1e-5

// LayerNorm gives each row of n floats the mean 0 and the variance 1, and then scales and shifts each column.
func LayerNorm(s *gcn.Selector) (*dag.Function, error) {
	b := newRowKernel(s, "layer_norm")
	scale, shift := b.Pointer("scale", kernel.ReadOnly), b.Pointer("shift", kernel.ReadOnly)
	b.SetFastMath(dag.AllowContract)
	count := b.Convert(dag.UIntToFP, dag.F32, b.n)
	mean := b.Op(dag.FDiv, b.fold(dag.FAdd, 0, itself), count)
	squares := b.fold(dag.FAdd, 0, func(x kernel.Value) kernel.Value { return b.Mul(b.Sub(x, mean), b.Sub(x, mean)) })
	spread := b.Op(dag.FSqrt, b.Add(b.Op(dag.FDiv, squares, count), b.Float(dag.F32, Epsilon)))
	inverse := b.Op(dag.FDiv, b.Float(dag.F32, 1), spread)
	b.each(func(i, x kernel.Value) {
		column := func(p kernel.Value) kernel.Value { return b.Load(dag.F32, b.Index(p, dag.F32, i)) }
		b.Store(b.Index(b.out, dag.F32, i), b.Add(b.Mul(b.Mul(b.Sub(x, mean), inverse), column(scale)), column(shift)))
	})
	return b.Finish()
}

// ByteProduct multiplies the rows of a with those of b, which have 16 × runs signed bytes each. Work-group
// y has row y of a, and each work-item one of the n rows of b.
func ByteProduct(s *gcn.Selector) (*dag.Function, error) {
	b := kernel.New(s, "byte_product", wholeGroups)
	left, right := b.Pointer("a", kernel.ReadOnly), b.Pointer("b", kernel.ReadOnly)
	out, n, runs := b.Pointer("c", kernel.Global), b.Param("n", dag.I32), b.Param("runs", dag.I32)
	row, column := b.GroupID(kernel.Y), b.GlobalID(kernel.X)
	run := dag.Vector(dag.I8, 16)
	b.If(b.Compare(dag.SetULT, column, n), func() {
		sum := b.Var(dag.I32)
		b.For(b.I32(0), runs, b.I32(1), func(k kernel.Value) {
			x := b.Load(run, b.Index(left, run, b.Add(b.Mul(row, runs), k)))
			y := b.Load(run, b.Index(right, run, b.Add(b.Mul(column, runs), k)))
			for i := range int64(run.Lanes()) {
				widen := func(v kernel.Value) kernel.Value {
					return b.Convert(dag.SignExtend, dag.I32, b.Extract(v, b.I32(i)))
				}
				b.Set(sum, b.Add(b.Get(sum), b.Mul(widen(x), widen(y))))
			}
		})
		b.Store(b.Index(out, dag.I32, b.Add(b.Mul(row, n), column)), b.Get(sum))
	})
	return b.Finish()
}

// TiledProduct sets c to the product of two n × n matrices of floats, through tiles in LDS. n is a
// multiple of Tile, and a work-group is Tile × Tile.
func TiledProduct(s *gcn.Selector) (*dag.Function, error) {
	b := kernel.New(s, "tiled_product", kernel.Options{GroupSize: [3]uint32{Tile, Tile}})
	left, right := b.Pointer("a", kernel.ReadOnly), b.Pointer("b", kernel.ReadOnly)
	out, n := b.Pointer("c", kernel.Global), b.Param("n", dag.I32)
	leftTile, rightTile, side := b.LocalArray(dag.F32, Tile*Tile), b.LocalArray(dag.F32, Tile*Tile), b.I32(Tile)
	at := func(matrix, width, row, column kernel.Value) kernel.Value {
		return b.Index(matrix, dag.F32, b.Add(b.Mul(row, width), column))
	}
	x, y := b.ItemID(kernel.X), b.ItemID(kernel.Y)
	row, column := b.GlobalID(kernel.Y), b.GlobalID(kernel.X)

	sum := b.Var(dag.F32)
	b.For(b.I32(0), n, side, func(start kernel.Value) {
		b.Store(at(leftTile, side, y, x), b.Load(dag.F32, at(left, n, row, b.Add(start, x))))
		b.Store(at(rightTile, side, y, x), b.Load(dag.F32, at(right, n, b.Add(start, y), column)))
		b.Barrier()
		for k := range int64(Tile) { // a Go loop unrolls
			first, second := at(leftTile, side, y, b.I32(k)), at(rightTile, side, b.I32(k), x)
			b.Set(sum, b.Op(dag.FMA, b.Load(dag.F32, first), b.Load(dag.F32, second), b.Get(sum)))
		}
		b.Barrier()
	})
	b.Store(at(out, n, row, column), b.Get(sum))
	return b.Finish()
}

// PrefixSum gives each element of out the sum of the elements of in up to it, within its work-group.
func PrefixSum(s *gcn.Selector) (*dag.Function, error) {
	b := kernel.New(s, "prefix_sum", wholeGroups)
	in, out := b.Pointer("in", kernel.ReadOnly), b.Pointer("out", kernel.Global)
	sums, item, i := b.LocalArray(dag.I32, GroupSize), b.ItemID(kernel.X), b.GlobalID(kernel.X)
	mine := b.Index(sums, dag.I32, item)

	b.Store(mine, b.Load(dag.I32, b.Index(in, dag.I32, i)))
	b.Loop([]kernel.Value{b.I32(1)}, func(distance []kernel.Value) ([]kernel.Value, kernel.Value) {
		b.Barrier()
		before := b.Var(dag.I32)
		b.Set(before, b.I32(0))
		b.If(b.Compare(dag.SetUGE, item, distance[0]), func() {
			b.Set(before, b.Load(dag.I32, b.Index(sums, dag.I32, b.Sub(item, distance[0]))))
		})
		b.Barrier()
		b.Store(mine, b.Add(b.Load(dag.I32, mine), b.Get(before)))
		next := b.Mul(distance[0], b.I32(2))
		return []kernel.Value{next}, b.Compare(dag.SetULT, next, b.I32(GroupSize))
	})
	b.Store(b.Index(out, dag.I32, i), b.Load(dag.I32, mine))
	return b.Finish()
}

// LookUp replaces each of the n bytes of data with the hexadecimal digit for its low four bits.
func LookUp(s *gcn.Selector) (*dag.Function, error) {
	b := kernel.New(s, "look_up", wholeGroups)
	data, n, i := b.Pointer("data", kernel.Global), b.Param("n", dag.I32), b.GlobalID(kernel.X)
	digits := b.ConstantArray("digits", []byte("0123456789abcdef"))
	b.If(b.Compare(dag.SetUGE, i, n), func() { b.Return() })
	mine := b.Index(data, dag.I8, i)
	low := b.And(b.Convert(dag.ZeroExtend, dag.I32, b.Load(dag.I8, mine)), b.I32(15))
	b.Store(mine, b.Load(dag.I8, b.Index(digits, dag.I8, low)))
	return b.Finish()
}
