package selection_test

import (
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/gcn-isel/gcn-isel/dag"
	"github.com/gcn-isel/gcn-isel/internal/backstage"
	"github.com/gcn-isel/gcn-isel/internal/selection"
	"github.com/gcn-isel/gcn-isel/internal/toytarget"
	"github.com/gcn-isel/gcn-isel/isel"
)

// inputs starts a function in which t1 and t2 are divergent, and t3 and t4 uniform.
const inputs = `
t1: i32,ch = CopyFromReg # D:1 t0, Register:i32 %1
t2: i32,ch = CopyFromReg # D:1 t0, Register:i32 %2
t3: i32,ch = CopyFromReg t0, Register:i32 %3
t4: i32,ch = CopyFromReg t0, Register:i32 %4
`

// toy is a selector for the toy target.
type toy struct {
	*selection.Selector
	worker *selection.Worker
	ops    *dag.OpSet
}

func newToy(t testing.TB, moreRules string, target selection.Target) toy {
	t.Helper()
	rules := toytarget.Rules(t, moreRules)
	selector, err := selection.New(rules.Table, rules.Ops, target)
	if err != nil {
		t.Fatal(err)
	}
	return toy{selector, selector.NewWorker(selection.Watch{}), rules.Ops}
}

func (s toy) parse(t testing.TB, text string) *dag.Function {
	t.Helper()
	functions, err := dag.Parse("test.dag", []byte(text), s.ops)
	if err != nil {
		t.Fatal(err)
	}
	return functions[0]
}

func (s toy) Select(f *dag.Function, code *isel.Function) error {
	var survey selection.Survey
	s.worker.Survey(f, &survey)
	return s.worker.Select(&survey, code)
}

// code selects a function, and checks the invariants of the result.
func (s toy) code(t testing.TB, text string) *isel.Function {
	t.Helper()
	code := new(isel.Function)
	if err := s.Select(s.parse(t, text), code); err != nil {
		t.Fatal(err)
	}
	if err := backstage.MachineOf(code).Check(); err != nil {
		t.Fatalf("%v\n%s", err, code)
	}
	return code
}

// expect compares a function's instructions, less the copies of its arguments and the operands
// that their opcodes always have, with a listing.
func expect(t *testing.T, code *isel.Function, listing string) {
	t.Helper()
	always := strings.NewReplacer(", implicit-def dead $flag", "", ", implicit-def $flag", "", ", implicit $flag", "")
	var got, want []string
	for in := range code.Instructions() {
		line := always.Replace(in.String())
		if !strings.Contains(line, "COPY") {
			line = strings.TrimSuffix(line, ", implicit $lanes")
		}
		if !strings.Contains(line, "= COPY $") {
			got = append(got, line)
		}
	}
	for line := range strings.Lines(strings.TrimSpace(listing)) {
		want = append(want, strings.TrimSpace(line))
	}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("(-want +got):\n%s", diff)
	}
}
