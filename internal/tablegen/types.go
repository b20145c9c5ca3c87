package tablegen

import (
	"slices"
	"strconv"
	"strings"
)

type typeKind uint8

const (
	kindUnset typeKind = iota // the "type" of ?, which fits anywhere
	kindBit
	kindBits
	kindInt
	kindString
	kindDag
	kindList
	kindRecord
)

// valueType is a TableGen type. Types are compared by structure.
type valueType struct {
	kind    typeKind
	width   int        // of bits
	elem    *valueType // of a list
	classes []*Record  // that a record derives from, sorted by name
}

var (
	unsetType     = &valueType{kind: kindUnset}
	bitType       = &valueType{kind: kindBit}
	intType       = &valueType{kind: kindInt}
	stringType    = &valueType{kind: kindString}
	dagType       = &valueType{kind: kindDag}
	anyRecordType = &valueType{kind: kindRecord}
	intListType   = listOf(intType)

	narrowBitsTypes = func() (types [257]valueType) {
		for width := range types {
			types[width] = valueType{kind: kindBits, width: width}
		}
		return types
	}()
)

func bitsOf(width int) *valueType {
	if width < len(narrowBitsTypes) {
		return &narrowBitsTypes[width]
	}
	return &valueType{kind: kindBits, width: width}
}

func listOf(elem *valueType) *valueType { return &valueType{kind: kindList, elem: elem} }

// recordOf returns the type of the records that derive from all the classes.
func recordOf(classes ...*Record) *valueType {
	sorted := slices.Clone(classes)
	slices.SortFunc(sorted, compareNames)
	return &valueType{kind: kindRecord, classes: slices.Compact(sorted)}
}

func (t *valueType) String() string {
	switch t.kind {
	case kindBit:
		return "bit"
	case kindBits:
		return "bits<" + strconv.Itoa(t.width) + ">"
	case kindInt:
		return "int"
	case kindString:
		return "string"
	case kindDag:
		return "dag"
	case kindList:
		return "list<" + t.elem.String() + ">"
	case kindRecord:
		if len(t.classes) == 1 {
			return t.classes[0].Name()
		}
		names := make([]string, len(t.classes))
		for i, class := range t.classes {
			names[i] = class.Name()
		}
		return "{" + strings.Join(names, ", ") + "}"
	}
	return "?"
}

// isA reports whether a value of type t is a value of type u as it stands.
func (t *valueType) isA(u *valueType) bool {
	switch {
	case t == u:
		return true
	case t.kind != u.kind:
		return false
	case t.kind == kindList:
		return t.elem.isA(u.elem)
	}
	for _, class := range u.classes {
		if !t.derivesFrom(class) {
			return false
		}
	}
	return t.width == u.width
}

func (t *valueType) equals(u *valueType) bool { return t.isA(u) && u.isA(t) }

func (t *valueType) derivesFrom(class *Record) bool {
	for _, own := range t.classes {
		if own == class || own.IsA(class) {
			return true
		}
	}
	return false
}

// convertsTo reports whether some values of type t can become values of type u.
func (t *valueType) convertsTo(u *valueType) bool {
	switch {
	case t.kind == kindList && u.kind == kindList:
		return t.elem.convertsTo(u.elem)
	case t.kind == u.kind:
		return t.isA(u)
	case !t.isNumeric() || !u.isNumeric():
		return false
	}
	// What is left besides int is bit against bits, which must be bits<1>.
	return t.kind == kindInt || u.kind == kindInt || t.width+u.width == 1
}

func (t *valueType) isNumeric() bool {
	return t.kind == kindBit || t.kind == kindBits || t.kind == kindInt
}

// commonType returns a type that both t and u convert to, or nil.
func commonType(t, u *valueType) *valueType {
	switch {
	case t == u || u.kind == kindUnset:
		return t
	case t.kind == kindUnset:
		return u
	case t.kind == kindRecord && u.kind == kindRecord:
		return commonRecordType(t, u)
	case t.convertsTo(u):
		return u
	case u.convertsTo(t):
		return t
	case t.kind == kindList && u.kind == kindList:
		if elem := commonType(t.elem, u.elem); elem != nil {
			return listOf(elem)
		}
	}
	return nil
}

// commonRecordType finds the nearest ancestors of t that u derives from too.
func commonRecordType(t, u *valueType) *valueType {
	if u.isA(t) {
		return t
	}
	var shared []*Record
	seen := map[*Record]bool{}
	for pending := slices.Clone(t.classes); len(pending) > 0; pending = pending[1:] {
		switch class := pending[0]; {
		case seen[class]:
		case u.derivesFrom(class):
			shared = append(shared, class)
		default:
			seen[class] = true
			pending = append(pending, class.ancestry.parents...)
		}
	}
	return recordOf(shared...)
}

// fieldType returns the type of a field that every record of type t has, or nil.
func (t *valueType) fieldType(name string) *valueType {
	for _, class := range t.classes {
		if typ := class.fieldType(name); typ != nil {
			return typ
		}
	}
	return nil
}
