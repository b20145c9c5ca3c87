package kernel

import (
	"cmp"
	"math"
	"slices"

	"github.com/gcn-isel/gcn-isel/dag"
	"github.com/gcn-isel/gcn-isel/target/gcn/internal/abi"
)

func (b *Builder) isStorable(t dag.Type, operands ...Value) bool {
	if !isData(t) || t.Elem() == dag.I1 {
		b.fail(operands, "memory cannot hold the type %s", t)
	}
	return b.err == nil
}

// pointerFirst is usable for a pointer and the values that go with it.
func (b *Builder) pointerFirst(operands ...Value) bool {
	return b.usable(operands...) && b.require(operands[0].space != 0, "value 1 must be a pointer", operands...)
}

// Index returns a pointer to the element i of an array of t that starts at p. The index is
// unsigned, and the element must lie in the same object as p. Elements are a power of two bytes
// apart, so a vector of three takes the room of four.
func (b *Builder) Index(p Value, t dag.Type, i Value) Value {
	if !b.pointerFirst(p, i) || !b.isStorable(t, p, i) || !b.require(isScalarInt(i.Type()) && i.space == 0, "the index must be an integer", p, i) {
		return Value{}
	}
	const inside = dag.NoUnsignedWrap | dag.InBounds
	address, size := p.Type(), stride(t)
	// A constant part of the index goes last, where an instruction's offset field can take it.
	variable, constant, flags := i.v, int64(0), inside
	if rest, n, ok := b.constantOperand(i.v, dag.Add); ok {
		if b.g.Def(i.v).Flags&dag.NoUnsignedWrap != 0 && n > 0 {
			variable, constant = rest, n
		} else if i.Type() == address {
			variable, constant, flags = rest, n, 0
		}
	}
	// A 32-bit offset, unlike a 64-bit one, goes in a register beside a uniform base.
	offsetType := address
	if b.g.Type(variable).Bits() <= 32 && b.greatest(variable) <= math.MaxUint32/uint64(size) {
		offsetType = dag.I32
	}
	offset := b.arithmetic(dag.Mul, 0, b.resize(offsetType, variable), b.constant(offsetType, size))
	p.v = b.advance(b.advance(p.v, b.resize(address, offset), flags), b.constant(address, constant*size), flags)
	return p
}

