package kernel

import (
	"math/bits"

	"github.com/gcn-isel/gcn-isel/dag"
	"github.com/gcn-isel/gcn-isel/target/gcn/internal/rewrite"
)

// writer copies the needed nodes into the result, block by block, with their chains and copies.
type writer struct {
	*Builder
	out   dag.Builder
	block blockID

	reads     []dag.Value // the chains of the loads since the latest effect, which do not wait for each other
	unordered []dag.Value // chains that only the block's end waits for
	operands  []dag.Value // a stack
	returned  []dag.Value // the words that the latest call gave
	passed    []passedValue
}

// passedValue is a floating value that is copied to a register of its own for a phi.
type passedValue struct {
	copied   dag.NodeID
	reg, phi dag.Reg
}

func (w *writer) write(b *Builder) (*dag.Function, error) {
	w.Builder, w.passed = b, w.passed[:0]
	defer func() { w.Builder, w.out.Function = nil, nil }()
	var count dag.BlockID
	for id := range b.reached {
		b.blocks[id].number = count
		count++
	}
	const nodesPerBlock = 8 // about how many chains, copies and branches a block adds
	f := b.g
	f.Graph, f.Blocks = dag.Graph{}, make([]dag.Block, 0, count)
	f.Grow(b.g.Len() + nodesPerBlock*int(count))
	w.out.Start(&f)
	for id := range b.reached {
		w.assignRegisters(id)
	}
	phis := w.newPhis(count)
	for id := range b.reached {
		w.writeBlock(id, phis)
	}
	for i := range f.Blocks {
		f.Blocks[i].Phis = phis[i]
	}
	if err := w.out.Finish(); err != nil {
		return nil, err
	}
	// A constant for a divergent phi is best made in vector registers at once.
	for _, p := range w.passed {
		if f.Regs[p.phi].Divergent {
			f.Regs[p.reg].Divergent = true
			f.Node(p.copied).Flags |= dag.Divergent
		}
	}
	return &f, nil
}

// assignRegisters gives a register to each value that a block gets from another, or passes to one.
func (w *writer) assignRegisters(at blockID) {
	for _, param := range w.blocks[at].params {
		if w.isLive(param) {
			w.needRegister(param, at)
		}
	}
	for id := w.blocks[at].first; id != dag.NoNode; id = w.nodes[id].next {
		if info := &w.nodes[id]; info.uses > 0 && info.marks&floating == 0 {
			w.readIn(at, w.g.Operands(w.g.Node(id))...)
		}
	}
	end := w.endOf(at)
	switch end.kind {
	case returns:
		w.readIn(at, end.edges[0].args...)
	case branches:
		w.readIn(at, end.condition)
	}
	for _, e := range end.successors() {
		for i, param := range w.blocks[e.to].params {
			switch {
			case !w.isLive(param):
			case w.isMarked(e.args[i], floating):
				w.readIn(at, e.args[i])
			default:
				w.needRegister(e.args[i], at)
			}
		}
	}
}

func (w *writer) readIn(reader blockID, values ...dag.Value) {
	for _, v := range values {
		switch n, info := w.g.Def(v), w.info(v); {
		case n.Op.IsLeaf():
		case info.marks&floating != 0:
			w.readIn(reader, w.g.Operands(n)...)
		case info.block != reader:
			w.needRegister(v, reader)
		}
	}
}

// needRegister returns the register from which a block reads a value. Outside the value's loop that is
// one of its own, so that if lanes leave the loop apart, only that one diverges.
func (w *writer) needRegister(v dag.Value, reader blockID) dag.Reg {
	reg := &w.info(v).reg
	if w.leavesLoop(v, reader) {
		reg = &w.info(v).outerReg
	}
	if *reg == dag.NoReg {
		*reg = w.out.NewReg(w.g.Type(v), false)
	}
	return *reg
}

