package selection

import (
	"slices"

	"github.com/gcn-isel/gcn-isel/dag"
	"github.com/gcn-isel/gcn-isel/internal/table"
	"github.com/gcn-isel/gcn-isel/isel"
)

// run runs a rule's steps, and returns how many succeeded.
func (w *Worker) run(steps []table.Step) int {
	for i := range steps {
		step := &steps[i]
		b := w.slots[step.Slot]
		v, ok := valueOf(b), true
		switch step.Kind {
		case table.CheckOp:
			ok = v.Result() == 0 && table.Canonical(w.f.Def(v).Op) == dag.Op(step.Arg)
		case table.CheckType:
			ok = w.s.table.TypeSets[step.Arg].Has(w.f.Type(v))
		case table.CheckInt:
			ok = w.equals(b, w.s.table.Ints[step.Arg])
		case table.CheckSame:
			ok = w.same(b, w.slots[step.To])
		case table.CheckOneUse:
			ok = w.f.Def(v).Uses(v.Result()) <= 1
		case table.CheckMemory:
			ok = memoryMiss(w.f.MemOperand(w.f.Def(v)), w.s.table.MemoryTests[step.Arg]) == memoryMatches
		case table.CheckUniform:
			ok = kindOf(b) != valueBinding || !w.f.Def(v).Divergent()
		case table.CallPredicate:
			ok = w.s.hooks[step.Arg].predicate(&w.view, v)
		case table.CallComplex:
			hook, out := &w.s.hooks[step.Arg], w.slots[step.To:][:step.N]
			if hook.passesOthers && !hook.looksAt.MayHave(w.f.Def(v).Op) {
				hook.passThrough(b, out)
			} else {
				ok = hook.complex(&w.view, v, out)
			}
		case table.LoadOperands:
			for j, operand := range w.valueOperands(w.f.Def(v))[:step.N] {
				w.slots[step.To+table.Slot(j)] = isel.Val(operand)
			}
		default:
			ok = w.runRare(step, b)
		}
		if !ok {
			return i
		}
	}
	return len(steps)
}

// runRare runs the steps that would only crowd the loop in run.
func (w *Worker) runRare(step *table.Step, b isel.Binding) bool {
	t, m, v, to := w.s.table, &w.view, valueOf(b), &w.slots[step.To]
	switch step.Kind {
	case table.CheckCount:
		operands := w.valueOperands(w.f.Def(v))
		if step.Arg == 0 {
			operands = w.withoutGlue(operands)
		}
		return len(operands) == int(step.N)
	case table.CheckUnused, table.CheckUsed:
		// The users of a node that a rule added are not in the graph.
		used := w.f.Def(v).Uses(int(step.N)) > 0 || v.Node() >= w.firstNew
		return used == (step.Kind == table.CheckUsed)
	case table.CheckFlags:
		return dag.Flags(step.Arg)&^w.f.Def(v).Flags == 0
	case table.CheckMode:
		return w.f.Mode&dag.Mode(step.N) == dag.Mode(step.Arg)
	case table.CheckScalar, table.CheckVector:
		vector := w.vector
		if v.Node() != w.root {
			vector = w.f.Def(v).Divergent() || w.states[v.Node()].marks&inVector != 0
		}
		return vector == (step.Kind == table.CheckVector)
	case table.CheckBank:
		return w.bankOf(v) == table.Bank(step.N)
	case table.CheckBus:
		return w.fitsBus(t.Slots[step.Arg:][:step.N])
	case table.CheckFoldable:
		*to = isel.Imm(int64(v.Node()))
		w.access = v.Node()
		return w.canSink(v.Node())
	case table.LoadRest:
		*to = bindRest(v.Node(), step.N)
		return len(w.withoutGlue(w.valueOperands(w.f.Def(v)))) >= int(step.N)
	case table.LoadInt:
		if *to = isel.Imm(t.Ints[step.Arg]); payloadOf(*to) != t.Ints[step.Arg] {
			*to = isel.Val(m.NewConstant(dag.I64, t.Ints[step.Arg]))
		}
	case table.LoadResult:
		*to = isel.Val(v.Node().Value(int(step.N)))
	case table.MakeLeaf:
		*to = b
		if n, isInt := m.Int(b); isInt && (kindOf(b) == immBinding || w.f.Type(v) != dag.Type(step.N)) {
			*to = isel.Val(m.NewConstant(dag.Type(step.N), n))
		}
		return kindOf(*to) == valueBinding
	case table.MakeNode:
		*to = isel.Val(w.build(&t.Builds[step.Arg]))
	case table.CallTransform:
		build := &t.Builds[step.Arg]
		w.inputs = w.inputs[:0]
		for _, slot := range t.Slots.At(build.Operands) {
			w.inputs = append(w.inputs, w.slots[slot])
		}
		*to = w.s.hooks[build.Hook].transform(m, w.inputs)
	}
	return true
}

