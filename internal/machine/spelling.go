package machine

import (
	"sync/atomic"

	"github.com/gcn-isel/gcn-isel/internal/table"
)

// spelling is the text that all instructions with one opcode share.
type spelling struct {
	name   string
	inputs []lead // one for each stored input that the opcode declares
	last   lead   // the modifiers after the last of those
	// implicit lists the operands that the opcode always has, each after ", ".
	implicit, implicitIfFlagIsRead string
}

// lead is what goes before a stored operand: the modifiers since the last one, and separators.
type lead struct {
	fields []table.BitField
	zeros  string // the whole text if those fields are zero
}

// lazySpelling is built when it is first printed, since a run meets few of the opcodes.
// Goroutines that race to build it get equal values.
type lazySpelling = atomic.Pointer[spelling]

func (s *Set) newSpelling(inst *table.Instruction) *spelling {
	spelt := &spelling{name: inst.Name}
	var next lead
	separator := " "
	s.Explicit(inst, func(declared *table.Operand, isResult bool) {
		if isResult {
			return
		}
		next.zeros += separator
		separator = ", "
		if declared.Packed.Width == 0 {
			spelt.inputs = append(spelt.inputs, next)
			next = lead{}
		} else {
			next.fields = append(next.fields, declared.Packed)
			next.zeros += "0"
		}
	})
	spelt.last = next
	spelt.implicit = s.implicitText(inst, "dead ")
	spelt.implicitIfFlagIsRead = s.implicitText(inst, "")
	return spelt
}

// implicitText lists an opcode's implicit operands, with flagMark before a written flag register.
func (s *Set) implicitText(inst *table.Instruction, flagMark string) (text string) {
	for _, id := range s.Table.RegisterLists.At(inst.Defs) {
		text += ", implicit-def "
		if s.IsFlag(id) {
			text += flagMark
		}
		text += "$" + s.Table.Registers[id].Name
	}
	for _, id := range s.Table.RegisterLists.At(inst.Uses) {
		text += ", implicit $" + s.Table.Registers[id].Name
	}
	return text
}

// append appends the lead for an instruction with the given modifiers.
func (l *lead) append(buf []byte, modifiers Modifiers) []byte {
	if modifiers == 0 {
		return append(buf, l.zeros...)
	}
	next := 0
	for _, c := range []byte(l.zeros) {
		if c != '0' {
			buf = append(buf, c)
			continue
		}
		buf = AppendSigned(buf, int64(modifiers.Get(l.fields[next])))
		next++
	}
	return buf
}
