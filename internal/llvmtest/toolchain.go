// Package llvmtest drives LLVM 22 for the tests and tools that check gcn-isel against it. The
// selector itself never needs LLVM.
package llvmtest

import (
	"context"
	"errors"
	"os"
	"testing"

	"github.com/gcn-isel/gcn-isel/internal/llvmtool"
)

// IsRequired reports whether tests must fail where they would skip for want of LLVM.
func IsRequired() bool { return os.Getenv("GCN_ISEL_REQUIRE_LLVM") != "" }

// Long reports whether tests are to make their whole sweeps, and not samples.
func Long() bool { return os.Getenv("GCN_ISEL_LONG") == "1" }

// These are those of package llvmtool, which tests need too.
var (
	ErrMissing = llvmtool.ErrMissing
	Exec       = llvmtool.Exec
	Cached     = llvmtool.Cached
)

// ExitError is what [Exec] returns for a program that ran and failed.
type ExitError = llvmtool.ExitError

// A Toolchain is an installation of LLVM 22, with the ways in which tests use it.
type Toolchain struct{ *llvmtool.Toolchain }

// Find locates LLVM 22.
func Find() (*Toolchain, error) {
	found, err := llvmtool.Find()
	if err != nil {
		return nil, err
	}
	return &Toolchain{found}, nil
}

// Require returns the toolchain, which has llc and any other tools named. Without them it skips the
// test, or fails it if [IsRequired].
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
