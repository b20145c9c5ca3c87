package mirrun

import (
	"errors"
	"slices"
	"strings"
	"sync"

	"github.com/gcn-isel/gcn-isel/internal/machine"
	"github.com/gcn-isel/gcn-isel/target/gcn/internal/eval/wave"
	"github.com/gcn-isel/gcn-isel/target/gcn/internal/isa"
)

// instruction is an instruction being decoded. Its accessors note the first failure and return
// something harmless, so that a decoder needs no checks of its own.
type instruction struct {
	*Machine
	*form
	routine *routine
	block   machine.BlockID
	index   uint32
	// The operands are in MIR's order, with the modifiers among the uses.
	defs, uses, implicit []machine.Operand

	first   *Operand // the first result
	failure error
}

// form is what follows from the name of an opcode.
type form struct {
	opcode              string
	words               []string
	name                string // the opcode without the suffixes that only choose an encoding
	operationName       string // of a vector instruction
	isSubWord, setsExec bool
	usesVCC             bool // the encoding has no field for a lane mask
	decoder             decoder
	isTerminator        bool
}

// decoder returns the work that an instruction does in each run, which may be nil.
type decoder func(in *instruction) func()

var encodingSuffixes = []string{
	"e32", "e64", "t16", "fake16", "gfx9", "gfx10", "gfx11", "gfx12", "opsel", "pseudo", "term", "ec", "exact", "agpr",
	"mode", "const", "nosdst", "soft", "VBUFFER",
}

// forms holds the opcodes that have been met, by name.
var forms sync.Map

func formOf(opcode string) *form {
	if known, ok := forms.Load(opcode); ok {
		return known.(*form)
	}
	opcode = strings.Clone(opcode) // it may be part of a whole file
	f := &form{opcode: opcode, words: strings.Split(opcode, "_"), isTerminator: isTerminator(opcode)}
	isSuffix := func(word string) bool { return slices.Contains(encodingSuffixes, word) }
	f.name = strings.Join(slices.DeleteFunc(slices.Clone(f.words), isSuffix), "_")
	f.operationName, f.isSubWord, f.setsExec = f.vectorName(), f.has("sdwa"), f.has("CMPX")
	f.usesVCC = f.has("e32") || f.isSubWord
	if f.decoder = f.findDecoder(); f.decoder == nil {
		f.decoder = (*instruction).unknown
		return f
	}
	forms.Store(opcode, f)
	return f
}

func (f *form) has(word string) bool { return slices.Contains(f.words, word) }

func (f *form) starts(prefix string) bool { return strings.HasPrefix(f.name, prefix) }

// decoders holds the tables that go by an opcode's whole name.
var decoders = []func() map[string]decoder{
	genericOpcodes, controlOpcodes, callOpcodes, laneOpcodes, scalarOpcodes, vectorOpcodes, systemOpcodes,
	tracedOpcodes,
}

func (f *form) findDecoder() decoder {
	for _, table := range decoders {
		if d, ok := table()[f.name]; ok {
			return d
		}
	}
	if d, ok := f.tracedFamily(); ok {
		return d
	}
	stem := strings.TrimSuffix(strings.TrimSuffix(f.name, "_B32"), "_B64")
	if at := slices.IndexFunc(wave.Effects, func(e wave.Effect) bool { return e.Opcode == stem }); at >= 0 {
		return func(in *instruction) func() { return in.effect(&wave.Effects[at]) }
	}
	for _, family := range families {
		if f.starts(family.prefix) {
			return family.decode
		}
	}
	return nil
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
	{"V_BITOP3_", (*instruction).truthTable},
	{"V_", (*instruction).vectorALU},
	{"S_CMPK_", (*instruction).compareWithField},
	{"S_", (*instruction).scalarALU},
}

