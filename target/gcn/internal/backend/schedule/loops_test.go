package schedule_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/gcn-isel/gcn-isel/internal/machine"
	"github.com/gcn-isel/gcn-isel/target/gcn/internal/backend/schedule"
	"github.com/gcn-isel/gcn-isel/target/gcn/internal/backend/timing/timingtest"
	"github.com/gcn-isel/gcn-isel/target/gcn/internal/backend/unit"
)

// scheduledLoop schedules a loop of one block, in which %0 to %2 are the same on every trip and %3 counts up in %4.
func scheduledLoop(t *testing.T, body string, mostVGPRs int) *unit.Unit {
	t.Helper()
	u := timingtest.Unit(t, timingtest.Set(t, "gfx900"), `bb.0:
		successors: %bb.1
		%0:vreg_64 = COPY $vgpr0_vgpr1
		%1:vgpr_32 = COPY $vgpr2
		%2:sreg_32 = COPY $sgpr0
		bb.1:
		successors: %bb.1, %bb.2
		%3:vgpr_32 = PHI %1, %bb.0, %4, %bb.1
		`+body+`
		S_CBRANCH_EXECNZ %bb.1
		bb.2:
		S_ENDPGM 0`)
	u.Limits.VGPRs = mostVGPRs
	new(schedule.Pass).Run(u)
	return u
}

// placeOf returns the index in a block of the first instruction whose text has a word, or -1.
func placeOf(u *unit.Unit, b machine.BlockID, word string) int {
	return slices.IndexFunc(u.Body(b), func(in machine.Instr) bool {
		return strings.Contains(string(u.AppendInstr(nil, &in)), word)
	})
}

func TestWhatLeavesALoop(t *testing.T) {
	const (
		use     = "\n%4:vgpr_32 = V_ADD_U32_e32 %9, %3\nGLOBAL_STORE_DWORD %0, %4, 0, 0 ; global"
		product = "%9:vgpr_32 = V_MUL_U32_U24_e32 %1, %1"
	)
	for _, test := range []struct {
		name, code string
		leaves     bool
	}{
		{"a constant", "%9:vgpr_32 = COPY 1234", true},
		{"a copy of a scalar", "%9:vgpr_32 = COPY %2", true},
		{"arithmetic", product, true},
		{"arithmetic on what has left", "%8:vgpr_32 = V_XOR_B32_e32 1, %1\n%9:vgpr_32 = V_OR_B32_e32 2, %8", true},
		{"a constant where the mode changes", "%9:vgpr_32 = COPY 1234\nS_SETREG_B32 %2, 1", true},
		{"arithmetic where the mode changes", product + "\nS_SETREG_B32 %2, 1", false},
		{"arithmetic that may raise an exception", "%9:vgpr_32 = V_MUL_F32_e32 %1, %1", false},
		{"arithmetic on the variable", "%9:vgpr_32 = V_XOR_B32_e32 1, %3", false},
		{"a constant where the lanes are chosen", "$exec_lo = COPY %2\n%9:vgpr_32 = COPY 1234", false},
		{"a copy of EXEC", "%9:sreg_32 = COPY $exec_lo", false},
		{"a mask", "%9:sreg_64 = V_CMP_EQ_U32_e64 %1, 0", false},
		{"the first lane's value", "%9:sreg_32_xm0 = V_READFIRSTLANE_B32 %1", false},
		{"another lane's value", "%9:vgpr_32 = V_MOV_B32_dpp %1, %1, 1, 15, 15, 0", false},
		{"a load", "%9:vgpr_32 = GLOBAL_LOAD_DWORD %0, 4, 0 ; global", false},
	} {
		if u := scheduledLoop(t, test.code+use, 64); (placeOf(u, 0, "%9") >= 0) != test.leaves {
			t.Errorf("%s should leave the loop: %t, but got\n%s", test.name, test.leaves, u.AppendBody(nil, machine.Style{}))
		}
	}
}

func TestHoistingTakesOnlySpareRegisters(t *testing.T) {
	const body = `%8:vgpr_32 = COPY 1234
		%7:vgpr_32 = V_ADD_U32_e32 %8, %3
		%9:vgpr_32 = COPY 5678
		%6:vgpr_32 = V_ADD_U32_e32 %9, %7
		%10:vgpr_32 = COPY 1234
		%4:vgpr_32 = V_ADD_U32_e32 %10, %6
		GLOBAL_STORE_DWORD %0, %4, 0, 0 ; global`
	const roomForOne = 7
	u := scheduledLoop(t, body, roomForOne)
	if placeOf(u, 0, "%8:") < 0 || placeOf(u, 0, "%10:vgpr_32 = COPY %8") < 0 || placeOf(u, 1, "%9:") < 0 {
		t.Errorf("want one constant before the loop, in one register, and got\n%s", u.AppendBody(nil, machine.Style{}))
	}
}

func TestAnUpdateFollowsTheLastReadOfItsVariable(t *testing.T) {
	const (
		update = "%4:vgpr_32 = V_ADD_U32_e32 4, %3\n"
		load   = "%5:vgpr_32 = GLOBAL_LOAD_DWORD %0, 0, 0 ; global\n"
	)
	for _, test := range []struct {
		name, code string
		follows    bool
	}{
		{"a store", update + load + "DS_WRITE_B32_gfx9 %3, %5, 0, 0 ; lds", true},
		{"a store that needs it", update + "DS_WRITE_B32_gfx9 %3, %4, 0, 0 ; lds", false},
		{"a store, where a load needs it", update + "%6:vgpr_32 = GLOBAL_LOAD_DWORD_SADDR $sgpr2_sgpr3, %4, 0, 0 ; global\n" +
			load + "DS_WRITE_B32_gfx9 %3, %5, 0, 0 ; lds", false},
	} {
		if u := scheduledLoop(t, test.code, 64); (placeOf(u, 1, "V_ADD") > placeOf(u, 1, "DS_WRITE")) != test.follows {
			t.Errorf("it should follow %s: %t, but got\n%s", test.name, test.follows, u.AppendBody(nil, machine.Style{}))
		}
	}
}
