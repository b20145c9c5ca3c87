package wave

import (
	"slices"
	"sync"

	"github.com/gcn-isel/gcn-isel/target/gcn/internal/eval/ops"
)

// chunk is the unit in which an arena takes memory.
type chunk [256]Row

var spareChunks = sync.Pool{New: func() any { return new(chunk) }}

// Arena gives out rows, and passes their memory on to the next comparison when it is released.
// The zero Arena is ready for use.
type Arena struct {
	chunks   []*chunk
	free     []Row
	releases []func()
	isPart   bool
}

// OnRelease gives [Arena.Release] something more to do.
func (a *Arena) OnRelease(release func()) { a.releases = append(a.releases, release) }

// Part returns an arena whose rows lie together, and are released with a's. They start with stale contents,
// for [Arena.Spoil] to replace.
func (a *Arena) Part() *Arena {
	part := &Arena{isPart: true}
	a.OnRelease(part.Release)
	return part
}

// Spoil fills every row with arbitrary words that depend on key.
func (a *Arena) Spoil(key uint64) {
	pool := garbagePool()
	for i, c := range a.chunks {
		rows := c[:]
		if i == len(a.chunks)-1 {
			rows = rows[:len(rows)-len(a.free)]
		}
		for some := range slices.Chunk(rows, longestGarbage) {
			key++
			copy(some, pool[ops.Mix(key, 0)%garbageRows:])
		}
	}
}

// NewRow returns a row of zeros.
func (a *Arena) NewRow() *Row {
	if len(a.free) == 0 {
		c := spareChunks.Get().(*chunk)
		a.chunks, a.free = append(a.chunks, c), c[:]
	}
	row := &a.free[0]
	if a.free = a.free[1:]; !a.isPart {
		*row = Row{}
	}
	return row
}

// NewBits returns zeroed storage for a value of the given width. lists has the memory for the list of rows.
func (a *Arena) NewBits(lists *Slab[*Row], width int) Bits {
	b := lists.Take((width + 31) / 32)
	for i := range b {
		b[i] = a.NewRow()
	}
	return b
}

// Release takes back all the rows, which must not be used again.
func (a *Arena) Release() {
	for _, c := range a.chunks {
		spareChunks.Put(c)
	}
	for _, release := range a.releases {
		release()
	}
	*a = Arena{}
}