func (m *Machine) instructionAt(r *routine, block machine.BlockID, index uint32) *instruction {
	instr := &r.Instrs[index]
	in := m.kept.instructions.New()
	in.Machine, in.form, in.routine, in.block, in.index = m, m.kept.formIn(r, instr.Op), r, block, index
	m.unpacked = r.Unpack(m.unpacked[:0], instr)
	all := m.kept.rawOperands.Take(len(m.unpacked))
	defs, explicit := 0, 0
	for i, o := range m.unpacked {
		all[i] = o.Operand
		if o.Role&machine.Implicit == 0 && explicit == i {
			explicit++
			if o.IsResult() && defs == i {
				defs++
			}
		}
	}
	in.defs, in.uses, in.implicit = all[:defs], all[defs:explicit], all[explicit:]
	return in
}

func (in *instruction) decode() func() {
	if in.starts("V_DUAL_") {
		return in.dual()
	}
	if len(in.defs) > 0 {
		in.first = in.def(0)
	}
	run := in.decoder(in)
	if run != nil && in.clobbersSCC() {
		run = both(run, func() { in.setSCC(in.garbage()&1 != 0) })
	}
	if in.Final && in.failure == nil {
		return in.withWaits(run)
	}
	return run
}

// clobbersSCC reports whether the instruction is a pseudo whose expansion leaves anything in SCC.
func (in *instruction) clobbersSCC() bool {
	writesSCC := func(o machine.Operand) bool { return o.IsResult() && isRegister(o, isa.SCC) }
	return slices.ContainsFunc(in.implicit, writesSCC) && (in.starts("SI_") || in.has("PSEUDO"))
}

func isRegister(o machine.Operand, r machine.PhysReg) bool {
	return o.Kind == machine.Physical && o.PhysReg() == r
}

func (in *instruction) refuse(err error) {
	if in.failure == nil {
		in.failure = err
	}
}

func (in *instruction) unknown() func() {
	in.refuse(errNoModel)
	return nil
}

func (in *instruction) operand(list []machine.Operand, i int) *Operand {
	if i < 0 || i >= len(list) {
		in.refuse(errors.New("it has too few operands"))
		return constant(0)
	}
	return in.resolve(list[i])
}

func (in *instruction) def(i int) *Operand { return in.operand(in.defs, i) }
func (in *instruction) use(i int) *Operand { return in.operand(in.uses, i) }

// last returns the index of the last explicit operand.
func (in *instruction) last() int { return len(in.uses) - 1 }

// imm returns an operand that must be a constant.
func (in *instruction) imm(i int) int64 {
	if i >= 0 && i < len(in.uses) && in.uses[i].Kind == machine.Immediate {
		return int64(in.uses[i].Value)
	}
	o := in.use(i)
	if !o.constant {
		in.refuse(errors.New("a register stands where a constant belongs"))
	}
	return int64(o.value)
}

// optional returns a trailing constant, or 0 if the instruction has no such operand.
func (in *instruction) optional(i int) int64 {
	if i >= len(in.uses) {
		return 0
	}
	return in.imm(i)
}

// raw returns an operand that must be of the given kind.
func (in *instruction) raw(i int, kind machine.Kind) machine.Operand {
	if i >= len(in.uses) || in.uses[i].Kind != kind {
		in.refuse(errors.New("an operand is missing or of the wrong kind"))
		return machine.Operand{}
	}
	return in.uses[i]
}

// target returns the index among the program's blocks of the one that an operand names.
func (in *instruction) target(i int) int {
	return in.routine.firstBlock + int(in.raw(i, machine.BlockRef).Block())
}

// own returns the block of the instruction.
func (in *instruction) own() *block { return &in.blocks[in.routine.firstBlock+int(in.block)] }

// perLane runs body for each lane that writes the result.
func (in *instruction) perLane(body func(lane int)) func() {
	m, result := in.Machine, in.def(0)
	return func() {
		for lane := range m.writers(result, m.Exec).Lanes() {
			body(lane)
		}
	}
}

func both(first, second func()) func() {
	return func() {
		first()
		second()
	}
}
