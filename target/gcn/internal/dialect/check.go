package dialect

import (
	"cmp"
	"slices"
	"strings"

	"github.com/gcn-isel/gcn-isel/dag"
	"github.com/gcn-isel/gcn-isel/target/gcn/internal/chip"
	"github.com/gcn-isel/gcn-isel/target/gcn/internal/irmodule"
)

// checker checks the rules that a function must keep whatever the processor.
type checker struct {
	f       *dag.Function
	returns bool // and so is no fragment
	registers

	call     dag.NodeID // the callseq_start that is open, or NoNode
	unpaired *dag.Error // about a call sequence; a fragment may hold half of one
}

func check(f *dag.Function) *dag.Error {
	c := checker{f: f, call: dag.NoNode}
	if err := checkHeader(f); err != nil {
		return err
	}
	if err := c.checkHeaderRegisters(); err != nil {
		return err
	}
	for i := range f.Blocks {
		if err := c.checkBlock(i); err != nil {
			return err
		}
	}
	if c.returns && c.unpaired != nil {
		return c.unpaired
	}
	return checkEnds(f)
}

// nextToCheck returns the first node from an id on that the target has rules about, or the end of the
// nodes. Most operations have none.
func nextToCheck(nodes []dag.Node, from dag.NodeID) dag.NodeID {
	at := uint(from)
	for at < uint(len(nodes)) && isPlain[min(nodes[at].Op, dag.Load)] {
		at++
	}
	return dag.NodeID(at)
}

var isPlain = func() (plain [dag.Load + 1]bool) {
	for op := range dag.Load {
		plain[op] = true
	}
	for _, op := range [...]dag.Op{
		dag.GlobalAddress, dag.TargetGlobalAddress, dag.CopyFromReg, dag.CopyToReg, dag.CallSeqStart, dag.CallSeqEnd,
		dag.InlineAsm,
	} {
		plain[op] = false
	}
	return plain
}()

func (c *checker) checkBlock(index int) *dag.Error {
	b := &c.f.Blocks[index]
	c.enterBlock(index)
	nodes := c.f.Nodes()[:b.End]
	for id := nextToCheck(nodes, b.First); id < b.End; id = nextToCheck(nodes, id+1) {
		if err := c.checkNode(id, &nodes[id]); err != nil {
			return err
		}
	}
	if c.call != dag.NoNode {
		c.notePairing(c.call, "this callseq_start has no callseq_end in its block")
		c.call = dag.NoNode
	}
	return nil
}

// conventionKind says who starts a function, and so how it may end.
type conventionKind uint8

const (
	callee conventionKind = iota + 1
	kernel
	shader
	chained // another function jumps to it, and it never returns
)

func kindOf(convention string) conventionKind {
	switch convention {
	case "", "ccc", "fastcc", "coldcc", "spir_func", "amdgpu_gfx", "amdgpu_gfx_whole_wave":
		return callee
	case "amdgpu_kernel", "spir_kernel":
		return kernel
	case "amdgpu_vs", "amdgpu_gs", "amdgpu_ps", "amdgpu_cs", "amdgpu_hs", "amdgpu_ls", "amdgpu_es":
		return shader
	case "amdgpu_cs_chain", "amdgpu_cs_chain_preserve":
		return chained
	}
	return 0
}

func isKernel(convention string) bool { return kindOf(convention) == kernel }

func checkHeader(f *dag.Function) *dag.Error {
	if kindOf(f.CallingConv) == 0 {
		return f.ErrorAt(0, "unknown calling convention %q: write amdgpu_kernel, a shader's such as amdgpu_ps, "+
			"amdgpu_gfx, fastcc, or none for C's", f.CallingConv)
	}
	for i := range f.Regs {
		if reg := &f.Regs[i]; !classFits(reg.Class, reg.Type) {
			return f.ErrorAt(0, "%%%d is %s, which its class, %s, does not fit", reg.Number, reg.Type, reg.Class)
		}
	}
	return nil
}

func (c *checker) checkNode(id dag.NodeID, n *dag.Node) *dag.Error {
	f := c.f
	switch {
	case n.Op == dag.CopyFromReg || n.Op == dag.CopyToReg:
		if !dag.Reg(f.Def(f.Operand(n, 1)).Bits()).IsVirtual() {
			return c.checkCopy(id, n)
		}
	case n.Op == dag.GlobalAddress || n.Op == dag.TargetGlobalAddress:
		return checkGlobal(f, id, f.Symbols[n.Bits()])
	case n.Op == dag.CallSeqStart || n.Op == dag.CallSeqEnd:
		c.pairCallSequence(id, n)
		c.followCall(id, n)
	case n.Op == dag.InlineAsm:
		return c.checkAssembly(id, n)
	case n.Flags&dag.HasMemory != 0:
		return checkMemory(f, id, n)
	case f.Ops.Role(n.Op)&dag.Returns != 0:
		c.returns = true
		return cmp.Or(checkReturn(f, id, f.OpName(n.Op)), c.checkOperands(id, n))
	case n.Op >= dag.FirstTargetOp:
		return c.checkOperands(id, n)
	}
	return nil
}

func (c *checker) notePairing(id dag.NodeID, message string) {
	if c.unpaired == nil {
		c.unpaired = c.f.Errorf(id, "%s", message)
	}
}

