//go:build !linux

package hostfile

import "os"

func swapIn(newPath, path string) error { return os.Rename(newPath, path) }
