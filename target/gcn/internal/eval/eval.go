// Package eval checks machine code by running it.
//
// [Compare] runs a DAG function and a machine function on the same seeded inputs, a whole wave at
// a time, and compares what they return, store and do. [Launch] runs a kernel over a grid, for
// tests that check its results on the host. Neither knows anything of the rules, so they serve selected
// and final code alike, whether gcn-isel or LLVM made it. docs/verification.md has the model.
package eval

import (
	"cmp"
	"errors"

	"github.com/gcn-isel/gcn-isel/dag"
	"github.com/gcn-isel/gcn-isel/target/gcn/internal/abi"
	"github.com/gcn-isel/gcn-isel/target/gcn/internal/chip"
	"github.com/gcn-isel/gcn-isel/target/gcn/internal/descriptor"
	"github.com/gcn-isel/gcn-isel/target/gcn/internal/eval/ops"
	"github.com/gcn-isel/gcn-isel/target/gcn/internal/eval/wave"
	"github.com/gcn-isel/gcn-isel/target/gcn/internal/mir"
)

// DefaultRuns is how many sets of inputs [Compare] tries unless told.
const DefaultRuns = 45

const (
	attemptsPerRun = 4       // inputs are tried again when they give nothing to compare
	loopSteps      = 40_000  // the nodes that a run may execute beyond one pass over the function
	stepsPerNode   = 64      // how many more steps the machine may take than the DAG took
	workPerRun     = 100_000 // in nodes times lanes; a costly function gets fewer runs
)

// Code is a machine function with what a code object says of it.
type Code struct {
	*mir.Function
	// Descriptor is nil unless the code is a compiled kernel. Without one, a kernel starts as its
	// argumentInfo says.
	Descriptor *descriptor.Descriptor
	// LDS has the addresses that a back end gave to variables.
	LDS map[string]uint32
}

// Options steer a comparison.
type Options struct {
	Chip *chip.Chip
	Seed uint64
	Runs int
	// MayDropOutputs lets the machine function omit the values that nothing in the function
	// reads, as LLVM does.
	MayDropOutputs bool
}

// Compare reports whether code does what f means.
func Compare(f *dag.Function, code Code, options Options) Report {
	var arena wave.Arena
	defer arena.Release()
	c, err := newComparison(withLaneAddresses(f, options.Chip), code, options, &arena)
	if broken, ok := errors.AsType[*brokenRule](err); ok {
		return Report{Status: Mismatch, Reason: broken.Error()}
	} else if err != nil {
		return Report{Status: Unchecked, Reason: err.Error()}
	}
	report := c.search(options)
	if report.Status != Unchecked || c.barrenRuns == 0 {
		return report
	}
	// In a long computation some NaN arises, and its open bits spread to every result. Agreeing with one
	// choice of those bits shows that the code is right; differing from it shows nothing.
	c.program.SettleNaNs, c.effort = true, effort{}
	switch settled := c.search(options); settled.Status {
	case OK:
		return settled
	case Mismatch:
		report.Reason = "every result depends on the bits of a NaN, which are open; for one choice, " + settled.Reason
	}
	return report
}

// withLaneAddresses returns a function in which the pointer of each dynamic alloca has one meaning. As LLVM
// writes it, it has two.
func withLaneAddresses(f *dag.Function, c *chip.Chip) *dag.Function {
	allocas, mended := abi.NewAllocas(c), new(dag.Function)
	if !allocas.Applies(f) || allocas.Lower(f, mended) != nil || mended.Check() != nil {
		return f
	}
	return mended
}

// effort is what a search has spent.
type effort struct {
	work, barrenWork int // in nodes times lanes: in all, and on runs that ended with nothing to compare
	endlessRuns      int
	barrenRuns       int
}

// search tries one set of inputs after another.
func (c *comparison) search(options Options) Report {
	wanted := cmp.Or(max(options.Runs, 0), DefaultRuns)
	report := Report{Status: Unchecked, Reason: "no run had a defined result to compare"}
	for attempt := 0; report.Runs < wanted && attempt < wanted*attemptsPerRun; attempt++ {
		if budget := wanted * workPerRun; c.work > budget && report.Runs > 0 || c.barrenWork > budget {
			break
		}
		before := c.work
		difference, err := c.try(c.trial(options.Seed, attempt))
		switch {
		case difference != nil && difference.doubt != "":
			return Report{Status: Unchecked, Reason: difference.summary() + ", but " + difference.doubt}
		case difference != nil:
			return Report{Mismatch, difference.summary(), report.Runs + 1, difference.details()}
		case err == nil:
			report = Report{Status: OK, Runs: report.Runs + 1}
		case errors.Is(err, wave.ErrBudget):
			if c.endlessRuns++; report.Runs == 0 {
				report.Reason = err.Error()
			}
		default:
			c.barrenRuns, c.barrenWork = c.barrenRuns+1, c.barrenWork+c.work-before
		}
	}
	return report
}

// trial chooses the inputs of an attempt. Most have few lanes, which is cheap, so that uniform
// values too get many samples.
func (c *comparison) trial(seed uint64, attempt int) wave.Start {
	h := ops.Mix(seed, uint64(attempt))
	style := wave.Style(attempt % int(wave.NumStyles))
	if c.endlessRuns >= 3 && attempt%16 != 0 {
		style = wave.Small
	}
	exec := c.cpu.AllLanes()
	for i := range [...]int{0, 3, 4, 1, 3}[attempt%5] { // each round halves the lanes
		exec &= wave.Mask(ops.Mix(h, uint64(i)))
	}
	return wave.Start{
		Inputs:  wave.Inputs{Seed: h, Style: style, Constants: c.program.Constants},
		Exec:    exec | 1<<(h>>32%uint64(c.cpu.Lanes)),
		Mode:    c.f.Mode,
		Steps:   c.f.Len() + loopSteps,
		Presets: &c.presets,
		Dispatch: &wave.Dispatch{
			Group:        [3]uint32{uint32(h % 61), uint32(h >> 8 % 7), uint32(h >> 16 % 5)},
			GroupSize:    groupSize(c.f.Kernel),
			ImplicitArgs: c.implicitArgs,
		},
	}
}

// groupSize returns a work-group size with which a kernel may be launched.
func groupSize(k dag.Kernel) [3]uint32 {
	const x, y, z = 8, 4, 8
	switch {
	case k.GroupSize[0] != 0:
		return k.GroupSize
	case k.MaxGroupSize != 0 && k.MaxGroupSize < x*y*z:
		return [3]uint32{k.MaxGroupSize, 1, 1}
	}
	return [3]uint32{x, y, z}
}
