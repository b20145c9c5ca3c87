package table

import (
	"encoding/binary"
	"strings"
	"unsafe"

	"golang.org/x/exp/constraints"

	"github.com/gcn-isel/gcn-isel/dag"
	"github.com/gcn-isel/gcn-isel/internal/round"
)

// Encode returns the table's binary form, which is not stable between releases.
func (t *Table) Encode() []byte {
	c := &codec{writing: true}
	c.table(t)
	return c.out
}

// Decode reads what this build's Encode wrote. The table's strings and longer lists point into data, so
// they can be appended to or replaced, but not written.
func Decode(data string) *Table {
	if uintptr(unsafe.Pointer(unsafe.StringData(data)))%arrayAlignment != 0 {
		data = strings.Clone(data)
	}
	t := new(Table)
	(&codec{in: data}).table(t)
	return t
}

// codec reads or writes a table, as varints and arrays. One walk over the fields serves both directions.
// encoding/gob would take several times the whole start-up budget to read a table.
type codec struct {
	writing bool
	in      string
	at      uint // in in
	out     []byte
}

func number[T constraints.Integer](c *codec, v *T) {
	switch at := c.at; {
	case at < uint(len(c.in)) && c.in[at] < 0x80:
		*v, c.at = T(c.in[at]), at+1
	case c.writing:
		c.write(uint64(*v))
	default:
		*v = T(c.read())
	}
}

func (c *codec) write(v uint64) { c.out = binary.AppendUvarint(c.out, v) }

func (c *codec) read() (v uint64) {
	for at, shift := c.at, 0; ; at, shift = at+1, shift+7 {
		if v |= uint64(c.in[at]&0x7f) << (shift & 63); c.in[at] < 0x80 {
			c.at = at + 1
			return v
		}
	}
}

func bit(b bool) uint64 {
	if b {
		return 1
	}
	return 0
}

func (c *codec) bool(v *bool) {
	n := bit(*v)
	number(c, &n)
	*v = n != 0
}

func (c *codec) string(s *string) {
	if c.writing {
		c.write(uint64(len(*s)))
		c.out = append(c.out, *s...)
		return
	}
	n := uint(c.read())
	*s, c.at = c.in[c.at:][:n], c.at+n
}

func list[S ~[]T, T any](c *codec, s *S, each func(*codec, *T)) {
	if c.writing {
		c.write(uint64(len(*s)))
	} else if n := c.read(); n > 0 {
		*s = make(S, n)
		clear(*s) // a fresh page that is first read, as by a nil check, and then written faults twice
	}
	for i := range *s {
		each(c, &(*s)[i])
	}
}

func span[T any](c *codec, s *Span[T]) {
	number(c, &s.Start)
	number(c, &s.End)
}

// arrayAlignment is what the start of an array is a multiple of.
const arrayAlignment = 8

// array is list for the long lists, whose elements have no pointers and no padding but blank fields. Such a
// list is written as it lies in the memory of a little-endian machine, where reading it takes no time or memory.
func array[S ~[]T, T any](c *codec, s *S) {
	length := len(*s)
	number(c, &length)
	if c.writing {
		c.out = append(c.out, make([]byte, round.Up(len(c.out), arrayAlignment)-len(c.out))...)
		c.out, _ = binary.Append(c.out, binary.LittleEndian, []T(*s)) // it fails only for a type with pointers
		return
	}
	start := round.Up(c.at, arrayAlignment)
	c.at = start + uint(length)*uint(unsafe.Sizeof(*new(T)))
	isBigEndian := binary.NativeEndian.Uint16([]byte{0, 1}) == 1
	if encoded := c.in[start:c.at]; isBigEndian {
		*s = make(S, length)
		_, _ = binary.Decode([]byte(encoded), binary.LittleEndian, []T(*s)) // as above
	} else if length > 0 {
		*s = unsafe.Slice((*T)(unsafe.Pointer(unsafe.StringData(encoded))), length)
	}
}

