package timing_test

import (
	"fmt"
	"math/rand/v2"
	"regexp"
	"strconv"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/gcn-isel/gcn-isel/internal/llvmtest"
	"github.com/gcn-isel/gcn-isel/internal/machine"
	"github.com/gcn-isel/gcn-isel/target/gcn/internal/backend/hazards"
	"github.com/gcn-isel/gcn-isel/target/gcn/internal/backend/issue"
	"github.com/gcn-isel/gcn-isel/target/gcn/internal/backend/timing/timingtest"
	"github.com/gcn-isel/gcn-isel/target/gcn/internal/backend/unit"
	"github.com/gcn-isel/gcn-isel/target/gcn/internal/backend/waits"
	"github.com/gcn-isel/gcn-isel/target/gcn/internal/encode"
	"github.com/gcn-isel/gcn-isel/target/gcn/internal/isa"
)

// forms has instructions of every class that a wait or a hazard concerns, after the targets that
// have them. A register is written as its file and its size; m is a lane mask.
var forms = [][2]string{
	{"", "<v1> = V_MOV_B32_e32 <s1>"},
	{"", "<v1> = V_ADD_F32_e32 <v1>, <v1>"},
	{"", "<v1> = V_MUL_F32_e32 <v1>, <v1>"},
	{"", "<v1> = V_RCP_F32_e32 <v1>"},
	{"", "<v2> = V_FMA_F64_e64 0, <v2>, 0, <v2>, 0, <v2>, 0, 0"},
	{"", "<v1> = V_PK_ADD_F16 8, <v1>, 8, <v1>, 0, 0, 0, 0, 0"},
	{"", "<m> = V_CMP_EQ_U32_e64 <v1>, <v1>"},
	{"", "V_CMP_EQ_U32_e32 <v1>, <v1>"},
	{"", "<v1> = V_CNDMASK_B32_e64 0, <v1>, 0, <v1>, <m>"},
	{"", "<v1> = V_CNDMASK_B32_e32 <v1>, <v1>"},
	{"", "<v1>, <m> = V_ADDC_U32_e64 <v1>, <v1>, <m>, 0"},
	{"", "<v1> = V_DIV_FMAS_F32_e64 0, <v1>, 0, <v1>, 0, <v1>, 0, 0"},
	{"", "<s1> = V_READFIRSTLANE_B32 <v1>"},
	{"", "<s1> = V_READLANE_B32 <v1>, <s1>"},
	{"", "$vgpr1 = V_WRITELANE_B32 <s1>, 1, $vgpr1"},
	{"", "$vgpr2 = V_MOV_B32_dpp $vgpr2, <v1>, 1, 15, 15, 0"},
	{"", "<s1> = S_ADD_I32 <s1>, <s1>"},
	{"", "<s2> = S_MOV_B64 <s2>"},
	{"", "$vcc_lo = S_MOV_B32 <s1>"},
	{"", "$m0 = S_MOV_B32 <s1>"},
	{"", "$exec_lo = S_MOV_B32 <s1>"},
	{"", "<s1> = S_GETREG_B32 1"},
	{"", "S_SETREG_B32 <s1>, 1"},
	{"", "<s1> = S_LOAD_DWORD_IMM <s2>, 0, 0"},
	{"", "<s4> = S_LOAD_DWORDX4_IMM <s2>, 0, 0"},
	{"", "<v1> = GLOBAL_LOAD_DWORD <v2>, 0, 0"},
	{"", "<v2> = GLOBAL_LOAD_DWORDX2_SADDR <s2>, <v1>, 0, 0"},
	{"", "GLOBAL_STORE_DWORD <v2>, <v1>, 0, 0"},
	{"", "GLOBAL_STORE_DWORDX4 <v2>, <v4>, 0, 0"},
	{"", "<v1> = GLOBAL_ATOMIC_ADD_RTN <v2>, <v1>, 0, 1"},
	{"", "GLOBAL_ATOMIC_ADD <v2>, <v1>, 0, 0"},
	{"", "<v1> = FLAT_LOAD_DWORD <v2>, 0, 0"},
	{"", "FLAT_STORE_DWORD <v2>, <v1>, 0, 0"},
	{"", "<v1> = DS_READ_B32_gfx9 <v1>, 0, 0"},
	{"", "DS_WRITE_B32_gfx9 <v1>, <v1>, 0, 0"},
	{"", "<v1> = DS_BPERMUTE_B32 <v1>, <v1>, 0"},
	{"gfx9|gfx1[01]", "S_BARRIER"},
	{"gfx9|gfx1[01]", "BUFFER_STORE_DWORDX4_OFFEN <v4>, <v1>, <s4>, <s1>, 0, 0, 0"},
	{"gfx9|gfx1[01]", "<v1> = BUFFER_LOAD_DWORD_OFFSET <s4>, 0, 0, 0, 0"},
	{"gfx9|gfx1[01]", "S_SENDMSG 1"},
	{"gfx9", "GLOBAL_LOAD_LDS_DWORD <v2>, 0, 0"},
	{"gfx9", "<v2> = V_LSHLREV_B64_e64 $vgpr23, <v2>"},
	{"gfx9(08|0a|4|5)", "<v1> = V_DOT2_F32_F16 8, <v1>, 8, <v1>, 8, <v1>, 0, 0, 0, 0, 0"},
	{"gfx9(08|0a|4|5)", "<v1> = V_ACCVGPR_READ_B32_e64 <a1>"},
	{"gfx9(08|0a|4|5)", "<a1> = V_ACCVGPR_WRITE_B32_e64 <v1>"},
	{"gfx9(08|0a|4|5)", "<a4> = V_MFMA_F32_4X4X1F32_e64 <v1>, <v1>, <a4>, 0, 0, 0"},
	{"gfx9(08|0a|4|5)", "<a4> = V_MFMA_F32_4X4X4F16_e64 <v2>, <v2>, <a4>, 0, 0, 0"},
	{"gfx9(08|0a|4|5)", "<a4> = V_MFMA_F32_16X16X4F32_e64 <a1>, <v1>, <a4>, 0, 0, 0"},
	{"gfx9(08|0a|4|5)", "<a4> = V_MFMA_F32_16X16X16F16_e64 <v2>, <v2>, <a4>, 0, 0, 0"},
	{"gfx9(08|0a|4|5)", "<a16> = V_MFMA_F32_32X32X8F16_e64 <v2>, <v2>, 0, 0, 0, 0"},
	{"gfx9(08|0a|4|5)", "<a16> = V_MFMA_F32_32X32X2F32_e64 <v1>, <v1>, 0, 0, 0, 0"},
	{"gfx9(08|0a|4|5)", "<a16> = V_MFMA_F32_16X16X4F16_e64 <v2>, <v2>, 0, 0, 0, 0"},
	{"gfx9(0a|4|5)", "<v4> = V_MFMA_F32_16X16X16F16_vgprcd_e64 <v2>, <v2>, <v4>, 0, 0, 0"},
	{"gfx9(0a|4|5)", "<v2> = V_MFMA_F64_4X4X4F64_vgprcd_e64 <v2>, <v2>, <v2>, 0, 0, 0"},
	{"gfx9(0a|4|5)", "<v8> = V_MFMA_F64_16X16X4F64_vgprcd_e64 <v2>, <v2>, 0, 0, 0, 0"},
	{"gfx9(4|5)", "$agpr4_agpr5_agpr6_agpr7 = V_SMFMAC_F32_16X16X32_F16_e64 <v2>, <v4>, <v1>, 0, 0, " +
		"$agpr4_agpr5_agpr6_agpr7"},
	{"gfx950", "<a4> = V_MFMA_F32_16X16X32_F16_e64 <v4>, <v4>, <a4>, 0, 0, 0"},
	{"gfx950", "$vgpr1, $vgpr2 = V_PERMLANE16_SWAP_B32_e32 $vgpr1, $vgpr2"},
	{"gfx950", "$vgpr3, $vgpr0 = V_PERMLANE32_SWAP_B32_e64 $vgpr3, $vgpr0, 1, 0"},
	{"gfx950", "$exec = V_CMP_EQ_U32_e64 <v1>, <v1>"},
	{"gfx950", "<v1> = V_PRNG_B32_e32 <v1>"},
	{"gfx950", "<v2> = V_CVT_SCALEF32_PK_F32_FP4_e64 4, <v1>, 4, <s1>, 0"},
	{"gfx950", "$vgpr1 = V_CVT_SCALEF32_PK_FP4_F16_e64 0, <v1>, 0, <v1>, 4, $vgpr1, 0"},
	{"gfx950", "$vgpr2 = V_CVT_SCALEF32_SR_PK_FP4_F32_e64 0, <v2>, 0, <v1>, 0, <v1>, $vgpr2, 0"},
	{"gfx950", "$vgpr3 = V_CVT_SR_F16_F32_e64 8, <v1>, 0, <v1>, $vgpr3, 0"},
	{"gfx950", "<v6> = V_CVT_SCALEF32_PK32_FP6_F16_e64 <v16>, <v1>"},
	{"gfx950", "<v4> = V_MFMA_F32_16X16X128_F8F6F4_f6_f4_vgprcd_e64 <v6>, <a4>, <v4>, 2, 4"},
	{"gfx950", "<a4> = V_MFMA_F32_16X16X128_F8F6F4_f4_f8_e64 <v4>, <v8>, <a4>, 4, 1"},
	{"gfx950", "<v4> = V_MFMA_SCALE_F32_16X16X128_F8F6F4_f8_f6_vgprcd_e64 <v8>, <v6>, <v4>, 0, 3, <v1>, <v1>, 4, 8"},
	{"gfx950", a0to15 + " = V_MFMA_F32_32X32X64_F8F6F4_f4_f4_mac_e64 <v4>, <v4>, " + a0to15 + ", 4, 4"},
	{"gfx950", a0to15 + " = V_MFMA_SCALE_F32_32X32X64_F8F6F4_f8_f8_mac_e64 <v8>, <v8>, " + a0to15 +
		", 0, 0, <v1>, <v1>, 0, 0"},
	{"gfx1", "V_CMPX_EQ_U32_nosdst_e32 <v1>, <v1>"},
	{"gfx1", "$vgpr3 = V_PERMLANE16_B32_e64 0, <v1>, 0, 0, 0, 0, $vgpr3, 0"},
	{"gfx12", "<v1> = V_MOV_B32_e32 $ttmp9"},
	{"gfx12", "<s1> = S_MOV_B32 $ttmp7"},
	{"gfx10", "GLOBAL_ATOMIC_FMIN <v2>, <v1>, 0, 0"},
	{"gfx10", "S_DENORM_MODE 0"},
	{"gfx11..$", v8to15 + " = V_WMMA_F32_16X16X16_F16_twoaddr_w32 8, <v8>, 8, <v8>, 8, " + v8to15 + ", 0, 0"},
}

