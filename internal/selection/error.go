package selection

import (
	"cmp"
	"errors"
	"fmt"
	"strings"

	"github.com/gcn-isel/gcn-isel/dag"
	"github.com/gcn-isel/gcn-isel/isel"
)

// errProbeFailed ends a probe, of which no one asks why.
var errProbeFailed = errors.New("the probe cannot be selected")

// mostNearest is how many rules an error names.
const mostNearest = 4

func (w *Worker) newError(id dag.NodeID, cause string) *isel.Error {
	source := w.result.Source
	if id >= w.firstNew {
		cause = fmt.Sprintf("it becomes %s, and %s", w.nodeName(id), cause)
		id = w.origin
	}
	if id == dag.NoNode {
		message := fmt.Sprintf("cannot select @%s: %s", source.Name, cause)
		place := &dag.Error{File: source.File, Line: source.Line, Msg: message}
		return &isel.Error{Place: place, Node: id, Cause: cause}
	}
	place := source.Errorf(id, "cannot select %s: %s", strings.TrimSpace(source.NodeString(id)), cause)
	return &isel.Error{Place: place, Node: id, Cause: cause}
}

func (w *Worker) fail(id dag.NodeID, format string, args ...any) {
	if w.probe.isOn {
		panic(abort{errProbeFailed})
	}
	panic(abort{w.newError(id, fmt.Sprintf(format, args...))})
}

func (w *Worker) failNotUniform() {
	err := w.newError(w.origin, "an operand that must be uniform is divergent")
	err.NotUniform = true
	panic(abort{err})
}

// cannotSelect ends the selection, unless it is being traced.
func (w *Worker) cannotSelect(id dag.NodeID) {
	const mostDiagnosed = 500 // trying every rule costs as much as selecting thousands of nodes
	switch {
	case w.probe.isOn:
		panic(abort{errProbeFailed})
	case w.tracer == nil:
		panic(abort{w.noRuleError(id)})
	case len(w.tracer.failures) < mostDiagnosed:
		w.skipFailed(id, w.noRuleError(id))
	default:
		w.skipFailed(id, w.newError(id, "no rule matches"))
	}
}

func (w *Worker) noRuleError(id dag.NodeID) *isel.Error {
	name := w.f.OpName(w.f.Node(id).Op)
	rivals := nearest(w.rivals(id))
	if len(rivals) == 0 {
		return w.newError(id, cmp.Or(w.s.target.Unsupported(name), "no rule mentions "+name))
	}
	err := w.newError(id, rivals[0].Reason)
	err.Nearest = publicRivals(rivals[:min(len(rivals), mostNearest)])
	for _, rival := range rivals {
		err.NotUniform = err.NotUniform || rival.notUniform
	}
	return err
}

// nodeName names a node in a message. One that a rule added has a name only in a trace.
func (w *Worker) nodeName(id dag.NodeID) string {
	n := w.f.Node(id)
	switch {
	case id < w.firstNew:
		return w.result.Source.NodeName(id)
	case n.Op.IsConstant(), n.Op == dag.FrameIndex, n.Op == dag.TargetFrameIndex:
		return fmt.Sprintf("%s:%s<%d>", w.f.OpName(n.Op), n.Types[0], n.Bits())
	case n.Op.IsLeaf():
		return w.f.OpName(n.Op)
	case w.tracer != nil && w.tracer.numbers[id] != 0:
		return fmt.Sprint("n", w.tracer.numbers[id])
	}
	return fmt.Sprintf("a new %s %s", n.Types[0], w.f.OpName(n.Op))
}

// nodeText writes a node with its operands.
func (w *Worker) nodeText(id dag.NodeID) string {
	if id < w.firstNew {
		return strings.TrimSpace(w.result.Source.NodeString(id))
	}
	n := w.f.Node(id)
	var operands []string
	for _, v := range w.f.Operands(n) {
		operands = append(operands, w.describe(isel.Val(v)))
	}
	text := fmt.Sprintf("%s: %s = %s ", w.nodeName(id), n.Types[0], w.f.OpName(n.Op))
	if n.Divergent() {
		text += "# D:1 "
	}
	return strings.TrimSpace(text + strings.Join(operands, ", "))
}
