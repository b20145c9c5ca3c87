package patterns

import (
	"cmp"
	"math"
	"math/bits"
	"slices"

	"github.com/gcn-isel/gcn-isel/dag"
	"github.com/gcn-isel/gcn-isel/internal/table"
	"github.com/gcn-isel/gcn-isel/internal/tablegen"
)

// Limits on what one rule may expand to, far above what real rules need.
const (
	maxAlternatives = 4096
	maxDepth        = 200
	maxExpansion    = 1 << 17 // nodes visited
)

// expander reads a TableGen dag into trees. Trees share their parts, so nothing here changes a
// tree that it did not just make.
type expander struct {
	*compiler
	depth, work int
}

// arguments are the operands of the PatFrag being expanded, by the names it gives them.
type arguments struct {
	names []string
	trees []*Tree
}

// expand returns a tree for each alternative of the PatFrags in v.
func (c *compiler) expand(v tablegen.Value) []*Tree {
	return (&expander{compiler: c}).value(v, "", arguments{})
}

func (e *expander) value(v tablegen.Value, name string, args arguments) []*Tree {
	e.depth++
	e.work++
	defer func() { e.depth-- }()
	e.limit(e.depth, maxDepth, "levels of nesting in a pattern; is a PatFrag defined by itself?")
	e.limit(e.work, maxExpansion, "nodes in the expansion of one pattern")

	trees := e.unnamed(v, args)
	at := slices.Index(args.names, name)
	for i, t := range trees {
		switch {
		case name == "":
		case at >= 0 && t.Kind == Variable:
			trees[i] = e.annotated(args.trees[at], t)
		default:
			t.Names = append(slices.Clip(t.Names), name)
		}
	}
	return trees
}

// annotated returns a copy of t with the types and tests of the variable that it replaces.
func (e *expander) annotated(t, variable *Tree) *Tree {
	t = t.with(t.Children)
	t.Tests.merge(&variable.Tests)
	t.transform = cmp.Or(variable.transform, t.transform)
	if variable.stated {
		e.narrow(t, variable.Types)
	}
	return t
}

func (e *expander) narrow(t *Tree, types table.TypeSet) {
	both := t.Types.And(types)
	if both.Len() == 0 {
		e.fail("type conflict: %s is %s in one place and %s in another", t.label(), t.Types, types)
	}
	t.Types, t.stated = both, t.stated || types != table.AnyType
}

// unnamed returns trees whose roots are new, so the caller may change them.
func (e *expander) unnamed(v tablegen.Value, args arguments) []*Tree {
	if n, ok := tablegen.AsInt(v); ok {
		return []*Tree{{Kind: Int, Value: n, Types: table.AnyType}}
	}
	switch v := v.(type) {
	case tablegen.Unset:
		return []*Tree{{Types: table.AnyType}}
	case *tablegen.Record:
		return e.leaf(v)
	case *tablegen.Dag:
		if op, ok := v.Op.(*tablegen.Record); ok {
			trees := e.application(op, v, args)
			for _, t := range trees {
				if v.OpName != "" {
					t.Names = append(slices.Clip(t.Names), v.OpName)
				}
			}
			return trees
		}
	}
	e.fail("%s cannot be part of a pattern", v)
	return nil
}

// is reports whether r is the prelude's record of that name, and not one that hides it.
func (c *compiler) is(r *tablegen.Record, name string) bool {
	return r.Name() == name && r == c.records.Def(name)
}

func (e *expander) leaf(r *tablegen.Record) []*Tree {
	t := &Tree{Types: table.AnyType}
	switch types, isType := e.typesOf(r); {
	case isType:
		e.narrow(t, types)
		t.Def = r // a result may mean the register class, and a source the ValueType leaf
	case e.is(r, "node") || e.is(r, "srcvalue"):
	case e.is(r, "variable_ops"):
		t.Kind, t.Def = Rest, r
	case r.IsA(e.class.register) || r.IsA(e.class.subReg):
		t.Kind, t.Def = Named, r
	default:
		return e.apply(r, nil)
	}
	return []*Tree{t}
}

func (e *expander) application(op *tablegen.Record, d *tablegen.Dag, args arguments) (trees []*Tree) {
	if types, isCast := e.typesOf(op); isCast {
		if len(d.Args) != 1 {
			e.fail("the cast (%s ...) takes one operand, not %d", op.Name(), len(d.Args))
		}
		trees = e.value(d.Args[0], d.Names[0], args)
		for _, t := range trees {
			e.narrow(t, types)
		}
		return trees
	}
	alternatives := make([][]*Tree, len(d.Args))
	for i, arg := range d.Args {
		alternatives[i] = e.value(arg, d.Names[i], args)
	}
	e.product(alternatives, func(children []*Tree) {
		trees = append(trees, e.apply(op, children)...)
		e.limit(len(trees), maxAlternatives, "alternatives of one pattern")
	})
	return trees
}

