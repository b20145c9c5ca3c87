package codeobject

import (
	"sync"

	"github.com/gcn-isel/gcn-isel/target/gcn/internal/chip"
	"github.com/gcn-isel/gcn-isel/target/gcn/internal/funcinfo"
	"github.com/gcn-isel/gcn-isel/target/gcn/internal/occupancy"
)

// Target is what a code object depends on of a processor, looked up once.
type Target struct {
	occupancy.Model
	id         string
	flags      uint32 // of the ELF header
	generation chip.Generation
	WaveSize   int

	isGeneric                      bool
	hasAGPRs, sharesAGPRs          bool
	setsScratch, preloadsArguments bool
	splitsGroups, pairsUnits       bool
}

// Targets gives the target of each module that is compiled for one processor, of gfx9 or later. It is
// safe for concurrent use.
type Targets struct {
	chip    *chip.Chip
	plain   *Target
	byModes sync.Map // of *Target, by funcinfo.Module.Modes
}

// NewTargets returns the targets of a processor.
func NewTargets(c *chip.Chip) *Targets { return &Targets{chip: c, plain: newTarget(c)} }

// For returns the target of a module, which may be nil. If the module asks for xnack or sramecc to be on
// or off and the processor was named without that, the code object asks for the same.
func (ts *Targets) For(m *funcinfo.Module) (*Target, error) {
	if m == nil || m.Modes == "" {
		return ts.plain, nil
	}
	if known, ok := ts.byModes.Load(m.Modes); ok {
		return known.(*Target), nil
	}
	named := ts.chip.Target
	named.Features = m.Modes + named.Features
	c, err := chip.New(named)
	if err != nil {
		return nil, err
	}
	known, _ := ts.byModes.LoadOrStore(m.Modes, newTarget(c))
	return known.(*Target), nil
}

func newTarget(c *chip.Chip) *Target {
	return &Target{
		Model:             occupancy.For(c),
		id:                c.TargetID(),
		flags:             c.ELFFlags(),
		generation:        c.Generation,
		WaveSize:          c.WaveSize,
		isGeneric:         c.IsGeneric(),
		hasAGPRs:          c.Has("mai-insts"),
		sharesAGPRs:       c.Has("gfx90a-insts"),
		setsScratch:       c.Has("architected-flat-scratch"),
		preloadsArguments: c.Has("kernarg-preload"),
		splitsGroups:      c.Has("tgsplit"),
		pairsUnits:        c.Generation >= chip.GFX10 && !c.Has("cumode"),
	}
}

// The instructions that fill gaps in code.
const (
	noOperation = 0xbf800000
	codeEnd     = 0xbf9f0000
)

// ending is the filler that follows the last function, so that prefetch stays within the code.
type ending struct {
	word         uint32
	align, bytes uint64
}

func (t *Target) ending() ending {
	switch {
	case t.sharesAGPRs:
		return ending{noOperation, 64, 16 * 64}
	case t.generation >= chip.GFX11:
		return ending{codeEnd, 128, 3 * 128}
	case t.generation == chip.GFX10:
		return ending{codeEnd, 64, 3 * 64}
	}
	return ending{align: 1}
}
