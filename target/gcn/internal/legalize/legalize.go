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
	if err := l.engine.Try(f, code); !isRefusal(err) {
		return err
	}
	current, sources := f, []dag.NodeID(nil)
	for i, pass := range []func(*rewriter) bool{addLoops, legalizeTypes} {
		r := &rewriter{Legalizer: l, in: current, out: code.Rewritten(firstStage + i), earlier: sources}
		if !pass(r) {
			continue
		}
		if r.refusal != "" {
			return placed(f, &isel.Error{Node: r.refused, Cause: r.refusal})
		}
		current, sources = r.out, r.sources
		if err := l.engine.Try(current, code); !isRefusal(err) {
			return err
		}
	}
	var first, last *isel.Error
	if err := l.engine.Select(current, code); !errors.As(err, &last) || last.Node < 0 {
		return err
	}
	last.Node = sources[last.Node]
	if errors.As(l.engine.Select(f, code), &first) && first.Node == last.Node {
		return first // it speaks of the node as the user wrote it
	}
	return placed(f, last)
}

func isRefusal(err error) bool {
	return err != nil && (errors.Is(err, isel.ErrNoRule) || errors.As(err, new(*isel.Error)))
}

// placed gives an error the place and the text of its node in f.
func placed(f *dag.Function, err *isel.Error) *isel.Error {
	err.Place = f.Errorf(err.Node, "cannot select %s: %s", strings.TrimSpace(f.NodeString(err.Node)), err.Cause)
	return err
}

// refuse notes the first node that cannot be legalized. The pass goes on, and its result is dropped.
func (r *rewriter) refuse(format string, args ...any) {
	if r.refusal == "" {
		r.refused, r.refusal = r.source(), fmt.Sprintf(format, args...)
	}
}
