package wave

import (
	"sync"

	"github.com/gcn-isel/gcn-isel/dag"
	"github.com/gcn-isel/gcn-isel/target/gcn/internal/eval/ops"
)

// Style is the kind of value that a run's inputs and memory hold. Registers and memory have no
// types, so each style suits one way of reading them.
type Style uint8

// The styles.
const (
	Small     Style = iota // small integers, with which loops end and addresses do not wrap
	Mixed                  // any of the others, word by word
	Singles                // f32
	Addresses              // pointers about to wrap, or to enter an aperture
	Halves                 // pairs of f16
	Edges                  // the integers at which behaviour changes, and the program's constants
	Doubles                // words of f64
	Few                    // three values, so that operands are often equal
	Random
	Zeros // for a launch, where memory that was not supplied is empty

	NumStyles = Zeros
)

// Inputs is a seeded source of values.
type Inputs struct {
	Seed      uint64
	Style     Style
	Constants []uint32 // from the program
}

var (
	edgeIntegers = [...]uint32{
		0, 1, 2, 7, 8, 15, 16, 24, 31, 32, 33, 63, 64, 0x7f, 0x80, 0xff, 0x100, 0x7fff, 0x8000, 0xffff, 0x10000,
		0x7fffff, 0x800000, 0xffffff, 0x1000000, 0x7fffffff, 0x80000000, 0x80000001, 0x80008000, 0x7fff7fff,
		0xffff0000, 0xffff8000, 0xffffff80, 0xfffffffe, 0xffffffff, 0xffffffff, 0,
	}
	edgeAddresses = [...]uint32{
		0, 0, 16, 0x1000, 0xfffffff0, 0xfffffff0, 0xfffffffc, 0xfffffffc, 0xffffff00, 0x7ffffff0,
		SharedAperture - 1, SharedAperture - 1, SharedAperture, PrivateAperture,
	}
)

func pick[T any](h uint64, from []T) T { return from[h%uint64(len(from))] }

// Word returns the value that belongs to a key.
func (in *Inputs) Word(key uint64) uint32 { return in.word(in.Style, ops.Mix(in.Seed, key)) }

func (in *Inputs) word(style Style, h uint64) uint32 {
	rest := h >> 8
	switch style {
	case Small:
		return uint32(rest % 24 << (h & 1 * 2))
	case Mixed:
		styles := [...]Style{Small, Singles, Halves, Edges, Edges, Doubles, Random, Addresses}
		return in.word(pick(h, styles[:]), ops.Mix(h, 1))
	case Singles:
		return uint32(singles.value(h))
	case Addresses:
		return pick(rest, edgeAddresses[:])
	case Halves:
		return uint32(halves.value(h) | halves.value(ops.Mix(h, 2))<<16)
	case Edges:
		if h&3 == 0 && len(in.Constants) > 0 {
			return pick(rest>>8, in.Constants) + uint32(rest%3) - 1
		}
		return pick(rest, edgeIntegers[:])
	case Doubles:
		return uint32(doubles.value(rest)>>32) * uint32(min(h%3, 1))
	case Few:
		return in.word(Mixed, ops.Mix(in.Seed, h%3))
	case Random:
		return uint32(rest)
	}
	return 0
}

// floatFormat is a floating-point type with its edge values, which have no sign.
type floatFormat struct {
	ops.Type
	edges [10]uint64
}

var halves, singles, doubles = formatOf(ops.F16), formatOf(ops.F32), formatOf(ops.F64)

func formatOf(t ops.Type) floatFormat {
	infinity := t.QuietNaN() & (t.QuietNaN() - 1)
	smallestNormal := infinity & -infinity
	return floatFormat{t, [...]uint64{
		0, 0, 0, 1, smallestNormal - 1, smallestNormal, infinity - 1, infinity, t.QuietNaN(), infinity + 1,
	}}
}

