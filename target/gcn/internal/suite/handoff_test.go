package suite

import (
	"regexp"
	"strings"
	"testing"

	"github.com/gcn-isel/gcn-isel/internal/llvmtest"
	"github.com/gcn-isel/gcn-isel/target/gcn"
)

// leaving returns a function whose loop counts until the lane's own limit. The given nodes make t9,
// of type vt, from the count t2 and the limit t4. After the loop, t1 is that value and t3 is returned.
func leaving(vt, made, used string) string {
	return `
		bb.0 -> %bb.1:
		  t1: ch = CopyToReg t0, Register:i32 %10, Constant:i32<0>
		bb.1 -> %bb.1, %bb.2:
		  %11 = phi %10, %bb.0, %12, %bb.1
		  t1: i32,ch = CopyFromReg t0, Register:i32 %11
		  t2: i32 = add t1, Constant:i32<1>
		  t3: ch = CopyToReg t0, Register:i32 %12, t2
		  t4: i32,ch = CopyFromReg t0, Register:i32 %0
		  t5: i1 = setcc t2, t4, setult:ch
		  t9: ` + vt + ` = ` + made + `
		  t10: ch = CopyToReg t3, Register:` + vt + ` %13, t9
		  t11: ch = brcond t10, t5, BasicBlock:ch<%bb.1>
		bb.2:
		  t1: ` + vt + `,ch = CopyFromReg t0, Register:` + vt + ` %13
		  t2: i32 = ` + used + `
		  t3: i32 = sub Constant:i32<0>, t2` + returnsT3
}

const returnsT3 = `
	t20: ch,glue = CopyToReg t0, Register:i32 $vgpr0, t3
	t21: ch = AMDGPUISD::RET_GLUE t20, Register:i32 $vgpr0, t20:1`

// In each of these, the obvious code means what the graph does, but llc's later passes break it.
func TestCodeSurvivesLLC(t *testing.T) {
	const (
		movesInLoop = `(?s)Loop Header.*\tv_mov_b32\w* v\d+, s\d+.*s_cbranch_execnz`
		firstWord   = "extract_vector_elt t1, Constant:i32<0>"
	)
	selector, err := gcn.NewSelector(gcn.Config{CPU: "gfx1030"})
	if err != nil {
		t.Fatal(err)
	}
	llvm := llvmtest.Require(t)
	for name, test := range map[string]struct{ body, assembly string }{
		"scalar leaves a loop":      {leaving("i32", "shl t2, Constant:i32<3>", "freeze t1"), movesInLoop},
		"pair leaves a loop":        {leaving("v2i32", "BUILD_VECTOR t2, t1", firstWord), movesInLoop},
		"half a pair leaves a loop": {leaving("v2i32", "BUILD_VECTOR t2, t4", firstWord), movesInLoop},
		"mask is chosen and branched on": {`
			bb.0 -> %bb.1, %bb.2:
			  t1: f32,ch = CopyFromReg t0, Register:f32 %1
			  t2: i1 = setcc t1, ConstantFP:f32<2.0>, setolt:ch
			  t3: i32 = select t2, Constant:i32<3>, Constant:i32<70>
			  t4: ch = CopyToReg t0, Register:i32 %5, t3
			  t5: ch = brcond t4, t2, BasicBlock:ch<%bb.2>
			bb.1 -> %bb.2:
			  t1: i32,ch = CopyFromReg t0, Register:i32 %0
			  t2: ch = store<(volatile store (s32), addrspace 3)> t0, t1, t1, undef:i32
			bb.2:
			  t3: i32,ch = CopyFromReg t0, Register:i32 %5` + returnsT3, `(?s)s_and_b32.*s_cselect_b32`},
		"undefined source is named twice": {`
			t1: f32,ch = CopyFromReg t0, Register:f32 %0
			t2: f32,i1 = AMDGPUISD::DIV_SCALE undef:f32, t1, undef:f32
			t3: i32 = bitcast t2` + returnsT3, `v_div_scale_f32`},
		"block leads nowhere": {`
			bb.0 -> %bb.1, %bb.2:
			  t1: i32,ch = CopyFromReg t0, Register:i32 %1
			  t2: i1 = setcc t1, Constant:i32<0>, setne:ch
			  t3: ch = CopyToReg t0, Register:i32 %5, Constant:i32<7>
			  t4: ch = brcond t3, t2, BasicBlock:ch<%bb.2>
			bb.1 -> none:
			  t0: ch,glue = EntryToken
			bb.2:
			  %6 = phi %5, %bb.0
			  t3: i32,ch = CopyFromReg t0, Register:i32 %6` + returnsT3, `v0, 7`},
		"assembly has a tie and a clobber": {`
			  reg %5 vgpr_32
			  reg %6 vgpr_32
			t1: ch,glue = CopyToReg t0, Register:i32 %6, Constant:i32<9>
			t2: ch,glue = inlineasm t1, TargetExternalSymbol:i64'v_not_b32 $0, $1 ; "\', MDNode:ch<null>, ` +
			`TargetConstant:i64<1>, TargetConstant:i32<10>, Register:i32 %5, TargetConstant:i32<-2147483639>, ` +
			`Register:i32 %6, TargetConstant:i32<12>, Register:i32 $vgpr0, t1:1
			t3: i32,ch,glue = CopyFromReg # D:1 t2, Register:i32 %5, t2:1` + returnsT3, `v_not_b32 v1, v1 ; "\\`},
	} {
		t.Run(name, func(t *testing.T) {
			_, code, err := Select(selector, "function @f\nlivein $vgpr0 %0\nlivein $sgpr4 %1"+test.body)
			if err != nil {
				t.Fatal(err)
			}
			var mir strings.Builder
			if err := selector.WriteMIR(&mir, code); err != nil {
				t.Fatal(err)
			}
			assembly, err := llvm.FinishMIR(t.Context(), mir.String(), "-mcpu=gfx1030")
			if err != nil || !regexp.MustCompile(test.assembly).MatchString(assembly) {
				t.Errorf("want %s: %v\n%s\n%s", test.assembly, err, code, assembly)
			}
		})
	}
}
