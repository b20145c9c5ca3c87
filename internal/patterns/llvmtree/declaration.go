package llvmtree

import (
	"fmt"
	"strings"

	"github.com/gcn-isel/gcn-isel/internal/tablegen"
)

// Declaration is a record that code depends on though no pattern says so, such as a register class.
type Declaration struct {
	Origin
	Kind   string // "register class"
	Fields []DeclaredField
}

// DeclaredField is a field's value, in words that do not depend on how it was written.
type DeclaredField struct{ Name, Text string }

// declaredClasses has the fields that bear on code, for each class of declaration.
var declaredClasses = []struct{ class, kind, fields string }{
	{"RegisterClass", "register class", "RegTypes MemberList Size Alignment CopyCost isAllocatable " +
		"AllocationPriority TSFlags"},
	{"SubRegIndex", "sub-register index", "Size Offset"},
	{"SubtargetFeature", "feature", "Value"},
	{"CallingConv", "calling convention", "Actions"},
	{"CalleeSavedRegs", "list of saved registers", "SaveList OtherPreserved"},
}

// readDeclaration does nothing for a record that is none.
func (r *reader) readDeclaration(def *tablegen.Record) {
	for _, declared := range declaredClasses {
		if def.Anonymous() || !r.is(def, declared.class) {
			continue
		}
		d := Declaration{Origin: originOf(def), Kind: declared.kind}
		for name := range strings.FieldsSeq(declared.fields) {
			r.work = 0
			d.Fields = append(d.Fields, DeclaredField{name, r.describe(def.Field(name))})
		}
		r.Declarations = append(r.Declarations, d)
	}
}

// describe writes a set of registers as its members, and an anonymous record as its fields.
func (r *reader) describe(v tablegen.Value) string {
	if r.work++; r.work > maxExpansion {
		return "..."
	}
	var parts []string
	switch v := v.(type) {
	case *tablegen.Dag:
		parts = r.members(v)
	case *tablegen.List:
		for _, element := range v.Elems {
			parts = append(parts, r.describe(element))
		}
	case *tablegen.Record:
		if !v.Anonymous() {
			return v.Name()
		}
		// Its first two classes say what kind of action it is. Those after them only fill in its fields.
		parts = recordNames(v.Classes()[:min(len(v.Classes()), 2)])
		for _, field := range v.Fields() {
			parts = append(parts, r.describe(field))
		}
	default:
		if n, ok := tablegen.AsInt(v); ok {
			return fmt.Sprint(n)
		}
		return fmt.Sprint(v)
	}
	return strings.Join(parts, ", ")
}
