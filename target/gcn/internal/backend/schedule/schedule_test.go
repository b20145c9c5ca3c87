package schedule_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/gcn-isel/gcn-isel/internal/machine"
	"github.com/gcn-isel/gcn-isel/target/gcn/internal/backend/schedule"
	"github.com/gcn-isel/gcn-isel/target/gcn/internal/backend/timing/timingtest"
	"github.com/gcn-isel/gcn-isel/target/gcn/internal/backend/unit"
	"github.com/gcn-isel/gcn-isel/target/gcn/internal/isa"
)

const (
	inputs = "%0:vreg_64 = COPY $vgpr0_vgpr1\n%1:vreg_64 = COPY $vgpr2_vgpr3\n%2:vgpr_32 = COPY $vgpr4\n"
	load   = "%3:vgpr_32 = GLOBAL_LOAD_DWORD %0, 4, 0 ; global"
	use    = "%4:vgpr_32 = V_ADD_F32_e32 %3, %3\nS_ENDPGM 0, implicit %4"
)

func TestWhatALoadPasses(t *testing.T) {
	passes := func(name, other, flags string) timingtest.Case {
		diff := inputs + "+" + load + flags + "\n" + other + "\n-" + load + flags + "\n" + use
		return timingtest.Case{Name: "passes " + name, Targets: "gfx900 gfx1100", Diff: diff}
	}
	stays := func(name, other, flags string) timingtest.Case {
		diff := inputs + other + "\n" + load + flags + "\n" + use
		return timingtest.Case{Name: "stays behind " + name, Targets: "gfx900 gfx1100", Diff: diff}
	}
	var pass schedule.Pass
	timingtest.Check(t, pass.Run, []timingtest.Case{
		passes("arithmetic", "%5:vgpr_32 = V_ADD_F32_e32 %2, %2", ""),
		passes("a store to LDS", "DS_WRITE_B32_gfx9 %2, %2, 0, 0 ; lds", ""),
		passes("a store to other bytes", "GLOBAL_STORE_DWORD %0, %2, 0, 0 ; global", ""),
		passes("a store that cannot clobber it", "GLOBAL_STORE_DWORD %1, %2, 0, 0 ; global", " noclobber"),
		stays("a store to some of its bytes", "GLOBAL_STORE_DWORD %0, %2, 2, 0 ; global", ""),
		stays("a store through another pointer", "GLOBAL_STORE_DWORD %1, %2, 0, 0 ; global", ""),
		stays("a flat store", "FLAT_STORE_DWORD %0, %2, 0, 0 ; flat", ""),
		stays("a volatile access", "DS_WRITE_B32_gfx9 %2, %2, 0, 0 ; lds volatile", " invariant"),
		stays("an atomic", "DS_WRITE_B32_gfx9 %2, %2, 0, 0 ; lds monotonic", " noclobber"),
		stays("a fence", "ATOMIC_FENCE 4, 3", " noclobber"),
		stays("a barrier", "S_BARRIER", ""),
		stays("a write of EXEC", "$exec_lo = S_MOV_B32 1", ""),
		stays("a scheduling barrier", "SCHED_BARRIER 0", ""),
	})
}

// peak returns the most VGPRs that the function's one block has live, all of one word.
func peak(u *unit.Unit) (most int) {
	live := map[machine.Reg]bool{}
	for _, in := range slices.Backward(u.Body(0)) {
		for _, o := range u.OperandsOf(&in) {
			if o.Kind == machine.Virtual && o.IsResult() {
				delete(live, o.Reg())
			} else if o.Kind == machine.Virtual {
				live[o.Reg()] = true
			}
		}
		most = max(most, len(live))
	}
	return most
}

// sumOfLoads loads n values, and only then adds them up.
func sumOfLoads(n int) string {
	var text strings.Builder
	text.WriteString("%0:vgpr_32 = COPY $vgpr0\n")
	for i := 1; i <= n; i++ {
		fmt.Fprintf(&text, "%%%d:vgpr_32 = GLOBAL_LOAD_DWORD_SADDR $sgpr0_sgpr1, %%0, %d, 0 ; global\n", i, i%512*4)
	}
	for i := 1; i < n; i++ {
		fmt.Fprintf(&text, "%%%d:vgpr_32 = V_ADD_F32_e32 %%%d, %%%d\n", n+i, n+i-1, i)
	}
	fmt.Fprintf(&text, "S_ENDPGM 0, implicit %%%d\n", 2*n-1)
	return text.String()
}

