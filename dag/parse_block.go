package dag

// blockReader holds the block being read.
type blockReader struct {
	open    bool
	first   NodeID
	ids     labelTable[definition]
	leaves  leafTable
	forward []forwardRef
	// incomplete has the nodes that completeNodes must look at.
	incomplete []NodeID
	// lastInner is the latest node that is not a leaf, and lastLeafLine the latest leaf with a line of its own.
	lastInner, lastLeafLine NodeID
	disordered              bool // the nodes are not yet in the order that a Graph promises
	lateChain               bool // some node may have its chain after another operand
}

// definition is the node that has an id, and the index of its line in the chunk.
type definition struct {
	node NodeID
	line int32
}

// reference is an operand written as an id and a result number.
type reference struct {
	id     label
	result uint8
	pos    int32
}

// forwardRef is an operand whose node had not been seen when its user was read.
type forwardRef struct {
	reference
	user    NodeID
	operand int32
}

func (p *Parser) beginBlock(number uint32) {
	p.endBlock()
	p.addBlock(number, p.line)
	b := &p.block
	b.ids.reset()
	b.leaves.reset()
	b.open, b.first, b.forward, b.incomplete = true, NodeID(p.f.Len()), b.forward[:0], b.incomplete[:0]
	b.lastInner, b.lastLeafLine, b.disordered, b.lateChain = NoNode, NoNode, false, false
}

// needBlock starts bb.0 for text that has no block header.
func (p *Parser) needBlock() {
	if !p.block.open {
		p.beginBlock(0)
	}
}

// endBlock establishes the graph's invariants for the block being read.
func (p *Parser) endBlock() {
	f, b := p.f, &p.block
	if !b.open || p.err != nil || int(b.first) == f.Len() {
		return
	}
	b.open = false
	if f.Len() > MaxNodes {
		p.err = f.Errorf(MaxNodes, "the function has more than the limit of %d nodes", MaxNodes)
		return
	}
	if len(b.forward) > 0 {
		b.disordered, b.lateChain = true, true
		if p.resolveForward(); p.err != nil {
			return
		}
	}
	terminators := p.completeNodes()
	root := p.chooseRoot()
	if f.Node(root).Op.IsLeaf() {
		root = p.wrapLeaf(root)
	}
	if b.disordered || int(root) != f.Len()-1 {
		p.err = p.sorter.sort(f, b.first, root)
	}
	if p.err == nil && !f.endsInTerminators(terminators) {
		p.err = p.sorter.moveTerminatorsLast(f, b.first)
	}
	p.lastBlock().End = NodeID(f.Len())
	p.finishNodes()
}

func (n *Node) mayBeIncomplete() bool {
	return n.Op >= FirstTargetOp || n.Op == Br || n.Op == BrCond || n.Flags&HasMemory != 0
}

// completeNodes does what needs the types of a node's operands, and counts the branches and returns.
func (p *Parser) completeNodes() (terminators int) {
	f, b := p.f, &p.block
	for _, id := range b.incomplete {
		n := &f.own.nodes[id]
		if n.Op >= FirstTargetOp && b.lateChain && n.numOperands > 1 {
			f.moveChainFirst(n)
		}
		if n.Flags&HasMemory != 0 {
			p.completeMemory(id, n)
		} else if f.isTerminator(n) {
			terminators++
		}
	}
	return terminators
}

// wrapLeaf gives a leaf that is all of its block a user, since only a user gets instructions.
func (p *Parser) wrapLeaf(leaf NodeID) NodeID {
	f := p.f
	t := f.Node(leaf).Types[0]
	if !t.IsValue() {
		return leaf
	}
	f.Origins = append(f.Origins, f.Origins[leaf])
	return f.AddNode(Node{Op: Freeze, Types: Types{t}}, 0, leaf.Value(0))
}

// endsInTerminators reports whether the last block's branches and returns, which are so many, come
// after all its other work.
func (f *Function) endsInTerminators(count int) bool {
	for id := NodeID(f.Len() - 1); count > 0; id-- {
		switch n := f.Node(id); {
		case n.Op.IsLeaf() || n.Op == TokenFactor:
		case f.isTerminator(n):
			count--
		case n.Op != CopyToReg || n.numOperands < 3 || !f.isTerminator(f.Def(f.Operand(n, 2))):
			return false
		}
	}
	return true
}

// moveChainFirst undoes the convention of machine nodes, whose chain follows their values.
func (f *Function) moveChainFirst(n *Node) {
	operands := f.Operands(n)
	last := len(operands) - 1
	if f.Type(operands[last]) == Glue {
		last--
	}
	if chain := operands[last]; f.isChain(chain) && !f.isChain(operands[0]) {
		copy(operands[1:], operands[:last])
		operands[0] = chain
	}
}

func (n *Node) unused() bool { return n.uses == [MaxResults]uint8{} }

// chooseRoot returns the last unused node with a chain, or else the last unused node. A leaf or the
// entry token is the root only if there is nothing else.
func (p *Parser) chooseRoot() NodeID {
	root := NoNode
	for id := NodeID(p.f.Len() - 1); id >= p.block.first; id-- {
		switch n := p.f.Node(id); {
		case n.Op <= EntryToken || !n.unused():
		case n.HasChain():
			return id
		case root == NoNode:
			root = id
		}
	}
	if root == NoNode {
		root = p.block.lastLeafLine
	}
	if root == NoNode {
		root = p.block.lastInner
	}
	return root
}

// finishNodes notes the block's BasicBlock leaves, and counts as used the values of every unused
// node that has no chain to keep it alive, and of the root if control ends there. In a block that goes
// on to others, the root is merely the last side effect.
func (p *Parser) finishNodes() {
	first, isLast := p.block.first, len(p.lastBlock().Successors) == 0
	nodes := p.f.own.nodes[first:]
	for i := range nodes {
		switch n := &nodes[i]; {
		case n.Op == BasicBlock:
			p.flow.leaves = append(p.flow.leaves, first+NodeID(i))
		case n.unused() && (isLast && i == len(nodes)-1 || !n.HasChain()):
			n.escape()
		}
	}
}
