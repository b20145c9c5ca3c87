package selection_test

import (
	"encoding/json"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/gcn-isel/gcn-isel/dag"
	"github.com/gcn-isel/gcn-isel/internal/toytarget"
	"github.com/gcn-isel/gcn-isel/isel"
)

const negatedSum = inputs + "t5: f32 = bitcast t1\nt6: f32 = fneg t5\nt7: f32 = fadd t6, t5"

func TestOperandsIncludeWhatIsNotStored(t *testing.T) {
	all := slices.Collect(newToy(t, "", toytarget.Target()).code(t, negatedSum).Instructions())
	want := []isel.Operand{
		{Name: "d", Kind: isel.VirtualRegister, Text: "%5", Value: 5, Class: "vector", IsResult: true, TiedTo: -1},
		{Name: "negate", Kind: isel.Immediate, Text: "1", Value: 1, TiedTo: -1},
		{Name: "a", Kind: isel.VirtualRegister, Text: "%1", Value: 1, Class: "vector", TiedTo: -1},
		{Name: "b", Kind: isel.VirtualRegister, Text: "%1", Value: 1, Class: "vector", TiedTo: -1},
		{Name: "scale", Kind: isel.Immediate, Text: "0", TiedTo: -1},
		{Kind: isel.PhysicalRegister, Text: "$lanes", Implicit: true, TiedTo: -1},
	}
	if diff := cmp.Diff(want, all[len(all)-1].Operands()); diff != "" {
		t.Error(diff)
	}
}

func TestJSONAgreesWithTheView(t *testing.T) {
	code := newToy(t, "", toytarget.Target()).code(t, loop("mul t1, t1"))
	var decoded struct {
		Blocks []struct {
			Instructions []struct {
				Opcode   string
				Operands []struct{ Text string }
			}
		}
	}
	if err := json.Unmarshal(code.AppendJSON(nil), &decoded); err != nil {
		t.Fatal(err)
	}
	var got, want []string
	for _, block := range decoded.Blocks {
		for _, in := range block.Instructions {
			got = append(got, in.Opcode)
			for _, o := range in.Operands {
				got = append(got, o.Text)
			}
		}
	}
	for in := range code.Instructions() {
		want = append(want, in.Opcode().Name())
		for _, o := range in.Operands() {
			want = append(want, o.Text)
		}
	}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Error(diff)
	}
}

func TestTraceShowsFolding(t *testing.T) {
	s := newToy(t, "", toytarget.Target())
	f := s.parse(t, negatedSum)
	trace, err := s.Trace(f, nil)
	if err != nil {
		t.Fatal(err)
	}
	traceOf := func(op dag.Op) isel.NodeTrace {
		return trace.Nodes[slices.IndexFunc(f.Nodes(), func(n dag.Node) bool { return n.Op == op })]
	}
	negation, sum := traceOf(dag.FNeg), traceOf(dag.FAdd)
	if len(negation.Choices) != 0 || len(negation.FoldedInto) != 1 || sum.Choices[0].Rule.Name != "VFADD" {
		t.Errorf("fneg: %+v\nfadd: %+v", negation, sum)
	}
	text := string(trace.Code.AppendBody(nil, isel.Style{Origins: true}))
	if !strings.Contains(text, "; t7 VFADD toy.td:") {
		t.Error(text)
	}
}
