package abi

import (
	"cmp"
	"fmt"
	"math/bits"
	"slices"

	"github.com/gcn-isel/gcn-isel/dag"
	"github.com/gcn-isel/gcn-isel/internal/reuse"
	"github.com/gcn-isel/gcn-isel/internal/round"
	"github.com/gcn-isel/gcn-isel/target/gcn/internal/chip"
	"github.com/gcn-isel/gcn-isel/target/gcn/internal/rewrite"
)

// maxArgumentBytes bounds the parameters of a kernel, far above what a runtime passes.
const maxArgumentBytes = 1 << 20

// Kernels is the pass that replaces a kernel's parameters and ids with live-in registers and loads.
// It serves one goroutine, and reuses its memory.
type Kernels struct {
	rewrite.Rewriter
	abi *Lowering

	layout        Layout
	explicitBytes int
	params        []paramState
	paramOf       []int32 // by dag.Reg: one more than the index of its parameter
	words         []word
	inputReaders  []dag.NodeID // in order
	liveIn        [NumInputs]dag.Reg
	inBlock       [NumInputs]dag.Value // each input's value in the open block, or NoValue
}

type paramState struct {
	offset   int
	read     bool // anywhere
	exported bool // a phi reads it, or a block after the first
	value    dag.Value
}

// NewKernels returns the pass for a processor.
func NewKernels(a *Lowering) *Kernels { return &Kernels{abi: a} }

// Applies reports whether f is a kernel whose ABI is still to be laid out. One that came with a
// module, function info or live-ins has had that done by LLVM.
func (k *Kernels) Applies(f *dag.Function) bool {
	return f.CallingConv == Convention && !IsLowered(f) && (len(f.Params) > 0 || !isCaptured(f) && k.abi.chip.IsHSA())
}

func isCaptured(f *dag.Function) bool { return f.Module != "" || f.Carried != "" || len(f.LiveIns) > 0 }

// Lower makes out from the kernel f.
func (k *Kernels) Lower(f, out *dag.Function) *rewrite.Refusal {
	k.explicitBytes, _ = ExplicitArguments(f.Params)
	if err := k.check(f); err != nil {
		return &rewrite.Refusal{Node: dag.NoNode, Cause: err.Error()}
	}
	k.Begin(f, out)
	k.findParams()
	k.Kernel.Inputs = uint32(k.findInputs())
	k.layout = k.abi.Layout(out)
	k.addLiveIns()
	readers := k.inputReaders
	for i, b := range f.Blocks {
		if i > 0 && (len(readers) == 0 || readers[0] >= b.End) {
			k.CopyBlock(b)
			continue
		}
		k.lowerBlock(i)
		for len(readers) > 0 && readers[0] < b.End {
			readers = readers[1:]
		}
	}
	return k.Done()
}

func (k *Kernels) check(f *dag.Function) error {
	for i, param := range f.Params {
		if t := param.Type; t.IsVector() && t.Elem() == dag.I1 {
			return fmt.Errorf("parameter %d is %s, which has no layout in memory; pass an integer", i, t)
		}
	}
	switch {
	case !k.abi.chip.IsHSA():
		return fmt.Errorf("kernel parameters need the triple %s", chip.DefaultTriple)
	case isCaptured(f):
		return fmt.Errorf("a kernel with %d param lines gets its module, live-ins and function info from them, "+
			"and cannot bring its own", len(f.Params))
	case k.explicitBytes > maxArgumentBytes:
		return fmt.Errorf("the parameters take %d bytes, more than the limit of %d", k.explicitBytes, maxArgumentBytes)
	}
	if b := OpenEnd(f); b != nil && len(f.Params) > 0 {
		return fmt.Errorf("the kernel runs off the end of bb.%d; end it with AMDGPUISD::ENDPGM", b.Number)
	}
	return cmp.Or(k.abi.checkLDS(int(f.Kernel.LDSBytes)), CheckGroupSize(f.Kernel))
}

// OpenEnd returns a block after which control has nowhere to go, or nil if there is none.
func OpenEnd(f *dag.Function) *dag.Block {
	ends := func(n dag.Node) bool { return f.Ops.Role(n.Op)&(dag.Returns|dag.Stops) != 0 }
	for i := range f.Blocks {
		if b := &f.Blocks[i]; len(b.Successors) == 0 && !slices.ContainsFunc(f.Nodes()[b.First:b.End], ends) {
			return b
		}
	}
	return nil
}

// findParams places the parameters, and notes those that phis read.
func (k *Kernels) findParams() {
	f := k.In
	k.paramOf, k.params = reuse.Cleared(k.paramOf, len(f.Regs)), k.params[:0]
	for i, at := range Arguments(f.Params) {
		k.params = append(k.params, paramState{offset: at.Offset})
		k.paramOf[f.Params[i].Reg] = int32(i + 1)
	}
	for i := range f.Blocks {
		for _, phi := range f.Blocks[i].Phis {
			for _, in := range phi.Inputs {
				if p := k.param(in.Reg); p != nil {
					p.read, p.exported = true, true
				}
			}
		}
	}
}

