package workbench

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"maps"
	"math/big"
	"slices"
	"strings"

	"golang.org/x/sync/errgroup"

	"github.com/gcn-isel/gcn-isel/cmd/gcn-isel/internal/driver"
	"github.com/gcn-isel/gcn-isel/internal/tablegen"
)

// Diff compiles two rule files and lists the differences in what they mean. It fails if there are any.
func Diff(options driver.Options, oldFile, newFile string) error {
	var sets [2]*ruleSet
	var errs [2]error
	var loading errgroup.Group
	for i, file := range []string{oldFile, newFile} {
		loading.Go(func() error { sets[i], errs[i] = load(options, file); return nil })
	}
	if err := cmp.Or(loading.Wait(), errs[0], errs[1]); err != nil {
		return err
	}
	before, after := sets[0], sets[1]
	if (before.tree == nil) != (after.tree == nil) {
		return errors.New("one file is a whole target in LLVM's dialect and the other is not, so they cannot be " +
			"compared")
	}
	surveySets(before, after)
	if err := imagineProcessors(before, after); err != nil {
		return err
	}
	d := differences{variants: after.variants, listed: map[differenceKey]int{}}
	d.compareDefinitions(definitionsOf(before), definitionsOf(after))
	old, now := distinctRules(before), distinctRules(after)
	d.compareOrder(d.compareRules(old, now), now)
	if len(d.unselected) > 0 {
		d.noteUnselected(options.Stderr)
	}
	if len(d.list) == 0 {
		_, err := fmt.Fprintln(options.Stdout, "no differences")
		return err
	}
	_, err := io.WriteString(options.Stdout, d.String())
	return cmp.Or(err, driver.ErrReported)
}

type differences struct {
	variants variants
	list     []difference
	listed   map[differenceKey]int // the place in list
	// unselected has the lines of LLVM's patterns that only one side has, and that never win there.
	unselected []string
}

type difference struct {
	defm  tablegen.Pos // the outermost that made the rule, if any did
	lines []string
	alike int // how many more alternatives of the rule's record differ in the same way
}

type differenceKey struct {
	record              recordID
	heading, processors string
}

func (d *differences) add(lines ...string) { d.list = append(d.list, difference{lines: lines}) }

// addRule adds a difference in a rule, which shows on the variants in where.
func (d *differences) addRule(r *rule, where *big.Int, lines ...string) {
	key := differenceKey{r.id(), lines[0], d.variants.names(where)}
	if at, ok := d.listed[key]; ok {
		d.list[at].alike++
		return
	}
	d.listed[key] = len(d.list)
	entry := difference{lines: append(lines, "on "+key.processors)}
	if len(r.trail) > 0 {
		entry.defm = r.outermost()
	}
	d.list = append(d.list, entry)
}

func (d *differences) noteUnselected(out io.Writer) {
	places := slices.Compact(slices.Sorted(slices.Values(d.unselected)))
	fmt.Fprintln(out, "note: patterns that never win came or went:", someOf(places))
}

// String lists the differences, with those of one defm together under its line.
func (d *differences) String() string {
	slices.SortStableFunc(d.list, func(a, b difference) int { return comparePlaces(a.defm, b.defm) })
	var text strings.Builder
	var defm tablegen.Pos
	for _, entry := range d.list {
		indent := ""
		if entry.defm != (tablegen.Pos{}) {
			indent = "  "
		}
		if entry.defm != defm {
			defm = entry.defm
			fmt.Fprintf(&text, "in the defm at %s:\n", line(defm))
		}
		if entry.alike > 0 {
			entry.lines[len(entry.lines)-1] += fmt.Sprintf("; so too %s of its PatFrags",
				count(entry.alike, "more alternative"))
		}
		fmt.Fprintln(&text, indent+strings.Join(entry.lines, "\n  "+indent))
	}
	return text.String() + count(len(d.list), "difference") + "\n"
}

func comparePlaces(a, b tablegen.Pos) int {
	return cmp.Or(cmp.Compare(a.File, b.File), cmp.Compare(a.Line, b.Line), cmp.Compare(a.Col, b.Col))
}

func (d *differences) compareDefinitions(before, after definitions) {
	titled := func(change, name string, def definition) string {
		if def.place == "" {
			return change + " " + name
		}
		return fmt.Sprintf("%s %s (%s)", change, name, def.place)
	}
	for _, name := range slices.Sorted(maps.Keys(before)) {
		old := before[name]
		if now, ok := after[name]; !ok && !old.onlyIfUsed {
			d.add(titled("removed", name, old))
		} else if details := now.changesFrom(old); ok && len(details) > 0 {
			d.add(append([]string{titled("changed", name, now)}, details...)...)
		}
	}
	for _, name := range slices.Sorted(maps.Keys(after)) {
		if _, ok := before[name]; !ok && !after[name].onlyIfUsed {
			d.add(titled("added", name, after[name]))
		}
	}
}

