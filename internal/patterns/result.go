package patterns

import (
	"math"
	"slices"

	"github.com/gcn-isel/gcn-isel/dag"
	"github.com/gcn-isel/gcn-isel/internal/table"
)

// A result has two layers. Transforms and new DAG nodes are made while matching, by steps that
// fill slots. Instructions are made later, by emits, and reach those slots through captures.
// So an instruction may take a node as an operand, but a node may not take an instruction.

// lowered is where the value of one node of a result will be.
type lowered struct {
	inSlot bool
	slot   table.Slot
	arg    table.Arg  // if not inSlot
	bank   table.Bank // NoBank if it depends on the match
	second table.Bank
}

func (l *lowering) lowerResults(count int) {
	root := l.value(l.rule.Result)
	for i := range min(count, l.resultCount(l.rule.Result)) {
		result := root
		if t := l.rule.Result; t.Kind == Builtin && t.Def.Name() == "Results" {
			result = l.pair[i]
		} else if i > 0 {
			result = l.secondOf(root)
		}
		l.out.Results[i], l.out.Banks[i] = l.arg(result), result.bank
	}
}

func (l *lowering) capture(slot table.Slot) table.Arg {
	at := slices.Index(l.captures, slot)
	if at < 0 {
		at = len(l.captures)
		l.captures = append(l.captures, slot)
	}
	return table.Arg{Kind: table.CaptureArg, Value: int32(at)}
}

func (l *lowering) arg(v lowered) table.Arg {
	if v.inSlot {
		return l.capture(v.slot)
	}
	if v.bank == table.Flag {
		l.emits[v.arg.Value].KeepsFlag = true
	}
	return v.arg
}

func (l *lowering) step(step table.Step) lowered {
	step.To = l.newSlots(1)
	l.steps = append(l.steps, step)
	return lowered{inSlot: true, slot: step.To}
}

func (l *lowering) secondOf(v lowered) lowered {
	if v.inSlot {
		return l.step(table.Step{Kind: table.LoadResult, Slot: v.slot, N: 1})
	}
	v.arg.Result, v.bank = 1, v.second
	return v
}

func (l *lowering) value(t *Tree) lowered {
	if t.Kind == Variable {
		if slot, ok := l.slots[t.Names[0]]; ok {
			return lowered{inSlot: true, slot: slot}
		}
		return l.results[t.Names[0]]
	}
	var v lowered
	switch t.Kind {
	case Int:
		v.arg = l.intArg(t.Value)
	case Named:
		if !t.Def.IsA(l.class.register) {
			l.fail("%s is not a value", t.label())
		}
		if !t.Def.Bool("IsOperand") {
			l.fail("%s cannot be an operand: instructions only read and write it implicitly", t.label())
		}
		v.arg = table.Arg{Kind: table.RegisterArg, Value: int32(l.register(t.Def))}
	case Operation:
		v = l.node(t)
	case Transform:
		build := table.Build{Hook: l.hook(t.Def, table.TransformHook), Operands: l.operandSlots(t, false)}
		v = l.step(table.Step{Kind: table.CallTransform, Arg: l.pools.builds.add(&l.table.Builds, build)})
	case Instruction:
		v = l.instruction(t)
	default:
		v = l.builtin(t)
	}
	for _, name := range t.Names {
		if l.results == nil {
			l.results = map[string]lowered{}
		}
		l.results[name] = v
	}
	return v
}

func (l *lowering) intArg(n int64) table.Arg {
	return table.Arg{Kind: table.IntArg, Value: int32(l.pools.ints.add(&l.table.Ints, n))}
}

// node adds the step that makes a new DAG node, which other rules then select.
func (l *lowering) node(t *Tree) lowered {
	o := l.operator(t.Def)
	if o.info.Properties&dag.Chained != 0 {
		l.fail("%s has a side effect, so a result cannot make one; use its instruction", t.label())
	}
	if t.Op.IsLeaf() && !t.Op.IsUndef() && !t.Op.IsCondCode() {
		l.fail("a result cannot make a new %s; name one that the source binds, as in %[1]s:$x", t.label())
	}
	build := table.Build{Op: t.Op, Operands: l.operandSlots(t, true), Types: [2]dag.Type{dag.Chain}}
	if !t.Op.IsCondCode() {
		build.Types[0] = l.concreteType(t)
	}
	if o.results() > 1 {
		if build.Types[1] = second(t).types.Only(); o.carryOut || build.Types[1] == dag.NoType {
			l.fail("cannot make the second result of %s in a result", t.label())
		}
	}
	return l.step(table.Step{Kind: table.MakeNode, Arg: l.pools.builds.add(&l.table.Builds, build)})
}

