package irmodule

import (
	"math/bits"
	"strconv"
	"strings"

	"github.com/gcn-isel/gcn-isel/dag"
	"github.com/gcn-isel/gcn-isel/internal/round"
	"github.com/gcn-isel/gcn-isel/target/gcn/internal/chip"
)

// Kind is a family of types.
type Kind uint8

// The kinds. An Opaque type has no layout: void, a function, or a structure that holds an opaque one.
const (
	Opaque Kind = iota
	Integer
	Half
	BFloat
	Float
	Double
	Quad
	Pointer
	Vector
	Array
	Struct
)

// Type is a type with its layout in memory, which is the same for every amdgcn triple.
type Type struct {
	Kind   Kind
	Size   uint64 // with the padding that it has in an array
	Align  uint64
	Bits   uint64 // of a scalar
	Space  uint32 // of a pointer
	Len    uint64 // of a vector or an array
	Elem   *Type
	Fields []Field
	Packed bool
}

// Field is a member of a structure.
type Field struct {
	Type   *Type
	Offset uint64
}

// maxSize bounds a type's size, so that no sum of offsets overflows. It is the whole address space.
const maxSize = 1 << 48

type namedType struct {
	name    string
	at      position
	t       *Type
	reading bool
}

// naturalAlign returns the least power of two that holds so many bits.
func naturalAlign(width uint64) uint64 { return 1 << bits.Len64((max(width, 1)+7)/8-1) }

func scalar(kind Kind, width uint64) *Type {
	align := naturalAlign(width)
	if kind == Integer {
		align = min(align, 8)
	}
	return &Type{Kind: kind, Bits: width, Align: align, Size: round.Up((width+7)/8, align)}
}

// The commonest types are shared, as no Type is changed once it has been read.
var (
	int32Type, int64Type  = scalar(Integer, 32), scalar(Integer, 64)
	floatType, doubleType = scalar(Float, 32), scalar(Double, 64)
)

func pointer(space uint32) *Type {
	const bufferPointer, bufferResource, stridedBufferPointer = 7, 8, 9
	width := uint64(64)
	switch {
	case space < bufferPointer && chip.IsShort(dag.AddrSpace(space)):
		width = 32
	case space == bufferPointer:
		width = 160
	case space == bufferResource:
		width = 128
	case space == stridedBufferPointer:
		width = 192
	}
	t := scalar(Pointer, width)
	t.Space = space
	return t
}

func opaque() *Type { return &Type{Align: 1} }

// resolve reads a named type's definition, once. Parse does so for all, so later readers only look.
func (r *reader) resolve(named *namedType) *Type {
	switch {
	case named.t != nil:
		return named.t
	case r.err != nil:
		return opaque()
	case named.reading:
		r.fail("the type %%%s contains itself", named.name)
		return opaque()
	}
	resume := r.pos
	r.pos, named.reading = int(named.at), true
	if named.t = r.readType(); r.err == nil {
		r.pos = resume
	}
	return named.t
}

func (r *reader) readType() *Type {
	r.enter()
	defer r.leave()
	switch r.peek() {
	case '%':
		name := r.name()
		if named := r.m.types[name]; named != nil {
			return r.resolve(named)
		}
		r.fail("the type %%%s is not defined", name)
		return opaque()
	case '[':
		r.pos++
		return r.sequenceType(Array, ']')
	case '{':
		return r.structType(false)
	case '<':
		if r.pos++; r.peek() != '{' {
			return r.sequenceType(Vector, '>')
		}
		t := r.structType(true)
		r.expect('>')
		return t
	}
	return r.keywordType()
}

