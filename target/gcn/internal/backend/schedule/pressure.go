package schedule

import (
	"github.com/gcn-isel/gcn-isel/internal/machine"
	"github.com/gcn-isel/gcn-isel/target/gcn/internal/backend/timing"
	"github.com/gcn-isel/gcn-isel/target/gcn/internal/isa"
)

// pressure is a number of registers of each bank, either of which may be negative. Accumulators count
// as vectors. The scheduler adds and compares these in its innermost loops, so both numbers are in one
// word, as scalars times 2^32 plus vectors: + and - then work on both at once, and so does fits.
type pressure int64

func pressureOf(vectors, scalars int32) pressure { return pressure(scalars)<<32 + pressure(vectors) }

func (p pressure) vectors() int32 { return int32(p) }

func (p pressure) scalars() int32 { return int32((p - pressure(p.vectors())) >> 32) }

func (p pressure) withVectors(n int32) pressure { return p + pressure(n) - pressure(p.vectors()) }

// fits reports whether neither number of p is above that of q.
func (p pressure) fits(q pressure) bool {
	const signs = 1<<63 | 1<<31
	return uint64(q-p)&signs == 0
}

func (p pressure) atLeast(q pressure) pressure {
	if q.fits(p) {
		return p
	}
	return pressureOf(max(p.vectors(), q.vectors()), max(p.scalars(), q.scalars()))
}

// plenty is more registers than any function has, and few enough that sums of it do not overflow.
const plenty = 1 << 28

// size is the pressure of one value, in less room.
type size struct{ words, shift uint8 }

func sizeOf(class *isa.Class) size {
	return size{(class.Units + 1) / machine.UnitsPerWord, timing.When[uint8](class.File == isa.Scalars, 32)}
}

func (s size) pressure() pressure { return pressure(s.words) << (s.shift % 64) }
