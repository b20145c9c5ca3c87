package driver

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"math/rand/v2"
	"os"
	"path/filepath"

	"github.com/gcn-isel/gcn-isel/dag"
)

// WriteOutput calls write with standard output or, if path names a file, with a new file that
// takes that one's place only if write succeeds.
func (o Options) WriteOutput(path string, write func(io.Writer) error) error {
	if path == "" || path == "-" {
		return write(o.Stdout)
	}
	target := followLinks(path)
	name, flags := fmt.Sprintf("%s.%x.tmp", target, rand.Uint32()), os.O_WRONLY|os.O_CREATE|os.O_EXCL
	old, err := os.Stat(path)
	isRegular := err == nil && old.Mode().IsRegular()
	inPlace := !isRegular && !errors.Is(err, fs.ErrNotExist) // a device, a pipe, or what cannot be opened
	if inPlace {
		name, flags = path, os.O_WRONLY
	}
	file, err := os.OpenFile(name, flags, 0o666)
	if err != nil {
		return &dag.Error{File: path, Msg: "cannot write: " + cmp.Or(errors.Unwrap(err), err).Error()}
	}
	if err = write(file); err == nil && isRegular {
		err = file.Chmod(old.Mode().Perm())
	}
	if err = cmp.Or(err, file.Close()); inPlace {
		return err
	}
	if err == nil {
		err = os.Rename(name, target)
	}
	if err != nil {
		_ = os.Remove(name) // the first error is the one to report
	}
	return err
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

// spool holds output that must wait for a header: in memory while it is small, then in a file.
type spool struct {
	pieces [][]byte
	size   int
	file   *os.File
}

const spoolMemory = 8 << 20

func (s *spool) Write(p []byte) (n int, err error) {
	if s.file == nil && s.size > spoolMemory {
		if s.file, err = os.CreateTemp("", "gcn-isel-*.mir"); err != nil {
			return 0, err
		}
		_ = os.Remove(s.file.Name()) // where an open file can lose its name, a killed run leaves nothing
	}
	if s.file != nil {
		return s.file.Write(p)
	}
	s.pieces, s.size = append(s.pieces, bytes.Clone(p)), s.size+len(p)
	return len(p), nil
}

// drain writes out what the spool holds, and removes its file.
func (s *spool) drain(w io.Writer) (err error) {
	for _, piece := range s.pieces {
		if err == nil {
			_, err = w.Write(piece)
		}
	}
	if s.file == nil {
		return err
	}
	if _, seekErr := s.file.Seek(0, io.SeekStart); cmp.Or(err, seekErr) == nil {
		_, err = io.Copy(w, s.file)
	}
	err = cmp.Or(err, s.file.Close())
	_ = os.Remove(s.file.Name()) // it is gone already, except on Windows
	return err
}
