package dag

import (
	"cmp"

	"github.com/gcn-isel/gcn-isel/internal/reuse"
)

// Check reports, as an [*Error], the first way in which f breaks the package's invariants, its
// operations' signatures, or its target's rules. It does not change f, and so pays no heed to the
// marks of divergence. A function from [Parse] or [Builder.Finish] has passed already.
func (f *Function) Check() error {
	c := new(checker)
	err := c.checkStructure(f)
	if err == nil {
		err = c.check(f)
	}
	if err == nil {
		err = f.Ops.Conventions.Check(f)
	}
	return err.orNil()
}

// IsChecked reports whether f is fit for selection: it comes from [Parse] or [Builder.Finish], or is
// a rewrite of such a function.
func (f *Function) IsChecked() bool { return f.checked }

// checker is the one check that every function passes, read or built. It reuses its memory.
type checker struct {
	outline
	analysis analysis

	numbers, stack numberSet // of registers or blocks; of stack objects
	blocks         []blockMarks
	node           nodeCheck
	maskUsers      []NodeID
	isWhole        bool // the function returns, and so is no fragment

	passed    [1 << shapeSlotBits]passedShape
	passedOps *OpSet // for which those passed
}

// check checks all that text can get wrong: types, control flow and registers.
func (c *checker) check(f *Function) *Error {
	if c.f = f; c.passedOps != f.Ops {
		clear(c.passed[:])
		c.passedOps = f.Ops
	}
	c.maskUsers, c.isWhole = c.maskUsers[:0], false
	c.blocks = reuse.Filled(c.blocks, len(f.Blocks), blockMarks{follows: noBlock, precedes: noBlock})
	for i := range f.Blocks {
		if err := c.checkBlock(BlockID(i)); err != nil {
			return err
		}
	}
	c.survey(f)
	return cmp.Or(c.checkRegisters(), f.checkGlobals())
}

// settle has the target check the function that has just passed check, and completes its marks of divergence.
func (c *checker) settle() *Error {
	if err := c.f.Ops.Conventions.Check(c.f); err != nil {
		return err
	}
	c.analysis.run(&c.outline)
	err := c.checkMasks()
	c.f.checked = err == nil
	return err
}

func (c *checker) checkBlock(block BlockID) *Error {
	f := c.f
	b := &f.Blocks[block]
	if err := c.checkSuccessors(block); err != nil {
		return err
	}
	firstTerminator := b.End
	for id := c.skipPlain(b.First, b.End); id < b.End; id = c.skipPlain(id+1, b.End) {
		n := &f.own.nodes[id]
		if n.Op.IsLeaf() {
			if err := c.checkLeaf(id, n, block); err != nil {
				return err
			}
			continue
		}
		part, err := c.checkShape(id, n)
		if err != nil {
			return err
		}
		if part&endsBlock != 0 {
			firstTerminator = min(firstTerminator, id)
		}
		if part&takesMask != 0 {
			c.maskUsers = append(c.maskUsers, id)
		}
	}
	return c.checkEnding(block, firstTerminator)
}

func (f *Function) checkGlobals() *Error {
	declared := make(map[string]bool, len(f.Globals))
	for _, global := range f.Globals {
		switch {
		case declared[global.Name]:
			return f.ErrorAt(global.Line, "@%s is declared twice", global.Name)
		case len(global.Data) > int(global.Size):
			return f.ErrorAt(global.Line, "@%s has %d bytes of data, but size=%d",
				global.Name, len(global.Data), global.Size)
		}
		declared[global.Name] = true
	}
	return nil
}

func (c *checker) checkLeaf(id NodeID, n *Node, block BlockID) *Error {
	f, t := c.f, n.Types[0]
	switch bits := n.Bits(); {
	case !n.hasLeafType():
		return f.Errorf(id, "%s cannot have the type %s", f.OpName(n.Op), t)
	case n.Op == Register && bits >= 0 && sizesDiffer(t, f.Regs[bits].Type):
		reg := f.Regs[bits]
		return f.Errorf(id, "%%%d is used as %s here, but as %s elsewhere", reg.Number, t, reg.Type)
	case n.Op == BasicBlock && c.blocks[bits].follows != block:
		return f.Errorf(id, "%%bb.%d is a branch target, but not a successor of bb.%d",
			f.Blocks[bits].Number, f.Blocks[block].Number)
	}
	return nil
}

// hasLeafType reports whether a leaf has a type that its operation can have.
func (n *Node) hasLeafType() bool {
	switch t := n.Types[0]; {
	case n.Op == Constant || n.Op == TargetConstant:
		return t.isScalarInt()
	case n.Op.IsConstant():
		return t.isScalarFloat()
	case n.Op == BasicBlock || n.Op >= Metadata:
		return t == Chain
	default:
		return t.IsValue()
	}
}

func sizesDiffer(a, b Type) bool {
	return a != b && a.Bits() != b.Bits() && a.Bits() != 0 && b.Bits() != 0
}
