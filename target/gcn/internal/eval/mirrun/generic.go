package mirrun

import (
	"slices"
	"sync"

	"github.com/gcn-isel/gcn-isel/internal/machine"
	"github.com/gcn-isel/gcn-isel/target/gcn/internal/eval/ops"
	"github.com/gcn-isel/gcn-isel/target/gcn/internal/isa"
)

func ignored(*instruction) func() { return nil }

func plainCopy(in *instruction) func() { return in.copyRegister() }

// genericOpcodes are the instructions that only move registers about, or do nothing.
var genericOpcodes = sync.OnceValue(func() map[string]decoder {
	return map[string]decoder{
		"COPY": plainCopy, "WWM_COPY": plainCopy,
		"WQM": plainCopy, "SOFT_WQM": plainCopy, "STRICT_WWM": plainCopy, "STRICT_WQM": plainCopy,
		"V_ACCVGPR_WRITE_B32": plainCopy, "V_ACCVGPR_READ_B32": plainCopy, "V_ACCVGPR_MOV_B32": plainCopy,
		"V_MOV_B64_PSEUDO": plainCopy, "S_MOV_B64_IMM_PSEUDO": plainCopy,
		"AV_MOV_B32_IMM_PSEUDO": plainCopy, "AV_MOV_B64_IMM_PSEUDO": plainCopy,
		"S_INVERSE_BALLOT_U32": plainCopy, "S_INVERSE_BALLOT_U64": plainCopy,

		"IMPLICIT_DEF":  ignored, // every register starts as garbage
		"PHI":           (*instruction).phi,
		"REG_SEQUENCE":  (*instruction).sequence,
		"INSERT_SUBREG": (*instruction).insertPart,
		"SI_INIT_M0":    func(in *instruction) func() { return in.copying(in.m0, in.use(0)) },
		"V_SWAP_B32":    (*instruction).swap,
		"V_SWAP_B16":    (*instruction).swap,

		"V_MOVRELS_B32": (*instruction).moveRelative, "V_MOVRELD_B32": (*instruction).moveRelative,
		"S_MOVRELS_B32": (*instruction).moveRelative, "S_MOVRELD_B32": (*instruction).moveRelative,
		"S_MOVRELS_B64": (*instruction).moveRelative, "S_MOVRELD_B64": (*instruction).moveRelative,
		"V_MOV_B32_indirect_read":  (*instruction).moveRelative,
		"V_MOV_B32_indirect_write": (*instruction).moveRelative,
		"S_SET_GPR_IDX_ON":         (*instruction).startIndexing,
		"S_SET_GPR_IDX_OFF":        func(in *instruction) func() { return func() { in.indexing = false } },

		"KILL": ignored, "LIFETIME_START": ignored, "LIFETIME_END": ignored, "FAKE_USE": ignored,
		"DBG_VALUE": ignored, "DBG_VALUE_LIST": ignored, "DBG_LABEL": ignored, "CFI_INSTRUCTION": ignored,
		"ADJCALLSTACKUP": ignored, "ADJCALLSTACKDOWN": ignored, "SI_MASKED_UNREACHABLE": ignored,

		// These concern only time and caches.
		"V_NOP": ignored, "S_CLAUSE": ignored, "S_DELAY_ALU": ignored,
		"S_INST_PREFETCH": ignored, "S_CODE_END": ignored,
		"S_WAITCNT_DEPCTR": ignored, "S_WAITCNT_VSCNT": ignored,
		"S_WAITCNT_VMCNT": ignored, "S_WAITCNT_LGKMCNT": ignored,
		"S_WAITCNT_EXPCNT": ignored, "S_WAIT_LOADCNT_DSCNT": ignored, "S_WAIT_STORECNT_DSCNT": ignored,
		"S_WAIT_IDLE": ignored, "BUFFER_GL0_INV": ignored, "BUFFER_GL1_INV": ignored, "BUFFER_INV": ignored,
		"BUFFER_INVL2": ignored, "BUFFER_WBL2": ignored, "GLOBAL_INV": ignored, "GLOBAL_WB": ignored,
		"GLOBAL_WBINV": ignored,
	}
})

func (in *instruction) copying(to, from *Operand) func() {
	m, width := in.Machine, min(to.bits, from.bits)
	isInWords := in.failure == nil && (width == 32 || width == 64) && to.offset|from.offset == 0
	switch {
	case isInWords && to.IsVector() && from.IsVector() && width == 32:
		toRow, fromRow := to.rows[0], from.rows[0]
		return func() { toRow.CopyLanes(fromRow, m.LaneList(m.Exec)) }
	case isInWords && from.constant && !to.constant && !to.IsVector() && !to.perLane && !to.isExec:
		words := to.rows[:width/32].Words()
		return func() { words.High[0], words.Low[0] = uint32(from.value>>32), uint32(from.value) }
	}
	return func() { m.copy(to, from, m.Exec) }
}

