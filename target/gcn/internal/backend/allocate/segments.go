package allocate

import (
	"github.com/gcn-isel/gcn-isel/internal/machine"
	"github.com/gcn-isel/gcn-isel/target/gcn/internal/backend/borrow"
)

// point is a moment in the function. Each instruction has two, at which it reads and then writes, and
// each block has two before its first instruction.
type point int32

// valueID tells values apart. A copy has that of its source.
type valueID int32

// segment says that a cell holds a value from one point until before another.
type segment struct {
	start, end point
	value      valueID
	block      machine.BlockID // in which it starts
}

// cellID numbers the cells: the words of all virtual registers, or their halves where those are written apart.
type cellID int32

// noCell is the first, which no register has.
const noCell cellID = 0

// cell has the segments of a cell, or at a bundle's root those of the whole bundle, in order.
type cell struct {
	// latest is the only segment of most cells, which then have no room in liveness.segments. During
	// the scan it is the last of any cell, and stands in for that one there.
	latest             [1]segment
	first, count, room int32
	// While bundles are joined, a long life is kept as several runs, each much shorter than the one
	// before, so that adding a few segments does not move them all. The next run lies in this cell.
	next cellID
}

func (l *liveness) segmentsOf(c *cell) []segment {
	if c.room == 0 {
		return c.latest[:c.count]
	}
	return l.segments[c.first : c.first+c.count]
}

// resize gives a cell n segments, of which the first stay as they were.
func (l *liveness) resize(c *cell, n int32) []segment {
	if n > max(c.room, 1) {
		const leastRoom = 4
		old, first := l.segmentsOf(c), len(l.segments)
		c.first, c.room = int32(first), max(n, 2*c.room, leastRoom)
		l.segments = borrow.Extend(l.arena, l.segments, int(c.room))
		copy(l.segments[first:], old)
	}
	c.count = n
	return l.segmentsOf(c)
}

// add makes a segment a cell's latest.
func (l *liveness) add(c *cell, s segment) {
	if c.count > 0 {
		l.makeRoom(c)
	}
	c.latest[0] = s
	c.count++
}

// makeRoom stores a cell's latest segment, and makes room for one more.
func (l *liveness) makeRoom(c *cell) {
	n := c.count
	l.resize(c, n+1)[n-1] = c.latest[0]
	c.count = n
}

// storeLatest ends the scan.
func (l *liveness) storeLatest() {
	for i := range l.cells {
		if c := &l.cells[i]; c.room > 0 {
			l.segments[c.first+c.count-1] = c.latest[0]
		}
	}
}

// appendJoined appends a segment that starts no earlier than the last, or lengthens that one.
func appendJoined(segments []segment, s segment) []segment {
	if n := len(segments); n > 0 && segments[n-1].end >= s.start && segments[n-1].value == s.value {
		segments[n-1].end = max(segments[n-1].end, s.end)
		return segments
	}
	return append(segments, s)
}
