package flow

import "github.com/gcn-isel/gcn-isel/internal/reuse"

// Ancestry climbs a forest in logarithmic time. Beside its parent, each vertex knows one far ancestor,
// at distances that follow the skew binary numbers. The zero Ancestry is ready for Reset.
type Ancestry[V ~int32] struct{ vertices []ancestors[V] }

type ancestors[V ~int32] struct {
	parent, far V
	depth       int32
}

// Reset makes room for a number of vertices, none of which has been added.
func (a *Ancestry[V]) Reset(vertices int) { a.vertices = reuse.Resized(a.vertices, vertices) }

// Add adds a vertex after its parent, which is None for a root.
func (a *Ancestry[V]) Add(v, parent V) {
	if parent == None {
		a.vertices[v] = ancestors[V]{None, v, 0}
		return
	}
	above, far := a.vertices[parent], parent
	if next := a.vertices[above.far]; above.depth-next.depth == next.depth-a.vertices[next.far].depth {
		far = next.far
	}
	a.vertices[v] = ancestors[V]{parent, far, above.depth + 1}
}

// Highest returns the last of the ancestors for which a condition holds, or v if there is none. Once the
// condition fails on the way up, it must fail for the rest of the way.
func (a *Ancestry[V]) Highest(v V, holds func(V) bool) V {
	for {
		switch at := a.vertices[v]; {
		case at.parent == None || !holds(at.parent):
			return v
		case holds(at.far):
			v = at.far
		default:
			v = at.parent
		}
	}
}

// climb is [Ancestry.Highest] in one of the graph's trees. Few functions need to climb more than one
// step, so the tree's Ancestry is made only then.
func (g *Graph[B]) climb(tree *Ancestry[B], parent func(B) B, b B, holds func(B) bool) B {
	if parent(b) == None || !holds(parent(b)) {
		return b
	}
	if len(tree.vertices) == 0 {
		tree.Reset(len(g.blocks))
		for _, v := range g.preorder {
			tree.Add(v, parent(v))
		}
	}
	return tree.Highest(b, holds)
}
