// Package round rounds counts, sizes and offsets, which are never negative, to multiples of a unit.
package round

import "golang.org/x/exp/constraints"

// DivideUp returns how many units hold n.
func DivideUp[N constraints.Integer](n, unit N) N { return (n + unit - 1) / unit }

// Up returns the least multiple of unit that is at least n. A unit of 0, as in an alignment that
// nobody stated, counts as 1.
func Up[N constraints.Integer](n, unit N) N {
	unit = max(unit, 1)
	return DivideUp(n, unit) * unit
}

// Down returns the greatest multiple of unit that is at most n.
func Down[N constraints.Integer](n, unit N) N { return n / unit * unit }
