package hooks

import (
	"github.com/gcn-isel/gcn-isel/dag"
	"github.com/gcn-isel/gcn-isel/isel"
)

func (h *hooks) addWave() {
	isWaveSized := func(m *isel.Match, v dag.Value) bool {
		bits := m.Func().Type(v).Bits()
		return bits == h.WaveSize || m.Reject("a lane mask of %d bits does not suit %s", int64(bits))
	}
	h.Predicates["waveMask"] = isWaveSized
	h.Predicates["wave_if"] = isWaveSized
	h.Predicates["ballot_setcc"] = isWaveSized
	h.Transforms["BitsIf"] = arithmetic(func(flag, bits int64) int64 { return -(flag & 1) & bits })
	h.Predicates["uniformInVGPR"] = func(m *isel.Match, v dag.Value) bool {
		n := m.Func().Def(v)
		if n.Op == dag.ExtractElement {
			return m.Reject("an element of a vector is most often data, and not part of an address")
		}
		return !n.Divergent() && m.Bank(v) == isel.Vector ||
			m.Reject("the value is divergent, or in scalar registers already")
	}
	h.Transforms["BitsIfSecond"] = arithmetic(func(flags, bits int64) int64 { return -(flags >> 1 & 1) & bits })
	h.Transforms["Union"] = arithmetic(func(a, b int64) int64 { return a | b })
	h.Transforms["LaneNumber"] = arithmetic(func(lane, _ int64) int64 { return lane & int64(h.WaveSize-1) })
}
