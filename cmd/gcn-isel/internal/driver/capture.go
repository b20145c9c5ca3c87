package driver

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os/exec"
	"path/filepath"
	"strings"

	"github.com/gcn-isel/gcn-isel/dag"
	"github.com/gcn-isel/gcn-isel/internal/llvmtool"
	"github.com/gcn-isel/gcn-isel/target/gcn/survey"
)

// CaptureOptions are the options of the capture command.
type CaptureOptions struct {
	File, Output string
	ToolOnly     bool
}

// Capture writes the DAGs that LLVM builds for a file of IR.
func Capture(ctx context.Context, options Options, capturing CaptureOptions) error {
	tool, err := findDagcap()
	if err != nil {
		return err
	}
	if capturing.ToolOnly {
		_, err := fmt.Fprintln(options.Stdout, tool)
		return err
	}
	args := []string{"-mattr=" + options.Features}
	if options.CPU != "" {
		// The settings of a target id are features to LLVM.
		processor, err := survey.Processor(dag.Target{CPU: options.CPU, Features: options.Features})
		if err != nil {
			return err
		}
		args = []string{"-mcpu=" + processor.Processor, "-mattr=" + processor.Options}
	}
	input, name, err := options.OpenInput(capturing.File)
	if err != nil {
		return err
	}
	defer input.Close()
	return options.WriteOutput(capturing.Output, func(out io.Writer) error {
		dagcap := exec.CommandContext(ctx, tool, args...)
		var messages strings.Builder
		dagcap.Stdin, dagcap.Stdout, dagcap.Stderr = input, out, &messages
		err := dagcap.Run()
		beforeBacktrace, _, _ := strings.Cut(messages.String(), "PLEASE submit a bug report")
		fmt.Fprint(options.Stderr, beforeBacktrace)
		switch {
		case err == nil:
			return nil
		case options.CPU == "":
			err = fmt.Errorf("%w; if the IR names no processor, give --mcpu", err)
		}
		return &dag.Error{File: name, Msg: "LLVM could not select this module: " + err.Error()}
	})
}

func findDagcap() (path string, err error) {
	llvm, err := llvmtool.Find()
	if err == nil {
		path, err = llvm.Dagcap()
	}
	if errors.Is(err, llvmtool.ErrMissing) {
		err = fmt.Errorf("%w; on Debian, install llvm-22-dev and clang-22", err)
	}
	return path, err
}

// refuseIR says what to do with a file that is named as LLVM IR is.
func (o Options) refuseIR(path string) error {
	extension := filepath.Ext(path)
	if extension != ".ll" && extension != ".bc" {
		return nil
	}
	command := "gcn-isel capture "
	if o.CPU != "" {
		command += "--mcpu " + o.CPU + " "
	}
	return &dag.Error{File: path, Msg: fmt.Sprintf("this is LLVM IR, and not a DAG; make one with: %s%s -o %s.dag",
		command, path, strings.TrimSuffix(path, extension))}
}
