package eval

import (
	"fmt"
	"slices"

	"github.com/gcn-isel/gcn-isel/dag"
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

// pairOutputs finds the machine's register for each value that the DAG leaves behind.
func (c *comparison) pairOutputs(mayDrop bool) error {
	for _, want := range c.program.LiveOuts {
		if got := c.machine.Virtual(mir.VirtualReg(want.Number)); got != nil || !mayDrop {
			c.outputs = append(c.outputs, output{fmt.Sprint("%", want.Number), want.Value, got})
		}
	}
	for _, want := range c.program.Loose {
		register, named := c.m.Results[mir.Result{Block: int64(want.Block), Value: want.Name}]
		if !named && mayDrop {
			continue
		}
		if !named && len(c.program.Loose) == 1 {
			register, named = lastResult(c.m)
		}
		if !named {
			return fmt.Errorf("the MIR does not say where %s is: add a line such as '; result %[1]s of bb.%d is %%7'", want.Name, want.Block)
		}
		c.outputs = append(c.outputs, output{want.Name, want.Value, c.machine.Virtual(register)})
	}
	return nil
}

// lastResult returns the virtual register that a function writes last.
func lastResult(m *mir.Function) (mir.VirtualReg, bool) {
	for _, block := range slices.Backward(m.Blocks) {
		for _, instr := range slices.Backward(block.Instrs) {
			if len(instr.Defs) > 0 && instr.Defs[0].Kind == mir.Virtual {
				return mir.VirtualReg(instr.Defs[0].Number), true
			}
		}
	}
	return mir.NoVirtualReg, false
}

// isInert reports whether a function stores nothing and leaves no value behind.
func isInert(f *dag.Function) bool {
	for id := range dag.NodeID(f.Len()) {
		n := f.Node(id)
		if memory := f.MemOperand(n); n.Op == dag.CopyToReg || n.Flags&dag.Escapes != 0 || memory != nil && memory.Flags&dag.Writes != 0 {
			return false
		}
	}
	return true
}
