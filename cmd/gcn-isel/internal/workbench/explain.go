package workbench

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"
	"text/tabwriter"

	"github.com/gcn-isel/gcn-isel/cmd/gcn-isel/internal/driver"
	"github.com/gcn-isel/gcn-isel/dag"
	"github.com/gcn-isel/gcn-isel/internal/table"
	"github.com/gcn-isel/gcn-isel/isel"
	"github.com/gcn-isel/gcn-isel/target/gcn/rules"
)

// ExplainOptions are the options of the explain command.
type ExplainOptions struct {
	Scope
	Nodes []string // those to explain in full; with none, each node gets one line
	All   bool     // list every rival; with no Nodes, explain every node in full
}

// Explain says how the nodes of the files were selected. It explains a function that cannot be
// selected too, and then fails with that function's error.
func Explain(options driver.Options, explaining ExplainOptions, paths []string) error {
	options.Jobs = 1
	s, err := driver.Open(options)
	if err != nil {
		return err
	}
	found, spelt := map[string]bool{}, opsAsRulesSpellThem(s.Rules, explaining.Nodes)
	_, err = s.Stream(paths, func(w *driver.Worker, result *driver.Result) error {
		lowered, err := w.Selector.Lower(&w.Func)
		if err != nil {
			return err
		}
		e := &explainer{ExplainOptions: explaining, table: s.Rules.Compiled.Table, isLLVMTree: s.IsLLVMTree,
			spelt: spelt, f: lowered}
		blocks, wanted := e.blocks(e.f), map[dag.NodeID]bool{}
		for _, b := range blocks {
			for id := b.First; id < b.End; id++ {
				if name, ok := e.asksFor(id); ok {
					wanted[id], found[name] = true, true
				}
			}
		}
		if len(wanted) == 0 {
			return nil
		}
		inFull := e.All || len(e.Nodes) > 0
		// The rivals are needed to tell of a user's rule that lost.
		withRivals := func(id dag.NodeID) bool {
			return wanted[id] && (inFull || len(s.RuleFiles) > 0 && !s.IsLLVMTree)
		}
		if e.trace, err = w.Selector.Explain(e.f, withRivals); e.trace == nil {
			return err
		}
		e.index()
		for _, b := range blocks {
			e.block(b, wanted, inFull)
		}
		result.Text = append(result.Text, e.out.Bytes()...)
		return err
	}, driver.WriteTo(s.Stdout))
	if err != nil {
		return err
	}
	if len(found) == 0 && len(explaining.Nodes) == 0 {
		return explaining.missing("")
	}
	for _, name := range explaining.Nodes {
		if !found[name] {
			err = errors.Join(err, explaining.missing(name))
		}
	}
	return err
}

// opsAsRulesSpellThem returns the operations among some names that only rules call so, such as atomic_load_add.
func opsAsRulesSpellThem(set *rules.Set, names []string) map[string]dag.Op {
	t, ops := set.Compiled.Table, map[string]dag.Op{}
	names = slices.DeleteFunc(slices.Clone(names), func(name string) bool {
		isID := strings.Trim(name, "t0123456789") == ""
		return isID || set.Ops().Lookup(name) != dag.NoOp
	})
	for i := 0; i < len(t.Rules) && len(ops) < len(names); i++ {
		if words := operators(t.About(i).Source); len(words) > 0 && slices.Contains(names, words[0]) {
			ops[words[0]] = table.Canonical(t.Rules[i].Op)
		}
	}
	return ops
}

// explainer writes about one function.
type explainer struct {
	ExplainOptions
	table      *table.Table
	isLLVMTree bool
	spelt      map[string]dag.Op
	f          *dag.Function
	trace      *isel.Trace
	code       map[dag.NodeID][]isel.Instruction
	folds      map[dag.NodeID][]dag.NodeID // by root
	out        bytes.Buffer
}

