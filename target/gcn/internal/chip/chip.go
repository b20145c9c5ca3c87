package chip

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/gcn-isel/gcn-isel/dag"
)

// Generation is a major version of the instruction set.
type Generation uint8

// The supported generations.
const (
	GFX6 Generation = 6 + iota
	GFX7
	GFX8
	GFX9
	GFX10
	GFX11
	GFX12
)

// DefaultTriple is the target triple of a function that names none.
const DefaultTriple = "amdgcn-amd-amdhsa"

// Chip is a processor with its features settled.
type Chip struct {
	// Target is as it was asked for, with the triple filled in and a target id's settings made features.
	dag.Target
	Name           string // gfx803, where CPU may be fiji
	Generation     Generation
	WaveSize       int
	XNACK, SRAMECC Setting
	Resources

	machine  uint8
	features map[string]bool
}

// Names returns the supported processors, oldest first, and then the generic targets.
func Names() (names []string) {
	for _, p := range processors {
		names = append(names, p.name)
	}
	return names
}

// Samples returns one processor of each of the main families, for sweeps that cannot afford all.
func Samples() []string {
	return []string{"gfx700", "gfx803", "gfx900", "gfx908", "gfx90a", "gfx942", "gfx1030", "gfx1100", "gfx1200"}
}

// New settles a processor's features. The processor may have an old name, or be a target id such
// as gfx90a:xnack-. A feature may have any name; see [CheckFeatures].
func New(target dag.Target) (*Chip, error) {
	cpu, settings, isTargetID := strings.Cut(target.CPU, ":")
	p, err := find(cpu)
	if err != nil {
		return nil, err
	}
	target.CPU, target.Triple = cpu, cmp.Or(target.Triple, DefaultTriple)
	if architecture, _, _ := strings.Cut(target.Triple, "-"); architecture != "amdgcn" {
		return nil, fmt.Errorf("unsupported target triple %q: it must start with amdgcn", target.Triple)
	}
	c := &Chip{Target: target, Name: p.name, Generation: p.generation, machine: p.machine}
	c.setDefaults(p)
	if isTargetID {
		if err := c.applyTargetID(settings); err != nil {
			return nil, err
		}
	}
	if err := c.applyFeatures(); err != nil {
		return nil, err
	}
	c.XNACK, c.SRAMECC = c.settle("xnack"), c.settle("sramecc")
	c.Resources = c.resources()
	return c, nil
}

func find(name string) (processor, error) {
	if name == "" {
		return processor{}, fmt.Errorf("no processor: name one of %s", strings.Join(Names(), ", "))
	}
	for _, old := range oldNames {
		if old[0] == name {
			name = old[1]
		}
	}
	if at := slices.IndexFunc(processors, func(p processor) bool { return p.name == name }); at >= 0 {
		return processors[at], nil
	}
	cause := "it must be one of " + strings.Join(Names(), ", ")
	for _, refusal := range refusals {
		if refusal[0] == name {
			cause = refusal[1]
		}
	}
	return processor{}, fmt.Errorf("unsupported processor %q: %s", name, cause)
}

func (c *Chip) setDefaults(p processor) {
	const mostFeatures = 160
	c.features = make(map[string]bool, mostFeatures)
	words := p.features + " " + defaultOptions
	if c.IsHSA() {
		words += hsaOptions
	}
	for word := range strings.FieldsSeq(words) {
		name, removed := strings.CutPrefix(word, "-")
		c.features[name] = !removed
	}
	// gfx6 has no flat instructions, and after gfx7 a buffer instruction cannot take a whole address.
	c.features["flat-for-global"] = c.Generation > GFX7 || c.Generation == GFX7 && c.IsHSA()
}

func (c *Chip) applyFeatures() error {
	usualSize := 64
	if c.Generation >= GFX10 {
		usualSize = 32
	}
	c.WaveSize = usualSize
	for feature := range switches(c.Features) {
		if feature[0] != '+' && feature[0] != '-' {
			return fmt.Errorf("the feature %q must start with + or -", feature)
		}
		on, name := feature[0] == '+', feature[1:]
		c.features[name] = on
		digits, isWaveSize := strings.CutPrefix(name, "wavefrontsize")
		if size, err := strconv.Atoi(digits); isWaveSize && err == nil && on {
			c.WaveSize = size
		} else if isWaveSize && size == c.WaveSize {
			c.WaveSize = usualSize
		}
	}
	c.features["wavefrontsize32"], c.features["wavefrontsize64"] = c.WaveSize == 32, c.WaveSize == 64
	switch {
	case c.WaveSize != 64 && c.WaveSize != usualSize:
		return fmt.Errorf("%s has no wave%d (wavefrontsize%[2]d)", c.CPU, c.WaveSize)
	case c.Has("real-true16") && c.Generation < GFX11:
		return fmt.Errorf("%s has no 16-bit registers (real-true16)", c.CPU)
	case c.Has("flat-for-global") && !c.Has("flat-address-space"):
		return fmt.Errorf("%s has no flat instructions (flat-for-global)", c.CPU)
	}
	return nil
}

// Has reports whether a feature is on. For xnack and sramecc, that is whether it may be.
func (c *Chip) Has(feature string) bool { return c.features[feature] }

// IsHSA reports whether the target is the amdhsa operating system.
func (c *Chip) IsHSA() bool { return strings.Contains(c.Triple, "amdhsa") }

// isPAL reports whether the target is the amdpal operating system.
func (c *Chip) isPAL() bool { return strings.Contains(c.Triple, "amdpal") }

// isMesa reports whether the target is the mesa3d operating system.
func (c *Chip) isMesa() bool { return strings.Contains(c.Triple, "mesa3d") }

// FlatScratch reports whether private memory is reached by scratch instructions and not a buffer.
func (c *Chip) FlatScratch() bool {
	return c.Has("architected-flat-scratch") || c.Has("enable-flat-scratch") && c.Has("flat-scratch-insts")
}

// BusLimit returns how many scalar registers and literals a vector instruction can read.
func (c *Chip) BusLimit() int {
	if c.Generation >= GFX10 {
		return 2
	}
	return 1
}

// The address spaces.
const (
	Flat       dag.AddrSpace = 0
	Global     dag.AddrSpace = 1
	Region     dag.AddrSpace = 2
	Local      dag.AddrSpace = 3
	Constant   dag.AddrSpace = 4
	Private    dag.AddrSpace = 5
	Constant32 dag.AddrSpace = 6
)

// IsShort reports whether an address space's pointers have 32 bits.
func IsShort(space dag.AddrSpace) bool {
	return space == Region || space == Local || space == Private || space == Constant32
}

// IsWide reports whether an address space's pointers are the 64-bit addresses that the host knows too.
func IsWide(space dag.AddrSpace) bool { return space == Flat || space == Global || space == Constant }
