package dag

import (
	"bytes"
	"math"
)

// A debug log ends each function with its machine code. That listing has what the DAGs leave out:
// the live-ins, the phis, and which block each branch means when blocks have no names.

const (
	listingStart = "# Machine code for function "
	listingEnd   = "# End machine code"
)

// listedBlock is what has been read of one block of the listing.
type listedBlock struct {
	*Block          // nil if the log has no DAG for it
	hasPhis bool    // they were written beside its DAG
	targets []label // the blocks that its instructions name, in order
}

// readListing reads the listing of a DAG's function, if one follows it.
func (p *Parser) readListing(after dump) {
	var block listedBlock
	heading, started := listingStart+string(after.function)+":", false
	for index := after.end; index < len(p.chunk.lines) && p.err == nil; index++ {
		switch p.openLine(index); {
		case !started:
			started = p.at(heading)
		case p.at(listingEnd):
			p.aimBranches(block)
			return
		case len(p.f.LiveIns) == 0 && p.accept("Function Live Ins:"):
			p.readListedLiveIns()
		case p.accept("bb."):
			p.aimBranches(block)
			block = p.listedBlock()
		case block.Block == nil || p.at("successors:") || p.at(";"):
		case !bytes.Contains(p.rest(), []byte(" = PHI ")):
			block.targets = p.appendListedTargets(block.targets)
		case !block.hasPhis:
			block.Phis = append(block.Phis, p.listedPhi())
		}
	}
}

// readListedLiveIns reads "$vgpr0 in %0, $sgpr4_sgpr5".
func (p *Parser) readListedLiveIns() {
	for more := true; more; more = p.acceptToken(",") {
		in := LiveIn{Physical: p.physicalReg(), Virtual: NoReg, Line: p.line}
		if p.acceptToken("in") {
			in.Virtual = p.virtualReg()
		}
		p.f.LiveIns = append(p.f.LiveIns, in)
	}
}

// listedBlock starts the block whose number is next.
func (p *Parser) listedBlock() listedBlock {
	id, ok := p.flow.blocks.get(label{number: p.unsigned(math.MaxInt32)})
	if !ok {
		return listedBlock{}
	}
	b := &p.f.Blocks[id]
	return listedBlock{Block: b, hasPhis: len(b.Phis) > 0}
}

// listedPhi reads "%2:vgpr_32 = PHI %5:vgpr_32, %bb.0, %4:vgpr_32, %bb.1".
func (p *Parser) listedPhi() Phi {
	phi := Phi{Result: p.listedReg(), Line: p.line}
	p.expect("=")
	p.expect("PHI")
	for more := true; more; more = p.acceptToken(",") && !p.acceptToken("debug-") {
		reg := p.listedReg()
		p.expect(",")
		phi.Inputs = append(phi.Inputs, PhiInput{reg, p.numberedBlock()})
	}
	return phi
}

// listedReg reads a register and its class, which LLVM chose before selection if a phi names it.
func (p *Parser) listedReg() Reg {
	reg := p.virtualReg()
	if p.acceptByte(':') {
		p.f.Regs[reg].Class = p.name("a register class")
	}
	return reg
}

// appendListedTargets adds the blocks that the rest of an instruction's line names.
func (p *Parser) appendListedTargets(targets []label) []label {
	for {
		at := bytes.Index(p.rest(), []byte(" %bb."))
		if at < 0 {
			return targets
		}
		p.pos += at + len(" %bb.")
		targets = append(targets, label{number: p.unsigned(math.MaxInt32)})
	}
}

// aimBranches gives the addresses in a block's DAG their numbers. Its code names the target of a
// conditional branch first, and that of a br last.
func (p *Parser) aimBranches(b listedBlock) {
	if len(b.targets) == 0 {
		return
	}
	for id := b.First; id < b.End; id++ {
		n := p.f.Node(id)
		if n.Op.IsLeaf() || p.f.branchTarget(n) == noBlock {
			continue
		}
		target := b.targets[0]
		if n.Op == Br {
			target = b.targets[len(b.targets)-1]
		}
		if mention := &p.flow.mentions[p.f.branchTarget(n)]; mention.key.hex {
			mention.key = target
		}
	}
}
