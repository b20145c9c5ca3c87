package hooks

import (
	"github.com/gcn-isel/gcn-isel/dag"
	"github.com/gcn-isel/gcn-isel/isel"
	"github.com/gcn-isel/gcn-isel/target/gcn/internal/chip"
)

// limitAccesses makes the addressing modes of vector memory refuse what one instruction cannot do,
// so that the legalizer splits it. A mode that has no limit on this processor is left alone.
func (h *hooks) limitAccesses() {
	unaligned := h.Has("unaligned-access-mode")
	const widest = 32 // a scratch buffer interleaves the lanes in elements of this size
	h.limit(unaligned, 0, "FlatOffset", "GlobalOffset", "GlobalSAddr", "MUBUFAddr64", "MUBUFOffset",
		"ScratchOffset", "ScratchSAddr", "ScratchSVAddr")
	h.limit(unaligned && h.Generation >= chip.GFX9, widest, "MUBUFScratchOffen", "MUBUFScratchOffset")
	if h.Has("lds-misaligned-bug") && !h.Has("cumode") {
		h.restrict(isAlignedInLDS, "FlatOffset", "DS1Addr1Offset", "DS64Bit4ByteAligned", "DS128Bit8ByteAligned")
	}
}

// limit restricts addressing modes to aligned accesses, and unless widest is 0 to that many bits.
func (h *hooks) limit(unaligned bool, widest uint32, modes ...string) {
	if unaligned && widest == 0 {
		return
	}
	h.restrict(func(m *isel.Match, access *dag.MemOperand) bool {
		switch {
		case widest != 0 && access.Bits > widest:
			return m.Reject("a scratch buffer takes at most %d bits at once", int64(widest))
		case !unaligned && access.Align < min(access.Bits/8, 4):
			return rejectAlignment(m, access)
		}
		return true
	}, modes...)
}

// isAlignedInLDS accepts what gfx101x gets right when a work-group spans two compute units: an
// access of several words that may reach LDS must be aligned to its size.
func isAlignedInLDS(m *isel.Match, access *dag.MemOperand) bool {
	mayReachLDS := access.Space == chip.Local || access.Space == chip.Flat
	return !mayReachLDS || access.Bits <= 32 || access.Align >= access.Bits/8 || rejectAlignment(m, access)
}

func rejectAlignment(m *isel.Match, access *dag.MemOperand) bool {
	return m.Reject("alignment %d is too low for one access of %d bytes", int64(access.Align), int64(access.Bits/8))
}

// restrict makes addressing modes apply only to the accesses that accept allows.
func (h *hooks) restrict(accept func(*isel.Match, *dag.MemOperand) bool, modes ...string) {
	for _, name := range modes {
		mode := h.ComplexPatterns[name]
		h.ComplexPatterns[name] = func(m *isel.Match, v dag.Value, out []isel.Binding) bool {
			access := m.Memory()
			return (access == nil || accept(m, access)) && mode(m, v, out)
		}
	}
}
