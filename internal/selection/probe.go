package selection

import (
	"github.com/gcn-isel/gcn-isel/dag"
	"github.com/gcn-isel/gcn-isel/internal/backstage"
	"github.com/gcn-isel/gcn-isel/internal/reuse"
)

// prober is the memory in which a worker answers lowering's questions.
type prober struct {
	isOn   bool // a failure ends the selection with no search for the reason
	survey Survey
	code   backstage.Code
}

// CanSelect reports whether [Worker.Select] would succeed on f. It does not find out why not, which costs
// as much as selecting thousands of nodes.
func (w *Worker) CanSelect(f *dag.Function) bool {
	w.probe.isOn = true
	w.Survey(f, &w.probe.survey)
	return w.selectFunction(&w.probe.survey, &w.probe.code) == nil
}

// MatchesAlone reports whether one instruction does the memory access n of f, whatever computes its
// operands. It is much cheaper than [Worker.CanSelect], which may still select an access that it does not.
func (w *Worker) MatchesAlone(f *dag.Function, n *dag.Node) bool {
	defer w.finish(new(error))
	w.probe.isOn = true
	w.survey, w.result, w.out = &w.probe.survey, &w.probe.code, w.probe.code.Machine
	id := w.isolate(f, n)
	w.firstNew, w.depth = dag.NodeID(w.f.Len()), 0
	w.states, w.captures = reuse.Cleared(w.survey.states, w.f.Len()), w.captures[:0]
	w.matchUnsurveyed(id, w.f.Node(id))
	return w.programs[w.states[id].rule].single != nil && w.states[id].marks&inFull == 0
}

// isolate copies an access to the worker's own graph, which is empty, with operands that no rule can
// look into.
func (w *Worker) isolate(f *dag.Function, n *dag.Node) dag.NodeID {
	w.f.Ops, w.f.UnknownOps, w.f.Mode, w.f.Memory = f.Ops, f.UnknownOps, f.Mode, f.Memory
	w.values = w.values[:0]
	for _, v := range f.Operands(n) {
		opaque := dag.Node{Op: dag.EntryToken, Types: dag.Types{f.Type(v)}, Flags: n.Flags & dag.Divergent}
		w.values = append(w.values, w.f.AddNode(opaque, 0).Value(0))
	}
	access := dag.Node{Op: n.Op, Types: n.Types, Flags: n.Flags & (dag.Divergent | dag.HasMemory)}
	id := w.f.AddNode(access, n.Detail(), w.values...)
	if n.Uses(0) > 0 {
		w.f.AddNode(dag.Node{Op: dag.TokenFactor}, 0, id.Value(0)) // a user
	}
	return id
}
