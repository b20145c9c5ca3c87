package selection

import (
	"cmp"

	"github.com/gcn-isel/gcn-isel/dag"
	"github.com/gcn-isel/gcn-isel/internal/machine"
	"github.com/gcn-isel/gcn-isel/internal/reuse"
	"github.com/gcn-isel/gcn-isel/internal/table"
)

// This file gives classes to the source's virtual registers, which carry values between blocks.
// A divergent one is in vector registers. A uniform one goes wherever its value already is, so
// that no copy from a vector register to a scalar one is ever needed.

// sourceRegisters is what selection knows of the source's registers.
type sourceRegisters struct {
	regs     []regState // by dag.Reg
	hasMasks bool       // one of them holds the lanes that a branch has set aside

	classNames    nameCache[table.ClassID]
	registerNames nameCache[machine.Operand]
	nextArgument  [table.Vector + 1]int // by bank; as a local it would escape to the heap
}

type regState struct {
	arrivesIn dag.Reg // the physical register of a live-in, or 0
	hint      table.ClassID
	bank      table.Bank // where label expects its value to be
	marks     regMarks
}

type regMarks uint8

const (
	regWritten regMarks = 1 << iota
	regRead
	regReadFirst // label met a read before any write, so its class cannot follow its value
	regUndefined // written with undef
	regForced    // a uniform phi whose loop computes it in vector registers
)

// regOf returns the register of the code that stands for a virtual one of the source.
func regOf(r dag.Reg) machine.Reg { return machine.Reg(r) + 1 }

// sourceReg is the reverse of regOf.
func sourceReg(r machine.Reg) dag.Reg { return dag.Reg(r) - 1 }

func (w *Worker) describeRegisters() {
	w.regs, w.hasMasks = reuse.ClearedWithRoom(w.regs, len(w.f.Regs), 0), false
	for i := range w.f.Regs {
		declared := &w.f.Regs[i]
		w.hasMasks = w.hasMasks || declared.Mask
		if declared.Class == "" {
			continue
		}
		known := w.classNames.entry(declared.Class)
		if known.name != declared.Class {
			known.name, known.value = declared.Class, w.set.ClassNamed(declared.Class)
		}
		w.regs[i].hint = known.value
	}
	for _, in := range w.f.LiveIns {
		if in.Virtual != dag.NoReg {
			w.regs[in.Virtual].arrivesIn, w.regs[in.Virtual].marks = in.Physical, regWritten
		}
	}
}

// registerIn returns the register that a CopyFromReg or a CopyToReg names.
func (w *Worker) registerIn(state *nodeState) dag.Reg {
	return dag.Reg(w.nodes[indexOf(state.operands[0])].Bits())
}

// wantedBank returns the bank that a register takes to hold a value that is in the bank have.
func (w *Worker) wantedBank(r dag.Reg, have table.Bank) table.Bank {
	info, declared := &w.regs[r], &w.f.Regs[r]
	switch {
	case declared.Type == dag.I1 || info.hint == w.set.Merged:
		return table.Scalar
	case have == table.Vector || info.marks&regForced != 0:
		return table.Vector
	case info.hint == 0 && declared.Divergent || w.set.Class(info.hint).Bank == table.Vector:
		return table.Vector
	}
	return table.Scalar
}

// wantedClass returns the class that a register takes to hold a value that is in the class have,
// or in no register if that is 0.
func (w *Worker) wantedClass(r dag.Reg, have table.ClassID) table.ClassID {
	set, hint, declared := w.set, w.regs[r].hint, &w.f.Regs[r]
	switch {
	case hint == set.Merged || hint == 0 && declared.Type == dag.I1 && declared.Divergent:
		return set.Merged
	case declared.Type == dag.I1:
		return set.Mask
	case set.Class(hint).Bank == table.Vector:
		return hint
	}
	bank := w.wantedBank(r, set.Class(have).Bank)
	if declared.Type == dag.NoType {
		return set.ClassFor(bank, int(cmp.Or(set.Class(hint).Bits, set.Class(have).Bits, machine.WordBits)))
	}
	return w.classOfType(bank, declared.Type)
}

// bankOfInput returns the bank of a register that no node has written.
func (w *Worker) bankOfInput(r dag.Reg) table.Bank {
	if physical := w.regs[r].arrivesIn; !physical.IsVirtual() {
		return w.bankOfPhysical(w.physical(physical))
	}
	return w.wantedBank(r, table.Scalar)
}

