//go:build unix

package stamp

import "golang.org/x/sys/unix"

// Of returns the stamp of a regular file. For anything else it is zero.
func Of(path string) File {
	var info unix.Stat_t
	if unix.Stat(path, &info) != nil || info.Mode&unix.S_IFMT != unix.S_IFREG {
		return File{}
	}
	return File{Inode: info.Ino, Size: info.Size, Modified: info.Mtim.Nano(), Changed: info.Ctim.Nano()}
}
