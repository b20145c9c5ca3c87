package driver

import (
	"bytes"
	"cmp"
	"io"
	"os"
)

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
