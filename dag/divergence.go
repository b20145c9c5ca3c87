package dag

import (
	"strings"

	"github.com/gcn-isel/gcn-isel/internal/flow"
	"github.com/gcn-isel/gcn-isel/internal/reuse"
)

// analysis finds the nodes and registers whose values may differ between lanes. It starts from the
// marks that the function has, and adds every one that follows from them.
//
// One sweep over the nodes settles a function whose marks are right, or that has no loops. What
// that leaves is flooded along the uses, so that each node and register is marked at most once.
type analysis struct {
	*outline
	feeds   adjacency // from a register to those that phis and plain copies pass it to
	readers adjacency // from a register to the nodes that took it for uniform in the sweep
	users   adjacency // from a node to those that take its values; built when first needed
	leavers adjacency // from a loop's header to the registers that diverge if lanes leave it apart
	joins   flow.Joins[BlockID]

	vouched            []bool // by register: it is uniform, for a reason that the DAG does not show
	hasUsers, hasJoins bool
	hasPlainSplit      bool // a brcond diverges, so the order in which the wave takes the edges is not settled

	// What has been marked, and not yet followed.
	regs   []Reg
	nodes  []NodeID
	splits []BlockID
}

func (a *analysis) run(o *outline) {
	a.outline, a.hasUsers, a.hasJoins, a.hasPlainSplit = o, false, false, false
	a.readers.reset(len(o.f.Regs))
	a.linkRegisters()
	a.findMasks()
	a.seedRegisters()
	a.seedBranches()
	a.flood()
	a.sweep()
	for a.flood(); len(a.splits) > 0; a.flood() {
		a.followSplits()
	}
}

// diverges reports whether a node's operation and operands make its results differ between lanes.
func (f *Function) diverges(n *Node) bool {
	var properties Properties
	if info := f.info(n.Op); info != nil {
		properties = info.Properties
	}
	switch {
	case properties&AlwaysUniform != 0 || f.Ops.Role(n.Op)&GivesMask != 0:
		return false
	case properties&AlwaysDivergent != 0 || n.Flags&HasMemory != 0 && f.readsPerLane(n):
		return true
	case n.Op == CopyFromReg:
		return f.registerDiverges(f.copiedRegister(n))
	case n.numOperands == 0 || n.Op == TokenFactor:
		return false
	}
	for _, v := range f.Operands(n) {
		if def := f.Def(v); def.Divergent() && def.carriesData(v.Result()) {
			return true
		}
	}
	return false
}

func (f *Function) registerDiverges(r Reg) bool {
	if r.IsVirtual() {
		return f.Regs[r].Divergent
	}
	return !f.Ops.Conventions.IsScalar(f.PhysicalName(r))
}

// carriesData tells values and carries from the chains and the glue that only order.
func (n *Node) carriesData(result int) bool {
	t := n.Types[result]
	return t.IsValue() || t == Glue && n.Op != CopyToReg && n.Op != CopyFromReg
}

// takesPointer tells a target's load from a node whose memory operand merely names no address space.
func (f *Function) takesPointer(n *Node, space AddrSpace) bool {
	return n.NumOperands() > 1 && f.Type(f.Operand(n, 0)) == Chain && f.Def(f.Operand(n, 1)).Op != TargetConstant &&
		f.Type(f.Operand(n, 1)) == f.Ops.Conventions.PointerType(space)
}

// readsPerLane reports whether lanes may get different values from one address.
func (f *Function) readsPerLane(n *Node) bool {
	switch m := f.MemOperand(n); {
	case m.Flags&Reads == 0:
		return false
	case n.Op < FirstTargetOp:
		return m.Flags&Writes != 0 || f.Ops.Conventions.IsPerLane(m.Space)
	case f.Ops.Conventions.IsPerLane(m.Space) && f.takesPointer(n, m.Space):
		return true
	default:
		// Some target nodes, such as counters, update memory once for all lanes. Atomics do not.
		name := f.OpName(n.Op)
		return m.Flags&Writes != 0 && (strings.Contains(name, "ATOMIC") || strings.Contains(name, "atomic"))
	}
}

func (a *analysis) linkRegisters() {
	a.feeds.reset(len(a.f.Regs))
	for _, write := range a.writes {
		if source := a.copiedFrom(write.reg); source != write.reg {
			a.feeds.add(int32(source), int32(write.reg))
		}
	}
	for i := range a.f.Blocks {
		for _, phi := range a.f.Blocks[i].Phis {
			for _, in := range phi.Inputs {
				a.feeds.add(int32(in.Reg), int32(phi.Result))
			}
		}
	}
}

// findMasks finds the registers that hold sets of lanes. LLVM marks those and their copies as
// divergent, after the conditions that they come from; these marks are removed.
func (a *analysis) findMasks() {
	f := a.f
	found := func(r Reg) {
		if reg := &f.Regs[r]; !reg.Mask {
			reg.Mask, reg.Divergent = true, false
			a.regs = append(a.regs, r)
		}
	}
	for r := range f.Regs {
		f.Regs[r].Mask = false
	}
	for _, write := range a.writes {
		if f.Ops.Role(a.written(write.reg).Op)&GivesMask != 0 {
			found(write.reg)
		}
	}
	for len(a.regs) > 0 {
		for to := range a.feeds.from(int32(pop(&a.regs))) {
			found(Reg(to))
		}
	}
}

