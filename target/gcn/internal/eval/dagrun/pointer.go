package dagrun

import (
	"sync"

	"github.com/gcn-isel/gcn-isel/dag"
	"github.com/gcn-isel/gcn-isel/internal/intbits"
	"github.com/gcn-isel/gcn-isel/target/gcn/internal/chip"
	"github.com/gcn-isel/gcn-isel/target/gcn/internal/eval/ops"
	"github.com/gcn-isel/gcn-isel/target/gcn/internal/eval/wave"
	"github.com/gcn-isel/gcn-isel/target/gcn/internal/hooks"
)

// pointerNodes tell the kinds of pointer apart, and turn one into another.
var pointerNodes = sync.OnceValue(func() map[string]compiler {
	return map[string]compiler{
		"addrspacecast": always(1, (*node).castPointer),
		"is.shared":     leadsTo(wave.Local),
		"is.private":    leadsTo(wave.Private),
	}
})

// widenedConstant returns the address that a 32-bit constant pointer stands for.
func (p *Program) widenedConstant(pointer uint64) uint64 {
	return pointer&intbits.Low(32) | uint64(hooks.HighAddressBits(p.f))<<32
}

func leadsTo(space wave.Space) compiler {
	return always(1, func(n *node) func() {
		return n.scalarResult(func(lane int) field {
			x := n.in[0].scalar(lane)
			return field{bits: ops.Bit(wave.Aperture(x.bits) == space)}.poisonedIf(x.undefined>>32 != 0)
		})
	})
}

// apertures has the high word of the flat addresses that lead to each address space that has its own.
var apertures = map[dag.AddrSpace]uint64{chip.Local: wave.SharedAperture, chip.Private: wave.PrivateAperture}

func (n *node) castPointer() func() {
	const shortNull = 1<<32 - 1
	from, to := apertures[dag.AddrSpace(n.Detail()>>8)], apertures[dag.AddrSpace(n.Detail())]
	return n.scalarResult(func(lane int) field {
		x := n.in[0].scalar(lane)
		switch {
		case dag.AddrSpace(n.Detail()>>8) == chip.Constant32:
			x.bits = n.widenedConstant(x.bits)
		case from == to:
		case from != 0 && to != 0 || x.undefined != 0:
			return poison
		case from != 0 && x.bits == shortNull:
			return field{}
		case from != 0:
			x.bits |= from << 32
		case x.bits == 0:
			x.bits = shortNull
		}
		return x
	})
}
