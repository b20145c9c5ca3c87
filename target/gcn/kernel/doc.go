// Package kernel builds AMDGPU kernels and device functions from typed values and any flow graph.
//
// A [Builder] takes a program one operation at a time, and [Builder.Finish] returns a dag.Function for
// a gcn.Selector. The builder turns variables into SSA form, orders memory accesses, shares equal
// operations, folds constants, moves code out of loops and drops what is unused. The selector then
// handles the branches that diverge, lays out the kernel's ABI, and expands the operations that the
// processor lacks. docs/go-api.md is the guide.
//
// # Where a value may be used
//
// A value may be used wherever every path has passed the operation that made it. One that is made in
// the function literal of an if or a loop leaves it only by being returned, or through a [Variable].
//
// # Errors
//
// No method panics or returns an error. The first misuse is kept, later calls do nothing, and
// Finish reports it as an [*Error].
package kernel
