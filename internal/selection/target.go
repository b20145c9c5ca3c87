package selection

import (
	"github.com/gcn-isel/gcn-isel/dag"
	"github.com/gcn-isel/gcn-isel/internal/knownbits"
	"github.com/gcn-isel/gcn-isel/internal/machine"
	"github.com/gcn-isel/gcn-isel/internal/table"
	"github.com/gcn-isel/gcn-isel/isel"
)

// Encoding says how an operand can hold a constant.
type Encoding uint8

// The ways to encode a constant.
const (
	InRegister Encoding = iota // it cannot
	Inline                     // at no cost
	Literal                    // in the instruction's one extra word
)

// Target is what the selector needs to know of one processor, beyond the rules.
type Target struct {
	Name       string
	HasFeature func(name string) bool
	Hooks      []isel.Hooks // later ones override earlier ones
	// GuardHooks makes a hook that panics an error of the selection, for rules that a user wrote.
	GuardHooks bool
	// BusLimit is how many scalar registers and literals a vector instruction can read.
	BusLimit int
	// Encode returns a constant as an operand of the given kind writes it.
	Encode    func(kind table.ImmKind, bits int64) (int64, Encoding)
	KnownBits knownbits.Target
	// Processor and Names describe the processor to the code that is selected.
	Processor dag.Target
	Names     machine.Names
	// FrameRegister returns the name of the register that a name stands for in one function, or
	// the name itself if it is no such placeholder.
	FrameRegister func(f *dag.Function, name string) string
	// Argument returns the register in which a value from outside the function arrives. next is
	// the caller's count of the bank's 32-bit registers given out so far.
	Argument func(bank isel.Bank, bits int, next *int) (register machine.Operand, ok bool)
	// OwnClass names the class that holds a physical vector register, if the default one does not.
	OwnClass func(register machine.Operand) string
	// CheckMember says why a node that a rule emits as it is written cannot be that instruction. inputs
	// describes each of its operands but the chain.
	CheckMember func(f *dag.Function, n *dag.Node, inputs []table.Operand) error
	// Unsupported explains why a node that no rule mentions is refused, or returns "".
	Unsupported func(opName string) string
}
