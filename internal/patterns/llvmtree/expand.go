package llvmtree

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/gcn-isel/gcn-isel/dag"
	"github.com/gcn-isel/gcn-isel/internal/patterns"
	"github.com/gcn-isel/gcn-isel/internal/table"
	"github.com/gcn-isel/gcn-isel/internal/tablegen"
)

// Limits on what one pattern may expand to, far above what real ones need.
const (
	maxDepth     = 200
	maxExpansion = 1 << 17 // nodes
)

// expand returns a tree for each alternative of the PatFrags in v, which a dag calls name. formals are
// the operands of the PatFrag that v is part of. The roots are new, and the rest may be shared.
func (r *reader) expand(v tablegen.Value, name string, formals bindings, depth int) []*Node {
	if depth > maxDepth {
		fail("more than %d levels of nesting in a pattern; is a PatFrag defined by itself?", maxDepth)
	}
	nodes := r.unnamed(v, name != "", formals, depth)
	for i, n := range nodes {
		switch actual := formals[name]; {
		case name == "":
		case actual != nil && n.Kind == Variable:
			nodes[i] = actual.with(actual.Children)
			nodes[i].Types = actual.Types.And(n.Types)
			nodes[i].Tests.add(n.Tests)
		default:
			n.Names = append(slices.Clip(n.Names), name)
		}
	}
	return nodes
}

func (r *reader) unnamed(v tablegen.Value, isNamed bool, formals bindings, depth int) []*Node {
	if n, ok := tablegen.AsInt(v); ok {
		return []*Node{{Kind: Int, Value: n, Types: table.AnyType}}
	}
	switch v := v.(type) {
	case tablegen.Unset:
		return []*Node{{Types: table.AnyType}}
	case *tablegen.Record:
		if leaf := r.leaf(v, isNamed); leaf != nil {
			return []*Node{leaf}
		}
		return r.apply(v, nil, depth)
	case *tablegen.Dag:
		if op, ok := v.Op.(*tablegen.Record); ok {
			nodes := r.application(op, v, formals, depth+1)
			for _, n := range nodes {
				if v.OpName != "" {
					n.Names = append(slices.Clip(n.Names), v.OpName)
				}
			}
			return nodes
		}
	}
	fail("%v cannot be part of a pattern", v)
	return nil
}

// leaf returns nil for a record that is an operator.
func (r *reader) leaf(def *tablegen.Record, isNamed bool) *Node {
	switch name := def.Name(); {
	case name == "node" || name == "srcvalue":
		return &Node{Types: table.AnyType}
	case r.is(def, "Register"):
		return &Node{Kind: Register, Record: name, Types: table.AnyType}
	case r.annotates(def) && isNamed:
		return &Node{Types: r.stated(def)}
	case r.annotates(def) || r.is(def, "CondCode") || r.is(def, "SubRegIndex"):
		return &Node{Kind: Symbol, Record: name, Types: table.AnyType}
	}
	return nil
}

// stated is typesOf for a record that a pattern names.
func (r *reader) stated(def *tablegen.Record) table.TypeSet {
	r.sawPointer = r.sawPointer || r.is(def, "PtrValueType")
	return r.typesOf(def)
}

func (r *reader) application(op *tablegen.Record, d *tablegen.Dag, formals bindings, depth int) (nodes []*Node) {
	if r.is(op, "ValueType") {
		if len(d.Args) != 1 {
			fail("the cast (%s ...) takes one operand, not %d", op.Name(), len(d.Args))
		}
		nodes = r.expand(d.Args[0], d.Names[0], formals, depth)
		for _, n := range nodes {
			n.Types = n.Types.And(r.stated(op))
		}
		return nodes
	}
	choices := [][]*Node{nil}
	for i, arg := range d.Args {
		var longer [][]*Node
		alternatives := r.expand(arg, d.Names[i], formals, depth)
		for _, choice := range choices {
			for _, alternative := range alternatives {
				r.spend(len(choice) + 1)
				longer = append(longer, append(slices.Clip(choice), alternative))
			}
		}
		choices = longer
	}
	for _, children := range choices {
		nodes = append(nodes, r.apply(op, children, depth)...)
	}
	return nodes
}

func (r *reader) spend(nodes int) {
	if r.work += nodes; r.work > maxExpansion {
		fail("more than %d nodes in the expansion of one pattern", maxExpansion)
	}
}

func (r *reader) apply(op *tablegen.Record, children []*Node, depth int) []*Node {
	r.spend(1)
	n := &Node{Record: op.Name(), Children: children, Types: table.AnyType}
	switch {
	case r.is(op, "PatFrags"):
		return r.fragment(op, children, depth)
	case op.Name() == "null_frag":
		return nil
	case r.is(op, "SDPatternOperator") && !r.is(op, "Instruction"):
		n.Kind = Op
		if want := r.operation(op).Operands; want >= 0 && want != len(children) {
			fail("%s takes %d operands, not %d", op.Name(), want, len(children))
		}
	case r.is(op, "Instruction"):
		n.Kind = Instr
		r.usedInstruction(op)
	case r.is(op, "ComplexPattern"):
		n.Kind, n.Types = Complex, r.typesOf(op.Def("Ty"))
		if n.Value = op.Int("Complexity"); n.Value == -1 {
			n.Value = patterns.NodeWeight * op.Int("NumOperands")
		}
		r.Complex[op.Name()] = fmt.Sprintf("%s, NumOperands %d, RootNodes %v, Properties %v, WantsRoot %d, WantsParent %d",
			op.Text("SelectFunc"), op.Int("NumOperands"), op.List("RootNodes"), op.List("Properties"),
			op.Int("WantsRoot"), op.Int("WantsParent"))
	case r.is(op, "SDNodeXForm"):
		n.Kind = Transform
		r.transform(op)
	default:
		fail("%s is not a node, a PatFrag, a ComplexPattern, a transform or an instruction", op.Name())
	}
	return []*Node{n}
}

