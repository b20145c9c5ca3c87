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

func (t timing) row(in timedInput) string {
	perNode := func(d time.Duration) string { return fmt.Sprintf("%.0f", float64(d)/float64(t.nodes)) }
	return fmt.Sprintf(speedRow, in.name, t.nodes, perNode(t.llvm), perNode(t.selection), speedup(t.llvm, t.selection),
		perNode(t.process), speedup(t.llvm, t.process), in.leftOut)
}

func speedup(theirs, ours time.Duration) string {
	return fmt.Sprintf("%.1fx", float64(theirs)/float64(ours))
}

// A timedInput is one source on one processor, less the functions that LLVM cannot compile.
type timedInput struct {
	name    string
	target  llvmtest.Target
	ir      string
	dagPath string
	leftOut int
}

// A speedTable is one way to time both sides.
type speedTable struct {
	heading string
	row     func(c *comparison, ctx context.Context, in timedInput, rounds int) (string, error)
}

var selectionSpeed = speedTable{
	heading: fmt.Sprintf(speedRow, "ns per node", "nodes", "LLVM", "select", "ratio", "process", "ratio", "left out"),
	row:     (*comparison).timeSelectors,
}

func (c *comparison) printSpeeds(ctx context.Context, out io.Writer, table speedTable, rounds int) error {
	if _, err := io.WriteString(out, table.heading); err != nil {
		return err
	}
	for _, source := range c.sources {
		for _, target := range c.targets {
			var row string
			in, err := c.prepareTiming(ctx, source, target)
			if err == nil {
				row, err = table.row(c, ctx, in, rounds)
			}
			if isVerdict(err) || errors.Is(err, errNothingToTime) {
				row = fmt.Sprintf("%-24s %v\n", in.name, err)
			} else if err != nil {
				return err
			}
			if _, err := io.WriteString(out, row); err != nil {
				return err
			}
		}
	}
	return nil
}

// prepareTiming captures a source. The result has its name even with an error.
func (c *comparison) prepareTiming(
	ctx context.Context, source workload.Source, target llvmtest.Target,
) (timedInput, error) {
	in := timedInput{name: source.Name + "/" + target.String(), target: target}
	cases, err := c.casesOf(ctx, source, target)
	if err != nil {
		return in, err
	}
	if in.ir, in.leftOut, err = c.compilableModule(ctx, cases); err != nil {
		return in, err
	}
	capture, err := c.llvm.Capture(ctx, in.ir, target)
	if err != nil {
		return in, err
	}
	in.dagPath = filepath.Join(c.scratch, "timed.dag")
	return in, os.WriteFile(in.dagPath, []byte(capture.DAG), 0o644)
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

func (c *comparison) timeSelectors(ctx context.Context, in timedInput, rounds int) (string, error) {
	var nodes int
	var llvm, selection, process []time.Duration
	for range rounds {
		t, err := c.timeOnce(ctx, in)
		if err != nil {
			return "", err
		}
		nodes = t.nodes
		llvm, selection, process = append(llvm, t.llvm), append(selection, t.selection), append(process, t.process)
	}
	return timing{nodes, median(llvm), median(selection), median(process)}.row(in), nil
}

func (c *comparison) timeOnce(ctx context.Context, in timedInput) (timing, error) {
	output, err := llvmtest.Exec(ctx, c.dagcap, in.ir, append(in.target.Flags(), "-time")...)
	if err != nil {
		return timing{}, err
	}
	theirs, err := parsePhaseTimes(output.Stdout)
	if err != nil {
		return timing{}, err
	}
	start := time.Now()
	output, err = llvmtest.Exec(ctx, c.tool, "", "select", "--jobs", "1", "--stats", "--emit", "mir", "-o",
		in.dagPath+".mir", in.dagPath)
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
