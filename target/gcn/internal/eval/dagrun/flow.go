package dagrun

import (
	"slices"

	"github.com/gcn-isel/gcn-isel/dag"
	"github.com/gcn-isel/gcn-isel/internal/flow"
	"github.com/gcn-isel/gcn-isel/target/gcn/internal/eval/wave"
)

// Lanes that part at a plain branch wait at the blocks that they go to. The earliest block runs next, in
// an order that keeps each loop together, so lanes meet again as soon as they can: a block runs once in
// each trip of its loop, and what follows a loop runs when all have left it.

// finished stands for the block after the function's end.
const finished dag.BlockID = -1

// controlFlow is where the lanes are.
type controlFlow struct {
	// These describe the end of the block that is running.
	next     dag.BlockID
	branched bool
	halted   bool        // the rest of the block does not run
	leaving  wave.Mask   // the lanes that do not go to next
	other    dag.BlockID // where those go, or finished if they wait in a mask of the program's own

	launched, ended wave.Mask
	waiting         []arrival
	narrowed        bool // some block has been left by only a part of its lanes

	// These are worked out when lanes first part.
	graph    flow.Graph[dag.BlockID]
	turn     []int // by block
	nextTrip []int // by loop header: its turn when it is reached from within, which follows the loop's blocks
}

// arrival is some lanes that wait at a block.
type arrival struct {
	turn  int
	block dag.BlockID
	lanes wave.Mask
}

func (p *Program) runBlocks() error {
	c := &p.flow
	c.ended, c.waiting, c.narrowed = 0, c.waiting[:0], false
	for at := dag.BlockID(0); at != finished && int(at) < len(p.blocks) && !p.Trapped; at = p.leave(at) {
		if p.Steps -= len(p.blocks[at].steps) + 1; p.Steps < 0 {
			return wave.ErrBudget
		}
		c.next, c.branched, c.halted, c.leaving, c.other = finished, false, false, 0, finished
		switch successors := p.f.Blocks[at].Successors; {
		case len(successors) == 1:
			c.next = successors[0].To
		case len(successors) > 1:
			c.next = at + 1
		}
		p.runBlock(at)
	}
	if p.Exec |= c.ended; c.narrowed && len(p.Loose) > 0 {
		p.forgetScalarsInLoops()
	}
	return nil
}

// forgetScalarsInLoops leaves open the uniform values that a loop leaves behind for no node to take. Their
// one register has what the last lanes to go round put there.
func (p *Program) forgetScalarsInLoops() {
	for _, r := range p.Loose {
		if !p.f.Node(r.node).Divergent() && p.IsInLoop(r) {
			r.forget()
		}
	}
}

// IsInLoop reports whether a result may be computed more than once.
func (p *Program) IsInLoop(r LooseResult) bool {
	p.flow.orderBlocks(p.f)
	return p.flow.graph.Loop(r.block) != flow.None
}

// leave sends the lanes of a block on their ways, and returns the block to run next.
func (p *Program) leave(from dag.BlockID) dag.BlockID {
	c := &p.flow
	p.Exec &^= c.leaving
	c.narrowed = c.narrowed || c.leaving != 0
	if c.other == finished && len(c.waiting) == 0 {
		return c.next
	}
	c.orderBlocks(p.f)
	if c.other != finished {
		c.send(from, c.other, c.leaving)
	}
	c.send(from, c.next, p.Exec)
	first := c.waiting[0]
	c.waiting, p.Exec = slices.Delete(c.waiting, 0, 1), first.lanes
	return first.block
}

func (c *controlFlow) send(from, to dag.BlockID, lanes wave.Mask) {
	if to == finished || int(to) == len(c.turn) {
		c.ended |= lanes
		return
	}
	turn := c.turn[to]
	if c.graph.IsBackEdge(from, to) {
		turn = c.nextTrip[to]
	}
	at, isThere := slices.BinarySearchFunc(c.waiting, turn, func(a arrival, turn int) int { return a.turn - turn })
	if isThere {
		c.waiting[at].lanes |= lanes
	} else {
		c.waiting = slices.Insert(c.waiting, at, arrival{turn, to, lanes})
	}
}

func (c *controlFlow) orderBlocks(f *dag.Function) {
	if c.turn != nil {
		return
	}
	g := &c.graph
	g.Reset(len(f.Blocks))
	for b := range f.Blocks {
		for _, edge := range f.Blocks[b].Successors {
			g.AddEdge(dag.BlockID(b), edge.To)
		}
	}
	g.Analyze()
	members := map[dag.BlockID][]dag.BlockID{} // of each loop, with inner loops by their headers
	for _, b := range g.Order() {
		loop := g.Loop(b)
		if loop == b {
			loop = g.OuterLoop(b)
		}
		members[loop] = append(members[loop], b)
	}
	c.turn, c.nextTrip = make([]int, len(f.Blocks)), make([]int, len(f.Blocks))
	turns := 0
	var number func(loop dag.BlockID)
	number = func(loop dag.BlockID) {
		for _, b := range members[loop] {
			c.turn[b], turns = turns, turns+1
			if g.Loop(b) == b {
				number(b)
				c.nextTrip[b], turns = turns, turns+1
			}
		}
	}
	number(flow.None)
}

// MeetingIsOpen reports whether the latest run rests on which lanes ran a node together, where the
// graph does not settle that: it has a loop with several entries.
func (p *Program) MeetingIsOpen() bool {
	return p.Parted && p.crossesLanes && p.flow.graph.Irreducible()
}

// branch leaves for the block that an operand names, unless an earlier branch was taken.
func (n *node) branch(operand int) {
	if c := &n.flow; !c.branched {
		c.next, c.branched = n.blockAt(operand), true
	}
}

func (n *node) blockAt(operand int) dag.BlockID { return dag.BlockID(n.operand(operand).Bits()) }

func (n *node) conditionalBranch() func() {
	return func() {
		switch taken := n.condition(n.in[0]); {
		case taken == 0:
		case taken == n.Exec:
			n.branch(1)
		case n.f.Module != "" && !n.Divergent():
			n.Misbehaved |= taken // LLVM had its reasons to know that the lanes agree
		default:
			n.flow.leaving, n.flow.other, n.Parted = taken, n.blockAt(1), true
		}
	}
}

// exit ends the function for the active lanes.
func (p *Program) exit() { p.flow.next, p.flow.branched = finished, true }

// endProgram ends every lane of the wave, bar those that have gone another way.
func (n *node) endProgram() func() {
	return func() {
		lanes := n.flow.launched
		if n.Parted {
			lanes = n.Exec
		}
		n.pending = n.pending[:0]
		n.recordFor(lanes, wave.EndEvent)
		n.exit()
		n.flow.halted = true
	}
}

// trap ends the wave. How far its other lanes have come by then is open, if they have gone another way.
func (n *node) trap() func() {
	return func() {
		if len(n.flow.waiting) > 0 || n.flow.ended != 0 {
			n.Misbehaved |= n.Exec
		}
		n.recordFor(n.flow.launched, wave.TrapEvent)
		n.Trapped, n.flow.halted = true, true
	}
}

// abort is llvm.trap, which only ends the program where nothing would handle it.
func (n *node) abort() func() {
	if c := n.CPU.Chip; c.IsHSA() && c.Has("trap-handler") {
		return n.trap()
	}
	return n.endProgram()
}
