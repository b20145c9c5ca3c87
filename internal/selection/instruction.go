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
	l, out := a.layout, w.out
	first := len(out.Operands)
	if cap(out.Operands)-first < table.MaxOperands {
		out.Operands = slices.Grow(out.Operands, table.MaxOperands)
	}
	operands := (*operandRoom)(out.Operands[first : first+table.MaxOperands])
	out.Operands = out.Operands[:first+int(l.count)]
	l.copyTemplate(operands)
	modifiers, pending := l.modifiers, l.others|w.takeRegisters(l, captures, operands)
	if len(l.fields) > 0 {
		set, missed := l.takeFields(captures, operands)
		modifiers, pending = modifiers|set, pending|missed
	}
	if pending != 0 && !w.completeConstant(a, captures, first, pending) {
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

// takeRegisters fills in the captured registers that need no conversion, as most do not, and returns
// the others. It calls nothing, so that all it works on stays in the processor's registers.
func (w *Worker) takeRegisters(l *layout, captures *bindings, operands *operandRoom) (pending variableSet) {
	states, regs := w.states, w.out.Regs
	for _, c := range l.registers {
		if id, ok := firstResultIn(captures[c.capture]); ok {
			if r := states[id].places[0]; uint(r) < uint(len(regs)) {
				if class := c.narrowed[regs[r].Class%table.MaxClasses]; class != 0 {
					regs[r].Class, operands[c.position%table.MaxOperands].Value = class, int32(r)
					continue
				}
			}
		}
		pending |= c.variable
	}
	return pending
}

// takeFields fills in the captured immediates that are plainly in range, and returns the others.
func (l *layout) takeFields(captures *bindings, operands *operandRoom) (set machine.Modifiers, pending variableSet) {
	for i := range l.fields {
		field := &l.fields[i]
		b := captures[field.capture]
		switch n := payloadOf(b); {
		case kindOf(b) != immBinding || n < int64(field.least) || n > int64(field.most):
			pending |= field.variable
		case field.unit != 0:
			set |= machine.Modifiers(n) * field.unit
		default:
			operands[field.position%table.MaxOperands].Value = int32(n)
		}
	}
	return set, pending
}

// operandRoom is room for the operands of any instruction.
type operandRoom = [table.MaxOperands]machine.Operand

// copyTemplate copies the usual operands as two pairs, each of which takes one move where more take a call.
func (l *layout) copyTemplate(operands *operandRoom) {
	type pair = [usualOperands / 2]machine.Operand
	if usual := l.template[:usualOperands]; l.count <= usualOperands {
		*(*pair)(operands[:]) = *(*pair)(usual)
		*(*pair)(operands[2:]) = *(*pair)(usual[2:])
	} else {
		copy(operands[:], l.template)
	}
}

// claimFor makes home the result of an instruction, if it can be.
func (w *Worker) claimFor(a *action, home machine.Reg) bool {
	if a.properties&table.Terminator != 0 {
		w.regs[sourceReg(home)].hint = a.layout.classes[0] // nothing can be copied after a terminator
	}
	return w.claim(home, a.layout.classes[0])
}

// finishUnusual completes the last instruction, whose first result is made.
func (w *Worker) finishUnusual(a *action, captures *bindings, made place) place {
	in, l := w.lastInstr(), a.layout
	if l.results > 1 {
		w.second = regSource(w.out.NewReg(l.classes[1]))
		w.out.Operands[in.First+1].Value = int32(w.second.reg)
	}
	if len(l.extra) > 0 || a.properties&table.Call != 0 {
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
	w.parts = w.appendSources(w.parts[:0], a.layout.extra, captures)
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
