package legalize

import (
	"github.com/gcn-isel/gcn-isel/dag"
	"github.com/gcn-isel/gcn-isel/target/gcn/internal/chip"
)

func isUpdate(op dag.Op) bool { return op >= dag.AtomicSwap && op <= dag.AtomicFMax }

// isPlainUpdate reports whether a node is an atomic with no glue, whose result is all that it reads.
func (p *looper) isPlainUpdate(n *dag.Node) bool {
	return isUpdate(n.Op) && n.Types[2] == dag.NoType && p.in.Type(p.in.Operand(n, n.NumOperands()-1)) != dag.Glue &&
		p.in.MemOperand(n).Extension == dag.NoExtension
}

func (p *looper) isPrivateAtomic(n *dag.Node) bool {
	return p.isPlainUpdate(n) && p.in.MemOperand(n).Space == chip.Private
}

// privateAtomic makes an atomic a load and a store, since no other lane can reach its memory.
func (p *looper) privateAtomic(id dag.NodeID) {
	p.at = id
	n := p.in.Node(id)
	read := *p.in.MemOperand(n)
	read.Ordering, read.Failure, read.Scope = dag.NotAtomic, dag.NotAtomic, ""
	written := read
	read.Flags, written.Flags = read.Flags&^dag.Writes, written.Flags&^dag.Reads
	chain, pointer := p.value(p.in.Operand(n, 0)), p.value(p.in.Operand(n, 1))
	noOffset := p.leaf(dag.Undef, p.out.Type(pointer), 0)
	load := p.access(dag.Node{Op: dag.Load, Types: n.Types, Flags: dag.Divergent | n.Flags&dag.Escapes}, read, chain, pointer, noOffset)
	updated := p.update(n, load.Value(0))
	store := p.access(dag.Node{Op: dag.Store, Types: types{dag.Chain}}, written, load.Value(1), updated, pointer, noOffset)
	p.define(id.Value(0), load.Value(0))
	p.define(id.Value(1), store.Value(0))
}

// needsCompareSwap reports whether a node is an atomic that the chip lacks and a loop can do.
func (p *looper) needsCompareSwap(n *dag.Node) bool {
	if !p.isPlainUpdate(n) {
		return false
	}
	m, t := p.in.MemOperand(n), n.Types[0]
	bits := t.Bits()
	return (bits == 8 || bits == 16 || bits == 32 || bits == 64) && int(m.Align)*8 >= bits &&
		(m.Space == chip.Flat || m.Space == chip.Global || m.Space == chip.Local) && !p.selectsAsWritten(n)
}

// compareSwapLoop does an atomic by swapping in its result until no other write has come between.
// One of 8 or 16 bits swaps the whole word around it.
func (p *looper) compareSwapLoop(l loop) {
	p.at = l.node
	n := p.in.Node(l.node)
	t, m := n.Types[0], *p.in.MemOperand(n)
	bits, word := dag.Int(t.Bits()), dag.Int(max(t.Bits(), 32))
	inWord := m.Align < 4
	m.Type, m.Bits, m.Align = word, uint32(word.Bits()), max(m.Align, 4)
	if bits != word {
		m.Pointer, m.Metadata = "", "" // they describe less than is accessed
	}
	address := func() dag.Value {
		pointer := p.value(p.in.Operand(n, 1))
		if t := p.out.Type(pointer); inWord {
			return p.node(dag.And, t, pointer, p.integer(t, -4))
		}
		return pointer
	}
	access := func(op dag.Op, m dag.MemOperand, data ...dag.Value) dag.Value {
		n := dag.Node{Op: op, Types: types{word, dag.Chain}, Flags: dag.Divergent}
		id := p.access(n, m, append([]dag.Value{p.chain, address()}, data...)...)
		p.chain = id.Value(1)
		return id.Value(0)
	}

	peek := m
	peek.Flags, peek.Ordering, peek.Failure = m.Flags&^dag.Writes, dag.Monotonic, dag.NotAtomic
	guess, none := p.save(access(dag.AtomicLoad, peek)), p.save(p.integer(p.maskType(), 0))
	p.saveLive(l.first)
	before, body := p.current(), p.current()+1
	expected, found := p.newRegister(word, true), p.newRegister(word, true)
	wereDone, areDone := p.newRegister(p.maskType(), false), p.newRegister(p.maskType(), false)
	p.fallThrough(false,
		dag.Phi{Result: expected, Inputs: []dag.PhiInput{{Reg: guess, From: before}, {Reg: found, From: body}}},
		dag.Phi{Result: wereDone, Inputs: []dag.PhiInput{{Reg: none, From: before}, {Reg: areDone, From: body}}})

	shift := func(op dag.Op, v dag.Value) dag.Value {
		if !inWord {
			return v
		}
		pointer := p.value(p.in.Operand(n, 1))
		if p.out.Type(pointer) != dag.I32 {
			pointer = p.node(dag.Truncate, dag.I32, pointer)
		}
		byteInWord := p.node(dag.And, dag.I32, pointer, p.integer(dag.I32, 3))
		return p.node(op, word, v, p.node(dag.Shl, dag.I32, byteInWord, p.integer(dag.I32, 3)))
	}
	field := func(v dag.Value) dag.Value {
		if bits != word {
			v = p.node(dag.Truncate, bits, shift(dag.Srl, v))
		}
		return p.cast(v, t)
	}
	old := p.restore(expected)
	oldField := field(old)
	updated := p.cast(p.update(n, oldField), bits)
	if bits != word {
		changed := p.node(dag.ZeroExtend, word, p.node(dag.Xor, bits, updated, p.cast(oldField, bits)))
		updated = p.node(dag.Xor, word, old, shift(dag.Shl, changed))
	}
	m.Failure = failureOrdering(m)
	got := access(dag.AtomicCmpSwap, m, old, updated)
	done := p.add(dag.Node{Op: p.ops.Lookup("SI_IF_BREAK"), Types: types{p.maskType()}}, 0, p.equal(got, old), p.restore(wereDone)).Value(0)
	p.chain = p.writeRegister(p.writeRegister(p.chain, found, got), areDone, done)
	p.effect("AMDGPUISD::LOOP", dag.NoType, done, p.leaf(dag.BasicBlock, dag.Chain, int64(body)))
	p.fallThrough(true)

	p.effect("SI_END_CF", dag.NoType, p.restore(areDone))
	result := field(p.restore(found))
	if n.Flags&dag.Escapes != 0 {
		p.derive(dag.Node{Op: dag.Freeze, Types: types{t}, Flags: dag.Escapes}, 0, result)
	}
	p.define(l.node.Value(0), result)
}

