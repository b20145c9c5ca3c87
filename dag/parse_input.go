package dag

import (
	"bufio"
	"io"
	"io/fs"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// input is what a [Scanner] reads. Its first error is final, so looking ahead cannot lose one.
type input struct {
	io.Reader
	size int // at most MaxChunkBytes; 0 if unknown
	err  error
}

func newInput(r io.Reader) input {
	in := input{Reader: r}
	switch r := r.(type) {
	case fs.File:
		if info, err := r.Stat(); err == nil {
			in.size = int(min(info.Size(), MaxChunkBytes))
		}
	case interface{ Len() int }:
		in.size = min(r.Len(), MaxChunkBytes)
	}
	return in
}

func (in *input) Read(p []byte) (n int, err error) {
	if in.err == nil {
		n, in.err = in.Reader.Read(p)
	}
	return n, in.err
}

// decoded returns the input as UTF-8. The decoder copies each byte three times, so it gets only text that
// may start with a byte order mark.
func (in *input) decoded() *bufio.Reader {
	// A larger buffer saves calls of the system, but its own memory takes time to touch.
	const usualBytes, mostBytes = 32 << 10, 128 << 10
	bufferBytes := usualBytes
	if in.size > 0 {
		bufferBytes = max(2*min(in.size, usualBytes/2), min(in.size/32, mostBytes))
	}
	r := bufio.NewReaderSize(in, bufferBytes)
	if first, err := r.Peek(1); err != nil || first[0] < byteOrderMark[0] {
		return r
	}
	return bufio.NewReaderSize(transform.NewReader(r, unicode.BOMOverride(transform.Nop)), bufferBytes)
}
