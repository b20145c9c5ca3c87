package structure

import (
	"github.com/gcn-isel/gcn-isel/dag"
	"github.com/gcn-isel/gcn-isel/target/gcn/internal/rewrite"
)

// HasMaskBranches reports whether some branch of f works on the EXEC mask already.
func HasMaskBranches(f *dag.Function) bool {
	for i := range f.Blocks {
		if id := f.Branch(&f.Blocks[i]); id != dag.NoNode && f.Node(id).Op != dag.BrCond {
			return true
		}
	}
	return false
}

// Unmask makes out from f, with a plain branch for each one on the EXEC mask. A set of lanes becomes
// an i1 that says in each lane whether it is in the set.
func (p *Pass) Unmask(f, out *dag.Function) *rewrite.Refusal {
	p.Begin(f, out)
	p.markInputsOfMasks()
	for i, reg := range p.Regs {
		if reg.Mask {
			p.Regs[i] = dag.VirtualReg{Number: reg.Number, Type: dag.I1, Divergent: true, Mask: true}
		}
	}
	for _, b := range f.Blocks {
		p.OpenBlock(b)
		for id := b.First; id < b.End; id++ {
			p.unmaskNode(id)
		}
	}
	for i := range p.Regs {
		p.Regs[i].Mask = false
	}
	return p.finish()
}

// markInputsOfMasks finds the registers that hold sets of lanes because a phi takes them as such.
func (p *Pass) markInputsOfMasks() {
	p.spreader.reset(len(p.Regs))
	for i := range p.In.Blocks {
		for _, phi := range p.In.Blocks[i].Phis {
			for _, in := range phi.Inputs {
				p.spreader.link(phi.Result, in.Reg)
			}
		}
	}
	p.spreader.spread(func(reg dag.Reg) bool { return p.Regs[reg].Mask }, func(reg dag.Reg) { p.Regs[reg].Mask = true })
}

func (p *Pass) unmaskNode(id dag.NodeID) {
	n, ops := p.In.Node(id), &p.masks.Ops
	p.At(id)
	switch {
	case n.Op == ops.Rejoin:
		p.skip(id)
	case n.Op == ops.Break:
		p.Define(id.Value(0), p.Op(dag.Or, dag.I1, p.Value(p.In.Operand(n, 0)), p.isInSet(p.In.Operand(n, 1))))
	case n.Op == ops.If || n.Op == ops.Else || n.Op == ops.Loop:
		// The lanes that fail the test wait at the label, or go round the loop again.
		fails := p.With(dag.Xor, p.isInSet(p.In.Operand(n, 1)), -1)
		chain := p.Value(p.In.Operand(n, 0))
		if n.Op != ops.Loop {
			p.Define(id.Value(0), fails)
			chain = p.writeSetEarly(id, chain)
		}
		chain = p.Op(dag.BrCond, dag.Chain, chain, fails, p.Value(p.In.Operand(n, 2)))
		p.Define(id.Value(1), chain)
		if n.Op == ops.Loop {
			p.Define(id.Value(0), chain)
		}
	case p.Ops.Role(n.Op)&dag.Branches != 0:
		p.Refuse("a function with a divergent brcond cannot have it too")
	case n.Op == dag.CopyFromReg && p.namesSet(n):
		p.Define(id.Value(0), p.Read(rewrite.Register(p.In, n)))
		p.Define(id.Value(1), p.Value(p.In.Operand(n, 0)))
	case n.Op == dag.CopyToReg && p.namesSet(n):
		if v := p.In.Operand(n, 2); p.Ops.Role(p.In.Def(v).Op)&dag.Branches != 0 {
			p.skip(id)
		} else {
			p.Define(id.Value(0), p.Write(p.Value(p.In.Operand(n, 0)), rewrite.Register(p.In, n), p.isInSet(v)))
		}
	default:
		p.CopyNode(id, p.plainValue)
	}
}

// writeSetEarly does the copies of a branch's set of lanes, which follow it, and returns their chain.
func (p *Pass) writeSetEarly(branch dag.NodeID, chain dag.Value) dag.Value {
	end := p.In.Blocks[len(p.Blocks)-1].End
	for id := branch + 1; id < end; id++ {
		if n := p.In.Node(id); n.Op == dag.CopyToReg && p.In.Operand(n, 2) == branch.Value(0) {
			chain = p.Write(chain, rewrite.Register(p.In, n), p.Value(branch.Value(0)))
		}
	}
	return chain
}

func (p *Pass) namesSet(copied *dag.Node) bool {
	reg := rewrite.Register(p.In, copied)
	return reg.IsVirtual() && p.Regs[reg].Mask
}

// isInSet returns the i1 for a set of lanes of the source, or for a condition.
func (p *Pass) isInSet(set dag.Value) dag.Value {
	v := p.Value(set)
	switch bits, isConstant := p.Constant(v); {
	case p.Type(v) == dag.I1:
		return v
	case p.Def(v).Op.IsUndef():
		return p.Leaf(dag.Undef, dag.I1, 0)
	case isConstant && (bits == 0 || bits == -1):
		return p.Int(dag.I1, bits)
	}
	return p.Op(p.Ops.Lookup("llvm.amdgcn.inverse.ballot"), dag.I1, v)
}

func (p *Pass) plainValue(source dag.Value) dag.Value {
	v := p.Value(source)
	if p.Type(v) != p.In.Type(source) {
		p.Refuse("in a function with a divergent brcond, the saved lanes of a branch cannot be used as a number")
	}
	return v
}
