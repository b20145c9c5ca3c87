package main

import (
	"github.com/spf13/cobra"

	"github.com/gcn-isel/gcn-isel/cmd/gcn-isel/internal/driver"
)

func newTest() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "test FILE...",
		Short: "Run table-driven pattern tests",
		Long: `Select the DAG of each case on each of its processors, and compare the instructions with
the expected ones. A test file looks like this, and --update writes its want sections:

  -- case add gfx803 gfx900 --
  t3: i32 = add t1, t2
  -- want gfx803 --
  %0:vgpr_32, %1:sreg_64 = V_ADD_CO_U32_e64 %vgpr0, %vgpr1, 0
  -- want gfx900 --
  %0:vgpr_32 = V_ADD_U32_e64 %vgpr0, %vgpr1, 0`,
		Example: `  gcn-isel test add.txtar
  gcn-isel test --rules mine.td --update --verify tests/*.txtar`,
		Args: cobra.MinimumNArgs(1),
	}
	options, testing := addRuleFlags(cmd), driver.TestOptions{}
	cmd.Flags().BoolVar(&testing.Update, "update", false,
		"rewrite the expectations that differ; a file with a failing case is left as it was")
	cmd.Flags().BoolVar(&testing.Verify, "verify", false, "also run each DAG and its code, and fail if they differ")
	cmd.RunE = failing(func(_ *cobra.Command, files []string) error { return driver.Test(*options, testing, files) })
	return cmd
}
