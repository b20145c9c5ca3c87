package kernel

import (
	"cmp"
	"slices"

	"github.com/gcn-isel/gcn-isel/dag"
	"github.com/gcn-isel/gcn-isel/internal/reuse"
	"github.com/gcn-isel/gcn-isel/target/gcn/internal/abi"
	"github.com/gcn-isel/gcn-isel/target/gcn/internal/chip"
)

func (b *Builder) isStorable(t dag.Type, operands ...Value) bool {
	if !isData(t) || t.Elem() == dag.I1 {
		b.fail(operands, "memory cannot hold the type %s", t)
	}
	return b.err == nil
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

// The promises for [Builder.SetMemoryPromises].
const (
	NoFineGrained   = chip.NoFineGrained   // the memory is ordinary device memory
	NoRemote        = chip.NoRemote        // it is not on the host or on another device
	IgnoreDenormals = chip.IgnoreDenormals // an f32 add may flush denormals
	NoPrivate       = chip.NoPrivate       // a Flat pointer does not lead to the stack

	promiseFlags = NoFineGrained | NoRemote | IgnoreDenormals | NoPrivate
)

// SetMemoryPromises says what is known of the memory of later accesses, so that they can be faster.
// With no promise, the default, an atomic is right on any memory and in the function's denormal mode,
// and a Flat pointer may lead anywhere. docs/go-api.md has the flags.
func (b *Builder) SetMemoryPromises(flags dag.MemFlags) {
	if b.usable() && b.require(flags&^promiseFlags == 0,
		"only NoFineGrained, NoRemote, IgnoreDenormals and NoPrivate can be set") {
		b.promises = flags
	}
}

// describe checks an access of type t through the pointer that is the first operand.
func (b *Builder) describe(
	t dag.Type, flags dag.MemFlags, access Access, operands ...Value,
) (m dag.MemOperand, ok bool) {
	if !b.pointerFirst(operands...) || !b.isStorable(t, operands...) {
		return m, false
	}
	space, align := operands[0].space, cmp.Or(access.Align, uint32(min(stride(t), arrayAlign)))
	m = dag.MemOperand{Flags: flags, Space: spaces[space].number, Type: t, Bits: uint32(t.Bits()), Align: align}
	m.Flags |= b.promises
	if access.Volatile {
		m.Flags |= dag.Volatile
	}
	if access.NonTemporal {
		m.Flags |= dag.NonTemporal
	}
	b.require(align&(align-1) == 0, "the alignment must be a power of two", operands...)
	b.require(space != ReadOnly || flags&dag.Writes == 0, "the memory is read-only", operands...)
	if access.Ordering == dag.NotAtomic && flags != dag.Reads|dag.Writes {
		return m, b.err == nil
	}
	isWhole := t.Bits() <= 64 && int(align)*8 >= t.Bits() && stride(t)*8 == int64(t.Bits())
	b.require(allows(flags, access.Ordering), "this kind of access cannot have this ordering", operands...)
	b.require(space != Private, "private memory has no atomic access, as no other work-item can reach it", operands...)
	b.require(access.Scope <= Wave, "the scope is unknown", operands...)
	if b.require(isWhole, "an atomic access has 8, 16, 32 or 64 bits, and is aligned to its size", operands...) {
		m.Ordering, m.Scope = access.Ordering, scopeNames[access.Scope]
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

// addAccess adds an access that stays, in order.
func (b *Builder) addAccess(op dag.Op, t dag.Type, m dag.MemOperand, operands ...dag.Value) dag.Value {
	marks := effect | b.laneMarkOf(m)
	mayBeGlobal := m.Space != spaces[Local].number && m.Space != spaces[Private].number
	if mayBeGlobal && m.Flags&dag.Writes != 0 || m.Ordering > dag.Monotonic {
		marks |= clobbers
	}
	return b.add(typed(op, t, dag.HasMemory), b.addMemOperand(m), marks, operands...)
}

func (b *Builder) addMemOperand(m dag.MemOperand) (index uint32) {
	b.g.Memory = append(reuse.WithRoom(b.g.Memory, 1), m)
	return uint32(len(b.g.Memory) - 1)
}

func (b *Builder) laneMarkOf(m dag.MemOperand) nodeMarks {
	if m.Flags&dag.Writes != 0 || b.g.Ops.Conventions.IsPerLane(m.Space) {
		return perLane
	}
	return 0
}

// shareLoad returns a load that is dropped if unused, and shared for as long as its memory cannot change.
func (b *Builder) shareLoad(op dag.Op, t dag.Type, m dag.MemOperand, operands ...dag.Value) dag.Value {
	marks := b.laneMarkOf(m)
	if m.Flags&dag.Dereferenceable == 0 {
		marks |= anchored
	}
	if m.Flags&dag.Invariant == 0 {
		marks |= fleeting
	}
	return b.share(typed(op, t, dag.HasMemory), b.addMemOperand(m), marks, operands...)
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
		return b.value(b.addAccess(dag.AtomicLoad, t, m, p.v))
	case access.Volatile:
		return b.value(b.addAccess(dag.Load, t, m, p.v))
	case p.space == ReadOnly:
		m.Flags |= dag.Invariant
	}
	return b.value(b.shareLoad(dag.Load, t, m, p.v))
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
	b.addAccess(op, dag.Chain, m, x.v, p.v)
}

// Atomic combines x into the value at p, and returns the old value. op is dag.AtomicSwap, or one
// from dag.AtomicAdd to dag.AtomicFMax.
func (b *Builder) Atomic(op dag.Op, p, x Value, ordering dag.Ordering, scope Scope) Value {
	m, ok := b.describe(x.Type(), dag.Reads|dag.Writes, Access{Ordering: ordering, Scope: scope}, p, x)
	if ok && op != dag.AtomicSwap && (op < dag.AtomicAdd || op > dag.AtomicFMax) {
		return b.fail([]Value{p, x}, "%s is not an atomic read-modify-write", b.opName(op))
	}
	if !ok || !b.meets(op, x.Type(), []Value{p, x}) ||
		!b.require(x.Type().IsFloat() || isScalarInt(x.Type()), "only floats may come as a vector", p, x) {
		return Value{}
	}
	return b.value(b.addAccess(op, x.Type(), m, p.v, x.v))
}

// CompareSwap writes the integer replacement at p if expected is there, and returns what was there.
func (b *Builder) CompareSwap(p, expected, replacement Value, ordering dag.Ordering, scope Scope) Value {
	m, ok := b.describe(expected.Type(), dag.Reads|dag.Writes, Access{Ordering: ordering, Scope: scope}, p, expected,
		replacement)
	if !ok || !b.areSwappable(p, expected, replacement) {
		return Value{}
	}
	switch m.Failure = ordering; ordering { // a failed attempt writes nothing, so it cannot release
	case dag.Release:
		m.Failure = dag.Monotonic
	case dag.AcqRel:
		m.Failure = dag.Acquire
	}
	return b.value(b.addAccess(dag.AtomicCmpSwap, expected.Type(), m, p.v, expected.v, replacement.v))
}

func (b *Builder) areSwappable(operands ...Value) bool {
	expected, replacement := operands[len(operands)-2], operands[len(operands)-1]
	return b.require(isScalarInt(expected.Type()) && expected.hasTypeOf(replacement),
		"the last two values must be integers of one type", operands...)
}

// Fence orders this work-item's accesses to all memory. The ordering is dag.Acquire or stronger.
func (b *Builder) Fence(ordering dag.Ordering, scope Scope) {
	isStrong := ordering >= dag.Acquire && ordering <= dag.SeqCst
	if b.usable() && b.require(isStrong, "a fence is Acquire, Release, AcqRel or SeqCst") &&
		b.require(scope <= Wave, "the scope is unknown") {
		number := slices.Index(abi.NumberedScopes[:], scopeNames[scope])
		b.add(typed(dag.AtomicFence, dag.Chain, 0), 0, effect|clobbers,
			b.immediate(dag.I32, int64(ordering)), b.immediate(dag.I32, int64(number)))
	}
}

// Barrier waits for the whole work-group, and makes what each work-item stored before it visible
// to the others. Every work-item of the group must reach it.
func (b *Builder) Barrier() {
	b.Fence(dag.Release, WorkGroup)
	if b.err == nil && b.isOneWave() {
		b.Intrinsic("llvm.amdgcn.wave.barrier", dag.NoType)
	} else {
		b.Intrinsic("llvm.amdgcn.s.barrier", dag.NoType)
	}
	b.Fence(dag.Acquire, WorkGroup)
}

// isOneWave asks for the wave size only if the answer depends on it.
func (b *Builder) isOneWave() bool {
	const fewestLanes, mostLanes = 32, 64
	items := int(abi.GroupLimit(b.g.Kernel))
	return items <= fewestLanes || items <= mostLanes && items <= b.WaveSize()
}
