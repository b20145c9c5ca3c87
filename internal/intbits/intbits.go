// Package intbits works on integers of any width up to 64 bits that are held in a word, and hashes them.
package intbits

// Low returns a mask of n ones, or of 64 if n is more.
func Low(n int) uint64 { return 1<<uint(n) - 1 }

// SignExtend returns the signed number that the low bits of a word spell.
func SignExtend(bits uint64, width int) int64 { return int64(bits<<uint(64-width)) >> uint(64-width) }

// Golden is 2^64 over the golden ratio. A product with it has every bit of the other factor mixed into its
// top ones, which is all the hash that a table needs.
const Golden = 0x9e3779b97f4a7c15
