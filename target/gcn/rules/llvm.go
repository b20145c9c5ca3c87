package rules

import (
	"io/fs"
	"path"
	"slices"

	"github.com/gcn-isel/gcn-isel/internal/patterns"
	"github.com/gcn-isel/gcn-isel/internal/patterns/llvmtree"
	"github.com/gcn-isel/gcn-isel/internal/table"
	"github.com/gcn-isel/gcn-isel/internal/tablegen"
	"github.com/gcn-isel/gcn-isel/target/gcn/internal/dialect"
	"github.com/gcn-isel/gcn-isel/target/gcn/internal/llvmrules"
)

// These serve this module's own tools, and are not part of the stable API.

// IsLLVMTree reports whether the first file defines a whole target in LLVM's dialect, as its AMDGPU.td does.
func (s Source) IsLLVMTree() bool {
	if len(s.Files) == 0 {
		return false
	}
	// A pipe can be read only once, and has no files beside it to include.
	if info, err := fs.Stat(s.FS, s.Files[0]); err != nil || !info.Mode().IsRegular() {
		return false
	}
	text, err := fs.ReadFile(s.FS, s.Files[0])
	return err == nil && llvmtree.IsRoot(text)
}

// ReadLLVMTree reads the files, with none of the built-in description, as LLVM does.
func (s Source) ReadLLVMTree() (*llvmtree.Tree, error) {
	records, err := s.parseLLVMTree()
	if err != nil {
		return nil, err
	}
	return llvmtree.Read(records)
}

func (s Source) parseLLVMTree() (*tablegen.Records, error) {
	files, err := s.read()
	if err != nil {
		return nil, err
	}
	// LLVM's files name each other from the folder of the first, and Target.td from LLVM's include folder.
	root := path.Dir(s.Files[0])
	s.IncludeDirs = slices.Concat([]string{root}, s.IncludeDirs, []string{path.Join(root, "../../../include")})
	return tablegen.Parse(tablegen.Config{Include: s.includeOwn, Notes: s.Notes}, files...)
}

// Decode returns the set whose table was encoded by this build. It is not part of the stable API.
func Decode(encoded string) *Set { return setOf(table.Decode(encoded)) }

func setOf(t *table.Table) *Set {
	return &Set{Compiled: patterns.RuleSet{Table: t, Ops: dialect.Apply(t.OpSet())}}
}

// CompileLLVMTree returns a set in which the tree's patterns come before the built-in rules.
func CompileLLVMTree(tree *llvmtree.Tree) (*Set, error) {
	parse := func(text string) (*tablegen.Records, error) {
		return Source{Text: text, Name: "<llvm>"}.parseAfterSnapshot()
	}
	set, leftOut, err := llvmrules.Compile(tree, builtinTable(), parse)
	if err != nil {
		return nil, err
	}
	dialect.Apply(set.Ops)
	return &Set{Compiled: *set, LeftOut: leftOut}, nil
}
