package hazards_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/gcn-isel/gcn-isel/target/gcn/internal/backend/hazards"
	"github.com/gcn-isel/gcn-isel/target/gcn/internal/backend/timing/timingtest"
)

const (
	v0to3 = "$vgpr0_vgpr1_vgpr2_vgpr3"
	v4to7 = "$vgpr4_vgpr5_vgpr6_vgpr7"
	v0to7 = v0to3 + "_vgpr4_vgpr5_vgpr6_vgpr7"
	a0to3 = "$agpr0_agpr1_agpr2_agpr3"
	s0to3 = "$sgpr0_sgpr1_sgpr2_sgpr3"

	accumulate = a0to3 + " = V_MFMA_F32_16X16X16F16_e64 $vgpr0_vgpr1, $vgpr2_vgpr3, " + a0to3 + ", 0, 0, 0\n"
)

func TestHazards(t *testing.T) {
	var pass hazards.Pass
	timingtest.Check(t, pass.Run, []timingtest.Case{
		{Name: "instructions between count", Targets: "gfx900 gfx942", Diff: `
			$sgpr0 = V_READFIRSTLANE_B32 $vgpr0
			$sgpr4 = S_MOV_B32 0
			S_NOP 1
			+S_NOP 1
			$vgpr1 = GLOBAL_LOAD_DWORD_SADDR $sgpr0_sgpr1, $vgpr0, 0, 0`},
		{Name: "a wave barrier takes no time", Targets: "gfx900 gfx942", Diff: `
			$sgpr0 = V_READFIRSTLANE_B32 $vgpr0
			WAVE_BARRIER
			+S_NOP 4
			$vgpr1 = GLOBAL_LOAD_DWORD_SADDR $sgpr0_sgpr1, $vgpr0, 0, 0`},
		{Name: "RDNA checks that itself", Targets: "gfx1030 gfx1100", Diff: `
			$sgpr0 = V_READFIRSTLANE_B32 $vgpr0
			$vgpr1 = GLOBAL_LOAD_DWORD_SADDR $sgpr0_sgpr1, $vgpr0, 0, 0`},
		{Name: "across a back edge", Targets: "gfx900", Diff: `
			bb.0:
			successors: %bb.1
			bb.1:
			successors: %bb.1, %bb.2
			+S_NOP 2
			$vgpr0 = V_DIV_FMAS_F32_e64 0, $vgpr0, 0, $vgpr1, 0, $vgpr2, 0, 0
			V_CMP_EQ_U32_e32 0, $vgpr0
			S_CBRANCH_SCC1 %bb.1
			bb.2:`},
		{Name: "the data of a wide store", Targets: "gfx942 gfx950", Diff: `
			BUFFER_STORE_DWORDX4_OFFEN ` + v0to3 + `, $vgpr4, ` + s0to3 + `, 0, 0, 0, 0
			+S_NOP 1
			$vgpr1 = V_MOV_B32_e32 0
			BUFFER_STORE_DWORDX4_OFFEN ` + v0to3 + `, $vgpr4, ` + s0to3 + `, $sgpr4, 0, 0, 0
			+S_NOP 0
			$vgpr1 = V_MOV_B32_e32 0`},
		{Name: "a chain of one MFMA is forwarded", Targets: "gfx942", Diff: accumulate + accumulate + `
			+S_NOP 6
			$vgpr0 = V_ACCVGPR_READ_B32_e64 $agpr3`},
		{Name: "a chain of two MFMAs is not", Targets: "gfx950", Diff: `
			` + a0to3 + ` = V_MFMA_F32_16X16X32_F16_e64 ` + v0to3 + `, ` + v4to7 + `, ` + a0to3 + `, 0, 0, 0
			+S_NOP 5
			` + accumulate + `
			+S_NOP 7
			$vgpr0 = V_ACCVGPR_READ_B32_e64 $agpr3`},
		{Name: "an MFMA ends before a return", Targets: "gfx90a", IsCallable: true, Diff: accumulate + `
			+S_NOP 9
			S_SETPC_B64_return $sgpr30_sgpr31`},
		{Name: "a clause must be safe to repeat", Targets: "gfx900 gfx90a:+xnack", Diff: `
			$vgpr0 = GLOBAL_LOAD_DWORD $vgpr2_vgpr3, 0, 0
			$vgpr1 = GLOBAL_LOAD_DWORD $vgpr2_vgpr3, 4, 0
			+S_NOP 0
			$vgpr2 = GLOBAL_LOAD_DWORD $vgpr4_vgpr5, 0, 0
			+S_NOP 0
			GLOBAL_STORE_DWORD $vgpr4_vgpr5, $vgpr6, 0, 0`},
		{Name: "no clause is repeated", Targets: "gfx900:-xnack gfx1030", Diff: `
			$vgpr0 = GLOBAL_LOAD_DWORD $vgpr2_vgpr3, 0, 0
			$vgpr2 = GLOBAL_LOAD_DWORD $vgpr4_vgpr5, 0, 0`},
		{Name: "a transcendental result", Targets: "gfx1100 gfx11-generic", Diff: `
			$vgpr0 = V_RCP_F32_e32 $vgpr1
			$vgpr2 = V_RCP_F32_e32 $vgpr1
			+S_WAITCNT_DEPCTR 3999 ; va_vdst(0)
			$vgpr4 = V_MOV_B32_e32 $vgpr1 ; paired
			$vgpr5 = V_MOV_B32_e32 $vgpr0
			$vgpr6 = V_MOV_B32_e32 $vgpr2`},
		{Name: "a permlane after a compare into EXEC", Targets: "gfx1100 gfx1200", Diff: `
			V_CMPX_EQ_U32_nosdst_e32 0, $vgpr0
			S_NOP 3
			+$vgpr1 = V_MOV_B32_e32 undef $vgpr1
			$vgpr3 = V_PERMLANE16_B32_e64 0, $vgpr1, 0, 0, 0, 0, $vgpr3, 0`},
		{Name: "a callee may change EXEC between two writes", Targets: "gfx1100:+wavefrontsize64", Diff: `
			$vgpr0 = V_MOV_B32_e32 0
			$sgpr30_sgpr31 = SI_CALL $sgpr4_sgpr5, 0, csr_amdgpu
			$vgpr1 = V_MOV_B32_e32 0
			+S_WAITCNT_DEPCTR 3999 ; va_vdst(0)
			$vgpr2 = V_XOR_B32_e32 $vgpr0, $vgpr1`},
		{Name: "masks that are written again", Targets: "gfx1100:+wavefrontsize64", Diff: `
			$vgpr0 = V_CNDMASK_B32_e64 0, 0, 0, 1, $sgpr0_sgpr1
			$vgpr0 = V_CNDMASK_B32_e32 0, $vgpr0
			$sgpr0_sgpr1 = S_MOV_B64 0
			V_CMP_EQ_U32_e32 0, $vgpr0
			+S_WAITCNT_DEPCTR 65436 ; sa_sdst(0) va_vcc(0)
			$sgpr0_sgpr1 = S_MOV_B64 1`},
		{Name: "only a pair that the vector unit has read is waited for", Targets: "gfx1200", Diff: `
			$sgpr0 = S_MOV_B32 0
			$vgpr0 = V_MOV_B32_e32 $sgpr0
			$sgpr1 = S_MOV_B32 0
			$sgpr2 = S_MOV_B32 0
			$vgpr0 = V_MOV_B32_e32 $sgpr2
			+S_WAITCNT_DEPCTR 65438 ; sa_sdst(0)
			$vgpr0 = V_MOV_B32_e32 $sgpr1`},
		{Name: "a callee may find any pair read", Targets: "gfx1200", IsCallable: true, Diff: `
			$sgpr0 = V_READFIRSTLANE_B32 $vgpr0
			+S_WAITCNT_DEPCTR 61855 ; va_sdst(0)
			S_SETPC_B64_return $sgpr30_sgpr31`},
	})
}