func TestPressureComesDownToTheOccupancy(t *testing.T) {
	const vgprsOfEightWaves, fewestLoadsAhead = 32, 8
	u := timingtest.Unit(t, timingtest.Set(t, "gfx900"), sumOfLoads(300))
	new(schedule.Pass).Run(u)
	if got := peak(u); got > vgprsOfEightWaves || got < fewestLoadsAhead {
		t.Errorf("%d VGPRs are live, want from %d to %d", got, fewestLoadsAhead, vgprsOfEightWaves)
	}
}

// copyOfWords loads n values, and only then stores them to another memory.
func copyOfWords(n int) string {
	var loads, stores strings.Builder
	for i := 1; i <= n; i++ {
		fmt.Fprintf(&loads, "%%%d:vgpr_32 = DS_READ_B32_gfx9 %%0, %d, 0 ; lds\n", 2*i, 4*i)
		fmt.Fprintf(&loads, "%%%d:vgpr_32 = V_ADD_F32_e32 %%%d, %%0\n", 2*i+1, 2*i)
		fmt.Fprintf(&stores, "GLOBAL_STORE_DWORD_SADDR %%0, %%%d, $sgpr0_sgpr1, %d, 0 ; global\n", 2*i+1, 4*i)
	}
	return "%0:vgpr_32 = COPY $vgpr0\n" + loads.String() + stores.String() + "S_ENDPGM 0\n"
}

func TestEachStoreGoesBeforeTheNextValueIsMade(t *testing.T) {
	const vgprsOfEightWaves = 32
	u := timingtest.Unit(t, timingtest.Set(t, "gfx900"), copyOfWords(100))
	if new(schedule.Pass).Run(u); peak(u) > vgprsOfEightWaves {
		t.Errorf("%d VGPRs are live, want at most %d", peak(u), vgprsOfEightWaves)
	}
}

// sumBeside keeps some values live while it loads n more, one at a time, and adds them up.
func sumBeside(kept, n int, load string) string {
	var text, end strings.Builder
	for i := range kept {
		fmt.Fprintf(&text, "%%%d:vgpr_32 = COPY $vgpr%d\n", i, i)
		fmt.Fprintf(&end, ", implicit %%%d", i)
	}
	for sum := kept - 1; sum < kept-1+2*n; sum += 2 {
		fmt.Fprintf(&text, "%%%d:vgpr_32 = %s\n", sum+1, load)
		fmt.Fprintf(&text, "%%%d:vgpr_32 = V_ADD_F32_e32 %%%d, %%%d\n", sum+2, sum, sum+1)
	}
	return fmt.Sprintf("%sS_ENDPGM 0%s, implicit %%%d\n", &text, &end, kept-1+2*n)
}

func TestAWaveIsTradedOnlyForLoadsFromVectorMemory(t *testing.T) {
	const vgprsOfEightWaves, vgprsOfSevenWaves = 32, 36
	for load, isTraded := range map[string]bool{
		"GLOBAL_LOAD_DWORD_SADDR $sgpr0_sgpr1, %0, 0, 0 ; global": true,
		"DS_READ_B32_gfx9 %0, 0, 0 ; lds":                         false,
	} {
		u := timingtest.Unit(t, timingtest.Set(t, "gfx900"), sumBeside(28, 12, load))
		new(schedule.Pass).Run(u)
		if got := peak(u); got > vgprsOfEightWaves != isTraded || got > vgprsOfSevenWaves {
			t.Errorf("%s: %d VGPRs are live; want a wave traded: %v", load, got, isTraded)
		}
	}
}

