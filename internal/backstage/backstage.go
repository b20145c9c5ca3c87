// Package backstage holds what lies behind the types of package isel. Users see only their methods;
// the selector and the targets, which fill them in, reach the rest through this package.
package backstage

import (
	"github.com/gcn-isel/gcn-isel/dag"
	"github.com/gcn-isel/gcn-isel/internal/knownbits"
	"github.com/gcn-isel/gcn-isel/internal/machine"
	"github.com/gcn-isel/gcn-isel/internal/table"
)

// Door holds a T. A public type that embeds one, under an unexported name, gains nothing that its
// users can name.
type Door[T any] struct{ behind T }

func (d *Door[T]) open() *T { return &d.behind }

// Behind returns what a door holds.
func Behind[T any](d *Door[T]) *T { return &d.behind }

// Open is [Behind] for a pointer to a type that embeds a door.
func Open[T any](public interface{ open() *T }) *T { return public.open() }

// MachineOf returns the code that an isel.Function is a view of. A pass that edits it must work on a
// copy, unless nothing reads the view again.
func MachineOf(view interface{ open() *Code }) *machine.Function { return &view.open().Machine }

// Code is behind an isel.Function.
type Code struct {
	// Machine has the source's blocks. After the unused first, its registers start with the source's, in order.
	Machine machine.Function
	Source  *dag.Function
	Loose   []LooseResult
	// Lowered is the last copy that lowering made for this code, which lives as long as it does.
	Lowered *dag.Function
}

// LooseResult is a value that leaves the graph with no node to take it, and its register.
type LooseResult struct {
	Value dag.Value
	Reg   machine.Reg
}

// Opcode is behind an isel.Opcode.
type Opcode struct {
	Set     *machine.Set
	ID      table.InstructionID
	Foreign string // the name, if the rules do not define it; ID is then unused
}

// Match is behind an isel.Match.
type Match struct {
	Func       *dag.Function
	Matcher    Matcher
	KnownBits  knownbits.Target
	Registers  []table.Register
	Explaining bool        // someone asks for the hooks' reasons
	Operands   []dag.Value // of the node being made
}

// Matcher is what a hook can ask of the match in progress.
type Matcher interface {
	Root() dag.NodeID
	// Access returns the memory access that the rule covers, or else the root.
	Access() dag.NodeID
	BankOf(v dag.Value) table.Bank
	NewLeaf(op dag.Op, t dag.Type, bits int64) dag.Value
	NewNode(op dag.Op, t dag.Type, operands []dag.Value) dag.Value
	// Note records why a hook refused a value, or folded less of it than it might have.
	Note(reason string, numbers []int64)
	// Fail ends the selection with an error at the root.
	Fail(cause string)
}
