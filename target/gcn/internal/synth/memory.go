package synth

import (
	"math/bits"

	"github.com/gcn-isel/gcn-isel/dag"
	"github.com/gcn-isel/gcn-isel/target/gcn/internal/chip"
)

// access describes a memory operand.
type access struct {
	verb      dag.MemFlags // loads, stores or updates
	qualifier dag.MemFlags // such as Invariant
	atomic    bool
	space     dag.AddrSpace
	bits      int
	align     int
	extension dag.Extension
}

// The verbs of an access.
const (
	loads   = dag.Reads
	stores  = dag.Writes
	updates = dag.Reads | dag.Writes
)

// bufferSpace is the address space of an access through a descriptor.
const bufferSpace = 8

func naturalAlignment(size int) int { return 1 << bits.Len(uint(max(size/8, 1)-1)) }

// accessing returns a node with a memory operand.
func (w *writer) accessing(s spec, a access) spec {
	m := dag.MemOperand{Flags: a.verb | a.qualifier, Space: a.space, Bits: uint32(a.bits), Align: uint32(a.align)}
	if a.atomic {
		m.Ordering = dag.Monotonic
	}
	if m.Extension = a.extension; a.extension != dag.NoExtension {
		m.Type = dag.Int(a.bits)
	}
	s.flags, s.detail = s.flags|dag.HasMemory, uint32(len(w.b.Memory))
	w.b.Memory = append(w.b.Memory, m)
	return s
}

// isPerLane reports whether lanes may read different values at one address.
func (a access) isPerLane() bool {
	return a.verb == updates || a.verb == loads && (a.space == chip.Flat || a.space == chip.Private)
}

// address returns a pointer into a space, in one of the forms that an addressing mode may fold.
func (w *writer) address(t dag.Type, space dag.AddrSpace) value {
	if t == dag.I32 && w.chance(10) {
		return word(w.offset() & (1<<24 - 1))
	}
	if space == chip.Private && w.chance(5) { // a call's stack argument
		stackPointer := w.copyFrom(entry, w.physical("sgpr32"), false)
		return w.op("add", t, stackPointer, word(pick[int64](w, 0, 4, 64, 4080)))
	}
	base := w.base(t, space)
	switch kind := w.IntN(20); {
	case kind < 3:
		return base
	case kind < 5:
		offset := w.offset() & (1<<16 - 1)
		if w.chance(70) { // otherwise the two may share bits, and the or is no sum
			base = w.op("and", t, base, number(t, ^offset))
		}
		return w.op("or", t, base, number(t, offset))
	case kind < 6 && t == dag.I64:
		pair, offset := w.cast(v2i32, base), w.offset()&(1<<12-1)
		low := w.op(pick(w, "or disjoint", "or"), dag.I32, w.half(dag.I32, pair, 0), word(offset))
		return w.cast(t, w.op("BUILD_VECTOR", v2i32, low, w.half(dag.I32, pair, 1)))
	case kind < 6:
		return w.op("sub", t, number(t, w.offset()), w.input(t))
	}
	return w.op(pick(w, "add", "add", "add nuw", "ptradd inbounds"), t, base, number(t, w.offset()))
}

// base returns an address with no constant part.
func (w *writer) base(t dag.Type, space dag.AddrSpace) value {
	part := func(divergent bool) value {
		switch kind := w.IntN(10); {
		case kind < 2 && space == chip.Private && !divergent:
			return w.stackSlot(dag.FrameIndex)
		case kind < 5 && t == dag.I32: // known to be non-negative, and perhaps aligned
			return w.op("and", t, w.fresh(t, divergent), word(pick[int64](w, 0xffff, 0xfffc, 0xfffe, 0x7ffffffc)))
		}
		return w.fresh(t, divergent)
	}
	divergent := w.chance(w.divergence)
	if w.chance(50) {
		return part(divergent)
	}
	terms := []value{part(false), {}}
	if t == dag.I64 && w.chance(80) {
		extension := pick(w, "zero_extend", "zero_extend", "zero_extend", "sign_extend")
		terms[1] = w.op(extension, t, w.fresh(dag.I32, divergent))
	} else {
		terms[1] = part(divergent)
	}
	first := w.IntN(2)
	return w.op(pick(w, "add", "add nuw"), t, terms[first], terms[1-first])
}

func (w *writer) stackSlot(op dag.Op) value {
	index := int32(len(w.b.Stack))
	w.b.Stack = append(w.b.Stack, dag.StackObject{Index: index, Size: 64, Align: 16})
	return leaf(op, dag.I32, int64(index))
}

// mark stores a number, to show which lanes get to a place.
func (w *writer) mark(n int64) {
	store := w.accessing(spec{op: dag.Store}, access{verb: stores, space: chip.Local, bits: 32, align: 4})
	w.effect(store, word(n), word(4*n))
}
