// Package isel is what a program sees of instruction selection, whatever the target:
//
//   - the machine [Function] that comes out, with its blocks, instructions and operands;
//   - the [Error] at a node that cannot be selected, and the [Trace] that says which rule won where;
//   - the [Hooks] through which added rules call Go code.
//
// The selector itself comes from a target's package.
package isel
