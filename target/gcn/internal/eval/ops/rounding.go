package ops

import "math"

// Rounding is a direction in which a result that does not fit is rounded.
type Rounding uint8

// The directions, with the numbers that the MODE register gives them.
const (
	ToNearest Rounding = iota
	Up
	Down
	TowardZero
)

// roundIn is Round in any direction. A float64 has been rounded already.
func (t Type) roundIn(direction Rounding, v float64) uint64 {
	if direction == ToNearest || t == F64 || math.IsNaN(v) {
		return t.Round(v)
	}
	x := t.roundTowardZero(v)
	if direction == Up && t.Value(x) < v || direction == Down && t.Value(x) > v {
		x++ // the next magnitude, which may be infinity
	}
	return x
}

// rounding returns the direction for operations on a type.
func (e *Env) rounding(t Type) Rounding {
	if t == F32 {
		return Rounding(e.Rounding & 3)
	}
	return Rounding(e.Rounding >> 2)
}

// narrow converts a float to another type.
func (o *Op) narrow(direction Rounding, a uint64) uint64 {
	return o.write(o.Out.Value(o.Out.roundIn(direction, o.read(a))))
}

// Narrow returns the operation that converts a float to a narrower one, rounding as it is told.
func Narrow(from, to Type, direction Rounding, env *Env) *Op {
	convert := func(o *Op, a, _, _ uint64) uint64 { return o.narrow(direction, a) }
	o := &Op{Stem: "CVT", Out: to, In: [3]Type{from}, Arity: 1, Env: env, fn: convert}
	o.findMasks()
	return o
}
