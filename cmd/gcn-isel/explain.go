package main

import (
	"github.com/spf13/cobra"

	"github.com/gcn-isel/gcn-isel/cmd/gcn-isel/internal/workbench"
)

func newExplain() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "explain [FILE...]",
		Short: "Say which rule won at a node, and why each other one lost",
		Long: `Say what became of each node, in one line. For the nodes that --node names, show the winning
rule, its bindings and instructions, and the first reason why each rival lost. It works on a
function that cannot be selected, too. With no file, or for -, it reads standard input.`,
		Example: `  gcn-isel explain --mcpu gfx900 load.dag
  gcn-isel explain --mcpu gfx900 load.dag --node t20
  gcn-isel explain kernels.dag --function saxpy --block 2 --node t7 --all`,
	}
	options, explaining := addTargetFlags(cmd), workbench.ExplainOptions{}
	addScopeFlags(cmd, &explaining.Scope)
	cmd.Flags().StringSliceVar(&explaining.Nodes, "node", nil,
		"explain in full each node with this `id`, or of this operation")
	cmd.Flags().BoolVar(&explaining.All, "all", false, "list every rival; without --node, explain every node in full")
	cmd.RunE = failing(func(_ *cobra.Command, files []string) error {
		return workbench.Explain(*options, explaining, files)
	})
	return cmd
}

func newGraph() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "graph [FILE...]",
		Short: "Draw a DAG and the rules that cover it",
		Long: `Draw DAGs with their nodes grouped by the rule that covered them. The format is DOT, or SVG if
the output file ends in .svg. SVG needs Graphviz's dot. With no file, or for -, it reads
standard input.`,
		Example: `  gcn-isel graph --mcpu gfx900 load.dag -o load.svg
  gcn-isel graph kernels.dag --function saxpy | dot -Tpng -o saxpy.png`,
	}
	options, graphing := addTargetFlags(cmd), workbench.GraphOptions{}
	addScopeFlags(cmd, &graphing.Scope)
	addChoice(cmd, &graphing.Format, "emit", "the output format", string(workbench.DOT), string(workbench.SVG))
	addOutputFlag(cmd, &graphing.Output)
	cmd.PreRunE = func(*cobra.Command, []string) error { return graphing.CheckOutput() }
	cmd.RunE = failing(func(_ *cobra.Command, files []string) error {
		return workbench.Graph(*options, graphing, files)
	})
	return cmd
}

func addScopeFlags(cmd *cobra.Command, scope *workbench.Scope) {
	cmd.Flags().StringVar(&scope.Function, "function", "", "only the function with this `name`")
	cmd.Flags().StringVar(&scope.Block, "block", "", "only the block with this `number`")
}
