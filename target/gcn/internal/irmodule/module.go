// Package irmodule reads what a code object needs from the LLVM IR text that a captured DAG carries.
//
// [Parse] makes one pass over the module's outline: its symbols, attributes and named types. It
// skips function bodies, and only notes where parameters, initial values and metadata are; the
// methods that return those read them when asked. A [Module] never changes, so goroutines share it.
//
// Names are plain: without the @ and without LLVM's quoting. Strings share the text's memory.
package irmodule

import (
	"fmt"
	"strings"
	"sync"

	"github.com/gcn-isel/gcn-isel/target/gcn/internal/callgraph"
)

// Module is the outline of an IR module.
type Module struct {
	Functions []Function // declarations and definitions, in the module's order
	Globals   []Global
	Aliases   []Alias
	// SyncScopes are the named synchronization scopes, in the order in which the bodies first name
	// them. "singlethread" is among them if it is named.
	SyncScopes []string
	// HasAssembly says that the module has inline assembly outside its functions.
	HasAssembly bool
	HasTriple   bool

	text          string
	symbols       map[string]symbolIndex
	types         map[string]*namedType
	nodes         []numberedNode // sorted
	namedMetadata map[string]position
	attachments   []attachment // of all functions
	callees       []string     // of all functions
}

// position is an offset in the module's text. Nothing that one refers to is at 0.
type position int

type symbolKind uint8

const (
	isFunction symbolKind = iota + 1
	isGlobal
	isAlias
)

type symbolIndex struct {
	kind  symbolKind
	index int32
}

// Symbol is what functions, globals and aliases have in common.
type Symbol struct {
	Name       string
	Linkage    Linkage
	Visibility Visibility
	Defined    bool // it has a body or an initial value here
}

// Linkage says who can refer to a symbol, and which of several definitions holds.
type Linkage uint8

// The linkages. Those that an object file does not tell apart are one here.
const (
	External            Linkage = iota
	Internal                    // and private
	Weak                        // and weak_odr, linkonce and linkonce_odr
	Common                      // zero, unless another object defines it
	ExternWeak                  // null, unless another object defines it
	AvailableExternally         // a copy of a definition that another object has
	Appending                   // a list for LLVM itself, such as llvm.used
)

// Visibility says whether a symbol is seen outside its shared object.
type Visibility uint8

// The visibilities.
const (
	Default Visibility = iota
	Hidden
	Protected
)

// Function is a declaration or a definition.
type Function struct {
	Symbol
	Convention string // "amdgpu_kernel", "fastcc"; empty for the C convention
	Attributes Attributes
	Section    string
	Align      uint64 // 0 if not given
	Body       string // between the braces
	// MarksLifetimes says that the body names an intrinsic that starts with [LifetimeMark].
	MarksLifetimes bool
	// Start and End bound it in the module's text, and AttributesAt is a place where an attribute can go.
	Start, AttributesAt, End int

	params      position
	attachments span // in Module.attachments
	callees     span // in Module.callees: the plain name in each direct call, but for intrinsics
}

type span struct{ start, end uint32 }

// LifetimeMark is how the intrinsics start that bound the life of an alloca.
const LifetimeMark = "@llvm.lifetime."

// Global is a global variable. [Module.Variable] reads the rest of it.
type Global struct {
	Symbol
	Space       uint32
	Constant    bool
	ThreadLocal bool
	// ExternallyInitialized says that the host may write it before any kernel runs.
	ExternallyInitialized bool

	rest position // its type
}

// Alias is another name for an address. [Module.Aliasee] reads which.
type Alias struct {
	Symbol
	rest position // its type
}

// Attribute is a keyword such as norecurse, or a quoted key with or without a value.
type Attribute struct{ Key, Value string }

// Attributes are those of a function or a parameter. The arguments of a keyword are left out.
type Attributes []Attribute

// Get returns the value of an attribute.
func (attributes Attributes) Get(key string) (value string, ok bool) {
	for i := range attributes {
		if attributes[i].Key == key {
			return attributes[i].Value, true
		}
	}
	return "", false
}

// Has reports whether an attribute is present.
func (attributes Attributes) Has(key string) bool {
	_, ok := attributes.Get(key)
	return ok
}

// Function returns the function with a plain name, or nil.
func (m *Module) Function(name string) *Function {
	if at := m.symbols[name]; at.kind == isFunction {
		return &m.Functions[at.index]
	}
	return nil
}

// FunctionIndex returns the place in Functions of the function with a plain name, or -1.
func (m *Module) FunctionIndex(name string) int {
	if at := m.symbols[name]; at.kind == isFunction {
		return int(at.index)
	}
	return -1
}

// Global returns the variable with a plain name, or nil.
func (m *Module) Global(name string) *Global {
	if at := m.symbols[name]; at.kind == isGlobal {
		return &m.Globals[at.index]
	}
	return nil
}

// Alias returns the alias with a plain name, or nil.
func (m *Module) Alias(name string) *Alias {
	if at := m.symbols[name]; at.kind == isAlias {
		return &m.Aliases[at.index]
	}
	return nil
}

// Symbol returns the function, variable or alias with a plain name, or nil.
func (m *Module) Symbol(name string) *Symbol {
	switch at := m.symbols[name]; at.kind {
	case isFunction:
		return &m.Functions[at.index].Symbol
	case isGlobal:
		return &m.Globals[at.index].Symbol
	case isAlias:
		return &m.Aliases[at.index].Symbol
	}
	return nil
}

// Allocas returns the plain names of a function's allocas.
func (f *Function) Allocas() (names []string) {
	for line := range strings.Lines(f.Body) {
		c := cursor{text: line}
		if c.peek() != '%' {
			continue
		}
		if name := c.name(); c.accept('=') && c.word() == "alloca" {
			names = append(names, name)
		}
	}
	return names
}

// Calls returns the direct calls between the module's functions.
func (m *Module) Calls() callgraph.Graph {
	graph := make(callgraph.Graph, len(m.Functions))
	for i := range graph {
		callees := m.Functions[i].callees
		for _, name := range m.callees[callees.start:callees.end] {
			if callee := m.FunctionIndex(name); callee >= 0 {
				graph[i] = append(graph[i], callee)
			}
		}
	}
	return graph
}

// Error is a fault in the module's text.
type Error struct {
	Line int // counted from the module's first
	Msg  string
}

func (e *Error) Error() string { return fmt.Sprintf("line %d of the module: %s", e.Line, e.Msg) }

// Cache parses a module once for all the functions that carry it. It remembers the last module,
// and is safe for concurrent use. The zero Cache is empty.
type Cache struct {
	mutex  sync.Mutex
	text   string
	module *Module
	err    error
}

// Parse is the package's [Parse]. For the very string of the last call it takes constant time.
func (c *Cache) Parse(text string) (*Module, error) {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	if isEmpty := c.module == nil && c.err == nil; isEmpty || text != c.text {
		c.module, c.err = Parse(text)
	}
	c.text = text // an equal copy is compared only once
	return c.module, c.err
}
