package suite

import (
	"cmp"
	"fmt"
	"hash/crc32"
	"slices"
	"testing"

	"github.com/gcn-isel/gcn-isel/dag"
	"github.com/gcn-isel/gcn-isel/internal/patterns"
	"github.com/gcn-isel/gcn-isel/internal/table"
	"github.com/gcn-isel/gcn-isel/isel"
	"github.com/gcn-isel/gcn-isel/target/gcn"
	"github.com/gcn-isel/gcn-isel/target/gcn/internal/chip"
	"github.com/gcn-isel/gcn-isel/target/gcn/internal/synth"
	"github.com/gcn-isel/gcn-isel/target/gcn/verify"
)

// TestTableAgreesWithNaiveMatcher holds the compiled table, with its filters and dispatch, against
// the plain definition: the first rule, in rule order, whose source tree matches.
//
// Both sides get the same stand-ins for the hooks, so the naive one needs nothing of the selector.
func TestTableAgreesWithNaiveMatcher(t *testing.T) {
	s := builtin(t)
	all, byOp := s.Set.Compiled.Rules, map[dag.Op][]int{}
	for i, rule := range all {
		if last := all[max(i-1, 0)]; cmp.Or(last.Complexity-rule.Complexity, rule.Cost-last.Cost) < 0 {
			t.Fatalf("rule %d is out of order", i)
		}
		byOp[rule.Source.Op] = append(byOp[rule.Source.Op], i)
	}
	targets := verify.Targets()
	functionsPerRule, nodes, certain := 4/stride(4), 0, 0
	for at, target := range targets {
		selector, err := gcn.NewSelector(gcn.Config{
			CPU: target.CPU, Features: target.Features, Rules: s.Set, Hooks: standIns(s.Set.Compiled.Table),
		})
		if err != nil {
			t.Fatal(err)
		}
		c, _ := chip.New(target)
		// A function made for a rule that this processor lacks is a near miss for its other rules.
		for n := at * stride(3); n < functionsPerRule*len(all)**effort; n += len(targets) * stride(3) {
			made, _ := synth.FromRule(all[n%len(all)], s.Set.Ops(), c, s.Seed<<32+uint64(n))
			functions, err := dag.Parse("generated.dag", []byte(made.Text), s.Set.Ops())
			if err != nil {
				continue
			}
			f := functions[0]
			trace, _ := selector.Trace(f) // the stand-ins make nonsense of the code
			if trace == nil || trace.Code.Source() != f {
				continue
			}
			for id, node := range trace.Nodes {
				if len(node.Choices) == 0 {
					continue
				}
				root, choice := dag.NodeID(id), node.Choices[0]
				if int(f.Node(root).Op) >= f.Ops.Len() {
					continue // a member of a family has one rule on each processor
				}
				candidates := slices.Clone(byOp[f.Node(root).Op])
				candidates = slices.DeleteFunc(candidates, func(i int) bool { return !selector.HasRule(i) })
				allowed := naiveWinners(f, root, &s.Set.Compiled, candidates)
				winner := choice.Rule.Index
				if choice.Err != nil {
					winner = noRule
				}
				if !slices.Contains(allowed, winner) {
					t.Fatalf("%s: the table chose rule %d, %v; the naive matcher allows %v\n%s",
						choice.Text, winner, choice.Rule, allowed, made.Text)
				}
				if nodes++; len(allowed) == 1 {
					certain++
				}
			}
		}
	}
	t.Logf("%d nodes, %d with one possible winner", nodes, certain)
	if certain < len(all)/stride(12) || certain < nodes*3/4 {
		t.Error("too few nodes have one possible winner")
	}
}

// accepts is what stands in for a hook: an arbitrary function of its name and its operand.
func accepts(hook string, v dag.Value) bool {
	return crc32.ChecksumIEEE(fmt.Append(nil, hook, v))%4 != 0
}

