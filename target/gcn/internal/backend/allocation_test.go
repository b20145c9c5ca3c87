package backend_test

import (
	"errors"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/gcn-isel/gcn-isel/internal/llvmtest"
	"github.com/gcn-isel/gcn-isel/internal/machine"
	"github.com/gcn-isel/gcn-isel/target/gcn/internal/backend"
	"github.com/gcn-isel/gcn-isel/target/gcn/internal/backend/unit"
	"github.com/gcn-isel/gcn-isel/target/gcn/internal/isa"
	"github.com/gcn-isel/gcn-isel/target/gcn/internal/isa/isatest"
	"github.com/gcn-isel/gcn-isel/target/gcn/internal/isa/op"
)

func randomUnit(set *isa.Set, seed uint64, leastSteps int) *unit.Unit {
	random := rand.New(rand.NewPCG(seed, 0))
	facts := unit.Facts{
		Convention: []unit.Convention{unit.Kernel, unit.Callable}[random.IntN(2)],
		Limits: unit.Limits{
			VGPRs: []int{16, 24, 48, 256}[random.IntN(4)],
			SGPRs: []int{20, 28, 42, 100}[random.IntN(4)],
			Waves: 8,
		},
		MaxGroupSize:    256,
		ScratchResource: isa.SGPR0, SegmentBuffer: isa.SGPR0,
		FlatScratchInit: isa.SGPR0 + 4, SegmentOffsetOfWave: isa.SGPR0 + 6,
	}
	f, u := new(machine.Function), new(unit.Unit)
	f.Reset(set.Machine)
	u.Reset(f, set, facts)
	randomProgram(u, random, leastSteps+random.IntN(90))
	return u
}

// compileChecked compiles a function, with the machine's checker after every pass and the symbolic
// one after allocation. tamper may spoil the allocation first.
func compileChecked(u *unit.Unit, tamper func()) error {
	passes := backend.Passes()
	beforeAllocation := passes[slices.Index(passes, "allocate")-1]
	var checker *allocationChecker
	compiler := backend.Compiler{After: func(pass string, u *unit.Unit) error {
		switch pass {
		case beforeAllocation:
			checker = newAllocationChecker(u)
		case "allocate":
			tamper()
			return errors.Join(u.Check(), checker.check())
		}
		return u.Check()
	}}
	return compiler.Compile(u)
}

func TestAllocationOfRandomPrograms(t *testing.T) {
	seeds := uint64(20)
	if llvmtest.Long() {
		seeds = 300
	}
	for _, cpu := range []string{"gfx900", "gfx908", "gfx942", "gfx1030", "gfx1100"} {
		set := isatest.Set(t, cpu, "")
		var spilledSGPRs, spilledVGPRs int
		for seed := range seeds {
			u := randomUnit(set, seed, 10)
			if err := compileChecked(u, func() {}); err != nil {
				t.Fatalf("%s, seed %d: %v\n%s", cpu, seed, err, u.Function)
			}
			spilledSGPRs += u.Usage.SpilledSGPRs
			spilledVGPRs += u.Usage.SpilledVGPRs
		}
		if spilledSGPRs == 0 || spilledVGPRs == 0 {
			t.Errorf("%s: %d SGPRs and %d VGPRs were spilled; want some of each", cpu, spilledSGPRs, spilledVGPRs)
		}
	}
}

// So many values are live through so many blocks that the allocator follows only some of them exactly.
func TestAllocationOfLongPrograms(t *testing.T) {
	seeds := uint64(1)
	if llvmtest.Long() {
		seeds = 12
	}
	set := isatest.Set(t, "gfx1100", "")
	for seed := range seeds {
		if err := compileChecked(randomUnit(set, seed, 300), func() {}); err != nil {
			t.Fatalf("seed %d: %v", seed, err)
		}
	}
}

func TestCheckerCatchesWrongRegisters(t *testing.T) {
	set := isatest.Set(t, "gfx1100", "")
	for seed := range uint64(10) {
		u := randomUnit(set, seed, 10)
		storeFromUnusedRegister := func() {
			for i := range u.Instrs {
				if in := &u.Instrs[i]; in.Op == op.GLOBAL_STORE_DWORD {
					u.OperandsOf(in)[1] = (isa.VGPR0 + machine.PhysReg(u.Limits.VGPRs-1)).Words(1)
				}
			}
		}
		if compileChecked(u, storeFromUnusedRegister) == nil {
			t.Errorf("seed %d: the checker accepts stores of the wrong register", seed)
		}
	}
}
