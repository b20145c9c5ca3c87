package patterns

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/gcn-isel/gcn-isel/dag"
	"github.com/gcn-isel/gcn-isel/internal/machine"
	"github.com/gcn-isel/gcn-isel/internal/table"
)

// about describes a rule for the table.
func (c *compiler) about(rule *Rule) table.About {
	about := table.About{
		Record: rule.Def.Name(), Alternative: rule.alternative, Commuted: rule.Commuted,
		Source: rule.Source.SourceText(), Result: rule.Result.ResultText(),
	}
	for _, pos := range rule.Def.Trail() {
		about.Trail = append(about.Trail, c.pos(pos))
	}
	for _, name := range slices.Sorted(maps.Keys(rule.Slots)) {
		about.Bindings = append(about.Bindings, table.NamedSlot{Name: name, Slot: rule.Slots[name]})
	}
	return about
}

// SourceText writes a source with its types. What its PatFrags test is in brackets.
func (t *Tree) SourceText() string { return treeText(t, true) }

// ResultText writes a result.
func (t *Tree) ResultText() string { return treeText(t, false) }

func treeText(t *Tree, isSource bool) string {
	var text, name string
	if len(t.Names) > 0 {
		name = "$" + t.Names[len(t.Names)-1]
	}
	switch {
	case t.Kind == Variable && isSource:
		text = TypesText(t.Types)
	case t.Kind == Variable:
		return "$" + t.Names[0]
	case t.Kind == Int && t.Op != dag.ValueType:
		text = fmt.Sprint(t.Value)
	case t.Def != nil:
		text = t.Def.Name()
		if types := TypesText(t.Types); t.Kind == Operation && types != "" {
			text += ":" + types
		}
	}
	text += t.Tests.text()
	if len(t.Children) > 0 {
		operands := make([]string, len(t.Children))
		for i, child := range t.Children {
			if operands[i] = treeText(child, isSource); t.Kind == Complex && len(child.Names) > 0 {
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

// TypesText names a few types, and nothing where a rule takes many.
func TypesText(types table.TypeSet) string {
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

func (t *Tests) text() string {
	var words []string
	if t.Memory != nil {
		words = MemoryWords(*t.Memory)
	}
	words = append(words, BitNames(t.Facts, "one use", "unused", "used", "scalar", "vector")...)
	for flags := t.Flags; flags != 0; flags &= flags - 1 {
		words = append(words, machine.FlagName(flags))
	}
	if t.Bank != table.NoBank {
		banks := [...]string{"", "in scalar registers", "in vector registers", "in the condition code"}
		words = append(words, banks[t.Bank])
	}
	for _, hook := range t.Hooks {
		words = append(words, hook.Name())
	}
	if len(words) == 0 {
		return ""
	}
	return "[" + strings.Join(words, ", ") + "]"
}

// MemoryWords says what a test demands of a memory operand.
func MemoryWords(m table.MemoryTest) (words []string) {
	if m.Spaces != table.AnyMemory.Spaces {
		spaces := BitNames(m.Spaces, "0", "1", "2", "3", "4", "5", "6", "7", "8", "9", "10+")
		words = append(words, "addrspace "+strings.Join(spaces, "|"))
	}
	if m.Extensions != table.AnyMemory.Extensions {
		words = append(words, strings.Join(BitNames(m.Extensions, "whole", "anyext", "sext", "zext", "trunc"), "|"))
	}
	if m.Bits != 0 {
		words = append(words, fmt.Sprint(m.Bits, " bits"))
	}
	if m.MinAlign != 0 {
		words = append(words, fmt.Sprint("align ", m.MinAlign))
	}
	return words
}

// BitNames returns the names of the bits that are set, given from the lowest up.
func BitNames[T ~uint8 | ~uint16 | ~uint32](bits T, names ...string) (set []string) {
	for i, name := range names {
		if bits>>i&1 != 0 {
			set = append(set, name)
		}
	}
	return set
}
