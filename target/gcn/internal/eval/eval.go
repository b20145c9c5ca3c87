// Package eval checks selected code by running it.
//
// [Compare] runs a DAG function and a machine function on the same seeded inputs, a whole wave at
// a time, and compares what they return, store and do. [Launch] runs a kernel over a grid, for
// tests that check its results on the host. Neither knows anything of the selector: machine code
// arrives as MIR text, whether gcn-isel or LLVM chose it. docs/verification.md has the model.
package eval

import (
	"cmp"
	"errors"
	"fmt"

	"github.com/gcn-isel/gcn-isel/dag"
	"github.com/gcn-isel/gcn-isel/target/gcn/internal/eval/dagrun"
	"github.com/gcn-isel/gcn-isel/target/gcn/internal/eval/mirrun"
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

// Options steer a comparison. The zero Options take the processor from the function.
type Options struct {
	CPU      string
	Features string // of CPU
	Seed     uint64
	Runs     int
	// MayDropOutputs lets the machine function omit the values that nothing in the function
	// reads, as LLVM does.
	MayDropOutputs bool
}

// Compare reports whether m does what f means.
func Compare(f *dag.Function, m *mir.Function, opts Options) Report {
	c, err := newComparison(f, m, opts)
	if err != nil {
		return Report{Status: Unchecked, Reason: err.Error()}
	}
	wanted := cmp.Or(max(opts.Runs, 0), DefaultRuns)
	report := Report{Status: Unchecked, Reason: "no run had a defined result to compare"}
	for attempt := 0; report.Runs < wanted && attempt < wanted*attemptsPerRun; attempt++ {
		if c.work > wanted*workPerRun && report.Runs > 0 {
			break
		}
		difference, err := c.try(c.trial(opts.Seed, attempt))
		switch {
		case difference != nil && difference.unsure:
			return Report{Status: Unchecked, Reason: difference.What + " in a loop over divergent descriptors has no model"}
		case difference != nil:
			return Report{Status: Mismatch, Reason: difference.What + " differs", Runs: report.Runs + 1, Difference: difference}
		case err == nil:
			report = Report{Status: OK, Runs: report.Runs + 1}
		case errors.Is(err, wave.ErrBudget):
			if c.endless++; report.Runs == 0 {
				report.Reason = err.Error()
			}
		}
	}
	return report
}

// comparison is a pair of functions made ready to run.
type comparison struct {
	f       *dag.Function
	m       *mir.Function
	program *dagrun.Program
	machine *mirrun.Machine
	fixed   wave.Presets
	outputs []output
	inert   bool // the function has nothing to show, so that doing nothing agrees with it
	work    int  // spent so far
	endless int  // how many runs did not end
}

func newComparison(f *dag.Function, m *mir.Function, opts Options) (*comparison, error) {
	if opts.CPU == "" {
		opts.CPU, opts.Features = f.Target.CPU, f.Target.Features
	}
	cpu, err := wave.NewProcessor(opts.CPU, opts.Features)
	if err != nil {
		return nil, err
	}
	c, layout := &comparison{f: f, m: m, fixed: wave.FixedRegisters(cpu, frameOf(m, f.Frame))}, wave.NewLayout()
	if c.program, err = dagrun.New(f, cpu, layout); err != nil {
		return nil, err
	}
	if c.machine, err = mirrun.New(m, cpu, layout, false); err != nil {
		return nil, err
	}
	c.inert = isInert(f)
	return c, c.pairOutputs(opts.MayDropOutputs)
}

// trial is one set of inputs.
type trial struct {
	inputs   wave.Inputs
	exec     wave.Mask
	dispatch *wave.Dispatch
}

// trial chooses the inputs of an attempt. Most have few lanes, which is cheap, so that uniform
// values too get many samples.
func (c *comparison) trial(seed uint64, attempt int) trial {
	h := ops.Mix(seed, uint64(attempt))
	t := trial{inputs: wave.Inputs{Seed: h, Style: wave.Style(attempt % int(wave.NumStyles)), Constants: c.program.Constants}}
	if c.endless >= 3 && attempt%16 != 0 {
		t.inputs.Style = wave.Small
	}
	t.exec = c.program.CPU.AllLanes()
	for i := range [...]int{0, 3, 4, 1, 3}[attempt%5] {
		t.exec &= wave.Mask(ops.Mix(h, uint64(i)))
	}
	t.exec |= 1 << (h >> 32 % uint64(c.program.CPU.Lanes))
	t.dispatch = &wave.Dispatch{
		Group:     [3]uint32{uint32(h % 61), uint32(h >> 8 % 7), uint32(h >> 16 % 5)},
		GroupSize: groupSize(c.f.Kernel), ImplicitArgs: implicitArgsAddress(c.m),
	}
	return t
}

var errNothingCompared = errors.New("the run had nothing defined to compare")

// try runs both sides. An error says that the trial showed nothing.
func (c *comparison) try(t trial) (*Difference, error) {
	start, err := c.runProgram(&t)
	if err != nil {
		return nil, err
	}
	difference, compared := c.runMachine(t, start)
	if difference == nil && compared {
		return nil, nil
	}
	if difference == nil || c.program.Races(start) {
		return nil, errNothingCompared
	}
	if c.agreesWhenFused(t, start) {
		return nil, nil
	}
	c.explain(difference, t, start)
	return difference, nil
}

// runProgram runs the DAG, and takes from t the lanes that have undefined behaviour.
func (c *comparison) runProgram(t *trial) (dagrun.Start, error) {
	const retries = 4
	for range retries {
		start := dagrun.Start{Inputs: t.inputs, Exec: t.exec, Dispatch: t.dispatch, Steps: c.f.Len() + loopSteps, Presets: c.fixed.Clone()}
		presetABI(start.Presets, c.m, c.program.CPU, t.dispatch)
		err := c.program.Run(start)
		c.work += (start.Steps - c.program.Steps) * t.exec.Count()
		if err != nil || c.program.Misbehaved == 0 {
			return start, err
		}
		if t.exec &^= c.program.Misbehaved; t.exec == 0 {
			break
		}
	}
	return dagrun.Start{}, errNothingCompared
}

// runMachine runs the machine function after the DAG, and compares the two.
func (c *comparison) runMachine(t trial, start dagrun.Start) (difference *Difference, compared bool) {
	state := wave.State{Inputs: t.inputs, Exec: t.exec}
	var unbound []*dagrun.Input
	for _, in := range c.program.Inputs {
		if physical := c.liveInOf(in); physical != "" {
			in.Preset(&state, start.Presets, physical)
		} else if in.Physical == "" && !in.Param {
			unbound = append(unbound, in)
		}
	}
	steps := (start.Steps-c.program.Steps)*stepsPerNode + loopSteps
	c.machine.Memory.Reset(t.inputs)
	c.machine.Aligned = !c.program.Misaligned
	c.machine.Reset(mirrun.Start{Inputs: t.inputs, Exec: t.exec, Mode: c.f.Mode, Dispatch: t.dispatch, Steps: steps, Presets: start.Presets})
	for _, in := range unbound {
		if register := c.machine.Virtual(mir.VirtualReg(in.Number)); register != nil {
			contents := wave.Presets{}
			in.Preset(&state, contents, register.Home())
			register.Load(contents)
		}
	}
	if _, err := c.machine.Run(); err != nil {
		return &Difference{What: "termination", Want: "an end", Got: fmt.Sprint(err), Lane: t.exec.First()}, true
	}
	o := outcome{comparison: c}
	return cmp.Or(o.compareWrites(), o.compareEvents(), o.compareOutputs(), o.comparePolicies()), o.compared || c.inert
}

// liveInOf returns the physical register from which the machine function takes an input that
// the DAG gives no place, or "".
func (c *comparison) liveInOf(in *dagrun.Input) string {
	for _, liveIn := range c.m.LiveIns {
		if in.Physical == "" && liveIn.Virtual == mir.VirtualReg(in.Number) {
			return liveIn.Physical
		}
	}
	return ""
}

// agreesWhenFused tries the other meaning that the contract flag allows.
func (c *comparison) agreesWhenFused(t trial, start dagrun.Start) bool {
	c.program.Fuse = true
	defer func() { c.program.Fuse = false }()
	if c.program.Run(start) != nil || c.program.Misbehaved != 0 {
		return false
	}
	difference, _ := c.runMachine(t, start)
	return difference == nil
}
