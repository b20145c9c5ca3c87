package wave

import (
	"github.com/gcn-isel/gcn-isel/target/gcn/internal/chip"
	"github.com/gcn-isel/gcn-isel/target/gcn/internal/spelling"
)

// Processor holds the facts about a processor that change what instructions do.
type Processor struct {
	Chip       *chip.Chip
	Names      *spelling.Names
	Generation int // 9 for gfx90a
	Lanes      int

	FlatScratch bool // the stack pointer counts a lane's bytes, not a wave's
	// SetsUpScratch says that the hardware gives a wave its FLAT_SCRATCH, which code otherwise sets.
	SetsUpScratch bool
	SRAMECC       bool // a D16 load may clear the other half of its register
	PackedIDs     bool // the three work-item ids share a register
}

// NewProcessor describes a chip.
func NewProcessor(c *chip.Chip) *Processor {
	return &Processor{
		Chip:          c,
		Names:         spelling.For(c),
		Generation:    int(c.Generation),
		Lanes:         c.WaveSize,
		FlatScratch:   c.FlatScratch(),
		SetsUpScratch: c.Has("architected-flat-scratch"),
		SRAMECC:       c.SRAMECC.MayBeOn(),
		PackedIDs:     c.Has("packed-tid"),
	}
}

// AllLanes returns the mask of a full wave.
func (p *Processor) AllLanes() Mask { return 1<<uint(p.Lanes) - 1 }

// StackScale returns how many bytes the stack pointer moves for each byte of a lane's stack.
func (p *Processor) StackScale() uint64 {
	if p.FlatScratch {
		return 1
	}
	return uint64(p.Lanes)
}
