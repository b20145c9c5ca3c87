package dag

import (
	"strings"
	"testing"
)

func TestCheckGraphsMadeInGo(t *testing.T) {
	inner := func(f *Function, op Op, types []Type, operands ...Value) NodeID {
		n := Node{Op: op}
		copy(n.Types[:], types)
		return f.AddNode(n, 0, operands...)
	}
	tests := []struct {
		want  string // empty for a sound graph
		build func(f *Function, one Value)
	}{
		{"", func(f *Function, one Value) { inner(f, Add, []Type{I32}, one, one) }},
		{"error: in @f: t1 (fneg): the result is i32, but must be a float",
			func(f *Function, one Value) { inner(f, FNeg, []Type{I32}, one) }},
		{"is not a result of an earlier node", func(f *Function, one Value) { inner(f, Abs, []Type{I32}, one+1) }},
		{"undefined operation", func(f *Function, _ Value) { inner(f, FirstTargetOp, []Type{I32}) }},
		{"refers to a register that does not exist", func(f *Function, _ Value) { f.AddLeaf(Register, I32, 3) }},
		{"refers to a stack object that does not exist", func(f *Function, _ Value) { f.AddLeaf(FrameIndex, I32, 0) }},
		{"refers to a memory operand that does not exist",
			func(f *Function, _ Value) { f.AddNode(Node{Op: Load, Flags: HasMemory}, 0) }},
		{"Constant cannot have the type f32", func(f *Function, _ Value) { f.AddLeaf(Constant, F32, 0) }},
		{"a successor of bb.0 does not exist", func(f *Function, _ Value) { f.Blocks[0].Successors = []Edge{{To: 1}} }},
		{"must start at 0", func(f *Function, _ Value) { f.Blocks[0].First = 1 }},
		{"parameter 0 has no register", func(f *Function, _ Value) { f.Params = []Param{{Type: I32}} }},
		{"t3 is glued to t1, but t2 stands between them", func(f *Function, one Value) {
			low := inner(f, AddC, []Type{I32, Glue}, one, one)
			inner(f, Abs, []Type{I32}, one)
			inner(f, AddE, []Type{I32, Glue}, one, one, low.Value(1))
		}},
	}
	for _, test := range tests {
		f := &Function{Ops: NewOpSet(), Name: "f", Blocks: []Block{{}}}
		test.build(f, f.AddLeaf(Constant, I32, 1))
		f.Blocks[0].End = NodeID(f.Len())
		err := f.Check()
		if (err == nil) != (test.want == "") || err != nil && !strings.Contains(err.Error(), test.want) {
			t.Errorf("got the error %v, want %q", err, test.want)
		}
	}
}
