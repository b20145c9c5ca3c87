// Package verify checks machine code by running it, with no GPU.
//
// [Function] runs a DAG function and the code selected for it on the same seeded inputs, and
// compares what they return, store and do. [Launch] runs a selected kernel on the host. A [Program] does
// both for compiled code, and [MIR.Check] checks code from elsewhere. docs/verification.md describes the model.
package verify

import (
	"errors"
	"fmt"
	"sync"

	"github.com/gcn-isel/gcn-isel/dag"
	"github.com/gcn-isel/gcn-isel/internal/backstage"
	"github.com/gcn-isel/gcn-isel/isel"
	"github.com/gcn-isel/gcn-isel/target/gcn"
	"github.com/gcn-isel/gcn-isel/target/gcn/internal/chip"
	"github.com/gcn-isel/gcn-isel/target/gcn/internal/eval"
	"github.com/gcn-isel/gcn-isel/target/gcn/internal/irmodule"
	"github.com/gcn-isel/gcn-isel/target/gcn/internal/mir"
	"github.com/gcn-isel/gcn-isel/target/gcn/rules"
)

// DefaultRuns is how many sets of inputs a check tries unless told.
const DefaultRuns = eval.DefaultRuns

// Options steer a check. The same Options give the same inputs.
type Options struct {
	Seed uint64
	Runs int // 0 for DefaultRuns
}

func (o Options) on(c *chip.Chip) eval.Options {
	return eval.Options{Chip: c, Seed: o.Seed, Runs: o.Runs}
}

// Status is a verdict. The zero Status is not a pass.
type Status uint8

// The verdicts.
const (
	Unchecked = Status(eval.Unchecked) // something has no model, or no run had a defined result
	OK        = Status(eval.OK)
	Mismatch  = Status(eval.Mismatch)
)

func (s Status) String() string { return [...]string{"unchecked", "ok", "mismatch"}[s] }

// Report is the result of a check.
type Report struct {
	Status Status
	Reason string // why the Status is not OK
	Runs   int    // how many sets of inputs were compared

	details string
}

func reportOf(r eval.Report) Report { return Report{Status(r.Status), r.Reason, r.Runs, r.Details} }

func unchecked(cause error) Report { return Report{Status: Unchecked, Reason: cause.Error()} }

// String describes the report for people. For a mismatch it gives the inputs and both values.
func (r Report) String() string {
	switch {
	case r.Status != OK:
		return fmt.Sprintf("%s: %s%s", r.Status, r.Reason, r.details)
	case r.Runs == 1:
		return "ok in 1 run"
	}
	return fmt.Sprintf("ok in %d runs", r.Runs)
}

// Function reports whether code, which s selected for f, does what f means.
func Function(s *gcn.Selector, f *dag.Function, code *isel.Function, options Options) Report {
	r := spareRereaders.Get().(*rereader)
	defer spareRereaders.Put(r)
	// Comments double the text. They are needed only to find loose values, and to explain a mismatch.
	if !leavesValues(f) {
		if report := r.check(s, f, code, gcn.MIRStyle{}, options); report.Status != Mismatch {
			return report
		}
	}
	return r.check(s, f, code, gcn.MIRStyle{Origins: true}, options)
}

// leavesValues reports whether a function, which may be nil, has a value that no node takes.
func leavesValues(f *dag.Function) bool {
	for id := dag.NodeID(0); f != nil && int(id) < f.Len(); id++ {
		if f.Node(id).Flags&dag.Escapes != 0 {
			return true
		}
	}
	return false
}

func (r *rereader) check(
	s *gcn.Selector, f *dag.Function, code *isel.Function, style gcn.MIRStyle, options Options,
) Report {
	c, machine, err := r.readBack(s, code, style)
	switch {
	case err != nil:
		return unchecked(err)
	case f == nil || !f.IsChecked():
		return unchecked(errNoSource)
	}
	return reportOf(eval.Compare(f, machine, options.on(c)))
}

