package workbench

import (
	"crypto/sha256"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
	"unique"

	"github.com/gcn-isel/gcn-isel/dag"
	"github.com/gcn-isel/gcn-isel/internal/patterns"
	"github.com/gcn-isel/gcn-isel/internal/table"
)

// meaning is a rule without its names, slots and table indices, so that it can be compared with
// a rule of any table.
type meaning struct {
	tests  []test
	result string
	// effects is what else the emitted code depends on, for a pattern of LLVM's.
	effects string

	sourceKey, wholeKey string // once they have been asked for
}

// checkMemoryType is a kind of test that only LLVM's patterns make: the type in memory is the one wanted.
const checkMemoryType table.StepKind = math.MaxUint8

// constant is what a CheckOp wants of an integer constant.
const constant = "Constant"

// key returns text that is equal for two rules exactly if they make the same tests and give the same code.
func (m *meaning) key() string {
	if m.wholeKey == "" {
		m.wholeKey = digest(m.source() + "\n" + m.result + "\n" + m.effects)
	}
	return m.wholeKey
}

func digest(text string) string { return fmt.Sprintf("%x", sha256.Sum256([]byte(text))) }

// test is one thing that a rule demands of the graph.
type test struct {
	kind table.StepKind
	// place is the path to the value that is tested: "add.1.0" is the first operand of the second
	// operand of an add at the root.
	place unique.Handle[string]
	// want is what it is compared with: an operation, a number, a hook or another place. For a
	// CheckMemory it is the place of the value that is loaded or stored.
	want unique.Handle[string]

	number     int64            // of a CheckInt
	types      table.TypeSet    // of a CheckType
	memory     table.MemoryTest // of a CheckMemory
	mask, bits uint32           // of a CheckFlags or a CheckMode
}

var nothing = unique.Make("")

func (t *test) isHook() bool { return t.kind == table.CallPredicate || t.kind == table.CallComplex }

// source returns text that is equal for two rules exactly if they make the same tests.
func (m *meaning) source() string {
	if m.sourceKey != "" {
		return m.sourceKey
	}
	lines := make([]string, len(m.tests))
	for i, t := range m.tests {
		lines[i] = strconv.Itoa(int(t.kind)) + " " + t.place.Value() + " " + t.want.Value()
		switch t.kind {
		case table.CheckType:
			lines[i] += fmt.Sprint(t.types[:])
		case table.CheckMemory, table.CheckFlags, table.CheckMode:
			lines[i] += fmt.Sprint(t.memory, t.mask, t.bits)
		}
	}
	slices.Sort(lines)
	m.sourceKey = digest(strings.Join(slices.Compact(lines), "\n"))
	return m.sourceKey
}

// reading runs a rule on descriptions of values, in place of values.
type reading struct {
	*table.Table
	ops    *dag.OpSet
	slots  [256]string
	stores bool // the root has no result, so what it accesses is its first operand
	meaning
}

func meaningOf(set *patterns.RuleSet, rule *table.Rule) meaning {
	t, ops := set.Table, set.Ops
	r := &reading{Table: t, ops: ops}
	r.slots[0] = "source"
	if rule.Op != dag.NoOp { // a conversion has no root
		r.slots[0], r.stores = ops.Info(rule.Op).Name, ops.Info(rule.Op).Signature.Results == 0
		r.loadOperands(0, 1, table.RootSlots)
		r.require(test{kind: table.CheckOp}, 0, r.slots[0])
	}
	for _, step := range t.Steps.At(rule.Steps) {
		r.step(step)
	}
	var result strings.Builder
	captures := t.Slots.At(rule.Captures)
	for _, emit := range t.Emits.At(rule.Emits) {
		fmt.Fprintln(&result, emit.Kind, set.InstructionNames[emit.Instruction], emit.Type, emit.Unit,
			t.Classes[emit.Class].Name, r.args(t.Args.At(emit.Args), captures))
	}
	r.result = fmt.Sprint(result.String(), r.args(rule.Results[:], captures))
	return r.meaning
}

