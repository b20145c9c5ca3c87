package main

import (
	"github.com/spf13/cobra"

	"github.com/gcn-isel/gcn-isel/cmd/gcn-isel/internal/driver"
	"github.com/gcn-isel/gcn-isel/cmd/gcn-isel/internal/workbench"
	"github.com/gcn-isel/gcn-isel/target/gcn"
)

func newCompile() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "compile [FILE...]",
		Short: "Compile DAGs to a code object",
		Long: `Compile the functions of the files, with no LLVM, to one code object that the HSA runtime
loads. With no file, or for -, it reads standard input.`,
		Example: `  gcn-isel compile --mcpu gfx1100 kernel.dag -o kernel.hsaco
  gcn-isel compile --emit asm kernel.dag
  gcn-isel compile --emit asm --print-after allocate kernel.dag`,
	}
	options, compiling := addTargetFlags(cmd), driver.CompileOptions{}
	options.Review = workbench.WarnOfLosers
	addJobsFlag(cmd, options)
	formats := map[string]gcn.Format{}
	var names []string
	for _, format := range []gcn.Format{gcn.HSACO, gcn.Relocatable, gcn.Assembly, gcn.FinalMIR} {
		formats[format.String()], names = format, append(names, format.String())
	}
	format := gcn.HSACO.String()
	addChoice(cmd, &format, "emit", "the output format", names...)
	addChoice(cmd, &compiling.PrintAfter, "print-after", "write each function to standard error after a pass",
		append(gcn.Passes(), "all")...)
	addOutputFlag(cmd, &compiling.Output)
	addStatsFlag(cmd, &compiling.Stats)
	cmd.RunE = failing(func(_ *cobra.Command, files []string) error {
		compiling.Format = formats[format]
		return driver.Compile(*options, compiling, files)
	})
	return cmd
}
