// Package op names the built-in instructions, under LLVM's names. A user's rules add opcodes after
// these, and never change their numbers.
//
// The other files are written by go generate ./target/gcn/rules.
package op

import "github.com/gcn-isel/gcn-isel/internal/machine"

// Relatives are the other forms of an instruction, on any processor, or 0. The fields are those of isa.Info.
type Relatives struct {
	Short, Commuted, TwoAddress, ThreeAddress, CompareX machine.Opcode
	HighHalf, WithOffset, WithoutVAddr, WithoutSAddr    machine.Opcode
}
