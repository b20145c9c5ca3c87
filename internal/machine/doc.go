// Package machine holds machine code: what the selector writes, what the MIR reader reads, what the
// evaluator runs, and what every pass of a back end edits. It knows no target.
//
// A [Function] is flat slices that refer to each other by 32-bit index. An instruction stores only
// what varies between instructions of its opcode: its registers and larger immediates as
// [Operand]s, and its small fields together in one [Modifiers] word. The registers that an opcode
// always reads and writes are in the opcode's description.
//
// A pass edits a block by writing it anew at the end of the slices; see [Function.Rewrite].
package machine
