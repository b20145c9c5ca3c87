package patterns

import (
	_ "embed"
	"errors"
	"math"
	"slices"

	"github.com/gcn-isel/gcn-isel/dag"
	"github.com/gcn-isel/gcn-isel/internal/table"
	"github.com/gcn-isel/gcn-isel/internal/tablegen"
)

var (
	//go:embed prelude.td
	prelude string
	//go:embed nodes.td
	genericNodes string
)

// Prelude returns the files that every description is read after.
func Prelude() []tablegen.File {
	return []tablegen.File{
		{Name: "patterns/prelude.td", Text: []byte(prelude)},
		{Name: "patterns/nodes.td", Text: []byte(genericNodes)},
	}
}

// RuleSet is a compiled description.
type RuleSet struct {
	Table *table.Table
	Ops   *dag.OpSet
	Rules []*Rule // Rules[i] is what Table.Rules[i] was compiled from

	records *tablegen.Records
}

// maxErrors is how many faulty records one compilation reports.
const maxErrors = 20

type compiler struct {
	records *tablegen.Records
	class   classes
	ops     *dag.OpSet
	table   *table.Table
	pools   pools
	errors  []error
	current *tablegen.Record // the record that errors are placed at

	operators    map[*tablegen.Record]*operator
	conditions   map[*tablegen.Record]table.ConditionID
	regClasses   map[*tablegen.Record]table.ClassID
	registers    map[*tablegen.Record]table.RegisterID
	operandKinds map[*tablegen.Record]*operandKind
	instructions map[*tablegen.Record]*instruction
	hooks        map[*tablegen.Record]uint16
	tests        map[*tablegen.Record]*Tests
	typeSets     map[*tablegen.Record]table.TypeSet
}

// Compile compiles the records of a description that was read after the [Prelude].
// It reports every faulty record, up to a limit, and not only the first.
func Compile(records *tablegen.Records) (*RuleSet, error) {
	c := &compiler{
		records:      records,
		class:        findClasses(records),
		ops:          dag.NewOpSet(),
		table:        &table.Table{},
		operators:    map[*tablegen.Record]*operator{},
		conditions:   map[*tablegen.Record]table.ConditionID{},
		regClasses:   map[*tablegen.Record]table.ClassID{},
		registers:    map[*tablegen.Record]table.RegisterID{},
		operandKinds: map[*tablegen.Record]*operandKind{},
		instructions: map[*tablegen.Record]*instruction{},
		hooks:        map[*tablegen.Record]uint16{},
		tests:        map[*tablegen.Record]*Tests{},
		typeSets:     map[*tablegen.Record]table.TypeSet{},
	}
	c.startTable()
	c.forEach(c.class.node, func(r *tablegen.Record) { c.operator(r) })
	c.forEach(c.class.regClass, func(r *tablegen.Record) { c.regClass(r) })
	c.forEach(c.class.register, func(r *tablegen.Record) { c.register(r) })
	c.forEach(c.class.instruction, c.addInstruction)
	if len(c.errors) > 0 {
		return nil, errors.Join(c.errors...)
	}
	c.forEach(c.class.mapping, c.addMapping)
	c.forEach(c.class.conversion, c.addConversion)

	var rules []*Rule
	for _, r := range records.Defs() {
		c.try(r, func() {
			rules = append(rules, c.rulesOf(r)...)
			c.limit(len(rules), math.MaxUint16-1, "rules")
		})
	}
	if len(c.errors) > 0 {
		return nil, errors.Join(c.errors...)
	}
	sortRules(rules)
	for _, rule := range rules {
		c.table.Rules = append(c.table.Rules, rule.compiled)
	}
	for op := dag.FirstTargetOp; int(op) < c.ops.Len(); op++ {
		c.table.Ops = append(c.table.Ops, *c.ops.Info(op))
	}
	return &RuleSet{c.table, c.ops, rules, records}, nil
}

func (c *compiler) forEach(class *tablegen.Record, compile func(*tablegen.Record)) {
	for _, r := range c.records.Defs() {
		if r.IsA(class) {
			c.try(r, func() { compile(r) })
		}
	}
}

// try compiles one record. A call of fail abandons that record and no other.
func (c *compiler) try(r *tablegen.Record, compile func()) {
	if len(c.errors) >= maxErrors {
		return
	}
	defer func() {
		switch failure := recover().(type) {
		case nil:
		case *tablegen.Error:
			// One faulty line of a multiclass is one error, however many records it makes.
			if !slices.ContainsFunc(c.errors, func(known error) bool { return known.(*tablegen.Error).Pos == failure.Pos }) {
				c.errors = append(c.errors, failure)
			}
		default:
			panic(failure)
		}
	}()
	c.current = r
	compile()
}

func (c *compiler) fail(format string, args ...any) {
	panic(c.current.Errorf(format, args...))
}

func (c *compiler) limit(count, most int, what string) {
	if count > most {
		c.fail("more than %d %s", most, what)
	}
}
