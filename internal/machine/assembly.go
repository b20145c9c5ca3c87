package machine

import (
	"fmt"

	"github.com/gcn-isel/gcn-isel/internal/inlineasm"
)

// An InlineAsm instruction has its text as an External operand, LLVM's flags for the whole
// statement, and then the groups of a [dag.InlineAsm] node: each one's flags, and its operands.
const firstAsmGroup = 2

// appendAssembly appends the operands of an InlineAsm instruction.
func (f *Function) appendAssembly(buf []byte, operands []Operand) []byte {
	var starts []int // of each group's operands
	var group inlineasm.Group
	end := firstAsmGroup // of that group
	for i, o := range operands {
		buf = appendSeparator(buf, i == 0)
		if o.Role&(Result|Implicit) == Result {
			buf = append(buf, "def "...)
		}
		buf = f.appendInRole(buf, o)
		if flags, isInt := f.Int(o); i == end && isInt {
			group, starts = inlineasm.Group(flags), append(starts, i+1)
			end += 1 + group.Size()
		} else if output, tied := group.TiedTo(); tied && i < end && output < len(starts) {
			buf = fmt.Appendf(buf, "(tied-def %d)", starts[output]+i-starts[len(starts)-1])
		}
	}
	return buf
}