// findInputs returns the inputs that the kernel needs, and notes the parameters that nodes read.
func (k *Kernels) findInputs() inputSet {
	var read inputSet
	calls := false
	nodes := k.In.Nodes()
	k.inputReaders = k.inputReaders[:0]
	for id := range nodes {
		if n := &nodes[id]; n.Op >= dag.FirstTargetOp {
			if input := k.inputOf(n.Op); input != 0 {
				read, k.inputReaders = read|input, append(k.inputReaders, dag.NodeID(id))
			}
			calls = calls || n.Op == k.abi.ops.call
		} else if n.Op == dag.CopyFromReg && k.paramRead(n) != nil {
			p := k.paramRead(n)
			p.read, p.exported = true, p.exported || !k.readsDirectly(dag.NodeID(id))
		}
	}
	for axis := range k.Kernel.GroupSize {
		if MaxItemID(k.Kernel, axis) == 0 { // the hardware is not asked for an id that is always 0
			read &^= 1 << (ItemX + Input(axis))
		}
	}
	return k.abi.complete(read, k.In, calls)
}

func (k *Kernels) inputOf(op dag.Op) inputSet {
	if int(op) < len(k.abi.inputOf) {
		return k.abi.inputOf[op]
	}
	return 0
}

func (k *Kernels) param(reg dag.Reg) *paramState {
	if !reg.IsVirtual() || k.paramOf[reg] == 0 {
		return nil
	}
	return &k.params[k.paramOf[reg]-1]
}

// paramRead returns the parameter that a node reads, or nil.
func (k *Kernels) paramRead(n *dag.Node) *paramState {
	if n.Op != dag.CopyFromReg {
		return nil
	}
	return k.param(rewrite.Register(k.In, n))
}

// readsDirectly reports whether the loaded parameter can stand in for a CopyFromReg.
func (k *Kernels) readsDirectly(id dag.NodeID) bool {
	n := k.In.Node(id)
	return id < k.In.Blocks[0].End && n.Uses(1) == 0 && n.Uses(2) == 0
}

func (k *Kernels) addLiveIns() {
	for i := range k.Params { // they stay for the kernel's signature, but nothing reads them
		k.Params[i].Reg = k.NewReg(dag.NoType, false)
	}
	for in, register := range k.layout.Registers {
		switch {
		case register.Words == 0:
			continue
		case in > 0 && k.layout.Registers[in-1] == register:
			k.liveIn[in] = k.liveIn[in-1]
			continue
		case inputs[in].intrinsic == "":
			k.liveIn[in] = dag.NoReg
		default:
			k.liveIn[in] = k.NewReg(dag.Int(32*register.Words), Input(in) >= ItemX)
		}
		k.LiveIns = append(k.LiveIns, dag.LiveIn{Physical: k.Physical(register.name()), Virtual: k.liveIn[in]})
	}
}

func (k *Kernels) lowerBlock(index int) {
	b := &k.In.Blocks[index]
	k.OpenBlock(*b)
	k.At(dag.NoNode)
	for in := range k.inBlock {
		k.inBlock[in] = dag.NoValue
	}
	if index == 0 {
		k.loadParams()
	}
	for id := b.First; id < b.End; id++ {
		n, v := &k.In.Nodes()[id], dag.NoValue
		if n.Op >= dag.FirstTargetOp || n.Op == dag.CopyFromReg || n.Op == dag.Add {
			v = k.replacement(id, n)
		}
		if v != dag.NoValue {
			k.Replace(id, v)
		} else if !n.Op.IsLeaf() {
			k.Keep(id)
		}
	}
}

// replacement returns the value of a node that reads an input or a parameter, and otherwise NoValue.
func (k *Kernels) replacement(id dag.NodeID, n *dag.Node) dag.Value {
	k.At(id)
	if set := k.inputOf(n.Op); set != 0 {
		return k.input(Input(bits.TrailingZeros32(uint32(set))))
	}
	if p := k.paramRead(n); p != nil && k.readsDirectly(id) {
		return k.Cast(p.value, n.Types[0])
	}
	if n.Op == dag.Add && k.In.Def(k.In.Operand(n, 0)).Op == k.abi.ops.hiddenArguments {
		if offset, ok := k.In.Constant(k.In.Operand(n, 1)); ok { // one offset fits in the load
			return k.kernargAt(k.hiddenOffset() + int(offset))
		}
	}
	return dag.NoValue
}

// input returns an input's value in the open block.
func (k *Kernels) input(in Input) dag.Value {
	v := k.inBlock[in]
	switch {
	case v != dag.NoValue:
	case in == HiddenArguments:
		v = k.kernargAt(k.hiddenOffset())
	case in >= ItemX:
		v = k.itemID(int(in - ItemX))
	case in == GroupY && k.abi.groupsInTrapRegisters:
		v = k.With(dag.And, k.Read(k.liveIn[in]), 0xffff)
	case in == GroupZ && k.abi.groupsInTrapRegisters:
		v = k.With(dag.Srl, k.Read(k.liveIn[in]), 16)
	default:
		v = k.Read(k.liveIn[in])
	}
	k.inBlock[in] = v
	return v
}

func (k *Kernels) hiddenOffset() int { return round.Up(k.explicitBytes, HiddenAlign) }

func (k *Kernels) itemID(axis int) dag.Value {
	width := bits.Len32(MaxItemID(k.Kernel, axis))
	if width == 0 {
		return k.Int(dag.I32, 0)
	}
	v := k.Read(k.liveIn[ItemX+Input(axis)])
	if k.layout.PackedItems {
		if axis > 0 {
			v = k.With(dag.Srl, v, int64(axis*itemIDBits))
		}
		v = k.With(dag.And, v, itemIDMask)
	}
	return k.Op(dag.AssertZext, dag.I32, v, k.Leaf(dag.ValueType, dag.Chain, dag.ValueTypeBits(dag.Int(width), width)))
}
