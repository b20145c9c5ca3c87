package timing

import (
	"github.com/gcn-isel/gcn-isel/internal/flow"
	"github.com/gcn-isel/gcn-isel/internal/machine"
	"github.com/gcn-isel/gcn-isel/internal/reuse"
)

// Sweep visits every block once, predecessors first, and then again those whose state on entry has
// grown. It ends if a state can grow only so often.
type Sweep struct {
	order   []machine.BlockID
	isDue   []bool
	due, at int
}

// Start makes every block of a graph due.
func (s *Sweep) Start(g *flow.Graph[machine.BlockID]) {
	s.order = append(s.order[:0], g.Order()...)
	s.isDue = reuse.Resized(s.isDue, g.Len())
	for b := range machine.BlockID(g.Len()) {
		s.isDue[b] = true
		if !g.Reachable(b) {
			s.order = append(s.order, b)
		}
	}
	s.due, s.at = g.Len(), 0
}

// Next returns the next block that is due.
func (s *Sweep) Next() (b machine.BlockID, ok bool) {
	for s.due > 0 {
		if s.at == len(s.order) {
			s.at = 0
		}
		b = s.order[s.at]
		s.at++
		if s.isDue[b] {
			s.isDue[b] = false
			s.due--
			return b, true
		}
	}
	return 0, false
}

// Revisit makes a block due.
func (s *Sweep) Revisit(b machine.BlockID) {
	if !s.isDue[b] {
		s.isDue[b] = true
		s.due++
	}
}
