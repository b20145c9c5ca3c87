package llvmtest

import (
	"context"
	_ "embed"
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
