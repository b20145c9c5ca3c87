package main

import (
	"errors"

	"github.com/spf13/cobra"

	"github.com/gcn-isel/gcn-isel/cmd/gcn-isel/internal/workbench"
)

func newRules() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "rules",
		Short: "List, check, compare and dump rules",
		Args:  cobra.NoArgs,
		RunE:  func(*cobra.Command, []string) error { return errors.New("name a command: list, check, diff or dump") },
	}
	cmd.AddCommand(newRulesList(), newRulesCheck(), newRulesDiff(), newRulesDump())
	return cmd
}

func newRulesList() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "list [FILE.td...] [DAG...]",
		Short: "List rules, and count how often each wins on DAGs",
		Long: `List the rules in the order in which they are tried, or with --mcpu those that apply on one
processor. Given DAG files, start each line with the number of nodes at which the rule won.
The names in filters may have the wildcards * and ?.`,
		Example: `  gcn-isel rules list --node fma --mcpu gfx1100
  gcn-isel rules list --instruction 'BUFFER_LOAD_SBYTE_*'
  gcn-isel rules list --rules mine.td --file mine.td --unused kernels/*.dag`,
	}
	options, listing := addTargetFlags(cmd), workbench.ListOptions{}
	cmd.Flags().StringVar(&listing.Node, "node", "", "only rules whose source has a node with this `name`")
	cmd.Flags().StringVar(&listing.Instruction, "instruction", "",
		"only rules whose result has an instruction with this `name`")
	cmd.Flags().StringVar(&listing.File, "file", "", "only rules from the rule file with this `name`")
	cmd.Flags().BoolVar(&listing.Used, "used", false, "only rules that win on the DAGs")
	cmd.Flags().BoolVar(&listing.Unused, "unused", false, "only rules that never win on the DAGs")
	cmd.Flags().BoolVar(&listing.LeftOut, "left-out", false,
		"list the patterns of LLVM's own tree that selection cannot use")
	cmd.MarkFlagsMutuallyExclusive("used", "unused", "left-out")
	cmd.Args = func(_ *cobra.Command, files []string) error {
		switch {
		case len(files) == 0 && (listing.Used || listing.Unused):
			return errors.New("--used and --unused need DAG files")
		case len(files) == 0 && options.Features != "" && options.CPU == "":
			return errors.New("--mattr needs --mcpu")
		}
		return nil
	}
	cmd.RunE = failing(func(_ *cobra.Command, files []string) error { return workbench.List(*options, listing, files) })
	return cmd
}

func newRulesCheck() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "check [FILE.td...]",
		Short: "Find ill-typed, shadowed, duplicate and ambiguous rules, and unbound hooks",
		Long: `Check the built-in rules together with those of the files, for every processor. A file that is
a whole copy of the built-in description, such as a gcn.td, is checked in its place.`,
		Example: "  gcn-isel rules check mine.td",
	}
	options := addRuleFlags(cmd)
	cmd.RunE = failing(func(_ *cobra.Command, files []string) error { return workbench.Check(*options, files) })
	return cmd
}

func newRulesDiff() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "diff OLD.td NEW.td",
		Short: "Show that two rule files mean the same, or list what changed",
		Long: `Compile each file on top of the built-in rules, and exit with status 0 only if instructions,
rules and their order mean the same. A file that is a whole copy of the built-in description,
such as a gcn.td, is compiled in its place.`,
		Example: `  gcn-isel rules diff before.td after.td
  gcn-isel rules diff ../main/target/gcn/rules/gcn.td target/gcn/rules/gcn.td`,
		Args: cobra.ExactArgs(2),
	}
	options := addRuleFlags(cmd)
	cmd.RunE = failing(func(_ *cobra.Command, files []string) error {
		return workbench.Diff(*options, files[0], files[1])
	})
	return cmd
}

func newRulesDump() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "dump [FILE.td]",
		Short: "Write the records of a TableGen description",
		Long: `Write the defs of a TableGen file with every field resolved. The file is read alone, as
llvm-tblgen reads it, and - is standard input. With no file, write the built-in description and
what --rules adds to it.`,
		Example: `  gcn-isel rules dump --name V_BFE_I32_e64
  gcn-isel rules dump --rules mine.td --json
  gcn-isel rules dump --json -I include include/llvm/IR/Intrinsics.td`,
	}
	options, dumping := addRuleFlags(cmd), workbench.DumpOptions{}
	cmd.Flags().BoolVar(&dumping.JSON, "json", false, "write JSON, as llvm-tblgen --dump-json does")
	cmd.Flags().StringVar(&dumping.Name, "name", "",
		"only the defs with this `name`, which may have the wildcards * and ?")
	cmd.Flags().StringArrayVarP(&dumping.Defines, "define", "D", nil, "define a preprocessor `macro` for FILE.td")
	addOutputFlag(cmd, &dumping.Output)
	cmd.MarkFlagsMutuallyExclusive("json", "name")
	cmd.Args = func(cmd *cobra.Command, files []string) error {
		switch {
		case len(files) > 0 && len(options.RuleFiles) > 0:
			return errors.New("FILE.td is read alone; leave it out to dump the built-in description with --rules")
		case len(files) == 0 && len(dumping.Defines) > 0:
			return errors.New("-D needs FILE.td, or - for standard input")
		}
		return cobra.MaximumNArgs(1)(cmd, files)
	}
	cmd.RunE = failing(func(_ *cobra.Command, files []string) error {
		if len(files) > 0 {
			dumping.File = files[0]
		}
		return workbench.Dump(*options, dumping)
	})
	return cmd
}
