//go:build unix && !linux

package claims

import "golang.org/x/sys/unix"

const setLock = unix.F_SETLK
