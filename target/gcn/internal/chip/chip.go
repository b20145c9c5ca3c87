package chip

import (
	"fmt"
	"slices"
	"strings"

	"github.com/gcn-isel/gcn-isel/dag"
)

// Generation is a major version of the instruction set.
type Generation uint8

// The supported generations.
const (
	GFX7 Generation = 7 + iota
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
	dag.Target // as it was asked for, with the triple filled in
	Generation Generation
	WaveSize   int
	features   map[string]bool
}

// Names returns the supported processors, oldest first.
func Names() (names []string) {
	for _, p := range processors {
		names = append(names, p.name)
	}
	return names
}

// New settles a processor's features. Features that no rule asks about are accepted and have no
// effect, since a module's functions name many; see [CheckFeatures].
func New(target dag.Target) (*Chip, error) {
	at := slices.IndexFunc(processors, func(p processor) bool { return p.name == target.CPU })
	switch {
	case target.CPU == "":
		return nil, fmt.Errorf("no processor: name one of %s", strings.Join(Names(), ", "))
	case at < 0:
		return nil, fmt.Errorf("unsupported processor %q: it must be one of %s", target.CPU, strings.Join(Names(), ", "))
	case target.Triple == "":
		target.Triple = DefaultTriple
	case !strings.HasPrefix(target.Triple, "amdgcn"):
		return nil, fmt.Errorf("unsupported target triple %q: it must start with amdgcn", target.Triple)
	}
	p := processors[at]
	c := &Chip{Target: target, Generation: p.generation, features: make(map[string]bool, len(p.features)+len(hsaFeatures))}
	for _, name := range p.features {
		c.features[name] = true
	}
	if c.IsHSA() {
		for _, name := range hsaFeatures {
			c.features[name] = true
		}
	}
	if err := c.apply(target.Features); err != nil {
		return nil, err
	}
	switch {
	case c.Has("wavefrontsize32") && c.Generation < GFX10:
		return nil, fmt.Errorf("%s has no wave32", c.CPU)
	case c.Has("real-true16") && c.Generation < GFX11:
		return nil, fmt.Errorf("%s has no 16-bit registers (real-true16)", c.CPU)
	}
	if c.WaveSize = 64; c.Has("wavefrontsize32") {
		c.WaveSize = 32
	}
	return c, nil
}

func (c *Chip) apply(features string) error {
	otherWave := map[string]string{"wavefrontsize32": "wavefrontsize64", "wavefrontsize64": "wavefrontsize32"}
	for feature := range strings.FieldsFuncSeq(features, isSeparator) {
		on, name := feature[0] == '+', feature[1:]
		if !on && feature[0] != '-' {
			return fmt.Errorf("the feature %q must start with + or -", feature)
		}
		if other, isWave := otherWave[name]; isWave {
			c.features[other] = !on
		}
		c.features[name] = on
	}
	return nil
}

func isSeparator(r rune) bool { return r == ',' || r == ' ' }

// CheckFeatures reports a feature that no processor is known to have, which in a list that a
// person typed is a misspelling.
func CheckFeatures(features string) error {
	for feature := range strings.FieldsFuncSeq(features, isSeparator) {
		name := strings.TrimLeft(feature, "+-")
		has := func(p processor) bool { return slices.Contains(p.features, name) }
		if !slices.Contains(hsaFeatures, name) && !slices.Contains(optionalFeatures, name) && !slices.ContainsFunc(processors, has) {
			return fmt.Errorf("unknown feature %q; docs/processors.md lists the features", name)
		}
	}
	return nil
}

// Has reports whether a feature is on.
func (c *Chip) Has(feature string) bool { return c.features[feature] }

// IsHSA reports whether the target is the amdhsa operating system.
func (c *Chip) IsHSA() bool { return strings.Contains(c.Triple, "amdhsa") }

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
