package encode

import (
	"math/rand/v2"
	"testing"

	"github.com/gcn-isel/gcn-isel/internal/llvmtest"
	"github.com/gcn-isel/gcn-isel/target/gcn/internal/isa/isatest"
)

// The processors that are only selected for must have every opcode that the rules give them. llc
// does not check that, so its text goes to the assembler.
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
			text, err := run(t, llvm, "llc", s.mir(), "-mcpu="+cpu)
			if err == nil {
				_, err = run(t, llvm, "llvm-mc", text, "-mcpu="+cpu)
			}
			if err != nil {
				t.Error(complaints(err))
			}
		})
	}
}
