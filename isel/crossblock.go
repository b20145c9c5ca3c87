package isel

import (
	"cmp"
	"slices"

	"github.com/gcn-isel/gcn-isel/dag"
	"github.com/gcn-isel/gcn-isel/internal/machine"
	"github.com/gcn-isel/gcn-isel/internal/table"
)

// This file gives classes to the source's virtual registers, which carry values between blocks.
// A divergent one is in vector registers. A uniform one goes wherever its value already is, so
// that no copy from a vector register to a scalar one is ever needed.

// regMarks say what has happened to one of the source's registers.
type regMarks uint8

const (
	regWritten regMarks = 1 << iota
	regRead
	regUndefined // written with undef
)

func (w *worker) readHints() {
	w.hints = cleared(w.hints, len(w.f.Regs), 0)
	var name string
	var class table.ClassID
	for i := range w.f.Regs {
		if next := w.f.Regs[i].Class; next != name {
			name, class = next, w.s.set.ClassNamed(next)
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
	bank := max(w.s.set.Class(have).Bank, Scalar)
	switch {
	case hint == w.s.set.Merged || hint == 0 && declared.Type == dag.I1 && declared.Divergent:
		return w.s.set.Merged
	case declared.Type == dag.I1:
		return w.s.set.Mask
	case w.s.set.Class(hint).Bank == Vector:
		return hint
	case w.forced[r] || hint == 0 && declared.Divergent:
		bank = Vector
	}
	if declared.Type == dag.NoType {
		return w.s.set.ClassFor(bank, int(cmp.Or(w.s.set.Class(hint).Bits, w.s.set.Class(have).Bits, machine.WordBits)))
	}
	return w.classOfType(bank, declared.Type)
}

// claim makes a source register the result of an instruction that gives the class, if it can be.
func (w *worker) claim(home machine.Reg, class table.ClassID) bool {
	info := &w.out.Regs[home]
	if w.regMarks[home]&regWritten != 0 {
		return false
	}
	shared := w.s.set.Meet(cmp.Or(info.Class, w.wantedClass(dag.Reg(home-1), class)), class)
	if shared != 0 {
		info.Class = shared
		w.regMarks[home] |= regWritten
	}
	return shared != 0
}

func (w *worker) readRegister(r dag.Reg) machine.Reg {
	info := &w.out.Regs[regOf(r)]
	if info.Class == 0 {
		if info.Class = w.wantedClass(r, 0); info.Class == w.s.set.Merged {
			info.Class = w.s.set.Mask // nothing has written it, so there is nothing to merge
		}
	}
	w.regMarks[regOf(r)] |= regRead
	return regOf(r)
}

func (w *worker) labelRegister(id dag.NodeID, n *dag.Node) {
	state, r := &w.states[id], w.registerOf(n)
	w.origin = id
	if !r.IsVirtual() {
		state.marks = needed
		if !n.Divergent() {
			state.banks = banks(w.bankOfPhysical(w.physical(r)))
		}
		return
	}
	// LLVM may mark a read uniform although the same block wrote a divergent value there.
	if w.out.Regs[regOf(r)].Class == 0 && w.f.Regs[r].Divergent && w.f.Regs[r].Type != dag.I1 && !n.Divergent() {
		w.forced[r] = true
	}
	read := w.readRegister(r)
	state.marks = settled
	if w.setResult(state, regSource(read)); !n.Divergent() {
		state.banks = banks(w.bankOfReg(read))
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
		w.copyInto(w.physical(r), w.physicalClass(r, w.f.Type(v)), s)
		return
	}
	home := regOf(r)
	if s.kind == inFlag {
		s = regSource(w.maskOf(s))
	}
	if s == regSource(home) {
		return
	}
	class := cmp.Or(w.out.Regs[home].Class, w.wantedClass(r, w.out.Regs[s.reg].Class))
	if s.kind == isUndefined {
		w.regMarks[home] |= regUndefined
	}
	if s.kind == isUndefined || s.kind != inRegister && class != w.s.set.Merged {
		if s = regSource(w.load(s, class, home)); s.reg == home {
			return
		}
	}
	w.out.Regs[home].Class = class
	w.regMarks[home] |= regWritten
	w.copyInto(home.Operand(), class, s)
}

// copyInto copies a value to a given register of the class.
func (w *worker) copyInto(to machine.Operand, class table.ClassID, s source) {
	wanted := w.s.set.Class(class)
	if class == w.s.set.Merged {
		// llc may give the mask's other users the wider class of a phi, so the phi gets its own copy.
		s = regSource(w.copyTo(w.s.set.Mask, w.inClass(s, w.s.set.Mask).Operand(), 0))
	} else if s.kind != inRegister || w.bitsOf(s.reg) != int(wanted.Bits) || w.bankOfReg(s.reg) > wanted.Bank {
		s = regSource(w.inClass(s, class))
	}
	w.generic(table.Copy, to, s.reg.Operand())
}

// physical returns a physical register of the source.
func (w *worker) physical(r dag.Reg) machine.Operand {
	known := &w.physicals[^r]
	if known.Kind != machine.Physical {
		*known = w.registerNamed(w.f.PhysicalName(r))
	}
	return *known
}

// fixed returns a physical register that the rules name.
func (w *worker) fixed(id table.RegisterID) machine.Operand {
	if o := w.s.set.Fixed(id); o.Kind == machine.Physical {
		return o
	}
	return w.registerNamed(w.s.table.Registers[id].Name)
}

func (w *worker) registerNamed(name string) machine.Operand {
	name = w.s.target.FrameRegister(&w.f, name)
	o, ok := w.s.set.Names.Register(name)
	if !ok {
		w.fail(w.origin, "$%s is not the name of a register", name)
	}
	return o
}

// bankOfPhysical returns the bank of a copy of a physical register. The flag's is a lane mask.
func (w *worker) bankOfPhysical(o machine.Operand) Bank {
	if w.s.set.Names.Bank(o.PhysReg()) == Vector {
		return Vector
	}
	return Scalar
}

// physicalClass returns the class of a copy of a physical register that holds a value of type t.
func (w *worker) physicalClass(r dag.Reg, t dag.Type) table.ClassID {
	set, o := w.s.set, w.physical(r)
	bank, bits := w.bankOfPhysical(o), int(o.Size)*machine.UnitBits
	isMask := t == dag.I1 && bank == Scalar && bits == int(set.Class(set.Mask).Bits)
	if isMask || set.Names.IsReserved(o.PhysReg()) || set.Names.Bank(o.PhysReg()) == Flag {
		return w.classOfType(bank, t)
	}
	return set.ClassFor(bank, bits)
}

func (w *worker) emitCopyFromPhysical(id dag.NodeID, n *dag.Node) {
	r, state := w.registerOf(n), &w.states[id]
	from := w.physical(r)
	w.setResult(state, regSource(w.copyTo(w.physicalClass(r, n.Types[0]), from, machine.Reg(state.places[0]))))
}

// bindLiveIns gives each register that arrives in a physical one the class of that.
func (w *worker) bindLiveIns() {
	w.origin, w.constants = dag.NoNode, [len(w.constants)]constantCopy{}
	for _, in := range w.f.LiveIns {
		if in.Virtual == dag.NoReg {
			continue
		}
		class := w.physicalClass(in.Physical, cmp.Or(w.f.Regs[in.Virtual].Type, dag.I32))
		w.out.Regs[regOf(in.Virtual)].Class = cmp.Or(w.s.set.Meet(class, w.hints[in.Virtual]), class)
		w.regMarks[regOf(in.Virtual)] = regWritten
	}
}

// emitEntry starts the entry block with a copy for each register that is read and comes from
// outside. One with no live-in of its own gets the next free argument register.
func (w *worker) emitEntry() {
	out := w.out
	if len(out.Blocks) == 0 {
		return
	}
	for _, in := range w.f.LiveIns {
		live := machine.LiveIn{Physical: w.physical(in.Physical)}
		if in.Virtual != dag.NoReg {
			if live.Virtual = regOf(in.Virtual); w.regMarks[live.Virtual]&regRead == 0 {
				continue
			}
		}
		out.LiveIns = append(out.LiveIns, live)
	}
	w.addArguments()
	start := w.beginRun()
	for _, in := range out.LiveIns {
		if in.Virtual != machine.NoReg {
			w.generic(table.Copy, in.Virtual.Operand(), in.Physical)
		}
	}
	if entry := &out.Blocks[0]; entry.Head.Len() == 0 {
		entry.Head = w.since(start)
	} else if len(out.LiveIns) > 0 {
		w.fail(dag.NoNode, "the entry block has phis, so nothing can arrive in registers")
	}
}

// addArguments makes a live-in of each register that is read and never written. They take the
// argument registers in the order of their numbers.
func (w *worker) addArguments() {
	out, first := w.out, len(w.out.LiveIns)
	for r, marks := range w.regMarks {
		if marks&(regRead|regWritten) == regRead {
			out.LiveIns = append(out.LiveIns, machine.LiveIn{Virtual: machine.Reg(r)})
		}
	}
	arguments := out.LiveIns[first:]
	slices.SortFunc(arguments, func(a, b machine.LiveIn) int {
		return cmp.Compare(out.Number(a.Virtual), out.Number(b.Virtual))
	})
	w.nextArgument = [Vector + 1]int{}
	for i := range arguments {
		arguments[i].Physical = w.freeArgument(arguments[i].Virtual)
	}
}

// freeArgument returns the next argument register for r that overlaps no live-in of the source.
func (w *worker) freeArgument(r machine.Reg) machine.Operand {
	bank := w.bankOfReg(r)
	for {
		o, ok := w.s.target.Argument(bank, w.bitsOf(r), &w.nextArgument[bank])
		if !ok {
			w.fail(dag.NoNode, "too many registers are read but never written: no argument register is left for %%%d",
				w.out.Number(r))
		}
		if !slices.ContainsFunc(w.f.LiveIns, func(in dag.LiveIn) bool { return w.physical(in.Physical).Overlaps(o) }) {
			return o
		}
	}
}
