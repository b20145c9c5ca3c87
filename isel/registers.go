package isel

import (
	"cmp"

	"github.com/gcn-isel/gcn-isel/internal/machine"
	"github.com/gcn-isel/gcn-isel/internal/table"
)

// registers is what the emitter works out once from a processor's classes and operand types.
type registers struct {
	wordImm     table.ImmKind                                    // how an operand that holds one word reads a constant
	narrowings  []narrowing                                      // by operand type
	loaders     [table.MaxClasses][table.FromLiteral + 1]*action // by class: how to load a constant
	conversions [table.NumConversionKinds]*action
}

// narrowing gives, for each class of register that an operand takes with no copy and no claim on
// the constant bus, the class that the register then has. It gives 0 for the others.
type narrowing [table.MaxClasses]table.ClassID

func (s *Selector) resolveRegisters() {
	s.narrowings = make([]narrowing, len(s.table.OperandTypes))
	for id := range s.narrowings {
		kind := s.set.OperandType(table.OperandTypeID(id))
		if s.wordImm == 0 && s.set.Class(kind.Class[table.Vector]).Bits == machine.WordBits {
			s.wordImm = kind.Imm
		}
		if free := cmp.Or(kind.Class[table.Vector], kind.Class[table.Scalar]); kind.Implicit == 0 && free != 0 {
			for class := table.ClassID(1); int(class) < len(s.table.Classes); class++ {
				s.narrowings[id][class] = s.set.Meet(class, free)
			}
		}
	}
}

// addConversion records a conversion, unless an earlier one does its job.
func (s *Selector) addConversion(kind table.ConversionKind, to table.ClassID, a *action) {
	if len(a.layout.variables) == 0 {
		return
	}
	s.conversions[kind] = cmp.Or(s.conversions[kind], a)
	for class := table.ClassID(1); kind <= table.FromLiteral && int(class) < len(s.table.Classes); class++ {
		if s.set.Meet(class, to) != 0 {
			s.loaders[class][kind] = cmp.Or(s.loaders[class][kind], a)
		}
	}
}

// fixedClass returns the class of a register that the rules name.
func (s *Selector) fixedClass(id table.RegisterID) table.ClassID {
	return s.set.Class(s.table.Registers[id].Class).Actual
}
