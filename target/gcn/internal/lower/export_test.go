package lower

import (
	"testing"

	"github.com/gcn-isel/gcn-isel/dag"
)

// Observe gives a function the result of each pass that runs, until the test ends.
func Observe(t *testing.T, visit func(pass string, result *dag.Function)) {
	observe = visit
	t.Cleanup(func() { observe = nil })
}
