package ops

import (
	"math"

	"github.com/gcn-isel/gcn-isel/dag"
)

// This file has the commonest operations once more, as single loops over whole registers. They skip the
// steps of a [Batch], and take a third of its time.

// Words is a value of one or two words in every lane.
type Words struct{ Low, High *[BatchSize]uint32 }

// Rows is where the operands and the result of an operation lie. The result may overwrite an operand.
type Rows struct {
	In    [3]Words
	Out   Words
	Carry uint64 // a bit for each lane
}

// rowFunc computes some lanes. It returns those whose result is a NaN, or for a compare is true.
type rowFunc func(r *Rows, lanes []uint8) (flagged uint64)

// rowFuncs has an operation's rowFunc for each type of operand that has one.
type rowFuncs map[Type]rowFunc

// HasRows reports whether [Op.ApplyRows] knows the operation.
func (o *Op) HasRows() bool { return o.rows != nil && !o.Clamp }

// CanApplyRows reports whether the current mode leaves the operation as plain as [Op.ApplyRows] needs it.
func (o *Op) CanApplyRows() bool {
	flushing := dag.FlushF32Inputs | dag.FlushF32Outputs
	if o.In[0] == F64 {
		flushing = dag.FlushF64F16Inputs | dag.FlushF64F16Outputs
	}
	return !o.In[0].IsFloat() || o.Env.Mode&flushing == 0 && o.Env.Rounding == 0
}

// ApplyRows is [Op.Apply] for some lanes. It returns those whose result is a NaN, or for a compare is true.
func (o *Op) ApplyRows(r *Rows, lanes []uint8) (flagged uint64) { return o.rows(r, lanes) }

func (w Words) word(lane uint8) uint32    { return w.Low[lane%BatchSize] }
func (w Words) single(lane uint8) float32 { return math.Float32frombits(w.word(lane)) }

func (w Words) double(lane uint8) float64 {
	return math.Float64frombits(uint64(w.High[lane%BatchSize])<<32 | uint64(w.word(lane)))
}

// setSingle writes a result, and returns its lane's bit if it is a NaN.
func (w Words) setSingle(lane uint8, x float32) uint64 {
	w.Low[lane%BatchSize] = uint32(choose(x != x, quietNaN32, uint64(math.Float32bits(x))))
	return Bit(x != x) << (lane % BatchSize)
}

func (w Words) setDouble(lane uint8, x float64) uint64 {
	bits := choose(x != x, quietNaN64, math.Float64bits(x))
	w.Low[lane%BatchSize], w.High[lane%BatchSize] = uint32(bits), uint32(bits>>32)
	return Bit(x != x) << (lane % BatchSize)
}

func (w Words) setTruth(lane uint8, holds bool) uint64 {
	w.Low[lane%BatchSize] = uint32(Bit(holds))
	return Bit(holds) << (lane % BatchSize)
}

var (
	addRows      = rowFuncs{F32: addSingles, F64: addDoubles}
	subtractRows = rowFuncs{F32: subtractSingles}
	multiplyRows = rowFuncs{F32: multiplySingles, F64: multiplyDoubles}
	fuseRows     = rowFuncs{F32: fuseSingles, F64: fuseDoubles}
	selectRows   = rowFuncs{U32: selectWords}
	andRows      = rowFuncs{U32: andWords}
	orRows       = rowFuncs{U32: orWords}
	xorRows      = rowFuncs{U32: xorWords}
)

func addSingles(r *Rows, lanes []uint8) (nans uint64) {
	a, b, out := r.In[0], r.In[1], r.Out
	for _, lane := range lanes {
		nans |= out.setSingle(lane, a.single(lane)+b.single(lane))
	}
	return nans
}

func subtractSingles(r *Rows, lanes []uint8) (nans uint64) {
	a, b, out := r.In[0], r.In[1], r.Out
	for _, lane := range lanes {
		nans |= out.setSingle(lane, a.single(lane)-b.single(lane))
	}
	return nans
}

// multiplySingles multiplies doubles, which is exact, as hosts are slow with denormals.
func multiplySingles(r *Rows, lanes []uint8) (nans uint64) {
	a, b, out := r.In[0], r.In[1], r.Out
	for _, lane := range lanes {
		nans |= out.setSingle(lane, float32(float64(a.single(lane))*float64(b.single(lane))))
	}
	return nans
}

