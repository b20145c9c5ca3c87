package dagrun

import (
	"github.com/gcn-isel/gcn-isel/dag"
	"github.com/gcn-isel/gcn-isel/target/gcn/internal/eval/ops"
	"github.com/gcn-isel/gcn-isel/target/gcn/internal/eval/wave"
)

const allBits = ^uint64(0)

// Value is a node's result or a register's contents. Elements are packed end to end.
type Value struct {
	Type            dag.Type
	Bits, Undefined wave.Bits
	// wholeWave marks a control-flow mask, which is written whichever lanes are active.
	wholeWave bool
}

func newValue(t dag.Type) *Value {
	words := (max(t.Bits(), 1) + 31) / 32
	rows := wave.NewBits(64 * words)
	return &Value{Type: t, Bits: rows[:words:words], Undefined: rows[words:]}
}

// field is some bits of one lane, and which of them are undefined.
type field struct{ bits, undefined uint64 }

var poison = field{undefined: allBits}

func (x field) poisonedIf(condition bool) field {
	if condition {
		x.undefined = allBits
	}
	return x
}

func (v *Value) get(lane, offset, width int) field {
	return field{v.Bits.Get(lane, offset, width), v.Undefined.Get(lane, offset, width)}
}

func (v *Value) set(lane, offset, width int, x field) {
	v.Bits.Set(lane, offset, width, x.bits)
	v.Undefined.Set(lane, offset, width, x.undefined)
}

func (v *Value) width() int     { return max(v.Type.Bits(), 1) }
func (v *Value) elemWidth() int { return max(v.Type.Elem().Bits(), 1) }

// scalar returns a value of up to 64 bits.
func (v *Value) scalar(lane int) field       { return v.get(lane, 0, v.width()) }
func (v *Value) setScalar(lane int, x field) { v.set(lane, 0, v.width(), x) }

// constant returns the bits of a constant.
func (v *Value) constant() uint64 { return v.scalar(0).bits }

// broadcast gives every lane the same scalar.
func (v *Value) broadcast(x field) {
	for i := range v.Bits {
		v.Bits[i].Fill(uint32(x.bits >> (32 * i)))
		v.Undefined[i].Fill(uint32(x.undefined >> (32 * i)))
	}
}

var allUndefined = func() (r wave.Row) { r.Fill(1<<32 - 1); return r }()

// forget makes every bit undefined.
func (v *Value) forget() {
	v.wholeWave = false
	for _, row := range v.Undefined {
		*row = allUndefined
	}
}

// assign copies some lanes of another value.
func (v *Value) assign(from *Value, lanes wave.Mask) {
	if v.wholeWave = from.wholeWave; v.wholeWave {
		lanes = ^wave.Mask(0)
	}
	for i := range min(len(v.Bits), len(from.Bits)) {
		for lane := range lanes.Lanes() {
			v.Bits[i][lane], v.Undefined[i][lane] = from.Bits[i][lane], from.Undefined[i][lane]
		}
	}
}

// move copies width bits from a lane of one value into a lane of v.
func (v *Value) move(lane, to int, from *Value, fromLane, at, width int) {
	piece := min((to|at|width|32)&-(to|at|width|32), 32) // the widest that never straddles a word
	for done := 0; done < width; done += piece {
		v.set(lane, to+done, piece, from.get(fromLane, at+done, piece))
	}
}

// fill gives width bits of a lane the same undefined or zero contents.
func (v *Value) fill(lane, to, width int, x field) {
	piece := min((to|width|32)&-(to|width|32), 32)
	for done := 0; done < width; done += piece {
		v.set(lane, to+done, piece, x)
	}
}

// defined reports whether all of a lane's bits are defined.
func (v *Value) defined(lane int) bool {
	for at := 0; at < v.width(); at += 32 {
		if v.Undefined.Get(lane, at, min(v.width()-at, 32)) != 0 {
			return false
		}
	}
	return true
}

// Snapshot returns a copy that later runs leave alone.
func (v *Value) Snapshot() *Value {
	c := newValue(v.Type)
	c.assign(v, ^wave.Mask(0))
	return c
}

// uniform returns the scalar that all the lanes hold, or poison if they differ.
func (v *Value) uniform(lanes wave.Mask) field {
	x := v.scalar(lanes.First())
	for lane := range lanes.Lanes() {
		x = x.poisonedIf(v.scalar(lane) != x)
	}
	return x
}

// asNumber prepares a float operand: a quiet NaN is one whatever its sign and payload.
func asNumber(t ops.Type, x field) field {
	if nan := t.QuietNaN(); x.undefined != 0 && x.bits&^x.undefined&nan == nan {
		return field{bits: x.bits}
	}
	return x
}
