package llvmtest

import (
	"context"
	"errors"
	"regexp"
	"strings"
)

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
