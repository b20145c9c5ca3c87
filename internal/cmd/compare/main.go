// Compare measures gcn-isel against LLVM 22 on the DAGs that LLVM builds for any IR or OpenCL C.
//
//	go run ./internal/cmd/compare score --cpu gfx900,gfx1100-w64 -v testdata/kernels
//	go run ./internal/cmd/compare speed --suite ocml --suite block-10x
//
// docs/benchmarks.md explains the columns.
package main

import (
	"context"
	"errors"
	"os"
	"os/signal"
	"runtime"
	"strings"

	"github.com/spf13/cobra"

	"github.com/gcn-isel/gcn-isel/internal/cmd/compare/workload"
)

func main() {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt)
	err := newCommand().ExecuteContext(ctx)
	stop()
	if err != nil {
		os.Exit(1)
	}
}

var everyTarget = strings.Fields("gfx700 gfx803 gfx900 gfx908 gfx90a gfx942 gfx1030 gfx1100 gfx1200 gfx1030-w64 " +
	"gfx1100-w64 gfx1200-w64")

func newCommand() *cobra.Command {
	var choice inputChoice
	root := &cobra.Command{Use: "compare", Short: "Measure gcn-isel against LLVM 22", SilenceUsage: true}
	root.CompletionOptions.DisableDefaultCmd = true
	flags := root.PersistentFlags()
	flags.StringVar(&choice.tool, "tool", "", "the gcn-isel to measure (default: build ./cmd/gcn-isel)")
	flags.StringSliceVar(&choice.cpus, "cpu", everyTarget, "processors; -w64 after one selects wave64")
	flags.StringSliceVar(&choice.suites, "suite", nil, "built-in inputs: "+strings.Join(workload.SuiteNames(), ", "))
	root.AddCommand(newScoreCommand(&choice), newSpeedCommand(&choice))
	return root
}

func newScoreCommand(choice *inputChoice) *cobra.Command {
	var options scoreOptions
	var verbose bool
	command := &cobra.Command{
		Use:   "score [flags] FILE|DIR...",
		Short: "Select each function, have llc finish it, and compare the code with LLVM's",
		RunE: func(command *cobra.Command, paths []string) error {
			if options.every < 1 || options.jobs < 1 {
				return errors.New("--every and --jobs must be at least 1")
			}
			return choice.compare(command.Context(), paths, func(c *comparison) error {
				results, err := c.score(command.Context(), options)
				if err != nil {
					return err
				}
				return printScores(command.OutOrStdout(), results, verbose)
			})
		},
	}
	flags := command.Flags()
	flags.StringVar(&options.match, "match", "",
		"only cases whose source/processor/function matches this regular expression")
	flags.IntVar(&options.every, "every", 1, "only every Nth case")
	flags.IntVar(&options.jobs, "jobs", runtime.GOMAXPROCS(0), "cases to work on at once")
	flags.BoolVar(&options.verify, "verify", false, "a case passes only if gcn-isel verify accepts it too")
	flags.StringVar(&options.keepDir, "keep", "", "leave each case's IR, DAG, MIR and assembly in this directory")
	flags.BoolVarP(&verbose, "verbose", "v", false, "list each case that falls short or is left out")
	return command
}

func newSpeedCommand(choice *inputChoice) *cobra.Command {
	var rounds int
	var compile bool
	command := &cobra.Command{
		Use:   "speed [flags] FILE|DIR...",
		Short: "Time selection beside LLVM's, in turns and on one thread",
		RunE: func(command *cobra.Command, paths []string) error {
			if rounds < 1 {
				return errors.New("--rounds must be at least 1")
			}
			table := selectionSpeed
			if compile {
				table = compileSpeed
			}
			return choice.compare(command.Context(), paths, func(c *comparison) error {
				return c.printSpeeds(command.Context(), command.OutOrStdout(), table, rounds)
			})
		},
	}
	command.Flags().IntVar(&rounds, "rounds", 5, "runs to take the median of")
	command.Flags().BoolVar(&compile, "compile", false, "time whole processes that write an object, and not selection")
	return command
}
