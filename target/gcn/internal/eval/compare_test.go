package eval

import (
	"strings"
	"testing"

	"github.com/gcn-isel/gcn-isel/dag"
)

// Pieces of the cases below. Registers that nothing writes are inputs, and %9 is the output.
const (
	twoFloats = `t1: f32,ch = CopyFromReg # D:1 t0, Register:f32 %1
t2: f32,ch = CopyFromReg # D:1 t0, Register:f32 %2
`
	word    = "t1: i32,ch = CopyFromReg # D:1 t0, Register:i32 %1\n"
	address = "t1: i64,ch = CopyFromReg # D:1 t0, Register:i64 %1\n"

	scratchLoad = word + `t2: i32 = add # D:1 t1, Constant:i32<16>
t8: i32,ch = load<(load (s32), addrspace 5)> # D:1 t0, t2, undef:i32`
	firstCallee = `%3:sreg_32 = V_READFIRSTLANE_B32 %1.sub0:vreg_64
%4:sreg_32 = V_READFIRSTLANE_B32 %1.sub1
%5:sreg_64 = REG_SEQUENCE %3, %subreg.sub0, %4, %subreg.sub1
`
	callAndReturn = "SI_CALL_ISEL %5, 0\n%9:vgpr_32 = COPY $vgpr0\n"
	add16         = "%3:vgpr_32, %4:sreg_64 = V_ADD_CO_U32_e64 %1:vgpr_32, 16, 0\n"
)

