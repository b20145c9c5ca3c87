package chip

import (
	"strings"

	"github.com/gcn-isel/gcn-isel/dag"
)

// Variants returns the processors with every valid choice of the options among the given features.
// An option is a feature that users switch, as opposed to a fact of the hardware. Of variants that
// agree in all the given features, it returns the first.
func Variants(features []string) (chips []*Chip) {
	seen := map[string]bool{}
	add := func(target dag.Target) {
		if c, err := New(target); err == nil && !seen[c.answers(features)] {
			seen[c.answers(features)] = true
			chips = append(chips, c)
		}
	}
	for _, name := range append(Samples(), Names()...) {
		add(dag.Target{CPU: name})
	}
	for _, option := range features {
		if !isOption(option) {
			continue
		}
		for _, base := range chips {
			target, sign := base.Target, ",+"
			if base.Has(option) {
				sign = ",-"
			}
			change := sign + option
			if option == "wavefrontsize32" {
				change = ",+wavefrontsize64"
			}
			target.Features = strings.TrimPrefix(target.Features+change, ",")
			add(target)
		}
	}
	return chips
}

// answers has one character for each of the features, which says whether it is on, and one for the
// generation, which decides the options that are valid.
func (c *Chip) answers(features []string) string {
	answers := make([]byte, len(features))
	for i, feature := range features {
		if c.Has(feature) {
			answers[i] = 1
		}
	}
	return string(append(answers, byte(c.Generation)))
}
