package gcn_test

import (
	"io"
	"strings"
	"testing"

	"github.com/gcn-isel/gcn-isel/dag"
	"github.com/gcn-isel/gcn-isel/isel"
	"github.com/gcn-isel/gcn-isel/target/gcn"
	"github.com/gcn-isel/gcn-isel/target/gcn/kernel"
	"github.com/gcn-isel/gcn-isel/target/gcn/verify"
)

// wantCause checks that an error has a text, or for an empty text that there is none.
func wantCause(t *testing.T, name string, err error, cause string) {
	t.Helper()
	if (err == nil) != (cause == "") || err != nil && !strings.Contains(err.Error(), cause) {
		t.Errorf("%s: got the error %v, want %q", name, err, cause)
	}
}

// storeAtIndex returns a kernel that writes the word at an index of a buffer.
func storeAtIndex(s *gcn.Selector) *dag.Function {
	b := kernel.New(s, "k", kernel.Options{})
	b.Store(b.Index(b.Pointer("out", kernel.Global), dag.I32, b.Param("index", dag.I32)), b.I32(7))
	return must(b.Finish())
}

func TestLaunchRefusesWhatDoesNotFitTheKernel(t *testing.T) {
	s := must(gcn.NewSelector(gcn.Config{CPU: "gfx1100"}))
	code := must(s.Select(storeAtIndex(s)))
	out, last := verify.Buffer(make([]byte, 16)), verify.Scalar[int32](3)
	for name, c := range map[string]struct {
		args  []verify.Arg
		cause string
	}{
		"the right arguments":   {[]verify.Arg{out, last}, ""},
		"too few":               {[]verify.Arg{out}, "has 2 parameters, but is given 1"},
		"too many":              {[]verify.Arg{out, last, last}, "has 2 parameters, but is given 3"},
		"a wider number":        {[]verify.Arg{out, verify.Scalar[float64](3)}, "argument 2 is"},
		"a buffer for a number": {[]verify.Arg{out, out}, "argument 2 is"},
		"a store past the end":  {[]verify.Arg{out, verify.Scalar[int32](1000)}, "outside"},
	} {
		wantCause(t, name, verify.Launch(s, code, verify.Grid{}, c.args...), c.cause)
	}
	wantCause(t, "nil code", verify.Launch(s, nil, verify.Grid{}, out, last), "there is no code")
}

func TestWriteMIRRefusesCodeThatItWouldMisstate(t *testing.T) {
	s := must(gcn.NewSelector(gcn.Config{CPU: "gfx1100"}))
	older := must(gcn.NewSelector(gcn.Config{CPU: "gfx803"}))
	code := must(s.Select(storeAtIndex(s)))
	wantCause(t, "its own selector", s.WriteMIR(io.Discard, code), "")
	wantCause(t, "another selector", older.WriteMIR(io.Discard, code), "was selected for gfx1100")

	b := kernel.New(s, "k", kernel.Options{})
	x := b.Param("x", dag.F64)
	b.Store(b.Pointer("out", kernel.Global), b.Op(dag.FPow, x, x))
	wantCause(t, "selecting fpow of f64", s.SelectInto(must(b.Finish()), code), "library function")
	wantCause(t, "what a failed selection left", s.WriteMIR(io.Discard, code), "its selection failed")
}

func TestAnObjectNeedsCompiledFunctions(t *testing.T) {
	s := must(gcn.NewSelector(gcn.Config{CPU: "gfx1100"}))
	_, err := s.Compile()
	wantCause(t, "no function", err, "there is no function")
	wantCause(t, "a nil function", new(gcn.Object).Add(nil), "is nil")
}

// A hook under a name that no record has would never be called, and the built-in one would stay.
func TestMisspeltHookIsRefused(t *testing.T) {
	never := func(*isel.Match, dag.Value, []isel.Binding) bool { return false }
	for name, cause := range map[string]string{"MUBUFScratchOffen": "", "MUBUFScrachOffen": "MUBUFScrachOffen"} {
		hooks := isel.Hooks{ComplexPatterns: map[string]isel.ComplexPattern{name: never}}
		_, err := gcn.NewSelector(gcn.Config{CPU: "gfx900", Hooks: hooks})
		wantCause(t, name, err, cause)
	}
}
