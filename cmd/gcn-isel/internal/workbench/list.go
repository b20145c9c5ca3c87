package workbench

import (
	"bufio"
	"cmp"
	"fmt"
	"io"
	"path"
	"slices"
	"strings"

	"github.com/gcn-isel/gcn-isel/cmd/gcn-isel/internal/driver"
	"github.com/gcn-isel/gcn-isel/dag"
	"github.com/gcn-isel/gcn-isel/internal/table"
	"github.com/gcn-isel/gcn-isel/internal/tablegen"
	"github.com/gcn-isel/gcn-isel/target/gcn/rules"
	"github.com/gcn-isel/gcn-isel/target/gcn/survey"
)

// ListOptions filter the rules that are listed. Names may have the wildcards of [path.Match].
type ListOptions struct {
	Node        string // in the source, by its name in a dump or in rules
	Instruction string // in the result
	File        string // that holds the rule, or a defm that made it
	// Used and Unused keep the rules that won, or never won, on the given DAGs.
	Used, Unused bool
	LeftOut      bool // list instead the patterns of LLVM's tree that are no rules
}

// List writes the rules in the order in which they are tried. Given DAG files, it also counts
// how often each rule wins.
func List(options driver.Options, listing ListOptions, paths []string) error {
	options.Jobs = 1
	// Rule files may be named as they are for check and diff.
	paths = slices.DeleteFunc(slices.Clone(paths), func(name string) bool {
		if path.Ext(name) == ".td" {
			options.RuleFiles = append(options.RuleFiles, name)
		}
		return path.Ext(name) == ".td"
	})
	s, err := driver.Open(options)
	if err != nil {
		return err
	}
	out := bufio.NewWriter(s.Stdout)
	if listing.LeftOut {
		listing.writeLeftOut(out, s.Rules)
		return out.Flush()
	}
	rules, err := listing.choose(s)
	if err != nil {
		return err
	}
	wins, failure := countWins(s, paths)
	listed, used := 0, 0
	for _, r := range rules {
		won := wins[r.form()]
		if listing.Used && won == 0 || listing.Unused && won > 0 {
			continue
		}
		if listed, used = listed+1, used+min(won, 1); len(paths) > 0 {
			fmt.Fprintf(out, "%6d  ", won)
		}
		fmt.Fprintf(out, "%s complexity %d: %s\n", r, r.complexity, r.guardedText())
	}
	if fmt.Fprint(out, count(listed, "rule")); len(paths) > 0 {
		fmt.Fprintf(out, ", %d used (%.1f%%)", used, 100*float64(used)/float64(max(listed, 1)))
	}
	if fmt.Fprintln(out); len(s.Rules.LeftOut) > 0 {
		fmt.Fprintf(out, "%s; --left-out lists them\n", leftOutSummary(s.Rules))
	}
	return cmp.Or(out.Flush(), failure)
}

// choose returns the rules that pass the filters, without their commuted forms.
func (l ListOptions) choose(s *driver.Session) (chosen []*rule, err error) {
	t := s.Rules.Compiled.Table
	fails := func(table.ConditionID) bool { return false }
	if s.CPU != "" {
		processor, err := survey.Processor(dag.Target{CPU: s.CPU, Features: s.Features})
		if err != nil {
			return nil, err
		}
		holds := t.Resolve(processor.Answer)
		fails = func(id table.ConditionID) bool { return !holds[id] }
	}
	for i := range t.Rules {
		r := ruleAt(t, i)
		if !r.commuted && (!s.IsLLVMTree || !r.isBuiltin()) && !slices.ContainsFunc(r.conditions, fails) &&
			l.hasNode(s.Rules, r) && l.hasInstruction(r.resultText) && l.inFile(r.origin) {
			chosen = append(chosen, r)
		}
	}
	return chosen, nil
}

