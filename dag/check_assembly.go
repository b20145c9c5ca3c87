package dag

import "github.com/gcn-isel/gcn-isel/internal/inlineasm"

func (c *nodeCheck) checkAssembly() *Error {
	f := c.f
	operands := f.Operands(c.n)
	if f.Type(operands[len(operands)-1]) == Glue {
		operands = operands[:len(operands)-1]
	}
	is := func(at int, op Op) bool { return f.Def(operands[at]).Op == op }
	if !is(1, TargetExternalSymbol) || !is(2, Metadata) || !is(3, TargetConstant) {
		return c.errorf("the chain must be followed by a TargetExternalSymbol, an MDNode and a TargetConstant")
	}
	if flags := f.Def(operands[3]).Bits(); flags < 0 || flags > inlineasm.AllStatementFlags {
		return c.errorf("the statement's flags are %d, but LLVM's go from 0 to %d",
			flags, inlineasm.AllStatementFlags)
	}
	var isOutput []bool // by group
	for at := inlineasm.FirstGroup; at < len(operands); {
		group := inlineasm.Group(f.Def(operands[at]).Bits())
		end := at + 1 + group.Size()
		if !is(at, TargetConstant) || group.Kind() == 0 || end > len(operands) {
			return c.errorf("operand %d must be a TargetConstant that describes the operands after it", at)
		}
		if output, tied := group.TiedTo(); tied && (output >= len(isOutput) || !isOutput[output]) {
			return c.errorf("operand %d ties an input to something that is not an output", at)
		}
		for at++; at < end; at++ {
			if group.Kind() <= inlineasm.Clobber && !is(at, Register) {
				return c.errorf("operand %d must be a Register", at)
			}
		}
		isOutput = append(isOutput, group.IsOutput())
	}
	return nil
}
