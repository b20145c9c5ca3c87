package isel

import (
	"github.com/gcn-isel/gcn-isel/internal/backstage"
	"github.com/gcn-isel/gcn-isel/internal/machine"
	"github.com/gcn-isel/gcn-isel/internal/table"
)

// Opcode describes an instruction as one processor has it. Opcodes from one selector can be
// compared with ==. One that the rules do not define, such as an image instruction's, has only its name.
type Opcode struct{ opcodeDoor }

type opcodeDoor = backstage.Door[backstage.Opcode]

func (o Opcode) set() *machine.Set { return backstage.Behind(&o.opcodeDoor).Set }

func (o Opcode) info() *table.Instruction {
	op := backstage.Behind(&o.opcodeDoor)
	if op.Foreign != "" {
		return new(table.Instruction)
	}
	return &op.Set.Table.Instructions[op.ID]
}

// Name returns LLVM's name for the opcode.
func (o Opcode) Name() string {
	op := backstage.Behind(&o.opcodeDoor)
	if op.Foreign != "" {
		return op.Foreign
	}
	return op.Set.Table.NameOf(op.ID)
}

func (o Opcode) String() string { return o.Name() }

// Available reports whether the selector's processor has the opcode.
func (o Opcode) Available() bool { return o.set().AllHold(o.info().Available) }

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
	set := o.set()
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
