package allocate

import (
	"github.com/gcn-isel/gcn-isel/internal/flow"
	"github.com/gcn-isel/gcn-isel/internal/machine"
	"github.com/gcn-isel/gcn-isel/target/gcn/internal/isa"
)

// To follow every cell through every block takes quadratic time in a function such as a thousand
// nested ifs. So each cell has a few steps of its own, and all share some more. Real functions use
// a small part of those.
const (
	ownSteps      = 8
	leastSteps    = 2048
	stepsPerInstr = 3
)

// followCrossings completes the cells that are live into a block.
func (p *Pass) followCrossings() {
	p.steps = leastSteps + stepsPerInstr*len(p.u.Instrs)
	p.reached = newBlockSet(p.arena, len(p.blocks))
	hasSpans := false
	for _, id := range p.crossing {
		r := &p.regs[id]
		cells := p.allCells(r)
		for i := range cells {
			if p.followBack(&cells[i], r.file != isa.Scalars && r.traits&isWholeWave == 0) {
				continue
			}
			if !hasSpans {
				p.findSpans()
				hasSpans = true
			}
			p.fillGaps(&cells[i])
		}
	}
}

// fillGaps makes a cell live all the way from its write to the last block that may lead to a read.
func (p *Pass) fillGaps(c *cell) {
	p.draft = append(p.draft[:0], p.segmentsOf(c)...)
	written, last := p.draft[0].block, &p.draft[len(p.draft)-1]
	span := p.spans.Highest(last.block, func(b machine.BlockID) bool { return b > written })
	last.end = p.endOf(p.blocks[span].spanEnd)
	for i := 1; i < len(p.draft); i++ {
		p.draft[i-1].end = p.draft[i].start
	}
	p.storeReached(c)
}

// followBack adds the blocks through which a cell is live on the way to those that read it. If it runs
// out of steps, it leaves the cell as it was and reports false.
func (p *Pass) followBack(c *cell, isPerLane bool) bool {
	p.visit++
	p.draft = append(p.draft[:0], p.segmentsOf(c)...)
	p.pending = p.pending[:0]
	for i, s := range p.draft {
		state := &p.blocks[s.block]
		state.hasSegment, state.lastSegment = p.visit, int32(i)
		if s.start != p.startOf(s.block) {
			state.isWritten = p.visit
		} else {
			state.isLiveIn = p.visit
			p.pending = append(p.pending, s.block)
		}
	}
	for next, own := 0, ownSteps; next < len(p.pending); next++ {
		b := p.pending[next]
		predecessors := p.u.Flow.Predecessors(b)
		if own > 0 && len(predecessors) <= ownSteps {
			own--
		} else if p.steps -= len(predecessors); p.steps < 0 {
			p.reached.clear()
			return false
		}
		if ifBlock := p.blocks[b].ifBlock; ifBlock != 0 && isPerLane {
			// The lanes that run an else come straight from its if, so the first arm need not keep the value.
			if p.liveOutOf(predecessors[0]) {
				p.liveThrough(ifBlock - 1)
			}
			continue
		}
		for _, from := range predecessors {
			p.liveThrough(from)
		}
	}
	p.storeReached(c)
	return true
}

// storeReached gives a cell the segments in p.draft, and between them one for each block or loop that it has reached.
func (p *Pass) storeReached(c *cell) {
	own, all, value := p.draft, p.joined[:0], c.latest[0].value
	for b := p.reached.takeFirst(); b != flow.None; b = p.reached.takeFirst() {
		for ; len(own) > 0 && own[0].block < b; own = own[1:] {
			all = appendJoined(all, own[0])
		}
		last := b
		if state := &p.blocks[b]; state.isLiveThroughout == p.visit {
			last = state.loopEnd
		}
		all = appendJoined(all, segment{p.startOf(b), p.endOf(last), value, b})
	}
	for _, s := range own {
		all = appendJoined(all, s)
	}
	p.joined = all
	copy(p.resize(c, int32(len(all))), all)
}

// liveOutOf makes the cell live to the end of a block, and reports whether it comes from before the block.
func (p *Pass) liveOutOf(b machine.BlockID) (isLiveIn bool) {
	state := &p.blocks[b]
	if state.hasSegment != p.visit {
		p.reached.add(b)
		return true
	}
	p.draft[state.lastSegment].end = p.endOf(b)
	return state.isWritten != p.visit
}

func (p *Pass) liveThrough(b machine.BlockID) {
	if loop := p.loopAround(b); loop == flow.None {
		if !p.liveOutOf(b) {
			return
		}
	} else {
		b, p.blocks[loop].isLiveThroughout = loop, p.visit
		p.reached.add(loop)
	}
	if state := &p.blocks[b]; state.isLiveIn != p.visit {
		state.isLiveIn = p.visit
		p.pending = append(p.pending, b)
	}
}

// loopAround returns the outermost loop that holds a block and not the cell's write, if its blocks
// stand together. The cell is live in all of it, so it takes one segment however deep the nest within.
func (p *Pass) loopAround(b machine.BlockID) machine.BlockID {
	graph := &p.u.Flow
	if graph.Loop(b) == flow.None || graph.Irreducible() {
		return flow.None
	}
	loop := graph.OutermostLeft(b, p.draft[0].block)
	if loop == flow.None || p.blocks[loop].loopEnd-loop+1 != p.blocks[loop].loopBlocks {
		return flow.None
	}
	return loop
}
