package selection

import (
	"fmt"
	"strings"

	"github.com/gcn-isel/gcn-isel/dag"
	"github.com/gcn-isel/gcn-isel/internal/machine"
	"github.com/gcn-isel/gcn-isel/internal/table"
	"github.com/gcn-isel/gcn-isel/isel"
)

// describeMiss says in a user's words why a step failed.
func (w *Worker) describeMiss(step table.Step) string {
	t, b := w.s.table, w.slots[step.Slot]
	subject := w.describe(b)
	switch step.Kind {
	case table.CheckOp:
		return w.describeOpMiss(b, dag.Op(step.Arg))
	case table.CheckCount, table.LoadRest:
		return fmt.Sprintf("%s does not have %d operands", subject, step.N)
	case table.CheckType:
		have, want := w.f.Type(valueOf(b)), t.TypeSets[step.Arg]
		return fmt.Sprintf("%s has type %s, where the rule takes %s", subject, have, want)
	case table.CheckInt:
		if kindOf(b) == valueBinding && w.f.Def(valueOf(b)).Op == dag.ValueType {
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
		return subject + " lacks the flag " + machine.FlagName(dag.Flags(step.Arg)&^w.f.Def(valueOf(b)).Flags)
	case table.CheckMode:
		return w.describeMode((w.f.Mode ^ dag.Mode(step.Arg)) & dag.Mode(step.N))
	case table.CheckMemory:
		return w.describeMemoryMiss(w.f.MemOperand(w.f.Def(valueOf(b))), t.MemoryTests[step.Arg])
	case table.CheckScalar:
		if !w.f.Def(valueOf(b)).Divergent() {
			return subject + " reads a value that is in vector registers"
		}
		return subject + " is divergent"
	case table.CheckVector:
		return subject + " is uniform, and stays scalar"
	case table.CheckBank:
		return subject + " is not in " + bankNames[step.N]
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

var bankNames = [table.NumBanks]string{
	table.Scalar: "scalar registers", table.Vector: "vector registers", table.Flag: "the condition code",
}

func (w *Worker) describeOpMiss(b isel.Binding, want dag.Op) string {
	subject, have := w.describe(b), w.f.Def(valueOf(b)).Op
	switch {
	case valueOf(b).Result() != 0:
		return subject + " is not its node's first result"
	case want.IsConstant():
		return subject + " is not a constant"
	case want.IsCondCode():
		subject = "the condition"
	case have.IsLeaf():
		subject = "an operand"
	}
	return fmt.Sprintf("%s is %s, where the rule takes %s", subject, w.f.OpName(have), w.f.OpName(want))
}

func (w *Worker) describe(b isel.Binding) string {
	switch kindOf(b) {
	case immBinding, encodedBinding:
		return fmt.Sprint(payloadOf(b))
	case registerBinding:
		return string(w.out.AppendOperand(nil, w.fixed(table.RegisterID(payloadOf(b)))))
	case restBinding:
		return fmt.Sprintf("%d more operands", len(w.rest(b)))
	}
	if v := valueOf(b); v.Result() > 0 {
		return fmt.Sprintf("%s:%d", w.nodeName(v.Node()), v.Result())
	}
	return w.nodeName(valueOf(b).Node())
}

var extensionVerbs = [...]string{
	dag.NoExtension: "does not extend or truncate", dag.AnyExtension: "extends with undefined bits",
	dag.SignExtension: "sign-extends", dag.ZeroExtension: "zero-extends", dag.Truncation: "truncates",
}

func (w *Worker) describeMode(differences dag.Mode) string {
	for bit, key := range w.f.Ops.Conventions.ModeKeys {
		if differences>>bit&1 != 0 {
			return fmt.Sprintf("the function's mode has %s=%t", key, w.f.Mode>>bit&1 == 0)
		}
	}
	return "the function has another mode"
}

func (w *Worker) describeMemoryMiss(m *dag.MemOperand, test table.MemoryTest) string {
	if m == nil {
		return "the node has no memory operand"
	}
	switch memoryMiss(m, test) {
	case wrongSpace:
		return fmt.Sprintf("the access is in address space %d", m.Space)
	case wrongSize:
		return fmt.Sprintf("the access is of %d bits, not %d", table.AccessBits(m), test.Bits)
	case wrongExtension:
		return "the access " + extensionVerbs[m.Extension]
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
