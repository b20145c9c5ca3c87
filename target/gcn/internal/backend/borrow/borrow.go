// Package borrow lends one pass after another the same memory for its tables.
//
// The first write to a page costs more than a pass's work on it. If each pass kept slices of its own, a
// process would pay that for all of them, and again whenever a longer function outgrew one.
package borrow

import (
	"reflect"
	"unsafe"
)

// Arena is memory for elements that hold no pointer: the garbage collector does not look into it.
// The zero Arena is ready for use.
type Arena struct{ chunks []chunk }

// Observe, if not nil, is told the element type of each loan. With it tests check that none holds a pointer.
var Observe func(element reflect.Type)

// chunk has the words that are lent as its length, and the rest as its capacity.
type chunk []uint64

const (
	wordBytes       = 8
	firstChunkWords = 32 << 10
)

// Reset takes back all that has been lent.
func (a *Arena) Reset() {
	for i := range a.chunks {
		a.chunks[i] = a.chunks[i][:0]
	}
}

// lend returns the first of so many words, which must be one at least.
func (a *Arena) lend(words int) *uint64 {
	size := firstChunkWords
	for i, c := range a.chunks {
		if end := len(c) + words; end <= cap(c) {
			a.chunks[i] = c[:end]
			return &a.chunks[i][len(c)]
		}
		size = 2 * cap(c)
	}
	a.chunks = append(a.chunks, make(chunk, words, max(size, words)))
	return &a.chunks[len(a.chunks)-1][0]
}

// Room returns an empty slice that can take n elements. The part that stays unwritten costs next to nothing.
func Room[T any](a *Arena, n int) []T {
	if Observe != nil {
		Observe(reflect.TypeFor[T]())
	}
	var element T
	first := a.lend(n*int(unsafe.Sizeof(element))/wordBytes + 1)
	return unsafe.Slice((*T)(unsafe.Pointer(first)), n)[:0]
}

// Zeros returns n zeros.
func Zeros[T any](a *Arena, n int) []T {
	s := Room[T](a, n)[:n]
	clear(s)
	return s
}

// Extend returns s with n more elements, whose contents are stale.
func Extend[T any](a *Arena, s []T, n int) []T {
	if len(s)+n > cap(s) {
		s = append(Room[T](a, 2*(len(s)+n)), s...)
	}
	return s[:len(s)+n]
}
