// Package kernel builds AMDGPU kernels from typed values and structured control flow.
//
// A [Builder] takes a program one operation at a time, and [Builder.Finish] returns a
// dag.Function for a gcn.Selector. The builder orders memory accesses, carries values between
// blocks, shares equal operations, folds constants, drops what is unused and works out which
// branches diverge. The selector then lays out the kernel's ABI, and expands the operations that
// the processor lacks. docs/go-api.md is the guide.
//
// # Scopes
//
// A value may be used in the function literal that made it, and in those nested in that one. It
// leaves an if or a loop only by being returned from the literal.
//
// # Errors
//
// No method panics or returns an error. The first misuse is kept, later calls do nothing, and
// Finish reports it as an [*Error].
package kernel
