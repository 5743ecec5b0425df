//go:build !unix

package stamp

import "os"

// Of returns the stamp of a regular file. For anything else it is zero.
func Of(path string) File {
	info, err := os.Stat(path)
	if err != nil || !info.Mode().IsRegular() {
		return File{}
	}
	return File{Size: info.Size(), Modified: info.ModTime().UnixNano()}
}
