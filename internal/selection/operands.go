package selection

import (
	"github.com/gcn-isel/gcn-isel/dag"
	"github.com/gcn-isel/gcn-isel/internal/machine"
	"github.com/gcn-isel/gcn-isel/internal/table"
)

// bus accounts for the scalar registers and the literal that one instruction reads.
type bus struct {
	free       int
	regs       [2]machine.Reg
	literal    int64
	hasLiteral bool
	loaded     [2]constantCopy // the last that went to vector registers instead
}

const unlimited = 1<<7 - 1

func (b *bus) takeRegister(r machine.Reg) bool {
	if b.regs[0] == r || b.regs[1] == r {
		return true
	}
	if b.free <= 0 {
		return false
	}
	b.free--
	b.regs[0], b.regs[1] = r, b.regs[0]
	return true
}

func (b *bus) takeLiteral(n int64) bool {
	if b.hasLiteral || b.free <= 0 {
		return b.hasLiteral && b.literal == n
	}
	b.free--
	b.literal, b.hasLiteral = n, true
	return true
}

// completeOperands fills in the pending variables of an instruction whose operands start at first,
// and returns those that are modifiers.
//
// Registers go first, so that where the bus is short it is a constant that moves to a vector
// register, which takes one instruction and not two. Implicit inputs come last among the
// variables, so no conversion overwrites them.
func (w *Worker) completeOperands(a *action, captures *bindings, first int, pending variableSet) (
	modifiers machine.Modifiers,
) {
	variables, bus := a.variables, bus{free: int(a.bus)}
	if pending.rest() != 0 {
		pending = w.completeRegisters(variables, captures, first, pending, &bus)
	}
	for ; pending != 0; pending = pending.rest() {
		v := &variables[pending.first()]
		var o machine.Operand
		switch s := w.argSource(v.arg, captures); {
		case v.kind.Implicit != 0:
			w.setImplicit(a, &v.kind, s)
			continue
		case v.kind.Class[table.Scalar]|v.kind.Class[table.Vector] == 0:
			if o = w.fieldFor(a, v, s); v.packed.Width != 0 {
				modifiers = modifiers.With(v.packed, int64(o.Value))
				continue
			}
		case s.kind == inRegister:
			o = w.registerFor(s.reg, v, &bus, captures).Operand()
		default:
			o = w.operandFor(s, &v.kind, &bus)
		}
		w.out.Operands[first+int(v.position)] = o
	}
	return modifiers
}

// completeRegisters fills in the pending variables whose values are in registers, and returns the others.
func (w *Worker) completeRegisters(variables []variable, captures *bindings, first int, pending variableSet, bus *bus) (
	others variableSet,
) {
	for ; pending != 0; pending = pending.rest() {
		v := &variables[pending.first()]
		if r := w.argReg(v.arg, captures); r > machine.NoReg && v.kind.Implicit == 0 {
			r = w.registerFor(r, v, bus, captures)
			w.out.Operands[first+int(v.position)] = r.Operand()
		} else {
			others |= pending &^ pending.rest()
		}
	}
	return others
}

// setImplicit puts a value in the register from which an instruction reads it.
func (w *Worker) setImplicit(a *action, kind *machine.OperandType, s source) {
	if kind.Class[table.Flag] != 0 {
		w.loadFlag(s)
		return
	}
	w.branchesOnRegister = w.branchesOnRegister || a.properties&table.Terminator != 0
	w.setRegister(kind.Implicit, s)
}

// fieldFor returns the operand for an input that is never a register.
func (w *Worker) fieldFor(a *action, v *variable, s source) (o machine.Operand) {
	switch {
	case s.kind == isUndefined:
	case s.kind == isLeaf && v.packed.Width == 0:
		o, _ = w.leafOperand(dag.NodeID(s.bits))
	case s.kind != isConstant && s.kind != isEncoded:
		w.failNotConstant()
	case !w.s.holdsValue(v, s.bits):
		w.failOutOfRange(a.opcode, int(v.input), s.bits)
	default:
		o = w.out.Immediate(s.bits)
	}
	return o
}

func (w *Worker) failNotConstant() {
	w.fail(w.origin, "its rule gives a register to an operand that must be a constant")
}

// registerFor returns a register with the value of r that the operand accepts.
func (w *Worker) registerFor(r machine.Reg, v *variable, bus *bus, captures *bindings) machine.Reg {
	bank, scalar, vector := w.bankOfReg(r), v.kind.Class[table.Scalar], v.kind.Class[table.Vector]
	switch {
	case scalar|vector == 0:
		w.failNotConstant()
	case vector == 0:
		if bank == table.Vector && !v.kind.AnyLane && w.mayDiverge(v.arg, captures) {
			w.failNotUniform()
		}
		return w.regInClass(r, scalar)
	case bank == table.Scalar && scalar != 0 && bus.takeRegister(r):
		return w.regInClass(r, scalar)
	}
	return w.regInClass(r, vector)
}

