//go:build llvmsource

package main

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"
)

// TestLLVMSource runs the workbench on LLVM 21's own description. Its script has the llvm folder of
// the source tree as $LLVM_SOURCE.
func TestLLVMSource(t *testing.T) {
	source := os.Getenv("GCN_ISEL_LLVM_SOURCE")
	if source == "" {
		t.Fatal("set GCN_ISEL_LLVM_SOURCE to the llvm folder of LLVM 21's source tree")
	}
	params := scriptParams(t)
	params.Dir = filepath.Join("testdata", "llvmsource")
	setUp := params.Setup
	params.Setup = func(env *testscript.Env) error {
		env.Setenv("LLVM_SOURCE", source)
		return setUp(env)
	}
	testscript.Run(t, params)
}