// Offset returns the pointer that is a signed number of bytes from p.
func (b *Builder) Offset(p, bytes Value) Value {
	if !b.pointerFirst(p, bytes) || !b.require(isScalarInt(bytes.Type()) && bytes.space == 0, "the offset must be an integer", p, bytes) {
		return Value{}
	}
	op := dag.SignExtend
	if bytes.Type().Bits() > p.Type().Bits() {
		op = dag.Truncate
	}
	p.v = b.advance(p.v, b.convert(op, p.Type(), bytes.v), 0)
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

// Scope says which work-items an atomic operation or a fence synchronizes with.
type Scope uint8

// The scopes.
const (
	System    Scope = iota // the host and every device
	Agent                  // this device
	WorkGroup              // this work-group
	Wave                   // this wave
)

var scopeNames = [...]string{System: "", Agent: "agent", WorkGroup: "workgroup", Wave: "wavefront"}

// Access qualifies a load or a store. The zero Access is a plain one, naturally aligned.
type Access struct {
	// Align is a power of two that divides the address. The default is the type's size, rounded up
	// to a power of two, or 16 if that is less.
	Align                 uint32
	Volatile, NonTemporal bool
	// Ordering makes the access atomic, unless it is dag.NotAtomic.
	Ordering dag.Ordering
	Scope    Scope
}

// describe checks an access of type t through the pointer that is the first operand.
func (b *Builder) describe(t dag.Type, flags dag.MemFlags, access Access, operands ...Value) (m dag.MemOperand, ok bool) {
	if !b.pointerFirst(operands...) || !b.isStorable(t, operands...) {
		return m, false
	}
	space, natural := operands[0].space, uint32(min(stride(t), arrayAlign))
	m = dag.MemOperand{Flags: flags, Space: spaces[space].number, Type: t, Bits: uint32(t.Bits()), Align: cmp.Or(access.Align, natural)}
	if access.Volatile {
		m.Flags |= dag.Volatile
	}
	if access.NonTemporal {
		m.Flags |= dag.NonTemporal
	}
	b.require(m.Align&(m.Align-1) == 0, "the alignment must be a power of two", operands...)
	b.require(space != ReadOnly || flags&dag.Writes == 0, "the memory is read-only", operands...)
	if access.Ordering != dag.NotAtomic || flags == dag.Reads|dag.Writes {
		b.require(allows(flags, access.Ordering), "this kind of access cannot have this ordering", operands...)
		b.require(space != Private, "private memory has no atomic access, as no other work-item can reach it", operands...)
		if b.require(access.Scope <= Wave, "the scope is unknown", operands...) &&
			b.require(t.Bits() <= 64 && int(m.Align)*8 >= t.Bits() && stride(t)*8 == int64(t.Bits()), "an atomic access has 8, 16, 32 or 64 bits, and is aligned to its size", operands...) {
			m.Ordering, m.Scope = access.Ordering, scopeNames[access.Scope]
		}
	}
	return m, b.err == nil
}

func allows(flags dag.MemFlags, ordering dag.Ordering) bool {
	switch ordering {
	case dag.Monotonic, dag.SeqCst:
		return true
	case dag.Unordered:
		return flags != dag.Reads|dag.Writes
	case dag.Acquire:
		return flags&dag.Reads != 0
	case dag.Release:
		return flags&dag.Writes != 0
	}
	return ordering == dag.AcqRel && flags == dag.Reads|dag.Writes
}

// addEffect adds a node that stays, in order. m may be nil.
func (b *Builder) addEffect(op dag.Op, t dag.Type, m *dag.MemOperand, operands ...dag.Value) (v dag.Value) {
	if m == nil {
		v = b.add(op, t, 0, 0, operands...)
	} else {
		v = b.addAccess(op, t, *m, operands...)
	}
	b.info(v).marks |= effect
	return v
}

func (b *Builder) addAccess(op dag.Op, t dag.Type, m dag.MemOperand, operands ...dag.Value) dag.Value {
	mayBeGlobal := m.Space == spaces[Global].number || m.Space == spaces[Flat].number
	if mayBeGlobal && m.Flags&dag.Writes != 0 || m.Ordering > dag.Monotonic {
		b.clobber()
	}
	b.g.Memory = append(b.g.Memory, m)
	return b.add(op, t, dag.HasMemory, uint32(len(b.g.Memory)-1), operands...)
}

// clobber notes that global memory may change here. In a loop, that is before every part of it.
func (b *Builder) clobber() {
	b.firstClobber = min(b.firstClobber, cmp.Or(b.scopes[b.scope].loopStart, dag.NodeID(b.g.Len()+1))-1)
}

// invariantLoad is a load that can be shared like arithmetic.
func (b *Builder) invariantLoad(m dag.MemOperand, address dag.Value) dag.Value {
	b.g.Memory = append(b.g.Memory, m)
	return b.share(nodeKey{op: dag.Load, t: m.Type, flags: dag.HasMemory}, uint32(len(b.g.Memory)-1), address)
}

// Load returns the value of type t at p. To load a pointer, load its address.
func (b *Builder) Load(t dag.Type, p Value) Value { return b.LoadWith(t, p, Access{}) }

// LoadWith is [Builder.Load] for an access that is unaligned, volatile or atomic.
func (b *Builder) LoadWith(t dag.Type, p Value, access Access) Value {
	m, ok := b.describe(t, dag.Reads, access, p)
	switch {
	case !ok:
		return Value{}
	case m.Ordering != dag.NotAtomic:
		return b.value(b.addEffect(dag.AtomicLoad, t, &m, p.v))
	case access.Volatile:
		return b.value(b.addEffect(dag.Load, t, &m, p.v))
	case p.space == ReadOnly:
		m.Flags |= dag.Invariant
		return b.value(b.invariantLoad(m, p.v))
	}
	return b.value(b.addAccess(dag.Load, t, m, p.v))
}

// Store writes x at p.
func (b *Builder) Store(p, x Value) { b.StoreWith(p, x, Access{}) }

// StoreWith is [Builder.Store] for an access that is unaligned, volatile or atomic.
func (b *Builder) StoreWith(p, x Value, access Access) {
	m, ok := b.describe(x.Type(), dag.Writes, access, p, x)
	if !ok {
		return
	}
	op := dag.Store
	if def := b.g.Def(x.v); m.Ordering != dag.NotAtomic {
		op = dag.AtomicStore
	} else if def.Op == dag.Truncate && b.g.Type(b.g.Operand(def, 0)) == dag.I32 {
		x.v, m.Extension = b.g.Operand(def, 0), dag.Truncation
	}
	b.addEffect(op, dag.Chain, &m, x.v, p.v)
}

// Atomic combines x into the value at p, and returns the old value. op is dag.AtomicSwap, or one
// from dag.AtomicAdd to dag.AtomicFMax.
func (b *Builder) Atomic(op dag.Op, p, x Value, ordering dag.Ordering, scope Scope) Value {
	m, ok := b.describe(x.Type(), dag.Reads|dag.Writes, Access{Ordering: ordering, Scope: scope}, p, x)
	if ok && op != dag.AtomicSwap && (op < dag.AtomicAdd || op > dag.AtomicFMax) {
		return b.fail([]Value{p, x}, "%s is not an atomic read-modify-write", b.opName(op))
	}
	if !ok || !b.meets(op, x.Type(), []Value{p, x}) || !b.require(x.Type().IsFloat() || isScalarInt(x.Type()), "only floats may come as a vector", p, x) {
		return Value{}
	}
	return b.value(b.addEffect(op, x.Type(), &m, p.v, x.v))
}

// CompareSwap writes the integer replacement at p if expected is there, and returns what was there.
func (b *Builder) CompareSwap(p, expected, replacement Value, ordering dag.Ordering, scope Scope) Value {
	m, ok := b.describe(expected.Type(), dag.Reads|dag.Writes, Access{Ordering: ordering, Scope: scope}, p, expected, replacement)
	if !ok || !b.require(isScalarInt(expected.Type()) && expected.hasTypeOf(replacement), "the last two values must be integers of one type", p, expected, replacement) {
		return Value{}
	}
	switch m.Failure = ordering; ordering { // a failed attempt writes nothing, so it cannot release
	case dag.Release:
		m.Failure = dag.Monotonic
	case dag.AcqRel:
		m.Failure = dag.Acquire
	}
	return b.value(b.addEffect(dag.AtomicCmpSwap, expected.Type(), &m, p.v, expected.v, replacement.v))
}

// Fence orders this work-item's accesses to all memory. The ordering is dag.Acquire or stronger.
func (b *Builder) Fence(ordering dag.Ordering, scope Scope) {
	if b.usable() && b.require(ordering >= dag.Acquire && ordering <= dag.SeqCst, "a fence is Acquire, Release, AcqRel or SeqCst") &&
		b.require(scope <= Wave, "the scope is unknown") {
		number := slices.Index(abi.NumberedScopes[:], scopeNames[scope])
		b.clobber()
		b.addEffect(dag.AtomicFence, dag.Chain, nil, b.leaf(dag.TargetConstant, dag.I32, int64(ordering)), b.leaf(dag.TargetConstant, dag.I32, int64(number)))
	}
}

// Barrier waits for the whole work-group, and makes what each work-item stored before it visible
// to the others. Every work-item of the group must reach it.
func (b *Builder) Barrier() {
	b.Fence(dag.Release, WorkGroup)
	if b.err == nil && int(abi.GroupLimit(b.g.Kernel)) <= b.WaveSize() {
		b.Intrinsic("llvm.amdgcn.wave.barrier", dag.NoType)
	} else {
		b.Intrinsic("llvm.amdgcn.s.barrier", dag.NoType)
	}
	b.Fence(dag.Acquire, WorkGroup)
}