// looksAt reports whether a ComplexPattern is free to answer as it likes for a node.
func looksAt(hook table.Hook, n *dag.Node) bool {
	return len(hook.LooksAt) == 0 || slices.Contains(hook.LooksAt, table.Canonical(n.Op))
}

func standIns(t *table.Table) isel.Hooks {
	hooks := isel.Hooks{
		Predicates:      map[string]isel.Predicate{},
		ComplexPatterns: map[string]isel.ComplexPattern{},
		Transforms:      map[string]isel.Transform{},
	}
	for _, hook := range t.Hooks {
		switch hook.Kind {
		case table.PredicateHook:
			hooks.Predicates[hook.Name] = func(_ *isel.Match, v dag.Value) bool { return accepts(hook.Name, v) }
		case table.TransformHook:
			hooks.Transforms[hook.Name] = func(m *isel.Match, _ []isel.Binding) isel.Binding {
				return isel.Val(m.NewConstant(dag.I32, 0))
			}
		default:
			hooks.ComplexPatterns[hook.Name] = func(m *isel.Match, v dag.Value, out []isel.Binding) bool {
				looks := looksAt(hook, m.Func().Def(v))
				for i := range out {
					if out[i] = isel.Val(v); i > 0 && !looks {
						out[i] = isel.Imm(int64(hook.OtherOutputs))
					}
				}
				return looks && accepts(hook.Name, v) || !looks && hook.PassesOthers
			}
		}
	}
	return hooks
}

const noRule = -1

// naiveWinners returns the first rule that surely matches, or noRule, after any that may.
func naiveWinners(f *dag.Function, root dag.NodeID, set *patterns.RuleSet, candidates []int) (winners []int) {
	for _, i := range candidates {
		rule := set.Rules[i]
		m := naive{hooks: set.Table.Hooks, f: f, root: root, bound: map[string]dag.Value{}, unsure: len(rule.OnBus) > 0}
		divergent := func(name string) bool { v, ok := m.bound[name]; return ok && f.Def(v).Divergent() }
		if f.Mode&rule.ModeMask != rule.Mode || !m.matches(rule.Source, root.Value(0)) ||
			slices.ContainsFunc(rule.Uniform, divergent) {
			continue
		}
		n := f.Node(root)
		hasSecond := n.Types[1].IsValue() || slices.Contains([]dag.Op{dag.AddC, dag.AddE, dag.SubC, dag.SubE}, n.Op)
		if winners = append(winners, i); !m.unsure && (!hasSecond || n.Uses(1) == 0) {
			return winners
		}
	}
	return append(winners, noRule)
}

// naive walks one source tree.
type naive struct {
	hooks []table.Hook
	f     *dag.Function
	root  dag.NodeID
	bound map[string]dag.Value
	// unsure says that the match rests on what the selector did elsewhere: on where a computed value
	// lives, or on whether an access can move.
	unsure bool
}

func (m *naive) operands(n *dag.Node) []dag.Value {
	if operands := m.f.Operands(n); slices.Contains(n.Types[:], dag.Chain) && len(operands) > 0 {
		return operands[1:]
	}
	return m.f.Operands(n)
}

func (m *naive) matches(t *patterns.Tree, v dag.Value) bool {
	n, vt := m.f.Def(v), m.f.Type(v)
	if vt.IsValue() && !t.Types.Has(vt) || !m.passes(&t.Tests, v) || !m.binds(t.Names, v) {
		return false
	}
	switch t.Kind {
	case patterns.Int:
		return n.Op == dag.ValueType && n.Bits() == t.Value ||
			n.Op.IsConstant() && (n.Bits()^t.Value)<<max(64-vt.Bits(), 0) == 0
	case patterns.Complex:
		hook := m.hooks[slices.IndexFunc(m.hooks, func(h table.Hook) bool { return h.Name == t.Def.Name() })]
		if !looksAt(hook, n) {
			return hook.PassesOthers && m.matchesOutput(t.Children[0], v) &&
				!slices.ContainsFunc(t.Children[1:], func(output *patterns.Tree) bool {
					return output.Kind == patterns.Int && output.Value != int64(hook.OtherOutputs)
				})
		}
		return accepts(t.Def.Name(), v) && !slices.ContainsFunc(t.Children, func(output *patterns.Tree) bool {
			return !m.matchesOutput(output, v)
		})
	case patterns.Operation:
		return v.Result() == 0 && table.Canonical(n.Op) == table.Canonical(t.Op) &&
			(n.Op.IsLeaf() || m.matchesOperands(t, v.Node()))
	default:
		return true
	}
}

