package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"github.com/gcn-isel/gcn-isel/internal/cmd/compare/workload"
	"github.com/gcn-isel/gcn-isel/internal/llvmtest"
)

// An inputChoice holds the flags that say what to compare.
type inputChoice struct {
	tool   string
	cpus   []string
	suites []string
}

// A comparison is a selector, the LLVM to measure it against, and the inputs.
type comparison struct {
	tool    string
	llvm    *llvmtest.Toolchain
	dagcap  string
	sources []workload.Source
	targets []llvmtest.Target
	scratch string // a directory that lasts as long as the comparison
}

// compare prepares the chosen comparison, hands it to use, and cleans up after it.
func (choice inputChoice) compare(ctx context.Context, paths []string, use func(*comparison) error) error {
	c := &comparison{tool: choice.tool}
	var err error
	if c.sources, err = findSources(paths, choice.suites); err != nil {
		return err
	}
	for _, name := range choice.cpus {
		target, err := llvmtest.ParseTarget(name)
		if err != nil {
			return err
		}
		c.targets = append(c.targets, target)
	}
	if c.llvm, err = llvmtest.Find(); err != nil {
		return err
	}
	if c.dagcap, err = c.llvm.Dagcap(); err != nil {
		return err
	}
	if c.scratch, err = os.MkdirTemp("", "gcn-isel-compare-"); err != nil {
		return err
	}
	defer os.RemoveAll(c.scratch)
	if c.tool == "" {
		c.tool = filepath.Join(c.scratch, "gcn-isel")
		if err := buildSelector(ctx, c.tool); err != nil {
			return err
		}
	}
	return use(c)
}

func findSources(paths, suites []string) ([]workload.Source, error) {
	var sources []workload.Source
	add := func(find func(string) ([]workload.Source, error), names []string) error {
		for _, name := range names {
			found, err := find(name)
			if err != nil {
				return err
			}
			sources = append(sources, found...)
		}
		return nil
	}
	if err := cmp.Or(add(workload.Files, paths), add(workload.Suite, suites)); err != nil {
		return nil, err
	}
	if len(sources) == 0 {
		return nil, errors.New("nothing to compare: name a file, a directory or a --suite")
	}
	return sources, nil
}

func buildSelector(ctx context.Context, path string) error {
	root, err := llvmtest.ModuleRoot()
	if err != nil {
		return err
	}
	if output, err := llvmtest.Exec(ctx, "go", "", "build", "-C", root, "-o", path, "./cmd/gcn-isel"); err != nil {
		return fmt.Errorf("building gcn-isel: %w\n%s", err, output.Stderr)
	}
	return nil
}

// isVerdict reports whether an error is a program's answer to its input, which concerns one case
// alone, and not a fault of the machine or an interruption.
func isVerdict(err error) bool {
	_, exited := errors.AsType[*llvmtest.ExitError](err)
	return exited || errors.Is(err, context.DeadlineExceeded)
}