const (
	v8to15 = "$vgpr8_vgpr9_vgpr10_vgpr11_vgpr12_vgpr13_vgpr14_vgpr15"
	a0to15 = "$agpr0_agpr1_agpr2_agpr3_agpr4_agpr5_agpr6_agpr7_agpr8_agpr9_agpr10_agpr11_agpr12_agpr13_agpr14_agpr15"
)

var placeholder = regexp.MustCompile(`<([svam])(\d*)>`)

// program writes random allocated code on few registers, so that its instructions often meet.
type program struct {
	*rand.Rand
	set   *isa.Set
	forms []string
}

func (p *program) register(spec string) string {
	parts := placeholder.FindStringSubmatch(spec)
	file := parts[1]
	words, _ := strconv.Atoi(parts[2])
	if file == "m" {
		file, words = "s", p.set.Chip.WaveSize/machine.WordBits
	}
	first := p.IntN(max(12/words, 2)) * words
	names := make([]string, words)
	for i := range names {
		names[i] = fmt.Sprintf("%sgpr%d", file, first+i)
	}
	return "$" + strings.Join(names, "_")
}

func (p *program) body(isKernel bool) string {
	var text strings.Builder
	few := make([]string, 3+p.IntN(12))
	for i := range few {
		few[i] = p.forms[p.IntN(len(p.forms))]
	}
	blocks := 1 + p.IntN(6)
	// Where paths join, LLVM takes the distance of one path's MFMA and the latency of another's.
	mayJoin := !strings.Contains(strings.Join(few, ""), "MFMA")
	for b := range blocks {
		fmt.Fprintf(&text, "bb.%d:\n", b)
		branch, target := "", 1+p.IntN(max(blocks-1, 1))
		switch {
		case b == blocks-1 && isKernel:
			branch = "S_ENDPGM 0"
		case b == blocks-1:
			branch = "S_SETPC_B64_return $sgpr30_sgpr31"
		case !mayJoin || p.IntN(3) == 0 || target == b+1:
			fmt.Fprintf(&text, "successors: %%bb.%d\n", b+1)
		default:
			fmt.Fprintf(&text, "successors: %%bb.%d, %%bb.%d\n", target, b+1)
			branch = fmt.Sprintf("S_CBRANCH_%s %%bb.%d", []string{"SCC1", "VCCNZ", "EXECZ"}[p.IntN(3)], target)
		}
		for range p.IntN(10) {
			text.WriteString(placeholder.ReplaceAllStringFunc(few[p.IntN(len(few))], p.register) + "\n")
		}
		text.WriteString(branch + "\n")
	}
	return text.String()
}

