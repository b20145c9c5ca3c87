package dag

import "strings"

// inferrer works out divergence for text that does not mark it. It joins nodes and registers in
// one graph, and floods that from the sources of divergence, so loops cost no extra passes.
type inferrer struct {
	f         *Function
	spreadsTo adjacency
	divergent []bool
	pending   []int32
	defined   []bool // by register: the function says where its value comes from
}

// The vertices are the nodes, then the virtual registers, then one that stands for control flow.
func (d *inferrer) regVertex(r Reg) int32 { return int32(d.f.Len()) + int32(r) }
func (d *inferrer) controlVertex() int32  { return d.regVertex(Reg(len(d.f.Regs))) }

func (d *inferrer) infer(f *Function) {
	d.f, d.pending = f, d.pending[:0]
	vertices := int(d.controlVertex()) + 1
	d.spreadsTo.reset(vertices)
	d.divergent, d.defined = filled(d.divergent, vertices, false), filled(d.defined, len(f.Regs), false)

	for id := range NodeID(f.Len()) {
		if n := f.Node(id); !n.Op.IsLeaf() {
			d.addNode(id, n)
		}
	}
	d.addRegisters()
	for len(d.pending) > 0 {
		vertex := d.pending[len(d.pending)-1]
		d.pending = d.pending[:len(d.pending)-1]
		d.spreadsTo.each(vertex, d.mark)
	}
	for id := range NodeID(f.Len()) {
		if d.divergent[id] {
			f.Node(id).Flags |= Divergent
		}
	}
}

func (d *inferrer) mark(vertex int32) {
	if !d.divergent[vertex] {
		d.divergent[vertex] = true
		d.pending = append(d.pending, vertex)
	}
}

func (d *inferrer) addNode(id NodeID, n *Node) {
	f, vertex := d.f, int32(id)
	var properties Properties
	if info := f.info(n.Op); info != nil {
		properties = info.Properties
	}
	if properties&AlwaysUniform != 0 {
		return
	}
	if properties&AlwaysDivergent != 0 || n.Divergent() || d.readsPerLane(n) {
		d.mark(vertex)
	}
	if reg := f.copiedRegister(n); reg != NoReg {
		switch {
		case n.Op == CopyToReg && reg.IsVirtual():
			d.define(reg, vertex)
		case n.Op == CopyToReg:
		case reg.IsVirtual():
			d.spreadsTo.add(d.regVertex(reg), vertex)
		case !f.Ops.Conventions.IsScalar(f.PhysicalName(reg)):
			d.mark(vertex)
		}
	}
	for _, v := range f.Operands(n) {
		switch def := f.Def(v); {
		case def.Op == BasicBlock:
			d.spreadsTo.add(vertex, d.controlVertex())
		case def.Op.IsLeaf() || f.Type(v) == Chain:
		case f.Type(v) == Glue && (def.Op == CopyToReg || def.Op == CopyFromReg):
			// Such glue only orders, unlike a carry.
		default:
			d.spreadsTo.add(int32(v.Node()), vertex)
		}
	}
}

// readsPerLane reports whether lanes may get different values from one address.
func (d *inferrer) readsPerLane(n *Node) bool {
	m := d.f.MemOperand(n)
	if m == nil || m.Flags&Reads == 0 {
		return false
	}
	if m.Flags&Writes != 0 {
		// Some target nodes, such as counters, update memory once for all lanes. Atomics do not.
		name := d.f.OpName(n.Op)
		return n.Op < FirstTargetOp || strings.Contains(name, "ATOMIC") || strings.Contains(name, "atomic")
	}
	return n.Op == Load && d.f.Ops.Conventions.IsPerLane(m.Space)
}

// isScalar reports whether a register's class makes it uniform. An i1 in a scalar class is a lane mask.
func (d *inferrer) isScalar(r Reg) bool {
	reg := &d.f.Regs[r]
	return reg.Class != "" && reg.Type != I1 && d.f.Ops.Conventions.IsScalar(reg.Class)
}

func (d *inferrer) define(r Reg, source int32) {
	if d.defined[r] = true; !d.isScalar(r) {
		d.spreadsTo.add(source, d.regVertex(r))
	}
}

func (d *inferrer) addRegisters() {
	f := d.f
	for _, param := range f.Params {
		d.defined[param.Reg] = true
	}
	for _, in := range f.LiveIns {
		if in.Virtual != NoReg && f.Ops.Conventions.IsScalar(f.PhysicalName(in.Physical)) {
			d.defined[in.Virtual] = true
		}
	}
	for i := range f.Blocks {
		for _, phi := range f.Blocks[i].Phis {
			// After a divergent branch, lanes may reach a phi by different edges or in different iterations.
			d.define(phi.Result, d.controlVertex())
			for _, input := range phi.Inputs {
				d.define(phi.Result, d.regVertex(input.Reg))
			}
		}
	}
	for r := range Reg(len(f.Regs)) {
		// LLVM gives a register a vector class because its value is divergent.
		class := f.Regs[r].Class
		if !d.defined[r] && !d.isScalar(r) || class != "" && !f.Ops.Conventions.IsScalar(class) {
			d.mark(d.regVertex(r))
		}
	}
}

// copiedRegister returns the register of a well-formed CopyFromReg or CopyToReg, and else NoReg.
func (f *Function) copiedRegister(n *Node) Reg {
	if n.Op != CopyFromReg && n.Op != CopyToReg {
		return NoReg
	}
	return Reg(f.Def(f.Operand(n, 1)).Bits())
}

func markDivergentRegisters(f *Function) {
	for i := range f.own.nodes {
		if n := &f.own.nodes[i]; n.Divergent() {
			if reg := f.copiedRegister(n); reg.IsVirtual() {
				f.Regs[reg].Divergent = true
			}
		}
	}
}
