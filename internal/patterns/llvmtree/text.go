package llvmtree

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/gcn-isel/gcn-isel/internal/patterns"
)

// label names the node in a message.
func (n *Node) label() string {
	switch {
	case n.Kind == Int:
		return fmt.Sprint(n.Value)
	case n.Kind == Variable && len(n.Names) > 0:
		return "$" + n.Names[0]
	case n.Kind == Variable:
		return "srcvalue"
	}
	return n.Record
}

// SourceText writes a source with its types. What its PatFrags test is in brackets.
func (n *Node) SourceText() string {
	var text string
	switch types := patterns.TypesText(n.Types); {
	case n.Kind == Variable:
		text = types
	case (n.Kind == Op || n.Kind == Complex) && types != "":
		text = n.label() + ":" + types
	default:
		text = n.label()
	}
	text = n.applied(text+n.Tests.text(), (*Node).SourceText)
	if len(n.Names) > 0 {
		return strings.TrimPrefix(text+":$"+n.Names[0], ":")
	}
	return cmp.Or(text, "?")
}

// ResultText writes a result.
func (n *Node) ResultText() string { return n.applied(n.label(), (*Node).ResultText) }

func (n *Node) applied(operator string, text func(*Node) string) string {
	if len(n.Children) == 0 {
		return operator
	}
	operands := make([]string, len(n.Children))
	for i, child := range n.Children {
		if operands[i] = text(child); n.Kind == Complex {
			operands[i] = child.label()
		}
	}
	return "(" + operator + " " + strings.Join(operands, ", ") + ")"
}

func (t Tests) text() string {
	var words []string
	if t.Memory != nil {
		memory := *t.Memory
		memory.Bits = 0
		words = patterns.MemoryWords(memory)
	}
	if t.MemoryType.IsValue() {
		words = append(words, t.MemoryType.String()+" in memory")
	}
	for i, holds := range []bool{t.OneUse, t.NoUse, t.Uniform, t.Divergent} {
		if holds {
			words = append(words, [...]string{"one use", "unused", "uniform", "divergent"}[i])
		}
	}
	for _, code := range t.Code {
		words = append(words, code.Names[0])
	}
	if len(words) == 0 {
		return ""
	}
	return "[" + strings.Join(words, ", ") + "]"
}
