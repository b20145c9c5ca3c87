package main

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/gcn-isel/gcn-isel/internal/cmd/compare/workload"
	"github.com/gcn-isel/gcn-isel/internal/llvmtest"
)

// phaseTimes is the line of JSON that ends the output of dagcap -time and of gcn-isel --stats.
type phaseTimes struct {
	Nodes  int           `json:"nodes"`
	Select time.Duration `json:"select_ns"`
	Emit   time.Duration `json:"emit_ns"` // LLVM's only: ours is part of Select
}

func parsePhaseTimes(output string) (phaseTimes, error) {
	output = strings.TrimSpace(output)
	lastLine := output[strings.LastIndexByte(output, '\n')+1:]
	var times phaseTimes
	if err := json.Unmarshal([]byte(lastLine), &times); err != nil {
		return times, fmt.Errorf("reading times from %q: %w", lastLine, err)
	}
	return times, nil
}

// A timing is how long each side takes over some DAGs.
type timing struct {
	nodes     int
	llvm      time.Duration // selection, DAG scheduling and instruction emission
	selection time.Duration // the same work in gcn-isel
	process   time.Duration // gcn-isel from start to exit
}

const speedRow = "%-24s %7v %7s %7s %7s %8s %7s %9v\n"

func (t timing) row(name string, leftOut int) string {
	perNode := func(d time.Duration) string { return fmt.Sprintf("%.0f", float64(d)/float64(t.nodes)) }
	speedup := func(d time.Duration) string { return fmt.Sprintf("%.1fx", float64(t.llvm)/float64(d)) }
	return fmt.Sprintf(speedRow, name, t.nodes, perNode(t.llvm),
		perNode(t.selection), speedup(t.selection), perNode(t.process), speedup(t.process), leftOut)
}

func (c *comparison) printSpeeds(ctx context.Context, out io.Writer, rounds int) error {
	if _, err := fmt.Fprintf(out, speedRow, "ns per node", "nodes", "LLVM", "select", "ratio", "process", "ratio",
		"left out"); err != nil {
		return err
	}
	for _, source := range c.sources {
		for _, target := range c.targets {
			row, err := c.speedRowFor(ctx, source, target, rounds)
			if err != nil {
				return err
			}
			if _, err := io.WriteString(out, row); err != nil {
				return err
			}
		}
	}
	return nil
}

func (c *comparison) speedRowFor(ctx context.Context, source workload.Source, target llvmtest.Target,
	rounds int) (string, error) {
	name := source.Name + "/" + target.String()
	cases, err := c.casesOf(ctx, source, target)
	if err != nil {
		return "", err
	}
	ir, leftOut, err := c.compilableModule(ctx, cases)
	var t timing
	if err == nil {
		t, err = c.medianTiming(ctx, ir, target, rounds)
	}
	if isVerdict(err) || errors.Is(err, errNothingToTime) {
		return fmt.Sprintf("%-24s %v\n", name, err), nil
	}
	return t.row(name, leftOut), err
}

var errNothingToTime = errors.New("LLVM compiles no function")

// compilableModule joins the cases that LLVM can compile into one module, so that starting a
// process is paid for once, as it would be in a compiler.
func (c *comparison) compilableModule(ctx context.Context, cases []testCase) (ir string, leftOut int, err error) {
	var functions, modules []string
	lastDigest := ""
	for _, tc := range cases {
		ref, err := c.reference(ctx, tc)
		if err != nil {
			return "", 0, err
		}
		if ref.Refusal != "" {
			continue
		}
		functions = append(functions, tc.function)
		if tc.digest != lastDigest {
			modules, lastDigest = append(modules, tc.module), tc.digest
		}
	}
	if len(functions) == 0 {
		return "", 0, errNothingToTime
	}
	ir, err = c.keepOnly(ctx, strings.Join(modules, "\n"), functions...)
	return ir, len(cases) - len(functions), err
}

func (c *comparison) medianTiming(ctx context.Context, ir string, target llvmtest.Target, rounds int) (timing, error) {
	capture, err := c.llvm.Capture(ctx, ir, target)
	if err != nil {
		return timing{}, err
	}
	dagPath := filepath.Join(c.scratch, "timed.dag")
	if err := os.WriteFile(dagPath, []byte(capture.DAG), 0o644); err != nil {
		return timing{}, err
	}
	var last timing
	var llvm, selection, process []time.Duration
	for range rounds {
		if last, err = c.timeOnce(ctx, ir, dagPath, target); err != nil {
			return timing{}, err
		}
		llvm, selection, process = append(llvm, last.llvm), append(selection, last.selection),
			append(process, last.process)
	}
	return timing{last.nodes, median(llvm), median(selection), median(process)}, nil
}

func (c *comparison) timeOnce(ctx context.Context, ir, dagPath string, target llvmtest.Target) (timing, error) {
	output, err := llvmtest.Exec(ctx, c.dagcap, ir, append(target.Flags(), "-time")...)
	if err != nil {
		return timing{}, err
	}
	theirs, err := parsePhaseTimes(output.Stdout)
	if err != nil {
		return timing{}, err
	}
	start := time.Now()
	output, err = llvmtest.Exec(ctx, c.tool, "", "select", "--jobs", "1", "--stats", "--emit", "mir", "-o",
		dagPath+".mir", dagPath)
	process := time.Since(start)
	if err != nil {
		return timing{}, err
	}
	ours, err := parsePhaseTimes(output.Stderr)
	return timing{theirs.Nodes, theirs.Select + theirs.Emit, ours.Select, process}, err
}

func median(samples []time.Duration) time.Duration {
	sorted := slices.Sorted(slices.Values(samples))
	return (sorted[(len(sorted)-1)/2] + sorted[len(sorted)/2]) / 2
}
