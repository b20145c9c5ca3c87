package driver

import (
	"os"

	"golang.org/x/sys/unix"
)

// replace moves a file to target in one step. When a rename replaces a file, ext4 first starts
// writing the new one to disk, which takes as long as selecting its code did. An exchange does not.
func replace(name, target string, exists bool) error {
	if exists && unix.Renameat2(unix.AT_FDCWD, name, unix.AT_FDCWD, target, unix.RENAME_EXCHANGE) == nil {
		_ = unix.Unlink(name) // the old file; the output is in place either way
		return nil
	}
	return os.Rename(name, target)
}
