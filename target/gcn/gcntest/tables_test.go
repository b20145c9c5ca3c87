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
	gcntest.Run(t, "../../../testdata/tables/*.txtar", gcntest.Options{Verify: true, Check: checkWithLLC})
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