// smallFloats returns an MFMA of a matrix in a format by one of 4 bits. With a register for scales, it is scaled.
func smallFloats(format int, scales string) string {
	stem, size, factor := "V_MFMA", "f8", v0to7
	if format == 4 {
		size, factor = "f4", v0to3
	}
	if scales != "" {
		stem, scales = "V_MFMA_SCALE", fmt.Sprintf(", %s, %[1]s, 0, 0", scales)
	}
	return fmt.Sprintf("%s = %s_F32_16X16X128_F8F6F4_%s_f4_e64 %s, %s, %[1]s, %[6]d, 4%s\n",
		a0to3, stem, size, factor, v4to7, format, scales)
}

func TestHazardsOfGFX950(t *testing.T) {
	const read = "$vgpr9 = V_ACCVGPR_READ_B32_e64 $agpr3"
	var pass hazards.Pass
	timingtest.Check(t, pass.Run, []timingtest.Case{
		{Name: "factors of 4 bits take four passes", Targets: "gfx950", Diff: smallFloats(4, "") + "+S_NOP 7\n" + read},
		{Name: "a factor of 8 bits takes eight", Targets: "gfx950", Diff: smallFloats(0, "") + "+S_NOP 11\n" + read},
		{Name: "a chain is forwarded whatever its scales", Targets: "gfx950",
			Diff: smallFloats(0, "$vgpr8") + smallFloats(0, "$vgpr9")},
		{Name: "another format breaks a chain", Targets: "gfx950",
			Diff: smallFloats(0, "") + "+S_NOP 9\n" + smallFloats(1, "")},
		{Name: "so does the end of scaling", Targets: "gfx950",
			Diff: smallFloats(4, "$vgpr8") + "+S_NOP 5\n" + smallFloats(4, "")},
		{Name: "a scale is read like a factor", Targets: "gfx950", Diff: `
			$vgpr8 = V_PRNG_B32_e32 $vgpr8
			+S_NOP 1
			` + smallFloats(4, "$vgpr8")},
		{Name: "not even the lowest part of a register is forwarded", Targets: "gfx950", Diff: `
			$vgpr0 = V_CVT_SCALEF32_PK_FP8_F16_e64 0, $vgpr1, 0, $vgpr2, $vgpr0, 0
			+S_NOP 0
			$vgpr0 = V_CVT_SCALEF32_PK_FP4_F32_e64 0, $vgpr1, 0, $vgpr1, 0, $vgpr2, $vgpr0, 0
			+S_NOP 0
			$vgpr3 = V_CVT_SCALEF32_F32_FP8_e64 4, $vgpr0, 4, $vgpr2, 0
			$vgpr3 = V_MOV_B32_e32 $vgpr3`},
		{Name: "its family waits as long for an MFMA", Targets: "gfx950 gfx9-4-generic", Diff: accumulate + `
			+S_NOP 7
			` + read + `
			` + v0to7 + ` = V_MFMA_F64_16X16X4F64_vgprcd_e64 $vgpr10_vgpr11, $vgpr10_vgpr11, 0, 0, 0, 0
			+S_NOP 15
			+S_NOP 2
			$vgpr9 = V_MOV_B32_e32 $vgpr0`},
		{Name: "a lane swap after a compare that names EXEC", Targets: "gfx950", Diff: `
			$exec = V_CMP_EQ_U32_e64 0, $vgpr2
			+S_NOP 3
			$vgpr0, $vgpr1 = V_PERMLANE16_SWAP_B32_e64 $vgpr0, $vgpr1, 1, 0
			+S_NOP 1
			$vgpr2, $vgpr1 = V_PERMLANE32_SWAP_B32_e64 $vgpr2, $vgpr1, 0, 1`},
	})
}

