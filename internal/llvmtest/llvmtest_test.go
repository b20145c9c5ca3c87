package llvmtest

import (
	"errors"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
)

func TestAssemblyCounts(t *testing.T) {
	const assembly = "f:\n\ts_waitcnt vmcnt(0)\n\tv_dual_mov_b32 v0, 1 :: v_dual_mov_b32 v1, 2\n\ts_endpgm ; end\n" +
		"\t.set f.num_vgpr, 2\n\t.set g.num_vgpr, max(7, f.num_vgpr)\n\t.amdgpu_metadata\n\tnot_code\n"
	if diff := cmp.Diff([]string{"v_dual_mov_b32 v0, 1", "v_dual_mov_b32 v1, 2", "s_endpgm"},
		Instructions(assembly)); diff != "" {
		t.Error(diff)
	}
	if got := VGPRs(assembly); got != 7 {
		t.Errorf("VGPRs = %d, want 7", got)
	}
}

func TestCapturedMIRFinishes(t *testing.T) {
	llvm := RequireDagcap(t)
	const ir = "define float @f(float %a, float %b) {\n %r = fdiv float %a, %b\n ret float %r\n}\n"
	for target, wantLine := range map[Target]string{{"gfx1100", false}: "gfx1100\n",
		{"gfx1100", true}: "gfx1100 +wavefrontsize64\n"} {
		capture, err := llvm.Capture(t.Context(), ir, target)
		if err != nil || !strings.Contains(capture.DAG, "target "+Triple+" "+wantLine) {
			t.Fatalf("%s: error %v, DAG:\n%s", target, err, capture.DAG)
		}
		if assembly, err := llvm.FinishMIR(t.Context(), capture.MIR); err != nil ||
			!strings.Contains(assembly, "v_div_fmas_f32") {
			t.Errorf("%s: error %v, assembly:\n%s", target, err, assembly)
		}
	}
}

func TestFinishMIRExplainsFailure(t *testing.T) {
	_, err := Require(t).FinishMIR(t.Context(), "---\nname: f\nbody: |\n  bb.0:\n    NO_SUCH_OPCODE\n...\n",
		"-mtriple="+Triple)
	if _, ok := errors.AsType[*ExitError](err); !ok || !strings.Contains(err.Error(), "NO_SUCH_OPCODE") {
		t.Errorf("error %v, want an ExitError that names the opcode", err)
	}
}
