package mirrun

import (
	"sync"

	"github.com/gcn-isel/gcn-isel/internal/machine"
	"github.com/gcn-isel/gcn-isel/internal/table"
	"github.com/gcn-isel/gcn-isel/target/gcn/internal/eval/wave"
	"github.com/gcn-isel/gcn-isel/target/gcn/internal/isa"
)

var controlOpcodes = sync.OnceValue(func() map[string]decoder {
	return map[string]decoder{
		"S_BRANCH":          branchIf(func(*Machine) bool { return true }),
		"SI_BR_UNDEF":       branchIf(func(m *Machine) bool { return m.garbage()&1 != 0 }),
		"S_CBRANCH_SCC0":    branchIf(func(m *Machine) bool { return !m.readSCC() }),
		"S_CBRANCH_SCC1":    branchIf((*Machine).readSCC),
		"S_CBRANCH_VCCZ":    branchIf(func(m *Machine) bool { return m.mask(m.vcc) == 0 }),
		"S_CBRANCH_VCCNZ":   branchIf(func(m *Machine) bool { return m.mask(m.vcc) != 0 }),
		"S_CBRANCH_EXECZ":   branchIf(func(m *Machine) bool { return m.Exec == 0 }),
		"S_CBRANCH_EXECNZ":  branchIf(func(m *Machine) bool { return m.Exec != 0 }),
		"SI_WATERFALL_LOOP": branchIf(func(m *Machine) bool { return m.Exec != 0 }),

		"SI_IF":       (*instruction).narrow,
		"SI_ELSE":     func(in *instruction) func() { return both(in.rejoin(), in.narrow()) },
		"SI_IF_BREAK": (*instruction).ifBreak,
		"SI_LOOP":     (*instruction).loop,
		"SI_END_CF":   (*instruction).rejoin,

		"S_SETPC_B64": (*instruction).farBranch,

		"S_SETREG_B32":       (*instruction).setRegister,
		"S_SETREG_IMM32_B32": (*instruction).setRegister,
		"S_DENORM_MODE": func(in *instruction) func() {
			field := uint64(in.imm(0))
			return func() { in.SetDenormals(field) }
		},
		"S_ROUND_MODE": func(in *instruction) func() {
			field := uint8(in.imm(0) & 15)
			return func() { in.Rounding = field }
		},
	}
})

func branchIf(taken func(m *Machine) bool) decoder {
	return func(in *instruction) func() {
		m, target := in.Machine, in.target(0)
		return func() {
			if taken(m) {
				m.jump(target)
			}
		}
	}
}

// farBranch decodes a jump to an address that is computed from labels, which MIR does not keep.
func (in *instruction) farBranch() func() {
	successors := in.routine.Successors(in.block)
	if len(successors) != 1 {
		return in.unknown()
	}
	return func() { in.jump(in.routine.firstBlock + int(successors[0].To)) }
}

// narrow keeps the lanes of a mask, returns the others, and skips ahead if none is left.
func (in *instruction) narrow() func() {
	waiting, kept, skip := in.def(0), in.use(0), in.target(1)
	return func() {
		lanes := in.Exec & in.mask(kept)
		in.setMask(waiting, in.Exec&^lanes)
		if in.setExec(lanes); lanes == 0 {
			in.jump(skip)
		}
	}
}

func (in *instruction) ifBreak() func() {
	result, condition, broken := in.def(0), in.use(0), in.use(1)
	return func() { in.setMask(result, in.mask(condition)&in.Exec|in.mask(broken)) }
}

func (in *instruction) loop() func() {
	broken, header := in.use(0), in.target(1)
	return func() {
		if in.setExec(in.Exec &^ in.mask(broken)); in.Exec != 0 {
			in.jump(header)
		}
	}
}

// rejoin brings waiting lanes back. LLVM does that at the start of the block, unless the mask is
// computed in the block.
func (in *instruction) rejoin() func() {
	waiting, source, f := in.use(0), in.raw(0, machine.Virtual), in.routine
	early := waiting
	for at := in.index; at > f.Blocks[in.block].Body.Start; at-- {
		earlier := &f.Instrs[at-1]
		operands := f.OperandsOf(earlier)
		switch {
		case len(operands) == 0 || !operands[0].IsResult() || operands[0].Kind != machine.Virtual:
		case operands[0].Reg() != source.Reg():
		case earlier.Op == table.Copy && operands[1].Kind == machine.Virtual:
			source, early = operands[1], in.resolve(operands[1])
		default:
			early = constant(0)
		}
	}
	in.own().rejoins = append(in.own().rejoins, early)
	return func() { in.setExec(in.Exec | in.mask(waiting)) }
}

func (in *instruction) setRegister() func() {
	const flatScratchLow, flatScratchHigh, wholeWord = 20, 21, 31 << 11
	value, field := in.use(0), uint64(uint16(in.imm(1)))
	if id := field - wholeWord; in.Final && in.CPU.Generation == 10 && (id == flatScratchLow || id == flatScratchHigh) {
		return in.copying(in.physical((isa.FlatScratch + machine.PhysReg(id-flatScratchLow)).Words(1)), value)
	}
	return func() { in.SetRegister(field, in.scalar(value, 32)) }
}

func (in *instruction) effect(effect *wave.Effect) func() {
	var operands []*Operand
	var first uint64
	for i := range effect.Operands {
		operands = append(operands, in.use(i))
		first = operands[0].value
	}
	if effect.Is(wave.ReadsM0) {
		operands = append(operands, in.m0)
	}
	switch {
	case effect.IsFatal(first):
		return in.trap
	case effect.Opcode == "S_GETREG" && wave.IsFloatMode(first):
		result := in.def(0)
		return func() { in.setScalar(result, in.ReadFloatMode(first)) }
	case effect.Opcode == "S_GETPC" && in.Final:
		return in.copying(in.def(0), constant(programCounter))
	case !effect.IsTraced(&in.State, first):
		return nil
	}
	result := in.first
	if effect.Opcode == "S_BARRIER_SIGNAL_ISFIRST_IMM" {
		result = in.scc
	}
	return func() {
		if in.Exec == 0 && in.Final && effect.Is(wave.NeedsLanes) {
			in.Fail("it runs with no active lane")
			return
		}
		for i, o := range operands {
			in.observeWord(wave.OperandName(i), o, 0)
		}
		if in.Record(effect.Opcode); result != nil {
			in.setScalar(result, in.EventResult())
		}
		in.paused = in.program.Launched && effect.Is(wave.Waits)
	}
}

// trap ends the wave.
func (m *Machine) trap() {
	if m.program.Launched {
		m.Fail("the kernel trapped")
	}
	m.RecordFor(m.launch, wave.TrapEvent)
	m.jump(finished)
}
