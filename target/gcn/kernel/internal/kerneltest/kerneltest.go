// Package kerneltest holds what the tests of built kernels share.
package kerneltest

import (
	"encoding/binary"
	"errors"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/gcn-isel/gcn-isel/dag"
	"github.com/gcn-isel/gcn-isel/internal/llvmtest"
	"github.com/gcn-isel/gcn-isel/isel"
	"github.com/gcn-isel/gcn-isel/target/gcn"
	"github.com/gcn-isel/gcn-isel/target/gcn/internal/chip"
	"github.com/gcn-isel/gcn-isel/target/gcn/kernel"
	"github.com/gcn-isel/gcn-isel/target/gcn/verify"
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

// OnEveryTarget runs a subtest for a processor of each generation, in each wave size that it has. A
// short run takes four of them.
func OnEveryTarget(t *testing.T, test func(*testing.T, *gcn.Selector)) {
	names := []string{"gfx803", "gfx942", "gfx1100-w64", "gfx1200"}
	if llvmtest.Long() {
		names = nil
		for _, cpu := range chip.Samples() {
			if names = append(names, cpu); Selector(t, cpu).WaveSize() == 32 {
				names = append(names, cpu+"-w64")
			}
		}
	}
	for _, name := range names {
		t.Run(name, func(t *testing.T) { test(t, Selector(t, name)) })
	}
}

// Count returns how many cases a sweep has: few, or many in a long run.
func Count(few, many int) int {
	if llvmtest.Long() {
		return many
	}
	return few
}

// Finish returns a builder's function.
func Finish(t testing.TB, b *kernel.Builder, results ...kernel.Value) *dag.Function {
	t.Helper()
	f, err := b.Finish(results...)
	if err != nil {
		t.Fatal(err)
	}
	return f
}

// CanCompile reports whether the back end serves a selector's processor.
func CanCompile(s *gcn.Selector) bool { return s.HasFeature("gfx9-insts") }

// Compile compiles functions together.
func Compile(t testing.TB, s *gcn.Selector, functions ...*dag.Function) *verify.Program {
	t.Helper()
	program, err := verify.Compile(s, functions...)
	if err != nil {
		t.Fatalf("%v\n%s", err, Text(functions[0]))
	}
	return program
}

// Run launches a kernel whose first argument is a buffer of count values, as selected and as compiled
// code. Both must leave the same values there, which it returns.
func Run[T any](t testing.TB, s *gcn.Selector, f *dag.Function, grid verify.Grid, count int, args ...verify.Arg) []T {
	t.Helper()
	values := make([]T, count)
	selected, compiled := Bytes(values), Bytes(values)
	code := Select(t, s, f, nil)
	if err := verify.Launch(s, code, grid, append([]verify.Arg{verify.Buffer(selected)}, args...)...); err != nil {
		t.Fatalf("selected: %v\n%s", err, Text(f))
	}
	if !CanCompile(s) {
		return Values[T](selected)
	}
	args = append([]verify.Arg{verify.Buffer(compiled)}, args...)
	if err := Compile(t, s, f).Launch(f.Name, grid, args...); err != nil {
		t.Fatalf("compiled: %v\n%s", err, Text(f))
	}
	if diff := cmp.Diff(selected, compiled); diff != "" {
		t.Errorf("@%s (-selected +compiled):\n%s", f.Name, diff)
	}
	return Values[T](selected)
}

// Bytes returns numbers as memory holds them.
func Bytes[T any](values []T) []byte {
	data, _ := binary.Append(nil, binary.LittleEndian, values) // a test's types have a fixed size
	return data
}

// Values is the reverse of [Bytes].
func Values[T any](data []byte) []T {
	values := make([]T, len(data)/binary.Size(new(T)))
	_, _ = binary.Decode(data, binary.LittleEndian, values)
	return values
}

// Items returns a grid of one work-group.
func Items(count int) verify.Grid { return verify.Grid{GroupSize: [3]uint32{uint32(count)}} }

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
		t.Fatalf("(-from the function +from its text):\n%s", cmp.Diff(want, got))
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
	flags := []string{"-mcpu=" + s.Target().CPU, "-mattr=" + s.Target().Features}
	assembly, err := llvmtest.Require(t).FinishMIR(t.Context(), MIR(t, s, functions...), flags...)
	if exit, ok := errors.AsType[*llvmtest.ExitError](err); ok {
		t.Fatalf("%v\n%s", err, exit.Stderr)
	} else if err != nil {
		t.Fatal(err)
	}
	return assembly
}
