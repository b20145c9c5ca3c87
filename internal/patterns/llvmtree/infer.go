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

// annotates reports whether a record can give a name its type.
func (r *reader) annotates(def *tablegen.Record) bool {
	return r.is(def, "ValueType") || r.is(def, "DAGOperand") || def.Name() == "unknown"
}

// typesOf returns the types that a value type, a register class or an operand stands for.
func (r *reader) typesOf(def *tablegen.Record) (types table.TypeSet) {
	if def == nil {
		return table.AnyType
	}
	if known, ok := r.types[def]; ok {
		return known
	}
	r.types[def] = table.AnyType // a record can name itself
	switch {
	case r.is(def, "ValueType"):
		types = valueTypes(def)
	case r.is(def, "RegisterClass"):
		for _, member := range def.Defs("RegTypes") {
			types = types.Or(r.typesOf(member))
		}
	case r.is(def, "RegisterOperand"):
		types = r.typesOf(def.Def("RegClass"))
	default:
		types = r.typesOf(def.Def("Type"))
	}
	r.types[def] = types
	return types
}

// pointers are the types that a pointer may have.
var pointers = table.TypesOf(dag.I32, dag.I64)

// valueTypes returns any type for one that no DAG of ours can have.
func valueTypes(def *tablegen.Record) table.TypeSet {
	kind := func(kind dag.ConstraintKind) table.TypeSet {
		types, _ := patterns.Narrow(dag.Constraint{Kind: kind}, table.AnyType, table.AnyType)
		return types
	}
	switch name := def.Name(); {
	case name == "OtherVT":
		return table.TypesOf(dag.Chain)
	case name == "iPTR" || name == "pAny" || name == "iPTRAny":
		return pointers
	case name == "iAny":
		return kind(dag.IsInt)
	case name == "fAny":
		return kind(dag.IsFloat)
	case name == "vAny":
		return kind(dag.IsVector)
	case def.Field("AddrSpace") != nil:
		return table.TypesOf(dag.Int(int(def.Int("Size"))))
	case dag.ParseType(name).IsValue():
		return table.TypesOf(dag.ParseType(name))
	}
	return table.AnyType
}

// operation reads an SDNode or an intrinsic.
func (r *reader) operation(def *tablegen.Record) *Operation {
	if known := r.Operations[def.Name()]; known != nil {
		return known
	}
	o := &Operation{Opcode: def.Name(), Results: 1}
	switch profile := def.Def("TypeProfile"); {
	case profile != nil:
		o.Opcode, o.Results, o.Operands = def.Text("Opcode"), int(profile.Int("NumResults")),
			int(profile.Int("NumOperands"))
		for _, constraint := range profile.Defs("Constraints") {
			o.constraints = append(o.constraints, r.constraint(constraint)...)
		}
	case r.is(def, "Intrinsic"):
		r.readIntrinsic(o, def)
	}
	for _, property := range append(def.Defs("Properties"), def.Defs("IntrProperties")...) {
		switch name := property.Name(); name {
		case "SDNPCommutative", "Commutative":
			o.Commutative = true
		case "IntrNoMem", "IntrHasSideEffects":
			o.Properties = append(o.Properties, name)
		default:
			if strings.HasPrefix(name, "SDNP") {
				o.Properties = append(o.Properties, name)
			}
		}
	}
	slices.Sort(o.Properties)
	r.Operations[def.Name()] = o
	return o
}

// constraintClasses has the kind of each class of type constraint, and the field with its other position.
var constraintClasses = []struct {
	class string
	kind  dag.ConstraintKind
	other string
}{
	{"SDTCisVT", dag.IsType, ""}, {"SDTCVecEltisVT", dag.HasElem, ""},
	{"SDTCisInt", dag.IsInt, ""}, {"SDTCisPtrTy", dag.IsInt, ""}, {"SDTCisFP", dag.IsFloat, ""},
	{"SDTCisVec", dag.IsVector, ""}, {"SDTCisSameAs", dag.SameType, "OtherOperandNum"},
	{"SDTCisSameSizeAs", dag.SameBits, "OtherOperandNum"}, {"SDTCisSameNumEltsAs", dag.SameLanes, "OtherOperandNum"},
	{"SDTCisOpSmallerThanOp", dag.Narrower, "BigOperandNum"}, {"SDTCisEltOfVec", dag.ElemOf, "OtherOpNum"},
}

func (r *reader) constraint(def *tablegen.Record) []dag.Constraint {
	for _, c := range constraintClasses {
		if !r.is(def, c.class) {
			continue
		}
		k := dag.Constraint{Kind: c.kind, A: uint8(def.Int("OperandNum")),
			B: uint8(def.Int(cmp.Or(c.other, "OperandNum")))}
		if vt := def.Def("VT"); vt != nil {
			if k.Type = r.typesOf(vt).Only(); k.Type == dag.NoType {
				return nil
			}
		}
		return []dag.Constraint{k}
	}
	return nil
}

