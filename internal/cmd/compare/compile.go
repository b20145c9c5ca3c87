package main

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/gcn-isel/gcn-isel/internal/llvmtest"
)

const compileRow = "%-24s %8s %8s %7s %8s %8s %9v\n"

// compileSpeed times whole processes that write an object.
var compileSpeed = speedTable{
	heading: fmt.Sprintf(compileRow, "milliseconds", "compile", "finish", "ratio", "-O2", "-O0", "left out"),
	row:     (*comparison).timeCompilers,
}

func (c *comparison) timeCompilers(ctx context.Context, in timedInput, rounds int) (string, error) {
	commands, err := c.compilerCommands(ctx, in)
	if err != nil {
		return "", err
	}
	samples := make([][]time.Duration, len(commands))
	for range rounds {
		for i, command := range commands {
			start := time.Now()
			if _, err := llvmtest.Exec(ctx, command[0], "", command[1:]...); err != nil {
				return "", err
			}
			samples[i] = append(samples[i], time.Since(start))
		}
	}
	milliseconds := func(i int) string { return fmt.Sprintf("%.1f", median(samples[i]).Seconds()*1000) }
	ratio := speedup(median(samples[1]), median(samples[0]))
	return fmt.Sprintf(compileRow,
		in.name, milliseconds(0), milliseconds(1), ratio, milliseconds(2), milliseconds(3), in.leftOut), nil
}

// compilerCommands writes the files that the commands read, and returns these in the order of their columns.
func (c *comparison) compilerCommands(ctx context.Context, in timedInput) ([][]string, error) {
	selected, err := llvmtest.Exec(ctx, c.tool, "", "select", "--emit", "mir", in.dagPath)
	if err != nil {
		return nil, err
	}
	stem := filepath.Join(c.scratch, "timed")
	irPath, mirPath, objectPath := stem+".ll", stem+".mir", stem+".o"
	llcPath, err := c.llvm.Path("llc")
	llc := func(args ...string) []string {
		return slices.Concat([]string{llcPath, "-filetype=obj", "-o", objectPath}, in.target.Flags(), args)
	}
	commands := [][]string{
		{c.tool, "compile", "--jobs", "1", "--emit", "obj", "-o", objectPath, in.dagPath},
		llc("-x", "mir", "-start-after=amdgpu-isel", mirPath),
		llc("-O2", irPath),
		llc("-O0", irPath),
	}
	return commands, cmp.Or(err,
		os.WriteFile(irPath, []byte(forProcessor(in.ir, in.target)), 0o644),
		os.WriteFile(mirPath, []byte(selected.Stdout), 0o644))
}
