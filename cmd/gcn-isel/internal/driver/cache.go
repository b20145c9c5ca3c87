package driver

import (
	"bytes"
	"cmp"
	"crypto/sha256"
	"encoding/gob"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/gcn-isel/gcn-isel/internal/hostfile"
	"github.com/gcn-isel/gcn-isel/target/gcn/rules"
)

// cached returns what build makes of the rule files. It keeps that in the user's cache, and takes it from
// there as long as this program and the content of each file that build read are the same. A cache that
// cannot be read or written only costs time.
func cached[T any](o Options, kind string, build func(rules.Source) (T, error)) (value T, err error) {
	source := o.RuleSource()
	path, program := cachePath(kind, source), programStamp()
	if !areRegular(source.FS, source.Files) { // a pipe can be read only once
		return build(source)
	}
	if stored := readEntry(path); stored != nil {
		var made provenance
		if stored.Decode(&made) == nil && made.holds(program, source.FS) && stored.Decode(&value) == nil {
			_ = os.Chtimes(path, time.Time{}, time.Now()) // so that it is the last to be pruned
			return value, nil
		}
	}
	reads := &recordingFS{FS: source.FS, digests: map[string]digest{}}
	source.FS = reads
	if value, err = build(source); err == nil && path != "" {
		writeEntry(path, provenance{program, reads.digests}, value)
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

// provenance says what an entry was made by and from.
type provenance struct {
	Program string
	// Files has every path that was tried. One that could not be read has the zero digest, since an
	// include would find it first if it appeared.
	Files map[string]digest
}

func (p provenance) holds(program string, files fs.FS) bool {
	for name, want := range p.Files {
		if digestOf(fs.ReadFile(files, name)) != want {
			return false
		}
	}
	return p.Program == program
}

func digestOf(content []byte, err error) digest {
	if err != nil {
		return digest{}
	}
	return sha256.Sum256(content)
}

// recordingFS notes the digest of each file that is read through it.
type recordingFS struct {
	fs.FS
	digests map[string]digest
}

// ReadFile implements [fs.ReadFileFS].
func (r *recordingFS) ReadFile(name string) ([]byte, error) {
	content, err := fs.ReadFile(r.FS, name)
	r.digests[name] = digestOf(content, err)
	return content, err
}

// cachePath returns the file for one way of naming the rules, which their places depend on. It is empty if
// there is no cache.
func cachePath(kind string, source rules.Source) string {
	cache, cacheErr := os.UserCacheDir()
	dir, dirErr := os.Getwd()
	if cmp.Or(cacheErr, dirErr) != nil || programStamp() == "" {
		return ""
	}
	key := sha256.Sum256(fmt.Appendf(nil, "%q %q %q", dir, source.Files, source.IncludeDirs))
	return filepath.Join(cache, "gcn-isel", kind, fmt.Sprintf("%x", key[:12]))
}

// programStamp changes when this program is built again. It is empty if that cannot be told.
func programStamp() string {
	path, err := os.Executable()
	info, statErr := os.Stat(path)
	if cmp.Or(err, statErr) != nil {
		return ""
	}
	return fmt.Sprint(path, info.Size(), info.ModTime().UnixNano())
}

// An entry is a digest of the rest, and then a stream of gobs.

func readEntry(path string) *gob.Decoder {
	data, err := os.ReadFile(path)
	if err != nil || len(data) < sha256.Size || sha256.Sum256(data[sha256.Size:]) != digest(data) {
		return nil
	}
	return gob.NewDecoder(bytes.NewReader(data[sha256.Size:]))
}

func writeEntry(path string, made provenance, value any) {
	data := bytes.NewBuffer(make([]byte, sha256.Size))
	encoder := gob.NewEncoder(data)
	if cmp.Or(encoder.Encode(made), encoder.Encode(value), os.MkdirAll(filepath.Dir(path), 0o700)) != nil {
		return
	}
	sum := sha256.Sum256(data.Bytes()[sha256.Size:])
	copy(data.Bytes(), sum[:])
	cleanUpOnSignal()
	if hostfile.Write(path, data.Bytes()) == nil {
		prune(filepath.Dir(path))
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
