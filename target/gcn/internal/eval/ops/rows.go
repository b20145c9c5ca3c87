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
	return o.Env.Mode&o.flushing == 0 && (o.flushing == 0 || o.Env.Rounding == 0)
}

// flushing returns the modes that flush a type's denormals.
func (t Type) flushing() dag.Mode {
	switch {
	case t == F32 || t == BF16:
		return dag.FlushF32Inputs | dag.FlushF32Outputs
	case t.IsFloat():
		return dag.FlushF64F16Inputs | dag.FlushF64F16Outputs
	}
	return 0
}

// ApplyRows is [Op.Apply] for some lanes. It returns those whose result is a NaN, or for a compare is true.
func (o *Op) ApplyRows(r *Rows, lanes []uint8) (flagged uint64) { return o.rows(r, lanes) }

// checked returns w. Looking at its rows once spares a loop the test for nil in each lane.
func (w Words) checked() Words {
	_, _ = w.Low[0], w.High[0]
	return w
}

func (w Words) word(lane uint8) uint32    { return w.Low[lane%BatchSize] }
func (w Words) single(lane uint8) float32 { return math.Float32frombits(w.word(lane)) }

func (w Words) double(lane uint8) float64 {
	return math.Float64frombits(uint64(w.High[lane%BatchSize])<<32 | uint64(w.word(lane)))
}

// setSingle writes a result, and adds its lane to some NaNs if it is one.
func (w Words) setSingle(lane uint8, x float32, nans uint64) uint64 {
	if w.Low[lane%BatchSize] = math.Float32bits(x); x != x {
		w.Low[lane%BatchSize] = quietNaN32
		nans |= 1 << (lane % BatchSize)
	}
	return nans
}

func (w Words) setDouble(lane uint8, x float64, nans uint64) uint64 {
	bits := math.Float64bits(x)
	if w.Low[lane%BatchSize], w.High[lane%BatchSize] = uint32(bits), uint32(bits>>32); x != x {
		w.Low[lane%BatchSize], w.High[lane%BatchSize] = 0, quietNaN64>>32
		nans |= 1 << (lane % BatchSize)
	}
	return nans
}

func (w Words) setTruth(lane uint8, bit uint64) uint64 {
	w.Low[lane%BatchSize] = uint32(bit)
	return bit << (lane % BatchSize)
}

var (
	addRows      = rowFuncs{F32: addSingles, F64: addDoubles}
	subtractRows = rowFuncs{F32: subtractSingles}
	multiplyRows = rowFuncs{F32: multiplySingles, F64: multiplyDoubles}
	fuseRows     = rowFuncs{F32: fuseSingles, F64: fuseDoubles}
	scaleRows    = rowFuncs{F32: scaleSingles, F64: scaleDoubles}
	classRows    = rowFuncs{F32: classifySingles, F64: classifyDoubles}
)

func addSingles(r *Rows, lanes []uint8) (nans uint64) {
	a, b, out := r.In[0].checked(), r.In[1].checked(), r.Out.checked()
	for _, lane := range lanes {
		nans = out.setSingle(lane, a.single(lane)+b.single(lane), nans)
	}
	return nans
}

func subtractSingles(r *Rows, lanes []uint8) (nans uint64) {
	a, b, out := r.In[0].checked(), r.In[1].checked(), r.Out.checked()
	for _, lane := range lanes {
		nans = out.setSingle(lane, a.single(lane)-b.single(lane), nans)
	}
	return nans
}

// multiplySingles multiplies doubles, which is exact, as hosts are slow with denormals.
func multiplySingles(r *Rows, lanes []uint8) (nans uint64) {
	a, b, out := r.In[0].checked(), r.In[1].checked(), r.Out.checked()
	for _, lane := range lanes {
		nans = out.setSingle(lane, float32(float64(a.single(lane))*float64(b.single(lane))), nans)
	}
	return nans
}

