package isel

import (
	"math/bits"
	"slices"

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

const unlimited = 1 << 8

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

// instruction emits one instruction, after whatever conversions make its operands legal, and
// leaves the sources of its results in results.
func (w *worker) instruction(e *table.Emit, fr *frame, home reg, flags dag.Flags, results *[2]source) {
	t, out := w.s.table, w.out
	inst := &t.Instructions[e.Instruction]
	outputs, inputs, args := t.Operands.At(inst.Results), t.Operands.At(inst.Inputs), t.Args.At(e.Args)
	explicit := len(outputs)
	if explicit > 0 && w.s.operandTypes[outputs[explicit-1].Type].implicit != 0 {
		explicit--
	}
	// Conversions append their operands after the room that is set aside here.
	first, room := len(out.operands), explicit+len(inputs)
	var extra []operand
	if len(args) > len(inputs) || inst.Properties&table.Call != 0 {
		extra = w.extraOperands(inst, args[len(inputs):], fr)
		first, room = len(out.operands), room+len(extra)
	}
	out.operands = slices.Grow(out.operands, room)[:first+room]

	bus := bus{free: unlimited}
	if inst.Properties&table.UsesBus != 0 {
		if bus.free = w.s.target.BusLimit; inst.Bus != 0 {
			bus.free = min(bus.free, int(inst.Bus))
		}
		bus.free -= int(inst.BusTaken)
	}
	// Registers go first, so that where the bus is short it is a constant that moves to a vector
	// register, which takes one instruction and not two. Implicit inputs go last, so that no
	// conversion overwrites them.
	var later uint32
	count := explicit
	for i := range inputs {
		if args[i].Kind == table.FieldArg {
			out.operands[first+explicit+i] = operand{value: args[i].Value}
			count++
			continue
		}
		kind := &w.s.operandTypes[inputs[i].Type]
		if kind.implicit != 0 {
			later |= 1 << i
			continue
		}
		count++
		if s := w.argSource(args[i], fr); s.kind == inRegister {
			o := virtual(w.registerFor(s.reg, kind, &bus, args[i], fr))
			out.operands[first+explicit+i] = o
		} else {
			later |= 1 << i
		}
	}
	readsFlag := false
	for ; later != 0; later &= later - 1 {
		i := bits.TrailingZeros32(later)
		kind, s := &w.s.operandTypes[inputs[i].Type], w.argSource(args[i], fr)
		switch {
		case kind.implicit == 0:
			o := w.operandFor(s, kind, &bus, fr)
			out.operands[first+explicit+i] = o
		case kind.class[Flag] != 0:
			w.loadFlag(s)
			readsFlag = true
		default:
			w.setRegister(kind.implicit, s)
		}
	}
	count += copy(out.operands[first+count:], extra)

	for i := range explicit {
		class := w.s.operandTypes[outputs[i].Type].class
		if inst.Properties&table.Terminator != 0 && home != 0 {
			w.hints[home-1] = class[Scalar] // nothing can be copied after a terminator
		}
		r := w.newReg(class[Scalar]|class[Vector], home)
		role := result
		if outputs[i].EarlyClobber {
			role = clobberingResult
		}
		out.operands[first+i], results[i], home = virtual(r).as(role), regSource(r), 0
	}

	in := instr{opcode: e.Instruction, rule: w.rule, flags: instrFlags(flags), count: uint16(count), first: uint32(first),
		node: w.origin, memoryNode: noNode}
	if inst.Properties&table.MayRaiseFPException != 0 && (fr.node == nil || !hasChain(fr.node) || fr.node.Flags&dag.NoFPExcept != 0) {
		in.flags |= instrFlags(dag.NoFPExcept)
	}
	if inst.Properties&(table.MayLoad|table.MayStore) != 0 && w.f.Node(fr.memory).Flags&dag.HasMemory != 0 {
		in.memoryNode = fr.memory
	}
	if inst.Properties&table.Terminator != 0 && w.terminator < 0 {
		w.terminator = len(out.instrs)
	}
	if e.KeepsFlag {
		results[explicit] = w.defineFlag(in, explicit == 0 && !readsFlag && inst.Properties&table.SideEffects == 0)
		return
	}
	if inst.Properties&table.WritesFlag != 0 {
		w.holder = source{}
	}
	out.instrs = append(out.instrs, in)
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
	if arg.Kind == table.CaptureArg {
		return fr.captures != nil && w.f.Def(fr.captures[arg.Value].value()).Divergent()
	}
	return fr.node.Divergent()
}

// operandFor returns an operand for a source that is not in a virtual register.
func (w *worker) operandFor(s source, kind *operandType, bus *bus, fr *frame) operand {
	scalar, vector := kind.class[Scalar], kind.class[Vector]
	// A conversion exists to load its source, so it takes that as it is.
	asItIs := scalar|vector == 0 || fr.captures == nil && s == fr.only && w.loading
	switch s.kind {
	case isEncoded:
		return w.out.immediate(s.bits)
	case isConstant:
		n, encoding := s.bits, InRegister
		if kind.imm != 0 {
			n, encoding = w.s.target.Encode(kind.imm, n)
		}
		if asItIs || encoding == Inline || encoding == Literal && kind.literal && bus.takeLiteral(n) {
			return w.out.immediate(n)
		}
	case isLeaf:
		if o, isSymbol := w.leafOperand(dag.NodeID(s.bits)); asItIs || isSymbol {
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

// extraOperands returns the operands of a call or a return beyond those that it declares: the
// registers that it reads, its register mask, and the registers in which a call's results arrive.
func (w *worker) extraOperands(inst *table.Instruction, args []table.Arg, fr *frame) []operand {
	w.extra = w.extra[:0]
	w.parts = w.appendSources(w.parts[:0], args, fr)
	for _, s := range w.parts {
		var o operand
		switch s.kind {
		case isLeaf:
			o, _ = w.leafOperand(dag.NodeID(s.bits))
		case isConstant:
			o = w.out.immediate(s.bits)
		case inRegister:
			o = virtual(s.reg)
		default:
			continue
		}
		if (o.kind == physicalOperand || o.kind == virtualOperand) && inst.Properties&table.Variadic == 0 {
			o.role = implicitInput
		}
		w.extra = append(w.extra, o)
	}
	slices.SortStableFunc(w.extra, func(a, b operand) int { return int(a.role) - int(b.role) })
	if inst.Properties&table.Call == 0 {
		return w.extra
	}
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
			w.extra = append(w.extra, operand{kind: physicalOperand, role: implicitResult, value: int32(w.registerOf(n))})
		}
	}
	return w.extra
}
