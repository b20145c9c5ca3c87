package dagrun

import (
	"slices"

	"github.com/gcn-isel/gcn-isel/dag"
	"github.com/gcn-isel/gcn-isel/target/gcn/internal/eval/wave"
)

// access is one lane's use of memory.
type access struct {
	node          dag.NodeID
	at            wave.Location
	size          int
	reads, writes bool
	lane          int
	together      wave.Mask // the lanes that made it
}

// visit is one execution of a block.
type visit struct {
	accesses []access
	events   []dag.NodeID
}

// accessLog holds what each visit did. A nil log records nothing.
type accessLog struct{ visits []visit }

func (l *accessLog) enterBlock() {
	if l != nil {
		l.visits = append(l.visits, visit{})
	}
}

func (l *accessLog) current() *visit { return &l.visits[len(l.visits)-1] }

func (n *node) logAccess(a access) {
	if n.log != nil {
		a.node, a.together = n.id, n.Exec
		n.log.current().accesses = append(n.log.current().accesses, a)
	}
}

func (n *node) record(kind string) { n.recordFor(n.Exec, kind) }

func (n *node) recordFor(lanes wave.Mask, kind string) {
	if n.log != nil {
		n.log.current().events = append(n.log.current().events, n.id)
	}
	n.RecordFor(lanes, kind)
}

// Races runs the function, and reports whether its outcome rests on an order that the graph does not fix.
// Seeded pointers can overlap where the program promised that they would not, and lanes that have
// parted take their turns in any order.
func (p *Program) Races(start wave.Start) bool {
	p.log = new(accessLog)
	defer func() { p.log = nil }()
	if p.Run(start) != nil {
		return false
	}
	return slices.ContainsFunc(p.log.visits, p.racesWithin) || p.Parted && p.log.racesBetweenLanes()
}

// byByte holds what has touched each byte, with no entry twice.
type byByte[T comparable] map[wave.Location][]T

// add notes an access, and reports whether an earlier one of the same byte conflicts with it.
func (seen byByte[T]) add(a access, entry T, conflicts func(earlier T) bool) bool {
	for i := 0; i < a.size && a.at.Space != wave.Nowhere; i++ {
		at := a.at.Plus(i)
		if slices.Contains(seen[at], entry) {
			continue
		}
		if slices.ContainsFunc(seen[at], conflicts) {
			return true
		}
		seen[at] = append(seen[at], entry)
	}
	return false
}

// racesWithin looks for two nodes that no chain orders. Both sides take one node's lanes in order.
func (p *Program) racesWithin(v visit) bool {
	type use struct {
		node   dag.NodeID
		writes bool
	}
	seen, order, writers := byByte[use]{}, nodeOrder{f: p.f}, []dag.NodeID(nil)
	for _, a := range v.accesses {
		conflicts := func(earlier use) bool {
			return (earlier.writes || a.writes) && !order.isFixed(earlier.node, a.node)
		}
		if seen.add(a, use{a.node, a.writes}, conflicts) {
			return true
		}
		if a.writes && (len(writers) == 0 || writers[len(writers)-1] != a.node) {
			writers = append(writers, a.node)
		}
	}
	for _, event := range v.events {
		isOpen := func(other dag.NodeID) bool { return !order.isFixed(min(event, other), max(event, other)) }
		if slices.ContainsFunc(v.events, isOpen) || slices.ContainsFunc(writers, isOpen) {
			return true
		}
	}
	return false
}

// racesBetweenLanes looks for a lane that reads what another writes while the two are apart.
func (l *accessLog) racesBetweenLanes() bool {
	type use struct {
		lane          int
		together      wave.Mask
		reads, writes bool
	}
	seen := byByte[use]{}
	for _, v := range l.visits {
		for _, a := range v.accesses {
			conflicts := func(b use) bool {
				areApart := !a.together.Has(b.lane) && !b.together.Has(a.lane)
				return areApart && (a.reads && b.writes || a.writes && b.reads)
			}
			if seen.add(a, use{a.lane, a.together, a.reads, a.writes}, conflicts) {
				return true
			}
		}
	}
	return false
}

// nodeOrder knows the nodes that one node depends on.
type nodeOrder struct {
	f         *dag.Function
	of        dag.NodeID
	ancestors map[dag.NodeID]bool
}

// isFixed reports whether the later of two nodes is the earlier, or depends on it.
func (o *nodeOrder) isFixed(earlier, later dag.NodeID) bool {
	if o.ancestors == nil || o.of != later {
		o.of, o.ancestors = later, map[dag.NodeID]bool{later: true}
		for stack := []dag.NodeID{later}; len(stack) > 0; {
			n := o.f.Node(stack[len(stack)-1])
			stack = stack[:len(stack)-1]
			for _, v := range o.f.Operands(n) {
				if !o.ancestors[v.Node()] && !o.f.Def(v).Op.IsLeaf() {
					o.ancestors[v.Node()], stack = true, append(stack, v.Node())
				}
			}
		}
	}
	return o.ancestors[earlier]
}
