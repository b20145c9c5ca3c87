package machine

import (
	"sync/atomic"

	"github.com/gcn-isel/gcn-isel/dag"
	"github.com/gcn-isel/gcn-isel/internal/intbits"
	"github.com/gcn-isel/gcn-isel/internal/table"
)

// form is all that an instruction's line depends on, but for the operands that it stores. A long run
// meets a few hundred, so each is spelt when it is first printed.
//
// It is packed into words because comparing five small fields at once stalls the processor.
type form struct {
	operation uint64 // the opcode, the flags and the modifiers
	counts    uint32 // of the results, and of all explicit operands
}

func (f form) op() Opcode           { return Opcode(f.operation) }
func (f form) flags() Flags         { return Flags(f.operation >> 16) }
func (f form) modifiers() Modifiers { return Modifiers(f.operation >> 32) }
func (f form) results() int         { return int(f.counts >> 16) }
func (f form) explicit() int        { return int(uint16(f.counts)) }

func formOf(in *Instr, operands []Operand) form {
	results, explicit := 0, len(operands)
	for explicit > 0 && operands[explicit-1].Role&Implicit != 0 {
		explicit--
	}
	for results < explicit && operands[results].Role&Result != 0 {
		results++
	}
	flags := in.Flags & (ArithmeticFlags | FlagIsRead)
	return form{uint64(in.Op) | uint64(flags)<<16 | uint64(in.Modifiers)<<32, uint32(results<<16 | explicit)}
}

const formSlotBits = 11

func (f form) slot() uint64 {
	return (f.operation*intbits.Golden + uint64(f.counts)) * intbits.Golden >> (64 - formSlotBits)
}

// spelling is the text that all instructions of one form share.
type spelling struct {
	form
	leads  []text // what goes before each explicit operand: separators, the opcode and modifiers
	end    text   // the last modifiers, and the implicit operands that the opcode always has
	isBare bool   // nothing follows the opcode, so a further operand has no comma

	earlier *spelling // in the same slot
	depth   int       // how many such spellings there are
}

// spellings holds the text that a set's instructions share, on lines that start alike. Goroutines that race
// to add a spelling get equal ones.
type spellings struct {
	lineStart string
	forms     [1 << formSlotBits]atomic.Pointer[spelling]
	classes   [table.MaxClasses]text // each after a colon
}

func (s *Set) spellingsFor(lineStart string) *spellings {
	known, ok := s.spellings.Load(lineStart)
	if !ok {
		all := &spellings{lineStart: lineStart}
		for id := range s.Table.Classes {
			all.classes[id] = newText(":" + s.Table.Classes[id].Name)
		}
		known, _ = s.spellings.LoadOrStore(lineStart, all)
	}
	return known.(*spellings)
}

// find returns nil for a form that has yet to be spelt.
func (all *spellings) find(f form) *spelling {
	spelt := all.forms[f.slot()].Load()
	for spelt != nil && spelt.form != f {
		spelt = spelt.earlier
	}
	return spelt
}

// add keeps a spelling, within limits that bound the memory and the time of a search.
func (all *spellings) add(spelt *spelling) {
	const mostInSlot, mostOperands = 4, 80
	if len(spelt.leads) > mostOperands {
		return
	}
	slot := &all.forms[spelt.slot()]
	if earlier := slot.Load(); earlier != nil && earlier.depth < mostInSlot {
		spelt.earlier, spelt.depth = earlier, earlier.depth+1
	}
	slot.Store(spelt)
}

func (p *printer) newSpelling(f form, lineStart string) *spelling {
	s, inst := p.Set, p.Describe(f.op())
	spelt := &spelling{form: f, leads: make([]text, 0, f.explicit()), isBare: true}
	line := append(make([]byte, 0, 2*textBytes), lineStart...) // since the last stored operand
	endLead := func() { spelt.leads, line = append(spelt.leads, newText(string(line))), line[:0] }
	separate := func() { line, spelt.isBare = appendSeparator(line, spelt.isBare), false }
	for result := range f.results() {
		if endLead(); result < f.results()-1 {
			line = append(line, ", "...)
		} else {
			line = append(line, " = "...)
		}
	}
	line = append(appendFlags(line, f.flags()), p.NameOf(f.op())...)
	s.Explicit(inst, func(declared *table.Operand, isResult bool) {
		switch {
		case isResult:
		case declared.Packed.Width != 0:
			separate()
			line = AppendSigned(line, int64(f.modifiers().Get(declared.Packed)))
		case len(spelt.leads) < f.explicit():
			separate()
			endLead()
		}
	})
	for len(spelt.leads) < f.explicit() { // those that the opcode does not declare
		separate()
		endLead()
	}
	s.implicitWords(inst, f.flags(), func(role, register string) {
		separate()
		line = append(append(line, role...), register...)
	})
	spelt.end = newText(string(line))
	return spelt
}

func appendFlags(buf []byte, flags Flags) []byte {
	for rest := flags & ArithmeticFlags; rest != 0; rest &= rest - 1 {
		buf = append(append(buf, FlagName(dag.Flags(rest))...), ' ')
	}
	return buf
}

// implicitWords yields the words for each implicit operand that an opcode always has.
func (s *Set) implicitWords(inst *table.Instruction, flags Flags, yield func(role, register string)) {
	for _, id := range s.Table.RegisterLists.At(inst.Defs) {
		if s.isFlag(id) && flags&FlagIsRead == 0 {
			yield("implicit-def dead $", s.Table.Registers[id].Name)
		} else {
			yield("implicit-def $", s.Table.Registers[id].Name)
		}
	}
	for _, id := range s.Table.RegisterLists.At(inst.Uses) {
		yield("implicit $", s.Table.Registers[id].Name)
	}
}
