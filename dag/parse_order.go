package dag

import (
	"slices"

	"github.com/gcn-isel/gcn-isel/internal/reuse"
)

// sorter puts a block's nodes in order: a depth-first walk, on its own stack, that places each
// node at its turn in the text or just before its first user. A run of glued nodes moves as one,
// and takes its turn where its last member stands. Leaves go just before their first user, and
// those with no user are dropped.
type sorter struct {
	f     *Function
	first NodeID

	// The block as it was, and what is known of each node; all are indexed from the block's start.
	nodes   []Node
	origins []Origin
	states  []sortState
	stack   []NodeID
}

type sortState struct {
	head, next NodeID // of the node's glued run
	placed     NodeID // its new id
	glued      bool   // to an earlier node
	late       bool   // it waits until the others are placed
	open       bool   // for a head: the walk is among its operands
}

// sort reorders the nodes from first on, which must be the last in the graph.
func (s *sorter) sort(f *Function, first, root NodeID) *Error {
	if err := s.begin(f, first); err != nil {
		return err
	}
	s.states[root-first].late = true
	return s.placeAll()
}

// moveTerminatorsLast sorts an ordered block again, so that the nodes which do not depend on its
// branches or its return come before those.
func (s *sorter) moveTerminatorsLast(f *Function, first NodeID) *Error {
	if err := s.begin(f, first); err != nil {
		return err
	}
	isLate := func(v Value) bool { return s.states[v.Node()-first].late }
	for i := range s.nodes {
		s.states[i].late = f.isTerminator(&s.nodes[i]) || slices.ContainsFunc(s.operandsOf(NodeID(i)), isLate)
	}
	return s.placeAll()
}

func (s *sorter) begin(f *Function, first NodeID) *Error {
	s.f, s.first = f, first
	s.nodes = append(s.nodes[:0], f.own.nodes[first:]...)
	s.origins = append(s.origins[:0], f.Origins[first:]...)
	s.states = reuse.Filled(s.states, len(s.nodes), sortState{head: NoNode, next: NoNode, placed: NoNode})
	return s.findRuns()
}

func (s *sorter) placeAll() *Error {
	// Operand lists stay where they are; only their contents change.
	s.f.own.nodes, s.f.Origins = s.f.own.nodes[:s.first], s.f.Origins[:s.first]
	for i := range s.nodes {
		if s.nodes[i].Op == EntryToken && s.nodes[i].numOperands == 0 && !s.states[i].late {
			s.place(NodeID(i))
		}
	}
	for _, late := range [...]bool{false, true} {
		for i := range s.nodes {
			state := &s.states[i]
			if state.late != late || !late && (state.next != NoNode || s.nodes[i].Op.IsLeaf()) {
				continue
			}
			if err := s.visit(state.head); err != nil {
				return err
			}
		}
	}
	return nil
}

func (s *sorter) findRuns() *Error {
	for i := range s.nodes {
		source := s.f.gluedTo(&s.nodes[i])
		if source == NoNode {
			continue
		}
		state := &s.states[source-s.first]
		if state.next != NoNode {
			return s.f.Errorf(s.first+NodeID(i), "the glue of %s is used by both %s and %s", s.f.NodeName(source),
				s.f.NodeName(s.first+state.next), s.f.NodeName(s.first+NodeID(i)))
		}
		state.next, s.states[i].glued = NodeID(i), true
	}
	for i := range s.states {
		for member := NodeID(i); member != NoNode && !s.states[i].glued; member = s.states[member].next {
			s.states[member].head = NodeID(i)
		}
	}
	for i := range s.states {
		if s.states[i].head == NoNode {
			return s.cycle(NodeID(i), s.states[i].next)
		}
	}
	return nil
}

// gluedTo returns the node that must come just before n, or NoNode. The entry token has glue
// only so that it can stand in for a missing operand, and binds nothing.
func (g *Graph) gluedTo(n *Node) NodeID {
	if n.numOperands > 0 {
		if last := g.Operand(n, n.NumOperands()-1); g.Type(last) == Glue && g.Def(last).Op > EntryToken {
			return last.Node()
		}
	}
	return NoNode
}

// visit places a run after everything that it depends on.
func (s *sorter) visit(run NodeID) *Error {
	for s.stack = append(s.stack[:0], run); len(s.stack) > 0; {
		top := len(s.stack) - 1
		head := s.stack[top]
		switch state := &s.states[head]; {
		case state.placed != NoNode:
			s.stack = s.stack[:top]
		case state.open:
			for member := head; member != NoNode; member = s.states[member].next {
				if err := s.placeWithLeaves(member); err != nil {
					return err
				}
			}
		default:
			state.open = true
			if err := s.pushDependencies(head); err != nil {
				return err
			}
		}
	}
	return nil
}

// pushDependencies stacks the unplaced runs that a run uses, the first in the text on top.
func (s *sorter) pushDependencies(head NodeID) *Error {
	bottom := len(s.stack)
	for member := head; member != NoNode; member = s.states[member].next {
		for _, v := range s.operandsOf(member) {
			operand := v.Node() - s.first
			run := s.states[operand].head
			switch {
			case run == head || s.states[operand].placed != NoNode || s.nodes[operand].Op.IsLeaf():
			case s.states[run].open:
				return s.cycle(member, operand)
			default:
				s.stack = append(s.stack, run)
			}
		}
	}
	slices.Sort(s.stack[bottom:])
	slices.Reverse(s.stack[bottom:])
	return nil
}

func (s *sorter) operandsOf(i NodeID) []Value {
	if n := &s.nodes[i]; n.numOperands > 0 {
		return s.f.Operands(n)
	}
	return nil
}

func (s *sorter) placeWithLeaves(i NodeID) *Error {
	operands := s.operandsOf(i)
	for j, v := range operands {
		operand := v.Node() - s.first
		if s.states[operand].placed == NoNode {
			if !s.nodes[operand].Op.IsLeaf() {
				return s.cycle(i, operand)
			}
			s.place(operand)
		}
		operands[j] = s.states[operand].placed.Value(v.Result())
	}
	s.place(i)
	return nil
}

func (s *sorter) place(i NodeID) {
	s.states[i].placed = NodeID(s.f.Len())
	s.f.own.nodes = append(s.f.own.nodes, s.nodes[i])
	s.f.Origins = append(s.f.Origins, s.origins[i])
}

func (s *sorter) cycle(user, operand NodeID) *Error {
	f := s.f
	f.own.nodes = append(f.own.nodes[:s.first], s.nodes...)
	f.Origins = append(f.Origins[:s.first], s.origins...)
	isGlued := func(i NodeID) bool { return s.states[i].glued || s.states[i].next != NoNode }
	hint := ""
	if isGlued(user) || isGlued(operand) {
		hint = " (nodes joined by glue count as one)"
	}
	return f.Errorf(s.first+user, "the graph has a cycle: %s depends on itself through %s%s",
		f.NodeName(s.first+user), f.NodeName(s.first+operand), hint)
}
