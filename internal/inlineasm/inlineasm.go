// Package inlineasm reads LLVM's description of the operands of inline assembly, which a DAG's node
// and a machine instruction share.
//
// A node has these operands after its chain: the text as a TargetExternalSymbol, a Metadata leaf, a
// constant with flags for the whole statement, and then its groups. A group is one operand of the
// statement: a constant that describes it, and the registers or values of it.
package inlineasm

import "iter"

const (
	// FirstGroup is the index of a node's first operand that belongs to a group.
	FirstGroup = 4
	// AllStatementFlags has every flag that a whole statement can have.
	AllStatementFlags = 1<<6 - 1
)

// Kind says what a group is. The numbers are LLVM's.
type Kind uint8

// The kinds of group.
const (
	Input Kind = iota + 1
	Output
	EarlyOutput // it is written before the inputs have been read
	Clobber
	Immediate
	Memory
	Function
)

// Group is the constant that describes a group.
type Group uint32

// Kind returns what the group is. Up to Clobber, its operands are registers.
func (g Group) Kind() Kind { return Kind(g & 7) }

// IsOutput reports whether the statement gives values in the group's registers.
func (g Group) IsOutput() bool { return g.Kind() == Output || g.Kind() == EarlyOutput }

// TiedTo returns the index of the output group whose registers an input must share, if there is one.
func (g Group) TiedTo() (group int, ok bool) { return int(g >> 16 & 0x7fff), g>>31 != 0 }

// Size returns the number of the group's operands.
func (g Group) Size() int { return int(g & 0xffff >> 3) }

// Groups yields each group of a checked node, and its operands. It takes all the node's operands, and
// a function that gives the value of one that is a constant.
func Groups[V any](operands []V, constant func(V) (int64, bool)) iter.Seq2[Group, []V] {
	return func(yield func(Group, []V) bool) {
		for rest := operands[FirstGroup:]; len(rest) > 0; {
			description, ok := constant(rest[0]) // not so for the glue at the end
			end := 1 + Group(description).Size()
			if !ok || !yield(Group(description), rest[1:end]) {
				return
			}
			rest = rest[end:]
		}
	}
}
