// Package structure turns a flow graph with divergent branches into one that a wave can follow: with
// properly nested regions in which some lanes are off, and loops that lanes leave at one place.
//
// It has four passes, which run in this order. [Pass.Unmask] makes every branch a plain one.
// [Pass.JoinExits] gives the function one exit. [Pass.Reduce] gives each loop one entry. [Pass.Nest]
// makes the regions. None copies a block, and a uniform branch stays a branch.
package structure

import (
	"github.com/gcn-isel/gcn-isel/dag"
	"github.com/gcn-isel/gcn-isel/internal/flow"
	"github.com/gcn-isel/gcn-isel/internal/reuse"
	"github.com/gcn-isel/gcn-isel/target/gcn/internal/rewrite"
)

// Pass runs the passes. It serves one goroutine, and reuses its memory.
type Pass struct {
	rewrite.Rewriter
	masks rewrite.Masks

	graph      flow.Graph[dag.BlockID] // of the function being rewritten
	ends       []ending                // by its blocks
	isAnalyzed bool                    // those two are of the function that the next pass gets
	spreader   spreader
	reducer    reducer
	nester     nester
}

// NewPass returns a Pass for functions that are made with ops.
func NewPass(ops *dag.OpSet, waveSize int) *Pass {
	p := new(Pass)
	p.masks = rewrite.NewMasks(&p.Rewriter, ops, waveSize)
	p.reducer.Pass, p.nester.Pass = p, p
	return p
}

// ending is how a block ends.
type ending struct {
	// edges has count successors. If there are two, the first is the one that the branch names.
	edges     [2]dag.Edge
	count     int
	condition dag.Value
}

func (e *ending) successors() []dag.Edge { return e.edges[:e.count] }

// edgeTo returns the edge to a block, or nil.
func (e *ending) edgeTo(to dag.BlockID) *dag.Edge {
	for i := range e.successors() {
		if e.edges[i].To == to {
			return &e.edges[i]
		}
	}
	return nil
}

// readEndings finds how each block of f ends.
func (p *Pass) readEndings(f *dag.Function) {
	p.ends = reuse.Resized(p.ends, len(f.Blocks))
	for i := range f.Blocks {
		b, end := &f.Blocks[i], &p.ends[i]
		*end = ending{condition: dag.NoValue}
		end.count = copy(end.edges[:], b.Successors)
		if end.count < 2 {
			continue
		}
		branch := f.Node(f.Branch(b))
		end.condition = f.Operand(branch, 1)
		if taken := dag.BlockID(f.Def(f.Operand(branch, 2)).Bits()); end.edges[0].To != taken {
			end.edges[0], end.edges[1] = end.edges[1], end.edges[0]
		}
	}
}

// analyze fills in the graph from the endings.
func (p *Pass) analyze() {
	p.graph.Reset(len(p.ends))
	for i := range p.ends {
		for _, edge := range p.ends[i].successors() {
			p.graph.AddEdge(dag.BlockID(i), edge.To)
		}
	}
	p.graph.Analyze()
	p.isAnalyzed = true
}

func isBranch(n *dag.Node) bool { return n.Op == dag.Br || n.Op == dag.BrCond }

// skip leaves out a node that gives only a chain, or a chain and glue.
func (p *Pass) skip(id dag.NodeID) {
	p.Define(id.Value(0), p.Value(p.In.Operand(p.In.Node(id), 0)))
	p.Define(id.Value(1), p.Entry().Node().Value(1))
}

// jump ends the open block with a jump.
func (p *Pass) jump(to dag.BlockID) {
	p.Effect(dag.Br, dag.NoType, p.Label(to))
	p.SetSuccessors(dag.Edge{To: to, Probability: rewrite.Always})
}

// fork ends the open block, whose conditional branch goes to one of two edges, with a jump to the other.
func (p *Pass) fork(edges [2]dag.Edge, other int) {
	p.Effect(dag.Br, dag.NoType, p.Label(edges[other].To))
	p.SetSuccessors(edges[:]...)
}

// branch ends the open block with a brcond to the first of two edges.
func (p *Pass) branch(condition dag.Value, edges [2]dag.Edge) {
	p.Effect(dag.BrCond, dag.NoType, condition, p.Label(edges[0].To))
	p.fork(edges, 1)
}

func evenEdges(first, second dag.BlockID) [2]dag.Edge {
	return [2]dag.Edge{{To: first, Probability: rewrite.EvenOdds}, {To: second, Probability: rewrite.EvenOdds}}
}

// finish ends a rewrite that has added plain branches or phis, and marks those that diverge.
func (p *Pass) finish() *rewrite.Refusal {
	refusal := p.Done()
	if refusal == nil {
		p.SpreadDivergence()
	}
	return refusal
}
