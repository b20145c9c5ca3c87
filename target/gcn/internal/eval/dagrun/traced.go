package dagrun

import (
	"errors"
	"strings"
	"sync"

	"github.com/gcn-isel/gcn-isel/dag"
	"github.com/gcn-isel/gcn-isel/internal/intbits"
	"github.com/gcn-isel/gcn-isel/target/gcn/internal/chip"
	"github.com/gcn-isel/gcn-isel/target/gcn/internal/eval/ops"
	"github.com/gcn-isel/gcn-isel/target/gcn/internal/eval/wave"
	"github.com/gcn-isel/gcn-isel/target/gcn/internal/isa"
)

// probe gives one word of what a traced node reads, in one lane.
type probe func(lane int) field

// wordsOf probes every word of the values.
func wordsOf(values ...*Value) (probes []probe) {
	for _, v := range values {
		for at := 0; at < v.width(); at += 32 {
			probes = append(probes, func(lane int) field { return v.get(lane, at, min(v.width(), 32)) })
		}
	}
	return probes
}

// shared probes values that must be the same in every lane.
func (n *node) shared(values ...*Value) (probes []probe) {
	for _, v := range values {
		for at := 0; at < v.width(); at += 32 {
			part := v.words(at/32, 1)
			probes = append(probes, lowBits(min(v.width(), 32), func(int) field { return part.uniform(n.Exec) }))
		}
	}
	return probes
}

func lowBits(width int, p probe) probe {
	return func(lane int) field {
		x := p(lane)
		return field{x.bits & intbits.Low(width), x.undefined & intbits.Low(width)}
	}
}

func fixed(x uint64) probe { return func(int) field { return field{bits: x} } }

// m0 probes M0, which is then no longer an output of the function.
func (n *node) m0() probe {
	m0 := n.physical(isa.M0.Words(1), dag.I32)
	return func(int) field {
		n.releaseM0()
		return m0.scalar(0)
	}
}

// trace records an event, and gives each of the node's results a seeded value.
func (n *node) trace(kind string, perLane bool, probes ...probe) func() {
	var results []*Value
	for i, t := range n.Types {
		if t.IsValue() {
			results = append(results, n.result(i))
		}
	}
	return func() {
		for i, p := range probes {
			value := n.Observe(wave.OperandName(i))
			for lane := range n.Exec.Lanes() {
				x := p(lane)
				value.Word[lane], value.Undefined[lane] = uint32(x.bits), uint32(x.undefined)
			}
		}
		n.record(kind)
		for i, result := range results {
			if !perLane {
				result.broadcast(field{bits: n.EventResult()})
				continue
			}
			for lane := range n.Exec.Lanes() {
				for at := 0; at < result.width(); at += 32 {
					result.set(lane, at, min(result.width(), 32), field{bits: n.LaneResult(i, at/32, lane)})
				}
			}
		}
	}
}

// forWave and forLanes compile a traced node whose result the lanes share, or do not.
func forWave(kind string, operands int, probes func(n *node) []probe) compiler {
	return always(operands, func(n *node) func() { return n.trace(kind, false, probes(n)...) })
}

func forLanes(kind string, operands int, probes func(n *node) []probe) compiler {
	return always(operands, func(n *node) func() { return n.trace(kind, true, probes(n)...) })
}

// pseudo marks a node whose instruction a back end replaces by others, in which its event cannot be found.
func pseudo(c compiler) compiler {
	return compiler{c.operands, func(n *node) (func(), error) {
		if n.Final {
			return nil, errNoFinalModel
		}
		return c.compile(n)
	}}
}

var errNoFinalModel = errors.New("the node has no model in final code")

func noOperands(*node) []probe       { return nil }
func laneOperands(n *node) []probe   { return wordsOf(n.in...) }
func sharedOperands(n *node) []probe { return n.shared(n.in...) }
func operandsAndM0(n *node) []probe  { return append(wordsOf(n.in...), n.m0()) }

// addressOperands is laneOperands for a node whose first is an address of two words.
func addressOperands(n *node) []probe { return withAddress(wordsOf(n.in...)) }

// prefetchAddress probes two words, of an address that may have only one.
func (n *node) prefetchAddress() []probe { return withAddress(append(n.shared(n.in[0]), fixed(0))[:2]) }

// withAddress takes the first two probes for an address. A carry out of undefined bits of the first could
// change the second.
func withAddress(words []probe) []probe {
	low, high := words[0], words[1]
	words[1] = func(lane int) field {
		word := high(lane)
		if low(lane).undefined != 0 {
			word.undefined = intbits.Low(32)
		}
		return word
	}
	return words
}

