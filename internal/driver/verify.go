package driver

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"sync/atomic"

	"github.com/gcn-isel/gcn-isel/target/gcn/verify"
)

// VerifyOptions are the options of the verify command.
type VerifyOptions struct {
	verify.Options
	MIR            string // a file to check in place of the selected code
	AllowUnchecked bool
}

// Verify runs each function of the files and its code, and writes a verdict for each.
func Verify(options Options, verifying VerifyOptions, paths []string) error {
	s, err := Open(options)
	if err != nil {
		return err
	}
	check, err := s.checker(verifying)
	if err != nil {
		return err
	}
	var counts [verify.Mismatch + 1]atomic.Int64
	var unselected atomic.Int64
	_, err = s.Stream(paths, func(w *Worker, result *Result) error {
		report, err := check(w)
		if err != nil {
			unselected.Add(1)
			return err
		}
		counts[report.Status].Add(1)
		result.Text = fmt.Appendf(result.Text, "%s:%d: ", w.Func.File, max(w.Func.Line, 1))
		if w.Func.Name != "" {
			result.Text = fmt.Appendf(result.Text, "@%s: ", w.Func.Name)
		}
		result.Text = fmt.Appendln(result.Text, report)
		if report.Status == verify.Mismatch || report.Status == verify.Unchecked && !verifying.AllowUnchecked {
			return ErrReported
		}
		return nil
	}, WriteTo(s.Stdout))
	if err != nil && !errors.Is(err, ErrReported) {
		return err
	}
	summary := fmt.Sprintf("%d ok, %d mismatched, %d unchecked", counts[verify.OK].Load(), counts[verify.Mismatch].Load(), counts[verify.Unchecked].Load())
	if n := unselected.Load(); n > 0 {
		summary += fmt.Sprintf(", %d not selected", n)
	}
	_, writeErr := fmt.Fprintln(s.Stdout, summary)
	return cmp.Or(writeErr, err)
}

// checker returns the function that checks a worker's current function.
func (s *Session) checker(verifying VerifyOptions) (func(*Worker) (verify.Report, error), error) {
	if verifying.MIR == "" {
		return func(w *Worker) (verify.Report, error) {
			if err := w.Select(); err != nil {
				return verify.Report{}, err
			}
			return verify.Function(w.Selector, &w.Func, &w.Code, verifying.Options), nil
		}, nil
	}
	file, name, err := s.open(verifying.MIR)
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
