package machine

import (
	"fmt"
	"math"
	"slices"

	"github.com/gcn-isel/gcn-isel/internal/table"
)

// checkSSA checks that each virtual register is written once, before every read on every path.
func (c *checker) checkSSA() error {
	definitions := make([]*position, len(c.Regs))
	err := c.forEach(func(at position, in *Instr) error {
		for _, o := range c.OperandsOf(in) {
			if o.Kind != Virtual || !o.IsResult() {
				continue
			}
			if definitions[o.Value] != nil || o.Size != 0 {
				return fmt.Errorf("%%%d is written twice, or in part", c.Number(o.Reg()))
			}
			definitions[o.Value] = &at
		}
		return nil
	})
	if err != nil {
		return err
	}
	tree := c.dominators()
	return c.forEach(func(at position, in *Instr) error {
		operands := c.OperandsOf(in)
		for i, o := range operands {
			if o.Kind != Virtual || o.Role&(Result|Undefined) != 0 {
				continue
			}
			read := at
			if in.Op == table.Phi {
				read = position{block: operands[i+1].Block(), index: math.MaxInt}
			}
			if written := definitions[o.Value]; written == nil || !tree.precedes(*written, read) {
				return fmt.Errorf("%%%d is not written on every path to here", c.Number(o.Reg()))
			}
		}
		return nil
	})
}

// dominatorTree holds each reachable block's immediate dominator.
type dominatorTree struct {
	parent []BlockID
	rank   []int // one more than the place in post-order; 0 for a block that is never reached
}

func (c *checker) dominators() dominatorTree {
	t := dominatorTree{make([]BlockID, len(c.Blocks)), make([]int, len(c.Blocks))}
	order := c.postOrder()
	for i, b := range order {
		t.rank[b], t.parent[b] = i+1, -1
	}
	for changed := true; changed; {
		changed = false
		for _, b := range slices.Backward(order) {
			parent := t.commonDominator(b, c.predecessors[b])
			changed = changed || parent != t.parent[b]
			t.parent[b] = parent
		}
	}
	return t
}

func (f *Function) postOrder() (order []BlockID) {
	visited := make([]bool, len(f.Blocks))
	var visit func(b BlockID)
	visit = func(b BlockID) {
		visited[b] = true
		for _, edge := range f.Successors(b) {
			if !visited[edge.To] {
				visit(edge.To)
			}
		}
		order = append(order, b)
	}
	if len(f.Blocks) > 0 {
		visit(0)
	}
	return order
}

// commonDominator returns the nearest block that dominates those of b's predecessors that have a
// parent so far. The entry block is its own.
func (t dominatorTree) commonDominator(b BlockID, predecessors []BlockID) BlockID {
	if b == 0 {
		return 0
	}
	common := BlockID(-1)
	for _, other := range predecessors {
		if t.rank[other] == 0 || t.parent[other] < 0 {
			continue
		}
		if common < 0 {
			common = other
		}
		for common != other {
			if t.rank[common] < t.rank[other] {
				common = t.parent[common]
			} else {
				other = t.parent[other]
			}
		}
	}
	return common
}

// precedes reports whether every path to the later position passes the earlier one.
func (t dominatorTree) precedes(earlier, later position) bool {
	if earlier.block == later.block {
		return earlier.index < later.index
	}
	b := later.block
	if t.rank[b] == 0 {
		return true // there is no such path
	}
	for t.rank[b] < t.rank[earlier.block] {
		b = t.parent[b]
	}
	return b == earlier.block
}
