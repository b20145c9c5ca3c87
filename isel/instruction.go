package isel

import (
	"cmp"
	"slices"

	"github.com/gcn-isel/gcn-isel/dag"
	"github.com/gcn-isel/gcn-isel/internal/machine"
	"github.com/gcn-isel/gcn-isel/internal/table"
)

// unusual are the properties that an instruction's emission must see to, beyond its operands.
const unusual = table.MayLoad | table.MayStore | table.Terminator | table.Call | table.WritesFlag

// addOperands appends the template of a layout to the code's operands. The result is valid until
// another operand is added.
func (w *worker) addOperands(l *layout) (operands *[table.MaxOperands]machine.Operand, first int) {
	out := w.out
	first = len(out.Operands)
	if cap(out.Operands)-first < table.MaxOperands {
		out.Operands = slices.Grow(out.Operands, table.MaxOperands)
	}
	operands = (*[table.MaxOperands]machine.Operand)(out.Operands[first : first+table.MaxOperands])
	out.Operands = out.Operands[:first+int(l.count)]
	// A copy of a fixed size takes a few moves, where one of the exact size would be a call.
	const usual = 6
	if l.count <= usual {
		*(*[usual]machine.Operand)(operands[:]) = [usual]machine.Operand(l.template[:])
	} else {
		*operands = l.template
	}
	return operands, first
}

// instruction emits one instruction, after whatever conversions make its operands legal, and
// returns its first result. Any other is left in fr.second.
func (w *worker) instruction(a *action, fr *frame, home machine.Reg, flags machine.Flags) source {
	l := a.layout
	operands, first := w.addOperands(l)
	modifiers, pending := l.modifiers, l.others|w.fillRegisters(l, operands, fr.captures)
	for todo := l.capturedFields; todo != 0; todo = todo.rest() {
		v := &l.variables[todo.first()]
		b := fr.captures[v.arg.Value]
		if n := int32(b.payload()); b == Imm(int64(n)) && w.s.holdsValue(v, int64(n)) {
			modifiers = v.setField(operands, modifiers, n)
		} else {
			pending |= todo &^ todo.rest()
		}
	}
	if pending != 0 {
		modifiers |= w.completeOperands(a, fr, first, pending)
	}

	var made source
	if l.results > 0 {
		if home != machine.NoReg && a.properties&table.Terminator != 0 {
			w.regs[sourceReg(home)].hint = l.classes[0] // nothing can be copied after a terminator
		}
		made = regSource(w.newReg(l.classes[0], home))
		w.out.Operands[first].Value = int32(made.reg)
	}
	if l.results > 1 {
		fr.second = regSource(w.out.NewReg(l.classes[1]))
		w.out.Operands[first+1].Value = int32(fr.second.reg)
	}
	if a.properties&table.MayRaiseFPException == 0 {
		flags &^= machine.NoFPExcept
	}
	in := w.addInstr(a.opcode, first, int(l.count))
	in.Flags, in.Modifiers = flags, modifiers
	if a.properties&unusual != 0 || len(l.extra) > 0 {
		return w.finishUnusual(a, fr, made)
	}
	return made
}

// fillRegisters fills in the captured inputs that are already in registers which the instruction
// takes at no cost, as most are. It returns the others.
func (w *worker) fillRegisters(l *layout, operands *[table.MaxOperands]machine.Operand, captures []Binding) (
	pending variableSet,
) {
	regs, states := w.out.Regs, w.states
	for todo := l.capturedRegisters; todo != 0; todo = todo.rest() {
		v := &l.variables[todo.first()]
		if id, ok := captures[v.arg.Value].firstResultOf(); ok {
			if r := states[id].places[0]; uint(r) < uint(len(regs)) {
				if class := v.narrowed[regs[r].Class%table.MaxClasses]; class != 0 {
					regs[r].Class = class
					operands[v.position%table.MaxOperands].Value = int32(r)
					continue
				}
			}
		}
		pending |= todo &^ todo.rest()
	}
	return pending
}

// finishUnusual completes the last instruction.
func (w *worker) finishUnusual(a *action, fr *frame, made source) source {
	in := w.lastInstr()
	if len(a.layout.extra) > 0 || a.properties&table.Call != 0 {
		w.addExtraOperands(in, a, fr)
	}
	if a.properties&(table.MayLoad|table.MayStore) != 0 {
		if access := w.f.Node(fr.memory); access.Flags&dag.HasMemory != 0 {
			in.Memory = machine.MemoryRef(access.Detail() + 1)
		}
	}
	if a.properties&table.Terminator != 0 && w.terminator < 0 {
		w.terminator = len(w.out.Instrs) - 1
	}
	switch {
	case a.keepsFlag && a.layout.results == 0:
		return w.defineFlag(a.properties&table.SideEffects == 0 && !w.readsFlag(a.layout))
	case a.keepsFlag:
		fr.second = w.defineFlag(false)
	case a.properties&table.WritesFlag != 0:
		w.loseFlag()
	}
	return made
}

func (w *worker) readsFlag(l *layout) bool {
	return slices.ContainsFunc(l.variables, func(v variable) bool { return w.set.OperandType(v.kind).Class[Flag] != 0 })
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
func (w *worker) addExtraOperands(in *machine.Instr, a *action, fr *frame) {
	out := w.out
	w.reopen(in)
	first := len(out.Operands)
	w.parts = w.appendSources(w.parts[:0], a.layout.extra, fr)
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
