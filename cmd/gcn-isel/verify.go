package main

import (
	"fmt"
	"strconv"

	"github.com/spf13/cobra"

	"github.com/gcn-isel/gcn-isel/internal/driver"
	"github.com/gcn-isel/gcn-isel/target/gcn/verify"
)

// maxRuns takes minutes for the smallest function.
const maxRuns = 10_000_000

func newVerify() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "verify [FILE...]",
		Short: "Run DAGs and their selected code, and compare",
		Long: `Run each function of the files and the code selected for it on the same inputs, with no GPU,
and compare what they return, store and do. A function is ok, a mismatch, or unchecked because
something in it has no model. The exit status is 0 only if every function is ok.`,
		Example: `  gcn-isel verify --mcpu gfx900 load.dag
  gcn-isel verify kernel.dag --mir llvm.mir`,
	}
	options, verifying := addTargetFlags(cmd), driver.VerifyOptions{}
	addJobsFlag(cmd, options)
	cmd.Flags().StringVar(&verifying.MIR, "mir", "", "check the machine code in a MIR `file` in place of the selected code")
	cmd.Flags().Uint64Var(&verifying.Seed, "seed", 0, "choose other inputs")
	cmd.Flags().Var(checked{"int", func() string { return strconv.Itoa(verify.DefaultRuns) }, func(text string) (err error) {
		if verifying.Runs, err = strconv.Atoi(text); err != nil || verifying.Runs < 1 || verifying.Runs > maxRuns {
			return fmt.Errorf("it must be a number from 1 to %d", maxRuns)
		}
		return nil
	}}, "runs", "how many sets of inputs to try")
	cmd.Flags().BoolVar(&verifying.AllowUnchecked, "allow-unchecked", false, "do not fail because a function is unchecked")
	cobra.CheckErr(cmd.MarkFlagFilename("mir", "mir"))
	cmd.RunE = failing(func(_ *cobra.Command, files []string) error { return driver.Verify(*options, verifying, files) })
	return cmd
}
