package driver

import (
	"bytes"
	"runtime/debug"

	"github.com/gcn-isel/gcn-isel/patterns/llvmtree"
	"github.com/gcn-isel/gcn-isel/target/gcn/rules"
)

// ReadLLVMTree returns LLVM's tree that the rule files start, from the cache if none of its files has changed.
func (o Options) ReadLLVMTree() (*llvmtree.Tree, error) {
	return cached(o, "tree", readLLVMTree)
}

func readLLVMTree(source rules.Source) (*llvmtree.Tree, error) {
	debug.SetGCPercent(treeGCPercent)
	defer debug.FreeOSMemory() // the records are garbage then, and what follows would not fit in their holes
	return source.ReadLLVMTree()
}

// treeGCPercent trades time for memory: the records of LLVM's tree take hundreds of megabytes.
const treeGCPercent = 40

// compiledTree is what the cache keeps of a [rules.Set].
type compiledTree struct {
	Table   string
	LeftOut []llvmtree.Fault
}

func (o Options) compileLLVMTree() (*rules.Set, error) {
	stored, err := cached(o, "rules", func(source rules.Source) (compiledTree, error) {
		tree, err := readLLVMTree(source)
		if err != nil {
			return compiledTree{}, err
		}
		set, err := rules.CompileLLVMTree(tree)
		if err != nil {
			return compiledTree{}, err
		}
		return compiledTree{string(set.Compiled.Table.Encode()), set.LeftOut}, nil
	})
	if err != nil {
		return nil, err
	}
	set := rules.Decode(stored.Table)
	set.LeftOut = stored.LeftOut
	return set, nil
}

// extendedRules is what the cache keeps of the built-in rules with a user's.
type extendedRules struct {
	Table string
	Notes []byte
}

// extendRules adds the rule files to the built-in rules. Most of that work is reading the built-in
// description, however small the files are.
func (o Options) extendRules() (*rules.Set, error) {
	var built *rules.Set
	stored, err := cached(o, "added", func(source rules.Source) (_ extendedRules, err error) {
		var notes bytes.Buffer
		source.Notes = &notes
		if built, err = source.Extend(); err != nil {
			return extendedRules{Notes: notes.Bytes()}, err
		}
		return extendedRules{string(built.Compiled.Table.Encode()), notes.Bytes()}, nil
	})
	_, _ = o.Stderr.Write(stored.Notes) // there is nowhere to report a failure
	if err != nil || built != nil {
		return built, err
	}
	return rules.Decode(stored.Table), nil
}
