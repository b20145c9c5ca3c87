package main

import (
	"errors"
	"fmt"
	"runtime/debug"
	"strconv"

	"github.com/spf13/cobra"

	"github.com/gcn-isel/gcn-isel/cmd/gcn-isel/internal/driver"
	"github.com/gcn-isel/gcn-isel/target/gcn/verify"
)

// maxCount bounds --runs and --cases.
const maxCount = 10_000_000

// verifyGCPercent keeps the heap small. A check drops all that it allocates, so collecting costs less
// than fresh memory does.
const verifyGCPercent = 100

func newVerify() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "verify [FILE...]",
		Short: "Run DAGs and their selected code, and compare",
		Long: `Run each function of the files and the code selected for it on the same inputs, with no GPU,
and compare what they return, store and do. A function is ok, a mismatch, or unchecked because
something in it has no model. The exit status is 0 only if every function is ok.`,
		Example: `  gcn-isel verify --mcpu gfx900 load.dag
  gcn-isel verify --compiled kernel.dag
  gcn-isel verify kernel.dag --mir llvm.mir
  gcn-isel verify --rules mine.td --each-rule`,
	}
	options, verifying := addTargetFlags(cmd), driver.VerifyOptions{}
	addJobsFlag(cmd, options)
	cmd.Flags().StringVar(&verifying.MIR, "mir", "",
		"check the machine code in a MIR `file` in place of the selected code")
	cmd.Flags().Uint64Var(&verifying.Seed, "seed", 0, "choose other inputs")
	addCount(cmd, &verifying.Runs, "runs", "how many sets of inputs to try", verify.DefaultRuns)
	cmd.Flags().BoolVar(&verifying.EachRule, "each-rule", false,
		"test each rule of --rules, or each built-in one, on functions made from its source")
	addCount(cmd, &verifying.Cases, "cases",
		"with --each-rule, how many functions to run for a rule on each processor", verify.DefaultCases)
	cmd.Flags().StringVar(&verifying.File, "file", "",
		"with --each-rule, only the rules of the file with this `name`, or of one line: NAME:LINE")
	cmd.Flags().BoolVar(&verifying.Compiled, "compiled", false, "check the final code that compile makes")
	cmd.MarkFlagsMutuallyExclusive("each-rule", "mir", "compiled")
	cmd.Args = func(_ *cobra.Command, files []string) error {
		switch {
		case verifying.EachRule && len(files) > 0:
			return errors.New("--each-rule makes its own functions, and takes no FILE; name a rule file with --rules")
		case !verifying.EachRule && verifying.Cases > 0:
			return errors.New("--cases needs --each-rule")
		case !verifying.EachRule && verifying.File != "":
			return errors.New("--file needs --each-rule")
		}
		return nil
	}
	cmd.Flags().BoolVar(&verifying.AllowUnchecked, "allow-unchecked", false,
		"do not fail because a function or a rule is unchecked")
	cobra.CheckErr(cmd.MarkFlagFilename("mir", "mir"))
	cmd.RunE = failing(func(_ *cobra.Command, files []string) error {
		debug.SetGCPercent(verifyGCPercent)
		return driver.Verify(*options, verifying, files)
	})
	return cmd
}

func addCount(cmd *cobra.Command, count *int, name, usage string, standard int) {
	cmd.Flags().Var(checked{"int", func() string { return strconv.Itoa(standard) }, func(text string) (err error) {
		if *count, err = strconv.Atoi(text); err != nil || *count < 1 || *count > maxCount {
			return fmt.Errorf("it must be a number from 1 to %d", maxCount)
		}
		return nil
	}}, name, usage)
}
