package patterns

import (
	"slices"

	"github.com/gcn-isel/gcn-isel/internal/table"
	"github.com/gcn-isel/gcn-isel/internal/tablegen"
)

// resolve returns a copy of a result in which every instruction has one child for each input,
// and checks its shape. It adds the names that the result itself binds to bound.
func (c *compiler) resolve(t *Tree, bound bindings) *Tree {
	// A result may repeat the annotation of a binding: imm:$x, Leaf:$x or Pattern:$x.
	if len(t.Children) == 0 && len(t.Names) > 0 && bound[t.Names[0]] != nil &&
		(t.Kind != Int && t.Kind <= Complex || t.Tests.any()) {
		t = t.with(nil)
		t.Tests = Tests{}
		return c.resolveVariable(t, bound)
	}
	if t.Tests.any() {
		c.fail("%s has a predicate, so it cannot be part of a result", t.label())
	}
	if t.Kind == Builtin && t.Def.Name() == "ByName" {
		t = c.wireByName(t, bound)
	} else if t.Kind == Builtin && t.Def.Name() == "AsWritten" && len(t.Children) > 0 {
		t = t.with(slices.Clone(t.Children))
		t.Children[0] = &Tree{Kind: Named, Def: t.Children[0].Def, Types: table.AnyType} // it is given no inputs
	} else if t.Kind == Instruction {
		t = c.wireByPosition(t, bound)
	}
	children := make([]*Tree, len(t.Children))
	for i, child := range t.Children {
		children[i] = c.resolve(child, bound)
	}
	t = t.with(children)
	switch t.Kind {
	case Variable, Rest, Complex:
		return c.resolveVariable(t, bound)
	case Operation:
		c.checkOperands(t)
	case Builtin:
		if want := int(t.Def.Int("NumOperands")); want >= 0 && len(t.Children) != want ||
			want < 0 && len(t.Children) == 0 {
			c.fail("%s takes %d operands, not %d", t.label(), max(want, 1), len(t.Children))
		}
	}
	for _, name := range t.Names {
		if bound[name] != nil {
			c.fail("$%s is bound twice", name)
		}
		bound[name] = t
	}
	return t
}

func (c *compiler) resolveVariable(t *Tree, bound bindings) *Tree {
	if len(t.Names) == 0 {
		if !t.Def.IsA(c.class.regClass) && !t.Def.IsA(c.class.valueType) {
			c.fail("%s in a result has no name", t.label())
		}
		t.Kind = Named
		return t
	}
	t.Kind, t.Children = Variable, nil
	binder := bound[t.Names[0]]
	if binder == nil {
		c.fail("$%s is used in the result but not bound in the source", t.Names[0])
	}
	if t.transform != nil {
		return &Tree{Kind: Transform, Def: t.transform, Children: []*Tree{t}, Types: table.AnyType}
	}
	return t
}

// wireByPosition fills in default operands. A result gives either just the inputs that have no
// default, or the inputs from the left, leaving out only trailing defaults.
func (c *compiler) wireByPosition(t *Tree, bound bindings) *Tree {
	inst := c.instructions[t.Def]
	required := 0
	for _, input := range inst.inputs {
		if input.defaultValue == nil {
			required++
		}
	}
	given := t.Children
	skipDefaults := len(given) == required
	var children []*Tree
	for _, input := range inst.inputs {
		switch {
		case len(given) > 0 && (input.defaultValue == nil || !skipDefaults):
			children, given = append(children, given[0]), given[1:]
		case c.implicitBinding(t.Def, input, bound) != "":
			children = append(children, variable(c.implicitBinding(t.Def, input, bound)))
		default:
			children = append(children, c.defaultFor(inst, input))
		}
	}
	if len(given) > 0 && !inst.variadic {
		c.fail("%s takes at most %d operands, not %d", inst.name, len(inst.inputs), len(t.Children))
	}
	return t.with(append(children, given...))
}

