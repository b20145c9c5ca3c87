package isel

import (
	"github.com/gcn-isel/gcn-isel/dag"
	"github.com/gcn-isel/gcn-isel/internal/table"
)

// matcher is the state of the match in progress.
type matcher struct {
	slots  [256]Binding
	inputs []Binding   // of a transform
	values []dag.Value // the operands of a node being made
	root   dag.NodeID
	access dag.NodeID // the memory access that the rule covers
	vector bool       // whether the root counts as a vector node
	depth  int        // of rewrites within rewrites

	explaining bool
	reasons    []string // why hooks refused, or folded less than they might have
}

// maxRewriteDepth stops rules that rewrite a node into itself.
const maxRewriteDepth = 32

// valueOperands returns a node's operands without its chain. A glue, if any, is still there.
func (w *worker) valueOperands(n *dag.Node) []dag.Value {
	operands := w.f.Operands(n)
	if hasChain(n) && len(operands) > 0 {
		return operands[1:]
	}
	return operands
}

func (w *worker) withoutGlue(operands []dag.Value) []dag.Value {
	if last := len(operands) - 1; last >= 0 && w.f.Type(operands[last]) == dag.Glue {
		return operands[:last]
	}
	return operands
}

// rest returns the operands that a restBinding stands for.
func (w *worker) rest(b Binding) []dag.Value {
	return w.withoutGlue(w.valueOperands(w.f.Node(dag.NodeID(b.payload() >> 8))))[uint8(b.payload()):]
}

// begin fills the root's slots, and returns its features and the type of its first operand.
func (w *worker) begin(id dag.NodeID, n *dag.Node) (features table.Features, operandType dag.Type) {
	operands := w.valueOperands(n)
	w.root, w.access, w.vector = id, id, n.Divergent()
	w.slots[0] = Val(id.Value(0))
	for i, v := range operands[:min(len(operands), table.RootSlots)] {
		w.slots[uint8(i+1)] = Val(v)
		if i < table.FilteredOperands {
			operand := w.f.Def(v)
			features |= table.OperandFeatures(i, table.Canonical(operand.Op))
			if i == 0 {
				operandType = operand.Types[v.Result()]
			}
		}
	}
	for i := 0; i < len(operands) && !w.vector; i++ {
		w.vector = w.bankOf(operands[i]) == Vector
	}
	features |= table.TypeFeatures(operandType)
	if w.vector {
		features |= table.InVector
	}
	if n.Uses(0) > 0 {
		features |= table.ResultUsed
	}
	if m := w.f.MemOperand(n); m != nil {
		features |= table.MemoryFeatures(m)
	}
	return features, operandType
}

// match finds the first rule that matches a node, and records it in the node's state.
func (w *worker) match(id dag.NodeID, n *dag.Node) {
	if int(n.Op) >= len(w.s.byOp) {
		w.states[id].marks |= matched
		return
	}
	features, key := w.begin(id, n)
	entry := w.s.byOp[n.Op]
	if !entry.keyIsOperand {
		key = n.Types[0]
	}
	t, candidates := w.s.table, w.s.candidatesFor(entry, key)
	for {
		for i := range candidates {
			c := &candidates[i]
			if features&c.Mask != c.Want || !t.TypeSets[c.types].Has(key) {
				continue
			}
			rule, before := &t.Rules[c.rule], len(w.states)
			if steps := t.Steps.At(rule.Steps)[rule.Filtered:]; len(steps) == 0 || w.run(steps) == len(steps) {
				w.accept(id, n, c.rule, dag.NodeID(before))
				return
			}
		}
		// Nothing computes this uniform node in the vector unit: read its operands back instead.
		if !w.vector || !w.isUniform(n) {
			w.states[id].marks |= matched
			return
		}
		w.vector, features = false, features&^table.InVector
	}
}

// isUniform reports whether a node and all its operands are the same in every lane.
func (w *worker) isUniform(n *dag.Node) bool {
	for _, v := range w.valueOperands(n) {
		if w.f.Def(v).Divergent() {
			return false
		}
	}
	return !n.Divergent()
}

// accept records a match. The rule added the nodes from firstAdded on.
func (w *worker) accept(id dag.NodeID, n *dag.Node, ruleID table.RuleID, firstAdded dag.NodeID) {
	rule, start, marks := &w.s.table.Rules[ruleID], len(w.captures), matched
	for _, slot := range w.s.table.Slots.At(rule.Captures) {
		w.captures = append(w.captures, w.slots[slot])
	}
	if w.vector {
		marks |= inVector
	}
	if end := dag.NodeID(len(w.states)); end > firstAdded {
		marks |= grew
		w.matchAdded(id, firstAdded, end)
	}
	state := &w.states[id]
	state.rule, state.captures = ruleRef(ruleID+1), int32(start)
	state.marks |= marks
	if !n.Divergent() {
		for i, result := range rule.Results {
			bank := rule.Banks[i]
			switch {
			case bank != table.NoBank:
			case result.Kind == table.CaptureArg && w.captures[start+int(result.Value)].kind() == valueBinding:
				bank = w.bankOf(w.captures[start+int(result.Value)].value())
			case result.Kind == table.TempArg && marks&inVector != 0:
				bank = Vector
			}
			state.banks |= uint8(bank) << (4 * i)
		}
	}
}

func (w *worker) matchAdded(user, first, end dag.NodeID) {
	if user < w.firstNew {
		w.origin = user
	}
	if w.depth++; w.depth > maxRewriteDepth {
		w.fail(user, "rules keep rewriting it: the limit is %d rewrites within each other", maxRewriteDepth)
	}
	for id := first; id < end; id++ {
		if n := w.f.Node(id); !n.Op.IsLeaf() {
			w.match(id, n)
		}
	}
	w.depth--
}

func (w *worker) newNode(op dag.Op, types [2]dag.Type, operands []dag.Value) dag.Value {
	n := dag.Node{Op: op, Types: [dag.MaxResults]dag.Type{types[0], types[1]}}
	properties := w.s.ops.Info(op).Properties
	for _, v := range operands {
		n.Flags |= w.f.Def(v).Flags & dag.Divergent
	}
	if properties&dag.AlwaysDivergent != 0 {
		n.Flags = dag.Divergent
	} else if properties&dag.AlwaysUniform != 0 {
		n.Flags = 0
	}
	w.states = append(w.states, nodeState{})
	return w.f.AddNode(n, 0, operands...).Value(0)
}
