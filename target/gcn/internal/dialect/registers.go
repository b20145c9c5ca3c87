package dialect

import (
	"cmp"
	"strings"

	"github.com/gcn-isel/gcn-isel/dag"
	"github.com/gcn-isel/gcn-isel/internal/inlineasm"
	"github.com/gcn-isel/gcn-isel/internal/machine"
	"github.com/gcn-isel/gcn-isel/target/gcn/internal/chip"
	"github.com/gcn-isel/gcn-isel/target/gcn/internal/isa"
	"github.com/gcn-isel/gcn-isel/target/gcn/internal/spelling"
)

// registers follows which physical registers hold values.
type registers struct {
	liveIn     isa.RegisterSet
	written    isa.RegisterSet // so far in this block
	lastOfCall dag.NodeID      // the latest node that is glued to a call, or NoNode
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
	r = register{name, o.PhysReg(), o.PhysReg() + machine.PhysReg(o.NumWords()), int(o.Size) * machine.UnitBits}
	return r, r.isAligned()
}

// isGeneral tells SGPRs, VGPRs and AGPRs from the registers that the hardware keeps up.
func (r register) isGeneral() bool { return r.first < isa.SGPR0+isa.MaxSGPRs || !isa.IsScalar(r.first) }

// needsWriting reports whether a register has no value until the function or its caller gives it one.
func (r register) needsWriting() bool {
	return r.isGeneral() || r.first == isa.VCC || r.first == isa.VCC+1 || r.first == isa.SCC || r.first == isa.M0
}

// isAligned reports whether a tuple is one that instructions can name.
func (r register) isAligned() bool {
	words := r.end - r.first
	if !isa.IsScalar(r.first) || !r.isGeneral() {
		return true
	}
	return words == 1 || words == 2 && r.first%2 == 0 || r.first%4 == 0
}

// holds reports whether a value of the type can be copied to or from the register. A narrow value
// takes a whole word, but an i1 is a bit for each lane, which only scalar registers hold.
func (r register) holds(t dag.Type) bool {
	switch {
	case t.Bits() == 0:
		return true
	case t == dag.I1:
		return isa.IsScalar(r.first) && r.bits <= 2*machine.WordBits
	}
	return t.Bits() <= r.bits && (t.Bits() > r.bits-machine.WordBits || !r.isGeneral())
}

// classFits reports whether a register class has the width of a type. Only that of a vector class
// matters: of a scalar one, the selector takes just the hint that the value is uniform.
func classFits(class string, t dag.Type) bool {
	if isScalar(class) || t.Bits() == 0 {
		return true
	}
	bits := classBits(class)
	words := func(bits int) int { return (bits + machine.WordBits - 1) / machine.WordBits }
	return bits == 0 || (bits == 1) == (t == dag.I1) && words(bits) == words(t.Bits()) && bits >= t.Bits()
}

// classBits returns the number after the first underscore, as in vreg_64_align2, or 0 if there is none.
func classBits(class string) (bits int) {
	const mostDigits = 9
	at := 0
	for at < len(class) && class[at] != '_' {
		at++
	}
	for _, digit := range []byte(class[min(at+1, len(class)):min(at+1+mostDigits, len(class))]) {
		if digit < '0' || digit > '9' {
			break
		}
		bits = 10*bits + int(digit-'0')
	}
	return bits
}

const (
	noSuchRegister = "there is no register $%s"
	cannotPass     = "$%s cannot pass an argument or a result"
	doesNotFit     = "$%s, which has %d bits, does not fit a value of type %s; extend, split or cast the value"
)

func (c *checker) checkHeaderRegisters() *dag.Error {
	const shaderInputs = 92 // the registers that lead to scratch memory come after the last
	f, isShader := c.f, kindOf(c.f.CallingConv) == shader
	for _, in := range f.LiveIns {
		r, ok := registerNamed(f.PhysicalName(in.Physical))
		switch {
		case !ok:
			return f.ErrorAt(in.Line, noSuchRegister, r.name)
		case r.first > isa.M0 && isa.IsScalar(r.first) && r.first != isa.FlatScratch:
			return f.ErrorAt(in.Line, "$%s cannot be a live-in; read it with a CopyFromReg", r.name)
		case in.Virtual != dag.NoReg && !r.holds(f.Regs[in.Virtual].Type):
			return f.ErrorAt(in.Line, doesNotFit, r.name, r.bits, f.Regs[in.Virtual].Type)
		case c.liveIn.HasRange(r.first, r.end):
			return f.ErrorAt(in.Line, "$%s is a live-in already", r.name)
		}
		if isa.IsScalar(r.first) && r.isGeneral() && r.end > shaderInputs && isShader && !f.IsCaptured() {
			return f.ErrorAt(in.Line, "a shader's inputs must lie below $sgpr%d", shaderInputs)
		}
		c.liveIn.AddRange(r.first, r.end)
	}
	return c.checkFrame()
}

