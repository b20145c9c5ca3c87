package isel

import (
	"sort"

	"github.com/gcn-isel/gcn-isel/dag"
)

// looseResult is a value that leaves the graph with no node to take it, and its register.
type looseResult struct {
	value dag.Value
	reg   reg
}

// appendLooseResults writes a comment such as "; result t5:0 of bb.0 is %7" for each loose
// result, since nothing else in the code says where it is.
func (f *Function) appendLooseResults(buf []byte, indent string) []byte {
	for _, r := range f.loose {
		buf = append(append(append(buf, indent...), "  ; result "...), f.source.NodeName(r.value.Node())...)
		buf = append(appendNumber(append(buf, ':'), uint32(r.value.Result())), " of bb."...)
		block := sort.Search(len(f.source.Blocks), func(i int) bool { return f.source.Blocks[i].End > r.value.Node() })
		buf = append(appendNumber(buf, f.source.Blocks[block].Number), " is "...)
		buf = append(f.appendOperand(buf, virtual(r.reg)), '\n')
	}
	return buf
}
