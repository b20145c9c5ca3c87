package encode

import (
	"fmt"
	"strings"

	"github.com/gcn-isel/gcn-isel/internal/machine"
	"github.com/gcn-isel/gcn-isel/target/gcn/internal/isa"
)

// encodingSuffix returns what keeps an assembler from choosing another encoding of the operation.
func (p *printer) encodingSuffix() string {
	switch format := p.info.Format; {
	case p.info.Is(isa.DPP):
		return "_dpp"
	case p.info.Is(isa.SDWA):
		return "_sdwa"
	case format.IsShortVector() && strings.HasSuffix(p.info.Name, "_e32") && p.info.Stored > 0:
		return "_e32"
	case format == isa.VOP3 && p.hasShortNumber():
		return "_e64"
	}
	return ""
}

// hasShortNumber reports whether a VOP3 number is one of those that mirror VOPC, VOP2 and VOP1.
func (p *printer) hasShortNumber() bool {
	const vop2End = 0x140
	vop1 := isa.VOP1InVOP3(p.generation)
	return p.info.Code < vop2End || p.info.Code >= vop1 && p.info.Code < vop1+0x80
}

func (p *printer) vcc() string {
	if p.set.Chip.WaveSize == 32 {
		return "vcc_lo"
	}
	return "vcc"
}

func (p *printer) pair(instrs []machine.Instr) {
	x, y, _ := p.halvesOfPair(instrs)
	for i, half := range [...]*machine.Instr{x, y} {
		p.moveTo(half)
		if i > 0 {
			p.text(" :: ")
		}
		p.begin("v_dual" + strings.TrimPrefix(p.mnemonic(p.info), "v"))
		p.untiedOperands()
	}
}

func (p *printer) vectorOperands() {
	if p.info.Has(isa.Imm) {
		p.untiedOperands()
		return
	}
	isShort := p.info.Format.IsShortVector()
	for at := range max(int8(p.info.Results), p.destination()+1) {
		p.item("")
		p.value(at)
	}
	if isShort && p.info.Writes&isa.UsesVCC != 0 {
		p.item(p.vcc())
	}
	p.sources()
	p.slots(isa.Index, isa.Scale0, isa.Scale1)
	if isShort && p.info.Reads&isa.UsesVCC != 0 {
		p.item(p.vcc())
	}
	p.vectorFields()
}

func (p *printer) sources() {
	if p.info.ChoosesFormats() {
		p.factor(isa.Src0, isa.CBSZ)
		p.factor(isa.Src1, isa.BLGP)
		p.slots(isa.Src2)
		return
	}
	// A dense matrix instruction names its accumulator even where that is the result.
	isNamedTwice := p.info.Is(isa.Matrix) && !p.info.Has(isa.Index)
	for i, slot := range sourceSlots {
		if p.info.Has(slot) && (isNamedTwice || !p.isTied(slot)) {
			p.modifiedSource(i)
		}
	}
}

// isMix reports whether a VOP3P instruction has sources of mixed precision, which have an absolute
// value where others have the sign of a high half.
func (p *printer) isMix() bool {
	return p.info.Format == isa.VOP3P && !p.info.HasField(isa.NegLo) && !p.info.Is(isa.Matrix)
}

func (p *printer) modifiedSource(i int) {
	at := p.info.Slot[sourceSlots[i]]
	var before, after string
	if p.info.Format != isa.VOP3P || p.isMix() {
		if p.ofSources(absBit)>>i&1 != 0 {
			before, after = "|", "|"
		}
		switch {
		case p.ofSources(negBit)>>i&1 == 0:
		case p.operands[at].IsImmediate() && before == "":
			before, after = "neg(", ")" // a minus would be read as a part of the number
		default:
			before = "-" + before
		}
	}
	p.item(before)
	p.value(at)
	p.text(after)
}

// factor prints the registers that an MFMA reads for a matrix of a format. Its operand may have more.
func (p *printer) factor(matrix, format isa.Slot) {
	words := [8]int{8, 8, 6, 6, 4}[p.unsigned(format, 3)]
	p.item("")
	p.register(p.operand(matrix).Words(0, words))
}

// list prints the low bits of a field, one for each source, unless they are the usual ones.
func (p *printer) list(name string, bits, usual uint32, count int) {
	if (bits^usual)&(1<<count-1) == 0 {
		return
	}
	p.text(" " + name + ":[")
	for i := range count {
		p.buf = append(p.buf, '0'+byte(bits>>i&1), ',')
	}
	p.buf[len(p.buf)-1] = ']'
}

func (p *printer) countSources() (count int) {
	for i, slot := range sourceSlots {
		if p.info.Has(slot) || p.info.HasField(isa.SourceModifiers(i)) {
			count++
		}
	}
	return count
}

func (p *printer) vectorFields() {
	switch {
	case p.info.Is(isa.DPP):
		p.dppFields()
	case p.info.Format == isa.VOP3:
		p.vop3Fields()
	case p.info.Format == isa.VOP3P:
		p.packedFields()
	case p.info.Format == isa.MAI:
		p.matrixFields()
	}
	p.flag(p.modifier(isa.Clamp) != 0, "clamp")
	p.text([...]string{"", " mul:2", " mul:4", " div:2"}[p.modifier(isa.OMod)])
	if p.info.Is(isa.SDWA) {
		p.sdwaFields()
	}
}