func (d definition) changesFrom(old definition) (details []string) {
	for i := range min(len(old.facts), len(d.facts)) {
		switch was, is := old.facts[i], d.facts[i]; {
		case was.meaning == is.meaning:
		case was.text == is.text:
			details = append(details, is.label+": "+is.text+"; the names are the same, but not what they stand for")
		case d.hasLongLists:
			details = append(details, changedWords(is.label, was.text, is.text)...)
		default:
			details = append(details,
				"- "+was.label+": "+cmp.Or(was.text, "none"), "+ "+is.label+": "+cmp.Or(is.text, "none"))
		}
	}
	return details
}

// changedWords lists only the words that one of two long lists has.
func changedWords(label, was, is string) (details []string) {
	only := func(sign, list, other string) {
		others := strings.Split(other, ", ")
		words := slices.DeleteFunc(strings.Split(list, ", "), func(w string) bool { return slices.Contains(others, w) })
		if text := someOf(words); text != "" {
			details = append(details, sign+label+": "+text)
		}
	}
	only("- ", was, is)
	only("+ ", is, was)
	if len(details) == 0 {
		return []string{label + ": the same, in another order"}
	}
	return details
}

// someOf lists the first few words, and counts the rest.
func someOf(words []string) string {
	const mostShown = 8
	if len(words) > mostShown {
		words = append(words[:mostShown:mostShown], fmt.Sprint("and ", len(words)-mostShown, " more"))
	}
	return strings.Join(words, ", ")
}

// distinct holds a set's rules, less those that apply nowhere or only repeat earlier ones.
type distinct struct {
	rules  []*rule
	byKey  map[string][]*rule
	groups map[string][]*rule // by their root
}

func distinctRules(set *ruleSet) distinct {
	d := distinct{byKey: map[string][]*rule{}}
	for _, r := range set.rules {
		if r.where = d.lacks(r); r.where.Sign() != 0 {
			d.rules, d.byKey[r.key()] = append(d.rules, r), append(d.byKey[r.key()], r)
		}
	}
	d.groups = byRoot(d.rules)
	return d
}

// lacks returns the variants on which a rule applies, and none of its meaning in d does.
func (d distinct) lacks(r *rule) *big.Int {
	left := new(big.Int).Set(r.where)
	for _, same := range d.byKey[r.key()] {
		left.AndNot(left, same.where)
	}
	return left
}

// lackedBy returns the rules that apply somewhere where the other side has none of that meaning.
// Of a rule's commuted forms it returns one, and if it can one that may win.
func (d distinct) lackedBy(other distinct) (lacked []*rule) {
	for _, r := range d.rules {
		switch last := len(lacked) - 1; {
		case other.lacks(r).Sign() == 0:
		case last < 0 || lacked[last].form() != r.form():
			lacked = append(lacked, r)
		case d.neverWins(lacked[last], other) && !d.neverWins(r, other):
			lacked[last] = r
		}
	}
	return lacked
}

// neverWins reports whether a pattern of LLVM's loses all its nodes wherever the other side lacks it.
func (d distinct) neverWins(r *rule, other distinct) bool {
	if r.pattern == nil {
		return false
	}
	_, isDead := blockersOf(r, other.lacks(r), d.groups[r.root])
	return isDead
}

// pair is one rule in the old set and in the new.
type pair struct{ old, now *rule }

// compareRules lists the rules that only one side has, and returns those that both have.
//
// Rules with one meaning are compared by all the processors that they serve together, so it makes
// no difference to split a rule between two predicates, or to repeat it.
func (d *differences) compareRules(before, after distinct) (kept []pair) {
	for _, old := range before.rules {
		for _, now := range after.byKey[old.key()] {
			if shareProcessor(old, now) {
				kept = append(kept, pair{old, now})
			}
		}
	}
	changed := func(old, now *rule) { d.addChanged(old, now, new(big.Int).Or(after.lacks(old), before.lacks(now))) }
	removed := before.lackedBy(after)
	successors, added := pairUp(removed, after.lackedBy(before))
	for _, old := range removed {
		if now := successors[old]; now != nil {
			changed(old, now)
		} else if before.neverWins(old, after) {
			d.unselected = append(d.unselected, line(old.outermost()))
		} else if narrower := after.byKey[old.key()]; len(narrower) > 0 {
			changed(old, narrower[0])
		} else {
			d.addRule(old, old.where, "removed "+kindOfRule(old)+old.String(), "- "+old.guardedText())
		}
	}
	for _, now := range added {
		if after.neverWins(now, before) {
			d.unselected = append(d.unselected, line(now.outermost()))
		} else if narrower := before.byKey[now.key()]; len(narrower) > 0 {
			changed(narrower[0], now)
		} else {
			d.addRule(now, now.where, "added "+kindOfRule(now)+now.String(), "+ "+now.guardedText())
		}
	}
	return kept
}

