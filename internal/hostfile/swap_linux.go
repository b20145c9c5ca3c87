package hostfile

import (
	"os"

	"golang.org/x/sys/unix"
)

// swapIn is os.Rename without the wait for the disk that ext4 adds when a file is renamed over another.
func swapIn(newPath, path string) error {
	if unix.Renameat2(unix.AT_FDCWD, newPath, unix.AT_FDCWD, path, unix.RENAME_EXCHANGE) != nil {
		return os.Rename(newPath, path) // there is no old file, or the file system cannot swap
	}
	_ = os.Remove(newPath) // the new file is in place, whatever becomes of the old
	return nil
}
