package patterns

import (
	_ "embed"
	"errors"
	"math"
	"slices"
	"sort"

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
		{Name: "internal/patterns/prelude.td", Text: []byte(prelude)},
		{Name: "internal/patterns/nodes.td", Text: []byte(genericNodes)},
	}
}

// RuleSet is a compiled description.
type RuleSet struct {
	Table *table.Table
	Ops   *dag.OpSet
	Rules []*Rule // Rules[i] is what Table.Rules[i] was compiled from
	// InstructionNames has the record name of each of Table.Instructions, which may share an opcode.
	InstructionNames []string

	// Added has the indices, in order, of the rules that [Extend] has put among those of its table.
	Added []int
	// Warnings are lines about records that compile, and may not do what their author expects.
	Warnings []string

	records *tablegen.Records
}

// maxErrors is how many faulty records one compilation reports.
const maxErrors = 20

type compiler struct {
	records   *tablegen.Records
	class     classes
	ops       *dag.OpSet
	table     *table.Table
	pools     pools
	errors    []error
	warnings  []string
	faulty    []tablegen.Pos    // of each error
	tolerated map[string]string // if not nil, it takes the faults by record, and they are no errors
	current   *tablegen.Record  // the record that errors are placed at

	operators    map[*tablegen.Record]*operator
	conditions   map[*tablegen.Record]table.ConditionID
	regClasses   map[*tablegen.Record]table.ClassID
	registers    map[*tablegen.Record]table.RegisterID
	operandKinds map[*tablegen.Record]*operandKind
	instructions map[*tablegen.Record]*instruction
	hooks        map[*tablegen.Record]uint16
	tests        map[*tablegen.Record]*Tests
	typeSets     map[*tablegen.Record]table.TypeSet
	packed       map[string]table.BitField // by the name of an operand
}

// Compile compiles the records of a description that was read after the [Prelude].
// It reports every faulty record, up to a limit, and not only the first.
func Compile(records *tablegen.Records) (*RuleSet, error) {
	return newCompiler(records).compile(records.Defs())
}

func (c *compiler) compile(defs []*tablegen.Record) (*RuleSet, error) {
	if err := c.describe(defs); err != nil {
		return nil, err
	}
	rules, err := c.addRules(defs)
	if err != nil {
		return nil, err
	}
	return c.ruleSet(rules), nil
}

func (c *compiler) ruleSet(rules []*Rule) *RuleSet {
	names := make([]string, len(c.table.Instructions))
	for id := range names {
		names[id] = c.table.NameOf(table.InstructionID(id))
	}
	for r, inst := range c.instructions {
		names[inst.id] = r.Name()
	}
	return &RuleSet{c.table, c.ops, rules, names, nil, c.warnings, c.records}
}

func newCompiler(records *tablegen.Records) *compiler {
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
		packed:       map[string]table.BitField{},
	}
	c.startTable()
	return c
}

// describe compiles all but the rules.
func (c *compiler) describe(defs []*tablegen.Record) error {
	c.forEach(defs, c.class.node, func(r *tablegen.Record) { c.operator(r) })
	c.forEach(defs, c.class.regClass, func(r *tablegen.Record) { c.regClass(r) })
	c.forEach(defs, c.class.register, func(r *tablegen.Record) { c.register(r) })
	c.forEach(defs, c.class.packed, c.addPackedOperand)
	c.forEach(defs, c.class.instruction, c.addInstruction)
	if len(c.errors) == 0 {
		c.forEach(defs, c.class.mapping, c.addMapping)
		c.forEach(defs, c.class.conversion, c.addConversion)
	}
	return errors.Join(c.errors...)
}

// addRules compiles the rules among defs, and ranks them among those that the table has.
func (c *compiler) addRules(defs []*tablegen.Record) ([]*Rule, error) {
	rules := c.compileRules(defs)
	if len(c.errors) > 0 {
		return nil, errors.Join(c.errors...)
	}
	slices.SortStableFunc(rules, func(a, b *Rule) int { return compareRank(&a.compiled, &b.compiled) })
	c.merge(rules, compareRank)
	return rules, nil
}

func (c *compiler) compileRules(defs []*tablegen.Record) (rules []*Rule) {
	for _, r := range defs {
		c.try(r, func() {
			more := c.rulesOf(r)
			c.limit(len(c.table.Rules)+len(rules)+len(more), math.MaxUint16-1, "rules")
			rules = append(rules, more...)
		})
	}
	return rules
}

// merge puts each of the rules into the table, after those of its own that do not compare as later.
func (c *compiler) merge(rules []*Rule, compare func(earlier, added *table.Rule) int) {
	t := c.table
	earlier, earlierAt := t.Rules, t.AboutAt
	t.Rules, t.AboutAt = make([]table.Rule, 0, len(earlier)+len(rules)), nil
	var abouts []byte
	for _, rule := range rules {
		ahead := sort.Search(len(earlier), func(i int) bool { return compare(&earlier[i], &rule.compiled) > 0 })
		t.Rules = append(append(t.Rules, earlier[:ahead]...), rule.compiled)
		t.AboutAt = append(append(t.AboutAt, earlierAt[:ahead]...), uint32(len(t.Abouts)+len(abouts)))
		earlier, earlierAt, rule.index = earlier[ahead:], earlierAt[ahead:], len(t.Rules)-1
		abouts = c.about(rule).Append(abouts)
	}
	t.Rules, t.AboutAt = append(t.Rules, earlier...), append(t.AboutAt, earlierAt...)
	t.Abouts += string(abouts)
	t.Ops = nil
	for op := dag.FirstTargetOp; int(op) < c.ops.Len(); op++ {
		t.Ops = append(t.Ops, *c.ops.Info(op))
	}
	t.IndexRules()
}

func (c *compiler) forEach(defs []*tablegen.Record, class *tablegen.Record, compile func(*tablegen.Record)) {
	for _, r := range defs {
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
			if c.tolerated != nil {
				c.tolerated[r.Name()] = failure.Msg
			} else if !slices.Contains(c.faulty, failure.Pos) {
				c.errors, c.faulty = append(c.errors, failure), append(c.faulty, failure.Pos)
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

// rangedField reads a number that later stages use as an index or a shift.
func (c *compiler) rangedField(r *tablegen.Record, name string, least, most int) int {
	n := r.Int(name)
	if n < int64(least) || n > int64(most) {
		c.fail("the field %s of %s is %d, which is outside %d to %d", name, r.Name(), n, least, most)
	}
	return int(n)
}

func (c *compiler) limit(count, most int, what string) {
	if count > most {
		c.fail("more than %d %s", most, what)
	}
}
