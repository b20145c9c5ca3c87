package dagrun

import (
	"strings"
	"sync"

	"github.com/gcn-isel/gcn-isel/dag"
	"github.com/gcn-isel/gcn-isel/internal/intbits"
	"github.com/gcn-isel/gcn-isel/target/gcn/internal/eval/ops"
	"github.com/gcn-isel/gcn-isel/target/gcn/internal/eval/wave"
)

// systemNodes concern the wave's own registers and settings, or are too rare for a family.
var systemNodes = sync.OnceValue(func() map[string]compiler {
	return map[string]compiler{
		"pseudoprobe": nothing, "annotation_label": nothing,
		"fake_use": nothing, "convergencectrl_glue": nothing, "CONVERGENCECTRL_GLUE": nothing,
		"convergencectrl_entry": undefined, "convergencectrl_anchor": undefined, "convergencectrl_loop": undefined,
		"IMPLICIT_DEF": undefined,
		"COPY":         firstOperand, "COPY_TO_REGCLASS": firstOperand,
		"S_MOV_B64": firstOperand, "set.inactive.chain.arg": firstOperand,
		"S_OR_B32": {2, func(n *node) (func(), error) { return n.elementwise("OR_B32") }},

		"WHOLE_WAVE_RETURN": transfer(wave.ReturnEvent), "TC_RETURN_GFX_WholeWave": transfer(wave.TailCallEvent),

		"SI_INIT_M0":   always(1, (*node).setM0),
		"stackrestore": always(1, (*node).restoreStack),

		"groupstaticsize": staticLDSSize, "GET_GROUPSTATICSIZE": staticLDSSize,
		"ps.live": pseudo(always(0, func(n *node) func() {
			return n.scalarResult(func(lane int) field { return field{bits: n.Setting(wave.PixelLanes) >> lane} })
		})),
		"wqm.vote":           always(1, (*node).quadVote),
		"ds.bpermute.fi.b32": routed(2, 1, func(n *node) wave.Route { return n.Pull(n.steering(0)) }),

		"mqsad.u32.u8":  always(3, (*node).wideMaskedSums),
		"fptrunc_round": {2, (*node).narrowRounded},
	}
})

var undefined = always(0, func(n *node) func() { return n.out.forget })

var staticLDSSize = always(0, func(n *node) func() {
	return func() { n.out.broadcast(field{bits: n.Setting(wave.LDSSize)}) }
})

func (n *node) quadVote() func() {
	return n.scalarResult(func(lane int) (vote field) {
		for other := range (n.Exec & (15 << (lane &^ 3))).Lanes() {
			x := n.in[0].get(other, 0, 1)
			vote = field{vote.bits | x.bits, vote.undefined | x.undefined}
		}
		return vote
	})
}

// wideMaskedSums slides a word along eight bytes, and keeps a sum for each of four places.
func (n *node) wideMaskedSums() func() {
	sum := ops.Lookup("MSAD_U8", &n.Env)
	return n.perLane(func(lane int) {
		bytes := n.in[0].scalar(lane)
		for i := range 4 {
			window := field{bytes.bits >> (8 * i) & intbits.Low(32), bytes.undefined >> (8 * i) & intbits.Low(32)}
			n.out.set(lane, 32*i, 32, evaluate(sum, fields{window, n.in[1].scalar(lane), n.in[2].get(lane, 32*i, 32)}))
		}
	})
}

func (n *node) narrowRounded() (func(), error) {
	directions := []ops.Rounding{ops.TowardZero, ops.ToNearest, ops.Up, ops.Down}
	mode := n.in[1].constant()
	if mode >= uint64(len(directions)) || n.out.Type != dag.F16 && n.out.Type != dag.F32 {
		return nil, errNoModel
	}
	from, to := ops.Type{Class: ops.Float, Bits: n.in[0].width()}, ops.Type{Class: ops.Float, Bits: n.out.width()}
	return n.apply(ops.Narrow(from, to, directions[mode], &n.Env), false), nil
}

// statusFamily compiles a buffer load whose last word is a status.
func (n *node) statusFamily() (compiler, bool) {
	name, hasStatus := strings.CutSuffix(n.name, "_TFE")
	if !hasStatus || n.out == nil || len(n.out.Bits) < 2 {
		return compiler{}, false
	}
	plain, last := *n, len(n.out.Bits)-1
	plain.name, plain.out = name, n.out.words(0, last)
	load, ok := plain.bufferFamily()
	return compiler{load.operands, func(n *node) (func(), error) {
		run, err := load.compile(&plain)
		status := n.out.words(last, 1)
		return func() {
			run()
			status.broadcast(field{bits: n.Setting(wave.FetchStatus)})
		}, err
	}}, ok
}
