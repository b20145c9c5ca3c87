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
	h.limit(unaligned, 0, "FlatOffset", "GlobalOffset", "GlobalSAddr", "MUBUFAddr64", "MUBUFOffset", "ScratchOffset", "ScratchSAddr", "ScratchSVAddr")
	h.limit(unaligned && h.Generation >= chip.GFX9, widest, "MUBUFScratchOffen", "MUBUFScratchOffset")
}

// limit restricts addressing modes to aligned accesses, and unless widest is 0 to that many bits.
func (h *hooks) limit(unaligned bool, widest uint32, modes ...string) {
	if unaligned && widest == 0 {
		return
	}
	for _, name := range modes {
		mode := h.ComplexPatterns[name]
		h.ComplexPatterns[name] = func(m *isel.Match, v dag.Value, out []isel.Binding) bool {
			switch access := m.Memory(); {
			case access == nil:
			case widest != 0 && access.Bits > widest:
				return m.Reject("a scratch buffer takes at most %d bits at once", int64(widest))
			case !unaligned && access.Align < min(access.Bits/8, 4):
				return m.Reject("alignment %d is too low for one access of %d bytes", int64(access.Align), int64(access.Bits/8))
			}
			return mode(m, v, out)
		}
	}
}
