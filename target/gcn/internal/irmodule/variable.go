package irmodule

import (
	"encoding/binary"
	"encoding/hex"
	"math"
	"math/big"
	"slices"
	"strconv"
	"strings"

	"github.com/x448/float16"
)

// MaxDataBytes bounds the part of a variable that has other bytes than zero.
const MaxDataBytes = 1 << 30

// Variable is the layout and the initial value of a global.
type Variable struct {
	Type    *Type
	Align   uint64
	Section string
	// Bytes are the first bytes of the initial value. The rest, up to Type.Size, are zero.
	Bytes []byte
	// Pointers are the places that hold a symbol's address, in order.
	Pointers []PointerField
	// Undefined says that the initial value is undef or poison, or that there is none.
	Undefined bool
	// FixedAddress is where LLVM has put a variable in LDS, if IsFixed.
	FixedAddress uint32
	IsFixed      bool
}

// PointerField is a place in a variable that the linker or the loader fills in.
type PointerField struct {
	At    uint64
	Bytes uint64 // 4 or 8
	To    Address
}

// Variable reads the rest of one of the module's globals.
func (m *Module) Variable(g *Global) (Variable, error) {
	r := m.readerAt(g.rest)
	v := Variable{Type: r.readType(), Undefined: true}
	if g.Defined {
		if v.Type.Kind == Opaque {
			r.fail("the type of @%s has no layout in memory", g.Name)
		}
		ahead := r.cursor
		first := ahead.word()
		v.Undefined = first == "undef" || first == "poison"
		r.constant(&v, v.Type, 0)
	}
	var fixed position
	for r.accept(',') {
		switch {
		case r.peek() == '!':
			if a := r.attachment(); a.name == "absolute_symbol" {
				fixed = a.node
			}
		case r.acceptWord("section"):
			v.Section = r.quoted()
		case r.acceptWord("align"):
			v.Align = r.alignment()
		default:
			if r.attribute(); r.peekInLine() == '"' {
				r.rawString()
			}
		}
	}
	v.settleAlignment()
	if r.err != nil || fixed == 0 {
		return v, r.result()
	}
	bounds, err := m.appendTuple(nil, fixed)
	if len(bounds) == 2 && bounds[0].Value.Offset+1 == bounds[1].Value.Offset {
		v.FixedAddress, v.IsFixed = uint32(bounds[0].Value.Offset), true
	}
	return v, err
}

// settleAlignment gives a variable at least what LLVM gives it, which selected code may rely on.
func (v *Variable) settleAlignment() {
	const large, ofStruct = 16, 8
	switch {
	case v.Align != 0 && v.Section != "":
	case v.Align != 0:
		v.Align = max(v.Align, v.Type.Align)
	case v.Type.Size > large:
		v.Align = max(large, v.Type.Align)
	default:
		inner := v.Type
		for inner.Kind == Array {
			inner = inner.Elem
		}
		if v.Align = v.Type.Align; inner.Kind == Struct {
			v.Align = max(v.Align, ofStruct)
		}
	}
}

// room returns so many of the variable's bytes, to be written, or nil if they lie past the limit.
func (r *reader) room(v *Variable, at, size uint64) []byte {
	end := at + size
	if end > MaxDataBytes {
		r.fail("an initial value is larger than the limit of %d bytes", MaxDataBytes)
		return nil
	}
	if missing := int(end) - len(v.Bytes); missing > 0 {
		v.Bytes = append(v.Bytes, make([]byte, missing)...)
	}
	return v.Bytes[at:end]
}

// constant reads a value of a type into v, at a byte offset.
func (r *reader) constant(v *Variable, t *Type, at uint64) {
	r.enter()
	defer r.leave()
	if r.acceptBlank() {
		return
	}
	switch t.Kind {
	case Array:
		r.array(v, t, at)
	case Struct:
		r.structure(v, t, at)
	case Vector:
		r.vector(v, t, at)
	case Opaque:
		r.expected("zeroinitializer")
	default:
		r.scalar(v, t, at*8)
	}
}

func (c *cursor) acceptBlank() bool {
	switch c.peek() {
	case 'z', 'u', 'p':
		return c.acceptWord("zeroinitializer") || c.acceptWord("undef") || c.acceptWord("poison")
	}
	return false
}

// elementType reads the type that each element of an aggregate repeats.
func (r *reader) elementType(want *Type) {
	if t := r.readType(); t.Kind != want.Kind || t.Size != want.Size {
		r.fail("an element's type is not the one that its aggregate has")
	}
}

// elements reads a list that must have so many elements.
func (r *reader) elements(count uint64, end byte, element func(i uint64)) {
	read := uint64(0)
	for ; r.more(int(read), end); read++ {
		if read == count {
			r.fail("a constant has more than the %d elements of its type", count)
			return
		}
		element(read)
	}
	if read < count {
		r.fail("a constant has %d elements, but its type has %d", read, count)
	}
}

func (r *reader) array(v *Variable, t *Type, at uint64) {
	if r.accept('c') {
		text := r.quoted()
		if uint64(len(text)) != t.Size {
			r.fail("a string has %d bytes, but its type has %d", len(text), t.Size)
		} else if text = strings.TrimRight(text, "\x00"); text != "" {
			copy(r.room(v, at, uint64(len(text))), text)
		}
		return
	}
	r.expect('[')
	r.elements(t.Len, ']', func(i uint64) {
		r.elementType(t.Elem)
		r.constant(v, t.Elem, at+i*t.Elem.Size)
	})
}

