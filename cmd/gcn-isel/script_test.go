package main

import (
	"cmp"
	"encoding/json"
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/gcn-isel/gcn-isel/internal/llvmtest"
)

func TestMain(m *testing.M) {
	testscript.Main(m, map[string]func(){"gcn-isel": main})
}

// TestScripts runs the command as a user would, from the scripts in testdata/script. Besides what
// package testscript provides, a script has:
//
//	$ROOT                the root of the repository
//	[llvm]               the condition that LLVM 22 is installed
//	[dagcap]             the condition that dagcap can be built; it is then on the PATH
//	[long]               the condition that GCN_ISEL_LONG=1 asks for the whole of each sweep
//	$CACHE               the user's cache directory, which has dagcap
//	status N ARG...      run gcn-isel, which must exit with status N
//	llc FILE FLAG...     have llc verify MIR and finish it; the assembly is the standard output
//	json FILE            check that a file, or stdout, is JSON
func TestScripts(t *testing.T) {
	params := scriptParams(t)
	params.Dir = filepath.Join("testdata", "script")
	testscript.Run(t, params)
}

// TestRegressions runs the scripts in testdata/regression. Each is an input that once gave wrong code,
// a false verdict or a poor error, and its first lines say what is right.
func TestRegressions(t *testing.T) {
	params := scriptParams(t)
	params.Dir = filepath.Join("testdata", "regression")
	testscript.Run(t, params)
}

// scriptTools returns a directory that has LLVM's tools under the names by which scripts run them.
func scriptTools(t *testing.T) (dir string, has map[string]bool) {
	dir, has = t.TempDir(), map[string]bool{"llvm": false, "dagcap": false, "long": llvmtest.Long()}
	link := func(name, path string, err error) bool {
		if !errors.Is(err, llvmtest.ErrMissing) || llvmtest.IsRequired() {
			llvmtest.StopOn(t, cmp.Or(err, os.Symlink(path, filepath.Join(dir, name))))
		}
		return err == nil
	}
	llvm, err := llvmtest.Find()
	if err != nil {
		link("llc-22", "", err)
		return dir, has
	}
	llc, err := llvm.Path("llc")
	has["llvm"] = link("llc-22", llc, err)
	if clang, err := llvm.Path("clang"); link("clang-22", clang, err) {
		dagcap, err := llvm.Dagcap()
		has["dagcap"] = link("dagcap", dagcap, err)
	}
	return dir, has
}

func scriptParams(t *testing.T) testscript.Params {
	root, err := llvmtest.ModuleRoot()
	if err != nil {
		t.Fatal(err)
	}
	tools, has := scriptTools(t)
	cache, _ := os.UserCacheDir() // without one, there is no dagcap either
	return testscript.Params{
		RequireExplicitExec: true,
		Setup: func(env *testscript.Env) error {
			env.Setenv("ROOT", root)
			env.Setenv("CACHE", cache)
			env.Setenv("PATH", env.Getenv("PATH")+string(filepath.ListSeparator)+tools)
			return nil
		},
		Condition: func(name string) (bool, error) {
			holds, known := has[name]
			if !known {
				return false, errors.New("unknown condition")
			}
			return holds, nil
		},
		Cmds: map[string]func(*testscript.TestScript, bool, []string){
			"status": runWithStatus,
			"json":   checkJSON,
			"llc": func(ts *testscript.TestScript, negated bool, args []string) {
				checkUsage(ts, negated, args, "llc FILE FLAG...")
				llvm, err := llvmtest.Find()
				ts.Check(err)
				assembly, err := llvm.FinishMIR(t.Context(), ts.ReadFile(args[0]), args[1:]...)
				ts.Check(err)
				_, err = ts.Stdout().Write([]byte(assembly))
				ts.Check(err)
			},
		},
	}
}

func checkUsage(ts *testscript.TestScript, negated bool, args []string, usage string) {
	if negated || len(args) == 0 {
		ts.Fatalf("usage: %s", usage)
	}
}

func runWithStatus(ts *testscript.TestScript, negated bool, args []string) {
	checkUsage(ts, negated, args, "status N ARG...")
	status, err := 0, ts.Exec("gcn-isel", args[1:]...)
	if exit, ok := errors.AsType[*exec.ExitError](err); ok {
		status, err = exit.ExitCode(), nil
	}
	ts.Check(err)
	if strconv.Itoa(status) != args[0] {
		ts.Fatalf("the exit status is %d, want %s", status, args[0])
	}
}

func checkJSON(ts *testscript.TestScript, negated bool, args []string) {
	checkUsage(ts, negated, args, "json FILE")
	ts.Check(json.Unmarshal([]byte(ts.ReadFile(args[0])), new(json.RawMessage)))
}
