package main

import (
	"runtime"
	"strings"
	"testing"

	"github.com/gcn-isel/gcn-isel/internal/llvmtest"
)

// TestKernelsAreLegalAndNoLargerThanLLVMs holds the real selector to its promises on whole programs.
// The processors of a long run span three generations. gfx1100 pads a kernel's user SGPRs.
func TestKernelsAreLegalAndNoLargerThanLLVMs(t *testing.T) {
	llvmtest.RequireDagcap(t)
	var results []result
	choice, every := inputChoice{cpus: []string{"gfx1100"}}, 3
	if llvmtest.Long() {
		choice.cpus, every = append(choice.cpus, "gfx803", "gfx942"), 1
	}
	err := choice.compare(t.Context(), []string{"../../../testdata/kernels"}, func(c *comparison) (err error) {
		results, err = c.score(t.Context(), scoreOptions{every: every, jobs: runtime.GOMAXPROCS(0)})
		return err
	})
	if err != nil {
		t.Fatal(err)
	}
	for _, r := range results {
		kernelLeftOut := r.refusal != "" && strings.HasSuffix(r.source, ".cl")
		if kernelLeftOut || r.failure != "" || r.illegalCopies > 0 || r.abiDifference != "" {
			t.Errorf("%s: %s", r.testCase, strings.Join(r.shortfalls(), "; "))
		}
	}
	for _, group := range groupBy(results, func(r result) string { return r.target.String() }) {
		if size := summarize(group.results).size(); size > 1 {
			t.Errorf("%s: code is %.3f times the size of LLVM's", group.name, size)
		}
	}
}
