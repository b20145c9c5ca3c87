package abi

import (
	"fmt"
	"math/bits"
	"slices"
	"strings"
	"sync"

	"github.com/gcn-isel/gcn-isel/dag"
	"github.com/gcn-isel/gcn-isel/target/gcn/internal/chip"
)

// Lowering lowers kernels for one processor. It is safe for concurrent use.
type Lowering struct {
	isHSA, flatScratch, architectedScratch               bool
	packsItems, padsUserRegisters, groupsInTrapRegisters bool

	reads    []inputSet // by dag.Op: the input that an intrinsic gives
	rewrites sync.Pool
}

// New returns the lowering of functions that are made with ops.
func New(c *chip.Chip, ops *dag.OpSet) *Lowering {
	l := &Lowering{
		isHSA: c.IsHSA(), flatScratch: c.FlatScratch(), architectedScratch: c.Has("architected-flat-scratch"),
		packsItems: c.Has("packed-tid"), padsUserRegisters: c.Has("user-sgpr-init16-bug") && c.WaveSize == 32,
		groupsInTrapRegisters: c.Has("architected-sgprs"), reads: make([]inputSet, ops.Len()),
	}
	for in, info := range inputs {
		if op := ops.Lookup("llvm.amdgcn." + info.intrinsic); op != dag.NoOp {
			l.reads[op] = 1 << in
		}
	}
	l.rewrites.New = func() any { return &rewrite{Lowering: l} }
	return l
}

func (l *Lowering) inputOf(op dag.Op) inputSet {
	if int(op) < len(l.reads) {
		return l.reads[op]
	}
	return 0
}

// Applies reports whether f is a kernel whose ABI is still to be laid out. One that came with a
// module, function info or live-ins has had that done by LLVM.
func (l *Lowering) Applies(f *dag.Function) bool {
	return f.CallingConv == Convention && !IsLowered(f) && (len(f.Params) > 0 || l.isHSA && !isCaptured(f))
}

func isCaptured(f *dag.Function) bool { return f.Module != "" || f.Carried != "" || len(f.LiveIns) > 0 }

// Lower replaces the contents of out with the kernel f, in which parameters and ids have become
// live-in registers and loads. out shares memory with f, and its own is reused.
func (l *Lowering) Lower(f, out *dag.Function) error {
	if err := l.check(f); err != nil {
		return &dag.Error{File: f.File, Line: f.Line, Msg: fmt.Sprintf("in @%s: %v", f.Name, err)}
	}
	r := l.rewrites.Get().(*rewrite)
	r.f, r.out = f, out
	r.run()
	r.f, r.out = nil, nil
	l.rewrites.Put(r)
	return nil
}

func (l *Lowering) check(f *dag.Function) error {
	for i, param := range f.Params {
		if t := param.Type; t.IsVector() && t.Elem() == dag.I1 {
			return fmt.Errorf("parameter %d is %s, which has no layout in memory; pass an integer", i, t)
		}
	}
	switch {
	case !l.isHSA:
		return fmt.Errorf("kernel parameters need the triple %s", chip.DefaultTriple)
	case isCaptured(f):
		return fmt.Errorf("a kernel with %d param lines gets its module, live-ins and function info from them, and cannot bring its own", len(f.Params))
	}
	for i := range f.Blocks {
		switch b := &f.Blocks[i]; {
		case slices.ContainsFunc(b.Successors, func(e dag.Edge) bool { return e.To == 0 }):
			return fmt.Errorf("bb.%d branches to the entry block, where the kernel's inputs arrive; give the loop a block of its own", b.Number)
		case len(f.Params) > 0 && len(b.Successors) == 0 && !endsProgram(f, b):
			return fmt.Errorf("the kernel runs off the end of bb.%d; end it with AMDGPUISD::ENDPGM", b.Number)
		}
	}
	return CheckLaunch(f.Kernel)
}

func endsProgram(f *dag.Function, b *dag.Block) bool {
	for id := b.End - 1; id >= b.First; id-- {
		if name := f.OpName(f.Node(id).Op); f.Ops.Conventions.EndsFunction(name) || strings.HasSuffix(name, "TRAP") {
			return true
		}
	}
	return false
}

// rewrite is the state of one lowering. Its memory is reused.
type rewrite struct {
	*Lowering
	f, out *dag.Function
	at     layout

	moved    []dag.Value // by NodeID of f: its first result in out
	params   []paramState
	paramOf  []int32 // by dag.Reg of f: one more than the index of its parameter
	operands []dag.Value
	words    []dag.Value // of the kernarg segment; NoValue if not needed

	liveIn [numInputs]dag.Reg
	// These hold for the block being written.
	entry  dag.Value
	local  [numInputs]dag.Value
	origin dag.Origin
}

type paramState struct {
	offset         int
	read, exported bool // anywhere; by a phi or past the entry block
	value          dag.Value
}

