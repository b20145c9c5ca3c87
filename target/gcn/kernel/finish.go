package kernel

import (
	"slices"

	"github.com/gcn-isel/gcn-isel/dag"
	"github.com/gcn-isel/gcn-isel/internal/flow"
	"github.com/gcn-isel/gcn-isel/target/gcn/internal/chip"
)

// Finish ends the function and returns it, ready for the selector, or the first [*Error]. If control can
// reach this point, it returns as from [Builder.Return].
func (b *Builder) Finish(results ...Value) (*dag.Function, error) {
	if b.usable(results...) && b.require(b.control == 0, "an if or a loop is still being built", results...) {
		b.completeGraph(results)
	}
	if b.err == nil && (b.isFree || len(b.blocks) > 1) {
		b.optimize()
	}
	if b.err != nil {
		return nil, b.err
	}
	defer b.release()
	b.findReached()
	b.markFloating()
	b.markLive()
	if b.dropDeadControls() {
		b.findReached()
	}
	b.bypassEmptyBlocks()
	b.findReached()
	b.markStale()
	b.specialize()
	return b.writer.write(b)
}

// completeGraph ends the last block, and analyzes the blocks that control can reach.
func (b *Builder) completeGraph(results []Value) {
	b.findReached()
	if b.blocks[b.current].isReached && !b.endWithReturn(results) {
		return
	}
	b.graph.Reset(len(b.blocks))
	for id := range blockID(len(b.blocks)) {
		switch bl := &b.blocks[id]; {
		case !bl.isReached:
		case !bl.isEntered:
			b.fail(nil, "%s is jumped to, but was never entered", b.blockName(id))
		case bl.end.kind == notEnded:
			b.fail(nil, "%s was left without a jump, a branch or a return", b.blockName(id))
		default:
			for _, e := range bl.end.successors() {
				b.graph.AddEdge(id, e.to)
			}
		}
	}
	b.graph.Analyze()
}

// endOf returns the ending of a block, with those that were merged into it.
func (b *Builder) endOf(id blockID) *ending { return &b.blocks[b.blocks[id].tail].end }

// flood visits the blocks in the worklist, and each successor of one that arrive accepts.
func (b *Builder) flood(arrive func(*block) bool) {
	for len(b.worklist) > 0 {
		from := b.worklist[len(b.worklist)-1]
		b.worklist = b.worklist[:len(b.worklist)-1]
		for _, e := range b.endOf(from).successors() {
			if arrive(&b.blocks[e.to]) {
				b.worklist = append(b.worklist, e.to)
			}
		}
	}
}

// findReached marks the blocks that a path leads to. One that was merged into another has none.
func (b *Builder) findReached() {
	for i := range b.blocks {
		b.blocks[i].isReached = blockID(i) == entry
	}
	b.worklist = append(b.worklist[:0], entry)
	b.flood(func(bl *block) bool {
		isNew := !bl.isReached
		bl.isReached = true
		return isNew
	})
}

// reached yields the blocks that a path leads to, each after those that dominate it.
func (b *Builder) reached(yield func(blockID) bool) {
	for _, id := range b.graph.Order() {
		if b.blocks[id].isReached && !yield(id) {
			return
		}
	}
}

// markLive counts the uses of each node that an effect or a result needs, and finds the ifs and
// loops that those need in turn.
func (b *Builder) markLive() {
	b.pending = b.pending[:0]
	for at := range b.reached {
		if end := b.endOf(at); end.kind == branches {
			b.controls[end.control].condition = end.condition
		}
	}
	for at := range b.reached {
		b.useRootsOf(at)
	}
	for len(b.pending) > 0 {
		v := b.pending[len(b.pending)-1]
		b.pending = b.pending[:len(b.pending)-1]
		if n := b.g.Def(v); n.Op == opParam {
			b.useArguments(v)
		} else if !n.Op.IsLeaf() {
			b.use(b.g.Operands(n)...)
		}
		if info := b.info(v); info.marks&floating == 0 {
			b.needControl(b.blocks[info.block].control)
		}
	}
}

func (b *Builder) useRootsOf(at blockID) {
	for id := b.blocks[at].first; id != dag.NoNode; id = b.nodes[id].next {
		if b.nodes[id].marks&effect != 0 {
			b.use(id.Value(0))
		}
	}
	end := b.endOf(at)
	c := &b.controls[end.control]
	switch {
	case end.kind == returns:
		b.use(b.argsOf(&end.edges[0])...)
	case end.kind == branches && end.control == 0:
		b.use(end.condition)
	case c.isPinned || !b.blocks[c.join].isReached:
		b.needControl(end.control)
	}
}

func (b *Builder) useArguments(param dag.Value) {
	at, index := b.info(param).block, b.info(param).position
	b.needControl(b.blocks[at].joins)
	for _, from := range b.graph.Predecessors(at) {
		home := &b.blocks[b.blocks[from].home]
		if e := b.blocks[from].end.edgeTo(at); e != nil && home.isReached && home.tail == from {
			b.use(b.argsOf(e)[index])
		}
	}
}

func (b *Builder) use(values ...dag.Value) {
	for _, v := range values {
		if b.info(v).uses++; b.info(v).uses == 1 {
			b.pending = append(b.pending, v)
		}
	}
}

func (b *Builder) isLive(v dag.Value) bool { return b.info(v).uses > 0 }

