package isel

import (
	"github.com/gcn-isel/gcn-isel/dag"
	"github.com/gcn-isel/gcn-isel/internal/table"
)

// constantCopy remembers a register that a constant was loaded into.
type constantCopy struct {
	source
	class table.ClassID
}

// inClass returns a register of the class that holds the source's value. Where the sizes differ,
// it has the value's low bits, or undefined bits above them.
func (w *worker) inClass(s source, class table.ClassID) reg {
	switch s.kind {
	case inRegister:
		return w.regInClass(s.reg, class)
	case inFlag:
		return w.regInClass(w.maskOf(s), class)
	case isConstant, isLeaf:
		cached := &w.constants[(uint64(s.bits)*0x9e3779b97f4a7c15>>58+uint64(class))%uint64(len(w.constants))]
		if cached.reg < w.firstLocal || cached.class != class || cached.kind != s.kind || cached.bits != s.bits {
			s.reg = w.load(s, class, 0)
			*cached = constantCopy{s, class}
		}
		return cached.reg
	}
	return w.load(s, class, 0)
}

// load puts a source that is in no virtual register into a new one, or into home.
func (w *worker) load(s source, class table.ClassID, home reg) reg {
	switch s.kind {
	case isUndefined:
		r := w.newReg(class, home)
		w.generic(table.ImplicitDef, virtual(r))
		return r
	case inFixed:
		r := w.newReg(w.s.classes[w.s.table.Registers[s.bits].Class].actual, 0)
		w.generic(table.Copy, virtual(r), operand{kind: fixedOperand, value: int32(s.bits)})
		return w.regInClass(r, class)
	}
	if class == w.s.merged {
		return w.regInClass(w.inClass(s, w.s.mask), class)
	}
	if a, o := w.loader(s, class); a != nil {
		r := w.newReg(a.layout.classes[0], home)
		w.emitLoad(a, virtual(r), o)
		return w.regInClass(r, class)
	}
	// Nothing loads this class in one instruction: go word by word, in the bank's usual class.
	to := w.s.classes[class]
	if usual := w.s.classFor(to.bank, int(to.bits)); usual != 0 && w.s.meet[usual][class] == 0 {
		return w.regInClass(w.inClass(s, usual), class)
	}
	if s.kind != isConstant || to.bits <= wordBits {
		w.fail(w.origin, "the rules have no way to load its constant operand into a %s register", w.className(class))
	}
	return w.regInClass(w.concatWords(to.bank, int(to.bits), func(offset int) source {
		return source{kind: isConstant, bits: s.bits >> min(offset, 63)}
	}), class)
}

// loader returns the instruction that loads a constant or an address into the class, or nil,
// and its operand.
func (w *worker) loader(s source, class table.ClassID) (*action, operand) {
	for kind, a := range w.s.loaders[class%maxClasses] {
		takesAny := table.ConversionKind(kind) == table.FromLiteral
		switch {
		case a == nil:
		case s.kind == isLeaf && takesAny:
			o, _ := w.leafOperand(dag.NodeID(s.bits))
			return a, o
		case s.kind == isConstant:
			input, n, encoding := &w.s.operandTypes[a.layout.variables[0].kind], s.bits, InRegister
			if input.imm != 0 {
				n, encoding = w.s.target.Encode(input.imm, n)
			}
			if takesAny || encoding == Inline || encoding == Literal && input.literal {
				return a, w.out.immediate(n)
			}
		}
	}
	return nil, operand{}
}

// emitLoad emits a loader, which takes its operand as it is.
func (w *worker) emitLoad(a *action, to, from operand) {
	first := len(w.out.operands)
	w.out.operands = append(w.out.operands, a.layout.template[:a.layout.count]...)
	w.out.operands[first], w.out.operands[first+int(a.layout.variables[0].position)] = to, from
	w.finishGeneric(a.opcode, first)
}

// convert emits a conversion between banks, and returns its first result.
func (w *worker) convert(kind table.ConversionKind, s source) reg {
	if w.s.conversions[kind] == nil {
		w.fail(w.origin, "the rules lack a conversion between register banks that its operand needs")
	}
	return w.instruction(w.s.conversions[kind], &frame{second: s}, 0, 0).reg
}

// constrain narrows r's class to what it shares with class, if anything.
func (w *worker) constrain(r reg, class table.ClassID) bool {
	info := &w.out.regs[r]
	shared := w.s.meet[info.class][class]
	if shared != 0 {
		info.class = shared
	}
	return shared != 0
}

func (w *worker) regInClass(r reg, class table.ClassID) reg {
	if w.constrain(r, class) {
		return r
	}
	if known := w.out.regs[r].copy; known >= w.firstLocal && w.constrain(known, class) {
		return known
	}
	moved := w.move(r, class)
	w.out.regs[r].copy = moved
	return moved
}

// move copies r to a new register of a class that r's own does not overlap.
func (w *worker) move(r reg, class table.ClassID) reg {
	have := w.out.regs[r].class
	from, to := w.s.classes[have], w.s.classes[class]
	switch {
	case have == w.s.merged:
		return w.regInClass(w.copyTo(w.s.mask, virtual(r), 0), class)
	case class == w.s.merged:
		return w.copyTo(class, virtual(w.regInClass(r, w.s.mask)), 0)
	case from.bits > to.bits && w.s.classes[w.s.classFor(from.bank, int(to.bits))].bits < from.bits:
		return w.inClass(w.slice(regSource(r), 0, int(to.bits), 0), class)
	case from.bits < to.bits:
		return w.regInClass(w.widen(r, int(to.bits)), class)
	case from.bank == Vector && to.bank == Scalar:
		if from.bits == wordBits {
			return w.regInClass(w.convert(table.FromVector, regSource(r)), class)
		}
		return w.regInClass(w.concatWords(Scalar, int(from.bits), func(offset int) source {
			return w.slice(regSource(r), offset, wordBits, 0)
		}), class)
	}
	return w.copyTo(class, virtual(r), 0)
}

func (w *worker) copyTo(class table.ClassID, from operand, home reg) reg {
	r := w.newReg(class, home)
	w.generic(table.Copy, virtual(r), from)
	return r
}

// classOfType returns the class of a new value of type t in the bank.
func (w *worker) classOfType(bank Bank, t dag.Type) table.ClassID {
	if t == dag.I1 || t == dag.Untyped { // a token has no bits, so any class will do
		return w.s.mask
	}
	class := w.s.classFor(bank, t.Bits())
	if class == 0 || t.Bits() == 0 {
		w.fail(w.origin, "no register holds a value of type %s", t)
	}
	return class
}

func (w *worker) className(class table.ClassID) string { return w.s.table.Classes[class].Name }

// setRegister puts a value in a physical register that the rules name.
func (w *worker) setRegister(id table.RegisterID, s source) {
	class := w.s.classes[w.s.table.Registers[id].Class].actual
	to := operand{kind: fixedOperand, value: int32(id)}
	if w.terminator >= 0 && s.kind == inRegister {
		// No copy may follow a terminator, so the one that gives the value writes the register itself.
		if given := &w.out.operands[w.out.instrs[len(w.out.instrs)-1].first]; *given == virtual(s.reg).as(result) {
			*given = to.as(result)
			return
		}
	}
	if a, o := w.loader(s, class); a != nil {
		w.emitLoad(a, to, o) // loading it directly lets later passes see that repeated loads are equal
		return
	}
	w.generic(table.Copy, to, virtual(w.inClass(s, class)))
}
