package isel

import (
	"github.com/gcn-isel/gcn-isel/internal/machine"
	"github.com/gcn-isel/gcn-isel/internal/table"
)

// This file prepares, once for a processor, everything about emitting a rule that does not depend
// on the node.
//
// Most nodes are plain: their features alone show which rule wins, because each of its
// ComplexPatterns has declared that it passes such an operand through. A plain node runs no
// steps and saves no captures, and its instruction reads the node's own operands.

// programs holds what is prepared for the rules that the processor has.
type programs struct {
	byRule  []program
	actions []action // parallel to Table.Emits
	// plainCaptures says what each capture of a plain node is: an immediate, or as a value the
	// index of one of the node's operands.
	plainCaptures table.Pool[Binding]
	layouts       map[layoutKey]*layout
}

type program struct {
	plain       action // the whole of a plain node's code; its layout is nil if there is more to it
	captures    table.Span[Binding]
	steps       table.Span[table.Step] // those that a node's features leave to run
	numCaptures uint8
	folds       bool
	properties  table.Properties
	inputs      uint8 // a bit for each operand that a plain node needs
	alias       uint8 // one more than the index of the operand that is a plain node's result; 0 if none is
	canBePlain  bool
	keeps       machine.Flags // the root's flags that its last instruction keeps
}

// action is one instruction of a rule.
type action struct {
	layout     *layout
	opcode     table.InstructionID
	properties table.Properties
	keepsFlag  bool
	bus        int8 // how many scalars its operands that take either bank may read
}

// layout is the operands of an instruction, with those that never change filled in.
type layout struct {
	template  [table.MaxOperands]machine.Operand
	variables []variable
	extra     []table.Arg
	modifiers machine.Modifiers
	count     uint8
	results   uint8
	classes   [2]table.ClassID // of the results
}

// variable is an input that is known only when a node is emitted.
type variable struct {
	takesFreely *[table.MaxClasses]bool
	arg         table.Arg
	position    uint8 // in the template; unused for an implicit or packed input
	kind        table.OperandTypeID
	isField     bool
	packed      table.BitField // where it goes, if that is among the modifiers
	field       table.FieldID
	input       uint8 // its index among the declared inputs
}

// operandArg is the kind of an Arg whose Value is the index of one of a plain node's operands.
const operandArg table.ArgKind = 0xff

// layoutKey identifies a layout. Equal sequences in a table's pools have equal spans.
type layoutKey struct {
	results, inputs table.Span[table.Operand]
	args            table.Span[table.Arg]
	steps           table.Span[table.Step] // of a plain rule
	captures        table.Span[table.Slot]
}

func (s *Selector) preparePrograms() {
	t := s.table
	s.byRule, s.actions = make([]program, len(t.Rules)), make([]action, len(t.Emits))
	s.layouts = make(map[layoutKey]*layout, 1<<9)
	s.plainCaptures = make([]Binding, 0, 2*len(t.Rules))
	for id := range t.Rules {
		if rule := &t.Rules[id]; s.set.AllHold(rule.Conditions) {
			s.prepareActions(rule)
			s.byRule[id] = s.prepareProgram(rule)
		}
	}
	for i := range t.Conversions {
		if c := &t.Conversions[i]; s.set.AllHold(c.Rule.Conditions) {
			s.prepareActions(&c.Rule)
			s.addConversion(c.Kind, s.set.Class(c.Class).Actual, &s.actions[c.Rule.Emits.Start])
		}
	}
	s.layouts = nil
}

func (s *Selector) prepareActions(rule *table.Rule) {
	for at := rule.Emits.Start; at < rule.Emits.End; at++ {
		if e := &s.table.Emits[at]; e.Kind == table.EmitInstruction && s.actions[at].layout == nil {
			s.actions[at] = s.prepareAction(e, layoutKey{}, nil)
		}
	}
}

func (s *Selector) prepareProgram(rule *table.Rule) program {
	p, emits := program{properties: rule.Properties, keeps: machine.FloatFlags}, s.table.Emits.At(rule.Emits)
	p.steps = table.Span[table.Step]{Start: rule.Steps.Start + uint32(rule.Filtered), End: rule.Steps.End}
	p.numCaptures, p.folds = uint8(rule.Captures.Len()), rule.Folds
	// The root's promise not to wrap says nothing about an instruction that does more than the root.
	if len(emits) == 1 && rule.Steps.Len() == int(rule.Filtered) {
		p.keeps |= machine.WrapFlags
	}
	if p.captures, p.canBePlain = s.plainCapturesOf(rule); !p.canBePlain {
		return p
	}
	captures := s.plainCaptures.At(p.captures)
	for _, b := range captures {
		if b.kind() == valueBinding {
			p.inputs |= 1 << b.value()
		}
	}
	switch first := rule.Results[0]; {
	case rule.Results[1].Kind != table.NoArg:
	case len(emits) == 0 && first.Kind == table.CaptureArg && captures[first.Value].kind() == valueBinding:
		p.alias = uint8(captures[first.Value].value()) + 1
	case len(emits) == 1 && emits[0].Kind == table.EmitInstruction && (first.Kind == table.NoArg || first == table.Arg{Kind: table.TempArg}):
		p.plain = s.prepareAction(&emits[0], layoutKey{steps: rule.Steps, captures: rule.Captures}, captures)
	}
	return p
}

