package hostfile

import (
	"fmt"
	"math/rand/v2"
	"os"
	"os/signal"
	"sync"
	"syscall"
	"time"
)

// A draft is a new file beside the one that it is to replace.
type draft struct {
	*os.File
	link func() error // makes sure that the file is found under its name
}

func draftName(target string) string { return fmt.Sprintf("%s.%x.tmp", target, rand.Uint32()) }

// createOutput makes a draft that does not outlive the process. One with no name needs no handler of
// signals, whose threads would add a tenth to the time of a short run.
func createOutput(target string) (*draft, error) {
	if file := createUnnamed(target); file != nil {
		return file, nil
	}
	CleanUpOnSignal()
	return createNamed(target)
}

// unfinished holds the names of the drafts that are being written.
var unfinished = struct {
	sync.Mutex
	names map[string]bool
}{names: map[string]bool{}}

func createNamed(target string) (*draft, error) {
	unfinished.Lock()
	defer unfinished.Unlock()
	const mode = 0o666 // os.CreateTemp would ignore the umask
	file, err := os.OpenFile(draftName(target), os.O_WRONLY|os.O_CREATE|os.O_EXCL, mode)
	if err != nil {
		return nil, err
	}
	unfinished.names[file.Name()] = true
	return &draft{file, func() error { return nil }}, nil
}

// forget ends the work on a draft, and removes one that has failed.
func (d *draft) forget(hasFailed bool) {
	if hasFailed {
		_ = os.Remove(d.Name()) // the first error is the one to report
	}
	unfinished.Lock()
	defer unfinished.Unlock()
	delete(unfinished.names, d.Name())
}

// CleanUpOnSignal has a signal that ends the process remove the unfinished files of [Write] first.
// [Replace] sees to that itself.
var CleanUpOnSignal = sync.OnceFunc(func() {
	caught := make(chan os.Signal, 1)
	for _, fatal := range []os.Signal{os.Interrupt, syscall.SIGTERM, syscall.SIGHUP} {
		if !signal.Ignored(fatal) {
			signal.Notify(caught, fatal)
		}
	}
	go func() {
		fatal := <-caught
		unfinished.Lock() // for good, so that no more are made
		for name := range unfinished.names {
			_ = os.Remove(name) // nothing more can be done
		}
		signal.Stop(caught)
		// A shell stops its script only if the command died of the signal itself.
		if self, err := os.FindProcess(os.Getpid()); err == nil && self.Signal(fatal) == nil {
			time.Sleep(time.Second)
		}
		os.Exit(1)
	}()
})