func (a *analysis) seedRegisters() {
	f := a.f
	a.vouched = reuse.Cleared(a.vouched, len(f.Regs))
	for _, operand := range a.inAssembly { // their classes are constraints, not hints
		if a.hasScalarClass(operand.reg) {
			a.vouched[operand.reg] = true
		} else if a.definitions[operand.reg].node == operand.node {
			a.markRegister(operand.reg)
		}
	}
	for r := range f.Regs {
		if f.Regs[r].Divergent {
			f.Regs[r].Divergent = false
			a.markRegister(Reg(r))
		}
	}
	for _, in := range f.LiveIns {
		if in.Virtual != NoReg && f.registerDiverges(in.Physical) {
			a.markRegister(in.Virtual)
		}
	}
	for _, read := range a.reads {
		if n := f.Node(read.node); f.Regs[read.reg].Mask {
			n.Flags &^= Divergent
		} else if n.Divergent() {
			a.markRegister(read.reg)
		}
	}
	for _, write := range a.writes {
		switch n := f.Node(write.node); {
		case !n.Divergent():
		case f.Regs[write.reg].Mask:
			n.Flags &^= Divergent
		case f.IsCaptured() && a.hasScalarClass(write.reg):
			// LLVM saw the same mark, and still chose that class, from its analysis of the IR.
			a.vouched[write.reg] = true
		default:
			a.markRegister(write.reg)
		}
	}
}

func (a *analysis) hasScalarClass(r Reg) bool {
	class := a.f.Regs[r].Class
	return class != "" && a.f.Ops.Conventions.IsScalar(class)
}

func (a *analysis) seedBranches() {
	f := a.f
	for i := range f.Blocks {
		id := f.Branch(&f.Blocks[i])
		if id == NoNode {
			continue
		}
		switch n := f.Node(id); {
		case n.Op == BrCond:
			n.Flags &^= Divergent // its condition decides, in the sweep
		case n.Divergent() || f.Ops.Role(n.Op)&Branches != 0:
			a.splits = append(a.splits, BlockID(i))
		}
	}
}

// sweep marks the nodes in order, each after its operands.
func (a *analysis) sweep() {
	f := a.f
	nodes := f.Nodes()
	for i := range nodes {
		switch n := &nodes[i]; {
		case n.Op <= TokenFactor:
		case !n.Divergent():
			if f.diverges(n) {
				a.markNode(NodeID(i))
			}
		case f.Ops.Role(n.Op)&GivesMask != 0:
			n.Flags &^= Divergent
		}
	}
	for _, read := range a.reads {
		if !nodes[read.node].Divergent() {
			a.readers.add(int32(read.reg), int32(read.node))
		}
	}
}

func (a *analysis) markNode(id NodeID) {
	n := a.f.Node(id)
	n.Flags |= Divergent
	if reg := a.f.copiedRegister(n); n.Op == CopyToReg && reg.IsVirtual() {
		a.markRegister(reg)
	} else if a.f.isTerminator(n) {
		a.splits = append(a.splits, a.f.blockOf(id))
		a.hasPlainSplit = a.hasPlainSplit || n.Op == BrCond
	}
}

func (a *analysis) markRegister(r Reg) {
	reg := &a.f.Regs[r]
	if reg.Divergent || reg.Mask || a.vouched[r] {
		return
	}
	reg.Divergent, a.regs = true, append(a.regs, r)
	if a.hasScalarClass(r) {
		reg.Class = ""
	}
}

// flood follows the new marks along the uses of registers and nodes.
func (a *analysis) flood() {
	reconsider := func(id NodeID) {
		if n := a.f.Node(id); !n.Divergent() && a.f.diverges(n) {
			a.markNode(id)
			a.nodes = append(a.nodes, id)
		}
	}
	for len(a.regs) > 0 {
		r := int32(pop(&a.regs))
		for to := range a.feeds.from(r) {
			a.markRegister(Reg(to))
		}
		for reader := range a.readers.from(r) {
			reconsider(NodeID(reader))
		}
		for len(a.nodes) > 0 {
			a.findUsers()
			for user := range a.users.from(int32(pop(&a.nodes))) {
				reconsider(NodeID(user))
			}
		}
	}
}

func (a *analysis) findUsers() {
	if a.hasUsers {
		return
	}
	f := a.f
	a.hasUsers = true
	a.users.reset(f.Len())
	for id := range NodeID(f.Len()) {
		n := f.Node(id)
		if n.Op <= TokenFactor || n.Divergent() {
			continue
		}
		for _, v := range f.Operands(n) {
			if def := f.Def(v); !def.Op.IsLeaf() && def.carriesData(v.Result()) {
				a.users.add(int32(v.Node()), int32(id))
			}
		}
	}
}
