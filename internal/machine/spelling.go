package machine

import (
	"sync/atomic"

	"github.com/gcn-isel/gcn-isel/dag"
	"github.com/gcn-isel/gcn-isel/internal/table"
)

// spellings holds the text that a set's instructions share.
type spellings struct {
	// A run meets few of the opcodes, so each is spelt when it is first printed. Goroutines that
	// race to do so get equal values.
	opcodes []atomic.Pointer[spelling]
	classes [table.MaxClasses]text // each as in ":name = "
	flags   [16]text               // each before a space
}

func (s *Set) newSpellings() *spellings {
	all := &spellings{opcodes: make([]atomic.Pointer[spelling], len(s.Table.Instructions))}
	for id := range s.Table.Classes {
		all.classes[id] = newText(":" + s.Table.Classes[id].Name + " = ")
	}
	for bit := range all.flags {
		all.flags[bit] = newText(FlagName(dag.Flags(1)<<bit) + " ")
	}
	return all
}

// spelling is the text that all instructions with one opcode share.
type spelling struct {
	// There is one lead for each stored input that the opcode declares, and one for what is left.
	// The first starts with the opcode's name.
	first lead
	// implicit lists the operands that the opcode always has, each after ", ".
	implicit, implicitIfFlagIsRead text
	isBare                         bool // it declares no input, so the first operand has no comma
}

// lead is what goes before a stored operand: the modifiers since the last one, and separators.
type lead struct {
	mask   Modifiers // of its fields
	zeros  text      // the whole of it, if those are zero
	fields []leadField
	next   *lead
}

// leadField is a modifier, and the place of its zero in a lead's text.
type leadField struct {
	table.BitField
	at int
}

func (s *Set) newSpelling(inst *table.Instruction) *spelling {
	spelt := &spelling{
		implicit:             newText(s.implicitText(inst, "dead ")),
		implicitIfFlagIsRead: newText(s.implicitText(inst, "")),
		isBare:               true,
	}
	next, zeros := &spelt.first, []byte(inst.Name)
	s.Explicit(inst, func(declared *table.Operand, isResult bool) {
		if isResult {
			return
		}
		zeros, spelt.isBare = appendSeparator(zeros, spelt.isBare), false
		if declared.Packed.Width == 0 {
			next.zeros, next.next = newText(string(zeros)), new(lead)
			next, zeros = next.next, zeros[:0]
			return
		}
		next.fields = append(next.fields, leadField{declared.Packed, len(zeros)})
		next.mask |= Modifiers(declared.Packed.Mask())
		zeros = append(zeros, '0')
	})
	next.zeros = newText(string(zeros))
	return spelt
}

// implicitText lists an opcode's implicit operands, with flagMark before a written flag register.
func (s *Set) implicitText(inst *table.Instruction, flagMark string) (text string) {
	for _, id := range s.Table.RegisterLists.At(inst.Defs) {
		mark := ""
		if s.isFlag(id) {
			mark = flagMark
		}
		text += ", implicit-def " + mark + "$" + s.Table.Registers[id].Name
	}
	for _, id := range s.Table.RegisterLists.At(inst.Uses) {
		text += ", implicit $" + s.Table.Registers[id].Name
	}
	return text
}

// appendModified appends a lead with the modifiers that are set.
func (l *lead) appendModified(buf []byte, modifiers Modifiers) []byte {
	from := 0
	for _, field := range l.fields {
		if n := modifiers.Get(field.BitField); n != 0 {
			buf = AppendSigned(append(buf, l.zeros.whole[from:field.at]...), int64(n))
			from = field.at + len("0")
		}
	}
	return append(buf, l.zeros.whole[from:]...)
}
