package selection

import (
	"cmp"
	"slices"

	"github.com/gcn-isel/gcn-isel/dag"
	"github.com/gcn-isel/gcn-isel/internal/machine"
	"github.com/gcn-isel/gcn-isel/internal/table"
)

// instruction emits one instruction, after whatever conversions make its operands legal, and
// returns the place of its first result. Any other is left in w.second.
func (w *Worker) instruction(a *action, captures *bindings, home machine.Reg, flags machine.Flags) place {
	registers := &w.layouts[a.layout].registers
	inputs := inputRegs{
		w.regOfCapture(&registers[0], captures),
		w.regOfCapture(&registers[1], captures),
		w.regOfCapture(&registers[2], captures),
	}
	return w.instructionOn(a, captures, inputs, home, flags)
}

// inputRegs has the register that holds the value of each of a layout's captured registers, or NoReg.
type inputRegs struct{ first, second, third machine.Reg }

// regOfValue returns the register that an emitted value is in, or NoReg.
func (w *Worker) regOfValue(v dag.Value) machine.Reg {
	at := w.states[v.Node()].places[v&1]
	return machine.Reg(keepIf(at > 0, at))
}

// regOfCapture returns the register that a captured value is in, or NoReg if there is none or it is
// no value.
func (w *Worker) regOfCapture(c *capturedRegister, captures *bindings) machine.Reg {
	b := captures[c.capture]
	isValue := keepIf(kindOf(b) == valueBinding, keepIf(c.variable != 0, dag.Value(-1))) // all ones, or none
	return w.regOfValue(valueOf(b)&isValue) & machine.Reg(isValue)
}

// operandRoom is room for any instruction's operands, and for one past its last.
type operandRoom [2 * table.MaxOperands]machine.Operand

// take puts a register in the operand's place and narrows its class. If it is not suitable, take
// returns the variable, which is still to be seen to.
func (c *capturedRegister) take(w *Worker, r machine.Reg, operands *operandRoom) variableSet {
	operands[int(c.position)%len(operands)].Value = int32(r)
	info := &w.out.Regs[r]
	class, missed := w.set.Meet(info.Class, c.class), variableSet(0)
	if before, variable := info.Class, c.variable; class == 0 {
		class, missed = before, variable
	}
	info.Class = class
	return missed
}

// instructionOn is instruction, given the registers of its inputs.
//
// Most instructions need no conversion. For those it makes no call, which is why it is long.
func (w *Worker) instructionOn(
	a *action, captures *bindings, inputs inputRegs, home machine.Reg, flags machine.Flags,
) place {
	l, out := &w.layouts[a.layout], w.out
	first := len(out.Operands)
	if cap(out.Operands)-first < len(operandRoom{}) {
		out.Operands = slices.Grow(out.Operands, len(operandRoom{}))
	}
	operands := (*operandRoom)(out.Operands[first : first+len(operandRoom{})])
	out.Operands = out.Operands[:first+int(l.count)]
	l.copyTemplate(operands)

	pending := l.others | l.registers[0].take(w, inputs.first, operands)
	pending |= l.registers[1].take(w, inputs.second, operands)
	pending |= l.registers[2].take(w, inputs.third, operands)
	modifiers := l.modifiers
	if l.hasFields {
		set, missed := w.takeFields(l, captures, operands)
		modifiers, pending = modifiers|set, pending|missed
	}
	if pending != 0 {
		modifiers |= w.completeOperands(a, captures, first, pending)
	}

	made := machine.NoReg
	if l.results > 0 {
		if made = home; home == machine.NoReg || !w.claimFor(a, home) {
			made = out.NewReg(l.classes[0])
		}
		out.Operands[first].Value = int32(made)
	}
	in := w.addInstr(a.opcode, first, int(l.count))
	in.Flags, in.Modifiers = flags&^a.drops, modifiers
	if !a.isUsual {
		return w.finishUnusual(a, captures, place(made))
	}
	return place(made)
}

// takeFields fills in the captured immediates that are plainly in range, and returns the others.
func (w *Worker) takeFields(l *layout, captures *bindings, operands *operandRoom) (machine.Modifiers, variableSet) {
	modifiers, missed := machine.Modifiers(0), variableSet(0)
	for _, field := range w.s.capturedFields.At(l.fields) {
		b := captures[field.capture]
		switch n := payloadOf(b); {
		case kindOf(b) != immBinding || n < int64(field.least) || n > int64(field.most):
			missed |= field.variable
		case field.unit != 0:
			modifiers |= machine.Modifiers(n) * field.unit
		default:
			operands[int(field.position)%len(operands)].Value = int32(n)
		}
	}
	return modifiers, missed
}

