package isel

import (
	"math/bits"

	"github.com/gcn-isel/gcn-isel/dag"
	"github.com/gcn-isel/gcn-isel/internal/table"
)

// bus accounts for the scalar registers and the literal that one instruction reads.
type bus struct {
	free       int
	regs       [2]reg
	literal    int64
	hasLiteral bool
}

const unlimited = 1<<7 - 1

func (b *bus) takeRegister(r reg) bool {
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

// completeOperands fills in the pending variables of an instruction whose operands start at first.
//
// Registers go first, so that where the bus is short it is a constant that moves to a vector
// register, which takes one instruction and not two. Implicit inputs come last among the
// variables, so no conversion overwrites them.
func (w *worker) completeOperands(a *action, fr *frame, first int, pending uint32) {
	bus, later := bus{free: int(a.bus)}, uint32(0)
	for isLater := false; pending != 0; {
		i := bits.TrailingZeros32(pending)
		v := &a.layout.variables[i]
		kind, s := &w.s.operandTypes[v.kind], w.argSource(v.arg, fr)
		switch {
		case v.isField && (s.kind == isConstant || s.kind == isEncoded) && !w.s.fits(v.field, s.bits):
			w.failOutOfRange(a.opcode, int(v.input), s.bits)
		case kind.implicit == 0 && s.kind == inRegister:
			r := w.registerFor(s.reg, kind, &bus, v.arg, fr)
			w.out.operands[first+int(v.position)] = virtual(r)
		case !isLater && (later != 0 || pending&(pending-1) != 0):
			later |= 1 << i
		case kind.implicit == 0:
			o := w.operandFor(s, kind, &bus)
			w.out.operands[first+int(v.position)] = o
		case kind.class[Flag] != 0:
			w.loadFlag(s)
		default:
			w.setRegister(kind.implicit, s)
		}
		if pending &= pending - 1; pending == 0 && !isLater {
			pending, isLater = later, true
		}
	}
}

// registerFor returns a register with the value of r that the operand accepts.
func (w *worker) registerFor(r reg, kind *operandType, bus *bus, arg table.Arg, fr *frame) reg {
	info := &w.out.regs[r]
	bank := w.s.classes[info.class].bank
	class := kind.class[bank&3]
	switch {
	case class == 0 && bank == Vector:
		if class = kind.class[Scalar]; class == 0 {
			w.fail(w.origin, "its rule gives a register to an operand that must be a constant")
		}
		if !kind.anyLane && w.mayDiverge(arg, fr) {
			w.failNotUniform()
		}
	case class == 0, bank == Scalar && kind.class[Vector] != 0 && !bus.takeRegister(r):
		if class = kind.class[Vector]; class == 0 {
			w.fail(w.origin, "its rule gives a register to an operand that must be a constant")
		}
	case w.s.meet[info.class][class] == info.class:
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
func (w *worker) operandFor(s source, kind *operandType, bus *bus) operand {
	scalar, vector := kind.class[Scalar], kind.class[Vector]
	isField := scalar|vector == 0
	switch s.kind {
	case isEncoded:
		return w.out.immediate(s.bits)
	case isConstant:
		n, encoding := s.bits, InRegister
		if kind.imm != 0 {
			n, encoding = w.s.target.Encode(kind.imm, n)
		}
		if isField || encoding == Inline || encoding == Literal && kind.literal && bus.takeLiteral(n) {
			return w.out.immediate(n)
		}
	case isLeaf:
		if o, isSymbol := w.leafOperand(dag.NodeID(s.bits)); isField || isSymbol {
			return o
		}
	case inFixed:
		own := w.s.classes[w.s.table.Registers[s.bits].Class].actual
		if scalar != 0 && w.s.meet[own][scalar] == own && (vector == 0 || bus.takeRegister(^reg(s.bits))) {
			return operand{kind: fixedOperand, value: int32(s.bits)}
		}
	case isUndefined:
		if scalar|vector == 0 {
			return operand{}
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
		return virtual(r)
	}
	return virtual(w.inClass(s, vector))
}

// leafOperand returns the operand that names a leaf. isSymbol is false for an address that is
// still to be loaded into a register.
func (w *worker) leafOperand(id dag.NodeID) (o operand, isSymbol bool) {
	n := w.f.Node(id)
	o.value = int32(n.Bits())
	switch n.Op {
	case dag.FrameIndex, dag.TargetFrameIndex:
		o.kind = frameOperand
	case dag.GlobalAddress, dag.TargetGlobalAddress:
		o.kind = globalOperand
	case dag.ExternalSymbol, dag.TargetExternalSymbol:
		o.kind = externalOperand
	case dag.BasicBlock:
		o.kind = blockOperand
	case dag.RegisterMask:
		o.kind = maskOperand
	case dag.Register:
		if o.kind = physicalOperand; dag.Reg(o.value).IsVirtual() {
			o = virtual(w.readRegister(dag.Reg(o.value)))
		}
	default:
		w.fail(w.origin, "%s cannot be the operand of an instruction", w.nodeName(id))
	}
	return o, n.Op != dag.FrameIndex && n.Op != dag.GlobalAddress && n.Op != dag.ExternalSymbol
}
