package dagrun

import (
	"slices"
	"sync"

	"github.com/gcn-isel/gcn-isel/internal/intbits"
	"github.com/gcn-isel/gcn-isel/target/gcn/internal/eval/ops"
	"github.com/gcn-isel/gcn-isel/target/gcn/internal/eval/wave"
)

var nothing = always(0, func(*node) func() { return nil })

var controlNodes = sync.OnceValue(func() map[string]compiler {
	return map[string]compiler{
		"EntryToken": nothing, "TokenFactor": nothing, "DUMMY_CHAIN": nothing, "unreachable": nothing,
		"callseq_start": nothing, "callseq_end": nothing, "lifetime.start": nothing, "lifetime.end": nothing,
		"SI_MASKED_UNREACHABLE": nothing,

		"CopyFromReg":    always(1, (*node).copyFromRegister),
		"CopyToReg":      always(2, (*node).copyToRegister),
		"READ_REGISTER":  always(1, (*node).copyFromRegister),
		"WRITE_REGISTER": always(2, (*node).copyToRegister),
		"br":             always(1, func(n *node) func() { return func() { n.branch(0) } }),
		"brcond":         always(2, (*node).conditionalBranch),

		"IF":   always(2, (*node).when),
		"ELSE": always(2, (*node).otherwise),
		"LOOP": always(2, (*node).loop),

		"SI_IF_BREAK": always(2, (*node).ifBreak),
		"if.break":    always(2, (*node).ifBreak),
		"SI_END_CF":   always(1, (*node).rejoin),
		"end.cf":      always(1, (*node).rejoin),

		"ENDPGM":           always(0, (*node).endProgram),
		"ENDPGM_TRAP":      always(0, (*node).endProgram),
		"endpgm":           always(0, (*node).endProgram),
		"trap":             always(0, (*node).abort),
		"RET_GLUE":         transfer(wave.ReturnEvent),
		"RETURN_TO_EPILOG": transfer(wave.ReturnEvent),
		"CALL":             transfer(wave.CallEvent),
		"TC_RETURN":        transfer(wave.TailCallEvent),
		"TC_RETURN_GFX":    transfer(wave.TailCallEvent),

		"DENORM_MODE":  always(1, func(n *node) func() { return func() { n.SetDenormals(n.in[0].constant()) } }),
		"s.setreg":     always(2, func(n *node) func() { return n.setHardwareRegister(0, 1) }),
		"S_SETREG_B32": always(2, func(n *node) func() { return n.setHardwareRegister(1, 0) }),
	}
})

func (n *node) setHardwareRegister(fieldAt, valueAt int) func() {
	return func() { n.SetRegister(n.in[fieldAt].constant(), n.required(n.in[valueAt])) }
}

// required returns a scalar that must be defined and the same in every active lane.
func (p *Program) required(v *Value) uint64 {
	x := v.uniform(p.focus)
	if x.undefined != 0 {
		p.Misbehaved |= p.focus
	}
	return x.bits
}

// mask returns a control-flow mask.
func (p *Program) mask(v *Value) wave.Mask {
	return wave.Mask(v.scalar(p.focus.First()).bits) & p.CPU.AllLanes()
}

// condition returns the active lanes in which an i1 is true.
func (p *Program) condition(v *Value) (lanes wave.Mask) {
	var open wave.Mask
	bits, undefined := v.Bits[0], v.Undefined[0]
	for lane := range p.Exec.Lanes() {
		lanes, open = lanes|wave.Mask(bits[lane]&1)<<lane, open|wave.Mask(undefined[lane]&1)<<lane
	}
	p.Misbehaved |= open
	return lanes
}

func (n *node) setMask(m wave.Mask) {
	n.out.broadcast(field{bits: uint64(m)})
	n.out.wholeWave = true
}

// narrow turns some lanes off, and skips to the node's block if none is left.
func (n *node) narrow(waiting func() wave.Mask) func() {
	return func() {
		n.flow.leaving = waiting()
		if n.setMask(n.flow.leaving); n.flow.leaving == n.Exec {
			n.branch(len(n.in) - 1)
		}
	}
}

func (n *node) when() func() {
	return n.narrow(func() wave.Mask { return n.Exec &^ n.condition(n.in[0]) })
}

func (n *node) otherwise() func() {
	rejoin := n.rejoin()
	return n.narrow(func() wave.Mask {
		rejoin()
		return n.Exec &^ n.mask(n.in[0])
	})
}

func (n *node) ifBreak() func() {
	return func() { n.setMask(n.condition(n.in[0]) | n.mask(n.in[1])) }
}

func (n *node) loop() func() {
	return func() {
		if n.flow.leaving = n.mask(n.in[0]); n.Exec&^n.flow.leaving != 0 {
			n.branch(1)
		}
	}
}

// rejoin brings waiting lanes back. LLVM does that at the start of the block, wherever the
// node is, if the mask comes from an earlier block.
func (n *node) rejoin() func() {
	if r, ok := n.copiedRegister(n.operand(0)); ok {
		n.block.rejoins = append(n.block.rejoins, n.registers[r].Value)
	}
	return func() { n.Exec |= n.mask(n.in[0]) }
}

func (n *node) effectFamily() (compiler, bool) {
	name := n.f.OpName(n.Op)
	at := slices.IndexFunc(wave.Effects, func(e wave.Effect) bool { return e.Node == name })
	if at < 0 {
		return compiler{}, false
	}
	effect := &wave.Effects[at]
	if effect.Opcode == "S_BARRIER" && n.CPU.Generation >= 12 {
		return always(0, splitBarrier), true
	}
	count := effect.Operands + int(ops.Bit(effect.Is(wave.ReadsM0)))
	return always(count, func(n *node) func() { return n.effect(effect, n.in[:count]) }), true
}

func (n *node) effect(effect *wave.Effect, operands []*Value) func() {
	var first uint64
	if effect.Operands > 0 {
		first = operands[0].constant()
	}
	switch {
	case effect.IsFatal(first):
		return n.trap()
	case effect.Opcode == "S_GETREG" && wave.IsFloatMode(first):
		return func() { n.out.broadcast(field{bits: n.ReadFloatMode(first)}) }
	case !effect.IsTraced(&n.State, first):
		return n.out.forget
	}
	return func() {
		for i, operand := range operands {
			x := operand.uniform(n.focus)
			if i < effect.Operands {
				x.undefined |= ^intbits.Low(effect.Bits)
			}
			n.observeScalar(i, x)
		}
		n.record(effect.Opcode)
		n.out.broadcast(field{bits: n.EventResult()})
	}
}

func (p *Program) observeScalar(operand int, x field) {
	value := p.Observe(wave.OperandName(operand))
	value.Word.Fill(uint32(x.bits))
	value.Undefined.Fill(uint32(x.undefined))
}

// splitBarrier is a barrier from gfx12 on: a signal and a wait, both for the work-group's barrier.
func splitBarrier(n *node) func() {
	const workGroup = 0xffff
	return func() {
		for _, kind := range [...]string{"S_BARRIER_SIGNAL_IMM", "S_BARRIER_WAIT"} {
			n.observeScalar(0, field{workGroup, allBits &^ workGroup})
			n.record(kind)
		}
	}
}

func (n *node) abiFamily() (compiler, bool) {
	for _, value := range wave.ABIValues {
		if value.Intrinsic == n.f.OpName(n.Op) {
			return always(0, func(n *node) func() {
				return n.scalarResult(func(lane int) field { return field{bits: value.Value(n.Dispatch, lane)} })
			}), true
		}
	}
	return compiler{}, false
}
