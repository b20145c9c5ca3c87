package allocate

import (
	"slices"

	"github.com/gcn-isel/gcn-isel/internal/flow"
	"github.com/gcn-isel/gcn-isel/internal/machine"
	"github.com/gcn-isel/gcn-isel/internal/reuse"
	"github.com/gcn-isel/gcn-isel/target/gcn/internal/isa"
)

// maxDepth is the deepest nesting of loops that counts for more than the one before.
const maxDepth = 6

type blockState struct {
	depth uint8
	// Each of these is the visit to a cell for which it holds.
	isLiveIn, isWritten, hasSegment, isLiveThroughout int32
	lastSegment                                       int32
	// At a loop's header, these count the loop's blocks and give the last.
	loopBlocks, loopEnd machine.BlockID
	// ifBlock is, for the first block of an else, the one with the if; 0 is the entry, so it is one more.
	ifBlock machine.BlockID
}

func (p *Pass) startOf(b machine.BlockID) point { return 2 * point(p.u.Blocks[b].Body.Start+uint32(b)) }

func (p *Pass) endOf(b machine.BlockID) point { return 2 * point(p.u.Blocks[b].Body.End+uint32(b)+1) }

func (p *Pass) describeBlocks() {
	graph := &p.u.Flow
	p.blocks = reuse.Cleared(p.blocks, len(p.u.Blocks))
	for b := range p.u.NumBlocks() {
		if loop := graph.Loop(b); loop == b {
			p.blocks[b].depth = 1
			if outer := graph.OuterLoop(b); outer != flow.None {
				p.blocks[b].depth = min(p.blocks[outer].depth+1, maxDepth)
			}
		} else if loop != flow.None {
			p.blocks[b].depth = p.blocks[loop].depth
		}
		if ifBlock, elseBlock, ok := p.u.ElseAt(b); ok {
			p.blocks[elseBlock].ifBlock = ifBlock + 1
		}
	}
	for b := p.u.NumBlocks() - 1; b >= 0; b-- {
		loop, blocks, end := graph.Loop(b), machine.BlockID(1), b
		if state := &p.blocks[b]; loop == b {
			state.loopBlocks, state.loopEnd = state.loopBlocks+1, max(state.loopEnd, b)
			loop, blocks, end = graph.OuterLoop(b), state.loopBlocks, state.loopEnd
		}
		if loop != flow.None {
			outer := &p.blocks[loop]
			outer.loopBlocks, outer.loopEnd = outer.loopBlocks+blocks, max(outer.loopEnd, end)
		}
	}
}

// followBack adds the blocks through which a cell is live on the way to those that read it.
func (p *Pass) followBack(r machine.Reg, c *cell) {
	p.visit++
	value := c.latest[0].value
	p.scratch = append(p.scratch[:0], p.segmentsOf(c)...)
	p.pending = p.pending[:0]
	for i, s := range p.scratch {
		state := &p.blocks[s.block]
		state.hasSegment, state.lastSegment = p.visit, int32(i)
		if s.start != p.startOf(s.block) {
			state.isWritten = p.visit
		} else {
			state.isLiveIn = p.visit
			p.pending = append(p.pending, s.block)
		}
	}
	isPerLane := p.regs[r].file != isa.Scalars && p.regs[r].traits&isWholeWave == 0
	for len(p.pending) > 0 {
		b := p.pending[len(p.pending)-1]
		p.pending = p.pending[:len(p.pending)-1]
		predecessors := p.u.Flow.Predecessors(b)
		if ifBlock := p.blocks[b].ifBlock; ifBlock != 0 && isPerLane {
			// The lanes that run an else come straight from its if, so the first arm need not keep the value.
			if p.liveOutOf(predecessors[0], value) {
				p.liveThrough(ifBlock-1, value)
			}
			continue
		}
		for _, from := range predecessors {
			p.liveThrough(from, value)
		}
	}
	slices.SortFunc(p.scratch, func(x, y segment) int { return int(x.start - y.start) })
	joined := p.scratch[:0]
	for _, s := range p.scratch {
		joined = appendJoined(joined, s)
	}
	copy(p.resize(c, int32(len(joined))), joined)
}

// liveOutOf makes the cell live to the end of a block, and reports whether it comes from before the block.
func (p *Pass) liveOutOf(b machine.BlockID, value valueID) (isLiveIn bool) {
	state := &p.blocks[b]
	if state.hasSegment != p.visit {
		state.hasSegment, state.lastSegment = p.visit, int32(len(p.scratch))
		p.scratch = append(p.scratch, segment{start: p.startOf(b), value: value, block: b})
	}
	p.scratch[state.lastSegment].end = p.endOf(b)
	return state.isWritten != p.visit
}

func (p *Pass) liveThrough(b machine.BlockID, value valueID) {
	if loop := p.loopAround(b); loop == flow.None {
		if !p.liveOutOf(b, value) {
			return
		}
	} else if b = loop; p.blocks[loop].isLiveThroughout != p.visit {
		p.blocks[loop].isLiveThroughout = p.visit
		p.scratch = append(p.scratch, segment{p.startOf(loop), p.endOf(p.blocks[loop].loopEnd), value, loop})
	}
	if state := &p.blocks[b]; state.isLiveIn != p.visit {
		state.isLiveIn = p.visit
		p.pending = append(p.pending, b)
	}
}

// loopAround returns the outermost loop that holds a block and not the cell's write, and whose blocks
// stand together. The cell is live in all of it, so it takes one segment however deep the nest within.
func (p *Pass) loopAround(b machine.BlockID) (around machine.BlockID) {
	graph, written := &p.u.Flow, p.scratch[0].block
	around = flow.None
	for loop := graph.Loop(b); loop != flow.None && !graph.InLoop(written, loop); loop = graph.OuterLoop(loop) {
		if state := &p.blocks[loop]; state.loopEnd-loop+1 == state.loopBlocks && !graph.Irreducible() {
			around = loop
		}
	}
	return around
}
