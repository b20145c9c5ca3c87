package survey

import (
	"maps"
	"slices"
	"strings"

	"github.com/gcn-isel/gcn-isel/internal/patterns/llvmtree"
	"github.com/gcn-isel/gcn-isel/internal/table"
	"github.com/gcn-isel/gcn-isel/target/gcn/internal/llvmrules"
)

// TreeConditions returns the predicates of one of LLVM's trees as the conditions of a table, and the id
// of each by its name. One whose C++ is opaque has none.
func TreeConditions(tree *llvmtree.Tree) (*table.Table, map[string]table.ConditionID) {
	t := &table.Table{Conditions: []table.Condition{table.Never: {Kind: table.AnyOf},
		table.Always: {Kind: table.AllOf}}}
	ids := map[string]table.ConditionID{}
	for _, name := range slices.Sorted(maps.Keys(tree.Predicates)) {
		if formula, ok := llvmrules.InFeatures(tree, tree.Predicates[name]); ok {
			ids[name] = addCondition(t, formula)
			t.Conditions[ids[name]].Name = name
		}
	}
	return t, ids
}

func addCondition(t *table.Table, f llvmtree.Formula) table.ConditionID {
	kinds := [...]table.ConditionKind{
		llvmtree.Atom: table.HasFeature, llvmtree.AllOf: table.AllOf, llvmtree.AnyOf: table.AnyOf,
		llvmtree.Not: table.NoneOf,
	}
	var terms []table.ConditionID
	for _, term := range f.Terms {
		terms = append(terms, addCondition(t, term))
	}
	start := uint32(len(t.ConditionLists))
	t.ConditionLists = append(t.ConditionLists, terms...)
	span := table.Span[table.ConditionID]{Start: start, End: start + uint32(len(terms))}
	t.Conditions = append(t.Conditions, table.Condition{Kind: kinds[f.Kind], Feature: f.Atom, Terms: span})
	return table.ConditionID(len(t.Conditions) - 1)
}

// treeOptions are the features that users switch, each with one that a processor must have to offer it.
var treeOptions = [][2]string{
	{"wavefrontsize64", "gfx10-insts"}, {"real-true16", "true16"}, {"enable-flat-scratch", "flat-scratch-insts"},
	{"xnack", "xnack-support"}, {"sramecc", "sramecc-support"}, {"unaligned-access-mode", "unaligned-buffer-access"},
}

// TreeVariants returns, for each of LLVM's trees, the same list of processors and options, answered by
// that tree's own table of processors. One that a tree lacks has the features that the first to have it gives.
func TreeVariants(trees ...*llvmtree.Tree) [][]Variant {
	variants, seen := make([][]Variant, len(trees)), map[string]bool{}
	for _, tree := range trees {
		for _, p := range tree.Processors {
			if seen[p.Name] || !strings.HasPrefix(p.Name, "gfx") { // the others are old names
				continue
			}
			seen[p.Name] = true
			for _, options := range optionChoices(p) {
				for i, own := range trees {
					variants[i] = append(variants[i], treeVariant(processorIn(own, p), options))
				}
			}
		}
	}
	return variants
}

func processorIn(tree *llvmtree.Tree, p llvmtree.Processor) llvmtree.Processor {
	if at := slices.IndexFunc(tree.Processors, func(own llvmtree.Processor) bool {
		return own.Name == p.Name
	}); at >= 0 {
		return tree.Processors[at]
	}
	return p
}

// optionChoices returns each subset of the options that a processor offers.
func optionChoices(p llvmtree.Processor) [][]string {
	choices := [][]string{nil}
	for _, option := range treeOptions {
		for _, choice := range choices {
			if slices.Contains(p.Features, option[1]) {
				choices = append(choices, append(slices.Clip(choice), option[0]))
			}
		}
	}
	return choices
}

// treeVariant returns a processor with some options switched from their defaults.
func treeVariant(p llvmtree.Processor, switched []string) Variant {
	has := map[string]bool{"unaligned-access-mode": true}
	for _, feature := range p.Features {
		has[feature] = true
	}
	has["xnack"], has["sramecc"] = has["xnack-support"], has["sramecc-support"]
	var options []string
	for _, option := range switched {
		has[option] = !has[option]
		options = append(options, sign(has[option])+option)
	}
	has["wavefrontsize32"] = !has["wavefrontsize64"]
	return Variant{p.Name, strings.Join(options, ","), func(k *table.Condition) bool { return has[k.Feature] }}
}
