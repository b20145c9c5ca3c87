package dag

// This file checks that what stands for a set of lanes is one, and of the right kind. Any other
// number would turn on lanes that should be off, or leave off lanes that should be on.

// maskKind says where a set of lanes comes from. Each kind is one bit.
type maskKind uint8

const (
	noLanes       maskKind = 1 << iota // the constant 0
	savedLanes                         // those that a branch turned off
	gatheredLanes                      // those that have left a loop so far
	someNumber                         // any other uniform value
)

type mask struct {
	kind   maskKind // 0 if it cannot be a mask
	target BlockID  // for savedLanes, that of the branch
}

// wantedMask returns the kinds that an operation with the role TakesMask takes, and names them.
func wantedMask(role Role) (kinds maskKind, name string) {
	switch role & (Branches | GivesMask) {
	case Branches | GivesMask:
		return savedLanes, "that a branch to this block saved"
	case Branches:
		return gatheredLanes, "of the lanes that have left this loop"
	case GivesMask:
		return gatheredLanes | noLanes, "of the lanes that have left this loop, or 0"
	}
	return savedLanes | gatheredLanes, "that a branch to this block saved, or that a loop gathered"
}

// checkMasks needs divergence to be known.
func (c *checker) checkMasks() *Error {
	f := c.f
	for _, id := range c.maskUsers {
		operands := f.Operands(f.Node(id))
		for len(operands) > 1 && !f.Type(operands[len(operands)-1]).IsValue() {
			operands = operands[:len(operands)-1]
		}
		operand := operands[len(operands)-1]
		m := c.maskOf(f.Def(operand))
		wanted, name := wantedMask(f.Ops.Role(f.Node(id).Op))
		fits := m.kind&wanted != 0 && (m.kind != savedLanes || c.flow.Dominates(m.target, f.blockOf(id)))
		// A fragment lacks the nodes that make its mask, and IR can handle masks as numbers.
		isExcused := m.kind != 0 && (f.IsCaptured() || !c.isWhole && len(c.maskUsers) == 1 && f.blockOf(id) == 0)
		if !fits && !isExcused {
			return f.nodeError(id, "%s must be the lane mask %s, in a scalar register", f.valueName(operand), name)
		}
		if m.kind == savedLanes {
			c.blocks[m.target].rejoins = true
		} else if f.Ops.Role(f.Node(id).Op)&(Branches|GivesMask) == 0 {
			c.blocks[f.blockOf(id)].rejoins = true
		}
	}
	for i := range f.Blocks {
		for _, phi := range f.Blocks[i].Phis {
			if err := c.checkMaskPhi(phi); err != nil {
				return err
			}
		}
	}
	if !c.isWhole || f.IsCaptured() {
		return nil
	}
	return c.checkRejoins()
}

// checkRejoins reports a branch whose lanes stay off for the rest of the function, and so for its caller.
func (c *checker) checkRejoins() *Error {
	f := c.f
	for i := range f.Blocks {
		id := f.Branch(&f.Blocks[i])
		if id == NoNode || f.Ops.Role(f.Node(id).Op)&Branches == 0 {
			continue
		}
		// Lanes wait at the target of a branch that saves them, and else at the exit of its loop.
		savesLanes, target := f.Ops.Role(f.Node(id).Op)&GivesMask != 0, f.branchTarget(f.Node(id))
		for _, edge := range f.Blocks[i].Successors {
			if (edge.To == target) == savesLanes && !c.blocks[edge.To].rejoins && !f.isDeadEnd(edge.To) {
				return f.nodeError(id, "the lanes that it turns off wait for bb.%d, but no node takes its mask "+
					"to turn them on again", f.Blocks[edge.To].Number)
			}
		}
	}
	return nil
}

// isDeadEnd reports whether a block neither goes on nor returns to a caller.
func (f *Function) isDeadEnd(id BlockID) bool {
	b := &f.Blocks[id]
	returns := b.End > b.First && f.Ops.Role(f.Node(b.End-1).Op)&Returns != 0
	return len(b.Successors) == 0 && (!returns || f.Ops.Conventions.IsKernel(f.CallingConv))
}

func (c *checker) checkMaskPhi(phi Phi) *Error {
	f := c.f
	result := &f.Regs[phi.Result]
	if result.Mask && result.Class != "" && !f.Ops.Conventions.IsScalar(result.Class) && !f.IsCaptured() {
		return f.ErrorAt(phi.Line, "the phi of %%%d carries a lane mask, so it cannot have the class %s",
			result.Number, result.Class)
	}
	if !result.Mask || len(phi.Inputs) == 1 {
		return nil
	}
	for _, in := range phi.Inputs {
		if kind := c.maskIn(in.Reg).kind; kind == 0 || kind&(noLanes|gatheredLanes) == 0 && !f.IsCaptured() {
			return f.ErrorAt(phi.Line, "the phi of %%%d carries the lanes that have left a loop, so %%%d must be "+
				"such a mask or 0, in a scalar register", result.Number, f.Regs[in.Reg].Number)
		}
	}
	return nil
}

func (c *checker) maskOf(n *Node) mask {
	switch role := c.f.Ops.Role(n.Op); {
	case n.Op == CopyFromReg && c.f.copiedRegister(n).IsVirtual():
		return c.maskIn(c.f.copiedRegister(n))
	case role&GivesMask != 0 && role&Branches != 0:
		return mask{savedLanes, c.f.branchTarget(n)}
	case role&GivesMask != 0:
		return mask{kind: gatheredLanes}
	case n.Op == Constant && n.Bits() == 0:
		return mask{kind: noLanes}
	case n.Divergent() || n.Op == Register:
		return mask{}
	}
	return mask{kind: someNumber}
}

// maskIn looks through the copies and the phis of one input that pass a mask on.
func (c *checker) maskIn(r Reg) mask {
	const mostCopies = 64 // which keeps the work linear
	f := c.f
	for range mostCopies {
		reg, phi := &f.Regs[r], c.phiOf(r)
		switch source := c.copiedFrom(r); {
		case reg.Divergent || reg.Class != "" && !f.Ops.Conventions.IsScalar(reg.Class):
			return mask{}
		case source != r:
			r = source
		case phi != nil && len(phi.Inputs) == 1:
			r = phi.Inputs[0].Reg
		case phi != nil && reg.Mask:
			return mask{kind: gatheredLanes} // as checkMaskPhi makes sure
		case c.written(r) != nil && c.written(r).Op != CopyFromReg:
			return c.maskOf(c.written(r))
		default:
			return mask{kind: someNumber}
		}
	}
	return mask{kind: someNumber}
}
