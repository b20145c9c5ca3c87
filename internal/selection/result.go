package selection

import (
	"slices"

	"github.com/gcn-isel/gcn-isel/dag"
	"github.com/gcn-isel/gcn-isel/internal/machine"
	"github.com/gcn-isel/gcn-isel/internal/reuse"
	"github.com/gcn-isel/gcn-isel/internal/table"
)

// resetResult gives the result the blocks and registers of source, and room for the code that it is
// likely to need.
func (w *Worker) resetResult(source *dag.Function) {
	w.result.Source, w.result.Loose = source, w.result.Loose[:0]
	// The copy to about every other register gives no instruction.
	code, items := &w.out, max(len(w.survey.inner)-len(source.Regs)/2, 0)
	code.Reset(w.set)
	code.Name = source.Name
	code.Symbols = slices.Clip(source.Symbols)
	code.Memory = slices.Clip(source.Memory)
	code.Stack = slices.Clip(source.Stack)
	code.Instrs = reuse.ClearedWithRoom(code.Instrs, 0, items+items/4+len(source.Regs))
	code.Operands = reuse.ClearedWithRoom(code.Operands, 0, 4*items+2*len(source.Regs)+table.MaxOperands)
	code.Regs = reuse.ClearedWithRoom(code.Regs, 1+len(source.Regs), items+items/2)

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
