package patterns

import (
	"math"
	"slices"

	"github.com/gcn-isel/gcn-isel/dag"
	"github.com/gcn-isel/gcn-isel/internal/table"
	"github.com/gcn-isel/gcn-isel/internal/tablegen"
)

// Rule is one way to match: one alternative of a record's source, commuted one way.
type Rule struct {
	Def            *tablegen.Record
	Source, Result *Tree
	Guard
	Commuted   bool // an earlier rule has the same source with operands swapped
	Complexity int
	Cost       int
	// Uniform names the bindings that must be the same in every lane, because the result puts
	// them in scalar registers.
	Uniform []string
	// OnBus names the bindings that the result's last instruction must be able to read at once.
	// It is set only for a rule with FitsConstantBus.
	OnBus []string
	// Slots says where the matcher keeps each name that the source binds.
	Slots map[string]table.Slot

	alternative uint16
	compiled    table.Rule
	index       int // in the table
}

// rulesOf compiles a Pattern record, or the Pattern field of an instruction.
func (c *compiler) rulesOf(r *tablegen.Record) (rules []*Rule) {
	switch {
	case r.IsA(c.class.pattern):
		results := r.List("ResultInstrs")
		if len(results) != 1 {
			c.fail("a pattern has one result, not %d; use (Results a, b) for a node with two values", len(results))
		}
		return c.compileRule(r, c.dagField(r, "PatternToMatch"), c.expandResult(results[0]))
	case r.IsA(c.class.instruction):
		for _, v := range r.List("Pattern") {
			resultTypes := table.AnyType
			if d, ok := v.(*tablegen.Dag); ok && d.Op.String() == "set" && len(d.Args) > 1 {
				v, resultTypes = d.Args[len(d.Args)-1], c.expandResult(d.Args[0]).Types
			}
			byName := &Tree{Kind: Builtin, Def: c.records.Def("ByName"), Types: resultTypes,
				Children: []*Tree{{Kind: Instruction, Def: r, Types: table.AnyType}}}
			rules = append(rules, c.compileRule(r, v, byName)...)
		}
	}
	return rules
}

func (c *compiler) expandResult(v tablegen.Value) *Tree {
	trees := c.expand(v)
	if len(trees) != 1 {
		c.fail("a result cannot use a PatFrag with several alternatives, or null_frag")
	}
	// A result that is only a cast of a binding, (i32 VGPR_32:$a), gives its bits a new type.
	if t := trees[0]; t.Kind == Variable && t.stated && len(t.Names) > 0 && t.transform == nil && !t.Tests.any() {
		return &Tree{Kind: Builtin, Def: c.records.Def("COPY"), Types: t.Types, Children: []*Tree{variable(t.Names[0])}}
	}
	return trees[0]
}

func (c *compiler) compileRule(r *tablegen.Record, source tablegen.Value, result *Tree) (rules []*Rule) {
	guard := c.guardOf(r)
	for index, alternative := range c.expand(source) {
		if c.restatesConversion(alternative, result) {
			continue
		}
		rule := Rule{Def: r, Source: alternative.clone(), Guard: guard, alternative: uint16(index)}
		rule.Source.Tests.merge(c.testsOf(r))
		bound := c.checkSource(rule.Source)
		rule.Result = c.setRegisters(rule.Source, c.resolve(result, bound))
		c.inferTypes(&rule, bound)
		c.addDemands(&rule)
		rule.Complexity, rule.Cost = complexity(rule.Source)+int(r.Int("AddedComplexity")), cost(rule.Result)
		if rule.Complexity < math.MinInt16 || rule.Complexity > math.MaxInt16 {
			c.fail("the complexity %d is outside %d to %d", rule.Complexity, math.MinInt16, math.MaxInt16)
		}
		for i, commuted := range c.commuted(rule.Source) {
			variant := rule
			variant.Source, variant.Commuted = commuted, i > 0
			variant.compiled = c.lower(&variant)
			rules = append(rules, &variant)
		}
	}
	return rules
}

// bindings maps each name to the first node that binds it.
type bindings map[string]*Tree

// checkSource checks the shape of a source, and returns what it binds.
func (c *compiler) checkSource(source *Tree) bindings {
	if source.Kind != Operation || source.Op.IsLeaf() {
		c.fail("the root of a source must be a node with operands or a side effect, not %s; "+
			"a constant is loaded where an operand needs it, by a conversion such as FromLiteral", source.label())
	}
	c.limit(len(source.Children), table.RootSlots, "operands at the root of a pattern")
	bound, chained := bindings{}, 0
	source.Walk(func(t *Tree) {
		switch t.Kind {
		case Operation:
			c.checkOperands(t)
			if t != source && c.operator(t.Def).info.Properties&dag.Chained != 0 {
				chained++
			}
		case Complex:
			c.checkOutputs(t)
		case Named:
			// LLVM writes a physical register where an instruction reads a value from it.
			if !t.Def.IsA(c.class.register) {
				c.fail("%s cannot be part of a source pattern", t.label())
			}
			t.Kind, t.Names = Variable, append(slices.Clip(t.Names), t.Def.Name())
		case Instruction, Transform, Builtin:
			c.fail("%s cannot be part of a source pattern", t.label())
		}
		if t.Tests.Memory != nil && (t.Kind != Operation || c.operator(t.Def).info.Properties&dag.Memory == 0) {
			c.fail("%s has no memory operand to test", t.label())
		}
		for _, name := range t.Names {
			if bound[name] == nil {
				bound[name] = t
			}
		}
	})
	if chained > 1 || chained == 1 && c.operator(source.Def).info.Properties&dag.Memory != 0 {
		c.fail("a pattern can cover only one memory access, and fold only one node with a side effect")
	}
	return bound
}

