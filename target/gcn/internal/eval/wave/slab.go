package wave

// Slab gives out the small values that decoding makes for each node or instruction. They lie together, in
// the order in which a run visits them, and their memory serves the next function. The zero Slab is ready.
type Slab[T any] struct{ items []T }

// Take returns so many zeros.
func (s *Slab[T]) Take(count int) []T {
	const least, most = 16, 1 << 12 // of the items in one piece of memory
	if cap(s.items)-len(s.items) < count {
		s.items = make([]T, 0, max(count, least, min(2*cap(s.items), most)))
	}
	start, end := len(s.items), len(s.items)+count
	s.items = s.items[:end]
	return s.items[start:end:end]
}

// New returns a zero.
func (s *Slab[T]) New() *T { return &s.Take(1)[0] }

// Reset takes back all the values, which must not be used again.
func (s *Slab[T]) Reset() {
	clear(s.items)
	s.items = s.items[:0]
}
