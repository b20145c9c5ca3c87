package ops

import (
	"math"

	"github.com/gcn-isel/gcn-isel/dag"
)

// BatchSize is the most lanes that a [Batch] holds.
const BatchSize = 64

// Batch holds the operands and the results of one operation in many lanes. Most of a check's time goes
// into operations, and a loop for each step of one takes a fifth of the time of a call for each lane.
type Batch struct {
	Len int
	In  [3][BatchSize]uint64 // each cut to its type
	Out [BatchSize]uint64
	// Carry goes into the operation and comes out of it, as [Op.Carry] does.
	Carry [BatchSize]bool

	reals [3][BatchSize]float64
}

// batchFunc does what an operation's Func does, for a whole batch.
type batchFunc func(o *Op, b *Batch)

// ApplyAll is [Op.Apply] for each lane of a batch.
func (o *Op) ApplyAll(b *Batch) {
	if o.batch != nil && o.Env.Rounding == 0 {
		o.batch(o, b)
	} else {
		o.applyEach(b)
	}
}

func (o *Op) applyEach(b *Batch) {
	for i := range b.Out[:b.Len] {
		o.Carry = b.Carry[i]
		b.Out[i] = o.fn(o, b.In[0][i]&o.inMasks[0], b.In[1][i]&o.inMasks[1], b.In[2][i]&o.inMasks[2]) & o.outMask
		b.Carry[i] = o.Carry
	}
}

// readAll is [Env.Read] for one operand of a batch.
func (o *Op) readAll(b *Batch, operand int) []float64 {
	t, values, bits := o.In[0], b.reals[operand][:b.Len], b.In[operand][:b.Len]
	switch {
	case t == F32 && o.Env.Mode&dag.FlushF32Inputs == 0:
		for i, x := range bits {
			values[i] = float64(math.Float32frombits(uint32(x)))
		}
	case t == F64 && o.Env.Mode&dag.FlushF64F16Inputs == 0:
		for i, x := range bits {
			values[i] = math.Float64frombits(x)
		}
	case t == F16 && o.Env.Mode&dag.FlushF64F16Inputs == 0:
		for i, x := range bits {
			values[i] = halfValue(x)
		}
	default:
		for i, x := range bits {
			values[i] = o.Env.Read(t, x)
		}
	}
	return values
}

// halfValue returns the value of an f16. Its exponent and fraction are those of an f32 that is too small by
// a power of two, even if it is a denormal.
func halfValue(x uint64) float64 {
	const infinity, scale = 0x7c00, 0x1p112
	bits := uint32(x&0x8000<<16 | x&0x7fff<<13 | choose(x&infinity == infinity, 0x7f80_0000, 0))
	return float64(math.Float32frombits(bits)) * scale
}

// writeAll is [Env.Write] for the results of a batch.
func (o *Op) writeAll(b *Batch, values []float64) {
	out := b.Out[:len(values)]
	switch t := o.Out; {
	case t == F32 && o.Env.Mode&dag.FlushF32Outputs == 0:
		for i, v := range values {
			out[i] = choose(v != v, quietNaN32, uint64(math.Float32bits(float32(v))))
		}
	case t == F64 && o.Env.Mode&dag.FlushF64F16Outputs == 0:
		for i, v := range values {
			out[i] = choose(v != v, quietNaN64, math.Float64bits(v))
		}
	case t == F16 && o.Env.Mode&dag.FlushF64F16Outputs == 0:
		for i, v := range values {
			out[i] = roundToHalf(v)
		}
	default:
		for i, v := range values {
			out[i] = o.Env.Write(t, v)
		}
	}
}

// roundToHalf is F16.Round by the processor's own rounding: adding a power of two whose last place is the
// f16's leaves the rounded significand in the low bits of the sum.
func roundToHalf(v float64) uint64 {
	const (
		bias, leastExponent, fraction = 1023, -14, 10
		infinity, quietNaN            = 0x7c00, 0x7e00
	)
	bits := math.Float64bits(v)
	exponent := min(max(bits>>52&2047, bias+leastExponent), bias+16)
	shifter := (exponent + 52 - fraction) << 52
	significand := math.Float64bits(math.Abs(v)+math.Float64frombits(shifter)) - shifter
	magnitude := min((exponent-(bias+leastExponent))<<fraction+significand, infinity)
	return choose(v != v, quietNaN, bits>>63<<15|magnitude)
}

const (
	quietNaN32 = 0x7fc0_0000
	quietNaN64 = 0x7ff8 << 48
)

func addAll(o *Op, b *Batch) {
	x, y := o.readAll(b, 0), o.readAll(b, 1)
	for i := range x {
		x[i] += y[i]
	}
	o.writeAll(b, x)
}

func subtractAll(o *Op, b *Batch) {
	x, y := o.readAll(b, 0), o.readAll(b, 1)
	for i := range x {
		x[i] -= y[i]
	}
	o.writeAll(b, x)
}

func multiplyAll(o *Op, b *Batch) {
	x, y := o.readAll(b, 0), o.readAll(b, 1)
	for i := range x {
		x[i] *= y[i]
	}
	o.writeAll(b, x)
}

func fuseAll(o *Op, b *Batch) {
	x, y, z := o.readAll(b, 0), o.readAll(b, 1), o.readAll(b, 2)
	if o.Out == F64 {
		for i := range x {
			x[i] = math.FMA(x[i], y[i], z[i])
		}
	} else {
		for i := range x {
			x[i] = fusedForNarrow(x[i], y[i], z[i])
		}
	}
	o.writeAll(b, x)
}

// ofReal defines a function of one real number.
func ofReal(f func(float64) float64) definition {
	return def(unary, real1(f)).inRows(realRows(f)).batched(func(o *Op, b *Batch) {
		x := o.readAll(b, 0)
		for i := range x {
			x[i] = f(x[i])
		}
		o.writeAll(b, x)
	})
}

// convertAll is the batch of a conversion. One between floats is only a read and a write.
func convertAll(o *Op, b *Batch) {
	if o.In[0].IsFloat() && o.Out.IsFloat() {
		o.writeAll(b, o.readAll(b, 0))
	} else {
		o.applyEach(b)
	}
}

func andAll(_ *Op, b *Batch) {
	for i := range b.Out[:b.Len] {
		b.Out[i] = b.In[0][i] & b.In[1][i]
	}
}

func orAll(_ *Op, b *Batch) {
	for i := range b.Out[:b.Len] {
		b.Out[i] = b.In[0][i] | b.In[1][i]
	}
}

func compareAll(truth truthTable) batchFunc {
	return func(o *Op, b *Batch) {
		if t := o.In[0]; !t.IsFloat() {
			sign := t.SignBit() * Bit(t.Class == Signed) // flipping it makes the order unsigned
			for i := range b.Len {
				b.Out[i] = holds(truth, b.In[0][i]^sign, b.In[1][i]^sign)
			}
			return
		}
		x, y := o.readAll(b, 0), o.readAll(b, 1)
		for i := range x {
			b.Out[i] = holds(truth, x[i], y[i])
		}
	}
}

func selectAll(_ *Op, b *Batch) {
	for i := range b.Len {
		b.Out[i] = b.In[Bit(b.Carry[i])][i]
	}
}
