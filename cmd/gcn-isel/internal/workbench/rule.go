package workbench

import (
	"fmt"
	"math/big"
	"slices"
	"strings"

	"github.com/gcn-isel/gcn-isel/dag"
	"github.com/gcn-isel/gcn-isel/internal/patterns"
	"github.com/gcn-isel/gcn-isel/internal/patterns/llvmtree"
	"github.com/gcn-isel/gcn-isel/internal/table"
	"github.com/gcn-isel/gcn-isel/internal/tablegen"
	"github.com/gcn-isel/gcn-isel/target/gcn/survey"
)

// rule is what the commands know of a rule, whether it is one of a table or a pattern of LLVM's.
type rule struct {
	name string
	origin
	alternative int
	commuted    bool
	// sourceText, resultText and guardText are how it is shown.
	sourceText, resultText, guardText string
	rank
	conditions []table.ConditionID

	// The rest is for check and diff.
	meaning
	root          string // its operation
	isCommutative bool
	code          []string          // the C++ and the nodes that it depends on, each piece after its name
	pattern       *llvmtree.Pattern // nil unless it is one of LLVM's
	index         int
	where         *big.Int // has a bit for each of the variants on which it applies
}

// rank decides which of two rules is tried first.
type rank struct{ complexity, cost, size int }

// origin says which record made something.
type origin struct {
	record string
	pos    tablegen.Pos
	trail  []tablegen.Pos // the defms that made the record, innermost first
}

// recordID tells records apart. A name alone does not, since added files may use one again.
type recordID struct {
	name string
	pos  tablegen.Pos
}

func (o origin) id() recordID { return recordID{o.record, o.pos} }

func originOf(def *tablegen.Record) origin { return origin{def.Name(), def.Pos(), def.Trail()} }

func originInTree(o llvmtree.Origin) origin { return origin{o.Record, o.Pos, o.Trail} }

// outermost returns the place of the statement that made the record: its def, or the outermost defm.
func (o origin) outermost() tablegen.Pos {
	if len(o.trail) > 0 {
		return o.trail[len(o.trail)-1]
	}
	return o.pos
}

// place returns the line of a record and, for one from a multiclass, of the outermost defm.
func (o origin) place() string {
	if len(o.trail) > 0 {
		return line(o.pos) + ", from " + line(o.outermost())
	}
	return line(o.pos)
}

func line(pos tablegen.Pos) string { return fmt.Sprintf("%s:%d", pos.File, pos.Line) }

// isBuiltin reports whether a record comes wholly from the built-in description.
func (o origin) isBuiltin() bool { return isBuiltinFile(o.outermost().File) }

func isBuiltinFile(name string) bool { return strings.HasPrefix(name, "target/gcn/rules/") }

// formID is the same for the rules that differ only in the order of commutative operands.
type formID struct {
	recordID
	alternative int
}

func (r *rule) form() formID { return formID{r.id(), r.alternative} }

func (r *rule) String() string { return fmt.Sprintf("%s (%s)", r.name, r.place()) }

func (r *rule) text() string { return r.sourceText + " => " + r.resultText }

func (r *rule) guardedText() string {
	if r.guardText == "" {
		return r.text()
	}
	return r.text() + " if " + r.guardText
}

// ruleAt returns a rule of a table, without what only check and diff need.
func ruleAt(t *table.Table, index int) *rule {
	compiled, about := &t.Rules[index], t.About(index)
	position := func(pos table.Pos) tablegen.Pos {
		return tablegen.Pos{File: t.Files[pos.File], Line: int(pos.Line), Col: int(pos.Column)}
	}
	r := &rule{
		name: t.StringOf(compiled.Name), origin: origin{record: about.Record, pos: position(compiled.Pos)},
		alternative: int(about.Alternative), commuted: about.Commuted, index: index,
		sourceText: about.Source, resultText: about.Result,
		rank:       rank{complexity: int(compiled.Complexity), cost: int(compiled.Cost)},
		conditions: t.ConditionLists.At(compiled.Conditions),
	}
	for _, pos := range about.Trail {
		r.trail = append(r.trail, position(pos))
	}
	guard := patterns.Guard{Conditions: r.conditions}
	for _, step := range t.Steps.At(compiled.Steps) {
		if step.Kind == table.CheckMode {
			guard.ModeMask, guard.Mode = dag.Mode(step.N), dag.Mode(step.Arg)
		}
	}
	r.guardText = guardText(t, guard)
	return r
}

// guardText names the predicates of a rule and of its instructions.
func guardText(t *table.Table, guard patterns.Guard) string {
	var names []string
	for _, id := range guard.Conditions {
		if name := t.Conditions[id].Name; !slices.Contains(names, name) {
			names = append(names, name)
		}
	}
	for i, name := range survey.ModeKeys() {
		if guard.ModeMask>>i&1 != 0 {
			names = append(names, fmt.Sprintf("%s=%t", name, guard.Mode>>i&1 == 0))
		}
	}
	return strings.Join(names, ", ")
}

// whyFirst says why one rule is tried before another.
func whyFirst(first, second *rule) string {
	switch {
	case first.isBuiltin() != second.isBuiltin() && first.complexity < second.complexity:
		return "is LLVM's, and those come before the built-in rules"
	case first.complexity != second.complexity:
		return fmt.Sprintf("has higher complexity (%d against %d)", first.complexity, second.complexity)
	case first.cost != second.cost:
		return fmt.Sprintf("has the same complexity and lower cost (%d against %d)", first.cost, second.cost)
	case first.size != second.size:
		return fmt.Sprintf("has the same complexity and cost, and a lower CodeSize (%d against %d)", first.size,
			second.size)
	}
	return "has the same complexity and cost, and comes first in source order"
}

// adviceToWin says how a user's rule can be made to come before a built-in one, or is empty for other rules.
func adviceToWin(loser, winner *rule) string {
	if loser.isBuiltin() || !winner.isBuiltin() {
		return ""
	}
	return fmt.Sprintf("; to win, raise its AddedComplexity by %d", winner.complexity-loser.complexity+1)
}

// count writes a number with its noun.
func count(n int, noun string) string {
	if n != 1 {
		noun += "s"
	}
	return fmt.Sprint(n, " ", noun)
}
