//go:build !linux

package driver

import "os"

// replace moves a file to target in one step.
func replace(name, target string, _ bool) error { return os.Rename(name, target) }
