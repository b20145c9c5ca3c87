// Package active says which mutation of the hooks is on. The mutate command compiles all of them
// in at once, each behind a call of this package, so that trying one needs no build.
package active

// None is the Mutation that leaves the hooks as they are.
const None = -1

var (
	// Mutation is the number of the mutation that is on.
	Mutation = None
	// Reached, if it is not nil, collects the mutations whose code ran.
	Reached map[int]bool
)

// Is reports whether a mutation is on.
func Is(mutation int) bool {
	if Reached != nil {
		Reached[mutation] = true
	}
	return mutation == Mutation
}

// One returns 1 if a mutation is on, and otherwise 0.
func One(mutation int) int64 {
	if Is(mutation) {
		return 1
	}
	return 0
}
