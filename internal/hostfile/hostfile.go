// Package hostfile reads and replaces the files that a user names, so that no failure loses one.
package hostfile

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"math/rand/v2"
	"os"
	"path/filepath"
	"sync"

	"github.com/gcn-isel/gcn-isel/dag"
)

// FS opens paths as the user typed them, which os.DirFS would refuse if they are absolute.
type FS struct{}

// Open implements [fs.FS].
func (FS) Open(name string) (fs.File, error) { return os.Open(name) }

// Stat implements [fs.StatFS].
func (FS) Stat(name string) (fs.FileInfo, error) { return os.Stat(name) }

// Error reports that an operation on a file failed, without naming the file twice.
func Error(path, prefix string, err error) error {
	return &dag.Error{File: path, Msg: prefix + cmp.Or(errors.Unwrap(err), err).Error()}
}

// Replace calls write with a new file, which takes the place of the one at path only if write
// succeeds. A device or a pipe is written in place.
//
// It is for output that can be made again: like a linker, it leaves the system to bring the file to the
// disk in its own time.
func Replace(path string, write func(io.Writer) error) error { return replace(path, write, swapIn) }

func replace(path string, write func(io.Writer) error, rename func(newPath, path string) error) error {
	old, err := os.Stat(path)
	if isRegular := err == nil && old.Mode().IsRegular(); !isRegular && !errors.Is(err, fs.ErrNotExist) {
		return writeInPlace(path, write)
	}
	target := followLinks(path)
	file, err := createBeside(target)
	if err != nil {
		return Error(path, "cannot write: ", err)
	}
	if err = write(file); err == nil && old != nil {
		err = file.Chmod(old.Mode().Perm())
	}
	if err = cmp.Or(err, file.Close()); err == nil {
		err = rename(file.Name(), target)
	}
	if err != nil {
		_ = os.Remove(file.Name()) // the first error is the one to report
	}
	unfinished.Lock()
	defer unfinished.Unlock()
	delete(unfinished.names, file.Name())
	return err
}

// Write is like [Replace] for text that is in memory. The file may be the user's own work, so it is
// replaced in the way that file systems guard against a loss of power.
func Write(path string, text []byte) error {
	write := func(w io.Writer) error {
		_, err := w.Write(text)
		return err
	}
	return replace(path, write, os.Rename)
}

// unfinished holds the new files of the calls to Replace that are under way.
var unfinished = struct {
	sync.Mutex
	names map[string]bool
}{names: map[string]bool{}}

// Abandon removes the new files of the calls to [Replace] that are under way, and stops those and
// all later calls for good. It is for a process that is about to die.
func Abandon() {
	unfinished.Lock()
	for name := range unfinished.names {
		_ = os.Remove(name) // nothing more can be done
	}
}

func createBeside(target string) (*os.File, error) {
	unfinished.Lock()
	defer unfinished.Unlock()
	name := fmt.Sprintf("%s.%x.tmp", target, rand.Uint32())
	file, err := os.OpenFile(name, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o666) // os.CreateTemp would ignore the umask
	if err == nil {
		unfinished.names[name] = true
	}
	return file, err
}

func writeInPlace(path string, write func(io.Writer) error) error {
	file, err := os.OpenFile(path, os.O_WRONLY, 0)
	if err != nil {
		return Error(path, "cannot write: ", err)
	}
	return cmp.Or(write(file), file.Close())
}

// followLinks returns the file that path leads to, which need not exist yet.
func followLinks(path string) string {
	const mostLinks = 255
	for range mostLinks {
		next, err := os.Readlink(path)
		if err != nil {
			break
		}
		if dir, _ := filepath.Split(path); !filepath.IsAbs(next) {
			next = dir + next // not Join, which would take ".." back through a link
		}
		path = next
	}
	return path
}
