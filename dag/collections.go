package dag

import (
	"iter"

	"golang.org/x/exp/constraints"

	"github.com/gcn-isel/gcn-isel/internal/reuse"
)

// extend lengthens s by one element, which keeps what an earlier use of the memory left in it.
func extend[T any](s *[]T) *T {
	*s = reuse.WithRoom(*s, 1)[:len(*s)+1]
	return &(*s)[len(*s)-1]
}

func pop[T any](s *[]T) T {
	last := (*s)[len(*s)-1]
	*s = (*s)[:len(*s)-1]
	return last
}

func inRange[I constraints.Integer, T any](i I, s []T) bool {
	return i >= 0 && uint64(i) < uint64(len(s))
}

// adjacency holds a list of vertices for each vertex of a directed graph.
type adjacency struct {
	heads []int32
	links []link
}

type link struct{ to, next int32 }

const noLink = -1

func (a *adjacency) reset(vertices int) {
	a.heads, a.links = reuse.Filled(a.heads, vertices, noLink), a.links[:0]
}

func (a *adjacency) add(from, to int32) {
	a.links = append(a.links, link{to, a.heads[from]})
	a.heads[from] = int32(len(a.links) - 1)
}

func (a *adjacency) from(vertex int32) iter.Seq[int32] {
	return func(yield func(int32) bool) {
		for at := a.heads[vertex]; at != noLink && yield(a.links[at].to); {
			at = a.links[at].next
		}
	}
}