// asksFor reports whether a node is to be explained, and by which of the user's names.
func (e *explainer) asksFor(id dag.NodeID) (name string, ok bool) {
	if e.f.Node(id).Op.IsLeaf() {
		return "", false
	}
	if len(e.Nodes) == 0 {
		return "", true
	}
	own, op := e.f.NodeName(id), e.f.Node(id).Op
	names := func(name string) bool {
		return strings.EqualFold(name, own) || "t"+name == own || name == e.f.OpName(op) ||
			e.spelt[name] == table.Canonical(op) ||
			int(op) < e.f.Ops.Len() && isNamed(e.f.Ops, op, name)
	}
	if i := slices.IndexFunc(e.Nodes, names); i >= 0 {
		return e.Nodes[i], true
	}
	return "", false
}

func (e *explainer) index() {
	e.code, e.folds = instructionsByNode(e.trace), map[dag.NodeID][]dag.NodeID{}
	for id, node := range e.trace.Nodes {
		for _, root := range node.FoldedInto {
			e.folds[root] = append(e.folds[root], dag.NodeID(id))
		}
	}
}

func (e *explainer) block(b *dag.Block, wanted map[dag.NodeID]bool, inFull bool) {
	title, lines := blockTitle(e.f, b), tabwriter.NewWriter(&e.out, 0, 0, 2, ' ', 0)
	for id := b.First; id < b.End; id++ {
		if !wanted[id] {
			continue
		}
		if title != "" {
			fmt.Fprintf(&e.out, "; %s\n", title)
			title = ""
		}
		if inFull {
			e.node(id)
		} else {
			fmt.Fprintf(lines, "%s\t%s\t%s\n", e.f.NodeName(id), e.f.OpName(e.f.Node(id).Op), e.summary(id))
		}
	}
	_ = lines.Flush() // a buffer takes everything
}

const fallsToBuiltin = "a built-in rule: LLVM selects this in C++, or with a pattern that is left out"

// summary says in one line what became of a node.
func (e *explainer) summary(id dag.NodeID) string {
	node := &e.trace.Nodes[id]
	if err := failureOf(node); err != nil {
		return "cannot be selected: " + err.Cause
	}
	if len(node.Choices) == 0 {
		return e.withoutRule(id)
	}
	text := node.Choices[0].Rule.String()
	names := opcodes(e.code[id])
	if !e.trace.Stopped && !slices.Equal(names, []string{node.Choices[0].Rule.Name}) {
		text += " gives " + cmp.Or(strings.Join(names, ", "), "no instruction")
	}
	winner := ruleAt(e.table, node.Choices[0].Rule.Index)
	if e.isLLVMTree && winner.isBuiltin() {
		text += "; " + fallsToBuiltin
	}
	for _, rival := range node.Choices[0].Rivals {
		if rival.Reason != "" {
			continue
		}
		if loser := ruleAt(e.table, rival.Rule.Index); adviceToWin(loser, winner) != "" {
			text += fmt.Sprintf("; your %s matches too%s", loser, adviceToWin(loser, winner))
			break
		}
	}
	if len(node.FoldedInto) > 0 {
		text += "; also folded into " + nodeNames(e.f, node.FoldedInto)
	}
	for _, choice := range node.Choices {
		for _, note := range choice.Notes {
			text += "; note: " + note
		}
	}
	return text
}

// withoutRule says why a node has no rule of its own.
func (e *explainer) withoutRule(id dag.NodeID) string {
	switch op, into := e.f.Node(id).Op, e.trace.Nodes[id].FoldedInto; {
	case len(into) > 0:
		return "folded into " + nodeNames(e.f, into)
	case len(e.code[id]) > 0:
		return "needs no rule, and gives " + strings.Join(opcodes(e.code[id]), ", ")
	case op <= dag.CopyToReg:
		return "needs no rule"
	case e.trace.Stopped:
		return "not selected"
	}
	return "not selected: nothing needs its value"
}

// field writes lines under a label.
func (e *explainer) field(label string, lines ...string) {
	for _, text := range lines {
		if text != "" {
			fmt.Fprintf(&e.out, "  %-9s %s\n", label, text)
			label = ""
		}
	}
}