// product calls each with every way to pick one tree from each list.
func (c *compiler) product(lists [][]*Tree, each func([]*Tree)) {
	count := 1
	for _, list := range lists {
		count *= len(list)
		c.limit(count, maxAlternatives, "alternatives of one pattern")
	}
	for n := range count {
		picked := make([]*Tree, len(lists))
		for i, list := range slices.Backward(lists) {
			picked[i], n = list[n%len(list)], n/len(list)
		}
		each(picked)
	}
}

func (e *expander) apply(op *tablegen.Record, children []*Tree) []*Tree {
	if op.IsA(e.class.fragment) {
		return e.fragment(op, children)
	}
	t := &Tree{Def: op, Children: children, Types: table.AnyType}
	switch {
	case op.IsA(e.class.node):
		t.Kind, t.Op = Operation, e.operator(op).op
	case op.IsA(e.class.instruction):
		t.Kind = Instruction
		e.instruction(op)
	case op.IsA(e.class.complex):
		t.Kind = Complex
		types, _ := e.typesOf(e.requiredRecord(op, "Ty"))
		e.narrow(t, types)
	case op.IsA(e.class.transform):
		t.Kind = Transform
	case op.IsA(e.class.builtin) && e.is(op, op.Name()):
		t.Kind = Builtin
	case e.is(op, "null_frag"):
		return nil
	case (e.is(op, "node") || e.is(op, "srcvalue")) && len(children) == 0:
		t.Def = nil
	default:
		e.fail("%s is not a node, a PatFrag, a ComplexPattern, a transform or an instruction", op.Name())
	}
	return []*Tree{t}
}

func (e *expander) fragment(r *tablegen.Record, children []*Tree) (trees []*Tree) {
	args := arguments{e.dagField(r, "Operands").Names, children}
	if len(children) != len(args.names) {
		e.fail("%s takes %d operands, not %d", r.Name(), len(args.names), len(children))
	}
	for _, body := range r.List("Fragments") {
		trees = append(trees, e.value(body, "", args)...)
	}
	tests := e.testsOf(r)
	for _, t := range trees {
		t.Tests.merge(tests)
		if transform := r.Def("OperandTransform"); transform != nil && transform.Name() != "NOOP_SDNodeXForm" {
			t.transform = transform
		}
	}
	return trees
}

var (
	factFields = [...]struct {
		field string
		fact  Facts
	}{{"HasOneUse", OneUse}, {"HasNoUse", Unused}, {"HasUse", Used}, {"IsScalar", IsScalar}, {"IsVector", IsVector}}

	extensionFields = [...]struct {
		field     string
		extension dag.Extension
	}{{"IsNonExtLoad", dag.NoExtension}, {"IsAnyExtLoad", dag.AnyExtension}, {"IsSignExtLoad", dag.SignExtension},
		{"IsZeroExtLoad", dag.ZeroExtension}, {"IsNonTruncStore", dag.NoExtension}, {"IsTruncStore", dag.Truncation}}
)

// testsOf reads the predicates of a PatFrag, or those that a rule puts on its root.
func (c *compiler) testsOf(r *tablegen.Record) *Tests {
	if tests, ok := c.tests[r]; ok {
		return tests
	}
	tests := &Tests{inOrder: r.Bool("InOrder")}
	c.limit(int(r.Int("MinAlignment")), math.MaxUint8, "bytes in MinAlignment")
	if memory := MemoryTestOf(r); memory != table.AnyMemory {
		tests.Memory = &memory
	}
	if hasCode(r, "PredicateCode") || hasCode(r, "ImmediateCode") {
		tests.Hooks = []*tablegen.Record{r}
	}
	for _, f := range factFields {
		if r.Bool(f.field) {
			tests.Facts |= f.fact
		}
	}
	for _, flag := range r.Defs("NodeFlags") {
		tests.Flags |= 1 << c.rangedField(flag, "Bit", 0, bits.TrailingZeros(uint(dag.NoFPExcept)))
	}
	if bank := r.Def("InBank"); bank != nil {
		tests.Bank = c.bank(bank)
	}
	c.tests[r] = tests
	for _, other := range r.Defs("TestsOf") {
		tests.merge(c.testsOf(other))
	}
	return tests
}

// MemoryTestOf reads what the fields of a PatFrag demand of a memory operand.
func MemoryTestOf(r *tablegen.Record) table.MemoryTest {
	test := table.MemoryTest{MinAlign: uint8(min(max(r.Int("MinAlignment"), 0), math.MaxUint8))}
	if r.Field("IsTruncStore") == tablegen.Bit(false) {
		test.Extensions = 1 << dag.NoExtension
	}
	for _, v := range r.List("AddressSpaces") {
		space, _ := tablegen.AsInt(v)
		test.Spaces |= table.SpaceBit(dag.AddrSpace(space))
	}
	for _, f := range extensionFields {
		if r.Bool(f.field) {
			test.Extensions |= 1 << f.extension
		}
	}
	if vt := r.Def("MemoryVT"); vt != nil {
		test.Bits = uint16(vt.Int("Size"))
	}
	test.Spaces = cmp.Or(test.Spaces, table.AnyMemory.Spaces)
	test.Extensions = cmp.Or(test.Extensions, table.AnyMemory.Extensions)
	return test
}
