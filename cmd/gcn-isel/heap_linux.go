package main

import (
	"runtime"
	"runtime/debug"

	"golang.org/x/sys/unix"
)

// preferHugePages asks that the next megabytes of the heap come in huge pages. A run is so short that
// faulting its memory in 4 KB at a time takes a fifth of it, and by default most systems give huge pages
// only to memory that asks. The runtime has no way to ask, so this takes a block from it, marks that, and
// gives it back untouched.
func preferHugePages() {
	const blockBytes = 32 << 20
	threads := runtime.GOMAXPROCS(1) // on a busy machine, a collection would wait long for other threads
	defer runtime.GOMAXPROCS(threads)
	defer debug.SetGCPercent(debug.SetGCPercent(-1))
	_ = unix.Madvise(make([]byte, blockBytes), unix.MADV_HUGEPAGE) // it is only advice
	runtime.GC()
}
