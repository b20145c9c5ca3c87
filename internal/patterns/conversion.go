package patterns

import (
	"fmt"
	"slices"

	"github.com/gcn-isel/gcn-isel/dag"
	"github.com/gcn-isel/gcn-isel/internal/table"
	"github.com/gcn-isel/gcn-isel/internal/tablegen"
)

func (c *compiler) addConversion(r *tablegen.Record) {
	bound := bindings{"src": {Types: table.AnyType}}
	rule := Rule{Def: r, Guard: c.guardOf(r), Result: c.resolve(c.expandResult(c.dagField(r, "Result")), bound)}
	if rule.Result.Kind != Instruction || c.resultCount(rule.Result) == 0 {
		c.fail("the result of a conversion must be an instruction that gives a value")
	}
	rule.require(c.instructions[rule.Result.Def].available...)
	l := c.newLowering(&rule)
	l.slots["src"] = 0
	l.capture(0)
	l.lowerResults(1)
	if len(l.steps) > 0 || len(l.emits) != 1 {
		c.fail("a conversion is one instruction, with no transforms or nodes")
	}
	conversion := table.Conversion{Kind: table.ConversionKind(r.Int("Kind")),
		Class: c.regClass(c.requiredRecord(r, "To"))}
	if conversion.Kind >= table.NumConversionKinds {
		c.fail("%d is not a kind of conversion", conversion.Kind)
	}
	for i, input := range c.instructions[rule.Result.Def].inputs {
		if conversion.Kind <= table.FromLiteral && rule.Result.Children[i].Kind == Variable && input.IsRegister() &&
			input.Imm == 0 {
			c.fail("the operand $%s of %s cannot take the constant that this conversion loads", input.Name,
				rule.Result.label())
		}
	}
	conversion.Rule = l.finish()
	c.table.Conversions = append(c.table.Conversions, conversion)
}

// restatesConversion reports, with a warning, whether a pattern only loads a constant as a conversion does.
// LLVM has such patterns, since it selects constants like any other node.
func (c *compiler) restatesConversion(source, result *Tree) bool {
	isConstant := source.Kind == Operation && (source.Op.IsConstant() || source.Op == dag.FrameIndex)
	if !isConstant || result.Kind != Instruction || !movesOnly(result, source.Names) {
		return false
	}
	inst := c.instruction(result.Def)
	at := slices.IndexFunc(c.table.Conversions, func(known table.Conversion) bool {
		return known.Kind <= table.FromLiteral && c.table.Emits.At(known.Rule.Emits)[0].Instruction == inst.id
	})
	if at < 0 {
		return false
	}
	known := c.table.Conversions[at].Rule.Pos
	warning := fmt.Sprintf("%s: warning: this pattern adds no rule: a constant is loaded where an operand needs it, "+
		"and the conversion at %s:%d does that with %s already", c.current.Pos(), c.table.Files[known.File],
		known.Line, inst.name)
	if !slices.Contains(c.warnings, warning) {
		c.warnings = append(c.warnings, warning)
	}
	return true
}

// movesOnly reports whether an instruction is given the bits of a binding as they are, and otherwise zeros.
func movesOnly(inst *Tree, names []string) bool {
	moved := 0
	for _, operand := range inst.Children {
		if operand.Kind == Builtin && operand.Def.Name() == "COPY" && len(operand.Children) == 1 {
			operand = operand.Children[0]
		}
		switch {
		case len(operand.Children) == 0 && len(operand.Names) > 0 && slices.Contains(names, operand.Names[0]) &&
			operand.transform == nil:
			moved++
		case operand.Kind != Int || operand.Value != 0:
			return false
		}
	}
	return moved == 1
}
