package structure

import (
	"slices"

	"github.com/gcn-isel/gcn-isel/internal/reuse"
)

// pending is the set of places that the lanes on an edge may be bound for. A small one is a sorted list.
// A large one is a heap, so that it can be joined to another without being copied.
type pending struct {
	first, last place
	// start indexes the list if it has a length, and else is the root of the heap.
	start, length int32
}

// mostListed is the size above which a set is a heap, and its places count as crowded.
const mostListed = 8

func (s pending) isSingle() bool { return s.first == s.last }

func (s pending) spans(at place) bool { return s.first <= at && at <= s.last }

// pendingSets is the memory of the sets.
type pendingSets struct {
	listed    []place
	heaps     []heapNode
	isCrowded []bool // by place: it has been in a heap
}

// heapNode is a node of a skew heap, which may hold a place more than once.
type heapNode struct {
	at          place
	left, right int32
}

func (p *pendingSets) reset(places int) {
	p.listed, p.heaps = reuse.WithRoom(p.listed[:0], 2*places), p.heaps[:0]
	p.isCrowded = reuse.Cleared(p.isCrowded, places)
}

// of returns a set of a few places, which are given in order.
func (p *pendingSets) of(places ...place) pending {
	start := len(p.listed)
	p.listed = append(reuse.WithRoom(p.listed, len(places)), places...)
	return pending{places[0], places[len(places)-1], int32(start), int32(len(places))}
}

func (p *pendingSets) list(s pending) []place {
	if s.length == 0 {
		return nil
	}
	return p.listed[s.start:][:s.length]
}

// has reports whether a set has a place that is not crowded.
func (p *pendingSets) has(s pending, at place) bool { return slices.Contains(p.list(s), at) }

// rest returns a set of several places without its first. If it is a heap, only its bounds stay valid.
func (p *pendingSets) rest(s pending) pending {
	if s.length > 0 {
		return pending{p.listed[s.start+1], s.last, s.start + 1, s.length - 1}
	}
	root := s.start
	for p.heaps[root].at == s.first {
		root = p.meld(p.heaps[root].left, p.heaps[root].right)
	}
	if p.heaps[root].at == s.last {
		return p.of(s.last)
	}
	return pending{first: p.heaps[root].at, last: s.last, start: root}
}

// union returns the places of two sets. Of one that is a heap, only the bounds stay valid.
func (p *pendingSets) union(s, t pending) pending {
	if s.length > 0 && t.length > 0 {
		var room [2 * mostListed]place
		all := append(append(room[:0], p.list(s)...), p.list(t)...)
		slices.Sort(all)
		switch all = slices.Compact(all); {
		case len(all) == int(s.length):
			return s
		case len(all) <= mostListed:
			return p.of(all...)
		}
	}
	return pending{first: min(s.first, t.first), last: max(s.last, t.last), start: p.meld(p.heapOf(s), p.heapOf(t))}
}

func (p *pendingSets) heapOf(s pending) (root int32) {
	if s.length == 0 {
		return s.start
	}
	root = none
	for _, at := range slices.Backward(p.list(s)) {
		p.heaps, p.isCrowded[at] = append(reuse.WithRoom(p.heaps, 1), heapNode{at, root, none}), true
		root = int32(len(p.heaps) - 1)
	}
	return root
}

// meld joins two heaps along their right sides, which become their left ones.
func (p *pendingSets) meld(a, b int32) (root int32) {
	hole := &root
	for a != none && b != none {
		if p.heaps[b].at < p.heaps[a].at {
			a, b = b, a
		}
		top := &p.heaps[a]
		*hole = a
		a, top.right, hole = top.right, top.left, &top.left
	}
	*hole = max(a, b)
	return root
}
