package wave

import (
	"encoding/binary"
	"fmt"

	"github.com/gcn-isel/gcn-isel/internal/intbits"
	"github.com/gcn-isel/gcn-isel/target/gcn/internal/eval/ops"
)

// Space is a kind of storage.
type Space uint8

// The kinds of storage.
const (
	Global  Space = iota
	Local         // LDS; GDS lies above it
	Private       // each work-item's lies at its number times 2^32
	Nowhere       // an access that faults or fails a range check
)

// The high words of the flat addresses that lead to LDS and to scratch.
const (
	SharedAperture  = 0x00010000
	PrivateAperture = 0x00020000
)

// privateLimit is the size of a lane's scratch. LLVM relies on its being at most this.
const privateLimit = 1 << 30

// Location is the place of a byte.
type Location struct {
	Space   Space
	Address uint64
}

// Plus returns the location n bytes on.
func (l Location) Plus(n int) Location {
	if l.Space == Global {
		return Location{Global, l.Address + uint64(n)}
	}
	return Location{l.Space, l.Address>>32<<32 | uint64(uint32(l.Address)+uint32(n))}
}

// Offset returns the address within LDS, or within a lane's scratch.
func (l Location) Offset() uint64 { return uint64(uint32(l.Address)) }

func (l Location) String() string {
	if l.Space == Global {
		return fmt.Sprintf("global address %#x", l.Address)
	}
	space := [...]string{Local: "LDS", Private: "scratch", Nowhere: "invalid"}[l.Space]
	return fmt.Sprintf("%s address %#x", space, l.Offset())
}

// LocalAt returns a location in LDS, or in GDS.
func LocalAt(address uint64, gds bool) Location {
	return Location{Local, uint64(uint32(address)) | ops.Bit(gds)<<32}
}

// PrivateAt returns a location in a lane's scratch.
func (s *State) PrivateAt(lane int, address uint64) Location {
	if uint32(address) >= privateLimit {
		return Location{Space: Nowhere}
	}
	return Location{Private, uint64(s.Dispatch.FirstItem+lane)<<32 | uint64(uint32(address))}
}

// Aperture returns the storage to which a flat address leads.
func Aperture(address uint64) Space {
	switch address >> 32 {
	case SharedAperture:
		return Local
	case PrivateAperture:
		return Private
	}
	return Global
}

// FlatAt returns the location of base+offset. The base alone chooses the storage.
func (s *State) FlatAt(lane int, base, offset uint64) Location {
	switch Aperture(base) {
	case Local:
		return LocalAt(base+offset, false)
	case Private:
		return s.PrivateAt(lane, base+offset)
	}
	return Location{Global, base + offset}
}

// BufferAccess holds the address fields of a buffer instruction.
type BufferAccess struct {
	Resource          [4]uint32
	Index             uint32
	Offset            uint32 // the register's and the immediate, summed
	ScalarOffset      uint32
	Indexed, Swizzled bool
	Format            uint32 // 0 for an untyped access; see FormatOf
}

// FormatOf returns the Format of an access that converts its data. typed is its format operand,
// or -1 if the descriptor gives the format.
func FormatOf(typed int64, d16 bool) uint32 { return uint32(typed+2)<<1 | uint32(ops.Bit(d16)) }

// Descriptor reads a buffer resource.
func Descriptor(b Bits, lane int) (words [4]uint32) {
	for i := range words {
		words[i] = uint32(b.Get(lane, 32*i, 32))
	}
	return words
}