func fuseSingles(r *Rows, lanes []uint8) (nans uint64) {
	a, b, c, out := r.In[0], r.In[1], r.In[2], r.Out
	for _, lane := range lanes {
		x, y, z := float64(a.single(lane)), float64(b.single(lane)), float64(c.single(lane))
		sum := float64(x*y) + z
		if mayBeHalfway(sum) {
			sum = fusedForNarrow(x, y, z)
		}
		nans |= out.setSingle(lane, float32(sum))
	}
	return nans
}

// mayBeHalfway reports whether x may lie just between two f32s. Only then can rounding it again go wrong.
func mayBeHalfway(x float64) bool {
	const dropped, half, leastNormal = 1<<29 - 1, 1 << 28, (1023 - 126) << 53
	bits := math.Float64bits(x)
	return bits&dropped == half || bits<<1-1 < leastNormal
}

func addDoubles(r *Rows, lanes []uint8) (nans uint64) {
	a, b, out := r.In[0], r.In[1], r.Out
	for _, lane := range lanes {
		nans |= out.setDouble(lane, a.double(lane)+b.double(lane))
	}
	return nans
}

func multiplyDoubles(r *Rows, lanes []uint8) (nans uint64) {
	a, b, out := r.In[0], r.In[1], r.Out
	for _, lane := range lanes {
		nans |= out.setDouble(lane, a.double(lane)*b.double(lane))
	}
	return nans
}

func fuseDoubles(r *Rows, lanes []uint8) (nans uint64) {
	a, b, c, out := r.In[0], r.In[1], r.In[2], r.Out
	for _, lane := range lanes {
		nans |= out.setDouble(lane, math.FMA(a.double(lane), b.double(lane), c.double(lane)))
	}
	return nans
}

func selectWords(r *Rows, lanes []uint8) uint64 {
	a, b, out, carry := r.In[0], r.In[1], r.Out, r.Carry
	for _, lane := range lanes {
		chosen := choose(carry>>(lane%BatchSize)&1 != 0, uint64(b.word(lane)), uint64(a.word(lane)))
		out.Low[lane%BatchSize] = uint32(chosen)
	}
	return 0
}

func andWords(r *Rows, lanes []uint8) uint64 {
	a, b, out := r.In[0], r.In[1], r.Out
	for _, lane := range lanes {
		out.Low[lane%BatchSize] = a.word(lane) & b.word(lane)
	}
	return 0
}

func orWords(r *Rows, lanes []uint8) uint64 {
	a, b, out := r.In[0], r.In[1], r.Out
	for _, lane := range lanes {
		out.Low[lane%BatchSize] = a.word(lane) | b.word(lane)
	}
	return 0
}

func xorWords(r *Rows, lanes []uint8) uint64 {
	a, b, out := r.In[0], r.In[1], r.Out
	for _, lane := range lanes {
		out.Low[lane%BatchSize] = a.word(lane) ^ b.word(lane)
	}
	return 0
}

func compareRows(condition int) rowFuncs {
	words := func(sign uint32) rowFunc { // flipping the sign makes a signed order the unsigned one
		return func(r *Rows, lanes []uint8) (held uint64) {
			a, b, out := r.In[0], r.In[1], r.Out
			for _, lane := range lanes {
				held |= out.setTruth(lane, condition&outcome(uint64(a.word(lane)^sign), uint64(b.word(lane)^sign)) != 0)
			}
			return held
		}
	}
	singles := func(r *Rows, lanes []uint8) (held uint64) {
		a, b, out := r.In[0], r.In[1], r.Out
		for _, lane := range lanes {
			held |= out.setTruth(lane, condition&outcome(float64(a.single(lane)), float64(b.single(lane))) != 0)
		}
		return held
	}
	doubles := func(r *Rows, lanes []uint8) (held uint64) {
		a, b, out := r.In[0], r.In[1], r.Out
		for _, lane := range lanes {
			held |= out.setTruth(lane, condition&outcome(a.double(lane), b.double(lane)) != 0)
		}
		return held
	}
	return rowFuncs{U32: words(0), I32: words(1 << 31), F32: singles, F64: doubles}
}
