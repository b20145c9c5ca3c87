package isel

import (
	"cmp"
	"fmt"
	"math/bits"
	"slices"
	"strings"

	"github.com/gcn-isel/gcn-isel/dag"
	"github.com/gcn-isel/gcn-isel/internal/table"
)

// Rule identifies a rule.
type Rule struct {
	// Index is the rule's place in the order in which rules are tried.
	Index int
	// Name is its record's name or, if that has none, the name of the instruction that it gives.
	Name string
	File string
	Line int
}

func (r Rule) String() string { return fmt.Sprintf("%s (%s:%d)", r.Name, r.File, r.Line) }

func (s *Selector) rule(id table.RuleID) Rule {
	r := &s.table.Rules[id]
	return Rule{int(id), r.Name, s.table.Files[r.Pos.File], int(r.Pos.Line)}
}

// Rival is a rule for a node's operation, and the first reason why it does not apply.
type Rival struct {
	Rule   Rule
	Reason string // empty if it matches

	unmet      int // conditions on the processor
	passed     int // steps
	fits       bool
	notUniform bool
}

// rivals tries every rule for a node's operation, on any processor, without the filters, and says
// why each fails. It runs the same steps as the matcher, so the two cannot disagree.
func (w *worker) rivals(id dag.NodeID) (rivals []Rival) {
	t, op := w.s.table, w.f.Node(id).Op
	for i := range t.Rules {
		rule := &t.Rules[i]
		if rule.Op != op {
			continue
		}
		steps := t.Steps.At(rule.Steps)
		rival := Rival{Rule: w.s.rule(table.RuleID(i)), passed: w.replay(id, rule)}
		var lacks []string
		for _, condition := range t.ConditionLists.At(rule.Conditions) {
			if !w.s.holds[condition] {
				lacks = append(lacks, t.Conditions[condition].Needs)
			}
		}
		rival.unmet, rival.fits = len(lacks), rival.passed == len(steps)
		if !rival.fits {
			failed := steps[rival.passed]
			rival.Reason, rival.notUniform = w.describeMiss(failed), failed.Kind == table.CheckUniform && len(lacks) == 0
		} else if len(lacks) > 0 {
			rival.Reason = fmt.Sprintf("needs %s, which %s does not have", strings.Join(lacks, " and "), w.s.target.Name)
		}
		rivals = append(rivals, rival)
	}
	return rivals
}

// replay runs all of a rule's steps on a node, gathers its hooks' reasons, and returns how many
// steps succeeded.
func (w *worker) replay(id dag.NodeID, rule *table.Rule) int {
	w.begin(id, w.f.Node(id))
	if state := w.states[id]; state.rule != 0 {
		w.vector = state.marks&inVector != 0
	}
	w.explaining, w.reasons = true, w.reasons[:0]
	defer func() { w.explaining = false }()
	return w.run(w.s.table.Steps.At(rule.Steps))
}

// nearest orders rivals by how close they came, and keeps one for each reason. Closest is a rule
// that lacks only a uniform operand, then one that fits the node but not the processor.
func nearest(rivals []Rival) []Rival {
	distance := func(r Rival) int {
		switch {
		case r.notUniform:
			return 0
		case r.fits:
			return 2*r.unmet - 1
		case r.unmet == 0:
			return 2
		}
		return 1 << 8
	}
	rivals = slices.Clone(rivals)
	slices.SortStableFunc(rivals, func(a, b Rival) int {
		return cmp.Or(cmp.Compare(distance(a), distance(b)), cmp.Compare(b.passed, a.passed))
	})
	seen := map[string]bool{"": true}
	distinct := slices.DeleteFunc(slices.Clone(rivals), func(r Rival) bool {
		repeated := seen[r.Reason]
		seen[r.Reason] = true
		return repeated
	})
	if len(distinct) == 0 {
		return rivals[:1]
	}
	return distinct
}

