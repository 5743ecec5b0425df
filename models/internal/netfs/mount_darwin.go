package netfs

import "golang.org/x/sys/unix"

func mountOf(dir string) Mount {
	var stat unix.Statfs_t
	return Mount{Network: unix.Statfs(dir, &stat) == nil && stat.Flags&unix.MNT_LOCAL == 0}
}
