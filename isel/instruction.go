package isel

import (
	"slices"

	"github.com/gcn-isel/gcn-isel/dag"
	"github.com/gcn-isel/gcn-isel/internal/machine"
	"github.com/gcn-isel/gcn-isel/internal/table"
)

// unusual are the properties that an instruction's emission must see to, beyond its operands.
const unusual = table.MayLoad | table.MayStore | table.Terminator | table.Call | table.WritesFlag

// instruction emits one instruction, after whatever conversions make its operands legal, and
// returns its first result. Any other is left in fr.second.
func (w *worker) instruction(a *action, fr *frame, home machine.Reg, flags machine.Flags) source {
	l, out := a.layout, w.out
	first := len(out.Operands)
	if cap(out.Operands)-first < table.MaxOperands {
		out.Operands = slices.Grow(out.Operands, table.MaxOperands)
	}
	operands := (*[table.MaxOperands]machine.Operand)(out.Operands[first : first+table.MaxOperands])
	*operands = l.template
	out.Operands = out.Operands[:first+int(l.count)]

	// An input that is already in a register that the operand takes at no cost needs nothing more.
	var pending uint32
	variables, states, modifiers := l.variables, w.states, l.modifiers
	for i := range variables {
		v, value := &variables[i], dag.NoValue
		if v.arg.Kind == operandArg {
			value = fr.operands[v.arg.Value]
		} else if v.arg.Kind == table.CaptureArg && fr.captures != nil {
			b := fr.captures[v.arg.Value]
			if n := int32(b.payload()); v.isField && b == Imm(int64(n)) && w.s.holdsValue(v, int64(n)) {
				if v.packed.Width != 0 {
					modifiers = modifiers.With(v.packed, int64(n))
				} else {
					operands[v.position%table.MaxOperands].Value = n
				}
				continue
			}
			value = b.Value()
		}
		if value.Result() == 0 {
			if state := &states[value.Node()]; v.takesFreely[state.class%table.MaxClasses] {
				operands[v.position%table.MaxOperands].Value = int32(state.places[0])
				continue
			}
		}
		pending |= 1 << (i & 31)
	}
	if pending != 0 {
		modifiers |= w.completeOperands(a, fr, first, pending)
	}

	var made source
	if l.results > 0 {
		if home != 0 && a.properties&table.Terminator != 0 {
			w.hints[home-1] = l.classes[0] // nothing can be copied after a terminator
		}
		made = regSource(w.newReg(l.classes[0], home))
		out.Operands[first].Value = int32(made.reg)
		if l.results > 1 {
			fr.second = regSource(w.newReg(l.classes[1], 0))
			out.Operands[first+1].Value = int32(fr.second.reg)
		}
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

// addInstr appends an instruction. It sets the fields in place, since copying a struct that was
// just written field by field stalls the processor.
func (w *worker) addInstr(opcode table.InstructionID, first, count int) *machine.Instr {
	out := w.out
	out.Instrs = append(out.Instrs, machine.Instr{})
	in := &out.Instrs[len(out.Instrs)-1]
	in.Op, in.Rule, in.Node = opcode, w.rule, w.origin
	in.First, in.Count = uint32(first), uint16(count)
	return in
}

// finishUnusual takes back the last instruction, and completes it.
func (w *worker) finishUnusual(a *action, fr *frame, made source) source {
	out := w.out
	in := out.Instrs[len(out.Instrs)-1]
	out.Instrs = out.Instrs[:len(out.Instrs)-1]
	if len(a.layout.extra) > 0 || a.properties&table.Call != 0 {
		// Conversions may have put their own operands after this instruction's.
		first := len(out.Operands)
		out.Operands = append(out.Operands, out.OperandsOf(&in)...)
		w.appendExtraOperands(a, fr)
		in.First, in.Count = uint32(first), uint16(min(len(out.Operands)-first, dag.MaxOperands))
	}
	if a.properties&(table.MayLoad|table.MayStore) != 0 {
		if access := w.f.Node(fr.memory); access.Flags&dag.HasMemory != 0 {
			in.Memory = machine.MemoryRef(access.Detail() + 1)
		}
	}
	if a.properties&table.Terminator != 0 && w.terminator < 0 {
		w.terminator = len(out.Instrs)
	}
	switch {
	case a.keepsFlag && a.layout.results == 0:
		readsFlag := slices.ContainsFunc(a.layout.variables, func(v variable) bool { return w.s.set.OperandType(v.kind).Class[Flag] != 0 })
		return w.defineFlag(in, !readsFlag && a.properties&table.SideEffects == 0)
	case a.keepsFlag:
		fr.second = w.defineFlag(in, false)
		return made
	case a.properties&table.WritesFlag != 0:
		w.holder = source{}
	}
	out.Instrs = append(out.Instrs, in)
	return made
}

// appendExtraOperands appends the operands of a call or a return beyond those that it declares:
// its register mask, the registers that it reads, and those in which a call's results arrive.
func (w *worker) appendExtraOperands(a *action, fr *frame) {
	out := w.out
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
	if a.properties&table.Call == 0 {
		return
	}
	slices.SortStableFunc(out.Operands[first:], func(a, b machine.Operand) int { return int(a.Role) - int(b.Role) })
	for id, glued := w.origin+1, w.origin; id < w.firstNew; id++ {
		n := w.f.Node(id)
		if n.Op.IsLeaf() {
			continue
		}
		operands := w.f.Operands(n)
		if len(w.withoutGlue(operands)) == len(operands) || operands[len(operands)-1].Node() != glued {
			break
		}
		if glued = id; n.Op == dag.CopyFromReg && !w.registerOf(n).IsVirtual() {
			out.Operands = append(out.Operands, w.physical(w.registerOf(n)).As(machine.Implicit|machine.Result))
		}
	}
}