// BufferAt returns the location of a buffer access. Seeded descriptors would fail nearly every
// range check, so outside a launch each combination of fields leads to memory of its own.
func (s *State) BufferAt(a BufferAccess) Location {
	const plainFormat = 0xf000 // of the descriptors that LLVM makes to reach global memory
	r := a.Resource
	base := uint64(r[1])<<32 | uint64(r[0])
	offset := uint64(a.Offset) + uint64(a.ScalarOffset)
	switch {
	case r[3]&0xffff == plainFormat && r[2] == 1<<32-1 && !a.Indexed && !a.Swizzled && a.Format == 0:
		return Location{Global, base + offset}
	case s.Dispatch.Launched:
		stride := uint64(r[1] >> 16 & 0x3fff)
		if a.Indexed && stride != 0 && a.Index >= r[2] || stride == 0 && a.Offset >= r[2] {
			return Location{Space: Nowhere}
		}
		return Location{Global, base&intbits.Low(48) + uint64(a.Index)*stride + offset}
	}
	h := ops.Mix(base, uint64(r[3])<<32|uint64(r[2]))
	h = ops.Mix(h, uint64(a.Index)<<32|uint64(a.ScalarOffset))
	h = ops.Mix(h, uint64(a.Format)<<2|ops.Bit(a.Indexed)<<1|ops.Bit(a.Swizzled))
	return Location{Global, h<<32 + uint64(a.Offset)}
}

// Write is one store of up to four bytes by one lane.
type Write struct {
	At         Location
	Lane, Size uint8
	// Idle marks what an atomic leaves as it was, or may leave so. Code need not write it.
	Idle             bool
	Value, Undefined uint32
	After            uint32 // how many events the lane had had
}

type cell struct{ value, undefined uint32 }

// Memory is every address space. What was never written is a function of the seed and the
// address, so any pointer works.
type Memory struct {
	Writes   []Write // in order; not kept in a launch
	Policies Policies
	// Watch, if set, sees every access.
	Watch func(at Location, size int, writes bool)

	inputs Inputs
	cells  map[uint64]cell // by word
	shared map[uint64]bool // the words of lane 0's scratch that start the same in every lane
	trace  *Trace          // nil in a launch
}

// Share says that a word of scratch starts with the same value in every lane.
func (m *Memory) Share(address uint64) {
	if m.shared == nil {
		m.shared = map[uint64]bool{}
	}
	m.shared[Location{Private, address}.word()] = true
}

// Reset forgets all writes, and takes the contents from inputs.
func (m *Memory) Reset(inputs Inputs) {
	if m.cells == nil {
		m.cells = map[uint64]cell{}
	}
	clear(m.cells)
	m.inputs, m.Writes, m.Policies = inputs, m.Writes[:0], Policies{}
}

func (l Location) word() uint64 { return uint64(l.Space)<<62 | l.Address>>2 }

func (m *Memory) cell(word uint64) cell {
	if c, ok := m.cells[word]; ok {
		return c
	}
	const laneBits = (1<<32 - 1) << 30 // of the key of a word of scratch
	if inFirstLane := word &^ laneBits; m.shared[inFirstLane] {
		word = inFirstLane
	}
	return cell{value: m.inputs.Word(word)}
}

// Load reads up to eight bytes. A load from Nowhere gives zeros, which are undefined.
func (m *Memory) Load(at Location, size int) (value, undefined uint64) {
	if m.Watch != nil {
		m.Watch(at, size, false)
	}
	if at.Space == Nowhere {
		return 0, intbits.Low(8 * size)
	}
	for done := 0; done < size; {
		from := at.Plus(done)
		c, skip := m.cell(from.word()), int(from.Address&3)
		value |= uint64(c.value>>(8*skip)) << (8 * done)
		undefined |= uint64(c.undefined>>(8*skip)) << (8 * done)
		done += 4 - skip
	}
	return value & intbits.Low(8*size), undefined & intbits.Low(8*size)
}

