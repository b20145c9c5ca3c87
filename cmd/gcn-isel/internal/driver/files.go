package driver

import (
	"bufio"
	"cmp"
	"io"
	"io/fs"
	"os"
	"slices"
	"sync"

	"github.com/gcn-isel/gcn-isel/dag"
	"github.com/gcn-isel/gcn-isel/internal/hostfile"
)

// Inputs opens the files that a run reads, and remembers them so that its output replaces none.
// The zero Inputs is ready for use, by several goroutines at once.
type Inputs struct {
	mu     sync.Mutex
	opened []fs.FileInfo
}

// Open implements [fs.FS].
func (in *Inputs) Open(name string) (fs.File, error) {
	file, err := hostfile.FS{}.Open(name)
	if err == nil {
		in.remember(file)
	}
	return file, err
}

// Stat implements [fs.StatFS]. It opens nothing, which for a named pipe would wait for a writer.
func (*Inputs) Stat(name string) (fs.FileInfo, error) { return os.Stat(name) }

func (in *Inputs) remember(file fs.File) {
	if info, err := file.Stat(); err == nil && info.Mode().IsRegular() {
		in.mu.Lock()
		defer in.mu.Unlock()
		in.opened = append(in.opened, info)
	}
}

func (in *Inputs) has(path string) bool {
	info, err := os.Stat(path)
	in.mu.Lock()
	defer in.mu.Unlock()
	return err == nil && slices.ContainsFunc(in.opened, func(input fs.FileInfo) bool {
		return os.SameFile(input, info)
	})
}

// OpenInput opens a file, or standard input for -, and returns the name by which messages know it.
func (o Options) OpenInput(path string) (io.ReadCloser, string, error) {
	if path == "-" {
		if file, ok := o.Stdin.(fs.File); ok {
			o.Inputs.remember(file)
		}
		return io.NopCloser(o.Stdin), "<stdin>", nil
	}
	file, err := o.Inputs.Open(path)
	if err != nil {
		return nil, path, hostfile.Error(path, "", err)
	}
	return file, path, nil
}

func isStdout(path string) bool { return path == "" || path == "-" }

// writeBuffered writes in large pieces. The system takes whole, aligned runs of pages at half the cost of
// odd ones.
func writeBuffered(w io.Writer, write func(io.Writer) error) error {
	buffered := bufio.NewWriterSize(w, 256<<10)
	return cmp.Or(write(buffered), buffered.Flush())
}

// WriteOutput calls write with standard output or, if path names a file, with a new file. That takes
// the old one's place only if write succeeds, and the old one was not an input.
func (o Options) WriteOutput(path string, write func(io.Writer) error) error {
	if isStdout(path) {
		return writeBuffered(o.Stdout, write)
	}
	return hostfile.Replace(path, func(w io.Writer) error {
		if err := writeBuffered(w, write); err != nil || !o.Inputs.has(path) {
			return err
		}
		return &dag.Error{File: path, Msg: "the output would overwrite an input; give -o another name"}
	})
}