// describeMiss says in a user's words why a step failed.
func (w *worker) describeMiss(step table.Step) string {
	t, b := w.s.table, w.slots[step.Slot]
	subject := w.describe(b)
	switch step.Kind {
	case table.CheckOp:
		if b.value().Result() != 0 {
			return subject + " is not its node's first result"
		}
		return fmt.Sprintf("%s is not a %s node", subject, w.f.OpName(dag.Op(step.Arg)))
	case table.CheckCount, table.LoadRest:
		return fmt.Sprintf("%s does not have %d operands", subject, step.N)
	case table.CheckType:
		return fmt.Sprintf("%s has type %s, where the rule takes %s", subject, w.f.Type(b.value()), t.TypeSets[step.Arg])
	case table.CheckInt:
		if b.kind() == valueBinding && w.f.Def(b.value()).Op == dag.ValueType {
			return fmt.Sprintf("%s is not %s", subject, dag.Type(t.Ints[step.Arg]))
		}
		return fmt.Sprintf("%s is not the constant %d", subject, t.Ints[step.Arg])
	case table.CheckSame:
		return fmt.Sprintf("%s is not %s", subject, w.describe(w.slots[step.To]))
	case table.CheckOneUse:
		return subject + " has other uses"
	case table.CheckUnused, table.CheckUsed:
		which := [...]string{"the result", "the second result"}[step.N&1]
		if step.Slot != 0 {
			which += " of " + subject
		}
		if step.Kind == table.CheckUsed {
			return which + " is not used"
		}
		return which + " is used"
	case table.CheckFlags:
		return fmt.Sprintf("%s lacks the flag %s", subject, flagNames[bits.TrailingZeros32(step.Arg&^uint32(w.f.Def(b.value()).Flags))])
	case table.CheckMode:
		return describeMode((w.f.Mode^dag.Mode(step.Arg))&dag.Mode(step.N), w.f.Mode)
	case table.CheckMemory:
		return w.describeMemoryMiss(w.f.MemOperand(w.f.Def(b.value())), t.MemoryTests[step.Arg])
	case table.CheckScalar:
		if !w.f.Def(b.value()).Divergent() {
			return subject + " reads a value that is in vector registers"
		}
		return subject + " is divergent"
	case table.CheckVector:
		return subject + " is uniform, and stays scalar"
	case table.CheckBank:
		return fmt.Sprintf("%s is not in %s", subject, [...]string{"", "scalar registers", "vector registers", "the condition code"}[step.N&3])
	case table.CheckUniform:
		return subject + " is divergent, and the instruction takes it in scalar registers"
	case table.CheckBus:
		return fmt.Sprintf("the operands exceed the constant bus limit of %d", w.s.target.BusLimit)
	case table.CheckFoldable:
		return "folding " + subject + " would repeat or reorder its memory access"
	case table.CallPredicate, table.CallComplex:
		if len(w.reasons) > 0 {
			return w.reasons[len(w.reasons)-1]
		}
		return fmt.Sprintf("%s does not accept %s", t.Hooks[step.Arg].Name, subject)
	}
	return subject + " is not a value"
}

func (w *worker) describe(b Binding) string {
	switch b.kind() {
	case immBinding, encodedBinding:
		return fmt.Sprint(b.payload())
	case registerBinding:
		return "$" + w.s.target.RegisterName(&w.f, w.s.table.Registers[b.payload()].Name)
	case restBinding:
		return fmt.Sprintf("%d more operands", len(w.rest(b)))
	}
	if v := b.value(); v.Result() > 0 {
		return fmt.Sprintf("%s:%d", w.nodeName(v.Node()), v.Result())
	}
	return w.nodeName(b.value().Node())
}

func describeMode(differences, mode dag.Mode) string {
	bit := differences & -differences
	name := [...]string{"ieee", "dx10-clamp", "fp32-input-denormals", "fp32-output-denormals", "fp64-fp16-input-denormals",
		"fp64-fp16-output-denormals", "?", "?"}[bits.TrailingZeros8(uint8(bit))&7]
	return fmt.Sprintf("the function's mode has %s=%t", name, mode&bit == 0)
}

func (w *worker) describeMemoryMiss(m *dag.MemOperand, test table.MemoryTest) string {
	if m == nil {
		return "the node has no memory operand"
	}
	switch memoryMiss(m, test) {
	case wrongSpace:
		return fmt.Sprintf("the access is in address space %d", m.Space)
	case wrongSize:
		return fmt.Sprintf("the access is of %d bits, not %d", m.Bits, test.Bits)
	case wrongExtension:
		return "the access " + [...]string{"does not extend or truncate", "extends with undefined bits", "sign-extends", "zero-extends", "truncates"}[m.Extension]
	}
	return fmt.Sprintf("the access has alignment %d, below %d", m.Align, test.MinAlign)
}

// formatReason fills in the reason that a hook gave to [Match.Reject].
func formatReason(reason, processor string, numbers []int64) string {
	for _, n := range numbers {
		reason = strings.Replace(reason, "%d", fmt.Sprint(n), 1)
	}
	return strings.ReplaceAll(reason, "%s", processor)
}
