package dag

// blockMarks remembers, of a block, the latest block or phi that has each relation to it.
type blockMarks struct {
	follows, precedes BlockID
	namedBy           *Phi
	rejoins           bool // the lanes that wait for it are turned on again
}

func (c *checker) checkSuccessors(block BlockID) *Error {
	f := c.f
	b := &f.Blocks[block]
	for _, edge := range b.Successors {
		switch to := f.Blocks[edge.To].Number; {
		case edge.To == 0:
			return f.ErrorAt(b.Line, "bb.%d leads to the entry block, bb.%d, where the function's inputs arrive; "+
				"give the loop a block of its own", b.Number, to)
		case c.blocks[edge.To].follows == block:
			return f.ErrorAt(b.Line, "bb.%d lists the successor %%bb.%d twice", b.Number, to)
		}
		c.blocks[edge.To].follows = block
	}
	return nil
}

// ending is how control leaves a block.
type ending struct {
	branch, jump, exit NodeID // the conditional branch, the br and the return, or NoNode
}

// checkEnding checks a block from its first branch or return on, and against its successors.
func (c *checker) checkEnding(block BlockID, first NodeID) *Error {
	f := c.f
	end := ending{NoNode, NoNode, NoNode}
	for id := first; id < f.Blocks[block].End; id++ {
		switch n := f.Node(id); {
		case n.Op.IsLeaf() || n.Op == TokenFactor:
		case end.jump != NoNode || end.exit != NoNode:
			return f.nodeError(id, "it comes after %s, which ends the block", f.NodeName(max(end.jump, end.exit)))
		case n.Op == Br:
			end.jump = id
		case id == first && f.branchTarget(n) == noBlock:
			end.exit, c.isWhole = id, true
		case f.Ops.Role(n.Op)&Returns != 0 && id == first:
			return f.nodeError(id, "it leaves the function, and so takes no block")
		case id == first:
			end.branch = id
		case n.Op != CopyToReg || f.Operand(n, 2).Node() != first:
			return f.nodeError(id, "it comes after the branch %s, which only a br may follow; "+
				"put it before the branch, or in a block of its own", f.NodeName(first))
		}
	}
	return c.checkWaysOut(block, end)
}

func (c *checker) checkWaysOut(block BlockID, end ending) *Error {
	f := c.f
	b := &f.Blocks[block]
	if end.exit != NoNode && len(b.Successors) > 0 {
		return f.nodeError(end.exit, "it leaves the function, but bb.%d has successors", b.Number)
	}
	taken, otherwise := noBlock, block+1
	if end.branch != NoNode {
		taken = f.branchTarget(f.Node(end.branch))
	}
	if end.jump != NoNode {
		otherwise = f.branchTarget(f.Node(end.jump))
	}
	for _, edge := range b.Successors {
		if edge.To != taken && edge.To != otherwise {
			return f.ErrorAt(b.Line, "bb.%d has the successor %%bb.%d, but neither branches to it nor falls into it",
				b.Number, f.Blocks[edge.To].Number)
		}
	}
	if end.branch != NoNode && (!inRange(otherwise, f.Blocks) || c.blocks[otherwise].follows != block) {
		return f.nodeError(end.branch, "control has nowhere to go if the branch is not taken; "+
			"add a br, or make the next block a successor")
	}
	return nil
}

// checkRegisters checks that each virtual register has one definition, which comes before every use.
func (c *checker) checkRegisters() *Error {
	f := c.f
	for _, param := range f.Params {
		if reg := f.Regs[param.Reg]; sizesDiffer(reg.Type, param.Type) {
			return f.ErrorAt(0, "%%%d is a parameter of type %s, but is used as %s", reg.Number, param.Type, reg.Type)
		}
	}
	for _, write := range c.writes {
		if err := c.checkWrite(write); err != nil {
			return err
		}
	}
	for i := range f.Blocks {
		if err := c.checkPhis(BlockID(i)); err != nil {
			return err
		}
	}
	for r, definition := range c.definitions {
		if definition.count > 1 {
			return f.ErrorAt(0, writtenTwice, f.Regs[r].Number)
		}
	}
	if err := c.checkUses(c.reads); err != nil {
		return err
	}
	return c.checkUses(c.inAssembly)
}

