// Package backend turns selected code into final instructions on physical registers. Each pass is a
// package below this one, and this one has only their order.
package backend

import (
	"fmt"

	"github.com/gcn-isel/gcn-isel/target/gcn/internal/backend/accumulators"
	"github.com/gcn-isel/gcn-isel/target/gcn/internal/backend/allocate"
	"github.com/gcn-isel/gcn-isel/target/gcn/internal/backend/branches"
	"github.com/gcn-isel/gcn-isel/target/gcn/internal/backend/expand"
	"github.com/gcn-isel/gcn-isel/target/gcn/internal/backend/frame"
	"github.com/gcn-isel/gcn-isel/target/gcn/internal/backend/hazards"
	"github.com/gcn-isel/gcn-isel/target/gcn/internal/backend/issue"
	"github.com/gcn-isel/gcn-isel/target/gcn/internal/backend/layout"
	"github.com/gcn-isel/gcn-isel/target/gcn/internal/backend/masks"
	"github.com/gcn-isel/gcn-isel/target/gcn/internal/backend/memorymodel"
	"github.com/gcn-isel/gcn-isel/target/gcn/internal/backend/merge"
	"github.com/gcn-isel/gcn-isel/target/gcn/internal/backend/moves"
	"github.com/gcn-isel/gcn-isel/target/gcn/internal/backend/schedule"
	"github.com/gcn-isel/gcn-isel/target/gcn/internal/backend/shrink"
	"github.com/gcn-isel/gcn-isel/target/gcn/internal/backend/tidy"
	"github.com/gcn-isel/gcn-isel/target/gcn/internal/backend/unit"
	"github.com/gcn-isel/gcn-isel/target/gcn/internal/backend/waits"
	"github.com/gcn-isel/gcn-isel/target/gcn/internal/backend/wholewave"
)

// Compiler runs the passes. It keeps their memory between functions, so it serves one goroutine.
// The zero Compiler is ready for use.
type Compiler struct {
	// After, if not nil, sees the function after each pass. An error from it ends the compilation.
	After func(pass string, u *unit.Unit) error

	masks    masks.Pass
	expand   expand.Pass
	tidy     tidy.Pass
	merge    merge.Pass
	schedule schedule.Pass
	allocate allocate.Pass
	branches branches.Pass
	memory   memorymodel.Pass
	errata   hazards.Errata
	pairs    issue.Pairs
	waits    waits.Pass
	hazards  hazards.Pass
	delays   issue.Delays
}

type pass struct {
	name string
	run  func(*Compiler, *unit.Unit)
}

var passes = [...]pass{
	{"layout", stateless(layout.Run)},
	{"masks", func(c *Compiler, u *unit.Unit) { c.masks.Run(u) }},
	{"whole-wave", stateless(wholewave.Run)},
	{"expand", func(c *Compiler, u *unit.Unit) { c.expand.Run(u) }},
	{"accumulators", stateless(accumulators.Run)},
	{"tidy", func(c *Compiler, u *unit.Unit) { c.tidy.Run(u) }},
	{"merge", func(c *Compiler, u *unit.Unit) { c.merge.Run(u) }},
	{"schedule", func(c *Compiler, u *unit.Unit) { c.schedule.Run(u) }},
	{"allocate", func(c *Compiler, u *unit.Unit) { c.allocate.Run(u) }},
	{"frame", stateless(frame.Run)},
	{"moves", stateless(moves.Run)},
	{"branches", func(c *Compiler, u *unit.Unit) { c.branches.Run(u) }},
	{"shrink", stateless(shrink.Run)},
	{"count", stateless(countRegisters)},
	{"memory-model", func(c *Compiler, u *unit.Unit) { c.memory.Run(u) }},
	{"errata", func(c *Compiler, u *unit.Unit) { c.errata.Run(u) }},
	{"dual-issue", func(c *Compiler, u *unit.Unit) { c.pairs.Run(u) }},
	{"waits", func(c *Compiler, u *unit.Unit) { c.waits.Run(u) }},
	{"hazards", func(c *Compiler, u *unit.Unit) { c.hazards.Run(u) }},
	{"clauses", stateless(issue.Clauses)},
	{"delays", func(c *Compiler, u *unit.Unit) { c.delays.Run(u) }},
}

func stateless(run func(*unit.Unit)) func(*Compiler, *unit.Unit) {
	return func(_ *Compiler, u *unit.Unit) { run(u) }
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
