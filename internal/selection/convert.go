package selection

import (
	"github.com/gcn-isel/gcn-isel/dag"
	"github.com/gcn-isel/gcn-isel/internal/intbits"
	"github.com/gcn-isel/gcn-isel/internal/machine"
	"github.com/gcn-isel/gcn-isel/internal/table"
)

// A block remembers up to 1<<constantBits of the constants that it has loaded.
const constantBits = 6

// constantCopy remembers a register that a constant was loaded into.
type constantCopy struct {
	source
	class table.ClassID
}

func (c *constantCopy) holds(s source, class table.ClassID) bool {
	return c.bits == s.bits && c.class == class && c.kind == s.kind
}

// inClass returns a register of the class that holds the source's value. Where the sizes differ,
// it has the value's low bits, or undefined bits above them.
func (w *Worker) inClass(s source, class table.ClassID) machine.Reg {
	switch s.kind {
	case inRegister:
		return w.regInClass(s.reg, class)
	case inFlag:
		return w.regInClass(w.maskOf(s), class)
	case isConstant, isLeaf:
		hash := uint64(s.bits)*intbits.Golden>>(64-constantBits) + uint64(class)
		cached := &w.constants[hash%uint64(len(w.constants))]
		if cached.reg < w.firstLocal || !cached.holds(s, class) {
			s.reg = w.load(s, class, 0)
			*cached = constantCopy{s, class}
		}
		return cached.reg
	}
	return w.load(s, class, 0)
}

// load puts a source that is in no virtual register into a new one, or into home.
func (w *Worker) load(s source, class table.ClassID, home machine.Reg) machine.Reg {
	switch s.kind {
	case isUndefined:
		r := w.newReg(class, home)
		w.generic(table.ImplicitDef, r.Operand())
		return r
	case inFixed:
		r := w.newReg(w.s.fixedClass(table.RegisterID(s.bits)), 0)
		w.emitCopy(r.Operand(), w.fixed(table.RegisterID(s.bits)))
		return w.regInClass(r, class)
	}
	if class == w.set.Merged {
		return w.regInClass(w.inClass(s, w.set.Mask), class)
	}
	if l, o := w.loaderOf(s, class); l != nil {
		r := w.newReg(l.classes[0], home)
		if w.emitLoad(l, r.Operand(), o); l.classes[0] == class && home == machine.NoReg {
			return r
		}
		return w.regInClass(r, class)
	}
	// Nothing loads this class in one instruction: go word by word, in the bank's usual class.
	to := w.set.Class(class)
	if usual := w.set.ClassFor(to.Bank, int(to.Bits)); usual != 0 && w.set.Meet(usual, class) == 0 {
		return w.regInClass(w.inClass(s, usual), class)
	}
	if s.kind != isConstant || to.Bits <= machine.WordBits {
		w.fail(w.origin, "the rules have no way to load its constant operand into a %s register", w.className(class))
	}
	return w.regInClass(w.concatWords(to.Bank, int(to.Bits), func(offset int) source {
		return constantSource(s.bits >> min(offset, 63))
	}), class)
}

// loaderOf returns the instruction that loads a constant or an address into the class, or nil,
// and its operand.
func (w *Worker) loaderOf(s source, class table.ClassID) (*loader, machine.Operand) {
	loaders := &w.s.loaders[class%table.MaxClasses]
	if l := loaders[table.FromInline]; l != nil && s.kind == isConstant && l.input.Imm != 0 {
		n, encoding := w.s.target.Encode(l.input.Imm, s.bits)
		if encoding == Inline || encoding == Literal && l.input.Literal {
			return l, w.out.Immediate(n)
		}
	}
	switch l := loaders[table.FromLiteral]; {
	case l == nil:
	case s.kind == isLeaf:
		o, _ := w.leafOperand(dag.NodeID(s.bits))
		return l, o
	case s.kind == isConstant:
		if l.input.Imm != 0 {
			s.bits, _ = w.s.target.Encode(l.input.Imm, s.bits)
		}
		return l, w.out.Immediate(s.bits)
	}
	return nil, machine.Operand{}
}

func (w *Worker) emitLoad(l *loader, to, from machine.Operand) {
	out := &w.out
	first := len(out.Operands)
	out.Operands = append(out.Operands, to.As(machine.Result), from)
	if l.count > 2 {
		out.Operands = append(out.Operands[:first+1], l.wholeTemplate()[1:]...)
		out.Operands[first+int(l.position)] = from
	}
	w.addInstr(l.opcode, first, int(l.count)).Modifiers = l.modifiers
}

