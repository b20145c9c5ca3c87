package codeobject

import (
	"cmp"
	"debug/elf"
	"strings"

	"github.com/gcn-isel/gcn-isel/target/gcn/internal/funcinfo"
	"github.com/gcn-isel/gcn-isel/target/gcn/internal/irmodule"
)

// symbolID is an index into image.symbols.
type symbolID int32

type symbolKey struct {
	scope scope
	name  string
}

// everywhere is the scope of the symbols that are not internal.
const everywhere scope = -1

const noMember memberID = -1

type symbol struct {
	name        string
	binding     elf.SymBind
	kind        elf.SymType
	visibility  elf.SymVis
	section     sectionID
	value, size uint64

	// origin is a function that stands for the place of the definition, or of the first use.
	origin    *Function
	isDefined bool
	function  memberID // what calling it runs, or noMember
	// definition tells apart the definitions of one name: it counts those of the symbol's own kind.
	definition definition
	aliasee    symbolID // of an alias, once it is resolved

	// The rest is for the writer that is running.
	index, dynamicIndex uint32
	slot                int32 // its index in the global offset table, if it is there
}

// definition is a place in one of the object's lists of things that have a symbol.
type definition struct {
	list  definitionList
	index int32
}

type definitionList uint8

const (
	inFunctions definitionList = iota + 1
	inKernels
	inVariables
	inAliases
)

func (s *symbol) isLocal() bool { return s.binding == elf.STB_LOCAL }

var visibilities = [...]elf.SymVis{
	irmodule.Default:   elf.STV_DEFAULT,
	irmodule.Hidden:    elf.STV_HIDDEN,
	irmodule.Protected: elf.STV_PROTECTED,
}

func bindingOf(linkage irmodule.Linkage) elf.SymBind {
	switch linkage {
	case irmodule.Internal:
		return elf.STB_LOCAL
	case irmodule.Weak, irmodule.Common, irmodule.ExternWeak:
		return elf.STB_WEAK
	}
	return elf.STB_GLOBAL
}

func newSymbol(declared irmodule.Symbol, origin *Function) symbol {
	return symbol{
		name: declared.Name, binding: bindingOf(declared.Linkage), visibility: visibilities[declared.Visibility],
		section: undefined, origin: origin, function: noMember,
	}
}

func (o *Object) addSymbol(key symbolKey, s symbol) symbolID {
	id := symbolID(len(o.symbols))
	o.symbols, o.byName[key] = append(o.symbols, s), id
	return id
}

// define offers a definition of a name. Of several the one that is not weak holds, or else the first.
func (o *Object) define(declared irmodule.Symbol, m *member, kind elf.SymType, at definition) (symbolID, error) {
	if strings.ContainsRune(declared.Name, 0) {
		return 0, m.errorf("the name %q cannot be a symbol's, as it has a zero byte", declared.Name)
	}
	offered, key := newSymbol(declared, m.Function), symbolKey{everywhere, declared.Name}
	offered.kind, offered.isDefined, offered.definition = kind, true, at
	if offered.isLocal() {
		key.scope = m.scope
	}
	id, exists := o.byName[key]
	if !exists {
		return o.addSymbol(key, offered), nil
	}
	switch earlier := &o.symbols[id]; {
	case offered.binding == elf.STB_WEAK:
	case earlier.binding == elf.STB_WEAK:
		*earlier = offered
	case m.Module == nil && kind == elf.STT_OBJECT && earlier.kind == kind:
		return 0, m.errorf("another function declares @%s with another size or other data", declared.Name)
	default:
		return 0, m.errorf("@%s is defined twice in one code object", declared.Name)
	}
	return id, nil
}

// lookUp returns the symbol that a name has for a function and its module. It may be an undefined one.
func (o *Object) lookUp(m *member, name string) symbolID {
	if id, ok := o.byName[symbolKey{m.scope, name}]; ok {
		return id
	}
	key := symbolKey{everywhere, name}
	if id, ok := o.byName[key]; ok {
		return id
	}
	return o.addSymbol(key, newSymbol(m.Module.Declaration(name), m.Function))
}

// defineSymbols names everything before anything is placed, so that every reference finds the
// definition that holds.
func (o *Object) defineSymbols() (err error) {
	for i := range o.members {
		m := &o.members[i]
		if m.symbol, err = o.define(m.Symbol, m, elf.STT_FUNC, definition{inFunctions, int32(i)}); err != nil {
			return err
		}
		if isFirstOfModule := i == 0 || o.members[i-1].scope != m.scope; isFirstOfModule && m.Module != nil {
			err = o.defineModule(m)
		}
		if err = cmp.Or(err, o.defineVariables(m, m.Variables)); err != nil {
			return err
		}
	}
	return nil
}

func (o *Object) defineModule(m *member) error {
	variables, aliases, err := m.Module.Data()
	if err != nil {
		return m.errorf("%v", err)
	}
	for i := range aliases {
		if err := o.defineDatum(m, aliases[i].Symbol, inAliases, datum{alias: &aliases[i]}); err != nil {
			return err
		}
	}
	return o.defineVariables(m, variables)
}

func (o *Object) defineVariables(m *member, variables []funcinfo.Variable) error {
	for i := range variables {
		v := &variables[i]
		if m.Module == nil && o.hasVariable(v) {
			continue
		}
		if err := o.defineDatum(m, v.Symbol, inVariables, datum{variable: v}); err != nil {
			return err
		}
	}
	return nil
}

// hasVariable reports whether another function has declared the very same variable.
func (o *Object) hasVariable(v *funcinfo.Variable) bool {
	id, ok := o.byName[symbolKey{everywhere, v.Name}]
	if !ok {
		return false
	}
	at := o.symbols[id].definition
	return at.list == inVariables && o.data[at.index].variable.Equal(v)
}

func (o *Object) defineDatum(m *member, declared irmodule.Symbol, list definitionList, d datum) (err error) {
	d.owner = m
	d.symbol, err = o.define(declared, m, elf.STT_OBJECT, definition{list, int32(len(o.data))})
	o.data = append(o.data, d)
	return err
}

// holds reports whether a definition is the one that its symbol has.
func (o *Object) holds(id symbolID, list definitionList, index int) bool {
	return o.symbols[id].definition == definition{list, int32(index)}
}
