package isel

import (
	"slices"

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

	memos [1 << memoBits]memo
}

// maxRewriteDepth stops rules that rewrite a node into itself.
const maxRewriteDepth = 32

// memo remembers what the features of a node say about its rules. The memos are the states of a
// bottom-up automaton, built as they are met.
type memo struct {
	features table.Features
	subject  subject
	plain    ruleRef         // the rule that must match, if the node is plain
	more     uint16          // where in its bucket the search goes on after rules; 0 if it need not
	rules    [7]table.RuleID // the first that may match
	count    uint8
}

const memoBits = 10

// subject is an operation and the type that its rules are indexed by. It is never zero.
type subject uint32

func (s subject) op() dag.Op    { return dag.Op(s >> 8) }
func (s subject) key() dag.Type { return dag.Type(s) }

// valueOperands returns a node's operands without its chain. A glue, if any, is still there.
func (w *worker) valueOperands(n *dag.Node) []dag.Value {
	operands := w.f.Operands(n)
	if n.HasChain() && len(operands) > 0 {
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

// readsVector reports whether any of the values is in vector registers.
func (w *worker) readsVector(values []dag.Value) bool {
	for _, v := range values {
		if w.bankOf(v) == Vector {
			return true
		}
	}
	return false
}

// begin fills the root's slots.
func (w *worker) begin(id dag.NodeID, operands []dag.Value, vector bool) {
	w.root, w.access, w.vector = id, id, vector
	w.slots[0] = Val(id.Value(0))
	for i, v := range operands[:min(len(operands), table.RootSlots)] {
		w.slots[uint8(i+1)] = Val(v)
	}
}

// match finds the first rule that matches a node, and records it in the node's state.
// It returns the node's value operands.
func (w *worker) match(id dag.NodeID, n *dag.Node) []dag.Value {
	operands, states := w.valueOperands(n), w.states
	var features table.Features
	key := n.Types[0]
	if len(operands) > 0 {
		first := &states[operands[0].Node()]
		operandType := first.firstType
		if operands[0].Result() != 0 {
			operandType = w.f.Type(operands[0])
		}
		features = table.OperandFeatures(0, first.op) | table.TypeFeatures(operandType)
		if table.KeyIsOperand(n.Op, key) {
			key = operandType
		}
		if len(operands) > 1 {
			features |= table.OperandFeatures(1, states[operands[1].Node()].op)
			if len(operands) > 2 {
				features |= table.OperandFeatures(2, states[operands[2].Node()].op)
			}
		}
	}
	if n.Uses(0) > 0 {
		features |= table.ResultUsed
	}
	if n.Flags&dag.HasMemory != 0 {
		features |= table.MemoryFeatures(w.f.MemOperand(n))
	}
	marks := matched
	if n.Divergent() || w.readsVector(operands) {
		features, marks = features|table.InVector, matched|inVector
	}

	subject := subject(n.Op)<<8 | subject(key)
	m := &w.memos[(uint64(features)^uint64(subject)<<7)*0x9e3779b97f4a7c15>>(64-memoBits)]
	if m.features != features || m.subject != subject {
		w.fillMemo(m, subject, features)
	}
	if state := &states[id]; m.plain != 0 {
		state.rule = m.plain
		state.marks |= marks | plain
		if !n.Divergent() {
			w.settleBanks(id, operands)
		}
	} else {
		state.marks |= matched
		w.search(id, n, operands, m)
	}
	return operands
}

// fillMemo lists the rules that a node with the given features may match, up to the first that it must.
func (w *worker) fillMemo(m *memo, subject subject, features table.Features) {
	*m = memo{features: features, subject: subject}
	t, candidates := w.s.table, w.s.candidatesFor(subject)
	for i := range candidates {
		c := &candidates[i]
		if !w.s.passes(c, subject, features) {
			continue
		}
		rule, certain, hopeless := &t.Rules[c.rule], true, false
		for _, step := range t.Steps.At(rule.Steps)[rule.Filtered:] {
			if !isOperandHook(step) {
				certain = false
				continue
			}
			hook := &t.Hooks[step.Arg]
			skipped := hook.LooksAt != nil && !slices.Contains(hook.LooksAt, features.Operand(int(step.Slot)-1))
			certain, hopeless = certain && skipped, hopeless || skipped && !hook.PassesOthers
		}
		switch {
		case hopeless:
			continue
		case int(m.count) == len(m.rules):
			m.more = uint16(i)
			return
		case certain && m.count == 0 && w.s.byRule[c.rule].canBePlain:
			m.plain = ruleRef(c.rule + 1)
		}
		m.rules[m.count] = c.rule
		if m.count++; certain {
			return
		}
	}
}

func (s *Selector) passes(c *candidate, subject subject, features table.Features) bool {
	return features&c.Mask == c.Want && s.table.TypeSets[c.types].Has(subject.key())
}

// firstMatch runs the steps of each rule that the memo leaves open, and returns the first that
// succeeds with the first node that it added.
func (w *worker) firstMatch(m *memo) (rule ruleRef, firstAdded dag.NodeID) {
	for _, id := range m.rules[:m.count] {
		if firstAdded = dag.NodeID(len(w.states)); w.succeeds(id) {
			return ruleRef(id + 1), firstAdded
		}
	}
	if m.more == 0 {
		return 0, 0
	}
	for _, c := range w.s.candidatesFor(m.subject)[m.more:] {
		if firstAdded = dag.NodeID(len(w.states)); w.s.passes(&c, m.subject, m.features) && w.succeeds(c.rule) {
			return ruleRef(c.rule + 1), firstAdded
		}
	}
	return 0, 0
}

func (w *worker) succeeds(id table.RuleID) bool {
	steps := w.s.byRule[id].steps
	return w.run(w.s.table.Steps.At(steps)) == steps.Len()
}

// search matches a node that is not plain.
func (w *worker) search(id dag.NodeID, n *dag.Node, operands []dag.Value, m *memo) {
	w.begin(id, operands, m.features&table.InVector != 0)
	rule, firstAdded := w.firstMatch(m)
	if rule == 0 && w.vector && w.isUniform(n) {
		// Nothing computes this uniform node in the vector unit: read its operands back instead.
		var scalar memo
		w.fillMemo(&scalar, m.subject, m.features&^table.InVector)
		w.vector = false
		rule, firstAdded = w.firstMatch(&scalar)
	}
	if rule == 0 {
		return
	}
	if w.accept(id, table.RuleID(rule-1), firstAdded); !n.Divergent() {
		w.settleBanks(id, operands)
	}
}

// isUniform reports whether a node and all its operands are the same in every lane.
func (w *worker) isUniform(n *dag.Node) bool {
	return !n.Divergent() && !slices.ContainsFunc(w.valueOperands(n), func(v dag.Value) bool { return w.f.Def(v).Divergent() })
}

// accept records a match. The rule added the nodes from firstAdded on.
func (w *worker) accept(id dag.NodeID, ruleID table.RuleID, firstAdded dag.NodeID) {
	slots, start := w.s.table.Slots.At(w.s.table.Rules[ruleID].Captures), len(w.captures)
	captures := slices.Grow(w.captures, len(slots))[:start+len(slots)]
	for i, slot := range slots {
		captures[start+i] = w.slots[slot]
	}
	w.captures = captures
	state := &w.states[id]
	state.rule, state.captures = ruleRef(ruleID+1), int32(start)
	if w.vector {
		state.marks |= inVector
	}
	if end := dag.NodeID(len(w.states)); end > firstAdded {
		state.marks |= grew
		w.matchAdded(id, firstAdded, end)
	}
}

// settleBanks records where the results of a matched, uniform node will live.
func (w *worker) settleBanks(id dag.NodeID, operands []dag.Value) {
	state := &w.states[id]
	rule := &w.s.table.Rules[state.rule-1]
	if rule.Banks[0] != table.NoBank && rule.Results[1].Kind == table.NoArg {
		state.banks = banks(rule.Banks[0])
		return
	}
	if alias := w.s.byRule[state.rule-1].alias; alias != 0 && state.marks&plain != 0 {
		state.banks = banks(w.bankOf(operands[alias-1]))
		return
	}
	state.banks = 0
	for i, result := range rule.Results {
		bank := rule.Banks[i]
		switch {
		case bank != table.NoBank:
		case result.Kind == table.CaptureArg && w.capturesOf(id)[result.Value].kind() == valueBinding:
			bank = w.bankOf(w.capturesOf(id)[result.Value].value())
		case result.Kind == table.TempArg && state.marks&inVector != 0:
			bank = Vector
		}
		state.banks |= banks(max(bank, Scalar)) << (4 * i)
	}
}

// capturesOf returns what a matched node's rule captured. A plain node's are made when first asked for.
func (w *worker) capturesOf(id dag.NodeID) []Binding {
	state := &w.states[id]
	p := &w.s.byRule[state.rule-1]
	if state.marks&(plain|captured) == plain {
		operands := w.valueOperands(w.f.Node(id))
		state.captures = int32(len(w.captures))
		state.marks |= captured
		for _, b := range w.s.plainCaptures.At(p.captures) {
			if b.kind() == valueBinding {
				b = Val(operands[b.value()])
			}
			w.captures = append(w.captures, b)
		}
	}
	return w.captures[state.captures:][:p.numCaptures]
}

func (w *worker) matchAdded(user, first, end dag.NodeID) {
	if user < w.firstNew {
		w.origin = user
	}
	if w.depth++; w.depth > maxRewriteDepth {
		w.fail(user, "rules keep rewriting it: the limit is %d rewrites within each other", maxRewriteDepth)
	}
	for id := first; id < end; id++ {
		if !w.states[id].op.IsLeaf() {
			w.match(id, w.f.Node(id))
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
	w.states = append(w.states, nodeState{op: table.Canonical(op), firstType: types[0], banks: presumedBanks(&n)})
	return w.f.AddNode(n, 0, operands...).Value(0)
}
