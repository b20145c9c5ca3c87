package patterns

import (
	"math"
	"slices"

	"github.com/gcn-isel/gcn-isel/dag"
	"github.com/gcn-isel/gcn-isel/internal/table"
)

// lowering turns one rule into its table entry.
type lowering struct {
	*compiler
	rule *Rule
	out  table.Rule

	// Steps run in this order: those that the filter implies, cheap checks of shape, then the
	// rest, so that a hook sees only nodes of the right shape.
	filtered, shape, steps []table.Step

	slots    map[string]table.Slot   // of each name in the source
	results  map[string]lowered      // of each name in the result
	pair     [2]lowered              // the operands of Results
	isOutput [math.MaxUint8 + 1]bool // the slot is filled by a ComplexPattern
	nextSlot int
	captures []table.Slot
	emits    []table.Emit
}

func (c *compiler) newLowering(rule *Rule) *lowering {
	return &lowering{compiler: c, rule: rule, slots: map[string]table.Slot{}, nextSlot: 1 + table.RootSlots}
}

func (c *compiler) lower(rule *Rule) table.Rule {
	l := c.newLowering(rule)
	l.out.Op, l.out.Complexity, l.out.Cost = rule.Source.Op, int16(rule.Complexity), uint16(rule.Cost)
	keyTypes := table.AnyType
	if key := c.keyTree(rule.Source); key != nil {
		keyTypes = key.Types
	}
	l.out.Types = uint16(c.pools.typeSets.add(&c.table.TypeSets, keyTypes))

	l.match(rule.Source, 0, nil)
	results := c.operator(rule.Source.Def).results()
	if results > 1 && c.resultCount(rule.Result) < 2 {
		l.shape = append(l.shape, table.Step{Kind: table.CheckUnused, N: 1})
	}
	if rule.ModeMask != 0 {
		l.shape = append(l.shape, table.Step{Kind: table.CheckMode, N: uint8(rule.ModeMask), Arg: uint32(rule.Mode)})
	}
	for _, name := range rule.Uniform {
		if slot, inSource := l.slots[name]; inSource {
			l.steps = append(l.steps, table.Step{Kind: table.CheckUniform, Slot: slot})
		}
	}
	if len(rule.OnBus) > 0 {
		var slots []table.Slot
		for _, name := range rule.OnBus {
			slots = append(slots, l.slots[name])
		}
		l.steps = append(l.steps,
			table.Step{Kind: table.CheckBus, N: uint8(len(slots)), Arg: c.pools.slots.add(&c.table.Slots, slots).Start})
	}
	l.lowerResults(results)
	rule.Slots = l.slots
	return l.finish()
}

func (l *lowering) finish() table.Rule {
	out, t := l.out, l.table
	out.Name, out.Pos = l.table.AddText(l.ruleName()), l.pos(l.rule.Def.Pos())
	out.Conditions = l.pools.conditions.add(&t.ConditionLists, l.rule.Conditions)
	out.Filtered = uint8(len(l.filtered))
	out.Steps = l.pools.steps.add(&t.Steps, slices.Concat(l.filtered, l.shape, l.steps))
	out.Captures = l.pools.slots.add(&t.Slots, l.captures)
	out.Emits = l.pools.emits.add(&t.Emits, l.emits)
	return out
}

// ruleName returns the record's name, or for an anonymous one the name of what it gives.
func (l *lowering) ruleName() (name string) {
	if !l.rule.Def.Anonymous() {
		return l.rule.Def.Name()
	}
	l.rule.Result.Walk(func(t *Tree) {
		if name == "" && t.Kind == Instruction {
			name = t.Def.Name()
		}
	})
	if name == "" && l.rule.Source != nil {
		name = l.rule.Source.label()
	}
	return name
}

func (l *lowering) newSlots(count int) table.Slot {
	l.nextSlot += count
	l.limit(l.nextSlot, math.MaxUint8, "values in one rule")
	return table.Slot(l.nextSlot - count)
}

