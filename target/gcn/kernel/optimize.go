package kernel

import (
	"slices"
	"strings"

	"github.com/gcn-isel/gcn-isel/dag"
	"github.com/gcn-isel/gcn-isel/internal/flow"
)

// This file goes over the finished flow graph once, each block after those that dominate it, and makes
// every node again with what is then known. Equal nodes are shared along dominators, nodes leave the
// loops that do not change them, blocks that follow each other merge, and short arms become selects.

func (b *Builder) optimize() {
	b.resolveVariables()
	b.dropNeedlessParams()
	b.shared.reset(b.shared.used)
	b.isFinishing = true
	for _, id := range b.graph.Order() {
		if b.err != nil {
			return
		}
		first := b.blocks[id].first
		b.blocks[id].first, b.current = dag.NoNode, id
		if b.startBlock(id) {
			b.remakeNodes(first)
			b.remakeEnding(&b.blocks[id].end)
		}
	}
}

// startBlock settles a block's parameters and its home, and reports whether control can reach it.
func (b *Builder) startBlock(id blockID) bool {
	bl, sources := &b.blocks[id], b.worklist[:0]
	for _, from := range b.graph.Predecessors(id) {
		if b.graph.Position(from) < b.graph.Position(id) && b.liveEdge(from, id) != nil {
			sources = append(sources, from)
		}
	}
	b.worklist, bl.isReached = sources, id == entry || len(sources) > 0
	if !bl.isReached {
		return false
	}
	switch {
	case b.isHeader(id):
	case len(sources) == 1 && b.blocks[sources[0]].end.kind == jumps:
		b.dropNeedlessParamsOf(id)
		b.merge(id, b.blocks[sources[0]].home)
		return true
	case len(sources) == 2 && b.selectInstead(id, sources[0], sources[1]):
		return true
	default:
		b.dropNeedlessParamsOf(id)
	}
	b.epoch++
	b.describeParams(id, sources)
	return true
}

func (b *Builder) merge(id, home blockID) { b.blocks[id].home, b.blocks[home].tail = home, id }

// describeParams gives a block's parameters what is known of the values that come from before it.
func (b *Builder) describeParams(id blockID, sources []blockID) {
	for i, param := range b.paramsOf(id) {
		if b.info(param).replacement != dag.NoValue {
			continue
		}
		var greatest uint64
		for _, from := range sources {
			arg := b.argsOf(b.blocks[from].end.edgeTo(id))[i]
			b.info(param).marks |= b.info(arg).marks & perLane
			greatest = max(greatest, b.greatest(arg))
		}
		if !b.isHeader(id) {
			b.limit(param, greatest)
		}
	}
}

// operand returns what stands for a value that the current block uses.
func (b *Builder) operand(v dag.Value) dag.Value {
	if b.isFree {
		b.checkUse(v, b.current)
	}
	return b.resolve(v)
}

func (b *Builder) checkUse(v dag.Value, user blockID) {
	if from := b.info(v).madeIn; !b.graph.Dominates(from, user) {
		b.fail(nil, "%s uses a value of %s, but can be reached without that; pass the value as a block parameter, "+
			"or in a variable", b.blockName(user), b.blockName(from))
	}
}

func (b *Builder) remakeNodes(first dag.NodeID) {
	for next := first; next != dag.NoNode && b.err == nil; {
		id := next
		next = b.nodes[id].next
		if b.g.Node(id).Op == opVariable {
			continue
		}
		if remade := b.remake(id.Value(0)); remade != id.Value(0) {
			b.nodes[id].replacement = remade
		}
	}
}

// remake returns a node's value in the optimized graph.
func (b *Builder) remake(v dag.Value) dag.Value {
	n, marks := *b.g.Def(v), b.info(v).marks
	var room [8]dag.Value
	in, changed := room[:0], n.Op == opIndex
	for _, operand := range b.g.Operands(&n) {
		in = append(in, b.operand(operand))
		changed = changed || in[len(in)-1] != operand
	}
	if changed && n.Op >= dag.FirstTargetOp && n.Op < opResult && strings.HasPrefix(b.g.OpName(n.Op), "llvm.") {
		b.makeImmediates(in)
	}
	switch isUnique := marks&effect != 0 || n.Op == opResult; {
	case isUnique && changed:
		return b.add(n, n.Detail(), marks, in...)
	case isUnique:
		b.place(v, in)
		return v
	case changed:
		return b.simplifyAgain(v, in)
	}
	slot := b.shared.find(&b.g, &n, int64(n.Detail()), in)
	if slot.isEmpty() || !b.isAvailable(slot.value()) {
		b.place(v, in)
		slot.set(v)
	}
	return slot.value()
}

// simplifyAgain makes a node with no side effect from new operands.
func (b *Builder) simplifyAgain(v dag.Value, in []dag.Value) dag.Value {
	n, info := *b.g.Def(v), *b.info(v)
	switch t := n.Types[0]; {
	case n.Op == opIndex:
		return b.index(in[0], in[1], int64(n.Detail()))
	case isIntegerOp(n.Op) && len(in) == 2:
		return b.arithmetic(n.Op, n.Flags, in[0], in[1])
	case isFloatOp(n.Op):
		return b.floatArithmetic(n.Op, n.Flags, in)
	case isConversion(n.Op):
		return b.convert(n.Op, t, in[0])
	case n.Op == dag.SetCC:
		return b.compare(b.g.Def(in[2]).Op, in[0], in[1])
	case n.Op == dag.Select:
		return b.choose(in[0], in[1], in[2])
	case n.Op == dag.ExtractElement:
		return b.extract(in[0], in[1])
	}
	remade := b.share(n, n.Detail(), info.marks, in...)
	b.info(remade).bound = max(b.info(remade).bound, info.bound)
	return remade
}

