package kernel

import (
	"math"

	"github.com/gcn-isel/gcn-isel/dag"
	"github.com/gcn-isel/gcn-isel/internal/intbits"
)

func (b *Builder) isSpace(space Space) bool {
	return b.usable() && b.require(space.valid(), "there is no such kind of memory")
}

// pointerFirst is usable for a pointer and the values that go with it.
func (b *Builder) pointerFirst(operands ...Value) bool {
	return b.usable(operands...) && b.require(operands[0].space != 0, "value 1 must be a pointer", operands...)
}

func (v Value) isInteger() bool { return isScalarInt(v.Type()) && v.space == 0 }

// Index returns a pointer to the element i of an array of t that starts at p. The index is
// unsigned, and the element must lie in the same object as p. Elements are a power of two bytes
// apart, so a vector of three takes the room of four.
func (b *Builder) Index(p Value, t dag.Type, i Value) Value {
	if !b.pointerFirst(p, i) || !b.isStorable(t, p, i) ||
		!b.require(i.isInteger(), "the index must be an integer", p, i) {
		return Value{}
	}
	if b.isFree { // its best form depends on what the variables hold
		p.v = b.share(typed(opIndex, p.Type(), 0), uint32(stride(t)), 0, p.v, i.v)
	} else {
		p.v = b.index(p.v, i.v, stride(t))
	}
	return p
}

func (b *Builder) index(p, i dag.Value, size int64) dag.Value {
	address, flags := b.g.Type(p), dag.NoUnsignedWrap|dag.InBounds
	// A constant part of the index goes last, where an instruction's offset field can take it.
	variable, constant := b.splitConstant(i, false, 0)
	if constant == 0 && b.g.Type(i) == address {
		if variable, constant = b.splitConstant(i, true, 0); constant != 0 {
			flags = 0
		}
	}
	// A 32-bit offset, unlike a 64-bit one, goes in a register beside a uniform base.
	offsetType := address
	if b.greatest(variable) <= math.MaxUint32/uint64(size) {
		offsetType = dag.I32
	}
	offset := b.arithmetic(dag.Mul, 0, b.resize(offsetType, variable), b.constant(offsetType, size))
	return b.advance(b.advance(p, b.resize(address, offset), flags), b.constant(address, constant*size), flags)
}

// splitConstant returns an integer as the sum of a value and a constant. Unless mayWrap, that holds of
// them as unsigned numbers of any width.
func (b *Builder) splitConstant(v dag.Value, mayWrap bool, depth int) (rest dag.Value, constant int64) {
	const deepest, largest = 4, 1 << 30
	n, t := *b.g.Def(v), b.g.Type(v)
	if c, ok := b.intOf(v); ok && (c >= 0 || mayWrap) && c > -largest && c < largest {
		return b.constant(t, 0), c
	}
	isLinear := n.Op == dag.Add || n.Op == dag.Mul || n.Op == dag.Shl || n.Op == dag.ZeroExtend
	if depth == deepest || t == dag.I128 || !isLinear {
		return v, 0
	}
	x := b.g.Operand(&n, 0)
	if n.Op == dag.ZeroExtend {
		if rest, constant = b.splitConstant(x, false, depth+1); constant != 0 {
			return b.resize(t, rest), constant
		}
		return v, 0
	}
	y, flags := b.g.Operand(&n, 1), dag.NoUnsignedWrap
	factor, isScaled := b.factorOf(v)
	switch {
	case mayWrap:
		flags = 0
	case n.Flags&dag.NoUnsignedWrap != 0:
	case !isScaled || b.greatest(x) > intbits.Low(t.Bits())/uint64(factor):
		return v, 0
	}
	x, first := b.splitConstant(x, mayWrap, depth+1)
	switch {
	case n.Op == dag.Add:
		var second int64
		y, second = b.splitConstant(y, mayWrap, depth+1)
		constant = first + second
	case isScaled:
		constant = first * factor
	}
	if constant == 0 || constant <= -largest || constant >= largest {
		return v, 0
	}
	return b.arithmetic(n.Op, flags, x, y), constant
}

