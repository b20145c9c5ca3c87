package eval

import (
	"fmt"
	"slices"

	"github.com/gcn-isel/gcn-isel/dag"
	"github.com/gcn-isel/gcn-isel/internal/machine"
	"github.com/gcn-isel/gcn-isel/target/gcn/internal/eval/dagrun"
	"github.com/gcn-isel/gcn-isel/target/gcn/internal/eval/mirrun"
	"github.com/gcn-isel/gcn-isel/target/gcn/internal/mir"
)

// output is a value that the function leaves in a virtual register.
type output struct {
	name string
	want *dagrun.Value
	got  *mirrun.Operand // nil if the machine function lacks the register
}

// pairOutputs finds the machine's register for each value that the DAG leaves behind. Final code has none.
func (c *comparison) pairOutputs(mayDrop bool) error {
	if c.final != nil {
		return nil
	}
	for _, want := range c.program.LiveOuts {
		if got := c.machine.Virtual(c.registerNumbered(want.Number)); got != nil || !mayDrop {
			c.outputs = append(c.outputs, output{fmt.Sprint("%", want.Number), want.Value, got})
		}
	}
	for _, want := range c.program.Loose {
		number, isNamed := registerOf(c.code.Results, want)
		register := c.registerNumbered(number)
		if !isNamed && mayDrop {
			continue
		}
		if !isNamed && len(c.program.Loose) == 1 && len(c.code.Results) == 0 {
			register, isNamed = lastResult(c.code.Function)
		}
		if !isNamed {
			return fmt.Errorf("the MIR does not say where %s is: add a line such as '; result %[1]s of bb.%d is %%7'",
				want.Name, want.Block)
		}
		if c.program.IsInLoop(want) && isPhiOfAnother(&c.code.Function.Function, register, want.Block) {
			continue // the value is a mere copy, and its register goes on to later values
		}
		c.outputs = append(c.outputs, output{want.Name, want.Value, c.machine.Virtual(register)})
	}
	return nil
}

// isPhiOfAnother reports whether a register is written by a phi outside the block with some number.
func isPhiOfAnother(code *machine.Function, r machine.Reg, block uint32) bool {
	writes := func(phi machine.Instr) bool { return code.OperandsOf(&phi)[0] == r.Operand().As(machine.Result) }
	for b := range code.Blocks {
		if b > 0 && code.Blocks[b].Number != block && slices.ContainsFunc(code.Head(machine.BlockID(b)), writes) {
			return true
		}
	}
	return false
}

// registerOf finds a value among the results that comments name. Lowering may have moved it to a block of
// its own making, so the block counts only where several have the value's name.
func registerOf(results map[mir.Result]uint32, want dagrun.LooseResult) (number uint32, ok bool) {
	if number, ok = results[mir.Result{Block: want.Block, Value: want.Name}]; ok {
		return number, true
	}
	found := 0
	for result, n := range results {
		if result.Value == want.Name {
			number, found = n, found+1
		}
	}
	return number, found == 1
}

// lastResult returns the virtual register that a function writes last.
func lastResult(code *mir.Function) (last machine.Reg, ok bool) {
	eachInstr(code, func(_ string, operands []machine.Operand) {
		if len(operands) > 0 && operands[0].IsResult() && operands[0].Kind == machine.Virtual {
			last, ok = operands[0].Reg(), true
		}
	})
	return last, ok
}

// isInert reports whether a function stores nothing and leaves no value behind.
func isInert(f *dag.Function) bool {
	for id := range dag.NodeID(f.Len()) {
		n := f.Node(id)
		memory := f.MemOperand(n)
		if n.Op == dag.CopyToReg || n.Flags&dag.Escapes != 0 || memory != nil && memory.Flags&dag.Writes != 0 {
			return false
		}
	}
	return true
}
