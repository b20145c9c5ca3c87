package abi

import (
	"slices"

	"github.com/gcn-isel/gcn-isel/dag"
	"github.com/gcn-isel/gcn-isel/internal/knownbits"
	"github.com/gcn-isel/gcn-isel/internal/reuse"
	"github.com/gcn-isel/gcn-isel/internal/round"
	"github.com/gcn-isel/gcn-isel/target/gcn/internal/chip"
	"github.com/gcn-isel/gcn-isel/target/gcn/internal/hooks"
	"github.com/gcn-isel/gcn-isel/target/gcn/internal/rewrite"
	"github.com/gcn-isel/gcn-isel/target/gcn/internal/spelling"
)

// HiddenArgumentsRegister is where the calling convention passes a device function the address of
// the hidden arguments. Only before gfx9 is that needed, for the apertures and the queue.
const HiddenArgumentsRegister = "sgpr8_sgpr9"

// Runtime is the pass that replaces the nodes whose meaning rests on the loader or the runtime:
// addresses of variables and functions, casts between address spaces, and traps. It serves one
// goroutine, and reuses its memory.
type Runtime struct {
	rewrite.Rewriter
	abi *Lowering

	ldsAddresses map[string]int64
	hasAddress   []bool  // by node of In: a GlobalAddress whose value has been made
	hidden       dag.Reg // that holds a device function's HiddenArgumentsRegister, or NoReg
}

// NewRuntime returns the pass for a processor.
func NewRuntime(a *Lowering) *Runtime { return &Runtime{abi: a} }

func isLocal(global dag.Global) bool { return global.Space == chip.Local }

// Applies reports whether f has such a node. LLVM leaves none in a function that it has lowered.
func (r *Runtime) Applies(f *dag.Function) bool {
	if f.Module != "" && !f.Portable {
		return false
	}
	nodes := f.Nodes()
	for i := range nodes {
		if n := &nodes[i]; (n.Op == dag.GlobalAddress || n.Op >= dag.FirstTargetOp) && r.replaces(f, n) {
			return true
		}
	}
	return slices.ContainsFunc(f.Globals, isLocal)
}

func (r *Runtime) replaces(f *dag.Function, n *dag.Node) bool {
	switch ops := &r.abi.ops; n.Op {
	case dag.GlobalAddress:
		return n.Types[0] == dag.I64 && chip.IsWide(f.Symbols[n.Bits()].Space)
	case ops.hiddenArguments:
		return f.Portable && f.CallingConv == ""
	case ops.cast, ops.isShared, ops.isPrivate, ops.trap:
		return true
	}
	return false
}

// Lower makes out from f.
func (r *Runtime) Lower(f, out *dag.Function) *rewrite.Refusal {
	r.Begin(f, out)
	r.hidden, r.hasAddress = dag.NoReg, reuse.Cleared(r.hasAddress, f.Len())
	r.placeLDS()
	for _, b := range f.Blocks {
		r.OpenBlock(b)
		for id := b.First; id < b.End; id++ {
			r.lowerNode(id)
		}
	}
	return r.Done()
}

// placeLDS gives the LDS variables their addresses, after the bytes that the kernel has already.
// Those of size 0 all name the memory that a launch adds, which follows the rest.
func (r *Runtime) placeLDS() {
	r.ldsAddresses = nil
	if !slices.ContainsFunc(r.Globals, isLocal) {
		return
	}
	r.ldsAddresses = map[string]int64{}
	end, dynamicAlign := int(r.Kernel.LDSBytes), 1
	for _, global := range r.Globals {
		switch align := max(int(global.Align), 1); {
		case !isLocal(global):
		case r.CallingConv != Convention || isCaptured(r.In):
			r.Refuse("@%s is in LDS, which only a kernel without live-ins can declare; pass a pointer to it",
				global.Name)
		case len(global.Data) > 0:
			r.Refuse("@%s is in LDS, which cannot have initial data", global.Name)
		case global.Size == 0:
			dynamicAlign = max(dynamicAlign, align)
		default:
			start := round.Up(end, align)
			r.ldsAddresses[global.Name], end = int64(start), start+int(global.Size)
		}
	}
	end = round.Up(end, dynamicAlign)
	for _, global := range r.Globals {
		if isLocal(global) && global.Size == 0 {
			r.ldsAddresses[global.Name] = int64(end)
		}
	}
	if err := r.abi.checkLDS(end); err != nil {
		r.Refuse("%v", err)
	}
	r.Kernel.LDSBytes = uint32(end)
	r.Globals = slices.DeleteFunc(slices.Clone(r.Globals), isLocal)
}