// readIntrinsic takes the types that are stated outright. LLVM's patterns infer nothing from the others.
func (r *reader) readIntrinsic(o *Operation, def *tablegen.Record) {
	results, operands := def.Defs("RetTypes"), def.Defs("ParamTypes")
	dotted := "llvm." + strings.ReplaceAll(strings.TrimPrefix(def.Name(), "int_"), "_", ".")
	o.Opcode, o.IsIntrinsic = cmp.Or(def.Text("LLVMName"), dotted), true
	o.Results, o.Operands = len(results), len(operands)
	for i, entry := range append(results, operands...) {
		if only := r.typesOf(entry.Def("VT")).Only(); only.IsValue() {
			o.constraints = append(o.constraints,
				dag.Constraint{Kind: dag.IsType, A: uint8(i), B: uint8(i), Type: only})
		}
	}
}

// relation ties the types at two places together.
type relation struct {
	dag.Constraint
	a, b  *table.TypeSet
	owner *Node
}

type inference struct {
	*reader
	bound     bindings
	relations []relation
}

// infer narrows the types of every node of a pattern until all constraints agree.
func (r *reader) infer(p *Pattern, bound bindings) error {
	in := inference{reader: r, bound: bound}
	p.Source.Walk(in.constrain)
	if p.Result.Kind != Variable { // a name alone stands for the same bits as another type
		p.Result.Walk(in.constrain)
	}
	for i := range min(r.results(p.Source), r.results(p.Result)) {
		in.same(p.Source, p.Source.result(i), p.Result.result(i))
	}
	if err := in.settle(); err != nil {
		return err
	}
	// A type that nothing states is one that a register can hold.
	p.Source.Walk(func(n *Node) {
		if legal := n.Types.And(r.legal); legal.Len() > 0 && r.results(n) > 0 && n.Kind != Symbol {
			n.Types = legal
		}
	})
	err := in.settle()
	p.Source.Walk(func(n *Node) {
		if n.Types == r.legal {
			n.Types = table.AnyType
		} else if n.Types.Len() == 0 {
			err = fmt.Errorf("type conflict in %s", n.label())
		}
	})
	return err
}

func (r *reader) results(n *Node) int {
	switch n.Kind {
	case Op:
		return r.Operations[n.Record].Results
	case Instr:
		return len(r.Instructions[n.Record].Results)
	}
	return 1
}

func (n *Node) result(i int) *table.TypeSet {
	const mostResults = 8
	if i == 0 {
		return &n.Types
	}
	if n.others == nil {
		n.others = slices.Repeat([]table.TypeSet{table.AnyType}, mostResults)
	}
	return &n.others[min(i, mostResults)-1]
}

func (in *inference) same(owner *Node, a, b *table.TypeSet) {
	in.relations = append(in.relations, relation{dag.Constraint{Kind: dag.SameType}, a, b, owner})
}

func (in *inference) require(owner *Node, types *table.TypeSet, allowed table.TypeSet) {
	in.same(owner, types, &allowed)
}

func (in *inference) constrain(n *Node) {
	for _, name := range n.Names {
		if binder := in.bound[name]; binder != nil && binder != n {
			in.same(n, &binder.Types, &n.Types)
		}
	}
	switch n.Kind {
	case Int:
		in.relations = append(in.relations, relation{dag.Constraint{Kind: dag.IsInt}, &n.Types, &n.Types, n})
	case Op:
		in.constrainOperation(n)
	case Instr:
		in.constrainInstruction(n)
	}
}

func (in *inference) constrainOperation(n *Node) {
	o := in.Operations[n.Record]
	at := func(position uint8) *table.TypeSet {
		switch operand := int(position) - o.Results; {
		case operand < 0:
			return n.result(int(position))
		case operand < len(n.Children):
			return &n.Children[operand].Types
		}
		return nil
	}
	for _, k := range o.constraints {
		if a, b := at(k.A), at(k.B); a != nil && b != nil {
			in.relations = append(in.relations, relation{k, a, b, n})
		}
	}
}

func (in *inference) constrainInstruction(n *Node) {
	if n.Record == "INSERT_SUBREG" && len(n.Children) > 0 {
		in.same(n, &n.Types, &n.Children[0].Types)
	}
	if IsStandard(n.Record) {
		return
	}
	inst := in.Instructions[n.Record]
	for i, result := range inst.Results {
		in.require(n, n.result(i), result.types)
	}
	for i, input := range inst.Inputs {
		in.require(n, &n.Children[i].Types, input.types)
	}
}

func (in *inference) settle() error {
	for changed := true; changed; {
		changed = false
		for _, r := range in.relations {
			a, b := patterns.Narrow(r.Constraint, *r.a, *r.b)
			if a.Len() == 0 {
				return fmt.Errorf("type conflict in %s: %s against %s", r.owner.label(), *r.a, *r.b)
			}
			changed = changed || a != *r.a || b != *r.b
			*r.a, *r.b = a, b
		}
	}
	return nil
}
