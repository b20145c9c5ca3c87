// Package survey describes all AMDGPU processors at once, for the tools that judge a rule set as
// a whole. It serves this module, and is not part of the stable API.
package survey

import (
	"slices"

	"github.com/gcn-isel/gcn-isel/dag"
	"github.com/gcn-isel/gcn-isel/internal/table"
	"github.com/gcn-isel/gcn-isel/target/gcn/internal/chip"
	"github.com/gcn-isel/gcn-isel/target/gcn/internal/hooks"
)

// Variant is a processor with one choice of its options.
type Variant struct {
	Name string
	// Answer settles a condition that asks for a feature or a hook.
	Answer func(*table.Condition) bool
}

// Variants returns each processor with every choice of the options that the conditions ask about.
// A condition's hook is Go code that may say anything, so each is tried both ways.
func Variants(conditions []table.Condition) (variants []Variant) {
	var features, asked []string
	for _, c := range conditions {
		if c.Kind == table.HasFeature {
			features = append(features, c.Feature)
		} else if c.Kind == table.AskHook && !slices.Contains(asked, c.Name) {
			asked = append(asked, c.Name)
		}
	}
	answers := [][]string{asked} // each lists the hooks that say yes
	for i := range asked {
		answers = append(answers, asked[i:i+1], slices.Concat(asked[:i], asked[i+1:]))
	}
	chips := chip.Variants(features)
	for _, yes := range answers {
		for _, c := range chips {
			variants = append(variants, variant(c, yes))
		}
	}
	return variants
}

// Processor returns the variant for one target. It takes every condition's hook to say yes.
func Processor(target dag.Target) (Variant, error) {
	c, err := chip.New(target)
	if err != nil {
		return Variant{}, err
	}
	return Variant{c.CPU, func(k *table.Condition) bool { return k.Kind == table.AskHook || c.Has(k.Feature) }}, nil
}

func variant(c *chip.Chip, yes []string) Variant {
	name := c.CPU
	if c.Features != "" {
		name += " with " + c.Features
	}
	return Variant{name, func(k *table.Condition) bool {
		return k.Kind == table.AskHook && slices.Contains(yes, k.Name) || k.Kind == table.HasFeature && c.Has(k.Feature)
	}}
}

// Hooks returns a function that reports whether a hook is built in. Every processor has the same.
func Hooks(ops *dag.OpSet) func(kind table.HookKind, name string) bool {
	all := hooks.Target(chip.Variants(nil)[0], ops).Hooks[0]
	return func(kind table.HookKind, name string) (ok bool) {
		switch kind {
		case table.PredicateHook:
			_, ok = all.Predicates[name]
		case table.ComplexHook:
			_, ok = all.ComplexPatterns[name]
		case table.TransformHook:
			_, ok = all.Transforms[name]
		case table.ConditionHook:
			_, ok = all.Conditions[name]
		}
		return ok
	}
}
