package patterns

import (
	"strings"

	"github.com/gcn-isel/gcn-isel/dag"
	"github.com/gcn-isel/gcn-isel/internal/table"
	"github.com/gcn-isel/gcn-isel/internal/tablegen"
)

// classes are the prelude's classes that the compiler gives a meaning to.
type classes struct {
	valueType, typeSet, node, intrinsic, fragment, complex, transform, builtin    *tablegen.Record
	regClass, register, subReg, regOperand, implicitOperand, operand, instruction *tablegen.Record
	predicate, modePredicate, pattern, conversion, mapping, packed                *tablegen.Record
}

func findClasses(records *tablegen.Records) classes {
	class := records.Class
	return classes{
		valueType: class("ValueType"), typeSet: class("TypeSet"), node: class("SDNode"), intrinsic: class("Intrinsic"),
		fragment: class("PatFrags"), complex: class("ComplexPattern"), transform: class("SDNodeXForm"),
		builtin: class("Builtin"), regClass: class("RegisterClass"), register: class("Register"),
		subReg: class("SubRegIndex"), regOperand: class("RegisterOperand"), implicitOperand: class("ImplicitOperand"),
		operand: class("Operand"), instruction: class("Instruction"), predicate: class("Predicate"),
		modePredicate: class("ModePredicate"), pattern: class("Pattern"), conversion: class("Conversion"),
		mapping: class("InstructionPair"), packed: class("PackedOperand"),
	}
}

func (c *compiler) dagField(r *tablegen.Record, name string) *tablegen.Dag {
	d, ok := r.Field(name).(*tablegen.Dag)
	if !ok {
		c.fail("the field %s of %s is not set", name, r.Name())
	}
	return d
}

func (c *compiler) requiredRecord(r *tablegen.Record, name string) *tablegen.Record {
	def := r.Def(name)
	if def == nil {
		c.fail("the field %s of %s is not set", name, r.Name())
	}
	return def
}

// typesOf returns the types that a record stands for when it annotates a pattern: a value type,
// a TypeSet, a register class or an operand. ok is false for any other record.
func (c *compiler) typesOf(r *tablegen.Record) (types table.TypeSet, ok bool) {
	if types, ok = c.typeSets[r]; ok {
		return types, true
	}
	switch {
	case r.IsA(c.class.valueType):
		types = table.AnyType
		if name := r.Text("Spelling"); name != "" {
			t := dag.ParseType(name)
			if t == dag.NoType {
				c.fail("%s is not a type that a DAG can have", name)
			}
			types = table.TypesOf(t)
		}
	case r.IsA(c.class.typeSet):
		for _, member := range r.Defs("RegTypes") {
			more, _ := c.typesOf(member)
			types = types.Or(more)
		}
	case r.IsA(c.class.regOperand):
		types, _ = c.typesOf(c.requiredRecord(r, "RegClass"))
	case r.IsA(c.class.operand):
		types, _ = c.typesOf(c.requiredRecord(r, "Type"))
	default:
		return types, false
	}
	c.typeSets[r] = types
	return types, true
}

// hook returns the index of the Go function that is bound to a record by its name.
func (c *compiler) hook(r *tablegen.Record, kind table.HookKind) uint16 {
	id, ok := idOf(c.hooks, r)
	if !ok {
		if r.Anonymous() {
			panic(r.Errorf("code in [{ }] is not run: a Go hook is bound by the name of its record, and this " +
				"record has none"))
		}
		if first := c.records.Def(r.Name()); first != r && c.hasHook(first) {
			panic(r.Errorf("code in [{ }] is not run: a Go hook is bound by the name of its record, and the hook "+
				"named %s belongs to the record at %s; use that record, or choose another name", r.Name(), first.Pos()))
		}
		id = uint16(len(c.table.Hooks))
		c.hooks[r] = id
		hook := table.Hook{Name: r.Name(), Kind: kind, Pos: c.pos(r.Pos())}
		for _, node := range r.Defs("LooksAt") {
			hook.LooksAt = append(hook.LooksAt, table.Canonical(c.operator(node).op))
		}
		if others, ok := tablegen.AsInt(r.Field("OtherOutputs")); ok {
			hook.PassesOthers, hook.OtherOutputs = true, int32(others)
		}
		c.table.Hooks = append(c.table.Hooks, hook)
	}
	return id
}

func (c *compiler) hasHook(r *tablegen.Record) bool {
	return r.IsA(c.class.complex) || r.IsA(c.class.transform) || hasCode(r, "PredicateCode") ||
		hasCode(r, "ImmediateCode")
}

func hasCode(r *tablegen.Record, field string) bool {
	return strings.TrimSpace(r.Text(field)) != ""
}

// lender returns the ComplexPattern whose hook does the work of r, which is usually r itself.
func (c *compiler) lender(r *tablegen.Record) *tablegen.Record {
	for range maxDepth {
		name, ok := strings.CutPrefix(r.Text("SelectFunc"), "Select")
		next := c.records.Def(name)
		if !ok || next == r || !next.IsA(c.class.complex) {
			return r
		}
		r = next
	}
	c.fail("the ComplexPattern %s borrows its hook from itself", r.Name())
	return nil
}

func (c *compiler) pos(p tablegen.Pos) table.Pos {
	return table.Pos{File: uint16(c.pools.files.add(&c.table.Files, p.File)), Line: uint32(p.Line),
		Column: uint16(p.Col)}
}
