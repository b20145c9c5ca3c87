package encode

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/gcn-isel/gcn-isel/internal/machine"
	"github.com/gcn-isel/gcn-isel/target/gcn/internal/chip"
	"github.com/gcn-isel/gcn-isel/target/gcn/internal/isa"
	"github.com/gcn-isel/gcn-isel/target/gcn/internal/isa/op"
)

// scalarOperands prints the operands of a SOP instruction, which mostly come as they are stored.
func (p *printer) scalarOperands() {
	switch {
	case p.info.Format == isa.SOPP:
		p.programOperand()
	case p.info.Format == isa.SOPK && p.info.Writes&isa.UsesMode != 0:
		p.item(hardwareRegister(p.either(isa.Imm, 16)))
		if p.slots(isa.SDst); p.info.Has(isa.Src0) {
			p.word(p.info.Slot[isa.Src0])
		}
	case p.in.Op == op.S_GETREG_B32:
		p.slots(isa.Dst)
		p.item(hardwareRegister(p.either(isa.Imm, 16)))
	case p.info.Format == isa.SOPK:
		p.slots(isa.SDst)
		p.item(fmt.Sprintf("%#x", p.either(isa.Imm, 16)))
	case p.sendsMessage():
		p.slots(isa.Dst)
		p.word(p.info.Slot[isa.Src0])
	case p.info.Is(isa.Call | isa.Return):
		p.slots(isa.Dst, isa.Src0)
	default:
		p.untiedOperands()
		if p.info.Format == isa.SOP1 && p.namesBarrierInM0() {
			p.item("m0")
		}
	}
}

// untiedOperands prints the stored operands in order, less the inputs that repeat a result.
func (p *printer) untiedOperands() {
	for at := range int8(p.info.Stored) {
		switch {
		case at == p.info.Slot[isa.Imm]:
			p.word(at)
		case p.info.Operands[at].TiedTo == isa.Absent:
			p.item("")
			p.value(at)
		}
	}
}

// word prints an immediate that has no inline encodings.
func (p *printer) word(at int8) {
	n, _ := p.u.Int(p.operands[at])
	p.item(fmt.Sprintf("%#x", uint32(n)))
}

func hardwareRegister(field uint32) string {
	return fmt.Sprintf("hwreg(%d, %d, %d)", field&63, field>>6&31, field>>11+1)
}

// programOperand prints the one operand of a SOPP instruction, if it has any.
func (p *printer) programOperand() {
	if !p.info.Has(isa.Imm) || p.operand(isa.Imm).Kind == machine.BlockRef {
		p.slots(isa.Imm)
		return
	}
	switch n := p.either(isa.Imm, 16); {
	case p.in.Op == op.S_ENDPGM && n == 0:
	case p.in.Op == op.S_WAITCNT:
		p.item(p.counts(n))
	case p.in.Op == op.S_DELAY_ALU:
		p.item(delays(n))
	case n < 64:
		p.item(strconv.Itoa(int(n)))
	default:
		p.item(fmt.Sprintf("%#x", n))
	}
}

// counts returns the operand of s_waitcnt by the counters that it waits for, if those say it all.
func (p *printer) counts(n uint32) string {
	masks := [...]uint32{0xc00f, 0x70, 0x3f00}
	switch p.generation {
	case chip.GFX9:
		masks[2] = 0xf00
	case chip.GFX11, chip.GFX12:
		masks = [...]uint32{0xfc00, 0x7, 0x3f0}
	}
	var waits []string
	for i, name := range [...]string{"vmcnt", "expcnt", "lgkmcnt"} {
		if n&masks[i] != masks[i] {
			waits = append(waits, fmt.Sprintf("%s(%d)", name, gather(n, masks[i])))
		}
	}
	if len(waits) == 0 || n&^(masks[0]|masks[1]|masks[2]) != 0 {
		return fmt.Sprintf("%#x", n)
	}
	return strings.Join(waits, " ")
}

// gather returns the bits of n that a mask has, packed together.
func gather(n, mask uint32) (packed uint32) {
	for next := uint32(1); mask != 0; mask, next = mask&(mask-1), next<<1 {
		if n&mask&-mask != 0 {
			packed |= next
		}
	}
	return packed
}

var (
	delayCauses = [...]string{"NO_DEP", "VALU_DEP_1", "VALU_DEP_2", "VALU_DEP_3", "VALU_DEP_4", "TRANS32_DEP_1",
		"TRANS32_DEP_2", "TRANS32_DEP_3", "FMA_ACCUM_CYCLE_1", "SALU_CYCLE_1", "SALU_CYCLE_2", "SALU_CYCLE_3"}
	delaySkips = [...]string{"SAME", "NEXT", "SKIP_1", "SKIP_2", "SKIP_3", "SKIP_4"}
)

// delays returns the operand of s_delay_alu in words, if it has no value that lacks a name.
func delays(n uint32) string {
	first, skip, second := int(n&15), int(n>>4&7), int(n>>7)
	switch {
	case max(first, second) >= len(delayCauses) || skip >= len(delaySkips):
		return fmt.Sprintf("%#x", n)
	case skip == 0 && second == 0:
		return "instid0(" + delayCauses[first] + ")"
	}
	return fmt.Sprintf("instid0(%s) | instskip(%s) | instid1(%s)",
		delayCauses[first], delaySkips[skip], delayCauses[second])
}

func (p *printer) scalarLoadOperands() {
	p.slots(isa.Dst, isa.SBase)
	switch {
	case p.info.Has(isa.Data): // a prefetch
		p.item(fmt.Sprintf("%#x", p.operand(isa.Offset).Value))
		p.slots(isa.SOffset, isa.Data)
	case p.info.Has(isa.SOffset) && p.info.Has(isa.Offset):
		p.slots(isa.SOffset)
		p.text(fmt.Sprintf(" offset:%#x", p.operand(isa.Offset).Value))
	case p.info.Has(isa.Offset):
		p.item(fmt.Sprintf("%#x", p.operand(isa.Offset).Value))
	default:
		p.slots(isa.SOffset)
	}
	p.policyFlags()
}