// classifyInputs gives a class to each register that is read before anything writes it.
func (w *Worker) classifyInputs() {
	w.origin = dag.NoNode
	for r := range dag.Reg(len(w.regs)) {
		if w.regs[r].marks&regReadFirst != 0 {
			w.readRegister(r)
		}
	}
}

// classOf returns the class of a source register so far. One that arrives in a physical register
// has the class of that.
func (w *Worker) classOf(r dag.Reg) table.ClassID {
	class, info := &w.out.Regs[regOf(r)].Class, &w.regs[r]
	if *class == 0 && !info.arrivesIn.IsVirtual() {
		physical := w.physicalClass(w.physical(info.arrivesIn), cmp.Or(w.f.Regs[r].Type, dag.I32))
		*class = cmp.Or(w.set.Meet(physical, info.hint), physical)
	}
	return *class
}

func (w *Worker) readRegister(r dag.Reg) machine.Reg {
	if w.classOf(r) == 0 {
		class := w.wantedClass(r, 0)
		if class == w.set.Merged {
			class = w.set.Mask // nothing has written it, so there is nothing to merge
		}
		w.out.Regs[regOf(r)].Class = class
	}
	w.regs[r].marks |= regRead
	return regOf(r)
}

// claim makes a source register the result of an instruction that gives the class, if it can be.
func (w *Worker) claim(home machine.Reg, class table.ClassID) bool {
	info, have := &w.regs[sourceReg(home)], &w.out.Regs[home].Class
	if info.marks&regWritten != 0 {
		return false
	}
	shared := w.set.Meet(cmp.Or(*have, w.wantedClass(sourceReg(home), class)), class)
	if shared != 0 {
		*have = shared
		info.marks |= regWritten
	}
	return shared != 0
}

// emitWrite emits a CopyToReg.
func (w *Worker) emitWrite(r dag.Reg, v dag.Value) {
	s := w.sourceOf(v)
	if !r.IsVirtual() {
		to := w.physical(r)
		w.copyInto(to, w.physicalClass(to, w.f.Type(v)), s)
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
	switch {
	case s.kind == isUndefined:
		w.regs[r].marks |= regUndefined
		s = regSource(w.load(s, class, home))
	case s.kind != inRegister && class != w.set.Merged:
		s = regSource(w.load(s, class, home))
	case w.lanesMayLeave && w.f.Regs[r].Divergent && w.set.Class(class).Bank == table.Vector:
		s = w.heldPerLane(s, home)
	}
	if s != regSource(home) {
		w.out.Regs[home].Class = class
		w.regs[r].marks |= regWritten
		w.copyInto(home.Operand(), class, s)
	}
}

// copyInto copies a value to a given register of the class.
func (w *Worker) copyInto(to machine.Operand, class table.ClassID, s source) {
	switch wanted := w.set.Class(class); {
	case class == w.set.Merged:
		// llc may give the mask's other users the wider class of a phi, so the phi gets its own copy.
		s = regSource(w.copyTo(w.set.Mask, w.inClass(s, w.set.Mask).Operand(), machine.NoReg))
		w.loseFlag() // to the instructions that merge it
	case s.kind != inRegister || w.bitsOf(s.reg) != int(wanted.Bits) || w.bankOfReg(s.reg) > wanted.Bank:
		s = regSource(w.inClass(s, class))
	}
	w.emitCopy(to, s.reg.Operand())
}

// heldPerLane moves a value in scalar registers to vector ones, so that a lane which leaves a loop
// keeps the value of its own last trip. Each copy reads the active lanes, or llc would use the
// scalar in its place after the loop. It drops that read from a wide copy, so each is of one word.
func (w *Worker) heldPerLane(s source, home machine.Reg) source {
	if s.kind != inRegister || w.bankOfReg(s.reg) != table.Scalar || w.bitsOf(s.reg) < machine.WordBits {
		return s
	}
	copyWord := func(word machine.Operand, home machine.Reg) source {
		r := w.copyTo(w.set.ClassFor(table.Vector, machine.WordBits), word, home)
		w.addImplicit(w.lastInstr(), w.set.Names.ActiveLanes())
		return regSource(r)
	}
	whole, bits := s.reg.Operand(), w.bitsOf(s.reg)
	if bits == machine.WordBits {
		return copyWord(whole, home)
	}
	return regSource(w.concatWords(table.Vector, bits, func(offset int) source {
		return copyWord(whole.Word(offset/machine.WordBits), machine.NoReg)
	}))
}