func (r *reading) loadOperands(of, to table.Slot, count uint8) {
	for i := range count {
		r.slots[to+table.Slot(i)] = fmt.Sprint(r.slots[of], ".", i)
	}
}

func (r *reading) require(t test, slot table.Slot, want string) {
	t.place, t.want = unique.Make(r.slots[slot]), unique.Make(want)
	r.tests = append(r.tests, t)
}

func (r *reading) step(step table.Step) {
	t, from, to := test{kind: step.Kind}, r.slots[step.Slot], &r.slots[step.To]
	want := ""
	switch step.Kind {
	case table.CheckOp:
		want = r.ops.Info(dag.Op(step.Arg)).Name
	case table.CheckType:
		t.types = r.TypeSets[step.Arg]
	case table.CheckMemory:
		t.memory, want = r.MemoryTests[step.Arg], from
		if step.Slot == 0 && r.stores {
			want += ".0"
		}
	case table.CheckFlags:
		t.mask, t.bits = step.Arg, step.Arg
	case table.CheckMode:
		t.mask, t.bits = uint32(step.N), step.Arg
	case table.CheckInt:
		r.require(test{kind: table.CheckOp}, step.Slot, constant)
		t.number, want = r.Ints[step.Arg], fmt.Sprint(r.Ints[step.Arg])
	case table.CheckSame:
		want = *to
	case table.CheckBus:
		want = r.list(r.Slots[step.Arg:][:step.N])
	case table.CallPredicate:
		want = r.Hooks[step.Arg].Name
	case table.CallComplex:
		want = r.Hooks[step.Arg].Name
		for i := range step.N {
			r.slots[step.To+table.Slot(i)] = fmt.Sprintf("%s(%s)#%d", want, from, i)
		}
	case table.CheckFoldable:
		*to = from
	case table.LoadRest:
		want = fmt.Sprint(step.N)
		*to = fmt.Sprint(from, ".", step.N, "...")
	default:
		if r.compute(step, from, to) {
			return
		}
		if step.N != 0 || step.Arg != 0 {
			want = fmt.Sprint(step.N, step.Arg)
		}
	}
	r.require(t, step.Slot, want)
}

// compute runs a step that tests nothing, and reports whether it is one.
func (r *reading) compute(step table.Step, from string, to *string) bool {
	switch step.Kind {
	case table.LoadOperands:
		r.loadOperands(step.Slot, step.To, step.N)
	case table.LoadInt:
		*to = fmt.Sprint(r.Ints[step.Arg])
	case table.LoadResult:
		*to = fmt.Sprint(from, ":", step.N)
	case table.MakeLeaf:
		*to = fmt.Sprintf("%s(%s)", dag.Type(step.N), from)
	case table.MakeNode:
		build := r.Builds[step.Arg]
		*to = fmt.Sprint(r.ops.Info(build.Op).Name, build.Types, r.list(r.Slots.At(build.Operands)))
	case table.CallTransform:
		build := r.Builds[step.Arg]
		*to = r.Hooks[build.Hook].Name + r.list(r.Slots.At(build.Operands))
	default:
		return false
	}
	// A result that names a node and uses it twice would double the text at each level.
	const longest = 256
	if len(*to) > longest {
		*to = digest(*to)
	}
	return true
}

func (r *reading) list(slots []table.Slot) string {
	values := make([]string, len(slots))
	for i, slot := range slots {
		values[i] = r.slots[slot]
	}
	return "(" + strings.Join(values, ", ") + ")"
}

func (r *reading) args(args []table.Arg, captures []table.Slot) []string {
	values := make([]string, len(args))
	for i, arg := range args {
		switch arg.Kind {
		case table.FieldArg:
			values[i] = fmt.Sprint(arg.Value)
		case table.IntArg:
			values[i] = fmt.Sprint(r.Ints[arg.Value])
		case table.CaptureArg:
			values[i] = r.slots[captures[arg.Value]]
		case table.RegisterArg:
			values[i] = "$" + r.Registers[arg.Value].Name
		default:
			values[i] = fmt.Sprint(arg)
		}
	}
	return values
}