var errNoSource = errors.New("the function is nil, or neither the reader nor a builder made it")

// chips holds each processor that has been asked for, by its dag.Target.
var chips sync.Map

func chipFor(target dag.Target) (*chip.Chip, error) {
	if c, ok := chips.Load(target); ok {
		return c.(*chip.Chip), nil
	}
	c, err := chip.New(target)
	if err == nil {
		chips.Store(target, c)
	}
	return c, err
}

func chipOf(s *gcn.Selector) (*chip.Chip, error) {
	if s == nil {
		return nil, errors.New("the selector is nil")
	}
	return chipFor(s.Target())
}

// rereader takes selected code through text, so that what is checked is what llc would be given.
type rereader struct {
	text []byte
	mir  mir.Reader
}

var spareRereaders = sync.Pool{New: func() any { return new(rereader) }}

// readBack returns code that lasts until its next call.
func (r *rereader) readBack(s *gcn.Selector, code *isel.Function, style gcn.MIRStyle) (*chip.Chip, eval.Code, error) {
	c, err := chipOf(s)
	switch {
	case err != nil:
		return nil, eval.Code{}, err
	case code == nil || len(backstage.MachineOf(code).Blocks) == 0:
		return nil, eval.Code{}, errors.New("there is no code: the function is nil, or its selection failed")
	case backstage.MachineOf(code).Set.Processor != s.Target():
		return nil, eval.Code{}, errors.New("the code was selected for another processor")
	}
	r.text = s.AppendMIR(r.text[:0], code, style)
	r.mir.Use(backstage.MachineOf(code).Set)
	functions, err := r.mir.Parse("<selected>", r.text)
	if err != nil {
		return nil, eval.Code{}, err
	}
	return c, eval.Code{Function: functions[0]}, nil
}

// MaxMIRBytes is the size of the largest text that [ParseMIR] reads.
const MaxMIRBytes = mir.MaxFileSize

// MIR is machine code that was read from text. It is safe for concurrent use.
type MIR struct {
	file   string
	byName map[string]*mir.Function
	only   *mir.Function // nil if there are several
}

// ParseMIR reads a MIR file, or the bare body of one function. name is for messages. The code may be
// as selection leaves it, or final, as llc -stop-after=branch-relaxation writes it.
func ParseMIR(name string, text []byte) (*MIR, error) {
	// MIR does not name its processor. The evaluator goes by the opcodes' names, so any one's set will do.
	c, err := chipFor(dag.Target{CPU: "gfx900"})
	if err != nil {
		return nil, err
	}
	functions, err := mir.NewReader(rules.Builtin().Compiled.Table, c).Parse(name, text)
	if err != nil {
		return nil, err
	}
	m := &MIR{file: name, byName: map[string]*mir.Function{}}
	for _, f := range functions {
		m.byName[f.Name] = f
	}
	if len(functions) == 1 {
		m.only = functions[0]
	}
	return m, nil
}

// Check reports whether the machine function with f's name does on the target what f means. If
// there is only one, and it or f has no name, that is the one.
func (m *MIR) Check(f *dag.Function, target dag.Target, options Options) Report {
	if f == nil || !f.IsChecked() {
		return unchecked(errNoSource)
	}
	machine := m.byName[irmodule.PlainName(f.Name)]
	if m.only != nil && (m.only.Name == "" || f.Name == "") {
		machine = m.only
	}
	if machine == nil {
		return unchecked(fmt.Errorf("%s has no function named %q", m.file, f.Name))
	}
	c, err := chipFor(target)
	if err != nil {
		return unchecked(err)
	}
	comparing := options.on(c)
	comparing.MayDropOutputs = f.Module != "" // the function is whole, so nothing else reads its registers
	return reportOf(eval.Compare(f, eval.Code{Function: machine}, comparing))
}