func (c *compiler) checkOperands(t *Tree) {
	o := c.operator(t.Def)
	least, most := o.operandRange()
	given := len(t.Children)
	rest := slices.IndexFunc(t.Children, func(child *Tree) bool { return child.Kind == Rest })
	switch {
	case rest >= 0 && (rest != given-1 || !o.info.Signature.Variadic):
		c.fail("variable_ops must be the last operand of a variadic node")
	case rest < 0 && (given < least || given > most):
		c.fail("%s takes %d operands, not %d", t.label(), least, given)
	}
	// The operand that names a type is written as the bare type: (sext_inreg $x, i8).
	if last := given - 1; last >= 0 && t.Def.Bool("EndsWithType") && t.Children[last].Def.IsA(c.class.valueType) &&
		len(t.Children[last].Names) == 0 {
		t.Children[last] = &Tree{Kind: Int,
			Value: dag.ValueTypeBits(t.Children[last].Types.Only(), t.Children[last].Types.Only().Bits()),
			Op:    dag.ValueType, Def: t.Children[last].Def, Types: table.AnyType}
	}
}

func (c *compiler) checkOutputs(t *Tree) {
	outputs := int(t.Def.Int("NumOperands"))
	if len(t.Children) == 0 && outputs == 1 {
		// Written as a leaf, Pattern:$x, the name is that of its one output.
		t.Children, t.Names = []*Tree{{Names: t.Names, Types: table.AnyType}}, nil
	}
	given := int(c.lender(t.Def).Int("NumOperands"))
	if given > outputs {
		c.fail("%s has %d outputs, but the hook of %s gives %d", t.label(), outputs, c.lender(t.Def).Name(), given)
	}
	if len(t.Children) < given || len(t.Children) > outputs {
		c.fail("%s has %d outputs, not %d", t.label(), outputs, len(t.Children))
	}
	for _, child := range t.Children {
		if child.Op.IsConstant() && len(child.Names) > 0 && !child.Tests.any() {
			child.Kind, child.Op, child.Def = Variable, dag.NoOp, nil // imm:$offset only says what the hook gives
		}
		if child.Kind != Variable && child.Kind != Int {
			c.fail("an output of %s must be a name or a number, not %s", t.label(), child.label())
		}
	}
}

// addDemands makes a rule apply only where its result is legal: on processors that have its
// instructions, with uniform values for its scalar operands, and with no result left undefined.
func (c *compiler) addDemands(rule *Rule) {
	scalarRoot := false
	rule.Result.Walk(func(t *Tree) {
		inst := c.instructions[t.Def]
		if inst == nil {
			return
		}
		if rule.require(inst.available...); t.Kind != Instruction {
			return // AsWritten only names it
		}
		for i, input := range inst.inputs {
			child := t.Children[i]
			// A boolean in a scalar register is a lane mask, so it may be divergent.
			isMask := child.Types.Only() == dag.I1 && input.bank != table.Flag
			if input.needsUniform() && !isMask && child.Kind != Int && child.Kind != Named {
				scalarRoot = scalarRoot || t == rule.Result && inst.properties&table.ScalarUnit != 0
				rule.requireUniform(child)
			} else if t == rule.Result && child.Kind == Variable && input.Scalar != 0 &&
				rule.Def.Bool("FitsConstantBus") {
				rule.OnBus = append(rule.OnBus, child.Names[0])
			}
		}
	})
	root := c.operator(rule.Source.Def)
	if scalarRoot && root.results() > 0 && root.info.Properties&dag.AlwaysUniform == 0 {
		rule.Source.Tests.Facts |= IsScalar
		rule.Uniform = nil // the operands of a scalar node are uniform
	}
	if root.results() > 0 && c.resultCount(rule.Result) == 0 {
		rule.Source.Tests.Facts |= Unused
	}
}

// requireUniform notes the bindings that a scalar operand takes whole, or as parts of registers.
func (rule *Rule) requireUniform(operand *Tree) {
	switch {
	case operand.Kind == Variable && !slices.Contains(rule.Uniform, operand.Names[0]):
		rule.Uniform = append(rule.Uniform, operand.Names[0])
	case operand.Kind == Builtin && slices.Contains(registerMoves, operand.Def.Name()):
		for _, child := range operand.Children {
			rule.requireUniform(child)
		}
	}
}

var registerMoves = []string{"EXTRACT_SUBREG", "INSERT_SUBREG", "REG_SEQUENCE"}
