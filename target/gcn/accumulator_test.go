package gcn_test

import (
	"strings"
	"testing"

	"github.com/gcn-isel/gcn-isel/dag"
	"github.com/gcn-isel/gcn-isel/target/gcn"
)

// llc cannot allocate an AGPR in a function whose attributes allow it none.
func TestAccumulatorFollowsTheFunction(t *testing.T) {
	const (
		free    = "module\n| define void @f() { ret void }\n"
		limited = "module\n| define void @f() \"amdgpu-agpr-alloc\"=\"0\" { ret void }\n"
		another = free + "| define void @g() \"amdgpu-agpr-alloc\"=\"0\" { ret void }\n"
		body    = `function @f
bb.0:
  t0: ch,glue = EntryToken
  t1: f32,ch = CopyFromReg # D:1 t0, Register:f32 %0
  t2: v4f32,ch = CopyFromReg # D:1 t0, Register:v4f32 %1
  t3: v4f32 = llvm.amdgcn.mfma.f32.16x16x4f32 # D:1 t1, t1, t2, TargetConstant:i32<0>, TargetConstant:i32<0>, TargetConstant:i32<0>
  t4: ch = CopyToReg t0, Register:v4f32 %2, t3
`
	)
	for cpu, withoutAGPRs := range map[string]string{"gfx908": "F32_e64", "gfx90a": "F32_vgprcd_e64",
		"gfx942": "F32_vgprcd_e64"} {
		selector, err := gcn.NewSelector(gcn.Config{CPU: cpu})
		if err != nil {
			t.Fatal(err)
		}
		for _, c := range []struct{ module, want string }{
			{free, "F32_e64"}, {free, "F32_e64"}, {limited, withoutAGPRs}, {"", withoutAGPRs}, {another, "F32_e64"},
		} {
			functions, err := dag.Parse("f.dag", []byte(c.module+body), selector.Ops())
			if err != nil {
				t.Fatal(err)
			}
			code, err := selector.Select(functions[0])
			if err != nil {
				t.Fatal(err)
			}
			if !strings.Contains(code.String(), "V_MFMA_F32_16X16X4"+c.want) {
				t.Errorf("%s, after %q: want an opcode that ends in %s, got\n%s", cpu, c.module, c.want, code)
			}
		}
	}
}
