//go:build unix

package filelock

import (
	"errors"
	"os"

	"golang.org/x/sys/unix"
)

func lock(file *os.File, place int64) error {
	err := set(file, unix.F_WRLCK, place)
	if errors.Is(err, unix.EAGAIN) || errors.Is(err, unix.EACCES) || errors.Is(err, unix.EINTR) {
		return errTaken
	}
	return err
}

func unlock(file *os.File, place int64) {
	_ = set(file, unix.F_UNLCK, place) // closing the file releases it at the latest
}

func set(file *os.File, kind int16, place int64) error {
	return unix.FcntlFlock(file.Fd(), setLock, &unix.Flock_t{Type: kind, Start: place, Len: 1})
}

// unlockAll does not wait for the file to close. A child that is being started shares it until then, and would hold its locks.
func unlockAll(file *os.File) {
	_ = unix.FcntlFlock(file.Fd(), setLock, &unix.Flock_t{Type: unix.F_UNLCK})
}
