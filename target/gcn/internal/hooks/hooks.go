// Package hooks is the Go half of the built-in rules: the ComplexPatterns, predicates and
// transforms that they name, and what the selector asks of the target. No hook emits an
// instruction. Each only takes values apart, or makes new nodes for the rules to select.
package hooks

import (
	"github.com/gcn-isel/gcn-isel/dag"
	"github.com/gcn-isel/gcn-isel/internal/selection"
	"github.com/gcn-isel/gcn-isel/internal/table"
	"github.com/gcn-isel/gcn-isel/isel"
	"github.com/gcn-isel/gcn-isel/target/gcn/internal/chip"
	"github.com/gcn-isel/gcn-isel/target/gcn/internal/image"
	"github.com/gcn-isel/gcn-isel/target/gcn/internal/spelling"
)

// hooks holds the answers that are fixed for one processor.
type hooks struct {
	*chip.Chip
	isel.Hooks
	ops targetOps

	hasAllInlines, true16, unalignedLDS bool
	flat, global, scratch               offsetField
}

// targetOps are the target's nodes that hooks look for or make.
type targetOps struct {
	word, rcp dag.Op
	// facts says, by operation, how to find the known bits of its result.
	facts []bitFact
	// canonical marks the operations whose result is never a signalling NaN or an unflushed denormal.
	canonical []bool
}

// Target returns the selector's view of a processor. ops must be those of rules that include
// the built-in ones.
func Target(c *chip.Chip, ops *dag.OpSet) selection.Target {
	h := newHooks(c, ops)
	return selection.Target{
		Name: h.description(), HasFeature: c.Has, Hooks: []isel.Hooks{h.Hooks}, BusLimit: c.BusLimit(),
		Encode: h.encode, KnownBits: h.knownBits, Argument: h.argument, Unsupported: unsupported,
		Processor: c.Target, Names: spelling.For(c), FrameRegister: h.frameRegister,
		OwnClass: ownClass,
		CheckMember: func(f *dag.Function, n *dag.Node, inputs []table.Operand) error {
			return image.Check(c, f, n, inputs)
		},
	}
}

func newHooks(c *chip.Chip, ops *dag.OpSet) *hooks {
	h := &hooks{
		Chip: c,
		ops: targetOps{
			word: ops.Lookup("word"), rcp: ops.Lookup("AMDGPUISD::RCP"),
			facts: bitFacts(ops), canonical: canonicalOps(ops),
		},
		hasAllInlines: c.Has("inv-2pi-inline-imm"),
		true16:        c.Has("real-true16"),
		unalignedLDS:  c.Has("unaligned-ds-access") && c.Has("unaligned-access-mode"),
		Hooks: isel.Hooks{
			Predicates:      map[string]isel.Predicate{},
			ComplexPatterns: map[string]isel.ComplexPattern{},
			Transforms:      map[string]isel.Transform{},
		},
	}
	h.addInteger()
	h.addWords()
	h.addPowersOfTwo()
	h.addModifiers()
	h.addPacked()
	h.addFlat()
	h.addBuffer()
	h.addLDS()
	h.addScalarLoads()
	h.addMatrix()
	h.addCompat()
	h.addWave()
	h.addSystem()
	h.addDot()
	h.addDivision()
	h.limitAccesses()
	return h
}

// description names the processor in a message, with its wave size where it has a choice.
func (h *hooks) description() string {
	if h.Generation < chip.GFX10 {
		return h.CPU
	}
	return h.CPU + map[int]string{32: " in wave32", 64: " in wave64"}[h.WaveSize]
}

// operands returns the first two operands of v's node, if its operation is op.
func operands(f *dag.Function, v dag.Value, op dag.Op) (a, b dag.Value, ok bool) {
	n := f.Def(v)
	if n.Op != op || v.Result() != 0 {
		return a, b, false
	}
	return f.Operand(n, 0), f.Operand(n, 1), true
}

// operand returns the first operand of v's node, if its operation is op.
func operand(f *dag.Function, v dag.Value, op dag.Op) (dag.Value, bool) {
	if n := f.Def(v); n.Op == op {
		return f.Operand(n, 0), true
	}
	return v, false
}

// withConstant returns the operands of v's node, if its operation is op and the second is a constant.
func withConstant(f *dag.Function, v dag.Value, op dag.Op) (a dag.Value, constant int64, ok bool) {
	a, b, ok := operands(f, v, op)
	if ok {
		constant, ok = f.Constant(b)
	}
	return a, constant, ok
}

// maxLookThrough bounds how many nodes a hook looks through, which keeps selection linear.
const maxLookThrough = 8

// uncast returns the value that v is a bitcast of, or v itself.
func uncast(f *dag.Function, v dag.Value) dag.Value {
	for range maxLookThrough {
		inner, ok := operand(f, v, dag.Bitcast)
		if !ok {
			break
		}
		v = inner
	}
	return v
}

// cast returns v as a value of type t, which is as wide.
func cast(m *isel.Match, v dag.Value, t dag.Type) dag.Value {
	if m.Func().Type(v) == t {
		return v
	}
	if bits, ok := m.Func().Constant(v); ok && !t.IsVector() {
		return m.NewConstant(t, bits)
	}
	return m.NewNode(dag.Bitcast, t, v)
}

// onConstant makes a predicate of a test on a constant's value.
func onConstant(test func(n int64) bool) isel.Predicate {
	return func(m *isel.Match, v dag.Value) bool {
		n, ok := m.Func().Constant(v)
		return ok && test(n)
	}
}

// arithmetic makes a transform of a function on one or two constants.
func arithmetic(compute func(a, b int64) int64) isel.Transform {
	return func(m *isel.Match, in []isel.Binding) isel.Binding {
		if len(in) == 0 {
			return isel.Imm(compute(0, 0))
		}
		return isel.Imm(compute(m.MustInt(in[0]), m.MustInt(in[len(in)-1])))
	}
}
