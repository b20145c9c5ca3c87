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

// appendExternalName appends a name, in quotes and with LLVM's escapes unless it is a plain one.
func appendExternalName(buf []byte, name string) []byte {
	isPlain := name != "" && (name[0] < '0' || name[0] > '9')
	for _, c := range []byte(name) {
		isLetter := c >= 'a' && c <= 'z' || c >= 'A' && c <= 'Z'
		isPlain = isPlain && (isLetter || c >= '0' && c <= '9' || c == '_' || c == '.')
	}
	if isPlain {
		return append(buf, name...)
	}
	buf = append(buf, '"')
	for _, c := range []byte(name) {
		if c < ' ' || c > '~' || c == '"' || c == '\\' {
			buf = fmt.Appendf(buf, `\%02X`, c)
		} else {
			buf = append(buf, c)
		}
	}
	return append(buf, '"')
}