// check adds a check of shape, or notes it as implied by the filter.
func (l *lowering) check(implied bool, step table.Step) {
	if implied {
		l.filtered = append(l.filtered, step)
	} else {
		l.shape = append(l.shape, step)
	}
}

// match adds the steps that match t, whose value is in slot. parent is nil for the root.
func (l *lowering) match(t *Tree, slot table.Slot, parent *Tree) {
	operand := int(slot) - 1
	filterable := parent == l.rule.Source && operand < table.FilteredOperands
	switch t.Kind {
	case Operation:
		if parent != nil {
			if filterable {
				l.out.Filter.RequireOperand(operand, table.Canonical(t.Op))
			}
			l.check(filterable && l.operator(t.Def).results() == 1,
				table.Step{Kind: table.CheckOp, Slot: slot, Arg: uint32(table.Canonical(t.Op))})
		}
	case Int:
		if filterable && t.Op == dag.NoOp {
			l.out.Filter.RequireOperand(operand, dag.Constant)
		}
		l.check(false, l.checkInt(t, slot))
	}
	l.checkType(t, slot, parent)
	l.checkTests(t, slot)
	l.bind(t, slot, &l.shape)
	switch t.Kind {
	case Operation:
		l.matchOperands(t, slot)
	case Complex:
		outputs, lender := l.newSlots(len(t.Children)), l.lender(t.Def)
		given := int(lender.Int("NumOperands"))
		l.steps = append(l.steps, table.Step{Kind: table.CallComplex, Slot: slot, To: outputs, N: uint8(given),
			Arg: uint32(l.hook(lender, table.ComplexHook))})
		for i, child := range t.Children {
			if i >= given {
				l.steps = append(l.steps, table.Step{Kind: table.LoadInt, To: outputs + table.Slot(i),
					Arg: l.pools.ints.add(&l.table.Ints, t.Def.Int("ExtraOutput"))})
			}
			if child.Kind == Int {
				l.steps = append(l.steps, l.checkInt(child, outputs+table.Slot(i)))
			}
			l.bind(child, outputs+table.Slot(i), &l.steps)
		}
	}
}

func (l *lowering) checkInt(t *Tree, slot table.Slot) table.Step {
	return table.Step{Kind: table.CheckInt, Slot: slot, Arg: l.pools.ints.add(&l.table.Ints, t.Value)}
}

// bind gives t's names their slot. A name that has one already makes a check for equality.
func (l *lowering) bind(t *Tree, slot table.Slot, steps *[]table.Step) {
	for _, name := range t.Names {
		if earlier, repeated := l.slots[name]; !repeated {
			l.slots[name] = slot
		} else if l.isOutput[earlier] {
			l.steps = append(l.steps, table.Step{Kind: table.CheckSame, Slot: slot, To: earlier})
		} else {
			*steps = append(*steps, table.Step{Kind: table.CheckSame, Slot: slot, To: earlier})
		}
	}
	l.isOutput[slot] = steps == &l.steps
}

func (l *lowering) matchOperands(t *Tree, slot table.Slot) {
	o := l.operator(t.Def)
	children := t.Children
	if last := len(children) - 1; last >= 0 && children[last].Kind == Rest {
		rest := l.newSlots(1)
		l.shape = append(l.shape, table.Step{Kind: table.LoadRest, Slot: slot, To: rest, N: uint8(last)})
		l.bind(children[last], rest, &l.shape)
		children = children[:last]
	} else if o.info.Signature.Variadic {
		l.shape = append(l.shape, table.Step{Kind: table.CheckCount, Slot: slot, N: uint8(len(children))})
	} else if o.carryIn {
		l.shape = append(l.shape, table.Step{Kind: table.CheckCount, Slot: slot, N: uint8(len(children)), Arg: 1})
	}
	operands := table.Slot(1)
	if t != l.rule.Source && len(children) > 0 {
		operands = l.newSlots(len(children))
		l.shape = append(l.shape,
			table.Step{Kind: table.LoadOperands, Slot: slot, To: operands, N: uint8(len(children))})
	}
	if t != l.rule.Source && o.info.Properties&dag.Chained != 0 {
		id := l.newSlots(1)
		l.shape = append(l.shape, table.Step{Kind: table.CheckFoldable, Slot: slot, To: id})
		l.out.Folds = true
		l.capture(id)
	}
	for i, child := range children {
		if o.carryIn && i == len(children)-1 {
			child = child.with(nil)
			child.Types = table.AnyType // the pattern sees an i1 where the graph has glue
		}
		l.match(child, operands+table.Slot(i), t)
	}
}

