package llvmtest

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
)

// Dagcap returns the path of the capture tool, which it builds into the user's cache on first use.
// The path changes with the tool's source and LLVM's version.
func (llvm *Toolchain) Dagcap() (string, error) { return llvm.dagcap() }

// Subtargets returns the features of each of LLVM's processors, and under "features" every feature.
func (llvm *Toolchain) Subtargets(ctx context.Context) (map[string][]string, error) {
	program, err := llvm.build("subtargets")
	if err != nil {
		return nil, err
	}
	output, err := Exec(ctx, program, "")
	features := map[string][]string{}
	for line := range strings.Lines(output.Stdout) {
		words := strings.Fields(line)
		features[words[0]] = words[1:]
	}
	return features, err
}

// build compiles testdata/NAME/NAME.cpp against LLVM.
func (llvm *Toolchain) build(name string) (string, error) {
	ctx := context.Background() // the result is shared, so no one caller may cancel it
	root, err := ModuleRoot()
	if err != nil {
		return "", err
	}
	sourcePath := filepath.Join(root, "testdata", name, name+".cpp")
	source, err := os.ReadFile(sourcePath)
	if err != nil {
		return "", err
	}
	return Cached(name, []string{llvm.Version, string(source)}, func(path string) error {
		compileFlags, err := llvm.Run(ctx, "llvm-config", "", "--cxxflags")
		if err != nil {
			return err
		}
		linkFlags, err := llvm.Run(ctx, "llvm-config", "", "--ldflags", "--libs")
		if err != nil {
			return err
		}
		own := []string{"-O1", "-std=c++20", "-fno-access-control", "-w", sourcePath, "-o", path}
		args := slices.Concat(strings.Fields(compileFlags), own, strings.Fields(linkFlags))
		_, err = llvm.Run(ctx, "clang++", "", args...)
		if err != nil && strings.Contains(err.Error(), "file not found") {
			return fmt.Errorf("%w: %s needs LLVM's headers: %w", ErrMissing, name, err)
		}
		return err
	})
}

// A Capture is what LLVM gives its selector for a module, and what it makes of it.
type Capture struct {
	DAG string // in the .dag format
	MIR string // after LLVM's repair passes, ready for FinishMIR
}

// In wave32 LLVM prints an implicit $vcc_lo, but reads only $vcc.
var implicitVCC = regexp.MustCompile(`(implicit(?:-def)? (?:dead |killed |undef )?\$vcc)_lo`)

// Capture runs dagcap on textual IR.
func (llvm *Toolchain) Capture(ctx context.Context, ir string, target Target) (Capture, error) {
	dagcap, err := llvm.Dagcap()
	if err != nil {
		return Capture{}, err
	}
	// dagcap writes the DAG first, and MIR opens with a YAML document marker that no .dag line has.
	const marker = "--- |"
	output, err := Exec(ctx, dagcap, ir, append(target.Flags(), "-o", "-", "-mir", "-")...)
	if err != nil {
		return Capture{}, err
	}
	dag, mir, found := strings.Cut(output.Stdout, "\n"+marker)
	if !found {
		return Capture{}, errors.New("dagcap wrote no MIR")
	}
	return Capture{dag + "\n", marker + implicitVCC.ReplaceAllString(mir, "$1")}, nil
}

// ModuleRoot returns the directory of the go.mod that governs the working directory.
func ModuleRoot() (string, error) {
	dir, err := os.Getwd()
	if err != nil {
		return "", err
	}
	for ; dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
		if _, err := os.Stat(filepath.Join(dir, "go.mod")); err == nil {
			return dir, nil
		}
	}
	return "", errors.New("not inside the gcn-isel source tree: no go.mod above the working directory")
}
