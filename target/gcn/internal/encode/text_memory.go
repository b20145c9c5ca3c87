package encode

import (
	"fmt"

	"github.com/gcn-isel/gcn-isel/target/gcn/internal/chip"
	"github.com/gcn-isel/gcn-isel/target/gcn/internal/isa"
)

func (p *printer) dsOperands() {
	p.slots(isa.Dst, isa.VAddr)
	if p.info.Results == 0 && !p.info.Has(isa.VAddr) && p.info.Has(isa.Data) {
		p.item("")
		p.register(p.operand(isa.Data).Word(0)) // the pair only keeps it in an even register
	} else {
		p.slots(isa.Data, isa.Data1)
	}
	if p.info.Has(isa.Offset1) {
		p.named("offset0", isa.Offset)
		p.named("offset1", isa.Offset1)
	} else if offset := p.either(isa.Offset, 16); offset != 0 {
		p.text(fmt.Sprintf(" offset:%d", offset))
	}
	p.flag(p.usesGDS(), "gds")
}

func (p *printer) flatOperands() {
	p.slots(isa.Dst)
	if p.info.Has(isa.Offset) {
		p.slotOr(isa.VAddr, "off")
		p.slots(isa.Data)
		if p.info.Format != isa.FLAT {
			p.slotOr(isa.SAddr, "off")
		}
	}
	p.named("offset", isa.Offset)
	p.policyFlags()
	p.flag(p.info.Is(isa.ToLDS) && !p.isCDNA3, "lds")
}

func (p *printer) bufferOperands() {
	if p.info.Has(isa.SRsrc) {
		p.slots(p.bufferData())
		p.slotOr(isa.VAddr, "off")
		p.slots(isa.SRsrc, isa.SOffset)
	}
	p.flag(p.info.Has(isa.DataFormat), fmt.Sprintf("format:%d", p.unsigned(isa.DataFormat, 7)))
	p.flag(p.info.Is(isa.IndexInVGPR), "idxen")
	p.flag(p.info.Is(isa.OffsetInVGPR), "offen")
	p.named("offset", isa.Offset)
	p.policyFlags()
	p.flag(p.info.Is(isa.ToLDS), "lds")
	p.flag(p.info.Is(isa.StatusWord), "tfe")
}

func (p *printer) policyFlags() {
	policy := p.policy()
	if p.generation >= chip.GFX12 {
		p.flag(policy.hint() != 0, "th:TH_"+p.hintName(policy))
		p.flag(policy.scope() != 0, "scope:SCOPE_"+[...]string{"CU", "SE", "DEV", "SYS"}[policy.scope()])
		return
	}
	glc, slc, scc := "glc", "slc", "scc"
	if p.isCDNA3 && p.info.Format != isa.SMEM {
		glc, slc, scc = "sc0", "nt", "sc1"
	}
	p.flag(policy.glc() != 0, glc)
	p.flag(policy.slc() != 0 && p.info.Format != isa.SMEM, slc)
	p.flag(policy.dlc() != 0 && p.generation >= chip.GFX10, "dlc")
	p.flag(policy.scc() != 0 && p.hasUnifiedFile && p.info.Format != isa.SMEM, scc)
}

// The names of gfx12's temporal hints. An atomic that returns a value cannot cascade.
var (
	loadHints   = [...]string{"RT", "NT", "HT", "LU", "NT_RT", "RT_NT", "NT_HT", "NT_WB"}
	storeHints  = [...]string{"RT", "NT", "HT", "WB", "NT_RT", "RT_NT", "NT_HT", "NT_WB"}
	atomicHints = [...]string{"RT", "RETURN", "NT", "NT_RETURN", "CASCADE_RT", "RETURN", "CASCADE_NT", "NT_RETURN"}
)

// hintName returns the name of a temporal hint, which depends on the kind of access.
func (p *printer) hintName(policy cachePolicy) string {
	const system, bypass = 3, 3
	kind, names := "LOAD_", &loadHints
	switch {
	case p.info.Is(isa.Atomic):
		return "ATOMIC_" + atomicHints[policy.hint()]
	case p.info.Is(isa.MayStore):
		kind, names = "STORE_", &storeHints
	}
	if policy.hint() == bypass && policy.scope() == system {
		return kind + "BYPASS"
	}
	return kind + names[policy.hint()]
}
