package encode

import (
	"math/rand/v2"
	"testing"

	"github.com/gcn-isel/gcn-isel/internal/llvmtest"
	"github.com/gcn-isel/gcn-isel/internal/machine"
	"github.com/gcn-isel/gcn-isel/target/gcn/internal/isa/isatest"
)

// The processors that are only selected for must have every opcode that the rules give them. llc
// checks that as it encodes, if less closely than the assembler does.
func TestOlderProcessorsHaveTheirOpcodes(t *testing.T) {
	llvm := llvmtest.Require(t, "llvm-mc")
	older := []string{"gfx600", "gfx1010"}
	if llvmtest.Long() {
		older = append(older, "gfx700", "gfx801", "gfx803", "gfx810", "gfx1012", "gfx1013")
	}
	for _, cpu := range older {
		t.Run(cpu, func(t *testing.T) {
			t.Parallel()
			s := sampler{program: newProgram(isatest.Set(t, cpu, "")), Rand: rand.New(rand.NewPCG(1, 2)), plain: true}
			s.sampleAll(1)
			mir := "---\nname: f\nbody: |\n" + string(s.AppendBody(nil, machine.Style{Indent: "  "})) + "...\n"
			target := []string{"-mcpu=" + cpu, "-o", "-"}
			text, err := llvm.Run(t.Context(), "llc", mir, append(target, "-mtriple=amdgcn", "-x=mir", "-start-after=branch-relaxation")...)
			if err == nil {
				_, err = llvm.Run(t.Context(), "llvm-mc", text, append(target, "-triple=amdgcn")...)
			}
			if err != nil {
				t.Error(complaints(err))
			}
		})
	}
}
