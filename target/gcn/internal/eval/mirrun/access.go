package mirrun

import (
	"strings"
	"sync"

	"github.com/gcn-isel/gcn-isel/internal/intbits"
	"github.com/gcn-isel/gcn-isel/target/gcn/internal/eval/ops"
	"github.com/gcn-isel/gcn-isel/target/gcn/internal/eval/wave"
)

// locator gives a lane's address.
type locator func(lane int) wave.Location

var nowhere = wave.Location{Space: wave.Nowhere}

// shape is what a load or a store moves: equal pieces, each in a field of the register.
type shape struct {
	count, size int // size is in bytes
	stride      int // the bits of the register that a piece fills
	signed      bool
	high        bool // the piece is the register's high half
}

// shapes goes by the word of an opcode that gives the size.
var shapes = sync.OnceValue(func() map[string]shape {
	return map[string]shape{
		"UBYTE": {1, 1, 32, false, false}, "SBYTE": {1, 1, 32, true, false}, "BYTE": {1, 1, 32, false, false},
		"USHORT": {1, 2, 32, false, false}, "SSHORT": {1, 2, 32, true, false}, "SHORT": {1, 2, 32, false, false},
		"U8": {1, 1, 32, false, false}, "I8": {1, 1, 32, true, false}, "B8": {1, 1, 32, false, false},
		"U16": {1, 2, 32, false, false}, "I16": {1, 2, 32, true, false}, "B16": {1, 2, 32, false, false},
		"DWORD": words(1), "DWORDX2": words(2), "DWORDX3": words(3), "DWORDX4": words(4),
		"DWORDX8": words(8), "DWORDX16": words(16),
		"B32": words(1), "B64": words(2), "B96": words(3), "B128": words(4),
		"X": words(1), "XY": words(2), "XYZ": words(3), "XYZW": words(4),
	}
})

func words(count int) shape { return shape{count: count, size: 4, stride: 32} }

func (in *instruction) shape() shape {
	if in.has("ADDTID") {
		in.refuse(errNoModel)
	}
	for word := range strings.SplitSeq(in.name, "_") {
		if s, ok := shapes()[word]; ok {
			if in.has("D16") {
				s.size, s.stride, s.high = min(s.size, 2), 16<<ops.Bit(in.has("gfx80")), in.has("HI")
			}
			return s
		}
	}
	in.refuse(errNoModel)
	return words(1)
}

func (s shape) first() int { return 16 * int(ops.Bit(s.high)) }

// load decodes a load. One into half a register takes the other half from its last operand.
func (in *instruction) load(at locator) func() {
	s, result := in.shape(), in.def(0)
	var old *Operand
	if s.stride == 16 && !in.has("t16") && !in.has("FORMAT") {
		if old = in.use(in.last()); in.CPU.SRAMECC {
			old = constant(0)
		}
	}
	return in.perLane(func(lane int) {
		from := at(lane) // before the result changes, which may hold the address
		if old != nil {
			result.write(lane, 32, old.read(lane, 32))
		}
		in.loadPieces(lane, from, s, result, s.first())
	})
}

func (m *Machine) loadPieces(lane int, from wave.Location, s shape, result *Operand, first int) {
	for i := range s.count {
		x, _ := m.Memory.Load(from.Plus(i*s.size), s.size)
		if s.signed {
			x = uint64(intbits.SignExtend(x, 8*s.size))
		}
		result.setField(lane, first+i*s.stride, min(s.stride, result.bits), x)
	}
}

func (m *Machine) storePieces(lane int, to wave.Location, s shape, data *Operand) {
	for i := range s.count {
		m.Memory.Store(lane, to.Plus(i*s.size), s.size, data.field(lane, s.first()+i*s.stride, 8*s.size), 0)
	}
}

// perActiveLane runs body for each active lane.
func (m *Machine) perActiveLane(body func(lane int)) func() {
	return func() {
		for lane := range m.Exec.Lanes() {
			body(lane)
		}
	}
}

func (in *instruction) store(at locator, data *Operand) func() {
	s := in.shape()
	return in.perActiveLane(func(lane int) { in.storePieces(lane, at(lane), s, data) })
}

// atomic decodes an atomic whose second operand is at the given bit of its register.
func (in *instruction) atomic(op *ops.Op, at locator, data, expected *Operand, expectedAt int) func() {
	if op == nil {
		return in.unknown()
	}
	width, result := op.Out.Bits, in.first
	return in.perActiveLane(func(lane int) {
		update := wave.Update{Op: op, Data: data.read(lane, width), Expected: expected.field(lane, expectedAt, width)}
		old, _ := in.Memory.Atomic(lane, at(lane), update)
		if result != nil {
			result.write(lane, width, old)
		}
	})
}

// vectorMemory decodes the load, store or atomic that a MUBUF or FLAT opcode names.
func (in *instruction) vectorMemory(at locator, dataAt int) func() {
	switch {
	case in.has("LOAD"):
		return in.load(at)
	case in.has("STORE"):
		return in.store(at, in.use(dataAt))
	}
	_, name, _ := strings.Cut(in.name, "_ATOMIC_")
	for _, suffix := range []string{"_RTN", "_SADDR", "_OFFSET", "_OFFEN", "_IDXEN", "_BOTHEN", "_ADDR64", "_X2"} {
		name = strings.TrimSuffix(name, suffix)
	}
	width, data := 32<<ops.Bit(in.has("X2")), in.use(dataAt)
	return in.atomic(wave.AtomicOp(name, width), at, data, data, width)
}

// offsetField returns what is left of an offset operand in a field of the given width.
func (in *instruction) offsetField(i, width int, signed bool) uint64 {
	if signed {
		return uint64(intbits.SignExtend(uint64(in.imm(i)), width))
	}
	return uint64(in.imm(i)) & intbits.Low(width)
}
