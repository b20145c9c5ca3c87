package chip

import (
	"slices"
	"strings"

	"github.com/gcn-isel/gcn-isel/dag"
)

// Variants returns each processor with every valid choice of the options among the given
// features. An option is a feature that users switch, as opposed to a fact of the hardware.
func Variants(features []string) (chips []*Chip) {
	options := slices.DeleteFunc(slices.Concat([]string{"real-true16", "sramecc"}, hsaFeatures, optionalFeatures),
		func(option string) bool { return !slices.Contains(features, option) })
	for _, p := range processors {
		c, _ := New(dag.Target{CPU: p.name}) // a processor's own features are valid
		chips = append(chips, c)
	}
	for _, option := range append(options, "wavefrontsize64") {
		for _, base := range chips {
			target, sign := base.Target, ",+"
			if base.Has(option) {
				sign = ",-"
			}
			target.Features = strings.TrimPrefix(target.Features+sign+option, ",")
			if c, err := New(target); err == nil {
				chips = append(chips, c)
			}
		}
	}
	return chips
}
