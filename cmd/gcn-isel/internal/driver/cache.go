package driver

import (
	"bufio"
	"bytes"
	"cmp"
	"crypto/sha256"
	"encoding/gob"
	"fmt"
	"hash/crc32"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/gcn-isel/gcn-isel/internal/hostfile"
	"github.com/gcn-isel/gcn-isel/target/gcn/rules"
)

// product is something that takes long to make of rule files.
type product[T any] struct {
	kind   string
	build  func(rules.Source) (T, error)
	encode func(*bytes.Buffer, T) error
	decode func(string) (T, error)
}

// cached returns the product of the rule files. It keeps that in the user's cache, and takes it from
// there as long as this program and the content of each file that was read are the same. A cache that
// cannot be read or written only costs time.
func (p product[T]) cached(source rules.Source) (T, error) {
	stem := cacheStem(p.kind, source)
	if stem == "" || !areRegular(source.FS, source.Files) { // a pipe can be read only once
		return p.build(source)
	}
	if body, ok := findEntry(stem, newRecordingFS(source.FS)); ok {
		if value, err := p.decode(body); err == nil {
			return value, nil
		}
	}
	reads := newRecordingFS(source.FS)
	source.FS = reads
	value, err := p.build(source)
	if body := new(bytes.Buffer); err == nil && p.encode(body, value) == nil {
		writeEntry(stem, reads.digests, body)
	}
	return value, err
}

func areRegular(files fs.FS, names []string) bool {
	return !slices.ContainsFunc(names, func(name string) bool {
		info, err := fs.Stat(files, name)
		return err != nil || !info.Mode().IsRegular()
	})
}

type digest = [sha256.Size]byte

// digests has one for every path that was tried. One that could not be read has the zero digest, since an
// include would find it first if it appeared.
type digests map[string]digest

func digestOf(content []byte, err error) digest {
	if err != nil {
		return digest{}
	}
	return sha256.Sum256(content)
}

// recordingFS notes the digest of each file that is read through it.
type recordingFS struct {
	fs.FS
	digests digests
}

func newRecordingFS(files fs.FS) *recordingFS { return &recordingFS{files, digests{}} }

// matches reports whether the files are as they were. It reads none twice.
func (r *recordingFS) matches(earlier digests) bool {
	for name, want := range earlier {
		if _, known := r.digests[name]; !known {
			_, _ = r.ReadFile(name) // a failure has a digest too
		}
		if r.digests[name] != want {
			return false
		}
	}
	return true
}

// ReadFile implements [fs.ReadFileFS].
func (r *recordingFS) ReadFile(name string) ([]byte, error) {
	content, err := fs.ReadFile(r.FS, name)
	r.digests[name] = digestOf(content, err)
	return content, err
}

// cacheStem returns how the paths start of the entries for this program and one way of naming the rules,
// which their places depend on. It is empty if there is no cache.
func cacheStem(kind string, source rules.Source) string {
	cache, cacheErr := os.UserCacheDir()
	path, pathErr := os.Executable()
	program, statErr := os.Stat(path)
	if cmp.Or(cacheErr, pathErr, statErr) != nil {
		return ""
	}
	key := fmt.Sprintf("%d %d %q %q", program.Size(), program.ModTime().UnixNano(), source.Files, source.IncludeDirs)
	return filepath.Join(cache, "gcn-isel", kind, shortDigest(key)+"-")
}

func shortDigest(text string) string { return fmt.Sprintf("%.8x", sha256.Sum256([]byte(text))) }

// An entry is a gob of this header, and then a body.
type entryHeader struct {
	Files    digests
	Checksum uint32 // of the body
}

// findEntry returns the body of an entry that was made from the files as they are now. There may be several
// with one stem, so that undoing an edit, or going back to a branch, costs nothing.
func findEntry(stem string, files *recordingFS) (body string, ok bool) {
	dir, prefix := filepath.Split(stem)
	entries, _ := os.ReadDir(dir)
	for _, entry := range entries {
		if !strings.HasPrefix(entry.Name(), prefix) {
			continue
		}
		if body, ok = readEntry(dir+entry.Name(), files); ok {
			_ = os.Chtimes(dir+entry.Name(), time.Time{}, time.Now()) // so that it is the last to be pruned
			break
		}
	}
	return body, ok
}

func readEntry(path string, files *recordingFS) (body string, ok bool) {
	file, err := os.Open(path)
	if err != nil {
		return "", false
	}
	defer file.Close()
	var header entryHeader
	in := bufio.NewReader(file)
	info, err := file.Stat()
	if err != nil || gob.NewDecoder(in).Decode(&header) != nil || len(header.Files) == 0 ||
		!files.matches(header.Files) {
		return "", false
	}
	var text strings.Builder
	text.Grow(int(info.Size()))
	sum := crc32.NewIEEE()
	_, err = io.Copy(io.MultiWriter(&text, sum), in)
	return text.String(), err == nil && sum.Sum32() == header.Checksum
}

func writeEntry(stem string, files digests, body *bytes.Buffer) {
	if os.MkdirAll(filepath.Dir(stem), 0o700) != nil {
		return
	}
	err := hostfile.Replace(stem+shortDigest(fmt.Sprint(files)), func(w io.Writer) error {
		if err := gob.NewEncoder(w).Encode(entryHeader{files, crc32.ChecksumIEEE(body.Bytes())}); err != nil {
			return err
		}
		_, err := body.WriteTo(w)
		return err
	})
	if err == nil {
		prune(filepath.Dir(stem))
	}
}

// prune keeps the entries that were used last.
func prune(dir string) {
	const kept = 8
	entries, _ := os.ReadDir(dir)
	var files []fs.FileInfo
	for _, entry := range entries {
		if info, err := entry.Info(); err == nil {
			files = append(files, info)
		}
	}
	slices.SortFunc(files, func(a, b fs.FileInfo) int { return b.ModTime().Compare(a.ModTime()) })
	for _, old := range files[min(kept, len(files)):] {
		_ = os.Remove(filepath.Join(dir, old.Name()))
	}
}
