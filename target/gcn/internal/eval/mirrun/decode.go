package mirrun

import (
	"errors"
	"slices"
	"strings"

	"github.com/gcn-isel/gcn-isel/target/gcn/internal/eval/wave"
	"github.com/gcn-isel/gcn-isel/target/gcn/internal/mir"
)

// instruction is an instruction being decoded. Its accessors note the first failure and return
// something harmless, so that a decoder needs no checks of its own.
type instruction struct {
	*Machine
	*mir.Instr
	name     string // the opcode without the suffixes that only choose an encoding
	block    *block
	earlier  []mir.Instr // those before it in its block
	launched bool
	first    *Operand // the first result
	failure  error
}

// decoder returns the work that an instruction does in each run, which may be nil.
type decoder func(in *instruction) func()

var encodingSuffixes = []string{
	"e32", "e64", "t16", "fake16", "gfx9", "gfx11", "gfx12", "opsel", "pseudo", "term", "ec", "exact", "agpr", "mode", "const", "VBUFFER",
}

func (in *instruction) has(suffix string) bool {
	return strings.Contains(in.Opcode+"_", "_"+suffix+"_")
}

func (in *instruction) decode() func() {
	words := slices.DeleteFunc(strings.Split(in.Opcode, "_"), func(w string) bool { return slices.Contains(encodingSuffixes, w) })
	in.name = strings.Join(words, "_")
	if len(in.Defs) > 0 {
		in.first = in.def(0)
	}
	run := in.findDecoder(words)(in)
	if run == nil || !in.clobbersSCC() {
		return run
	}
	return func() { run(); in.scc.write(0, 32, in.garbage()&1) }
}

// clobbersSCC reports whether the instruction is a pseudo whose expansion leaves anything in SCC.
func (in *instruction) clobbersSCC() bool {
	isPseudo := strings.HasPrefix(in.name, "SI_") || strings.Contains(in.name, "_PSEUDO")
	return isPseudo && slices.ContainsFunc(in.Implicit, func(o mir.Operand) bool { return o.IsDef && o.Name == "scc" })
}

func (in *instruction) findDecoder(words []string) decoder {
	for _, table := range []map[string]decoder{genericOpcodes, controlOpcodes, laneOpcodes, scalarOpcodes, vectorOpcodes, systemOpcodes, tracedOpcodes} {
		if d, ok := table[in.name]; ok {
			return d
		}
	}
	if d, ok := in.tracedFamily(); ok {
		return d
	}
	for _, effect := range wave.Effects {
		if effect.Opcode == strings.TrimSuffix(strings.TrimSuffix(in.name, "_B32"), "_B64") {
			return func(in *instruction) func() { return in.effect(effect) }
		}
	}
	for _, family := range families {
		if strings.HasPrefix(in.name, family.prefix) && len(words) > 1 {
			return family.decode
		}
	}
	return (*instruction).unknown
}

// families lists the decoders that go by an opcode's start, most particular first.
var families = []struct {
	prefix string
	decode decoder
}{
	{"S_LOAD_", (*instruction).scalarLoad},
	{"S_BUFFER_LOAD_", (*instruction).scalarLoad},
	{"BUFFER_", (*instruction).buffer},
	{"TBUFFER_", (*instruction).buffer},
	{"FLAT_", (*instruction).flat},
	{"GLOBAL_", (*instruction).flat},
	{"SCRATCH_", (*instruction).flat},
	{"DS_", (*instruction).dataShare},
	{"SI_INDIRECT_", (*instruction).indirectPseudo},
	{"V_INDIRECT_REG_", (*instruction).indirectRegister},
	{"S_INDIRECT_REG_", (*instruction).indirectRegister},
	{"WAVE_REDUCE_", (*instruction).reduce},
	{"V_WMMA_", (*instruction).matrix},
	{"V_SWMMAC_", (*instruction).matrix},
	{"V_MFMA_", (*instruction).matrix},
	{"V_SMFMAC_", (*instruction).matrix},
	{"V_PK_", (*instruction).packed},
	{"V_DOT", (*instruction).dot},
	{"V_", (*instruction).vectorALU},
	{"S_", (*instruction).scalarALU},
}

func (in *instruction) fail(err error) {
	if in.failure == nil {
		in.failure = err
	}
}

func (in *instruction) unknown() func() { in.fail(errNoModel); return nil }

func (in *instruction) operand(list []mir.Operand, i int) *Operand {
	if i < 0 || i >= len(list) {
		in.fail(errors.New("it has too few operands"))
		return constant(0)
	}
	o, err := in.resolve(list[i])
	if err != nil {
		in.fail(err)
		return constant(0)
	}
	return o
}

func (in *instruction) def(i int) *Operand { return in.operand(in.Defs, i) }
func (in *instruction) use(i int) *Operand { return in.operand(in.Uses, i) }

// imm returns an operand that must be a constant.
func (in *instruction) imm(i int) int64 {
	o := in.use(i)
	if !o.constant {
		in.fail(errors.New("a register stands where a constant belongs"))
	}
	return int64(o.value)
}

// optional returns a trailing constant, or 0 if the instruction has no such operand.
func (in *instruction) optional(i int) int64 {
	if i >= len(in.Uses) {
		return 0
	}
	return in.imm(i)
}

// raw returns an operand that must be of a kind that is not a value.
func (in *instruction) raw(i int, kind mir.OperandKind) mir.Operand {
	if i >= len(in.Uses) || in.Uses[i].Kind != kind {
		in.fail(errors.New("an operand is missing or of the wrong kind"))
		return mir.Operand{}
	}
	return in.Uses[i]
}

// target returns the index of the block that an operand names.
func (in *instruction) target(i int) int {
	index, ok := in.blockAt[in.raw(i, mir.BlockRef).Number]
	if !ok {
		in.fail(errors.New("it names a block that does not exist"))
	}
	return index
}

// perLane runs body for each lane that writes the result.
func (in *instruction) perLane(body func(lane int)) func() {
	m, result := in.Machine, in.def(0)
	return func() {
		for lane := range m.writers(result, m.Exec).Lanes() {
			body(lane)
		}
	}
}
