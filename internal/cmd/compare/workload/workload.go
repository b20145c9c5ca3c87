// Package workload supplies the IR on which gcn-isel is compared with LLVM: source files, tables of
// small functions that cover every operation, type and operand form, AMD's device libraries, and
// very long basic blocks.
package workload

import (
	"context"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/gcn-isel/gcn-isel/internal/llvmtest"
)

// A Module is a named piece of textual IR. Generated modules name no target, so they can be concatenated.
type Module struct {
	Name string
	IR   string
}

// A Source is a named input, which yields its modules once the processor is known.
type Source struct {
	Name    string
	Modules func(context.Context, *llvmtest.Toolchain, llvmtest.Target) ([]Module, error)
}

func fixedSource(name string, modules func() []Module) Source {
	return Source{name, func(context.Context, *llvmtest.Toolchain, llvmtest.Target) ([]Module, error) {
		return modules(), nil
	}}
}

var families = []family{
	integerFamily, booleanFamily, floatFamily, flushFamily, strictFamily, vectorFamily,
	memoryFamily, bufferFamily, aluFamily, waveFamily, systemFamily,
}

// allFamilies names the suite that stands for every family of operations.
const allFamilies = "ops"

func familySources() []Source {
	var sources []Source
	for _, f := range families {
		sources = append(sources, fixedSource(f.name, f.functions))
	}
	return sources
}

func builtinSources() []Source {
	return append(familySources(), deviceLibrary("ocml"), deviceLibrary("ockl"),
		longBlockSource("block-1x", 500), longBlockSource("block-10x", 5000))
}

// SuiteNames lists the names that Suite accepts.
func SuiteNames() []string {
	names := []string{allFamilies}
	for _, source := range builtinSources() {
		names = append(names, source.Name)
	}
	return names
}

// Suite returns the built-in sources that go by a name.
func Suite(name string) ([]Source, error) {
	if name == allFamilies {
		return familySources(), nil
	}
	for _, source := range builtinSources() {
		if source.Name == name {
			return []Source{source}, nil
		}
	}
	return nil, fmt.Errorf("unknown suite %q; the suites are %s", name, strings.Join(SuiteNames(), ", "))
}

// Files returns a source for the .ll or .cl file at root, or for each one under it.
func Files(root string) ([]Source, error) {
	var sources []Source
	err := filepath.WalkDir(root, func(path string, entry fs.DirEntry, err error) error {
		if ext := filepath.Ext(path); err == nil && !entry.IsDir() && (ext == ".ll" || ext == ".cl") {
			sources = append(sources, fileSource(path))
		}
		return err
	})
	if err == nil && len(sources) == 0 {
		err = fmt.Errorf("%s: no .ll or .cl file", root)
	}
	return sources, err
}

func fileSource(path string) Source {
	name := filepath.Base(path)
	return Source{name, func(ctx context.Context, llvm *llvmtest.Toolchain, target llvmtest.Target) ([]Module, error) {
		if filepath.Ext(path) == ".cl" {
			ir, err := llvm.CompileOpenCL(ctx, path, target)
			return []Module{{name, ir}}, err
		}
		ir, err := os.ReadFile(path)
		return []Module{{name, string(ir)}}, err
	}}
}