// randomBlock has vector and scalar arithmetic, users of SCC and M0, and accesses to a few words.
func randomBlock(r *rand.Rand) string {
	var text strings.Builder
	text.WriteString("%0:vgpr_32 = COPY $vgpr0\n%1:sreg_32 = COPY $sgpr0\n$m0 = COPY %1\nS_CMP_EQ_U32 %1, 0\n")
	text.WriteString("%2:sreg_32 = S_CSELECT_B32 0, 1\n$exec_lo = COPY %2\n")
	vectors, scalars := []int{0}, []int{1}
	for id := 3; id < 120; id++ {
		v := func() int { return vectors[r.IntN(len(vectors))] }
		s := func() int { return scalars[r.IntN(len(scalars))] }
		switch r.IntN(12) {
		case 0:
			fmt.Fprintf(&text, "%%%d:sreg_32 = S_ADD_U32 %%%d, %%%d\n", id, s(), s())
			scalars = append(scalars, id)
		case 1:
			fmt.Fprintf(&text, "%%%d:sreg_32 = S_CSELECT_B32 %%%d, %%%d\n", id, s(), s())
			scalars = append(scalars, id)
		case 2:
			fmt.Fprintf(&text, "$m0 = COPY %%%d\n", s())
		case 3:
			fmt.Fprintf(&text, "DS_WRITE_B32_gfx9 %%0, %%%d, %d, 0 ; lds\n", v(), 4*r.IntN(3))
		case 4, 5:
			fmt.Fprintf(&text, "%%%d:vgpr_32 = DS_READ_B32 %%0, %d, 0 ; lds\n", id, 4*r.IntN(3))
			vectors = append(vectors, id)
		case 6:
			fmt.Fprintf(&text, "%%%d:vgpr_32 = V_MOV_B32_e32 %%%d\n", id, s())
			vectors = append(vectors, id)
		default:
			fmt.Fprintf(&text, "%%%d:vgpr_32 = V_SUB_F32_e32 %%%d, %%%d\n", id, v(), v())
			vectors = append(vectors, id)
		}
	}
	return text.String() + "S_ENDPGM 0\n"
}

// sources returns, for each instruction, the instructions that wrote what it reads. Each is known
// by the place of its operands, and a store also reads the word that it overwrites.
func sources(u *unit.Unit) map[uint32][]uint32 {
	writers, result := map[string]uint32{}, map[uint32][]uint32{}
	for _, in := range u.Body(0) {
		info, operands := u.Info(&in), u.OperandsOf(&in)
		var read, written []string
		note := func(place string, reads, writes bool) {
			if reads {
				read = append(read, place)
			}
			if writes {
				written = append(written, place)
			}
		}
		for _, o := range operands {
			note(string(u.AppendOperand(nil, o.As(machine.Input))), !o.IsResult(), o.IsResult())
		}
		note("$scc", info.Reads&isa.UsesSCC != 0, info.Writes&isa.UsesSCC != 0)
		note("$m0", info.Reads&isa.UsesM0 != 0, false)
		if info.Format == isa.DS {
			note(fmt.Sprint("word ", operands[info.Slot[isa.Offset]].Value), true, info.Is(isa.MayStore))
		}
		for _, place := range read {
			result[in.First] = append(result[in.First], writers[place])
		}
		for _, place := range written {
			writers[place] = in.First + 1
		}
	}
	return result
}

func TestEveryReadKeepsItsWriter(t *testing.T) {
	var pass schedule.Pass
	r, set, moved := rand.New(rand.NewPCG(1, 2)), timingtest.Set(t, "gfx1030"), 0
	for round := range 200 {
		text := randomBlock(r)
		u := timingtest.Unit(t, set, text)
		if round%2 == 0 {
			u.Limits.VGPRs = 8
		}
		old, want := slices.Clone(u.Body(0)), sources(u)
		pass.Run(u)
		if diff := cmp.Diff(want, sources(u)); diff != "" {
			t.Fatalf("(-before +after):\n%s\nin\n%s", diff, text)
		}
		if !slices.Equal(old, u.Body(0)) {
			moved++
		}
	}
	if moved < 150 {
		t.Errorf("only %d blocks were reordered", moved)
	}
}

// BenchmarkLongBlock shows that the time for an instruction does not grow with the block.
func BenchmarkLongBlock(b *testing.B) {
	for _, n := range []int{500, 500_000} {
		b.Run(fmt.Sprint(2*n), func(b *testing.B) {
			u := timingtest.Unit(b, timingtest.Set(b, "gfx1100"), sumOfLoads(n))
			old := slices.Clone(u.Instrs)
			var pass schedule.Pass
			for b.Loop() {
				copy(u.Instrs, old)
				pass.Run(u)
			}
			b.ReportMetric(float64(b.Elapsed().Nanoseconds())/float64(b.N*len(old)), "ns/instr")
		})
	}
}