// mistakes pairs right code with wrong code for the same DAG, whose result is t8.
var mistakes = []struct{ name, cpu, result, dag, right, wrong string }{
	{"swapped operands", "gfx900", "f32", twoFloats + "t8: f32 = fsub # D:1 t1, t2",
		"%9:vgpr_32 = V_SUB_F32_e32 %1:vgpr_32, %2:vgpr_32",
		"%9:vgpr_32 = V_SUB_F32_e32 %2:vgpr_32, %1:vgpr_32"},
	{"flipped neg", "gfx1200", "f32", twoFloats + "t8: f32 = fsub # D:1 t1, t2",
		"%9:vgpr_32 = V_ADD_F32_e64 0, %1:vgpr_32, 1, %2:vgpr_32, 0, 0",
		"%9:vgpr_32 = V_ADD_F32_e64 1, %1:vgpr_32, 0, %2:vgpr_32, 0, 0"},
	{"ordered for unordered", "gfx900", "i1", twoFloats + "t8: i1 = setcc # D:1 t1, t2, setult:ch",
		"%9:sreg_64 = V_CMP_NGE_F32_e64 0, %1:vgpr_32, 0, %2:vgpr_32, 0",
		"%9:sreg_64 = V_CMP_LT_F32_e64 0, %1:vgpr_32, 0, %2:vgpr_32, 0"},
	{"sign of zero", "gfx90a", "f16",
		twoFloats + "t3: f32 = fmul # D:1 t1, t2\nt8: f16 = fp_round # D:1 t3, TargetConstant:i32<0>",
		"%9:vgpr_32 = V_FMA_MIXLO_F16 0, %1:vgpr_32, 0, %2:vgpr_32, 1, 0, 0, %3:vgpr_32, 0, 0",
		"%9:vgpr_32 = V_FMA_MIXLO_F16 0, %1:vgpr_32, 0, %2:vgpr_32, 0, 0, 0, %3:vgpr_32, 0, 0"},
	{"garbage in the high half", "gfx1030", "i32",
		"t1: i16,ch = CopyFromReg # D:1 t0, Register:i16 %1\nt8: i32 = zero_extend # D:1 t1",
		"%9:vgpr_32 = V_AND_B32_e32 65535, %1:vgpr_32",
		"%9:vgpr_32 = COPY %1:vgpr_32"},
	{"garbage in inactive lanes", "gfx1030", "i32",
		"t1: i1,ch = CopyFromReg # D:1 t0, Register:i1 %1\nt8: i32 = llvm.amdgcn.ballot TargetConstant:i64<0>, t1",
		"%9:sreg_32 = S_AND_B32 %1:sreg_32, $exec_lo",
		"%9:sreg_32 = COPY %1:sreg_32"},
	{"byte of a scaled float", "gfx950", "f32", twoFloats + `t3: i32 = bitcast # D:1 t1
t8: f32 = llvm.amdgcn.cvt.scalef32.f32.fp8 # D:1 TargetConstant:i64<0>, t3, t2, TargetConstant:i32<2>`,
		"%9:vgpr_32 = V_CVT_SCALEF32_F32_FP8_e64 0, %1:vgpr_32, 4, %2:vgpr_32, 0",
		"%9:vgpr_32 = V_CVT_SCALEF32_F32_FP8_e64 4, %1:vgpr_32, 0, %2:vgpr_32, 0"},
	{"half of a parameter", "gfx1200", "f32", twoFloats +
		"t8: f32 = llvm.amdgcn.interp.inreg.p10.f16 # D:1 TargetConstant:i64<0>, t1, t2, t1, TargetConstant:i1<-1>",
		"%9:vgpr_32 = V_INTERP_P10_F16_F32_inreg_fake16 4, %1:vgpr_32, 0, %2:vgpr_32, 4, %1, 0, 0, 7",
		"%9:vgpr_32 = V_INTERP_P10_F16_F32_inreg_fake16 4, %1:vgpr_32, 0, %2:vgpr_32, 0, %1, 0, 0, 7"},
	{"swapped rows", "gfx950", "i32", word + `t8: i32,i32 = llvm.amdgcn.permlane16.swap # D:1 ` +
		`TargetConstant:i64<0>, t1, Constant:i32<0>, TargetConstant:i1<0>, TargetConstant:i1<0>`,
		"%3:vgpr_32 = V_MOV_B32_e32 0\n%9:vgpr_32, %4:vgpr_32 = V_PERMLANE16_SWAP_B32_e32 %1:vgpr_32, %3",
		"%3:vgpr_32 = V_MOV_B32_e32 0\n%9:vgpr_32, %4:vgpr_32 = V_PERMLANE32_SWAP_B32_e32 %1:vgpr_32, %3"},
	{"wrong offset", "gfx900", "i32", scratchLoad,
		"%9:vgpr_32 = BUFFER_LOAD_DWORD_OFFEN %1:vgpr_32, $sgpr0_sgpr1_sgpr2_sgpr3, 0, 16, 0, 0",
		"%9:vgpr_32 = BUFFER_LOAD_DWORD_OFFEN %1:vgpr_32, $sgpr0_sgpr1_sgpr2_sgpr3, 0, 12, 0, 0"},
	{"scratch range check", "gfx803", "i32", scratchLoad,
		add16 + "%9:vgpr_32 = BUFFER_LOAD_DWORD_OFFEN %3, $sgpr0_sgpr1_sgpr2_sgpr3, 0, 0, 0, 0",
		"%9:vgpr_32 = BUFFER_LOAD_DWORD_OFFEN %1:vgpr_32, $sgpr0_sgpr1_sgpr2_sgpr3, 0, 16, 0, 0"},
	{"negative flat scratch base", "gfx1100", "i32", scratchLoad,
		add16 + "%9:vgpr_32 = SCRATCH_LOAD_DWORD %3, 0, 0",
		"%9:vgpr_32 = SCRATCH_LOAD_DWORD %1:vgpr_32, 16, 0"},
	{"flat aperture", "gfx942", "i32",
		address + "t2: i64 = add # D:1 t1, Constant:i64<80>\nt8: i32,ch = load<(load (s32))> # D:1 t0, t2, undef:i64",
		"%3:vreg_64 = V_ADD_U64_PSEUDO %1:vreg_64, 80\n%9:vgpr_32 = FLAT_LOAD_DWORD %3, 0, 0",
		"%9:vgpr_32 = FLAT_LOAD_DWORD %1:vreg_64, 80, 0"},
	{"offset too wide", "gfx1030", "i32",
		address + "t2: i64 = add # D:1 t1, Constant:i64<2048>\n" +
			"t8: i32,ch = load<(load (s32), addrspace 1)> # D:1 t0, t2, undef:i64",
		"%3:vreg_64 = V_ADD_U64_PSEUDO %1:vreg_64, 1\n%9:vgpr_32 = GLOBAL_LOAD_DWORD %3, 2047, 0",
		"%9:vgpr_32 = GLOBAL_LOAD_DWORD %1:vreg_64, 2048, 0"},
	{"negative scalar offset", "gfx900", "i32", `t1: i64,ch = CopyFromReg # D:0 t0, Register:i64 %1
t2: i64 = add t1, Constant:i64<-72>
t8: i32,ch = load<(invariant load (s32), addrspace 4)> t0, t2, undef:i64`,
		"%3:sreg_64 = S_ADD_U64_PSEUDO %1:sreg_64, -72\n%9:sreg_32 = S_LOAD_DWORD_IMM %3, 0, 0",
		"%9:sreg_32 = S_LOAD_DWORD_IMM %1:sreg_64, -72, 0"},
	{"D16 with SRAM ECC", "gfx90a", "v2i16", address + `t2: i16,ch = CopyFromReg # D:1 t0, Register:i16 %2
t3: i16,ch = load<(load (s16), addrspace 1)> # D:1 t0, t1, undef:i64
t8: v2i16 = BUILD_VECTOR # D:1 t2, t3`,
		"%3:vgpr_32 = GLOBAL_LOAD_USHORT %1:vreg_64, 0, 0\n%9:vgpr_32 = V_PERM_B32_e64 %3, %2:vgpr_32, 84148480",
		"%9:vgpr_32 = GLOBAL_LOAD_SHORT_D16_HI %1:vreg_64, 0, 0, %2:vgpr_32"},
	{"cache policy", "gfx900", "i32", `t1: v4i32,ch = CopyFromReg # D:0 t0, Register:v4i32 %1
t8: i32,ch = AMDGPUISD::BUFFER_LOAD<(load (s32), addrspace 8)> t0, t1, Constant:i32<0>, Constant:i32<0>, ` +
		`Constant:i32<0>, TargetConstant:i32<0>, TargetConstant:i32<2>, TargetConstant:i1<0>`,
		"%9:vgpr_32 = BUFFER_LOAD_DWORD_OFFSET %1:sgpr_128, 0, 0, 2, 0",
		"%9:vgpr_32 = BUFFER_LOAD_DWORD_OFFSET %1:sgpr_128, 0, 0, 1, 0"},
	{"atomic that returns nothing", "gfx900", "i32",
		address + "t8: i32,ch = AtomicLoadAdd<(load store monotonic (s32), addrspace 1)> # D:1 t0, t1, Constant:i32<1>",
		"%2:vgpr_32 = V_MOV_B32_e32 1\n%9:vgpr_32 = GLOBAL_ATOMIC_ADD_RTN %1:vreg_64, %2, 0, 1",
		"%2:vgpr_32 = V_MOV_B32_e32 1\n%9:vgpr_32 = GLOBAL_ATOMIC_ADD_RTN %1:vreg_64, %2, 0, 0"},
	{"result left elsewhere", "gfx900", "i32", word + "t8: i32 = add # D:1 t1, t1",
		"%9:vgpr_32 = V_ADD_U32_e32 %1:vgpr_32, %1",
		"%8:vgpr_32 = V_ADD_U32_e32 %1:vgpr_32, %1"},
	{"pseudo-instruction", "gfx900", "i64", address + "t8: i64 = sub # D:1 t1, Constant:i64<5>",
		"%9:vreg_64 = V_SUB_U64_PSEUDO %1:vreg_64, 5",
		"%9:vreg_64 = V_ADD_U64_PSEUDO %1:vreg_64, 5"},
	{"SCC across a pseudo-instruction", "gfx900", "i32", `t1: i32,ch = CopyFromReg # D:0 t0, Register:i32 %1
t2: i1 = setcc t1, Constant:i32<5>, setult:ch
t8: i32 = zero_extend t2`,
		"%3:sreg_64 = S_ADD_U64_PSEUDO 1, 2, implicit-def $scc\nS_CMP_LT_U32 %1:sreg_32, 5\n" +
			"%9:sreg_32 = S_CSELECT_B32 1, 0",
		"S_CMP_LT_U32 %1:sreg_32, 5\n%3:sreg_64 = S_ADD_U64_PSEUDO 1, 2, implicit-def $scc\n" +
			"%9:sreg_32 = S_CSELECT_B32 1, 0"},
	{"live-in", "gfx900", "i32", word + "t8: i32 = add # D:1 t1, t1",
		"name: f\nliveins:\n  - { reg: '$vgpr3', virtual-reg: '%1' }\nbody: |\n" +
			"  %1:vgpr_32 = COPY $vgpr3\n  %9:vgpr_32 = V_ADD_U32_e32 %1, %1",
		"name: f\nliveins:\n  - { reg: '$vgpr3', virtual-reg: '%1' }\nbody: |\n" +
			"  %1:vgpr_32 = COPY $vgpr2\n  %9:vgpr_32 = V_ADD_U32_e32 %1, %1"},
	{"divergent callee", "gfx900", "i32", address + `t2: ch,glue = AMDGPUISD::CALL # D:1 t0, t1, TargetConstant:i64<0>
t8: i32,ch = CopyFromReg # D:1 t2, Register:i32 $vgpr0, t2:1`,
		`%2:sreg_64 = S_MOV_B64 $exec
bb.1:
` + firstCallee + `%6:sreg_64 = V_CMP_EQ_U64_e64 %5, %1
%7:sreg_64 = S_AND_SAVEEXEC_B64 %6
` + callAndReturn + `$exec = S_XOR_B64_term $exec, %7
SI_WATERFALL_LOOP %bb.1
bb.2:
$exec = S_MOV_B64 %2`,
		firstCallee + callAndReturn},
	{"address that equals the stack pointer", "gfx900", "i32", word + `t2: i32 = and # D:1 t1, Constant:i32<4>
t3: i32 = or # D:1 t2, Constant:i32<0x70c000>
t8: i32,ch = load<(load (s32), addrspace 5)> # D:1 t0, t3, undef:i32`,
		"%2:vgpr_32 = V_AND_OR_B32_e64 %1:vgpr_32, 4, 0x70c000\n" +
			"%9:vgpr_32 = BUFFER_LOAD_DWORD_OFFEN %2, $sgpr0_sgpr1_sgpr2_sgpr3, 0, 0, 0, 0",
		"%2:vgpr_32 = V_AND_OR_B32_e64 %1:vgpr_32, 4, 0x1c300\n" +
			"%9:vgpr_32 = BUFFER_LOAD_DWORD_OFFEN %2, $sgpr0_sgpr1_sgpr2_sgpr3, 0, 0, 0, 0"},
	{"M0 not set", "gfx803", "i32", word + "t8: i32,ch = load<(load (s32), addrspace 3)> # D:1 t0, t1, undef:i32",
		"SI_INIT_M0 -1\n%9:vgpr_32 = DS_READ_B32 %1:vgpr_32, 0, 0",
		"%9:vgpr_32 = DS_READ_B32 %1:vgpr_32, 0, 0"},
}

