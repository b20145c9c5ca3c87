package isel

import (
	"slices"

	"github.com/gcn-isel/gcn-isel/dag"
	"github.com/gcn-isel/gcn-isel/internal/machine"
	"github.com/gcn-isel/gcn-isel/internal/table"
)

// worker holds the state of one selection. Its memory is reused from function to function.
type worker struct {
	s      *Selector
	f      dag.Function // the source, with a graph that rules can add to
	result *Function
	out    *machine.Function // the result's code

	nodes    []dag.Node  // of the source
	states   []nodeState // by NodeID
	firstNew dag.NodeID  // the first node that a rule added
	captures []Binding   // of the current block's matches

	matcher
	emitter
	blockOrder

	hints       []table.ClassID   // by dag.Reg
	regMarks    []regMarks        // by the machine.Reg of a source register
	physicals   []machine.Operand // by symbol: the registers whose names have been read
	terminators []uint32          // by block: how many instructions end it
	forced      []bool            // by dag.Reg: a uniform phi that must be in vector registers

	tracer *tracer // nil unless a Trace is being made
	quiet  bool    // a node with no rule gives ErrNoRule, and no search for the reason
}

type nodeState struct {
	op        dag.Op // canonical
	firstType dag.Type
	marks     nodeMarks
	rule      ruleRef
	banks     banks
	class     table.ClassID // of the first result, once that is in a register
	captures  int32         // where its rule's captures start
	places    [2]place
}

type nodeMarks uint8

const (
	matched  nodeMarks = 1 << iota // rules were tried on it
	inVector                       // it is divergent, or reads a vector register
	plain                          // its features alone chose its rule
	captured                       // it is plain, and its captures have been made
	grew                           // its rule added nodes
	needed
	settled // it takes no instruction of its own: it is a leaf, reads a virtual register, or is folded
	emitted
)

// abort carries an error out of the depths of a selection.
type abort struct{ err error }

// maxAttempts bounds how often a function is selected again because a loop-carried value turned
// out to be in vector registers. After that such values are read back into scalar ones.
const maxAttempts = 3

func (w *worker) selectFunction(source *dag.Function, into *Function) (err error) {
	defer func() {
		w.result, w.out, w.nodes, w.f = nil, nil, nil, dag.Function{Graph: w.f.Graph}
		w.f.Reset()
		switch failure := recover().(type) {
		case nil:
		case abort:
			into.code.Blocks, err = into.code.Blocks[:0], failure.err
		default:
			panic(failure)
		}
	}()
	graph := w.f.Graph
	w.f, w.result, w.out = *source, into, &into.code
	w.f.Graph = graph
	w.nodes, w.firstNew = source.Nodes(), dag.NodeID(source.Len())
	w.depth, w.explaining = 0, false
	w.readHints()
	w.orderBlocks(source.Blocks)
	w.forced = cleared(w.forced, len(source.Regs), 0)
	w.physicals = cleared(w.physicals, len(source.Symbols), 0)
	w.terminators = cleared(w.terminators, len(source.Blocks), 0)
	for attempt := 1; ; attempt++ {
		w.f.Extend(&source.Graph)
		w.states = cleared(w.states, 0, source.Len()*3/2)[:source.Len()] // label sets each
		into.reset(w.s, source)
		w.regMarks, w.copies = cleared(w.regMarks, 1+len(source.Regs), 0), w.copies[:0]
		w.bindLiveIns()
		for _, id := range w.order {
			w.selectBlock(id)
		}
		if attempt == maxAttempts || !w.forceVectorPhis() {
			break
		}
	}
	w.emitPhis()
	w.emitEntry()
	return nil
}

func (w *worker) selectBlock(id dag.BlockID) {
	b := &w.f.Blocks[id]
	w.captures = cleared(w.captures, 0, 3*int(b.End-b.First))
	w.classifyPhis(b)
	w.label(b)
	w.cover(b)
	if w.tracer != nil {
		w.traceBlock(b)
	}
	w.emitBlock(id)
}

// blockOrder finds the reverse post-order, in which a value is written before it is read,
// except by a phi.
type blockOrder struct {
	order   []dag.BlockID
	visited []bool
	stack   []blockVisit
}

type blockVisit struct {
	block dag.BlockID
	next  int32 // successor
}

func (o *blockOrder) orderBlocks(blocks []dag.Block) {
	o.order = cleared(o.order, len(blocks), 0)
	o.visited = cleared(o.visited, len(blocks), 0)
	done := 0
	for start := range blocks { // any after the first is unreachable from the entry
		if o.visited[start] {
			continue
		}
		first := done
		o.visited[start] = true
		for o.stack = append(o.stack[:0], blockVisit{block: dag.BlockID(start)}); len(o.stack) > 0; {
			top := &o.stack[len(o.stack)-1]
			if successors := blocks[top.block].Successors; int(top.next) < len(successors) {
				to := successors[top.next].To
				if top.next++; !o.visited[to] {
					o.visited[to] = true
					o.stack = append(o.stack, blockVisit{block: to})
				}
			} else {
				o.order[done], o.stack = top.block, o.stack[:len(o.stack)-1]
				done++
			}
		}
		slices.Reverse(o.order[first:done])
	}
}
