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
	}
	for i := range f.Blocks {
		for _, phi := range f.Blocks[i].Phis {
			if err := c.checkMaskPhi(phi); err != nil {
				return err
			}
		}
	}
	return nil
}

func (c *checker) checkMaskPhi(phi Phi) *Error {
	f := c.f
	if !f.Regs[phi.Result].Mask || len(phi.Inputs) == 1 {
		return nil
	}
	for _, in := range phi.Inputs {
		if kind := c.maskIn(in.Reg).kind; kind == 0 || kind&(noLanes|gatheredLanes) == 0 && !f.IsCaptured() {
			return f.ErrorAt(phi.Line, "the phi of %%%d carries the lanes that have left a loop, so %%%d must be "+
				"such a mask or 0, in a scalar register", f.Regs[phi.Result].Number, f.Regs[in.Reg].Number)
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