func (c *checker) checkFrame() *dag.Error {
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
		if !ok || !r.isGeneral() || !isa.IsScalar(r.first) || r.end-r.first != field.words {
			return c.f.ErrorAt(0, "the frame line has %s=$%s, but that must name %d aligned SGPRs",
				field.key, field.name, field.words)
		}
	}
	return nil
}

func (s *registers) enterBlock(index int) {
	s.written, s.lastOfCall = isa.RegisterSet{}, dag.NoNode
	if index == 0 {
		s.written = s.liveIn
	}
}

func (s *registers) hasValue(r register) bool {
	return !r.needsWriting() || s.written.HasRange(r.first, r.end)
}

// physical returns the register that an operand names. It has no name if there is none to check.
func physical(f *dag.Function, v dag.Value) (r register, ok bool) {
	leaf := f.Def(v)
	if leaf.Op != dag.Register || dag.Reg(leaf.Bits()).IsVirtual() {
		return register{}, true
	}
	name := f.PhysicalName(dag.Reg(leaf.Bits()))
	if name == "sp_reg" || name == "private_rsrc_reg" { // they stand for those of the frame line
		return register{}, true
	}
	return registerNamed(name)
}

func (c *checker) checkCopy(id dag.NodeID, n *dag.Node) *dag.Error {
	f := c.f
	r, ok := physical(f, f.Operand(n, 1))
	if r.name == "" {
		return nil
	}
	t := n.Types[0]
	if n.Op == dag.CopyToReg {
		t = f.Type(f.Operand(n, 2))
		c.written.AddRange(r.first, r.end)
	}
	switch {
	case !ok:
		return f.Errorf(id, noSuchRegister, r.name)
	case !r.holds(t):
		return f.Errorf(id, doesNotFit, r.name, r.bits, t)
	case n.Op == dag.CopyToReg && r.first&^1 == isa.Exec && t != dag.I1 && f.Def(f.Operand(n, 2)).Divergent():
		return f.Errorf(id, "$%s takes one value for the wave, and this one differs between lanes", r.name)
	case n.Op == dag.CopyToReg || !c.followCall(id, n):
		return c.checkHasValue(id, r)
	case !r.isGeneral():
		return f.Errorf(id, cannotPass, r.name)
	}
	return nil
}

// followCall reports whether a node is glued to a call, at any remove. Only such nodes see its results.
func (c *checker) followCall(id dag.NodeID, n *dag.Node) bool {
	last := c.f.Operand(n, n.NumOperands()-1)
	if c.f.Type(last) != dag.Glue || last.Node() != c.lastOfCall {
		return false
	}
	c.lastOfCall = id
	return true
}

func (c *checker) checkHasValue(id dag.NodeID, r register) *dag.Error {
	frame := &c.f.Frame
	isOfFrame := r.name == cmp.Or(frame.StackPointer, "sgpr32") || r.name == frame.Resource ||
		r.name == frame.FramePointer
	if c.hasValue(r) || isOfFrame || c.f.IsCaptured() && c.f.Node(id).Op == dag.CopyFromReg {
		return nil
	}
	return c.f.Errorf(id, "%s reads $%s, which nothing in its block has written; it needs a CopyToReg before it, "+
		"glue to a call, or in the entry block a livein", c.f.NodeName(id), r.name)
}

// checkOperands checks the registers that a target's node takes, such as the arguments of a call.
func (c *checker) checkOperands(id dag.NodeID, n *dag.Node) *dag.Error {
	f := c.f
	role := f.Ops.Role(n.Op)
	for _, v := range f.Operands(n) {
		if f.Def(v).Op != dag.Register {
			continue
		}
		switch r, ok := physical(f, v); {
		case dag.Reg(f.Def(v).Bits()).IsVirtual() && !f.IsCaptured():
			return f.Errorf(id, "%s is a register, not its value; read it with CopyFromReg", f.NodeName(v.Node()))
		case r.name == "":
		case !ok:
			return f.Errorf(id, noSuchRegister, r.name)
		case role&(dag.Calls|dag.Returns) != 0 && !r.isGeneral():
			return f.Errorf(id, cannotPass, r.name)
		default:
			if err := c.checkHasValue(id, r); err != nil {
				return err
			}
		}
	}
	if role&dag.Calls != 0 {
		c.written, c.lastOfCall = isa.RegisterSet{}, id
		return checkCall(f, id, n)
	}
	return nil
}

