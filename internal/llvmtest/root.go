package llvmtest

import (
	"errors"
	"os"
	"path/filepath"
)

// ModuleRoot returns the directory of the go.mod that governs the working directory.
func ModuleRoot() (string, error) {
	dir, err := os.Getwd()
	if err != nil {
		return "", err
	}
	for ; dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
		if _, err := os.Stat(filepath.Join(dir, "go.mod")); err == nil {
			return dir, nil
		}
	}
	return "", errors.New("not inside the gcn-isel source tree: no go.mod above the working directory")
}
