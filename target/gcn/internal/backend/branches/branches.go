// Package branches removes the branches, the blocks and the writes to EXEC that allocated code no
// longer needs.
package branches

import (
	"slices"

	"github.com/gcn-isel/gcn-isel/dag"
	"github.com/gcn-isel/gcn-isel/internal/flow"
	"github.com/gcn-isel/gcn-isel/internal/machine"
	"github.com/gcn-isel/gcn-isel/target/gcn/internal/backend/unit"
	"github.com/gcn-isel/gcn-isel/target/gcn/internal/isa"
	"github.com/gcn-isel/gcn-isel/target/gcn/internal/isa/op"
)

// Pass keeps the pass's memory between functions.
type Pass struct {
	u     *unit.Unit
	exits []exit // by block
	order []machine.BlockID
}

// exit is how a block ends. While the pass works, the blocks have no branch instructions.
type exit struct {
	condition machine.Opcode  // a conditional branch, or 0
	taken     machine.BlockID // where that goes
	otherwise machine.BlockID // flow.None if the block leaves the function
	node      dag.NodeID
	isSkip    bool // the branch only saves running an arm that no lane takes

	destination machine.BlockID // where a branch to the block may go instead
	entries     int32           // how many edges lead to the block
}

var opposites = map[machine.Opcode]machine.Opcode{
	op.S_CBRANCH_SCC0: op.S_CBRANCH_SCC1, op.S_CBRANCH_SCC1: op.S_CBRANCH_SCC0,
	op.S_CBRANCH_VCCZ: op.S_CBRANCH_VCCNZ, op.S_CBRANCH_VCCNZ: op.S_CBRANCH_VCCZ,
	op.S_CBRANCH_EXECZ: op.S_CBRANCH_EXECNZ, op.S_CBRANCH_EXECNZ: op.S_CBRANCH_EXECZ,
}

// Run simplifies the function's flow.
func (p *Pass) Run(u *unit.Unit) {
	if len(u.Blocks) == 1 {
		return
	}
	p.u, p.exits = u, p.exits[:0]
	for b := range u.NumBlocks() {
		p.exits = append(p.exits, p.takeExit(b))
	}
	if u.Failed() {
		return
	}
	for b := u.NumBlocks() - 1; b >= 0; b-- {
		p.simplifyExec(b)
		p.dropSkip(b)
		p.findDestination(b)
	}
	p.countEntries()
	p.rewrite()
	u.Reorder(p.order)
	u.FindOrderAndLoops()
}

// takeExit removes a block's branches, and returns what they did.
func (p *Pass) takeExit(b machine.BlockID) exit {
	u := p.u
	e := exit{otherwise: flow.None, node: machine.NoNode, destination: b}
	if slices.Contains(u.Flow.Successors(b), b+1) {
		e.otherwise = b + 1
	}
	for body := u.Body(b); len(body) > 0; body = u.Body(b) {
		in := &body[len(body)-1]
		if !u.Info(in).Is(isa.Terminator) {
			break
		}
		switch target := u.BranchTarget(in); {
		case target == nil:
			return exit{otherwise: flow.None, destination: b}
		case in.Op == op.S_BRANCH:
			e.otherwise = target.Block()
		case e.condition == 0:
			e.condition, e.taken, e.node = in.Op, target.Block(), in.Node
		default:
			u.Fail(in, "a block may have only one conditional branch")
		}
		u.Blocks[b].Body.End--
	}
	closes := func(in machine.Instr) bool { return in.Flags&machine.ClosesBlock != 0 }
	e.isSkip = e.condition == op.S_CBRANCH_EXECZ && slices.ContainsFunc(u.Body(b), closes)
	return e
}

