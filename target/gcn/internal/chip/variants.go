package chip

import (
	"slices"
	"strings"

	"github.com/gcn-isel/gcn-isel/dag"
)

// Variants returns each processor with every valid choice of the options among the given features.
// An option is a feature that users switch, as opposed to a fact of the hardware.
func Variants(features []string) (chips []*Chip) {
	for _, p := range processors {
		c, _ := New(dag.Target{CPU: p.name}) // a processor's own features are valid
		chips = append(chips, c)
	}
	switched := slices.DeleteFunc(slices.Clone(features), func(feature string) bool {
		return !hasWord(options, feature)
	})
	for _, option := range append(switched, "wavefrontsize64") {
		for _, base := range chips {
			target, sign := base.Target, ",+"
			if base.Has(option) {
				sign = ",-"
			}
			target.Features = strings.TrimPrefix(target.Features+sign+option, ",")
			if c, err := New(target); err == nil && c.Has(option) != base.Has(option) {
				chips = append(chips, c)
			}
		}
	}
	return chips
}
