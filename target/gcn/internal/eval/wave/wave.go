// Package wave holds what the DAG's interpreter and the machine's have in common: lanes and
// registers, the processor's facts, seeded inputs, memory, the trace of effects, and the
// operations that cross lanes.
package wave

import (
	"encoding/binary"
	"errors"
	"iter"
	"math/bits"
	"sync"

	"github.com/gcn-isel/gcn-isel/dag"
	"github.com/gcn-isel/gcn-isel/internal/intbits"
	"github.com/gcn-isel/gcn-isel/target/gcn/internal/eval/ops"
)

// MaxLanes is the width of the widest wave.
const MaxLanes = 64

// Mask has one bit for each lane.
type Mask uint64

// Has reports whether a lane is in the mask.
func (m Mask) Has(lane int) bool { return m>>uint(lane)&1 != 0 }

// Count returns the number of lanes in the mask.
func (m Mask) Count() int { return bits.OnesCount64(uint64(m)) }

// First returns the lowest lane of the mask, or lane 0 if it is empty.
func (m Mask) First() int { return bits.TrailingZeros64(uint64(m)) % MaxLanes }

// Lanes yields the lanes of the mask in order.
func (m Mask) Lanes() iter.Seq[int] {
	return func(yield func(int) bool) {
		for rest := m; rest != 0 && yield(bits.TrailingZeros64(uint64(rest))); {
			rest &= rest - 1
		}
	}
}

// LaneList returns the lanes of a mask in order. The list is valid until the next call. A loop over it
// is several times as fast as one over the mask.
func (s *State) LaneList(m Mask) []uint8 {
	if m != s.listed {
		s.relist(m)
	}
	return s.list
}

// lanesOfByte has, for each set of eight lanes, their numbers from the lowest byte on.
var lanesOfByte = sync.OnceValue(func() *[256]uint64 {
	lists := new([256]uint64)
	for set := 1; set < len(lists); set++ {
		lists[set] = lists[set&(set-1)]<<8 | uint64(bits.TrailingZeros(uint(set)))
	}
	return lists
})

func (s *State) relist(m Mask) {
	const eachByte = 0x0101_0101_0101_0101
	lists, count := lanesOfByte(), 0
	for first := uint64(0); m>>first != 0; first += 8 {
		set := uint8(m >> first)
		binary.LittleEndian.PutUint64(s.listRoom[count:], lists[set]+first*eachByte)
		count += bits.OnesCount8(set)
	}
	s.listed, s.list = m, s.listRoom[:count]
}

// Row is one 32-bit register across a wave.
type Row [MaxLanes]uint32

// Fill gives every lane the same word.
func (r *Row) Fill(word uint32) {
	const step = 8
	run := [step]uint32{word, word, word, word, word, word, word, word}
	for lane := 0; lane < MaxLanes; lane += step {
		*(*[step]uint32)(r[lane:]) = run
	}
}

// FillLanes gives some lanes the same word.
func (r *Row) FillLanes(word uint32, lanes []uint8) {
	if len(lanes) == MaxLanes {
		r.Fill(word)
		return
	}
	for _, lane := range lanes {
		r[lane%MaxLanes] = word
	}
}

// CopyLanes copies some lanes of another row.
func (r *Row) CopyLanes(from *Row, lanes []uint8) {
	if count := len(lanes); count >= MaxLanes/2 && int(lanes[count-1]) == count-1 { // as in a full wave
		copy(r[:count], from[:])
		return
	}
	for _, lane := range lanes {
		r[lane%MaxLanes] = from[lane%MaxLanes]
	}
}

// MaskLanes is [Row.CopyLanes] that keeps only some bits, and then flips some.
func (r *Row) MaskLanes(from *Row, kept, flipped uint32, lanes []uint8) {
	for _, lane := range lanes {
		r[lane%MaxLanes] = from[lane%MaxLanes]&kept ^ flipped
	}
}

// Bits is a value of any width across a wave, low word first.
type Bits []*Row

// Words returns the first two words, for an operation on whole rows. If there is one, it is both.
func (b Bits) Words() ops.Words {
	return ops.Words{Low: (*[MaxLanes]uint32)(b[0]), High: (*[MaxLanes]uint32)(b[min(1, len(b)-1)])}
}

// Get returns a field of one lane. The field is within a word, or is two whole words.
// Bits past the end are zero.
func (b Bits) Get(lane, offset, width int) uint64 {
	word := offset >> 5
	if word >= len(b) {
		return 0
	}
	x := uint64(b[word][lane] >> uint(offset&31))
	if width > 32 && word+1 < len(b) {
		x |= uint64(b[word+1][lane]) << 32
	}
	return x & intbits.Low(width)
}

