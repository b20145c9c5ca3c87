package isel

import (
	"cmp"
	"slices"

	"github.com/gcn-isel/gcn-isel/dag"
	"github.com/gcn-isel/gcn-isel/internal/table"
)

// This file gives classes to the source's virtual registers, which carry values between blocks.
// A divergent one is in vector registers. A uniform one goes wherever its value already is, so
// that no copy from a vector register to a scalar one is ever needed.

func (w *worker) readHints() {
	w.hints = cleared(w.hints, len(w.f.Regs), 0)
	var name string
	var class table.ClassID
	for i := range w.f.Regs {
		if next := w.f.Regs[i].Class; next != name {
			name, class = next, w.s.byName[next]
		}
		w.hints[i] = class
	}
}

// registerOf returns the register that a CopyFromReg or a CopyToReg names.
func (w *worker) registerOf(n *dag.Node) dag.Reg { return dag.Reg(w.f.Def(w.f.Operand(n, 1)).Bits()) }

// wantedClass returns the class that a register takes to hold a value that is in the class have,
// or in no register if that is 0.
func (w *worker) wantedClass(r dag.Reg, have table.ClassID) table.ClassID {
	hint, declared := w.hints[r], &w.f.Regs[r]
	bank := max(w.s.classes[have].bank, Scalar)
	switch {
	case hint == w.s.merged || hint == 0 && declared.Type == dag.I1 && declared.Divergent:
		return w.s.merged
	case declared.Type == dag.I1:
		return w.s.mask
	case w.s.classes[hint].bank == Vector:
		return hint
	case w.forced[r] || hint == 0 && declared.Divergent:
		bank = Vector
	}
	if declared.Type == dag.NoType {
		return w.s.classFor(bank, int(cmp.Or(w.s.classes[hint].bits, w.s.classes[have].bits, wordBits)))
	}
	return w.classOfType(bank, declared.Type)
}

// claim makes a source register the result of an instruction that gives the class, if it can be.
func (w *worker) claim(home reg, class table.ClassID) bool {
	info := &w.out.regs[home]
	if info.marks&regWritten != 0 {
		return false
	}
	shared := w.s.meet[cmp.Or(info.class, w.wantedClass(dag.Reg(home-1), class))][class]
	if shared != 0 {
		info.class = shared
		info.marks |= regWritten
	}
	return shared != 0
}

func (w *worker) readRegister(r dag.Reg) reg {
	info := &w.out.regs[regOf(r)]
	if info.class == 0 {
		if info.class = w.wantedClass(r, 0); info.class == w.s.merged {
			info.class = w.s.mask // nothing has written it, so there is nothing to merge
		}
	}
	info.marks |= regRead
	return regOf(r)
}

func (w *worker) labelRegister(id dag.NodeID, n *dag.Node) {
	state, r := &w.states[id], w.registerOf(n)
	if !r.IsVirtual() {
		bank, _ := w.s.target.Physical(w.f.PhysicalName(r))
		state.marks = needed
		if !n.Divergent() {
			state.banks = banks(bank)
		}
		return
	}
	w.origin = id
	// LLVM may mark a read uniform although the same block wrote a divergent value there.
	if w.out.regs[regOf(r)].class == 0 && w.f.Regs[r].Divergent && w.f.Regs[r].Type != dag.I1 && !n.Divergent() {
		w.forced[r] = true
	}
	machine := w.readRegister(r)
	state.marks = settled
	if w.setResult(state, regSource(machine)); !n.Divergent() {
		state.banks = banks(w.bankOfReg(machine))
	}
}

// coverCopy marks the operand of a CopyToReg as needed, and offers it the register as its home.
func (w *worker) coverCopy(n *dag.Node) {
	v := w.f.Operand(n, 2)
	state := &w.states[v.Node()]
	state.marks |= needed
	if r := w.registerOf(n); r.IsVirtual() && v.Result() == 0 && state.marks&emitted == 0 {
		state.places[0] = place(regOf(r))
	}
}

func (w *worker) emitCopyTo(n *dag.Node) {
	r, v := w.registerOf(n), w.f.Operand(n, 2)
	s := w.sourceOf(v)
	if !r.IsVirtual() {
		w.copyInto(operand{kind: physicalOperand, value: int32(r)}, w.physicalClass(r, w.f.Type(v)), s)
		return
	}
	home := regOf(r)
	if s.kind == inFlag {
		s = regSource(w.maskOf(s))
	}
	if s == regSource(home) {
		return
	}
	class := cmp.Or(w.out.regs[home].class, w.wantedClass(r, w.out.regs[s.reg].class))
	if s.kind == isUndefined {
		w.out.regs[home].marks |= regUndefined
	}
	if s.kind == isUndefined || s.kind != inRegister && class != w.s.merged {
		if s = regSource(w.load(s, class, home)); s.reg == home {
			return
		}
	}
	w.out.regs[home].class = class
	w.out.regs[home].marks |= regWritten
	w.copyInto(virtual(home), class, s)
}

