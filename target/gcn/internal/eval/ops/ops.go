// Package ops gives the meaning of each pure operation, once, for both sides of a comparison.
//
// An operation is named as the ISA names it, less the encoding's prefix and suffix: "ADD_F32",
// "CVT_F64_I32", "CMP_LT_U16". [Lookup] splits a name into a stem and types, so one table line
// serves every width, and serves the S_, V_ and V_PK_ opcodes, atomics and DAG nodes alike.
// Approximate instructions such as RCP give the correctly rounded result.
package ops

import (
	"strconv"
	"strings"
	"sync"

	"github.com/gcn-isel/gcn-isel/dag"
	"github.com/gcn-isel/gcn-isel/internal/intbits"
)

// Class is how a value's bits are read.
type Class uint8

// The classes of value.
const (
	Unsigned Class = iota
	Signed
	Float
	BFloat
	FP8 // 4 exponent bits
	BF8 // 5 exponent bits
)

// Type is the type of an operand or a result.
type Type struct {
	Class Class
	Bits  int
}

// The types that have a use outside a name.
var (
	U32  = Type{Unsigned, 32}
	I32  = Type{Signed, 32}
	F16  = Type{Float, 16}
	BF16 = Type{BFloat, 16}
	F32  = Type{Float, 32}
	F64  = Type{Float, 64}
)

// ParseType reads a type as opcodes spell it: "U32", "I24", "B64", "F16", "BF16", "FP8".
func ParseType(name string) (Type, bool) {
	switch name {
	case "FP8":
		return Type{FP8, 8}, true
	case "BF8":
		return Type{BF8, 8}, true
	case "BF16":
		return BF16, true
	case "F16", "F32", "F64":
		bits, _ := strconv.Atoi(name[1:])
		return Type{Float, bits}, true
	}
	if name == "" || !strings.Contains("BUI", name[:1]) {
		return Type{}, false
	}
	bits, err := strconv.Atoi(name[1:])
	t := Type{Unsigned, bits}
	if name[0] == 'I' {
		t.Class = Signed
	}
	return t, err == nil && bits >= 1 && bits <= 64
}

// IsFloat reports whether t is any floating-point type.
func (t Type) IsFloat() bool { return t.Class >= Float }

// Mask returns a value with all of t's bits set.
func (t Type) Mask() uint64 { return intbits.Low(t.Bits) }

// SignBit returns a value with t's top bit set.
func (t Type) SignBit() uint64 { return 1 << (t.Bits - 1) }

// Int returns the low bits of x, extended as t's class says.
func (t Type) Int(x uint64) int64 {
	if t.Class == Signed {
		return intbits.SignExtend(x, t.Bits)
	}
	return int64(x & t.Mask())
}

// Env is the state of the processor on which results depend.
type Env struct {
	Mode       dag.Mode
	Rounding   uint8 // the four rounding bits of the MODE register
	Generation int   // 9 for gfx9
}

// Flow says which result bits depend on an operand's bit, so that undefined bits can be followed.
type Flow uint8

// The ways in which bits flow through an operation.
const (
	Everywhere Flow = iota // any bit may change every bit
	Upward                 // a bit changes only itself and higher bits
	InPlace                // a bit changes only the same bit
	Moved                  // each bit is a monotonic function of bits of the first Op.Data operands
)

// Func computes one lane. Operands come masked to their types, and the result is masked after.
type Func func(o *Op, a, b, c uint64) uint64

// Op is an operation bound to its types, with the state of one evaluation.
type Op struct {
	Stem    string
	Out     Type
	In      [3]Type
	Arity   int
	Flow    Flow
	Data    int  // for a Flow of Moved
	CarryIn bool // it reads Carry

	Env   *Env
	Clamp bool // the clamp modifier: integers saturate, and floats are held to [0, 1]
	Carry bool // the carry, borrow or condition going in, and the one coming out

	fn       Func
	batch    batchFunc // nil for most
	rows     rowFunc   // likewise
	flushing dag.Mode  // the modes in which rows cannot be used
	inMasks  [3]uint64
	outMask  uint64
}

func (o *Op) findMasks() {
	o.outMask = o.Out.Mask()
	for i, t := range o.In {
		o.inMasks[i] = t.Mask()
	}
}

// Apply computes the operation for one lane.
func (o *Op) Apply(a, b, c uint64) uint64 {
	return o.fn(o, a&o.inMasks[0], b&o.inMasks[1], c&o.inMasks[2]) & o.outMask
}

