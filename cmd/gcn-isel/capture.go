package main

import (
	"github.com/spf13/cobra"

	"github.com/gcn-isel/gcn-isel/cmd/gcn-isel/internal/driver"
)

func newCapture() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "capture [FILE]",
		Short: "Turn LLVM IR into a DAG, with LLVM 22",
		Long: `Write the selection DAGs that LLVM 22 builds for a file of IR or bitcode. With no file, or for -, it
reads standard input. It runs dagcap, which it builds into the user's cache the first time. That needs
LLVM 22 with its headers, and clang++.`,
		Example: `  gcn-isel capture --mcpu gfx1100 kernel.ll -o kernel.dag
  $(gcn-isel capture --tool) -mcpu=gfx1100 kernel.ll -mir llvm.mir`,
		Args: cobra.MaximumNArgs(1),
	}
	options, capturing := newOptions(cmd), driver.CaptureOptions{File: "-"}
	addProcessorFlags(cmd, options)
	addOutputFlag(cmd, &capturing.Output)
	cmd.Flags().BoolVar(&capturing.ToolOnly, "tool", false, "only build dagcap, and write its path")
	cmd.RunE = failing(func(cmd *cobra.Command, files []string) error {
		if len(files) > 0 {
			capturing.File = files[0]
		}
		return driver.Capture(cmd.Context(), *options, capturing)
	})
	return cmd
}