// plainCapturesOf works out a rule's captures for the case that its hooks pass their operands
// through. ok is false if the rule has any other step.
func (s *Selector) plainCapturesOf(rule *table.Rule) (captures table.Span[Binding], ok bool) {
	const unknown = Binding(-1)
	slots := [2 * table.RootSlots]Binding{unknown, Val(0), Val(1), Val(2)}
	for i := 1 + table.FilteredOperands; i < len(slots); i++ {
		slots[i] = unknown
	}
	for _, step := range s.table.Steps.At(rule.Steps)[rule.Filtered:] {
		if !isOperandHook(step) || int(step.To)+int(step.N) > len(slots) || !s.table.Hooks[step.Arg].PassesOthers {
			return captures, false
		}
		slots[step.To] = slots[step.Slot]
		for i := table.Slot(1); i < table.Slot(step.N); i++ {
			slots[step.To+i] = Imm(int64(s.table.Hooks[step.Arg].OtherOutputs))
		}
	}
	captures.Start = uint32(len(s.plainCaptures))
	for _, slot := range s.table.Slots.At(rule.Captures) {
		if int(slot) >= len(slots) || slots[slot] == unknown {
			s.plainCaptures = s.plainCaptures[:captures.Start]
			return captures, false
		}
		s.plainCaptures = append(s.plainCaptures, slots[slot])
	}
	captures.End = uint32(len(s.plainCaptures))
	return captures, true
}

// isOperandHook reports whether a step calls a ComplexPattern on an operand whose operation is
// among the node's features.
func isOperandHook(step table.Step) bool {
	return step.Kind == table.CallComplex && step.Slot >= 1 && step.Slot <= table.FilteredOperands
}

// prepareAction prepares an instruction, for a plain node if there are plainCaptures.
func (s *Selector) prepareAction(e *table.Emit, key layoutKey, plainCaptures []Binding) action {
	inst := &s.table.Instructions[e.Instruction]
	key.results, key.inputs, key.args = inst.Results, inst.Inputs, e.Args
	a := action{layout: s.layouts[key], opcode: e.Instruction, properties: inst.Properties, keepsFlag: e.KeepsFlag, bus: unlimited}
	if a.layout == nil {
		a.layout = s.newLayout(inst, s.table.Args.At(e.Args), plainCaptures)
		s.layouts[key] = a.layout
	}
	if inst.Properties&table.UsesBus != 0 {
		if a.bus = int8(s.target.BusLimit); inst.Bus != 0 {
			a.bus = min(a.bus, int8(inst.Bus))
		}
		a.bus -= int8(inst.BusTaken)
	}
	return a
}

func (s *Selector) newLayout(inst *table.Instruction, args []table.Arg, plainCaptures []Binding) *layout {
	l := &layout{extra: args[inst.Inputs.Len():]}
	for _, output := range s.table.Operands.At(inst.Results) {
		if kind := s.set.OperandType(output.Type); kind.Implicit == 0 {
			role := machine.Result
			if output.EarlyClobber {
				role |= machine.EarlyClobber
			}
			l.classes[l.results] = kind.Class[Scalar] | kind.Class[Vector]
			l.template[l.results] = machine.NoReg.Operand().As(role)
			l.results++
		}
	}
	l.count = l.results
	for i, input := range s.table.Operands.At(inst.Inputs) {
		kind := s.set.OperandType(input.Type)
		v := variable{
			takesFreely: &s.takesFreely[input.Type], arg: args[i], position: l.count, kind: input.Type,
			isField: !kind.IsRegister(), packed: input.Packed, field: input.Field, input: uint8(i),
		}
		if v.arg.Kind == table.CaptureArg && plainCaptures != nil {
			if b := plainCaptures[v.arg.Value]; b.kind() == valueBinding {
				v.arg = table.Arg{Kind: operandArg, Value: int32(b.value())}
			} else if v.isField {
				v.arg = table.Arg{Kind: table.FieldArg, Value: int32(b.payload())}
			}
		}
		isStored := kind.Implicit == 0 && v.packed.Width == 0
		if isStored {
			l.count++
		}
		switch isKnown := v.arg.Kind == table.FieldArg && s.holdsValue(&v, int64(v.arg.Value)); {
		case isKnown && isStored:
			l.template[v.position] = machine.Imm(v.arg.Value)
		case isKnown:
			l.modifiers = l.modifiers.With(v.packed, int64(v.arg.Value))
		default:
			if l.variables = append(l.variables, v); isStored && !v.isField {
				l.template[v.position] = machine.NoReg.Operand()
			}
		}
	}
	return l
}