func block(result, nodes string) string {
	return "t0: ch,glue = EntryToken\n" + nodes + "\nt9: ch = CopyToReg t0, Register:" + result + " %9, t8\n"
}

func compareText(t testing.TB, cpu, dagText, mirText string) Report {
	t.Helper()
	f, code := parseDAG(t, dagText)[0], parseMIR(t, mirText)[0]
	return Compare(f, Code{Function: code}, Options{Chip: chipOf(t, dag.Target{CPU: cpu})})
}

func TestMistakesAreCaught(t *testing.T) {
	for _, c := range mistakes {
		t.Run(c.name, func(t *testing.T) {
			if report := compareText(t, c.cpu, block(c.result, c.dag), c.right); report.Status != OK {
				t.Errorf("the right code: %v", report)
			}
			if report := compareText(t, c.cpu, block(c.result, c.dag), c.wrong); report.Status != Mismatch {
				t.Errorf("the wrong code: %v", report)
			}
		})
	}
}

func TestUncheckedIsNotPassed(t *testing.T) {
	for _, c := range []struct{ dag, mir, reason string }{
		{word + "t8: i32 = shl # D:1 t1, Constant:i32<40>", "%9:vgpr_32 = IMPLICIT_DEF", "defined"},
		{word + "t8: i32 = abs # D:1 t1", "%9:vgpr_32 = V_UNHEARD_OF_B32 %1:vgpr_32", "no model"},
		{word + "t8: i32 = abs # D:1 t1", "%9:vgpr_32 = V_MAX_I32_e32 %1:vgpr_32", "too few operands"},
	} {
		report := compareText(t, "gfx900", block("i32", c.dag), c.mir)
		if report.Status != Unchecked || !strings.Contains(report.Reason, c.reason) {
			t.Errorf("%s: got %v, want unchecked with %q", c.mir, report, c.reason)
		}
	}
}

