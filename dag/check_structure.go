package dag

import "slices"

// checkStructure checks what the reader gets right by construction: that every index is in range,
// and that nodes are in order. Until it passes, a node cannot even be printed.
func (c *checker) checkStructure(f *Function) *Error {
	switch {
	case f.Ops == nil:
		return f.ErrorAt(0, "the function has no OpSet")
	case len(f.Blocks) == 0:
		return f.ErrorAt(0, "the function has no blocks")
	}
	if err := c.checkHeaderStructure(f); err != nil {
		return err
	}
	var next NodeID
	c.numbers.reset()
	c.numbers.reserve(2 * len(f.Blocks))
	for i := range f.Blocks {
		b := &f.Blocks[i]
		switch {
		case !c.numbers.addNumber(b.Number):
			return f.ErrorAt(b.Line, "bb.%d is defined twice", b.Number)
		case b.First != next || b.End < b.First || int(b.End) > f.Len():
			return f.ErrorAt(b.Line, "bb.%d has the nodes from %d to %d, but must start at %d and end by %d",
				b.Number, b.First, b.End, next, f.Len())
		}
		if err := f.checkEdgeStructure(b); err != nil {
			return err
		}
		if err := c.checkNodeStructure(f, b); err != nil {
			return err
		}
		next = b.End
	}
	if int(next) != f.Len() {
		return f.Errorf(next, "node %d is in no block", next)
	}
	return nil
}

func (c *checker) checkHeaderStructure(f *Function) *Error {
	c.numbers.reset()
	c.numbers.reserve(2 * len(f.Regs))
	for _, reg := range f.Regs {
		if !c.numbers.addNumber(reg.Number) {
			return f.ErrorAt(0, "two registers have the number %d", reg.Number)
		}
	}
	c.stack.reset()
	for _, object := range f.Stack {
		if !c.stack.addNumber(uint32(object.Index)) {
			return f.ErrorAt(0, "stack object %d is declared twice", object.Index)
		}
	}
	for i, param := range f.Params {
		if !inRange(param.Reg, f.Regs) {
			return f.ErrorAt(0, "parameter %d has no register in Regs", i)
		}
	}
	for i, in := range f.LiveIns {
		if !inRange(^in.Physical, f.Symbols) || in.Virtual != NoReg && !inRange(in.Virtual, f.Regs) {
			return f.ErrorAt(0, "live-in %d names a register that does not exist", i)
		}
	}
	return nil
}

func (f *Function) checkEdgeStructure(b *Block) *Error {
	if slices.ContainsFunc(b.Successors, func(e Edge) bool { return !inRange(e.To, f.Blocks) }) {
		return f.ErrorAt(b.Line, "a successor of bb.%d does not exist", b.Number)
	}
	badInput := func(in PhiInput) bool { return !inRange(in.Reg, f.Regs) || !inRange(in.From, f.Blocks) }
	for _, phi := range b.Phis {
		if !inRange(phi.Result, f.Regs) || slices.ContainsFunc(phi.Inputs, badInput) {
			return f.ErrorAt(phi.Line, "a phi of bb.%d names a register or a block that does not exist", b.Number)
		}
	}
	return nil
}

func (c *checker) checkNodeStructure(f *Function, b *Block) *Error {
	lastInner, nodes, ops := NoNode, f.own.nodes, f.Ops.Len()+len(f.UnknownOps)
	for id := b.First; id < b.End; id++ {
		n := &nodes[id]
		if n.Op == NoOp || int(n.Op) >= ops {
			return f.Errorf(id, "node %d has the undefined operation %d", id, n.Op)
		}
		if n.Op >= Register && n.Op <= Metadata || n.Op == VectorShuffle || n.Flags&HasMemory != 0 {
			if what, exists := c.findDetail(f, n); !exists {
				return f.Errorf(id, "node %d (%s) refers to a %s that does not exist", id, f.OpName(n.Op), what)
			}
		}
		if n.Op.IsLeaf() {
			continue
		}
		last := NoType
		for i, v := range f.own.operands[n.first:][:n.numOperands] {
			if v.Node() < b.First || v.Node() >= id || nodes[v.Node()].Types[v.Result()] == NoType {
				return f.Errorf(id, "operand %d of %s is not a result of an earlier node in its block",
					i, f.NodeName(id))
			}
			last = nodes[v.Node()].Types[v.Result()]
		}
		if last == Glue && f.gluedTo(n) != NoNode && f.gluedTo(n) != lastInner {
			return f.Errorf(id, "%s is glued to %s, but %s stands between them",
				f.NodeName(id), f.NodeName(f.gluedTo(n)), f.NodeName(lastInner))
		}
		lastInner = id
	}
	return nil
}

// findDetail names the kind of thing that n's detail is an index of, and reports whether it is there.
func (c *checker) findDetail(f *Function, n *Node) (what string, exists bool) {
	switch bits := n.Bits(); {
	case n.Op == VectorShuffle:
		lanes := n.Types[0].Lanes()
		outside := func(lane int8) bool { return lane < -1 || int(lane) >= 2*lanes }
		fits := n.Flags&HasMemory == 0 && int(n.detail)+lanes <= len(f.Masks)
		return "mask lane", fits && !slices.ContainsFunc(f.mask(n), outside)
	case n.Flags&HasMemory != 0:
		return "memory operand", !n.Op.IsLeaf() && inRange(n.detail, f.Memory)
	case n.Op == Register:
		return "register", inRange(bits, f.Regs) || inRange(^bits, f.Symbols)
	case n.Op == FrameIndex || n.Op == TargetFrameIndex:
		return "stack object", c.stack.hasNumber(uint32(bits))
	case n.Op == BasicBlock:
		return "block", inRange(bits, f.Blocks)
	case n.Op >= GlobalAddress && n.Op <= Metadata:
		return "symbol", inRange(bits, f.Symbols)
	}
	return "", true
}

func (f *Function) mask(shuffle *Node) []int8 {
	return f.Masks[shuffle.detail:][:shuffle.Types[0].Lanes()]
}
