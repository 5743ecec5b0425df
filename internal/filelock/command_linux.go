package filelock

import "golang.org/x/sys/unix"

// setLock ties a lock to its open file, so that two Files in one process keep each other out too.
const setLock = unix.F_OFD_SETLK
