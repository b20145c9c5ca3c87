// Command gcn-isel selects AMDGPU machine instructions for selection DAGs. Run it with --help.
package main

import (
	"errors"
	"fmt"
	"os"
	"runtime"
	"runtime/debug"

	"github.com/spf13/cobra"

	"github.com/gcn-isel/gcn-isel/cmd/gcn-isel/internal/driver"
)

const (
	exitFailure = 1 // bad input, an unselectable node or a failed check
	exitUsage   = 2
)

func main() {
	putOffCollection()
	os.Exit(run())
}

// putOffCollection lets the heap reach 64 MB before it is first collected, and five times what is live after
// that. Most runs end sooner, and much of their heap is room that they never touch.
func putOffCollection() {
	const firstPercent, laterPercent = 1600, 400
	debug.SetGCPercent(firstPercent)
	runtime.AddCleanup(new(*int), func(percent int) {
		if chosen := debug.SetGCPercent(percent); chosen != firstPercent {
			debug.SetGCPercent(chosen) // a command has set its own
		}
	}, laterPercent)
}

// failure is an error from a command that was called correctly.
type failure struct{ error }

// failing marks the errors of a command's work, as opposed to those of its usage.
func failing(work func(cmd *cobra.Command, args []string) error) func(*cobra.Command, []string) error {
	return func(cmd *cobra.Command, args []string) error {
		if err := work(cmd, args); err != nil {
			return failure{err}
		}
		return nil
	}
}

func run() int {
	cmd, err := newRoot().ExecuteC()
	var failed failure
	switch {
	case err == nil:
		return 0
	case !errors.As(err, &failed):
		fmt.Fprintf(os.Stderr, "gcn-isel: error: %v\nRun '%s --help' for usage.\n", err, cmd.CommandPath())
		return exitUsage
	}
	_ = driver.Report(os.Stderr, failed.error) // it only says that it has
	return exitFailure
}

func newRoot() *cobra.Command {
	root := &cobra.Command{
		Use:           "gcn-isel",
		Short:         "Select AMDGPU machine instructions for selection DAGs, and compile them",
		Example:       "  gcn-isel select --mcpu gfx900 kernel.dag",
		Version:       version(),
		SilenceErrors: true,
		SilenceUsage:  true,
	}
	root.AddCommand(newSelect(), newCompile(), newCapture())
	root.AddCommand(newExplain(), newGraph(), newRules(), newVerify(), newTest())
	return root
}

func version() string {
	if info, ok := debug.ReadBuildInfo(); ok && info.Main.Version != "" {
		return info.Main.Version
	}
	return "(devel)"
}
