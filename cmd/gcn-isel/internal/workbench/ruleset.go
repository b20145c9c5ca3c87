package workbench

import (
	"fmt"
	"math/big"
	"path/filepath"
	"slices"
	"strings"

	"github.com/gcn-isel/gcn-isel/cmd/gcn-isel/internal/driver"
	"github.com/gcn-isel/gcn-isel/dag"
	"github.com/gcn-isel/gcn-isel/internal/table"
	"github.com/gcn-isel/gcn-isel/internal/tablegen"
	"github.com/gcn-isel/gcn-isel/patterns"
	"github.com/gcn-isel/gcn-isel/target/gcn/rules"
	"github.com/gcn-isel/gcn-isel/target/gcn/survey"
)

// open starts a session whose rules have their source trees and binding names.
func open(options driver.Options) (*driver.Session, error) {
	options.CompileBuiltin = true
	return driver.Open(options)
}

// maxRulesPerNode bounds the work of check and diff, which compare each pair of rules for one operation.
const maxRulesPerNode = 4096

// compile compiles files on top of the built-in description, or in its place if the first is a
// whole copy of it.
func compile(options driver.Options, files ...string) (*rules.Set, error) {
	source := options.RuleSource()
	if source.Whole = len(files) > 0 && isWhole(source, files[0]); source.Whole {
		source.Files = slices.Concat(files, source.Files)
	} else {
		source.Files = slices.Concat(source.Files, files)
	}
	set, err := rules.Compile(source)
	if err != nil {
		return nil, err
	}
	counts := map[dag.Op]int{}
	for _, r := range set.Compiled.Rules {
		if counts[r.Source.Op]++; counts[r.Source.Op] > maxRulesPerNode {
			return nil, r.Def.Errorf("too many rules for %s to compare in pairs (limit: %d, counting commuted forms)",
				set.Ops().Info(r.Source.Op).Name, maxRulesPerNode)
		}
	}
	return set, nil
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

// rule is a compiled rule with what the analyses need of it.
type rule struct {
	*patterns.Rule
	meaning
	name  string
	index int
	// where has a bit for each of the variants on which the rule applies.
	where         *big.Int
	isCommutative bool // its root is
}

func (r *rule) String() string { return fmt.Sprintf("%s (%s)", r.name, place(r.Def)) }

// place returns the line of a record and, for one from a multiclass, of the outermost defm.
func place(def *tablegen.Record) string {
	text := line(def.Pos())
	if trail := def.Trail(); len(trail) > 0 {
		text += ", from " + line(trail[len(trail)-1])
	}
	return text
}

func line(pos tablegen.Pos) string { return fmt.Sprintf("%s:%d", pos.File, pos.Line) }

// isBuiltin reports whether a record comes wholly from the built-in description.
func isBuiltin(def *tablegen.Record) bool {
	pos := def.Pos()
	if trail := def.Trail(); len(trail) > 0 {
		pos = trail[len(trail)-1]
	}
	return strings.HasPrefix(pos.File, "target/gcn/rules/")
}

// variants lists the processors, each with every choice of the options that the sets ask about.
type variants []survey.Variant

func variantsOf(sets ...*rules.Set) variants {
	var conditions []table.Condition
	for _, set := range sets {
		conditions = append(conditions, set.Compiled.Table.Conditions...)
	}
	return survey.Variants(conditions)
}

// conditionSets holds, for each condition of a table, the variants on which it holds.
type conditionSets []*big.Int

func (vs variants) resolve(t *table.Table) conditionSets {
	sets := make(conditionSets, len(t.Conditions))
	for id := range sets {
		sets[id] = new(big.Int)
	}
	for i, v := range vs {
		for id, holds := range t.Resolve(v.Answer) {
			if holds {
				sets[id].SetBit(sets[id], i, 1)
			}
		}
	}
	return sets
}

func (sets conditionSets) all(conditions []table.ConditionID) *big.Int {
	where := new(big.Int).Set(sets[table.Always])
	for _, id := range conditions {
		where.And(where, sets[id])
	}
	return where
}

// first names one of the variants in a set.
func (vs variants) first(where *big.Int) string { return vs[where.TrailingZeroBits()].Name }

// shareProcessor reports whether two rules apply on some variant together.
func shareProcessor(a, b *rule) bool {
	x, y := a.where.Bits(), b.where.Bits()
	for i := range min(len(x), len(y)) {
		if x[i]&y[i] != 0 {
			return true
		}
	}
	return false
}

// mayCompete reports whether two rules may match one node on one processor. It overlooks a
// commutative node of two constants, which whatever made the DAG would have folded: else every
// two rules for different constants would compete through their commuted forms.
func mayCompete(a, b *rule) bool {
	if !shareProcessor(a, b) || !a.mayOverlap(&b.meaning) {
		return false
	}
	isConstant := func(r *rule, operand int) bool {
		t := r.Source.Children[operand]
		return t.Kind == patterns.Int || t.Kind == patterns.Operation && t.Op.IsConstant()
	}
	if !a.isCommutative || len(a.Source.Children) != 2 || len(b.Source.Children) != 2 {
		return true
	}
	for operand := range 2 {
		if isConstant(a, operand) && !isConstant(b, operand) && isConstant(b, 1-operand) && !isConstant(a, 1-operand) {
			return false
		}
	}
	return true
}

// contested returns the variants on which the order of two competing rules may decide a node,
// because none of the earlier rules is sure to take it.
func contested(a, b *rule, earlier []*rule) *big.Int {
	where, both := new(big.Int).And(a.where, b.where), meaning{tests: slices.Concat(a.tests, b.tests)}
	for i := 0; i < len(earlier) && where.Sign() != 0; i++ {
		if earlier[i].covers(&both) {
			where.AndNot(where, earlier[i].where)
		}
	}
	return where
}

// analyze returns a set's rules in rule order.
func analyze(set *rules.Set, sets conditionSets) []*rule {
	t := set.Compiled.Table
	all := make([]*rule, len(t.Rules))
	for i := range t.Rules {
		source := set.Compiled.Rules[i]
		all[i] = &rule{source, meaningOf(&set.Compiled, &t.Rules[i]), t.Rules[i].Name, i, sets.all(source.Conditions),
			set.Ops().Info(source.Source.Op).Properties&dag.Commutative != 0}
	}
	return all
}

// byRoot groups rules by the operation at their root, and keeps their order.
func byRoot(all []*rule) map[dag.Op][]*rule {
	groups := map[dag.Op][]*rule{}
	for _, r := range all {
		groups[r.Source.Op] = append(groups[r.Source.Op], r)
	}
	return groups
}
