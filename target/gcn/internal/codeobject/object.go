// Package codeobject joins compiled functions and their variables into an AMDHSA code object.
//
// [Object.Link] lays out one image: sections, symbols, relocations, kernel descriptors and metadata.
// Three writers then give it as a relocatable ELF file, as the shared object that a linker would make
// of that, and as assembly. The formats are those of LLVM's "User Guide for AMDGPU Backend".
package codeobject

import (
	"cmp"
	"errors"
	"slices"

	"github.com/gcn-isel/gcn-isel/internal/reuse"
	"github.com/gcn-isel/gcn-isel/target/gcn/internal/callgraph"
	"github.com/gcn-isel/gcn-isel/target/gcn/internal/funcinfo"
)

// Object is a set of functions for one processor. The zero Object is empty.
type Object struct {
	target  *Target
	members []member
	// Each module is a scope for its internal symbols. Functions that came with none have a nil one.
	modules  []*funcinfo.Module
	isLinked bool

	image
	kernels  []Kernel
	metadata []byte
	version  int     // of the code object
	printing *member // a function of the module that uses printf, if one does
	tables   tables
}

// member is a function with what linking finds out about it.
type member struct {
	*Function
	scope scope
	// added counts the functions before it, and position those of its scope whose code goes before its own.
	added, position int
	symbol          symbolID
	total           Resources
}

type memberID int32

// scope is an index into Object.modules.
type scope int32

// Reset empties the object and keeps its memory.
func (o *Object) Reset() {
	clear(o.members)
	clear(o.modules)
	o.target, o.members, o.modules, o.isLinked = nil, o.members[:0], o.modules[:0], false
}

// Add adds a function, which must stay unchanged while the object is in use.
func (o *Object) Add(f *Function) error {
	if o.target == nil {
		o.target = f.Target
	}
	if f.Target.id != o.target.id {
		return f.errorf("it is for %s, but the code object is for %s; compile it separately", f.Target.id, o.target.id)
	}
	m := member{Function: f, scope: o.scopeOf(f.Module), added: len(o.members), position: f.Position}
	o.members, o.isLinked = reuse.Append(o.members, m), false
	return nil
}

func (o *Object) scopeOf(module *funcinfo.Module) scope {
	for i, known := range slices.Backward(o.modules) {
		if known.Equal(module) {
			o.modules[i] = module // a second copy's text is compared only once
			return scope(i)
		}
	}
	o.modules = append(o.modules, module)
	return scope(len(o.modules) - 1)
}

// Link lays the object out, unless that has been done since the last function was added.
func (o *Object) Link() error {
	if o.isLinked {
		return nil
	}
	if len(o.members) == 0 {
		return errors.New("there is no function to compile")
	}
	kernels := o.countKernels()
	o.clearImage(len(o.members) + kernels)
	o.kernels = slices.Grow(o.kernels[:0], kernels)
	o.settleVersion()
	o.orderFunctions()
	steps := [...]func(*Object) error{
		(*Object).defineSymbols, (*Object).placeCode, (*Object).placeDescriptors,
		(*Object).placeVariables, (*Object).resolveAliases, (*Object).sumResources, (*Object).describeKernels,
		(*Object).findPrintfFormats,
	}
	for _, step := range steps {
		if err := step(o); err != nil {
			return err
		}
	}
	o.metadata, o.isLinked = o.appendMetadata(reuse.Resized(o.metadata, kernels*usualMetadataBytes)[:0]), true
	return nil
}

func (o *Object) countKernels() (n int) {
	for i := range o.members {
		if o.members[i].Kernel != nil {
			n++
		}
	}
	return n
}

// Kernels returns the kernels of a linked object, in the order of their code.
func (o *Object) Kernels() []Kernel { return o.kernels }

// orderFunctions puts the functions in the order that their MIR file has.
func (o *Object) orderFunctions() {
	var loose []*member // those with no module
	for i := range o.members {
		if m := &o.members[i]; m.Module == nil && len(o.members) > 1 {
			loose = append(loose, m)
		}
	}
	slices.SortFunc(loose, func(a, b *member) int { return a.added - b.added })
	for position, i := range references(loose).Order() {
		loose[i].position = position
	}
	slices.SortStableFunc(o.members, func(a, b member) int {
		return cmp.Or(cmp.Compare(a.scope, b.scope), cmp.Compare(a.position, b.position))
	})
}

// references returns which of some functions take the address of which.
func references(functions []*member) callgraph.Graph {
	graph, byName := make(callgraph.Graph, len(functions)), map[string]int{}
	for i, m := range functions {
		byName[m.Name] = i
	}
	for i, m := range functions {
		for _, r := range m.Relocations {
			if to, isFunction := byName[r.Symbol]; isFunction {
				graph[i] = append(graph[i], to)
			}
		}
	}
	return graph
}

// settleVersion keeps version 5 if every module asks for it, since older runtimes load no other. The
// two differ only in that version 6 has generic processors.
func (o *Object) settleVersion() {
	asksForLatest := func(m *funcinfo.Module) bool { return m == nil || m.Version == funcinfo.LatestVersion }
	o.version = funcinfo.OldestVersion
	if o.target.isGeneric || slices.ContainsFunc(o.modules, asksForLatest) {
		o.version = funcinfo.LatestVersion
	}
}
