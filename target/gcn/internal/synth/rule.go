package synth

import (
	"fmt"
	"slices"
	"strings"

	"github.com/gcn-isel/gcn-isel/dag"
	"github.com/gcn-isel/gcn-isel/internal/patterns"
	"github.com/gcn-isel/gcn-isel/internal/table"
	"github.com/gcn-isel/gcn-isel/target/gcn/internal/chip"
	"github.com/gcn-isel/gcn-isel/target/gcn/internal/image"
)

// Case is a function that holds a rule's source.
type Case struct {
	Text string
	Root string // the name of the node that the rule may match
}

// grower writes the nodes of a source tree.
type grower struct {
	*writer
	ops      *dag.OpSet
	rule     *patterns.Rule
	bound    map[string]value
	branches bool
}

// FromRule makes a function in which the rule may fire. It fails for a seed whose choices do not
// fit together, and what it gives may still be ill-typed in ways that only the reader checks.
func FromRule(rule *patterns.Rule, ops *dag.OpSet, c *chip.Chip, seed uint64) (made Case, ok bool) {
	defer func() {
		if failure := recover(); failure != nil && failure != (deadEnd{}) {
			panic(failure)
		}
	}()
	g := &grower{writer: newWriter(c, ops, seed), ops: ops, rule: rule, bound: map[string]value{}}
	if g.divergence = pick(g.writer, 0, 50, 50, 100); rule.Source.Tests.Facts&patterns.IsScalar != 0 {
		g.divergence = 0
	}
	g.chooseMode(rule.ModeMask, rule.Mode)
	rule.Source.Walk(func(t *patterns.Tree) { g.branches = g.branches || t.Op == dag.BasicBlock })
	var first dag.Block
	if g.branches && rule.Source.Op != dag.Br {
		first.Successors = append(first.Successors, edgeTo(1))
	}
	if g.branches {
		first.Successors = append(first.Successors, edgeTo(2))
	}
	g.b.OpenBlock(first)
	g.b.Entry()
	var results []value
	if family := ops.Info(rule.Source.Op).Name; image.Is(family) {
		results = g.imageInstruction(family)
	} else {
		results = g.operation(rule.Source, g.chooseType(rule.Source.Types, nil))
	}
	g.observe(results)
	return Case{g.text(), g.nameInText(results[0].result.Node())}, true
}

func edgeTo(b dag.BlockID) dag.Edge { return dag.Edge{To: b, Probability: dag.UnknownProbability} }

// nameInText returns the name that a node of the first block is written with. Leaves have none.
func (g *grower) nameInText(root dag.NodeID) string {
	number := 0
	for id := range root {
		if !g.b.Node(id).Op.IsLeaf() {
			number++
		}
	}
	return fmt.Sprint("t", number)
}

func valueType(t dag.Type) value {
	return leaf(dag.ValueType, dag.Chain, dag.ValueTypeBits(t, t.Bits()))
}

// observe makes the root's results, and the way that it branches, show in the outcome.
func (g *grower) observe(results []value) {
	facts, hasChain := g.rule.Source.Tests.Facts, results[len(results)-1].t == dag.Chain
	for i, v := range results {
		switch {
		case v.t == dag.Glue && i > 0:
			g.keep(g.emit("adde", []dag.Type{dag.I32, dag.Glue}, v.divergent, word(0), word(0), v)[0])
		case !v.t.IsValue(), i == 0 && facts&patterns.Unused != 0:
		case takesMask(g.ops.Info(g.rule.Source.Op).Name):
			g.keepMask(v)
		case i == 0 && (!hasChain || !g.chance(10)), i > 0 && g.chance(60):
			g.keep(v)
		}
	}
	goesOn := !g.branches && g.ops.Role(g.rule.Source.Op)&dag.Returns == 0
	if len(results) == 1 && hasChain && goesOn && g.rule.Source.Tests.Memory == nil && g.chance(50) {
		g.mark(0) // it shows the lanes that are active after the root
	}
	g.emit("TokenFactor", []dag.Type{dag.Chain}, false, g.chain) // the values of a block's root count as used
	if g.branches {
		for block := 1; block <= 2; block++ {
			g.b.OpenBlock(dag.Block{Number: uint32(block)})
			g.chain = entry
			g.mark(int64(block))
		}
	}
}

// chooseType picks a type of the set for which fits, if it is not nil, holds. It is a legal one if
// there is any, and most often a short one.
func (g *grower) chooseType(set table.TypeSet, fits func(dag.Type) bool) dag.Type {
	if only := set.Only(); only != dag.NoType && (fits == nil || fits(only)) {
		return only
	}
	widest := pick(g.writer, 32, 64, 64, 128, 1024)
	var short, legal, other []dag.Type
	for t := range set.All() {
		switch {
		case t.Bits() == 0 || fits != nil && !fits(t):
		case !g.isLegal(t):
			other = append(other, t)
		case t.Bits() > widest:
			legal = append(legal, t)
		default:
			short = append(short, t)
		}
	}
	for _, preferred := range [][]dag.Type{short, legal} {
		if len(preferred) > 0 {
			return pick(g.writer, preferred...)
		}
	}
	return pick(g.writer, other...)
}

