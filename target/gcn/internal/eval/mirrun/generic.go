package mirrun

import (
	"strings"

	"github.com/gcn-isel/gcn-isel/target/gcn/internal/eval/ops"
	"github.com/gcn-isel/gcn-isel/target/gcn/internal/mir"
)

func ignored(*instruction) func() { return nil }

// genericOpcodes are the instructions that only move registers about, or do nothing.
var genericOpcodes = map[string]decoder{
	"COPY": (*instruction).copyRegister, "WWM_COPY": (*instruction).copyRegister,
	"WQM": (*instruction).copyRegister, "SOFT_WQM": (*instruction).copyRegister,
	"STRICT_WWM": (*instruction).copyRegister, "STRICT_WQM": (*instruction).copyRegister,
	"V_ACCVGPR_WRITE_B32": (*instruction).copyRegister, "V_ACCVGPR_READ_B32": (*instruction).copyRegister,
	"V_ACCVGPR_MOV_B32": (*instruction).copyRegister, "AV_MOV_B32_IMM_PSEUDO": (*instruction).copyRegister,
	"V_MOV_B64_PSEUDO": (*instruction).copyRegister, "S_MOV_B64_IMM_PSEUDO": (*instruction).copyRegister,
	"AV_MOV_B64_IMM_PSEUDO": (*instruction).copyRegister,
	"S_INVERSE_BALLOT_U32":  (*instruction).copyRegister, "S_INVERSE_BALLOT_U64": (*instruction).copyRegister,

	"IMPLICIT_DEF":  ignored, // every register starts as garbage
	"PHI":           (*instruction).phi,
	"REG_SEQUENCE":  (*instruction).sequence,
	"INSERT_SUBREG": (*instruction).insertPart,
	"SI_INIT_M0":    func(in *instruction) func() { return in.copying(in.m0, in.use(0)) },

	"V_MOVRELS_B32": (*instruction).moveRelative, "S_MOVRELS_B32": (*instruction).moveRelative,
	"S_MOVRELS_B64": (*instruction).moveRelative,

	"KILL": ignored, "BUNDLE": ignored, "LIFETIME_START": ignored, "LIFETIME_END": ignored, "DBG_VALUE": ignored,
	"ADJCALLSTACKUP": ignored, "ADJCALLSTACKDOWN": ignored, "SI_MASKED_UNREACHABLE": ignored, "V_NOP": ignored,
}

func (in *instruction) copying(to, from *Operand) func() {
	m := in.Machine
	return func() { m.copy(to, from, m.Exec) }
}

func (in *instruction) copyRegister() func() {
	to, from := in.def(0), in.use(0)
	switch {
	case in.failure != nil:
		return nil
	case in.Defs[0].Name == "scc":
		return func() { in.setSCC(in.mask(from)&in.Exec != 0) }
	case in.Uses[0].Name == "scc":
		return func() { in.setScalar(to, -ops.Bit(in.readSCC())) }
	}
	return in.copying(to, from)
}

func (in *instruction) phi() func() {
	result := in.def(0)
	if in.failure != nil {
		return nil
	}
	incoming, err := in.newRegister(in.f.Classes[mir.VirtualReg(in.Defs[0].Number)])
	if err != nil {
		in.fail(err)
		return nil
	}
	in.block.phis = append(in.block.phis, edge{incoming, result})
	for i := 0; i < len(in.Uses); i += 2 {
		from := &in.blocks[in.target(i+1)]
		from.edges = append(from.edges, edge{in.use(i), incoming})
	}
	return nil
}

// resultPart returns the part of the result that an operand's sub-register index names.
func (in *instruction) resultPart(index int) *Operand {
	part, err := in.def(0).part(in.raw(index, mir.SubRegIndex).Sub)
	if err != nil {
		in.fail(err)
	}
	return part
}

func (in *instruction) copyingAll(edges []edge) func() {
	m := in.Machine
	return func() {
		for _, e := range edges {
			m.copy(e.to, e.from, m.Exec)
		}
	}
}

func (in *instruction) sequence() func() {
	var edges []edge
	for i := 0; i < len(in.Uses); i += 2 {
		edges = append(edges, edge{in.use(i), in.resultPart(i + 1)})
	}
	return in.copyingAll(edges)
}

func (in *instruction) insertPart() func() {
	return in.copyingAll([]edge{{in.use(0), in.def(0)}, {in.use(1), in.resultPart(2)}})
}

// element is an access to a register tuple at an index that is known only at run time.
type element struct {
	vector, index, value *Operand // value is nil for a read
	first                int64    // the word that index 0 names
	width                int
}

func (in *instruction) indexed(e element) func() {
	result := in.def(0)
	return func() {
		if e.value != nil {
			in.copy(result, e.vector, in.Exec)
		}
		for lane := range in.writers(result, in.Exec).Lanes() {
			word := int(int32(e.index.read(lane, 32)) + int32(e.first))
			switch inRange := word >= 0 && word < len(e.vector.rows); {
			case inRange && e.value != nil:
				result.setField(lane, 32*word, e.width, e.value.read(lane, e.width))
			case inRange:
				result.write(lane, e.width, e.vector.field(lane, 32*word, e.width))
			}
		}
	}
}

func (in *instruction) indirectPseudo() func() {
	e := element{vector: in.use(0), index: in.use(1), first: in.imm(2), width: 32}
	if in.has("DST") {
		e.value = in.use(3)
	}
	return in.indexed(e)
}

// subRegisterWord returns the word that one of LLVM's sub-register numbers names. The numbers
// follow the names' alphabetical order, in which the 32-bit ones up to sub7 are evenly spaced.
func (in *instruction) subRegisterWord(i int) int64 {
	const sub0, spacing = 3, 8
	number := in.imm(i) - sub0
	if number%spacing != 0 || number/spacing > 1 {
		in.fail(errNoModel)
	}
	return number / spacing
}

func (in *instruction) indirectRegister() func() {
	e := element{vector: in.use(0), index: in.m0, first: in.subRegisterWord(len(in.Uses) - 1), width: 32}
	if in.has("B64") {
		e.width = 64
	}
	if in.has("WRITE") {
		e.value = in.use(1)
	}
	if in.has("IDX") {
		e.index = in.use(len(in.Uses) - 2)
	}
	return in.indexed(e)
}

func (in *instruction) moveRelative() func() {
	source := in.raw(0, mir.Virtual)
	first := in.use(0)
	vector, err := in.resolve(mir.Operand{Kind: mir.Virtual, Number: source.Number})
	if err != nil || in.failure != nil {
		return in.unknown()
	}
	e := element{vector: vector, index: in.m0, width: 32 << ops.Bit(strings.HasSuffix(in.name, "64"))}
	for vector.rows[e.first] != first.rows[0] {
		e.first++
	}
	return in.indexed(e)
}