func (c *codec) table(t *Table) {
	list(c, &t.Ops, (*codec).op)
	list(c, &t.Conditions, (*codec).condition)
	list(c, &t.Classes, (*codec).class)
	list(c, &t.Registers, func(c *codec, r *Register) { c.string(&r.Name); number(c, &r.Class) })
	list(c, &t.OperandTypes, (*codec).operandType)
	list(c, &t.Fields, (*codec).field)
	array(c, &t.Instructions)
	list(c, &t.Mappings, func(c *codec, m *Mapping) { c.string(&m.Kind); number(c, &m.From); number(c, &m.To) })
	list(c, &t.Hooks, (*codec).hook)
	array(c, &t.Rules)
	array(c, &t.Conversions)
	array(c, &t.ByOp)
	array(c, &t.Candidates)
	array(c, &t.AsksAbout)
	array(c, &t.ConditionLists)
	array(c, &t.RegisterLists)
	list(c, &t.Operands, (*codec).operand)
	list(c, &t.Ranges, (*codec).immediateRange)
	array(c, &t.Steps)
	array(c, &t.Slots)
	array(c, &t.Emits)
	array(c, &t.Args)
	array(c, &t.TypeSets)
	list(c, &t.MemoryTests, (*codec).memoryTest)
	array(c, &t.Builds)
	array(c, &t.Ints)
	list(c, &t.Files, (*codec).string)
	array(c, &t.AboutAt)
	array(c, &t.Texts)
	c.string(&t.Abouts)
}

func (c *codec) op(o *dag.OpInfo) {
	c.string(&o.Name)
	number(c, &o.Properties)
	number(c, &o.Signature.Results)
	number(c, &o.Signature.Operands)
	c.bool(&o.Signature.Variadic)
	list(c, &o.Signature.Constraints, func(c *codec, k *dag.Constraint) {
		number(c, &k.Kind)
		number(c, &k.A)
		number(c, &k.B)
		number(c, &k.Type)
	})
}

func (c *codec) hook(v *Hook) {
	c.string(&v.Name)
	number(c, &v.Kind)
	c.pos(&v.Pos)
	list(c, &v.LooksAt, number[dag.Op])
	c.bool(&v.PassesOthers)
	number(c, &v.OtherOutputs)
}

func (c *codec) condition(v *Condition) {
	c.string(&v.Name)
	c.string(&v.Needs)
	c.pos(&v.Pos)
	number(c, &v.Kind)
	c.string(&v.Feature)
	span(c, &v.Terms)
}

func (c *codec) class(v *Class) {
	c.string(&v.Name)
	number(c, &v.Bank)
	number(c, &v.Bits)
	number(c, &v.Members)
	number(c, &v.Default)
	number(c, &v.If)
	number(c, &v.Then)
	number(c, &v.Else)
	number(c, &v.Role)
}

func (c *codec) operandType(v *OperandType) {
	c.string(&v.Name)
	number(c, &v.Scalar)
	number(c, &v.Vector)
	number(c, &v.Implicit)
	number(c, &v.Imm)
	number(c, &v.Literal)
	c.bool(&v.AnyLane)
}

func (c *codec) operand(v *Operand) {
	c.string(&v.Name)
	number(c, &v.Type)
	number(c, &v.TiedTo)
	c.bool(&v.EarlyClobber)
	number(c, &v.Field)
	number(c, &v.TargetTag)
	number(c, &v.Packed.Shift)
	number(c, &v.Packed.Width)
}

func (c *codec) field(v *Field) {
	span(c, &v.Ranges)
	c.string(&v.Check)
	c.pos(&v.Pos)
}

func (c *codec) immediateRange(v *Range) {
	number(c, &v.Min)
	number(c, &v.Max)
	number(c, &v.Step)
	number(c, &v.If)
}

func (c *codec) pos(v *Pos) {
	number(c, &v.File)
	number(c, &v.Column)
	number(c, &v.Line)
}

func (c *codec) memoryTest(v *MemoryTest) {
	number(c, &v.Spaces)
	number(c, &v.Extensions)
	number(c, &v.MinAlign)
	number(c, &v.Bits)
}
