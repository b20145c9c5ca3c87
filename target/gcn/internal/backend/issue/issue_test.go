package issue_test

import (
	"strings"
	"testing"

	"github.com/gcn-isel/gcn-isel/target/gcn/internal/backend/issue"
	"github.com/gcn-isel/gcn-isel/target/gcn/internal/backend/timing/timingtest"
)

func TestPairs(t *testing.T) {
	var pairs issue.Pairs
	const both = "gfx1100 gfx1200"
	timingtest.Check(t, pairs.Run, []timingtest.Case{
		{Name: "a partner moves up", Targets: both, Diff: `
			-$vgpr4 = V_SUB_F32_e32 $vgpr0, $vgpr2
			+$vgpr4 = V_SUB_F32_e32 $vgpr0, $vgpr2 ; paired
			+$vgpr5 = V_SUB_F32_e32 $vgpr1, $vgpr3
			$sgpr0 = S_MOV_B32 0
			-$vgpr5 = V_SUB_F32_e32 $vgpr1, $vgpr3`},
		{Name: "not in a wave of 64", Targets: "gfx1100:+wavefrontsize64", Diff: `
			$vgpr4 = V_MOV_B32_e32 0
			$vgpr5 = V_MOV_B32_e32 0`},
		{Name: "sources of one parity", Targets: "gfx1100 gfx1151", Diff: `
			$vgpr4 = V_SUB_F32_e32 $vgpr0, $vgpr1
			$vgpr5 = V_SUB_F32_e32 $vgpr2, $vgpr3`},
		{Name: "sources in different banks", Targets: "gfx1200", Diff: `
			-$vgpr4 = V_SUB_F32_e32 $vgpr0, $vgpr1
			+$vgpr4 = V_SUB_F32_e32 $vgpr0, $vgpr1 ; paired
			$vgpr5 = V_SUB_F32_e32 $vgpr2, $vgpr3`},
		{Name: "sources are swapped to differ", Targets: "gfx1100", Diff: `
			-$vgpr4 = V_MUL_F32_e32 $vgpr0, $vgpr1
			+$vgpr4 = V_MUL_F32_e32 $vgpr1, $vgpr0 ; paired
			$vgpr5 = V_MUL_F32_e32 $vgpr2, $vgpr3`},
		{Name: "results of one parity", Targets: both, Diff: `
			$vgpr4 = V_MOV_B32_e32 0
			$vgpr6 = V_MOV_B32_e32 0`},
		{Name: "two literals", Targets: both, Diff: `
			$vgpr4 = V_MOV_B32_e32 100
			$vgpr5 = V_MOV_B32_e32 200`},
		{Name: "a dependence", Targets: both, Diff: `
			$vgpr4 = V_MOV_B32_e32 0
			$vgpr5 = V_MOV_B32_e32 $vgpr4`},
		{Name: "not past a read of its result", Targets: both, Diff: `
			$vgpr4 = V_MOV_B32_e32 0
			DS_WRITE_B32_gfx9 $vgpr0, $vgpr5, 0, 0
			$vgpr5 = V_MOV_B32_e32 0`},
		{Name: "not past a write of EXEC", Targets: both, Diff: `
			$vgpr4 = V_MOV_B32_e32 0
			$exec_lo = S_MOV_B32 1
			$vgpr5 = V_MOV_B32_e32 0`},
		{Name: "not past a write of its mask", Targets: both, Diff: `
			$vgpr4 = V_MOV_B32_e32 0
			V_CMP_EQ_U32_e32 0, $vgpr0
			$vgpr5 = V_CNDMASK_B32_e32 0, $vgpr1`},
	})
}

func TestClauses(t *testing.T) {
	const (
		load  = "$vgpr0 = GLOBAL_LOAD_DWORD $vgpr8_vgpr9, 0, 0\n"
		store = "GLOBAL_STORE_DWORD $vgpr8_vgpr9, $vgpr1, 0, 0\n"
	)
	timingtest.Check(t, issue.Clauses, []timingtest.Case{
		{Name: "loads", Targets: "gfx1030", Diff: "+S_CLAUSE 1\n" + load + load + store + store},
		{Name: "loads and stores", Targets: "gfx1100",
			Diff: "+S_CLAUSE 1\n" + load + load + "+S_CLAUSE 1\n" + store + store},
		{Name: "a wait ends one", Targets: "gfx1100", Diff: load + "S_WAITCNT 0\n" + load},
		{Name: "a long run", Targets: "gfx1200", Diff: "+S_CLAUSE 31\n" + strings.Repeat(load, 33)},
		{Name: "none before RDNA", Targets: "gfx942", Diff: load + load},
	})
}

func TestDelays(t *testing.T) {
	var delays issue.Delays
	timingtest.Check(t, delays.Run, []timingtest.Case{
		{Name: "one hint holds two delays", Targets: "gfx1100 gfx1200", Diff: `
			$vgpr0 = V_MOV_B32_e32 0
			$vgpr1 = V_MOV_B32_e32 0
			+S_DELAY_ALU 162 ; VALU_DEP_2, skip 1, VALU_DEP_1
			$vgpr2 = V_ADD_F32_e32 $vgpr0, $vgpr0
			$vgpr3 = V_MOV_B32_e32 0
			$vgpr4 = V_ADD_F32_e32 $vgpr3, $vgpr3`},
		{Name: "two pipes", Targets: "gfx1200", Diff: `
			$vgpr0 = V_RCP_F32_e32 $vgpr1
			$sgpr0 = S_MOV_B32 0
			+S_DELAY_ALU 1157 ; TRANS32_DEP_1, SALU_CYCLE_1
			$vgpr2 = V_ADD_F32_e32 $sgpr0, $vgpr0`},
		{Name: "an access has waited for the vector unit", Targets: "gfx1100", Diff: `
			$vgpr0 = V_MOV_B32_e32 0
			DS_WRITE_B32_gfx9 $vgpr1, $vgpr1, 0, 0
			$vgpr2 = V_ADD_F32_e32 $vgpr0, $vgpr0`},
	})
}
