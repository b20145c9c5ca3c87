package allocate

import (
	"slices"

	"github.com/gcn-isel/gcn-isel/internal/machine"
	"github.com/gcn-isel/gcn-isel/target/gcn/internal/backend/frame"
	"github.com/gcn-isel/gcn-isel/target/gcn/internal/isa"
	"github.com/gcn-isel/gcn-isel/target/gcn/internal/isa/op"
)

// slot is a place for spilled bundles of one size, one after another.
type slot struct {
	// start is its first lane, its first AGPR or its offset in the frame, in units.
	start    int32
	inAGPRs  bool
	freeFrom point
}

// home is where a spilled bundle lives.
type home struct {
	isSpilled bool
	slot
	// A bundle that is only ever one constant needs no place: it is loaded again.
	isConstant bool
	constant   int64
}

func (p *Pass) findConstants() {
	for i := range p.u.Instrs {
		in := &p.u.Instrs[i]
		operands := p.u.OperandsOf(in)
		if in.Op != op.COPY || operands[0].Kind != machine.Virtual || operands[0].Size != 0 {
			continue
		}
		r := operands[0].Reg()
		if c := &p.cells[p.regs[r].firstCell]; p.homes[r].isSpilled && !p.regs[r].hasMembers && p.holdsOneValue(c) {
			p.homes[r].constant, p.homes[r].isConstant = p.u.Int(operands[1])
		}
	}
}

func (p *Pass) holdsOneValue(c *cell) bool {
	segments := p.segmentsOf(c)
	return !slices.ContainsFunc(segments, func(s segment) bool { return s.value != segments[0].value })
}

// findHomes lets a bundle have the place of one that has ended before it starts.
func (p *Pass) findHomes(kind isa.File, victims []machine.Reg) {
	lives := make([]life, 0, len(victims))
	for _, root := range victims {
		if !p.homes[root].isConstant {
			lives = append(lives, p.lifeOf(root))
		}
	}
	slices.SortFunc(lives, func(x, y life) int { return int(x.start - y.start) })
	slots := map[int][]slot{} // by size in words, with the one that has been in use longest first
	for _, life := range lives {
		root, words := life.root, p.u.WordsOf(life.root.Operand())
		queue, taken := slots[words], &p.homes[root].slot
		if len(queue) > 0 && queue[0].freeFrom <= life.start {
			*taken, queue = queue[0], queue[1:]
		} else {
			*taken = p.newSlot(kind, words)
			if len(queue) > 0 {
				queue = append(queue[1:], queue[0])
			}
		}
		taken.freeFrom = life.end
		slots[words] = append(queue, *taken)
	}
}

func (p *Pass) newSlot(kind isa.File, words int) slot {
	u := p.u
	if kind == isa.Scalars {
		first := u.Frame.SpilledLanes
		u.Usage.SpilledSGPRs += words
		u.Frame.SpilledLanes += words
		return slot{start: int32(first * machine.UnitsPerWord)}
	}
	u.Usage.SpilledVGPRs += words
	if kind == isa.Vectors && u.HasAGPRs {
		if first, ok := p.reserveAGPRs(words); ok {
			return slot{start: int32(first * machine.UnitsPerWord), inAGPRs: true}
		}
	}
	return slot{start: frame.Grow(u, words) / unitBytes}
}

// reserveAGPRs sets aside a run of AGPRs that nothing else wants, and that takes no VGPR's room.
func (p *Pass) reserveAGPRs(words int) (first int, ok bool) {
	u, limit := p.u, p.u.Limits.VGPRs
	if u.SharesVectorFile {
		limit -= isa.MaxVGPRs
	}
	first = int(p.files[isa.Accumulators].used)
	for n := first; n < limit; n++ {
		r := isa.AGPR0 + machine.PhysReg(n)
		isUsable := !p.reserved.Has(r) && !p.calleeSaved.Has(r) && (!p.hasCalls || p.preserved.Has(r))
		if !isUsable {
			first = n + 1
		} else if n+1-first == words {
			p.reserved.AddWords((isa.AGPR0 + machine.PhysReg(first)).Words(words))
			return first, true
		}
	}
	return 0, false
}

const unitBytes = machine.UnitBits / 8

// life runs from a bundle's first point to its last.
type life struct {
	root       machine.Reg
	start, end point
}

func (p *Pass) lifeOf(root machine.Reg) life {
	all, cells := life{root: root, start: p.points}, p.allCells(&p.regs[root])
	for i := range cells {
		if segments := p.segmentsOf(&cells[i]); len(segments) > 0 {
			all.start, all.end = min(all.start, segments[0].start), max(all.end, segments[len(segments)-1].end)
		}
	}
	return all
}
