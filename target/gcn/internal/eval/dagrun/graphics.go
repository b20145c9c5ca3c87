package dagrun

import (
	"sync"

	"github.com/gcn-isel/gcn-isel/internal/intbits"
	"github.com/gcn-isel/gcn-isel/target/gcn/internal/eval/ops"
	"github.com/gcn-isel/gcn-isel/target/gcn/internal/image"
)

// graphicsNodes are traced or opaque, with their operands in the order of the instruction's.
var graphicsNodes = sync.OnceValue(func() map[string]compiler {
	return map[string]compiler{
		"exp": always(8, func(n *node) func() {
			return n.export("EXP", n.isSet(6), n.in[2:6], n.firstWord(0), n.firstWord(7), fixed(0), n.firstWord(1))
		}),
		"exp.compr": always(6, func(n *node) func() {
			return n.export("EXP", n.isSet(4), n.in[2:4], n.firstWord(0), n.firstWord(5), fixed(1), n.firstWord(1))
		}),
		"exp.row": always(8, func(n *node) func() {
			row := n.shared(n.in[7])[0]
			return n.export("EXP_ROW", n.isSet(6), n.in[2:6], n.firstWord(0), fixed(0), fixed(0), n.firstWord(1), row)
		}),
		"EXPORT": always(8, (*node).loweredExport), "EXP_DONE": always(8, (*node).loweredExport),

		"interp.mov":     interpolation("V_INTERP_MOV_F32", 0, 2, 1, 3),
		"interp.p1":      interpolation("V_INTERP_P1_F32", 0, 2, 1, 3),
		"interp.p2":      interpolation("V_INTERP_P2_F32", 0, 1, 3, 2, 4),
		"lds.param.load": interpolation("PARAM_LOAD", 1, 0, 2),
		"interp.inreg.p10": always(3, func(n *node) func() {
			return n.opaque("V_INTERP_P10", wordsOf(n.in...), inOrder)
		}),
		"interp.inreg.p2": always(3, func(n *node) func() {
			return n.opaque("V_INTERP_P2", wordsOf(n.in...), inOrder)
		}),

		"interp.p1.f16":        interpolation("V_INTERP_P1_F16", 0, 2, 1, 3, 4),
		"interp.p2.f16":        interpolation("V_INTERP_P2_F16", 1, 3, 2, 0, 4, 5),
		"interp.inreg.p10.f16": halfStep("V_INTERP_P10_F16", 0, 2),
		"interp.p10.rtz.f16":   halfStep("V_INTERP_P10_RTZ_F16", 0, 2),
		"interp.inreg.p2.f16":  halfStep("V_INTERP_P2_F16", 0),
		"interp.p2.rtz.f16":    halfStep("V_INTERP_P2_RTZ_F16", 0),
		"lds.direct.load":      forLanes("DIRECT_LOAD", 1, sharedOperands),
	}
})

// halfStep compiles an interpolation of three sources. Of those that are parameters it reads one half, which
// its last operand chooses.
func halfStep(kind string, parameters ...int) compiler {
	return always(4, func(n *node) func() {
		probes, at := wordsOf(n.in[:3]...), 16*int(ops.Bit(n.isSet(3)))
		for _, i := range parameters {
			probes[i] = func(lane int) field { return n.in[i].get(lane, at, 16) }
		}
		return n.opaque(kind, probes, inOrder)
	})
}

func (n *node) firstWord(i int) probe { return wordsOf(n.in[i])[0] }

func (n *node) isSet(i int) bool { return n.operand(i).Op.IsConstant() && n.operand(i).Bits() != 0 }

func (n *node) export(kind string, isLast bool, data []*Value, fields ...probe) func() {
	if isLast {
		kind += "_DONE"
	}
	return n.trace(kind, false, append(fields, wordsOf(data...)...)...)
}

func (n *node) loweredExport() func() {
	data := n.in[1:5]
	if isCompressed := n.isSet(6); isCompressed {
		data = data[:2]
	}
	return n.export("EXP", n.name == "EXP_DONE", data, n.firstWord(0), n.firstWord(5), n.firstWord(6), n.firstWord(7))
}

// interpolation compiles a node from the given operands, of which the last goes to M0.
func interpolation(kind string, order ...int) compiler {
	return always(len(order), func(n *node) func() {
		var probes []probe
		for _, i := range order[:len(order)-1] {
			probes = append(probes, n.firstWord(i))
		}
		return n.opaque(kind, append(probes, n.shared(n.in[order[len(order)-1]])...), inOrder)
	})
}

func inOrder(word int) int { return word }

// digest returns a seeded function of what the probes read in a lane.
func (n *node) digest(kind string, probes []probe) probe {
	return func(lane int) field {
		key, undefined := n.Setting(kind), uint64(0)
		for _, p := range probes {
			x := p(lane)
			key, undefined = ops.Mix(key, x.bits&intbits.Low(32)), undefined|x.undefined&intbits.Low(32)
		}
		return field{bits: key}.poisonedIf(undefined != 0)
	}
}

// opaque gives each word of the result a seeded function of what the node reads, and of which part of
// the answer that word holds.
func (n *node) opaque(kind string, probes []probe, part func(word int) int) func() {
	digest := n.digest(kind, probes)
	return n.perLane(func(lane int) {
		key := digest(lane)
		for at := 0; at < n.out.width(); at += 32 {
			n.out.set(lane, at, min(n.out.width(), 32), field{ops.Mix(key.bits, uint64(part(at/32))), key.undefined})
		}
	})
}

// imageFamily traces an instruction that writes an image. Any other is opaque.
func (n *node) imageFamily() (compiler, bool) {
	opcode, ok := image.Parse(n.name)
	return always(1, func(n *node) func() {
		firstField := opcode.LayoutOf(n.f, n.Node).Fields - int(ops.Bit(n.HasChain()))
		var probes []probe
		for _, v := range n.in[:firstField] {
			probes = append(probes, wholeWordsOf(v)...)
		}
		part := inOrder
		for i := firstField; i < len(n.in); i++ {
			if value := uint64(n.operand(i).Bits()); i == firstField && opcode.PicksChannels() {
				part = func(word int) int { return image.Channel(value, word) }
			} else {
				probes = append(probes, fixed(value&intbits.Low(32)))
			}
		}
		if opcode.Writes() {
			return n.trace(opcode.Operation, true, probes...)
		}
		return n.opaque(opcode.Operation, probes, part)
	}), ok
}

// wholeWordsOf is wordsOf for a value that fills whole registers, with anything above it if it is narrow.
func wholeWordsOf(v *Value) []probe {
	if v.width() >= 32 {
		return wordsOf(v)
	}
	return []probe{func(lane int) field {
		x := v.get(lane, 0, v.width())
		return field{x.bits, x.undefined | intbits.Low(32)&^intbits.Low(v.width())}
	}}
}
