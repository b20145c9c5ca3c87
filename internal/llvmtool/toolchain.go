// Package llvmtool finds and runs the programs of LLVM 22, and builds dagcap against it. Capturing a DAG
// and the tests need them; selecting and compiling never do.
package llvmtool

import (
	"context"
	_ "embed"
	"errors"
	"fmt"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
)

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
			llvm.dagcap = sync.OnceValues(func() (string, error) { return llvm.Build("dagcap", dagcapSource) })
			return llvm, nil
		}
	}
	return nil, fmt.Errorf("%w: PATH has no llc-%[2]s, and no llc of version %[2]s", ErrMissing, majorVersion)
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

//go:embed dagcap/dagcap.cpp
var dagcapSource string

// Dagcap returns the path of the capture tool, which it builds into the user's cache on first use.
// The path changes with the tool's source and LLVM's version.
func (llvm *Toolchain) Dagcap() (string, error) { return llvm.dagcap() }

// Build compiles a C++ program against LLVM into the user's cache, unless it is there, and returns its path.
func (llvm *Toolchain) Build(name, source string) (string, error) {
	ctx := context.Background() // the result is shared, so no one caller may cancel it
	return Cached(name, []string{llvm.Version, source}, func(path string) error {
		compileFlags, err := llvm.Run(ctx, "llvm-config", "", "--cxxflags")
		if err != nil {
			return err
		}
		linkFlags, err := llvm.Run(ctx, "llvm-config", "", "--ldflags", "--libs")
		if err != nil {
			return err
		}
		own := []string{"-O1", "-std=c++20", "-fno-access-control", "-w", "-x", "c++", "-", "-o", path}
		args := slices.Concat(strings.Fields(compileFlags), own, strings.Fields(linkFlags))
		_, err = llvm.Run(ctx, "clang++", source, args...)
		if err != nil && strings.Contains(err.Error(), "file not found") {
			return fmt.Errorf("%w: %s needs LLVM's headers: %w", ErrMissing, name, err)
		}
		return err
	})
}