// checkType checks a node's type, unless a well-typed graph that passes the other checks must
// have it.
func (l *lowering) checkType(t *Tree, slot table.Slot, parent *Tree) {
	isKey := t == l.keyTree(l.rule.Source) && int(slot) <= 1
	if t.Types == table.AnyType || !isKey && (parent == nil || l.typeFollows(t, parent)) {
		return
	}
	only := t.Types.Only()
	if parent == l.rule.Source && slot == 1 && only != dag.NoType {
		l.out.Filter.RequireType(only)
		isKey = true
	}
	l.check(isKey, table.Step{Kind: table.CheckType, Slot: slot, Arg: l.pools.typeSets.add(&l.table.TypeSets, t.Types)})
}

// typeFollows reports whether the parent's signature fixes t's type, given the types of the
// parent and of t's earlier siblings.
func (l *lowering) typeFollows(t, parent *Tree) bool {
	signature := &l.ops.Info(parent.Op).Signature
	position := uint8(slices.Index(parent.Children, t)) + signature.Results
	return slices.ContainsFunc(signature.Constraints, func(k dag.Constraint) bool {
		earlier := min(k.A, k.B)
		isChecked := earlier >= signature.Results || earlier == 0 && l.keyTree(parent) == parent
		return k.Kind == dag.IsType && k.A == position ||
			k.Kind == dag.SameType && max(k.A, k.B) == position && isChecked
	})
}

func (l *lowering) checkTests(t *Tree, slot table.Slot) {
	isRoot := t == l.rule.Source
	for _, f := range [...]struct {
		fact       Facts
		step       table.StepKind
		mask, want table.Features
	}{
		{IsScalar, table.CheckScalar, table.InVector, 0},
		{IsVector, table.CheckVector, table.InVector, table.InVector},
		{Unused, table.CheckUnused, table.ResultUsed, 0},
		{Used, table.CheckUsed, table.ResultUsed, table.ResultUsed},
		{OneUse, table.CheckOneUse, 0, 0},
	} {
		if t.Tests.Facts&f.fact != 0 {
			implied := isRoot && f.mask != 0 && l.out.Filter.Mask&f.mask == 0
			if implied {
				l.out.Filter.Require(f.mask, f.want)
			}
			l.check(implied, table.Step{Kind: f.step, Slot: slot})
		}
	}
	if test := t.Tests.Memory; test != nil {
		l.check(isRoot && l.out.Filter.RequireMemory(*test),
			table.Step{Kind: table.CheckMemory, Slot: slot, Arg: l.pools.memoryTests.add(&l.table.MemoryTests, *test)})
	}
	if t.Tests.Flags != 0 {
		l.check(false, table.Step{Kind: table.CheckFlags, Slot: slot, Arg: uint32(t.Tests.Flags)})
	}
	if t.Tests.Bank != table.NoBank {
		l.check(false, table.Step{Kind: table.CheckBank, Slot: slot, N: uint8(t.Tests.Bank)})
	}
	for _, hook := range t.Tests.Hooks {
		l.steps = append(l.steps,
			table.Step{Kind: table.CallPredicate, Slot: slot, Arg: uint32(l.hook(hook, table.PredicateHook))})
	}
}