func (b *Builder) remakeEnding(end *ending) {
	for slot := range end.edges {
		if slot < len(end.successors()) || slot == 0 && end.kind == returns {
			args := b.argsOf(&end.edges[slot])
			for i, v := range args {
				args[i] = b.operand(v)
			}
		}
	}
	if end.kind != branches {
		return
	}
	end.condition = b.operand(end.condition)
	// In a loop with several entries, a block that seems cut off may yet be reached from a later one.
	if holds, isConstant := b.intOf(end.condition); isConstant && !b.graph.Irreducible() {
		if end.kind = jumps; holds == 0 {
			end.edges[0], end.edges[1] = end.edges[1], end.edges[0]
		}
		b.controls[end.control].isPinned = true
	}
}

// outsideLoops returns the block before the outermost loop around at that computes none of the operands.
func (b *Builder) outsideLoops(at blockID, operands []dag.Value) blockID {
	const mostLoops = 16 // which keeps the time linear
	for range mostLoops {
		loop := b.graph.Loop(at)
		if loop == flow.None {
			break
		}
		before := b.blocks[b.graph.Dominator(loop)].home
		isLater := func(v dag.Value) bool { return !b.graph.Dominates(b.info(v).block, before) }
		if b.graph.Loop(before) != b.graph.OuterLoop(loop) || slices.ContainsFunc(operands, isLater) {
			break
		}
		at = before
	}
	return at
}

// mostSpeculated is how many short instructions may run in every lane to save a branch.
const mostSpeculated = 6

// selectInstead merges a join into the block that branches to it, if the arms between are short and
// have no side effects. They then always run, and selects give the join's parameters.
func (b *Builder) selectInstead(join, first, second blockID) bool {
	firstFork, firstCost := b.forkOf(first)
	secondFork, secondCost := b.forkOf(second)
	if firstFork != secondFork || firstFork == flow.None {
		return false
	}
	end, head := &b.blocks[firstFork].end, b.blocks[firstFork].home
	afterFork := b.blocks[first].home
	if first == firstFork {
		afterFork = join
	}
	if end.edges[0].to != afterFork {
		first, second = second, first
	}
	then, otherwise := b.argsOf(b.blocks[first].end.edgeTo(join)), b.argsOf(b.blocks[second].end.edgeTo(join))
	cost := firstCost + secondCost
	for i := 0; i < len(then) && firstCost+secondCost > 0; i++ {
		if then[i] != otherwise[i] {
			cost += (b.g.Type(then[i]).Bits() + wordBits - 1) / wordBits
		}
	}
	if cost > mostSpeculated {
		return false
	}
	for _, arm := range [...]blockID{first, second} {
		if arm != firstFork {
			b.moveNodes(b.blocks[arm].home, head)
		}
	}
	b.merge(join, head)
	b.epoch++
	for i, param := range b.paramsOf(join) {
		if b.info(param).replacement == dag.NoValue {
			chosen := b.choose(end.condition, then[i], otherwise[i])
			b.info(param).replacement = chosen
		}
	}
	return true
}

// forkOf returns the block whose branch leads through source, and the cost of the code between. It
// returns None if that code cannot always run.
func (b *Builder) forkOf(source blockID) (fork blockID, cost int) {
	if b.blocks[source].end.kind == branches {
		return source, 0
	}
	arm := b.blocks[source].home
	from := b.graph.Predecessors(arm)
	if len(from) != 1 || b.blocks[from[0]].end.kind != branches {
		return flow.None, 0
	}
	for id := b.blocks[arm].first; id != dag.NoNode; id = b.nodes[id].next {
		if cost++; cost > mostSpeculated || !b.isShort(id) {
			return flow.None, 0
		}
	}
	return from[0], cost
}

// isShort reports whether a node is about one fast instruction, which may run where it is not needed.
func (b *Builder) isShort(id dag.NodeID) bool {
	n := b.g.Node(id)
	switch n.Op {
	case dag.Add, dag.Sub, dag.Mul, dag.And, dag.Or, dag.Xor, dag.Shl, dag.Srl, dag.Sra,
		dag.SMin, dag.SMax, dag.UMin, dag.UMax, dag.SetCC, dag.Select,
		dag.FAdd, dag.FSub, dag.FMul, dag.FMA, dag.FNeg, dag.FAbs, dag.FMinNum, dag.FMaxNum,
		dag.ZeroExtend, dag.SignExtend, dag.Truncate, dag.Bitcast:
		return !n.Types[0].IsVector() && n.Types[0].Bits() <= wordBits
	}
	return false
}

func (b *Builder) moveNodes(from, to blockID) {
	for next := b.blocks[from].first; next != dag.NoNode; {
		id := next
		next, b.nodes[id].block = b.nodes[id].next, to
		b.appendNode(to, id)
	}
	b.blocks[from].first = dag.NoNode
}
