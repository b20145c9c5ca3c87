package selection

import (
	"slices"

	"github.com/gcn-isel/gcn-isel/dag"
	"github.com/gcn-isel/gcn-isel/internal/flow"
)

// blockOrder has the order in which blocks are selected. In it a register is written before it is
// read, except by a phi or where no path leads.
type blockOrder struct {
	order    []dag.BlockID
	flow     flow.Graph[dag.BlockID]
	hasLoops bool
}

func (o *blockOrder) orderBlocks(blocks []dag.Block, findLoops bool) {
	o.order, o.hasLoops = o.order[:0], false
	if isChain(blocks) {
		for b := range dag.BlockID(len(blocks)) {
			o.order = append(o.order, b)
		}
		return
	}
	o.flow.Reset(len(blocks))
	for from := range blocks {
		for _, edge := range slices.Backward(blocks[from].Successors) {
			o.flow.AddEdge(dag.BlockID(from), edge.To)
		}
	}
	if o.hasLoops = o.flow.Search(); o.hasLoops && findLoops {
		o.flow.Analyze()
	}
	o.order = append(o.order, o.flow.Order()...)
	for b := dag.BlockID(0); len(o.order) < len(blocks); b++ {
		if !o.flow.Reachable(b) {
			o.order = append(o.order, b)
		}
	}
}

// isChain reports whether each block leads to the next and to no earlier one, so that they have only one order.
func isChain(blocks []dag.Block) bool {
	for from := range blocks {
		nearest := len(blocks)
		for _, edge := range blocks[from].Successors {
			nearest = min(nearest, int(edge.To))
		}
		if nearest != from+1 {
			return false
		}
	}
	return true
}

// mayLoseLanes reports whether a block is in a loop that lanes might leave at different times.
func (w *Worker) mayLoseLanes(b dag.BlockID) bool {
	return w.hasLoops && w.hasMasks && w.flow.Loop(b) != flow.None
}