func (c *checker) checkUses(uses []registerCopy) *Error {
	f := c.f
	for _, use := range uses {
		if isOutput := c.definitions[use.reg].node == use.node; isOutput {
			continue
		}
		if fault := c.faultOfUse(use); fault != "" {
			return f.Errorf(use.node, "%s reads %%%d, %s", f.NodeName(use.node), f.Regs[use.reg].Number, fault)
		}
	}
	return nil
}

const writtenTwice = "%%%d is written twice; a virtual register has one definition"

func (c *checker) checkWrite(write registerCopy) *Error {
	f := c.f
	reg, value := &f.Regs[write.reg], f.Operand(f.Node(write.node), 2)
	switch {
	case c.definitions[write.reg].node != write.node:
		return f.Errorf(write.node, writtenTwice, reg.Number)
	case sizesDiffer(reg.Type, f.Type(value)):
		return f.nodeError(write.node, "%s is %s, but must be as wide as %%%d, which is %s",
			f.valueName(value), f.Type(value), reg.Number, reg.Type)
	}
	return nil
}

// faultOfUse says why a register has no value at a place, and is empty if it has one.
func (c *checker) faultOfUse(use registerCopy) string {
	switch definition := c.definitions[use.reg]; {
	case definition.count == 0 && c.f.IsCaptured():
		return "which nothing defines; a captured function has a livein, a phi or a CopyToReg for each register, " +
			"so a line is missing"
	case definition.count == 0 && c.f.Ops.Conventions.IsKernel(c.f.CallingConv):
		return "which nothing defines; a kernel has no caller, so it needs a param, a livein, a phi or a CopyToReg"
	case definition.block == use.block && definition.node >= use.node:
		return "before its block writes it; chain the read after the CopyToReg, or use a phi"
	case !c.flow.Dominates(definition.block, use.block):
		return "which is not written on every path that leads there; a phi must choose its value"
	}
	return ""
}

func (c *checker) checkPhis(block BlockID) *Error {
	f := c.f
	b := &f.Blocks[block]
	if len(b.Phis) == 0 {
		return nil
	}
	for _, from := range c.flow.Predecessors(block) {
		c.blocks[from].precedes = block
	}
	for i := range b.Phis {
		phi := &b.Phis[i]
		result := f.Regs[phi.Result].Number
		switch {
		case c.definitions[phi.Result].count > 1:
			return f.ErrorAt(phi.Line, writtenTwice, result)
		case len(phi.Inputs) == 0:
			return f.ErrorAt(phi.Line, "the phi of %%%d has no inputs", result)
		}
		if err := c.checkPhiInputs(block, phi); err != nil {
			return err
		}
		for _, from := range c.flow.Predecessors(block) {
			if c.blocks[from].namedBy != phi {
				return f.ErrorAt(phi.Line, "the phi of %%%d has no value for the predecessor %%bb.%d",
					result, f.Blocks[from].Number)
			}
		}
	}
	return nil
}

func (c *checker) checkPhiInputs(block BlockID, phi *Phi) *Error {
	f := c.f
	result := &f.Regs[phi.Result]
	for _, in := range phi.Inputs {
		from, input := &f.Blocks[in.From], &f.Regs[in.Reg]
		switch marks := &c.blocks[in.From]; {
		case marks.precedes != block:
			return f.ErrorAt(phi.Line, "the phi of %%%d names %%bb.%d, which is not a predecessor of bb.%d",
				result.Number, from.Number, f.Blocks[block].Number)
		case marks.namedBy == phi:
			return f.ErrorAt(phi.Line, "the phi of %%%d names %%bb.%d twice", result.Number, from.Number)
		case sizesDiffer(input.Type, result.Type):
			return f.ErrorAt(phi.Line, "the phi of %%%d, of type %s, reads %%%d, of type %s",
				result.Number, result.Type, input.Number, input.Type)
		}
		if fault := c.faultOfUse(registerCopy{in.Reg, in.From, from.End}); fault != "" {
			return f.ErrorAt(phi.Line, "from %%bb.%d, the phi of %%%d reads %%%d, %s",
				from.Number, result.Number, input.Number, fault)
		}
		c.blocks[in.From].namedBy = phi
	}
	return nil
}
