package kernel

import (
	"math/bits"

	"github.com/gcn-isel/gcn-isel/dag"
)

// Finish ends the function and returns it, ready for the selector, or the first [*Error].
// A device function returns the results; a kernel has none.
func (b *Builder) Finish(results ...Value) (*dag.Function, error) {
	var words []dag.Value
	if b.usable(results...) && b.require(b.scope == 0, "an if or a loop is still being built", results...) &&
		b.require(len(results) == 0 || !b.isKernel(), "a kernel has no results; store them", results...) {
		words = b.resultWords(results)
	}
	if b.err != nil {
		return nil, b.err
	}
	defer b.release()
	b.spreadDivergence()
	b.markFloating()
	b.markLive(words)
	b.specialize()
	blocks := b.numberBlocks()
	b.markExports(words)

	out := b.g
	out.Portable = true
	out.Graph, out.Blocks = dag.Graph{}, make([]dag.Block, blocks)
	out.Grow(b.g.Len() + nodesPerBlock*int(blocks))
	w := writer{Builder: b, out: &out, results: words, maskType: dag.Int(b.selector.WaveSize())}
	w.assignRegisters()
	for id := range blockID(len(b.blocks)) {
		if b.blocks[id].number != dropped {
			w.writeBlock(id)
		}
	}
	if err := (&dag.Builder{Function: &out}).Finish(); err != nil {
		return nil, err
	}
	return &out, nil
}

// nodesPerBlock is about how many chains, copies and branches a block adds.
const nodesPerBlock = 12

func (b *Builder) resultWords(results []Value) (words []dag.Value) {
	for _, v := range results {
		whole, ok := wordsOf(v.Type())
		if !ok || len(words)+whole.Lanes() > argumentRegisters {
			b.fail(results, "a device function returns whole 32-bit words, at most %d in all", argumentRegisters)
			break
		}
		v = b.value(b.convert(dag.Bitcast, whole, v.v))
		for i := range whole.Lanes() {
			b.vectorRegister(len(words))
			if words = append(words, v.v); whole.IsVector() {
				words[len(words)-1] = b.Extract(v, b.I32(int64(i))).v
			}
		}
	}
	return words
}

// writer copies the needed nodes into the result, block by block, with their chains and copies.
type writer struct {
	*Builder
	out      *dag.Function
	results  []dag.Value
	maskType dag.Type

	block   blockID
	entry   dag.Value
	ordered dag.Value // the chain of the latest effect
}

// chains holds the writer's lists, each empty between blocks.
type chains struct {
	reads     []dag.Value // of the loads since the latest effect, which do not wait for each other
	unordered []dag.Value // that only the block's end waits for
	operands  []dag.Value // a stack
}

func (w *writer) regFor(v dag.Value) dag.Reg {
	return newReg(w.out, dag.VirtualReg{Type: w.g.Type(v), Divergent: w.isDivergent(v)})
}

func (w *writer) assignRegisters() {
	for id := range dag.NodeID(w.g.Len()) {
		if info := &w.nodes[id]; info.marks&exported != 0 || info.uses > 0 && w.g.Node(id).Op == opPhi {
			info.reg = w.regFor(id.Value(0))
		}
	}
	for i := range w.phis {
		// An input's register is as divergent as the phi. Out of a divergent loop, that is what
		// keeps for each lane the uniform value of the round in which it left.
		for p, side := &w.phis[i], 0; side < len(p.inputs) && w.isLive(p.node) && p.inputs[side] != dag.NoValue; side++ {
			p.regs[side] = w.regFor(p.node)
		}
	}
}

func (w *writer) writeBlock(id blockID) {
	out := &w.out.Blocks[w.blocks[id].number]
	out.Number, out.First = uint32(w.blocks[id].number), dag.NodeID(w.out.Len())
	w.block, w.entry = id, w.node(dag.EntryToken, dag.NoType, 0)
	w.ordered = w.entry
	w.writeStart()
	end := dag.NodeID(w.g.Len())
	if id < w.currentBlock() {
		end = w.blocks[id+1].first
	}
	for node := w.blocks[id].first; node < end; node++ {
		info, v := &w.nodes[node], node.Value(0)
		if info.uses == 0 || info.marks&floating != 0 || w.g.Node(node).Op == opPhi {
			continue
		}
		if info.emitted, info.emittedIn = w.write(v), id+1; info.marks&exported != 0 {
			w.copyTo(info.reg, info.emitted)
		}
	}
	w.writeEnd()
	out.End = dag.NodeID(w.out.Len())
}

