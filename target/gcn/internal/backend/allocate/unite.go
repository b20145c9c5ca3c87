package allocate

// firstEndingAfter returns the index of the first segment that lasts past a point.
func firstEndingAfter(segments []segment, at point) int {
	low, high := 0, len(segments)
	if high > 0 && segments[high-1].end <= at {
		return high
	}
	for low < high {
		if middle := (low + high) / 2; segments[middle].end <= at {
			low = middle + 1
		} else {
			high = middle
		}
	}
	return low
}

// conflict reports whether two cells ever hold different values at once.
func (l *liveness) conflict(x, y cellID) bool {
	for ; x != noCell; x = l.cells[x].next {
		for run := y; run != noCell; run = l.cells[run].next {
			if runsConflict(l.segmentsOf(&l.cells[x]), l.segmentsOf(&l.cells[run])) {
				return true
			}
		}
	}
	return false
}

func runsConflict(many, few []segment) bool {
	if len(many) < len(few) {
		many, few = few, many
	}
	for _, s := range few {
		many = many[firstEndingAfter(many, s.start):]
		for i := 0; i < len(many) && many[i].start < s.end; i++ {
			if many[i].value != s.value {
				return true
			}
		}
	}
	return false
}

// unite gives one cell the segments of another, with which it has no conflict.
func (l *liveness) unite(into, from cellID) {
	const longRun, runRatio = 128, 8
	long, short := &l.cells[into], &l.cells[from]
	if long.count < short.count {
		*long, *short = *short, *long
	}
	if long.count < longRun {
		l.merge(long, short)
		return
	}
	l.mergeRuns(short)
	if l.hasRuns = true; long.next == noCell {
		long.next = from
	} else {
		l.unite(long.next, from)
	}
	if runRatio*l.cells[long.next].count > long.count {
		l.mergeRuns(long)
	}
}

// mergeRuns leaves a cell with one run.
func (l *liveness) mergeRuns(c *cell) {
	if c.next != noCell {
		next := &l.cells[c.next]
		l.mergeRuns(next)
		l.merge(c, next)
		c.next = noCell
	}
}

// merge moves the segments of one run to another.
func (l *liveness) merge(into, from *cell) {
	if from.count == 0 {
		return
	}
	// Only the segments that lie among the new ones are merged. Those after them are moved as they are.
	old, added := l.segmentsOf(into), l.segmentsOf(from)
	stay := firstEndingAfter(old, added[0].start-1)
	among, merged := old[stay:], l.draft[:0]
	for len(added) > 0 || len(among) > 0 && among[0].start <= merged[len(merged)-1].end {
		if len(added) == 0 || len(among) > 0 && among[0].start <= added[0].start {
			merged, among = appendJoined(merged, among[0]), among[1:]
			if len(added) > 0 && len(among) > 0 && among[0].start >= merged[len(merged)-1].end {
				apart := firstEndingAfter(among, added[0].start-1) // so many touch no new segment
				merged, among = append(merged, among[:apart]...), among[apart:]
			}
		} else {
			merged, added = appendJoined(merged, added[0]), added[1:]
		}
	}
	all := l.resize(into, int32(stay+len(merged)+len(among)))
	if len(among) > 0 {
		copy(all[stay+len(merged):], among)
	}
	copy(all[stay:], merged)
	from.count, l.draft = 0, merged
}
