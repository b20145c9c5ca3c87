package memorymodel_test

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/gcn-isel/gcn-isel/internal/llvmtest"
	"github.com/gcn-isel/gcn-isel/target/gcn/internal/backend/memorymodel"
	"github.com/gcn-isel/gcn-isel/target/gcn/internal/backend/timing/timingtest"
	"github.com/gcn-isel/gcn-isel/target/gcn/internal/backend/waits"
)

// operations lists a fence, and an access of each kind, at every ordering and scope.
func operations() (lines []string) {
	accesses := map[string][3]string{
		"global": {"$vgpr0 = GLOBAL_LOAD_DWORD $vgpr2_vgpr3, 0, 0", "GLOBAL_STORE_DWORD $vgpr2_vgpr3, $vgpr1, 0, 0",
			"$vgpr0 = GLOBAL_ATOMIC_ADD_RTN $vgpr2_vgpr3, $vgpr1, 0, 1"},
		"flat": {"$vgpr0 = FLAT_LOAD_DWORD $vgpr2_vgpr3, 0, 0", "FLAT_STORE_DWORD $vgpr2_vgpr3, $vgpr1, 0, 0",
			"FLAT_ATOMIC_ADD $vgpr2_vgpr3, $vgpr1, 0, 0"},
		"lds": {"$vgpr0 = DS_READ_B32_gfx9 $vgpr2, 0, 0", "DS_WRITE_B32_gfx9 $vgpr2, $vgpr1, 0, 0",
			"DS_ADD_U32_gfx9 $vgpr2, $vgpr1, 0, 0"},
	}
	orderings := [3]string{"monotonic acquire seq_cst", "monotonic release seq_cst",
		"monotonic acquire release acq_rel"}
	for _, space := range []string{"global", "flat", "lds"} {
		for kind, access := range accesses[space] {
			for _, flags := range []string{"volatile", "nontemporal", "volatile nontemporal"} {
				lines = append(lines, fmt.Sprintf("%s ; %s %s", access, space, flags))
			}
			for ordering := range strings.FieldsSeq(orderings[kind]) {
				for _, scope := range []string{"", "agent", "workgroup", "wavefront", "one-as", "workgroup-one-as"} {
					lines = append(lines, fmt.Sprintf("%s ; %s %s scope=%s", access, space, ordering, scope))
				}
			}
		}
	}
	for _, ordering := range []int{4, 5, 6, 7} {
		lines = append(lines, fmt.Sprintf("ATOMIC_FENCE %d, 0", ordering), fmt.Sprintf("ATOMIC_FENCE %d, 1", ordering))
	}
	return lines
}

// sortWaits puts each run of waits in one order.
func sortWaits(lines []string) []string {
	start := 0
	for i, line := range lines {
		if !strings.Contains(line, "S_WAIT") {
			slices.Sort(lines[start:i])
			start = i + 1
		}
	}
	return lines
}

func TestSameSequencesAsLLVM(t *testing.T) {
	llvm := llvmtest.Require(t)
	const pending = `
		$vgpr4 = GLOBAL_LOAD_DWORD $vgpr2_vgpr3, 0, 0 ; global
		GLOBAL_STORE_DWORD $vgpr2_vgpr3, $vgpr1, 0, 0 ; global
		DS_WRITE_B32_gfx9 $vgpr2, $vgpr1, 0, 0 ; lds
	`
	targets := []string{"gfx942", "gfx1200"}
	if llvmtest.Long() {
		targets = append(targets, "gfx900", "gfx908", "gfx90a", "gfx90a:+tgsplit", "gfx942:+tgsplit", "gfx950",
			"gfx1030", "gfx1030:+cumode", "gfx1100", "gfx1100:+cumode", "gfx1200:+cumode")
	}
	for _, target := range targets {
		t.Run(target, func(t *testing.T) {
			set, lines := timingtest.Set(t, target), operations()
			var before, after timingtest.Module
			for _, line := range lines {
				body := pending + line + "\nS_ENDPGM 0"
				if set.Chip.Has("tgsplit") { // there is no LDS
					body = regexp.MustCompile(".*DS_.*").ReplaceAllString(body, "")
				}
				u := timingtest.Unit(t, set, body)
				before.Add(u)
				new(memorymodel.Pass).Run(u)
				new(waits.Pass).Run(u)
				after.Add(u)
			}
			ours := after.Run(t, llvm, target, "none")
			theirs := before.Run(t, llvm, target, "si-memory-legalizer,si-insert-waitcnts")
			for i, line := range lines {
				if diff := cmp.Diff(sortWaits(theirs[i]), sortWaits(ours[i])); diff != "" {
					t.Errorf("%s (-LLVM +ours):\n%s", line, diff)
				}
			}
		})
	}
}