func (r *Runtime) lowerNode(id dag.NodeID) {
	n, ops := r.In.Node(id), &r.abi.ops
	r.At(id)
	switch {
	case n.Op.IsLeaf() || !r.replaces(r.In, n):
		r.CopyNode(id, r.value)
	case n.Op == ops.hiddenArguments:
		r.Replace(id, r.hiddenArguments())
	case n.Op == ops.trap:
		r.Chain = r.value(r.In.Operand(n, 0))
		r.trap()
		r.Define(id.Value(0), r.Chain)
	case n.Op == ops.cast:
		from, to := dag.AddrSpace(n.Detail()>>8), dag.AddrSpace(n.Detail())
		r.Replace(id, r.cast(r.value(r.In.Operand(n, 0)), from, to, n.Types[0]))
	case n.Op == ops.isShared:
		r.Replace(id, r.pointsInto(chip.Local, r.value(r.In.Operand(n, 0))))
	default:
		r.Replace(id, r.pointsInto(chip.Private, r.value(r.In.Operand(n, 0))))
	}
}

func (r *Runtime) value(v dag.Value) dag.Value {
	n := r.In.Def(v)
	if n.Op != dag.GlobalAddress {
		return r.Value(v)
	}
	if !r.hasAddress[v.Node()] {
		r.hasAddress[v.Node()] = true
		r.Define(v, r.address(n))
	}
	return r.Defined(v)
}

// address returns the value of a GlobalAddress leaf.
func (r *Runtime) address(n *dag.Node) dag.Value {
	symbol := r.In.Symbols[n.Bits()]
	if start, isPlaced := r.ldsAddresses[symbol.Name]; isPlaced {
		return r.Int(n.Types[0], start+symbol.Offset)
	}
	if !r.replaces(r.In, n) {
		return r.Leaf(n.Op, n.Types[0], n.Bits())
	}
	half := func(flags uint8) dag.Value {
		symbol.TargetFlags = flags
		r.Symbols = append(r.Symbols, symbol)
		return r.Leaf(dag.TargetGlobalAddress, dag.I32, int64(len(r.Symbols)-1))
	}
	return r.Op(r.abi.ops.relativeAddress, dag.I64, half(spelling.RelativeLow), half(spelling.RelativeHigh))
}

// hiddenArguments returns their address.
func (r *Runtime) hiddenArguments() dag.Value {
	switch {
	case r.CallingConv == Convention && !isCaptured(r.In) && r.abi.chip.IsHSA():
		return r.Op(r.abi.ops.hiddenArguments, dag.I64)
	case hooks.IsEntryPoint(r.CallingConv) || !r.abi.chip.IsHSA():
		r.Refuse("on %s it needs the HSA runtime's hidden arguments, which this function is not given", r.abi.chip.CPU)
	}
	if r.hidden == dag.NoReg {
		physical := r.Physical(HiddenArgumentsRegister)
		r.hidden = r.NewReg(dag.I64, false)
		r.LiveIns = append(r.LiveIns, dag.LiveIn{Physical: physical, Virtual: r.hidden})
	}
	return r.Read(r.hidden)
}

func (r *Runtime) loadHidden(t dag.Type, offset int64) dag.Value {
	return loadConstant(&r.Rewriter, t, r.With(dag.Add, r.hiddenArguments(), offset), t.Bits()/8)
}

// aperture returns the high word of the flat addresses of LDS or of the stack.
func (r *Runtime) aperture(space dag.AddrSpace) dag.Value {
	register, offset := "src_shared_base", int64(hiddenSharedBase)
	if space == chip.Private {
		register, offset = "src_private_base", hiddenPrivateBase
	}
	if r.abi.chip.Generation < chip.GFX7 {
		r.Refuse("%s has no flat addresses", r.abi.chip.CPU)
	}
	if r.abi.chip.Generation < chip.GFX9 {
		return r.loadHidden(dag.I32, offset)
	}
	read := dag.Node{Op: dag.CopyFromReg, Types: dag.Types{dag.I64, dag.Chain}}
	return r.highWord(r.Add(read, 0, r.Entry(), r.Leaf(dag.Register, dag.I64, int64(r.Physical(register)))).Value(0))
}

