// Package backend turns selected code into final instructions on physical registers. Each pass is a
// package below this one, and this one has only their order.
package backend

import (
	"fmt"

	"github.com/gcn-isel/gcn-isel/target/gcn/internal/backend/unit"
)

// Compiler runs the passes. It keeps their memory between functions, so it serves one goroutine.
// The zero Compiler is ready for use.
type Compiler struct {
	// After, if not nil, sees the function after each pass. An error from it ends the compilation.
	After func(pass string, u *unit.Unit) error
}

type pass struct {
	name string
	run  func(*Compiler, *unit.Unit)
}

var passes = [...]pass{
	{"layout", func(_ *Compiler, u *unit.Unit) { u.AnalyzeFlow() }},
}

// Passes returns the names of the passes, in order.
func Passes() []string {
	names := make([]string, len(passes))
	for i, p := range passes {
		names[i] = p.name
	}
	return names
}

// Compile finishes a function in place, and fills in its Usage and the offsets of its stack objects.
func (c *Compiler) Compile(u *unit.Unit) error {
	for _, p := range passes {
		if p.run(c, u); u.Failed() {
			return u.Err()
		}
		if c.After == nil {
			continue
		}
		if err := c.After(p.name, u); err != nil {
			return fmt.Errorf("after %s: %w", p.name, err)
		}
	}
	return nil
}