// copyInto copies a value to a given register of the class.
func (w *worker) copyInto(to operand, class table.ClassID, s source) {
	wanted := w.s.classes[class]
	if class == w.s.merged {
		// llc may give the mask's other users the wider class of a phi, so the phi gets its own copy.
		s = regSource(w.copyTo(w.s.mask, virtual(w.inClass(s, w.s.mask)), 0))
	} else if s.kind != inRegister || w.bitsOf(s.reg) != int(wanted.bits) || w.bankOfReg(s.reg) > wanted.bank {
		s = regSource(w.inClass(s, class))
	}
	w.generic(table.Copy, to, virtual(s.reg))
}

func (w *worker) physicalClass(r dag.Reg, t dag.Type) table.ClassID {
	bank, bits := w.s.target.Physical(w.f.PhysicalName(r))
	if bits == 0 || bits > maxTupleBits {
		return w.classOfType(bank, t)
	}
	return w.s.classFor(bank, bits)
}

func (w *worker) emitCopyFromPhysical(id dag.NodeID, n *dag.Node) {
	r, state := w.registerOf(n), &w.states[id]
	from := operand{kind: physicalOperand, value: int32(r)}
	w.setResult(state, regSource(w.copyTo(w.physicalClass(r, n.Types[0]), from, reg(state.places[0]))))
}

// bindLiveIns gives each register that arrives in a physical one the class of that.
func (w *worker) bindLiveIns() {
	w.origin, w.constants = noNode, [len(w.constants)]constantCopy{}
	for _, in := range w.f.LiveIns {
		if in.Virtual == dag.NoReg {
			continue
		}
		class := w.physicalClass(in.Physical, cmp.Or(w.f.Regs[in.Virtual].Type, dag.I32))
		w.out.regs[regOf(in.Virtual)] = regInfo{class: cmp.Or(w.s.meet[class][w.hints[in.Virtual]], class), marks: regWritten}
	}
}

// emitEntry starts the entry block with a copy for each register that is read and comes from
// outside. One with no live-in of its own gets the next free argument register.
func (w *worker) emitEntry() {
	out := w.out
	if len(out.blocks) == 0 {
		return
	}
	start := w.beginRun()
	for _, in := range w.f.LiveIns {
		physical := operand{kind: physicalOperand, value: int32(in.Physical)}
		if in.Virtual == dag.NoReg {
			out.liveIns = append(out.liveIns, liveIn{physical, 0})
		} else if r := regOf(in.Virtual); out.regs[r].marks&regRead != 0 {
			out.liveIns = append(out.liveIns, liveIn{physical, r})
		}
	}
	w.nextArgument = [Vector + 1]int{}
	for r := reg(1); int(r) <= len(w.f.Regs); r++ {
		if out.regs[r].marks&(regRead|regWritten) == regRead {
			out.liveIns = append(out.liveIns, liveIn{w.freeArgument(r, &w.nextArgument[w.bankOfReg(r)]), r})
		}
	}
	for _, in := range out.liveIns {
		if in.virtual != 0 {
			w.generic(table.Copy, virtual(in.virtual), in.physical)
		}
	}
	if entry := &out.blocks[0]; entry.head.Len() == 0 {
		entry.head = table.Span[instr]{Start: start, End: uint32(len(out.instrs))}
	} else if len(out.liveIns) > 0 {
		w.fail(noNode, "the entry block has phis, so nothing can arrive in registers")
	}
}

func (w *worker) freeArgument(r reg, next *int) operand {
	taken := func(name string) bool {
		return slices.ContainsFunc(w.f.LiveIns, func(in dag.LiveIn) bool { return w.f.PhysicalName(in.Physical) == name })
	}
	for {
		name, ok := w.s.target.Argument(w.bankOfReg(r), w.bitsOf(r), next)
		if !ok {
			w.fail(noNode, "too many registers are read but never written: no argument register is left for %%%d", w.out.number(r))
		}
		if !taken(name) {
			w.out.arguments = append(w.out.arguments, name)
			return operand{kind: argumentOperand, value: int32(len(w.out.arguments) - 1)}
		}
	}
}