func (r *reader) structure(v *Variable, t *Type, at uint64) {
	if t.Packed {
		r.expect('<')
		defer r.expect('>')
	}
	r.expect('{')
	r.elements(uint64(len(t.Fields)), '}', func(i uint64) {
		r.elementType(t.Fields[i].Type)
		r.constant(v, t.Fields[i].Type, at+t.Fields[i].Offset)
	})
}

// vector reads a vector, whose elements are packed bit to bit.
func (r *reader) vector(v *Variable, t *Type, at uint64) {
	element := func(i uint64) {
		if r.elementType(t.Elem); !r.acceptBlank() {
			r.scalar(v, t.Elem, at*8+i*t.Elem.Bits)
		}
	}
	if !r.acceptWord("splat") {
		r.expect('<')
		r.elements(t.Len, '>', element)
		return
	}
	const maxSplat = 1 << 12
	if t.Len > maxSplat {
		r.fail("a splat has more than the limit of %d elements", maxSplat)
	}
	r.expect('(')
	start := r.pos
	for i := uint64(0); i < t.Len && r.err == nil; i++ {
		r.pos = start
		element(i)
	}
	r.expect(')')
}

// scalar reads a number or an address into v, at an offset in bits.
func (r *reader) scalar(v *Variable, t *Type, bit uint64) {
	var word [8]byte
	value := word[:]
	switch {
	case t.Kind == Integer && t.Bits > 64:
		value = r.wideInteger(t)
	case t.Kind == Quad:
		value = r.quad()
	case t.Kind == Integer || t.Kind == Pointer:
		address := r.address(t)
		if address.Symbol == "" {
			binary.LittleEndian.PutUint64(value, uint64(address.Offset))
		} else if t.Bits == 32 || t.Bits == 64 {
			v.Pointers = append(v.Pointers, PointerField{At: bit / 8, Bytes: t.Bits / 8, To: address})
		} else {
			r.fail("no relocation puts the address of @%s in %d bits", address.Symbol, t.Bits)
		}
	default:
		binary.LittleEndian.PutUint64(value, r.float(t))
	}
	if slices.Max(value) == 0 {
		return
	}
	width := min(t.Bits, uint64(len(value))*8)
	bytes := r.room(v, bit/8, (bit%8+width+7)/8)
	if bit%8 == 0 && width%8 == 0 || bytes == nil {
		copy(bytes, value)
		return
	}
	for i := range width {
		to := bit%8 + i
		bytes[to/8] |= (value[i/8] >> (i % 8) & 1) << (to % 8)
	}
}

// wideInteger reads an integer of more than 64 bits, and returns its bytes, lowest first.
func (r *reader) wideInteger(t *Type) []byte {
	const maxBits = 1 << 12
	word := r.word()
	n, ok := new(big.Int), false
	if t.Bits <= maxBits && len(word) <= maxBits {
		_, ok = n.SetString(word, 10)
	}
	if !ok {
		r.fail("expected an integer of at most %d bits", maxBits)
		return []byte{0}
	}
	n.Mod(n, new(big.Int).Lsh(big.NewInt(1), uint(t.Bits)))
	bytes := n.FillBytes(make([]byte, (t.Bits+7)/8))
	slices.Reverse(bytes)
	return bytes
}

// quad reads a 128-bit floating-point constant, which IR writes as its low and then its high 64 bits.
func (r *reader) quad() []byte {
	digits, _ := strings.CutPrefix(r.word(), "0xL")
	bytes, err := hex.DecodeString(digits)
	if err != nil || len(bytes) != 16 {
		r.fail("expected 0xL and the 32 digits of an fp128")
		return []byte{0}
	}
	slices.Reverse(bytes[:8])
	slices.Reverse(bytes[8:])
	return bytes
}

// float reads a floating-point constant and returns its bits. IR writes all types as doubles, in
// decimal or as bits, and the 16-bit types also as their own bits.
func (r *reader) float(t *Type) uint64 {
	start := int(r.here())
	word := r.word()
	var double uint64
	var err error
	switch {
	case strings.HasPrefix(word, "0xH") || strings.HasPrefix(word, "0xR"):
		if double, err = strconv.ParseUint(word[len("0xH"):], 16, 16); err == nil {
			return double
		}
	case strings.HasPrefix(word, "0x"):
		double, err = strconv.ParseUint(word[len("0x"):], 16, 64)
	default:
		var value float64
		value, err = strconv.ParseFloat(word, 64)
		double = math.Float64bits(value)
	}
	if err != nil {
		r.pos = start
		r.expected("a floating-point number")
	}
	switch single := narrow(double); t.Kind {
	case Half:
		return uint64(float16.Fromfloat32(math.Float32frombits(single)).Bits())
	case BFloat:
		return uint64(single >> 16)
	case Float:
		return uint64(single)
	}
	return double
}

// narrow converts the bits of a double to those of a float. A signalling NaN stays one.
func narrow(double uint64) uint32 {
	const exponent, fraction, droppedBits = 0xff << 23, 1<<23 - 1, 52 - 23
	if value := math.Float64frombits(double); !math.IsNaN(value) {
		return math.Float32bits(float32(value))
	}
	sign := uint32(double>>63) << 31
	return sign | exponent | uint32(double>>droppedBits)&fraction
}