// grow returns a value of type t that the tree may match.
func (g *grower) grow(tree *patterns.Tree, t dag.Type) (v value) {
	for _, name := range namesOf(tree) {
		if earlier, ok := g.bound[name]; ok {
			return earlier
		}
	}
	defer func() { g.bind(tree, v) }()
	switch {
	case tree.Kind == patterns.Int && tree.Op == dag.ValueType:
		return leaf(dag.ValueType, dag.Chain, tree.Value)
	case tree.Kind == patterns.Int && t.IsVector():
		panic(deadEnd{})
	case tree.Kind == patterns.Int:
		return number(t, tree.Value)
	case tree.Kind == patterns.Operation && tree.Op.IsLeaf():
		return g.leafOf(tree, t)
	case tree.Kind == patterns.Operation:
		return g.operation(tree, t)[0]
	case slices.ContainsFunc(tree.Names, func(name string) bool { return slices.Contains(g.rule.Uniform, name) }):
		defer func(divergence int) { g.divergence = divergence }(g.divergence)
		g.divergence = 0
	}
	switch {
	case tree.Kind == patterns.Complex && t == dag.I32 && g.chance(30):
		return g.address(t, chip.Local) // it may be an offset or an index
	case tree.Kind == patterns.Complex && g.chance(20):
		return g.constant(t)
	case tree.Kind == patterns.Complex || len(tree.Tests.Hooks) > 0 || g.chance(15):
		return g.shaped(t, 1+g.IntN(3))
	}
	return g.simple(t)
}

// namesOf returns the names that must have one value wherever they occur. A ComplexPattern is sure to give
// the same first output for the same operand, but where a rule fixes another output, the operands may have to differ.
func namesOf(tree *patterns.Tree) []string {
	isFixed := func(output *patterns.Tree) bool { return output.Kind == patterns.Int }
	if tree.Kind == patterns.Complex && len(tree.Children) > 0 && !slices.ContainsFunc(tree.Children, isFixed) {
		return slices.Concat(tree.Names, tree.Children[0].Names)
	}
	return tree.Names
}

func (g *grower) bind(tree *patterns.Tree, v value) {
	for _, name := range namesOf(tree) {
		g.bound[name] = v
	}
}

func (g *grower) leafOf(tree *patterns.Tree, t dag.Type) value {
	switch op := tree.Op; {
	case op.IsCondCode():
		return leaf(op, dag.Chain, 0)
	case op.IsUndef():
		return leaf(dag.Undef, t, 0)
	case op == dag.BasicBlock:
		return leaf(dag.BasicBlock, dag.Chain, 2)
	case op == dag.FrameIndex || op == dag.TargetFrameIndex:
		return g.stackSlot(op)
	case op == dag.GlobalAddress || op == dag.TargetGlobalAddress:
		return g.symbol(op, t, dag.Symbol{Name: "g", Space: chip.Global})
	case !op.IsConstant() || t.IsVector():
		panic(deadEnd{})
	case tree.Def.Name() == "timm" && len(tree.Tests.Hooks) == 0:
		return immediate(t, g.field(tree))
	case g.chance(25):
		return number(t, int64(g.IntN(4))) // it may be an index
	}
	return g.constant(t)
}

// field returns a value for an immediate operand. Only its name says what it may hold.
func (g *grower) field(tree *patterns.Tree) int64 {
	switch {
	case slices.Contains(tree.Names, "offset"):
		return pick[int64](g.writer, 0, 4, 16, 4092)
	case slices.Contains(tree.Names, "aux"):
		return pick[int64](g.writer, 0, 0, 1, 2, 3, 4, 16, 8, 64)
	case slices.Contains(tree.Names, "cbsz"), slices.Contains(tree.Names, "blgp"):
		if strings.HasSuffix(g.ops.Info(g.rule.Source.Op).Name, "f8f6f4") {
			return pick[int64](g.writer, 4, 4, 4, 4, 3, 0) // only the narrowest format fits every factor
		}
	}
	return int64(g.IntN(4))
}

// operation writes a node whose first result, if it has one, has type t.
func (g *grower) operation(tree *patterns.Tree, t dag.Type) []value {
	info := g.ops.Info(tree.Op)
	if takesMask(info.Name) {
		t = g.maskType()
	}
	n := &growing{grower: g, tree: tree, info: info, types: []dag.Type{t}[:min(info.Signature.Results, 1)]}
	if info.Signature.Results > 1 {
		n.types = append(n.types, g.chooseType(table.AnyType, n.fits))
	}
	results := slices.Clone(n.types)
	operands := n.operands()

	op := spec{op: tree.Op, flags: tree.Tests.Flags}
	divergent := anyDivergent(operands) || info.Properties&dag.AlwaysDivergent != 0
	switch {
	case info.Properties&dag.Memory != 0:
		memory := n.access()
		op, divergent = g.accessing(op, memory), divergent || memory.isPerLane()
	case tree.Op == dag.AssertAlign:
		op.detail = 4
	case tree.Op == dag.VectorShuffle:
		lanes := make([]int8, t.Lanes())
		for i := range lanes {
			lanes[i] = int8(g.IntN(2 * len(lanes)))
		}
		op = g.shuffle(lanes...)
	}
	if info.Properties&dag.Chained != 0 {
		results, operands = append(results, dag.Chain), append([]value{g.chain}, operands...)
	}
	if tree.Def.Bool("GivesCarryGlue") || len(results) == 0 {
		results = append(results, dag.Glue)
	}
	return g.add(op, results, divergent && info.Properties&dag.AlwaysUniform == 0, operands...)
}
