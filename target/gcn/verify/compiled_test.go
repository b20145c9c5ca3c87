package verify

import (
	"fmt"
	"strings"
	"testing"

	"github.com/gcn-isel/gcn-isel/dag"
)

// returning and storing are functions that give away the i32 t8, which their bodies compute.
const (
	returning = `function @f
%s
  t9: ch,glue = CopyToReg t0, Register:i32 $vgpr0, t8
  t10: ch = AMDGPUISD::RET_GLUE t9, Register:i32 $vgpr0, t9:1
`
	storing = `function @k amdgpu_kernel
  param %%1 ptr addrspace(1) out
%s
  t9: i64,ch = CopyFromReg t0, Register:i64 %%1
  t10: ch = store<(store (s32), addrspace 1)> t0, t8, t9, undef:i64
  t11: ch = AMDGPUISD::ENDPGM t10
`
	privateStore = `function @k amdgpu_kernel
  param %%1 ptr addrspace(5) p
%s
  t1: i32,ch = CopyFromReg t0, Register:i32 %%1
  t2: ch = store<(volatile store (s32), addrspace 5)> t0, Constant:i32<1>, t1, undef:i32
  t3: ch = AMDGPUISD::ENDPGM t2
`
)

func liveIn(register string) string {
	return "livein $" + register + " %2\nt8: i32,ch = CopyFromReg t0, Register:i32 %2"
}

func TestWhatTheCallerAndTheHardwareSetIsNoMismatch(t *testing.T) {
	const (
		readLow  = `t8: i32,ch = READ_REGISTER t0, MDNode:ch<"flat_scratch_lo">`
		readHigh = `t8: i32,ch = READ_REGISTER t0, MDNode:ch<"flat_scratch_hi">`
	)
	for _, c := range []struct {
		cpu, function, body string
		cause               string // of an unchecked function
	}{
		{"gfx900", returning, liveIn("sgpr30"), ""},
		{"gfx1200", returning, liveIn("sgpr31"), ""},
		{"gfx1030", returning, "t8: i32,ch = CopyFromReg t0, Register:i32 $sgpr30", ""},
		{"gfx900", returning, liveIn("sgpr32"), ""},
		{"gfx900", returning, readLow, ""},
		{"gfx942", returning, readHigh, ""},
		{"gfx942", storing, readLow, ""},
		{"gfx950", storing, readHigh, ""},
		{"gfx900", storing, readLow, "FLAT_SCRATCH has no defined value"},
		{"gfx900", privateStore, "", "given no scratch memory"},
		{"gfx1030", privateStore, "", "given no scratch memory"},
		{"gfx942", privateStore, "", ""},
	} {
		s, text := selectorFor(c.cpu), fmt.Sprintf(c.function, c.body)
		f := must(dag.Parse("test", []byte(text), s.Ops()))[0]
		report, want := must(Compile(s, f)).Check(f, Options{}), OK
		if c.cause != "" {
			want = Unchecked
		}
		if report.Status != want || !strings.Contains(report.Reason, c.cause) {
			t.Errorf("on %s, got %v, want %v %s, for\n%s", c.cpu, report, want, c.cause, text)
		}
	}
}

func TestAnotherRegisterThanTheReturnAddressIsAMismatch(t *testing.T) {
	s := selectorFor("gfx900")
	f := must(dag.Parse("test", fmt.Appendf(nil, returning, liveIn("sgpr30")), s.Ops()))[0]
	for register, want := range map[string]Status{"$sgpr30": OK, "$sgpr31": Mismatch, "$flat_scr_lo": Mismatch} {
		code := "name: f\nbody: |\n  S_WAITCNT 0\n  $vgpr0 = V_MOV_B32_e32 " + register +
			"\n  S_SETPC_B64_return $sgpr30_sgpr31, implicit $vgpr0\n"
		if report := must(ParseMIR("test", []byte(code))).Check(f, s.Target(), Options{}); report.Status != want {
			t.Errorf("with %s: got %v, want %v", register, report, want)
		}
	}
}
