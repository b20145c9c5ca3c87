package isel

import (
	"cmp"
	"slices"

	"github.com/gcn-isel/gcn-isel/dag"
	"github.com/gcn-isel/gcn-isel/internal/machine"
	"github.com/gcn-isel/gcn-isel/internal/table"
)

// instruction emits one instruction, after whatever conversions make its operands legal, and
// returns the place of its first result. Any other is left in w.second.
//
// Most instructions need no conversion. For those it makes no call, which is why it is long.
func (w *worker) instruction(a *action, captures *bindings, home machine.Reg, flags machine.Flags) place {
	l, out := a.layout, w.out
	first := len(out.Operands)
	if cap(out.Operands)-first < table.MaxOperands {
		out.Operands = slices.Grow(out.Operands, table.MaxOperands)
	}
	operands := (*[table.MaxOperands]machine.Operand)(out.Operands[first : first+table.MaxOperands])
	out.Operands = out.Operands[:first+int(l.count)]
	l.copyTemplate(operands)

	pending, regs, states := l.others, out.Regs, w.states
	for _, in := range l.registers {
		if id, ok := captures[in.capture].firstResultOf(); ok {
			if r := int(states[id].places[0]); uint(r) < uint(len(regs)) {
				if class := in.narrowed[regs[r].Class%table.MaxClasses]; class != 0 {
					regs[r].Class = class
					operands[in.position%table.MaxOperands].Value = int32(r)
					continue
				}
			}
		}
		pending |= in.variable
	}
	modifiers := l.modifiers
	for i := range l.fields {
		in := &l.fields[i]
		switch b := captures[in.capture]; {
		case b.kind() != immBinding || b.payload() < int64(in.least) || b.payload() > int64(in.most):
			pending |= in.variable
		case in.unit != 0:
			modifiers |= machine.Modifiers(b.payload()) * in.unit
		default:
			operands[in.position%table.MaxOperands].Value = int32(b.payload())
		}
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

// copyTemplate copies a fixed number of operands, which takes a few moves where the exact number
// would take a call.
func (l *layout) copyTemplate(operands *[table.MaxOperands]machine.Operand) {
	const usual = 6
	if l.count <= usual {
		*(*[usual]machine.Operand)(operands[:]) = *(*[usual]machine.Operand)(l.template[:])
	} else {
		*operands = l.template
	}
}

// claimFor makes home the result of an instruction, if it can be.
func (w *worker) claimFor(a *action, home machine.Reg) bool {
	if a.properties&table.Terminator != 0 {
		w.regs[sourceReg(home)].hint = a.layout.classes[0] // nothing can be copied after a terminator
	}
	return w.claim(home, a.layout.classes[0])
}

// finishUnusual completes the last instruction, whose first result is made.
func (w *worker) finishUnusual(a *action, captures *bindings, made place) place {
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
		readsFlag := slices.ContainsFunc(l.variables, func(v variable) bool { return v.kind.Class[table.Flag] != 0 })
		return w.placeOf(w.defineFlag(a.properties&table.SideEffects == 0 && !readsFlag))
	case a.keepsFlag:
		w.second = w.defineFlag(false)
	case a.properties&table.WritesFlag != 0:
		w.loseFlag()
	}
	return made
}

// memoryOperand returns that of the access which the current rule covers, if there is one.
func (w *worker) memoryOperand(captures *bindings) machine.MemoryRef {
	id := w.current
	if w.programs[w.rule].folds {
		id = dag.NodeID(captures[0].payload())
	}
	if access := w.f.Node(id); access.Flags&dag.HasMemory != 0 {
		return machine.MemoryRef(access.Detail() + 1)
	}
	return 0
}

// reopen makes an instruction's operands the last of the code's, so that it can be given more.
func (w *worker) reopen(in *machine.Instr) {
	if int(in.First)+int(in.Count) != len(w.out.Operands) {
		w.out.SetOperands(in, w.out.OperandsOf(in)...)
	}
}

// addImplicit gives an instruction one more operand.
func (w *worker) addImplicit(in *machine.Instr, o machine.Operand) {
	w.reopen(in)
	w.out.Operands = append(w.out.Operands, o.As(machine.Implicit))
	in.Count++
}

// addExtraOperands gives a call or a return the operands beyond those that it declares: its
// register mask, the registers that it reads, and those in which a call's results arrive.
func (w *worker) addExtraOperands(in *machine.Instr, a *action, captures *bindings) {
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
func (w *worker) appendCallResults(call dag.NodeID) {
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
