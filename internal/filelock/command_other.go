//go:build unix && !linux

package filelock

import "golang.org/x/sys/unix"

// setLock ties a lock to the process, which loses it on closing any descriptor of the file.
const setLock = unix.F_SETLK
