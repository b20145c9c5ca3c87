package driver

import (
	"bytes"
	"encoding/gob"
	"fmt"
	"runtime/debug"
	"strings"

	"github.com/gcn-isel/gcn-isel/internal/patterns/llvmtree"
	"github.com/gcn-isel/gcn-isel/internal/tablegen"
	"github.com/gcn-isel/gcn-isel/target/gcn/rules"
)

// ReadLLVMTree returns LLVM's tree that the rule files start, from the cache if none of its files has changed.
func (o Options) ReadLLVMTree() (*llvmtree.Tree, error) {
	return product[*llvmtree.Tree]{
		kind:   "tree",
		build:  readLLVMTree,
		encode: func(out *bytes.Buffer, tree *llvmtree.Tree) error { return gob.NewEncoder(out).Encode(tree) },
		decode: func(body string) (tree *llvmtree.Tree, err error) {
			err = gob.NewDecoder(strings.NewReader(body)).Decode(&tree)
			return tree, err
		},
	}.cached(o.RuleSource())
}

func readLLVMTree(source rules.Source) (*llvmtree.Tree, error) {
	debug.SetGCPercent(treeGCPercent)
	return source.ReadLLVMTree()
}

func buildLLVMTree(source rules.Source) (*rules.Set, error) {
	tree, err := readLLVMTree(source)
	if err != nil {
		return nil, err
	}
	return rules.CompileLLVMTree(tree)
}

// treeGCPercent trades time for memory: the records of LLVM's tree take hundreds of megabytes.
const treeGCPercent = 60

// compileLLVMTree returns the rules of that tree. They have no source trees if they come from the cache.
func (o Options) compileLLVMTree() (*rules.Set, error) {
	return product[*rules.Set]{
		kind:  "rules",
		build: buildLLVMTree,
		encode: func(out *bytes.Buffer, set *rules.Set) error {
			err := gob.NewEncoder(out).Encode(set.LeftOut)
			out.Write(set.Compiled.Table.Encode())
			return err
		},
		decode: func(body string) (*rules.Set, error) {
			var leftOut []llvmtree.Fault
			in := strings.NewReader(body)
			if err := gob.NewDecoder(in).Decode(&leftOut); err != nil {
				return nil, err
			}
			set := rules.Decode(body[len(body)-in.Len():])
			set.LeftOut = leftOut
			return set, nil
		},
	}.cached(o.RuleSource())
}

// warnOfIllFormed tells of the patterns that LLVM would refuse, once for each line. They are no error,
// so that one of them does not keep a user from the rest of a tree.
func (o Options) warnOfIllFormed(set *rules.Set) {
	told := map[tablegen.Pos]bool{}
	for _, fault := range set.LeftOut {
		if fault.IllFormed && !told[fault.Pos] {
			told[fault.Pos] = true
			fmt.Fprintf(o.Stderr, "%s: warning: this pattern is left out: %s\n", fault.Pos, fault.Cause)
		}
	}
}
