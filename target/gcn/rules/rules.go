// Package rules holds the AMDGPU description, as TableGen source and as a compiled table, and
// compiles further rules on top of it.
package rules

//go:generate go run ./gen

import (
	"cmp"
	"embed"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"path"
	"sync"
	"unsafe"

	"github.com/gcn-isel/gcn-isel/dag"
	"github.com/gcn-isel/gcn-isel/internal/patterns"
	"github.com/gcn-isel/gcn-isel/internal/patterns/llvmtree"
	"github.com/gcn-isel/gcn-isel/internal/table"
	"github.com/gcn-isel/gcn-isel/internal/tablegen"
	"github.com/gcn-isel/gcn-isel/target/gcn/internal/dialect"
)

var (
	//go:embed *.td
	sources embed.FS
	// precompiled holds the table, a snapshot of the records behind it, and the table's size. Nothing
	// writes it, but as a string it would not be aligned.
	//
	//go:embed table.bin
	precompiled []byte
)

// Precompile compiles the built-in rules, and returns them with the content of table.bin. It is for this
// module's own tools, and is not part of the stable API.
func Precompile(notes io.Writer) (*patterns.RuleSet, []byte, error) {
	records, err := Source{Text: "\n", Notes: notes}.Parse() // with the names that only added files see
	if err != nil {
		return nil, nil, err
	}
	set, snapshot, err := patterns.Precompile(records)
	if err != nil {
		return nil, nil, err
	}
	encoded := set.Table.Encode()
	return set, binary.LittleEndian.AppendUint32(append(encoded, snapshot...), uint32(len(encoded))), nil
}

func embedded() (encodedTable, snapshot string) {
	const sizeBytes = 4
	end := len(precompiled) - sizeBytes
	size := binary.LittleEndian.Uint32(precompiled[end:])
	content := unsafe.String(&precompiled[0], end)
	return content[:size], content[size:]
}

func builtinTable() *table.Table {
	encoded, _ := embedded()
	return table.Decode(encoded)
}

// Set is a compiled set of rules and instructions for all processors. It is safe for concurrent use.
type Set struct {
	// Compiled is for this module's own tools, and is not part of the stable API.
	// Its Rules are nil in the set that Builtin returns.
	Compiled patterns.RuleSet
	// LeftOut lists the patterns of LLVM's own tree that are not among the rules. It is not stable either.
	LeftOut []llvmtree.Fault
}

// Ops returns the nodes that the set knows. Read or build functions with it.
func (s *Set) Ops() *dag.OpSet { return s.Compiled.Ops }

var builtin = sync.OnceValue(func() *Set { return setOf(builtinTable()) })

// Builtin returns the built-in rules. They were compiled ahead of time, so this parses nothing.
func Builtin() *Set { return builtin() }

// Error is a fault in a rule file, with its place. [Compile] joins all that it finds.
type Error = tablegen.Error

// Source says where to find rule files.
type Source struct {
	FS    fs.FS
	Files []string
	// Text is rules that are read after the files, and Name what messages call them.
	Text, Name string
	// IncludeDirs are searched for an included file that is not beside the file that includes it.
	IncludeDirs []string
	// Whole says that the first file replaces the built-in description, as an edited copy of it does.
	Whole bool
	// Notes receives warnings and the output of TableGen's dump statement; nil discards them.
	Notes io.Writer
}

// Compile compiles the built-in rules and then the source's files, which can use every class and
// record of the built-in description, and may give any of its names a new meaning.
//
// If the first file defines a whole target, as LLVM's AMDGPU.td does, the files are read as LLVM reads
// them, and their patterns are tried before the built-in rules.
func Compile(source Source) (*Set, error) {
	if source.IsLLVMTree() {
		tree, err := source.ReadLLVMTree()
		if err != nil {
			return nil, err
		}
		return CompileLLVMTree(tree)
	}
	records, err := source.Parse()
	if err != nil {
		return nil, err
	}
	return source.finish(patterns.Compile(records))
}

func (s Source) finish(set *patterns.RuleSet, err error) (*Set, error) {
	if err != nil {
		return nil, err
	}
	for _, warning := range set.Warnings {
		if _, err := fmt.Fprintln(cmp.Or(s.Notes, io.Discard), warning); err != nil {
			return nil, err
		}
	}
	dialect.Apply(set.Ops)
	return &Set{Compiled: *set}, nil
}

// Extend gives a set that selects as that of [Compile] does, in less time. It lacks the
// source trees of its rules. It is for this module's own tools, and is not
// part of the stable API.
func (s Source) Extend() (*Set, error) {
	records, err := s.parseAfterSnapshot()
	if err != nil {
		return nil, err
	}
	return s.finish(patterns.Extend(builtinTable(), records))
}

// Parse returns the records that [Compile] compiles. It is for this module's own tools, and is
// not part of the stable API.
func (s Source) Parse() (*tablegen.Records, error) {
	if s.IsLLVMTree() {
		return s.parseLLVMTree()
	}
	files, err := s.read()
	if err != nil {
		return nil, err
	}
	root, err := readBuiltin("gcn.td")
	if err != nil {
		return nil, err
	}
	if s.Whole && len(files) > 0 {
		root, files = files[0], files[1:]
	}
	if len(files) > 0 {
		compat, err := readBuiltin("compat.td")
		if err != nil {
			return nil, err
		}
		compat.BeginsLayer, files[0].BeginsLayer = true, true
		files = append([]tablegen.File{compat}, files...)
	}
	return tablegen.Parse(s.config(), append(append(patterns.Prelude(), root), files...)...)
}

// parseAfterSnapshot is [Source.Parse] without reading the built-in description again.
func (s Source) parseAfterSnapshot() (*tablegen.Records, error) {
	files, err := s.read()
	if err != nil {
		return nil, err
	}
	config := s.config()
	_, config.After = embedded()
	return tablegen.Parse(config, files...)
}

func (s Source) config() tablegen.Config {
	return tablegen.Config{Include: s.include, Notes: s.Notes, OptionalFields: "OptionalFields"}
}

// builtinDir is the folder in which messages place the built-in files.
const builtinDir = "target/gcn/rules"

func readBuiltin(name string) (tablegen.File, error) {
	text, err := sources.ReadFile(name)
	return tablegen.File{Name: path.Join(builtinDir, name), Text: text}, err
}

func (s Source) read() (files []tablegen.File, err error) {
	for _, name := range s.Files {
		text, err := fs.ReadFile(s.FS, name)
		if err != nil {
			return nil, err
		}
		files = append(files, tablegen.File{Name: name, Text: text})
	}
	if s.Text != "" {
		files = append(files, tablegen.File{Name: cmp.Or(s.Name, "rules.td"), Text: []byte(s.Text)})
	}
	return files, nil
}

func (s Source) include(name, from string) (tablegen.File, error) {
	if !s.Whole && from == path.Join(builtinDir, "gcn.td") || from == path.Join(builtinDir, "compat.td") {
		return readBuiltin(name)
	}
	return s.includeOwn(name, from)
}

// includeOwn finds a file among the user's.
func (s Source) includeOwn(name, from string) (tablegen.File, error) {
	for _, dir := range append([]string{path.Dir(from), ""}, s.IncludeDirs...) {
		found := path.Join(dir, name)
		if path.IsAbs(name) {
			found = name
		}
		if s.FS == nil {
			break
		}
		if text, err := fs.ReadFile(s.FS, found); err == nil {
			return tablegen.File{Name: found, Text: text}, nil
		}
	}
	return tablegen.File{}, errors.New("it is not beside this file or in an include directory")
}
