package schedule

import (
	"github.com/gcn-isel/gcn-isel/internal/flow"
	"github.com/gcn-isel/gcn-isel/internal/machine"
	"github.com/gcn-isel/gcn-isel/internal/reuse"
	"github.com/gcn-isel/gcn-isel/target/gcn/internal/backend/timing"
	"github.com/gcn-isel/gcn-isel/target/gcn/internal/isa"
	"github.com/gcn-isel/gcn-isel/target/gcn/internal/isa/op"
)

// value is a virtual register.
type value struct {
	// It is live from the position of its write to that of its last read.
	written, lastRead int32
	size              size
	// arrival is the time at which it can be read.
	arrival int32

	// These are about the region at hand.
	writer  nodeID // valid if it is written there
	readers int32  // how many nodes that read it are yet to be scheduled
	// readerSum is the exclusive or of their nodes, and so the node itself when one is left.
	readerSum, lastReader nodeID
}

// liveness estimates the pressure at each position. The positions number the instructions in layout
// order, with one more before each body, for its head, and one after it. A value is taken to be live
// all the way between its ends, which is exact within a block, and cheap.
type liveness struct {
	values          []value
	blockStart      []int32    // the position of each body, and one for the end
	loopEnd         []int32    // by header, the position after the last block of its loop
	live            []pressure // after each position
	peak            pressure
	hasAccumulators bool
	// namesPhysical says whether the instruction at each position has a physical operand.
	namesPhysical []bool
}

func (p *Pass) measure() {
	u := p.u
	p.values = reuse.Cleared(p.values, len(u.Regs))
	p.namesPhysical = reuse.Cleared(p.namesPhysical, int(p.blockStart[len(u.Blocks)]))
	for b := range u.NumBlocks() {
		head := u.Head(b)
		for i := range head {
			p.noteHead(&head[i], b)
		}
		p.noteBody(b)
	}
	p.sumPressure()
}

// numberBlocks returns how many positions there are, and the length of the longest body.
func (p *Pass) numberBlocks() (positions, longest int) {
	u := p.u
	position := int32(2)
	for b := range u.NumBlocks() {
		p.blockStart = append(p.blockStart, position)
		length := u.Blocks[b].Body.Len()
		position, longest = position+int32(length)+2, max(longest, length)
		if header := u.Flow.Loop(b); header != flow.None {
			p.loopEnd[header] = position - 2
		}
	}
	p.blockStart = append(p.blockStart, position)
	for header := u.NumBlocks() - 1; header >= 0; header-- {
		if p.loopEnd[header] != 0 && u.Flow.OuterLoop(header) != flow.None {
			outer := &p.loopEnd[u.Flow.OuterLoop(header)]
			*outer = max(*outer, p.loopEnd[header])
		}
	}
	return int(position), longest
}

func (p *Pass) noteHead(in *machine.Instr, b machine.BlockID) {
	operands := p.u.OperandsOf(in)
	for i, operand := range operands {
		switch {
		case operand.Kind != machine.Virtual:
		case in.Op == op.PHI && !operand.IsResult():
			from := operands[i+1].Block()
			p.note(operand, from, p.blockStart[from+1]-2)
		default:
			p.note(operand, b, p.blockStart[b]-1)
		}
	}
}

func (p *Pass) noteBody(b machine.BlockID) {
	f, values, start := p.u.Function, p.values, p.blockStart[b]
	body := f.Body(b)
	for i := range body {
		operands, position := f.OperandsOf(&body[i]), start+int32(i)
		for j := range operands {
			operand := &operands[j]
			if operand.Kind != machine.Virtual {
				if operand.Kind == machine.Physical {
					p.namesPhysical[position] = true
				}
				continue
			}
			switch v := &values[operand.Value]; {
			case operand.IsResult():
				v.written = position
			case v.written >= start-1:
				v.lastRead = max(v.lastRead, position)
			default:
				p.note(*operand, b, position)
			}
		}
	}
}

func (p *Pass) note(operand machine.Operand, b machine.BlockID, position int32) {
	v := &p.values[operand.Value]
	if operand.IsResult() {
		v.written = position
		return
	}
	if v.written != 0 && v.written < p.blockStart[b]-1 {
		// It comes from another block, so it lives through each loop that it enters.
		isEntered := func(header machine.BlockID) bool { return v.written < p.blockStart[header]-1 }
		if loop := p.u.Flow.OutermostLoop(b, isEntered); loop != flow.None {
			position = max(position, p.loopEnd[loop])
		}
	}
	v.lastRead = max(v.lastRead, position)
}

func (p *Pass) sumPressure() {
	set, regs, values := p.u.ISA, p.u.Regs, p.values
	live := reuse.Cleared(p.live, len(p.namesPhysical))
	var files uint8
	for r := 1; r < len(values); r++ {
		// One that is never live has no size. To skip it would take a branch that no processor foresees.
		v, class := &values[r], set.Class(regs[r].Class)
		isLive := timing.When[uint8](v.written != 0, 1) & timing.When[uint8](v.lastRead > v.written, 1)
		v.size = sizeOf(class)
		v.size.words *= isLive
		files |= isLive << (class.File % 8)
		live[v.written] += v.size.pressure()
		live[v.lastRead] -= v.size.pressure()
	}
	var sum, peak pressure
	for i, change := range live {
		sum += change
		live[i], peak = sum, peak.atLeast(sum)
	}
	p.live, p.peak, p.hasAccumulators = live, peak, files&(1<<isa.Accumulators) != 0
}
