package structure

import (
	"cmp"
	"iter"

	"github.com/gcn-isel/gcn-isel/dag"
	"github.com/gcn-isel/gcn-isel/internal/reuse"
)

// typeOf returns the type of a register. One that no node reads or writes has none of its own.
func (p *Pass) typeOf(reg dag.Reg) dag.Type { return cmp.Or(p.Regs[reg].Type, dag.I32) }

// carrier names a value on its way to a phi, apart from the block of that phi. A lane is bound for only
// one block, so the phis of many can share the same few carriers.
type carrier struct {
	t         dag.Type
	divergent bool
	index     int32 // among the phis of its block that are alike in the rest
}

// carriers yields the index and the carrier of each phi of a block of the source.
func (p *Pass) carriers(phis []dag.Phi) iter.Seq2[int, carrier] {
	return func(yield func(int, carrier) bool) {
		var uniform, divergent [dag.NumTypes]int32
		for i, phi := range phis {
			c, counts := carrier{t: p.typeOf(phi.Result), divergent: p.In.Regs[phi.Result].Divergent}, &uniform
			if c.divergent {
				counts = &divergent
			}
			c.index = counts[c.t]
			if counts[c.t]++; !yield(i, c) {
				return
			}
		}
	}
}

// spreader passes a mark from register to register.
type spreader struct {
	links   reuse.Lists[dag.Reg]
	from    []reuse.List // by register
	pending []dag.Reg
}

func (s *spreader) reset(registers int) {
	s.links.Reset()
	s.from = reuse.Cleared(s.from, registers)
}

func (s *spreader) link(from, to dag.Reg) { s.links.Append(&s.from[from], to) }

// spread marks every register to which links lead from a marked one.
func (s *spreader) spread(isMarked func(dag.Reg) bool, mark func(dag.Reg)) {
	s.pending = s.pending[:0]
	for reg, links := range s.from {
		if links.Len() > 0 && isMarked(dag.Reg(reg)) {
			s.pending = append(s.pending, dag.Reg(reg))
		}
	}
	for next := 0; next < len(s.pending); next++ {
		for _, to := range s.links.Of(s.from[s.pending[next]]) {
			if !isMarked(to) {
				mark(to)
				s.pending = append(s.pending, to)
			}
		}
	}
}