func (r *Runtime) highWord(address dag.Value) dag.Value {
	return r.Op(dag.ExtractElement, dag.I32, r.Cast(address, dag.Vector(dag.I32, 2)), r.Int(dag.I32, 1))
}

func (r *Runtime) pointsInto(space dag.AddrSpace, flat dag.Value) dag.Value {
	return r.Compare(r.highWord(flat), dag.SetEQ, r.aperture(space))
}

// cast converts a pointer. Null is -1 in LDS and on the stack, and 0 elsewhere.
func (r *Runtime) cast(v dag.Value, from, to dag.AddrSpace, t dag.Type) dag.Value {
	isSegment := func(space dag.AddrSpace) bool { return space == chip.Local || space == chip.Private }
	switch pointerType := r.Ops.Conventions.PointerType; {
	case r.Type(v) != pointerType(from) || t != pointerType(to):
		r.Refuse("a cast from address space %d to %d takes an %s and gives an %s", from, to, pointerType(from),
			pointerType(to))
	case from == to || chip.IsWide(from) && chip.IsWide(to):
		return v
	case from == chip.Constant32 && chip.IsWide(to):
		return r.Op(dag.BuildPair, t, v, r.Int(dag.I32, hooks.HighAddressBits(r.In)))
	case chip.IsWide(from) && to == chip.Constant32:
		return r.Op(dag.Truncate, t, v)
	case from == chip.Flat && isSegment(to):
		isNull := r.Compare(v, dag.SetEQ, r.Int(dag.I64, 0))
		return r.Op(dag.Select, t, isNull, r.Int(t, -1), r.Op(dag.Truncate, t, v))
	case isSegment(from) && to == chip.Flat:
		return r.segmentToFlat(v, from)
	default:
		r.Refuse("no pointer to address space %d is also one to address space %d", from, to)
	}
	return r.Leaf(dag.Undef, t, 0)
}

func (r *Runtime) segmentToFlat(v dag.Value, from dag.AddrSpace) dag.Value {
	flat := r.Op(dag.BuildPair, dag.I64, v, r.aperture(from))
	if r.Def(v).Op == dag.FrameIndex || knownbits.Of(r.Function, v, 0, nil).Zero != 0 {
		return flat
	}
	return r.Op(dag.Select, dag.I64, r.Compare(v, dag.SetEQ, r.Int(dag.I32, -1)), r.Int(dag.I64, 0), flat)
}

// trap asks the runtime's trap handler to abort the queue, or without one ends the wave.
func (r *Runtime) trap() {
	const abortQueue = 2
	c, withHandler := r.abi.chip, r.Ops.Lookup("AMDGPUISD::TRAP")
	switch {
	case !c.Has("trap-handler"):
		r.Effect(r.Ops.Lookup("AMDGPUISD::ENDPGM_TRAP"), dag.NoType)
	case c.Has("priv-enabled-trap2-nop-bug"):
		r.Effect(r.Ops.Lookup("AMDGPUISD::SIMULATED_TRAP"), dag.NoType)
	case c.Generation >= chip.GFX9:
		r.Effect(withHandler, dag.NoType, r.Leaf(dag.TargetConstant, dag.I16, abortQueue))
	default: // the handler cannot find the queue by itself
		queue := r.loadHidden(dag.I64, HiddenQueue)
		register := r.Leaf(dag.Register, dag.I64, int64(r.Physical("sgpr0_sgpr1")))
		write := dag.Node{Op: dag.CopyToReg, Types: dag.Types{dag.Chain, dag.Glue}}
		written := r.Add(write, 0, r.Chain, register, queue)
		r.Chain = written.Value(0)
		r.Effect(withHandler, dag.NoType, r.Leaf(dag.TargetConstant, dag.I16, abortQueue), register, written.Value(1))
	}
}