func (p *printer) vop3Fields() {
	p.named("bitop3", isa.TruthTable)
	p.flag(p.either(isa.BoundCtrl, 1) != 0, "bound_ctrl:1")
	p.flag(p.either(isa.FetchIdle, 1) != 0, "fi:1")
	if p.info.Has(isa.PartSelect) {
		p.named("byte_sel", isa.PartSelect)
		return
	}
	// The names of 16-bit registers say the rest. The result's bit follows the last source's.
	bits, sources := p.opSel(), p.countSources()
	switch {
	case p.ofSources(opSelBit)|p.ofSources(opSelHiBit) == 0:
	case p.info.Is(isa.Convergent):
		p.list("op_sel", bits, 0, 2) // the two flags of a permlane
	default:
		p.list("op_sel", bits&7|bits>>3<<sources, 0, sources+1)
	}
}

func (p *printer) packedFields() {
	sources := p.countSources()
	p.named("index_key", isa.IndexKey)
	p.list("op_sel", p.ofSources(opSelBit), 0, sources)
	if p.isMix() {
		p.list("op_sel_hi", p.opSelHi(), 0, sources)
		return
	}
	p.list("op_sel_hi", p.opSelHi(), 7, sources)
	p.list("neg_lo", p.ofSources(negBit), 0, sources)
	p.list("neg_hi", p.ofSources(absBit), 0, sources)
}

func (p *printer) matrixFields() {
	p.list("op_sel", p.ofSources(opSelBit), 0, len(sourceSlots))
	p.list("op_sel_hi", p.ofSources(opSelHiBit), 0, len(sourceSlots))
	p.named("cbsz", isa.CBSZ)
	p.named("abid", isa.ABID)
	if p.isCDNA3 && strings.HasPrefix(p.info.Name, "V_MFMA_F64") {
		p.list("neg", p.unsigned(isa.BLGP, 3), 0, len(sourceSlots))
	} else {
		p.named("blgp", isa.BLGP)
	}
}

var sdwaParts = [8]string{"BYTE_0", "BYTE_1", "BYTE_2", "BYTE_3", "WORD_0", "WORD_1", "DWORD"}

func (p *printer) sdwaFields() {
	if p.info.Has(isa.DstSelect) {
		p.text(" dst_sel:" + sdwaParts[p.unsigned(isa.DstSelect, 3)])
		p.text(" dst_unused:UNUSED_" + [4]string{"PAD", "SEXT", "PRESERVE"}[p.unsigned(isa.DstUnused, 2)])
	}
	p.text(" src0_sel:" + sdwaParts[p.unsigned(isa.PartSelect, 3)])
	p.flag(p.info.Has(isa.PartSelect1), "src1_sel:"+sdwaParts[p.unsigned(isa.PartSelect1, 3)])
}

func (p *printer) dppFields() {
	control := p.unsigned(isa.DPPControl, 24)
	if !p.info.Has(isa.RowMask) {
		const readsIdleLanes = 0xea
		p.text(" dpp8:" + lanes(control, 8, 3))
		p.flag(p.unsigned(isa.FetchIdle, 8) == readsIdleLanes, "fi:1")
		return
	}
	p.buf = fmt.Appendf(p.buf, " %s row_mask:%#x bank_mask:%#x",
		p.dppControl(control), p.unsigned(isa.RowMask, 4), p.unsigned(isa.BankMask, 4))
	p.flag(p.either(isa.BoundCtrl, 1) != 0, "bound_ctrl:1")
	p.flag(p.either(isa.FetchIdle, 1) != 0, "fi:1")
}

// lanes returns a list of the lane numbers that are packed in a word.
func lanes(packed uint32, count, width int) string {
	list := []byte{'['}
	for i := range count {
		list = append(list, '0'+byte(packed>>(i*width)&(1<<width-1)), ',')
	}
	list[len(list)-1] = ']'
	return string(list)
}

func (p *printer) dppControl(control uint32) string {
	switch group, amount := control>>4, control&15; {
	case group < 0x10:
		return "quad_perm:" + lanes(control, 4, 2)
	case group <= 0x12:
		return fmt.Sprintf("row_%s:%d", [...]string{"shl", "shr", "ror"}[group-0x10], amount)
	case group == 0x13:
		return "wave_" + [...]string{"shl", "rol", "shr", "ror"}[amount>>2] + ":1"
	case group == 0x14:
		return [...]string{"row_mirror", "row_half_mirror", "row_bcast:15", "row_bcast:31"}[amount&3]
	case group == 0x15 && p.hasUnifiedFile:
		return fmt.Sprintf("row_newbcast:%d", amount)
	case group == 0x15:
		return fmt.Sprintf("row_share:%d", amount)
	default:
		return fmt.Sprintf("row_xmask:%d", amount)
	}
}