func (r *reader) keywordType() *Type {
	start := r.pos
	word := r.word()
	switch word {
	case "i32":
		return int32Type
	case "i64":
		return int64Type
	case "half":
		return scalar(Half, 16)
	case "bfloat":
		return scalar(BFloat, 16)
	case "float":
		return floatType
	case "double":
		return doubleType
	case "fp128":
		return scalar(Quad, 128)
	case "ptr":
		if r.acceptWord("addrspace") {
			return pointer(r.addressSpace())
		}
		return pointer(0)
	case "target":
		r.skipToken()
		return opaque()
	case "opaque", "void", "metadata", "token", "label", "x86_fp80", "ppc_fp128":
		return opaque()
	}
	const widthBits = 23
	width, err := strconv.ParseUint(strings.TrimPrefix(word, "i"), 10, widthBits)
	if err != nil || width == 0 || word[0] != 'i' {
		r.pos = start
		r.expected("a type")
		return opaque()
	}
	return scalar(Integer, width)
}

func (r *reader) sequenceType(kind Kind, end byte) *Type {
	t := &Type{Kind: kind, Len: r.unsigned(64)}
	r.expectWord("x")
	t.Elem = r.readType()
	r.expect(end)
	switch {
	case t.Elem.Kind == Opaque:
		return opaque()
	case t.Len > maxSize/max(t.Elem.Size, 1):
		r.fail("a type is larger than the address space")
		return opaque()
	case kind == Array:
		t.Size, t.Align = t.Len*t.Elem.Size, t.Elem.Align
	case t.Elem.Bits == 0 || t.Len == 0:
		r.fail("a vector must have one or more scalars")
		return opaque()
	default:
		t.Align = naturalAlign(t.Len * t.Elem.Bits)
		t.Size = t.Align
	}
	return t
}

func (r *reader) structType(packed bool) *Type {
	t := &Type{Kind: Struct, Align: 1, Packed: packed}
	r.expect('{')
	for i := 0; r.more(i, '}'); i++ {
		field := r.readType()
		if field.Kind == Opaque {
			t.Kind = Opaque
		}
		if !packed {
			t.Size, t.Align = round.Up(t.Size, field.Align), max(t.Align, field.Align)
		}
		t.Fields = append(t.Fields, Field{field, t.Size})
		if t.Size += field.Size; t.Size > maxSize {
			r.fail("a type is larger than the address space")
		}
	}
	t.Size = round.Up(t.Size, t.Align)
	return t
}

// Param is a parameter of a function.
type Param struct {
	Name  string // empty if it has only a number
	Type  *Type
	ByRef *Type  // what a pointer with the byref attribute stands for
	Align uint64 // of what it points to; 0 if not given

	NoAlias, ReadsOnly, WritesOnly bool
	ByValue, InRegisters           bool
	IsHidden                       bool // it is one of a kernel's hidden arguments, preloaded
}

// AppendParams appends the parameters of one of the module's functions.
func (m *Module) AppendParams(params []Param, f *Function) ([]Param, error) {
	r := m.readerAt(f.params)
	r.expect('(')
	for i := 0; r.more(i, ')'); i++ {
		if !r.acceptWord("...") {
			params = append(params, r.param())
		}
	}
	return params, r.result()
}

func (r *reader) param() Param {
	param := Param{Type: r.readType()}
	for r.peek() != ',' && r.peek() != ')' && r.err == nil {
		switch {
		case r.peek() == '%':
			isNumber := r.pos+1 < len(r.text) && isDigit(r.text[r.pos+1])
			if name := r.name(); !isNumber {
				param.Name = name
			}
		case r.acceptWord("align"):
			inParentheses := r.accept('(')
			if param.Align = r.alignment(); inParentheses {
				r.expect(')')
			}
		case r.acceptWord("byref"):
			r.expect('(')
			param.ByRef = r.readType()
			r.expect(')')
		default:
			param.qualify(r.attribute().Key)
		}
	}
	return param
}

func (param *Param) qualify(attribute string) {
	switch attribute {
	case "noalias":
		param.NoAlias = true
	case "readonly", "readnone":
		param.ReadsOnly = true
	case "writeonly":
		param.WritesOnly = true
	case "byval":
		param.ByValue = true
	case "inreg":
		param.InRegisters = true
	case "amdgpu-hidden-argument":
		param.IsHidden = true
	}
}
