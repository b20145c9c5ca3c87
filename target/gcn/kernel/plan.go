package kernel

import (
	"slices"

	"github.com/gcn-isel/gcn-isel/dag"
)

// This file holds the passes that need the whole program: what diverges, what is needed, and which
// values and blocks the result has.

// useEdge is a link in the list of a node's users. Links count from 1.
type useEdge struct {
	user dag.NodeID
	next int32
}

// spreadDivergence marks every node whose value may differ between lanes.
func (b *Builder) spreadDivergence() {
	edges, pending := append(b.edges[:0], useEdge{}), b.pending[:0]
	defer func() { b.edges, b.pending = edges, pending }()
	dependsOn := func(user dag.NodeID, v dag.Value) {
		if v != dag.NoValue {
			edges = append(edges, useEdge{user, b.info(v).firstUse})
			b.info(v).firstUse = int32(len(edges) - 1)
		}
	}
	mark := func(id dag.NodeID) {
		if n := b.g.Node(id); !n.Divergent() {
			n.Flags |= dag.Divergent
			pending = append(pending, id.Value(0))
		}
	}
	for id := range dag.NodeID(b.g.Len()) {
		switch n := b.g.Node(id); {
		case n.Op.IsLeaf():
		case n.Op == opPhi:
			p := &b.phis[n.Detail()]
			dependsOn(id, p.inputs[0])
			dependsOn(id, p.inputs[1])
			// Lanes that took different arms, or left a loop in different rounds, meet at a join.
			// Those at a loop's header have all gone round equally often.
			if !p.inHeader {
				dependsOn(id, b.controls[p.control].condition)
			}
		case b.isSourceOfDivergence(n):
			mark(id)
		case n.Op != opRegister && b.g.Ops.Info(n.Op).Properties&dag.AlwaysUniform == 0:
			for _, v := range b.g.Operands(n) {
				dependsOn(id, v)
			}
		}
	}
	for len(pending) > 0 {
		v := pending[len(pending)-1]
		pending = pending[:len(pending)-1]
		for e := b.info(v).firstUse; e != 0; e = edges[e].next {
			mark(edges[e].user)
		}
	}
}

func (b *Builder) isSourceOfDivergence(n *dag.Node) bool {
	if n.Op == opRegister {
		return b.g.Regs[n.Detail()].Divergent
	}
	if m := b.g.MemOperand(n); m != nil {
		return m.Flags&dag.Reads != 0 && (m.Flags&dag.Writes != 0 || b.g.Ops.Conventions.IsPerLane(m.Space))
	}
	return b.g.Ops.Info(n.Op).Properties&dag.AlwaysDivergent != 0
}

func (b *Builder) isDivergent(v dag.Value) bool { return b.g.Def(v).Divergent() }

// tested returns the value that an if or a loop branches on. A divergent loop collects the lanes
// that leave.
func (b *Builder) tested(c *control) dag.Value {
	if c.isLoop && b.isDivergent(c.condition) {
		return c.negation
	}
	return c.condition
}

// markFloating picks the nodes that are of more use beside their users than in a register: the
// parts of an address that an instruction can take whole, and those that cost nothing.
func (b *Builder) markFloating() {
	hasScalarBase := b.selector.HasFeature("flat-global-insts")
	isInner := func(v dag.Value) bool { return !b.g.Def(v).Op.IsLeaf() }
	isLaneOffset := func(v dag.Value) bool {
		n := b.g.Def(v)
		return n.Op == dag.ZeroExtend && n.Divergent() && b.g.Type(b.g.Operand(n, 0)) == dag.I32
	}
	float := func(v dag.Value) { b.info(v).marks |= floating }
	for id := range dag.NodeID(b.g.Len()) {
		n := b.g.Node(id)
		// A scalar compare is cheaper to repeat than its condition code is to keep.
		isScalarCompare := n.Op == dag.SetCC && !n.Divergent() && b.g.Type(b.g.Operand(n, 0)) == dag.I32
		if isScalarCompare || n.Op == dag.BuildVector && !slices.ContainsFunc(b.g.Operands(n), isInner) {
			float(id.Value(0))
		}
		if n.Flags&dag.HasMemory == 0 {
			continue
		}
		address := b.g.Operand(n, 0)
		if n.Op == dag.Store || n.Op == dag.AtomicStore {
			address = b.g.Operand(n, 1)
		}
		if base, _, ok := b.constantOperand(address, dag.Add); ok {
			float(address)
			address = base
		}
		if sum := b.g.Def(address); sum.Op == dag.Add && hasScalarBase {
			for side, offset := range b.g.Operands(sum) {
				if isLaneOffset(offset) && !b.isDivergent(b.g.Operand(sum, 1-side)) {
					float(address)
					float(offset)
				}
			}
		}
	}
}