// newPhis returns, by block of the result, a phi without inputs for each needed parameter.
func (w *writer) newPhis(blocks dag.BlockID) [][]dag.Phi {
	phis := make([][]dag.Phi, blocks)
	for id := range w.reached {
		for _, param := range w.blocks[id].params {
			if number := w.blocks[id].number; w.isLive(param) {
				phis[number] = append(phis[number],
					dag.Phi{Result: w.info(param).reg, Inputs: make([]dag.PhiInput, 0, 2)})
			}
		}
	}
	return phis
}

func (w *writer) writeBlock(at blockID, phis [][]dag.Phi) {
	w.block = at
	w.out.NewBlock()
	w.out.Entry()
	for _, param := range w.blocks[at].params {
		if reg := w.info(param).outerReg; reg != dag.NoReg {
			w.copyTo(reg, w.local(param))
		}
	}
	for id := w.blocks[at].first; id != dag.NoNode; id = w.nodes[id].next {
		info := &w.nodes[id]
		if info.uses == 0 || info.marks&floating != 0 {
			continue
		}
		info.emitted, info.emittedIn = w.writeNode(id.Value(0)), at
		for _, reg := range [...]dag.Reg{info.reg, info.outerReg} {
			if reg != dag.NoReg {
				w.copyTo(reg, info.emitted)
			}
		}
	}
	end := w.endOf(at)
	for _, e := range end.successors() {
		w.passArguments(e, phis[w.blocks[e.to].number])
	}
	w.writeEnding(end)
}

func (w *writer) passArguments(e edge, phis []dag.Phi) {
	for i, param := range w.blocks[e.to].params {
		if !w.isLive(param) {
			continue
		}
		in := dag.PhiInput{From: w.blocks[w.block].number}
		if arg := e.args[i]; w.isMarked(arg, floating) {
			in.Reg = w.passFloating(arg, phis[0].Result)
		} else {
			in.Reg = w.needRegister(arg, w.block)
		}
		phis[0].Inputs, phis = append(phis[0].Inputs, in), phis[1:]
	}
}

// passFloating returns a register that has a floating value for a phi.
func (w *writer) passFloating(v dag.Value, phi dag.Reg) dag.Reg {
	reg := w.out.NewReg(w.g.Type(v), false)
	w.passed = append(w.passed, passedValue{w.copyTo(reg, w.local(v)), reg, phi})
	return reg
}

func (w *writer) copyTo(reg dag.Reg, v dag.Value) dag.NodeID {
	chain := w.out.Write(w.out.Entry(), reg, v)
	w.unordered = append(w.unordered, chain)
	return chain.Node()
}

// local returns v as a value of the block being written.
func (w *writer) local(v dag.Value) dag.Value {
	info := w.info(v)
	switch {
	case info.emittedIn == w.block:
		return info.emitted
	case info.marks&floating != 0:
		info.emitted = w.writeNode(v)
	default:
		info.emitted = w.out.Read(w.needRegister(v, w.block))
		// Address modes depend on what is known of a value, which a register would hide.
		if width := max(bits.Len64(w.greatest(v)), 1); w.g.Type(v) == dag.I32 && width < wordBits {
			valueType := w.out.Leaf(dag.ValueType, dag.Chain, dag.ValueTypeBits(dag.Int(width), width))
			info.emitted = w.out.Op(dag.AssertZext, dag.I32, info.emitted, valueType)
		}
	}
	info.emittedIn = w.block
	return info.emitted
}