// failureOrdering keeps what a swap that fails can keep of an atomic's ordering: it writes nothing.
func failureOrdering(m dag.MemOperand) dag.Ordering {
	switch m.Ordering {
	case dag.SeqCst:
		return dag.SeqCst
	case dag.Acquire, dag.AcqRel:
		return dag.Acquire
	}
	return max(m.Failure, dag.Monotonic)
}

var plainUpdates = map[dag.Op]dag.Op{
	dag.AtomicAdd: dag.Add, dag.AtomicSub: dag.Sub, dag.AtomicAnd: dag.And, dag.AtomicOr: dag.Or, dag.AtomicXor: dag.Xor,
	dag.AtomicMin: dag.SMin, dag.AtomicMax: dag.SMax, dag.AtomicUMin: dag.UMin, dag.AtomicUMax: dag.UMax, dag.AtomicUSubSat: dag.USubSat,
	dag.AtomicFAdd: dag.FAdd, dag.AtomicFSub: dag.FSub, dag.AtomicFMin: dag.FMinimumNum, dag.AtomicFMax: dag.FMaximumNum,
}

// update returns what an atomic leaves in memory.
func (p *looper) update(n *dag.Node, old dag.Value) dag.Value {
	op, t, data := n.Op, n.Types[0], p.value(p.in.Operand(n, 2))
	if plain, ok := plainUpdates[op]; ok {
		return p.node(plain, t, old, data)
	}
	if op != dag.AtomicSwap && t.IsVector() {
		p.refuse("this atomic takes no vector")
		return data
	}
	choose := func(a dag.Value, code dag.Op, b, then, otherwise dag.Value) dag.Value {
		return p.node(dag.Select, t, p.node(dag.SetCC, dag.I1, a, b, p.leaf(code, dag.Chain, 0)), then, otherwise)
	}
	switch op {
	case dag.AtomicCmpSwap:
		return choose(old, dag.SetEQ, data, p.value(p.in.Operand(n, 3)), old)
	case dag.AtomicNand:
		return p.node(dag.Xor, t, p.node(dag.And, t, old, data), p.integer(t, -1))
	case dag.AtomicUIncWrap:
		return choose(old, dag.SetUGE, data, p.integer(t, 0), p.node(dag.Add, t, old, p.integer(t, 1)))
	case dag.AtomicUDecWrap: // zero wraps to the largest value, so one compare covers it
		less := p.node(dag.Add, t, old, p.integer(t, -1))
		return choose(less, dag.SetUGE, data, data, less)
	case dag.AtomicUSubCond:
		return choose(old, dag.SetUGE, data, p.node(dag.Sub, t, old, data), old)
	}
	return data
}
