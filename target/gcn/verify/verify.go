// Package verify checks selected code by running it, with no GPU.
//
// [Function] runs a DAG function and the code selected for it on the same seeded inputs, and
// compares what they return, store and do. [MIR.Check] does so for code from elsewhere, and
// [Launch] runs a kernel on the host. docs/verification.md describes the model.
package verify

import (
	"fmt"
	"strings"

	"github.com/gcn-isel/gcn-isel/dag"
	"github.com/gcn-isel/gcn-isel/isel"
	"github.com/gcn-isel/gcn-isel/target/gcn"
	"github.com/gcn-isel/gcn-isel/target/gcn/internal/eval"
	"github.com/gcn-isel/gcn-isel/target/gcn/internal/mir"
)

// DefaultRuns is how many sets of inputs a check tries unless told.
const DefaultRuns = eval.DefaultRuns

// Options steer a check. The same Options give the same inputs.
type Options struct {
	Seed uint64
	Runs int // 0 for DefaultRuns
}

// Report is the result of a check. Its Status is the verdict, its Reason says why that is not
// [OK], and its String method gives the inputs and values of a mismatch.
type Report = eval.Report

// Status is a verdict. The zero Status is not a pass.
type Status = eval.Status

// The verdicts.
const (
	Unchecked = eval.Unchecked // something has no model, or no run had a defined result
	OK        = eval.OK
	Mismatch  = eval.Mismatch
)

// Function reports whether code, which s selected for f, does what f means.
func Function(s *gcn.Selector, f *dag.Function, code *isel.Function, options Options) Report {
	m, err := readBack(s, code)
	if err != nil {
		return Report{Status: Unchecked, Reason: err.Error()}
	}
	return eval.Compare(f, m, options.forTarget(s.Target()))
}

// readBack goes through text, so that what is checked is what llc would be given.
func readBack(s *gcn.Selector, code *isel.Function) (*mir.Function, error) {
	functions, err := mir.Parse("<selected>", s.AppendMIR(nil, code, gcn.MIRStyle{Origins: true}))
	if err != nil {
		return nil, err
	}
	return functions[0], nil
}

func (o Options) forTarget(target dag.Target) eval.Options {
	return eval.Options{CPU: target.CPU, Features: target.Features, Seed: o.Seed, Runs: o.Runs}
}

// MaxMIRBytes is the size of the largest text that [ParseMIR] reads.
const MaxMIRBytes = mir.MaxFileSize

// MIR is machine code that was read from text. It is safe for concurrent use.
type MIR struct {
	file   string
	byName map[string]*mir.Function
	only   *mir.Function // nil if there are several
}

// ParseMIR reads a MIR file, or the bare body of one function. name is for messages.
func ParseMIR(name string, text []byte) (*MIR, error) {
	functions, err := mir.Parse(name, text)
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
	machine := m.byName[strings.Trim(f.Name, `"`)]
	if m.only != nil && (m.only.Name == "" || f.Name == "") {
		machine = m.only
	}
	if machine == nil {
		return Report{Status: Unchecked, Reason: fmt.Sprintf("%s has no function named %q", m.file, f.Name)}
	}
	comparing := options.forTarget(target)
	comparing.MayDropOutputs = f.Module != "" // the function is whole, so nothing else reads its registers
	return eval.Compare(f, machine, comparing)
}
