package main

import (
	"context"
	"crypto/sha256"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/gcn-isel/gcn-isel/internal/cmd/compare/workload"
	"github.com/gcn-isel/gcn-isel/internal/llvmtest"
)

// A testCase is one exported function, with whatever it calls, on one processor. Each is compiled
// apart from the rest of its module, so that a failure hides nothing else.
type testCase struct {
	source   string
	target   llvmtest.Target
	function string
	module   string // the IR of the whole module
	digest   string // of module, which may be large and shared by many cases
}

func (tc testCase) String() string { return tc.source + "/" + tc.target.String() + "/" + tc.function }

// casesOf lists the functions of a source on one processor.
func (c *comparison) casesOf(ctx context.Context, source workload.Source, target llvmtest.Target) ([]testCase, error) {
	modules, err := source.Modules(ctx, c.llvm, target)
	if err != nil {
		return nil, fmt.Errorf("%s for %s: %w", source.Name, target, err)
	}
	var cases []testCase
	for _, module := range modules {
		digest := fmt.Sprintf("%x", sha256.Sum256([]byte(module.IR)))
		for _, function := range exportedFunctions(module.IR) {
			cases = append(cases, testCase{source.Name, target, function, module.IR, digest})
		}
	}
	return cases, nil
}

var (
	definition     = regexp.MustCompile(`(?m)^define ([^@\n]*)@(?:"([^"]+)"|([-\w$.]+))\(`)
	localLinkage   = regexp.MustCompile(`^(internal|private|available_externally) `)
	linkOnceDefine = regexp.MustCompile(`(?m)^define linkonce`)
)

// kernelBodyPrefix marks the callable copy that clang makes of each OpenCL kernel.
const kernelBodyPrefix = "__clang_ocl_kern_imp_"

func exportedFunctions(ir string) []string {
	var names []string
	for _, match := range definition.FindAllStringSubmatch(ir, -1) {
		if name := match[2] + match[3]; !localLinkage.MatchString(match[1]) &&
			!strings.HasPrefix(name, kernelBodyPrefix) {
			names = append(names, name)
		}
	}
	return names
}

// keepOnly cuts a module down to some functions and what they need.
func (c *comparison) keepOnly(ctx context.Context, ir string, functions ...string) (string, error) {
	// An unused linkonce function would be dropped even when asked for; a weak one stays.
	ir = linkOnceDefine.ReplaceAllString(ir, "define weak")
	args := []string{"-S", "-passes=internalize,globaldce,strip-dead-prototypes"}
	for group := range slices.Chunk(functions, 200) { // one argument may be only so long
		args = append(args, "-internalize-public-api-list="+strings.Join(group, ","))
	}
	if !strings.Contains(ir, "target triple") {
		args = append(args, "-mtriple="+llvmtest.Triple)
	}
	return c.llvm.Run(ctx, "opt", ir, args...)
}
