package isel

import (
	"slices"

	"github.com/gcn-isel/gcn-isel/dag"
	"github.com/gcn-isel/gcn-isel/internal/table"
)

// unusual are the properties that an instruction's emission must see to, beyond its operands.
const unusual = table.MayLoad | table.MayStore | table.Terminator | table.Call | table.WritesFlag

// instruction emits one instruction, after whatever conversions make its operands legal, and
// returns its first result. Any other is left in fr.second.
func (w *worker) instruction(a *action, fr *frame, home reg, flags instrFlags) source {
	l, out := a.layout, w.out
	first := len(out.operands)
	if cap(out.operands)-first < table.MaxOperands {
		out.operands = slices.Grow(out.operands, table.MaxOperands)
	}
	operands := (*[table.MaxOperands]operand)(out.operands[first : first+table.MaxOperands])
	*operands = l.template
	out.operands = out.operands[:first+int(l.count)]

	// An input that is already in a register that the operand takes at no cost needs nothing more.
	var pending uint32
	variables, states := l.variables, w.states
	for i := range variables {
		v, value := &variables[i], dag.NoValue
		if v.arg.Kind == operandArg {
			value = fr.operands[v.arg.Value]
		} else if v.arg.Kind == table.CaptureArg && fr.captures != nil {
			b := fr.captures[v.arg.Value]
			if n := int32(b.payload()); v.isField && b == Imm(int64(n)) && w.s.fits(v.field, int64(n)) {
				operands[v.position%table.MaxOperands].value = n
				continue
			}
			value = b.Value()
		}
		if value.Result() == 0 {
			if state := &states[value.Node()]; v.takesFreely[state.class%maxClasses] {
				operands[v.position%table.MaxOperands].value = int32(state.places[0])
				continue
			}
		}
		pending |= 1 << (i & 31)
	}
	if pending != 0 {
		w.completeOperands(a, fr, first, pending)
	}

	var made source
	if l.results > 0 {
		if home != 0 && a.properties&table.Terminator != 0 {
			w.hints[home-1] = l.classes[0] // nothing can be copied after a terminator
		}
		made = regSource(w.newReg(l.classes[0], home))
		out.operands[first].value = int32(made.reg)
		if l.results > 1 {
			fr.second = regSource(w.newReg(l.classes[1], 0))
			out.operands[first+1].value = int32(fr.second.reg)
		}
	}
	if a.properties&table.MayRaiseFPException == 0 {
		flags &^= instrFlags(dag.NoFPExcept)
	}
	w.addInstr(a.opcode, first, int(l.count)).flags = flags
	if a.properties&unusual != 0 || len(l.extra) > 0 {
		return w.finishUnusual(a, fr, made)
	}
	return made
}

// addInstr appends an instruction. It sets the fields in place, since copying a struct that was
// just written field by field stalls the processor.
func (w *worker) addInstr(opcode table.InstructionID, first, count int) *instr {
	out := w.out
	out.instrs = append(out.instrs, instr{})
	in := &out.instrs[len(out.instrs)-1]
	in.opcode, in.rule, in.count, in.first, in.node, in.memoryNode = opcode, w.rule, uint16(count), uint32(first), w.origin, noNode
	return in
}

// finishUnusual takes back the last instruction, and completes it.
func (w *worker) finishUnusual(a *action, fr *frame, made source) source {
	out := w.out
	in := out.instrs[len(out.instrs)-1]
	out.instrs = out.instrs[:len(out.instrs)-1]
	if len(a.layout.extra) > 0 || a.properties&table.Call != 0 {
		// Conversions may have put their own operands after this instruction's.
		first := len(out.operands)
		out.operands = append(out.operands, out.operandsOf(&in)...)
		w.appendExtraOperands(a, fr)
		in.first, in.count = uint32(first), uint16(min(len(out.operands)-first, dag.MaxOperands))
	}
	if a.properties&(table.MayLoad|table.MayStore) != 0 && w.f.Node(fr.memory).Flags&dag.HasMemory != 0 {
		in.memoryNode = fr.memory
	}
	if a.properties&table.Terminator != 0 && w.terminator < 0 {
		w.terminator = len(out.instrs)
	}
	switch {
	case a.keepsFlag && a.layout.results == 0:
		readsFlag := slices.ContainsFunc(a.layout.variables, func(v variable) bool { return w.s.operandTypes[v.kind].class[Flag] != 0 })
		return w.defineFlag(in, !readsFlag && a.properties&table.SideEffects == 0)
	case a.keepsFlag:
		fr.second = w.defineFlag(in, false)
		return made
	case a.properties&table.WritesFlag != 0:
		w.holder = source{}
	}
	out.instrs = append(out.instrs, in)
	return made
}

// appendExtraOperands appends the operands of a call or a return beyond those that it declares:
// its register mask, the registers that it reads, and those in which a call's results arrive.
func (w *worker) appendExtraOperands(a *action, fr *frame) {
	out := w.out
	first := len(out.operands)
	w.parts = w.appendSources(w.parts[:0], a.layout.extra, fr)
	for _, s := range w.parts {
		var o operand
		switch s.kind {
		case isLeaf:
			o, _ = w.leafOperand(dag.NodeID(s.bits))
		case isConstant:
			o = out.immediate(s.bits)
		case inRegister:
			o = virtual(s.reg)
		default:
			continue
		}
		if (o.kind == physicalOperand || o.kind == virtualOperand) && a.properties&table.Variadic == 0 {
			o.role = implicitInput
		}
		out.operands = append(out.operands, o)
	}
	if a.properties&table.Call == 0 {
		return
	}
	slices.SortStableFunc(out.operands[first:], func(a, b operand) int { return int(a.role) - int(b.role) })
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
			out.operands = append(out.operands, operand{kind: physicalOperand, role: implicitResult, value: int32(w.registerOf(n))})
		}
	}
}
