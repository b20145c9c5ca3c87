package isel

import (
	"math/bits"

	"github.com/gcn-isel/gcn-isel/internal/machine"
	"github.com/gcn-isel/gcn-isel/internal/table"
)

// layout is the operands of an instruction, with those that never change filled in.
type layout struct {
	variables []variable
	extra     []table.Arg // those after the declared inputs
	modifiers machine.Modifiers
	// A variableSet has a bit for each of the variables. The captured ones have short cuts.
	capturedRegisters, capturedFields, others variableSet

	count    uint8
	results  uint8
	classes  [2]table.ClassID // of the results
	template [table.MaxOperands]machine.Operand
}

type variableSet uint16

func (s variableSet) first() int { return bits.TrailingZeros16(uint16(s)) }

func (s variableSet) rest() variableSet { return s & (s - 1) }

// variable is an input that is known only when a node is emitted.
type variable struct {
	narrowed *narrowing
	arg      table.Arg
	position uint8          // in the template; unused for an implicit or packed input
	packed   table.BitField // where it goes, if that is among the modifiers
	kind     table.OperandTypeID
	field    table.FieldID
	input    uint8 // its index among the declared inputs
}

// The emitter's own kinds of argument.
const (
	convertedArg table.ArgKind = table.NumArgKinds + iota // the input of a conversion
	immediateArg                                          // the number itself, for an operand of any type
)

// layoutKey identifies a layout. Equal sequences in a table's pools have equal spans.
type layoutKey struct {
	results, inputs table.Span[table.Operand]
	args            table.Span[table.Arg]
	steps           table.Span[table.Step] // of a plain rule
	captures        table.Span[table.Slot]
	converts        bool
}

func (s *Selector) newLayout(key layoutKey, plainCaptures []Binding) *layout {
	args := s.table.Args.At(key.args)
	l := &layout{extra: args[key.inputs.Len():]}
	for _, result := range s.table.Operands.At(key.results) {
		l.addResult(s.set.OperandType(result.Type), result.EarlyClobber)
	}
	for i, input := range s.table.Operands.At(key.inputs) {
		arg := args[i]
		switch {
		case arg.Kind != table.CaptureArg:
		case key.converts:
			arg.Kind = convertedArg
		case plainCaptures == nil:
		case plainCaptures[arg.Value].kind() == valueBinding:
			arg.Value = int32(plainCaptures[arg.Value].value()) // a plain node's operands stand in for its captures
		default:
			arg = table.Arg{Kind: immediateArg, Value: int32(plainCaptures[arg.Value].payload())}
		}
		s.addInput(l, variable{
			narrowed: &s.narrowings[input.Type], arg: arg, position: l.count,
			packed: input.Packed, kind: input.Type, field: input.Field, input: uint8(i),
		})
	}
	return l
}

func (l *layout) addResult(kind *machine.OperandType, earlyClobber bool) {
	if kind.Implicit != 0 {
		return
	}
	role := machine.Result
	if earlyClobber {
		role |= machine.EarlyClobber
	}
	l.classes[l.results] = kind.Class[Scalar] | kind.Class[Vector]
	l.template[l.results] = machine.NoReg.Operand().As(role)
	l.results++
	l.count++
}

func (s *Selector) addInput(l *layout, v variable) {
	kind := s.set.OperandType(v.kind)
	isField := kind.Implicit == 0 && !kind.IsRegister()
	if kind.Implicit == 0 && v.packed.Width == 0 {
		l.count++
	}
	isConstant := v.arg.Kind == table.FieldArg || v.arg.Kind == immediateArg
	if isField && isConstant && s.holdsValue(&v, int64(v.arg.Value)) {
		l.modifiers = v.setField(&l.template, l.modifiers, v.arg.Value)
		return
	}
	bit := variableSet(1) << len(l.variables)
	switch {
	case v.arg.Kind != table.CaptureArg || kind.Implicit != 0:
		l.others |= bit
	case isField:
		l.capturedFields |= bit
	default:
		l.capturedRegisters |= bit
		l.template[v.position] = machine.NoReg.Operand()
	}
	l.variables = append(l.variables, v)
}

// setField puts a number in an immediate operand, and returns the instruction's new modifiers.
func (v *variable) setField(operands *[table.MaxOperands]machine.Operand, m machine.Modifiers, n int32) machine.Modifiers {
	if v.packed.Width != 0 {
		return m.With(v.packed, int64(n))
	}
	operands[v.position%table.MaxOperands].Value = n
	return m
}