// module returns random functions that have been through the passes after allocation.
func (p *program) module(t *testing.T, functions int) *timingtest.Module {
	var (
		module  timingtest.Module
		errata  hazards.Errata
		pairs   issue.Pairs
		waiting waits.Pass
		spacing hazards.Pass
	)
	for i := range functions {
		isKernel := i%2 == 0
		u := timingtest.Unit(t, p.set, p.body(isKernel))
		if !isKernel {
			u.Convention = unit.Callable
		}
		for _, run := range []func(*unit.Unit){errata.Run, pairs.Run, waiting.Run, spacing.Run} {
			run(u)
		}
		encode.JoinPairs(u)
		module.Add(u)
	}
	return &module
}

func TestLLVMAddsNoWaitAndNoNop(t *testing.T) {
	llvm := llvmtest.Require(t)
	functions := 40
	if llvmtest.Long() {
		functions = 1500
	}
	const wave64 = ":+wavefrontsize64"
	for _, target := range []string{"gfx900", "gfx906:-xnack", "gfx908", "gfx90a", "gfx90a:+tgsplit", "gfx942",
		"gfx950", "gfx1030", "gfx1100", "gfx1100" + wave64, "gfx1151", "gfx1200", "gfx1200" + wave64} {
		t.Run(target, func(t *testing.T) {
			t.Parallel()
			p := program{Rand: rand.New(rand.NewPCG(1, 2)), set: timingtest.Set(t, target)}
			for _, form := range forms {
				if regexp.MustCompile(form[0]).MatchString(target) {
					p.forms = append(p.forms, form[1])
				}
			}
			module := p.module(t, functions)
			ours := module.Run(t, llvm, target, "none")
			theirs := module.Run(t, llvm, target, "si-insert-waitcnts,post-RA-hazard-rec,amdgpu-wait-sgpr-hazards")
			for i := range functions {
				if diff := cmp.Diff(ours[i], theirs[i]); diff != "" {
					t.Fatalf("LLVM changes function %d (-ours +LLVM):\n%s\n%s", i, diff, strings.Join(ours[i], "\n"))
				}
			}
		})
	}
}
