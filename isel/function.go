package isel

import (
	"slices"

	"github.com/gcn-isel/gcn-isel/dag"
	"github.com/gcn-isel/gcn-isel/internal/machine"
	"github.com/gcn-isel/gcn-isel/internal/reuse"
)

// Function is a read-only view of selected machine code, in SSA form with virtual registers.
// [Function.Blocks] walks it. The zero Function is ready to be selected into.
type Function struct {
	// code has the source's blocks. After the unused first, its registers start with the source's, in order.
	code     machine.Function
	s        *Selector
	source   *dag.Function
	loose    []looseResult
	rewrites []*dag.Function
}

// looseResult is a value that leaves the graph with no node to take it, and its register.
type looseResult struct {
	value dag.Value
	reg   machine.Reg
}

// Machine returns the code that f is a view of. A pass that edits it must work on a copy, unless
// nothing reads f again. It is for a target's package, and is not part of the stable API.
func (f *Function) Machine() *machine.Function { return &f.code }

// Rewritten returns a function that lives as long as f, and is reused with it, for a pass that
// rewrites the source before selection. Each pass has a stage of its own, counted from 0.
// It is for a target's package, and is not part of the stable API.
func (f *Function) Rewritten(stage int) *dag.Function {
	for len(f.rewrites) <= stage {
		f.rewrites = append(f.rewrites, new(dag.Function))
	}
	return f.rewrites[stage]
}

// partAt returns the given bits of a register.
func partAt(offset, bits int) machine.Part {
	return machine.Part{Offset: uint8(offset / machine.UnitBits), Size: uint8(bits / machine.UnitBits)}
}

// subRegIndex returns the operand by which a tuple instruction names the given bits.
func subRegIndex(offset, bits int) machine.Operand {
	return machine.Operand{Kind: machine.SubRegIndex, Part: partAt(offset, bits)}
}

// reset gives f the blocks and registers of source, and room for the code that it is likely to need.
func (f *Function) reset(s *Selector, source *dag.Function) {
	f.s, f.source, f.loose = s, source, f.loose[:0]
	code, nodes := &f.code, source.Len()
	code.Reset(s.set)
	code.Name = source.Name
	code.Symbols = slices.Clip(source.Symbols)
	code.Memory = slices.Clip(source.Memory)
	code.Stack = slices.Clip(source.Stack)
	code.Instrs = reuse.ClearedWithRoom(code.Instrs, 0, 2*nodes)
	code.Operands = reuse.ClearedWithRoom(code.Operands, 0, 4*nodes)
	code.Regs = reuse.ClearedWithRoom(code.Regs, 1+len(source.Regs), 2*nodes)

	code.Numbers = reuse.ClearedWithRoom(code.Numbers, len(source.Regs), 0)
	for i := range source.Regs {
		code.Numbers[i] = source.Regs[i].Number
		code.NextNumber = max(code.NextNumber, source.Regs[i].Number+1)
	}
	code.Blocks = reuse.ClearedWithRoom(code.Blocks, len(source.Blocks), 0)
	code.Edges = reuse.ClearedWithRoom(code.Edges, 0, 2*len(source.Blocks))
	for i := range source.Blocks {
		from, to := &source.Blocks[i], &code.Blocks[i]
		to.Number, to.Successors.Start = from.Number, uint32(len(code.Edges))
		for _, edge := range from.Successors {
			code.Edges = append(code.Edges, machine.Edge{To: machine.BlockID(edge.To), Probability: edge.Probability})
		}
		to.Successors.End = uint32(len(code.Edges))
	}
}
