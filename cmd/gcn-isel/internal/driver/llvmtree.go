package driver

import (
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
