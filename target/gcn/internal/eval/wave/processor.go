package wave

import (
	"fmt"
	"strconv"
	"strings"
)

// Processor holds the facts about a processor that change what instructions do.
type Processor struct {
	Name        string
	Generation  int // 9 for gfx90a
	Lanes       int
	FlatScratch bool // the stack pointer counts a lane's bytes, not a wave's
	SRAMECC     bool // a D16 load may clear the other half of its register
	PackedIDs   bool // the three work-item ids share a register
}

// NewProcessor describes the named processor with features such as "+wavefrontsize64".
func NewProcessor(name, features string) (*Processor, error) {
	digits, named := strings.CutPrefix(name, "gfx")
	generation, err := strconv.Atoi(digits[:max(len(digits)-2, 0)])
	if !named || err != nil || generation < 7 || generation > 12 {
		return nil, fmt.Errorf("the processor %q is not modelled", name)
	}
	has := func(setting string) bool { // a feature's last setting holds
		at := strings.LastIndex(features+",", setting[1:]+",")
		return at > 0 && features[at-1] == setting[0]
	}
	cdna3 := strings.HasPrefix(name, "gfx94") || name == "gfx950"
	p := &Processor{
		Name: name, Generation: generation, Lanes: MaxLanes,
		FlatScratch: generation >= 11 || cdna3 || has("+enable-flat-scratch"),
		SRAMECC:     (cdna3 || name == "gfx906" || name == "gfx908" || name == "gfx90a") && !has("-sramecc"),
		PackedIDs:   generation >= 11 || cdna3 || name == "gfx90a",
	}
	if generation >= 10 && !has("+wavefrontsize64") {
		p.Lanes = 32
	}
	return p, nil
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

// UnscaleStackAddress returns the lane's address for one that a DAG gives. A call's stack arguments
// are stored through the stack pointer itself, although that may count a whole wave's bytes.
func (p *Processor) UnscaleStackAddress(address uint64) uint64 {
	const argumentArea = 1 << 12
	if offset := address - stackTop*p.StackScale(); offset < argumentArea {
		return stackTop + offset
	}
	return address
}