func (b *Builder) needControl(id controlID) {
	for c := &b.controls[id]; !c.isLive; c = &b.controls[c.outer] {
		if c.isLive = true; c.condition != dag.NoValue {
			b.use(c.condition)
		}
	}
}

// dropDeadControls leads control past the ifs and loops that nothing needs, and reports whether there were any.
func (b *Builder) dropDeadControls() (dropped bool) {
	for at := range b.reached {
		if end := b.endOf(at); !b.controls[end.control].isLive {
			end.kind, end.edges[0].to, dropped = jumps, b.controls[end.control].join, true
		}
	}
	return dropped
}

// bypassEmptyBlocks leads each edge past a block that only jumps.
func (b *Builder) bypassEmptyBlocks() {
	order := b.graph.Order()
	for i := len(order) - 1; i >= 0; i-- {
		if !b.blocks[order[i]].isReached {
			continue
		}
		end := b.endOf(order[i])
		for slot, e := range end.successors() {
			via := b.endOf(e.to)
			to := via.edges[0].to
			if via.kind != jumps || end.edgeTo(to) != nil || !b.isEmpty(e.to) {
				continue
			}
			// A loop's first values are made only on the way into it, where they can share its registers.
			if entersLoop := b.isHeader(to) && !b.graph.InLoop(e.to, to); !entersLoop {
				end.edges[slot] = via.edges[0]
			}
		}
	}
}

func (b *Builder) isEmpty(at blockID) bool {
	for id := b.blocks[at].first; id != dag.NoNode; id = b.nodes[id].next {
		if b.nodes[id].uses > 0 && b.nodes[id].marks&floating == 0 {
			return false
		}
	}
	return !slices.ContainsFunc(b.paramsOf(at), b.isLive)
}

// markStale finds the blocks that may follow a change to global memory. In a device function all may.
func (b *Builder) markStale() {
	b.worklist = b.worklist[:0]
	for at := range b.reached {
		b.blocks[at].isStale = !b.isKernel()
		for id := b.blocks[at].first; id != dag.NoNode; id = b.nodes[id].next {
			if b.nodes[id].marks&clobbers != 0 {
				b.worklist = append(b.worklist, at)
				break
			}
		}
	}
	b.flood(func(bl *block) bool {
		isNew := !bl.isStale
		bl.isStale = true
		return isNew
	})
}

// specialize picks cheaper operations where use counts and the order of stores allow.
func (b *Builder) specialize() {
	for at := range b.reached {
		isStale := b.blocks[at].isStale
		for id := b.blocks[at].first; id != dag.NoNode; id = b.nodes[id].next {
			isStale = isStale || b.nodes[id].marks&clobbers != 0
			switch n := b.g.Node(id); {
			case b.nodes[id].uses == 0:
			case n.Op == dag.Mul && n.Types[0] == dag.I32 && b.nodes[id].marks&perLane != 0:
				b.narrowProduct(id)
			case n.Op == dag.Load && !isStale:
				if m := b.g.MemOperand(n); m.Space == chip.Global && m.Flags&(dag.Volatile|dag.Invariant) == 0 {
					m.Flags |= chip.NoClobber
				}
			case (n.Op == dag.ZeroExtend || n.Op == dag.SignExtend) && n.Types[0] == dag.I32:
				b.extendInLoad(id)
			}
		}
	}
}

// narrowProduct uses a 24-bit multiplication, which the vector unit does at full rate.
func (b *Builder) narrowProduct(id dag.NodeID) {
	const most = 1<<24 - 1
	n := b.g.Node(id)
	x, y := b.g.Operand(n, 0), b.g.Operand(n, 1)
	isSigned := func(v dag.Value) bool { return b.isSignExtended(v) || b.greatest(v) <= most/2 }
	switch {
	case b.greatest(x) <= most && b.greatest(y) <= most:
		b.limit(id.Value(0), b.greatest(id.Value(0)))
		n.Op = b.g.Ops.Lookup("AMDGPUISD::MUL_U24")
	case isSigned(x) && isSigned(y):
		n.Op = b.g.Ops.Lookup("AMDGPUISD::MUL_I24")
	}
}

// isSignExtended reports whether an i32 comes from a narrower signed integer.
func (b *Builder) isSignExtended(v dag.Value) bool {
	n := b.g.Def(v)
	if n.Op == dag.Bitcast { // see extendInLoad
		m := b.g.MemOperand(b.g.Def(b.g.Operand(n, 0)))
		return m != nil && m.Extension == dag.SignExtension
	}
	return n.Op == dag.SignExtend
}

// extendInLoad lets a load extend its value by itself, which leaves the node with nothing to do.
func (b *Builder) extendInLoad(id dag.NodeID) {
	n := b.g.Node(id)
	narrow := b.g.Operand(n, 0)
	load := b.g.Def(narrow)
	if load.Op != dag.Load || b.info(narrow).uses != 1 {
		return
	}
	m := b.g.MemOperand(load)
	if m.Extension = dag.ZeroExtension; n.Op == dag.SignExtend {
		m.Extension = dag.SignExtension
	}
	load.Types[0], n.Op = dag.I32, dag.Bitcast
}

// leavesLoop reports whether a value is computed in a loop that a block is not in.
func (b *Builder) leavesLoop(v dag.Value, user blockID) bool {
	loop := b.graph.Loop(b.info(v).block)
	return loop != flow.None && !b.graph.InLoop(user, loop)
}
