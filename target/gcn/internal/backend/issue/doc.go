// Package issue has the passes that tell RDNA how to issue instructions: [Pairs] makes two vector
// instructions one, [Clauses] keeps runs of memory accesses together, and [Delays] lets other waves
// run while a result is on its way. None changes what the code computes.
package issue
