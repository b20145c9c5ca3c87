// Package dialect is what package dag must be told about AMDGPU to read, check and analyze its
// functions: the kinds of register and pointer, the nodes of control flow, and the rules that a
// function must keep on every processor.
package dialect

import (
	"strings"

	"github.com/gcn-isel/gcn-isel/dag"
	"github.com/gcn-isel/gcn-isel/target/gcn/internal/chip"
	"github.com/gcn-isel/gcn-isel/target/gcn/internal/spelling"
)

// Apply gives AMDGPU's conventions to a set in which the target's operations are defined, and returns the set.
func Apply(ops *dag.OpSet) *dag.OpSet {
	ops.SetConventions(dag.Conventions{
		IsScalar:       isScalar,
		IsPerLane:      isPerLane,
		PointerType:    pointerType,
		IsKernel:       isKernel,
		TargetWords:    []string{architecture, "gfx"},
		IsTriple:       isTriple,
		Roles:          roles,
		Renamed:        renamed,
		Homonyms:       map[string]string{"EXP": "AMDGPUISD::EXPORT"},
		ModeKeys:       spelling.ModeKeys,
		MemFlagWords:   spelling.MemFlagWords,
		CustomPointers: []string{"GWSResource"},
		Complete:       addLiveIns,
		Check:          check,
	})
	return ops
}

const architecture = "amdgcn"

func isTriple(word string) bool {
	isProcessor := strings.HasPrefix(word, "gfx") || strings.HasPrefix(word, "generic")
	return word == architecture || strings.Contains(word, "-") && !isProcessor
}

// isScalar knows registers and classes by how their names start: vgpr0, agpr_32, vreg_64, areg_64, av_32, vs_32.
func isScalar(name string) bool {
	return !strings.HasPrefix(name, "a") && (!strings.HasPrefix(name, "v") || strings.HasPrefix(name, "vcc"))
}

// A flat pointer may lead to private memory.
func isPerLane(space dag.AddrSpace) bool { return space == chip.Private || space == chip.Flat }

func pointerType(space dag.AddrSpace) dag.Type {
	if chip.IsShort(space) {
		return dag.I32
	}
	return dag.I64
}

const (
	endProgram     = "AMDGPUISD::ENDPGM"
	returnToEpilog = "AMDGPUISD::RETURN_TO_EPILOG"
)

var roles = map[string]dag.Role{
	endProgram:                           dag.Returns,
	returnToEpilog:                       dag.Returns,
	"AMDGPUISD::RET_GLUE":                dag.Returns,
	"AMDGPUISD::WHOLE_WAVE_RETURN":       dag.Returns,
	"AMDGPUISD::TC_RETURN":               dag.Returns,
	"AMDGPUISD::TC_RETURN_GFX":           dag.Returns,
	"AMDGPUISD::TC_RETURN_GFX_WholeWave": dag.Returns,
	"AMDGPUISD::TC_RETURN_CHAIN":         dag.Returns,
	"AMDGPUISD::TC_RETURN_CHAIN_DVGPR":   dag.Returns,

	"AMDGPUISD::CALL": dag.Calls,

	"AMDGPUISD::TRAP":           dag.Stops,
	"AMDGPUISD::ENDPGM_TRAP":    dag.Stops,
	"AMDGPUISD::SIMULATED_TRAP": dag.Stops,
	"llvm.amdgcn.endpgm":        dag.Stops,

	"AMDGPUISD::IF":   dag.Branches | dag.GivesMask,
	"AMDGPUISD::ELSE": dag.Branches | dag.GivesMask | dag.TakesMask,
	"AMDGPUISD::LOOP": dag.Branches | dag.TakesMask,
	"SI_IF_BREAK":     dag.GivesMask | dag.TakesMask,
	"SI_END_CF":       dag.TakesMask,

	"waterfall.begin":  dag.GivesMask,
	"waterfall.repeat": dag.Branches,
}

var renamed = map[string]string{
	"RET_FLAG":         "RET_GLUE",
	"RET_GFX_FLAG":     "RET_GLUE",
	"LDEXP":            "fldexp",
	"ATOMIC_INC":       "AtomicLoadUIncWrap",
	"ATOMIC_DEC":       "AtomicLoadUDecWrap",
	"ATOMIC_LOAD_FMIN": "AtomicLoadFMin",
	"ATOMIC_LOAD_FMAX": "AtomicLoadFMax",
	"ATOMIC_LOAD_CSUB": "AtomicLoadUSubSat",
}
