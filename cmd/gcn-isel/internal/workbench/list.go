package workbench

import (
	"bufio"
	"cmp"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/gcn-isel/gcn-isel/cmd/gcn-isel/internal/driver"
	"github.com/gcn-isel/gcn-isel/dag"
	"github.com/gcn-isel/gcn-isel/internal/table"
	"github.com/gcn-isel/gcn-isel/patterns"
	"github.com/gcn-isel/gcn-isel/target/gcn/survey"
)

// ListOptions filter the rules that are listed. Names may have the wildcards of [path.Match].
type ListOptions struct {
	Node        string // in the source, by its name in a dump or in rules
	Instruction string // in the result
	File        string // that holds the rule, or a defm that made it
	// Used and Unused keep the rules that won, or never won, on the given DAGs.
	Used, Unused bool
}

// List writes the rules in the order in which they are tried. Given DAG files, it also counts
// how often each rule wins.
func List(options driver.Options, listing ListOptions, paths []string) error {
	options.Jobs = 1
	s, err := open(options)
	if err != nil {
		return err
	}
	set := &s.Rules.Compiled
	applies := func(table.ConditionID) bool { return true }
	if s.CPU != "" {
		processor, err := survey.Processor(dag.Target{CPU: s.CPU, Features: s.Features})
		if err != nil {
			return err
		}
		holds := set.Table.Resolve(processor.Answer)
		applies = func(id table.ConditionID) bool { return holds[id] }
	}
	wins, failure := countWins(s, paths)

	out, listed, used := bufio.NewWriter(s.Stdout), 0, 0
	for i, rule := range set.Rules {
		won := wins[rule.Result]
		if rule.Commuted || listing.Used && won == 0 || listing.Unused && won > 0 || !listing.keeps(set, rule) ||
			slices.ContainsFunc(rule.Conditions, func(id table.ConditionID) bool { return !applies(id) }) {
			continue
		}
		if listed, used = listed+1, used+min(won, 1); len(paths) > 0 {
			fmt.Fprintf(out, "%6d  ", won)
		}
		fmt.Fprintf(out, "%s (%s) complexity %d: %s", set.Table.Rules[i].Name, place(rule.Def), rule.Complexity, ruleText(rule))
		if guard := guardText(set.Table, rule.Guard); guard != "" {
			fmt.Fprint(out, " if ", guard)
		}
		fmt.Fprintln(out)
	}
	if fmt.Fprint(out, count(listed, "rule")); len(paths) > 0 {
		fmt.Fprintf(out, ", %d used (%.1f%%)", used, 100*float64(used)/float64(max(listed, 1)))
	}
	fmt.Fprintln(out)
	return cmp.Or(out.Flush(), failure)
}

// countWins counts by result tree, which the commuted forms of a rule share.
func countWins(s *driver.Session, paths []string) (wins map[*patterns.Tree]int, err error) {
	if len(paths) == 0 {
		return nil, nil
	}
	wins = map[*patterns.Tree]int{}
	_, err = s.Stream(paths, func(w *driver.Worker, _ *driver.Result) error {
		trace, err := w.Selector.Trace(&w.Func)
		for i := 0; trace != nil && i < len(trace.Nodes); i++ {
			for _, choice := range trace.Nodes[i].Choices {
				if choice.Err == nil {
					wins[s.Rules.Compiled.Rules[choice.Rule.Index].Result]++
				}
			}
		}
		return err
	}, func(*driver.Result) error { return nil })
	return wins, err
}

func (l ListOptions) keeps(set *patterns.RuleSet, rule *patterns.Rule) bool {
	hasNode, hasInstruction, inFile := l.Node == "", l.Instruction == "", l.File == ""
	rule.Source.Walk(func(t *patterns.Tree) {
		if !hasNode && t.Kind == patterns.Operation {
			name := set.Ops.Info(t.Op).Name
			hasNode = set.Ops.Lookup(l.Node) == t.Op || matches(l.Node, name, name[strings.LastIndexByte(name, ':')+1:], t.Def.Name())
		}
	})
	rule.Result.Walk(func(t *patterns.Tree) {
		isEmitted := t.Kind == patterns.Instruction || t.Kind == patterns.Builtin
		hasInstruction = hasInstruction || isEmitted && matches(strings.ToUpper(l.Instruction), strings.ToUpper(t.Def.Name()))
	})
	for _, pos := range append(rule.Def.Trail(), rule.Def.Pos()) {
		inFile = inFile || matches(path.Clean(l.File), path.Clean(pos.File), path.Base(pos.File))
	}
	return hasNode && hasInstruction && inFile
}

func matches(pattern string, names ...string) bool {
	return slices.ContainsFunc(names, func(name string) bool {
		ok, _ := path.Match(pattern, name) // a malformed pattern matches only itself
		return ok || pattern == name
	})
}
