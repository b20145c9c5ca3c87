package tidy

import (
	"slices"

	"github.com/gcn-isel/gcn-isel/dag"
	"github.com/gcn-isel/gcn-isel/internal/machine"
	"github.com/gcn-isel/gcn-isel/target/gcn/internal/chip"
	"github.com/gcn-isel/gcn-isel/target/gcn/internal/isa"
	"github.com/gcn-isel/gcn-isel/target/gcn/internal/isa/op"
)

// removeDeadCode goes backward, so that it has seen the users of a value go before it comes to the value.
func (p *Pass) removeDeadCode() {
	for b := p.u.NumBlocks() - 1; b >= 0; b-- {
		block := &p.u.Blocks[b]
		if p.rejoinsInVain(b) {
			block.Body.Start++
			p.replacesExec[b] = true
		}
		p.sweep(&block.Body)
		p.sweep(&block.Head)
		if body := p.u.Body(b); block.Head.Len() == 0 && len(body) > 0 && rejoinsBy(p.u.Wave.Move, &body[0]) {
			p.replacesExec[b] = true
		}
	}
}

// rejoinsInVain reports whether a block only ends a region, just before an outer one ends. Its saved mask is then
// needless. A phi rules that out, since it becomes copies that need the lanes.
func (p *Pass) rejoinsInVain(b machine.BlockID) bool {
	u, body := p.u, p.u.Body(b)
	if len(u.Head(b)) > 0 || len(body) != 2 || body[1].Op != op.S_BRANCH {
		return false
	}
	rejoins := rejoinsBy(u.Wave.Move, &body[0]) || rejoinsBy(u.Wave.Or, &body[0])
	return rejoins && p.replacesExec[u.BranchTarget(&body[1]).Block()]
}

func rejoinsBy(opcode machine.Opcode, in *machine.Instr) bool {
	return in.Op == opcode && in.Flags&machine.OpensBlock != 0
}

// sweep moves the live instructions of a span up to its end.
func (p *Pass) sweep(span *machine.Span[machine.Instr]) {
	u := p.u
	instrs, isRead := u.Instrs[span.Start:span.End], p.isRead
	sccIsRead, kept := false, len(instrs)
	for at := len(instrs) - 1; at >= 0; at-- {
		in := &instrs[at]
		info, operands := u.Info(in), u.OperandsOf(in)
		writesSCC := info.Writes&isa.UsesSCC != 0
		isWanted := writesSCC && sccIsRead || len(operands) > 0 && operands[0].IsResult() && p.hasReader(operands[0])
		if !isWanted && p.isDead(in, info) {
			continue
		}
		if writesSCC && !sccIsRead {
			in.Flags &^= machine.FlagIsRead
		}
		sccIsRead = sccIsRead && !writesSCC || info.Reads&isa.UsesSCC != 0
		if info.Results > 1 {
			p.discardCarry(in, info)
		}
		if p.hasTiedMatrices {
			p.untieMatrix(in, info)
		}
		for i := range operands {
			if o := &operands[i]; o.Kind == machine.Virtual {
				isRead[o.Reg()] = true
			}
		}
		kept--
		instrs[kept] = *in
	}
	span.Start += uint32(kept)
}

// markCarried keeps what a phi takes from a later block, which the search passes before it comes to the phi.
func (p *Pass) markCarried(phi *machine.Instr, b machine.BlockID) {
	for input := range slices.Chunk(p.u.OperandsOf(phi)[1:], 2) {
		if input[0].Kind == machine.Virtual && input[1].Block() >= b {
			p.isRead[input[0].Reg()] = true
		}
	}
}

func (p *Pass) hasReader(o machine.Operand) bool {
	return o.Kind == machine.Virtual && p.isRead[o.Reg()]
}

func (p *Pass) isDead(in *machine.Instr, info *isa.Info) bool {
	operands := p.u.OperandsOf(in)
	hasResult := info.Writes == isa.UsesSCC
	for _, o := range operands {
		if !o.IsResult() {
			break
		}
		if o.Kind != machine.Virtual {
			return in.Op == op.COPY && o.As(machine.Input) == operands[1]
		}
		if p.hasReader(o) {
			return false
		}
		hasResult = true
	}
	if !hasResult || info.Is(isa.MayStore|isa.SideEffects|isa.Terminator|isa.Call) {
		return false
	}
	if memory := p.u.MemoryOf(in); memory != nil {
		return memory.Flags&dag.Volatile == 0 && memory.Ordering == dag.NotAtomic
	}
	return info.Format == isa.Pseudo || info.Writes&^isa.UsesSCC == 0
}

// discardCarry sends an unused carry to the null register, where there is one.
func (p *Pass) discardCarry(in *machine.Instr, info *isa.Info) {
	if p.u.Generation < chip.GFX10 || !info.Is(isa.VALU) || !info.Has(isa.SDst) {
		return
	}
	carry := &p.u.OperandsOf(in)[info.Slot[isa.SDst]]
	if carry.Kind == machine.Virtual && !p.hasReader(*carry) {
		*carry = isa.Null.Words(p.u.Wave.Exec.NumWords()).As(machine.Result)
	}
}

// untieMatrix gives a matrix instruction a result of its own if its accumulator is read again, which saves a copy.
func (p *Pass) untieMatrix(in *machine.Instr, info *isa.Info) {
	operands := p.u.OperandsOf(in)
	if info.Is(isa.Matrix) && info.ThreeAddress != 0 {
		if accumulator := operands[info.Slot[isa.Src2]]; p.hasReader(accumulator) {
			in.Op = info.ThreeAddress
			operands[0].Role |= machine.EarlyClobber
		}
	}
}
