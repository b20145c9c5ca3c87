package schedule

import (
	"slices"

	"github.com/gcn-isel/gcn-isel/internal/flow"
	"github.com/gcn-isel/gcn-isel/internal/machine"
	"github.com/gcn-isel/gcn-isel/internal/reuse"
	"github.com/gcn-isel/gcn-isel/target/gcn/internal/isa/op"
)

// updates knows the instructions that give a loop's variable its value for the next trip. One that
// comes before the last read of the old value needs a register of its own, and a copy on every trip.
type updates struct {
	// replaces has, by register, the phi or the part of one whose place it takes, if any.
	replaces []machine.Operand
	// follows has, by node, one more than the update that it was last found to depend on.
	follows   []nodeID
	followers []nodeID
}

// An update goes down past so many nodes at most, and takes so many along.
const updateReach, mostFollowers = 128, 8

// findUpdates follows what comes round each loop back through phis and tuples.
func (p *Pass) findUpdates() {
	u := p.u
	p.replaces = reuse.Cleared(p.replaces, len(u.Regs))
	for b := range u.NumBlocks() {
		if u.Flow.Loop(b) == b {
			p.noteCarried(b)
		}
	}
	for b := u.NumBlocks() - 1; b >= 0; b-- {
		if u.Flow.Loop(b) == flow.None {
			continue
		}
		for _, instrs := range [...][]machine.Instr{u.Body(b), u.Head(b)} {
			for i := len(instrs) - 1; i >= 0; i-- {
				if in := &instrs[i]; in.Op == op.REG_SEQUENCE || in.Op == op.PHI {
					p.passOn(u.OperandsOf(in))
				}
			}
		}
	}
}

// noteCarried notes the values that the phis of a loop's header take from within the loop.
func (p *Pass) noteCarried(header machine.BlockID) {
	for _, phi := range p.u.Head(header) {
		operands := p.u.OperandsOf(&phi)
		for input := range slices.Chunk(operands[1:], 2) {
			if phi.Op == op.PHI && input[1].Block() >= header {
				p.noteUpdate(input[0], operands[0].As(machine.Input))
			}
		}
	}
}

// passOn has the inputs of a phi or a tuple take the place that its result does.
func (p *Pass) passOn(operands []machine.Operand) {
	if operands[0].Kind != machine.Virtual || p.replaces[operands[0].Reg()].Kind != machine.Virtual {
		return
	}
	for input := range slices.Chunk(operands[1:], 2) {
		old := p.replaces[operands[0].Reg()]
		if input[1].Kind == machine.SubRegIndex {
			old = old.Sub(input[1].Part)
		}
		p.noteUpdate(input[0], old)
	}
}

func (p *Pass) noteUpdate(next, old machine.Operand) {
	if next.Kind == machine.Virtual && p.replaces[next.Reg()].Kind != machine.Virtual {
		p.replaces[next.Reg()] = old
	}
}

// sinkUpdates moves each update among a region's nodes down past the last read of the value that it replaces.
func (p *Pass) sinkUpdates(order []nodeID) {
	p.follows = reuse.Cleared(p.follows, len(p.nodes))
	for at := len(order) - 2; at >= 0; at-- {
		run, last := order[at:min(at+updateReach, len(order))], 0
		for i := p.nodes[run[0]].first; i < p.nodes[run[0]].end; i++ {
			result, ok := p.u.Result(&p.body[i])
			if !ok || result.Kind != machine.Virtual {
				continue
			}
			if old := p.replaces[result.Reg()]; old.Kind == machine.Virtual && p.values[old.Reg()].lastRead < p.regionEnd {
				last = max(last, p.lastReaderIn(run, old))
			}
		}
		if last > 0 && p.findFollowers(run[:last+1]) {
			p.sinkFollowers(run[:last+1])
		}
	}
}

// lastReaderIn returns the index of the last of some nodes that reads any of a value's bits, or else 0.
func (p *Pass) lastReaderIn(run []nodeID, old machine.Operand) int {
	reads := func(o machine.Operand) bool {
		isApart := o.Size != 0 && old.Size != 0 && (o.Offset >= old.Offset+old.Size || old.Offset >= o.Offset+o.Size)
		return o.Kind == machine.Virtual && o.Reg() == old.Reg() && !isApart
	}
	for at := len(run) - 1; at > 0; at-- {
		for i := p.nodes[run[at]].first; i < p.nodes[run[at]].end; i++ {
			if slices.ContainsFunc(p.u.OperandsOf(&p.body[i]), reads) {
				return at
			}
		}
	}
	return 0
}

// findFollowers lists the first of some nodes and those that depend on it, and reports whether they
// can go after the last at little cost.
func (p *Pass) findFollowers(run []nodeID) bool {
	mark := run[0] + 1
	p.follows[run[0]], p.followers = mark, p.followers[:0]
	for _, id := range run {
		if p.follows[id] != mark {
			continue
		}
		if p.nodes[id].kind > free || id == run[len(run)-1] || len(p.followers) == mostFollowers {
			return false
		}
		p.followers = append(p.followers, id)
		for at := p.nodes[id].successors; at != 0; at = p.edges[at].next {
			p.follows[p.edges[at].to] = mark
		}
	}
	return true
}

func (p *Pass) sinkFollowers(run []nodeID) {
	mark := run[0] + 1
	others := slices.DeleteFunc(run, func(id nodeID) bool { return p.follows[id] == mark })
	copy(run[len(others):], p.followers)
}
