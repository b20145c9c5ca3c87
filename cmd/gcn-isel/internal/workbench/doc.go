// Package workbench implements the commands for rule authors: explain, graph, and rules list,
// check, diff and dump.
//
// explain and graph present an [isel.Trace]. check and diff compare rules by their meaning
// (meaning.go), which is read from the compiled table: what they judge is what the matcher runs,
// however it was spelled in TableGen. For LLVM's own tree it is read from what LLVM's matcher would run
// (llvm.go).
package workbench