func (e *explainer) node(id dag.NodeID) {
	node := &e.trace.Nodes[id]
	fmt.Fprintln(&e.out, strings.TrimSpace(e.f.NodeString(id)))
	if len(node.Choices) == 0 && len(node.FoldedInto) == 0 {
		e.field("rule", "none: "+strings.TrimPrefix(e.withoutRule(id), "not selected: "))
	}
	for _, root := range node.FoldedInto {
		e.field("folded", fmt.Sprintf("into %s: %s", e.f.NodeName(root), e.summary(root)))
	}
	for i := range node.Choices {
		choice := &node.Choices[i]
		if i > 0 {
			fmt.Fprintf(&e.out, "%s (added for %s)\n", choice.Text, e.f.NodeName(id))
		}
		e.winner(choice)
		if i == 0 {
			e.emitted(id)
		}
		e.rivals(choice)
	}
	if len(node.Choices) == 0 {
		e.emitted(id)
	}
	e.out.WriteByte('\n')
}

func (e *explainer) emitted(id dag.NodeID) {
	e.field("folds", nodeNames(e.f, e.folds[id]))
	var lines []string
	for _, in := range e.code[id] {
		lines = append(lines, strings.TrimSpace(in.String()))
	}
	e.field("gives", lines...)
}

func (e *explainer) winner(choice *isel.Choice) {
	if choice.Err != nil {
		e.field("rule", "none, so it cannot be selected: "+choice.Err.Cause)
		return
	}
	r := ruleAt(e.table, choice.Rule.Index)
	origin := []string{choice.Rule.String()}
	for _, pos := range r.trail {
		origin = append(origin, "instantiated by the defm at "+line(pos))
	}
	if e.isLLVMTree && r.isBuiltin() {
		origin = append(origin, fallsToBuiltin)
	}
	e.field("rule", origin...)
	e.field("rank", fmt.Sprintf("complexity %d, cost %d", r.complexity, r.cost))
	e.field("requires", r.guardText)
	if e.field("source", r.sourceText); r.commuted {
		e.field("", "with operands commuted")
	}
	e.field("result", r.resultText)
	var bindings []string
	for _, b := range choice.Bindings {
		bindings = append(bindings, fmt.Sprintf("$%s = %s", b.Name, b.Text))
	}
	e.field("bindings", bindings...)
	e.field("note", choice.Notes...)
}

// rivals lists the other rules, nearest first. Unless all are asked for, the built-in ones that
// are remote or repeat a reason are only counted; a rule that the user added is always listed.
func (e *explainer) rivals(choice *isel.Choice) {
	type entry struct {
		text  string
		alike int
	}
	var entries []*entry
	byReason, listed, hidden := map[string]*entry{}, map[recordID]bool{}, 0
	var winner *rule
	if choice.Err == nil {
		winner = ruleAt(e.table, choice.Rule.Index)
		listed[winner.id()] = true
	}
	slices.SortStableFunc(choice.Rivals, func(a, b isel.Rival) int { return cmp.Compare(a.Distance, b.Distance) })
	for _, rival := range choice.Rivals {
		r := ruleAt(e.table, rival.Rule.Index)
		if listed[r.id()] || e.isLLVMTree && r.isBuiltin() && !e.All && winner != nil && !winner.isBuiltin() {
			continue // another form, which came less near, or a rule that only backs up LLVM's
		}
		listed[r.id()] = true
		reason, mayHide := rival.Reason, !e.All && (r.isBuiltin() || e.isLLVMTree)
		if reason == "" && choice.Err == nil {
			reason, mayHide = "matches, but the winner "+whyFirst(winner, r)+adviceToWin(r, winner), false
		}
		switch {
		case mayHide && rival.Remote && (choice.Err == nil || !slices.Contains(choice.Err.Nearest, rival)):
			hidden++
		case mayHide && byReason[reason] != nil:
			byReason[reason].alike++
		default:
			byReason[reason] = &entry{text: fmt.Sprintf("%s: %s", r, reason)}
			entries = append(entries, byReason[reason])
		}
	}
	var lines []string
	for _, entry := range entries {
		if entry.alike > 0 {
			entry.text += fmt.Sprintf(" (and %d more)", entry.alike)
		}
		lines = append(lines, entry.text)
	}
	if hidden > 0 {
		lines = append(lines, count(hidden, "rule")+" for other types, accesses or processors; --all lists them")
	}
	e.field("rivals", lines...)
}
