package dag

import (
	"slices"
	"strconv"
	"strings"
)

// Type is the type of one result of a node: a scalar, a vector, a chain or glue.
// The low four bits name the element and the high four the lane count.
type Type uint8

// The scalar types. [Vector] makes the rest.
const (
	NoType Type = iota
	Chain
	Glue
	Untyped
	I1
	I8
	I16
	I32
	I64
	I128
	F16
	BF16
	F32
	F64
)

// NumTypes bounds the numeric value of a [Type].
const NumTypes = 256

var (
	scalarNames = [...]string{
		"?", "ch", "glue", "Untyped", "i1", "i8", "i16", "i32", "i64", "i128", "f16", "bf16", "f32", "f64",
	}
	scalarBits = [16]uint8{I1: 1, I8: 8, I16: 16, I32: 32, I64: 64, I128: 128, F16: 16, BF16: 16, F32: 32, F64: 64}
	laneCounts = [16]uint8{1, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 16, 32, 64}
)

// Vector returns the type with the given element and lane count, or NoType if there is none.
// Vectors have 1 to 12, 16, 32 or 64 lanes.
func Vector(elem Type, lanes int) Type {
	if elem.IsVector() || scalarBits[elem.Elem()] == 0 || lanes < 1 || lanes > 64 {
		return NoType
	}
	code := slices.Index(laneCounts[1:], uint8(lanes))
	if code < 0 {
		return NoType
	}
	return Type(code+1)<<4 | elem
}

// Int returns the scalar integer type of the given width, or NoType if there is none.
func Int(bits int) Type {
	for t := I1; t <= I128; t++ {
		if t.Bits() == bits {
			return t
		}
	}
	return NoType
}

// ParseType returns the type that LLVM writes as name, or NoType if there is none.
func ParseType(name string) Type {
	if i := slices.Index(scalarNames[:], name); i >= 0 {
		return Type(i)
	}
	rest, isVector := strings.CutPrefix(name, "v")
	elem := strings.TrimLeft(rest, "0123456789")
	lanes, err := strconv.Atoi(rest[:len(rest)-len(elem)])
	i := slices.Index(scalarNames[:], elem)
	if !isVector || err != nil || i < 0 {
		return NoType
	}
	return Vector(Type(i), lanes)
}

// Elem returns the element type of a vector, and any other type itself.
func (t Type) Elem() Type { return t & 15 }

// Lanes returns the number of elements, which is 1 for a scalar.
func (t Type) Lanes() int { return int(laneCounts[t>>4]) }

// Bits returns the width of the whole type, which is 0 for a chain or glue.
func (t Type) Bits() int { return int(scalarBits[t&15]) * t.Lanes() }

// IsVector reports whether t is a vector.
func (t Type) IsVector() bool { return t > 15 }

// IsInt reports whether t is an integer or a vector of integers.
func (t Type) IsInt() bool { return t.Elem().isScalarInt() }

func (t Type) isScalarInt() bool { return t >= I1 && t <= I128 }

// IsFloat reports whether t is a float or a vector of floats.
func (t Type) IsFloat() bool { return t.Elem().isScalarFloat() }

func (t Type) isScalarFloat() bool { return t >= F16 && t <= F64 }

// IsValue reports whether t carries data, as opposed to the ordering that chains and glue carry.
func (t Type) IsValue() bool { return t > Glue }

// String returns LLVM's name for the type.
func (t Type) String() string {
	if t.Elem() > F64 {
		return "?"
	}
	if t.IsVector() {
		return "v" + strconv.Itoa(t.Lanes()) + scalarNames[t.Elem()]
	}
	return scalarNames[t]
}
