package gcntest_test

import (
	"flag"
	"os"
	"path/filepath"
	"testing"

	"github.com/gcn-isel/gcn-isel/dag"
	"github.com/gcn-isel/gcn-isel/isel"
	"github.com/gcn-isel/gcn-isel/target/gcn/gcntest"
)

func TestHooks(t *testing.T) {
	gcntest.Run(t, "testdata/hook.txtar", gcntest.Options{Verify: true, Hooks: isel.Hooks{
		Predicates: map[string]isel.Predicate{"odd": func(m *isel.Match, v dag.Value) bool {
			n, _ := m.Func().Constant(v)
			return n&1 == 1 || m.Reject("%d is even", n)
		}},
	}})
}

func TestUpdateFlag(t *testing.T) {
	const input = "-- case xor all --\nt3: i32 = xor t1, t2\n"
	path, update := filepath.Join(t.TempDir(), "new.txtar"), flag.Lookup("update").Value
	defer func(old string) { _ = update.Set(old) }(update.String())
	if err := update.Set("true"); err != nil {
		t.Fatal(err)
	}
	if err := os.WriteFile(path, []byte(input), 0o666); err != nil {
		t.Fatal(err)
	}
	gcntest.Run(t, path, gcntest.Options{})
	if got, _ := os.ReadFile(path); string(got) != input+"-- want --\n%0:vgpr_32 = V_XOR_B32_e64 %vgpr0, %vgpr1\n" {
		t.Errorf("the updated file is:\n%s", got)
	}
}
