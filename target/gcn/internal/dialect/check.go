package dialect

import (
	"slices"
	"strings"

	"github.com/gcn-isel/gcn-isel/dag"
	"github.com/gcn-isel/gcn-isel/target/gcn/internal/chip"
	"github.com/gcn-isel/gcn-isel/target/gcn/internal/irmodule"
)

// check reports the first rule that a function breaks whatever the processor.
func check(f *dag.Function) *dag.Error {
	if err := checkHeader(f); err != nil {
		return err
	}
	registers := registerChecker{f: f}
	if err := registers.checkHeader(); err != nil {
		return err
	}
	for i := range f.Blocks {
		b := &f.Blocks[i]
		registers.enterBlock(i)
		nodes := f.Nodes()[b.First:b.End]
		for at := range nodes {
			n := &nodes[at]
			if isPlain := n.Op > dag.CopyToReg && n.Op < dag.Load || n.Op < dag.Register; isPlain {
				continue
			}
			if err := checkNode(&registers, b.First+dag.NodeID(at), n); err != nil {
				return err
			}
		}
	}
	return checkEnds(f)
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
	return nil
}

func checkNode(registers *registerChecker, id dag.NodeID, n *dag.Node) *dag.Error {
	f := registers.f
	switch {
	case n.Op == dag.GlobalAddress || n.Op == dag.TargetGlobalAddress:
		return checkGlobal(f, id, f.Symbols[n.Bits()])
	case n.Flags&dag.HasMemory != 0:
		return checkMemory(f, id, n)
	case f.Ops.Role(n.Op)&dag.Returns != 0:
		if err := checkReturn(f, id, f.OpName(n.Op)); err != nil {
			return err
		}
	}
	return registers.checkNode(id, n)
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
	scope := f.MemOperand(n).Scope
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
	if source == nil || strings.Count(source.Body, "unreachable") >= deadEnds {
		return nil
	}
	return f.ErrorAt(last.Line, "bb.%d ends in neither a branch nor a return, and is not unreachable in the module; "+
		"was the file cut short?", last.Number)
}

func hasEnd(f *dag.Function, b *dag.Block) bool {
	for id := b.End - 1; id >= b.First; id-- {
		if f.Ops.Role(f.Node(id).Op)&(dag.Returns|dag.Stops) != 0 {
			return true
		}
	}
	return false
}
