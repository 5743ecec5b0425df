package filelock

import (
	"errors"
	"os"

	"golang.org/x/sys/windows"
)

func lock(file *os.File, place int64) bool {
	err := windows.LockFileEx(windows.Handle(file.Fd()), windows.LOCKFILE_EXCLUSIVE_LOCK|windows.LOCKFILE_FAIL_IMMEDIATELY, 0, 1, 0, at(place))
	return !errors.Is(err, windows.ERROR_LOCK_VIOLATION)
}

func unlock(file *os.File, place int64) {
	_ = windows.UnlockFileEx(windows.Handle(file.Fd()), 0, 1, 0, at(place)) // closing the file releases it at the latest
}

func at(place int64) *windows.Overlapped {
	return &windows.Overlapped{Offset: uint32(place), OffsetHigh: uint32(place >> 32)}
}
