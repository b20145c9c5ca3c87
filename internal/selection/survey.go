package selection

import (
	"github.com/gcn-isel/gcn-isel/dag"
	"github.com/gcn-isel/gcn-isel/internal/reuse"
	"github.com/gcn-isel/gcn-isel/internal/table"
)

// Survey holds what the table says of the shapes of one function's nodes. The zero Survey is ready
// for [Worker.Survey], which reuses its memory.
type Survey struct {
	// Doubtful lists the nodes that may lack a rule, or those that the worker's [Watch] asks for.
	Doubtful []dag.NodeID

	source *dag.Function
	states []nodeState // by NodeID
	// Leaves lie among the other nodes in no order that a processor can predict, so later walks follow lists.
	inner    table.Pool[dag.NodeID] // the nodes that may take an instruction
	labelled table.Pool[dag.NodeID] // those that the banks of uniform values depend on
	blocks   []surveyedBlock
}

// Watch says which nodes a [Survey] lists. The zero Watch has it list those that may lack a rule.
type Watch struct {
	// Op reports whether to list a node, given its operation and whether it is sure to have a rule.
	Op func(op dag.Op, isSure bool) bool
	// A node is never sure if its first result or first operand has one of the Types. A register that
	// has one is listed too, if a copy names it.
	Types table.TypeSet
}

// cares reports whether it makes a difference that a node is sure to have a rule.
func (w *Watch) cares(o outline) bool { return w.lists(o, true) != w.lists(o, false) }

func (w *Watch) lists(o outline, isSure bool) bool {
	isSure = isSure && !w.Types.Has(o.typeAt(0)) && !w.Types.Has(o.typeAt(1))
	if w.Op == nil {
		return !isSure
	}
	return w.Op(o.op(), isSure)
}

// surveyedBlock is a block's part of a survey's lists.
type surveyedBlock struct{ inner, labelled table.Span[dag.NodeID] }

func (s *Survey) innerOf(b dag.BlockID) []dag.NodeID { return s.inner.At(s.blocks[b].inner) }

func (s *Survey) labelledIn(b dag.BlockID) []dag.NodeID { return s.labelled.At(s.blocks[b].labelled) }

// Survey looks up the shape of each node of f, which must be well formed.
func (w *Worker) Survey(f *dag.Function, into *Survey) {
	into.source = f
	into.Doubtful = into.Doubtful[:0]
	into.states = reuse.ClearedWithRoom(into.states, f.Len(), mostAdded(f))
	into.inner = reuse.ClearedWithRoom(into.inner, 0, f.Len())
	into.labelled = reuse.ClearedWithRoom(into.labelled, 0, f.Len()/8)
	into.blocks = reuse.Resized(into.blocks, len(f.Blocks))
	for i := range f.Blocks {
		b, end := &into.blocks[i], f.Blocks[i].End
		b.inner.Start, b.labelled.Start = uint32(len(into.inner)), uint32(len(into.labelled))
		for id := w.surveyUsual(into, f.Blocks[i].First, end); id < end; id = w.surveyUsual(into, id+1, end) {
			w.surveyOther(into, id)
		}
		b.inner.End, b.labelled.End = uint32(len(into.inner)), uint32(len(into.labelled))
	}
}

// surveyUsual surveys nodes up to end, or up to the first that is unusual, doubtful or of a new shape, which
// it returns. Every node goes through it. It calls nothing, so that what it works on stays in registers.
func (w *Worker) surveyUsual(s *Survey, first, end dag.NodeID) dag.NodeID {
	f, nodes := s.source, s.source.Nodes()[:end]
	usual := outline(f.Mode)<<modeShift | isUsedTrait
	id := uint(first)
	for ; id < uint(len(nodes)); id++ {
		n := &nodes[id]
		if n.Op < dag.CopyFromReg {
			continue
		}
		if !isUsual(n) {
			break
		}
		operands, state := f.Operands(n), &s.states[id]
		a, b, c := firstOf(operands)
		state.operands[0], state.operands[1], state.operands[2] = a, b, c
		whole, asked := shape{table.InVector, outlineOf(n, len(operands)) | usual}, w.asksAbout[n.Op%table.AskedOps]
		whole = whole.with(0, &nodes[indexOf(a)], a, asked)
		whole = whole.with(1, &nodes[indexOf(b)], b, asked)
		whole = whole.with(2, &nodes[indexOf(c)], c, asked)
		m := &w.memos[w.byHash[w.homeOf(whole)]]
		if m.shape != whole || m.isDoubtful {
			break
		}
		state.choice = m.choice
		s.list(dag.NodeID(id))
	}
	return dag.NodeID(id)
}

