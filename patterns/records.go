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

// The field readers return the zero value for a field that is absent or unset.

func intField(r *tablegen.Record, name string) int64 {
	n, _ := asInt(r.Field(name))
	return n
}

func bitField(r *tablegen.Record, name string) bool { return intField(r, name) != 0 }

func stringField(r *tablegen.Record, name string) string {
	switch v := r.Field(name).(type) {
	case tablegen.String:
		return string(v)
	case tablegen.Code:
		return string(v)
	}
	return ""
}

func recordField(r *tablegen.Record, name string) *tablegen.Record {
	def, _ := r.Field(name).(*tablegen.Record)
	return def
}

func listField(r *tablegen.Record, name string) []tablegen.Value {
	if list, ok := r.Field(name).(*tablegen.List); ok {
		return list.Elems
	}
	return nil
}

func recordsField(r *tablegen.Record, name string) (defs []*tablegen.Record) {
	for _, v := range listField(r, name) {
		if def, ok := v.(*tablegen.Record); ok {
			defs = append(defs, def)
		}
	}
	return defs
}

func (c *compiler) dagField(r *tablegen.Record, name string) *tablegen.Dag {
	d, ok := r.Field(name).(*tablegen.Dag)
	if !ok {
		c.fail("the field %s of %s is not set", name, r.Name())
	}
	return d
}

func (c *compiler) requiredRecord(r *tablegen.Record, name string) *tablegen.Record {
	def := recordField(r, name)
	if def == nil {
		c.fail("the field %s of %s is not set", name, r.Name())
	}
	return def
}

func asInt(v tablegen.Value) (n int64, ok bool) {
	switch v := v.(type) {
	case tablegen.Int:
		return int64(v), true
	case tablegen.Bit:
		if v {
			n = 1
		}
		return n, true
	case *tablegen.Bits:
		for i, elem := range v.Elems {
			bit, ok := asInt(elem)
			if !ok {
				return 0, false
			}
			n |= bit << i
		}
		return n, true
	}
	return 0, false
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
		if name := stringField(r, "Spelling"); name != "" {
			t := dag.ParseType(name)
			if t == dag.NoType {
				c.fail("%s is not a type that a DAG can have", name)
			}
			types = table.TypesOf(t)
		}
	case r.IsA(c.class.typeSet):
		for _, member := range recordsField(r, "RegTypes") {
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
	id, ok := c.hooks[r]
	if !ok {
		if r.Anonymous() {
			panic(r.Errorf("code in [{ }] is not run: a Go hook is bound by the name of its record, and this record has none"))
		}
		if first := c.records.Def(r.Name()); first != r && c.hasHook(first) {
			panic(r.Errorf("code in [{ }] is not run: a Go hook is bound by the name of its record, and the hook named %s "+
				"belongs to the record at %s; use that record, or choose another name", r.Name(), first.Pos()))
		}
		id = uint16(len(c.table.Hooks))
		c.hooks[r] = id
		hook := table.Hook{Name: r.Name(), Kind: kind, Pos: c.pos(r.Pos())}
		for _, node := range recordsField(r, "LooksAt") {
			hook.LooksAt = append(hook.LooksAt, table.Canonical(c.operator(node).op))
		}
		if others, ok := asInt(r.Field("OtherOutputs")); ok {
			hook.PassesOthers, hook.OtherOutputs = true, int32(others)
		}
		c.table.Hooks = append(c.table.Hooks, hook)
	}
	return id
}

func (c *compiler) hasHook(r *tablegen.Record) bool {
	return r.IsA(c.class.complex) || r.IsA(c.class.transform) || hasCode(r, "PredicateCode") || hasCode(r, "ImmediateCode")
}

func hasCode(r *tablegen.Record, field string) bool {
	return strings.TrimSpace(stringField(r, field)) != ""
}

// lender returns the ComplexPattern whose hook does the work of r, which is usually r itself.
func (c *compiler) lender(r *tablegen.Record) *tablegen.Record {
	for range maxDepth {
		name, ok := strings.CutPrefix(stringField(r, "SelectFunc"), "Select")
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
	return table.Pos{File: uint16(c.pools.files.add(&c.table.Files, p.File)), Line: uint32(p.Line), Column: uint16(p.Col)}
}
