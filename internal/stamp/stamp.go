// Package stamp tells whether a file is as it was without reading it, and whether the program is the same.
package stamp

import (
	"os"

	"github.com/claimgrid/claimgrid/internal/digest"
)

// A File is what the file system says of one version of a file.
type File struct {
	Inode    uint64
	Size     int64
	Modified int64 // in nanoseconds since 1970

	// Changed is the time of the last change of status. An edit always moves it, and no program can set it back. Windows has none.
	Changed int64
}

// Fresh is Of after opening the file, which makes a network file system ask its server.
// Closing a file gives up the process's locks on it, so this is not for the cache's database.
func Fresh(path string) File {
	if Of(path) == (File{}) { // a pipe would wait for a writer
		return File{}
	}
	if file, err := os.Open(path); err == nil {
		defer file.Close()
	}
	return Of(path)
}

// Files stands for the paths and stamps of some files.
func Files(paths ...string) string {
	stamps := make([]File, len(paths))
	for i, path := range paths {
		stamps[i] = Of(path)
	}
	return digest.Of(paths, stamps)
}