// list adds an inner node. There is room for all, so it needs no call to make more.
func (s *Survey) list(id dag.NodeID) {
	s.inner = s.inner[:len(s.inner)+1]
	s.inner[len(s.inner)-1] = id
}

func (w *Worker) surveyOther(s *Survey, id dag.NodeID) {
	n, state := &s.source.Nodes()[id], &s.states[id]
	if hasNoRules(n.Op) {
		s.labelled = append(s.labelled, id)
		w.surveyTransfer(s, id, state, n)
		return
	}
	if s.list(id); !n.Divergent() {
		s.labelled = append(s.labelled, id)
	}
	if w.lookUp(state, s.source, id, n).isDoubtful {
		s.Doubtful = append(s.Doubtful, id)
	}
}

// lookUp starts the state of any node of f that has rules, and returns its memo.
func (w *Worker) lookUp(state *nodeState, f *dag.Function, id dag.NodeID, n *dag.Node) *memo {
	operands := f.Operands(n)
	whole := shape{keepIf(n.Divergent(), table.InVector), keepIf(n.Uses(0) > 0, isUsedTrait)}
	whole.outline |= outline(f.Mode)<<modeShift | keepIf(n.Flags&dag.Escapes != 0, escapesTrait)
	if hasChain(n) {
		whole.outline, operands = whole.outline|hasChainTrait, operands[min(1, len(operands)):]
	}
	if n.Flags&dag.HasMemory != 0 {
		whole.features |= table.MemoryFeatures(f.MemOperand(n))
	}
	whole.outline |= outlineOf(n, min(len(operands), manyOperands))
	a, b, c := id.Value(0), id.Value(0), id.Value(0) // with no operand, it stands for them itself
	if len(operands) > 0 {
		a, b, c = firstOf(operands[:min(len(operands), table.FilteredOperands)])
		asked := w.asksAbout[n.Op%table.AskedOps]
		whole = whole.with(0, f.Def(a), a, asked).with(1, f.Def(b), b, asked).with(2, f.Def(c), c, asked)
	}
	state.operands[0], state.operands[1], state.operands[2] = a, b, c
	m := &w.memos[w.byHash[w.homeOf(whole)]]
	if m.shape != whole {
		m = w.findMemo(whole)
	}
	state.adopt(m)
	return m
}

// hasNoRules reports whether the emitter itself sees to an operation that is no leaf and orders no others.
func hasNoRules(op dag.Op) bool { return op <= dag.CopyToReg || op == dag.InlineAsm }

// surveyTransfer starts the state of a node whose operation has no rules.
func (w *Worker) surveyTransfer(s *Survey, id dag.NodeID, state *nodeState, n *dag.Node) {
	state.marks = due
	if n.Op == dag.InlineAsm {
		s.list(id)
		return
	}
	operands := s.source.Operands(n)
	register := &s.source.Nodes()[indexOf(operands[1])]
	state.operands[0] = operands[1]
	if n.Op == dag.CopyToReg {
		state.operands[1] = operands[2]
	}
	if n.Op == dag.CopyToReg || !dag.Reg(register.Bits()).IsVirtual() {
		s.list(id)
	}
	if w.watch.Types.Has(register.Types[0]) {
		s.Doubtful = append(s.Doubtful, operands[1].Node())
	}
}
