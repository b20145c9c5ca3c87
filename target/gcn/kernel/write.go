package kernel

import (
	"math/bits"
	"slices"

	"github.com/gcn-isel/gcn-isel/dag"
	"github.com/gcn-isel/gcn-isel/internal/reuse"
	"github.com/gcn-isel/gcn-isel/target/gcn/internal/rewrite"
)

// writer copies the needed nodes into the result, block by block, with their chains and copies.
type writer struct {
	*Builder
	out   dag.Builder
	block blockID

	room  room
	edges []dag.Edge // of the result
	phis  []dag.Phi  // likewise

	reads     []dag.Value // the chains of the loads since the latest effect, which do not wait for each other
	unordered []dag.Value // chains that only the block's end waits for
	operands  []dag.Value // a stack
	returned  []dag.Value // the words that the latest call gave
	passed    []passedValue
	physicals []dag.Reg // those that have been named
}

// passedValue is a floating value that is copied to a register of its own for a phi.
type passedValue struct {
	copied   dag.NodeID
	reg, phi dag.Reg
}

// room is how much the result has of what is cut from one slice.
type room struct{ blocks, edges, phis, phiInputs, nodes int }

func (w *writer) write(b *Builder) (*dag.Function, error) {
	w.Builder, w.passed, w.physicals, w.room = b, w.passed[:0], w.physicals[:0], room{}
	defer func() { w.Builder, w.out.Function, w.edges, w.phis = nil, nil, nil, nil }()
	f := b.g
	f.Graph, f.Memory = dag.Graph{}, slices.Clone(f.Memory)
	w.out.Start(&f)
	for id := range b.reached {
		w.planBlock(id)
	}
	f.Grow(w.room.nodes)
	f.Blocks, w.edges = make([]dag.Block, 0, w.room.blocks), make([]dag.Edge, 0, w.room.edges)
	w.makePhis()
	for id := range b.reached {
		w.writeBlock(id)
	}
	b.g.Regs, f.Regs = f.Regs, slices.Clone(f.Regs)
	f.Assumptions = b.g.Assumptions // writing a call adds some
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

// About how many nodes of the result each thing takes, with its leaves.
const (
	nodesPerBlock = 3
	nodesPerEdge  = 2
	nodesPerCopy  = 2
	nodesPerRead  = 4
)

// planBlock numbers a block, and gives a register to each value that it gets from another or passes to one.
func (w *writer) planBlock(at blockID) {
	w.blocks[at].number = dag.BlockID(w.room.blocks)
	w.room.blocks++
	for _, param := range w.paramsOf(at) {
		if w.isLive(param) {
			w.needRegister(param, at)
			w.room.phis++
		}
	}
	for id := w.blocks[at].first; id != dag.NoNode; id = w.nodes[id].next {
		if info := &w.nodes[id]; info.uses > 0 && info.marks&floating == 0 {
			w.readIn(at, w.g.Operands(w.g.Node(id))...)
			w.room.nodes++
		}
	}
	end := w.endOf(at)
	switch end.kind {
	case returns:
		w.readIn(at, w.argsOf(&end.edges[0])...)
	case branches:
		w.readIn(at, end.condition)
	}
	w.room.nodes += nodesPerBlock
	for i := range end.successors() {
		w.planEdge(at, &end.edges[i])
	}
}

func (w *writer) planEdge(from blockID, e *edge) {
	w.blocks[e.to].arrivals++
	w.room.edges++
	w.room.nodes += nodesPerEdge
	args := w.argsOf(e)
	for i, param := range w.paramsOf(e.to) {
		if !w.isLive(param) {
			continue
		}
		if w.room.phiInputs++; w.isMarked(args[i], floating) {
			w.readIn(from, args[i])
			w.room.nodes += nodesPerCopy
		} else {
			w.needRegister(args[i], from)
		}
	}
}

func (w *writer) readIn(reader blockID, values ...dag.Value) {
	for _, v := range values {
		n, info := w.g.Def(v), w.info(v)
		if info.plannedIn == reader || info.marks&floating == 0 && info.block == reader {
			continue
		}
		info.plannedIn = reader
		switch {
		case n.Op.IsLeaf():
			w.room.nodes++
		case info.marks&floating != 0:
			w.readIn(reader, w.g.Operands(n)...)
			w.room.nodes += nodesPerCopy
		default:
			w.needRegister(v, reader)
			w.room.nodes += nodesPerRead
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
		*reg = w.newRegister(v)
		w.room.nodes += nodesPerCopy
	}
	return *reg
}

func (w *writer) newRegister(v dag.Value) dag.Reg {
	w.out.Regs = reuse.WithRoom(w.out.Regs, 1)
	return w.out.NewReg(w.g.Type(v), false)
}

// makePhis makes a phi without inputs for each needed parameter.
func (w *writer) makePhis() {
	w.phis = make([]dag.Phi, 0, w.room.phis)
	inputs := make([]dag.PhiInput, w.room.phiInputs)
	for id := range w.reached {
		bl := &w.blocks[id]
		bl.firstPhi = int32(len(w.phis))
		for _, param := range w.paramsOf(id) {
			if w.isLive(param) {
				w.phis = append(w.phis, dag.Phi{Result: w.info(param).reg, Inputs: inputs[:0:bl.arrivals]})
				inputs = inputs[bl.arrivals:]
			}
		}
		bl.endPhi = int32(len(w.phis))
	}
}

func (w *writer) phisOf(id blockID) []dag.Phi {
	return slices.Clip(w.phis[w.blocks[id].firstPhi:w.blocks[id].endPhi])
}

func (w *writer) writeBlock(at blockID) {
	w.block = at
	w.out.NewBlock()
	w.out.Block().Phis = w.phisOf(at)
	w.out.Entry()
	for _, param := range w.paramsOf(at) {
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
	for i := range end.successors() {
		w.passArguments(&end.edges[i])
	}
	w.writeEnding(end)
}

func (w *writer) passArguments(e *edge) {
	phis := w.phisOf(e.to)
	for i, param := range w.paramsOf(e.to) {
		if !w.isLive(param) {
			continue
		}
		in := dag.PhiInput{From: w.blocks[w.block].number}
		if arg := w.argsOf(e)[i]; w.isMarked(arg, floating) {
			in.Reg = w.passFloating(arg, phis[0].Result)
		} else {
			in.Reg = w.needRegister(arg, w.block)
		}
		phis[0].Inputs, phis = append(phis[0].Inputs, in), phis[1:]
	}
}

// passFloating returns a register that has a floating value for a phi.
func (w *writer) passFloating(v dag.Value, phi dag.Reg) dag.Reg {
	reg := w.newRegister(v)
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
		if w.g.Type(v) == dag.I32 {
			info.emitted = w.withWidth(info.emitted, max(bits.Len64(w.greatest(v)), 1))
		}
	}
	info.emittedIn = w.block
	return info.emitted
}

// withWidth returns an i32 of the result, marked as having no more than some bits.
func (w *writer) withWidth(v dag.Value, width int) dag.Value {
	if width >= wordBits {
		return v
	}
	valueType := w.out.Leaf(dag.ValueType, dag.Chain, dag.ValueTypeBits(dag.Int(width), width))
	return w.out.Op(dag.AssertZext, dag.I32, v, valueType)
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
	w.operands = append(w.operands, dag.NoValue) // the place of a chain
	for _, operand := range w.g.Operands(&n) {
		operand = w.local(operand)
		w.operands = append(w.operands, operand)
	}
	if n.Op == dag.Load || n.Op == dag.Store {
		w.operands = append(w.operands, w.out.Leaf(dag.Undef, w.out.Type(w.operands[len(w.operands)-1]), 0))
	}
	operands := w.operands[base:]
	w.operands = w.operands[:base]
	switch {
	case n.Op == opCall:
		return w.writeCall(operands[1], operands[2:], int(n.Detail()))
	case n.Flags&dag.HasMemory == 0 && !w.isMarked(v, effect):
		return w.out.Add(n, n.Detail(), operands[1:]...).Value(0)
	}
	return w.writeChained(n, w.isMarked(v, effect), operands)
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
		w.addSuccessor(first, rewrite.Always)
	case branches:
		condition, odds := w.local(end.condition), w.oddsOf(first.to, second.to)
		w.settle()
		w.out.Effect(dag.BrCond, dag.NoType, condition, w.label(first))
		w.out.Effect(dag.Br, dag.NoType, w.label(second))
		w.addSuccessor(first, odds)
		w.addSuccessor(second, rewrite.Always-odds)
	case returns:
		w.writeReturn(w.argsOf(&first))
	default:
		w.writeReturn(nil)
	}
}

func (w *writer) addSuccessor(e edge, probability uint32) {
	w.edges = append(w.edges, dag.Edge{To: w.blocks[e.to].number, Probability: probability})
	successors := &w.out.Block().Successors
	*successors = slices.Clip(w.edges[len(w.edges)-len(*successors)-1:])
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
