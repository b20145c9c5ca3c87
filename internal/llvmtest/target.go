package llvmtest

import (
	"fmt"
	"regexp"
	"strings"
)

// Triple is the target triple of compute code.
const Triple = "amdgcn-amd-amdhsa"

const wave64Suffix = "-w64"

// A Target is a processor and a wave size.
type Target struct {
	CPU string
	// Wave64 asks for 64 lanes on a processor whose default is 32.
	Wave64 bool
}

var processorName = regexp.MustCompile(`^gfx(\d{2,3}[\da-f]|[\d-]+generic)$`)

// ParseTarget reads a name such as "gfx900" or "gfx1100-w64".
func ParseTarget(name string) (Target, error) {
	cpu, wave64 := strings.CutSuffix(name, wave64Suffix)
	if !processorName.MatchString(cpu) {
		return Target{}, fmt.Errorf("%q is not a processor such as gfx900 or gfx1100%s", name, wave64Suffix)
	}
	return Target{cpu, wave64}, nil
}

// String returns the name that ParseTarget reads.
func (t Target) String() string {
	if t.Wave64 {
		return t.CPU + wave64Suffix
	}
	return t.CPU
}

// Flags returns the options that choose the target in llc, opt and dagcap.
func (t Target) Flags() []string {
	if t.Wave64 {
		return []string{"-mcpu=" + t.CPU, "-mattr=+wavefrontsize64"}
	}
	return []string{"-mcpu=" + t.CPU}
}
