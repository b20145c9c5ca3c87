// Package reuse sizes the slices that a pass keeps from one function to the next, so that a warm pass
// allocates nothing.
package reuse

// outgrown returns the capacity that follows one that was too small: eight times as much at first, and
// twice in the end. Memory costs time when it is first touched, not when it is reserved, and append, which
// adds a quarter, would touch a long slice's five times over.
func outgrown(capacity int) int {
	const mostSpare = 1 << 14
	return capacity + max(capacity, min(7*capacity, mostSpare))
}

// Resized returns length elements, in the memory of s if that is enough. Their contents are stale.
func Resized[S ~[]T, T any](s S, length int) S {
	if cap(s) < length {
		// The spare half costs nothing until it is used, whereas slices.Grow would touch every new page.
		return make(S, length, max(2*length, outgrown(cap(s))))
	}
	return s[:length]
}

// Cleared returns length zeros, in the memory of s if that is enough.
func Cleared[S ~[]T, T any](s S, length int) S {
	s = Resized(s, length)
	clear(s) // even a new page, which would fault twice if it were first read
	return s
}

// Filled returns length copies of a value, in the memory of s if that is enough.
func Filled[S ~[]T, T any](s S, length int, value T) S {
	s = Resized(s, length)
	for i := range s {
		s[i] = value
	}
	return s
}

// ClearedWithRoom is [Cleared] for a slice to which about so many more elements will be appended.
// Growing by append would copy, and fresh memory costs more than the work that fills it.
func ClearedWithRoom[S ~[]T, T any](s S, length, room int) S {
	if cap(s) < length+room {
		s = make(S, 0, max(length+room, outgrown(cap(s))))
	}
	return Cleared(s, length)
}