func (w *Worker) build(build *table.Build) dag.Value {
	if build.Op.IsLeaf() {
		named := build.Types[1]
		return w.view.NewLeaf(build.Op, build.Types[0], dag.ValueTypeBits(named, named.Bits()))
	}
	w.values = w.values[:0]
	for _, slot := range w.s.table.Slots.At(build.Operands) {
		w.values = append(w.values, valueOf(w.slots[slot]))
	}
	return w.newNode(build.Op, build.Types, w.values)
}

// equals reports whether b is the number n. A constant is compared at its own width, so a rule
// may write an i32's all-ones as -1 or as 0xffffffff.
func (w *Worker) equals(b isel.Binding, n int64) bool {
	if kindOf(b) != valueBinding {
		return b == isel.Imm(n)
	}
	leaf := w.f.Def(valueOf(b))
	if leaf.Op == dag.ValueType {
		return leaf.Bits() == n
	}
	return leaf.Op.IsConstant() && (leaf.Bits()^n)<<max(64-leaf.Types[0].Bits(), 0) == 0
}

// same reports whether two bindings are one value. Equal leaves are, even if they are two nodes.
func (w *Worker) same(a, b isel.Binding) bool {
	if a == b || kindOf(a) != valueBinding || kindOf(b) != valueBinding {
		return a == b
	}
	x, y := w.f.Def(valueOf(a)), w.f.Def(valueOf(b))
	return x.Op.IsLeaf() && x.Op == y.Op && x.Types == y.Types && x.Bits() == y.Bits()
}

type memoryVerdict uint8

const (
	memoryMatches memoryVerdict = iota
	wrongSpace
	wrongSize
	wrongExtension
	underaligned
)

func memoryMiss(m *dag.MemOperand, test table.MemoryTest) memoryVerdict {
	switch {
	case m == nil || table.SpaceBit(m.Space)&test.Spaces == 0:
		return wrongSpace
	case test.Bits != 0 && table.AccessBits(m) != uint32(test.Bits):
		return wrongSize
	case test.Extensions>>m.Extension&1 == 0:
		return wrongExtension
	case m.Align < uint32(test.MinAlign):
		return underaligned
	}
	return memoryMatches
}

// fitsBus reports whether one vector instruction can read all the slots where they are.
func (w *Worker) fitsBus(slots []table.Slot) bool {
	taken := 0
	for i, slot := range slots {
		b := w.slots[slot]
		if n, isInt := w.view.Int(b); isInt {
			if _, encoding := w.s.target.Encode(w.s.wordImm, n); encoding == Inline {
				continue
			}
		} else if kindOf(b) == valueBinding && w.bankOf(valueOf(b)) == table.Vector {
			continue
		}
		if !slices.ContainsFunc(slots[:i], func(earlier table.Slot) bool { return w.slots[earlier] == b }) {
			taken++
		}
	}
	return taken <= w.s.target.BusLimit
}

// maxSinkDistance bounds the search in canSink, which keeps selection linear.
const maxSinkDistance = 256

// canSink reports whether a chained node can be emitted at the root instead of in its own place.
// That repeats nothing if the root is the only user of its value. It reorders nothing, and makes
// no cycle, if nothing in between waits for its chain.
func (w *Worker) canSink(id dag.NodeID) bool {
	n := w.f.Node(id)
	givesValueAndChain := n.Types[1] == dag.Chain && n.Types[2] == dag.NoType
	if w.root >= w.firstNew || w.root-id >= maxSinkDistance || n.Uses(0) != 1 || !givesValueAndChain {
		return false
	}
	// Any node between the root and the access in the pattern must be the root's alone, too.
	var waits, reads [maxSinkDistance]bool
	waits[0], reads[0] = true, true
	for next := id + 1; next < w.root; next++ {
		n := w.f.Node(next)
		if n.Op.IsLeaf() {
			continue
		}
		for _, v := range w.f.Operands(n) {
			at := v.Node() - id
			switch {
			case at < 0:
			case w.f.Type(v) == dag.Chain && waits[at]:
				if n.Op != dag.TokenFactor {
					return false
				}
				waits[next-id] = true
			case reads[at]:
				if n.HasChain() || n.Uses(0) != 1 || n.Uses(1) != 0 {
					return false
				}
				reads[next-id] = true
			}
		}
	}
	return true
}
