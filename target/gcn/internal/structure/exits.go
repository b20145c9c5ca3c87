package structure

import (
	"slices"

	"github.com/gcn-isel/gcn-isel/dag"
	"github.com/gcn-isel/gcn-isel/target/gcn/internal/rewrite"
)

// HasSeveralExits reports whether more than one block of f has no successor.
func HasSeveralExits(f *dag.Function) bool {
	isExit := func(b dag.Block) bool { return len(b.Successors) == 0 }
	first := slices.IndexFunc(f.Blocks, isExit)
	return first >= 0 && slices.ContainsFunc(f.Blocks[first+1:], isExit)
}

// exit is the one way out of a function.
type exit struct {
	block dag.BlockID
	// model is the first return of the source, which the exit repeats. It is NoNode if there is none.
	model   dag.NodeID
	results []dag.Reg // the physical registers that it names
	phis    []dag.Phi // one for each
}

// JoinExits makes out from f. Every block that returns or has no successor jumps to a new one, since a
// wave can leave only when all its lanes do.
func (p *Pass) JoinExits(f, out *dag.Function) *rewrite.Refusal {
	p.Begin(f, out)
	e := p.planExit()
	for i := range f.Blocks {
		b := &f.Blocks[i]
		p.OpenBlock(*b)
		if len(b.Successors) == 0 {
			p.redirectExit(b, &e)
			continue
		}
		for id := b.First; id < b.End; id++ {
			p.Keep(id)
		}
	}
	p.writeExit(&e)
	return p.finish()
}

// returnOf returns the node at which a block leaves the function, or NoNode.
func (p *Pass) returnOf(b *dag.Block) dag.NodeID {
	for id := b.End - 1; id >= b.First && len(b.Successors) == 0; id-- {
		if p.Ops.Role(p.In.Node(id).Op)&dag.Returns != 0 {
			return id
		}
	}
	return dag.NoNode
}

// resultsOf returns the registers that a return names.
func (p *Pass) resultsOf(id dag.NodeID) (results []dag.Reg) {
	p.At(id)
	for _, v := range p.In.Operands(p.In.Node(id)) {
		if def := p.In.Def(v); def.Op == dag.Register && !dag.Reg(def.Bits()).IsVirtual() {
			results = append(results, dag.Reg(def.Bits()))
		} else if p.In.Type(v).IsValue() {
			p.Refuse("a function with divergent branches must leave by plain returns, and not by a tail call")
		}
	}
	return results
}

// lastWrite returns the block's last CopyToReg to a register, or NoNode.
func (p *Pass) lastWrite(b *dag.Block, reg dag.Reg) dag.NodeID {
	for id := b.End - 1; id >= b.First; id-- {
		if n := p.In.Node(id); n.Op == dag.CopyToReg && rewrite.Register(p.In, n) == reg {
			return id
		}
	}
	p.Refuse("its block does not write the result $%s", p.In.PhysicalName(reg))
	return dag.NoNode
}

func (p *Pass) planExit() exit {
	e := exit{block: dag.BlockID(len(p.In.Blocks)), model: dag.NoNode}
	for i := range p.In.Blocks {
		b := &p.In.Blocks[i]
		if e.model = p.returnOf(b); e.model == dag.NoNode {
			continue
		}
		e.results = p.resultsOf(e.model)
		for _, reg := range e.results {
			t := dag.I32
			if write := p.lastWrite(b, reg); write != dag.NoNode {
				t = p.In.Type(p.In.Operand(p.In.Node(write), 2))
			}
			e.phis = append(e.phis, dag.Phi{Result: p.NewReg(t, false)})
		}
		break
	}
	return e
}

// redirectExit copies a block with no successor, and passes its results to the exit.
func (p *Pass) redirectExit(b *dag.Block, e *exit) {
	leaves := p.returnOf(b)
	var writes []dag.NodeID
	if leaves != dag.NoNode {
		if !slices.Equal(p.resultsOf(leaves), e.results) || p.In.Node(leaves).Op != p.In.Node(e.model).Op {
			p.Refuse("in a function with divergent branches every return must be of one kind, with the same registers")
		}
		for _, reg := range e.results {
			writes = append(writes, p.lastWrite(b, reg))
		}
	}
	for id := b.First; id < b.End; id++ {
		if id == leaves || slices.Contains(writes, id) {
			p.skip(id)
		} else {
			p.Keep(id)
		}
	}
	here := dag.BlockID(len(p.Blocks) - 1)
	for i := 0; i < len(e.phis) && !p.Refused(); i++ {
		phi := &e.phis[i]
		t := p.Regs[phi.Result].Type
		result := p.Leaf(dag.Undef, t, 0)
		if leaves != dag.NoNode {
			result = p.Value(p.In.Operand(p.In.Node(writes[i]), 2))
		}
		if p.Type(result).Bits() != t.Bits() {
			p.Refuse("another return gives $%s a value of type %s", p.In.PhysicalName(e.results[i]), t)
		}
		phi.Inputs = append(phi.Inputs, dag.PhiInput{Reg: p.Save(p.Cast(result, t)), From: here})
	}
	p.jump(e.block)
}

func (p *Pass) writeExit(e *exit) {
	p.NewBlock()
	p.Block().Phis = e.phis
	p.Entry()
	if e.model == dag.NoNode {
		return
	}
	p.At(e.model)
	var registers []dag.Value
	for i, reg := range e.results {
		result := p.Read(e.phis[i].Result)
		p.Chain = p.Write(p.LastEffect(), reg, result)
		registers = append(registers, p.Leaf(dag.Register, p.Type(result), int64(reg)))
	}
	p.Effect(p.In.Node(e.model).Op, dag.NoType, registers...)
}