func (c *checker) checkAssembly(id dag.NodeID, n *dag.Node) *dag.Error {
	for group, members := range inlineasm.Groups(c.f.Operands(n), c.f.Constant) {
		for _, v := range members {
			if r, ok := physical(c.f, v); !ok && !c.f.IsCaptured() {
				return c.f.Errorf(id, noSuchRegister, r.name)
			} else if group.IsOutput() {
				c.written.AddRange(r.first, r.end)
			}
		}
	}
	return nil
}

// addLiveIns makes a live-in of each register that the entry block copies from before anything
// writes it. In a paste, which lacks the copies to them, the registers of calls and returns count too.
func addLiveIns(f *dag.Function, isPaste bool) {
	if f.IsCaptured() || isKernel(f.CallingConv) || len(f.Symbols) == 0 {
		return
	}
	var known registers
	for _, in := range f.LiveIns {
		r, _ := registerNamed(f.PhysicalName(in.Physical))
		known.written.AddRange(r.first, r.end)
	}
	for id := range f.Blocks[0].End {
		n := f.Node(id)
		if n.Op == dag.InlineAsm {
			return
		} else if n.Op.IsLeaf() {
			continue
		}
		for _, v := range f.Operands(n) {
			r, ok := physical(f, v)
			if !ok || r.name == "" {
				continue
			}
			if isRead := n.Op == dag.CopyFromReg || isPaste && n.Op != dag.CopyToReg; isRead && !known.hasValue(r) {
				in := dag.LiveIn{Physical: dag.Reg(f.Def(v).Bits()), Virtual: dag.NoReg, Line: f.Origins[id].Line}
				f.LiveIns = append(f.LiveIns, in)
			}
			known.written.AddRange(r.first, r.end)
		}
		if f.Ops.Role(n.Op)&dag.Calls != 0 {
			return
		}
	}
}

// CheckRegisters reports a register of a checked function that the processor lacks.
func CheckRegisters(f *dag.Function, c *chip.Chip) error {
	for i := range f.Symbols {
		name := f.Symbols[i].Name
		if isOnEveryProcessor(name) {
			continue
		}
		r, ok := registerNamed(name)
		if !ok || !r.isGeneral() {
			continue
		}
		isScalar := isa.IsScalar(r.first)
		isOddTuple := !isScalar && r.end-r.first > 1 && r.first%2 != 0
		if isScalar && int(r.end) > c.SGPRs || isa.IsAGPR(r.first) && !c.Has("mai-insts") ||
			isOddTuple && c.Has("gfx90a-insts") {
			if err := errorAtUse(f, ^dag.Reg(i), c.CPU); err != nil {
				return err
			}
		}
	}
	for i := range f.Regs {
		reg := &f.Regs[i]
		if strings.HasPrefix(reg.Class, "a") && !strings.HasPrefix(reg.Class, "av_") && !c.Has("mai-insts") {
			return f.ErrorAt(0, "%%%d has the class %s, but %s has no AGPRs", reg.Number, reg.Class, c.CPU)
		}
	}
	return nil
}

// isOnEveryProcessor tells most registers by their names alone: a single VGPR, or SGPRs of one or two
// digits that do not reach the nineties.
func isOnEveryProcessor(name string) bool {
	if strings.HasPrefix(name, "sgpr") {
		last := name[strings.LastIndexByte(name, 'r')+1:]
		return len(last) == 1 || len(last) == 2 && last[0] < '9'
	}
	return strings.HasPrefix(name, "vgpr") && len(name) <= len("vgpr255")
}

// errorAtUse returns nil if the symbol is no register, but a global with such a name.
func errorAtUse(f *dag.Function, reg dag.Reg, cpu string) error {
	const message = "%s has no register $%s"
	for _, in := range f.LiveIns {
		if in.Physical == reg {
			return f.ErrorAt(in.Line, message, cpu, f.PhysicalName(reg))
		}
	}
	for id := range dag.NodeID(f.Len()) {
		n := f.Node(id)
		if n.Op.IsLeaf() || n.Op == dag.InlineAsm && f.IsCaptured() { // LLVM lets assembly clobber any register
			continue
		}
		for _, v := range f.Operands(n) {
			if leaf := f.Def(v); leaf.Op == dag.Register && dag.Reg(leaf.Bits()) == reg {
				return f.Errorf(v.Node(), message, cpu, f.PhysicalName(reg))
			}
		}
	}
	return nil
}
