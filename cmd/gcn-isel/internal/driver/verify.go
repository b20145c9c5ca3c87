package driver

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"sync"

	"github.com/gcn-isel/gcn-isel/target/gcn/verify"
)

// VerifyOptions are the options of the verify command.
type VerifyOptions struct {
	verify.Options
	MIR            string // a file to check in place of the selected code
	Compiled       bool   // check the final code in place of the selected code
	AllowUnchecked bool
	EachRule       bool // test the rules, and read no functions
	Cases          int
	File           string // with EachRule, the file or the line whose rules are tested
}

func (o VerifyOptions) fails(status verify.Status) bool {
	return status == verify.Mismatch || status == verify.Unchecked && !o.AllowUnchecked
}

// participle says what is done to a function before its code is checked.
func (o VerifyOptions) participle() string {
	if o.Compiled {
		return "compiled"
	}
	return "selected"
}

// verdicts counts each verify.Status.
type verdicts [verify.Mismatch + 1]int

func (v verdicts) String() string {
	return fmt.Sprintf("%d ok, %d mismatched, %d unchecked", v[verify.OK], v[verify.Mismatch], v[verify.Unchecked])
}

// Verify runs each function of the files and its code, and writes a verdict for each.
func Verify(options Options, verifying VerifyOptions, paths []string) error {
	if verifying.EachRule {
		return verifyRules(options, verifying)
	}
	s, err := Open(options)
	if err != nil {
		return err
	}
	check, err := s.checker(verifying)
	if err != nil {
		return err
	}
	var mu sync.Mutex
	var counts verdicts
	unselected := 0
	_, err = s.Stream(paths, func(w *Worker, result *Result) error {
		report, err := check(w)
		mu.Lock()
		defer mu.Unlock()
		if err != nil {
			unselected++
			return err
		}
		counts[report.Status]++
		result.Text = fmt.Appendf(result.Text, "%s:%d: ", w.Func.File, max(w.Func.Line, 1))
		if w.Func.Name != "" {
			result.Text = fmt.Appendf(result.Text, "@%s: ", w.Func.Name)
		}
		result.Text = fmt.Appendln(result.Text, report)
		if verifying.fails(report.Status) {
			return ErrReported
		}
		return nil
	}, WriteTo(s.Stdout))
	if err != nil && !errors.Is(err, ErrReported) {
		return err
	}
	summary := counts.String()
	if unselected > 0 {
		summary += fmt.Sprintf(", %d not %s", unselected, verifying.participle())
	}
	_, writeErr := fmt.Fprintln(s.Stdout, summary)
	return cmp.Or(writeErr, err)
}

// checker returns the function that checks a worker's current function.
func (s *Session) checker(verifying VerifyOptions) (func(*Worker) (verify.Report, error), error) {
	if verifying.MIR == "" && verifying.Compiled {
		return func(w *Worker) (verify.Report, error) {
			program, err := verify.Compile(w.Selector, &w.Func)
			if err != nil {
				return verify.Report{}, err
			}
			return program.Check(&w.Func, verifying.Options), nil
		}, nil
	}
	if verifying.MIR == "" {
		return func(w *Worker) (verify.Report, error) {
			if err := w.Select(); err != nil {
				return verify.Report{}, err
			}
			return verify.Function(w.Selector, &w.Func, &w.Code, verifying.Options), nil
		}, nil
	}
	file, name, err := s.OpenInput(verifying.MIR)
	if err != nil {
		return nil, err
	}
	text, err := io.ReadAll(io.LimitReader(file, verify.MaxMIRBytes+1))
	if err = cmp.Or(err, file.Close()); err != nil {
		return nil, err
	}
	given, err := verify.ParseMIR(name, text)
	return func(w *Worker) (verify.Report, error) {
		return given.Check(&w.Func, w.Selector.Target(), verifying.Options), nil
	}, err
}
