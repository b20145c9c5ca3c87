package eval

import (
	"strings"
	"testing"
)

// lanesBelow stores a ballot from the lanes that a branch does not take, and another where they meet again.
const lanesBelow = `function @f
  livein $vgpr0 %0
bb.0 -> %bb.1, %bb.2:
  t1: i32,ch = CopyFromReg # D:1 t0, Register:i32 %0
  t2: i1 = setcc # D:1 t1, Constant:i32<9>, setuge:ch
  t3: ch = brcond t0, t2, BasicBlock:ch<%bb.2>
bb.1 -> %bb.2:
  t1: i32 = llvm.amdgcn.ballot TargetConstant:i64<0>, Constant:i1<-1>
  t2: ch = store<(store (s32), addrspace 3)> t0, t1, Constant:i32<0>, undef:i32
bb.2:
  t1: i32 = llvm.amdgcn.ballot TargetConstant:i64<0>, Constant:i1<-1>
  t2: ch = store<(store (s32), addrspace 3)> t0, t1, Constant:i32<4>, undef:i32
`

const lanesBelowCode = `bb.0:
  %1:sreg_32 = V_CMP_LT_U32_e64 $vgpr0, 9
  %2:sreg_32 = SI_IF %1, %bb.2
bb.1:
  DS_WRITE_B32_gfx9 0, $exec_lo, 0, 0
bb.2:
  SI_END_CF %2
  DS_WRITE_B32_gfx9 0, $exec_lo, 4, 0
`

func TestEachLaneTakesItsOwnWay(t *testing.T) {
	right := compareText(t, "gfx1100", lanesBelow, lanesBelowCode)
	if right.Status != OK || right.Runs != DefaultRuns {
		t.Errorf("the right code: %v", right)
	}
	asOneWave := strings.NewReplacer(
		"%2:sreg_32 = SI_IF %1, %bb.2", "$vcc_lo = COPY %1\n  S_CBRANCH_VCCZ %bb.2", "SI_END_CF %2", "")
	if report := compareText(t, "gfx1100", lanesBelow, asOneWave.Replace(lanesBelowCode)); report.Status != Mismatch {
		t.Errorf("a scalar branch: %v", report)
	}
}

func TestUniformArgumentsInVectorRegisters(t *testing.T) {
	const function = `module
| define i32 @f(i32 inreg %a, i32 ATTRIBUTE %b) { ret i32 %b }
target amdgcn-amd-amdhsa gfx900
function @f
  livein $sgpr16 %0
  livein $vgpr0 %1
  t1: i32,ch = CopyFromReg # D:1 t0, Register:i32 %1
  t2: ch,glue = CopyToReg # D:1 t0, Register:i32 $vgpr0, t1
  t3: ch = AMDGPUISD::RET_GLUE t2, Register:i32 $vgpr0, t2:1
`
	const code = "%2:sreg_32 = V_READFIRSTLANE_B32 $vgpr0\n$vgpr0 = COPY %2\nSI_RETURN implicit $vgpr0\n"
	for attribute, want := range map[string]Status{"inreg": OK, "noundef": Mismatch} {
		report := compareText(t, "gfx900", strings.Replace(function, "ATTRIBUTE", attribute, 1), code)
		if report.Status != want {
			t.Errorf("with %s: got %v, want the status %d", attribute, report, want)
		}
	}
}

func TestNaNsDoNotHideALongComputation(t *testing.T) {
	nodes := word + `t2: f32 = bitcast # D:1 t1
t3: f32 = fadd # D:1 t2, ConstantFP:f32<APFloat(2143289344)>
t4: i32 = bitcast # D:1 t3
t8: i32 = mul # D:1 t4, t1`
	const code = "%2:vgpr_32 = V_ADD_F32_e32 0x7fc00000, %1:vgpr_32\n%9:vgpr_32 = "
	for last, want := range map[string]Status{"V_MUL_LO_U32_e64 %2, %1": OK, "V_ADD_U32_e32 %2, %1": Unchecked} {
		if report := compareText(t, "gfx900", block("i32", nodes), code+last); report.Status != want {
			t.Errorf("%s: got %v, want the status %d", last, report, want)
		}
	}
}