// Set replaces a field of one lane, as Get reads it.
func (b Bits) Set(lane, offset, width int, x uint64) {
	word, shift := offset>>5, uint(offset&31)
	if word >= len(b) {
		return
	}
	field := uint32(intbits.Low(width)) << shift
	b[word][lane] = b[word][lane]&^field | uint32(x)<<shift&field
	if width > 32 && word+1 < len(b) {
		b[word+1][lane] = uint32(x >> 32)
	}
}

// Gather is [Bits.Get] for a list of lanes. It returns the bits that are set in any of them.
func (b Bits) Gather(to *[ops.BatchSize]uint64, lanes []uint8, offset, width int) (union uint64) {
	word, shift, field := offset>>5, uint(offset&31), intbits.Low(width)
	out := to[:len(lanes)]
	switch {
	case word >= len(b):
		clear(out)
	case width > 32 && word+1 < len(b):
		low, high := b[word], b[word+1]
		for i, lane := range lanes {
			x := uint64(low[lane%MaxLanes]) | uint64(high[lane%MaxLanes])<<32
			out[i], union = x&field, union|x
		}
	case width == 32 && shift == 0 && len(lanes) == MaxLanes:
		for lane, x := range b[word] {
			to[lane], union = uint64(x), union|uint64(x)
		}
	case width == 32 && shift == 0:
		row := b[word]
		for i, lane := range lanes {
			x := uint64(row[lane%MaxLanes])
			out[i], union = x, union|x
		}
	default:
		row := b[word]
		for i, lane := range lanes {
			x := uint64(row[lane%MaxLanes] >> shift)
			out[i], union = x&field, union|x
		}
	}
	return union & field
}

// Scatter is [Bits.Set] for a list of lanes.
func (b Bits) Scatter(from *[ops.BatchSize]uint64, lanes []uint8, offset, width int) {
	word, shift := offset>>5, uint(offset&31)
	in := from[:len(lanes)]
	switch {
	case word >= len(b):
	case width > 32 && word+1 < len(b):
		low, high := b[word], b[word+1]
		for i, lane := range lanes {
			low[lane%MaxLanes], high[lane%MaxLanes] = uint32(in[i]), uint32(in[i]>>32)
		}
	case width >= 32:
		row := b[word]
		for i, lane := range lanes {
			row[lane%MaxLanes] = uint32(in[i])
		}
	default:
		row, field := b[word], uint32(intbits.Low(width))<<shift
		for i, lane := range lanes {
			row[lane%MaxLanes] = row[lane%MaxLanes]&^field | uint32(in[i])<<shift&field
		}
	}
}

// ErrBudget says that a run was stopped for taking too many steps.
var ErrBudget = errors.New("a loop did not end within the step budget")

// State is a wave's state, apart from the values that the program names.
type State struct {
	ops.Env
	Trace
	CPU      *Processor
	Exec     Mask
	Inputs   Inputs
	Memory   *Memory
	Layout   *Layout
	Dispatch *Dispatch
	Steps    int // those that the run may still take
	// Final says that the machine code is final: a back end has added and removed the effects that only
	// concern time, so neither side traces those.
	Final bool
	// Batch is room for one operation.
	Batch ops.Batch

	listed   Mask
	list     []uint8
	listRoom [MaxLanes]uint8
}

// Setup is what the two sides of a comparison, or the waves of a launch, have in common.
type Setup struct {
	CPU    *Processor
	Layout *Layout
	Arena  *Arena
	Final  bool // as in [State]
}

// Start is what a run begins with.
type Start struct {
	Inputs   Inputs
	Exec     Mask
	Mode     dag.Mode
	Dispatch *Dispatch
	Steps    int
	Presets  *Presets
}

// Init readies a state for its first run.
func (s *State) Init(setup Setup) {
	s.CPU, s.Layout, s.Final, s.Generation = setup.CPU, setup.Layout, setup.Final, setup.CPU.Generation
	s.Memory = &Memory{trace: &s.Trace}
}

// Begin starts a run. It leaves memory as it is.
func (s *State) Begin(start Start) {
	s.Inputs, s.Exec, s.Dispatch, s.Steps = start.Inputs, start.Exec, start.Dispatch, start.Steps
	s.Mode, s.Rounding = start.Mode, 0
	s.reset()
}
