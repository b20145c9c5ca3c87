// Package kerneltest holds what the tests of built kernels share.
package kerneltest

import (
	"errors"
	"strings"
	"testing"

	"github.com/gcn-isel/gcn-isel/dag"
	"github.com/gcn-isel/gcn-isel/internal/llvmtest"
	"github.com/gcn-isel/gcn-isel/isel"
	"github.com/gcn-isel/gcn-isel/target/gcn"
	"github.com/gcn-isel/gcn-isel/target/gcn/internal/chip"
)

// Selector returns the selector for a name such as "gfx900" or "gfx1100-w64".
func Selector(t testing.TB, name string) *gcn.Selector {
	t.Helper()
	config := gcn.Config{CPU: strings.TrimSuffix(name, "-w64")}
	if config.CPU != name {
		config.Features = "+wavefrontsize64"
	}
	s, err := gcn.NewSelector(config)
	if err != nil {
		t.Fatal(err)
	}
	return s
}

// OnEveryTarget runs a subtest for each processor, in each wave size that it has.
func OnEveryTarget(t *testing.T, test func(*testing.T, *gcn.Selector)) {
	for _, cpu := range chip.Samples() {
		names := []string{cpu}
		if Selector(t, cpu).WaveSize() == 32 {
			names = append(names, cpu+"-w64")
		}
		for _, name := range names {
			t.Run(name, func(t *testing.T) { test(t, Selector(t, name)) })
		}
	}
}

// Text returns a function in the text form.
func Text(f *dag.Function) string {
	var text strings.Builder
	_ = dag.Write(&text, f) // a strings.Builder cannot fail
	return text.String()
}

// Select takes the results of a builder's Finish, and returns the selected code. On the way it
// checks that the function is valid, and that its text reads back as one that gives the same code.
func Select(t testing.TB, s *gcn.Selector, f *dag.Function, err error) *isel.Function {
	t.Helper()
	must := func(err error) {
		if t.Helper(); err != nil {
			t.Fatal(err)
		}
	}
	must(err)
	must(f.Check())
	text := Text(f)
	read, err := dag.Parse("built.dag", []byte(text), s.Ops())
	must(err)
	if again := Text(read[0]); again != text {
		t.Fatalf("the function\n%s\nreads back as\n%s", text, again)
	}
	code, err := s.Select(f)
	if err != nil {
		t.Fatalf("%v\n%s", err, text)
	}
	must(code.Source().Check())
	fromText, err := s.Select(read[0])
	must(err)
	if got, want := MIR(t, s, fromText), MIR(t, s, code); got != want {
		t.Fatalf("the function gives\n%s\nbut its text gives\n%s", want, got)
	}
	return code
}

// MIR returns the file that holds the functions.
func MIR(t testing.TB, s *gcn.Selector, functions ...*isel.Function) string {
	t.Helper()
	var text strings.Builder
	if err := s.WriteMIR(&text, functions...); err != nil {
		t.Fatal(err)
	}
	return text.String()
}

// Assembly has llc verify and finish the functions. It skips the test if LLVM is missing.
func Assembly(t testing.TB, s *gcn.Selector, functions ...*isel.Function) string {
	t.Helper()
	assembly, err := llvmtest.Require(t).FinishMIR(t.Context(), MIR(t, s, functions...), "-mcpu="+s.Target().CPU, "-mattr="+s.Target().Features)
	if exit, ok := errors.AsType[*llvmtest.ExitError](err); ok {
		t.Fatalf("%v\n%s", err, exit.Stderr)
	} else if err != nil {
		t.Fatal(err)
	}
	return assembly
}
