package llvmtool

import (
	"crypto/sha256"
	"fmt"
	"os"
	"path/filepath"
)

// Cached returns the path of a file in the user's cache that depends only on inputs. If there is
// none yet, create must write it at the path given. The file appears by renaming, so processes that
// race may both do the work, but none sees a part of a file.
func Cached(kind string, inputs []string, create func(path string) error) (string, error) {
	userCache, err := os.UserCacheDir()
	if err != nil {
		return "", err
	}
	key := sha256.Sum256(fmt.Appendf(nil, "%q", inputs))
	dir := filepath.Join(userCache, "gcn-isel", kind)
	path := filepath.Join(dir, fmt.Sprintf("%s-%x", kind, key[:12]))
	if _, err := os.Stat(path); err == nil {
		return path, nil
	}
	if err := os.MkdirAll(dir, 0o755); err != nil {
		return "", err
	}
	scratch, err := os.MkdirTemp(dir, "unfinished-")
	if err != nil {
		return "", err
	}
	defer os.RemoveAll(scratch)
	unfinished := filepath.Join(scratch, kind)
	if err := create(unfinished); err != nil {
		return "", err
	}
	return path, os.Rename(unfinished, path)
}