// transform returns the name of an SDNodeXForm, or "" for one that does nothing.
func (r *reader) transform(def *tablegen.Record) string {
	if def == nil || def.Text("XFormFunction") == "" {
		return ""
	}
	if _, known := r.Transforms[def.Name()]; !known {
		r.Transforms[def.Name()] = plainCode(def.Text("XFormFunction"))
	}
	return def.Name()
}

func (r *reader) fragment(def *tablegen.Record, children []*Node, depth int) (nodes []*Node) {
	operands, _ := def.Field("Operands").(*tablegen.Dag)
	if operands == nil || len(operands.Names) != len(children) {
		fail("%s does not take %d operands", def.Name(), len(children))
	}
	tests := r.testsOf(def)
	if tests.never {
		return nil
	}
	formals := bindings{}
	for i, name := range operands.Names {
		formals[name] = children[i]
	}
	for _, body := range def.List("Fragments") {
		nodes = append(nodes, r.expand(body, "", formals, depth+1)...)
	}
	for _, n := range nodes {
		// The top node takes the name that the PatFrag is given, unless it is one of the operands.
		if !slices.ContainsFunc(children, func(child *Node) bool { return slices.Equal(child.Names, n.Names) }) {
			n.Names = nil
		}
		n.Tests.add(tests.Tests)
		n.transform = cmp.Or(r.transform(def.Def("OperandTransform")), n.transform)
		if !def.Anonymous() {
			n.Fragments = append(slices.Clip(n.Fragments), def.Name())
		}
	}
	return nodes
}

// add adds the tests of o, without changing what t shares with other nodes.
func (t *Tests) add(o Tests) {
	t.Counted, t.OneUse, t.NoUse = t.Counted || o.Counted, t.OneUse || o.OneUse, t.NoUse || o.NoUse
	t.Uniform, t.Divergent = t.Uniform || o.Uniform, t.Divergent || o.Divergent
	t.Code = append(slices.Clip(t.Code), o.Code...)
	if t.Memory != nil && o.Memory != nil {
		both := patterns.BothMemoryTests(*t.Memory, *o.Memory)
		if t.MemoryType != dag.NoType && o.MemoryType != dag.NoType && t.MemoryType != o.MemoryType {
			both.Spaces = 0
		}
		o.Memory = &both
	}
	t.Memory, t.MemoryType = cmp.Or(o.Memory, t.Memory), cmp.Or(o.MemoryType, t.MemoryType)
}

// fragmentTests are what a PatFrag asks of its top node.
type fragmentTests struct {
	Tests
	never bool
}

func (r *reader) testsOf(def *tablegen.Record) *fragmentTests {
	if known := r.tests[def]; known != nil {
		return known
	}
	t := &fragmentTests{Tests: Tests{OneUse: def.Int("HasOneUse") != 0, NoUse: def.Int("HasNoUse") != 0}}
	names := func() (names []string) {
		for _, record := range slices.Backward(append(slices.Clip(def.Classes()), def)) {
			if !record.Anonymous() {
				names = append(names, record.Name())
			}
		}
		return names
	}
	code := def.Text("PredicateCode") + def.Text("ImmediateCode")
	switch text := strings.TrimPrefix(plainCode(code), "(void)N;"); text {
	case "", "return true;":
	case "return false;":
		t.never = true
	case "return N->isDivergent();":
		t.Divergent = true
	case "return!N->isDivergent();":
		t.Uniform = true
	default:
		t.Code = []Code{{text + strings.Repeat("//uses its operands", int(def.Int("PredicateCodeUsesOperands"))),
			names()}}
	}
	isAccess := def.Int("IsLoad")+def.Int("IsStore")+def.Int("IsAtomic") != 0
	if isAccess { // LLVM reads the other fields only then
		r.addMemoryTests(&t.Tests, def)
	}
	t.Counted = code != "" || isAccess || t.OneUse || t.NoUse
	r.tests[def] = t
	return t
}

func (r *reader) addMemoryTests(t *Tests, def *tablegen.Record) {
	memory := patterns.MemoryTestOf(def)
	if vt := def.Def("MemoryVT"); vt != nil {
		t.MemoryType = r.typesOf(vt).Only()
	}
	if memory != table.AnyMemory {
		t.Memory = &memory
	}
	for name, value := range def.Fields() {
		_, unset := value.(tablegen.Unset)
		if !unset && (strings.HasPrefix(name, "IsAtomicOrdering") || name == "ScalarMemoryVT") {
			t.Code = append(t.Code, Code{fmt.Sprint(name, "=", value), []string{name}})
		}
	}
}