func fuseSingles(r *Rows, lanes []uint8) (nans uint64) {
	a, b, c, out := r.In[0].checked(), r.In[1].checked(), r.In[2].checked(), r.Out.checked()
	for _, lane := range lanes {
		x, y, z := float64(a.single(lane)), float64(b.single(lane)), float64(c.single(lane))
		sum := float64(x*y) + z
		if mayBeHalfway(sum) {
			sum = fusedForNarrow(x, y, z)
		}
		nans = out.setSingle(lane, float32(sum), nans)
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
	a, b, out := r.In[0].checked(), r.In[1].checked(), r.Out.checked()
	for _, lane := range lanes {
		nans = out.setDouble(lane, a.double(lane)+b.double(lane), nans)
	}
	return nans
}

func multiplyDoubles(r *Rows, lanes []uint8) (nans uint64) {
	a, b, out := r.In[0].checked(), r.In[1].checked(), r.Out.checked()
	for _, lane := range lanes {
		nans = out.setDouble(lane, a.double(lane)*b.double(lane), nans)
	}
	return nans
}

func fuseDoubles(r *Rows, lanes []uint8) (nans uint64) {
	a, b, c, out := r.In[0].checked(), r.In[1].checked(), r.In[2].checked(), r.Out.checked()
	for _, lane := range lanes {
		nans = out.setDouble(lane, math.FMA(a.double(lane), b.double(lane), c.double(lane)), nans)
	}
	return nans
}

func scaleSingles(r *Rows, lanes []uint8) (nans uint64) {
	a, n, out := r.In[0].checked(), r.In[1].checked(), r.Out.checked()
	for _, lane := range lanes {
		const most = 1000 // any more takes every f32 to zero or to infinity just the same
		exponent := max(min(int(int32(n.word(lane))), most), -most)
		nans = out.setSingle(lane, float32(float64(a.single(lane))*powerOfTwo(exponent)), nans)
	}
	return nans
}

func scaleDoubles(r *Rows, lanes []uint8) (nans uint64) {
	a, n, out := r.In[0].checked(), r.In[1].checked(), r.Out.checked()
	for _, lane := range lanes {
		nans = out.setDouble(lane, scaled(a.double(lane), int64(int32(n.word(lane)))), nans)
	}
	return nans
}

func classifySingles(r *Rows, lanes []uint8) (held uint64) {
	a, kinds, out := r.In[0].checked(), r.In[1].checked(), r.Out.checked()
	for _, lane := range lanes {
		class := classOf(uint64(a.word(lane)), 1<<31, 1<<23)
		held |= out.setTruth(lane, Bit(FloatClass(kinds.word(lane))&class != 0))
	}
	return held
}

func classifyDoubles(r *Rows, lanes []uint8) (held uint64) {
	a, kinds, out := r.In[0].checked(), r.In[1].checked(), r.Out.checked()
	for _, lane := range lanes {
		class := classOf(math.Float64bits(a.double(lane)), 1<<63, 1<<52)
		held |= out.setTruth(lane, Bit(FloatClass(kinds.word(lane))&class != 0))
	}
	return held
}

// realRows returns the rowFuncs of a function of one real number.
func realRows(f func(float64) float64) rowFuncs {
	singles := func(r *Rows, lanes []uint8) (nans uint64) {
		for _, lane := range lanes {
			nans = r.Out.setSingle(lane, float32(f(float64(r.In[0].single(lane)))), nans)
		}
		return nans
	}
	doubles := func(r *Rows, lanes []uint8) (nans uint64) {
		for _, lane := range lanes {
			nans = r.Out.setDouble(lane, f(r.In[0].double(lane)), nans)
		}
		return nans
	}
	return rowFuncs{F32: singles, F64: doubles}
}

func compareRows(truth truthTable) rowFuncs {
	words := func(sign uint32) rowFunc { // flipping the sign makes a signed order the unsigned one
		return func(r *Rows, lanes []uint8) (held uint64) {
			a, b, out := r.In[0].checked(), r.In[1].checked(), r.Out.checked()
			for _, lane := range lanes {
				held |= out.setTruth(lane, holds(truth, a.word(lane)^sign, b.word(lane)^sign))
			}
			return held
		}
	}
	singles := func(r *Rows, lanes []uint8) (held uint64) {
		a, b, out := r.In[0].checked(), r.In[1].checked(), r.Out.checked()
		for _, lane := range lanes {
			held |= out.setTruth(lane, holds(truth, a.single(lane), b.single(lane)))
		}
		return held
	}
	doubles := func(r *Rows, lanes []uint8) (held uint64) {
		a, b, out := r.In[0].checked(), r.In[1].checked(), r.Out.checked()
		for _, lane := range lanes {
			held |= out.setTruth(lane, holds(truth, a.double(lane), b.double(lane)))
		}
		return held
	}
	return rowFuncs{U32: words(0), I32: words(1 << 31), F32: singles, F64: doubles}
}
