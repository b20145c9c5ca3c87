package machine

import (
	"sync"

	"github.com/gcn-isel/gcn-isel/dag"
	"github.com/gcn-isel/gcn-isel/internal/table"
)

// Set describes the instructions and registers of one processor: a table with its conditions
// answered. It is safe for concurrent use.
type Set struct {
	Table     *table.Table
	Processor dag.Target
	Names     Names
	// Mask is the class of a lane mask, and Merged that of one which crosses blocks.
	Mask, Merged ClassID

	holds        []bool // by table.ConditionID
	classes      classes
	operandTypes []OperandType
	fixed        []Operand // by table.RegisterID

	opcodes   func() map[string]Opcode
	spellings sync.Map // from the start of a line to its *spellings
}

// Names is what a target tells of the things that have a number in a function and a name in MIR.
type Names interface {
	// Register returns the physical register of a name, which has no $.
	Register(name string) (o Operand, ok bool)
	// AppendRegister appends the name of a physical register, without the $.
	AppendRegister(buf []byte, o Operand) []byte
	// Bank returns the kind of a physical register.
	Bank(r PhysReg) table.Bank
	// ActiveLanes returns the register that says which lanes a vector instruction works on.
	ActiveLanes() Operand
	// IsReserved reports whether a register always counts as holding a value.
	IsReserved(r PhysReg) bool
	// Preserves reports whether a call with the named mask leaves a register as it was.
	Preserves(mask string, r PhysReg) bool
	// Mask returns the name of a call's register mask, given the DAG's, which may be empty.
	Mask(name string) string
	SubRegister(part Part) string
	SymbolFlag(flags uint8) string
	// MemFlagWords is as in [dag.Conventions], for the flags that MIR has.
	MemFlagWords() []string
}

// OperandType is a [table.OperandType] as one processor has it.
type OperandType struct {
	Class    [table.NumBanks]ClassID // by bank; 0 where the bank is not accepted
	Implicit table.RegisterID
	Imm      table.ImmKind
	Literal  bool
	AnyLane  bool
}

// IsRegister reports whether the operand can be a register.
func (t *OperandType) IsRegister() bool { return t.Class != [table.NumBanks]ClassID{} }

// NewSet describes a processor. holds has the answer to each of the table's conditions.
func NewSet(t *table.Table, processor dag.Target, holds []bool, names Names) *Set {
	s := &Set{Table: t, Processor: processor, Names: names, holds: holds}
	s.resolveClasses()
	s.operandTypes = make([]OperandType, len(t.OperandTypes))
	for id, declared := range t.OperandTypes {
		s.operandTypes[id] = s.resolveOperandType(declared)
	}
	s.fixed = make([]Operand, len(t.Registers))
	for id, register := range t.Registers {
		s.fixed[id], _ = names.Register(register.Name)
	}
	s.opcodes = sync.OnceValue(s.indexOpcodes)
	return s
}

func (s *Set) resolveOperandType(t table.OperandType) OperandType {
	resolved := OperandType{Implicit: t.Implicit, Imm: t.Imm, Literal: s.holds[t.Literal], AnyLane: t.AnyLane}
	for _, id := range [...]ClassID{t.Scalar, t.Vector} {
		class := s.Class(id)
		resolved.Class[class.Bank] = class.Actual
	}
	return resolved
}

// Holds reports whether the processor meets a condition.
func (s *Set) Holds(id table.ConditionID) bool { return s.holds[id] }

// AllHold reports whether the processor meets every condition of a list.
func (s *Set) AllHold(conditions table.Span[table.ConditionID]) bool {
	for _, id := range s.Table.ConditionLists.At(conditions) {
		if !s.holds[id] {
			return false
		}
	}
	return true
}

// Available reports whether the processor has an opcode.
func (s *Set) Available(op Opcode) bool { return s.AllHold(s.Table.Instructions[op].Available) }

// Opcode returns the opcode of a name. Of several records with one name, it is the first that the
// processor has.
func (s *Set) Opcode(name string) (op Opcode, ok bool) {
	op, ok = s.opcodes()[name]
	return op, ok
}

func (s *Set) indexOpcodes() map[string]Opcode {
	byName := make(map[string]Opcode, len(s.Table.Instructions))
	for id := range Opcode(len(s.Table.Instructions)) {
		name := s.Table.NameOf(id)
		if earlier, taken := byName[name]; !taken || !s.Available(earlier) && s.Available(id) {
			byName[name] = id
		}
	}
	return byName
}

// OperandType returns what an operand accepts.
func (s *Set) OperandType(id table.OperandTypeID) *OperandType { return &s.operandTypes[id] }

// Fixed returns a register that the table names. It is not a Physical operand if its name stands
// for a register that depends on the function.
func (s *Set) Fixed(id table.RegisterID) Operand { return s.fixed[id] }

// isFlag reports whether a register that the table names is the flag register.
func (s *Set) isFlag(id table.RegisterID) bool {
	return s.Class(s.Table.Registers[id].Class).Bank == table.Flag
}

// Explicit yields the operands that an instruction declares and MIR writes, and whether each is a result.
func (s *Set) Explicit(inst *table.Instruction, yield func(declared *table.Operand, isResult bool)) {
	for i, span := range [...]table.Span[table.Operand]{inst.Results, inst.Inputs} {
		operands := s.Table.Operands.At(span)
		for j := range operands {
			if s.operandTypes[operands[j].Type].Implicit == 0 {
				yield(&operands[j], i == 0)
			}
		}
	}
}