// local returns v as a value of the block being written.
func (w *writer) local(v dag.Value) dag.Value {
	info := w.info(v)
	switch {
	case info.emittedIn == w.block+1:
		return info.emitted
	case info.marks&floating != 0:
		info.emitted = w.write(v)
	default:
		info.emitted = w.copyFrom(info.reg)
		// Address modes depend on what is known of a value, which a register would hide.
		if width := max(bits.Len64(w.greatest(v)), 1); w.g.Type(v) == dag.I32 && width < 32 {
			valueType := w.out.AddLeaf(dag.ValueType, dag.Chain, dag.ValueTypeBits(dag.Int(width), width))
			info.emitted = w.node(dag.AssertZext, dag.I32, w.g.Def(v).Flags&dag.Divergent, info.emitted, valueType)
		}
	}
	info.emittedIn = w.block + 1
	return info.emitted
}

// write adds one of the builder's nodes to the block.
func (w *writer) write(v dag.Value) dag.Value {
	n := *w.g.Def(v)
	switch {
	case n.Op.IsLeaf():
		return w.out.AddLeaf(n.Op, n.Types[0], n.Bits())
	case n.Op == opRegister:
		return w.copyFrom(dag.Reg(n.Detail()))
	case n.Op == dag.Bitcast && w.g.Type(w.g.Operand(&n, 0)) == n.Types[0]:
		return w.local(w.g.Operand(&n, 0))
	}
	base := len(w.operands)
	defer func() { w.operands = w.operands[:base] }()
	w.operands = append(w.operands, w.entry) // the place of a chain
	for _, operand := range w.g.Operands(&n) {
		operand = w.local(operand)
		w.operands = append(w.operands, operand)
	}
	isEffect := w.info(v).marks&effect != 0
	if !isEffect && n.Op != dag.Load {
		return w.out.AddNode(n, 0, w.operands[base+1:]...).Value(0)
	}
	if n.Op == dag.Load || n.Op == dag.Store {
		w.operands = append(w.operands, w.out.AddLeaf(dag.Undef, w.out.Type(w.operands[len(w.operands)-1]), 0))
	}
	chainAt := 0
	if n.Types[0] != dag.Chain {
		n.Types[1], chainAt = dag.Chain, 1
	}
	isInvariant := !isEffect && w.g.MemOperand(&n).Flags&dag.Invariant != 0
	if isEffect {
		chain := w.after()
		w.operands[base] = chain
	} else if !isInvariant {
		w.operands[base] = w.ordered
	}
	id := w.out.AddNode(n, n.Detail(), w.operands[base:]...)
	if isEffect {
		w.ordered = id.Value(chainAt)
	} else if !isInvariant {
		w.reads = append(w.reads, id.Value(chainAt))
	}
	return id.Value(0)
}

// after returns a chain that follows the latest effect and every load since.
func (w *writer) after() dag.Value {
	for rest := w.reads; len(rest) > 0; {
		count, base := min(len(rest), dag.MaxOperands-1), len(w.operands)
		w.operands = append(append(w.operands, w.ordered), rest[:count]...)
		w.ordered, w.operands, rest = w.node(dag.TokenFactor, dag.NoType, 0, w.operands[base:]...), w.operands[:base], rest[count:]
	}
	w.reads = w.reads[:0]
	return w.ordered
}

// node adds a node that gives a value of type t, or if that is NoType a chain.
func (w *writer) node(op dag.Op, t dag.Type, flags dag.Flags, operands ...dag.Value) dag.Value {
	return w.out.AddNode(dag.Node{Op: op, Flags: flags, Types: [dag.MaxResults]dag.Type{max(t, dag.Chain)}}, 0, operands...).Value(0)
}

func (w *writer) register(r dag.Reg) (leaf dag.Value, flags dag.Flags) {
	reg := &w.out.Regs[r]
	if reg.Divergent {
		flags = dag.Divergent
	}
	return w.out.AddLeaf(dag.Register, reg.Type, int64(r)), flags
}

func (w *writer) copyFrom(r dag.Reg) dag.Value {
	leaf, flags := w.register(r)
	n := dag.Node{Op: dag.CopyFromReg, Flags: flags, Types: [dag.MaxResults]dag.Type{w.out.Regs[r].Type, dag.Chain}}
	return w.out.AddNode(n, 0, w.entry, leaf).Value(0)
}

func (w *writer) copyTo(r dag.Reg, v dag.Value) {
	leaf, flags := w.register(r)
	w.unordered = append(w.unordered, w.node(dag.CopyToReg, dag.NoType, flags, w.entry, leaf, v))
}
