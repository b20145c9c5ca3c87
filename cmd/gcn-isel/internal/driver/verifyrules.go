package driver

import (
	"errors"
	"fmt"
	"runtime/debug"
	"slices"
	"strings"

	"github.com/gcn-isel/gcn-isel/dag"
	"github.com/gcn-isel/gcn-isel/isel"
	"github.com/gcn-isel/gcn-isel/target/gcn/rules"
	"github.com/gcn-isel/gcn-isel/target/gcn/verify"
)

// searchGCPercent suits a search that makes much garbage beside a large set of rules.
const searchGCPercent = 150

// verifyRules tests the rules that the options add or, if they add none, the built-in ones.
func verifyRules(options Options, verifying VerifyOptions) error {
	compile, isTree := rules.Compile, options.RuleSource().IsLLVMTree()
	if isTree {
		compile = buildLLVMTree
	}
	set, err := compile(options.RuleSource())
	if err != nil {
		return err
	}
	if err := illFormedAt(set, verifying.File); err != nil {
		return err
	}
	debug.SetGCPercent(searchGCPercent)
	testing := verify.RuleOptions{Options: verifying.Options, Cases: verifying.Cases, Jobs: options.Jobs}
	switch {
	case options.CPU != "":
		testing.Targets = []dag.Target{{CPU: options.CPU, Features: options.Features}}
	case options.Features != "":
		return errors.New("with --each-rule, --mattr needs --mcpu")
	}
	isAdded := addedRules(set)
	testing.Quick = isTree && verifying.Cases == 0
	testing.Only = func(rule isel.Rule) bool {
		// Of a tree, only its own rules have sources.
		return (len(options.RuleFiles) == 0 || isTree || isAdded(rule)) && isAt(rule.File, rule.Line, verifying.File)
	}
	reports, err := verify.Rules(set, testing)
	if err != nil {
		return err
	}
	var text []byte
	var counts verdicts
	marked, failed := 0, false
	for _, r := range reports {
		if r.Elsewhere && options.CPU != "" {
			continue
		}
		text = appendRuleReport(text, r)
		if r.Marked {
			marked++
			continue
		}
		counts[r.Status]++
		failed = failed || verifying.fails(r.Status)
	}
	if len(text) == 0 {
		return whyNoRule(set, reports, verifying.File)
	}
	text = fmt.Appendf(text, "%s, %d marked untestable\n", counts, marked)
	if _, err = options.Stdout.Write(text); err == nil && failed {
		return ErrReported
	}
	return err
}

// illFormedAt returns the faults of the patterns at a place that could not be read.
func illFormedAt(set *rules.Set, place string) error {
	var faults []error
	for _, fault := range set.LeftOut {
		if fault.IllFormed && isAt(fault.Pos.File, fault.Pos.Line, place) {
			faults = append(faults, &rules.Error{Pos: fault.Pos, Msg: fault.Cause})
		}
	}
	return errors.Join(slices.CompactFunc(faults, func(a, b error) bool { return a.Error() == b.Error() })...)
}

// whyNoRule says why none of the rules at a place was tested.
func whyNoRule(set *rules.Set, reports []verify.RuleReport, place string) error {
	const none = "there is no rule to test"
	if len(reports) > 0 {
		return fmt.Errorf("%s: %s is not for this processor", none, reports[0].Rule)
	}
	for _, fault := range set.LeftOut {
		if isAt(fault.Pos.File, fault.Pos.Line, place) {
			return &rules.Error{Pos: fault.Pos, Msg: none + ": this pattern is left out: " + fault.Cause}
		}
	}
	if place != "" {
		return fmt.Errorf("%s: no def of a rule starts in %s", none, place)
	}
	return errors.New(none)
}

// isAt reports whether a line is in a place: a file, or a line of it such as DSInstructions.td:855. An
// empty place has every line.
func isAt(file string, line int, place string) bool {
	endsWithPlace := func(own string) bool { return strings.HasSuffix("/"+own, "/"+place) }
	return place == "" || endsWithPlace(file) || endsWithPlace(fmt.Sprint(file, ":", line))
}

// addedRules accepts the rules that are not built in. A built-in multiclass may have made them, so
// it is the outermost place of the record that tells.
func addedRules(set *rules.Set) func(isel.Rule) bool {
	builtin := rules.Builtin().Compiled.Table.Files
	return func(rule isel.Rule) bool {
		def := set.Compiled.Rules[rule.Index].Def
		for _, place := range append(def.Trail(), def.Pos()) {
			if !slices.Contains(builtin, place.File) {
				return true
			}
		}
		return false
	}
}

func appendRuleReport(text []byte, r verify.RuleReport) []byte {
	text = fmt.Appendf(text, "%s:%d: %s: %v\n", r.Rule.File, r.Rule.Line, r.Rule.Name, r.Report)
	if r.Status != verify.OK {
		text = fmt.Appendf(text, "  source:  %s\n", r.Source)
	}
	if r.Status == verify.Mismatch {
		text = append(text, "  in this function:\n"...)
		for line := range strings.Lines(r.Cases[0]) {
			text = append(append(text, "    "...), line...)
		}
	}
	return text
}