func (r *rewrite) run() {
	f, out := r.f, r.out
	old := *out
	*out = *f
	out.Graph = old.Graph
	out.Reset()
	out.Params, out.Regs, out.LiveIns = append(old.Params[:0], f.Params...), append(old.Regs[:0], f.Regs...), old.LiveIns[:0]
	out.Blocks, out.Memory = append(old.Blocks[:0], f.Blocks...), append(old.Memory[:0], f.Memory...)
	out.Symbols, out.Origins = append(old.Symbols[:0], f.Symbols...), old.Origins[:0]

	read := r.survey()
	set := r.complete(read, f)
	out.Kernel.Inputs, r.at = uint32(set), r.layOut(set)
	r.addLiveIns()
	r.moved = slices.Grow(r.moved[:0], f.Len())[:f.Len()]
	for i := range f.Blocks {
		r.block(i)
	}
}

// survey finds which parameters and inputs the kernel reads.
func (r *rewrite) survey() (read inputSet) {
	f := r.f
	r.paramOf, r.params = slices.Grow(r.paramOf[:0], len(f.Regs))[:len(f.Regs)], r.params[:0]
	clear(r.paramOf)
	end := 0
	for i, param := range f.Params {
		size := paramSize(param.Type)
		r.params = append(r.params, paramState{offset: alignUp(end, size)})
		r.paramOf[param.Reg], end = int32(i+1), alignUp(end, size)+size
	}
	for id := range dag.NodeID(f.Len()) {
		n := f.Node(id)
		if read |= r.inputOf(n.Op); n.Op != dag.CopyFromReg {
			continue
		}
		if p := r.paramRead(n); p != nil {
			p.read, p.exported = true, p.exported || !r.readsDirectly(id, n)
		}
	}
	for i := range f.Blocks {
		for _, phi := range f.Blocks[i].Phis {
			for _, in := range phi.Inputs {
				if p := r.param(in.Reg); p != nil {
					p.read, p.exported = true, true
				}
			}
		}
	}
	return read
}

func (r *rewrite) param(reg dag.Reg) *paramState {
	if !reg.IsVirtual() || r.paramOf[reg] == 0 {
		return nil
	}
	return &r.params[r.paramOf[reg]-1]
}

func (r *rewrite) paramRead(copyFromReg *dag.Node) *paramState {
	return r.param(dag.Reg(r.f.Def(r.f.Operand(copyFromReg, 1)).Bits()))
}

// readsDirectly reports whether the loaded parameter can stand in for a CopyFromReg.
func (r *rewrite) readsDirectly(id dag.NodeID, n *dag.Node) bool {
	return id < r.f.Blocks[0].End-1 && n.Uses(1) == 0 && n.Uses(2) == 0 && n.Flags&dag.Escapes == 0
}

func (r *rewrite) newReg(reg dag.VirtualReg) dag.Reg {
	regs := r.out.Regs
	if len(regs) > len(r.f.Regs) {
		reg.Number = regs[len(regs)-1].Number + 1
	} else {
		for i := range regs {
			reg.Number = max(reg.Number, regs[i].Number+1)
		}
	}
	r.out.Regs = append(regs, reg)
	return dag.Reg(len(regs))
}

func (r *rewrite) addLiveIns() {
	out := r.out
	for i := range out.Params { // they stay for the kernel's signature, but nothing reads them
		out.Params[i].Reg = r.newReg(dag.VirtualReg{})
	}
	for in, register := range r.at.registers {
		if register == "" {
			continue
		}
		if in > 0 && r.at.registers[in-1] == register {
			r.liveIn[in] = r.liveIn[in-1]
			continue
		}
		if r.liveIn[in] = dag.NoReg; inputs[in].intrinsic != "" {
			r.liveIn[in] = r.newReg(dag.VirtualReg{Type: dag.Int(32 * inputs[in].words), Divergent: input(in) >= itemX})
		}
		out.LiveIns = append(out.LiveIns, dag.LiveIn{Physical: ^dag.Reg(len(out.Symbols)), Virtual: r.liveIn[in]})
		out.Symbols = append(out.Symbols, dag.Symbol{Name: register})
	}
}

func (r *rewrite) block(index int) {
	f, b := r.f, &r.out.Blocks[index]
	first, end := b.First, b.End
	b.First, r.origin = dag.NodeID(r.out.Len()), dag.Origin{Line: int32(f.Line), Column: 1}
	for _, origin := range f.Origins[min(int(first), len(f.Origins)):min(int(end), len(f.Origins))] {
		r.origin.ID = max(r.origin.ID, origin.ID)
	}
	r.entry = r.add(dag.Node{Op: dag.EntryToken, Types: [dag.MaxResults]dag.Type{dag.Chain}}, 0)
	for in := range r.local {
		r.local[in] = dag.NoValue
	}
	start := r.entry
	if index == 0 {
		start = r.loadParams()
	}
	for id := first; id < end; id++ {
		n, added := f.Node(id), dag.NodeID(r.out.Len())
		if r.moved[id] = start; n.Op != dag.EntryToken {
			r.moved[id] = r.move(id, n)
		}
		if to := r.moved[id].Node(); int(id) < len(f.Origins) && (to >= added || to == r.entry.Node()) {
			r.out.Origins[to] = f.Origins[id]
		}
	}
	b.End = dag.NodeID(r.out.Len())
}

