package wave

// ReturnOld is the cache policy bit that makes an atomic return what was in memory.
const ReturnOld = 1

// Policies holds, for each cache policy but the default, the lanes that made an access with it.
type Policies [32]Mask

// NotePolicy records an access with the policy that the low bits of an operand give.
func (s *State) NotePolicy(operand uint64, isAtomic bool, lanes Mask) {
	const dlc, unusedBeforeGFX12, scc = 4, 8, 16
	policy := operand % uint64(len(s.Memory.Policies))
	if s.CPU.Generation < 12 {
		policy &^= unusedBeforeGFX12
		if s.CPU.Generation != 9 || !s.CPU.PackedIDs { // only gfx90a and its successors have it
			policy &^= scc
		}
	}
	if s.CPU.Generation < 10 {
		policy &^= dlc
	}
	if isAtomic {
		policy &^= ReturnOld
	}
	if policy != 0 {
		s.Memory.Policies[policy] |= lanes
	}
}
