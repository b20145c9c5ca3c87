package main

import (
	"bytes"
	"os"
	"runtime"
	"runtime/debug"

	"golang.org/x/sys/unix"
)

const hugePagePolicy = "/sys/kernel/mm/transparent_hugepage/enabled"

// ballast is never touched, and so costs nothing. It counts as live, which keeps the collector from running
// again before the block below has been used.
var ballast []byte

// preferHugePages asks that the next megabytes of the heap come in huge pages. A run is so short that
// faulting its memory in 4 KB at a time takes a fifth of it, and many systems give huge pages
// only to memory that asks. The runtime has no way to ask, so this takes a block from it, marks that, and
// gives it back untouched.
func preferHugePages() {
	const ballastBytes, blockBytes = 8 << 20, 32 << 20
	if policy, _ := os.ReadFile(hugePagePolicy); !bytes.Contains(policy, []byte("[madvise]")) {
		return // every program gets them, or none does
	}
	threads := runtime.GOMAXPROCS(1) // on a busy machine, a collection would wait long for other threads
	defer runtime.GOMAXPROCS(threads)
	defer debug.SetGCPercent(debug.SetGCPercent(-1))
	ballast = inHugePages(ballastBytes) // it may share a page with the start of the block
	inHugePages(blockBytes)
	runtime.GC()
}

func inHugePages(size int) []byte {
	memory := make([]byte, size)
	_ = unix.Madvise(memory, unix.MADV_HUGEPAGE) // it is only advice
	return memory
}
