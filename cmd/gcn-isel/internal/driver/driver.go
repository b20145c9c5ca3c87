// Package driver runs the commands of gcn-isel over files: it reads functions as a stream, works on
// them in parallel, and writes results and diagnostics in input order.
package driver

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"strings"
	"sync"

	"github.com/gcn-isel/gcn-isel/dag"
	"github.com/gcn-isel/gcn-isel/target/gcn"
	"github.com/gcn-isel/gcn-isel/target/gcn/rules"
)

// ErrReported means that the run failed, and that its diagnostics have been written.
var ErrReported = errors.New("failed")

// Report writes an error unless that has been done, and returns [ErrReported].
func Report(stderr io.Writer, err error) error {
	switch {
	case errors.Is(err, ErrReported):
	case hasPlace(err):
		fmt.Fprintln(stderr, err)
	default:
		fmt.Fprintln(stderr, "gcn-isel: error:", err)
	}
	return ErrReported
}

// hasPlace reports whether an error is written as a diagnostic, which starts with its place.
func hasPlace(err error) bool { return strings.Contains(err.Error(), "error: ") }

// Options are what the commands share.
type Options struct {
	CPU, Features string // override the input's target line
	RuleFiles     []string
	IncludeDirs   []string
	Jobs          int
	// Review, if it is not nil, is shown each selector that is made with added rules.
	Review func(*Session, *gcn.Selector)

	Inputs         *Inputs
	Stdin          io.Reader
	Stdout, Stderr io.Writer
}

// Session holds the rules, and a selector for each target that has been seen.
type Session struct {
	Options
	Rules      *rules.Set
	IsLLVMTree bool // the rules are LLVM's own, with the built-in ones behind them

	mu        sync.Mutex
	selectors map[dag.Target]*gcn.Selector
}

// Open loads the rules.
func Open(options Options) (*Session, error) {
	s := &Session{Options: options, selectors: map[dag.Target]*gcn.Selector{}}
	if len(options.RuleFiles) == 0 {
		s.Rules = rules.Builtin()
		return s, nil
	}
	var err error
	if s.IsLLVMTree = options.RuleSource().IsLLVMTree(); s.IsLLVMTree {
		if s.Rules, err = options.compileLLVMTree(); err == nil {
			options.warnOfIllFormed(s.Rules)
		}
		return s, err
	}
	if s.Rules, err = options.RuleSource().Extend(); err != nil {
		return nil, err
	}
	// An unbound hook is a fault of the rules on any processor, so it is reported here, once.
	_, err = gcn.NewSelector(gcn.Config{CPU: "gfx900", Rules: s.Rules})
	return s, err
}

// RuleSource returns the rule files that the options name.
func (o Options) RuleSource() rules.Source {
	return rules.Source{FS: o.Inputs, Files: o.RuleFiles, IncludeDirs: o.IncludeDirs, Notes: o.Stderr}
}

// TargetOf returns the target that a function is selected for.
func (s *Session) TargetOf(f *dag.Function) dag.Target {
	target := f.Target
	if processor, _, _ := strings.Cut(s.CPU, ":"); s.CPU != "" && processor != target.CPU {
		target.Features = "" // they were those of another processor
	}
	target.CPU = cmp.Or(s.CPU, target.CPU)
	if s.Features != "" {
		target.Features = strings.TrimPrefix(target.Features+","+s.Features, ",")
	}
	return target
}

// SelectorFor returns the selector for a function's target.
func (s *Session) SelectorFor(f *dag.Function) (*gcn.Selector, error) {
	target := s.TargetOf(f)
	if target.CPU == "" {
		const advice = "give --mcpu, or start the file with a line such as 'target amdgcn-amd-amdhsa gfx900'"
		return nil, &dag.Error{File: f.File, Line: max(f.Line, 1), Msg: "no processor: " + advice}
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	if selector, ok := s.selectors[target]; ok {
		return selector, nil
	}
	config := gcn.Config{CPU: target.CPU, Features: target.Features, Triple: target.Triple, Rules: s.Rules}
	selector, err := gcn.NewSelector(config)
	if err != nil {
		if !hasPlace(err) {
			err = &dag.Error{File: f.File, Line: max(f.Line, 1), Msg: err.Error()}
		}
		return nil, err
	}
	if s.Review != nil && len(s.Rules.Compiled.Added) > 0 {
		s.Review(s, selector)
	}
	s.selectors[target] = selector
	return selector, nil
}
