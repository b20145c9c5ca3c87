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

	source   *dag.Function
	items    table.Pool[item]
	labelled table.Pool[itemID] // the items that the banks of uniform values depend on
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

// itemID is an index into Survey.items.
type itemID uint32

type surveyedBlock struct {
	items    table.Span[item]
	labelled table.Span[itemID]
}

func (s *Survey) labelledIn(b dag.BlockID) []itemID { return s.labelled.At(s.blocks[b].labelled) }

// Survey looks up the shape of each node of f, which must be well formed.
func (w *Worker) Survey(f *dag.Function, into *Survey) {
	into.source = f
	into.Doubtful = reuse.ClearedWithRoom(into.Doubtful, 0, f.Len()/8)
	into.items = reuse.ClearedWithRoom(into.items, 0, f.Len())
	into.labelled = reuse.ClearedWithRoom(into.labelled, 0, f.Len()/8)
	into.blocks = reuse.ClearedWithRoom(into.blocks, len(f.Blocks), 0)
	for i := range f.Blocks {
		b := &into.blocks[i]
		b.items.Start, b.labelled.Start = uint32(len(into.items)), uint32(len(into.labelled))
		w.surveyBlock(into, &f.Blocks[i])
		b.items.End, b.labelled.End = uint32(len(into.items)), uint32(len(into.labelled))
	}
}

// surveyBlock is the loop that every node goes through, so it sees to the usual ones itself.
func (w *Worker) surveyBlock(s *Survey, block *dag.Block) {
	f, nodes := s.source, s.source.Nodes()[:block.End]
	for id := uint(block.First); id < uint(len(nodes)); id++ {
		n := &nodes[id]
		if n.Op < dag.CopyFromReg {
			continue
		}
		s.items = s.items[:len(s.items)+1]
		it := &s.items[len(s.items)-1]
		it.id = dag.NodeID(id)
		if !isUsual(n) {
			w.surveyUnusual(s, it, n)
			continue
		}
		operands, asked := f.Operands(n), w.asksAbout[n.Op%askedOps]
		a, b, c := firstOf(operands)
		it.operands[0], it.operands[1], it.operands[2] = a, b, c
		whole := shape{table.InVector, outlineOf(n, f.Mode, len(operands)) | isUsedTrait}
		whole = whole.with(0, &nodes[a.Node()], a, asked)
		whole = whole.with(1, &nodes[b.Node()], b, asked)
		whole = whole.with(2, &nodes[c.Node()], c, asked)
		it.memo = w.byHash[w.homeOf(whole)]
		if m := &w.memos[it.memo]; m.shape != whole || m.isDoubtful {
			it.memo = w.findMemo(whole)
			w.noteIfDoubtful(s, it)
		}
	}
}

func (w *Worker) surveyUnusual(s *Survey, it *item, n *dag.Node) {
	if hasNoRules(n.Op) || !n.Divergent() {
		s.labelled = append(s.labelled, itemID(len(s.items)-1))
	}
	if hasNoRules(n.Op) {
		w.surveyTransfer(s, it, n)
		return
	}
	w.lookUp(it, s.source, n)
	w.noteIfDoubtful(s, it)
}

func (w *Worker) noteIfDoubtful(s *Survey, it *item) {
	if w.memos[it.memo].isDoubtful {
		s.Doubtful = append(s.Doubtful, it.id)
	}
}

// lookUp fills in the item of any node of f that has rules.
func (w *Worker) lookUp(it *item, f *dag.Function, n *dag.Node) {
	operands := f.Operands(n)
	whole := shape{keepIf(n.Divergent(), table.InVector), keepIf(n.Uses(0) > 0, isUsedTrait)}
	whole.outline |= keepIf(n.Flags&dag.Escapes != 0, escapesTrait)
	if hasChain(n) {
		whole.outline, operands = whole.outline|hasChainTrait, operands[min(1, len(operands)):]
	}
	if n.Flags&dag.HasMemory != 0 {
		whole.features |= table.MemoryFeatures(f.MemOperand(n))
	}
	whole.outline |= outlineOf(n, f.Mode, min(len(operands), manyOperands))
	if it.operands = (firstOperands{}); len(operands) > 0 {
		a, b, c := firstOf(operands[:min(len(operands), table.FilteredOperands)])
		it.operands[0], it.operands[1], it.operands[2] = a, b, c
		asked := w.asksAbout[n.Op%askedOps]
		whole = whole.with(0, f.Def(a), a, asked).with(1, f.Def(b), b, asked).with(2, f.Def(c), c, asked)
	}
	if it.memo = w.byHash[w.homeOf(whole)]; w.memos[it.memo].shape != whole {
		it.memo = w.findMemo(whole)
	}
}

// hasNoRules reports whether the emitter itself sees to an operation that is no leaf and orders no others.
func hasNoRules(op dag.Op) bool { return op <= dag.CopyToReg || op == dag.InlineAsm }

// surveyTransfer fills in the item of a node whose operation has no rules. That of a copy has its
// register first, and then any value that it writes.
func (w *Worker) surveyTransfer(s *Survey, it *item, n *dag.Node) {
	it.memo, it.operands = rootMemo, firstOperands{}
	if n.Op == dag.InlineAsm {
		return
	}
	operands := s.source.Operands(n)
	register := s.source.Def(operands[1])
	it.operands[0] = operands[1]
	if n.Op == dag.CopyToReg {
		it.operands[1] = operands[2]
	} else if dag.Reg(register.Bits()).IsVirtual() {
		it.memo = idleMemo
	}
	if w.watch.Types.Has(register.Types[0]) {
		s.Doubtful = append(s.Doubtful, operands[1].Node())
	}
}
