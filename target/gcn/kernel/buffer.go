package kernel

import (
	"github.com/gcn-isel/gcn-isel/dag"
)

// bufferSpace is the address space of the memory behind a descriptor.
const bufferSpace dag.AddrSpace = 8

var descriptorType = dag.Vector(dag.I32, 4)

// Buffer returns the descriptor, a v4i32, of the given number of bytes from a Global or ReadOnly
// pointer on. The hardware checks each access through it: one past the end reads 0 and writes nothing.
func (b *Builder) Buffer(p, bytes Value) Value {
	isGlobal := p.space == Global || p.space == ReadOnly
	if !b.pointerFirst(p, bytes) || !b.numbers(bytes) ||
		!b.require(isGlobal && bytes.Type() == dag.I32, "it takes a global or a read-only pointer, and an i32", p,
			bytes) {
		return Value{}
	}
	// The last word says that elements have 32 bits, and from gfx10 that offsets are checked as bytes.
	const oldFormat, format, checksBytes, resourceLevel = 4 << 15, 20 << 12, 3 << 28, 1 << 24
	var kind int64 = oldFormat
	if b.assume("gfx11-insts") {
		kind = format | checksBytes
	} else if b.assume("gfx10-insts") {
		kind = format | checksBytes | resourceLevel
	}
	address := b.toWords(nil, p.v)
	return b.Vector(b.value(address[0]), b.And(b.value(address[1]), b.I32(0xffff)), bytes, b.I32(kind))
}

// isBufferAccess checks an access of type t, whose first operands are a descriptor and an offset.
func (b *Builder) isBufferAccess(t dag.Type, operands ...Value) bool {
	bits, isAddress := t.Bits(), operands[0].Type() == descriptorType && operands[1].Type() == dag.I32
	return b.numbers(operands...) && b.isStorable(t, operands...) &&
		b.require(isAddress, "the first values must be a descriptor and an i32", operands...) &&
		b.require(bits == 8 || bits == 16 || bits%wordBits == 0 && bits <= 4*wordBits,
			"a buffer access has 1, 2, 4, 8, 12 or 16 bytes", operands...)
}

// bufferOperands returns the operands of a buffer node.
func (b *Builder) bufferOperands(buffer, offset Value, policy int64, data ...dag.Value) []dag.Value {
	const mostImmediate = 4095
	variable, constant := b.splitConstant(offset.v, false, 0)
	if constant > mostImmediate {
		variable, constant = offset.v, 0
	}
	zero := b.constant(dag.I32, 0)
	return append(data, buffer.v, zero, variable, zero,
		b.immediate(dag.I32, constant), b.immediate(dag.I32, policy), b.immediate(dag.I1, 0))
}

func bufferAccess(flags dag.MemFlags, t dag.Type) dag.MemOperand {
	return dag.MemOperand{Flags: flags, Space: bufferSpace, Type: t, Bits: uint32(t.Bits()), Align: 1}
}

// bufferNode returns the node for an access of type t, and the type that it has in registers.
func (b *Builder) bufferNode(t dag.Type, name, ofByte, ofShort string) (op dag.Op, moved, inRegisters dag.Type) {
	moved, _ = wordsOf(t)
	inRegisters = moved
	switch t.Bits() {
	case 8:
		name, moved = name+ofByte, dag.I8
	case 16:
		name, moved = name+ofShort, dag.I16
	}
	return b.g.Ops.Lookup(name), moved, inRegisters
}

// BufferLoad returns the value of type t at a byte offset in a buffer.
func (b *Builder) BufferLoad(t dag.Type, buffer, offset Value) Value {
	if !b.isBufferAccess(t, buffer, offset) {
		return Value{}
	}
	op, moved, inRegisters := b.bufferNode(t, "AMDGPUISD::BUFFER_LOAD", "_UBYTE", "_USHORT")
	loaded := b.shareLoad(op, inRegisters, bufferAccess(dag.Reads, moved), b.bufferOperands(buffer, offset, 0)...)
	return b.value(b.convert(dag.Bitcast, t, b.convert(dag.Truncate, moved, loaded)))
}

// BufferStore writes x at a byte offset in a buffer.
func (b *Builder) BufferStore(buffer, offset, x Value) {
	if !b.isBufferAccess(x.Type(), buffer, offset, x) {
		return
	}
	op, moved, inRegisters := b.bufferNode(x.Type(), "AMDGPUISD::BUFFER_STORE", "_BYTE", "_SHORT")
	data := b.convert(dag.ZeroExtend, inRegisters, b.convert(dag.Bitcast, moved, x.v))
	b.addAccess(op, dag.Chain, bufferAccess(dag.Writes, moved), b.bufferOperands(buffer, offset, 0, data)...)
}

