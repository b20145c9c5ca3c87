package gcn_test

import (
	"bytes"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"sync"
	"testing"

	"github.com/gcn-isel/gcn-isel/dag"
	"github.com/gcn-isel/gcn-isel/internal/llvmtest"
	"github.com/gcn-isel/gcn-isel/isel"
	"github.com/gcn-isel/gcn-isel/target/gcn"
	"github.com/gcn-isel/gcn-isel/target/gcn/kernel"
	"github.com/gcn-isel/gcn-isel/target/gcn/kernel/examples"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// Run this with -race too. Goroutines share the selector and the functions, and build their own.
func TestSelectorIsConcurrentAndDeterministic(t *testing.T) {
	builds := []func(*gcn.Selector) (*dag.Function, error){examples.Saxpy, examples.Reduce, examples.Histogram,
		examples.Sort}
	mir := func(s *gcn.Selector, f *dag.Function, code *isel.Function) string {
		var text strings.Builder
		if err := s.SelectInto(f, code); err != nil {
			t.Error(err)
		} else if err := s.WriteMIR(&text, code); err != nil {
			t.Error(err)
		}
		return text.String()
	}
	config := gcn.Config{CPU: "gfx1030"}
	shared := must(gcn.NewSelector(config))
	var functions []*dag.Function
	var want []string
	for _, build := range builds {
		fresh := must(gcn.NewSelector(config))
		functions, want = append(functions, must(build(shared))),
			append(want, mir(fresh, must(build(fresh)), new(isel.Function)))
	}
	var group sync.WaitGroup
	for worker := range 8 {
		group.Go(func() {
			var code isel.Function
			for round := range 20 {
				i := (worker + round*(worker+1)) % len(builds)
				for _, f := range []*dag.Function{functions[i], must(builds[i](shared))} {
					if got := mir(shared, f, &code); got != want[i] {
						t.Errorf("@%s gave\n%s\nbut a fresh selector gives\n%s", f.Name, got, want[i])
						return
					}
				}
			}
		})
	}
	group.Wait()
}

func TestWarmSelectorAllocatesNothing(t *testing.T) {
	s := must(gcn.NewSelector(gcn.Config{CPU: "gfx1100"}))
	b := kernel.New(s, "long", kernel.Options{})
	data, x := b.Pointer("data", kernel.Global), b.GlobalID(kernel.X)
	for range 1000 {
		b.If(b.Compare(dag.SetNE, x, b.I32(7)), func() { b.Store(b.Index(data, dag.I32, x), x) })
		x = b.Add(b.Mul(x, x), b.Load(dag.I32, b.Index(data, dag.I32, x)))
	}
	for _, f := range []*dag.Function{must(examples.Saxpy(s)), must(examples.Sort(s)), must(b.Finish())} {
		// The least of several counts, since a sync.Pool may drop what it holds at any time.
		code, least := new(isel.Function), 1e9
		for range 20 {
			least = min(least, testing.AllocsPerRun(1, func() { _ = must(code, s.SelectInto(f, code)) }))
		}
		if least != 0 {
			t.Errorf("selecting the %d nodes of @%s allocates %v times", f.Len(), f.Name, least)
		}
	}
}

// The examples are copied to a module of their own, where they can reach only the public API.
func TestExamplesRunInAnotherModule(t *testing.T) {
	root, dir := must(filepath.Abs("../..")), t.TempDir()
	goMod := must(os.ReadFile(filepath.Join(root, "go.mod")))
	const path = "github.com/gcn-isel/gcn-isel"
	goMod = fmt.Appendf(bytes.Replace(goMod, []byte(path), []byte("example.com/backend"), 1),
		"\nrequire %s v0.0.0\nreplace %[1]s => %q\n", path, root)
	for name, text := range map[string][]byte{
		"go.mod": goMod, "go.sum": must(os.ReadFile(filepath.Join(root, "go.sum"))),
		"go.work":          fmt.Appendf(nil, "%s\nuse .\nuse %q\n", regexp.MustCompile(`(?m)^go .*`).Find(goMod), root),
		"selector_test.go": must(os.ReadFile("example_test.go")),
		"builder_test.go": bytes.Replace(must(os.ReadFile("kernel/example_test.go")), []byte("package kernel_test"),
			[]byte("package gcn_test"), 1),
	} {
		if err := os.WriteFile(filepath.Join(dir, name), text, 0o644); err != nil {
			t.Fatal(err)
		}
	}
	// In a workspace the packages that this test was built from serve again, even under -trimpath.
	workspace := filepath.Join(dir, "go.work")
	if llvmtest.Long() {
		workspace = "off"
	}
	command := exec.CommandContext(t.Context(), "go", "test", "-mod=readonly", "-vet=off", "-v", ".")
	command.Dir, command.Env = dir, append(os.Environ(), "GOPROXY=off", "GOWORK="+workspace)
	out, err := command.CombinedOutput()
	if err != nil || !bytes.Contains(out, []byte("--- PASS: Example_extension")) ||
		!bytes.Contains(out, []byte("--- PASS: Example_fiveKernels")) {
		t.Fatalf("%v\n%s", err, out)
	}
}
