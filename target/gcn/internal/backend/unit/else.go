package unit

import (
	"slices"

	"github.com/gcn-isel/gcn-isel/internal/machine"
	"github.com/gcn-isel/gcn-isel/target/gcn/internal/isa/op"
)

// ElseAt reports whether a block is where a divergent branch changes from its first arm to its second.
// The wave runs both arms, but a lane goes from ifBlock through this block to elseBlock only if it has
// not run the first. These are the edges that vector registers follow and scalar ones do not.
func (u *Unit) ElseAt(b machine.BlockID) (ifBlock, elseBlock machine.BlockID, ok bool) {
	successors := u.Flow.Successors(b)
	if len(successors) != 2 || len(u.Flow.Predecessors(b)) < 2 {
		return 0, 0, false
	}
	opensElse := func(in machine.Instr) bool { return in.Op == u.Wave.OrSaveExec && in.Flags&machine.OpensBlock != 0 }
	if !slices.ContainsFunc(u.Body(b), opensElse) {
		return 0, 0, false
	}
	ifBlock, elseBlock = u.Flow.Dominator(b), successors[0]
	if u.skipsTo(b, elseBlock) {
		elseBlock = successors[1]
	}
	return ifBlock, elseBlock, u.skipsTo(ifBlock, b) && len(u.Flow.Predecessors(elseBlock)) == 1
}

// skipsTo reports whether a block goes to another when no lane is active.
func (u *Unit) skipsTo(from, to machine.BlockID) bool {
	body := u.Body(from)
	at := u.FirstTerminator(body)
	return at < len(body) && body[at].Op == op.S_CBRANCH_EXECZ && u.BranchTarget(&body[at]).Block() == to
}
