// Package callgraph orders functions by who calls whom.
package callgraph

import "slices"

// Graph has the callees of each function.
type Graph [][]int

// Order returns the order in which a module defines its functions, and an object holds their code.
//
// llc finishes the functions of a MIR file in the module's order. When it closes a cycle of calls, it
// counts only the registers and the stack of those that it has finished. So if there is a cycle, all
// that its members call must come before them. If there is none, the order stays.
func (g Graph) Order() []int {
	order, hasCycle := make([]int, 0, len(g)), false
	g.EachGroup(func(group []int) { order, hasCycle = append(order, group...), hasCycle || len(group) > 1 })
	if !hasCycle {
		slices.Sort(order)
	}
	return order
}

// EachGroup visits each set of functions that can all reach each other, after all else that they call.
// A function that is in no cycle is a group of its own. The visitor may reorder a group.
func (g Graph) EachGroup(visit func(group []int)) {
	s := search{Graph: g, reach: make([]int, len(g)), found: visit}
	for function := range g {
		if s.reach[function] == unvisited {
			s.visit(function)
		}
	}
}

// IsCycle reports whether the functions of a group can recur.
func (g Graph) IsCycle(group []int) bool {
	return len(group) > 1 || slices.Contains(g[group[0]], group[0])
}

// search is Tarjan's search for strongly connected components.
type search struct {
	Graph
	open  []int // the visited functions whose group is not complete
	reach []int // by function: the least depth in open that it leads to
	found func(group []int)
}

const unvisited = 0

func (s *search) visit(function int) {
	s.open = append(s.open, function)
	depth := len(s.open)
	s.reach[function] = depth
	for _, callee := range s.Graph[function] {
		if s.reach[callee] == unvisited {
			s.visit(callee)
		}
		s.reach[function] = min(s.reach[function], s.reach[callee])
	}
	if s.reach[function] < depth {
		return
	}
	group := s.open[depth-1:]
	for _, member := range group {
		s.reach[member] = len(s.Graph) + 1
	}
	s.found(group)
	s.open = s.open[:depth-1]
}
