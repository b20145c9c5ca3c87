package legalize

import (
	"github.com/gcn-isel/gcn-isel/dag"
	"github.com/gcn-isel/gcn-isel/target/gcn/internal/chip"
)

func isUpdate(op dag.Op) bool { return op >= dag.AtomicSwap && op <= dag.AtomicFMax }

// cutForAtomic says how an atomic read-modify-write is done, unless its instruction is enough.
func (p *Pass) cutForAtomic(f *dag.Function, id dag.NodeID) cut {
	n := f.Node(id)
	m, bits := f.MemOperand(n), n.Types[0].Bits()
	isWhole := (bits == 8 || bits == 16 || bits == 32 || bits == 64) && int(m.Align)*8 >= bits
	switch {
	case isTied(f, n) || m.Extension != dag.NoExtension:
		return cut{}
	case m.Space == chip.Private:
		return cut{kind: privateAtomic}
	case !isWhole || m.Space != chip.Flat && m.Space != chip.Global && m.Space != chip.Local:
		return cut{}
	}
	c := cut{guarded: dropsPrivateAtomic(f, m)}
	switch hasInstruction := p.isLegal(f, n, byMemory) || p.isCovered(id); {
	case hasInstruction && p.atomicWorksAnywhere(f, n):
		if c.guarded {
			c.kind = nativeAtomic
		}
	case hasInstruction && n.Op == dag.AtomicSub:
		c.kind = negatedAtomic
	default:
		c.kind = compareSwapLoop
	}
	return c
}

// atomic does an atomic read-modify-write, and returns the old value.
func (p *looper) atomic(c cut) dag.Value {
	n := p.In.Node(c.node)
	if c.guarded {
		return p.guardAtomic(c)
	}
	if c.kind == compareSwapLoop {
		return p.compareSwapLoop(n)
	}
	if c.kind == privateAtomic {
		return p.privateAtomic(n, p.operand(n, 1))
	}
	op, t := n.Op, n.Types[0]
	var operands []dag.Value
	for i := 1; i < n.NumOperands(); i++ {
		operands = append(operands, p.operand(n, i))
	}
	if c.kind == negatedAtomic {
		op, operands[1] = dag.AtomicAdd, p.Op(dag.Sub, t, p.Int(t, 0), operands[1])
	}
	return p.access(op, t, *p.In.MemOperand(n), operands...)
}

// access appends an access to the open block's chain. t is NoType for a store.
func (p *looper) access(op dag.Op, t dag.Type, m dag.MemOperand, operands ...dag.Value) dag.Value {
	n, chain := dag.Node{Op: op, Types: dag.Types{t, dag.Chain}, Flags: dag.Divergent}, 1
	if t == dag.NoType {
		n.Types, chain = dag.Types{dag.Chain}, 0
	}
	id := p.Access(n, m, append([]dag.Value{p.LastEffect()}, operands...)...)
	p.Chain = id.Value(chain)
	return id.Value(0)
}

// privateAtomic makes an atomic a load and a store, since no other lane can reach its memory.
func (p *looper) privateAtomic(n *dag.Node, pointer dag.Value) dag.Value {
	read := *p.In.MemOperand(n)
	read.Space, read.Ordering, read.Failure, read.Scope = chip.Private, dag.NotAtomic, dag.NotAtomic, ""
	written := read
	read.Flags &^= dag.Writes
	written.Flags &^= dag.Reads
	noOffset := p.Leaf(dag.Undef, p.Type(pointer), 0)
	old := p.access(dag.Load, n.Types[0], read, pointer, noOffset)
	p.access(dag.Store, dag.NoType, written, p.update(n, old), pointer, noOffset)
	return old
}

// guardAtomic does a flat atomic as a private one in the lanes whose pointer leads to the stack.
func (p *looper) guardAtomic(c cut) dag.Value {
	n := p.In.Node(c.node)
	t, head := n.Types[0], p.current()
	flow, join := head+2, head+p.newBlocks(c)
	from := func(v dag.Value) dag.PhiInput { return dag.PhiInput{Reg: p.Save(v), From: p.current()} }

	unset := from(p.Leaf(dag.Undef, t, 0))
	elsewhere, onStack := p.masks.NewReg(), p.masks.NewReg()
	p.masks.If(p.Op(p.ops.Lookup("llvm.amdgcn.is.private"), dag.I1, p.operand(n, 1)), elsewhere, flow)
	p.nextPart(flow)
	private := from(p.privateAtomic(n, p.Op(dag.Truncate, dag.I32, p.operand(n, 1))))

	p.nextPart()
	soFar := p.NewReg(t, true)
	p.addPhi(soFar, unset, private)
	p.masks.Else(elsewhere, onStack, join)
	p.nextPart(join)
	c.guarded = false
	shared := from(p.atomic(c))

	p.nextPart()
	old := p.NewReg(t, true)
	p.addPhi(old, dag.PhiInput{Reg: soFar, From: flow}, shared)
	p.masks.Rejoin(onStack)
	return p.Read(old)
}

