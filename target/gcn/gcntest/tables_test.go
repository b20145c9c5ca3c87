package gcntest_test

import (
	"errors"
	"flag"
	"strings"
	"testing"

	"github.com/gcn-isel/gcn-isel/internal/llvmtest"
	"github.com/gcn-isel/gcn-isel/isel"
	"github.com/gcn-isel/gcn-isel/target/gcn"
	"github.com/gcn-isel/gcn-isel/target/gcn/gcntest"
)

// TestTables runs the project's own tables. Each case is also run against its DAG. llc's verifier
// is given a sample of the code, and all of it in a long run and with -update.
func TestTables(t *testing.T) {
	const stride = 8
	count, checksAll := 0, llvmtest.Long() || flag.Lookup("update").Value.String() == "true"
	check := func(t *testing.T, selector *gcn.Selector, code []*isel.Function) {
		if count++; checksAll || count%stride == 0 {
			checkWithLLC(t, selector, code)
		}
	}
	gcntest.Run(t, "../../../testdata/tables/*.txtar", gcntest.Options{Verify: true, Check: check})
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
