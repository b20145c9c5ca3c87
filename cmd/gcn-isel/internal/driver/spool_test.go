package driver

import (
	"bytes"
	"io"
	"os"
	"testing"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func TestSpoolOverflowsToAFile(t *testing.T) {
	dir := t.TempDir()
	t.Setenv("TMPDIR", dir)
	var waiting spool
	var want, got bytes.Buffer
	for i := range byte(20) {
		_, err := io.MultiWriter(&waiting, &want).Write(bytes.Repeat([]byte{i}, spoolMemory/16))
		must(t, err)
	}
	must(t, waiting.drain(&got))
	if left, _ := os.ReadDir(dir); waiting.file == nil || len(left) > 0 || !bytes.Equal(got.Bytes(), want.Bytes()) {
		t.Errorf("got %d bytes of %d through the file %v, and %v left", got.Len(), want.Len(), waiting.file, left)
	}
}