// wireByName expands (ByName INST, value:$operand, ...). Each input takes the value given its
// name there, or else the source's binding of that name, or else its default.
func (c *compiler) wireByName(t *Tree, bound bindings) *Tree {
	if len(t.Children) == 0 || t.Children[0].Kind != Instruction {
		c.fail("the first operand of ByName must be an instruction")
	}
	inst, overrides := c.instructions[t.Children[0].Def], slices.Clone(t.Children[1:])
	wired := t.with(nil)
	wired.Kind, wired.Def = Instruction, t.Children[0].Def
	for _, input := range inst.inputs {
		name := input.Name
		var child *Tree
		if i := slices.IndexFunc(overrides, func(o *Tree) bool {
			return len(o.Names) > 0 && o.Names[len(o.Names)-1] == name
		}); i >= 0 {
			child = overrides[i].with(overrides[i].Children)
			child.Names = child.Names[:len(child.Names)-1]
			overrides = slices.Delete(overrides, i, i+1)
		} else if bound[name] != nil {
			child = variable(name)
			child.transform = bound[name].transform
		} else if register := c.implicitBinding(wired.Def, input, bound); register != "" {
			child = variable(register)
		} else {
			child = c.defaultFor(inst, input)
		}
		wired.Children = append(wired.Children, child)
	}
	if len(overrides) > 0 {
		c.fail("ByName was given %s, which names no operand of %s", overrides[0].ResultText(), inst.name)
	}
	return wired
}

func (c *compiler) defaultFor(inst *instruction, input operand) *Tree {
	if input.defaultValue == nil {
		c.fail("%s needs a value for its operand $%s", inst.name, input.Name)
	}
	if input.defaultTree == nil {
		input.defaultTree = c.expandResult(input.defaultValue)
	}
	return input.defaultTree
}

// implicitBinding returns the physical register that a source names for an implicit input of an
// instruction, or "". LLVM's patterns say so where the value must go: (select SCC, $a, $b).
func (c *compiler) implicitBinding(inst *tablegen.Record, input operand, bound bindings) string {
	if input.Implicit == 0 {
		return ""
	}
	for _, r := range inst.Defs("Uses") {
		if binder := bound[r.Name()]; binder != nil && binder.Def == r {
			return r.Name()
		}
	}
	return ""
}

// setRegisters makes a result first load the physical registers that the source names and no
// operand takes.
func (c *compiler) setRegisters(source, result *Tree) *Tree {
	builtin := func(name string, children ...*Tree) *Tree {
		return &Tree{Kind: Builtin, Def: c.records.Def(name), Children: children, Types: table.AnyType}
	}
	source.Walk(func(t *Tree) {
		if !t.Def.IsA(c.class.register) || result.binds(t.Def.Name(), Variable) {
			return
		}
		if c.table.Classes[c.table.Registers[c.register(t.Def)].Class].Bank == table.Flag {
			c.fail("the source puts a value in %s, but no instruction of the result has an ImplicitOperand for it",
				t.Def.Name())
		}
		result = builtin("Sequence", builtin("SetRegister", &Tree{Kind: Named, Def: t.Def, Types: table.AnyType},
			variable(t.Def.Name())), result)
	})
	return result
}

func variable(name string) *Tree { return &Tree{Names: []string{name}, Types: table.AnyType} }

// resultCount returns how many values a node of a result gives.
func (c *compiler) resultCount(t *Tree) int {
	switch {
	case t.Kind == Instruction:
		return len(c.instructions[t.Def].results)
	case t.Kind == Operation:
		return c.operator(t.Def).results()
	case t.Kind == Builtin && t.Def.Name() == "Results":
		return len(t.Children)
	case t.Kind == Builtin && t.Def.Name() == "Sequence":
		return c.resultCount(t.Children[len(t.Children)-1])
	case t.Kind == Builtin && t.Def.Name() == "NoInstruction":
		return 0
	}
	return 1
}
