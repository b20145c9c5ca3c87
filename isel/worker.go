package isel

import (
	"slices"

	"github.com/gcn-isel/gcn-isel/dag"
	"github.com/gcn-isel/gcn-isel/internal/flow"
	"github.com/gcn-isel/gcn-isel/internal/machine"
	"github.com/gcn-isel/gcn-isel/internal/table"
)

// worker holds the state of one selection. Its memory is reused from function to function.
type worker struct {
	s   *Selector
	set *machine.Set
	// These are the selector's, kept one load nearer.
	programs []program
	byOp     []opDispatch

	f      dag.Function // the source, with a graph that rules can add to
	result *Function
	out    *machine.Function // the result's code

	nodes    []dag.Node  // of the source
	states   []nodeState // by NodeID
	firstNew dag.NodeID  // the first node that a rule added
	captures []Binding   // of the uniform nodes' matches, and then of the current block's others

	blockOrder
	sourceRegisters
	memos
	matcher
	emitter

	tracer *tracer // nil unless a Trace is being made
	quiet  bool    // a node with no rule gives ErrNoRule, and no search for the reason
}

// nodeState is what selection knows of a node. It starts as zeros.
type nodeState struct {
	// places says where the results are, once the node has been emitted. Until then the first is
	// the register that a CopyToReg wants the value in.
	places   [2]place
	captures int32 // where its rule's captures start
	rule     ruleRef
	marks    nodeMarks
	banks    banks // of a uniform node
}

type nodeMarks uint8

const (
	chained    nodeMarks = 1 << iota // it is matched, and has a chain
	inVector                         // it is divergent, or reads a vector register
	plain                            // it has no captures: its rule reads the node's own operands
	grew                             // its rule added nodes
	leavesLoop                       // lanes that leave a loop at different times may each take its value along
	needed
	settled // it takes no instruction of its own: it reads a virtual register, or is folded
	emitted
)

// usualMarks are those of most nodes that are emitted.
const usualMarks = needed | inVector | plain

// abort carries an error out of the depths of a selection.
type abort struct{ err error }

func (w *worker) selectFunction(source *dag.Function, into *Function) (err error) {
	defer w.finish(&err)
	w.start(source, into)
	w.label()
	w.classifyInputs()
	labelled := len(w.captures)
	for _, id := range w.order {
		w.captures = w.captures[:labelled]
		w.selectBlock(id)
	}
	w.emitPhis()
	w.emitEntry()
	w.separateFlagLoads()
	return nil
}

func (w *worker) start(source *dag.Function, into *Function) {
	graph := w.f.Graph
	w.f = *source
	w.f.Graph = graph
	w.result, w.out = into, &into.code
	w.nodes, w.firstNew = source.Nodes(), dag.NodeID(source.Len())
	w.depth, w.explaining = 0, false
	into.reset(w.s, source)
	if source.Ops.Len()+len(source.UnknownOps) > table.MaxOps {
		w.fail(dag.NoNode, "it has %d operations that no rule mentions", len(source.UnknownOps))
	}
	w.orderBlocks(source.Blocks)
	w.describeRegisters()
	w.resetEmitter()
}

// finish lets go of the source and the result, and turns an abort into its error.
func (w *worker) finish(err *error) {
	out := w.out
	w.result, w.out, w.nodes = nil, nil, nil
	w.f = dag.Function{Graph: w.f.Graph}
	w.f.Reset()
	switch failure := recover().(type) {
	case nil:
	case abort:
		out.Blocks, *err = out.Blocks[:0], failure.err
	default:
		panic(failure)
	}
}

func (w *worker) selectBlock(id dag.BlockID) {
	b := &w.f.Blocks[id]
	w.lanesMayLeave = w.mayLoseLanes(id)
	w.classifyPhis(b)
	w.cover(b)
	if w.tracer != nil {
		w.traceBlock()
	}
	w.emitBlock(id)
}

// blockOrder has the order in which blocks are selected. In it a register is written before it is
// read, except by a phi or where no path leads.
type blockOrder struct {
	order    []dag.BlockID
	flow     flow.Graph[dag.BlockID]
	hasLoops bool
}

func (o *blockOrder) orderBlocks(blocks []dag.Block) {
	o.order, o.hasLoops = o.order[:0], false
	if len(blocks) == 1 && len(blocks[0].Successors) == 0 {
		o.order = append(o.order, 0)
		return
	}
	o.flow.Reset(len(blocks))
	for from := range blocks {
		for _, edge := range slices.Backward(blocks[from].Successors) {
			o.flow.AddEdge(dag.BlockID(from), edge.To)
		}
	}
	if o.hasLoops = o.flow.Search(); o.hasLoops {
		o.flow.Analyze()
	}
	o.order = append(o.order, o.flow.Order()...)
	for b := dag.BlockID(0); len(o.order) < len(blocks); b++ {
		if !o.flow.Reachable(b) {
			o.order = append(o.order, b)
		}
	}
}

// mayLoseLanes reports whether a block is in a loop that lanes might leave at different times.
func (w *worker) mayLoseLanes(b dag.BlockID) bool {
	return w.hasLoops && w.hasMasks && w.flow.Loop(b) != flow.None
}
