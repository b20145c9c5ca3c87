package main

import (
	"testing"

	"github.com/google/go-cmp/cmp"
)

func TestCountIllegalCopies(t *testing.T) {
	const registers = "\nname: f\nregisters:\n  - { id: 0, class: vgpr_32 }\n  - { id: 1, class: vreg_1 }\n  - { " +
		"id: 2, class: vreg_128 }\n"
	for instruction, want := range map[string]int{
		"%5:sreg_32 = COPY %0":                                   1,
		"$sgpr0 = COPY %2.sub1":                                  1,
		"%5:sreg_32 = PHI %5, %bb.1, %0, %bb.0":                  1,
		"%5:sreg_64 = REG_SEQUENCE $vgpr3, %subreg.sub0":         1,
		"%5:sreg_64 = COPY %1":                                   0,
		"%5:vgpr_32 = COPY $sgpr0":                               0,
		"%5:sreg_32 = V_READFIRSTLANE_B32 %0, implicit $exec":    0,
		"\nname: g\n%0:sreg_32 = IMPLICIT_DEF\n$sgpr0 = COPY %0": 0,
	} {
		if got := countIllegalCopies(registers + instruction); got != want {
			t.Errorf("%q: %d illegal copies, want %d", instruction, got, want)
		}
	}
}

func TestMemoryInstructionsIgnoreRegisters(t *testing.T) {
	got := memoryInstructions("\tglobal_load_dword v0, v[0:1], off offset:16 glc\n\tv_mov_b32 v0, " +
		"1\n\tds_read2_b32 v[0:1], v2 offset1:1\n")
	if diff := cmp.Diff([]string{"global_load_dword offset:16 glc", "ds_read2_b32 offset1:1"}, got); diff != "" {
		t.Error(diff)
	}
}

func TestDifferenceCountsRepeatsButNotOrder(t *testing.T) {
	if got := difference([]string{"a", "b"}, []string{"b", "a"}); got != "" {
		t.Errorf("reordered lists differ: %s", got)
	}
	if got, want := difference([]string{"a", "a"}, []string{"a", "b"}), `ours ["a"], LLVM's ["b"]`; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

func TestABIDifferenceSkipsSymbolicFields(t *testing.T) {
	got := abiDifference([]string{".amdhsa_a (f.has_recursion|1)", ".amdhsa_b 2"},
		[]string{".amdhsa_a 1", ".amdhsa_b 15"})
	if want := `ours [".amdhsa_b 2"], LLVM's [".amdhsa_b 15"]`; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

func TestExportedFunctions(t *testing.T) {
	got := exportedFunctions("define void @a() {\ndefine internal void @b() {\ndeclare void @c()\ndefine " +
		"linkonce_odr i32 @\"d e\"(i32 %x) {\n")
	if diff := cmp.Diff([]string{"a", "d e"}, got); diff != "" {
		t.Error(diff)
	}
}
