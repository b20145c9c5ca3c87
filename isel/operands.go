package isel

import (
	"math/bits"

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
func (w *worker) completeOperands(a *action, fr *frame, first int, pending uint32) (modifiers machine.Modifiers) {
	bus, later := bus{free: int(a.bus)}, uint32(0)
	for isLater := false; pending != 0; {
		i := bits.TrailingZeros32(pending)
		v := &a.layout.variables[i]
		kind, s := w.s.set.OperandType(v.kind), w.argSource(v.arg, fr)
		switch {
		case v.isField && (s.kind == isConstant || s.kind == isEncoded) && !w.s.holdsValue(v, s.bits):
			w.failOutOfRange(a.opcode, int(v.input), s.bits)
		case v.packed.Width != 0:
			if s.kind != isConstant && s.kind != isEncoded && s.kind != isUndefined {
				w.fail(w.origin, "its rule gives a register to an operand that must be a constant")
			}
			modifiers = modifiers.With(v.packed, s.bits)
		case kind.Implicit == 0 && s.kind == inRegister:
			r := w.registerFor(s.reg, kind, &bus, v.arg, fr)
			w.out.Operands[first+int(v.position)] = r.Operand()
		case !isLater && (later != 0 || pending&(pending-1) != 0):
			later |= 1 << i
		case kind.Implicit == 0:
			o := w.operandFor(s, kind, &bus)
			w.out.Operands[first+int(v.position)] = o
		case kind.Class[Flag] != 0:
			w.loadFlag(s)
		default:
			w.setRegister(kind.Implicit, s)
		}
		if pending &= pending - 1; pending == 0 && !isLater {
			pending, isLater = later, true
		}
	}
	return modifiers
}

// registerFor returns a register with the value of r that the operand accepts.
func (w *worker) registerFor(r machine.Reg, kind *machine.OperandType, bus *bus, arg table.Arg, fr *frame) machine.Reg {
	info := &w.out.Regs[r]
	bank := w.s.set.Class(info.Class).Bank
	class := kind.Class[bank&3]
	switch {
	case class == 0 && bank == Vector:
		if class = kind.Class[Scalar]; class == 0 {
			w.fail(w.origin, "its rule gives a register to an operand that must be a constant")
		}
		if !kind.AnyLane && w.mayDiverge(arg, fr) {
			w.failNotUniform()
		}
	case class == 0, bank == Scalar && kind.Class[Vector] != 0 && !bus.takeRegister(r):
		if class = kind.Class[Vector]; class == 0 {
			w.fail(w.origin, "its rule gives a register to an operand that must be a constant")
		}
	case w.s.set.Meet(info.Class, class) == info.Class:
		return r
	}
	return w.regInClass(r, class)
}

func (w *worker) mayDiverge(arg table.Arg, fr *frame) bool {
	switch arg.Kind {
	case operandArg:
		return w.f.Def(fr.operands[arg.Value]).Divergent()
	case table.CaptureArg:
		return fr.captures != nil && w.f.Def(fr.captures[arg.Value].value()).Divergent()
	}
	return fr.node.Divergent()
}

// operandFor returns an operand for a source that is not in a virtual register.
func (w *worker) operandFor(s source, kind *machine.OperandType, bus *bus) machine.Operand {
	scalar, vector := kind.Class[Scalar], kind.Class[Vector]
	isField := scalar|vector == 0
	switch s.kind {
	case isEncoded:
		return w.out.Immediate(s.bits)
	case isConstant:
		n, encoding := s.bits, InRegister
		if kind.Imm != 0 {
			n, encoding = w.s.target.Encode(kind.Imm, n)
		}
		if isField || encoding == Inline || encoding == Literal && kind.Literal && bus.takeLiteral(n) {
			return w.out.Immediate(n)
		}
	case isLeaf:
		if o, isSymbol := w.leafOperand(dag.NodeID(s.bits)); isField || isSymbol {
			return o
		}
	case inFixed:
		own := w.s.fixedClass(table.RegisterID(s.bits))
		if scalar != 0 && w.s.set.Meet(own, scalar) == own && (vector == 0 || bus.takeRegister(^machine.Reg(s.bits))) {
			return w.fixed(table.RegisterID(s.bits))
		}
	case isUndefined:
		if scalar|vector == 0 {
			return machine.Operand{}
		}
		if vector != 0 {
			scalar = 0
		}
	}
	if scalar|vector == 0 {
		w.fail(w.origin, "its rule gives a register to an operand that must be a constant")
	}
	if scalar != 0 && (vector == 0 || bus.free > 0) {
		r := w.inClass(s, scalar)
		if vector != 0 {
			bus.takeRegister(r)
		}
		return r.Operand()
	}
	return w.inClass(s, vector).Operand()
}

// leafOperand returns the operand that names a leaf. isSymbol is false for an address that is
// still to be loaded into a register.
func (w *worker) leafOperand(id dag.NodeID) (o machine.Operand, isSymbol bool) {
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
