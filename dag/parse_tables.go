package dag

import (
	"hash/maphash"
	"strings"

	"github.com/gcn-isel/gcn-isel/internal/intbits"
)

// The reader's lookup tables are emptied for every block or function, so each entry carries the
// generation that wrote it, and emptying a table is starting a new generation.

// label is a number that names something in the text: 12 in "t12", "%12" or "bb.12", or an address.
type label struct {
	number uint64
	hex    bool
}

// labelTable maps labels to values. Small decimal labels, the usual kind, index a slice.
type labelTable[T any] struct {
	generation uint32
	expected   int // the labels below it may lengthen dense
	dense      []labelEntry[T]
	sparse     map[label]*labelEntry[T]
}

type labelEntry[T any] struct {
	generation uint32
	value      T
}

// reset empties the table. It must be called before the first use.
func (t *labelTable[T]) reset() {
	if t.generation++; t.generation == 0 {
		*t = labelTable[T]{generation: 1}
	}
	t.sparse = nil
}

// reserve makes room for the labels below n in the slice, while the map is empty.
func (t *labelTable[T]) reserve(n int) {
	if n > len(t.dense) {
		t.dense = append(t.dense, make([]labelEntry[T], max(n-len(t.dense), len(t.dense)))...)
	}
}

// expect is reserve for a table of which little may be used.
func (t *labelTable[T]) expect(n int) { t.expected = n }

// entry returns the place for a label's value, which may be empty. It is valid until the next call.
func (t *labelTable[T]) entry(key label) *labelEntry[T] {
	if entry := t.denseEntry(key); entry != nil {
		return entry
	}
	return t.entryBeyond(key)
}

// denseEntry is entry, at the cost of no call, for a label that the slice has room for. It is nil for any other.
func (t *labelTable[T]) denseEntry(key label) *labelEntry[T] {
	if key.hex || key.number >= uint64(len(t.dense)) {
		return nil
	}
	return &t.dense[key.number]
}

func (t *labelTable[T]) entryBeyond(key label) *labelEntry[T] {
	const alwaysDense = 1 << 12
	entry := t.sparse[key]
	switch {
	case entry != nil:
		return entry
	case !key.hex && key.number < uint64(max(alwaysDense, t.expected)) && t.sparse == nil:
		t.reserve(int(key.number) + 1)
		return &t.dense[key.number]
	case t.sparse == nil:
		t.sparse = map[label]*labelEntry[T]{}
	}
	entry = new(labelEntry[T])
	t.sparse[key] = entry
	return entry
}

func (t *labelTable[T]) holds(e *labelEntry[T]) bool { return e.generation == t.generation }

// holdsDense reports whether the slice has a value for a decimal label.
func (t *labelTable[T]) holdsDense(number uint64) bool {
	return number < uint64(len(t.dense)) && t.dense[number].generation == t.generation
}

func (t *labelTable[T]) fill(e *labelEntry[T], value T) { e.generation, e.value = t.generation, value }

func (t *labelTable[T]) set(key label, value T) { t.fill(t.entry(key), value) }

func (t *labelTable[T]) get(key label) (value T, found bool) {
	entry := t.denseEntry(key)
	if entry == nil {
		if entry = t.sparse[key]; entry == nil {
			return value, false
		}
	}
	return entry.value, t.holds(entry)
}

// numberSet is a set of the numbers of registers, blocks or stack objects.
type numberSet struct{ labelTable[struct{}] }

// numberLabel folds negative numbers, such as those of fixed stack objects, among the small ones.
func numberLabel(n int32) label { return label{number: uint64(uint32(n<<1 ^ n>>31))} }

func (s *numberSet) hasNumber(n uint32) bool {
	_, found := s.get(numberLabel(int32(n)))
	return found
}

func (s *numberSet) addNumber(n uint32) (isNew bool) {
	entry := s.entry(numberLabel(int32(n)))
	isNew = !s.holds(entry)
	s.fill(entry, struct{}{})
	return isNew
}

// leafKey is all that tells one leaf from another.
type leafKey struct {
	bits int64
	op   Op
	typ  Type
}

// leafTable finds a block's leaves by open addressing.
type leafTable struct {
	generation uint16
	count      int
	slots      []leafSlot // a power of two long, and at most half full
	moving     []leafSlot // room for growing
}

type leafSlot struct {
	bits  int64
	tag   leafTag
	value Value
}

// leafTag is a generation, a leaf's Op and its Type. Packed, they are compared at once, and four slots
// share a cache line.
type leafTag uint32

func (tag leafTag) generation() uint16 { return uint16(tag >> 16) }

// reset empties the table. It must be called before the first use.
func (t *leafTable) reset() {
	if t.generation++; t.generation == 0 {
		*t = leafTable{generation: 1}
	}
	// The leaves of small blocks would miss the cache all over a table that one large block has grown.
	const cachedSlots = 1 << 9
	if len(t.slots) > cachedSlots && t.count > 0 && t.count < cachedSlots/8 {
		t.slots = t.slots[:cachedSlots]
	}
	t.count = 0
}

// find returns where the leaf's value is kept. A new leaf has NoValue there, for the caller to replace.
func (t *leafTable) find(key leafKey) *Value {
	if 2*t.count >= len(t.slots) {
		t.grow()
	}
	tag := leafTag(t.generation)<<16 | leafTag(key.op)<<8 | leafTag(key.typ)
	slot := t.slotOf(key.bits, tag)
	if slot.tag != tag {
		*slot = leafSlot{key.bits, tag, NoValue}
		t.count++
	}
	return &slot.value
}

// slotOf returns the slot that holds a leaf, or else the empty one where it belongs.
func (t *leafTable) slotOf(bits int64, tag leafTag) *leafSlot {
	for at := uint64(bits^bits>>32^int64(uint16(tag))<<16) * intbits.Golden >> 32; ; at++ {
		slot := &t.slots[at&uint64(len(t.slots)-1)]
		if slot.tag.generation() != t.generation || slot.tag == tag && slot.bits == bits {
			return slot
		}
	}
}

func (t *leafTable) grow() {
	old := t.slots
	if length := max(32, 4*len(old)); length > cap(old) {
		t.slots = make([]leafSlot, length)
	} else {
		t.moving = append(t.moving[:0], old...)
		clear(old)
		t.slots, old = old[:length], t.moving
	}
	for _, slot := range old {
		if slot.tag.generation() == t.generation {
			*t.slotOf(slot.bits, slot.tag) = slot
		}
	}
}

// stringPool turns bytes into strings without an allocation for each. It remembers recent strings
// and cuts new ones from a slab that is never overwritten, so they outlive the reuse of a Function.
type stringPool struct {
	recent [512]string
	slab   strings.Builder
}

var textSeed = maphash.MakeSeed()

func (p *stringPool) get(text []byte) string {
	const slabBytes = 8 << 10
	slot := &p.recent[maphash.Bytes(textSeed, text)%uint64(len(p.recent))]
	if *slot != string(text) {
		if p.slab.Cap()-p.slab.Len() < len(text) {
			p.slab.Reset()
			p.slab.Grow(max(slabBytes, len(text)))
		}
		p.slab.Write(text)
		*slot = p.slab.String()[p.slab.Len()-len(text):]
	}
	return *slot
}
