package kernel

import (
	"math/bits"
	"slices"

	"github.com/gcn-isel/gcn-isel/dag"
	"github.com/gcn-isel/gcn-isel/internal/intbits"
	"github.com/gcn-isel/gcn-isel/internal/reuse"
)

// nodeTable finds equal nodes. It is a hash table with open addressing, at most half full.
type nodeTable struct {
	// firstUsers has, for each node, the first that was looked for with it as the newest operand. Most nodes
	// are found there, close to those just made, where a large table would miss the cache.
	firstUsers   []slot
	slots, spare []slot
	used         int // of the slots, at most
}

// slot keeps the hash beside the node, so that a large table is searched and grown without going to the graph.
type slot struct {
	hash   uint32
	holder dag.Value // the node's value, plus one
}

func (s *slot) isEmpty() bool    { return s.holder == 0 }
func (s *slot) value() dag.Value { return s.holder - 1 }
func (s *slot) set(v dag.Value)  { s.holder = v + 1 }

// reset empties the table, and gives it room for some nodes.
func (t *nodeTable) reset(nodes int) {
	const fewest = 31
	t.slots, t.used = reuse.Cleared(t.slots, 2<<bits.Len(uint(max(nodes, fewest)))), 0
	t.firstUsers = t.firstUsers[:0]
}

// find returns the slot that holds a node of f equal to the given one, or else the empty one for such a node.
func (t *nodeTable) find(f *dag.Function, n *dag.Node, detail int64, operands []dag.Value) *slot {
	hash := hashOf(n, detail, operands)
	if len(operands) > 0 {
		s := t.firstUserOf(slices.Max(operands).Node())
		if s.isEmpty() || s.hash == hash && isEqual(f, f.Def(s.value()), n, detail, operands) {
			s.hash = hash
			return s
		}
	}
	if 2*t.used > len(t.slots) {
		t.grow()
	}
	for at := int(hash); ; at++ {
		s := &t.slots[at&(len(t.slots)-1)]
		if s.isEmpty() {
			s.hash = hash
			t.used++
			return s
		}
		if s.hash == hash && isEqual(f, f.Def(s.value()), n, detail, operands) {
			return s
		}
	}
}

func (t *nodeTable) firstUserOf(id dag.NodeID) *slot {
	const step = 64
	if known := len(t.firstUsers); int(id) >= known {
		t.firstUsers = reuse.WithRoom(t.firstUsers, int(id)+step-known)[:int(id)+step]
		clear(t.firstUsers[known:])
	}
	return &t.firstUsers[id]
}

func hashOf(n *dag.Node, detail int64, operands []dag.Value) uint32 {
	hash := (uint64(n.Op)<<8 | uint64(n.Types[0])) * intbits.Golden
	if n.Flags&dag.HasMemory == 0 {
		hash = (hash ^ uint64(detail) ^ uint64(detail)>>32) * intbits.Golden
	}
	for _, v := range operands {
		hash = (bits.RotateLeft64(hash, 29) ^ uint64(v)) * intbits.Golden
	}
	return uint32(hash >> 32)
}

func isEqual(f *dag.Function, old, n *dag.Node, detail int64, operands []dag.Value) bool {
	switch {
	case old.Op != n.Op || old.Types != n.Types || old.Flags != n.Flags:
		return false
	case old.Op.IsLeaf():
		return old.Bits() == detail
	case !slices.Equal(f.Operands(old), operands):
		return false
	}
	return int64(old.Detail()) == detail || n.Flags&dag.HasMemory != 0 && f.Memory[old.Detail()] == f.Memory[detail]
}

func (t *nodeTable) grow() {
	old := t.slots
	t.slots, t.spare = reuse.Cleared(t.spare, 4*len(old)), old
	for _, s := range old {
		if s.isEmpty() {
			continue
		}
		at := int(s.hash)
		for !t.slots[at&(len(t.slots)-1)].isEmpty() {
			at++
		}
		t.slots[at&(len(t.slots)-1)] = s
	}
}