// value returns an edge value, a short number or an ordinary one.
func (f *floatFormat) value(h uint64) uint64 {
	sign, rest := h&1*f.SignBit(), h>>4
	switch h >> 1 & 7 {
	case 0, 1, 2:
		return sign | pick(rest, f.edges[:])
	case 3, 4:
		if h>>60 == 0 { // just past the range of an integer type
			return sign | f.Round(pick(rest, []float64{0x1.8p15, 0x1.8p16, 0x1.8p31, 0x1.8p31, 0x1p32, 0x1.8p63}))
		}
		return sign | f.Round(float64(int64(rest%17))/4)
	}
	return sign | f.Round(float64(int64(rest>>8))/(1<<52)*float64(int64(1)<<(rest%9)))
}

// Fill gives the input with a key its value: one for the whole wave, or one for each of the given lanes
// with garbage in the others. The input's type steers the choice.
func (in *Inputs) Fill(b Bits, key uint64, t dag.Type, divergent bool, lanes Mask) {
	key = ops.Mix(in.Seed, key)
	if !divergent {
		lanes = 1
	}
	for i, row := range b {
		Garbage(row, key+uint64(i))
		for lane := range lanes.Lanes() {
			row[lane] = in.typedWord(t, ops.Mix(key, uint64(lane<<8|i>>1)), i&1)
		}
		if !divergent {
			row.Fill(row[0])
		}
	}
}

// Recall remembers the inputs that it has filled, as all the functions of a file ask for much the same.
// The zero Recall is ready for use.
type Recall struct{ rows map[request]*Row }

// request is all that a divergent input of one word depends on, if its style takes no constants from the program.
type request struct {
	seed, key uint64
	lanes     Mask
	t         dag.Type
	style     Style
}

// Fill is [Inputs.Fill].
func (r *Recall) Fill(in *Inputs, b Bits, key uint64, t dag.Type, divergent bool, lanes Mask) {
	const mostRows = 1 << 11
	if len(b) != 1 || !divergent || in.Style == Mixed || in.Style == Edges || in.Style == Few {
		in.Fill(b, key, t, divergent, lanes)
		return
	}
	asked := request{in.Seed, key, lanes, t, in.Style}
	if row := r.rows[asked]; row != nil {
		*b[0] = *row
		return
	}
	if r.rows == nil || len(r.rows) == mostRows {
		r.rows = map[request]*Row{}
	}
	in.Fill(b, key, t, divergent, lanes)
	r.rows[asked] = new(*b[0])
}

// typedWord returns the low or the high word of a 64-bit piece of a value.
func (in *Inputs) typedWord(t dag.Type, h uint64, high int) uint32 {
	style, own := in.Style, ops.Mix(h, uint64(high))
	if steered := h>>60 >= 4 && style != Few; steered {
		switch t.Elem() {
		case dag.F32:
			style = Singles
		case dag.F16:
			style = Halves
		case dag.F64:
			return uint32(doubles.value(h) >> (32 * high))
		case dag.I1:
			style = Random
		case dag.I64:
			if h>>60 >= 10 && style != Addresses {
				return uint32(int64(int32(in.word(style, h))) >> (32 * high))
			}
		}
	}
	word := in.word(style, own)
	if t.Bits() < 32 {
		word ^= uint32(own>>32) << t.Bits() // what lies above a narrow value is garbage
	}
	return word
}

// The pool of garbage has rows to start at, and more for the longest run that is taken from it at once.
const garbageRows, longestGarbage = 96, 16

var garbagePool = sync.OnceValue(func() *[garbageRows + longestGarbage]Row {
	pool := new([garbageRows + longestGarbage]Row)
	for i := range pool {
		for lane := range pool[i] {
			pool[i][lane] = uint32(ops.Mix(uint64(i), uint64(lane)))
		}
	}
	return pool
})

// Garbage fills a row with arbitrary words that depend on key.
func Garbage(row *Row, key uint64) {
	pool, h := garbagePool(), ops.Mix(key, 0)
	first, turn := h%garbageRows, h>>32%MaxLanes
	copy(row[copy(row[:], pool[first][turn:]):], pool[first+1][:])
}