func (n *node) prefetchLength(operand int) probe {
	return lowBits(wave.PrefetchLengthBits, n.shared(n.in[operand])[0])
}

func counterOperands(n *node) []probe {
	memory := n.f.MemOperand(n.Node)
	return []probe{lowBits(16, n.shared(n.in[0])[0]), fixed(ops.Bit(memory != nil && memory.Space == chip.Region))}
}

// syncOperands are any data, and then the number of one of 64 resources.
func syncOperands(n *node) []probe {
	last := len(n.in) - 1
	return append(wordsOf(n.in[:last]...), lowBits(6, n.shared(n.in[last])[0]))
}

var tracedNodes = sync.OnceValue(func() map[string]compiler {
	return map[string]compiler{
		"inlineasm": pseudo(compiler{0, (*node).assembly}),

		"ds.append": forWave("DS_APPEND", 1, counterOperands), "ds.consume": forWave("DS_CONSUME", 1, counterOperands),
		"DS_ORDERED_COUNT":  forLanes("DS_ORDERED_COUNT", 2, operandsAndM0),
		"ds.add.gs.reg.rtn": forLanes("DS_ADD_GS_REG_RTN", 2, laneOperands),
		"ds.sub.gs.reg.rtn": forLanes("DS_SUB_GS_REG_RTN", 2, laneOperands),

		"ds.gws.init":             forWave("DS_GWS_INIT", 2, syncOperands),
		"ds.gws.barrier":          forWave("DS_GWS_BARRIER", 2, syncOperands),
		"ds.gws.sema.v":           forWave("DS_GWS_SEMA_V", 1, syncOperands),
		"ds.gws.sema.p":           forWave("DS_GWS_SEMA_P", 1, syncOperands),
		"ds.gws.sema.br":          forWave("DS_GWS_SEMA_BR", 2, syncOperands),
		"ds.gws.sema.release.all": forWave("DS_GWS_SEMA_RELEASE_ALL", 1, syncOperands),

		"ds.bvh.stack.rtn":            forLanes("DS_BVH_STACK_RTN_B32", 4, laneOperands),
		"ds.bvh.stack.push4.pop1.rtn": forLanes("DS_BVH_STACK_RTN_B32", 4, laneOperands),
		"ds.bvh.stack.push8.pop1.rtn": forLanes("DS_BVH_STACK_PUSH8_POP1_RTN_B32", 4, laneOperands),
		"ds.bvh.stack.push8.pop2.rtn": forLanes("DS_BVH_STACK_PUSH8_POP2_RTN_B64", 4, laneOperands),

		"ds.read.tr4.b64":  forLanes("DS_READ_B64_TR_B4", 1, laneOperands),
		"ds.read.tr6.b96":  forLanes("DS_READ_B96_TR_B6", 1, laneOperands),
		"ds.read.tr8.b64":  forLanes("DS_READ_B64_TR_B8", 1, laneOperands),
		"ds.read.tr16.b64": forLanes("DS_READ_B64_TR_B16", 1, laneOperands),

		"global.load.tr.b64":            forLanes("GLOBAL_LOAD_TR_B64", 1, addressOperands),
		"global.load.tr.b128":           forLanes("GLOBAL_LOAD_TR_B128", 1, addressOperands),
		"global.atomic.ordered.add.b64": forLanes("GLOBAL_ATOMIC_ORDERED_ADD_B64", 2, addressOperands),
		"SBUFFER_PREFETCH_DATA": forWave(wave.PrefetchEvent, 3, func(n *node) []probe {
			return append(n.shared(n.in[:2]...), n.prefetchLength(2))
		}),
		"s.prefetch.data": forWave(wave.PrefetchEvent, 2, func(n *node) []probe {
			return append(n.prefetchAddress(), n.prefetchLength(1))
		}),

		"S_BARRIER_INIT_M0":       forWave("S_BARRIER_INIT_M0", 0, operandsAndM0),
		"S_BARRIER_SIGNAL_M0":     forWave("S_BARRIER_SIGNAL_M0", 0, operandsAndM0),
		"S_BARRIER_JOIN_M0":       forWave("S_BARRIER_JOIN_M0", 0, operandsAndM0),
		"S_BARRIER_JOIN_IMM":      forWave("S_BARRIER_JOIN_IMM", 1, laneOperands),
		"S_GET_BARRIER_STATE_M0":  forWave("S_GET_BARRIER_STATE_M0", 0, operandsAndM0),
		"S_GET_BARRIER_STATE_IMM": forWave("S_GET_BARRIER_STATE_IMM", 1, laneOperands),
		"s.barrier.leave":         forWave("S_BARRIER_LEAVE", 0, noOperands),

		"s.wait.event.export.ready": forWave("S_WAIT_EVENT", 0, func(*node) []probe { return []probe{fixed(2)} }),
		"pops.exiting.wave.id":      pseudo(forWave("S_MOV_B32_sideeffects", 0, noOperands)),
		"s.get.waveid.in.workgroup": forWave("S_GET_WAVEID_IN_WORKGROUP", 0, noOperands),
		"get_fpmode":                always(0, (*node).floatMode),
		"ReadCycleCounter":          {0, (*node).cycleCounter},
		"ReadSteadyCounter":         always(0, (*node).steadyCounter),

		// The trace holds which lanes a kill spares; they all go on running.
		"kill":                 pseudo(forWave(wave.KillEvent, 1, laneOperands)),
		"wqm.demote":           pseudo(forWave("SI_DEMOTE_I1", 1, laneOperands)),
		"live.mask":            pseudo(always(0, (*node).liveMask)),
		"init.whole.wave":      pseudo(forLanes("SI_INIT_WHOLE_WAVE", 0, noOperands)),
		"WHOLE_WAVE_SETUP":     pseudo(forLanes("SI_WHOLE_WAVE_FUNC_SETUP", 0, noOperands)),
		"init.exec":            pseudo(forWave("SI_INIT_EXEC", 1, laneOperands)),
		"init.exec.from.input": pseudo(forWave("SI_INIT_EXEC_FROM_INPUT", 2, sharedOperands)),

		"TC_RETURN_CHAIN": pseudo(chainCall(1)), "TC_RETURN_CHAIN_DVGPR": pseudo(chainCall(4)),
	}
})

