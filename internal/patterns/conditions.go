package patterns

import (
	"math"
	"slices"
	"strings"

	"github.com/gcn-isel/gcn-isel/dag"
	"github.com/gcn-isel/gcn-isel/internal/table"
	"github.com/gcn-isel/gcn-isel/internal/tablegen"
)

// Guard is what must hold of the processor and the function for a rule to apply.
type Guard struct {
	Conditions []table.ConditionID
	// The function's mode, masked with ModeMask, must be Mode.
	ModeMask, Mode dag.Mode
}

// guardOf gathers a record's predicates. There are several fields for them, so that nested let
// statements can each set one without overriding the others.
func (c *compiler) guardOf(r *tablegen.Record) (g Guard) {
	predicates := append(r.Defs("Predicates"), r.Defs("OtherPredicates")...)
	for _, field := range [...]string{"SubtargetPredicate", "WaveSizePredicate", "True16Predicate",
		"AssemblerPredicate"} {
		if p := r.Def(field); p != nil {
			predicates = append(predicates, p)
		}
	}
	for _, p := range predicates {
		if p.IsA(c.class.modePredicate) {
			g.ModeMask |= dag.Mode(p.Int("Mask"))
			g.Mode |= dag.Mode(p.Int("Value"))
		} else {
			g.require(c.condition(p))
		}
	}
	return g
}

func (g *Guard) require(conditions ...table.ConditionID) {
	for _, id := range conditions {
		if id != table.Always && !slices.Contains(g.Conditions, id) {
			g.Conditions = append(slices.Clip(g.Conditions), id)
		}
	}
}

// condition compiles a Predicate record. A nil record is the condition that always holds.
func (c *compiler) condition(r *tablegen.Record) table.ConditionID {
	if r == nil {
		return table.Always
	}
	if id, ok := idOf(c.conditions, r); ok {
		return id
	}
	if r.IsA(c.class.modePredicate) {
		c.fail("%s depends on the function's mode, so it can guard a rule but cannot be part of another predicate",
			r.Name())
	}
	condition := table.Condition{Name: r.Name(), Pos: c.pos(r.Pos()), Needs: r.Text("Needs"),
		Feature: r.Text("Feature")}
	switch code := strings.TrimSpace(r.Text("CondString")); {
	case code == "true":
		condition.Kind = table.AllOf
	case code == "false":
		condition.Kind = table.AnyOf
	case code != "":
		condition.Kind = table.AskHook
		if r.Anonymous() {
			c.fail("the code of a Predicate is not run: a Go hook is bound by the name of its record, and this " +
				"record has none")
		}
	case condition.Feature != "":
		condition.Kind = table.HasFeature
	default:
		condition.Kind = table.ConditionKind(r.Int("Combine"))
		var terms []table.ConditionID
		for _, term := range r.Defs("Terms") {
			if term == r {
				c.fail("%s is defined by itself", r.Name())
			}
			terms = append(terms, c.condition(term))
		}
		condition.Terms = c.pools.conditions.add(&c.table.ConditionLists, terms)
	}
	if condition.Needs == "" {
		condition.Needs = condition.Name
	}
	id := table.ConditionID(len(c.table.Conditions))
	c.limit(len(c.table.Conditions), math.MaxUint16, "predicates")
	c.conditions[r] = id
	c.table.Conditions = append(c.table.Conditions, condition)
	return id
}
