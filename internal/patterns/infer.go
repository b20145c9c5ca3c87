package patterns

import (
	"fmt"
	"sync"

	"github.com/gcn-isel/gcn-isel/dag"
	"github.com/gcn-isel/gcn-isel/internal/table"
)

// typeVar is the set of types still possible at one place of a rule.
type typeVar struct {
	types *table.TypeSet
	tree  *Tree
}

// relation ties two type variables together.
type relation struct {
	dag.Constraint
	a, b  typeVar
	owner *Tree // the node that demands it
}

type inference struct {
	*compiler
	bound     bindings
	relations []relation
}

// inferTypes narrows the types of every node of a rule until all constraints agree.
func (c *compiler) inferTypes(rule *Rule, bound bindings) {
	in := inference{compiler: c, bound: bound}
	// A TypeSet says that a rule serves several types. A register class only happens to hold them.
	statedSet, statedClass := false, false
	rule.Source.Walk(func(t *Tree) {
		isClass := t.Def.IsA(c.class.regClass) || t.Def.IsA(c.class.regOperand)
		statedSet, statedClass = statedSet || t.stated && t.Types.Len() > 1 && !isClass, statedClass || isClass
		in.constrain(t)
	})
	rule.Result.Walk(in.constrain)
	if c.operator(rule.Source.Def).results() > 0 && c.resultCount(rule.Result) > 0 {
		in.same(rule.Source, first(rule.Source), first(rule.Result))
		if c.operator(rule.Source.Def).results() > 1 && c.resultCount(rule.Result) > 1 {
			in.same(rule.Source, second(rule.Source), second(rule.Result))
		}
	}
	in.settle()
	// An instruction is right for the types that its author had in mind, not for all that fit.
	if key := c.keyTree(rule.Source); key != nil && key.Types.Len() > 1 && !statedSet &&
		rule.Result.Kind == Instruction &&
		(statedClass || c.instructions[rule.Result.Def].properties&table.UsesBus != 0) {
		usual := usualType(key)
		if usual == dag.NoType {
			c.fail("cannot infer the type of %s, which may be %s; state it, as in (i32 (%s ...))", key.label(),
				key.Types, rule.Source.label())
		}
		key.Types = table.TypesOf(usual)
		in.settle()
	}
}

func (in *inference) settle() {
	for changed := true; changed; {
		changed = false
		for i := range in.relations {
			changed = in.revise(&in.relations[i]) || changed
		}
	}
}

// usualType returns the type that a pattern in LLVM's style means for a node that inference leaves
// open: that of its first operand, of that operand's elements, or of the value inside its modifiers
// or its addressing mode.
func usualType(t *Tree) dag.Type {
	if t.Kind == Operation && t.Op == dag.IsFPClass {
		return dag.I1
	}
	if t.Kind == Operation && t.Op == dag.BuildVector {
		return typeOfKeptHalf(t)
	}
	if t.Kind == Operation && len(t.Children) > 0 && t.Children[0].Kind == Complex && t.Children[0].Types == t.Types {
		t = t.with(t.Children[0].Children)
	} else if t.Kind != Complex && (t.Kind != Operation || t.Op < dag.FirstTargetOp && t.Op != dag.ExtractElement) {
		return dag.NoType
	}
	if len(t.Children) == 0 {
		return dag.NoType
	}
	usual := t.Children[0].Types.Only()
	if t.Op == dag.ExtractElement {
		usual = usual.Elem()
	}
	if !t.Types.Has(usual) {
		return dag.NoType
	}
	return usual
}

// typeOfKeptHalf returns the type of the vector from which a ComplexPattern says that a build_vector takes a part.
func typeOfKeptHalf(t *Tree) dag.Type {
	for _, part := range t.Children {
		if part.Kind == Complex && len(part.Children) > 0 && t.Types.Has(part.Children[0].Types.Only()) {
			return part.Children[0].Types.Only()
		}
	}
	return dag.NoType
}

// keyTree returns the node of a source whose type the table is indexed by, if there is one.
func (c *compiler) keyTree(source *Tree) *Tree {
	result := dag.Untyped
	if c.ops.Info(source.Op).Signature.Results == 0 {
		result = dag.Chain
	}
	if !table.KeyIsOperand(source.Op, result) {
		return source
	}
	if len(source.Children) > 0 && source.Children[0].Kind != Rest {
		return source.Children[0]
	}
	return nil
}

func first(t *Tree) typeVar { return typeVar{&t.Types, t} }

func second(t *Tree) typeVar {
	if t.second == nil {
		types := table.AnyType
		t.second = &types
	}
	return typeVar{t.second, t}
}

func (in *inference) same(owner *Tree, a, b typeVar) {
	in.relations = append(in.relations, relation{dag.Constraint{Kind: dag.SameType}, a, b, owner})
}

func (in *inference) constrain(t *Tree) {
	for _, name := range t.Names {
		if binder := in.bound[name]; binder != t {
			in.same(t, first(binder), first(t))
		}
	}
	switch t.Kind {
	case Operation:
		in.constrainOperation(t)
	case Instruction:
		in.constrainInstruction(t)
	case Builtin:
		switch last := len(t.Children) - 1; t.Def.Name() {
		case "Results":
			in.same(t, first(t), first(t.Children[0]))
			in.same(t, second(t), first(t.Children[1]))
		case "SecondResult":
			of := t.Children[0]
			if of.Kind == Variable {
				of = in.bound[of.Names[0]]
			}
			if in.resultCount(of) < 2 {
				in.fail("%s has no second result", of.label())
			}
			in.same(t, first(t), second(of))
		case "Sequence":
			in.same(t, first(t), first(t.Children[last]))
		}
	case Transform:
		if vt := t.Def.Def("ResultType"); vt != nil {
			types, _ := in.typesOf(vt)
			in.require(first(t), types, "it is the result of "+t.label())
		}
	}
}

