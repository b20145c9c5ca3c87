package eval

import (
	"strings"
	"testing"
)

// keeper loads a word, keeps it on the stack across a call, and returns the sum of it and the call's result.
const keeper = `function @keeper
  stack 0 size=4 align=4
  livein $vgpr0_vgpr1 %0
  t1: i64,ch = CopyFromReg # D:1 t0, Register:i64 %0
  t2: i32,ch = load<(load (s32), addrspace 1)> # D:1 t0, t1, undef:i64
  t3: ch = store<(store (s32), addrspace 5)> # D:1 t2:1, t2, FrameIndex:i32<0>, undef:i32
  t4: ch,glue = callseq_start t3, TargetConstant:i64<0>, TargetConstant:i64<0>
  t5: ch,glue = AMDGPUISD::CALL t4, Constant:i64<64>, TargetConstant:i64<0>, RegisterMask:Untyped<csr_amdgpu>
  t6: ch,glue = callseq_end t5, TargetConstant:i64<0>, TargetConstant:i64<0>, t5:1
  t7: i32,ch,glue = CopyFromReg # D:1 t6, Register:i32 $vgpr0, t6:1
  t8: i32 = add # D:1 t7, t2
  t9: ch,glue = CopyToReg # D:1 t7:1, Register:i32 $vgpr0, t8
  t10: ch = AMDGPUISD::RET_GLUE t9, Register:i32 $vgpr0, t9:1
`

// keeperCode is right final code for keeper on gfx1200.
const keeperCode = `name: keeper
frameInfo: { stackSize: 16 }
stack:
  - { id: 0, offset: 0, size: 4, alignment: 4 }
body: |
  S_WAIT_LOADCNT_DSCNT 0
  S_WAIT_KMCNT 0
  $sgpr0 = S_OR_SAVEEXEC_B32 -1
  SCRATCH_STORE_DWORD_SADDR $vgpr41, $sgpr32, 8, 0
  $exec_lo = S_MOV_B32 $sgpr0
  SCRATCH_STORE_DWORD_SADDR $vgpr40, $sgpr32, 4, 0
  $vgpr41 = V_WRITELANE_B32 $sgpr30, 0, $vgpr41
  $vgpr41 = V_WRITELANE_B32 $sgpr31, 1, $vgpr41
  $vgpr40 = GLOBAL_LOAD_DWORD $vgpr0_vgpr1, 0, 0
  $vgpr2 = GLOBAL_LOAD_DWORD $vgpr0_vgpr1, 0, 0
  S_WAIT_LOADCNT 1
  SCRATCH_STORE_DWORD_SADDR $vgpr40, $sgpr32, 0, 0
  $sgpr32 = S_ADD_I32 $sgpr32, 16
  $sgpr0_sgpr1 = S_MOV_B64 64
  $sgpr30_sgpr31 = SI_CALL $sgpr0_sgpr1, 0, csr_amdgpu, implicit-def $vgpr0
  $vgpr0 = V_ADD_U32_e32 $vgpr0, $vgpr40
  $sgpr32 = S_ADD_I32 $sgpr32, -16
  $sgpr30 = V_READLANE_B32 $vgpr41, 0
  $sgpr31 = V_READLANE_B32 $vgpr41, 1
  $vgpr40 = SCRATCH_LOAD_DWORD_SADDR $sgpr32, 4, 0
  $sgpr1 = S_OR_SAVEEXEC_B32 -1
  $vgpr41 = SCRATCH_LOAD_DWORD_SADDR $sgpr32, 8, 0
  $exec_lo = S_MOV_B32 $sgpr1
  S_WAIT_LOADCNT 0
  S_SETPC_B64_return $sgpr30_sgpr31, implicit $vgpr0
`

