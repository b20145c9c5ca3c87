package isel

import "github.com/gcn-isel/gcn-isel/internal/table"

// Opcode describes an instruction as one processor has it. Opcodes from one selector can be
// compared with ==. One that the rules do not define, such as an image instruction's, has only its name.
type Opcode struct {
	s       *Selector
	id      table.InstructionID
	foreign string // the name, if the rules do not define it; id is then unused
}

// Opcode returns the opcode with the given name, if the rules define one.
func (s *Selector) Opcode(name string) (Opcode, bool) {
	id, ok := s.set.Opcode(name)
	if !ok {
		return Opcode{}, false
	}
	return Opcode{s: s, id: id}, true
}

func (o Opcode) info() *table.Instruction {
	if o.foreign != "" {
		return &table.Instruction{Name: o.foreign}
	}
	return &o.s.table.Instructions[o.id]
}

// Name returns LLVM's name for the opcode.
func (o Opcode) Name() string { return o.info().Name }

func (o Opcode) String() string { return o.Name() }

// Available reports whether the selector's processor has the opcode.
func (o Opcode) Available() bool { return o.s.set.AllHold(o.info().Available) }

// MayLoad reports whether the instruction may read memory.
func (o Opcode) MayLoad() bool { return o.info().Properties&table.MayLoad != 0 }

// MayStore reports whether the instruction may write memory.
func (o Opcode) MayStore() bool { return o.info().Properties&table.MayStore != 0 }

// HasSideEffects reports whether the instruction does something that its operands do not show.
func (o Opcode) HasSideEffects() bool { return o.info().Properties&table.SideEffects != 0 }

// IsTerminator reports whether the instruction belongs at the end of a block.
func (o Opcode) IsTerminator() bool { return o.info().Properties&table.Terminator != 0 }

// IsCall reports whether the instruction calls a function.
func (o Opcode) IsCall() bool { return o.info().Properties&table.Call != 0 }

// Pair returns the two opcodes of the InstructionPair record, of the given TableGen class, that
// has this one on either side.
func (o Opcode) Pair(class string) (from, to Opcode, ok bool) {
	for _, m := range o.s.table.Mappings {
		if o.foreign == "" && m.Kind == class && (m.From == o.id || m.To == o.id) {
			return Opcode{s: o.s, id: m.From}, Opcode{s: o.s, id: m.To}, true
		}
	}
	return from, to, false
}

// OperandInfo describes one operand that an opcode declares.
type OperandInfo struct {
	Name string
	// Classes lists the register classes that it accepts; none for an immediate or a label.
	Classes                []string
	IsResult, EarlyClobber bool
	TiedTo                 int // the index of the result that must get the same register, or -1
}

// Operands describes the opcode's results and then its inputs. Implicit operands are left out,
// and the generic opcodes such as COPY and REG_SEQUENCE declare none.
func (o Opcode) Operands() (operands []OperandInfo) {
	set := o.s.set
	set.Explicit(o.info(), func(declared *table.Operand, isResult bool) {
		info := OperandInfo{
			Name: declared.Name, IsResult: isResult, EarlyClobber: declared.EarlyClobber,
			TiedTo: int(declared.TiedTo) - 1,
		}
		for _, class := range set.OperandType(declared.Type).Class {
			if class != 0 {
				info.Classes = append(info.Classes, set.ClassName(class))
			}
		}
		operands = append(operands, info)
	})
	return operands
}
