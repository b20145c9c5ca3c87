package driver

import (
	"os"
	"runtime"
	"runtime/debug"
)

// DelayCollection puts off the first garbage collection from a heap of 4 MB to one of 32 MB, unless
// GOGC is set. Most runs then end before it, and they make too little garbage to repay its cost.
func DelayCollection() {
	if os.Getenv("GOGC") != "" {
		return
	}
	usual := debug.SetGCPercent(800) // the least heap to collect grows in proportion
	runtime.AddCleanup(new(*byte), func(percent int) { debug.SetGCPercent(percent) }, usual)
}