func (in *inference) constrainOperation(t *Tree) {
	o := in.operator(t.Def)
	signature := &o.info.Signature
	at := func(position uint8) (typeVar, bool) {
		operand := int(position) - int(signature.Results)
		switch {
		case position == 0 && operand < 0:
			return first(t), true
		case operand < 0:
			return second(t), true
		case operand < len(t.Children) && t.Children[operand].Kind != Rest:
			return first(t.Children[operand]), true
		}
		return typeVar{}, false
	}
	for _, k := range signature.Constraints {
		a, hasA := at(k.A)
		if b, hasB := at(k.B); hasA && hasB {
			in.relations = append(in.relations, relation{k, a, b, t})
		}
	}
	if t.Op == dag.BuildVector {
		for _, child := range t.Children {
			if child.Kind != Rest && child != t.Children[0] {
				in.same(t, first(t.Children[0]), first(child))
			}
		}
	}
}

// constrainInstruction requires values to fit the registers that hold them. That is a matter of
// size only: registers do not know what their bits mean.
func (in *inference) constrainInstruction(t *Tree) {
	inst := in.instructions[t.Def]
	for i, result := range inst.results {
		if result.IsRegister() {
			in.require([]func(*Tree) typeVar{first, second}[i](t), result.types,
				"$"+result.Name+" of "+inst.name+" holds")
		}
	}
	for i, input := range inst.inputs {
		child := t.Children[i]
		if !input.IsRegister() || child.Kind == Int || child.Kind == Named {
			continue
		}
		if in.resultCount(child) == 0 {
			in.fail("%s gives no value for the operand $%s of %s", child.label(), input.Name, inst.name)
		}
		if child.Kind == Variable {
			child = in.bound[child.Names[0]]
		}
		if child.Types.And(input.types) != child.Types {
			in.require(first(child), input.types, "the operand $"+input.Name+" of "+inst.name+" takes")
		}
	}
}

func (in *inference) require(v typeVar, types table.TypeSet, because string) {
	both := v.types.And(types)
	if both.Len() == 0 {
		in.fail("type conflict: %s is %s, but %s %s", v.tree.label(), *v.types, because, types)
	}
	*v.types = both
}

func (in *inference) revise(r *relation) (changed bool) {
	a, b := *r.a.types, *r.b.types
	newA, newB := Narrow(r.Constraint, a, b)
	if newA == (table.TypeSet{}) {
		in.fail("type conflict in %s: %s", r.owner.label(), r.conflict())
	}
	*r.a.types, *r.b.types = newA, newB
	return newA != a || newB != b
}

// Narrow removes from each side of a constraint the types that nothing on the other side supports.
func Narrow(k dag.Constraint, a, b table.TypeSet) (newA, newB table.TypeSet) {
	switch k.Kind {
	case dag.SameType:
		newA = a.And(b)
		newB = newA
	case dag.IsType:
		newA = a.And(table.TypesOf(k.Type))
		newB = newA
	case dag.HasElem:
		for t := range a.All() {
			if k.Holds(t, t) {
				newA = newA.Or(table.TypesOf(t))
			}
		}
		newB = newA
	case dag.IsInt, dag.IsFloat, dag.IsVector:
		newA = a.And(supports(k.Kind).some)
		newB = newA
	default:
		partners := &supports(k.Kind).partners
		for t := range a.All() {
			if matched := partners[t].And(b); matched != (table.TypeSet{}) {
				newA, newB = newA.Or(table.TypesOf(t)), newB.Or(matched)
			}
		}
	}
	return newA, newB
}

func (r *relation) conflict() string {
	a := fmt.Sprintf("%s is %s", r.a.tree.label(), *r.a.types)
	demand := [...]string{
		dag.IsType: r.Type.String(), dag.HasElem: "a vector of " + r.Type.String(), dag.IsInt: "an integer",
		dag.IsFloat: "a float", dag.IsVector: "a vector", dag.SameType: "the same type as", dag.SameBits: "as wide as",
		dag.SameLanes: "of as many lanes as", dag.Narrower: "narrower than", dag.ElemOf: "the element type of",
	}[r.Kind]
	if r.Kind < dag.SameType {
		return a + ", but must be " + demand
	}
	return fmt.Sprintf("%s, but must be %s %s, which is %s", a, demand, r.b.tree.label(), *r.b.types)
}

// support tabulates a kind of constraint: partners[a] holds each b that it allows with a, and
// some holds each a that has a partner.
type support struct {
	partners [dag.NumTypes]table.TypeSet
	some     table.TypeSet
}

var supportTables [dag.ElemOf + 1]struct {
	once sync.Once
	support
}

func supports(kind dag.ConstraintKind) *support {
	s := &supportTables[kind]
	s.once.Do(func() {
		var valid table.TypeSet
		for t := range table.AnyType.All() {
			if t.Bits() > 0 {
				valid = valid.Or(table.TypesOf(t))
			}
		}
		for a := range valid.All() {
			for b := range valid.All() {
				if (dag.Constraint{Kind: kind}).Holds(a, b) {
					s.partners[a][b/64] |= 1 << (b % 64)
					s.some[a/64] |= 1 << (a % 64)
				}
			}
		}
	})
	return &s.support
}
