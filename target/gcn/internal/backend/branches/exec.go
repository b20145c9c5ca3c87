package branches

import (
	"slices"

	"github.com/gcn-isel/gcn-isel/internal/machine"
	"github.com/gcn-isel/gcn-isel/target/gcn/internal/backend/unit"
	"github.com/gcn-isel/gcn-isel/target/gcn/internal/isa"
	"github.com/gcn-isel/gcn-isel/target/gcn/internal/isa/op"
)

// simplifyExec removes the opening of a block in which no vector copy turned out to need the lanes.
func (p *Pass) simplifyExec(b machine.BlockID) {
	u := p.u
	body := u.Body(b)
	for i := len(body) - 1; i >= 0; i-- {
		in := &body[i]
		if in.Flags&machine.OpensBlock == 0 {
			continue
		}
		switch {
		case in.Op == u.Wave.OrSaveExec:
			if i+1 == len(body) || body[i+1].Flags&machine.ClosesBlock == 0 || body[i+1].Op != u.Wave.Xor {
				continue
			}
			in.Op, in.Flags = u.Wave.AndNotSaveExec, machine.ClosesBlock
			body = slices.Delete(body, i+1, i+2)
		case p.isExecDead(b, body[i+1:]):
			body = slices.Delete(body, i, i+1)
		}
		u.Blocks[b].Body.End = u.Blocks[b].Body.Start + uint32(len(body))
	}
}

// isExecDead reports whether EXEC is replaced, or the wave ends, before anything reads it.
func (p *Pass) isExecDead(b machine.BlockID, rest []machine.Instr) bool {
	const maxBlocks = 4
	u := p.u
	for range maxBlocks {
		for i := range rest {
			in, info := &rest[i], u.Info(&rest[i])
			if in.Op == op.S_ENDPGM {
				return true
			}
			if u.NeedsLanes(in, info) || info.Is(isa.SideEffects|isa.Terminator) {
				return false
			}
			if result, ok := u.Result(in); ok && unit.IsExec(result) {
				return in.Op == u.Wave.Move
			}
		}
		e := &p.exits[b]
		if e.condition != 0 || e.otherwise <= b {
			return false
		}
		b = e.otherwise
		rest = u.Body(b)
	}
	return false
}
