//go:build unix

package files

import "golang.org/x/sys/unix"

// stampOf opens the file, which makes a network file system ask its server. It does not open a pipe, which would wait for a writer.
func stampOf(path string) (_ stamp, ok bool) {
	var info unix.Stat_t
	if unix.Stat(path, &info) != nil || info.Mode&unix.S_IFMT != unix.S_IFREG {
		return stamp{}, false
	}
	file, err := unix.Open(path, unix.O_RDONLY|unix.O_CLOEXEC, 0)
	if err != nil {
		return stamp{}, false
	}
	defer unix.Close(file)
	err = unix.Fstat(file, &info)
	device := uint64(info.Dev) //nolint:unconvert // its type differs between systems
	return stamp{device, info.Ino, info.Size, info.Mtim.Nano(), info.Ctim.Nano()}, err == nil
}
