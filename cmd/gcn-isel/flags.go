package main

import (
	"fmt"
	"runtime"
	"slices"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"github.com/gcn-isel/gcn-isel/cmd/gcn-isel/internal/driver"
	"github.com/gcn-isel/gcn-isel/target/gcn"
)

// checked is a flag whose text is checked as it is set, so that a bad value is a usage error.
type checked struct {
	typeName string
	text     func() string
	set      func(string) error
}

func (c checked) Type() string          { return c.typeName }
func (c checked) String() string        { return c.text() }
func (c checked) Set(text string) error { return c.set(text) }

// addChoice adds a flag that takes one of a list of words, and completes them.
func addChoice[T ~string](cmd *cobra.Command, value *T, name, usage string, choices ...string) {
	cmd.Flags().Var(checked{"string", func() string { return string(*value) }, func(text string) error {
		if !slices.Contains(choices, text) {
			return fmt.Errorf("it must be one of %s", strings.Join(choices, ", "))
		}
		*value = T(text)
		return nil
	}}, name, usage+": "+strings.Join(choices, ", "))
	complete(cmd, name, choices)
}

func complete(cmd *cobra.Command, flag string, choices []string) {
	completions := cobra.FixedCompletions(choices, cobra.ShellCompDirectiveNoFileComp)
	cobra.CheckErr(cmd.RegisterFlagCompletionFunc(flag, completions))
}

func newOptions(cmd *cobra.Command) *driver.Options {
	return &driver.Options{
		Jobs: 1, Inputs: new(driver.Inputs),
		Stdin: cmd.InOrStdin(), Stdout: cmd.OutOrStdout(), Stderr: cmd.ErrOrStderr(),
	}
}

// addRuleFlags adds the flags that choose the rules, and returns the options that they fill.
func addRuleFlags(cmd *cobra.Command) *driver.Options {
	options := newOptions(cmd)
	cmd.Flags().StringArrayVar(&options.RuleFiles, "rules", nil,
		"add the rules and instructions of a TableGen `file` to the built-in ones")
	cmd.Flags().StringArrayVarP(&options.IncludeDirs, "include", "I", nil,
		"search a `directory` for included rule files")
	cobra.CheckErr(cmd.MarkFlagFilename("rules", "td"))
	cobra.CheckErr(cmd.MarkFlagDirname("include"))
	return options
}

// addTargetFlags is addRuleFlags and addProcessorFlags.
func addTargetFlags(cmd *cobra.Command) *driver.Options {
	options := addRuleFlags(cmd)
	addProcessorFlags(cmd, options)
	return options
}

func addProcessorFlags(cmd *cobra.Command, options *driver.Options) {
	cmd.Flags().Var(checked{"CPU", func() string { return options.CPU }, func(text string) error {
		options.CPU = text
		return gcn.CheckProcessor(text)
	}}, "mcpu", "the processor, in place of the input's: gfx1100, gfx11-generic, fiji, gfx90a:xnack- and so on")
	complete(cmd, "mcpu", gcn.Processors())
	cmd.Flags().Var(checked{"+a,-b", func() string { return options.Features }, func(text string) error {
		options.Features = strings.TrimPrefix(options.Features+","+text, ",")
		return gcn.CheckFeatures(text)
	}}, "mattr", "features to turn on or off, such as +wavefrontsize64")
}

func addOutputFlag(cmd *cobra.Command, path *string) {
	cmd.Flags().StringVarP(path, "output", "o", "", "write to a `file`, which a failed run leaves as it was")
}

func addStatsFlag(cmd *cobra.Command, stats *bool) {
	cmd.Flags().BoolVar(stats, "stats", false, "end standard error with a JSON line of counts and times")
}

// maxJobs is far more than any machine gains from.
const maxJobs = 1024

func addJobsFlag(cmd *cobra.Command, options *driver.Options) {
	options.Jobs = runtime.GOMAXPROCS(0)
	cmd.Flags().VarP(checked{"int", func() string { return "the number of cores" }, func(text string) (err error) {
		if options.Jobs, err = strconv.Atoi(text); err != nil || options.Jobs < 1 || options.Jobs > maxJobs {
			return fmt.Errorf("it must be a number from 1 to %d", maxJobs)
		}
		return nil
	}}, "jobs", "j", "how many functions to work on at once; the output is the same for any")
}
