package selection

import (
	"github.com/gcn-isel/gcn-isel/dag"
	"github.com/gcn-isel/gcn-isel/internal/backstage"
	"github.com/gcn-isel/gcn-isel/internal/machine"
	"github.com/gcn-isel/gcn-isel/internal/reuse"
	"github.com/gcn-isel/gcn-isel/internal/table"
	"github.com/gcn-isel/gcn-isel/isel"
)

// Worker surveys and selects functions for one goroutine, and reuses its memory. It gives the same
// result for the same function every time.
type Worker struct {
	s *Selector
	// These are the selector's, kept one load nearer.
	set       *machine.Set
	asksAbout *[table.AskedOps]table.OpFilter

	watch  Watch
	survey *Survey
	f      dag.Function // the source, with a graph that rules can add to
	result *backstage.Code
	out    machine.Function // the result's code, which goes there in the end

	nodes    []dag.Node     // of the source
	states   []nodeState    // by NodeID; the survey's, and then those of the added nodes
	moved    []bool         // by NodeID: it depends on a phi that has just changed its bank
	firstNew dag.NodeID     // the first node that a rule added
	captures []isel.Binding // of the uniform nodes' matches, and then of the current block's others

	memoTable
	programTable
	blockOrder
	sourceRegisters
	matcher
	emitter

	tracer *tracer // nil unless a trace is being made
	probe  prober
}

// NewWorker returns a Worker for one goroutine.
func (s *Selector) NewWorker(watch Watch) *Worker {
	w := &Worker{s: s, watch: watch, set: s.set, asksAbout: (*[table.AskedOps]table.OpFilter)(s.table.AsksAbout)}
	w.asked = backstage.Open(&w.view)
	*w.asked = backstage.Match{
		Func: &w.f, Matcher: (*hookServer)(w), KnownBits: s.target.KnownBits, Registers: s.table.Registers,
	}
	w.resetMemos()
	w.resetPrograms()
	return w
}

// Select replaces the contents of into with the machine code for a function that w has surveyed since
// it last selected one, and reuses into's memory. The function must stay unchanged while into is in use.
// A node that cannot be selected gives an [*isel.Error].
func (w *Worker) Select(survey *Survey, into *isel.Function) error {
	err := w.selectFunction(survey, backstage.Open(into))
	if len(w.memos) > mostMemos {
		w.resetMemos()
	}
	return err
}

// abort carries an error out of the depths of a selection.
type abort struct{ err error }

func (w *Worker) selectFunction(survey *Survey, into *backstage.Code) (err error) {
	defer w.finish(&err)
	w.start(survey, into)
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

func (w *Worker) start(survey *Survey, into *backstage.Code) {
	source, graph := survey.source, w.f.Graph
	w.f = *source
	w.f.Graph = graph
	w.survey, w.result, w.out = survey, into, into.Machine
	w.nodes, w.firstNew = source.Nodes(), dag.NodeID(source.Len())
	w.depth, w.asked.Explaining = 0, false
	w.resetResult(source)
	if source.Ops.Len()+len(source.UnknownOps) > table.MaxOps {
		w.fail(dag.NoNode, "it has %d operations that no rule mentions", len(source.UnknownOps))
	}
	w.f.Extend(&source.Graph)
	w.f.Grow(mostAdded(source))
	w.states = survey.states
	w.captures = reuse.ClearedWithRoom(w.captures, 0, source.Len()/2+len(bindings{}))
	w.describeRegisters()
	w.orderBlocks(source.Blocks, w.hasMasks)
	w.resetEmitter()
}

// mostAdded is the most nodes that rules usually add to a function.
func mostAdded(f *dag.Function) int { return f.Len() / 3 }

// finish lets go of the source and the result, and turns an abort into its error.
func (w *Worker) finish(err *error) {
	out := &w.result.Machine
	*out, w.out = w.out, machine.Function{}
	w.survey.source, w.survey.states, w.probe.isOn = nil, w.states, false
	w.survey, w.result, w.nodes = nil, nil, nil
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

func (w *Worker) selectBlock(id dag.BlockID) {
	ids := w.survey.innerOf(id)
	w.lanesMayLeave = w.mayLoseLanes(id)
	w.classifyPhis(&w.f.Blocks[id])
	w.cover(ids)
	if w.tracer != nil {
		w.traceBlock(ids)
	}
	w.emitBlock(id)
}
