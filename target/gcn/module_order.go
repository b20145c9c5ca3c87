package gcn

import "slices"

// definitionOrder returns the order in which a module must define its functions, given the callees of each.
//
// llc finishes the functions of a MIR file in the module's order. When it closes a cycle of calls, it
// counts only the registers and the stack of those that it has finished. So if there is a cycle, all
// that its members call must come before them. If there is none, the order stays.
func definitionOrder(callees [][]int) []int {
	s := componentSearch{callees: callees, reach: make([]int, len(callees))}
	for function := range callees {
		if s.reach[function] == unvisited {
			s.visit(function)
		}
	}
	if !s.hasCycle {
		slices.Sort(s.order)
	}
	return s.order
}

// componentSearch is Tarjan's search for strongly connected components, which finds callees' first.
type componentSearch struct {
	callees  [][]int
	open     []int // the visited functions whose component is not complete
	reach    []int // by function: the least depth in open that it leads to
	order    []int
	hasCycle bool
}

const unvisited = 0

func (s *componentSearch) visit(function int) {
	s.open = append(s.open, function)
	depth := len(s.open)
	s.reach[function] = depth
	for _, callee := range s.callees[function] {
		if s.reach[callee] == unvisited {
			s.visit(callee)
		}
		s.reach[function] = min(s.reach[function], s.reach[callee])
	}
	if s.reach[function] < depth {
		s.hasCycle = true
		return
	}
	for _, member := range s.open[depth-1:] {
		s.order, s.reach[member] = append(s.order, member), len(s.callees)+1
	}
	s.open = s.open[:depth-1]
}