// swappedWord is the memory that a compare-and-swap loop works on. For an atomic of 8 or 16 bits it
// is the word around them.
type swappedWord struct {
	*looper
	n           *dag.Node
	word, field dag.Type // both integers
	isInside    bool     // the field may not start the word
}

func (w swappedWord) address() dag.Value {
	if w.isInside {
		return w.With(dag.And, w.operand(w.n, 1), -4)
	}
	return w.operand(w.n, 1)
}

// shift moves a value between the low bits and the field's place in the word.
func (w swappedWord) shift(op dag.Op, v dag.Value) dag.Value {
	if !w.isInside {
		return v
	}
	pointer := w.operand(w.n, 1)
	if w.Type(pointer) != dag.I32 {
		pointer = w.Op(dag.Truncate, dag.I32, pointer)
	}
	return w.Op(op, w.word, v, w.With(dag.Shl, w.With(dag.And, pointer, 3), 3))
}

func (w swappedWord) extract(word dag.Value) dag.Value {
	if w.field != w.word {
		word = w.Op(dag.Truncate, w.field, w.shift(dag.Srl, word))
	}
	return w.Cast(word, w.n.Types[0])
}

// updated returns what the atomic makes of a word.
func (w swappedWord) updated(word dag.Value) dag.Value {
	old := w.extract(word)
	result := w.Cast(w.update(w.n, old), w.field)
	if w.field == w.word {
		return result
	}
	changed := w.Op(dag.ZeroExtend, w.word, w.Op(dag.Xor, w.field, result, w.Cast(old, w.field)))
	return w.Op(dag.Xor, w.word, word, w.shift(dag.Shl, changed))
}

// compareSwapLoop does an atomic by swapping in its result until no other write has come between.
func (p *looper) compareSwapLoop(n *dag.Node) dag.Value {
	bits, swap := n.Types[0].Bits(), *p.In.MemOperand(n)
	w := swappedWord{p, n, dag.Int(max(bits, wordBits)), dag.Int(bits), swap.Align < 4}
	swap.Type, swap.Bits, swap.Align = w.word, uint32(w.word.Bits()), max(swap.Align, 4)
	swap.Failure = failureOrdering(swap)
	if w.field != w.word {
		swap.Pointer, swap.Metadata = "", "" // they describe less than is accessed
	}
	peek := swap
	peek.Flags, peek.Ordering, peek.Failure = swap.Flags&^dag.Writes, dag.Monotonic, dag.NotAtomic

	attempt := func(found []dag.Value) dag.Value {
		expected := found[0]
		updated := w.updated(expected)
		found[0] = p.access(dag.AtomicCmpSwap, w.word, swap, w.address(), expected, updated)
		return p.Compare(found[0], dag.SetEQ, expected)
	}
	return w.extract(p.repeat(attempt, p.access(dag.AtomicLoad, w.word, peek, w.address()))[0])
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
	dag.AtomicAdd: dag.Add, dag.AtomicSub: dag.Sub, dag.AtomicUSubSat: dag.USubSat,
	dag.AtomicAnd: dag.And, dag.AtomicOr: dag.Or, dag.AtomicXor: dag.Xor,
	dag.AtomicMin: dag.SMin, dag.AtomicMax: dag.SMax, dag.AtomicUMin: dag.UMin, dag.AtomicUMax: dag.UMax,
	dag.AtomicFAdd: dag.FAdd, dag.AtomicFSub: dag.FSub,
	dag.AtomicFMin: dag.FMinimumNum, dag.AtomicFMax: dag.FMaximumNum,
}

// update returns what an atomic leaves in memory.
func (p *looper) update(n *dag.Node, old dag.Value) dag.Value {
	op, t, data := n.Op, n.Types[0], p.operand(n, 2)
	if plain, ok := plainUpdates[op]; ok {
		return p.Op(plain, t, old, data)
	}
	if op != dag.AtomicSwap && t.IsVector() {
		p.Refuse("this atomic takes no vector")
		return data
	}
	choose := func(a dag.Value, code dag.Op, b, then, otherwise dag.Value) dag.Value {
		return p.Op(dag.Select, t, p.Compare(a, code, b), then, otherwise)
	}
	switch op {
	case dag.AtomicCmpSwap:
		return choose(old, dag.SetEQ, data, p.operand(n, 3), old)
	case dag.AtomicNand:
		return p.Op(dag.Xor, t, p.Op(dag.And, t, old, data), p.Int(t, -1))
	case dag.AtomicUIncWrap:
		return choose(old, dag.SetUGE, data, p.Int(t, 0), p.Op(dag.Add, t, old, p.Int(t, 1)))
	case dag.AtomicUDecWrap: // zero wraps to the largest value, so one compare covers it
		less := p.Op(dag.Add, t, old, p.Int(t, -1))
		return choose(less, dag.SetUGE, data, data, less)
	case dag.AtomicUSubCond:
		return choose(old, dag.SetUGE, data, p.Op(dag.Sub, t, old, data), old)
	}
	return data
}
