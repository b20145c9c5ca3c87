//go:build !linux

package hostfile

import "os"

func createUnnamed(string) *draft { return nil }

func swapIn(newPath, path string) error { return os.Rename(newPath, path) }