// dropSkip removes the branch over an arm that is quicker to run with no lanes than to jump.
func (p *Pass) dropSkip(b machine.BlockID) {
	const maxInstrs, maxBlocks = 8, 8
	e := &p.exits[b]
	if !e.isSkip {
		return
	}
	instrs := 0
	for arm, blocks := e.otherwise, 0; arm != e.taken; arm, blocks = p.exits[arm].otherwise, blocks+1 {
		if arm <= b || blocks == maxBlocks || p.exits[arm].condition != 0 {
			return
		}
		body := p.u.Body(arm)
		if instrs += len(body); instrs > maxInstrs || slices.ContainsFunc(body, p.needsALane) {
			return
		}
	}
	e.condition = 0
}

// needsALane reports whether an instruction is wrong or slow when no lane is active.
func (p *Pass) needsALane(in machine.Instr) bool {
	info := p.u.Info(&in)
	const unsafe = isa.MayLoad | isa.MayStore | isa.SideEffects | isa.Call | isa.Terminator | isa.Convergent
	return info.Is(unsafe) || info.Writes&isa.UsesMode != 0
}

// findDestination lets branches pass over an empty block, if it leads forward.
func (p *Pass) findDestination(b machine.BlockID) {
	e := &p.exits[b]
	if e.condition != 0 && p.exits[e.taken].destination == p.exits[max(e.otherwise, 0)].destination {
		e.condition, e.otherwise = 0, e.taken
	}
	if b != 0 && p.u.Blocks[b].Body.Len() == 0 && e.condition == 0 && e.otherwise > b {
		e.destination = p.exits[e.otherwise].destination
	}
}

func (p *Pass) countEntries() {
	follow := func(target *machine.BlockID) {
		*target = p.exits[*target].destination
		p.exits[*target].entries++
	}
	p.exits[0].entries = 1
	// The blocks are in reverse post-order, so one that can be reached has been by the time it comes.
	for b := range p.exits {
		e := &p.exits[b]
		if e.entries > 0 && e.condition != 0 {
			follow(&e.taken)
		}
		if e.entries > 0 && e.otherwise != flow.None {
			follow(&e.otherwise)
		}
	}
}

// nextAfter returns the block that follows one in the new layout.
func (p *Pass) nextAfter(b machine.BlockID) machine.BlockID {
	for b++; b < p.u.NumBlocks() && p.exits[b].entries == 0; b++ {
	}
	return b
}

// rewrite gives the blocks their branches back. A block that only the one before it leads to becomes a part of that.
func (p *Pass) rewrite() {
	u := p.u
	w := u.Write()
	p.order = p.order[:0]
	for b := machine.BlockID(0); b < u.NumBlocks(); {
		first := b
		p.order = append(p.order, first)
		_, body := w.Begin(first)
		w.Keep(body...)
		e := &p.exits[b]
		for b = p.nextAfter(b); e.condition == 0 && e.otherwise == b && p.exits[b].entries == 1; b = p.nextAfter(b) {
			_, body = w.Old(b)
			w.Keep(body...)
			e = &p.exits[b]
		}
		p.writeExit(&w, first, e, b)
		w.End()
	}
	w.Finish()
}

func (p *Pass) writeExit(w *unit.Writer, b machine.BlockID, e *exit, next machine.BlockID) {
	var room [2]machine.Edge
	edges := room[:0]
	w.Node = e.node
	if e.condition != 0 {
		if opposite, ok := opposites[e.condition]; ok && e.taken == next && e.otherwise != flow.None {
			e.condition, e.taken, e.otherwise = opposite, e.otherwise, e.taken
		}
		w.Emit(e.condition, e.taken.Operand())
		edges = append(edges, machine.Edge{To: e.taken, Probability: dag.UnknownProbability})
	}
	if e.otherwise != flow.None {
		if e.otherwise != next {
			w.Emit(op.S_BRANCH, e.otherwise.Operand())
		}
		edges = append(edges, machine.Edge{To: e.otherwise, Probability: dag.UnknownProbability})
	}
	p.u.SetSuccessors(b, slices.Compact(edges)...)
}