func (l ListOptions) writeLeftOut(out io.Writer, set *rules.Set) {
	for _, fault := range set.LeftOut {
		if o := originInTree(fault.Origin); l.inFile(o) && l.hasInstruction(fault.Text) {
			fmt.Fprintf(out, "%s: %s\n  %s\n", o.place(), fault.Cause, fault.Text)
		}
	}
	fmt.Fprintln(out, leftOutSummary(set))
}

// leftOutSummary counts records. One is left out if any of its alternatives is.
func leftOutSummary(set *rules.Set) string {
	all, leftOut := map[recordID]bool{}, map[recordID]bool{}
	for _, fault := range set.LeftOut {
		id := originInTree(fault.Origin).id()
		all[id], leftOut[id] = true, true
	}
	for i := range set.Compiled.Table.Rules {
		if r := ruleAt(set.Compiled.Table, i); !r.isBuiltin() {
			all[r.id()] = true
		}
	}
	return fmt.Sprintf("%d of %s (%.1f%%) are left out of selection",
		len(leftOut), count(len(all), "pattern"), 100*float64(len(leftOut))/float64(max(len(all), 1)))
}

func countWins(s *driver.Session, paths []string) (wins map[formID]int, err error) {
	if len(paths) == 0 {
		return nil, nil
	}
	byIndex := map[int]int{}
	_, err = s.Stream(paths, func(w *driver.Worker, _ *driver.Result) error {
		trace, err := w.Selector.Trace(&w.Func)
		for i := 0; trace != nil && i < len(trace.Nodes); i++ {
			for _, choice := range trace.Nodes[i].Choices {
				if choice.Err == nil {
					byIndex[choice.Rule.Index]++
				}
			}
		}
		return err
	}, func(*driver.Result) error { return nil })
	wins = map[formID]int{}
	for index, won := range byIndex {
		wins[ruleAt(s.Rules.Compiled.Table, index).form()] += won
	}
	return wins, err
}

func (l ListOptions) hasNode(set *rules.Set, r *rule) bool {
	// In LLVM's tree, many a node has that suffix, and its plain name is a fragment's.
	if l.Node == "" || matches(l.Node, operators(strings.ReplaceAll(r.sourceText, "_impl", ""))...) ||
		matches(l.Node, operators(r.sourceText)...) {
		return true
	}
	t := set.Compiled.Table
	compiled := &t.Rules[r.index]
	return isNamed(set.Ops(), compiled.Op, l.Node) ||
		slices.ContainsFunc(t.Steps.At(compiled.Steps), func(s table.Step) bool {
			return s.Kind == table.CheckOp && isNamed(set.Ops(), dag.Op(s.Arg), l.Node)
		})
}

// isNamed reports whether a pattern matches the name that an operation has in a dump.
func isNamed(ops *dag.OpSet, op dag.Op, pattern string) bool {
	name := ops.Info(op).Name
	return ops.Lookup(pattern) == op || matches(pattern, name, name[strings.LastIndexByte(name, ':')+1:])
}

// operators returns the word after each opening parenthesis in the text of a rule, and the first word.
func operators(text string) (words []string) {
	for rest := range strings.SplitSeq(text, "(") {
		if end := strings.IndexAny(rest+" ", " :[),"); end > 0 {
			words = append(words, rest[:end])
		}
	}
	return words
}

func (l ListOptions) hasInstruction(text string) bool {
	words := strings.FieldsFunc(strings.ToUpper(text), func(r rune) bool { return strings.ContainsRune("(), :", r) })
	return l.Instruction == "" || matches(strings.ToUpper(l.Instruction), words...)
}

func (l ListOptions) inFile(o origin) bool {
	return l.File == "" || slices.ContainsFunc(append(o.trail, o.pos), func(pos tablegen.Pos) bool {
		return matches(path.Clean(l.File), path.Clean(pos.File), path.Base(pos.File))
	})
}

func matches(pattern string, names ...string) bool {
	return slices.ContainsFunc(names, func(name string) bool {
		ok, _ := path.Match(pattern, name) // a malformed pattern matches only itself
		return ok || pattern == name
	})
}
