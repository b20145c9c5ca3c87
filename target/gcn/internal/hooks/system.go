package hooks

import (
	"math/bits"

	"github.com/gcn-isel/gcn-isel/dag"
	"github.com/gcn-isel/gcn-isel/isel"
)

func (h *hooks) addSystem() {
	registers := []string{"m0", "exec", "exec_lo", "exec_hi", "flat_scratch", "flat_scratch_lo", "flat_scratch_hi"}
	for _, name := range registers {
		h.Predicates["names_"+name] = func(m *isel.Match, v dag.Value) bool {
			f := m.Func()
			n := f.Def(v)
			return n.Op == dag.Metadata && f.Symbols[n.Bits()].Name == name ||
				m.Reject("it names no register that can be read or written at this width")
		}
	}
	log2WaveSize := int64(bits.TrailingZeros(uint(h.WaveSize)))
	h.Transforms["Log2WaveSize"] = arithmetic(func(_, _ int64) int64 { return log2WaveSize })
	// LLVM counts toward zero, to nearest, upward, downward; the hardware starts at the second.
	// Both transforms leave a value that is too large as it is, so that its field refuses it.
	h.Transforms["HardwareRounding"] = arithmetic(func(mode, _ int64) int64 {
		if mode != mode&3 {
			return mode
		}
		return (mode + 3) & 3
	})
	h.Transforms["Signed16"] = arithmetic(func(n, _ int64) int64 {
		if n == int64(uint16(n)) {
			return int64(int16(n))
		}
		return n
	})
	h.Predicates["prefetchLength"] = onConstant(func(n int64) bool { return n >= 0 && n < 32 })
	h.Predicates["gwsResource"] = onConstant(func(n int64) bool { return n >= 0 && n < 64 })
}
