package llvmtool

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"

	"github.com/gcn-isel/gcn-isel/internal/lazy"
)

// Output is what a program wrote.
type Output struct {
	Stdout, Stderr string
}

// An ExitError reports a program that ran and failed, as opposed to one that could not be started
// or was cancelled.
type ExitError struct {
	Program string
	Status  string
	Stderr  string
}

var complaint = lazy.Regexp(`(?im)^.*(bad machine code|error|panic).*$`)

// Error gives the line of standard error that best explains the failure.
func (e *ExitError) Error() string {
	firstLine, _, _ := strings.Cut(strings.TrimSpace(e.Stderr), "\n")
	return e.Program + ": " + strings.TrimSpace(cmp.Or(complaint().FindString(e.Stderr), firstLine, e.Status))
}

// Exec runs any program to its end.
func Exec(ctx context.Context, path, stdin string, args ...string) (Output, error) {
	var stdout, stderr strings.Builder
	command := exec.CommandContext(ctx, path, args...)
	command.Stdin, command.Stdout, command.Stderr = strings.NewReader(stdin), &stdout, &stderr
	// LLVM aborts on much that it cannot compile, and symbolizing the backtrace takes seconds.
	command.Env = append(os.Environ(), "LLVM_DISABLE_SYMBOLIZATION=1")
	err := command.Run()
	if err != nil && ctx.Err() != nil {
		err = fmt.Errorf("%s: %w", filepath.Base(path), ctx.Err())
	} else if exit, ok := errors.AsType[*exec.ExitError](err); ok {
		err = &ExitError{filepath.Base(path), exit.String(), stderr.String()}
	}
	return Output{stdout.String(), stderr.String()}, err
}
