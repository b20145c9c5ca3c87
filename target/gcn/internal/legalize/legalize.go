// Package legalize rewrites a function that the rules cannot select into one that they can.
//
// It has two passes. The first puts in loops the nodes that need one: a call or a buffer access
// with a divergent operand that must be scalar, and an atomic that the chip lacks. The second
// splits vectors and memory accesses, and widens narrow values. Neither keeps a list of what is
// legal: they ask the selector, so they follow the processor and any added rules.
package legalize

import (
	"errors"
	"fmt"
	"strings"
	"sync"

	"github.com/gcn-isel/gcn-isel/dag"
	"github.com/gcn-isel/gcn-isel/isel"
	"github.com/gcn-isel/gcn-isel/target/gcn/internal/chip"
)

// Legalizer serves one selector. It is safe for concurrent use.
type Legalizer struct {
	chip   *chip.Chip
	engine *isel.Selector
	ops    *dag.OpSet

	mutex   sync.RWMutex
	answers map[shape]bool
}

// New returns the legalizer for an engine that selects for c.
func New(c *chip.Chip, engine *isel.Selector, ops *dag.OpSet) *Legalizer {
	return &Legalizer{chip: c, engine: engine, ops: ops, answers: map[shape]bool{}}
}

// Select selects f, and legalizes a copy first if the rules refuse it. The copies are the stages
// of code from firstStage on. An error's Node is a node of f.
func (l *Legalizer) Select(f *dag.Function, code *isel.Function, firstStage int) error {
	err := l.engine.Select(f, code)
	if err == nil {
		return nil
	}
	var first *isel.Error
	if !errors.As(err, &first) {
		return err
	}
	current, latest, sources := f, first, []dag.NodeID(nil)
	for i, pass := range []func(*rewriter) bool{addLoops, legalizeTypes} {
		r := &rewriter{Legalizer: l, in: current, out: code.Rewritten(firstStage + i), earlier: sources}
		if !pass(r) {
			continue
		}
		if r.refusal != "" {
			text := strings.TrimSpace(f.NodeString(r.refused))
			return &isel.Error{Place: f.Errorf(r.refused, "cannot select %s: %s", text, r.refusal), Node: r.refused, Cause: r.refusal}
		}
		current, sources = r.out, r.sources
		if err = l.engine.Select(current, code); !errors.As(err, &latest) {
			return err
		}
		if latest.Node >= 0 {
			latest.Node = sources[latest.Node]
		}
	}
	if latest.Node == first.Node {
		return first // it speaks of the node as the user wrote it
	}
	if latest.Node >= 0 {
		latest.Place = f.Errorf(latest.Node, "cannot select %s: %s", strings.TrimSpace(f.NodeString(latest.Node)), latest.Cause)
	}
	return latest
}

// refuse notes the first node that cannot be legalized. The pass goes on, and its result is dropped.
func (r *rewriter) refuse(format string, args ...any) {
	if r.refusal == "" {
		r.refused, r.refusal = r.source(), fmt.Sprintf(format, args...)
	}
}
