package selection

import (
	"cmp"

	"github.com/gcn-isel/gcn-isel/internal/machine"
	"github.com/gcn-isel/gcn-isel/internal/table"
)

// registers is what the emitter works out once from a processor's classes and operand types.
type registers struct {
	wordImm     table.ImmKind                                    // how an operand that holds one word reads a constant
	loaders     [table.MaxClasses][table.FromLiteral + 1]*loader // by class
	conversions [table.NumConversionKinds]*action
}

// loader is an instruction that loads a constant or an address, and takes its operand as it is.
type loader struct {
	*action
	input    machine.OperandType
	position uint8
}

func (s *Selector) resolveRegisters() {
	for id := range s.table.OperandTypes {
		kind := s.set.OperandType(table.OperandTypeID(id))
		if s.wordImm == 0 && s.set.Class(kind.Class[table.Vector]).Bits == machine.WordBits {
			s.wordImm = kind.Imm
		}
	}
	maker := actionMaker{Selector: s}
	for i := range s.table.Conversions {
		if c := &s.table.Conversions[i]; s.set.AllHold(c.Rule.Conditions) {
			a := maker.newAction(&s.table.Emits[c.Rule.Emits.Start], asConverted)
			s.addConversion(c.Kind, s.set.Class(c.Class).Actual, a)
		}
	}
}

func asConverted(table.Arg) table.Arg { return table.Arg{Kind: convertedArg} }

// addConversion records a conversion, unless an earlier one does its job.
func (s *Selector) addConversion(kind table.ConversionKind, to table.ClassID, a *action) {
	if len(a.variables) == 0 {
		return
	}
	s.conversions[kind] = cmp.Or(s.conversions[kind], a)
	input := &a.variables[0]
	load := &loader{a, input.kind, input.position}
	for class := table.ClassID(1); kind <= table.FromLiteral && int(class) < len(s.table.Classes); class++ {
		if s.set.Meet(class, to) != 0 {
			s.loaders[class][kind] = cmp.Or(s.loaders[class][kind], load)
		}
	}
}

// fixedClass returns the class of a register that the rules name.
func (s *Selector) fixedClass(id table.RegisterID) table.ClassID {
	return s.set.Class(s.table.Registers[id].Class).Actual
}
