package ops

import "math"

// Rounding is a direction in which a result that does not fit is rounded.
type Rounding uint8

// The directions.
const (
	ToNearest Rounding = iota
	Up
	Down
	TowardZero
)

// Narrow returns the operation that converts a float to a narrower one, rounding as it is told.
func Narrow(from, to Type, direction Rounding, env *Env) *Op {
	return &Op{Stem: "CVT", Out: to, In: [3]Type{from}, Arity: 1, Env: env, fn: func(o *Op, a, _, _ uint64) uint64 {
		v := o.read(a)
		if direction == ToNearest || math.IsNaN(v) {
			return o.write(v)
		}
		x := to.roundTowardZero(v)
		if direction == Up && to.Value(x) < v || direction == Down && to.Value(x) > v {
			x++ // the next magnitude, which may be infinity
		}
		return o.write(to.Value(x))
	}}
}
