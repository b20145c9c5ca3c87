package isel

import (
	"sort"

	"github.com/gcn-isel/gcn-isel/internal/machine"
)

// Style says how [Function.AppendBody] writes a function.
type Style struct {
	Indent string
	// WithIR keeps the names of IR values in memory operands. llc rejects a name that its module lacks.
	WithIR bool
	// Origins ends each instruction with a comment that names its node and rule.
	Origins bool
}

// AppendBody appends the function's blocks in the syntax of a MIR body, one instruction a line.
func (f *Function) AppendBody(buf []byte, style Style) []byte {
	if f.Source() == nil {
		return buf
	}
	plain := machine.Style{Indent: style.Indent, WithIR: style.WithIR}
	if !style.Origins {
		return f.code().AppendBody(buf, plain)
	}
	plain.Comment = f.appendOrigin
	return f.appendLooseResults(f.code().AppendBody(buf, plain), style.Indent)
}

func (f *Function) appendOrigin(buf []byte, in *machine.Instr) []byte {
	if in.Node == machine.NoNode {
		return buf
	}
	buf = f.Source().AppendNodeName(append(buf, " ; "...), in.Node)
	if in.Rule == 0 {
		return buf
	}
	rule := f.rule(in.Rule)
	buf = append(append(buf, ' '), rule.Name...)
	buf = append(append(buf, ' '), rule.File...)
	return machine.AppendNumber(append(buf, ':'), uint32(rule.Line))
}

// appendLooseResults writes a comment such as "; result t5:0 of bb.0 is %7" for each loose
// result, since nothing else in the code says where it is.
func (f *Function) appendLooseResults(buf []byte, indent string) []byte {
	blocks := f.Source().Blocks
	for _, r := range f.selected().Loose {
		block := sort.Search(len(blocks), func(i int) bool { return blocks[i].End > r.Value.Node() })
		buf = append(append(buf, indent...), "  ; result "...)
		buf = f.Source().AppendNodeName(buf, r.Value.Node())
		buf = machine.AppendNumber(append(buf, ':'), uint32(r.Value.Result()))
		buf = machine.AppendNumber(append(buf, " of bb."...), blocks[block].Number)
		buf = f.code().AppendOperand(append(buf, " is "...), r.Reg.Operand())
		buf = append(buf, '\n')
	}
	return buf
}
