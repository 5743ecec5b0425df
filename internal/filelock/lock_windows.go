package filelock

import (
	"errors"
	"os"

	"golang.org/x/sys/windows"
)

func lock(file *os.File, place int64) error {
	const flags = windows.LOCKFILE_EXCLUSIVE_LOCK | windows.LOCKFILE_FAIL_IMMEDIATELY
	err := windows.LockFileEx(windows.Handle(file.Fd()), flags, 0, 1, 0, at(place))
	if errors.Is(err, windows.ERROR_LOCK_VIOLATION) {
		return errTaken
	}
	return err
}

func unlock(file *os.File, place int64) {
	_ = windows.UnlockFileEx(windows.Handle(file.Fd()), 0, 1, 0, at(place)) // closing the file releases it at the latest
}

func at(place int64) *windows.Overlapped {
	return &windows.Overlapped{Offset: uint32(place), OffsetHigh: uint32(place >> 32)}
}

// unlockAll leaves that to the closing of the file, which no child shares.
func unlockAll(*os.File) {}