func TestErrata(t *testing.T) {
	var errata hazards.Errata
	swaps := `
		+$vgpr2, $vgpr6 = V_SWAP_B32 undef $vgpr6, undef $vgpr2
		+$vgpr3, $vgpr7 = V_SWAP_B32 undef $vgpr7, undef $vgpr3`
	timingtest.Check(t, errata.Run, []timingtest.Case{
		{Name: "a half of VCC does not set VCCZ", Targets: "gfx900", Diff: `
			bb.0:
			successors: %bb.1
			V_CMP_EQ_U32_e32 0, $vgpr0
			$vcc_hi = S_MOV_B32 0
			+$vcc = S_MOV_B64 $vcc
			S_CBRANCH_VCCZ %bb.1
			bb.1:
			successors: %bb.1
			V_CMP_EQ_U32_e32 0, $vgpr0
			S_CBRANCH_VCCZ %bb.1`},
		{Name: "a shift amount moves to the result", Targets: "gfx90a", Diff: `
			-$vgpr0_vgpr1 = V_LSHLREV_B64_e64 $vgpr7, $vgpr2_vgpr3
			+$vgpr0 = V_MOV_B32_e32 $vgpr7
			+$vgpr0_vgpr1 = V_LSHLREV_B64_e64 $vgpr0, $vgpr2_vgpr3`},
		{Name: "a shift amount changes places", Targets: "gfx90a", Diff: swaps + `
			-$vgpr0_vgpr1 = V_LSHLREV_B64_e64 $vgpr7, $vgpr0_vgpr1
			+$vgpr0_vgpr1 = V_LSHLREV_B64_e64 $vgpr3, $vgpr0_vgpr1` + swaps},
		{Name: "a shift amount is not the last register", Targets: "gfx90a", Diff: `
			$vgpr8_vgpr9 = V_LSHLREV_B64_e64 $vgpr7, $vgpr2_vgpr3`},
	})
}

func TestHazardsOfVeryManyPathsAreKept(t *testing.T) {
	const paths = 200
	var diff strings.Builder
	for b := range paths {
		fmt.Fprintf(&diff, "bb.%d:\nsuccessors: %%bb.%d, %%bb.%d\n", b, paths+1, b+1)
		fmt.Fprintf(&diff, "$sgpr%d = V_READFIRSTLANE_B32 $vgpr0\nS_CBRANCH_SCC1 %%bb.%d\n", min(2*b, 2), paths+1)
	}
	fmt.Fprintf(&diff, "bb.%d:\nS_ENDPGM 0\nbb.%d:\n", paths, paths+1)
	diff.WriteString("+S_NOP 3\n$vgpr1 = GLOBAL_LOAD_DWORD_SADDR $sgpr0_sgpr1, $vgpr0, 0, 0")
	var pass hazards.Pass
	timingtest.Check(t, pass.Run, []timingtest.Case{{Name: "the first path", Targets: "gfx900", Diff: diff.String()}})
}
