// Package layout orders a function's blocks, and drops those that cannot be reached.
//
// The order is a reverse post-order, so later passes meet a value's definition before its uses. The
// arm of a divergent branch comes straight after the branch, and a loop's blocks before its exits.
package layout

import (
	"cmp"
	"slices"

	"github.com/gcn-isel/gcn-isel/internal/flow"
	"github.com/gcn-isel/gcn-isel/internal/machine"
	"github.com/gcn-isel/gcn-isel/target/gcn/internal/backend/unit"
	"github.com/gcn-isel/gcn-isel/target/gcn/internal/isa"
	"github.com/gcn-isel/gcn-isel/target/gcn/internal/isa/op"
)

// Run orders the blocks.
func Run(u *unit.Unit) {
	for b := range u.NumBlocks() {
		sortSuccessors(u, b)
	}
	u.AnalyzeFlow()
	if putExitsLast(u) {
		u.AnalyzeFlow()
	}
	order := u.Flow.Order()
	if len(order) == len(u.Blocks) && slices.IsSorted(order) {
		return
	}
	for i, b := range order {
		if fallsInto(u, b, b+1) && (i+1 == len(order) || order[i+1] != b+1) {
			u.AppendBranch(b, b+1)
		}
		if len(order) < len(u.Blocks) {
			dropUnreachableInputs(u, b)
		}
	}
	u.Reorder(order)
	u.AnalyzeFlow()
}

// skipTarget returns where a block goes if its divergent branch leaves no lane active, or flow.None.
func skipTarget(u *unit.Unit, b machine.BlockID) machine.BlockID {
	body := u.Body(b)
	for i := u.FirstTerminator(body); i < len(body); i++ {
		if in := &body[i]; in.Op == op.SI_IF || in.Op == op.SI_ELSE {
			return u.BranchTarget(in).Block()
		}
	}
	return flow.None
}

// sortSuccessors puts first the successor that should follow the block.
func sortSuccessors(u *unit.Unit, b machine.BlockID) {
	successors := u.Successors(b)
	if len(successors) < 2 {
		return
	}
	skip := skipTarget(u, b)
	rank := func(e machine.Edge) machine.BlockID {
		if e.To == skip {
			return u.NumBlocks()
		}
		return e.To
	}
	slices.SortFunc(successors, func(x, y machine.Edge) int { return cmp.Compare(rank(x), rank(y)) })
}

func putExitsLast(u *unit.Unit) (changed bool) {
	for _, b := range u.Flow.Order() {
		loop, successors := u.Flow.Loop(b), u.Successors(b)
		if loop == flow.None || len(successors) != 2 || successors[1].To == loop {
			continue
		}
		if !u.Flow.InLoop(successors[0].To, loop) && u.Flow.InLoop(successors[1].To, loop) {
			slices.Reverse(successors)
			changed = true
		}
	}
	return changed
}

func fallsInto(u *unit.Unit, b, next machine.BlockID) bool {
	if body := u.Body(b); len(body) > 0 {
		if last := &body[len(body)-1]; last.Op == op.S_BRANCH || u.Info(last).Is(isa.Return) {
			return false
		}
	}
	return slices.Contains(u.Flow.Successors(b), next)
}

func dropUnreachableInputs(u *unit.Unit, b machine.BlockID) {
	head := u.Head(b)
	for i := range head {
		if head[i].Op != op.PHI {
			continue
		}
		operands := u.OperandsOf(&head[i])
		kept := operands[:1]
		for input := range slices.Chunk(operands[1:], 2) {
			if u.Flow.Reachable(input[1].Block()) {
				kept = append(kept, input...)
			}
		}
		head[i].Count = uint16(len(kept))
	}
}