// writeNode adds one of the builder's nodes to the block.
func (w *writer) writeNode(v dag.Value) dag.Value {
	n := *w.g.Def(v)
	switch {
	case n.Op.IsLeaf():
		return w.out.Leaf(n.Op, n.Types[0], n.Bits())
	case n.Op == opRegister:
		return w.out.Read(dag.Reg(n.Detail()))
	case n.Op == opResult:
		return w.returned[n.Detail()]
	case n.Op == dag.Bitcast && w.g.Type(w.g.Operand(&n, 0)) == n.Types[0]:
		return w.local(w.g.Operand(&n, 0))
	}
	base := len(w.operands)
	defer func() { w.operands = w.operands[:base] }()
	w.operands = append(w.operands, dag.NoValue) // the place of a chain
	for _, operand := range w.g.Operands(&n) {
		operand = w.local(operand)
		w.operands = append(w.operands, operand)
	}
	switch {
	case n.Op == opCall:
		return w.writeCall(w.operands[base+1], w.operands[base+2:], int(n.Detail()))
	case n.Flags&dag.HasMemory == 0 && !w.isMarked(v, effect):
		return w.out.Add(n, n.Detail(), w.operands[base+1:]...).Value(0)
	case n.Op == dag.Load || n.Op == dag.Store:
		w.operands = append(w.operands, w.out.Leaf(dag.Undef, w.out.Type(w.operands[len(w.operands)-1]), 0))
	}
	return w.writeChained(n, w.isMarked(v, effect), w.operands[base:])
}

// writeChained adds a node whose first operand is still to be given a chain.
func (w *writer) writeChained(n dag.Node, isEffect bool, operands []dag.Value) dag.Value {
	chainAt := 0
	if n.Types[0] != dag.Chain {
		n.Types[1], chainAt = dag.Chain, 1
	}
	isInvariant := !isEffect && w.g.MemOperand(&n).Flags&dag.Invariant != 0
	switch {
	case isEffect:
		operands[0] = w.afterReads()
	case isInvariant:
		operands[0] = w.out.Entry()
	default:
		operands[0] = w.out.LastEffect()
	}
	id := w.out.Add(n, n.Detail(), operands...)
	if isEffect {
		w.out.Chain = id.Value(chainAt)
	} else if !isInvariant {
		w.reads = append(w.reads, id.Value(chainAt))
	}
	return id.Value(0)
}

// afterReads returns a chain that follows the latest effect and every load since.
func (w *writer) afterReads() dag.Value {
	for rest := w.reads; len(rest) > 0; {
		count := min(len(rest), dag.MaxOperands-1)
		w.out.Effect(dag.TokenFactor, dag.NoType, rest[:count]...)
		rest = rest[count:]
	}
	w.reads = w.reads[:0]
	return w.out.LastEffect()
}

// settle makes the next effect follow all of the block so far.
func (w *writer) settle() {
	w.reads, w.unordered = append(w.reads, w.unordered...), w.unordered[:0]
	w.afterReads()
}

func (w *writer) label(e edge) dag.Value {
	return w.out.Leaf(dag.BasicBlock, dag.Chain, int64(w.blocks[e.to].number))
}

func (w *writer) writeEnding(end *ending) {
	first, second := end.edges[0], end.edges[1]
	switch end.kind {
	case jumps:
		w.settle()
		w.out.Effect(dag.Br, dag.NoType, w.label(first))
		w.out.Block().Successors = []dag.Edge{{To: w.blocks[first.to].number, Probability: rewrite.Always}}
	case branches:
		condition, odds := w.local(end.condition), w.oddsOf(first.to, second.to)
		w.settle()
		w.out.Effect(dag.BrCond, dag.NoType, condition, w.label(first))
		w.out.Effect(dag.Br, dag.NoType, w.label(second))
		w.out.Block().Successors = []dag.Edge{
			{To: w.blocks[first.to].number, Probability: odds},
			{To: w.blocks[second.to].number, Probability: rewrite.Always - odds},
		}
	case returns:
		w.writeReturn(first.args)
	default:
		w.writeReturn(nil)
	}
}

// oddsOf returns the probability that a branch goes to first. A loop mostly goes on.
func (w *writer) oddsOf(first, second blockID) uint32 {
	loop := w.graph.Loop(w.block)
	switch {
	case loop < 0 || w.graph.InLoop(first, loop) == w.graph.InLoop(second, loop):
		return rewrite.EvenOdds
	case w.graph.InLoop(first, loop):
		return rewrite.RoundAgain
	}
	return rewrite.Always - rewrite.RoundAgain
}