func TestFinalCodeIsHeldToTheRules(t *testing.T) {
	if report := compareText(t, "gfx1200", keeper, keeperCode); report.Status != OK {
		t.Fatalf("the right code: %v", report)
	}
	for _, c := range []struct{ name, right, wrong, reason string }{
		{"no wait on entry", "S_WAIT_LOADCNT_DSCNT 0", "S_NOP 0", "before a load from"},
		{"count too high", "S_WAIT_LOADCNT 1", "S_WAIT_LOADCNT 2", "reads $vgpr40 before a load from vector memory"},
		{"wrong counter", "S_WAIT_LOADCNT 1", "S_WAIT_DSCNT 0", "reads $vgpr40 before"},
		{"load overtakes a write", "$sgpr0_sgpr1 = S_MOV_B64 64",
			"$vgpr2 = V_MOV_B32_e32 0\n  $sgpr0_sgpr1 = S_MOV_B64 64", "writes $vgpr2 before"},
		{"no wait to return", "S_WAIT_LOADCNT 0", "S_NOP 0", "returns before"},
		{"caller-saved register", "$vgpr0, $vgpr40", "$vgpr0, $vgpr2", "$vgpr0 of the return differs"},
		{"callee-saved register", "$vgpr40 = SCRATCH_LOAD", "$vgpr3 = SCRATCH_LOAD", "$vgpr40 is not restored"},
		{"inactive lanes", "$sgpr1 = S_OR_SAVEEXEC_B32 -1",
			"$sgpr1 = S_OR_SAVEEXEC_B32 -1\n  $vgpr5 = V_MOV_B32_e32 0", "$vgpr5 is not restored"},
		{"EXEC", "$exec_lo = S_MOV_B32 $sgpr1", "S_NOP 0", "EXEC is 0xffffffff"},
		{"return address", "V_READLANE_B32 $vgpr41, 1", "V_READLANE_B32 $vgpr41, 2", "lost the return address"},
		{"stack pointer", "  S_WAIT_LOADCNT 0",
			"  $sgpr32 = S_ADD_I32 $sgpr32, 16\n  S_WAIT_LOADCNT 0", "$sgpr32 is not"},
		{"callee's frame over ours", "stackSize: 16", "stackSize: 32", "past the frame's end"},
		{"spill beyond the frame", "stackSize: 16", "stackSize: 8", "its frame is from"},
		{"spill over an object", "$sgpr32, 4, 0", "$sgpr32, 0, 0", "not restored"},
		{"object elsewhere", "offset: 0", "offset: 12", "the store to scratch"},
		{"object beyond the frame", "offset: 0", "offset: 16", "stack object 0"},
	} {
		report := compareText(t, "gfx1200", keeper, strings.ReplaceAll(keeperCode, c.right, c.wrong))
		if report.Status != Mismatch || !strings.Contains(report.Reason, c.reason) {
			t.Errorf("%s: got %v, want a mismatch with %q", c.name, report, c.reason)
		}
	}
}

func TestScalarLoadsEndInAnyOrder(t *testing.T) {
	const function = `function @f
  livein $sgpr4_sgpr5 %0
  t1: i64,ch = CopyFromReg t0, Register:i64 %0
  t2: i32,ch = load<(invariant load (s32), addrspace 4)> t0, t1, undef:i64
  t3: ch,glue = CopyToReg t0, Register:i32 $vgpr0, t2
  t4: ch = AMDGPUISD::RET_GLUE t3, Register:i32 $vgpr0, t3:1
`
	const code = `name: f
body: |
  S_WAITCNT 0
  $sgpr6 = S_LOAD_DWORD_IMM $sgpr4_sgpr5, 0, 0
  $sgpr7 = S_LOAD_DWORD_IMM $sgpr4_sgpr5, 4, 0
  S_WAITCNT COUNTS
  $vgpr0 = V_MOV_B32_e32 $sgpr6
  S_WAITCNT 0
  S_SETPC_B64_return $sgpr30_sgpr31, implicit $vgpr0
`
	for counts, want := range map[string]Status{"0xc07f": OK, "0xc17f": Mismatch} {
		report := compareText(t, "gfx900", function, strings.Replace(code, "COUNTS", counts, 1))
		if report.Status != want {
			t.Errorf("with the counts %s: got %v, want the status %d", counts, report, want)
		}
	}
}