func (c *checker) pairCallSequence(id dag.NodeID, n *dag.Node) {
	f := c.f
	amount := func(n *dag.Node, operand int) int64 { return f.Def(f.Operand(n, operand)).Bits() }
	switch {
	case n.Op == dag.CallSeqStart && c.call != dag.NoNode:
		c.notePairing(id, "this callseq_start is within another call sequence")
	case n.Op == dag.CallSeqStart && min(amount(n, 1), amount(n, 2)) < 0:
		c.notePairing(id, "the size of a call sequence cannot be negative")
	case n.Op == dag.CallSeqStart:
	case c.call == dag.NoNode:
		c.notePairing(id, "this callseq_end has no callseq_start before it in its block")
	case amount(n, 1) != amount(f.Node(c.call), 1)+amount(f.Node(c.call), 2):
		c.notePairing(id, "this callseq_end must have the size of its callseq_start")
	}
	if c.call = dag.NoNode; n.Op == dag.CallSeqStart {
		c.call = id
	}
}

// checkCall checks what follows the chain and the address: the callee's name or 0, and then registers.
func checkCall(f *dag.Function, id dag.NodeID, n *dag.Node) *dag.Error {
	const callee = 2
	for i, v := range f.Operands(n)[callee:] {
		op := f.Def(v).Op
		if namesRegisters := op == dag.Register || op == dag.RegisterMask; namesRegisters == (i == 0) &&
			f.Type(v) != dag.Glue {
			return f.Errorf(id, "operand %d of the call is out of place: after the address come the callee "+
				"or TargetConstant 0, the arguments' registers, and the register mask", callee+i)
		}
	}
	return nil
}

func checkGlobal(f *dag.Function, id dag.NodeID, symbol dag.Symbol) *dag.Error {
	switch symbol.Space {
	case chip.Private:
		return f.Errorf(id, "@%s is a global in private memory, addrspace(5), and so has no address; "+
			"make it a stack object, or move it to addrspace(1)", symbol.Name)
	case chip.Local, chip.Region:
		if f.Module == "" && isKernel(f.CallingConv) && f.Global(symbol.Name) == nil {
			return f.Errorf(id, "nothing says how much LDS @%s needs; declare it with a line such as "+
				"'global @%[1]s addrspace(%d) size=64'", symbol.Name, symbol.Space)
		}
	}
	return nil
}

var scopes = [...]string{"singlethread", "wavefront", "workgroup", "cluster", "agent"}

func checkMemory(f *dag.Function, id dag.NodeID, n *dag.Node) *dag.Error {
	m := f.MemOperand(n)
	isConstant := m.Space == chip.Constant || m.Space == chip.Constant32
	isAtomic := m.Ordering != dag.NotAtomic || m.Flags&dag.Reads != 0
	if isConstant && m.Flags&dag.Writes != 0 && isAtomic && !f.IsCaptured() {
		return f.Errorf(id, "an atomic cannot write to addrspace %d, which is constant", m.Space)
	}
	scope := m.Scope
	if scope != "" && scope != "one-as" && !slices.Contains(scopes[:], strings.TrimSuffix(scope, "-one-as")) {
		return f.Errorf(id, "unknown syncscope %q: it must be one of %s, with or without -one-as, or one-as alone",
			scope, strings.Join(scopes[:], ", "))
	}
	return nil
}

func checkReturn(f *dag.Function, id dag.NodeID, name string) *dag.Error {
	switch kind := kindOf(f.CallingConv); {
	case name == endProgram:
	case kind == kernel:
		return f.Errorf(id, "%s: a kernel has no caller to return to; end it with %s", name, endProgram)
	case kind == shader && name != returnToEpilog && !strings.Contains(name, "_CHAIN"):
		return f.Errorf(id, "%s: a shader has no caller to return to; end it with %s or %s",
			name, endProgram, returnToEpilog)
	}
	return nil
}

var modules irmodule.Cache

// checkEnds checks that a captured function has not lost its end. LLVM writes no node for
// unreachable, so only the module can tell that from a file that was cut short.
func checkEnds(f *dag.Function) *dag.Error {
	if !f.IsCaptured() {
		return nil
	}
	deadEnds, last := 0, &f.Blocks[0]
	for i := range f.Blocks {
		if b := &f.Blocks[i]; len(b.Successors) == 0 && !hasEnd(f, b) {
			deadEnds, last = deadEnds+1, b
		}
	}
	if deadEnds == 0 {
		return nil
	}
	module, err := modules.Parse(f.Module)
	if err != nil {
		return f.ErrorAt(0, "%v", err)
	}
	source := module.Function(irmodule.PlainName(f.Name))
	if source == nil || countDeadEnds(source.Body) >= deadEnds {
		return nil
	}
	return f.ErrorAt(last.Line, "bb.%d ends in neither a branch nor a return, and is not unreachable in the module; "+
		"was the file cut short?", last.Number)
}

// countDeadEnds counts what may leave a block of IR with no end: unreachable, code that nothing leads to,
// and calls to no function.
func countDeadEnds(body string) (count int) {
	for _, text := range [...]string{"unreachable", "; No predecessors!", " undef(", " poison(", " null("} {
		count += strings.Count(body, text)
	}
	return count
}

func hasEnd(f *dag.Function, b *dag.Block) bool {
	for id := b.End - 1; id >= b.First; id-- {
		if f.Ops.Role(f.Node(id).Op)&(dag.Returns|dag.Stops) != 0 {
			return true
		}
	}
	return false
}
