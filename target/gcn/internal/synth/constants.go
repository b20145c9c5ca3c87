package synth

import (
	"math"

	"github.com/x448/float16"

	"github.com/gcn-isel/gcn-isel/dag"
)

// number returns the constant with the given bits.
func number(t dag.Type, bits int64) value {
	spare := max(64-t.Bits(), 0)
	if t.IsFloat() {
		return leaf(dag.ConstantFP, t, int64(uint64(bits<<spare)>>spare))
	}
	return leaf(dag.Constant, t, bits<<spare>>spare)
}

func word(n int64) value { return number(dag.I32, n) }

// immediate returns a constant that an instruction holds in a field.
func immediate(t dag.Type, bits int64) value {
	v := number(t, bits)
	if v.leaf = dag.TargetConstant; t.IsFloat() {
		v.leaf = dag.TargetConstantFP
	}
	return v
}

// constant returns a constant of any type, most often one at the edge of some encoding.
func (w *writer) constant(t dag.Type) value {
	if t.Bits() == 0 {
		panic(deadEnd{})
	}
	if t.IsVector() {
		part, splat := w.constant(t.Elem()), w.chance(60)
		return w.vector(t, func(int) value {
			if splat {
				return part
			}
			return w.constant(t.Elem())
		})
	}
	if t.IsFloat() && w.chance(80) {
		return number(t, w.floatBits(t))
	}
	w.last = w.integerBits(t.Bits())
	return number(t, w.last)
}

func (w *writer) integerBits(width int) int64 {
	bit := w.IntN(min(width, 64))
	switch w.IntN(12) {
	case 0, 1:
		return pick[int64](w, 0, 0, 1, -1, 2, 3, 4, 5, 8, 16, 24)
	case 2, 3:
		return int64(bit)
	case 4:
		return pick[int64](w, -65, -64, -17, -16, 15, 31, 32, 33, 63, 64, 65)
	case 5:
		return 1 << bit
	case 6:
		return 1<<bit - 1
	case 7:
		return (1<<w.IntN(width) - 1) << pick(w, bit, int(w.last&31))
	case 8:
		return pick(w, ^w.last, ^w.last, -w.last, w.last, int64(width)-w.last)
	case 9:
		return pick[int64](w, 0xff, 0xffff, 0x7fff, 0x8000, 0xffff0000, 0xffffff,
			1<<31, 1<<31-1, 1<<32-1, 1<<32, -1<<31)
	case 10:
		return w.floatBits(pick(w, dag.F16, dag.F32, dag.F64))
	}
	return int64(w.Uint64())
}

func (w *writer) floatBits(t dag.Type) int64 {
	x := pick(w, 0, 0, 0.5, 1, 1, 2, 4, 8, 0.25, 3, 1/(2*math.Pi), 1e-6, 1e-40, 1e-310, math.Inf(1), math.NaN())
	if w.chance(35) {
		x = -x
	}
	switch t {
	case dag.F16:
		return int64(float16.Fromfloat32(float32(x)).Bits())
	case dag.BF16:
		return int64(math.Float32bits(float32(x)) >> 16)
	case dag.F32:
		return int64(math.Float32bits(float32(x)))
	}
	return int64(math.Float64bits(x))
}

// offset returns a constant to add to an address: a small one, or one at the edge of a field.
func (w *writer) offset() int64 {
	if w.chance(25) {
		return pick[int64](w, 4, 8, 16, 48, 1, 2, 3, -4, -16)
	}
	limit := int64(1) << pick(w, 10, 10, 11, 11, 12, 12, 12, 13, 16, 16, 20, 23, 24, 31, 32)
	if w.chance(20) {
		limit = -limit
	}
	return limit + pick[int64](w, 0, 0, 0, -1, -1, -4, -8, 4, 1)
}
