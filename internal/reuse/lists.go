package reuse

import "math/bits"

// WithRoom returns s with room for so many more elements, and with much more if it must move.
func WithRoom[S ~[]T, T any](s S, room int) S {
	if cap(s)-len(s) >= room {
		return s
	}
	return append(make(S, 0, max(len(s)+room, outgrown(cap(s)))), s...)
}

// Append is the built-in append for a slice that may grow long. See [WithRoom].
func Append[S ~[]T, T any](s S, element T) S {
	if len(s) == cap(s) {
		s = WithRoom(s, 4)
	}
	return append(s, element)
}

// Lists holds many growing lists in one slice, so that their owners need no pointers and no
// allocations of their own. The zero Lists is ready for use.
type Lists[T any] struct{ items []T }

// List names one of [Lists]. The zero List is empty. Only one copy of a List may be appended to.
type List struct{ start, length int32 }

// Len returns the number of items.
func (l List) Len() int { return int(l.length) }

// roomFor returns the number of items that a list of some length has room for: a power of two, or none.
func roomFor(length int32) int32 { return 1 << bits.Len32(uint32(length-1)) }

// Reset forgets every list, and keeps the memory.
func (l *Lists[T]) Reset() { l.items = l.items[:0] }

// Of returns the items of a list. They may be changed in place until the next append to any list.
func (l *Lists[T]) Of(list List) []T { return l.items[list.start:][:list.length:list.length] }

// Append adds items to the end of a list.
func (l *Lists[T]) Append(list *List, items ...T) {
	length := list.length + int32(len(items))
	if length > roomFor(list.length) {
		start, room := len(l.items), int(roomFor(length))
		l.items = WithRoom(l.items, room)[:start+room]
		copy(l.items[start:], l.Of(*list))
		list.start = int32(start)
	}
	copy(l.items[list.start+list.length:], items)
	list.length = length
}
