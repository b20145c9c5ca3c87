package dagrun

import (
	"github.com/gcn-isel/gcn-isel/dag"
	"github.com/gcn-isel/gcn-isel/target/gcn/internal/eval/wave"
)

// access is one lane's use of memory, or an event.
type access struct {
	node         dag.NodeID
	at           wave.Location
	size         int
	write, event bool
}

// accessLog holds the accesses of each execution of a block. A nil log records nothing.
type accessLog struct{ blocks [][]access }

func (l *accessLog) enterBlock() {
	if l != nil {
		l.blocks = append(l.blocks, nil)
	}
}

func (l *accessLog) add(a access) {
	if l != nil {
		l.blocks[len(l.blocks)-1] = append(l.blocks[len(l.blocks)-1], a)
	}
}

func (a access) conflicts(b access) bool {
	if a.event || b.event {
		return (a.event || a.write) && (b.event || b.write)
	}
	overlap := a.at.Address-b.at.Address < uint64(b.size) || b.at.Address-a.at.Address < uint64(a.size)
	return (a.write || b.write) && a.at.Space == b.at.Space && a.at.Space != wave.Nowhere && overlap
}

// Races runs the function, and reports whether its outcome rests on an order that the graph does
// not fix: seeded pointers can overlap where the program promised that they would not.
func (p *Program) Races(start Start) bool {
	p.log = new(accessLog)
	defer func() { p.log = nil }()
	if p.Run(start) != nil {
		return false
	}
	for _, accesses := range p.log.blocks {
		var ancestors map[dag.NodeID]bool
		for i, later := range accesses {
			if i == 0 || accesses[i-1].node != later.node {
				ancestors = p.ancestors(later.node)
			}
			for _, earlier := range accesses[:i] {
				// Both sides take one node's lanes in order, and compare each lane's writes apart.
				if earlier.node != later.node && earlier.conflicts(later) && !ancestors[earlier.node] {
					return true
				}
			}
		}
	}
	return false
}

func (p *Program) ancestors(id dag.NodeID) map[dag.NodeID]bool {
	seen := map[dag.NodeID]bool{}
	for stack := []dag.NodeID{id}; len(stack) > 0; {
		n := p.f.Node(stack[len(stack)-1])
		if stack = stack[:len(stack)-1]; n.Op.IsLeaf() {
			continue
		}
		for _, v := range p.f.Operands(n) {
			if !seen[v.Node()] {
				seen[v.Node()] = true
				stack = append(stack, v.Node())
			}
		}
	}
	return seen
}