func (in *instruction) copyRegister() func() {
	to, from := in.def(0), in.use(0)
	switch {
	case in.failure != nil:
		return nil
	case isRegister(in.defs[0], isa.SCC):
		return func() { in.setSCC(in.mask(from)&in.Exec != 0) }
	case isRegister(in.uses[0], isa.SCC):
		return func() { in.setScalar(to, -ops.Bit(in.readSCC())) }
	}
	return in.copying(to, from)
}

func (in *instruction) phi() func() {
	result := in.def(0)
	if in.failure != nil {
		return nil
	}
	if in.defs[0].Kind != machine.Virtual {
		return in.unknown()
	}
	incoming := in.newRegister(in.defs[0].Reg())
	in.own().phis = append(in.own().phis, edge{incoming, result})
	for i := 0; i < len(in.uses); i += 2 {
		from := &in.blocks[in.target(i+1)]
		from.edges = append(from.edges, edge{in.use(i), incoming})
	}
	return nil
}

func (in *instruction) swap() func() {
	a, b, forA, forB := in.def(0), in.def(1), in.use(0), in.use(1)
	return in.perLane(func(lane int) {
		x, y := forA.read(lane, a.bits), forB.read(lane, b.bits)
		a.write(lane, 32, x)
		b.write(lane, 32, y)
	})
}

// resultPart returns the part of the result that an operand's sub-register index names.
func (in *instruction) resultPart(index int) *Operand {
	return in.part(in.def(0), in.raw(index, machine.SubRegIndex).Part)
}

func (in *instruction) copyingAll(edges []edge) func() {
	m := in.Machine
	return func() { m.copyAll(edges) }
}

func (in *instruction) sequence() func() {
	var edges []edge
	for i := 0; i < len(in.uses); i += 2 {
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

// indexed decodes an access whose result is the element, or the tuple with its new element.
func (in *instruction) indexed(e element) func() { return in.indexedInto(in.def(0), e) }

func (in *instruction) indexedInto(result *Operand, e element) func() {
	return func() {
		if e.value != nil && result != e.vector {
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
		in.refuse(errNoModel)
	}
	return number / spacing
}

func (in *instruction) indirectRegister() func() {
	e := element{vector: in.use(0), index: in.m0, first: in.subRegisterWord(in.last()), width: 32}
	if in.has("B64") {
		e.width = 64
	}
	if in.has("WRITE") {
		e.value = in.use(1)
	}
	if in.has("IDX") {
		e.index = in.use(len(in.uses) - 2)
	}
	return in.indexed(e)
}

// tupleAround returns the register among whose words the first operand's index counts, and the word that
// the operand is.
func (in *instruction) tupleAround() (tuple *Operand, word int64) {
	if in.use(0); in.failure != nil {
		return constant(0), 0
	}
	base := in.uses[0]
	if base.Kind == machine.Virtual {
		return in.resolve(base.Reg().Operand()), int64(base.Offset / machine.UnitsPerWord)
	}
	at := slices.IndexFunc(in.implicit, func(o machine.Operand) bool {
		return o.Kind == machine.Physical && uint(base.Value-o.Value) < uint(o.NumWords())
	})
	if at < 0 {
		in.refuse(errNoModel)
		return constant(0), 0
	}
	return in.resolve(in.implicit[at]), int64(base.Value - in.implicit[at].Value)
}

// The bits of M0 that say which operands S_SET_GPR_IDX_ON indexes.
const (
	indexesSource      = 1 << 12
	indexesDestination = 8 << 12
)

func (in *instruction) startIndexing() func() {
	index, operands := in.use(0), uint64(in.imm(1)&15)<<12
	return func() {
		in.m0.write(0, 32, in.m0.read(0, 32)&^0xf0ff|index.read(0, 8)|operands)
		in.indexing = true
	}
}

func (in *instruction) moveRelative() func() {
	e := element{index: in.m0, width: 32 << ops.Bit(in.has("B64"))}
	e.vector, e.first = in.tupleAround()
	result, mode := in.first, uint64(indexesSource)
	if in.has("MOVRELD") || in.has("write") {
		result, e.value, mode = e.vector, in.use(1), indexesDestination
	}
	if result == nil {
		return in.unknown()
	}
	if !in.has("indirect") {
		return in.indexedInto(result, e)
	}
	e.index = constant(0)
	access := in.indexedInto(result, e)
	return func() {
		if !in.indexing || in.m0.read(0, 32)&0xf000 != mode {
			in.Fail("S_SET_GPR_IDX_ON has not chosen its operand")
		}
		e.index.value = in.m0.read(0, 8)
		access()
	}
}
