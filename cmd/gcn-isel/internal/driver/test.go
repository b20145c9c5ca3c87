package driver

import (
	"errors"
	"fmt"

	"github.com/gcn-isel/gcn-isel/internal/hostfile"
	"github.com/gcn-isel/gcn-isel/target/gcn/gcntest/casefile"
	"github.com/gcn-isel/gcn-isel/target/gcn/verify"
)

// TestOptions are the options of the test command.
type TestOptions struct {
	Update, Verify bool
}

// Test runs the cases of the test files, and writes a line for each file.
func Test(options Options, testing TestOptions, paths []string) error {
	var failed error
	for _, path := range paths {
		if err := options.testFile(testing, path); err != nil {
			if failed = ErrReported; !errors.Is(err, ErrReported) {
				fmt.Fprintln(options.Stderr, err)
			}
		}
	}
	return failed
}

func (o Options) testFile(testing TestOptions, path string) error {
	file, err := casefile.Read(path)
	if err != nil {
		return err
	}
	runner := casefile.NewRunner(file,
		casefile.Options{Rules: o.RuleSource(), Update: testing.Update, Verify: testing.Verify})
	var failed, updated, unchecked int
	for _, c := range file.Cases {
		result := runner.Run(c)
		if result.Err != nil {
			if failed++; !errors.Is(result.Err, casefile.ErrRules) {
				fmt.Fprintln(o.Stderr, result.Err)
			}
		} else if result.Updated {
			updated++
		}
		for _, s := range result.Selections {
			if testing.Verify && s.Verdict.Status == verify.Unchecked {
				fmt.Fprintf(o.Stderr, "%s:%d:1: warning: case %s: %s\n", path, c.Line, c.Name, s.Verdict)
				unchecked++
				break
			}
		}
	}
	if failed > 0 {
		fmt.Fprintf(o.Stdout, "FAIL %s: %d of %s failed\n", path, failed, cases(len(file.Cases)))
		return ErrReported
	}
	if text, changed := file.Updated(); changed {
		hostfile.CleanUpOnSignal()
		if err := hostfile.Write(path, text); err != nil {
			return err
		}
	}
	summary := fmt.Sprintf("ok   %s: %s", path, cases(len(file.Cases)))
	if updated > 0 {
		summary += fmt.Sprintf(", %d updated", updated)
	}
	if unchecked > 0 {
		summary += fmt.Sprintf(", %d not verified", unchecked)
	}
	_, err = fmt.Fprintln(o.Stdout, summary)
	return err
}

func cases(n int) string {
	if n == 1 {
		return "1 case"
	}
	return fmt.Sprintf("%d cases", n)
}
