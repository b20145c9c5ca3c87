package mirrun

import (
	"errors"
	"fmt"
	"slices"

	"github.com/gcn-isel/gcn-isel/target/gcn/internal/eval/wave"
	"github.com/gcn-isel/gcn-isel/target/gcn/internal/mir"
)

var controlOpcodes = map[string]decoder{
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

	"S_ENDPGM":            transfer(wave.EndEvent),
	"SI_RETURN":           transfer(wave.ReturnEvent),
	"SI_RETURN_TO_EPILOG": transfer(wave.ReturnEvent),
	"SI_CALL":             transfer(wave.CallEvent),
	"SI_CALL_ISEL":        transfer(wave.CallEvent),
	"SI_TCRETURN":         transfer(wave.TailCallEvent),
	"SI_TCRETURN_GFX":     transfer(wave.TailCallEvent),

	"S_SETREG_B32":       (*instruction).setRegister,
	"S_SETREG_IMM32_B32": (*instruction).setRegister,
	"S_DENORM_MODE": func(in *instruction) func() {
		field := uint64(in.imm(0))
		return func() { in.SetDenormals(field) }
	},
}

func both(first, second func()) func() { return func() { first(); second() } }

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
	waiting, source := in.use(0), in.raw(0, mir.Virtual)
	early := waiting
	for _, earlier := range slices.Backward(in.earlier) {
		switch {
		case len(earlier.Defs) == 0 || earlier.Defs[0].Kind != mir.Virtual || earlier.Defs[0].Number != source.Number:
		case earlier.Opcode == "COPY" && len(earlier.Uses) == 1 && earlier.Uses[0].Kind == mir.Virtual:
			source, early = earlier.Uses[0], in.operand(earlier.Uses, 0)
		case earlier.Opcode != "PHI":
			early = constant(0)
		}
	}
	in.block.rejoins = append(in.block.rejoins, early)
	return func() { in.setExec(in.Exec | in.mask(waiting)) }
}

// observe returns one word of an operand, for an event.
func observe(name string, o *Operand, word int) wave.Observed {
	value := wave.Observed{Name: name}
	for lane := range value.Word {
		value.Word[lane] = o.Word(lane, word, false)
	}
	return value
}

// transfer decodes a call or a return, whose event holds the physical registers that it reads.
func transfer(kind string) decoder {
	return func(in *instruction) func() {
		var units []string
		for _, o := range slices.Concat(in.Uses, in.Implicit) {
			if o.Kind == mir.Physical && !o.IsDef {
				in.physical(o.Name)
				units = append(units, wave.Units(o.Name)...)
			}
		}
		var callee *Operand
		if kind == wave.CallEvent || kind == wave.TailCallEvent {
			if callee = in.use(0); in.launched {
				in.fail(errors.New("a launch cannot make calls"))
			}
		}
		return func() {
			var values []wave.Observed
			for _, unit := range units {
				value, _ := in.Physical(unit)
				values = append(values, value)
			}
			for word := 0; callee != nil && word < 2; word++ {
				values = append(values, observe(fmt.Sprint(wave.CalleeName, word), callee, word))
			}
			if in.Record(kind, values); kind == wave.CallEvent {
				in.file.ReturnFromCall(&in.State, 0)
			} else {
				in.jump(len(in.blocks))
			}
		}
	}
}

func (in *instruction) setRegister() func() {
	value, field := in.use(0), uint64(in.imm(1))
	return func() { in.SetRegister(field, in.scalar(value, 32)) }
}

func (in *instruction) effect(effect wave.Effect) func() {
	var operands []*Operand
	for i := range effect.Operands {
		operands = append(operands, in.use(i))
	}
	if effect.ReadsM0 {
		operands = append(operands, in.m0)
	}
	result := in.first
	if effect.Opcode == "S_BARRIER_SIGNAL_ISFIRST_IMM" {
		result = in.scc
	}
	waits := effect.Opcode == "S_BARRIER" || effect.Opcode == "S_BARRIER_WAIT"
	traps := in.has("TRAP")
	return func() {
		var values []wave.Observed
		for i, o := range operands {
			values = append(values, observe(fmt.Sprint("operand ", i), o, 0))
		}
		if in.Record(effect.Opcode, values); result != nil {
			in.setScalar(result, in.EventResult())
		}
		if in.launched && traps {
			in.err = fmt.Errorf("%s:%d: the kernel trapped", in.f.File, in.Line)
		}
		in.paused = in.launched && (waits || traps)
	}
}
