package lower_test

import (
	"os"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/txtar"

	"github.com/gcn-isel/gcn-isel/dag"
	"github.com/gcn-isel/gcn-isel/internal/llvmtest"
	"github.com/gcn-isel/gcn-isel/isel"
	"github.com/gcn-isel/gcn-isel/target/gcn"
	"github.com/gcn-isel/gcn-isel/target/gcn/internal/lower"
	"github.com/gcn-isel/gcn-isel/target/gcn/rules"
	"github.com/gcn-isel/gcn-isel/target/gcn/verify"
)

func newSelector(t testing.TB, config gcn.Config) *gcn.Selector {
	t.Helper()
	s, err := gcn.NewSelector(config)
	if err != nil {
		t.Fatal(err)
	}
	return s
}

func parse(t testing.TB, s *gcn.Selector, text string) *dag.Function {
	t.Helper()
	functions, err := dag.Parse("f.dag", []byte(text), s.Ops())
	if err != nil {
		t.Fatal(err)
	}
	return functions[0]
}

// Each case's name is the passes that must run, or after "refused:" what the error must say.
func passCases(t *testing.T) []txtar.File {
	text, err := os.ReadFile("testdata/passes.txtar")
	if err != nil {
		t.Fatal(err)
	}
	return txtar.Parse(text).Files
}

func TestPassesRunWhereTheyHaveWork(t *testing.T) {
	for _, cpu := range []string{"gfx900", "gfx1100"} {
		s := newSelector(t, gcn.Config{CPU: cpu})
		for _, c := range passCases(t) {
			t.Run(cpu+"/"+c.Name, func(t *testing.T) {
				f := parse(t, s, strings.ReplaceAll(string(c.Data), "MASK", dag.Int(s.WaveSize()).String()))
				checkPasses(t, s, f, c.Name)
			})
		}
	}
}

func checkPasses(t *testing.T, s *gcn.Selector, f *dag.Function, want string) {
	var ran []string
	lower.Observe(t, func(pass string, result *dag.Function) {
		if ran = append(ran, pass); result.Check() != nil {
			t.Errorf("after %s: %v", pass, result.Check())
		}
	})
	code, err := s.Select(f)
	if cause, isRefused := strings.CutPrefix(want, "refused: "); isRefused {
		if err == nil || !strings.HasPrefix(err.Error(), "f.dag:") || !strings.Contains(err.Error(), cause) {
			t.Errorf("got %v", err)
		}
		return
	}
	if err != nil {
		t.Fatal(err)
	}
	if got := strings.Join(ran, " "); got != strings.TrimPrefix(want, "none") || len(ran) == 0 && code.Source() != f {
		t.Errorf("the passes were %q", got)
	}
	if report := verify.Function(s, f, code, verify.Options{Runs: 20}); report.Status != verify.OK {
		t.Errorf("%v\n%v", report, code)
	}
	var mir strings.Builder
	if err := s.WriteMIR(&mir, code); err != nil {
		t.Fatal(err)
	}
	if _, err := llvmtest.Require(t).FinishMIR(t.Context(), mir.String()); err != nil {
		t.Errorf("llc: %v", err)
	}
}

const twoInputs = `t1: TYPE,ch = CopyFromReg # D:1 t0, Register:TYPE %0
	t2: TYPE,ch = CopyFromReg # D:1 t0, Register:TYPE %1
	`

// In each case the last node has no rule, so the function is legalized.
func TestAddedRulesWinOverLowering(t *testing.T) {
	set, err := rules.Compile(rules.Source{Name: "mine.td", Text: `
		class Marked<dag source> : GCNPat<source, (V_BFI_B32_e64 $a, $b, (i32 77))> { let AddedComplexity = 100; }
		def : Marked<(v4i8 (and v4i8:$a, v4i8:$b))>;
		def : Marked<(v4i8 (add (mul v4i8:$a, v4i8:$b), $b))>;
		def : Marked<(f32 (fadd (frem f32:$a, FP_ONE), f32:$b))>;`})
	if err != nil {
		t.Fatal(err)
	}
	s := newSelector(t, gcn.Config{CPU: "gfx1100", Rules: set})
	for _, c := range []struct{ typ, nodes string }{
		{"v4i8", "t3: v4i8 = and # D:1 t1, t2\nt4: v4i8 = add # D:1 t3, t2"},
		{"v4i8", "t3: v4i8 = mul # D:1 t1, t2\nt4: v4i8 = add # D:1 t3, t2\nt5: v4i8 = sub # D:1 t4, t2"},
		{"f32", "t3: f32 = frem # D:1 t1, ConstantFP:f32<1.0>\nt4: f32 = fadd # D:1 t3, t2\nt5: f32 = ftanh # D:1 t4"},
	} {
		code, err := s.Select(parse(t, s, strings.ReplaceAll(twoInputs, "TYPE", c.typ)+c.nodes))
		if err != nil || !strings.Contains(code.String(), ", 77,") {
			t.Errorf("the added rule did not win in\n%s\n%v\n%v", c.nodes, err, code)
		}
	}
}

func TestALegalFunctionAllocatesNothing(t *testing.T) {
	s, code := newSelector(t, gcn.Config{CPU: "gfx1100"}), new(isel.Function)
	f := parse(t, s, strings.ReplaceAll(twoInputs, "TYPE",
		"i64")+`t3: i32,ch = load<(load (s32), addrspace 1)> # D:1 t0, t1
		t4: ch = store<(store (s32), addrspace 1)> # D:1 t3:1, t3, t2`)
	allocations := testing.AllocsPerRun(100, func() {
		if err := s.SelectInto(f, code); err != nil {
			t.Fatal(err)
		}
	})
	if allocations > 0 {
		t.Errorf("%v allocations", allocations)
	}
}

func listing(t *testing.T, code *isel.Function) string {
	var text strings.Builder
	if err := dag.Write(&text, code.Source()); err != nil {
		t.Fatal(err)
	}
	return text.String() + code.String()
}

func TestCodeKeepsItsLoweredSource(t *testing.T) {
	s, sources := newSelector(t, gcn.Config{CPU: "gfx900"}), map[*isel.Function]string{}
	for range 2 {
		for _, c := range passCases(t) {
			if code, err := s.Select(parse(t, s, strings.ReplaceAll(string(c.Data), "MASK", "i64"))); err == nil {
				sources[code] = listing(t, code)
			}
		}
	}
	for code, want := range sources {
		if got := listing(t, code); got != want {
			t.Errorf("later selections changed\n%s\nto\n%s", want, got)
		}
	}
}
