package llvmtest

import (
	"context"
	_ "embed"
	"errors"
	"os"
	"path/filepath"
	"regexp"
	"strings"
)

//go:embed testdata/subtargets.cpp
var subtargetsSource string

// Subtargets returns the features of each of LLVM's processors, and under "features" every feature.
func (llvm *Toolchain) Subtargets(ctx context.Context) (map[string][]string, error) {
	program, err := llvm.Build("subtargets", subtargetsSource)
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
