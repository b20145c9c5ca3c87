package selection

import (
	"cmp"
	"math"
	"math/bits"
	"slices"

	"github.com/gcn-isel/gcn-isel/internal/machine"
	"github.com/gcn-isel/gcn-isel/internal/table"
)

// action is one instruction of a rule, with the operands that never change filled in. What most
// instructions read of it comes first.
type action struct {
	// The variables that a rule captures have short cuts, in registers and fields. The others never do.
	registers [usualRegisters]capturedRegister
	template  [usualOperands]machine.Operand
	modifiers machine.Modifiers
	others    variableSet
	opcode    machine.Opcode
	drops     machine.Flags // those that its opcode cannot have
	count     uint8         // of the operands that it stores
	results   uint8
	classes   [2]table.ClassID // of the results
	isUsual   bool             // its emission has only its declared operands to see to
	bus       int8             // how many scalars its operands that take either bank may read
	fields    []capturedField

	variables    []variable
	longTemplate []machine.Operand     // the whole, if there are more than usualOperands
	extra        table.Span[table.Arg] // those after the declared inputs
	properties   table.Properties
	numRegisters uint8
	keepsFlag    bool
	readsFlag    bool
}

// Most instructions store no more operands than these, and read no more registers.
const (
	usualOperands  = 4
	usualRegisters = 3
)

// actionMaker makes actions. Their parts are many and small, so it takes them from a few allocations.
type actionMaker struct {
	*Selector
	actions   slab[action]
	fieldRoom slab[capturedField]
	variables slab[variable]
	misfits   [table.MaxClasses]*classFilter
}

// slab is memory that has not been handed out.
type slab[T any] []T

// open returns an empty slice with room for an element for each operand of an instruction.
func (s *slab[T]) open() []T {
	if len(*s) < table.MaxOperands {
		*s = make([]T, 8*table.MaxOperands)
	}
	return (*s)[:0]
}

// keep hands out as much of the slice that open returned as has been filled.
func (s *slab[T]) keep(filled []T) { *s = (*s)[len(filled):] }

// classFilter has, for each class of register, all variables or none.
type classFilter [table.MaxClasses]variableSet

// misfitsOf returns a filter of the classes that do not lie within the given one.
func (m *actionMaker) misfitsOf(class table.ClassID) *classFilter {
	known := &m.misfits[class%table.MaxClasses]
	if *known == nil {
		*known = new(classFilter)
		for have, shared := range m.set.Meets(class) {
			(*known)[have] = keepIf(have == 0 || int(shared) != have, ^variableSet(0))
		}
	}
	return *known
}

// capturedRegister is what the emitter needs of a variable whose value is in a suitable register.
type capturedRegister struct {
	// misfits lets through the classes that the operand takes as they are, with no claim on the constant bus.
	misfits  *classFilter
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

// variableSet has a bit for each of an action's variables.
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
	isCapturedRegister bool  // it is among the action's registers
	input              uint8 // its index among the declared inputs
}

// The emitter's own kinds of argument.
const (
	convertedArg table.ArgKind = table.NumArgKinds + iota // the input of a conversion
	immediateArg                                          // the number itself, for an operand of any type
)

// newAction prepares an instruction. replace, if it is not nil, says what stands for each capture.
func (m *actionMaker) newAction(e *table.Emit, replace func(capture table.Arg) table.Arg) *action {
	inst, args := &m.table.Instructions[e.Instruction], m.table.Args.At(e.Args)
	one := m.actions.open()[:1]
	a := &one[0]
	a.opcode, a.properties, a.keepsFlag = e.Instruction, inst.Properties, e.KeepsFlag
	a.fields, a.variables = m.fieldRoom.open(), m.variables.open()
	a.extra = table.Span[table.Arg]{Start: e.Args.Start + uint32(inst.Inputs.Len()), End: e.Args.End}
	var template operandRoom
	for _, result := range m.table.Operands.At(inst.Results) {
		a.addResult(m.set.OperandType(result.Type), result.EarlyClobber, &template)
	}
	for i, input := range m.table.Operands.At(inst.Inputs) {
		v := variable{
			kind: *m.set.OperandType(input.Type), arg: args[i], position: a.count,
			packed: input.Packed, field: input.Field, input: uint8(i),
		}
		if v.arg.Kind == table.CaptureArg && replace != nil {
			v.arg = replace(v.arg)
		}
		m.addInput(a, &v, &template)
	}
	if copy(a.template[:], template[:]); a.count > usualOperands {
		a.longTemplate = slices.Clone(template[:a.count])
	}
	for i := a.numRegisters; i < usualRegisters; i++ {
		a.registers[i] = a.registers[0] // to take one again does no harm, and costs less than to ask
	}
	m.describeOpcode(a, inst)
	m.actions.keep(one)
	m.fieldRoom.keep(a.fields)
	m.variables.keep(a.variables)
	return a
}

func (s *Selector) describeOpcode(a *action, inst *table.Instruction) {
	const unusual = table.MayLoad | table.MayStore | table.Terminator | table.Call | table.WritesFlag
	a.isUsual = inst.Properties&unusual == 0 && a.extra.Len() == 0 && a.results <= 1
	if inst.Properties&table.MayRaiseFPException == 0 {
		a.drops = machine.NoFPExcept
	}
	a.bus = unlimited
	if inst.Properties&table.UsesBus != 0 {
		limit := min(s.target.BusLimit, int(cmp.Or(inst.Bus, unlimited)))
		a.bus = int8(limit - int(inst.BusTaken))
	}
}

func (a *action) wholeTemplate() []machine.Operand {
	if a.count > usualOperands {
		return a.longTemplate
	}
	return a.template[:a.count]
}

func (a *action) addResult(kind *machine.OperandType, earlyClobber bool, template *operandRoom) {
	if kind.Implicit != 0 {
		return
	}
	role := machine.Result
	if earlyClobber {
		role |= machine.EarlyClobber
	}
	a.classes[a.results] = kind.Class[table.Scalar] | kind.Class[table.Vector]
	template[a.results] = machine.NoReg.Operand().As(role)
	a.results++
	a.count++
}

func (m *actionMaker) addInput(a *action, v *variable, template *operandRoom) {
	isField, isPacked := v.kind.Implicit == 0 && !v.kind.IsRegister(), v.packed.Width != 0
	if v.kind.Implicit == 0 && !isPacked {
		a.count++
	}
	isConstant := v.arg.Kind == table.FieldArg || v.arg.Kind == immediateArg
	if isField && isConstant && m.holdsValue(v, int64(v.arg.Value)) {
		if isPacked {
			a.modifiers = a.modifiers.With(v.packed, int64(v.arg.Value))
		} else {
			template[v.position] = machine.Imm(v.arg.Value)
		}
		return
	}
	bit, isCaptured := variableSet(1)<<len(a.variables), v.arg.Kind == table.CaptureArg && v.kind.Implicit == 0
	switch {
	case isCaptured && isField:
		a.fields = append(a.fields, m.newCapturedField(v, bit))
	case isCaptured && a.numRegisters < usualRegisters:
		misfits := m.misfitsOf(cmp.Or(v.kind.Class[table.Vector], v.kind.Class[table.Scalar]))
		a.registers[a.numRegisters] = capturedRegister{misfits, table.Slot(v.arg.Value), v.position, bit}
		a.numRegisters++
		v.isCapturedRegister = true
		template[v.position] = machine.NoReg.Operand()
	default:
		a.others |= bit
	}
	a.readsFlag = a.readsFlag || v.kind.Class[table.Flag] != 0
	a.variables = append(a.variables, *v)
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
