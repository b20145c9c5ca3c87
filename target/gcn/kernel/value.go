package kernel

import (
	"github.com/gcn-isel/gcn-isel/dag"
	"github.com/gcn-isel/gcn-isel/target/gcn/internal/chip"
)

// Value is a number, a vector or a pointer. It belongs to the [Builder] that made it.
type Value struct {
	owner *Builder
	v     dag.Value
	t     dag.Type
	space Space
}

// Type returns the value's type: for a pointer that of its address, and for the zero Value dag.NoType.
func (v Value) Type() dag.Type { return v.t }

// Space returns the memory that a pointer points into, or 0 if v is not a pointer.
func (v Value) Space() Space { return v.space }

// String returns the value's type as messages name it, such as "v4f32" or "global pointer".
func (v Value) String() string {
	switch {
	case v.owner == nil:
		return "no value"
	case v.space != 0:
		return v.space.String() + " pointer"
	}
	return v.Type().String()
}

func (v Value) hasTypeOf(other Value) bool { return v.space == other.space && v.Type() == other.Type() }

// Space is a kind of memory.
type Space uint8

// The kinds of memory.
const (
	Global   Space = iota + 1 // device memory
	ReadOnly                  // device memory that nothing writes while the kernel runs
	Local                     // LDS, which a work-group shares
	Private                   // one work-item's own
	Flat                      // any of these, as the address says
)

var spaces = [...]struct {
	name    string
	number  dag.AddrSpace
	address dag.Type
}{
	Global:   {"global", chip.Global, dag.I64},
	ReadOnly: {"read-only", chip.Global, dag.I64},
	Local:    {"local", chip.Local, dag.I32},
	Private:  {"private", chip.Private, dag.I32},
	Flat:     {"flat", chip.Flat, dag.I64},
}

func (s Space) valid() bool { return s >= Global && s <= Flat }

func (s Space) String() string {
	if !s.valid() {
		return "unknown"
	}
	return spaces[s].name
}

// isData reports whether a Value can have the type.
func isData(t dag.Type) bool { return t.IsInt() || t.IsFloat() }

func isScalarInt(t dag.Type) bool { return t.IsInt() && !t.IsVector() }

// withElem returns the type that has the lanes of t and the given element.
func withElem(t, elem dag.Type) dag.Type {
	if t.IsVector() {
		return dag.Vector(elem, t.Lanes())
	}
	return elem
}