// operandFor returns a register operand, or a constant in its place, for a source that is not in
// a virtual register.
func (w *Worker) operandFor(s source, kind *machine.OperandType, bus *bus) machine.Operand {
	scalar, vector := kind.Class[table.Scalar], kind.Class[table.Vector]
	switch s.kind {
	case isEncoded:
		return w.out.Immediate(s.bits)
	case isConstant:
		return w.constantFor(s.bits, kind, bus)
	case isLeaf:
		if o, isSymbol := w.leafOperand(dag.NodeID(s.bits)); isSymbol {
			return o
		}
	case inFixed:
		id := table.RegisterID(s.bits)
		own := w.s.fixedClass(id)
		if scalar != 0 && w.set.Meet(own, scalar) == own && (vector == 0 || bus.takeRegister(^machine.Reg(id))) {
			return w.fixed(id)
		}
	}
	return w.loadFor(s, kind, bus)
}

// completeConstant is completeOperands for its commonest case, in which all that is pending is one
// constant of the source for a register operand. It reports whether that was so.
func (w *Worker) completeConstant(a *action, captures *bindings, first int, pending variableSet) bool {
	v := &a.variables[pending.first()]
	id := firstResultIn(captures[uint8(v.arg.Value)])
	if pending.rest() != 0 || !v.isCapturedRegister || id >= uint64(len(w.nodes)) || !w.nodes[id].Op.IsConstant() {
		return false
	}
	at, bus := first+int(v.position), bus{free: int(a.bus)}
	o := w.constantFor(w.nodes[id].Bits(), &v.kind, &bus)
	w.out.Operands[at] = o
	return true
}

// constantFor returns a constant as a register operand holds it, or else a register that has it.
func (w *Worker) constantFor(bits int64, kind *machine.OperandType, bus *bus) machine.Operand {
	if kind.Imm != 0 {
		n, encoding := w.s.target.Encode(kind.Imm, bits)
		if encoding == Inline || encoding == Literal && kind.Literal && bus.takeLiteral(n) {
			return w.out.Immediate(n)
		}
	}
	return w.loadFor(constantSource(bits), kind, bus)
}

// loadFor loads a source into a register that an operand accepts.
func (w *Worker) loadFor(s source, kind *machine.OperandType, bus *bus) machine.Operand {
	scalar, vector := kind.Class[table.Scalar], kind.Class[table.Vector]
	if vector == 0 {
		return w.inClass(s, scalar).Operand()
	}
	if scalar == 0 || bus.free <= 0 || s.kind == isUndefined {
		return w.loadOnce(s, vector, bus).Operand()
	}
	r := w.inClass(s, scalar)
	bus.takeRegister(r)
	return r.Operand()
}

// loadOnce is inClass for the operands of one instruction, which may demand the same register in two places.
func (w *Worker) loadOnce(s source, class table.ClassID, bus *bus) machine.Reg {
	for i := range bus.loaded {
		if bus.loaded[i].holds(s, class) {
			return bus.loaded[i].reg
		}
	}
	s.reg = w.inClass(s, class)
	bus.loaded[0], bus.loaded[1] = constantCopy{s, class}, bus.loaded[0]
	return s.reg
}

// leafOperand returns the operand that names a leaf. isSymbol is false for an address that is
// still to be loaded into a register.
func (w *Worker) leafOperand(id dag.NodeID) (o machine.Operand, isSymbol bool) {
	n := w.f.Node(id)
	o.Value = int32(n.Bits())
	switch n.Op {
	case dag.FrameIndex, dag.TargetFrameIndex:
		o.Kind = machine.FrameIndex
	case dag.GlobalAddress, dag.TargetGlobalAddress:
		o.Kind = machine.Global
	case dag.ExternalSymbol, dag.TargetExternalSymbol:
		o.Kind = machine.External
	case dag.BasicBlock:
		o.Kind = machine.BlockRef
	case dag.RegisterMask:
		o.Kind = machine.RegisterMask
	case dag.Register:
		if r := dag.Reg(o.Value); r.IsVirtual() {
			o = w.readRegister(r).Operand()
		} else {
			o = w.physical(r)
		}
	default:
		w.fail(w.origin, "%s cannot be the operand of an instruction", w.nodeName(id))
	}
	return o, n.Op != dag.FrameIndex && n.Op != dag.GlobalAddress && n.Op != dag.ExternalSymbol
}
