// Package llvmtest drives LLVM 22 for the tests and tools that check gcn-isel against it. The
// selector itself never needs LLVM.
package llvmtest

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"testing"
)

// RequireVariable, when set in the environment, makes Require fail where it would skip.
const RequireVariable = "GCN_ISEL_REQUIRE_LLVM"

// IsRequired reports whether [RequireVariable] is set.
func IsRequired() bool { return os.Getenv(RequireVariable) != "" }

// Long reports whether tests are to make their whole sweeps, and not samples.
func Long() bool { return os.Getenv("GCN_ISEL_LONG") == "1" }

const majorVersion = "22"

// ErrMissing is wrapped by every error that reports a part of LLVM as not installed.
var ErrMissing = errors.New("LLVM " + majorVersion + " is missing or incomplete")

// A Toolchain is an installation of LLVM 22. It is safe for concurrent use.
type Toolchain struct {
	// Version is what llc reports of its build, for use in cache keys.
	Version string

	binDir string
	dagcap func() (string, error)
}

// Find locates LLVM 22 through llc-22, or an llc of that version, on PATH.
func Find() (*Toolchain, error) { return findOnce() }

var findOnce = sync.OnceValues(find)

func find() (*Toolchain, error) {
	for _, name := range []string{"llc-" + majorVersion, "llc"} {
		path, err := exec.LookPath(name)
		if err == nil {
			path, err = filepath.EvalSymlinks(path)
		}
		if err != nil {
			continue
		}
		banner, _ := Exec(context.Background(), path, "", "--version") // a broken llc names no version
		_, version, _ := strings.Cut(banner.Stdout, "LLVM version ")
		if version, _, _ = strings.Cut(version, "\n"); strings.HasPrefix(version, majorVersion+".") {
			llvm := &Toolchain{Version: version, binDir: filepath.Dir(path)}
			llvm.dagcap = sync.OnceValues(func() (string, error) { return llvm.build("dagcap") })
			return llvm, nil
		}
	}
	return nil, fmt.Errorf("%w: PATH has no llc-%[2]s, and no llc of version %[2]s", ErrMissing, majorVersion)
}

// Require returns the toolchain, which has llc and any other tools named. Without them it skips the
// test, or fails it if RequireVariable is set.
func Require(t testing.TB, tools ...string) *Toolchain {
	t.Helper()
	llvm, err := Find()
	for _, tool := range tools {
		if err == nil {
			_, err = llvm.Path(tool)
		}
	}
	StopOn(t, err)
	return llvm
}

// RequireDagcap is Require for tests that capture DAGs, which takes clang and LLVM's headers too.
func RequireDagcap(t testing.TB) *Toolchain {
	t.Helper()
	llvm := Require(t, "clang", "opt")
	_, err := llvm.Dagcap()
	StopOn(t, err)
	return llvm
}

// StopOn ends a test on an error. It only skips it if a part of LLVM is missing, as [Require] does.
func StopOn(t testing.TB, err error) {
	t.Helper()
	switch {
	case errors.Is(err, ErrMissing) && !IsRequired():
		t.Skipf("skipped: %v", err)
	case err != nil:
		t.Fatal(err)
	}
}

// Path returns the file of a tool, which is named without a version: "opt", "clang", "ld.lld".
func (llvm *Toolchain) Path(tool string) (string, error) {
	for _, name := range []string{filepath.Join(llvm.binDir, tool), tool + "-" + majorVersion} {
		if path, err := exec.LookPath(name); err == nil {
			return path, nil
		}
	}
	return "", fmt.Errorf("%w: no %s beside llc in %s", ErrMissing, tool, llvm.binDir)
}

// Run runs a tool and returns its standard output. If the tool fails, the error is an *ExitError.
func (llvm *Toolchain) Run(ctx context.Context, tool, stdin string, args ...string) (string, error) {
	path, err := llvm.Path(tool)
	if err != nil {
		return "", err
	}
	output, err := Exec(ctx, path, stdin, args...)
	return output.Stdout, err
}

// FinishMIR has llc verify selected MIR and compile it the rest of the way, by default to assembly.
func (llvm *Toolchain) FinishMIR(ctx context.Context, mir string, flags ...string) (string, error) {
	args := append([]string{"-x", "mir", "-start-after=amdgpu-isel", "-verify-machineinstrs", "-o", "-"}, flags...)
	return llvm.Run(ctx, "llc", mir, args...)
}

// CompileIR compiles IR to assembly with LLVM alone.
func (llvm *Toolchain) CompileIR(ctx context.Context, ir string, target Target) (string, error) {
	return llvm.Run(ctx, "llc", ir, append(target.Flags(), "-o", "-")...)
}

// CompileOpenCL compiles an OpenCL C file to optimised IR, without any device library.
func (llvm *Toolchain) CompileOpenCL(ctx context.Context, path string, target Target) (string, error) {
	args := []string{"-x", "cl", "-cl-std=CL2.0", "-target", Triple, "-mcpu=" + target.CPU}
	args = append(args, "-nogpulib", "-O2", "-S", "-emit-llvm", "-o", "-")
	if target.Wave64 {
		args = append(args, "-mwavefrontsize64")
	}
	return llvm.Run(ctx, "clang", "", append(args, "--", path)...)
}
