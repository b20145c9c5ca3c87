package machine

import (
	"fmt"
	"math"

	"github.com/gcn-isel/gcn-isel/internal/table"
)

// checkSSA checks that each virtual register is written once, before every read on every path.
func (c *checker) checkSSA() error {
	definitions := make([]*position, len(c.Regs))
	err := c.forEach(func(at position, in *Instr) error {
		for _, o := range c.OperandsOf(in) {
			if o.Kind != Virtual || !o.IsResult() {
				continue
			}
			if definitions[o.Value] != nil || o.Size != 0 {
				return fmt.Errorf("%%%d is written twice, or in part", c.Number(o.Reg()))
			}
			definitions[o.Value] = &at
		}
		return nil
	})
	if err != nil {
		return err
	}
	return c.forEach(func(at position, in *Instr) error {
		operands := c.OperandsOf(in)
		for i, o := range operands {
			if o.Kind != Virtual || o.Role&(Result|Undefined) != 0 {
				continue
			}
			read := at
			if in.Op == table.Phi {
				read = position{block: operands[i+1].Block(), index: math.MaxInt}
			}
			if written := definitions[o.Value]; written == nil || !c.precedes(*written, read) {
				return fmt.Errorf("%%%d is not written on every path to here", c.Number(o.Reg()))
			}
		}
		return nil
	})
}

// precedes reports whether every path to the later position passes the earlier one.
func (c *checker) precedes(earlier, later position) bool {
	if earlier.block == later.block {
		return earlier.index < later.index
	}
	return c.flow.Dominates(earlier.block, later.block)
}
