package workbench

import (
	"cmp"
	"fmt"
	"io"
	"maps"
	"math/big"
	"slices"
	"strings"

	"github.com/gcn-isel/gcn-isel/cmd/gcn-isel/internal/driver"
	"github.com/gcn-isel/gcn-isel/dag"
	"github.com/gcn-isel/gcn-isel/internal/tablegen"
	"github.com/gcn-isel/gcn-isel/target/gcn/rules"
)

// Diff compiles two rule files and lists the differences in what they mean. It fails if there are any.
func Diff(options driver.Options, oldFile, newFile string) error {
	var sets [2]*rules.Set
	for i, file := range []string{oldFile, newFile} {
		var err error
		if sets[i], err = compile(options, file); err != nil {
			return err
		}
	}
	variants := variantsOf(sets[0], sets[1])
	before, after := describe(sets[0], variants), describe(sets[1], variants)
	var d differences
	d.compareDefinitions(before.definitions, after.definitions)
	d.compareOrder(d.compareRules(before, after), after)
	if d.count == 0 {
		_, err := fmt.Fprintln(options.Stdout, "no differences")
		return err
	}
	_, err := io.WriteString(options.Stdout, d.text.String()+count(d.count, "difference")+"\n")
	return cmp.Or(err, driver.ErrReported)
}

type differences struct {
	text  strings.Builder
	count int
}

func (d *differences) add(title string, details ...string) {
	d.count++
	fmt.Fprintln(&d.text, strings.Join(append([]string{title}, details...), "\n  "))
}

func (d *differences) compareDefinitions(before, after definitions) {
	for _, name := range slices.Sorted(maps.Keys(before)) {
		old := before[name]
		if now, ok := after[name]; !ok && !old.onlyIfUsed {
			d.add("removed " + name)
		} else if ok {
			var details []string
			for i, fact := range old.facts {
				switch {
				case fact.meaning == now.facts[i].meaning:
				case fact.text == now.facts[i].text:
					details = append(details, fmt.Sprintf("%s: %s; the names are the same, but not what they stand for", fact.label, fact.text))
				default:
					details = append(details, fmt.Sprintf("- %s: %s", fact.label, cmp.Or(fact.text, "none")),
						fmt.Sprintf("+ %s: %s", fact.label, cmp.Or(now.facts[i].text, "none")))
				}
			}
			if len(details) > 0 {
				d.add("changed "+name, details...)
			}
		}
	}
	for _, name := range slices.Sorted(maps.Keys(after)) {
		if _, ok := before[name]; !ok && !after[name].onlyIfUsed {
			d.add("added " + name)
		}
	}
}

// pair is one rule in the old set and in the new.
type pair struct{ old, now *rule }

// compareRules lists the rules that only one side has, and returns those that both have.
//
// Rules with one meaning are compared by all the processors that they serve together, so it makes
// no difference to split a rule between two predicates, or to repeat it.
func (d *differences) compareRules(before, after *description) (kept []pair) {
	removed, added := before.lackedBy(after), after.lackedBy(before)
	for _, old := range before.rules {
		for _, now := range after.byKey[before.keys[old]] {
			if shareProcessor(old, now) {
				kept = append(kept, pair{old, now})
			}
		}
	}
	successors, added := pairUp(removed, added)
	changed := func(old, now *rule) {
		if was, is := before.text(old), after.text(now); was != is {
			d.add("changed rule "+now.String(), "- "+was, "+ "+is)
		} else {
			d.add("changed rule "+now.String(), "  "+is, "its types, its demands on operands or the meaning of a predicate changed")
		}
	}
	for _, old := range removed {
		if now := successors[old]; now != nil {
			changed(old, now)
		} else if narrower := after.byKey[before.keys[old]]; len(narrower) > 0 {
			changed(old, narrower[0])
		} else {
			d.add("removed rule "+old.String(), "- "+before.text(old))
		}
	}
	for _, now := range added {
		if narrower := before.byKey[after.keys[now]]; len(narrower) > 0 {
			changed(narrower[0], now)
		} else {
			d.add("added rule "+now.String(), "+ "+after.text(now))
		}
	}
	return kept
}

// pairUp finds for each removed rule the added one that is clearly its successor, and returns the
// added rules that are left. It affects only how differences are shown.
func pairUp(removed, added []*rule) (successors map[*rule]*rule, left []*rule) {
	successors = map[*rule]*rule{}
	for _, keyOf := range []func(*rule) string{
		func(r *rule) string { return r.source() + r.result },
		func(r *rule) string { return r.source() + r.where.String() },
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

// lackedBy returns the rules that apply somewhere where the other side has none of that meaning.
// Of a rule's commuted forms it returns one.
func (d *description) lackedBy(other *description) (lacked []*rule) {
	for _, r := range d.rules {
		left := new(big.Int).Set(r.where)
		for _, same := range other.byKey[d.keys[r]] {
			left.AndNot(left, same.where)
		}
		if left.Sign() != 0 && (len(lacked) == 0 || lacked[len(lacked)-1].Result != r.Result) {
			lacked = append(lacked, r)
		}
	}
	return lacked
}

// compareOrder lists each record that overtook another, where that may change what a node becomes.
func (d *differences) compareOrder(kept []pair, after *description) {
	groups, nowGroups := map[dag.Op][]pair{}, byRoot(after.rules)
	for _, p := range kept {
		groups[p.now.Source.Op] = append(groups[p.now.Source.Op], p)
	}
	reported := map[*tablegen.Record]bool{}
	for _, op := range slices.Sorted(maps.Keys(groups)) {
		for i, second := range groups[op] {
			earlier := nowGroups[op][:slices.Index(nowGroups[op], second.now)]
			for _, first := range groups[op][:i] {
				if first.now.index <= second.now.index || first.old.result == second.old.result ||
					!mayCompete(first.now, second.now) || reported[second.now.Def] {
					continue
				}
				if where := contested(first.now, second.now, earlier); where.And(where, first.old.where).And(where, second.old.where).Sign() != 0 {
					reported[second.now.Def] = true
					d.add(fmt.Sprintf("changed order: %s now comes before %s", second.now, first.now),
						"both may match one node, and "+second.now.name+" "+whyFirst(second.now.Rule, first.now.Rule))
				}
			}
		}
	}
}
