// Package hostfile reads and replaces the files that a user names, so that no failure loses one.
package hostfile

import (
	"cmp"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"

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
func Replace(path string, write func(io.Writer) error) error {
	return replace(path, write, createOutput, swapIn)
}

// Write is like [Replace] for text that is in memory. The file may be the user's own work, so it is
// replaced in the way that file systems guard against a loss of power.
func Write(path string, text []byte) error {
	write := func(w io.Writer) error {
		_, err := w.Write(text)
		return err
	}
	return replace(path, write, createNamed, os.Rename)
}

func replace(path string, write func(io.Writer) error,
	create func(target string) (*draft, error), rename func(from, to string) error,
) error {
	old, err := os.Stat(path)
	if isRegular := err == nil && old.Mode().IsRegular(); !isRegular && !errors.Is(err, fs.ErrNotExist) {
		return writeInPlace(path, write)
	}
	target := followLinks(path)
	file, err := create(target)
	if err != nil {
		return Error(path, "cannot write: ", err)
	}
	if err = write(file.File); err == nil && old != nil {
		err = file.Chmod(old.Mode().Perm())
	}
	if err == nil {
		err = file.link()
	}
	if err = cmp.Or(err, file.Close()); err == nil {
		err = rename(file.Name(), target)
	}
	file.forget(err != nil)
	return err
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