func (r *rewrite) move(id dag.NodeID, n *dag.Node) dag.Value {
	if in := r.inputOf(n.Op); in != 0 {
		return r.keepIfLoose(n, r.input(input(bits.TrailingZeros32(uint32(in)))))
	}
	switch {
	case n.Op.IsLeaf():
		return r.leaf(n.Op, n.Types[0], n.Bits())
	case n.Op == dag.CopyFromReg && r.paramRead(n) != nil && r.readsDirectly(id, n):
		return r.cast(n.Types[0], r.paramRead(n).value)
	case n.Op == dag.Add && r.inputOf(r.f.Def(r.f.Operand(n, 0)).Op).has(hiddenArguments):
		if offset, ok := r.f.Constant(r.f.Operand(n, 1)); ok { // one offset fits in the load
			return r.keepIfLoose(n, r.kernargAt(r.hiddenOffset()+int(offset)))
		}
	}
	r.operands = r.operands[:0]
	for _, v := range r.f.Operands(n) {
		r.operands = append(r.operands, r.moved[v.Node()]+dag.Value(v.Result()))
	}
	v := r.add(*n, n.Detail(), r.operands...)
	for result := range n.Types {
		if n.Flags&dag.Escapes != 0 && n.Types[result].IsValue() {
			r.out.Use(v + dag.Value(result))
		}
	}
	return v
}

// keepIfLoose lets v leave the graph if the node that it replaces did.
func (r *rewrite) keepIfLoose(replaced *dag.Node, v dag.Value) dag.Value {
	if replaced.Flags&dag.Escapes != 0 {
		v = r.node(dag.Freeze, r.out.Type(v), v)
		r.out.Def(v).Flags |= dag.Escapes
		r.out.Use(v)
	}
	return v
}

// input returns an input's value in the current block.
func (r *rewrite) input(in input) dag.Value {
	if r.local[in] != dag.NoValue {
		return r.local[in]
	}
	var v dag.Value
	switch {
	case in == hiddenArguments:
		v = r.kernargAt(r.hiddenOffset())
	case in >= itemX:
		v = r.itemID(int(in - itemX))
	case in == groupY && r.groupsInTrapRegisters:
		v = r.withConstant(dag.And, r.readLiveIn(in), 0xffff)
	case in == groupZ && r.groupsInTrapRegisters:
		v = r.withConstant(dag.Srl, r.readLiveIn(in), 16)
	default:
		v = r.readLiveIn(in)
	}
	r.local[in] = v
	return v
}

func (r *rewrite) hiddenOffset() int {
	size, _ := explicitArguments(r.f.Params)
	return alignUp(size, hiddenAlign)
}

func (r *rewrite) itemID(axis int) dag.Value {
	v := r.readLiveIn(itemX + input(axis))
	if r.at.packedItems {
		if axis > 0 {
			v = r.withConstant(dag.Srl, v, int64(axis*itemIDBits))
		}
		v = r.withConstant(dag.And, v, itemIDMask)
	}
	width := max(bits.Len32(MaxItemID(r.f.Kernel, axis)), 1)
	return r.node(dag.AssertZext, dag.I32, v, r.leaf(dag.ValueType, dag.Chain, dag.ValueTypeBits(dag.Int(width), width)))
}

func (r *rewrite) readLiveIn(in input) dag.Value {
	reg := r.out.Regs[r.liveIn[in]]
	n := dag.Node{Op: dag.CopyFromReg, Types: [dag.MaxResults]dag.Type{reg.Type, dag.Chain}}
	if reg.Divergent {
		n.Flags = dag.Divergent
	}
	return r.add(n, 0, r.entry, r.leaf(dag.Register, reg.Type, int64(r.liveIn[in])))
}

func (r *rewrite) add(n dag.Node, detail uint32, operands ...dag.Value) dag.Value {
	r.noteOrigin()
	return r.out.AddNode(n, detail, operands...).Value(0)
}

func (r *rewrite) leaf(op dag.Op, t dag.Type, bits int64) dag.Value {
	r.noteOrigin()
	return r.out.AddLeaf(op, t, bits)
}

// noteOrigin gives the next node a name that no other in its block has.
func (r *rewrite) noteOrigin() {
	if len(r.f.Origins) > 0 {
		r.origin.ID++
		r.out.Origins = append(r.out.Origins, r.origin)
	}
}

// node adds a node with one result, which is as divergent as its first operand.
func (r *rewrite) node(op dag.Op, t dag.Type, operands ...dag.Value) dag.Value {
	return r.add(dag.Node{Op: op, Flags: r.out.Def(operands[0]).Flags & dag.Divergent, Types: [dag.MaxResults]dag.Type{t}}, 0, operands...)
}

func (r *rewrite) withConstant(op dag.Op, v dag.Value, constant int64) dag.Value {
	t := r.out.Type(v)
	return r.node(op, t, v, r.leaf(dag.Constant, t, constant))
}

func (r *rewrite) cast(t dag.Type, v dag.Value) dag.Value {
	if r.out.Type(v) == t {
		return v
	}
	return r.node(dag.Bitcast, t, v)
}
