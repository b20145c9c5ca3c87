package table

import (
	"encoding/binary"

	"golang.org/x/exp/constraints"

	"github.com/gcn-isel/gcn-isel/dag"
)

// Encode returns the table's binary form, which is not stable between releases.
func (t *Table) Encode() []byte {
	c := &codec{writing: true}
	c.table(t)
	return c.out
}

// Decode reads what this build's Encode wrote. The table's strings point into data.
func Decode(data string) *Table {
	t := new(Table)
	(&codec{in: data}).table(t)
	return t
}

// codec reads or writes a table, mostly as varints. One walk over the fields serves both directions.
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

// word reads or writes eight bytes. For what has many small fields, or is seldom small, one call
// of this costs a fraction of the varints.
func (c *codec) word(v uint64) uint64 {
	const size = 8
	if c.writing {
		c.out = binary.LittleEndian.AppendUint64(c.out, v)
		return v
	}
	c.at += size
	return binary.LittleEndian.Uint64([]byte(c.in[c.at-size : c.at]))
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
	w := c.word(uint64(s.Start) | uint64(s.End)<<32)
	s.Start, s.End = uint32(w), uint32(w>>32)
}

func (c *codec) table(t *Table) {
	list(c, &t.Ops, (*codec).op)
	list(c, &t.Conditions, (*codec).condition)
	list(c, &t.Classes, (*codec).class)
	list(c, &t.Registers, func(c *codec, r *Register) { c.string(&r.Name); number(c, &r.Class) })
	list(c, &t.OperandTypes, (*codec).operandType)
	list(c, &t.Fields, (*codec).field)
	list(c, &t.Instructions, (*codec).instruction)
	list(c, &t.Mappings, func(c *codec, m *Mapping) { c.string(&m.Kind); number(c, &m.From); number(c, &m.To) })
	list(c, &t.Hooks, (*codec).hook)
	list(c, &t.Rules, (*codec).rule)
	list(c, &t.Conversions, func(c *codec, v *Conversion) { number(c, &v.Kind); number(c, &v.Class); c.rule(&v.Rule) })
	list(c, &t.ConditionLists, number[ConditionID])
	list(c, &t.RegisterLists, number[RegisterID])
	list(c, &t.Operands, (*codec).operand)
	list(c, &t.Ranges, (*codec).immediateRange)
	list(c, &t.Steps, (*codec).step)
	list(c, &t.Slots, number[Slot])
	list(c, &t.Emits, (*codec).emit)
	list(c, &t.Args, (*codec).arg)
	list(c, &t.TypeSets, (*codec).typeSet)
	list(c, &t.MemoryTests, (*codec).memoryTest)
	list(c, &t.Builds, (*codec).build)
	list(c, &t.Ints, number[int64])
	list(c, &t.Files, (*codec).string)
	list(c, &t.AboutAt, number[uint32])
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

func (c *codec) instruction(v *Instruction) {
	c.string(&v.Name)
	span(c, &v.Results)
	span(c, &v.Inputs)
	span(c, &v.Defs)
	span(c, &v.Uses)
	w := c.word(uint64(v.Bus) | uint64(v.BusTaken)<<8 | uint64(v.Properties)<<16)
	v.Bus, v.BusTaken, v.Properties = uint8(w), uint8(w>>8), Properties(w>>16)
	span(c, &v.Available)
	c.string((*string)(&v.Target))
}

func (c *codec) pos(v *Pos) {
	w := c.word(uint64(v.File) | uint64(v.Column)<<16 | uint64(v.Line)<<32)
	v.File, v.Column, v.Line = uint16(w), uint16(w>>16), uint32(w>>32)
}

func (c *codec) rule(v *Rule) {
	c.string(&v.Name)
	c.pos(&v.Pos)
	w := c.word(uint64(v.Op) | uint64(v.Cost)<<16 | uint64(v.Types)<<32 | uint64(v.Complexity)<<48)
	v.Op, v.Cost, v.Types, v.Complexity = dag.Op(w), uint16(w>>16), uint16(w>>32), int16(w>>48)
	span(c, &v.Conditions)
	v.Filter.Mask = Features(c.word(uint64(v.Filter.Mask)))
	v.Filter.Want = Features(c.word(uint64(v.Filter.Want)))
	span(c, &v.Steps)
	span(c, &v.Captures)
	span(c, &v.Emits)
	c.arg(&v.Results[0])
	c.arg(&v.Results[1])
	w = c.word(uint64(v.Filtered) | bit(v.Folds)<<8 | uint64(v.Banks[0])<<16 | uint64(v.Banks[1])<<24 |
		uint64(v.Properties)<<32)
	v.Filtered, v.Folds, v.Properties = uint8(w), uint8(w>>8) != 0, Properties(w>>32)
	v.Banks[0], v.Banks[1] = Bank(w>>16), Bank(w>>24)
}

func (c *codec) step(v *Step) {
	w := c.word(uint64(v.Kind) | uint64(v.Slot)<<8 | uint64(v.To)<<16 | uint64(v.N)<<24 | uint64(v.Arg)<<32)
	v.Kind, v.Slot, v.To, v.N, v.Arg = StepKind(w), Slot(w>>8), Slot(w>>16), uint8(w>>24), uint32(w>>32)
}

func (c *codec) emit(v *Emit) {
	w := c.word(uint64(v.Kind) | uint64(v.Type)<<8 | uint64(v.Unit)<<16 | uint64(v.Class)<<24 |
		bit(v.KeepsFlag)<<32 | uint64(v.Instruction)<<48)
	v.Kind, v.Type, v.Unit, v.Class = EmitKind(w), dag.Type(w>>8), uint8(w>>16), ClassID(w>>24)
	v.KeepsFlag, v.Instruction = uint8(w>>32) != 0, InstructionID(w>>48)
	span(c, &v.Args)
}

func (c *codec) arg(v *Arg) {
	w := c.word(uint64(v.Kind) | uint64(v.Result)<<8 | uint64(v.Value)<<32)
	v.Kind, v.Result, v.Value = ArgKind(w), uint8(w>>8), int32(w>>32)
}

func (c *codec) typeSet(v *TypeSet) {
	for i := range v {
		number(c, &v[i])
	}
}

func (c *codec) memoryTest(v *MemoryTest) {
	number(c, &v.Spaces)
	number(c, &v.Extensions)
	number(c, &v.MinAlign)
	number(c, &v.Bits)
}

func (c *codec) build(v *Build) {
	number(c, &v.Op)
	number(c, &v.Hook)
	number(c, &v.Types[0])
	number(c, &v.Types[1])
	span(c, &v.Operands)
}