// Store writes up to eight bytes for a lane. A store to Nowhere is dropped.
func (m *Memory) Store(lane int, at Location, size int, value, undefined uint64) {
	if m.Watch != nil {
		m.Watch(at, size, true)
	}
	for done := 0; done < size && at.Space != Nowhere; {
		to := at.Plus(done)
		skip := int(to.Address & 3)
		n := min(4-skip, size-done)
		field := uint32(intbits.Low(8 * n))
		w := Write{At: to, Lane: uint8(lane), Size: uint8(n)}
		w.Value, w.Undefined = uint32(value>>(8*done))&field, uint32(undefined>>(8*done))&field
		var c cell
		if n < 4 {
			c = m.cell(to.word())
		}
		kept := ^(field << (8 * skip))
		m.cells[to.word()] = cell{c.value&kept | w.Value<<(8*skip), c.undefined&kept | w.Undefined<<(8*skip)}
		if m.trace != nil {
			w.After = m.trace.counts[lane]
			m.Writes = append(m.Writes, w)
		}
		done += n
	}
}

// Atomic updates memory for a lane, and returns what was there. If that has undefined bits, so has
// all of the new value.
func (m *Memory) Atomic(lane int, at Location, u Update) (old, undefined uint64) {
	size := u.Op.Out.Bits / 8
	old, undefined = m.Load(at, size)
	updated := u.Op.Apply(old, u.Data, u.Expected)
	isOpen := undefined != 0 || u.IsOpen != nil && u.IsOpen(old, updated)
	// A compare-and-swap loop writes unchanged bytes where the atomic that it stands for writes none.
	for i := range size {
		was, is, logged := byte(old>>(8*i)), byte(updated>>(8*i)), len(m.Writes)
		m.Store(lane, at.Plus(i), 1, uint64(is), -ops.Bit(isOpen))
		if len(m.Writes) > logged {
			m.Writes[logged].Idle = was == is || isOpen
		}
	}
	return old, undefined
}

// Update is what an atomic does in one lane.
type Update struct {
	Op             *ops.Op
	Data, Expected uint64
	// IsOpen, if set, says whether the new value is undefined.
	IsOpen func(old, updated uint64) bool
}

// Put sets what memory holds, which is no access by the program.
func (m *Memory) Put(at Location, data []byte) {
	for done := 0; done < len(data); {
		var word [4]byte
		to := at.Plus(done)
		if to.Address&3 != 0 || len(data)-done < len(word) {
			binary.LittleEndian.PutUint32(word[:], m.cell(to.word()).value)
		}
		done += copy(word[to.Address&3:], data[done:])
		m.cells[to.word()] = cell{value: binary.LittleEndian.Uint32(word[:])}
	}
}

// Get is the reverse of [Memory.Put].
func (m *Memory) Get(at Location, data []byte) {
	for i := range data {
		from := at.Plus(i)
		data[i] = byte(m.cell(from.word()).value >> (8 * (from.Address & 3)))
	}
}

// atomicNames maps the names that opcodes and buffer nodes give atomics to operations.
// A # stands for the width.
var atomicNames = map[string]string{
	"SWAP": "SWAP_B#", "CMPSWAP": "CMPSWAP_B#", "ADD": "ADD_U#", "SUB": "SUB_U#",
	"SMIN": "MIN_I#", "UMIN": "MIN_U#", "SMAX": "MAX_I#", "UMAX": "MAX_U#",
	"AND": "AND_B#", "OR": "OR_B#", "XOR": "XOR_B#", "NAND": "NAND_B#", "INC": "INC_U#", "DEC": "DEC_U#",
	"CSUB": "SUB_CLAMP_U#", "CSUB_U32": "SUB_CLAMP_U32", "COND_SUB_U32": "COND_SUB_U32",
	"FADD": "ADD_F#", "FSUB": "SUB_F#", "FMIN": "MIN_F#", "FMAX": "MAX_F#",
	"MIN_NUM_F32": "MIN_F32", "MAX_NUM_F32": "MAX_F32",
}

// AtomicOp returns the operation of an atomic, or nil. The memory system does not heed the
// wave's floating-point mode.
func AtomicOp(name string, width int) *ops.Op {
	if template, ok := atomicNames[name]; ok {
		name = template
	}
	if stem := name[:max(len(name)-1, 0)]; stem+"#" == name {
		name = fmt.Sprint(stem, width)
	}
	return ops.Lookup(name, &ops.Env{Generation: 12})
}