// liveMask traces which lanes have not been demoted, if anything asks.
func (n *node) liveMask() func() {
	if n.Uses(0) == 0 {
		return nil
	}
	return n.trace("SI_LIVE_MASK", true)
}

// hardwareField names the low bits of a hardware register.
func hardwareField(id, width uint64) probe { return fixed(id | (width-1)<<11) }

// readField traces an s_getreg, of which the node gives only the bits in mask.
func (n *node) readField(name probe, mask uint64) func() {
	read := n.trace("S_GETREG", false, name)
	return func() {
		read()
		n.out.broadcast(field{bits: n.EventResult() & mask})
	}
}

func (n *node) floatMode() func() {
	const mode, controls, exceptions, f16Overflow = 1, 1<<10 - 1, (1<<7 - 1) << 12, 1 << 23
	if n.CPU.Generation < 9 {
		return n.readField(hardwareField(mode, 19), controls|exceptions)
	}
	return n.readField(hardwareField(mode, 24), controls|exceptions|f16Overflow)
}

func (n *node) cycleCounter() (func(), error) {
	const shaderCycles = 29
	switch {
	case n.CPU.Generation < 11:
		return n.trace("S_MEMTIME", false), nil
	case n.CPU.Generation == 11:
		return n.readField(hardwareField(shaderCycles, 20), intbits.Low(32)), nil
	case n.Final:
		return nil, errNoFinalModel
	}
	return n.trace("GET_SHADERCYCLESHILO", false), nil
}

func (n *node) steadyCounter() func() {
	const realTimeMessage = 131
	if n.CPU.Generation < 11 {
		return n.trace("S_MEMREALTIME", false)
	}
	return n.trace("S_SENDMSG_RTN", false, fixed(realTimeMessage))
}

// chainCall compiles a tail call with further operands, of which the first is the callee's EXEC.
func chainCall(further int) compiler {
	const first = 3
	return compiler{first + further, func(n *node) (func(), error) {
		return sequence(
			func() (func(), error) {
				return n.trace(wave.ChainEvent, false, n.shared(n.in[first:first+further]...)...), nil
			},
			func() (func(), error) { return transfer(wave.TailCallEvent).compile(n) })
	}}
}

// transferFamily compiles the loads into LDS, which lowering has already made instructions.
func (n *node) transferFamily() (compiler, bool) {
	return forWave(n.name, 0, operandsAndM0), strings.Contains(n.name, "_LOAD_") && strings.Contains(n.name, "_LDS_")
}