// noCaptures are those of a conversion. Nothing writes them.
var noCaptures bindings

// convert emits a conversion between banks, and returns its first result.
func (w *Worker) convert(kind table.ConversionKind, s source) machine.Reg {
	if w.s.conversions[kind] == nil {
		w.fail(w.origin, "the rules lack a conversion between register banks that its operand needs")
	}
	outer := w.converted
	w.converted = s
	made := w.instruction(w.s.conversions[kind], &noCaptures, machine.NoReg, 0)
	w.converted = outer
	return machine.Reg(max(made, 0))
}

// constrain narrows r's class to what it shares with class, if anything.
func (w *Worker) constrain(r machine.Reg, class table.ClassID) bool {
	info := &w.out.Regs[r]
	shared := w.set.Meet(info.Class, class)
	if shared != 0 {
		info.Class = shared
	}
	return shared != 0
}

func (w *Worker) regInClass(r machine.Reg, class table.ClassID) machine.Reg {
	if w.constrain(r, class) {
		return r
	}
	if int(r) < len(w.copies) && w.copies[r] >= w.firstLocal && w.constrain(w.copies[r], class) {
		return w.copies[r]
	}
	moved := w.move(r, class)
	if missing := int(r) + 1 - len(w.copies); missing > 0 {
		w.copies = append(w.copies, make([]machine.Reg, missing)...)
	}
	w.copies[r] = moved
	return moved
}

// move copies r to a new register of a class that r's own does not overlap.
func (w *Worker) move(r machine.Reg, class table.ClassID) machine.Reg {
	have := w.out.Regs[r].Class
	from, to := w.set.Class(have), w.set.Class(class)
	switch {
	case have == w.set.Merged:
		return w.regInClass(w.copyTo(w.set.Mask, r.Operand(), 0), class)
	case class == w.set.Merged:
		mask := w.regInClass(r, w.set.Mask)
		w.loseFlag() // to the instructions that merge it
		return w.copyTo(class, mask.Operand(), 0)
	case from.Bits > to.Bits && w.set.Class(w.set.ClassFor(from.Bank, int(to.Bits))).Bits < from.Bits:
		return w.inClass(w.slice(regSource(r), 0, int(to.Bits), 0), class)
	case from.Bits < to.Bits:
		return w.regInClass(w.widen(r, int(to.Bits)), class)
	case from.Bank == table.Vector && to.Bank == table.Scalar:
		if from.Bits == machine.WordBits {
			return w.regInClass(w.convert(table.FromVector, regSource(r)), class)
		}
		return w.regInClass(w.concatWords(table.Scalar, int(from.Bits), func(offset int) source {
			return w.word(regSource(r), offset)
		}), class)
	}
	return w.copyTo(class, r.Operand(), 0)
}

func (w *Worker) copyTo(class table.ClassID, from machine.Operand, home machine.Reg) machine.Reg {
	r := w.newReg(class, home)
	w.emitCopy(r.Operand(), from)
	return r
}

// classOfType returns the class of a new value of type t in the bank.
func (w *Worker) classOfType(bank table.Bank, t dag.Type) table.ClassID {
	if t == dag.I1 || t == dag.Untyped { // a token has no bits, so any class will do
		return w.set.Mask
	}
	class := w.set.ClassFor(bank, t.Bits())
	if class == 0 || t.Bits() == 0 {
		w.fail(w.origin, "no register holds a value of type %s", t)
	}
	return class
}

func (w *Worker) className(class table.ClassID) string { return w.s.table.Classes[class].Name }

// setRegister puts a value in a physical register that the rules name.
func (w *Worker) setRegister(id table.RegisterID, s source) {
	class, to := w.s.fixedClass(id), w.fixed(id)
	if w.terminator >= 0 && s.kind == inRegister {
		// No copy may follow a terminator, so the one that gives the value writes the register itself.
		given := &w.out.Operands[w.lastInstr().First]
		if *given == s.reg.Operand().As(machine.Result) {
			*given = to.As(machine.Result)
			return
		}
	}
	if l, o := w.loaderOf(s, class); l != nil {
		w.emitLoad(l, to, o) // loading it directly lets later passes see that repeated loads are equal
		return
	}
	w.emitCopy(to, w.inClass(s, class).Operand())
}