// definition is a line of a table of operations.
type definition struct {
	// types lists the result's type and then each operand's. R stands for the first type in the
	// name and S for the last. A final + says that the operation reads Carry.
	types string
	fn    Func
	batch batchFunc
	rows  rowFuncs
	flow  Flow
	data  int
}

func def(types string, fn Func) definition { return definition{types: types, fn: fn} }

func (d definition) flowing(flow Flow) definition { d.flow = flow; return d }

func (d definition) batched(batch batchFunc) definition { d.batch = batch; return d }

func (d definition) inRows(rows rowFuncs) definition { d.rows = rows; return d }

func (d definition) inWords(words rowFunc) definition { return d.inRows(rowFuncs{U32: words}) }

func (d definition) moving(operands int) definition { d.flow, d.data = Moved, operands; return d }

// Widened returns the operation with another type for an integer operand.
func (o *Op) Widened(operand int, t Type) *Op {
	widened := *o
	if widened.In[operand] = t; t != o.In[operand] {
		widened.rows = nil
	}
	widened.findMasks()
	return &widened
}

// ClampedIf returns the operation with the clamp modifier, or else as it is.
func (o *Op) ClampedIf(clamps bool) *Op {
	if !clamps {
		return o
	}
	clamped := *o
	clamped.Clamp = true
	return &clamped
}

// known holds the operations that have been looked up, by name.
var known sync.Map

// Lookup returns the named operation, or nil if there is none.
func Lookup(name string, env *Env) *Op {
	found, ok := known.Load(name)
	if !ok {
		parsed := parse(name)
		if parsed == nil {
			return nil
		}
		found, _ = known.LoadOrStore(strings.Clone(name), parsed)
	}
	o := *found.(*Op)
	o.Env = env
	return &o
}

func parse(name string) *Op {
	stem, first, last := name, Type{}, Type{}
	for {
		at := strings.LastIndexByte(stem, '_')
		t, isType := ParseType(stem[at+1:])
		if at < 0 || !isType {
			break
		}
		if stem, first = stem[:at], t; last.Bits == 0 {
			last = t
		}
	}
	d, found := special()[name]
	if !found && last.Bits != 0 {
		d, found = familyOf(stem, first, last)
	}
	if !found {
		return nil
	}
	types, carryIn := strings.CutSuffix(d.types, "+")
	o := &Op{Stem: strings.Clone(stem), Flow: d.flow, Data: d.data, CarryIn: carryIn, fn: d.fn, batch: d.batch}
	for i, word := range strings.Fields(types) {
		t, _ := ParseType(word)
		switch word {
		case "R":
			t = first
		case "S":
			t = last
		}
		if o.Arity = i; i == 0 {
			o.Out = t
		} else {
			o.In[i-1] = t
		}
	}
	if first == last {
		o.rows, o.flushing = d.rows[first], first.flushing()
	}
	o.findMasks()
	return o
}

func familyOf(stem string, first, last Type) (definition, bool) {
	if condition, ok := strings.CutPrefix(stem, "CMP_"); ok && condition != "CLASS" {
		return comparison(condition, last)
	}
	if d, ok := conversions()[stem]; ok {
		return d, true
	}
	table := integerOps()
	if first.IsFloat() || last.IsFloat() {
		table = floatOps()
	}
	d, ok := table[stem]
	return d, ok
}

// Bit returns 1 for true and 0 for false.
func Bit(b bool) uint64 {
	if b {
		return 1
	}
	return 0
}

// Mix hashes two values. It stands for functions whose meaning is not modelled.
func Mix(a, b uint64) uint64 {
	x := (a ^ a>>29 ^ 0x2545f4914f6cdd1d) * intbits.Golden
	x = (x ^ x>>32 + b) * 0xbf58476d1ce4e5b9
	x = (x ^ x>>30) * 0x94d049bb133111eb
	return x ^ x>>31
}

// Hash hashes a name.
func Hash(name string) uint64 {
	h := uint64(len(name))
	for i := range len(name) {
		h = h*0x100000001b3 ^ uint64(name[i])
	}
	return Mix(h, 0)
}

// swapped gives f its first two operands in the other order.
func swapped(f Func) Func { return func(o *Op, a, b, c uint64) uint64 { return f(o, b, a, c) } }

// then is outer(inner(a, b), c).
func then(inner, outer Func) Func {
	return func(o *Op, a, b, c uint64) uint64 { return outer(o, inner(o, a, b, 0)&o.Out.Mask(), c, 0) }
}
