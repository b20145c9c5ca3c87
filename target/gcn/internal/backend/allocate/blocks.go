package allocate

import (
	"math"
	"math/bits"

	"github.com/gcn-isel/gcn-isel/internal/flow"
	"github.com/gcn-isel/gcn-isel/internal/machine"
	"github.com/gcn-isel/gcn-isel/target/gcn/internal/backend/borrow"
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
	// A span runs from a block to the last one that leads back into it or into a span within it.
	spanEnd, outerSpan machine.BlockID
}

func (p *Pass) startOf(b machine.BlockID) point { return 2 * point(p.u.Blocks[b].Body.Start+uint32(b)) }

func (p *Pass) endOf(b machine.BlockID) point { return 2 * point(p.u.Blocks[b].Body.End+uint32(b)+1) }

func (p *Pass) describeBlocks() {
	graph := &p.u.Flow
	p.blocks = borrow.Zeros[blockState](p.arena, len(p.u.Blocks))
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

// findSpans finds each block's span. Two spans lie apart, or one lies within the other.
func (p *Pass) findSpans() {
	blocks := p.u.NumBlocks()
	for b := blocks - 1; b >= 0; b-- {
		end := b
		for _, from := range p.u.Flow.Predecessors(b) {
			end = max(end, from)
		}
		for inner := b + 1; inner <= end; inner = p.blocks[inner].spanEnd + 1 {
			p.blocks[inner].outerSpan, end = b, max(end, p.blocks[inner].spanEnd)
		}
		p.blocks[b].spanEnd, p.blocks[b].outerSpan = end, flow.None
	}
	p.spans.Reset(int(blocks))
	for b := range blocks {
		p.spans.Add(b, p.blocks[b].outerSpan)
	}
}

// blockSet is a set of blocks that gives them up in order.
type blockSet struct {
	words     []uint64
	low, high uint // no word outside these has a bit
}

func newBlockSet(arena *borrow.Arena, blocks int) blockSet {
	return blockSet{words: borrow.Zeros[uint64](arena, blocks/64+1), low: math.MaxUint}
}

func (s *blockSet) add(b machine.BlockID) {
	at := uint(b) / 64
	s.words[at] |= 1 << (uint(b) % 64)
	s.low, s.high = min(s.low, at), max(s.high, at)
}

func (s *blockSet) clear() {
	if s.low <= s.high {
		clear(s.words[s.low : s.high+1])
	}
	s.low, s.high = math.MaxUint, 0
}

// takeFirst removes the first block and returns it, or flow.None.
func (s *blockSet) takeFirst() machine.BlockID {
	for ; s.low <= s.high; s.low++ {
		if word := s.words[s.low]; word != 0 {
			s.words[s.low] = word & (word - 1)
			return machine.BlockID(64*int(s.low) + bits.TrailingZeros64(word))
		}
	}
	s.clear()
	return flow.None
}