// factorOf returns the small positive constant by which a node multiplies its first operand.
func (b *Builder) factorOf(v dag.Value) (factor int64, ok bool) {
	const mostBits = 30
	if _, shift, ok := b.constantOperand(v, dag.Shl); ok && shift >= 0 && shift < mostBits {
		return 1 << shift, true
	}
	_, factor, ok = b.constantOperand(v, dag.Mul)
	return factor, ok && factor > 0 && factor < 1<<mostBits
}

// Offset returns the pointer that is a signed number of bytes from p.
func (b *Builder) Offset(p, bytes Value) Value {
	if !b.pointerFirst(p, bytes) || !b.require(bytes.isInteger(), "the offset must be an integer", p, bytes) {
		return Value{}
	}
	op := dag.SignExtend
	if bytes.Type().Bits() > p.Type().Bits() {
		op = dag.Truncate
	}
	variable, constant := b.splitConstant(b.convert(op, p.Type(), bytes.v), true, 0)
	p.v = b.advance(b.advance(p.v, variable, 0), b.constant(p.Type(), constant), 0)
	return p
}

// advance adds to an address, and keeps the address's constant part outermost.
func (b *Builder) advance(address, offset dag.Value, flags dag.Flags) dag.Value {
	_, isConstant := b.intOf(offset)
	base, n, ok := b.constantOperand(address, dag.Add)
	if !ok || isConstant {
		return b.arithmetic(dag.Add, flags, address, offset)
	}
	flags &= b.g.Def(address).Flags
	return b.arithmetic(dag.Add, flags, b.arithmetic(dag.Add, flags, base, offset), b.constant(b.g.Type(address), n))
}

// Address returns a pointer's address: an i32 for Local and Private memory, and otherwise an i64.
func (b *Builder) Address(p Value) Value {
	if !b.pointerFirst(p) {
		return Value{}
	}
	return b.value(p.v)
}

// PointerTo is the reverse of [Builder.Address].
func (b *Builder) PointerTo(space Space, address Value) Value {
	if !b.numbers(address) || !space.valid() || address.Type() != spaces[space].address {
		return b.fail([]Value{address}, "this is not the address of %s memory", space)
	}
	return b.pointer(address.v, space)
}

// Cast returns a pointer of another kind to the same memory. Any pointer can become a Flat one, and a
// Flat one that of the memory which it leads to. Global and ReadOnly pointers can become each other.
// Null stays null: it is the address -1 for Local and Private memory, and otherwise 0.
func (b *Builder) Cast(space Space, p Value) Value {
	switch {
	case !b.pointerFirst(p) || !b.isSpace(space):
		return Value{}
	case space == p.space || p.Type() == dag.I64 && spaces[space].address == dag.I64:
		return b.pointer(p.v, space)
	case space != Flat && p.space != Flat:
		return b.fail([]Value{p}, "%s memory is not %s memory", p.space, space)
	}
	cast := typed(b.g.Ops.Lookup("addrspacecast"), spaces[space].address, 0)
	return b.pointer(b.share(cast, uint32(spaces[p.space].number)<<8|uint32(spaces[space].number), 0, p.v), space)
}

// PointsTo returns the i1 that says whether a Flat pointer leads to Local, Private or Global memory.
func (b *Builder) PointsTo(space Space, p Value) Value {
	if !b.pointerFirst(p) || !b.require(p.space == Flat, "the pointer must be a flat one", p) {
		return Value{}
	}
	switch space {
	case Local:
		return b.value(b.pure(b.g.Ops.Lookup("llvm.amdgcn.is.shared"), dag.I1, 0, p.v))
	case Private:
		return b.value(b.pure(b.g.Ops.Lookup("llvm.amdgcn.is.private"), dag.I1, 0, p.v))
	case Global:
		return b.Not(b.Or(b.PointsTo(Local, p), b.PointsTo(Private, p)))
	}
	return b.fail([]Value{p}, "an address does not show whether memory is %s", space)
}