// copyTemplate copies a fixed number of operands, which takes a few moves where the exact number
// would take a call.
func (l *layout) copyTemplate(operands *operandRoom) {
	const usual = 4
	if l.count <= usual {
		*(*[usual]machine.Operand)(operands[:]) = *(*[usual]machine.Operand)(l.template[:])
	} else {
		*(*[table.MaxOperands]machine.Operand)(operands[:]) = l.template
	}
}

// claimFor makes home the result of an instruction, if it can be.
func (w *Worker) claimFor(a *action, home machine.Reg) bool {
	if a.properties&table.Terminator != 0 {
		w.regs[sourceReg(home)].hint = w.layouts[a.layout].classes[0] // nothing can be copied after a terminator
	}
	return w.claim(home, w.layouts[a.layout].classes[0])
}

// finishUnusual completes the last instruction, whose first result is made.
func (w *Worker) finishUnusual(a *action, captures *bindings, made place) place {
	in, l := w.lastInstr(), &w.layouts[a.layout]
	if l.results > 1 {
		w.second = regSource(w.out.NewReg(l.classes[1]))
		w.out.Operands[in.First+1].Value = int32(w.second.reg)
	}
	if l.extra.Len() > 0 || a.properties&table.Call != 0 {
		w.addExtraOperands(in, a, captures)
	}
	if a.properties&(table.MayLoad|table.MayStore) != 0 {
		in.Memory = w.memoryOperand(captures)
	}
	if a.properties&table.Terminator != 0 && w.terminator < 0 {
		w.terminator = len(w.out.Instrs) - 1
	}
	switch {
	case a.keepsFlag && l.results == 0:
		return w.placeOf(w.defineFlag(a.properties&table.SideEffects == 0 && !l.readsFlag))
	case a.keepsFlag:
		w.second = w.defineFlag(false)
	case a.properties&table.WritesFlag != 0:
		w.loseFlag()
	}
	return made
}

// memoryOperand returns that of the access which the current rule covers, if there is one.
func (w *Worker) memoryOperand(captures *bindings) machine.MemoryRef {
	id := w.current
	if w.programs[w.states[id].rule].folds {
		id = dag.NodeID(payloadOf(captures[0]))
	}
	if access := w.f.Node(id); access.Flags&dag.HasMemory != 0 {
		return machine.MemoryRef(access.Detail() + 1)
	}
	return 0
}

// reopen makes an instruction's operands the last of the code's, so that it can be given more.
func (w *Worker) reopen(in *machine.Instr) {
	if int(in.First)+int(in.Count) != len(w.out.Operands) {
		w.out.SetOperands(in, w.out.OperandsOf(in)...)
	}
}

// addImplicit gives an instruction one more operand.
func (w *Worker) addImplicit(in *machine.Instr, o machine.Operand) {
	w.reopen(in)
	w.out.Operands = append(w.out.Operands, o.As(machine.Implicit))
	in.Count++
}

// addExtraOperands gives a call or a return the operands beyond those that it declares: its
// register mask, the registers that it reads, and those in which a call's results arrive.
func (w *Worker) addExtraOperands(in *machine.Instr, a *action, captures *bindings) {
	out := w.out
	w.reopen(in)
	first := len(out.Operands)
	w.parts = w.appendSources(w.parts[:0], w.s.table.Args.At(w.layouts[a.layout].extra), captures)
	for _, s := range w.parts {
		var o machine.Operand
		switch s.kind {
		case isLeaf:
			o, _ = w.leafOperand(dag.NodeID(s.bits))
		case isConstant:
			o = out.Immediate(s.bits)
		case inRegister:
			o = s.reg.Operand()
		default:
			continue
		}
		if o.IsRegister() && a.properties&table.Variadic == 0 {
			o.Role = machine.Implicit
		}
		out.Operands = append(out.Operands, o)
	}
	if a.properties&table.Call != 0 {
		explicitFirst := func(a, b machine.Operand) int { return cmp.Compare(a.Role, b.Role) }
		slices.SortStableFunc(out.Operands[first:], explicitFirst)
		w.appendCallResults(w.origin)
	}
	in.Count = uint16(min(len(out.Operands)-int(in.First), dag.MaxOperands))
}

// appendCallResults appends the physical registers that the nodes glued to a call read.
func (w *Worker) appendCallResults(call dag.NodeID) {
	for id, glued := call+1, call; id < w.firstNew; id++ {
		n := &w.nodes[id]
		if n.Op.IsLeaf() {
			continue
		}
		operands := w.f.Operands(n)
		if len(w.withoutGlue(operands)) == len(operands) || operands[len(operands)-1].Node() != glued {
			return
		}
		if glued = id; n.Op == dag.CopyFromReg && !w.registerOf(n).IsVirtual() {
			w.out.Operands = append(w.out.Operands, w.physical(w.registerOf(n)).As(machine.Implicit|machine.Result))
		}
	}
}
