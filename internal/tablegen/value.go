package tablegen

import (
	"slices"
	"strings"
)

// Value is the value of a field: [Unset], [Bit], [Int], [String], [Code],
// [*Bits], [*List], [*Dag] or [*Record].
//
// An unresolved expression, of an unexported type, can be found in three
// places: in the fields of a class, in a field declared with `field`, and as a
// bit that refers to an unset field.
type Value interface {
	// String returns the value in TableGen syntax.
	String() string

	typeOf() *valueType
	summarize() summary
}

type (
	// Unset is the value ?.
	Unset struct{}
	// Bit is a value of type bit.
	Bit bool
	// Int is a value of type int.
	Int int64
	// String is a string written in quotes.
	String string
	// Code is a string written as [{ }], or joined from one.
	Code string
)

// Bits is a value of type bits<n>.
type Bits struct {
	// Elems holds the bits, the least significant first.
	Elems []Value
	summary
}

// List is a value of type list<T>.
type List struct {
	Elems []Value
	typ   *valueType
	summary
}

// Dag is a value of type dag.
type Dag struct {
	Op     Value
	OpName string
	Args   []Value
	// Names holds the name of each argument without its $, or "" for none.
	Names []string
	// names is Names, except that it marks a name given as "" with blankName.
	names []string
	summary
}

// blankName stands for the empty name, which !dag can give an argument and
// which LLVM keeps apart from no name.
const blankName = "\x00"

func spelledName(name string) string { return strings.TrimPrefix(name, blankName) }

func (Unset) typeOf() *valueType     { return unsetType }
func (Bit) typeOf() *valueType       { return bitType }
func (Int) typeOf() *valueType       { return intType }
func (String) typeOf() *valueType    { return stringType }
func (Code) typeOf() *valueType      { return stringType }
func (b *Bits) typeOf() *valueType   { return bitsOf(len(b.Elems)) }
func (l *List) typeOf() *valueType   { return l.typ }
func (*Dag) typeOf() *valueType      { return dagType }
func (r *Record) typeOf() *valueType { return r.ancestry.typ }

func (Unset) summarize() summary      { return summary{} }
func (Bit) summarize() summary        { return summary{} }
func (Int) summarize() summary        { return summary{} }
func (s String) summarize() summary   { return summary{size: uint32(len(s))} }
func (c Code) summarize() summary     { return summary{size: uint32(len(c))} }
func (*Record) summarize() summary    { return summary{} }
func (s *summary) summarize() summary { return *s }

// dependencies says what a value waits for. Its low bits are a Bloom filter of
// the variables mentioned. It is zero exactly for concrete values.
type dependencies uint64

const (
	variableBits = 62

	anyVariable dependencies = 1<<variableBits - 1
	// onFinalPass marks a value that the last pass over a def may settle even
	// though none of its operands change.
	onFinalPass dependencies = 1 << variableBits
	// unfolded marks any expression.
	unfolded dependencies = 1 << (variableBits + 1)
)

// summary describes a value and everything inside it. Size and depth are kept
// because sharing lets a few operations build a value too big to walk.
type summary struct {
	deps  dependencies
	size  uint32
	depth uint32
}

func isConcrete(v Value) bool { return v.summarize().deps == 0 }

func isUnset(v Value) bool {
	_, unset := v.(Unset)
	return unset
}

// include adds the parts, of which nil ones are skipped, to the summary s.
func (ev *evaluator) include(s *summary, parts ...Value) {
	size := uint64(s.size)
	for _, part := range parts {
		if part == nil {
			continue
		}
		inner := part.summarize()
		s.deps |= inner.deps
		s.depth = max(s.depth, inner.depth+1)
		size += uint64(inner.size) + 1
	}
	if size > MaxValueSize {
		ev.failf(ev.statement, "value is too large (limit: %d elements and bytes of text)", MaxValueSize)
	}
	if s.depth > MaxValueDepth {
		ev.failf(ev.statement, "value is nested too deeply (limit: %d)", MaxValueDepth)
	}
	s.size = uint32(size)
	ev.spend(len(parts) + nodeCost)
}

func (ev *evaluator) newBits(elems []Value) *Bits {
	bits := &Bits{Elems: elems}
	ev.include(&bits.summary, elems...)
	return bits
}

// newList returns a list of type typ, which is the list's type, not its elements'.
func (ev *evaluator) newList(typ *valueType, elems []Value) *List {
	list := &List{Elems: elems, typ: typ}
	ev.include(&list.summary, elems...)
	return list
}

func (ev *evaluator) newDag(op Value, opName string, args []Value, names []string) *Dag {
	dag := &Dag{Op: op, OpName: opName, Args: args, Names: names, names: names}
	if slices.Contains(names, blankName) {
		dag.Names = make([]string, len(names))
		for i, name := range names {
			dag.Names[i] = spelledName(name)
		}
	}
	ev.include(&dag.summary, op)
	ev.include(&dag.summary, args...)
	return dag
}

// textOf returns the contents of a String or Code.
func textOf(v Value) (string, bool) {
	switch v := v.(type) {
	case String:
		return string(v), true
	case Code:
		return string(v), true
	}
	return "", false
}

// AsInt returns the number that an Int, a Bit or fully known Bits stand for.
func AsInt(v Value) (int64, bool) {
	switch v := v.(type) {
	case Int:
		return int64(v), true
	case Bit:
		return int64(truth(bool(v))), true
	case *Bits:
		var n int64
		for i, elem := range v.Elems {
			bit, known := elem.(Bit)
			if !known {
				return 0, false
			}
			n |= int64(truth(bool(bit))) << i
		}
		return n, true
	}
	return 0, false
}

func truth(b bool) Int {
	if b {
		return 1
	}
	return 0
}

// isComplete reports whether v is free of ?, dags and expressions aside.
func isComplete(v Value) bool {
	var elems []Value
	switch v := v.(type) {
	case Unset:
		return false
	case *Bits:
		elems = v.Elems
	case *List:
		elems = v.Elems
	}
	for _, elem := range elems {
		if !isComplete(elem) {
			return false
		}
	}
	return true
}