// matchesOutput matches what a ComplexPattern binds, whose type nothing checks.
func (m *naive) matchesOutput(t *patterns.Tree, v dag.Value) bool {
	return m.matches(&patterns.Tree{Kind: t.Kind, Value: t.Value, Names: t.Names, Types: table.AnyType}, v)
}

func isSameLeaf(a, b *dag.Node) bool {
	return a.Op.IsLeaf() && a.Op == b.Op && a.Types == b.Types && a.Bits() == b.Bits()
}

func fitsAccess(test *table.MemoryTest, access *dag.MemOperand) bool {
	return access != nil && table.SpaceBit(access.Space)&test.Spaces != 0 &&
		(test.Bits == 0 || access.Bits == uint32(test.Bits)) &&
		test.Extensions>>access.Extension&1 != 0 && access.Align >= uint32(test.MinAlign)
}

func (m *naive) matchesOperands(t *patterns.Tree, id dag.NodeID) bool {
	info, operands := m.f.Ops.Info(t.Op), m.operands(m.f.Node(id))
	m.unsure = m.unsure || id != m.root && info.Properties&dag.Chained != 0
	for i, child := range t.Children {
		if child.Kind == patterns.Rest {
			return true
		}
		if i >= len(operands) || !m.matches(child, operands[i]) {
			return false
		}
	}
	return !info.Signature.Variadic || len(operands) == len(t.Children)
}

func (m *naive) binds(names []string, v dag.Value) bool {
	for _, name := range names {
		earlier, repeated := m.bound[name]
		if !repeated {
			m.bound[name] = v
		} else if earlier != v && !isSameLeaf(m.f.Def(earlier), m.f.Def(v)) {
			return false
		}
	}
	return true
}

func (m *naive) passes(tests *patterns.Tests, v dag.Value) bool {
	n, has := m.f.Def(v), func(fact patterns.Facts) bool { return tests.Facts&fact != 0 }
	for _, hook := range tests.Hooks {
		if !accepts(hook.Name(), v) {
			return false
		}
	}
	if tests.Memory != nil && !fitsAccess(tests.Memory, m.f.MemOperand(n)) {
		return false
	}
	if has(patterns.IsScalar|patterns.IsVector) && !n.Divergent() && !m.readsOnlyScalars(n) {
		m.unsure = true
	} else if has(patterns.IsScalar) && n.Divergent() || has(patterns.IsVector) && !n.Divergent() {
		return false
	}
	m.unsure = m.unsure || tests.Bank != table.NoBank
	return tests.Flags&^n.Flags == 0 && (!has(patterns.OneUse) || n.Uses(v.Result()) <= 1) &&
		(!has(patterns.Unused) || n.Uses(0) == 0) && (!has(patterns.Used) || n.Uses(0) > 0)
}

// readsOnlyScalars reports whether a node's operands are all leaves, or uniform values from outside.
func (m *naive) readsOnlyScalars(n *dag.Node) bool {
	return !n.Op.IsLeaf() && !slices.ContainsFunc(m.operands(n), func(v dag.Value) bool {
		operand := m.f.Def(v)
		if operand.Op != dag.CopyFromReg {
			return !operand.Op.IsLeaf()
		}
		r := dag.Reg(m.f.Def(m.f.Operand(operand, 1)).Bits())
		return operand.Divergent() || r.IsVirtual() && m.f.Regs[r].Class != ""
	})
}
