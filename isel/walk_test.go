package isel_test

import (
	"encoding/json"
	"slices"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/gcn-isel/gcn-isel/internal/toytarget"
	"github.com/gcn-isel/gcn-isel/isel"
)

func negatedSum(t *testing.T) *isel.Function {
	t.Helper()
	return toytarget.Select(t, `
		t1: i32,ch = CopyFromReg # D:1 t0, Register:i32 %1
		t4: i32,ch = CopyFromReg t0, Register:i32 %4
		t5: f32 = bitcast t1
		t6: f32 = fneg t5
		t7: f32 = fadd t6, t5`)
}

func TestOperandsIncludeWhatIsNotStored(t *testing.T) {
	all := slices.Collect(negatedSum(t).Instructions())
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
	code := toytarget.Select(t, `
		function @f
		bb.0 -> %bb.1:
		  t1: ch = CopyToReg t0, Register:i32 %1, Constant:i32<1>
		bb.1:
		  %2 = phi %1, %bb.0
		  t1: i32,ch = CopyFromReg t0, Register:i32 %2
		  t2: i32 = mul t1, t1`)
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
