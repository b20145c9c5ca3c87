package workbench

import (
	"fmt"
	"path/filepath"
	"slices"

	"github.com/gcn-isel/gcn-isel/cmd/gcn-isel/internal/driver"
	"github.com/gcn-isel/gcn-isel/dag"
	"github.com/gcn-isel/gcn-isel/internal/patterns/llvmtree"
	"github.com/gcn-isel/gcn-isel/internal/table"
	"github.com/gcn-isel/gcn-isel/internal/tablegen"
	"github.com/gcn-isel/gcn-isel/target/gcn/rules"
)

// ruleSet is what check and diff judge: a description in our dialect, or one of LLVM's trees.
type ruleSet struct {
	*table.Table // of a tree, it has only conditions
	rules        []*rule

	compiled *rules.Set     // nil for a tree
	tree     *llvmtree.Tree // nil for our dialect

	variants variants
	sets     conditionSets
}

// These bound the work of check and diff, which compare each pair of rules for one operation.
const (
	maxRulesPerNode     = 4096
	maxTreeRulesPerNode = 16384
)

// load compiles files on top of the built-in description, or in its place if the first is a whole copy
// of it, or LLVM's own.
func load(options driver.Options, files ...string) (*ruleSet, error) {
	added := options.RuleFiles
	options.RuleFiles = slices.Concat(files, added)
	if options.RuleSource().IsLLVMTree() {
		tree, err := options.ReadLLVMTree()
		if err != nil {
			return nil, err
		}
		set := ruleSetOfTree(tree)
		return set, set.checkSize(maxTreeRulesPerNode)
	}
	source := options.RuleSource()
	if source.Whole = len(files) > 0 && isWhole(source, files[0]); !source.Whole {
		source.Files = slices.Concat(added, files)
	}
	compiled, err := rules.Compile(source)
	if err != nil {
		return nil, err
	}
	set := ruleSetOf(compiled)
	return set, set.checkSize(maxRulesPerNode)
}

// isWhole reports whether a file is named gcn.td, or needs nothing of the built-in description
// and defines its base class itself.
func isWhole(source rules.Source, file string) bool {
	if filepath.Base(file) == "gcn.td" {
		return true
	}
	source.Files, source.Whole, source.Notes = []string{file}, true, nil
	records, err := source.Parse()
	return err == nil && records.Class("InstSI") != nil && records.Class("GCNPat") != nil
}

func ruleSetOf(compiled *rules.Set) *ruleSet {
	t := compiled.Compiled.Table
	set := &ruleSet{Table: t, compiled: compiled}
	for i := range t.Rules {
		r, root := ruleAt(t, i), compiled.Ops().Info(t.Rules[i].Op)
		r.meaning = meaningOf(&compiled.Compiled, &t.Rules[i])
		r.root, r.isCommutative = root.Name, root.Properties&dag.Commutative != 0
		set.rules = append(set.rules, r)
	}
	return set
}

func (s *ruleSet) checkSize(most int) error {
	counts := map[string]int{}
	for _, r := range s.rules {
		if counts[r.root]++; counts[r.root] > most {
			return &tablegen.Error{Pos: r.pos, Msg: fmt.Sprintf(
				"too many rules for %s to compare in pairs (limit: %d, counting commuted forms)", r.root, most)}
		}
	}
	return nil
}

// byRoot groups rules by the operation at their root, and keeps their order.
func byRoot(all []*rule) map[string][]*rule {
	groups := map[string][]*rule{}
	for _, r := range all {
		groups[r.root] = append(groups[r.root], r)
	}
	return groups
}