func TestMismatchNamesTheFirstRule(t *testing.T) {
	nodes := twoFloats + "t3: f32 = fmul # D:1 t1, t2\nt4: f32 = fsub # D:1 t3, t2\nt8: f32 = fadd # D:1 t4, t1"
	report := compareText(t, "gfx900", block("f32", nodes), `
%3:vgpr_32 = V_MUL_F32_e32 %1:vgpr_32, %2:vgpr_32 ; t3 mul vop2.td:1
%4:vgpr_32 = V_SUBREV_F32_e32 %3, %2 ; t4 sub vop2.td:2
%9:vgpr_32 = V_ADD_F32_e32 %4, %1 ; t8 add vop2.td:3`)
	for _, want := range []string{"%9 differs", "inputs:  %1 = ", "node:    t4: f32 = fsub", "rule:    sub vop2.td:2"} {
		if !strings.Contains(report.Reason+report.Details, want) {
			t.Errorf("the report lacks %q:\n%v", want, report)
		}
	}
}

func BenchmarkCompare(b *testing.B) {
	c := mistakes[0]
	f, m := parseDAG(b, block(c.result, c.dag))[0], parseMIR(b, c.right)[0]
	options := Options{Chip: chipOf(b, dag.Target{CPU: c.cpu})}
	for b.Loop() {
		Compare(f, Code{Function: m}, options)
	}
}
