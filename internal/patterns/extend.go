package patterns

import (
	"github.com/gcn-isel/gcn-isel/internal/table"
	"github.com/gcn-isel/gcn-isel/internal/tablegen"
)

// Precompile compiles the first layer of the records, and also returns a snapshot of all of them. Rules that
// are read after that snapshot can be added to the set's table by [Extend] or [Override].
func Precompile(records *tablegen.Records) (set *RuleSet, snapshot []byte, err error) {
	c := newCompiler(records)
	first, _ := records.Layers()
	if set, err = c.compile(first); err != nil {
		return nil, nil, err
	}
	// A record's mark is its index in the table, whichever list it is in.
	marks := map[*tablegen.Record]int{}
	addMarks(marks, c.conditions)
	addMarks(marks, c.regClasses)
	addMarks(marks, c.registers)
	addMarks(marks, c.hooks)
	for r, inst := range c.instructions {
		marks[r] = int(inst.id)
	}
	return set, records.Snapshot(marks, records.Instances(c.class.packed)), nil
}

func addMarks[T ~uint8 | ~uint16](marks map[*tablegen.Record]int, ids map[*tablegen.Record]T) {
	for r, id := range ids {
		marks[r] = int(id)
	}
}

// idOf returns the index in the table of a record that has been compiled, now or by [Precompile].
func idOf[T ~uint8 | ~uint16](ids map[*tablegen.Record]T, r *tablegen.Record) (id T, ok bool) {
	if mark, ok := r.Mark(); ok {
		return T(mark), true
	}
	id, ok = ids[r]
	return id, ok
}

// Extend adds to base, the table of [Precompile], the records that were read after its snapshot. It
// selects as the set of [Compile] does, but has no Rules.
func Extend(base *table.Table, records *tablegen.Records) (*RuleSet, error) {
	set, err := resume(base, records).compile(records.Defs())
	if err != nil {
		return nil, err
	}
	for _, rule := range set.Rules {
		set.Added = append(set.Added, rule.index)
	}
	set.Rules = nil
	return set, nil
}

// Override is [Extend] for rules that another compiler has ranked. They are tried in source order, and
// before all of base's, and they are the set's Rules. A record that does not compile is left out, and
// faults says why.
func Override(base *table.Table, records *tablegen.Records) (set *RuleSet, faults map[string]string, err error) {
	c := resume(base, records)
	c.tolerated = map[string]string{}
	if err := c.describe(records.Defs()); err != nil {
		return nil, nil, err
	}
	rules := c.compileRules(records.Defs())
	c.merge(rules, func(*table.Rule, *table.Rule) int { return 1 })
	return c.ruleSet(rules), c.tolerated, nil
}

// resume returns a compiler that adds to base.
func resume(base *table.Table, records *tablegen.Records) *compiler {
	c := newCompiler(records)
	c.table, c.ops = base, base.OpSet()
	// The table has few of these, and room for few more, so none is to be added twice.
	c.pools.fields.know(base.Fields)
	c.pools.files.know(base.Files)
	for _, field := range base.Fields {
		c.pools.ranges.know(base.Ranges, field.Ranges)
	}
	return c
}
