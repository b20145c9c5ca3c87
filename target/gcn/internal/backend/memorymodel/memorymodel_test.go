package memorymodel_test

import (
	"strings"
	"testing"

	"github.com/gcn-isel/gcn-isel/target/gcn/internal/backend/memorymodel"
	"github.com/gcn-isel/gcn-isel/target/gcn/internal/backend/timing/timingtest"
)

// The operand of WAIT_IF_PENDING sums loads 1, stores 2, LDS 4, scalar loads 8 and loads into LDS 16.
// Those of a fence are the ordering (acquire 4, release 5, both 6) and the scope (system 1, agent 2,
// work-group 3, wavefront 4, agent-one-as 5).
func TestSequences(t *testing.T) {
	const (
		load  = "$vgpr0 = GLOBAL_LOAD_DWORD $vgpr2_vgpr3, 0, "
		store = "GLOBAL_STORE_DWORD $vgpr2_vgpr3, $vgpr0, 0, "
		add   = "FLAT_ATOMIC_ADD $vgpr2_vgpr3, $vgpr0, 0, "
	)
	var pass memorymodel.Pass
	timingtest.Check(t, pass.Run, []timingtest.Case{
		{Name: "system fence", Targets: "gfx90a", Diff: `
			-ATOMIC_FENCE 6, 1
			+BUFFER_WBL2 17
			+WAIT_IF_PENDING 23
			+BUFFER_INVL2
			+BUFFER_WBINVL1_VOL`},
		{Name: "fence of one space", Targets: "gfx1030 gfx1100", Diff: `
			-ATOMIC_FENCE 4, 5
			+WAIT_IF_PENDING 3
			+BUFFER_GL1_INV
			+BUFFER_GL0_INV`},
		{Name: "group on one unit", Targets: "gfx900 gfx942 gfx1100:+cumode", Diff: `
			-ATOMIC_FENCE 4, 3
			+WAIT_IF_PENDING 4`},
		{Name: "split group", Targets: "gfx942:+tgsplit", Diff: `
			-ATOMIC_FENCE 6, 3
			+WAIT_IF_PENDING 23
			+BUFFER_INV 1`},
		{Name: "wavefront fence", Targets: "gfx900 gfx1200", Diff: "-ATOMIC_FENCE 6, 4\nS_ENDPGM 0"},
		{Name: "acquiring load", Targets: "gfx1030", Diff: `
			-` + load + `0 ; global acquire scope=workgroup
			+` + load + `1
			+WAIT_IF_PENDING 1
			+BUFFER_GL0_INV`},
		{Name: "releasing store", Targets: "gfx942", Diff: `
			-` + store + `0 ; global release scope=agent
			+BUFFER_WBL2 16
			+WAIT_IF_PENDING 23
			+` + store + `16`},
		{Name: "update with no result", Targets: "gfx1200", Diff: `
			-` + add + `0 ; flat acquire
			+` + add + `24
			+WAIT_IF_PENDING 6
			+GLOBAL_INV 24`},
		{Name: "LDS is seen by one group only", Targets: "gfx1200", Diff: `
			$vgpr0 = DS_READ_B32_gfx9 $vgpr1, 0, 0 ; lds acquire
			+WAIT_IF_PENDING 4
			+GLOBAL_INV 8`},
		{Name: "relaxed LDS load", Targets: "gfx900", Diff: "$vgpr0 = DS_READ_B32_gfx9 $vgpr1, 0, 0 ; lds monotonic"},
		{Name: "volatile and nontemporal", Targets: "gfx1100", Diff: `
			-` + load + `0 ; global volatile nontemporal
			-` + store + `0 ; global nontemporal
			+` + load + `5
			+WAIT_IF_PENDING 1
			+` + store + `7`},
		{Name: "volatile store", Targets: "gfx1200", Diff: `
			-` + store + `8 ; global volatile nontemporal
			+WAIT_IF_PENDING 11
			+` + store + `25
			+WAIT_IF_PENDING 2`},
	})
}

func TestUnknownScopesAreRefused(t *testing.T) {
	for fence, want := range map[string]string{"ATOMIC_FENCE 4, 6": `scope "galaxy"`, "ATOMIC_FENCE 4, 9": "scope 9"} {
		u := timingtest.Unit(t, timingtest.Set(t, "gfx1100"), fence)
		new(memorymodel.Pass).Run(u)
		if err := u.Err(); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want an error about %s", fence, err, want)
		}
	}
}