func (l *lowering) concreteType(t *Tree) dag.Type {
	only := t.Types.Only()
	if only == dag.NoType {
		l.fail("cannot infer the type of %s in the result, which may be %s; state it, as in (i32 %s)", t.label(),
			t.Types, t.label())
	}
	return only
}

// operandSlots puts the children of a node or a transform in slots. A node's must be values, so
// any that may be an immediate is made a constant.
func (l *lowering) operandSlots(t *Tree, asValues bool) table.Span[table.Slot] {
	slots := make([]table.Slot, len(t.Children))
	for i, child := range t.Children {
		if child.Op == dag.ValueType {
			build := table.Build{Op: dag.ValueType, Types: [2]dag.Type{dag.Chain, dag.Type(child.Value)}}
			slots[i] = l.step(table.Step{Kind: table.MakeNode, Arg: l.pools.builds.add(&l.table.Builds, build)}).slot
			continue
		}
		v := l.value(child)
		if v.arg.Kind == table.IntArg {
			v = l.step(table.Step{Kind: table.LoadInt, Arg: uint32(v.arg.Value)})
		} else if !v.inSlot {
			l.fail("%s is made while matching, so its operand cannot be %s, which is emitted later", t.label(),
				child.label())
		}
		mayBeImmediate := child.Kind == Int || child.Kind == Transform || l.isOutput[v.slot] ||
			child.Kind == Variable && l.rule.Result.binds(child.Names[0], Transform, Int)
		if asValues && mayBeImmediate {
			v = l.step(table.Step{Kind: table.MakeLeaf, Slot: v.slot, N: uint8(l.concreteType(child))})
		}
		slots[i] = v.slot
	}
	return l.pools.slots.add(&l.table.Slots, slots)
}

// binds reports whether a node of one of the given kinds, somewhere in t, binds the name.
func (t *Tree) binds(name string, kinds ...TreeKind) (found bool) {
	t.Walk(func(t *Tree) { found = found || slices.Contains(kinds, t.Kind) && slices.Contains(t.Names, name) })
	return found
}

func (l *lowering) instruction(t *Tree) lowered {
	inst := l.instructions[t.Def]
	args := make([]table.Arg, len(t.Children))
	for i, child := range t.Children {
		isField := i < len(inst.inputs) && !inst.inputs[i].IsRegister()
		switch {
		case isField && child.Kind == Int && child.Value >= math.MinInt32 && child.Value <= math.MaxInt32:
			args[i] = table.Arg{Kind: table.FieldArg, Value: int32(child.Value)}
		case isField && (child.Kind == Instruction || child.Kind == Builtin && child.Def.Name() != "COPY"):
			l.fail("the operand $%s of %s is an immediate, so it cannot be %s", inst.inputs[i].Name, inst.name,
				child.label())
		default:
			args[i] = l.arg(l.value(child))
		}
	}
	if inst.properties&(table.Terminator|table.Call) != 0 && !l.replacesSideEffect() {
		l.fail("%s changes the flow of control, so it can replace only a node with a chain and no memory operand",
			inst.name)
	}
	l.out.Properties |= inst.properties
	v := l.emit(table.Emit{Instruction: inst.id}, args...)
	if len(inst.results) > 0 {
		v.bank, v.second = inst.results[0].bank, inst.results[len(inst.results)-1].bank
	}
	return v
}

func (l *lowering) replacesSideEffect() bool {
	return l.rule.Source != nil && l.operator(l.rule.Source.Def).info.Properties&(dag.Chained|dag.Memory) == dag.Chained
}

func (l *lowering) emit(emit table.Emit, args ...table.Arg) lowered {
	l.limit(len(l.emits)+1, table.MaxEmits, "instructions in one result")
	emit.Args = l.pools.args.add(&l.table.Args, args)
	l.emits = append(l.emits, emit)
	return lowered{arg: table.Arg{Kind: table.TempArg, Value: int32(len(l.emits) - 1)}}
}
