package main

import (
	"github.com/spf13/cobra"

	"github.com/gcn-isel/gcn-isel/cmd/gcn-isel/internal/driver"
	"github.com/gcn-isel/gcn-isel/cmd/gcn-isel/internal/workbench"
)

func newSelect() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "select [FILE...]",
		Short: "Select machine instructions for DAGs",
		Long: `Select machine instructions for each function of the files, which may be .dag files or
pasted LLVM dumps. With no file, or for -, it reads standard input.`,
		Example: `  gcn-isel select --mcpu gfx900 load.dag
  gcn-isel select --mcpu gfx1100 --mattr +wavefrontsize64 --rules mine.td load.dag
  gcn-isel select --emit mir k.dag | llc-22 -x mir -start-after=amdgpu-isel -mcpu=gfx900`,
	}
	options, selecting := addTargetFlags(cmd), driver.SelectOptions{Format: driver.Text}
	options.Review = workbench.WarnOfLosers
	addJobsFlag(cmd, options)
	addChoice(cmd, &selecting.Format, "emit", "the output format", string(driver.Text), string(driver.MIR),
		string(driver.JSON))
	addOutputFlag(cmd, &selecting.Output)
	cmd.Flags().BoolVar(&selecting.Origins, "origins", false,
		"end each instruction with a comment that names its node and rule")
	addStatsFlag(cmd, &selecting.Stats)
	cmd.RunE = failing(func(_ *cobra.Command, files []string) error {
		return driver.Select(*options, selecting, files)
	})
	return cmd
}
