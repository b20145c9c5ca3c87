package eval

import (
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/gcn-isel/gcn-isel/dag"
	"github.com/gcn-isel/gcn-isel/target/gcn/internal/chip"
	"github.com/gcn-isel/gcn-isel/target/gcn/internal/mir"
	"github.com/gcn-isel/gcn-isel/target/gcn/rules"
)

// leastAgreement is the share of pairs that must agree. LLVM's own faults account for the rest.
const leastAgreement = 0.98

// TestCorpus compares each NAME.dag under $GCN_ISEL_CORPUS, or under testdata, with the NAME.mir
// that LLVM selected for it. With -v it prints every disagreement.
func TestCorpus(t *testing.T) {
	root := os.Getenv("GCN_ISEL_CORPUS")
	if root == "" {
		root = "testdata"
	}
	counts := map[Status]int{}
	err := filepath.WalkDir(root, func(path string, _ fs.DirEntry, err error) error {
		if stem, isDAG := strings.CutSuffix(path, ".dag"); isDAG && err == nil {
			name, _ := filepath.Rel(root, stem)
			t.Run(name, func(t *testing.T) { counts[comparePair(t, stem)]++ })
		}
		return err
	})
	if err != nil {
		t.Fatal(err)
	}
	total := counts[OK] + counts[Mismatch] + counts[Unchecked]
	t.Logf("%d pairs: %d agree, %d mismatch, %d unchecked", total, counts[OK], counts[Mismatch], counts[Unchecked])
	if total == 0 || float64(counts[OK]) < leastAgreement*float64(total) {
		t.Errorf("%d of %d pairs agree; want at least %.0f%%", counts[OK], total, 100*leastAgreement)
	}
}

// comparePair returns OK if every function of a pair does.
func comparePair(t *testing.T, stem string) Status {
	machines := parseMIR(t, readFile(t, stem+".mir"))
	for _, f := range parseDAG(t, readFile(t, stem+".dag")) {
		at := slices.IndexFunc(machines, func(m *mir.Function) bool { return m.Name == strings.Trim(f.Name, `"`) })
		if at < 0 {
			t.Fatalf("the MIR has no function %s", f.Name)
		}
		options := Options{Chip: chipOf(t, f.Target), MayDropOutputs: true}
		if report := Compare(f, Code{Function: machines[at]}, options); report.Status != OK {
			t.Logf("%s: @%s: %v", stem, f.Name, report)
			return report.Status
		}
	}
	return OK
}

func chipOf(t testing.TB, target dag.Target) *chip.Chip {
	t.Helper()
	c, err := chip.New(target)
	if err != nil {
		t.Fatal(err)
	}
	return c
}

func readFile(t testing.TB, path string) string {
	t.Helper()
	text, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return string(text)
}

func parseDAG(t testing.TB, text string) []*dag.Function {
	t.Helper()
	functions, err := dag.Parse("test.dag", []byte(text), rules.Builtin().Ops())
	if err != nil {
		t.Fatal(err)
	}
	return functions
}

func parseMIR(t testing.TB, text string) []*mir.Function {
	t.Helper()
	functions, err := mir.NewReader(rules.Builtin().Compiled.Table, chipOf(t, dag.Target{CPU: "gfx900"})).
		Parse("test.mir", []byte(text))
	if err != nil {
		t.Fatal(err)
	}
	return functions
}
