package isel

import (
	"github.com/gcn-isel/gcn-isel/internal/backstage"
	"github.com/gcn-isel/gcn-isel/internal/machine"
	"github.com/gcn-isel/gcn-isel/internal/table"
)

// Function is a read-only view of selected machine code, in SSA form with virtual registers.
// [Function.Blocks] walks it. The zero Function is ready to be selected into.
type Function struct{ functionDoor }

type functionDoor = backstage.Door[backstage.Code]

func (f *Function) selected() *backstage.Code { return backstage.Behind(&f.functionDoor) }

func (f *Function) code() *machine.Function { return &f.selected().Machine }

// rule identifies the rule that made one of f's instructions.
func (f *Function) rule(ref machine.RuleRef) Rule {
	return Rule(f.code().Set.Table.Identify(table.RuleID(ref - 1)))
}
