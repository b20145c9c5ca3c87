package selection

import (
	"cmp"
	"math"
	"math/bits"

	"github.com/gcn-isel/gcn-isel/internal/machine"
	"github.com/gcn-isel/gcn-isel/internal/table"
	"github.com/gcn-isel/gcn-isel/isel"
)

// layout is the operands of an instruction, with those that never change filled in. What most
// instructions read of it comes first.
type layout struct {
	// The variables that a rule captures have short cuts, in registers and fields. The others never do.
	registers []capturedRegister
	fields    []capturedField
	others    variableSet

	count     uint8
	results   uint8
	classes   [2]table.ClassID // of the results
	readsFlag bool
	modifiers machine.Modifiers
	template  []machine.Operand // it has room for at least usualOperands

	variables []variable
	extra     []table.Arg // those after the declared inputs
}

// usualOperands is the most that most instructions store.
const usualOperands = 4

// layoutMemory hands out the memory of layouts, which are many and small, from a few allocations.
type layoutMemory struct {
	layouts   slab[layout]
	registers slab[capturedRegister]
	fields    slab[capturedField]
	operands  slab[machine.Operand]
	variables slab[variable]
}

// slab is memory that has not been handed out.
type slab[T any] []T

// open returns an empty slice with room for an element for each operand of an instruction.
func (s *slab[T]) open() []T {
	if len(*s) < table.MaxOperands {
		*s = make([]T, 16*table.MaxOperands)
	}
	return (*s)[:0]
}

// keep hands out as much of the slice that open returned as has been filled.
func (s *slab[T]) keep(filled []T) { *s = (*s)[len(filled):] }

// capturedRegister is what the emitter needs of a variable whose value is in a suitable register.
type capturedRegister struct {
	// narrowed gives, for each class of register that the operand takes with no copy and no claim on the
	// constant bus, the class that the register then has. It gives 0 for the others.
	narrowed *[table.MaxClasses]table.ClassID
	capture  table.Slot
	position uint8
	variable variableSet
}

// capturedField is what the emitter needs of a variable whose value is an immediate from least to most.
type capturedField struct {
	least, most int32
	unit        machine.Modifiers // the modifiers in which it is one, if it is packed
	capture     table.Slot
	position    uint8
	variable    variableSet
}

// variableSet has a bit for each of a layout's variables.
type variableSet uint16

func (s variableSet) first() int { return bits.TrailingZeros16(uint16(s)) }

func (s variableSet) rest() variableSet { return s & (s - 1) }

// variable is an input that is known only when a node is emitted.
type variable struct {
	kind               machine.OperandType
	arg                table.Arg
	position           uint8          // in the template; unused for an implicit or packed input
	packed             table.BitField // where it goes, if that is among the modifiers
	field              table.FieldID
	isCapturedRegister bool  // it is among the layout's registers
	input              uint8 // its index among the declared inputs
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

// newLayout makes a layout, for a plain node if there are plainCaptures.
func (s *Selector) newLayout(key layoutKey, plainCaptures []isel.Binding) *layout {
	m, args := &s.layoutMemory, s.table.Args.At(key.args)
	one := m.layouts.open()[:1]
	l := &one[0]
	l.registers, l.fields, l.variables = m.registers.open(), m.fields.open(), m.variables.open()
	l.template, l.extra = m.operands.open()[:table.MaxOperands], args[key.inputs.Len():]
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
		case kindOf(plainCaptures[arg.Value]) == valueBinding:
			arg.Value = int32(valueOf(plainCaptures[arg.Value])) // a plain node's operands stand in for its captures
		default:
			arg = table.Arg{Kind: immediateArg, Value: int32(payloadOf(plainCaptures[arg.Value]))}
		}
		s.addInput(l, variable{
			kind: *s.set.OperandType(input.Type), arg: arg, position: l.count,
			packed: input.Packed, field: input.Field, input: uint8(i),
		})
	}
	l.template = l.template[:l.count]
	m.layouts.keep(one)
	m.registers.keep(l.registers)
	m.fields.keep(l.fields)
	m.variables.keep(l.variables)
	m.operands.keep(l.template)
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
	l.classes[l.results] = kind.Class[table.Scalar] | kind.Class[table.Vector]
	l.template[l.results] = machine.NoReg.Operand().As(role)
	l.results++
	l.count++
}

func (s *Selector) addInput(l *layout, v variable) {
	isField, isPacked := v.kind.Implicit == 0 && !v.kind.IsRegister(), v.packed.Width != 0
	if v.kind.Implicit == 0 && !isPacked {
		l.count++
	}
	isConstant := v.arg.Kind == table.FieldArg || v.arg.Kind == immediateArg
	if isField && isConstant && s.holdsValue(&v, int64(v.arg.Value)) {
		if isPacked {
			l.modifiers = l.modifiers.With(v.packed, int64(v.arg.Value))
		} else {
			l.template[v.position] = machine.Imm(v.arg.Value)
		}
		return
	}
	bit, capture := variableSet(1)<<len(l.variables), table.Slot(v.arg.Value)
	switch {
	case v.arg.Kind != table.CaptureArg || v.kind.Implicit != 0:
		l.others |= bit
	case isField:
		l.fields = append(l.fields, s.newCapturedField(&v, bit))
	default:
		class := cmp.Or(v.kind.Class[table.Vector], v.kind.Class[table.Scalar])
		l.registers = append(l.registers, capturedRegister{s.set.Meets(class), capture, v.position, bit})
		v.isCapturedRegister = true
		l.template[v.position] = machine.NoReg.Operand()
	}
	l.readsFlag = l.readsFlag || v.kind.Class[table.Flag] != 0
	l.variables = append(l.variables, v)
}

func (s *Selector) newCapturedField(v *variable, bit variableSet) capturedField {
	f := capturedField{capture: table.Slot(v.arg.Value), position: v.position, variable: bit}
	least, most := int64(math.MinInt32), int64(math.MaxInt32)
	if v.packed.Width != 0 {
		least, most, f.unit = 0, 1<<v.packed.Width-1, 1<<v.packed.Shift
	}
	least, most = max(least, s.fields[v.field].least), min(most, s.fields[v.field].most)
	if least > most {
		least, most = 1, 0
	}
	f.least, f.most = int32(least), int32(most)
	return f
}
