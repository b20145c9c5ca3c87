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
	out := &w.out
	first := len(out.Operands)
	if cap(out.Operands)-first < table.MaxOperands {
		w.growOperands()
	}
	operands := (*operandRoom)(out.Operands[first : first+table.MaxOperands])
	out.Operands = out.Operands[:first+int(a.count)]
	a.copyTemplate(operands)
	modifiers, pending := a.modifiers, a.others
	if a.numRegisters > 0 {
		pending |= w.takeRegister(&a.registers[0], captures, operands)
		pending |= w.takeRegister(&a.registers[1], captures, operands)
		pending |= w.takeRegister(&a.registers[2], captures, operands)
	}
	if len(a.fields) > 0 {
		set, missed := a.takeFields(captures, operands)
		modifiers, pending = modifiers|set, pending|missed
	}
	if pending != 0 && !w.completeConstant(a, captures, first, pending) {
		modifiers |= w.completeOperands(a, captures, first, pending)
	}
	made := machine.NoReg
	if a.results > 0 {
		if made = home; home == machine.NoReg || !w.claimFor(a, home) {
			made = out.NewReg(a.classes[0])
		}
		out.Operands[first].Value = int32(made)
	}
	in := w.addInstr(a.opcode, first, int(a.count))
	in.Flags, in.Modifiers = flags&^a.drops, modifiers
	if !a.isUsual {
		return w.finishUnusual(a, captures, place(made))
	}
	return place(made)
}

//go:noinline
func (w *Worker) growOperands() { w.out.Operands = slices.Grow(w.out.Operands, table.MaxOperands) }

// takeRegister fills in a captured register, and returns its variable unless it needs no conversion, as most do not.
func (w *Worker) takeRegister(c *capturedRegister, captures *bindings, operands *operandRoom) (pending variableSet) {
	if id := firstResultIn(captures[c.capture]); id < uint64(len(w.states)) {
		if r := uint32(w.states[id].places[0]); uint(r) < uint(len(w.out.Regs)) {
			operands[c.position%table.MaxOperands].Value = int32(r)
			return c.variable & c.misfits[w.out.Regs[r].Class%table.MaxClasses]
		}
	}
	return c.variable
}

// takeFields fills in the captured immediates that are plainly in range, and returns the others.
func (a *action) takeFields(captures *bindings, operands *operandRoom) (set machine.Modifiers, pending variableSet) {
	for i := range a.fields {
		field := &a.fields[i]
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
func (a *action) copyTemplate(operands *operandRoom) {
	type pair = [usualOperands / 2]machine.Operand
	*(*pair)(operands[:]) = *(*pair)(a.template[:])
	*(*pair)(operands[2:]) = *(*pair)(a.template[2:])
	if a.count > usualOperands {
		copy(operands[:], a.longTemplate)
	}
}

// claimFor makes home the result of an instruction, if it can be.
func (w *Worker) claimFor(a *action, home machine.Reg) bool {
	if a.properties&table.Terminator != 0 {
		w.regs[sourceReg(home)].hint = a.classes[0] // nothing can be copied after a terminator
	}
	return w.claim(home, a.classes[0])
}

// finishUnusual completes the last instruction, whose first result is made.
func (w *Worker) finishUnusual(a *action, captures *bindings, made place) place {
	in := w.lastInstr()
	if a.results > 1 {
		w.second = regSource(w.out.NewReg(a.classes[1]))
		w.out.Operands[in.First+1].Value = int32(w.second.reg)
	}
	if a.extra.Len() > 0 || a.properties&table.Call != 0 {
		w.addExtraOperands(in, a, captures)
	}
	if a.properties&(table.MayLoad|table.MayStore) != 0 {
		in.Memory = w.memoryOperand(captures)
	}
	if a.properties&table.Terminator != 0 && w.terminator < 0 {
		w.terminator = len(w.out.Instrs) - 1
	}
	switch {
	case a.keepsFlag && a.results == 0:
		return w.placeOf(w.defineFlag(a.properties&table.SideEffects == 0 && !a.readsFlag))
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
	out := &w.out
	w.reopen(in)
	first := len(out.Operands)
	w.parts = w.appendSources(w.parts[:0], w.s.table.Args.At(a.extra), captures)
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
		if glued = id; n.Op != dag.CopyFromReg {
			continue
		}
		if r := w.registerIn(&w.states[id]); !r.IsVirtual() {
			w.out.Operands = append(w.out.Operands, w.physical(r).As(machine.Implicit|machine.Result))
		}
	}
}
