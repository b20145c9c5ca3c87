package dag

import "strings"

// Conventions are the facts about a target that the reader needs to fill in what the text omits.
type Conventions struct {
	// IsScalar reports whether a register class or a physical register holds one value for all lanes.
	IsScalar func(name string) bool
	// IsPerLane reports whether one address in the space may name different memory in each lane.
	IsPerLane func(AddrSpace) bool
	// PointerType returns the integer type of a pointer.
	PointerType func(AddrSpace) Type
	// EndsFunction reports whether control leaves the function at the operation with this name.
	EndsFunction func(name string) bool
	// Renamed maps the names that older versions of LLVM print to LLVM 22's, both without any
	// "XXXISD::" prefix. Sets share the default map: replace it rather than change it.
	Renamed map[string]string
}

var defaultConventions = Conventions{
	IsScalar: func(name string) bool {
		return hasAnyPrefix(name, "s", "exec", "vcc", "m0", "mode", "ttmp", "flat_scr", "fp_reg", "private_rsrc", "ccr_sgpr")
	},
	IsPerLane: func(space AddrSpace) bool { return space == 0 || space == 5 },
	PointerType: func(space AddrSpace) Type {
		switch space {
		case 2, 3, 5, 6:
			return I32
		}
		return I64
	},
	EndsFunction: func(name string) bool {
		_, bare := splitOpName(name)
		return hasAnyPrefix(bare, "RET", "TC_RETURN", "ENDPGM", "WHOLE_WAVE_RETURN")
	},
	Renamed: map[string]string{
		"RET_FLAG":         "RET_GLUE",
		"RET_GFX_FLAG":     "RET_GLUE",
		"LDEXP":            "fldexp",
		"ATOMIC_INC":       "AtomicLoadUIncWrap",
		"ATOMIC_DEC":       "AtomicLoadUDecWrap",
		"ATOMIC_LOAD_FMIN": "AtomicLoadFMin",
		"ATOMIC_LOAD_FMAX": "AtomicLoadFMax",
		"ATOMIC_LOAD_CSUB": "AtomicLoadUSubSat",
	},
}

func hasAnyPrefix(s string, prefixes ...string) bool {
	for _, prefix := range prefixes {
		if strings.HasPrefix(s, prefix) {
			return true
		}
	}
	return false
}
