//go:build unix

package hostfile

import (
	"errors"
	"io"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func writeNew(path string, outcome error) error {
	return Replace(path, func(w io.Writer) error {
		_, err := io.WriteString(w, "new")
		return errors.Join(err, outcome)
	})
}

// checkDir fails unless path has the given text, and its directory so many entries.
func checkDir(t *testing.T, path, want string, wantEntries int) {
	t.Helper()
	got, _ := os.ReadFile(path)
	if entries, _ := os.ReadDir(filepath.Dir(path)); string(got) != want || len(entries) != wantEntries {
		t.Errorf("got %q among %v, want %q among %d entries", got, entries, want, wantEntries)
	}
}

func modeOf(t *testing.T, path string) fs.FileMode {
	t.Helper()
	info, err := os.Lstat(path)
	must(t, err)
	return info.Mode()
}

func TestWriteReplacesTheFile(t *testing.T) {
	path := filepath.Join(t.TempDir(), "out")
	for _, text := range []string{"older", "new"} {
		must(t, Write(path, []byte(text)))
		checkDir(t, path, text, 1)
	}
}

func TestOutputIsReplacedOnlyOnSuccess(t *testing.T) {
	path := filepath.Join(t.TempDir(), "out")
	if err := writeNew(path, io.ErrShortWrite); !errors.Is(err, io.ErrShortWrite) {
		t.Errorf("got the error %v", err)
	}
	checkDir(t, path, "", 0)
	must(t, os.WriteFile(path, []byte("older"), 0o600))
	_ = writeNew(path, io.ErrShortWrite)
	checkDir(t, path, "older", 1)
	must(t, writeNew(path, nil))
	checkDir(t, path, "new", 1)
	if mode := modeOf(t, path); mode != 0o600 {
		t.Errorf("the mode is now %v", mode)
	}
}

// This is how a system with no unnamed files writes output. The process that gets the signal is a copy of the test.
func TestSignalRemovesANamedDraft(t *testing.T) {
	const variable = "HOSTFILE_TEST_OUTPUT"
	if path := os.Getenv(variable); path != "" {
		CleanUpOnSignal()
		must(t, replace(path, func(io.Writer) error {
			must(t, syscall.Kill(os.Getpid(), syscall.SIGTERM))
			time.Sleep(time.Minute)
			return nil
		}, createNamed, swapIn))
	}
	path := filepath.Join(t.TempDir(), "out")
	must(t, os.WriteFile(path, []byte("older"), 0o600))
	child := exec.CommandContext(t.Context(), os.Args[0], "-test.run=^"+t.Name()+"$")
	child.Env = append(os.Environ(), variable+"="+path)
	if err := child.Run(); err == nil || err.Error() != "signal: terminated" {
		t.Errorf("the process ended with %v", err)
	}
	checkDir(t, path, "older", 1)
}

func TestOutputFollowsSymlinks(t *testing.T) {
	dir := t.TempDir()
	link, target := filepath.Join(dir, "link"), filepath.Join(dir, "target")
	must(t, os.Symlink("target", link))
	for _, state := range []string{"missing", "present"} {
		must(t, writeNew(link, nil))
		checkDir(t, target, "new", 2)
		if modeOf(t, link)&fs.ModeSymlink == 0 {
			t.Fatalf("the link to a %s file was replaced", state)
		}
		must(t, os.WriteFile(target, []byte("older"), 0o600))
	}
}

// A named pipe stands in for a device, which a test cannot make.
func TestOutputToASpecialFileIsWrittenInPlace(t *testing.T) {
	path := filepath.Join(t.TempDir(), "pipe")
	must(t, syscall.Mkfifo(path, 0o600))
	reader, err := os.OpenFile(path, os.O_RDONLY|syscall.O_NONBLOCK, 0)
	must(t, err)
	must(t, writeNew(path, nil))
	got, err := io.ReadAll(reader)
	must(t, errors.Join(err, reader.Close()))
	if mode := modeOf(t, path); string(got) != "new" || mode&fs.ModeNamedPipe == 0 {
		t.Errorf("read %q, and the mode is now %v", got, mode)
	}
}

func TestUnwritableOutput(t *testing.T) {
	dir := t.TempDir()
	loop := filepath.Join(dir, "loop")
	must(t, os.Symlink("loop", loop))
	for _, path := range []string{dir, filepath.Join(dir, "missing", "out"), loop} {
		if err := writeNew(path, nil); err == nil || !strings.HasPrefix(err.Error(), path+": error: cannot write: ") {
			t.Errorf("got the error %v", err)
		}
	}
}