// markLive counts the uses of each node that an effect or a result needs, and finds the scopes,
// ifs and loops that those need in turn.
func (b *Builder) markLive(results []dag.Value) {
	pending := b.pending[:0]
	defer func() { b.pending = pending }()
	use := func(v dag.Value) {
		if v == dag.NoValue {
			return
		}
		if b.info(v).uses++; b.info(v).uses == 1 {
			pending = append(pending, v)
		}
	}
	needControl := func(id controlID) scopeID {
		c := &b.controls[id]
		if !c.live {
			c.live = true
			use(b.tested(c))
		}
		return c.outer
	}
	for id := range b.nodes {
		if b.nodes[id].marks&effect != 0 {
			use(dag.NodeID(id).Value(0))
		}
	}
	for _, v := range results {
		use(v)
	}
	b.scopes[0].live = true
	for len(pending) > 0 {
		v := pending[len(pending)-1]
		pending = pending[:len(pending)-1]
		switch n := b.g.Def(v); {
		case n.Op.IsLeaf():
		case n.Op == opPhi:
			p := &b.phis[n.Detail()]
			use(p.inputs[0])
			use(p.inputs[1])
			needControl(p.control)
		default:
			for _, operand := range b.g.Operands(n) {
				use(operand)
			}
		}
		for s := b.info(v).scope; b.info(v).marks&floating == 0 && !b.scopes[s].live; s = needControl(b.scopes[s].control) {
			b.scopes[s].live = true
		}
	}
}

func (b *Builder) isLive(v dag.Value) bool { return b.info(v).uses > 0 }

// specialize picks cheaper operations where divergence, use counts and the order of stores allow.
func (b *Builder) specialize() {
	const max24 = 1<<24 - 1
	for id := range dag.NodeID(b.g.Len()) {
		switch n := b.g.Node(id); {
		case b.nodes[id].uses == 0:
		case n.Op == dag.Mul && n.Types[0] == dag.I32 && n.Divergent():
			// The vector unit does this at full rate. The scalar unit has no need of it.
			if b.greatest(b.g.Operand(n, 0)) <= max24 && b.greatest(b.g.Operand(n, 1)) <= max24 {
				b.limit(id.Value(0), b.greatest(id.Value(0)))
				n.Op = b.g.Ops.Lookup("AMDGPUISD::MUL_U24")
			}
		case n.Op == dag.Load && id < b.firstClobber:
			if m := b.g.MemOperand(n); m.Space == spaces[Global].number && m.Flags&(dag.Volatile|dag.Invariant) == 0 {
				m.Flags |= dag.NoClobber
			}
		case (n.Op == dag.ZeroExtend || n.Op == dag.SignExtend) && n.Types[0] == dag.I32:
			// A load can extend by itself, which leaves this node with nothing to do.
			narrow := b.g.Operand(n, 0)
			if load := b.g.Def(narrow); load.Op == dag.Load && b.info(narrow).uses == 1 {
				m := b.g.MemOperand(load)
				if m.Extension = dag.ZeroExtension; n.Op == dag.SignExtend {
					m.Extension = dag.SignExtension
				}
				load.Types[0], n.Op = dag.I32, dag.Bitcast
			}
		}
	}
}

const dropped dag.BlockID = -1

// hasSecondArm reports whether an if needs blocks for its second arm.
func (b *Builder) hasSecondArm(c *control) bool { return b.scopes[b.blocks[c.flow()+1].scope].live }

// numberBlocks drops the blocks that nothing needs, and returns how many are left.
func (b *Builder) numberBlocks() (count dag.BlockID) {
	for i := range b.controls {
		if c := &b.controls[i]; c.live { // even empty, this block is where a branch goes
			b.scopes[b.blocks[c.head+1].scope].live = true
		}
	}
	for i := range b.blocks {
		bl := &b.blocks[i]
		kept := b.scopes[bl.scope].live
		if bl.ends != 0 {
			if c := &b.controls[bl.ends-1]; !c.isLoop && blockID(i) == c.flow() {
				kept = c.live && b.isDivergent(c.condition) && b.hasSecondArm(c)
			}
		}
		if bl.number = dropped; kept {
			bl.number = count
			count++
		}
	}
	return count
}

// sources returns the blocks at whose ends a phi's inputs are taken.
func (b *Builder) sources(p *phi) [2]blockID {
	switch c := &b.controls[p.control]; {
	case p.inHeader:
		return [2]blockID{c.head, c.last}
	case c.isLoop || !b.hasSecondArm(c):
		return [2]blockID{c.last, c.head}
	default:
		return [2]blockID{c.last, c.join - 1}
	}
}

// markExports finds the values that a block other than their own reads.
func (b *Builder) markExports(results []dag.Value) {
	for id := range dag.NodeID(b.g.Len()) {
		switch n, info := b.g.Node(id), &b.nodes[id]; {
		case info.uses == 0 || info.marks&floating != 0:
		case n.Op == opPhi:
			p := &b.phis[n.Detail()]
			for i, from := range b.sources(p) {
				if p.inputs[i] != dag.NoValue {
					b.readIn(from, p.inputs[i])
				}
			}
		default:
			b.readIn(info.block, b.g.Operands(n)...)
		}
	}
	for i := range b.controls {
		if c := &b.controls[i]; c.live && c.isLoop {
			b.readIn(c.last, b.tested(c))
		} else if c.live {
			b.readIn(c.head, c.condition)
		}
	}
	b.readIn(b.currentBlock(), results...)
}

func (b *Builder) readIn(reader blockID, values ...dag.Value) {
	for _, v := range values {
		switch n, info := b.g.Def(v), b.info(v); {
		case n.Op.IsLeaf():
		case info.marks&floating != 0:
			b.readIn(reader, b.g.Operands(n)...)
		case info.block != reader:
			info.marks |= exported
		}
	}
}
