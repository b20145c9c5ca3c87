// Package gcntest runs table-driven pattern tests under go test. They are the files of the
// gcn-isel test command, which docs/workbench.md describes.
//
//	func TestRules(t *testing.T) {
//		gcntest.Run(t, "testdata/*.txtar", gcntest.Options{Verify: true})
//	}
//
// The package defines the flag -update, with which Run rewrites the expectations that differ.
package gcntest

import (
	"flag"
	"path/filepath"
	"strings"
	"testing"

	"github.com/gcn-isel/gcn-isel/internal/hostfile"
	"github.com/gcn-isel/gcn-isel/isel"
	"github.com/gcn-isel/gcn-isel/target/gcn"
	"github.com/gcn-isel/gcn-isel/target/gcn/gcntest/casefile"
	"github.com/gcn-isel/gcn-isel/target/gcn/rules"
	"github.com/gcn-isel/gcn-isel/target/gcn/verify"
)

var update = flag.Bool("update", false, "rewrite the expectations of pattern tests")

// Options say how to run test files. The zero Options compare instructions and no more.
type Options struct {
	// RuleFiles are read before the rules that a test file names. IncludeDirs serve them all.
	RuleFiles, IncludeDirs []string
	// Hooks are the Go functions that the rules name.
	Hooks isel.Hooks
	// Verify also runs each DAG and its code. A case fails if they differ, or cannot be run.
	Verify bool
	// Check, if set, is given all the code that each selector made for a file. If it fails the
	// test, the file is not updated.
	Check func(t *testing.T, selector *gcn.Selector, code []*isel.Function)
}

// Run runs the files that match a pattern of [filepath.Glob], with a subtest for each file and
// each case. It fails if no file matches.
func Run(t *testing.T, pattern string, options Options) {
	t.Helper()
	paths, err := filepath.Glob(pattern)
	if err != nil || len(paths) == 0 {
		t.Fatalf("no test file matches %s", pattern)
	}
	for _, path := range paths {
		name := strings.TrimSuffix(filepath.Base(path), filepath.Ext(path))
		t.Run(name, func(t *testing.T) { runFile(t, path, options) })
	}
}

func runFile(t *testing.T, path string, options Options) {
	file, err := casefile.Read(path)
	if err != nil {
		t.Fatal(err)
	}
	source := rules.Source{
		FS: hostfile.FS{}, Files: options.RuleFiles, IncludeDirs: options.IncludeDirs, Notes: t.Output(),
	}
	runner := casefile.NewRunner(file, casefile.Options{
		Rules: source, Hooks: options.Hooks, Update: *update, Verify: options.Verify,
	})
	var selectors []*gcn.Selector
	code := map[*gcn.Selector][]*isel.Function{}
	for _, c := range file.Cases {
		t.Run(c.Name, func(t *testing.T) {
			result := runner.Run(c)
			if result.Err != nil {
				t.Error(result.Err)
			}
			for _, s := range result.Selections {
				if options.Verify && s.Verdict.Status == verify.Unchecked && !t.Failed() {
					t.Errorf("%s:%d: on %s: %s", path, c.Line, s.Target, s.Verdict)
				}
				if code[s.Selector] == nil {
					selectors = append(selectors, s.Selector)
				}
				code[s.Selector] = append(code[s.Selector], s.Code)
			}
		})
	}
	for _, selector := range selectors {
		if options.Check != nil {
			options.Check(t, selector, code[selector])
		}
	}
	if text, changed := file.Updated(); changed && !t.Failed() {
		if err := hostfile.Write(path, text); err != nil {
			t.Error(err)
		}
	}
}