// bufferAtomics has, for each operation, the end of its node's name, and what it does to the old value.
var bufferAtomics = map[dag.Op]struct {
	node   string
	update dag.Op
}{
	dag.AtomicSwap: {"SWAP", dag.NoOp},
	dag.AtomicAdd:  {"ADD", dag.Add},
	dag.AtomicSub:  {"SUB", dag.Sub},
	dag.AtomicAnd:  {"AND", dag.And},
	dag.AtomicOr:   {"OR", dag.Or},
	dag.AtomicXor:  {"XOR", dag.Xor},
	dag.AtomicMin:  {"SMIN", dag.SMin},
	dag.AtomicMax:  {"SMAX", dag.SMax},
	dag.AtomicUMin: {"UMIN", dag.UMin},
	dag.AtomicUMax: {"UMAX", dag.UMax},
	dag.AtomicFAdd: {"FADD", dag.FAdd},
	dag.AtomicFMin: {"", dag.FMinimumNum},
	dag.AtomicFMax: {"", dag.FMaximumNum},
}

func (b *Builder) isBufferAtomic(operands ...Value) bool {
	t := operands[2].Type()
	return b.isBufferAccess(t, operands...) &&
		b.require(!t.IsVector() && (t.Bits() == 32 || t.Bits() == 64), "a buffer atomic has 32 or 64 bits", operands...)
}

// BufferAtomic is [Builder.Atomic] at a byte offset in a buffer, with the ordering dag.Monotonic and
// the scope Agent. op swaps, adds, subtracts, takes a minimum or a maximum, or is and, or or xor.
func (b *Builder) BufferAtomic(op dag.Op, buffer, offset, x Value) Value {
	atomic, isKnown := bufferAtomics[op]
	switch t := x.Type(); {
	case !b.isBufferAtomic(buffer, offset, x):
		return Value{}
	case !isKnown || op != dag.AtomicSwap && t.IsFloat() != (op >= dag.AtomicFAdd):
		return b.fail([]Value{buffer, offset, x}, "a buffer has no %s of %s", b.opName(op), t)
	case op == dag.AtomicSwap:
		return b.Convert(dag.Bitcast, t, b.bufferAtomic(atomic.node, buffer, offset, b.bitsOf(x)))
	case b.hasBufferAtomic(op, t):
		return b.bufferAtomic(atomic.node, buffer, offset, x)
	}
	attempt := func(expected []Value) ([]Value, Value) {
		updated := b.Op(atomic.update, b.Convert(dag.Bitcast, x.Type(), expected[0]), x)
		found := b.bufferAtomic("CMPSWAP", buffer, offset, b.bitsOf(updated), expected[0])
		return []Value{found}, b.Compare(dag.SetNE, found, expected[0])
	}
	guess := b.BufferLoad(dag.Int(x.Type().Bits()), buffer, offset)
	return b.Convert(dag.Bitcast, x.Type(), b.Loop([]Value{guess}, attempt)[0])
}

func (b *Builder) bitsOf(x Value) Value { return b.Convert(dag.Bitcast, dag.Int(x.Type().Bits()), x) }

// hasBufferAtomic reports whether an instruction does an atomic on any memory that the promises allow.
func (b *Builder) hasBufferAtomic(op dag.Op, t dag.Type) bool {
	worksThere := b.promises&NoFineGrained != 0 || b.assume("agent-scope-fine-grained-remote-memory-atomics")
	if t.IsInt() {
		return op == dag.AtomicAdd || worksThere || b.promises&NoRemote != 0
	}
	keepsMode := b.promises&IgnoreDenormals != 0 || b.assume("memory-atomic-fadd-f32-denormal-support")
	return op == dag.AtomicFAdd && t == dag.F32 && b.assume("atomic-fadd-rtn-insts") && worksThere && keepsMode
}

// BufferCompareSwap is [Builder.CompareSwap] at a byte offset in a buffer, with the ordering
// dag.Monotonic and the scope Agent.
func (b *Builder) BufferCompareSwap(buffer, offset, expected, replacement Value) Value {
	if !b.isBufferAtomic(buffer, offset, expected, replacement) ||
		!b.areSwappable(buffer, offset, expected, replacement) {
		return Value{}
	}
	return b.bufferAtomic("CMPSWAP", buffer, offset, replacement, expected)
}

func (b *Builder) bufferAtomic(name string, buffer, offset Value, data ...Value) Value {
	const deviceScope = 2 << 3 // of gfx12's cache policy, whose default is one compute unit
	var policy int64
	if b.assume("gfx12-insts") {
		policy = deviceScope
	}
	t, operands := data[0].Type(), b.bufferOperands(buffer, offset, policy, unwrap(nil, data)...)
	m := bufferAccess(dag.Reads|dag.Writes|dag.Volatile, t)
	return b.value(b.addAccess(b.g.Ops.Lookup("AMDGPUISD::BUFFER_ATOMIC_"+name), t, m, operands...))
}
