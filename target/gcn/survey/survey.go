// Package survey describes all AMDGPU processors at once, for the tools that judge a rule set as
// a whole. It serves this module, and is not part of the stable API.
package survey

import (
	"iter"
	"slices"
	"strings"

	"github.com/gcn-isel/gcn-isel/dag"
	"github.com/gcn-isel/gcn-isel/internal/table"
	"github.com/gcn-isel/gcn-isel/target/gcn/internal/chip"
	"github.com/gcn-isel/gcn-isel/target/gcn/internal/hooks"
	"github.com/gcn-isel/gcn-isel/target/gcn/internal/spelling"
)

// Variant is a processor with one choice of its options.
type Variant struct {
	Processor string
	Options   string // "+a,-b"
	// Answer settles a condition that asks for a feature or a hook.
	Answer func(*table.Condition) bool
}

func (v Variant) String() string {
	if v.Options == "" {
		return v.Processor
	}
	return v.Processor + " with " + v.Options
}

// Variants returns each processor with every choice of the options that the conditions ask about.
// A condition's hook is Go code that may say anything, so each is tried both ways.
func Variants(conditions []table.Condition) (variants []Variant) {
	var features, asked []string
	for _, c := range conditions {
		if c.Kind == table.HasFeature && !slices.Contains(features, c.Feature) {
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
			variants = append(variants, Variant{c.CPU, c.Features, func(k *table.Condition) bool {
				return k.Kind == table.AskHook && slices.Contains(yes, k.Name) ||
					k.Kind == table.HasFeature && c.Has(k.Feature)
			}})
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
	answer := func(k *table.Condition) bool { return k.Kind == table.AskHook || c.Has(k.Feature) }
	return Variant{c.CPU, c.Features, answer}, nil
}

// ModeKeys names the bits of a function's mode, from the lowest up.
func ModeKeys() []string { return spelling.ModeKeys }

// Question returns the name of the feature or the hook that a condition asks about, or "".
func Question(c *table.Condition) string {
	if c.Kind == table.AskHook {
		return c.Name
	}
	return c.Feature
}

// Unknown is the Processor of a variant that [Imagined] gives.
const Unknown = "an unknown processor"

// generations are the features of which each implies those before it.
var generations = []string{"ci-insts", "gfx8-insts", "gfx9-insts", "gfx10-insts", "gfx11-insts", "gfx12-insts"}

// Imagined yields a variant for each way in which a processor, known or not, could answer the questions.
func Imagined(questions []string) iter.Seq[Variant] {
	return func(yield func(Variant) bool) {
		for choice := range 1 << len(questions) {
			answers, options := map[string]bool{}, make([]string, len(questions))
			for i, question := range questions {
				answers[question] = choice>>i&1 != 0
				options[i] = sign(answers[question]) + question
			}
			answer := func(k *table.Condition) bool { return answers[Question(k)] }
			if complete(answers) && !yield(Variant{Unknown, strings.Join(options, ","), answer}) {
				return
			}
		}
	}
}

func sign(on bool) string {
	if on {
		return "+"
	}
	return "-"
}

// complete adds the answers that follow from the given ones, and reports whether they agree.
func complete(answers map[string]bool) bool {
	implied := false
	for _, feature := range slices.Backward(generations) {
		on, given := answers[feature]
		if given && !on && implied {
			return false
		}
		implied = implied || on
		answers[feature] = implied
	}
	wave32, has32 := answers["wavefrontsize32"]
	wave64, has64 := answers["wavefrontsize64"]
	answers["wavefrontsize32"] = wave32 || has64 && !wave64
	answers["wavefrontsize64"] = !answers["wavefrontsize32"]
	return !has32 || !has64 || wave32 != wave64
}

// Hooks returns a function that reports whether a hook is built in. Every processor has the same.
func Hooks(ops *dag.OpSet) func(kind table.HookKind, name string) bool {
	c, _ := chip.New(dag.Target{CPU: chip.Samples()[0]}) // it is in the table
	all := hooks.Target(c, ops).Hooks[0]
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
