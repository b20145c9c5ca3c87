package workbench

import (
	"fmt"
	"strings"

	"github.com/gcn-isel/gcn-isel/dag"
	"github.com/gcn-isel/gcn-isel/internal/table"
	"github.com/gcn-isel/gcn-isel/patterns"
)

// sourceText writes a rule's source with its PatFrags expanded. What they test is in brackets.
func sourceText(rule *patterns.Rule) string { return treeText(rule.Source, true) }

func resultText(rule *patterns.Rule) string { return treeText(rule.Result, false) }

func ruleText(rule *patterns.Rule) string { return sourceText(rule) + " => " + resultText(rule) }

func treeText(t *patterns.Tree, isSource bool) string {
	var text, name string
	if len(t.Names) > 0 {
		name = "$" + t.Names[len(t.Names)-1]
	}
	switch {
	case t.Kind == patterns.Variable && isSource:
		text = typesText(t.Types)
	case t.Kind == patterns.Variable:
		return "$" + t.Names[0]
	case t.Kind == patterns.Int && t.Op != dag.ValueType:
		text = fmt.Sprint(t.Value)
	case t.Def != nil:
		text = t.Def.Name()
		if types := typesText(t.Types); t.Kind == patterns.Operation && types != "" {
			text += ":" + types
		}
	}
	text += testsText(&t.Tests)
	if len(t.Children) > 0 {
		operands := make([]string, len(t.Children))
		for i, child := range t.Children {
			if operands[i] = treeText(child, isSource); t.Kind == patterns.Complex && len(child.Names) > 0 {
				operands[i] = "$" + child.Names[0]
			}
		}
		text = "(" + text + " " + strings.Join(operands, ", ") + ")"
	}
	switch {
	case text == "" && name == "":
		return "?"
	case text == "" || name == "":
		return text + name
	}
	return text + ":" + name
}

// typesText names a few types, and nothing where a rule takes many.
func typesText(types table.TypeSet) string {
	const most = 8
	if types.Len() > most {
		return ""
	}
	var names []string
	for t := range types.All() {
		if t.IsValue() {
			names = append(names, t.String())
		}
	}
	return strings.Join(names, "|")
}

func testsText(tests *patterns.Tests) string {
	var words []string
	if m := tests.Memory; m != nil {
		if m.Spaces != table.AnyMemory.Spaces {
			words = append(words, "addrspace "+strings.Join(named(m.Spaces, strings.Fields("0 1 2 3 4 5 6 7 8 9 10+")...), "|"))
		}
		if m.Extensions != table.AnyMemory.Extensions {
			words = append(words, strings.Join(named(m.Extensions, "whole", "anyext", "sext", "zext", "trunc"), "|"))
		}
		if m.Bits != 0 {
			words = append(words, fmt.Sprint(m.Bits, " bits"))
		}
		if m.MinAlign != 0 {
			words = append(words, fmt.Sprint("align ", m.MinAlign))
		}
	}
	words = append(words, named(tests.Facts, "one use", "unused", "used", "scalar", "vector")...)
	words = append(words, named(tests.Flags, strings.Fields("nuw nsw exact disjoint nneg samesign inbounds nnan ninf nsz arcp contract afn reassoc")...)...)
	if tests.Bank != table.NoBank {
		words = append(words, [...]string{"", "in scalar registers", "in vector registers", "in the condition code"}[tests.Bank&3])
	}
	for _, hook := range tests.Hooks {
		words = append(words, hook.Name())
	}
	if len(words) == 0 {
		return ""
	}
	return "[" + strings.Join(words, ", ") + "]"
}

// named returns the names of the bits that are set, given from the lowest up.
func named[T ~uint8 | ~uint16 | ~uint32](bits T, names ...string) (set []string) {
	for i, name := range names {
		if bits>>i&1 != 0 {
			set = append(set, name)
		}
	}
	return set
}

// guardText names the predicates of a rule and of its instructions.
func guardText(t *table.Table, guard patterns.Guard) string {
	var names []string
	for _, id := range guard.Conditions {
		names = append(names, t.Conditions[id].Name)
	}
	modes := []string{"ieee", "dx10-clamp", "fp32-input-denormals", "fp32-output-denormals", "fp64-fp16-input-denormals", "fp64-fp16-output-denormals"}
	for i, name := range modes {
		if guard.ModeMask>>i&1 != 0 {
			names = append(names, fmt.Sprintf("%s=%t", name, guard.Mode>>i&1 == 0))
		}
	}
	return strings.Join(names, ", ")
}

// count writes a number with its noun.
func count(n int, noun string) string {
	if n != 1 {
		noun += "s"
	}
	return fmt.Sprint(n, " ", noun)
}
