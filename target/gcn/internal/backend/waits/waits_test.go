package waits_test

import (
	"strings"
	"testing"

	"github.com/gcn-isel/gcn-isel/target/gcn/internal/backend/timing/timingtest"
	"github.com/gcn-isel/gcn-isel/target/gcn/internal/backend/unit"
	"github.com/gcn-isel/gcn-isel/target/gcn/internal/backend/waits"
)

func TestWaits(t *testing.T) {
	var pass waits.Pass
	timingtest.Check(t, pass.Run, []timingtest.Case{
		{Name: "a wait allows the later loads", Targets: "gfx1200", Diff: `
			$vgpr0 = GLOBAL_LOAD_DWORD $vgpr8_vgpr9, 0, 0
			$vgpr1 = GLOBAL_LOAD_DWORD $vgpr8_vgpr9, 4, 0
			$vgpr2 = DS_READ_B32_gfx9 $vgpr8, 0, 0
			GLOBAL_STORE_DWORD $vgpr8_vgpr9, $vgpr7, 0, 0
			$vgpr3 = GLOBAL_LOAD_DWORD $vgpr8_vgpr9, 8, 0
			+S_WAIT_LOADCNT 1
			$vgpr4 = V_MOV_B32_e32 $vgpr1
			$vgpr4 = V_MOV_B32_e32 $vgpr0
			+S_WAIT_LOADCNT_DSCNT 0
			$vgpr3 = V_MOV_B32_e32 $vgpr2`},
		{Name: "stores count with loads on gfx9", Targets: "gfx900 gfx942", Diff: `
			$vgpr0 = GLOBAL_LOAD_DWORD $vgpr8_vgpr9, 0, 0
			GLOBAL_STORE_DWORD $vgpr8_vgpr9, $vgpr7, 0, 0
			+S_WAITCNT 3953 ; vmcnt(1)
			$vgpr4 = V_MOV_B32_e32 $vgpr0`},
		{Name: "a count has bits in two places", Targets: "gfx900", Diff: `
			$vgpr0 = GLOBAL_LOAD_DWORD $vgpr8_vgpr9, 0, 0
			` + strings.Repeat("GLOBAL_STORE_DWORD $vgpr8_vgpr9, $vgpr7, 0, 0\n", 70) + `
			+S_WAITCNT 53118 ; vmcnt(62)
			$vgpr4 = V_MOV_B32_e32 $vgpr0`},
		{Name: "a scalar load spoils the count of LDS", Targets: "gfx1030", Diff: `
			$vgpr0 = DS_READ_B32_gfx9 $vgpr8, 0, 0
			$sgpr0 = S_LOAD_DWORD_IMM $sgpr2_sgpr3, 0, 0
			$vgpr1 = DS_READ_B32_gfx9 $vgpr8, 0, 0
			+S_WAITCNT 49279 ; lgkmcnt(0)
			$vgpr4 = V_MOV_B32_e32 $vgpr0`},
		{Name: "a flat load spoils both counts on gfx9", Targets: "gfx900", Diff: `
			$vgpr0 = FLAT_LOAD_DWORD $vgpr8_vgpr9, 0, 0
			$vgpr1 = FLAT_LOAD_DWORD $vgpr8_vgpr9, 0, 0
			+S_WAITCNT 112 ; vmcnt(0) lgkmcnt(0)
			$vgpr4 = V_MOV_B32_e32 $vgpr0`},
		{Name: "loads overwrite in order", Targets: "gfx900 gfx1100", Diff: `
			$vgpr0 = GLOBAL_LOAD_DWORD $vgpr8_vgpr9, 0, 0
			$vgpr0 = GLOBAL_LOAD_DWORD $vgpr8_vgpr9, 4, 0`},
		{Name: "loads overwrite out of order", Targets: "gfx1200", Diff: `
			$vgpr0 = GLOBAL_LOAD_DWORD $vgpr8_vgpr9, 0, 0
			+S_WAIT_LOADCNT 0
			$vgpr0 = GLOBAL_LOAD_DWORD $vgpr8_vgpr9, 4, 0`},
		{Name: "a load of one half guards the other", Targets: "gfx1151", Diff: `
			$vgpr0_lo16 = GLOBAL_LOAD_SHORT_D16_t16 $vgpr8_vgpr9, 0, 0
			+S_WAITCNT 1015 ; vmcnt(0)
			$vgpr0_hi16 = V_MUL_F16_t16_e64 0, $vgpr2_lo16, 0, $vgpr3_lo16, 0, 0, 0`},
		{Name: "a join takes the shortest path", Targets: "gfx1200", Diff: `
			bb.0:
			successors: %bb.1, %bb.2
			$vgpr0 = GLOBAL_LOAD_DWORD $vgpr8_vgpr9, 0, 0
			$vgpr1 = GLOBAL_LOAD_DWORD $vgpr8_vgpr9, 0, 0
			S_CBRANCH_SCC1 %bb.2
			bb.1:
			successors: %bb.2
			$vgpr2 = GLOBAL_LOAD_DWORD $vgpr8_vgpr9, 0, 0
			bb.2:
			+S_WAIT_LOADCNT 1
			$vgpr4 = V_MOV_B32_e32 $vgpr0`},
		{Name: "a load reaches the next trip", Targets: "gfx1200", Diff: `
			bb.0:
			successors: %bb.1
			bb.1:
			successors: %bb.1, %bb.2
			+S_WAIT_LOADCNT 1
			$vgpr4 = V_MOV_B32_e32 $vgpr0
			$vgpr0 = GLOBAL_LOAD_DWORD $vgpr8_vgpr9, 0, 0
			+S_WAIT_LOADCNT 1
			$vgpr1 = GLOBAL_LOAD_DWORD $vgpr8_vgpr9, 0, 0
			S_CBRANCH_SCC1 %bb.1
			bb.2:`},
		{Name: "a store reaches a fence by the back edge", Targets: "gfx90a", Diff: `
			bb.0:
			successors: %bb.1
			bb.1:
			successors: %bb.1, %bb.2
			-WAIT_IF_PENDING 4
			+S_WAITCNT 49279 ; lgkmcnt(0)
			S_BARRIER
			-WAIT_IF_PENDING 4
			DS_WRITE_B32_gfx9 $vgpr0, $vgpr1, 0, 0
			S_CBRANCH_SCC1 %bb.1
			bb.2:`},
		{Name: "a loop that only stores waits before it starts", Targets: "gfx900", Diff: `
			bb.0:
			successors: %bb.1
			$vgpr0 = GLOBAL_LOAD_DWORD $vgpr8_vgpr9, 0, 0
			+S_WAITCNT 3952 ; vmcnt(0)
			bb.1:
			successors: %bb.1, %bb.2
			GLOBAL_STORE_DWORD $vgpr8_vgpr9, $vgpr0, 0, 0
			S_CBRANCH_SCC1 %bb.1
			bb.2:`},
		{Name: "a load into LDS counts on vmcnt alone", Targets: "gfx942", Diff: `
			$vgpr0 = DS_READ_B32_gfx9 $vgpr1, 0, 0
			GLOBAL_LOAD_LDS_DWORD $vgpr8_vgpr9, 0, 0
			+S_WAITCNT 49279 ; lgkmcnt(0)
			$vgpr2 = V_MOV_B32_e32 $vgpr0
			+S_WAITCNT 3952 ; vmcnt(0)
			$vgpr3 = DS_READ_B32_gfx9 $vgpr2, 0, 0`},
		{Name: "a store does not overtake a scalar load", Targets: "gfx1200", Diff: `
			$sgpr0 = S_LOAD_DWORD_IMM $sgpr2_sgpr3, 0, 0 ; constant invariant
			GLOBAL_STORE_DWORD $vgpr8_vgpr9, $vgpr0, 0, 0
			$sgpr1 = S_LOAD_DWORD_IMM $sgpr2_sgpr3, 0, 0 ; global noclobber
			+S_WAIT_KMCNT 0
			GLOBAL_STORE_DWORD $vgpr8_vgpr9, $vgpr0, 0, 0`},
		{Name: "calls and returns", Targets: "gfx1030", IsCallable: true, Diff: `
			+S_WAITCNT 0
			$vgpr0 = GLOBAL_LOAD_DWORD $vgpr8_vgpr9, 0, 0
			$sgpr4_sgpr5 = S_LOAD_DWORDX2_IMM $sgpr2_sgpr3, 0, 0
			+S_WAITCNT 49279 ; lgkmcnt(0)
			$sgpr30_sgpr31 = SI_CALL $sgpr4_sgpr5, 0, csr_amdgpu, implicit $vgpr0
			-WAIT_IF_PENDING 3
			+S_WAITCNT_VSCNT undef $sgpr_null, 0
			$vgpr0 = GLOBAL_LOAD_DWORD $vgpr0_vgpr1, 0, 0
			GLOBAL_STORE_DWORD $vgpr8_vgpr9, $vgpr7, 0, 0
			+S_WAITCNT 16240 ; vmcnt(0)
			S_SETPC_B64_return $sgpr30_sgpr31`},
		{Name: "a barrier that cannot be left", Targets: "gfx900 gfx908", Diff: `
			GLOBAL_STORE_DWORD $vgpr8_vgpr9, $vgpr7, 0, 0
			+S_WAITCNT 3952 ; vmcnt(0)
			S_BARRIER`},
		{Name: "the program's own wait is merged", Targets: "gfx1100", Diff: `
			$vgpr0 = DS_READ_B32_gfx9 $vgpr8, 0, 0
			-S_WAITCNT 3063 ; vmcnt(2)
			+S_WAITCNT 2055 ; vmcnt(2) lgkmcnt(0)
			$vgpr4 = V_MOV_B32_e32 $vgpr0`},
		{Name: "nothing comes between a pair", Targets: "gfx1200", Diff: `
			$vgpr1 = GLOBAL_LOAD_DWORD $vgpr8_vgpr9, 0, 0
			+S_WAIT_LOADCNT 0
			$vgpr4 = V_MOV_B32_e32 $vgpr0 ; paired
			$vgpr5 = V_MOV_B32_e32 $vgpr1`},
		{Name: "precise memory", Targets: "gfx1200:+precise-memory", Diff: `
			GLOBAL_STORE_DWORD $vgpr8_vgpr9, $vgpr7, 0, 0
			+S_WAIT_STORECNT 0
			S_ENDPGM 0`},
	})
}

func TestVGPRsAreFreedEarlyOnlyWhereSafe(t *testing.T) {
	run := func(u *unit.Unit) {
		u.Usage.VGPRs = 200
		new(waits.Pass).Run(u)
	}
	timingtest.Check(t, run, []timingtest.Case{
		{Name: "global store", Targets: "gfx1100 gfx1200", Diff: `
			GLOBAL_STORE_DWORD $vgpr8_vgpr9, $vgpr7, 0, 0
			+S_NOP 0
			+S_SENDMSG 3
			S_ENDPGM 0`},
		{Name: "a store that may be to scratch", Targets: "gfx1100", Diff: `
			GLOBAL_STORE_DWORD $vgpr8_vgpr9, $vgpr7, 0, 0
			FLAT_STORE_DWORD $vgpr8_vgpr9, $vgpr7, 0, 0
			S_ENDPGM 0`},
	})
}
