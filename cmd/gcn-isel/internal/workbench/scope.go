package workbench

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/gcn-isel/gcn-isel/dag"
	"github.com/gcn-isel/gcn-isel/isel"
)

// Scope narrows a command to part of its input. An empty field stands for all.
type Scope struct {
	Function string // with or without the @
	Block    string // "3", "bb.3" or "%bb.3"
}

// blocks returns the function's blocks that are in scope.
func (s Scope) blocks(f *dag.Function) (blocks []*dag.Block) {
	if s.Function != "" && strings.Trim(strings.TrimPrefix(s.Function, "@"), `"`) != strings.Trim(f.Name, `"`) {
		return nil
	}
	number := strings.TrimPrefix(strings.TrimPrefix(s.Block, "%"), "bb.")
	for i := range f.Blocks {
		if s.Block == "" || number == fmt.Sprint(f.Blocks[i].Number) {
			blocks = append(blocks, &f.Blocks[i])
		}
	}
	return blocks
}

// missing is the error for an input that has nothing in scope. node is empty if none was named.
func (s Scope) missing(node string) error {
	var parts []string
	if node != "" {
		parts = append(parts, "node "+node)
	}
	if s.Block != "" {
		parts = append(parts, "block "+s.Block)
	}
	if s.Function != "" {
		parts = append(parts, "function "+s.Function)
	}
	return fmt.Errorf("the input has no %s", cmp.Or(strings.Join(parts, " in "), "nodes"))
}

// blockTitle names a block, or is empty for the only block of a function with no name.
func blockTitle(f *dag.Function, b *dag.Block) string {
	switch {
	case f.Name != "":
		return fmt.Sprintf("@%s bb.%d", f.Name, b.Number)
	case len(f.Blocks) > 1:
		return fmt.Sprintf("bb.%d", b.Number)
	}
	return ""
}

// instructionsByNode groups the code of a trace by the node that it was emitted for.
func instructionsByNode(trace *isel.Trace) map[dag.NodeID][]isel.Instruction {
	byNode := map[dag.NodeID][]isel.Instruction{}
	for in := range trace.Code.Instructions() {
		if id, ok := in.Node(); ok {
			byNode[id] = append(byNode[id], in)
		}
	}
	return byNode
}

func opcodes(code []isel.Instruction) []string {
	names := make([]string, len(code))
	for i, in := range code {
		names[i] = in.Opcode().Name()
	}
	return names
}

// failureOf returns why a node, or one that was added for it, has no rule.
func failureOf(node *isel.NodeTrace) *isel.Error {
	for _, choice := range node.Choices {
		if choice.Err != nil {
			return choice.Err
		}
	}
	return nil
}

func nodeNames(f *dag.Function, ids []dag.NodeID) string {
	const most = 8
	var names []string
	for _, id := range ids[:min(len(ids), most)] {
		names = append(names, f.NodeName(id))
	}
	if len(ids) > most {
		names = append(names, fmt.Sprint("and ", len(ids)-most, " more"))
	}
	return strings.Join(names, ", ")
}
