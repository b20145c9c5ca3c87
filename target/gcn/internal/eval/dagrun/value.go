package dagrun

import (
	"github.com/gcn-isel/gcn-isel/dag"
	"github.com/gcn-isel/gcn-isel/target/gcn/internal/eval/wave"
)

const allBits = ^uint64(0)

// Value is a node's result or a register's contents. Elements are packed end to end.
type Value struct {
	Type            dag.Type
	Bits, Undefined wave.Bits
	// wholeWave marks a control-flow mask, which is written whichever lanes are active.
	wholeWave  bool
	isConstant bool       // every lane has the same defined bits, in every run
	open       *openLanes // nil unless the node that gives the value keeps this summary
}

func wordsIn(t dag.Type) int { return (max(t.Bits(), 1) + 31) / 32 }

func (p *Program) newValue(t dag.Type) *Value {
	words := wordsIn(t)
	v, rows := p.kept.values.New(), p.arena.NewBits(&p.kept.rowLists, 64*words)
	v.Type, v.Bits, v.Undefined = t, rows[:words:words], rows[words:]
	return v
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

// forget makes every bit undefined.
func (v *Value) forget() {
	v.wholeWave = false
	for _, row := range v.Undefined {
		row.Fill(1<<32 - 1)
	}
}

// assign copies some lanes of a value.
func (p *Program) assign(to, from *Value, lanes wave.Mask) {
	to.wholeWave = from.wholeWave
	for i := range min(len(to.Bits), len(from.Bits)) {
		if to.wholeWave || lanes == p.CPU.AllLanes() {
			*to.Bits[i], *to.Undefined[i] = *from.Bits[i], *from.Undefined[i]
		} else {
			to.Bits[i].CopyLanes(from.Bits[i], p.LaneList(lanes))
			to.Undefined[i].CopyLanes(from.Undefined[i], p.LaneList(lanes))
		}
	}
}

// words returns some of a value's words as a value that shares their storage.
func (v *Value) words(first, count int) *Value {
	t := dag.I32
	if count > 1 {
		t = dag.Vector(t, count)
	}
	return &Value{Type: t, Bits: v.Bits[first : first+count], Undefined: v.Undefined[first : first+count]}
}

// moveAll copies width bits of one value into another, in every lane whose value may be wanted.
func (p *Program) moveAll(to *Value, toBit int, from *Value, fromBit, width int) {
	lanes, room := p.LaneList(p.focus), &p.Batch.Out
	piece := widestPiece(toBit | fromBit | width)
	for done := 0; done < width; done += piece {
		toWord, fromWord := (toBit+done)/32, (fromBit+done)/32
		if piece == 32 && toWord < len(to.Bits) && fromWord < len(from.Bits) {
			to.Bits[toWord].CopyLanes(from.Bits[fromWord], lanes)
			to.Undefined[toWord].CopyLanes(from.Undefined[fromWord], lanes)
			continue
		}
		from.Bits.Gather(room, lanes, fromBit+done, piece)
		to.Bits.Scatter(room, lanes, toBit+done, piece)
		from.Undefined.Gather(room, lanes, fromBit+done, piece)
		to.Undefined.Scatter(room, lanes, toBit+done, piece)
	}
}

// widestPiece returns the most bits that can be moved at a time without straddling a word, given the
// union of the positions and the width.
func widestPiece(positions int) int { return (positions | 32) & -(positions | 32) }

// move copies width bits from a lane of one value into a lane of v.
func (v *Value) move(lane, to int, from *Value, fromLane, at, width int) {
	piece := widestPiece(to | at | width)
	for done := 0; done < width; done += piece {
		v.set(lane, to+done, piece, from.get(fromLane, at+done, piece))
	}
}

// fill gives width bits of a lane the same undefined or zero contents.
func (v *Value) fill(lane, to, width int, x field) {
	piece := widestPiece(to | width)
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

// Snapshot returns a copy of a value that later runs leave alone.
func (p *Program) Snapshot(v *Value) *Value {
	c := p.newValue(v.Type)
	p.assign(c, v, p.CPU.AllLanes())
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
