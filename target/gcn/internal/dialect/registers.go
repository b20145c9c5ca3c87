package dialect

import (
	"github.com/gcn-isel/gcn-isel/dag"
	"github.com/gcn-isel/gcn-isel/internal/machine"
	"github.com/gcn-isel/gcn-isel/target/gcn/internal/isa"
	"github.com/gcn-isel/gcn-isel/target/gcn/internal/spelling"
)

// registerChecker checks physical registers: that they exist, that values fit them, and that
// something has written those that are read.
type registerChecker struct {
	f         *dag.Function
	liveIn    registerSet
	written   registerSet // so far in this block
	afterCall bool        // any register may hold a result
}

type registerSet [isa.NumRegisters / 64]uint64

func (s *registerSet) add(r register) {
	for word := r.first; word < r.end; word++ {
		s[word/64] |= 1 << (word % 64)
	}
}

func (s *registerSet) has(r register) bool {
	for word := r.first; word < r.end; word++ {
		if s[word/64]&(1<<(word%64)) == 0 {
			return false
		}
	}
	return true
}

// register is a physical register, or a tuple of them.
type register struct {
	name       string
	first, end machine.PhysReg
	bits       int
}

// The names that depend on the wave size belong to the rules, so the zero Names serves.
var names spelling.Names

func registerNamed(name string) (r register, ok bool) {
	o, ok := names.Register(name)
	if !ok || o.NumWords() == 0 {
		return register{name: name}, false
	}
	return register{name, o.PhysReg(), o.PhysReg() + machine.PhysReg(o.NumWords()), int(o.Size) * machine.WordBits / machine.UnitsPerWord}, true
}

// isGeneral tells SGPRs, VGPRs and AGPRs from the registers that the hardware keeps up.
func (r register) isGeneral() bool { return r.first < isa.SGPR0+isa.MaxSGPRs || !isa.IsScalar(r.first) }

// isAligned reports whether a tuple is one that instructions can name.
func (r register) isAligned() bool {
	words := r.end - r.first
	if !isa.IsScalar(r.first) || !r.isGeneral() {
		return true
	}
	return words == 1 || words == 2 && r.first%2 == 0 || r.first%4 == 0
}

// holds reports whether a value of the type can be copied to or from the register. A narrow value
// takes a whole word, and an i1 may be a bit for each lane.
func (r register) holds(t dag.Type) bool {
	if t.Bits() == 0 || t == dag.I1 {
		return r.bits <= 2*machine.WordBits || t.Bits() == 0
	}
	return t.Bits() <= r.bits && (t.Bits() > r.bits-machine.WordBits || !r.isGeneral())
}

const (
	noSuchRegister = "there is no register $%s"
	doesNotFit     = "$%s has %d bits, which does not fit a value of type %s"
)

func (c *registerChecker) checkHeader() *dag.Error {
	f := c.f
	for _, in := range f.LiveIns {
		r, ok := registerNamed(f.PhysicalName(in.Physical))
		switch {
		case !ok || !r.isAligned():
			return f.ErrorAt(in.Line, noSuchRegister, r.name)
		case in.Virtual != dag.NoReg && !r.holds(f.Regs[in.Virtual].Type):
			return f.ErrorAt(in.Line, doesNotFit, r.name, r.bits, f.Regs[in.Virtual].Type)
		}
		c.liveIn.add(r)
	}
	return c.checkFrame()
}

func (c *registerChecker) checkFrame() *dag.Error {
	frame := c.f.Frame
	for _, field := range [...]struct {
		key, name, placeholder string
		words                  machine.PhysReg
	}{
		{"rsrc", frame.Resource, "private_rsrc_reg", 4},
		{"sp", frame.StackPointer, "sp_reg", 1},
		{"fp", frame.FramePointer, "fp_reg", 1},
	} {
		if field.name == "" || field.name == field.placeholder {
			continue
		}
		r, ok := registerNamed(field.name)
		if !ok || !r.isGeneral() || !isa.IsScalar(r.first) || !r.isAligned() || r.end-r.first != field.words {
			return c.f.ErrorAt(0, "the frame line has %s=$%s, but that must name %d aligned SGPRs",
				field.key, field.name, field.words)
		}
	}
	return nil
}

func (c *registerChecker) enterBlock(index int) {
	c.written, c.afterCall = registerSet{}, false
	if index == 0 {
		c.written = c.liveIn
	}
}

func (c *registerChecker) checkNode(id dag.NodeID, n *dag.Node) *dag.Error {
	f := c.f
	switch {
	case n.Op == dag.CopyToReg || n.Op == dag.CopyFromReg:
		return c.checkOperand(id, n, f.Def(f.Operand(n, 1)))
	case n.Op < dag.FirstTargetOp:
		return nil
	}
	for _, v := range f.Operands(n) {
		if leaf := f.Def(v); leaf.Op == dag.Register {
			if err := c.checkOperand(id, n, leaf); err != nil {
				return err
			}
		}
	}
	return nil
}

// checkOperand checks a Register leaf of a node.
func (c *registerChecker) checkOperand(id dag.NodeID, n, leaf *dag.Node) *dag.Error {
	f := c.f
	reg := dag.Reg(leaf.Bits())
	if reg.IsVirtual() {
		return nil
	}
	name := f.PhysicalName(reg)
	if name == "sp_reg" || name == "private_rsrc_reg" { // they stand for those of the frame line
		return nil
	}
	r, ok := registerNamed(name)
	if !ok || !r.isAligned() {
		return f.Errorf(id, noSuchRegister, name)
	}
	switch {
	case n.Op == dag.CopyToReg:
		c.written.add(r)
		return c.checkFit(id, r, f.Type(f.Operand(n, 2)))
	case n.Op == dag.CopyFromReg:
		return c.checkFit(id, r, n.Types[0])
	}
	return nil
}

func (c *registerChecker) checkFit(id dag.NodeID, r register, t dag.Type) *dag.Error {
	if !r.holds(t) {
		return c.f.Errorf(id, doesNotFit, r.name, r.bits, t)
	}
	return nil
}
