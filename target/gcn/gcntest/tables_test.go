package gcntest_test

import (
	"errors"
	"strings"
	"testing"

	"github.com/gcn-isel/gcn-isel/internal/llvmtest"
	"github.com/gcn-isel/gcn-isel/isel"
	"github.com/gcn-isel/gcn-isel/target/gcn"
	"github.com/gcn-isel/gcn-isel/target/gcn/gcntest"
)

// TestTables runs the project's own tables. Each case is also run against its DAG and given to
// llc's verifier, so that -update cannot record wrong code.
func TestTables(t *testing.T) {
	gcntest.Run(t, "../../../testdata/tables/*.txtar", gcntest.Options{
		Verify: true, Unchecked: casesWithNoModel, Check: checkWithLLC,
	})
}

// casesWithNoModel use 16-bit interpolation or gfx950's scaled floats, so only llc checks them.
var casesWithNoModel = []string{
	"interpolation-of-high-halves",
	"scaled-byte-to-float", "scaled-floats-into-a-byte", "scaled-mfma", "mfma-with-scales-of-zero",
}

func checkWithLLC(t *testing.T, selector *gcn.Selector, code []*isel.Function) {
	target := selector.Target()
	t.Run("llc/"+target.CPU+target.Features, func(t *testing.T) {
		llvm := llvmtest.Require(t)
		var mir strings.Builder
		if err := selector.WriteMIR(&mir, code...); err != nil {
			t.Fatal(err)
		}
		if _, err := llvm.FinishMIR(t.Context(), mir.String(), "-mcpu="+target.CPU); err != nil {
			if exit, ok := errors.AsType[*llvmtest.ExitError](err); ok {
				t.Log(exit.Stderr)
			}
			t.Fatal(err)
		}
	})
}