// kindOfRule tells a whole rule from a form that comes or goes with the commutativity of a node.
func kindOfRule(r *rule) string {
	if r.commuted {
		return "commuted form of "
	}
	return "rule "
}

func (d *differences) addChanged(old, now *rule, where *big.Int) {
	lines := []string{fmt.Sprintf("changed rule %s, which was at %s", now, old.place())}
	was, is := old.guardedText(), now.guardedText()
	if was != is {
		lines = append(lines, "- "+was, "+ "+is)
	} else {
		lines = append(lines, "  "+is)
	}
	redefined := redefinedCode(old.code, now.code)
	switch {
	case was != is || len(redefined) > 0:
	case old.key() == now.key():
		redefined = []string{"it is the same, but its predicates hold on other processors"}
	default:
		redefined = []string{"its types, its nodes, its demands on operands or what its predicates mean changed"}
	}
	d.addRule(now, where, append(lines, redefined...)...)
}

// redefinedCode returns both forms of each piece of code that two rules have under one name, if they differ.
func redefinedCode(old, now []string) (lines []string) {
	for _, was := range old {
		name, _, _ := strings.Cut(was, " ")
		at := slices.IndexFunc(now, func(is string) bool { return strings.HasPrefix(is, name+" ") })
		if at >= 0 && !slices.Contains(now, was) {
			lines = append(lines, "- "+was, "+ "+now[at])
		}
	}
	return lines
}

// pairUp finds for each removed rule the added one that is clearly its successor, and returns the
// added rules that are left. It affects only how differences are shown.
func pairUp(removed, added []*rule) (successors map[*rule]*rule, left []*rule) {
	successors = map[*rule]*rule{}
	for _, keyOf := range []func(*rule) string{
		func(r *rule) string { return r.source() + r.result },
		func(r *rule) string { return r.guardedText() },
		func(r *rule) string { return r.source() + r.where.String() },
		func(r *rule) string { return r.root + r.resultText + r.where.String() },
		func(r *rule) string { return r.name },
	} {
		waiting, taken := map[string][]*rule{}, map[*rule]bool{}
		for _, now := range added {
			waiting[keyOf(now)] = append(waiting[keyOf(now)], now)
		}
		for _, old := range removed {
			if key := keyOf(old); successors[old] == nil && len(waiting[key]) > 0 {
				successors[old], waiting[key] = waiting[key][0], waiting[key][1:]
				taken[successors[old]] = true
			}
		}
		added = slices.DeleteFunc(added, func(r *rule) bool { return taken[r] })
	}
	return successors, added
}

// areSwappedForms reports whether two rules are forms of one pattern, with some operands swapped. The
// pattern's author has said that either will do.
func areSwappedForms(a, b pair) bool {
	return a.old.id() == b.old.id() && a.now.id() == b.now.id() &&
		(a.old.commuted || b.old.commuted || a.now.commuted || b.now.commuted)
}

// compareOrder lists each record that overtook another, where that may change what a node becomes.
func (d *differences) compareOrder(kept []pair, after distinct) {
	groups, nowGroups := map[string][]pair{}, after.groups
	for _, p := range kept {
		groups[p.now.root] = append(groups[p.now.root], p)
	}
	reported := map[recordID]bool{}
	for _, root := range slices.Sorted(maps.Keys(groups)) {
		for i, second := range groups[root] {
			earlier := nowGroups[root][:slices.Index(nowGroups[root], second.now)]
			for _, first := range groups[root][:i] {
				if first.now.index <= second.now.index || first.old.result == second.old.result ||
					areSwappedForms(first, second) || reported[second.now.id()] || !mayCompete(first.now, second.now) {
					continue
				}
				where := contested(first.now, second.now, earlier)
				if where.And(where, first.old.where).And(where, second.old.where).Sign() != 0 {
					reported[second.now.id()] = true
					d.addRule(second.now, where,
						fmt.Sprintf("changed order: %s now comes before %s", second.now, first.now),
						"both may match one node, and "+second.now.name+" "+whyFirst(second.now, first.now),
						"now first: "+second.now.text(), "was first: "+first.now.text())
				}
			}
		}
	}
}
