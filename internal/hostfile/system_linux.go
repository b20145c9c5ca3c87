package hostfile

import (
	"os"
	"path/filepath"
	"strconv"

	"golang.org/x/sys/unix"
)

// createUnnamed returns a draft that is in no directory until it is linked, or nil if the system has no such files.
func createUnnamed(target string) *draft {
	dir, _ := filepath.Split(target) // not Dir, which would take ".." back through a link
	fd, err := unix.Open(dir+".", unix.O_TMPFILE|unix.O_WRONLY|unix.O_CLOEXEC, 0o666)
	if err != nil {
		return nil
	}
	file, self := os.NewFile(uintptr(fd), draftName(target)), "/proc/self/fd/"+strconv.Itoa(fd)
	if unix.Access(self, unix.F_OK) != nil {
		_ = file.Close() // nothing was written
		return nil
	}
	return &draft{file, func() error {
		if err := unix.Linkat(unix.AT_FDCWD, self, unix.AT_FDCWD, file.Name(), unix.AT_SYMLINK_FOLLOW); err != nil {
			return Error(target, "cannot write: ", err)
		}
		return nil
	}}
}

// swapIn is os.Rename without the wait for the disk that ext4 adds when a file is renamed over another.
func swapIn(newPath, path string) error {
	if unix.Renameat2(unix.AT_FDCWD, newPath, unix.AT_FDCWD, path, unix.RENAME_EXCHANGE) != nil {
		return os.Rename(newPath, path) // there is no old file, or the file system cannot swap
	}
	_ = os.Remove(newPath) // the new file is in place, whatever becomes of the old
	return nil
}
